// The search language of `nnlens find` and the viewer. docs/cli.md describes it.
#pragma once

#include "model/builder.h"

typedef struct Query Query;

// Null, with a message for the user, if the text is no valid query.
const Query *query_parse(Arena *arena, Str text, Error *error);

typedef struct {
    uint32_t graph, node;
} QueryHit;
typedef VEC(QueryHit) QueryHits;

// The nodes that match, over all graphs, in the model's order.
QueryHits query_run(Arena *arena, const Query *query, const Model *model);
