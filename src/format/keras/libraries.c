// Layers of the libraries that most often extend Keras. Older files name no module, so a layer
// must also have a setting that only the library's class of that name has.
#include "format/keras/rules.h"

// Their other weights are ranges, masks and counters.
static void rule_observes(NodeDraft *node) {
    layer_of(node)->has_other_weights = layer_of(node)->has_other_state = true;
    if (node_attr(node, "layer")) {
        rule_delegates(node);
    } else {
        rule_passes(node);
    }
}

static void rule_clusters(NodeDraft *node) {
    layer_of(node)->has_other_weights = true;
    rule_delegates(node);
}

static const struct {
    const char *setting;
    Operator op;
} own_layers[] = {
    {"quantize_config",
     LAYER("QuantizeWrapper QuantizeWrapperV2", QUANTIZATION, nullptr, rule_observes,
           "Runs a layer as if its weights and results were quantized.", nullptr)},
    {"quantize_config", LAYER("QuantizeAnnotate", QUANTIZATION, nullptr, rule_delegates,
                              "Marks a layer that is to be quantized.", "quantize_config=null")},
    {"quantizer", LAYER("QuantizeLayer", QUANTIZATION, nullptr, rule_observes,
                        "Rounds its input as quantization would.", nullptr)},
    {"pruning_schedule", LAYER("PruneLowMagnitude", OTHER, nullptr, rule_observes,
                               "Runs a layer with its smallest weights held at zero.",
                               "block_size=[1, 1];block_pooling_type=AVG")},
    {"number_of_clusters",
     LAYER("ClusterWeights", OTHER, nullptr, rule_clusters,
           "Runs a layer whose weights share a few learned values.", nullptr)},
    {"approximate", LAYER("Addons>GELU", ACTIVATION, nullptr, rule_passes,
                          "Weights each value by the normal distribution below it.", nullptr)},
};

// Those with the shapes and weights of the built-in layer whose name follows the prefix.
static const struct {
    const char *setting, *prefix, *types;
} variants[] = {
    {"kernel_quantizer", "Q", "Dense Conv1D Conv2D Conv2DTranspose SimpleRNN LSTM GRU"},
    {"depthwise_quantizer", "Q", "DepthwiseConv2D SeparableConv1D SeparableConv2D"},
    {"average_quantizer", "Q", "AveragePooling2D GlobalAveragePooling2D"},
    {"gamma_quantizer", "Q", "BatchNormalization"},
    {"activation", "Q", "Activation"},
    {"groups", "Addons>", "GroupNormalization"},
};

static const Operator *built_in_variant(const Layer *layer) {
    Str type = str(layer->type);
    type = str_is(type, "Addons>InstanceNormalization") ? STR("Addons>GroupNormalization") : type;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        Str rest = str_slice(type, strlen(variants[i].prefix), type.size);
        if (str_starts(type, str(variants[i].prefix)) && str_is_one_of(rest, variants[i].types) &&
            attr_get(layer->config, variants[i].setting)) {
            return operators_find(&layer->reader->layer_types, rest);
        }
    }
    return nullptr;
}

void library_identify(Layer *layer, const Attr *module) {
    Str name = str(attr_as_string(module, ""));
    Str package = STR("");
    str_split(&name, '.', &package);
    if (package.size > 0 &&
        !str_is_one_of(package, "qkeras tensorflow_addons tensorflow_model_optimization")) {
        return;
    }
    layer->op = built_in_variant(layer);
    layer->is_variant = layer->op;
    for (size_t i = 0; !layer->op && i < COUNT_OF(own_layers); i++) {
        if (str_is_one_of(str(layer->type), own_layers[i].op.type) &&
            attr_get(layer->config, own_layers[i].setting)) {
            layer->op = &own_layers[i].op;
        }
    }
}
