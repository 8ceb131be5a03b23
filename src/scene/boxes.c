// Which boxes a graph has, in the order of its flow, and the frames around them.
#include "layout/sort.h"
#include "scene/stage.h"

// With more inputs or outputs than this, each sits beside its node, as a language model's caches
// do, and not around the whole graph.
#define MAX_OUTER_PORTS 8

static uint32_t add_box(Stage *stage, Box box) {
    vec_push(stage->arena, &stage->boxes, box);
    return (uint32_t)stage->boxes.count - 1;
}

static uint32_t frame_of(const Stage *stage, uint32_t item) {
    return item == NNL_NONE ? NNL_NONE : stage->item_boxes[item];
}

static uint32_t add_item_box(Stage *stage, BoxKind kind, uint32_t item, uint32_t around,
                             uint32_t face) {
    return add_box(stage, (Box){.face = face,
                                .frame = frame_of(stage, around),
                                .item = item,
                                .graph = stage->outline->items[item].graph,
                                .value = NNL_NONE,
                                .kind = (uint8_t)kind});
}

static bool shows_folded_range(const Stage *stage) {
    for (uint32_t i = 0; i < stage->outline->item_count; i = stage_next(stage, i)) {
        if (stage->outline->items[i].kind == ITEM_RANGE && !stage_is_open(stage, i)) {
            return true;
        }
    }
    return false;
}

// Ranges are no part of the model, so once all are open they leave no trace.
static void add_frames(Stage *stage) {
    const Outline *outline = stage->outline;
    bool frames_ranges = shows_folded_range(stage);
    for (uint32_t i = 0; i < outline->item_count; i = stage_next(stage, i)) {
        if (outline->items[i].kind == ITEM_RANGE && !frames_ranges) {
            stage->item_boxes[i] = frame_of(stage, outline->items[i].parent);
        } else if (stage_is_open(stage, i)) {
            stage->item_boxes[i] = add_item_box(stage, BOX_FRAME, i, outline->items[i].parent, 0);
        }
    }
    stage->frame_count = (uint32_t)stage->boxes.count;
}

// ---- Open nodes ----

static bool operands_match(const Graph *graph, const Operand *operands, uint32_t count,
                           const Graph *body, const uint32_t *ports, uint32_t port_count) {
    uint32_t matched = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Value *value = &graph->values[operands[i].value];
        if (count != port_count && value->tensor != NNL_NONE) {
            continue;
        }
        if (matched == port_count ||
            !shape_compatible(value->shape, body->values[ports[matched]].shape)) {
            return false;
        }
        matched++;
    }
    return matched == port_count;
}

// Whether the node only calls its body, as a nested model does and a loop does not.
static bool passes_through(const Model *model, const Graph *graph, const Node *node) {
    const Graph *body = &model->graphs[node->graphs[0]];
    return node->graph_count == 1 && node->body_runs == 1 && node->partner == NNL_NONE &&
           node->output_count == body->output_count &&
           operands_match(graph, node->inputs, node->input_count, body, body->inputs,
                          body->input_count) &&
           operands_match(graph, node->outputs, node->output_count, body, body->outputs,
                          body->output_count);
}

static void add_doorway(Stage *stage, uint32_t item, uint32_t instance) {
    const Outline *outline = stage->outline;
    void **slot = map_slot_int(stage->scratch, &stage->doorways, item);
    if (*slot) {
        return;
    }
    Doorway *doorway = NEW(stage->scratch, Doorway);
    *slot = doorway;
    *doorway = (Doorway){instance, NNL_NONE, NNL_NONE};
    if (!passes_through(outline->model, &outline->model->graphs[outline->items[item].graph],
                        outline_node(outline, item))) {
        doorway->head = add_item_box(stage, BOX_NODE, item, item, face_of_item(stage, item, false));
        doorway->tail = add_item_box(stage, BOX_NODE, item, item, face_of_tail(stage, item));
    }
}

// ---- Inputs and outputs ----

static uint32_t add_port(Stage *stage, BoxKind kind, const Instance *instance, uint32_t value) {
    uint32_t face = face_of_port(stage, &instance->flow->graph->values[value], kind,
                                 instance->holder != NNL_NONE);
    return add_box(stage, (Box){.face = face,
                                .frame = frame_of(stage, instance->holder),
                                .item = NNL_NONE,
                                .graph = instance->graph,
                                .value = value,
                                .kind = (uint8_t)kind});
}

