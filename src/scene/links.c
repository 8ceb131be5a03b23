// Which boxes the values of a graph join.
#include "scene/stage.h"

// A box that a value reaches, and the next of the same value.
typedef struct {
    uint32_t to, next;
} Target;

typedef struct {
    Stage *stage;
    uint32_t *last_link; // for each box, 1 + the last link that reached it
    Map folded_pairs;    // the link that stands for all from a folded box to another
    VEC(Target) targets;
} Linker;

static void begin_link(Stage *stage, uint32_t graph, uint32_t value) {
    vec_push(stage->arena, &stage->links, (Link){graph, value, (uint32_t)stage->edges.count});
}

static void end_link(Stage *stage) {
    stage->links.count -= stage->links.items[stage->links.count - 1].edge_count == 0;
}

static void add_edge(Linker *linker, uint32_t from, uint32_t to, PenId pen) {
    Stage *stage = linker->stage;
    uint32_t link = (uint32_t)stage->links.count - 1;
    if (from == NNL_NONE || to == NNL_NONE || linker->last_link[to] == link + 1) {
        return;
    }
    const Box *box = &stage->boxes.items[from];
    if (box->kind == BOX_FOLDED && stage->outline->items[box->item].kind != ITEM_NODE) {
        if (from == to) {
            return;
        }
        void **slot =
            map_slot_int(stage->scratch, &linker->folded_pairs, (uint64_t)from << 32 | to);
        if (*slot) {
            // It is no longer one value's, so it gets no shape.
            stage->links.items[*(const uint32_t *)*slot].label = "";
            return;
        }
        *slot = index_copy(stage->scratch, link);
    }
    linker->last_link[to] = link + 1;
    stage->links.items[link].edge_count++;
    vec_push(stage->arena, &stage->edges, (Edge){from, to, link, .pen = (uint8_t)pen});
}

static void add_lone_edge(Linker *linker, uint32_t graph, uint32_t from, uint32_t to) {
    begin_link(linker->stage, graph, NNL_NONE);
    add_edge(linker, from, to, PEN_STATE);
    end_link(linker->stage);
}

// Null unless the item is an open node.
static const Doorway *doorway_of(const Stage *stage, uint32_t item) {
    return stage->item_boxes[item] < stage->frame_count ? map_get_int(&stage->doorways, item)
                                                        : nullptr;
}

static bool is_hidden(const Stage *stage, const Instance *instance, uint32_t node) {
    return !stage->options->constants && flow_is_constant(instance->flow, node);
}

// ---- The two ends of each value ----

typedef struct {
    uint32_t from;
    uint32_t first_target; // a chain, newest first
} Ends;

static void add_target(Linker *linker, Ends *ends, uint32_t box) {
    vec_push(linker->stage->scratch, &linker->targets, (Target){box, ends->first_target});
    ends->first_target = (uint32_t)linker->targets.count - 1;
}

static void join_body(Linker *linker, const Graph *graph, const Node *node, uint32_t instance,
                      Ends *ends) {
    const Graph *body = linker->stage->outline->detail->instances.items[instance].flow->graph;
    const Ports *ports = &linker->stage->ports[instance];
    for (uint32_t i = node->input_count, port = body->input_count; i-- > 0;) {
        uint32_t value = node->inputs[i].value;
        if (node->input_count == body->input_count || graph->values[value].tensor == NNL_NONE) {
            add_target(linker, &ends[value], ports->value_boxes[body->inputs[--port]]);
        }
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        ends[node->outputs[i].value].from = ports->first_output + i;
    }
}

static void join_node(Linker *linker, const Instance *instance, uint32_t n, Ends *ends) {
    const Graph *graph = instance->flow->graph;
    const Node *node = &graph->nodes[n];
    uint32_t box = linker->stage->item_boxes[instance->node_items[n]];
    const Doorway *doorway = doorway_of(linker->stage, instance->node_items[n]);
    if (doorway && doorway->head == NNL_NONE) {
        join_body(linker, graph, node, doorway->instance, ends);
        return;
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        add_target(linker, &ends[node->inputs[i].value], doorway ? doorway->head : box);
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        if (graph->values[node->outputs[i].value].producer == n) {
            ends[node->outputs[i].value].from = doorway ? doorway->tail : box;
        }
    }
}

static void link_value(Linker *linker, uint32_t graph, uint32_t value, Ends *ends) {
    begin_link(linker->stage, graph, value);
    for (uint32_t t = ends->first_target; t < linker->targets.count;
         t = linker->targets.items[t].next) {
        add_edge(linker, ends->from, linker->targets.items[t].to, PEN_FLOW);
    }
    ends->first_target = NNL_NONE;
    end_link(linker->stage);
}

