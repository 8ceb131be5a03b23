// Windows, products, recurrences, normalization and resampling.
#include <math.h>

#include "format/onnx/rules.h"

// ---- Windows ----

// Its rank is negative if the attributes make no sense.
static Window read_window(const NodeDraft *node, Shape weights) {
    Window window = {.round_up = node_int(node, "ceil_mode", 0)};
    window.rank = attr_as_ints(node_attr(node, "kernel_shape"), window.kernel, MAX_SPATIAL);
    if (window.rank < 0 && weights.rank > 2 && weights.rank <= 2 + MAX_SPATIAL) {
        window.rank = weights.rank - 2;
        for (int i = 0; i < window.rank; i++) {
            window.kernel[i] = weights.dims[2 + i].size;
        }
    }
    int64_t pads[2 * MAX_SPATIAL] = {};
    Str auto_pad = node_text(node, "auto_pad");
    if (window.rank < 0 || !node_per_axis(node, "strides", window.rank, window.strides) ||
        !node_per_axis(node, "dilations", window.rank, window.dilations) ||
        !node_per_axis(node, "output_padding", window.rank, window.output_padding) ||
        !node_per_axis(node, "pads", 2 * window.rank, pads)) {
        return (Window){.rank = -1};
    }
    window.padding = str_starts(auto_pad, STR("SAME")) ? PAD_SAME : PAD_EXPLICIT;
    bool is_automatic = window.padding == PAD_SAME || str_is(auto_pad, "VALID");
    for (int i = 0; i < window.rank; i++) {
        window.pads_begin[i] = pads[i];
        window.pads_end[i] = pads[window.rank + i];
        // Runtimes disagree on these; a negative stride makes the axis unknown.
        if ((is_automatic && (pads[i] != 0 || pads[window.rank + i] != 0)) ||
            (window.round_up && str_is(auto_pad, "VALID") && window.strides[i] > 1)) {
            window.strides[i] = -1;
        }
    }
    return window;
}

static void convolve(NodeDraft *node, size_t weights_at, const DType *dtype) {
    Shape weights = input_shape(node, weights_at);
    Window window = read_window(node, weights);
    output_set(
        node, 0, dtype,
        shape_window(node_arena(node), &window, input_shape(node, 0), shape_dim(weights, 0)));
    node->macs = macs_per_position(output_shape(node, 0), 1, shape_count(weights));
}

void onnx_conv(NodeDraft *node) {
    convolve(node, 1, input_dtype(node, 0));
}

void onnx_conv_integer(NodeDraft *node) {
    convolve(node, 1, DTYPE(INT32));
}

void onnx_conv_quantized(NodeDraft *node) {
    convolve(node, 3, input_dtype(node, 7));
}

void onnx_conv_transpose(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape weights = input_shape(node, 1);
    Window window = read_window(node, weights);
    for (int i = 0; window.padding == PAD_SAME && i < window.rank; i++) {
        if (window.output_padding[i] != 0 || window.kernel[i] < window.strides[i]) {
            window.strides[i] = -1; // the specification and the runtimes disagree
        }
    }
    Dim channels = dim_of(size_multiply(shape_dim(weights, 1).size, node_int(node, "group", 1)));
    Shape shape = shape_window_transposed(arena, &window, input_shape(node, 0), channels);
    if (attr_count(node_attr(node, "output_shape")) > 0) {
        Shape sizes = shape_of_attr(arena, node_attr(node, "output_shape"));
        shape = sizes.rank == window.rank
                    ? shape_splice(arena, shape, 2, shape.rank, sizes.dims, sizes.rank)
                    : SHAPE_UNKNOWN;
    }
    output_set_shape(node, shape);
    node->macs = macs_per_position(input_shape(node, 0), 1, shape_count(weights));
}

void onnx_pool(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    Window window = read_window(node, SHAPE_UNKNOWN);
    Shape shape = shape_window(node_arena(node), &window, input, shape_dim(input, 1));
    output_set_shape(node, shape);
    output_set(node, 1, DTYPE(INT64), shape);
}

void onnx_global_pool(NodeDraft *node) {
    output_set_shape(node, shape_global_pool(node_arena(node), input_shape(node, 0), false, true));
}

