// Dense layers, embeddings, activations, normalization and dropout.
#include "format/keras/rules.h"

static int64_t features(const NodeDraft *node) {
    return shape_dim(input_shape(node, 0), -1).size;
}

// Gives `size` features, for `weights` products at each position.
static void projects(NodeDraft *node, int64_t size, int64_t weights) {
    computes(node, 0, shape_with_dim(node_arena(node), input_shape(node, 0), -1, dim_of(size)));
    node->macs = macs_per_position(input_shape(node, 0), -1, weights);
}

// Lists a kernel or table, its bias, and what quantization adds.
static void has_quantizable(NodeDraft *node, const char *name, Shape shape, const Shape *bias,
                            Shape scale) {
    static const char *const float8_state[] = {"inputs_scale",       "inputs_amax_history",
                                               "kernel_scale",       "kernel_amax_history",
                                               "outputs_grad_scale", "outputs_grad_amax_history"};
    Arena *arena = node_arena(node);
    Str mode = layer_policy(node).quantization;
    bool is_int8 = str_is(mode, "int8");
    bool is_int4 = str_starts(mode, STR("int4"));
    if (mode.size > 0 && !is_int8 && !is_int4 && !str_is(mode, "float8")) {
        layer_of(node)->has_other_weights = true;
        return;
    }
    Weight *main = has_weight(node, nullptr, name, is_int4 ? SHAPE_UNKNOWN : shape);
    main->is_state = setting(node, "lora_rank");
    main->dtype = is_int8 || is_int4 ? DTYPE(INT8) : main->dtype;
    if (bias) {
        has_bias(node, nullptr, *bias);
    }
    if (is_int8 || is_int4) {
        has_state(node, text_format(arena, "%s_scale", name), is_int8 ? scale : SHAPE_UNKNOWN);
    }
    for (size_t i = 0; str_is(mode, "float8") && i < COUNT_OF(float8_state); i++) {
        Shape history =
            SHAPE(arena, attr_as_int(attr_get(node_attr(node, "dtype"), "amax_history_length"),
                                     NNL_UNKNOWN));
        has_weight(node, nullptr, float8_state[i], i % 2 ? history : SHAPE_SCALAR);
    }
    layer_of(node)->has_other_weights |= is_int4 || setting(node, "lora_rank");
}

static void rule_dense(NodeDraft *node) {
    Arena *arena = node_arena(node);
    int64_t units = setting_size(node, "units");
    Shape bias = SHAPE(arena, units);
    has_quantizable(node, "kernel", SHAPE(arena, features(node), units), &bias, bias);
    projects(node, units, size_multiply(features(node), units));
}

static void rule_highway(NodeDraft *node) {
    Arena *arena = node_arena(node);
    int64_t size = features(node);
    has_weight(node, nullptr, "kernel", SHAPE(arena, size, size));
    has_weight(node, nullptr, "carry_kernel", SHAPE(arena, size, size));
    if (setting_flag(node, "use_bias", true)) {
        has_weight(node, nullptr, "bias", SHAPE(arena, size));
        has_weight(node, nullptr, "carry_bias", SHAPE(arena, size));
    }
    projects(node, size, size_multiply(2, size_multiply(size, size)));
}

static void rule_maxout(NodeDraft *node) {
    Arena *arena = node_arena(node);
    int64_t units = setting_size(node, "units");
    int64_t pieces = setting_size(node, "nb_feature");
    Shape kernel = SHAPE(arena, pieces, features(node), units);
    has_weight(node, nullptr, "kernel", kernel);
    has_bias(node, nullptr, SHAPE(arena, pieces, units));
    projects(node, units, shape_count(kernel));
}

// The size of the axis that `letter` names in a term, which may have "..." at either end.
static Dim dim_named(Str term, Shape shape, char letter) {
    const char *place = term.size > 0 ? memchr(term.data, letter, term.size) : nullptr;
    if (!place) {
        return dim_of(NNL_UNKNOWN);
    }
    int64_t at = place - term.data;
    return shape_dim(shape, term.data[0] == '.' ? at - (int64_t)term.size : at);
}

