#include "base/number.h"
#include "layout/sort.h"
#include "model/cost.h"
#include "scene/outline_detail.h"

// Bodies that share bodies multiply. Each is shown in place once; its repeats are shown until their
// nodes, values and operands number this many. A long name counts as several.
#define REPEAT_BUDGET 1000000
#define NAME_BYTES_PER_ITEM 128

typedef struct {
    Arena *arena;
    const Model *model;
    OutlineDetail *detail;
    VEC(Item) items;
    const Plan **plans;     // of each graph, once it has been shown
    uint64_t *graph_sizes;  // of each graph, once it is known
    uint64_t repeated;      // against REPEAT_BUDGET
    uint32_t *counted_upto; // for each tensor, the items before this one have counted it
    bool *tensor_warned;
    Map node_warned;
} Outliner;

static uint64_t node_key(uint32_t graph, uint32_t node) {
    return (uint64_t)graph << 32 | node;
}

static void index_warnings(Outliner *outliner, Arena *scratch) {
    const Model *model = outliner->model;
    outliner->tensor_warned = NEW_ARRAY(scratch, bool, model->tensor_count);
    for (const Warning *warning = model->warnings;
         warning && warning < model->warnings + model->warning_count; warning++) {
        if (warning->tensor != NNL_NONE) {
            outliner->tensor_warned[warning->tensor] = true;
        }
        if (warning->node != NNL_NONE) {
            *map_slot_int(scratch, &outliner->node_warned,
                          node_key(warning->graph, warning->node)) = (void *)warning;
        }
    }
}

static bool node_is_warned(const Outliner *outliner, uint32_t graph, uint32_t node) {
    return map_get_int(&outliner->node_warned, node_key(graph, node)) != nullptr;
}

// ---- Graphs ----

static uint32_t add_item(Outliner *outliner, uint32_t instance, Item item) {
    uint32_t index = (uint32_t)outliner->items.count;
    item.end = index + 1;
    item.tensor = NNL_NONE;
    vec_push(outliner->arena, &outliner->items, item);
    vec_push(outliner->arena, &outliner->detail->item_instances, instance);
    return index;
}

// Adds a tensor to the newest item and to those around it that do not have it yet.
static void count_tensor(Outliner *outliner, uint32_t item, uint32_t tensor) {
    Item *items = outliner->items.items;
    Cost cost = {};
    cost_add_tensor(&cost, &outliner->model->tensors[tensor]);
    items[item].warned |= outliner->tensor_warned[tensor];
    for (uint32_t i = item; cost.parameters && i != NNL_NONE && i >= outliner->counted_upto[tensor];
         i = items[i].parent) {
        add_saturating(&items[i].parameters, cost.parameters);
    }
    outliner->counted_upto[tensor] = item + 1;
}

static uint64_t name_size(const char *name) {
    return str(name).size / NAME_BYTES_PER_ITEM;
}

static uint64_t graph_size(Outliner *outliner, uint32_t index) {
    const Graph *graph = &outliner->model->graphs[index];
    uint64_t *size = &outliner->graph_sizes[index];
    if (*size == 0) {
        *size = 1ULL + graph->value_count + graph->input_count + graph->output_count;
        for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
            *size += 1ULL + node->input_count + node->output_count + node->graph_count +
                     name_size(node->name) + name_size(node->type) + name_size(node->caption);
        }
        *size += name_size(graph->name);
        for (const Value *value = graph->values; value < graph->values + graph->value_count;
             value++) {
            *size += name_size(value->name);
            for (int axis = 0; axis < value->shape.rank; axis++) {
                *size += name_size(value->shape.dims[axis].name);
            }
        }
    }
    return *size;
}

static bool can_show_bodies(Outliner *outliner, const Node *node) {
    uint64_t repeated = outliner->repeated;
    bool has_nodes = false;
    for (uint32_t b = 0; b < node->graph_count; b++) {
        const Graph *body = &outliner->model->graphs[node->graphs[b]];
        bool is_repeat = outliner->graph_sizes[node->graphs[b]] > 0;
        uint64_t size = graph_size(outliner, node->graphs[b]);
        repeated += is_repeat ? size : 0;
        if (body->is_tree || repeated > REPEAT_BUDGET) {
            return false;
        }
        has_nodes |= body->node_count > 0;
    }
    outliner->repeated = repeated;
    return has_nodes;
}

static void add_instance(Outliner *outliner, uint32_t index, uint32_t holder);

static void add_bodies(Outliner *outliner, uint32_t instance, uint32_t item, const Node *node) {
    for (uint32_t b = 0; b < node->graph_count; b++) {
        uint32_t holder = item;
        if (node->graph_count > 1) {
            const char *name = outliner->model->graphs[node->graphs[b]].name;
            Item body = {.label = *name ? name : text_format(outliner->arena, "body %u", b + 1),
                         .parent = item,
                         .graph = node->graphs[b],
                         .node = NNL_NONE,
                         .kind = ITEM_BODY};
            holder = add_item(outliner, instance, body);
        }
        add_instance(outliner, node->graphs[b], holder);
        outliner->items.items[holder].end = (uint32_t)outliner->items.count;
    }
}

