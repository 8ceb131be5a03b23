// The graphs inside TensorIterator, Loop and If, and how they are joined to their node.
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "format/openvino/ir.h"

// One entry of a port map.
typedef struct {
    int64_t outer_id; // negative if only the loop itself uses the value
    ValueDraft *inner;
    Attr settings; // axis, start, end, stride, part_size, purpose
} Link;
typedef VEC(Link) Links;

typedef struct {
    ValueDraft *from, *to;
} BackEdge;

struct Body {
    GraphDraft *graph;
    const char *map_name;
    Links inputs, outputs;
    const Link **of_output; // by the position of the node's output; null where there is none
    VEC(BackEdge) back_edges;
    Body *next;
};

// ---- Reading ----

// A legacy body has no Parameter: a port that no edge feeds is an input.
static ValueDraft *inner_input(Net *net, int64_t layer_id, int64_t port_id) {
    Layer *layer = net_layer(net, layer_id);
    if (layer && layer->kind == LAYER_PARAMETER) {
        return layer->outputs.count > 0 ? layer->outputs.items[0].value : nullptr;
    }
    Port *port = layer ? ports_find(net->ir->scratch, &layer->inputs, port_id) : nullptr;
    if (port && !port->value) {
        const char *name =
            text_format(net->ir->scratch, "%.1000s:in%" PRId64, layer->name, port_id);
        port->value = graph_value(net->graph, str(name), port->dtype, port->shape);
        graph_input(net->graph, port->value);
    }
    return port ? port->value : nullptr;
}

// Nor has it a Result: what the map or a back edge names is an output.
static ValueDraft *inner_output(Net *net, int64_t layer_id, int64_t port_id, Map *outputs) {
    Layer *layer = net_layer(net, layer_id);
    if (layer && layer->kind == LAYER_RESULT) {
        return layer->inputs.count > 0 ? layer->inputs.items[0].value : nullptr;
    }
    Port *port = layer ? ports_find(net->ir->scratch, &layer->outputs, port_id) : nullptr;
    if (port && !map_get_int(outputs, port->value->index)) {
        *map_slot_int(net->ir->scratch, outputs, port->value->index) = port;
        graph_output(net->graph, port->value);
    }
    return port ? port->value : nullptr;
}

static void read_port_map(Net *net, NodeDraft *node, Body *body, const XmlElement *map,
                          Map *outputs) {
    Ir *ir = net->ir;
    xml_each(entry, map) {
        bool is_input = xml_is(entry, "input");
        if (!is_input && !xml_is(entry, "output")) {
            continue;
        }
        int64_t layer_id = xml_int(entry, "internal_layer_id", -1);
        int64_t port_id = xml_int(entry, "internal_port_id", -1);
        AttrVec settings = {};
        ir_add_attributes(ir, &settings, entry,
                          "external_port_id internal_layer_id internal_port_id");
        Link link = {xml_int(entry, "external_port_id", -1),
                     is_input ? inner_input(net, layer_id, port_id)
                              : inner_output(net, layer_id, port_id, outputs),
                     attr_map(ir->scratch, settings.items, settings.count)};
        if (!link.inner) {
            node_warn(node, NNL_DANGLING,
                      "its %s names layer %" PRId64 ", which is no %s of its body", body->map_name,
                      layer_id, entry->tag);
        }
        vec_push(ir->scratch, is_input ? &body->inputs : &body->outputs, link);
    }
}

static void read_back_edges(Net *net, NodeDraft *node, Body *body, const XmlElement *list,
                            Map *outputs) {
    xml_each(element, list) {
        Edge edge = edge_read(element);
        BackEdge ends = {inner_output(net, edge.from_layer, edge.from_port, outputs),
                         inner_input(net, edge.to_layer, edge.to_port)};
        if (ends.from && ends.to) {
            vec_push(net->ir->scratch, &body->back_edges, ends);
        } else {
            node_warn(node, NNL_DANGLING,
                      "its back edge from layer %" PRId64 " to layer %" PRId64 " leads nowhere",
                      edge.from_layer, edge.to_layer);
        }
    }
}

