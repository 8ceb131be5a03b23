// Convolution and pooling.
#include "format/keras/rules.h"

// Keras 1 has one setting for each axis of a kernel.
static bool read_old_kernel(const NodeDraft *node, int64_t *kernel, int rank) {
    static const char *const names[][3] = {{"nb_row", "nb_col"},
                                           {"kernel_dim1", "kernel_dim2", "kernel_dim3"}};
    for (int i = 0; (rank == 2 || rank == 3) && i < rank; i++) {
        kernel[i] = setting_size(node, names[rank - 2][i]);
    }
    return rank == 2 || rank == 3;
}

Window window_of(const NodeDraft *node, int rank, const char *size_name) {
    Window window = {.rank = rank, .channels_last = channels_last(node)};
    if (!setting_per_axis(node, size_name, window.kernel, rank) &&
        !read_old_kernel(node, window.kernel, rank)) {
        window.kernel[0] = NNL_UNKNOWN;
    }
    if (!setting_per_axis(node, "strides", window.strides, rank) &&
        strcmp(size_name, "pool_size") == 0) {
        memcpy(window.strides, window.kernel, sizeof window.strides);
    }
    setting_per_axis(node, "dilation_rate", window.dilations, rank);
    Str padding = setting_text(node, "padding");
    window.padding = str_is_one_of(padding, "same causal SAME") ? PAD_SAME : PAD_EXPLICIT;
    for (int i = 0; str_is(padding, "full") && i < rank; i++) {
        window.pads_begin[i] = window.pads_end[i] = dim_of(window.kernel[i]).size - 1;
    }
    return window;
}

Shape kernel_shape(Arena *arena, const Window *window, int64_t inputs, int64_t outputs) {
    int64_t sizes[MAX_SPATIAL + 2];
    memcpy(sizes, window->kernel, sizeof window->kernel);
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a window has 1 to 3 axes
    sizes[window->rank] = inputs;
    sizes[window->rank + 1] = outputs;
    return shape_of_sizes(arena, sizes, window->rank + 2);
}

Shape with_spatial(const NodeDraft *node, Shape input, const int64_t *sizes, int rank) {
    int first = input.rank - rank - channels_last(node);
    Shape spatial = shape_of_sizes(node_arena(node), sizes, rank);
    return shape_splice(node_arena(node), input, first, first + rank, spatial.dims, rank);
}

// A convolution may have several batch axes.
static Shape slide(NodeDraft *node, const Window *window, int64_t channels) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    int extra = input.rank > window->rank + 2 ? input.rank - window->rank - 2 : 0;
    Shape one_batch = extra ? (Shape){input.rank - extra, input.dims + extra} : input;
    Shape output = shape_window(arena, window, one_batch, dim_of(channels));
    return extra ? shape_splice(arena, output, 0, 0, input.dims, extra) : output;
}

static int64_t channel_axis(const Window *window) {
    return window->channels_last ? -1 : -1 - window->rank;
}

static int64_t input_channels(const NodeDraft *node, const Window *window) {
    return shape_dim(input_shape(node, 0), channel_axis(window)).size;
}

// Every one of `weights` is used at each position of the output.
static void convolves(NodeDraft *node, const Window *window, int64_t channels, int64_t weights) {
    has_bias(node, nullptr, SHAPE(node_arena(node), channels));
    computes(node, 0, slide(node, window, channels));
    node->macs = macs_per_position(output_shape(node, 0), channel_axis(window), weights);
    layer_of(node)->has_other_layout = node_attr(node, "nb_filter");
}

static void rule_convolution(NodeDraft *node) {
    Window window = window_of(node, spatial_rank(node), "kernel_size");
    int64_t filters = setting_size(node, "filters");
    int64_t groups = attr_as_int(setting(node, "groups"), 1);
    int64_t channels = input_channels(node, &window);
    channels = groups > 0 && channels % groups == 0 ? channels / groups : NNL_UNKNOWN;
    Shape kernel = kernel_shape(node_arena(node), &window, channels, filters);
    has_weight(node, nullptr, "kernel", kernel)->is_state = setting(node, "lora_rank");
    layer_of(node)->has_other_weights = setting(node, "lora_rank");
    convolves(node, &window, filters, shape_count(kernel));
}

