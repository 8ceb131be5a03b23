#include "scene/plan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "layout/sort.h"
#include "scene/scopes.h"

#define MAX_MEMBERS 64 // of a scope without ranges
#define MAX_RANGES 40  // side by side, and about the most members in one

// A node or a scope, within the scope around it.
typedef struct {
    uint32_t parent;
    uint32_t position; // a scope's is the mean of its nodes'
    uint32_t node, scope;
} Member;

typedef struct {
    Arena *arena, *scratch;
    Plan *plan;
    Scopes scopes;
    Member *members;         // sorted by parent, then position
    uint32_t *first_member;  // of each scope; one more at the end
    uint32_t *next_constant; // a chain through a host's constants that starts at the host
    int32_t *crossing;       // how many values pass from before each position to it or beyond
} Planner;

static int compare_members(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    if (a->parent != b->parent) {
        return a->parent < b->parent ? -1 : 1;
    }
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return ORDER(a->scope, b->scope);
}

static void list_members(Planner *planner) {
    const Flow *flow = &planner->plan->flow;
    size_t scope_count = planner->scopes.all.count;
    Member *members = NEW_ARRAY(planner->scratch, Member, flow->host_count + scope_count);
    size_t count = 0;
    struct Sum {
        uint64_t positions, nodes;
    } *sums = NEW_ARRAY(planner->scratch, struct Sum, scope_count);
    for (uint32_t at = 0; at < flow->graph->node_count; at++) {
        uint32_t n = flow->order[at];
        if (!flow_is_constant(flow, n)) {
            uint32_t scope = planner->scopes.of_node[n];
            members[count++] = (Member){scope, at, n, NNL_NONE};
            sums[scope].positions += at;
            sums[scope].nodes++;
        }
    }
    for (uint32_t s = (uint32_t)scope_count; s-- > 1;) {
        uint32_t parent = planner->scopes.all.items[s].parent;
        if (sums[s].nodes > 0) {
            uint32_t mean = (uint32_t)(sums[s].positions / sums[s].nodes);
            members[count++] = (Member){parent, mean, NNL_NONE, s};
            sums[parent].positions += sums[s].positions;
            sums[parent].nodes += sums[s].nodes;
        }
    }
    if (count > flow->host_count) {
        qsort(members, count, sizeof(Member), compare_members);
    }
    planner->members = members;
    planner->first_member = NEW_ARRAY(planner->scratch, uint32_t, scope_count + 1);
    for (size_t m = 0; m < count; m++) {
        planner->first_member[members[m].parent + 1]++;
    }
    for (size_t s = 0; s < scope_count; s++) {
        planner->first_member[s + 1] += planner->first_member[s];
    }
}

static void chain_constants(Planner *planner) {
    const Flow *flow = &planner->plan->flow;
    uint32_t *next = indexes_unset(planner->scratch, flow->graph->node_count);
    for (uint32_t at = flow->graph->node_count; at-- > 0;) {
        uint32_t n = flow->order[at];
        if (flow_is_constant(flow, n)) {
            next[n] = next[flow->host[n]];
            next[flow->host[n]] = n;
        }
    }
    planner->next_constant = next;
}

static void count_crossing(Planner *planner) {
    const Flow *flow = &planner->plan->flow;
    const Graph *graph = flow->graph;
    int32_t *crossing = NEW_ARRAY(planner->scratch, int32_t, graph->node_count + 1);
    for (uint32_t v = 0; v < graph->value_count; v++) {
        uint32_t producer = flow_producer(flow, v);
        if (producer == NNL_NONE) {
            continue;
        }
        uint32_t last = flow->position[producer];
        for (uint32_t c = 0; c < graph->values[v].consumer_count; c++) {
            uint32_t at = flow->position[graph->values[v].consumers[c]];
            last = at > last ? at : last;
        }
        crossing[flow->position[producer] + 1]++;
        crossing[last + 1]--;
    }
    for (uint32_t at = 0; at < graph->node_count; at++) {
        crossing[at + 1] += crossing[at];
    }
    planner->crossing = crossing;
}

// ---- Labels ----

// What the scope does not already say of a name.
static Str relative_name(const Planner *planner, uint32_t scope, Str name) {
    Str path = planner->scopes.all.items[scope].path;
    if (path.size > 0 && name.size > path.size + 1 && str_starts(name, path) &&
        strchr("/.", name.data[path.size])) {
        name = str_slice(name, path.size + 1, name.size);
    }
    return name.size > 1 && name.data[0] == '/' ? str_slice(name, 1, name.size) : name;
}

static const char *node_label(const Planner *planner, uint32_t scope, uint32_t index) {
    const Node *node = &planner->plan->flow.graph->nodes[index];
    return *node->name ? relative_name(planner, scope, str(node->name)).data : node->caption;
}