void layer_read_bodies(Net *net, Layer *layer, const XmlElement *element) {
    static const char *const tags[][2] = {
        {"body", "port_map"}, {"then_body", "then_port_map"}, {"else_body", "else_port_map"}};
    Ir *ir = net->ir;
    Body **last = &layer->bodies;
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        const XmlElement *graph = xml_child(element, tags[i][0]);
        if (!graph) {
            continue;
        }
        Net *inner = net_new(ir, str(tags[i][0]), net->depth + 1);
        xml_each(list, graph) {
            xml_each(item, list) {
                net_take(inner, item);
            }
        }
        net_follow_edges(inner);
        Body *body = *last = NEW(ir->scratch, Body);
        last = &body->next;
        body->graph = inner->graph;
        body->map_name = tags[i][1];
        Map outputs = {};
        read_port_map(inner, layer->node, body, xml_child(element, body->map_name), &outputs);
        read_back_edges(inner, layer->node, body, xml_child(element, "back_edges"), &outputs);
        net_finish(inner);
        node_body(layer->node, inner->graph);
    }
}

// ---- Showing ----

static int by_outer_id(const void *a, const void *b) {
    int64_t left = (*(const Link *const *)a)->outer_id;
    int64_t right = (*(const Link *const *)b)->outer_id;
    return ORDER(left, right);
}

// The links that have an outer end, in the order of those ends, and then `room` times null.
static const Link **in_outer_order(Ir *ir, const Links *links, size_t room, size_t *count) {
    const Link **sorted = NEW_ARRAY(ir->scratch, const Link *, links->count + room);
    for (size_t i = 0; i < links->count; i++) {
        if (links->items[i].outer_id >= 0) {
            sorted[(*count)++] = &links->items[i];
        }
    }
    qsort((void *)sorted, *count, sizeof(const Link *), by_outer_id);
    return sorted;
}

// A body's inputs and outputs come in the order of its node's, and those of its own after them.
static void reorder_ends(Ir *ir, ValueDraft **ends, size_t count, const Link *const *sorted) {
    Map placed = {};
    ValueDraft **former = arena_copy(ir->scratch, (void *)ends, count, sizeof(ValueDraft *));
    size_t next = 0;
    for (; *sorted && next < count; sorted++) {
        ValueDraft *inner = (*sorted)->inner;
        if (inner && !map_get_int(&placed, inner->index)) {
            *map_slot_int(ir->scratch, &placed, inner->index) = inner;
            ends[next++] = inner;
        }
    }
    for (size_t i = 0; i < count && next < count; i++) {
        if (map_get_int(&placed, former[i]->index)) {
            *map_slot_int(ir->scratch, &placed, former[i]->index) = nullptr;
        } else {
            ends[next++] = former[i];
        }
    }
}

// Writers disagree on how outputs are numbered in a map, so only their order counts.
static void match_ends(Ir *ir, const Layer *layer, Body *body) {
    GraphDraft *graph = body->graph;
    size_t inputs = 0;
    size_t outputs = 0;
    body->of_output = in_outer_order(ir, &body->outputs, layer->outputs.count + 1, &outputs);
    reorder_ends(ir, graph->outputs.items, graph->outputs.count, body->of_output);
    reorder_ends(ir, graph->inputs.items, graph->inputs.count,
                 in_outer_order(ir, &body->inputs, 1, &inputs));
    if (outputs != layer->outputs.count) {
        node_warn(layer->node, NNL_MISMATCH, "it has %zu outputs, and its %s has %zu",
                  layer->outputs.count, body->map_name, outputs);
    }
}

// The runtime takes the number as a position; legacy writers meant the port's id.
static ValueDraft *outer_input(Ir *ir, Layer *layer, const Link *link) {
    const Port *port = ir_is_legacy(ir) ? ports_find(ir->scratch, &layer->inputs, link->outer_id)
                       : (uint64_t)link->outer_id < layer->inputs.count
                           ? &layer->inputs.items[link->outer_id]
                           : nullptr;
    return port ? port->value : nullptr;
}

// {from: NAME, to: NAME, ...settings}
static Attr describe(Ir *ir, const ValueDraft *from, const ValueDraft *to, const Attr *settings) {
    AttrVec items = {};
    if (from) {
        vec_push(ir->scratch, &items, attr_named("from", attr_text(from->name)));
    }
    if (to) {
        vec_push(ir->scratch, &items, attr_named("to", attr_text(to->name)));
    }
    attr_each(setting, settings) {
        vec_push(ir->scratch, &items, *setting);
    }
    return attr_map(ir->builder->arena, items.items, items.count);
}

