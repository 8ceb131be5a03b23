// One <layer>: a node, or a value if it is a Parameter or a Const.
#include <inttypes.h>

#include "format/openvino/ir.h"

Port *ports_find(Arena *scratch, Ports *ports, int64_t id) {
    if (ports->count == 0) {
        return nullptr;
    }
    uint64_t guess = (uint64_t)id - (uint64_t)ports->items[0].id;
    if (guess < ports->count && ports->items[guess].id == id) {
        return &ports->items[guess];
    }
    if (ports->by_id.count == 0) {
        for (size_t i = ports->count; i-- > 0;) {
            *map_slot_int(scratch, &ports->by_id, (uint64_t)ports->items[i].id) = &ports->items[i];
        }
    }
    return map_get_int(&ports->by_id, (uint64_t)id);
}

static Ports new_ports(Ir *ir, const XmlElement *list) {
    size_t count = 0;
    xml_each(port, list) {
        count += xml_is(port, "port");
    }
    return (Ports){.items = NEW_ARRAY(ir->scratch, Port, count)};
}

static const DType *port_dtype(const Ir *ir, const XmlElement *port, const XmlElement *layer) {
    return ir_is_legacy(ir) ? legacy_dtype(ir, port, layer)
                            : ir_dtype(xml_attribute(port, "precision"));
}

static void read_inputs(Ir *ir, Layer *layer, const XmlElement *element) {
    const XmlElement *list = xml_child(element, "input");
    layer->inputs = new_ports(ir, list);
    xml_each(child, list) {
        if (xml_is(child, "port")) {
            Port *port = &layer->inputs.items[layer->inputs.count++];
            port->id = xml_int(child, "id", -1);
            port->dtype = ir_is_legacy(ir) ? port_dtype(ir, child, element) : DTYPE(UNKNOWN);
            port->shape = ir_is_legacy(ir) ? ir_port_shape(ir, child) : SHAPE_UNKNOWN;
        }
    }
}

// ---- Outputs ----

// The attributes gathered in `ir->attributes`, which is empty again afterwards.
static Attr take_attributes(Ir *ir) {
    Attr map = attr_map(ir->builder->arena, ir->attributes.items, ir->attributes.count);
    ir->attributes.count = 0;
    return map;
}

static void add_attribute(Ir *ir, const char *name, Attr value) {
    vec_push(ir->scratch, &ir->attributes, attr_named(name, value));
}

static bool has_name(const Attr *names, const char *name) {
    attr_each(item, names) {
        if (attr_string_is(item, name)) {
            return true;
        }
    }
    return false;
}

// Programs ask for a value by its tensor name, so that is preferred to the layer's.
static void name_value(Ir *ir, const Layer *layer, ValueDraft *value, const XmlElement *port) {
    Str text = xml_attribute(port, "names");
    if (text.size == 0 || str_is(text, value->name)) {
        return;
    }
    Attr names = ir_names(ir, text);
    if (names.count > 0 && layer->kind != LAYER_CONST && !has_name(&names, value->name)) {
        value->name = names.items[0].string;
        if (layer->kind == LAYER_PARAMETER) {
            add_attribute(ir, "layer", attr_text(layer->name));
        }
    }
    if (names.count > 1 || (names.count == 1 && !has_name(&names, value->name))) {
        add_attribute(ir, "names", names);
    }
}

// Parameters and constants describe their value in <data>, where bounds survive.
static ValueDraft *new_source(Net *net, const Layer *layer, const XmlElement *element,
                              const XmlElement *port) {
    Ir *ir = net->ir;
    const XmlElement *data = xml_child(element, "data");
    Str element_type = xml_attribute(data, "element_type");
    Str dims = xml_attribute(data, "shape");
    const DType *dtype = element_type.data ? ir_dtype(element_type) : port_dtype(ir, port, element);
    Shape shape = dims.data && !ir_is_legacy(ir) ? ir_shape(ir, dims) : ir_port_shape(ir, port);
    if (layer->kind == LAYER_PARAMETER) {
        ValueDraft *value = graph_value(net->graph, STR(""), dtype, shape);
        graph_input(net->graph, value);
        return value;
    }
    shape = shape.rank < 0 && !dims.data ? SHAPE_SCALAR : shape;
    // The first writers of version 10 still put constants in <blobs>.
    bool in_blob = ir_is_legacy(ir) || (xml_child(element, "blobs") && !element_type.data);
    TensorDraft *tensor = in_blob ? legacy_constant(ir, element, shape)
                                  : ir_tensor(ir, str(layer->name), dtype, shape, data);
    if (!in_blob && dtype == DTYPE(UNKNOWN)) {
        tensor_set_absent(tensor, text_format(ir->builder->arena,
                                              "'%.*s' is not an element type that nnlens knows",
                                              STR_ARG(element_type)));
    }
    return graph_constant(net->graph, tensor);
}

