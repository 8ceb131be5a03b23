#include "scene/scopes.h"

#include "layout/sort.h"

#define MAX_SCOPE_DEPTH 24
#define MIN_SCOPE_NODES 3 // a frame around fewer is more clutter than help

typedef struct {
    Arena *arena;
    const Flow *flow;
    Scopes scopes;
    Map by_path;
} Finder;

#define each_host(n, flow)                                                                         \
    for (uint32_t n = 0; (n) < (flow)->graph->node_count; (n)++)                                   \
        if (!flow_is_constant(flow, n))

// ---- What the names say ----

// A dot before a last number, as in "input.3", only tells equal names apart.
static bool separates(Str name, size_t at) {
    if (at == 0 || at + 1 == name.size || (name.data[at] != '/' && name.data[at] != '.')) {
        return false;
    }
    char before = name.data[at - 1];
    const char *rest = name.data + at + 1;
    return before != '/' && before != '.' &&
           (name.data[at] == '/' || rest[strspn(rest, "0123456789")] != '\0');
}

static uint32_t scope_at(const Finder *finder, Str path) {
    const uint32_t *scope = map_get(&finder->by_path, path);
    return scope ? *scope : 0;
}

static uint32_t scope_of_name(Finder *finder, Str name) {
    size_t ends[MAX_SCOPE_DEPTH];
    size_t depth = 0;
    for (size_t at = 0; at < name.size && depth < MAX_SCOPE_DEPTH; at++) {
        if (separates(name, at)) {
            ends[depth++] = at;
        }
    }
    size_t known = depth;
    uint32_t scope = 0;
    while (known > 0 && !(scope = scope_at(finder, str_slice(name, 0, ends[known - 1])))) {
        known--;
    }
    for (; known < depth; known++) {
        Str path = str_slice(name, 0, ends[known]);
        vec_push(finder->arena, &finder->scopes.all, (Scope){path, scope, (uint32_t)known + 1});
        scope = (uint32_t)finder->scopes.all.count - 1;
        map_put(finder->arena, &finder->by_path, path, index_copy(finder->arena, scope));
    }
    return scope;
}

static void read_names(Finder *finder) {
    const Node *nodes = finder->flow->graph->nodes;
    each_host(n, finder->flow) {
        finder->scopes.of_node[n] = scope_of_name(finder, str(nodes[n].name));
    }
    // "conv" belongs with "conv/bias_add".
    each_host(n, finder->flow) {
        uint32_t namesake = scope_at(finder, str(nodes[n].name));
        finder->scopes.of_node[n] = namesake ? namesake : finder->scopes.of_node[n];
    }
}

// ---- What the edges say ----

static uint32_t common_scope(const Scope *scopes, uint32_t a, uint32_t b) {
    while (a != b) {
        if (scopes[a].depth > scopes[b].depth) {
            a = scopes[a].parent;
        } else {
            b = scopes[b].parent;
        }
    }
    return a;
}

// The earlier node that feeds this input, or NNL_NONE.
static uint32_t feeder(const Flow *flow, uint32_t node, uint32_t input) {
    uint32_t from = flow_producer(flow, flow->graph->nodes[node].inputs[input].value);
    return from != NNL_NONE && flow->position[from] < flow->position[node] ? from : NNL_NONE;
}

// Hands the members of each marked scope to the scope around it.
static void dissolve(Finder *finder, const bool *marked) {
    Scope *scopes = finder->scopes.all.items;
    for (size_t s = 1; s < finder->scopes.all.count; s++) {
        uint32_t parent = scopes[s].parent;
        scopes[s].parent = marked[parent] ? scopes[parent].parent : parent;
        scopes[s].depth = scopes[scopes[s].parent].depth + 1;
    }
    each_host(n, finder->flow) {
        uint32_t *scope = &finder->scopes.of_node[n];
        *scope = marked[*scope] ? scopes[*scope].parent : *scope;
    }
}

typedef struct {
    uint64_t nodes, edges; // with both ends inside
    uint32_t first, last;  // among the hosts, in order
    // The first position outside that it feeds, and the last one that feeds it.
    uint32_t first_exit, last_entry;
} Extent;

static void note_edge(const Finder *finder, Extent *extents, uint32_t from, uint32_t to) {
    const Scope *scopes = finder->scopes.all.items;
    const uint32_t *of_node = finder->scopes.of_node;
    uint32_t around = common_scope(scopes, of_node[from], of_node[to]);
    extents[around].edges++;
    for (uint32_t s = of_node[from]; s != around; s = scopes[s].parent) {
        extents[s].first_exit = min_u32(extents[s].first_exit, finder->flow->position[to]);
    }
    for (uint32_t s = of_node[to]; s != around; s = scopes[s].parent) {
        extents[s].last_entry = max_u32(extents[s].last_entry, finder->flow->position[from]);
    }
}

static void extend(Extent *extent, Extent by) {
    extent->first = min_u32(extent->first, by.first);
    extent->last = max_u32(extent->last, by.last);
    extent->nodes += by.nodes;
    extent->edges += by.edges;
}

// Names such as "tf.math.add" start alike without being one part of the model.
static bool is_loose(Extent extent) {
    return 2 * extent.edges < extent.nodes;
}

// The flow leaves a module that is called several times, and comes back to it.
static bool is_revisited(Extent extent) {
    return extent.first_exit <= extent.last_entry;
}

