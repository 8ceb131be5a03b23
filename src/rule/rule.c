// Running rules over a graph, what they work with, and the plain ones.
#include "rule/rule.h"

#include <math.h>

// How often the nodes in and after cycles are visited; each visit resolves one more recurrence.
#define MAX_CYCLE_PASSES 64

typedef struct {
    NodeDraft *node;
    size_t next_input;
} Visit;

// Producers first, by a depth-first search. Returns whether it met a cycle.
static bool order_nodes(Arena *arena, const GraphDraft *graph, NodeVec *order) {
    enum { UNSEEN, OPEN, DONE };
    uint8_t *state = NEW_ARRAY(arena, uint8_t, graph->nodes.count);
    VEC(Visit) stack = {};
    bool cyclic = false;
    for (size_t n = 0; n < graph->nodes.count; n++) {
        if (state[n] == UNSEEN) {
            state[n] = OPEN;
            vec_push(arena, &stack, (Visit){graph->nodes.items[n], 0});
        }
        while (stack.count > 0) {
            Visit *top = &stack.items[stack.count - 1];
            if (top->next_input == top->node->inputs.count) {
                state[top->node->index] = DONE;
                vec_push(arena, order, top->node);
                stack.count--;
                continue;
            }
            const ValueDraft *value = top->node->inputs.items[top->next_input++].value;
            NodeDraft *producer = value ? value->producer : nullptr;
            cyclic |= producer && state[producer->index] == OPEN;
            if (producer && state[producer->index] == UNSEEN) {
                state[producer->index] = OPEN;
                vec_push(arena, &stack, (Visit){producer, 0});
            }
        }
    }
    return cyclic;
}

NodeVec graph_order(Arena *arena, const GraphDraft *graph) {
    NodeVec order = {};
    order_nodes(arena, graph, &order);
    return order;
}

void graph_sort(GraphDraft *graph) {
    Builder *builder = graph->builder;
    NodeVec order = graph_order(builder->scratch, graph);
    for (size_t n = 0; n < order.count; n++) {
        order.items[n]->index = (uint32_t)n;
    }
    for (size_t i = 0; order.count > 1 && i < builder->warnings.count; i++) {
        Warning *warning = &builder->warnings.items[i];
        if (warning->graph == graph->index && warning->node != NNL_NONE) {
            warning->node = graph->nodes.items[warning->node]->index;
        }
    }
    for (size_t n = 0; n < order.count; n++) {
        graph->nodes.items[n] = order.items[n];
    }
}

// Grows as more becomes known about the operands.
static size_t knowledge(const OperandVec *operands) {
    size_t facts = 0;
    for (size_t i = 0; i < operands->count; i++) {
        const ValueDraft *value = operands->items[i].value;
        facts += value ? (value->dtype != DTYPE(UNKNOWN)) + (value->shape.rank >= 0) : 0;
        for (int axis = 0; value && axis < value->shape.rank; axis++) {
            facts += value->shape.dims[axis].size >= 0;
        }
    }
    return facts;
}

void infer_graph(GraphDraft *graph) {
    Arena *arena = arena_new(graph->builder->scratch);
    NodeVec order = {};
    bool cyclic = order_nodes(arena, graph, &order);
    size_t *known = NEW_ARRAY(arena, size_t, cyclic ? order.count : 0);
    bool progress = true;
    for (int pass = 0; progress && pass < (cyclic ? MAX_CYCLE_PASSES : 1); pass++) {
        progress = false;
        for (size_t i = 0; i < order.count; i++) {
            NodeDraft *node = order.items[i];
            size_t facts = cyclic ? knowledge(&node->inputs) + 1 : 0;
            if (!node->op || !node->op->rule || (cyclic && facts == known[i])) {
                continue;
            }
            if (cyclic) {
                known[i] = facts;
            }
            node->op->rule(node);
            progress = true;
        }
    }
    arena_free(arena);
}

// ---- What rules work with ----

const char negative_item[] = "negative";

bool node_per_axis(const NodeDraft *node, const char *name, int rank, int64_t *out) {
    const Attr *list = node_attr(node, name);
    return !list || attr_is(list, NNL_NULL) || (attr_is(list, NNL_LIST) && list->count == 0) ||
           attr_as_ints(list, out, rank) == rank;
}

size_t input_index(const NodeDraft *node, const char *name) {
    size_t i = 0;
    while (i < node->inputs.count && strcmp(node->inputs.items[i].name, name) != 0) {
        i++;
    }
    return i;
}

ValueDraft *input_value(const NodeDraft *node, size_t index) {
    return index < node->inputs.count ? node->inputs.items[index].value : nullptr;
}