static void show_body(Ir *ir, Layer *layer, const Body *body) {
    Arena *arena = ir->builder->arena;
    AttrVec inputs = {};
    AttrVec outputs = {};
    AttrVec back_edges = {};
    for (size_t i = 0; i < body->inputs.count; i++) {
        const Link *link = &body->inputs.items[i];
        const ValueDraft *outer = outer_input(ir, layer, link);
        if (!outer && link->outer_id >= 0 && !layer->has_broken_edge) {
            node_warn(layer->node, NNL_DANGLING,
                      "its %s names input %" PRId64 ", which it does not have", body->map_name,
                      link->outer_id);
        }
        vec_push(ir->scratch, &inputs, describe(ir, outer, link->inner, &link->settings));
    }
    for (size_t i = 0; i < layer->outputs.count && body->of_output[i]; i++) {
        const Link *link = body->of_output[i];
        vec_push(ir->scratch, &outputs,
                 describe(ir, link->inner, layer->outputs.items[i].value, &link->settings));
    }
    for (size_t i = 0; i < body->outputs.count; i++) {
        const Link *link = &body->outputs.items[i];
        if (link->outer_id < 0) {
            vec_push(ir->scratch, &outputs, describe(ir, link->inner, nullptr, &link->settings));
        }
    }
    for (size_t i = 0; i < body->back_edges.count; i++) {
        BackEdge edge = body->back_edges.items[i];
        vec_push(ir->scratch, &back_edges, describe(ir, edge.from, edge.to, nullptr));
    }
    Attr sides[] = {attr_named("inputs", attr_list(arena, inputs.items, inputs.count)),
                    attr_named("outputs", attr_list(arena, outputs.items, outputs.count))};
    node_attribute(layer->node, str(body->map_name), attr_map(arena, sides, COUNT_OF(sides)));
    if (back_edges.count > 0) {
        node_attribute(layer->node, STR("back_edges"),
                       attr_list(arena, back_edges.items, back_edges.count));
    }
}

// ---- How often a body runs ----

// `start` and `end` lie between the elements, so -1 is the far end of the axis.
static int64_t slice_count(const Link *link, Shape outer) {
    const Attr *settings = &link->settings;
    int64_t size = shape_dim(outer, attr_as_int(attr_get(settings, "axis"), INT32_MAX)).size;
    int64_t start = attr_as_int(attr_get(settings, "start"), 0);
    int64_t end = attr_as_int(attr_get(settings, "end"), -1);
    int64_t stride = attr_as_int(attr_get(settings, "stride"), 1);
    if (size < 0 || size > INT32_MAX || stride == 0 || stride == INT64_MIN) {
        return NNL_UNKNOWN;
    }
    start += start < 0 ? size + 1 : 0;
    end += end < 0 ? size + 1 : 0;
    bool in_range = start >= 0 && start <= size && end >= 0 && end <= size;
    return in_range ? llabs(end - start) / llabs(stride) : NNL_UNKNOWN;
}

static int64_t iterator_runs(Ir *ir, Layer *layer) {
    const Links *inputs = &layer->bodies->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const ValueDraft *outer = outer_input(ir, layer, &inputs->items[i]);
        if (outer && attr_get(&inputs->items[i].settings, "axis")) {
            return slice_count(&inputs->items[i], outer->shape);
        }
    }
    return NNL_UNKNOWN;
}

// The trip count, if no condition can end the loop before it.
static int64_t loop_runs(const Layer *layer) {
    bool goes_on = value_is_true(input_value(layer->node, 1));
    for (size_t i = 0; i < layer->bodies->outputs.count; i++) {
        const Link *link = &layer->bodies->outputs.items[i];
        if (attr_string_is(attr_get(&link->settings, "purpose"), "execution_condition")) {
            goes_on &= value_is_true(link->inner);
        }
    }
    int64_t trips = 0;
    return goes_on && input_ints(layer->node, 0, &trips, 1) == 1 && trips >= 0 ? trips
                                                                               : NNL_UNKNOWN;
}

void layer_connect_bodies(Ir *ir, Layer *layer) {
    for (Body *body = layer->bodies; body; body = body->next) {
        match_ends(ir, layer, body);
        show_body(ir, layer, body);
    }
    if (layer->bodies) {
        Str type = str(layer->node->type);
        layer->node->body_runs = str_is_nocase(type, "TensorIterator") ? iterator_runs(ir, layer)
                                 : str_is_nocase(type, "Loop")         ? loop_runs(layer)
                                                                       : NNL_UNKNOWN;
    }
}

bool bodies_give_scalar(const NodeDraft *node, size_t output) {
    const Layer *layer = node->context;
    for (const Body *body = layer->bodies; body; body = body->next) {
        const Link *link = body->of_output[output];
        if (!link || !link->inner || link->inner->shape.rank != 0 ||
            attr_get(&link->settings, "axis")) {
            return false;
        }
    }
    return layer->bodies != nullptr;
}