// Also for a value that comes from nowhere, or from the graph around a body.
static void add_inputs(Stage *stage, const Instance *instance, Ports *ports) {
    const Graph *graph = instance->flow->graph;
    uint32_t *boxes = indexes_unset(stage->scratch, graph->value_count);
    for (size_t i = 0; i < (size_t)graph->input_count + graph->value_count; i++) {
        bool is_declared = i < graph->input_count;
        uint32_t v = is_declared ? graph->inputs[i] : (uint32_t)i - graph->input_count;
        const Value *value = &graph->values[v];
        if (boxes[v] == NNL_NONE && value->producer == NNL_NONE && value->tensor == NNL_NONE &&
            (is_declared || value->consumer_count > 0)) {
            boxes[v] = add_port(stage, BOX_INPUT, instance, v);
        }
    }
    ports->value_boxes = boxes;
}

static void move_beside(Stage *stage, uint32_t port, const Instance *instance, uint32_t node) {
    uint32_t box = stage->item_boxes[instance->node_items[node]];
    stage->boxes.items[port].frame = stage->boxes.items[box].frame;
}

static void add_outputs(Stage *stage, const Instance *instance, Ports *ports) {
    const Graph *graph = instance->flow->graph;
    ports->first_output = (uint32_t)stage->boxes.count;
    for (uint32_t i = 0; i < graph->output_count; i++) {
        uint32_t box = add_port(stage, BOX_OUTPUT, instance, graph->outputs[i]);
        uint32_t producer = graph->values[graph->outputs[i]].producer;
        if (graph->output_count > MAX_OUTER_PORTS && producer != NNL_NONE) {
            move_beside(stage, box, instance, producer);
        }
    }
    for (uint32_t i = 0; graph->input_count > MAX_OUTER_PORTS && i < graph->input_count; i++) {
        const Value *value = &graph->values[graph->inputs[i]];
        uint32_t box = ports->value_boxes[graph->inputs[i]];
        if (box != NNL_NONE && value->consumer_count == 1) {
            move_beside(stage, box, instance, value->consumers[0]);
        }
    }
}

// ---- Nodes and what is folded ----

static void add_leaves(Stage *stage) {
    const Outline *outline = stage->outline;
    bool hides_constants = !stage->options->constants;
    for (uint32_t i = 0; i < outline->item_count; i = stage_next(stage, i)) {
        if (stage_is_open(stage, i) || (hides_constants && outline_is_constant(outline, i))) {
            continue;
        }
        const Item *item = &outline->items[i];
        bool is_folded = outline_folds(outline, i);
        uint32_t box =
            add_item_box(stage, is_folded || item->kind != ITEM_NODE ? BOX_FOLDED : BOX_NODE, i,
                         item->parent, face_of_item(stage, i, is_folded));
        for (uint32_t inside = i; inside < item->end; inside++) {
            stage->item_boxes[inside] = box;
        }
    }
    for (uint32_t i = 0; i < outline->item_count; i++) {
        if (stage->item_boxes[i] == NNL_NONE && outline_is_constant(outline, i)) {
            const Instance *instance = outline_instance(outline, i);
            uint32_t host = instance->flow->host[outline->items[i].node];
            stage->item_boxes[i] = stage->item_boxes[instance->node_items[host]];
        }
    }
}

static bool is_frame(const Stage *stage, uint32_t item) {
    return stage->item_boxes[item] < stage->frame_count;
}

void stage_add_boxes(Stage *stage) {
    const Outline *outline = stage->outline;
    const Instance *instances = outline->detail->instances.items;
    size_t count = outline->detail->instances.count;
    stage->ports = NEW_ARRAY(stage->scratch, Ports, count);
    add_frames(stage);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t holder = instances[i].holder;
        if (holder != NNL_NONE && is_frame(stage, outline_owner(outline, &instances[i]))) {
            add_doorway(stage, outline_owner(outline, &instances[i]), i);
        }
        if (holder == NNL_NONE || is_frame(stage, holder)) {
            add_inputs(stage, &instances[i], &stage->ports[i]);
        }
    }
    add_leaves(stage);
    for (uint32_t i = 0; i < count; i++) {
        if (stage->ports[i].value_boxes) {
            add_outputs(stage, &instances[i], &stage->ports[i]);
        }
    }
}