static void read_outputs(Net *net, Layer *layer, const XmlElement *element) {
    Ir *ir = net->ir;
    const XmlElement *list = xml_child(element, "output");
    layer->outputs = new_ports(ir, list);
    xml_each(port, list) {
        if (!xml_is(port, "port")) {
            continue;
        }
        size_t position = layer->outputs.count++;
        bool is_source = !layer->node && layer->kind != LAYER_RESULT && position == 0;
        ValueDraft *value = is_source
                                ? new_source(net, layer, element, port)
                                : graph_value(net->graph, STR(""), port_dtype(ir, port, element),
                                              ir_port_shape(ir, port));
        value->name = position == 0
                          ? layer->name
                          : text_format(ir->builder->arena, "%.1000s:%zu", layer->name, position);
        name_value(ir, layer, value, port);
        ir_add_runtime_info(ir, &ir->attributes, "rt_info", port);
        ir_add_runtime_info(ir, &ir->attributes, "layer_rt_info", is_source ? element : nullptr);
        value->attributes = take_attributes(ir);
        if (layer->node) {
            node_output(layer->node, nullptr, value);
        }
        layer->outputs.items[position] = (Port){xml_int(port, "id", -1), value};
    }
}

// ---- Layers ----

// Extensions are free to reuse the name of a standard operation.
static bool is_standard(Str opset) {
    return opset.size == 0 || str_starts(opset, STR("opset")) ||
           str_is_one_of(opset, "experimental extension ie_internal_opset");
}

static void read_node(Net *net, Layer *layer, const XmlElement *element, Str type) {
    Ir *ir = net->ir;
    Str opset = xml_attribute(element, "version");
    NodeDraft *node = graph_node(net->graph, xml_attribute(element, "name"), type,
                                 is_standard(opset) ? ir_operator(ir, type) : nullptr);
    layer->node = node;
    layer->name = node->name;
    node->context = layer;
    const XmlElement *data =
        ir_is_legacy(ir) ? legacy_data(element, type) : xml_child(element, "data");
    ir_add_attributes(ir, &ir->attributes, data, "");
    if (opset.size > 0 && !xml_attribute(data, "opset").data) {
        Attr version = attr_text(builder_intern(ir->builder, opset));
        version.is_default = str_starts(opset, STR("opset"));
        add_attribute(ir, "opset", version);
    }
    ir_add_runtime_info(ir, &ir->attributes, "rt_info", element);
    size_t position = 0;
    xml_each(port, xml_child(element, "input")) {
        if (xml_child(port, "rt_info")) {
            ir_add_runtime_info(ir, &ir->attributes,
                                text_format(ir->scratch, "input_%zu_rt_info", position), port);
        }
        position++;
    }
    node->attributes = take_attributes(ir);
    if (!node->op) {
        node_warn_unknown(node);
    }
}

static void read_result(Ir *ir, Layer *layer, const XmlElement *element) {
    Attr names = ir_names(ir, xml_attribute(element, "output_names"));
    add_attribute(ir, "layer", attr_text(layer->name));
    if (names.count > 0) {
        add_attribute(ir, "names", names);
    }
    ir_add_runtime_info(ir, &ir->attributes, "rt_info", element);
    layer->result = take_attributes(ir);
}

static void read_kind(const Ir *ir, Layer *layer, Str type) {
    if (str_is_nocase(type, "Const") || str_is_nocase(type, "Constant")) {
        layer->kind = LAYER_CONST;
    } else if (str_is_nocase(type, "Parameter") ||
               (ir_is_legacy(ir) && str_is_nocase(type, "Input"))) {
        layer->kind = LAYER_PARAMETER;
    } else if (str_is_nocase(type, "Result")) {
        layer->kind = LAYER_RESULT;
    }
}

static void index_layer(Net *net, Layer *layer, int64_t id) {
    Ir *ir = net->ir;
    const Layer *earlier = net_layer(net, id);
    if (id < 0) {
        builder_warn(ir->builder, NNL_MISMATCH, "layer '%.200s' has no id", layer->name);
    } else if (earlier) {
        builder_warn(ir->builder, NNL_MISMATCH,
                     "layer '%.200s' has id %" PRId64 ", which '%.200s' has already", layer->name,
                     id, earlier->name);
    } else if ((uint64_t)id != net->layers.count) {
        *map_slot_int(ir->scratch, &net->layers_by_id, (uint64_t)id) = layer;
    }
    layer->id = earlier ? -1 : id;
    vec_push(ir->scratch, &net->layers, layer);
}

void net_add_layer(Net *net, const XmlElement *element) {
    Ir *ir = net->ir;
    Layer *layer = NEW(ir->scratch, Layer);
    Str type = xml_attribute(element, "type");
    read_kind(ir, layer, type);
    if (layer->kind == LAYER_NODE) {
        read_node(net, layer, element, type.data ? type : STR(""));
    } else {
        layer->name = text_copy(ir->builder->arena, xml_attribute(element, "name"));
    }
    if (layer->kind == LAYER_RESULT) {
        read_result(ir, layer, element);
    }
    index_layer(net, layer, xml_int(element, "id", -1));
    read_inputs(ir, layer, element);
    read_outputs(net, layer, element);
    if (layer->node) {
        legacy_read_blobs(ir, layer, element);
        layer_read_bodies(net, layer, element);
    }
    if (layer->node && ir_is_legacy(ir)) {
        legacy_caption(ir, layer->node);
    }
}