static void rule_einsum_dense(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Str equation = setting_text(node, "equation");
    Str rest = equation;
    Str input_term = STR("");
    Str kernel_term = STR("");
    str_split(&rest, ',', &input_term);
    str_split(&rest, '-', &kernel_term);
    Str output_term = str_after_last(equation, '>');
    const Attr *given = setting(node, "output_shape");
    Shape partial =
        attr_is(given, NNL_INT) ? SHAPE(arena, given->integer) : shape_of_attr(arena, given);
    Shape output = shape_splice(arena, partial, 0, 0, &(Dim){NNL_UNKNOWN}, 1);

    Dim dims[LIMIT_RANK];
    for (size_t i = 0; i < kernel_term.size && i < LIMIT_RANK; i++) {
        dims[i] = dim_named(input_term, input_shape(node, 0), kernel_term.data[i]);
        dims[i] = dims[i].size < 0 ? dim_named(output_term, output, kernel_term.data[i]) : dims[i];
    }
    Shape kernel = shape_of_dims(arena, dims, (int64_t)kernel_term.size);
    Str bias_axes = setting_text(node, "bias_axes");
    int rank = 0;
    for (size_t i = 0; i < output_term.size && rank < LIMIT_RANK; i++) {
        if (str_contains(bias_axes, str_slice(output_term, i, i + 1))) {
            dims[rank++] = dim_named(output_term, output, output_term.data[i]);
        } else if (rank > 0 && output_term.data[i] != '.') {
            dims[rank++] = dim_of(1);
        }
    }
    int elided = input_shape(node, 0).rank - ((int)(input_term.size % 1024) - 3);
    for (int i = 0; str_ends(output_term, STR("...")) && i < elided && rank < LIMIT_RANK; i++) {
        dims[rank++] = dim_of(1);
    }
    Shape bias = shape_of_dims(arena, dims, rank);
    has_quantizable(node, "kernel", kernel, bias_axes.size > 0 ? &bias : nullptr, SHAPE_UNKNOWN);
    Product product = product_einsum(arena, equation, (Shape[]){input_shape(node, 0), kernel}, 2);
    computes(node, 0, product.shape);
    node->macs = product.macs;
}

// Keras up to 2.3 took an embedding's `input_length` at its word; TensorFlow's Keras ignores it.
static bool is_multi_backend(const NodeDraft *node) {
    Str version = str(node->graph->builder->version);
    return str_compare_natural(version, STR("2.4")) < 0 && !str_contains(version, STR("tf"));
}

static void rule_embedding(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    if (input.rank == 2 && input.dims[1].size < 0 && is_multi_backend(node)) {
        input = shape_with_dim(arena, input, 1, dim_of(setting_size(node, "input_length")));
    }
    Dim width = dim_of(setting_size(node, "output_dim"));
    int64_t rows = setting_size(node, "input_dim");
    has_quantizable(node, "embeddings", SHAPE(arena, rows, width.size), nullptr,
                    SHAPE(arena, rows));
    if (!setting_flag(node, "tie_weights", true)) {
        has_weight(node, nullptr, "reverse_embeddings", SHAPE(arena, width.size, rows));
    }
    if (setting_flag(node, "reverse", false)) {
        projects(node, rows, size_multiply(rows, width.size));
    } else {
        computes(node, 0, shape_splice(arena, input, input.rank, input.rank, &width, 1));
    }
}

// One value for each element of a sample, or for each that `shared_axes` leaves.
static Shape per_element(const NodeDraft *node) {
    Shape shape = input_shape(node, 0);
    int64_t axes[LIMIT_RANK];
    int count = attr_as_ints(setting(node, "shared_axes"), axes, LIMIT_RANK);
    for (int i = 0; i < count; i++) {
        shape = shape_with_dim(node_arena(node), shape, axes[i], dim_of(1));
    }
    return shape_splice(node_arena(node), shape, 0, 1, nullptr, 0);
}

