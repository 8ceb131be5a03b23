// Layers up to version 7, whose weights are blobs with a size and no shape.
#include "format/openvino/ir.h"

const XmlElement *legacy_data(const XmlElement *layer, Str type) {
    const XmlElement *data = xml_child(layer, "data");
    for (const XmlElement *child = layer->first_child; !data && child; child = child->next) {
        Str tag = str(child->tag);
        if (str_ends(tag, STR("_data")) || str_ends(tag, STR("-data")) ||
            str_is_nocase(type, child->tag)) {
            data = child;
        }
    }
    return data;
}

static Str precision_of(const Ir *ir, const XmlElement *element, const XmlElement *layer) {
    Str own = xml_attribute(element, "precision");
    Str of_layer = xml_attribute(layer, "precision");
    return own.data ? own : of_layer.data ? of_layer : str(ir->precision);
}

const DType *legacy_dtype(const Ir *ir, const XmlElement *element, const XmlElement *layer) {
    return ir_dtype(precision_of(ir, element, layer));
}

// `shape` if that is what the blob holds, and otherwise a flat list.
static TensorDraft *blob_tensor(Ir *ir, Str name, Str precision, Shape shape,
                                const XmlElement *blob) {
    const DType *dtype = ir_dtype(precision);
    int64_t size = xml_int(blob, "size", NNL_UNKNOWN);
    int64_t count = shape_count(shape);
    uint64_t needed = 0;
    bool fits =
        count >= 0 && dtype_byte_size(dtype, (uint64_t)count, &needed) && needed == (uint64_t)size;
    if (!fits && size >= 0 && dtype->block_bytes > 0) {
        shape = SHAPE(ir->builder->arena,
                      size_multiply(size / dtype->block_bytes, dtype->block_elements));
    }
    TensorDraft *draft = ir_tensor(ir, name, dtype, shape, blob);
    if (str_is_nocase(precision, "Q78")) {
        draft->tensor.scaled = true;
        draft->tensor.scale = 1.0 / 256;
    }
    return draft;
}

TensorDraft *legacy_constant(Ir *ir, const XmlElement *layer, Shape shape) {
    const XmlElement *blob = xml_first(xml_child(layer, "blobs"));
    const XmlElement *port = xml_first(xml_child(layer, "output"));
    Str precision = precision_of(ir, xml_attribute(blob, "precision").data ? blob : port, layer);
    return blob_tensor(ir, xml_attribute(layer, "name"), precision, shape, blob);
}

// ---- The shapes that a layer's attributes imply ----

typedef struct {
    Arena *arena;
    const NodeDraft *node;
    Shape input, output;
    bool is_bias;
} BlobOwner;

static Shape kernel_shape(const BlobOwner *owner, bool is_transposed) {
    int64_t inputs = shape_dim(owner->input, 1).size;
    int64_t outputs = node_int(owner->node, "output", shape_dim(owner->output, 1).size);
    int64_t groups = node_int(owner->node, "group", 1);
    if (owner->is_bias) {
        return SHAPE(owner->arena, outputs);
    }
    int64_t sizes[2 + MAX_SPATIAL] = {is_transposed ? inputs : outputs,
                                      is_transposed ? outputs : inputs};
    sizes[1] = groups > 0 && sizes[1] >= 0 ? sizes[1] / groups : NNL_UNKNOWN;
    int spatial = attr_as_ints(node_attr(owner->node, "kernel"), sizes + 2, MAX_SPATIAL);
    if (spatial < 0) {
        sizes[2] = node_int(owner->node, "kernel-y", NNL_UNKNOWN);
        sizes[3] = node_int(owner->node, "kernel-x", NNL_UNKNOWN);
        spatial = 2;
    }
    return shape_of_sizes(owner->arena, sizes, 2 + spatial);
}

static Shape dense_shape(const BlobOwner *owner) {
    int64_t outputs = node_int(owner->node, "out-size", shape_dim(owner->output, -1).size);
    Shape input = owner->input;
    if (owner->is_bias || input.rank < 1) {
        return SHAPE(owner->arena, outputs);
    }
    // A batch of sequences keeps its first two axes.
    int first = input.rank == 3 && owner->output.rank == 3 ? 2 : input.rank > 1;
    return SHAPE(owner->arena, outputs,
                 shape_count((Shape){input.rank - first, input.dims + first}));
}