void onnx_roi_align(NodeDraft *node) {
    Dim dims[] = {shape_dim(input_shape(node, 1), 0), shape_dim(input_shape(node, 0), 1),
                  dim_of(node_int(node, "output_height", 1)),
                  dim_of(node_int(node, "output_width", 1))};
    output_set_shape(node, shape_of_dims(node_arena(node), dims, COUNT_OF(dims)));
}

void onnx_suppress(NodeDraft *node) {
    output_set(node, 0, DTYPE(INT64), SHAPE(node_arena(node), NNL_UNKNOWN, 3));
}

// ---- Products ----

// Before opset 7, exporters counted on Gemm to flatten its first input.
static Shape as_matrix(Arena *arena, Shape shape) {
    return shape.rank == 2 ? shape : shape_of_rank(arena, 2);
}

void onnx_gemm(NodeDraft *node) {
    Arena *arena = node_arena(node);
    output_set_product(node, input_dtype(node, 0),
                       product_matmul(arena, as_matrix(arena, input_shape(node, 0)),
                                      as_matrix(arena, input_shape(node, 1)),
                                      node_int(node, "transA", 0), node_int(node, "transB", 0)));
}

static void multiply(NodeDraft *node, Shape weights, const DType *dtype) {
    output_set_product(
        node, dtype, product_matmul(node_arena(node), input_shape(node, 0), weights, false, false));
}

void onnx_matmul_integer(NodeDraft *node) {
    multiply(node, input_shape(node, 1), DTYPE(INT32));
}

void onnx_matmul_quantized(NodeDraft *node) {
    multiply(node, input_shape(node, 3), input_dtype(node, 7));
}

// The stored tensor holds bytes, and so does not count the weights.
void onnx_matmul_packed(NodeDraft *node) {
    multiply(node, SHAPE(node_arena(node), node_int(node, "K", -1), node_int(node, "N", -1)),
             input_dtype(node, 0));
    node->parameters_unknown = true;
}

void onnx_einsum(NodeDraft *node) {
    size_t count = node_info(node)->listed_inputs;
    output_set_product(node, input_dtype(node, 0),
                       product_einsum(node_arena(node), node_text(node, "equation"),
                                      input_shapes(node, 0, count), count));
}

void onnx_recurrent(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0).rank == 3 ? input_shape(node, 0) : SHAPE_UNKNOWN;
    bool batch_first = node_int(node, "layout", 0);
    Dim steps = shape_dim(input, batch_first);
    Dim batch = shape_dim(input, !batch_first);
    Dim directions = dim_of(1 + attr_string_is(node_attr(node, "direction"), "bidirectional"));
    Dim hidden = dim_of(node_int(node, "hidden_size", shape_dim(input_shape(node, 2), 2).size));
    Shape by_batch = shape_of_dims(arena, (Dim[]){batch, steps, directions, hidden}, 4);
    Shape state = shape_of_dims(
        arena, (Dim[]){batch_first ? batch : directions, batch_first ? directions : batch, hidden},
        3);
    output_set_shape(
        node, batch_first ? by_batch
                          : shape_of_dims(arena, (Dim[]){steps, directions, batch, hidden}, 4));
    output_set(node, 1, input_dtype(node, 0), state);
    output_set(node, 2, input_dtype(node, 0), state);
    int64_t weights =
        size_add(shape_count(input_shape(node, 1)), shape_count(input_shape(node, 2)));
    node->macs = macs_per_position((Shape){3, by_batch.dims}, 2, weights);
}

// With three axes, the heads lie side by side in the last one.
void onnx_attention(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape query = input_shape(node, 0);
    Shape value = input_shape(node, 2);
    Dim features = shape_dim(value, -1);
    if (query.rank == 3) {
        int64_t value_heads = node_int(node, "kv_num_heads", 0);
        features = dim_of(value_heads > 0 && features.size >= 0
                              ? size_multiply(features.size / value_heads,
                                              node_int(node, "q_num_heads", NNL_UNKNOWN))
                              : NNL_UNKNOWN);
    }
    Shape output = shape_with_dim(arena, query, -1, features);
    output_set_shape(node, output);
    int64_t past = input_value(node, 4) ? shape_dim(input_shape(node, 4), -2).size : 0;
    int64_t keys = size_add(shape_dim(input_shape(node, 1), -2).size, past);
    node->macs = macs_attention(query, SHAPE(arena, keys, NNL_UNKNOWN), output);
    for (size_t cache = 1; cache <= 2; cache++) {
        output_set(node, cache, input_dtype(node, cache),
                   shape_with_dim(arena, input_shape(node, 3 + cache), 2, dim_of(keys)));
    }
}

