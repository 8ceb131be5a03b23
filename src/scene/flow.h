// The order in which a graph's nodes run, and which of them only prepare a constant.
#pragma once

#include "model/builder.h"

// Up to this many nodes, without branches of constants, are shown all at once.
#define FLAT_LIMIT 500

typedef struct {
    const Graph *graph;
    const uint32_t *order;    // nodes, producers first but for cycles; close to the file's order
    const uint32_t *position; // of each node in `order`
    // For a node computed only from constants, the first other node that its result reaches.
    // For those other nodes, themselves.
    const uint32_t *host;
    uint32_t host_count;
} Flow;

Flow flow_build(Arena *arena, const Graph *graph);

static inline bool flow_is_constant(const Flow *flow, uint32_t node) {
    return flow->host[node] != node;
}

// The node that computes the value from more than constants, or NNL_NONE.
static inline uint32_t flow_producer(const Flow *flow, uint32_t value) {
    uint32_t node = flow->graph->values[value].producer;
    return node == NNL_NONE || flow_is_constant(flow, node) ? NNL_NONE : node;
}

enum { FLOW_MAX_SOURCES = 32 };

// The tensors that a value is, or is computed from by a branch of constants: the nearest
// FLOW_MAX_SOURCES of them. Returns how many.
uint32_t flow_sources(const Flow *flow, uint32_t value, uint32_t tensors[FLOW_MAX_SOURCES]);