static void rule_learned_activation(NodeDraft *node) {
    const char *names = strcmp(node->type, "PReLU") == 0   ? "alpha"
                        : strcmp(node->type, "SReLU") == 0 ? "t_left a_left t_right a_right"
                                                           : "alpha beta";
    for (Str rest = str(names), name; str_split(&rest, ' ', &name);) {
        has_weight(node, nullptr, builder_intern(node->graph->builder, name), per_element(node));
    }
    rule_computes(node);
}

// The sizes of the axes that a layer normalizes by. With `keep_rank` several stay in their places.
static Shape normalized_axes(const NodeDraft *node, bool keep_rank) {
    Shape input = input_shape(node, 0);
    int64_t axes[LIMIT_RANK] = {-1};
    int count = setting(node, "axis") ? attr_as_ints(setting(node, "axis"), axes, LIMIT_RANK)
                                      : !node_attr(node, "axis");
    if (count < 0 || input.rank < 0) {
        return shape_of_rank(node_arena(node), count <= 1 ? count : NNL_UNKNOWN);
    }
    Dim dims[LIMIT_RANK];
    int rank = 0;
    for (int axis = 0; axis < input.rank; axis++) {
        bool is_chosen = false;
        for (int i = 0; i < count; i++) {
            is_chosen |= axis_index(axes[i], input.rank) == axis;
        }
        if (is_chosen || (keep_rank && count > 1)) {
            dims[rank++] = is_chosen ? input.dims[axis] : dim_of(1);
        }
    }
    return rank < count ? SHAPE_UNKNOWN : shape_of_dims(node_arena(node), dims, rank);
}

static void has_scale_and_offset(NodeDraft *node, Shape shape) {
    bool is_rms = setting_flag(node, "rms_scaling", false);
    if (setting_flag(node, "scale", true) || is_rms) {
        has_weight(node, nullptr, "gamma", shape);
    }
    if (setting_flag(node, "center", true) && !is_rms) {
        has_weight(node, nullptr, "beta", shape);
    }
    rule_computes(node);
}

static void rule_batch_normalization(NodeDraft *node) {
    Shape shape = node_attr(node, "axis") ? normalized_axes(node, true) : per_element(node); // 0.2
    has_scale_and_offset(node, shape);
    has_state(node, "moving_mean", shape);
    has_state(node, "moving_variance", shape);
    if (setting_flag(node, "renorm", false)) {
        has_state(node, "moving_stddev", shape);
        has_state(node, "renorm_mean", shape);
        has_state(node, "renorm_stddev", shape);
    }
}

static void rule_layer_normalization(NodeDraft *node) {
    has_scale_and_offset(node, normalized_axes(node, false));
}

static void rule_rms_normalization(NodeDraft *node) {
    has_weight(node, nullptr, "scale", normalized_axes(node, false));
    rule_computes(node);
}

static void rule_normalization(NodeDraft *node) {
    if (!setting(node, "mean")) {
        has_state(node, "mean", normalized_axes(node, false));
        has_state(node, "variance", normalized_axes(node, false));
        has_state(node, "count", SHAPE_SCALAR)->dtype = DTYPE(INT64);
    }
    rule_computes(node);
}

static void rule_layer_scale(NodeDraft *node) {
    has_weight(node, nullptr, "gamma",
               SHAPE(node_arena(node), setting_size(node, "projection_dim")));
    rule_computes(node);
}

// A Lambda's `output_shape` is a promise about everything but the batch.
void rule_lambda(NodeDraft *node) {
    Shape declared = shape_of_attr(node_arena(node), setting(node, "output_shape"));
    Dim batch = shape_dim(input_shape(node, 0), 0);
    if (!str_is_one_of(setting_text(node, "output_shape_type"), "lambda function")) {
        output_set(node, 0, nullptr, shape_splice(node_arena(node), declared, 0, 0, &batch, 1));
    }
    node->macs = NNL_UNKNOWN;
}

static void rule_foreign(NodeDraft *node) {
    layer_of(node)->has_other_weights = true;
    node->macs = NNL_UNKNOWN;
}