// ---- Normalization and losses ----

// Its other outputs are statistics of the channels.
void onnx_batch_norm(NodeDraft *node) {
    onnx_like_first(node);
    for (size_t i = 1; i < node->outputs.count; i++) {
        output_set(node, i, input_dtype(node, 3), input_shape(node, 3));
    }
}

void onnx_layer_norm(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t axes[LIMIT_RANK];
    int count = 0;
    int first = axis_index(node_int(node, "axis", -1), input.rank);
    for (; first >= 0 && first + count < input.rank; count++) {
        axes[count] = first + count;
    }
    onnx_like_first(node);
    for (size_t i = 1; first >= 0 && i < node->outputs.count; i++) {
        output_set(node, i, node_dtype(node, "stash_type", DTYPE(FLOAT32)),
                   shape_reduce(node_arena(node), input, axes, count, true));
    }
}

void onnx_loss(NodeDraft *node) {
    bool is_apart = attr_string_is(node_attr(node, "reduction"), "none");
    output_set_shape(node, is_apart ? input_shape(node, 1) : SHAPE_SCALAR);
    output_set(node, 1, input_dtype(node, 0), input_shape(node, 0));
}

// ---- Resampling ----

// Returns how many, or -1.
static int read_scales(const NodeDraft *node, size_t input, double *scales) {
    const Attr *list = node_attr(node, "scales");
    const ValueDraft *value = input_value(node, input);
    if (list && attr_count(list) <= LIMIT_RANK) {
        for (uint32_t i = 0; i < attr_count(list); i++) {
            scales[i] = (float)attr_as_float(attr_at(list, i), NAN);
        }
        return (int)attr_count(list);
    }
    const Tensor *tensor = value && value->tensor ? &value->tensor->tensor : nullptr;
    Error ignored;
    return tensor && tensor->count <= LIMIT_RANK &&
                   nnl_decode(tensor, 0, tensor->count, scales, &ignored)
               ? (int)tensor->count
               : -1;
}

// Some multiply in single precision and some in double, so it is known only where they agree.
static Dim scale_dim(Dim dim, double scale) {
    double size = floor((double)dim.size * scale);
    bool is_known = dim.size >= 0 && size >= 0 && size < 0x1p53 &&
                    size == floorf((float)dim.size * (float)scale);
    return scale == 1 ? dim : dim_of(is_known ? (int64_t)size : NNL_UNKNOWN);
}

static Items resized_dims(const NodeDraft *node, const Ints *axes) {
    Items sizes = value_items(input_value(node, 3));
    if (input_value(node, 3) && sizes.count != 0) {
        const Attr *policy = node_attr(node, "keep_aspect_ratio_policy");
        sizes.count = !policy || attr_string_is(policy, "stretch") ? sizes.count : -1;
        return sizes;
    }
    double scales[LIMIT_RANK];
    bool crops =
        attr_string_is(node_attr(node, "coordinate_transformation_mode"), "tf_crop_and_resize");
    sizes.count = crops ? -1 : read_scales(node, node->inputs.count == 2 ? 1 : 2, scales);
    for (int i = 0; i < sizes.count && i < axes->count; i++) {
        sizes.at[i] = scale_dim(shape_dim(input_shape(node, 0), axes->at[i]), scales[i]);
    }
    return sizes;
}

void onnx_resize(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape shape = input_shape(node, 0);
    Ints axes = node_ints(node, "axes", SIZE_MAX);
    for (; !axes.is_given && axes.count < shape.rank; axes.count++) {
        axes.at[axes.count] = axes.count;
    }
    Items items = resized_dims(node, &axes);
    Shape sizes = items.count == axes.count ? shape_of_items(arena, &items) : SHAPE_UNKNOWN;
    for (int i = 0; i < axes.count; i++) {
        shape = shape_with_dim(arena, shape, axes.at[i], shape_dim(sizes, i));
    }
    output_set_shape(node, axes.count >= 0 ? shape : SHAPE_UNKNOWN);
}

void onnx_grid_sample(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    Shape grid = input_shape(node, 1);
    output_set_shape(node, grid.rank > 2 && grid.rank == input.rank
                               ? shape_splice(node_arena(node), input, 2, input.rank, grid.dims + 1,
                                              grid.rank - 2)
                               : SHAPE_UNKNOWN);
}