ValueDraft *output_value(const NodeDraft *node, size_t index) {
    return index < node->outputs.count ? node->outputs.items[index].value : nullptr;
}

Shape input_shape(const NodeDraft *node, size_t index) {
    const ValueDraft *value = input_value(node, index);
    return value ? value->shape : SHAPE_UNKNOWN;
}

const DType *input_dtype(const NodeDraft *node, size_t index) {
    const ValueDraft *value = input_value(node, index);
    return value ? value->dtype : DTYPE(UNKNOWN);
}

Shape output_shape(const NodeDraft *node, size_t index) {
    const ValueDraft *value = output_value(node, index);
    return value ? value->shape : SHAPE_UNKNOWN;
}

Shape *input_shapes(const NodeDraft *node, size_t first, size_t count) {
    Shape *shapes = NEW_ARRAY(node->graph->builder->scratch, Shape, count);
    for (size_t i = 0; i < count; i++) {
        shapes[i] = input_shape(node, first + i);
    }
    return shapes;
}

static bool read_int(const Tensor *tensor, uint64_t index, int64_t *out) {
    Error ignored;
    if (tensor->dtype == DTYPE(INT64) && !tensor->scaled) { // a double would round INT64_MAX
        return blob_read(&tensor->storage->blob, index * sizeof *out, sizeof *out, out, &ignored);
    }
    double number = 0;
    if (!nnl_decode(tensor, index, 1, &number, &ignored) || !(fabs(number) <= 0x1p53) ||
        number != trunc(number)) {
        return false;
    }
    *out = (int64_t)number;
    return true;
}

int input_ints(const NodeDraft *node, size_t index, int64_t *out, int capacity) {
    return value_ints(input_value(node, index), out, capacity);
}

int value_ints(const ValueDraft *value, int64_t *out, int capacity) {
    int64_t count = value ? shape_count(value->shape) : NNL_UNKNOWN;
    if (!value || count < 0 || count > capacity) {
        return -1;
    }
    const Tensor *tensor =
        value->tensor && value->tensor->tensor.storage ? &value->tensor->tensor : nullptr;
    for (int64_t i = 0; i < count; i++) {
        if (value->contents && item_is_known(value->contents[i])) {
            out[i] = value->contents[i].size;
        } else if (!tensor || !read_int(tensor, (uint64_t)i, &out[i])) {
            return -1;
        }
    }
    return (int)count;
}

bool value_is_true(const ValueDraft *value) {
    int64_t flag = 0;
    return value_ints(value, &flag, 1) == 1 && flag != 0;
}

void output_set(NodeDraft *node, size_t index, const DType *dtype, Shape shape) {
    ValueDraft *value = output_value(node, index);
    if (value) {
        value->dtype = value->dtype == DTYPE(UNKNOWN) && dtype ? dtype : value->dtype;
        value->shape = shape_merge(node_arena(node), value->shape, shape);
    }
}

void output_set_shape(NodeDraft *node, Shape shape) {
    output_set(node, 0, input_dtype(node, 0), shape);
}

// ---- Plain rules ----

void rule_same(NodeDraft *node) {
    for (size_t i = 0; i < node->outputs.count; i++) {
        output_set(node, i, input_dtype(node, 0), input_shape(node, 0));
    }
}

Shape inputs_broadcast(const NodeDraft *node) {
    Shape shape = input_shape(node, 0);
    for (size_t i = 1; i < node->inputs.count; i++) {
        shape = shape_broadcast(node_arena(node), shape, input_shape(node, i));
    }
    return shape;
}

// The first known type from input `first` on.
static const DType *common_dtype(const NodeDraft *node, size_t first) {
    while (first + 1 < node->inputs.count && input_dtype(node, first) == DTYPE(UNKNOWN)) {
        first++;
    }
    return input_dtype(node, first);
}

void rule_broadcast(NodeDraft *node) {
    output_set(node, 0, common_dtype(node, 0), inputs_broadcast(node));
}

void rule_compare(NodeDraft *node) {
    output_set(node, 0, DTYPE(BOOL), inputs_broadcast(node));
}

void rule_select(NodeDraft *node) {
    output_set(node, 0, common_dtype(node, 1), inputs_broadcast(node));
}

void rule_matmul(NodeDraft *node) {
    Product product =
        product_matmul(node_arena(node), input_shape(node, 0), input_shape(node, 1), false, false);
    output_set_product(node, common_dtype(node, 0), product);
}

void rule_unknown_cost(NodeDraft *node) {
    node->macs = NNL_UNKNOWN;
}