// In the order of the flow and of each node's outputs, which the layout starts from.
static void link_values(Linker *linker, const Instance *instance, const Ports *ports) {
    const Flow *flow = instance->flow;
    const Graph *graph = flow->graph;
    Ends *ends = NEW_ARRAY(linker->stage->scratch, Ends, graph->value_count);
    for (uint32_t v = 0; v < graph->value_count; v++) {
        ends[v] = (Ends){ports->value_boxes[v], NNL_NONE};
    }
    linker->targets.count = 0;
    for (uint32_t i = graph->output_count; i-- > 0;) {
        add_target(linker, &ends[graph->outputs[i]], ports->first_output + i);
    }
    for (uint32_t at = graph->node_count; at-- > 0;) {
        if (!is_hidden(linker->stage, instance, flow->order[at])) {
            join_node(linker, instance, flow->order[at], ends);
        }
    }
    for (uint32_t v = 0; v < graph->value_count; v++) {
        if (ports->value_boxes[v] != NNL_NONE) {
            link_value(linker, instance->graph, v, &ends[v]);
        }
    }
    for (uint32_t at = 0; at < graph->node_count; at++) {
        const Node *node = &graph->nodes[flow->order[at]];
        for (uint32_t i = 0; i < node->output_count; i++) {
            link_value(linker, instance->graph, node->outputs[i].value,
                       &ends[node->outputs[i].value]);
        }
    }
}

// ---- Edges that are no values ----

static uint32_t own_box(const Stage *stage, const Instance *instance, uint32_t node) {
    uint32_t item =
        instance->node_items[is_hidden(stage, instance, node) ? instance->flow->host[node] : node];
    const Doorway *doorway = doorway_of(stage, item);
    return doorway ? doorway->head : stage->item_boxes[item];
}

// From the node that reads the state to the one that writes it, so that it closes no cycle.
static void link_partners(Linker *linker, const Instance *instance) {
    const Flow *flow = instance->flow;
    for (uint32_t n = 0; n < flow->graph->node_count; n++) {
        uint32_t partner = flow->graph->nodes[n].partner;
        if (partner == NNL_NONE) {
            continue;
        }
        bool is_first = flow->position[n] < flow->position[partner];
        uint32_t from = own_box(linker->stage, instance, is_first ? n : partner);
        uint32_t to = own_box(linker->stage, instance, is_first ? partner : n);
        if (from != to && (is_first || flow->graph->nodes[partner].partner != n)) {
            add_lone_edge(linker, instance->graph, from, to);
        }
    }
}

// The model does not say which of a loop's or branch's operands is which of its body's.
static void link_doorway(Linker *linker, const Instance *body, const Ports *ports) {
    Stage *stage = linker->stage;
    const Doorway *doorway = doorway_of(stage, outline_owner(stage->outline, body));
    if (!doorway || doorway->head == NNL_NONE) {
        return;
    }
    const Graph *graph = body->flow->graph;
    if (!ports->value_boxes) {
        add_lone_edge(linker, body->graph, doorway->head, stage->item_boxes[body->holder]);
        add_lone_edge(linker, body->graph, stage->item_boxes[body->holder], doorway->tail);
        return;
    }
    size_t edges_before = stage->edges.count;
    begin_link(stage, body->graph, NNL_NONE);
    for (uint32_t v = 0; v < graph->value_count; v++) {
        add_edge(linker, doorway->head, ports->value_boxes[v], PEN_STATE);
    }
    if (stage->edges.count == edges_before) {
        add_edge(linker, doorway->head, own_box(stage, body, body->flow->order[0]), PEN_STATE);
    }
    end_link(stage);
    for (uint32_t i = 0; i < graph->output_count; i++) {
        add_lone_edge(linker, body->graph, ports->first_output + i, doorway->tail);
    }
}

void stage_add_links(Stage *stage) {
    Linker linker = {stage, NEW_ARRAY(stage->scratch, uint32_t, stage->boxes.count)};
    const OutlineDetail *detail = stage->outline->detail;
    for (size_t i = 0; i < detail->instances.count; i++) {
        const Instance *instance = &detail->instances.items[i];
        if (stage->ports[i].value_boxes) {
            link_values(&linker, instance, &stage->ports[i]);
            link_partners(&linker, instance);
        }
        if (instance->holder != NNL_NONE) {
            link_doorway(&linker, instance, &stage->ports[i]);
        }
    }
}