static Str member_label(const Planner *planner, const Member *member) {
    if (member->node != NNL_NONE) {
        return str(node_label(planner, member->parent, member->node));
    }
    return relative_name(planner, member->parent, planner->scopes.all.items[member->scope].path);
}

static size_t shared_start(Str a, Str b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size]) {
        size++;
    }
    return size;
}

// One end of a range's name, up to the word that tells it from the other end, and at least two
// numbered words: "conv2_block1_0_bn" and "conv2_block4_add" give "conv2_block1".
static Str end_label(const Planner *planner, const Member *end, const Member *other) {
    Str label = member_label(planner, end);
    size_t shared = shared_start(label, member_label(planner, other));
    int numbered = 0;
    for (size_t at = 1; at < label.size; at++) {
        if (label.data[at] == '_' && isdigit((unsigned char)label.data[at - 1]) &&
            ++numbered >= 2 && at > shared) {
            return str_slice(label, 0, at);
        }
    }
    return label;
}

// ---- Entries ----

static size_t begin_entry(Planner *planner, ItemKind kind, const char *label, uint32_t node) {
    size_t index = planner->plan->entries.count;
    vec_push(planner->arena, &planner->plan->entries,
             (PlanEntry){label, (uint32_t)index + 1, node, kind});
    return index;
}

static void end_entry(Planner *planner, size_t index) {
    planner->plan->entries.items[index].end = (uint32_t)planner->plan->entries.count;
}

// Where to start a range near `ideal`: where the fewest values cross, then where names change most.
static size_t best_cut(const Planner *planner, const Member *members, size_t ideal, size_t reach) {
    size_t best = ideal;
    uint64_t least = UINT64_MAX;
    for (size_t step = 0; step <= 2 * reach; step++) {
        size_t at = step % 2 ? ideal + (step + 1) / 2 : ideal - step / 2;
        uint64_t cost = 0;
        if (members[at].node != NNL_NONE) {
            cost = (uint64_t)planner->crossing[members[at].position] << 32 |
                   (uint32_t)shared_start(member_label(planner, &members[at - 1]),
                                          member_label(planner, &members[at]));
        }
        if (cost < least) {
            least = cost;
            best = at;
        }
    }
    return best;
}

static void add_members(Planner *planner, const Member *members, size_t count);

static void add_ranges(Planner *planner, const Member *members, size_t count) {
    double levels = ceil(log((double)count) / log(MAX_RANGES));
    size_t size = (size_t)ceil((double)count / pow((double)count, 1 / levels));
    size_t reach = size * 3 / 5;
    for (size_t begin = 0; begin < count;) {
        size_t end = count - begin <= size + reach + 1
                         ? count
                         : best_cut(planner, members, begin + size, reach);
        Str first = end_label(planner, &members[begin], &members[end - 1]);
        Str last = end_label(planner, &members[end - 1], &members[begin]);
        const char *label =
            text_format(planner->scratch, "%.*s – %.*s", STR_ARG(first), STR_ARG(last));
        size_t entry =
            begin_entry(planner, ITEM_RANGE, text_copy(planner->arena, str(label)), NNL_NONE);
        add_members(planner, members + begin, end - begin);
        end_entry(planner, entry);
        begin = end;
    }
}

static void add_scope(Planner *planner, uint32_t scope) {
    uint32_t first = planner->first_member[scope];
    add_members(planner, planner->members + first, planner->first_member[scope + 1] - first);
}

// The depth is that of the scopes, which is limited, times a few levels of ranges.
static void add_members(Planner *planner, const Member *members, size_t count) {
    if (count > MAX_MEMBERS && planner->plan->flow.host_count > FLAT_LIMIT) {
        add_ranges(planner, members, count);
        return;
    }
    for (const Member *member = members; member < members + count; member++) {
        if (member->node == NNL_NONE) {
            const char *label = text_copy(planner->arena, member_label(planner, member));
            size_t entry = begin_entry(planner, ITEM_SCOPE, label, NNL_NONE);
            add_scope(planner, member->scope);
            end_entry(planner, entry);
            continue;
        }
        for (uint32_t n = member->node; (n = planner->next_constant[n]) != NNL_NONE;) {
            begin_entry(planner, ITEM_NODE, node_label(planner, member->parent, n), n);
        }
        begin_entry(planner, ITEM_NODE, member_label(planner, member).data, member->node);
    }
}

const Plan *plan_build(Arena *arena, const Graph *graph) {
    Plan *plan = NEW(arena, Plan);
    plan->flow = flow_build(arena, graph);
    if (graph->node_count > 0) {
        Planner planner = {arena, arena_new(arena), plan};
        planner.scopes = scopes_find(planner.scratch, &plan->flow);
        list_members(&planner);
        chain_constants(&planner);
        count_crossing(&planner);
        add_scope(&planner, 0);
        arena_free(planner.scratch);
    }
    return plan;
}
