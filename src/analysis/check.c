#include "analysis/check.h"

#include "tensor/element.h"

typedef struct {
    Arena *arena;
    FindingVec findings;
} Checker;

const char *finding_kind_name(FindingKind kind) {
    static const char *const names[] = {
#define X(id, name) name,
        FINDING_TABLE(X)
#undef X
    };
    return names[kind];
}

FindingKind finding_kind_of(const Warning *warning) {
    static const FindingKind kinds[] = {[NNL_NOTE] = FINDING_NOTE,
                                        [NNL_MISSING_DATA] = FINDING_MISSING_DATA,
                                        [NNL_DANGLING] = FINDING_DANGLING,
                                        [NNL_MISMATCH] = FINDING_MISMATCH,
                                        [NNL_RUNS_CODE] = FINDING_RUNS_CODE};
    return kinds[warning->kind];
}

static void check_warning(Checker *checker, const Warning *warning) {
    vec_push(checker->arena, &checker->findings,
             (Finding){finding_kind_of(warning), warning->kind != NNL_NOTE, warning->message,
                       warning->graph, warning->node, warning->tensor});
}

static void report(Checker *checker, const Model *model, uint32_t index, FindingKind kind,
                   bool is_error, const char *what) {
    const char *name = model->tensors[index].name;
    const char *message =
        *name ? text_format(checker->arena, "tensor '%s': %s", name, what)
              : text_format(checker->arena, "tensor #%u: %s", (unsigned)index, what);
    vec_push(checker->arena, &checker->findings,
             (Finding){kind, is_error, message, NNL_NONE, NNL_NONE, index});
}

static const char *describe_count(Arena *arena, const Tensor *tensor, uint64_t count,
                                  uint64_t first, const char *what) {
    if (count == tensor->count) {
        return text_format(arena, "%s %s", count == 1 ? "its value is" : "every value is", what);
    }
    Out out = out_to_memory(arena);
    out_grouped(&out, count);
    out_text(&out, " of ");
    out_grouped(&out, tensor->count);
    out_format(&out, count == 1 ? " values is %s, at " : " values are %s, the first at ", what);
    element_print_index(&out, tensor, first);
    return out_terminated(&out);
}

// Attention layers have biases of two axes, and biases start as zeros.
static bool is_weight_matrix(const Tensor *tensor) {
    int long_axes = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        long_axes += tensor->shape.dims[axis].size > 1;
    }
    return long_axes >= 2 && (tensor->role == NNL_TRAINABLE || tensor->role == NNL_FROZEN) &&
           !str_contains(str_after_last(str(tensor->name), '/'), STR("bias"));
}

static void check_values(Checker *checker, const Model *model, uint32_t index, const Stats *stats) {
    const Tensor *tensor = &model->tensors[index];
    // A literal may be infinite on purpose, as a mask or a bound, or be one NaN, as a fill value.
    bool is_literal = tensor->role == NNL_CONSTANT;
    if (stats->is_damaged) {
        report(checker, model, index, FINDING_MISSING_DATA, true, stats->unknown);
    }
    if (stats->nan > 0) {
        report(checker, model, index, FINDING_NAN, !is_literal || tensor->count > 1,
               describe_count(checker->arena, tensor, stats->nan, stats->first_nan, "NaN"));
    }
    if (stats->inf > 0) {
        report(checker, model, index, FINDING_INF, !is_literal,
               describe_count(checker->arena, tensor, stats->inf, stats->first_inf, "infinite"));
    }
    if (stats->zeros > 0 && stats->zeros == tensor->count && is_weight_matrix(tensor)) {
        report(checker, model, index, FINDING_ZEROS, false, "every value is zero");
    }
}

// So that a clean result never stands for values that nobody saw.
static void note_unchecked(Checker *checker, const Model *model, const Stats *stats) {
    size_t count = 0;
    uint32_t first = 0;
    for (uint32_t i = 0; i < model->tensor_count; i++) {
        bool are_strings = !model->tensors[i].absent && model->tensors[i].dtype == DTYPE(STRING);
        if (stats[i].unknown && !stats[i].is_damaged && !are_strings && count++ == 0) {
            first = i;
        }
    }
    if (count > 0) {
        const char *others =
            count > 1 ? text_format(checker->arena, ", nor were %zu more", count - 1) : "";
        report(checker, model, first, FINDING_NOTE, false,
               text_format(checker->arena, "not checked (%s)%s", stats[first].unknown, others));
    }
}

FindingVec check_model(Arena *arena, const Model *model, const Stats *stats) {
    Checker checker = {arena};
    for (uint32_t i = 0; i < model->warning_count; i++) {
        check_warning(&checker, &model->warnings[i]);
    }
    for (uint32_t i = 0; i < model->tensor_count; i++) {
        check_values(&checker, model, i, &stats[i]);
    }
    note_unchecked(&checker, model, stats);
    return checker.findings;
}
