// Joins the layers of one graph by its edges.
#include <inttypes.h>

#include "format/openvino/ir.h"

Net *net_new(Ir *ir, Str name, int depth) {
    if (depth > LIMIT_GRAPH_DEPTH) {
        bail("graphs are nested deeper than the limit of %d", LIMIT_GRAPH_DEPTH);
    }
    Net *net = NEW(ir->scratch, Net);
    *net = (Net){.ir = ir, .graph = builder_graph(ir->builder, name), .depth = depth};
    return net;
}

Edge edge_read(const XmlElement *element) {
    return (Edge){xml_int(element, "from-layer", -1), xml_int(element, "from-port", -1),
                  xml_int(element, "to-layer", -1), xml_int(element, "to-port", -1)};
}

bool net_take(void *context, const XmlElement *element) {
    Net *net = context;
    if (xml_is(element, "layer") && xml_is(element->parent, "layers")) {
        net_add_layer(net, element);
        return true;
    }
    if (xml_is(element, "edge") && xml_is(element->parent, "edges")) {
        vec_push(net->ir->scratch, &net->edges, edge_read(element));
        return true;
    }
    return false;
}

Layer *net_layer(const Net *net, int64_t id) {
    if ((uint64_t)id < net->layers.count && net->layers.items[id]->id == id) {
        return net->layers.items[id];
    }
    return id < 0 ? nullptr : map_get_int(&net->layers_by_id, (uint64_t)id);
}

// ---- Edges ----

#define layer_warn(ir, layer, kind, pattern, ...)                                                  \
    ((layer)->node ? node_warn((layer)->node, kind, pattern, __VA_ARGS__)                          \
                   : builder_warn((ir)->builder, kind, "layer '%.200s': " pattern, (layer)->name,  \
                                  __VA_ARGS__))

static void warn_of_edge(Ir *ir, Edge edge, Layer *from, Layer *to, const Port *target) {
    if (!to && !from) {
        builder_warn(ir->builder, NNL_DANGLING,
                     "an edge joins layers %" PRId64 " and %" PRId64 ", which do not exist",
                     edge.from_layer, edge.to_layer);
        return;
    }
    if (!to) {
        layer_warn(ir, from, NNL_DANGLING,
                   "an edge leads from it to layer %" PRId64 ", which does not exist",
                   edge.to_layer);
        return;
    }
    to->has_broken_edge = true;
    if (!target) {
        layer_warn(ir, to, NNL_DANGLING,
                   "an edge leads to its input port %" PRId64 ", which does not exist",
                   edge.to_port);
    } else if (target->value) {
        layer_warn(ir, to, NNL_MISMATCH, "more than one edge leads to its port %" PRId64,
                   edge.to_port);
    } else if (!from) {
        layer_warn(ir, to, NNL_DANGLING,
                   "an edge leads to it from layer %" PRId64 ", which does not exist",
                   edge.from_layer);
    } else {
        layer_warn(ir, to, NNL_DANGLING,
                   "an edge leads to it from port %" PRId64 " of '%.200s', which does not exist",
                   edge.from_port, from->name);
    }
}

void net_follow_edges(Net *net) {
    Arena *scratch = net->ir->scratch;
    for (size_t i = 0; i < net->edges.count; i++) {
        Edge edge = net->edges.items[i];
        Layer *from = net_layer(net, edge.from_layer);
        Layer *to = net_layer(net, edge.to_layer);
        Port *source = from ? ports_find(scratch, &from->outputs, edge.from_port) : nullptr;
        Port *target = to ? ports_find(scratch, &to->inputs, edge.to_port) : nullptr;
        if (source && target && !target->value) {
            target->value = source->value;
            source->is_used = true;
        } else {
            warn_of_edge(net->ir, edge, from, to, target);
        }
    }
}

// ---- The ends of the graph ----

static void add_result(Net *net, const Layer *layer, ValueDraft *value) {
    graph_output(net->graph, value);
    if (attr_get(&value->attributes, "result")) {
        return;
    }
    AttrVec *all = &net->ir->attributes;
    attr_each(attribute, &value->attributes) {
        vec_push(net->ir->scratch, all, *attribute);
    }
    vec_push(
        net->ir->scratch, all,
        attr_named("result", layer->result.count > 1 ? layer->result : layer->result.items[0]));
    value->attributes = attr_map(net->ir->builder->arena, all->items, all->count);
    all->count = 0;
    const Attr *name = attr_at(attr_get(&layer->result, "names"), 0);
    if (name && value->producer) {
        value->name = name->string;
    }
}

static void connect_inputs(Net *net, Layer *layer) {
    for (size_t i = 0; i < layer->inputs.count; i++) {
        const Port *port = &layer->inputs.items[i];
        if (!port->value && !layer->has_broken_edge) {
            layer_warn(net->ir, layer, NNL_DANGLING, "no edge leads to its port %" PRId64,
                       port->id);
        }
        if (layer->node) {
            node_input(layer->node, nullptr, port->value);
        } else if (layer->kind == LAYER_RESULT && port->value) {
            add_result(net, layer, port->value);
        }
    }
    for (size_t i = 0; i < layer->blobs.count; i++) {
        node_input(layer->node, layer->blobs.items[i].name, layer->blobs.items[i].value);
    }
}

static void add_unused_outputs(Net *net, const Layer *layer) {
    for (size_t i = 0; layer->node && i < layer->outputs.count; i++) {
        if (!layer->outputs.items[i].is_used) {
            graph_output(net->graph, layer->outputs.items[i].value);
        }
    }
}

// ---- State ----

// ReadValue and Assign name their variable, and so do the two ends of a legacy Memory.
static void pair_state(Net *net) {
    Ir *ir = net->ir;
    Map waiting[2] = {};
    for (size_t i = 0; i < net->graph->nodes.count; i++) {
        NodeDraft *node = net->graph->nodes.items[i];
        if (node->category != NNL_DATA) {
            continue;
        }
        bool is_memory = strcmp(node->op->type, "Memory") == 0;
        const Attr *id = node_attr(node, is_memory ? "id" : "variable_id");
        if (!id) {
            continue;
        }
        bool writes = is_memory ? node->inputs.count > 0 : strcmp(node->op->type, "Assign") == 0;
        Str key = str(id->kind == NNL_INT ? text_format(ir->scratch, "%" PRId64, id->integer)
                                          : attr_as_string(id, ""));
        NodeDraft *other = map_get(&waiting[!writes], key);
        map_put(ir->scratch, &waiting[writes], key, node);
        if (other) {
            node->partner = other;
            other->partner = other->partner ? other->partner : node;
        }
    }
}

void net_finish(Net *net) {
    for (size_t i = 0; i < net->layers.count; i++) {
        Layer *layer = net->layers.items[i];
        connect_inputs(net, layer);
        if (ir_is_legacy(net->ir) && net->depth == 0) {
            add_unused_outputs(net, layer);
        }
    }
    pair_state(net);
    NodeVec order = graph_order(net->ir->scratch, net->graph);
    for (size_t i = 0; i < order.count; i++) {
        NodeDraft *node = order.items[i];
        layer_connect_bodies(net->ir, node->context);
        ir_find_scalars(node);
        if (node->op && node->op->rule) {
            node->op->rule(node);
        }
    }
    graph_find_parameters(net->graph, order);
}