// Drops the scopes that have the fault and lie among more nodes of others than their own.
static void drop_scattered(Finder *finder, bool (*has_fault)(Extent)) {
    const Flow *flow = finder->flow;
    size_t count = finder->scopes.all.count;
    Extent *extents = NEW_ARRAY(finder->arena, Extent, count);
    for (size_t s = 0; s < count; s++) {
        extents[s].first = extents[s].first_exit = NNL_NONE;
    }
    for (uint32_t at = 0, place = 0; at < flow->graph->node_count; at++) {
        uint32_t n = flow->order[at];
        if (flow_is_constant(flow, n)) {
            continue;
        }
        extend(&extents[finder->scopes.of_node[n]], (Extent){1, 0, place, place});
        place++;
        for (uint32_t i = 0; i < flow->graph->nodes[n].input_count; i++) {
            uint32_t from = feeder(flow, n, i);
            if (from != NNL_NONE) {
                note_edge(finder, extents, from, n);
            }
        }
    }
    bool *scattered = NEW_ARRAY(finder->arena, bool, count);
    for (size_t s = count; s-- > 1;) {
        Extent extent = extents[s];
        scattered[s] = has_fault(extent) && 2 * extent.nodes <= extent.last - extent.first + 1;
        extend(&extents[finder->scopes.all.items[s].parent], extent);
    }
    dissolve(finder, scattered);
}

// A node that only stores state, such as a cache, says nothing about where its input belongs.
static bool only_stores(const Graph *graph, const Node *node) {
    return node->partner != NNL_NONE &&
           (node->output_count == 0 || graph->values[node->outputs[0].value].consumer_count == 0);
}

// For each node, the innermost scope within its own that holds all that its results lead to.
static const uint32_t *find_destinations(const Finder *finder) {
    const Flow *flow = finder->flow;
    const Scope *scopes = finder->scopes.all.items;
    const uint32_t *of_node = finder->scopes.of_node;
    uint32_t *leads_to = indexes_unset(finder->arena, flow->graph->node_count);
    for (uint32_t at = flow->graph->node_count; at-- > 0;) {
        uint32_t n = flow->order[at];
        const Node *node = &flow->graph->nodes[n];
        if (leads_to[n] == NNL_NONE ||
            common_scope(scopes, leads_to[n], of_node[n]) != of_node[n]) {
            leads_to[n] = of_node[n];
        }
        for (uint32_t i = 0; i < node->input_count && !only_stores(flow->graph, node); i++) {
            uint32_t from = feeder(flow, n, i);
            if (from != NNL_NONE) {
                leads_to[from] = leads_to[from] == NNL_NONE
                                     ? leads_to[n]
                                     : common_scope(scopes, leads_to[from], leads_to[n]);
            }
        }
    }
    return leads_to;
}

// Whether the graph will be folded by its scopes, so that nodes outside all would crowd the
// overview.
static bool folds_by_scopes(const Finder *finder) {
    uint32_t inside = 0;
    each_host(n, finder->flow) {
        inside += finder->scopes.of_node[n] != 0;
    }
    return finder->flow->host_count > FLAT_LIMIT && inside > finder->flow->host_count / 2;
}

// Converters add nodes with names such as "Reshape_512". One that lies between two members of a
// scope joins it, or the flow would leave the folded scope and come back. In a large graph, so does
// one that only serves the scope.
static void adopt_strays(Finder *finder) {
    const Flow *flow = finder->flow;
    const Scope *scopes = finder->scopes.all.items;
    uint32_t *of_node = finder->scopes.of_node;
    const uint32_t *leads_to = find_destinations(finder);
    bool adopts_servants = folds_by_scopes(finder);
    for (uint32_t at = 0; at < flow->graph->node_count; at++) {
        uint32_t n = flow->order[at];
        const Node *node = &flow->graph->nodes[n];
        bool is_stray = of_node[n] == 0;
        bool follows_input = is_stray && only_stores(flow->graph, node);
        for (uint32_t i = 0; i < node->input_count; i++) {
            uint32_t from = feeder(flow, n, i);
            uint32_t around = from == NNL_NONE ? 0
                              : follows_input  ? of_node[from]
                                               : common_scope(scopes, of_node[from], leads_to[n]);
            of_node[n] = scopes[around].depth > scopes[of_node[n]].depth ? around : of_node[n];
        }
        of_node[n] = adopts_servants && is_stray && !follows_input ? leads_to[n] : of_node[n];
    }
}

// A scope with one member, or around the whole graph, says nothing.
static void drop_trivial(Finder *finder) {
    size_t count = finder->scopes.all.count;
    uint32_t *members = NEW_ARRAY(finder->arena, uint32_t, count);
    uint32_t *nodes = NEW_ARRAY(finder->arena, uint32_t, count);
    bool *trivial = NEW_ARRAY(finder->arena, bool, count);
    each_host(n, finder->flow) {
        members[finder->scopes.of_node[n]]++;
        nodes[finder->scopes.of_node[n]]++;
    }
    for (size_t s = count; s-- > 1;) {
        uint32_t parent = finder->scopes.all.items[s].parent;
        trivial[s] =
            members[s] < 2 || nodes[s] < MIN_SCOPE_NODES || nodes[s] == finder->flow->host_count;
        members[parent] += trivial[s] ? members[s] : 1;
        nodes[parent] += nodes[s];
    }
    dissolve(finder, trivial);
}

Scopes scopes_find(Arena *arena, const Flow *flow) {
    Finder finder = {arena, flow, {.of_node = NEW_ARRAY(arena, uint32_t, flow->graph->node_count)}};
    vec_push(arena, &finder.scopes.all, (Scope){STR("")});
    read_names(&finder);
    if (finder.scopes.all.count > 1) {
        drop_scattered(&finder, is_loose);
        // The nodes of dropped scopes are new strays.
        for (int round = 0; round < 2; round++) {
            adopt_strays(&finder);
            drop_scattered(&finder, is_revisited);
            drop_trivial(&finder);
        }
    }
    return finder.scopes;
}