// Each row holds the weights of the input, and then those of the hidden state.
static Shape cell_shape(const BlobOwner *owner, int gates) {
    int64_t hidden = node_int(owner->node, "hidden_size", NNL_UNKNOWN);
    if (owner->is_bias) {
        bool has_extra = gates == 3 && node_int(owner->node, "linear_before_reset", 0);
        return SHAPE(owner->arena, size_multiply(hidden, gates + has_extra));
    }
    return SHAPE(owner->arena, size_multiply(hidden, gates),
                 size_add(shape_dim(owner->input, -1).size, hidden));
}

static Shape blob_shape(const BlobOwner *owner) {
    Str type = str(owner->node->op ? owner->node->op->type : "");
    switch (owner->node->category) {
    case NNL_CONVOLUTION:
        return kernel_shape(owner, str_is(type, "Deconvolution"));
    case NNL_DENSE:
        return dense_shape(owner);
    case NNL_RECURRENT:
        return cell_shape(owner, str_starts(type, STR("LSTM"))  ? 4
                                 : str_starts(type, STR("GRU")) ? 3
                                                                : 1);
    default:
        return SHAPE_UNKNOWN;
    }
}

static void add_blob(Ir *ir, Layer *layer, Str usual_precision, const XmlElement *blob) {
    NodeDraft *node = layer->node;
    bool is_weights = xml_is(blob, "weights");
    BlobOwner owner = {ir->builder->arena, node,
                       layer->inputs.count > 0 ? layer->inputs.items[0].shape : SHAPE_UNKNOWN,
                       output_shape(node, 0), xml_is(blob, "biases")};
    Str precision = xml_attribute(blob, "precision");
    if (is_weights && str_is_nocase(str(node->type), "BinaryConvolution")) {
        precision = STR("BIN");
    } else if (precision.size == 0) {
        precision = usual_precision;
    }
    const char *name = text_format(ir->scratch, "%.1000s/%s", node->name, blob->tag);
    Shape shape = is_weights || owner.is_bias ? blob_shape(&owner) : SHAPE_UNKNOWN;
    TensorDraft *tensor = blob_tensor(ir, str(name), precision, shape, blob);
    if (is_weights || owner.is_bias) {
        tensor->tensor.role = node->op && str_is(str(node->op->type), "BatchNormalization")
                                  ? NNL_FROZEN
                                  : NNL_TRAINABLE;
    }
    ValueDraft *value = graph_constant(node->graph, tensor);
    value->name = text_copy(ir->builder->arena, str(name));
    vec_push(ir->scratch, &layer->blobs,
             (OperandDraft){builder_intern(ir->builder, str(blob->tag)), value});
}

void legacy_read_blobs(Ir *ir, Layer *layer, const XmlElement *element) {
    Str precision = precision_of(ir, nullptr, element);
    if (precision.size == 0 && ir_is_legacy(ir)) { // version 7 may give a type to ports alone
        precision = xml_attribute(xml_first(xml_child(element, "output")), "precision");
    }
    xml_each(child, element) {
        if (xml_is(child, "weights") || xml_is(child, "biases")) {
            add_blob(ir, layer, precision, child);
        }
        xml_each(blob, xml_is(child, "blobs") ? child : nullptr) {
            add_blob(ir, layer, precision, blob);
        }
    }
}

void legacy_read_means(Ir *ir, const XmlElement *pre_process) {
    Str precision = xml_attribute(pre_process, "mean-precision");
    size_t channel = 0;
    xml_each(element, pre_process) {
        const XmlElement *mean = xml_child(element, "mean");
        if (xml_attribute(mean, "size").data) {
            const char *name = text_format(ir->scratch, "pre-process/mean/%zu", channel);
            blob_tensor(ir, str(name), precision.data ? precision : STR("FP32"), SHAPE_UNKNOWN,
                        mean);
        }
        channel += xml_is(element, "channel");
    }
}

// These layers say in an attribute what they do.
void legacy_caption(Ir *ir, NodeDraft *node) {
    static const char *const kinds[][3] = {{"Activation", "type", ""},
                                           {"Eltwise", "operation", ""},
                                           {"Pooling", "pool-method", " pooling"}};
    for (size_t i = 0; node->op && i < COUNT_OF(kinds); i++) {
        const char *kind = strcmp(node->op->type, kinds[i][0]) == 0
                               ? attr_as_string(node_attr(node, kinds[i][1]), "")
                               : "";
        if (*kind) {
            node->caption = text_format(ir->builder->arena, "%s%s", kind, kinds[i][2]);
        }
    }
}
