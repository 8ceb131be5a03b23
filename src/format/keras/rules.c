#include "format/keras/rules.h"

const char keras_layer_defaults[] =
    "training=false;trainable=true;dtype=float32;data_format=channels_last;seed=null;use_bias=true;"
    "kernel_initializer=GlorotUniform;bias_initializer=Zeros;kernel_regularizer=null;"
    "bias_regularizer=null;activity_regularizer=null;kernel_constraint=null;bias_constraint=null;"
    "quantization_config=null;bias=true;init=glorot_uniform;W_regularizer=null;b_regularizer=null;"
    "W_constraint=null;b_constraint=null;cache_enabled=true";

// ---- Settings ----

// Names are as "float32", "mixed_float16" and "int8_from_mixed_bfloat16".
Policy policy_of(const Attr *dtype) {
    const Attr *config = attr_get(dtype, "config") ? attr_get(dtype, "config") : dtype;
    const Attr *inner = attr_get(config, "source_name");
    inner = inner ? inner : attr_get(config, "name");
    Str name = str(attr_as_string(inner ? inner : dtype, ""));
    Policy policy = {dtype_named(str_after_last(name, '_'))};
    policy.variable = str_contains(name, STR("mixed_")) ? DTYPE(FLOAT32) : policy.compute;
    policy.quantization = str(attr_as_string(attr_get(config, "mode"), ""));
    if (str_contains(name, STR("_from_"))) {
        str_split(&name, '_', &policy.quantization);
    }
    return policy;
}

// Before Keras had policies, a layer's `dtype` was absent, or was that of its input.
Policy layer_policy(const NodeDraft *node) {
    Policy policy = policy_of(attr_get(layer_of(node)->config, "dtype"));
    if (dtype_class(policy.compute) != CLASS_FLOAT) {
        const DType *input = input_dtype(node, 0);
        policy.compute = dtype_class(input) == CLASS_FLOAT ? input : DTYPE(FLOAT32);
        policy.variable = policy.compute;
    }
    return policy;
}

const Attr *setting(const NodeDraft *node, const char *name) {
    static const char *const old_names[][2] = {{"units", "output_dim"},
                                               {"filters", "nb_filter"},
                                               {"use_bias", "bias"},
                                               {"padding", "border_mode"},
                                               {"strides", "subsample"},
                                               {"strides", "subsample_length"},
                                               {"strides", "stride"},
                                               {"kernel_size", "filter_length"},
                                               {"pool_size", "pool_length"},
                                               {"dilation_rate", "atrous_rate"},
                                               {"data_format", "dim_ordering"},
                                               {"size", "length"},
                                               {"target_shape", "dims"},
                                               {"mode", "merge_mode"}};
    const Attr *found = node_attr(node, name);
    for (size_t i = 0; !found && i < COUNT_OF(old_names); i++) {
        found = strcmp(name, old_names[i][0]) == 0 ? node_attr(node, old_names[i][1]) : nullptr;
    }
    return attr_is(found, NNL_NULL) ? nullptr : found;
}

int64_t setting_size(const NodeDraft *node, const char *name) {
    return dim_of(attr_as_int(setting(node, name), NNL_UNKNOWN)).size;
}

bool setting_flag(const NodeDraft *node, const char *name, bool fallback) {
    return attr_as_bool(setting(node, name), fallback);
}

Str setting_text(const NodeDraft *node, const char *name) {
    return str(attr_as_string(setting(node, name), ""));
}

bool setting_per_axis(const NodeDraft *node, const char *name, int64_t *out, int count) {
    int given = attr_as_ints(setting(node, name), out, count);
    for (int i = 1; given == 1 && i < count; i++) {
        out[i] = out[0];
    }
    return given == 1 || given == count;
}

bool channels_last(const NodeDraft *node) {
    Str format = setting_text(node, "data_format");
    if ((format.size == 0 || str_is(format, "default")) && spatial_rank(node) > 1) {
        return !layer_of(node)->reader->is_channels_first;
    }
    return !str_is_one_of(format, "channels_first th") && !str_starts(format, STR("NC"));
}

int spatial_rank(const NodeDraft *node) {
    return strstr(node->type, "3D") ? 3 : strstr(node->type, "2D") ? 2 : 1;
}

// ---- Operands ----

ValueDraft *named_input(const NodeDraft *node, const char *name) {
    return input_value(node, input_index(node, name));
}

size_t listed_inputs(const NodeDraft *node) {
    size_t count = 0;
    while (count < node->inputs.count &&
           strcmp(node->inputs.items[count].name, node->inputs.items[0].name) == 0) {
        count++;
    }
    return count;
}

ValueDraft *ensure_output(NodeDraft *node, size_t index) {
    Reader *reader = layer_of(node)->reader;
    if (index > 0 && index >= node->outputs.count) {
        if (index - node->outputs.count >= reader->spare_outputs) {
            return nullptr;
        }
        reader->spare_outputs -= index - node->outputs.count + 1;
    }
    Arena *scratch = reader->builder->scratch;
    while (node->outputs.count <= index) {
        size_t next = node->outputs.count;
        if (node->index == NNL_NONE) { // a wrapped layer
            ValueDraft value = {.dtype = DTYPE(UNKNOWN), .shape = SHAPE_UNKNOWN};
            vec_push(scratch, &node->outputs,
                     (OperandDraft){"", arena_copy(scratch, &value, 1, sizeof value)});
            continue;
        }
        const char *name =
            next ? text_format(scratch, "%.200s:%zu", output_value(node, 0)->name, next)
                 : node->name;
        node_output(node, nullptr, graph_value(node->graph, str(name), nullptr, SHAPE_UNKNOWN));
    }
    return output_value(node, index);
}

void computes(NodeDraft *node, size_t index, Shape shape) {
    ensure_output(node, index);
    output_set(node, index, layer_policy(node).compute, shape);
}

void passes(NodeDraft *node, Shape shape) {
    const DType *dtype = input_dtype(node, 0);
    output_set(node, 0, dtype_class(dtype) == CLASS_FLOAT ? layer_policy(node).compute : dtype,
               shape);
}

void rule_passes(NodeDraft *node) {
    passes(node, input_shape(node, 0));
}

void rule_computes(NodeDraft *node) {
    computes(node, 0, input_shape(node, 0));
}

// ---- Weights ----

Weight *has_weight(NodeDraft *node, const char *holder, const char *name, Shape shape) {
    Layer *layer = layer_of(node);
    for (size_t i = 0; i < layer->weights.count; i++) {
        Weight *weight = &layer->weights.items[i];
        if (strcmp(weight->name, name) == 0 && str_is(str(weight->holder), holder)) {
            weight->shape = shape_merge(node_arena(node), weight->shape, shape);
            return weight;
        }
    }
    vec_push(layer->reader->builder->scratch, &layer->weights,
             (Weight){name, holder, layer_policy(node).variable, shape});
    return &layer->weights.items[layer->weights.count - 1];
}

Weight *has_state(NodeDraft *node, const char *name, Shape shape) {
    Weight *weight = has_weight(node, nullptr, name, shape);
    weight->is_state = true;
    return weight;
}

void has_bias(NodeDraft *node, const char *holder, Shape shape) {
    if (setting_flag(node, "use_bias", true)) {
        has_weight(node, holder, "bias", shape);
    }
}