static void fill_node(Outliner *outliner, uint32_t instance, uint32_t index) {
    const Flow *flow = outliner->detail->instances.items[instance].flow;
    Item *item = &outliner->items.items[index];
    const Node *node = &flow->graph->nodes[item->node];
    item->category = (uint8_t)node->category;
    item->macs = node->cost.macs;
    item->macs_partial = node->cost.macs_partial;
    item->parameters_partial = node->cost.parameters_partial;
    item->warned = node_is_warned(outliner, item->graph, item->node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        uint32_t tensors[FLOW_MAX_SOURCES];
        for (uint32_t t = flow_sources(flow, node->inputs[i].value, tensors); t-- > 0;) {
            count_tensor(outliner, index, tensors[t]);
        }
    }
    if (can_show_bodies(outliner, node)) {
        add_bodies(outliner, instance, index, node);
    }
    item = &outliner->items.items[index];
    item->parameters =
        item->parameters > node->cost.parameters ? item->parameters : node->cost.parameters;
}

static void add_entries(Outliner *outliner, uint32_t instance, uint32_t begin, uint32_t end,
                        uint32_t parent) {
    Instance place = outliner->detail->instances.items[instance];
    const PlanEntry *entries = outliner->plans[place.graph]->entries.items;
    for (uint32_t e = begin; e < end; e = entries[e].end) {
        uint32_t index = add_item(outliner, instance,
                                  (Item){.label = entries[e].label,
                                         .parent = parent,
                                         .graph = place.graph,
                                         .node = entries[e].node,
                                         .kind = (uint8_t)entries[e].kind});
        if (entries[e].kind == ITEM_NODE) {
            ((uint32_t *)place.node_items)[entries[e].node] = index;
            fill_node(outliner, instance, index);
        }
        add_entries(outliner, instance, e + 1, entries[e].end, index);
        outliner->items.items[index].end = (uint32_t)outliner->items.count;
    }
}

// The depth is limited: that of graphs times that of scopes.
static void add_instance(Outliner *outliner, uint32_t index, uint32_t holder) {
    OutlineDetail *detail = outliner->detail;
    const Graph *graph = &outliner->model->graphs[index];
    uint32_t instance = (uint32_t)detail->instances.count;
    if (!outliner->plans[index]) {
        outliner->plans[index] = plan_build(outliner->arena, graph);
        detail->first_instance[index] = instance;
    }
    const Plan *plan = outliner->plans[index];
    uint32_t *node_items = NEW_ARRAY(outliner->arena, uint32_t, graph->node_count);
    vec_push(outliner->arena, &detail->instances,
             (Instance){&plan->flow, index, holder, node_items});
    add_entries(outliner, instance, 0, (uint32_t)plan->entries.count, holder);
}

static bool outweighs(const Item *a, const Item *b) {
    return a->parameters != b->parameters ? a->parameters > b->parameters : a->macs > b->macs;
}

// A scope takes the category of its weightiest member.
static void total_items(Outliner *outliner, Arena *scratch) {
    Item *items = outliner->items.items;
    const Item **weightiest = NEW_ARRAY(scratch, const Item *, outliner->items.count);
    for (uint32_t i = (uint32_t)outliner->items.count; i-- > 0;) {
        Item *item = &items[i];
        if (item->kind == ITEM_NODE) {
            const Instance *instance =
                &outliner->detail->instances.items[outliner->detail->item_instances.items[i]];
            items[instance->node_items[instance->flow->host[item->node]]].warned |= item->warned;
        } else if (weightiest[i] && (item->parameters > 0 || item->macs > 0)) {
            item->category = weightiest[i]->category;
        }
        if (item->parent == NNL_NONE) {
            continue;
        }
        Item *parent = &items[item->parent];
        parent->count += item->count + (item->kind == ITEM_NODE);
        parent->warned |= item->warned;
        parent->macs_partial |= item->macs_partial;
        parent->parameters_partial |= item->parameters_partial;
        add_saturating(&parent->macs, parent->kind == ITEM_NODE ? 0 : item->macs);
        if (!weightiest[item->parent] || outweighs(item, weightiest[item->parent])) {
            weightiest[item->parent] = item;
        }
    }
}

// ---- Weights-only trees ----

// Whether the row is a group whose one member is a tensor or another group.
static bool only_wraps(const TreeRow *rows, uint32_t r) {
    return rows[r].end > r + 1 && rows[r + 1].end == rows[r].end && rows[r].tensor == NNL_NONE &&
           !rows[r].data && !rows[r + 1].data;
}

static char separator_before(const Model *model, const Graph *tree, const TreeRow *row) {
    Str name = str(row->tensor == NNL_NONE ? tree->nodes[row->node].name
                                           : model->tensors[row->tensor].name);
    Str label = str(row->label);
    return name.size > label.size && name.data[name.size - label.size - 1] == '.' ? '.' : '/';
}