static void rule_depthwise(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = window_of(node, spatial_rank(node), "kernel_size");
    int64_t multiplier = attr_as_int(setting(node, "depth_multiplier"), 1);
    int64_t channels = input_channels(node, &window);
    Shape depthwise = kernel_shape(arena, &window, channels, multiplier);
    has_weight(node, nullptr, "depthwise_kernel", depthwise);
    channels = size_multiply(channels, multiplier);
    int64_t weights = shape_count(depthwise);
    if (strstr(node->type, "Separable")) {
        int64_t filters = setting_size(node, "filters");
        Shape pointwise =
            kernel_shape(arena, &(Window){window.rank, .kernel = {1, 1, 1}}, channels, filters);
        has_weight(node, nullptr, "pointwise_kernel", pointwise);
        weights = size_add(weights, shape_count(pointwise));
        channels = filters;
    }
    convolves(node, &window, channels, weights);
}

// Without an output padding, the output is never shorter than the input times the stride.
static void pad_transposed(const NodeDraft *node, Window *window) {
    bool is_given = setting_per_axis(node, "output_padding", window->output_padding, window->rank);
    for (int i = 0; i < window->rank; i++) {
        int64_t dilation = window->dilations[i] > 0 ? window->dilations[i] : 1;
        int64_t reach = size_add(size_multiply(dim_of(window->kernel[i]).size - 1, dilation), 1);
        if (!is_given) {
            window->output_padding[i] =
                reach > 0 && window->strides[i] > reach ? window->strides[i] - reach : 0;
        } else if (window->padding == PAD_SAME) {
            window->pads_begin[i] = window->pads_end[i] = reach / 2;
        }
    }
    window->padding = is_given ? PAD_EXPLICIT : window->padding;
}

static void rule_transposed(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = window_of(node, spatial_rank(node), "kernel_size");
    pad_transposed(node, &window);
    int64_t filters = setting_size(node, "filters");
    Shape input = input_shape(node, 0);
    Shape kernel = kernel_shape(arena, &window, filters, input_channels(node, &window));
    has_weight(node, nullptr, "kernel", kernel);
    has_bias(node, nullptr, SHAPE(arena, filters));
    Shape declared = shape_of_attr(arena, setting(node, "output_shape")); // Keras 1
    computes(node, 0,
             declared.rank == window.rank + 2
                 ? shape_with_dim(arena, declared, 0, shape_dim(input, 0))
                 : shape_window_transposed(arena, &window, input, dim_of(filters)));
    node->macs = macs_per_position(input, channel_axis(&window), shape_count(kernel));
    layer_of(node)->has_other_layout = node_attr(node, "nb_filter");
}

static void rule_locally_connected(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = window_of(node, spatial_rank(node), "kernel_size");
    int64_t filters = setting_size(node, "filters");
    Shape output = slide(node, &window, filters);
    Shape sample = shape_splice(arena, output, 0, 1, nullptr, 0);
    Shape bias = window.channels_last
                     ? sample
                     : shape_splice(arena, shape_splice(arena, sample, 0, 1, nullptr, 0),
                                    window.rank, window.rank, &(Dim){filters}, 1);
    int64_t positions =
        shape_count(shape_with_dim(arena, sample, channel_axis(&window), dim_of(1)));
    int64_t terms = shape_count(kernel_shape(arena, &window, input_channels(node, &window), 1));
    int64_t implementation = attr_as_int(setting(node, "implementation"), 1);
    Shape kernel = SHAPE(arena, positions, terms, filters);
    if (implementation == 2) { // every input with every output
        Shape inputs = shape_splice(arena, input_shape(node, 0), 0, 1, nullptr, 0);
        kernel = shape_splice(arena, sample, 0, 0, inputs.dims, inputs.rank);
    } else if (implementation == 3) { // only the entries of a sparse matrix
        kernel = SHAPE(arena, window.padding == PAD_SAME ? NNL_UNKNOWN : shape_count(kernel));
    }
    has_weight(node, nullptr, "kernel", kernel);
    has_bias(node, nullptr, bias);
    computes(node, 0, output);
    node->macs = macs_per_element(output, terms);
}