#define AFFINE_DEFAULTS                                                                            \
    "axis=-1;epsilon=0.001;center=true;scale=true;beta_initializer=Zeros;gamma_initializer=Ones;"  \
    "beta_regularizer=null;gamma_regularizer=null;beta_constraint=null;gamma_constraint=null"
#define EMBEDDING_DEFAULTS                                                                         \
    "embeddings_initializer=RandomUniform(minval=-0.05, maxval=0.05);embeddings_regularizer=null;" \
    "embeddings_constraint=null;mask_zero=false;input_length=null;sparse=false"

static const Operator layers[] = {
    LAYER("InputLayer", DATA, nullptr, nullptr, "Where data enters the model.", nullptr),
    LAYER("Dense TimeDistributedDense", DENSE, nullptr, rule_dense,
          "Multiplies the last axis by a matrix and adds a bias.", "activation=linear"),
    LAYER("EinsumDense", DENSE, nullptr, rule_einsum_dense,
          "Contracts the input with a kernel as an einsum equation says.",
          "activation=linear;bias_axes=null"),
    LAYER("Highway", DENSE, nullptr, rule_highway,
          "A dense layer whose learned gate lets part of the input pass unchanged.",
          "activation=linear"),
    LAYER("MaxoutDense", DENSE, nullptr, rule_maxout, "The maximum of several dense layers.",
          "nb_feature=4"),
    LAYER("Embedding", EMBEDDING, nullptr, rule_embedding,
          "Looks up a learned vector for each index.", EMBEDDING_DEFAULTS),
    LAYER("ReversibleEmbedding", EMBEDDING, nullptr, rule_embedding,
          "An embedding that can also turn vectors back into a score for each index.",
          EMBEDDING_DEFAULTS ";tie_weights=true;reverse_dtype=null;logit_soft_cap=null"),

    LAYER("Activation", ACTIVATION, nullptr, rule_passes, "Applies an activation function.",
          nullptr),
    LAYER("ReLU", ACTIVATION, nullptr, rule_passes,
          "Zeroes negative values, and may cap large ones.",
          "max_value=null;negative_slope=0;threshold=0"),
    LAYER("LeakyReLU LeakyReLu", ACTIVATION, nullptr, rule_passes,
          "Scales negative values by a fixed slope.", "alpha=0.3;negative_slope=0.3"),
    LAYER("ELU", ACTIVATION, nullptr, rule_passes, "Bends negative values smoothly towards -alpha.",
          "alpha=1"),
    LAYER("ThresholdedReLU", ACTIVATION, nullptr, rule_passes, "Zeroes values up to a threshold.",
          "theta=1"),
    LAYER("ThresholdedLinear", ACTIVATION, nullptr, rule_passes,
          "Zeroes values of small magnitude.", "theta=1"),
    LAYER("Softmax", ACTIVATION, nullptr, rule_passes,
          "Turns scores into probabilities along an axis.", "axis=-1"),
    LAYER("PReLU", ACTIVATION, nullptr, rule_learned_activation,
          "Scales negative values by learned slopes.",
          "alpha_initializer=Zeros;alpha_regularizer=null;alpha_constraint=null;shared_axes=null"),
    LAYER("SReLU", ACTIVATION, nullptr, rule_learned_activation,
          "Three straight pieces with learned slopes and joints.", "shared_axes=null"),
    LAYER("ParametricSoftplus", ACTIVATION, nullptr, rule_learned_activation,
          "A softplus with learned height and sharpness.", "shared_axes=null"),

    LAYER(
        "BatchNormalization BatchNormalizationV1 BatchNormalizationV2 SyncBatchNormalization",
        NORMALIZATION, nullptr, rule_batch_normalization,
        "Standardizes each channel by statistics gathered in training, then scales and shifts it.",
        AFFINE_DEFAULTS ";momentum=0.99;moving_mean_initializer=Zeros;mode=0;renorm=false;"
                        "moving_variance_initializer=Ones;synchronized=false;renorm_clipping=null;"
                        "renorm_momentum=0.99"),
    LAYER("LayerNormalization", NORMALIZATION, nullptr, rule_layer_normalization,
          "Standardizes each sample over some axes, then scales and shifts it.",
          AFFINE_DEFAULTS ";rms_scaling=false"),
    LAYER("GroupNormalization", NORMALIZATION, nullptr, rule_layer_normalization,
          "Standardizes each sample within groups of channels, then scales and shifts it.",
          AFFINE_DEFAULTS ";groups=32"),
    LAYER("RMSNormalization", NORMALIZATION, nullptr, rule_rms_normalization,
          "Divides by the root mean square, then scales.", "axis=-1;epsilon=1e-06"),
    LAYER("UnitNormalization", NORMALIZATION, nullptr, rule_computes, "Scales vectors to length 1.",
          "axis=-1"),
    LAYER("Normalization", NORMALIZATION, nullptr, rule_normalization,
          "Standardizes features by a fixed mean and variance.",
          "axis=[-1];invert=false;mean=null;variance=null"),
    LAYER("LRN2D", NORMALIZATION, nullptr, rule_computes,
          "Divides each channel by the energy of its neighbours.", nullptr),

    LAYER("Dropout", DROPOUT, nullptr, rule_passes, "Zeroes random values in training.",
          "noise_shape=null"),
    LAYER("SpatialDropout1D SpatialDropout2D SpatialDropout3D", DROPOUT, nullptr, rule_passes,
          "Zeroes random whole channels in training.", "noise_shape=null"),
    LAYER("AlphaDropout", DROPOUT, nullptr, rule_passes,
          "Dropout that keeps the mean and variance.", "noise_shape=null"),
    LAYER("GaussianDropout", DROPOUT, nullptr, rule_passes,
          "Multiplies by noise around 1 in training.", nullptr),
    LAYER("GaussianNoise", DROPOUT, nullptr, rule_passes, "Adds noise in training.", nullptr),
    LAYER("ActivityRegularization", LOSS, nullptr, rule_passes,
          "Passes its input on, and adds a penalty on its size to the loss.", "l1=0;l2=0"),
    LAYER("AddLoss", LOSS, nullptr, rule_passes, "Adds its input to the loss.",
          "unconditional=false"),
    LAYER("AddMetric", LOSS, nullptr, rule_passes, "Reports its input as a metric.", nullptr),
    LAYER("Masking", OTHER, nullptr, rule_passes,
          "Marks the time steps that hold only one value, so that later layers skip them.",
          "mask_value=0"),
    LAYER("Identity Layer", OTHER, nullptr, rule_passes, "Passes its input on.", nullptr),

    // From keras.applications.
    LAYER("LayerScale", NORMALIZATION, nullptr, rule_layer_scale,
          "Scales each channel by a learned factor.", nullptr),
    LAYER("CustomScaleLayer", MATH, nullptr, rule_computes,
          "Adds the scaled second input to the first.", nullptr),
    LAYER("StochasticDepth", DROPOUT, nullptr, rule_passes,
          "Zeroes random whole samples in training.", nullptr),

    LAYER(
        "Lambda", CUSTOM, nullptr, rule_lambda, "Applies a Python function.",
        "arguments={};output_shape=null;output_shape_type=raw;output_shape_module=null;mask=null"),
    LAYER("TorchModuleWrapper", CUSTOM, nullptr, rule_foreign, "Runs a PyTorch module.", nullptr),
    LAYER("JaxLayer", CUSTOM, nullptr, rule_foreign, "Runs a JAX function.", nullptr),
    LAYER("FlaxLayer", CUSTOM, nullptr, rule_foreign, "Runs a Flax module.", nullptr),
    LAYER("TFSMLayer", CUSTOM, nullptr, rule_foreign, "Runs a TensorFlow SavedModel.", nullptr),
    LAYER("DenseFeatures SequenceFeatures", DATA, nullptr, rule_foreign,
          "Turns feature columns into one dense tensor.", nullptr),
};
OPERATOR_TABLE(keras_core_layers, layers);