// Returns the last row of a chain of such groups. They become one item, as "attn_q.weight".
static uint32_t join_rows(Outliner *outliner, const Instance *instance, const TreeRow *rows,
                          uint32_t r, Out *label, bool *warned) {
    const Graph *tree = &outliner->model->graphs[instance->graph];
    label->size = 0;
    for (;; r++) {
        out_text(label, rows[r].label);
        uint32_t *item = (uint32_t *)&instance->node_items[rows[r].node];
        if (*item == NNL_NONE) {
            *item = (uint32_t)outliner->items.count;
            *warned |= node_is_warned(outliner, instance->graph, rows[r].node);
        }
        if (!only_wraps(rows, r)) {
            return r;
        }
        out_char(label, separator_before(outliner->model, tree, &rows[r + 1]));
    }
}

static void add_rows(Outliner *outliner, Arena *scratch, uint32_t graph) {
    const Graph *tree = &outliner->model->graphs[graph];
    TreeRows rows = tree_rows(scratch, outliner->model, tree);
    Instance instance = {nullptr, graph, NNL_NONE,
                         indexes_unset(outliner->arena, tree->node_count)};
    TreeRow *kept = NEW_ARRAY(outliner->arena, TreeRow, rows.count);
    uint32_t *at_depth = NEW_ARRAY(scratch, uint32_t, rows.count);
    Out label = out_to_memory(scratch);
    for (uint32_t first = 0; first < rows.count;) {
        uint32_t index = (uint32_t)outliner->items.count;
        uint32_t parent =
            rows.items[first].depth > 0 ? at_depth[rows.items[first].depth - 1] : NNL_NONE;
        bool warned = false;
        uint32_t last = join_rows(outliner, &instance, rows.items, first, &label, &warned);
        TreeRow row = rows.items[last];
        at_depth[row.depth] = index;
        row.depth = parent == NNL_NONE ? 0 : kept[parent].depth + 1;
        row.label = last == first ? row.label : text_copy(outliner->arena, out_str(&label));
        kept[index] = row;
        vec_push(outliner->arena, &outliner->items,
                 (Item){.label = row.label,
                        .parent = parent,
                        .end = index + 1,
                        .graph = graph,
                        .node = row.node,
                        .tensor = row.tensor,
                        .count = row.tensor_count,
                        .kind = ITEM_ROW,
                        .warned = warned ||
                                  (row.tensor != NNL_NONE && outliner->tensor_warned[row.tensor]),
                        .parameters = row.elements});
        first = last + 1;
    }
    Item *items = outliner->items.items;
    for (size_t i = outliner->items.count; i-- > 0;) {
        if (items[i].parent != NNL_NONE) {
            items[items[i].parent].warned |= items[i].warned;
            items[items[i].parent].end = max_u32(items[items[i].parent].end, items[i].end);
        }
    }
    outliner->detail->rows = kept;
    outliner->detail->first_instance[graph] = 0;
    vec_push(outliner->arena, &outliner->detail->instances, instance);
}

// ---- The interface ----

const Outline *outline_build(Arena *arena, const Model *model, uint32_t graph) {
    Arena *scratch = arena_new(arena);
    OutlineDetail *detail = NEW(arena, OutlineDetail);
    detail->first_instance = indexes_unset(arena, model->graph_count);
    Outliner outliner = {arena,
                         model,
                         detail,
                         .plans = NEW_ARRAY(scratch, const Plan *, model->graph_count),
                         .graph_sizes = NEW_ARRAY(scratch, uint64_t, model->graph_count),
                         .counted_upto = NEW_ARRAY(scratch, uint32_t, model->tensor_count)};
    index_warnings(&outliner, scratch);
    if (model->graphs[graph].is_tree) {
        add_rows(&outliner, scratch, graph);
    } else {
        add_instance(&outliner, graph, NNL_NONE);
        total_items(&outliner, scratch);
    }
    arena_free(scratch);
    Outline *outline = NEW(arena, Outline);
    *outline =
        (Outline){model, graph, (uint32_t)outliner.items.count, outliner.items.items, detail};
    return outline;
}

uint32_t outline_find(const Outline *outline, uint32_t graph, uint32_t node) {
    const Model *model = outline->model;
    if (graph >= model->graph_count || node >= model->graphs[graph].node_count ||
        outline->detail->first_instance[graph] == NNL_NONE) {
        return NNL_NONE;
    }
    const OutlineDetail *detail = outline->detail;
    return detail->instances.items[detail->first_instance[graph]].node_items[node];
}

const char *outline_path(Arena *arena, const Outline *outline, uint32_t item) {
    const Item *items = outline->items;
    size_t size = 0;
    for (uint32_t i = item; i != NNL_NONE; i = items[i].parent) {
        size += i == item || items[i].kind != ITEM_RANGE ? strlen(items[i].label) + 1 : 0;
    }
    char *path = NEW_ARRAY(arena, char, size);
    for (uint32_t i = item; i != NNL_NONE; i = items[i].parent) {
        if (i == item || items[i].kind != ITEM_RANGE) {
            Str label = str(items[i].label);
            path[--size] = i == item ? '\0' : '/';
            size -= label.size;
            memcpy(path + size, label.data, label.size);
        }
    }
    return path;
}