static void rule_pool(NodeDraft *node) {
    Window window = window_of(node, spatial_rank(node), "pool_size");
    passes(node, slide(node, &window, input_channels(node, &window)));
}

static void rule_global_pool(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    input = input.rank < 0 ? shape_of_rank(node_arena(node), spatial_rank(node) + 2) : input;
    passes(node, shape_global_pool(node_arena(node), input, channels_last(node),
                                   setting_flag(node, "keepdims", false)));
}

static void rule_adaptive_pool(NodeDraft *node) {
    int64_t sizes[MAX_SPATIAL];
    if (setting_per_axis(node, "output_size", sizes, spatial_rank(node))) {
        passes(node, with_spatial(node, input_shape(node, 0), sizes, spatial_rank(node)));
    }
}

#define CONVOLUTION_DEFAULTS(ones)                                                                 \
    "strides=" ones ";padding=valid;dilation_rate=" ones ";groups=1;activation=linear;"            \
    "output_padding=null;depth_multiplier=1;depthwise_initializer=GlorotUniform;"                  \
    "pointwise_initializer=GlorotUniform;depthwise_regularizer=null;pointwise_regularizer=null;"   \
    "depthwise_constraint=null;pointwise_constraint=null;border_mode=valid;subsample=" ones

#define WINDOW_LAYERS(N, ones, twos)                                                               \
    LAYER("Conv" N " Convolution" N " AtrousConvolution" N, CONVOLUTION, nullptr,                  \
          rule_convolution, "Slides learned filters over " N " data.",                             \
          CONVOLUTION_DEFAULTS(ones)),                                                             \
        LAYER("Conv" N "Transpose Deconvolution" N, CONVOLUTION, nullptr, rule_transposed,         \
              "Spreads each position over a window: the reverse of a " N " convolution.",          \
              CONVOLUTION_DEFAULTS(ones)),                                                         \
        LAYER("DepthwiseConv" N, CONVOLUTION, nullptr, rule_depthwise,                             \
              "Convolves each channel with its own filters.", CONVOLUTION_DEFAULTS(ones)),         \
        LAYER("SeparableConv" N " SeparableConvolution" N, CONVOLUTION, nullptr, rule_depthwise,   \
              "Convolves each channel on its own, then mixes the channels.",                       \
              CONVOLUTION_DEFAULTS(ones)),                                                         \
        LAYER("LocallyConnected" N, CONVOLUTION, nullptr, rule_locally_connected,                  \
              "Like a convolution, but with other filters at each position.",                      \
              CONVOLUTION_DEFAULTS(ones) ";implementation=1"),                                     \
        LAYER("MaxPooling" N, POOLING, nullptr, rule_pool, "The largest value in each window.",    \
              "pool_size=" twos ";strides=" twos ";padding=valid;border_mode=valid"),              \
        LAYER("AveragePooling" N, POOLING, nullptr, rule_pool, "The mean of each window.",         \
              "padding=valid;border_mode=valid"),                                                  \
        LAYER("GlobalMaxPooling" N, POOLING, nullptr, rule_global_pool,                            \
              "The largest value of each channel.", "keepdims=false"),                             \
        LAYER("GlobalAveragePooling" N, POOLING, nullptr, rule_global_pool,                        \
              "The mean of each channel.", "keepdims=false"),                                      \
        LAYER("AdaptiveMaxPooling" N, POOLING, nullptr, rule_adaptive_pool,                        \
              "The largest values, in windows sized to give a set output.", nullptr),              \
        LAYER("AdaptiveAveragePooling" N, POOLING, nullptr, rule_adaptive_pool,                    \
              "Means, in windows sized to give a set output.", nullptr)

static const Operator layers[] = {
    WINDOW_LAYERS("1D", "[1]", "[2]"),
    WINDOW_LAYERS("2D", "[1, 1]", "[2, 2]"),
    WINDOW_LAYERS("3D", "[1, 1, 1]", "[2, 2, 2]"),
};
OPERATOR_TABLE(keras_window_layers, layers);
