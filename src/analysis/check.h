// What is wrong with a model, or worth a look.
#pragma once

#include "model/builder.h"
#include "tensor/stats.h"

#define FINDING_TABLE(X)                                                                           \
    X(NAN, "nan")                                                                                  \
    X(INF, "inf")                                                                                  \
    X(ZEROS, "all-zero")                                                                           \
    X(MISSING_DATA, "missing-data")                                                                \
    X(DANGLING, "dangling")                                                                        \
    X(MISMATCH, "mismatch")                                                                        \
    X(RUNS_CODE, "runs-code")                                                                      \
    X(NOTE, "note")

typedef enum {
#define X(id, name) FINDING_##id,
    FINDING_TABLE(X)
#undef X
        FINDING_KIND_COUNT
} FindingKind;

typedef struct {
    FindingKind kind;
    bool is_error; // otherwise a remark: healthy models have these too
    const char *message;
    uint32_t graph, node, tensor; // what it is about; each may be NNL_NONE
} Finding;

typedef VEC(Finding) FindingVec;

const char *finding_kind_name(FindingKind kind);
FindingKind finding_kind_of(const Warning *warning);

// `stats` has one item for each of the model's tensors.
FindingVec check_model(Arena *arena, const Model *model, const Stats *stats);
