#include "format/uff/rules.h"

// ---- Shapes as values ----

// The elements of a short list of sizes, -1 where they are not known. Returns how many, or -1.
static int input_sizes(const NodeDraft *node, size_t index, int64_t sizes[LIMIT_RANK]) {
    const ValueDraft *value = input_value(node, index);
    int64_t count = value && value->shape.rank <= 1 ? shape_count(value->shape) : NNL_UNKNOWN;
    if (count < 0 || count > LIMIT_RANK) {
        return -1;
    }
    if (dtype_class(value->dtype) != CLASS_INT || value_ints(value, sizes, LIMIT_RANK) < 0) {
        for (int i = 0; i < count; i++) {
            sizes[i] = value->contents ? value->contents[i].size : NNL_UNKNOWN;
        }
    }
    return (int)count;
}

static void set_contents(NodeDraft *node, const int64_t *sizes, int count) {
    ValueDraft *output = output_value(node, 0);
    if (count > 0 && shape_count(output->shape) == count) {
        output->contents = shape_of_sizes(node->graph->builder->scratch, sizes, count).dims;
    }
}

static void join_contents(NodeDraft *node) {
    int64_t sizes[2 * LIMIT_RANK];
    int count = dtype_class(input_dtype(node, 0)) == CLASS_INT ? 0 : -1;
    for (size_t i = 0; i < node->inputs.count && count >= 0; i++) {
        int added = input_sizes(node, i, sizes + count);
        count = added < 0 || count + added > LIMIT_RANK ? -1 : count + added;
    }
    set_contents(node, sizes, count);
}

void uff_shape(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    output_set(node, 0, DTYPE(INT32), SHAPE(node_arena(node), input.rank));
    output_value(node, 0)->contents = input.dims;
}

// ---- Windows and products ----

static const char *layout_of(const NodeDraft *node, size_t input) {
    return attr_as_string(attr_at(node_attr(node, "inputs_orders"), input), "");
}

// The size of the axis with this letter, or unknown.
static int64_t size_in_layout(Shape shape, const char *layout, char letter) {
    const char *at = strchr(layout, letter), *spatial = strpbrk(layout, "+-");
    if (!at || !spatial) {
        return NNL_UNKNOWN;
    }
    return shape_dim(shape, at < spatial ? at - layout : -(int64_t)strlen(at)).size;
}

// Its rank is -1 if the attributes make no sense.
static Window window_of(const NodeDraft *node, int rank) {
    const char *layout = layout_of(node, 0);
    bool is_same = attr_string_is(node_attr(node, "implicit_padding"), "same");
    Window window = {rank, strcmp(layout, "N+C") == 0,
                     .padding = is_same ? PAD_SAME : PAD_EXPLICIT};
    bool sound = rank >= 1 && rank <= MAX_SPATIAL &&
                 (window.channels_last || strcmp(layout, "NC+") == 0) &&
                 node_per_axis(node, "kernel", rank, window.kernel) &&
                 node_per_axis(node, "strides", rank, window.strides) &&
                 node_per_axis(node, "dilation", rank, window.dilations) &&
                 node_per_axis(node, "padding", rank, window.pads_begin);
    memcpy(window.pads_end, window.pads_begin, sizeof window.pads_end);
    window.rank = sound ? rank : -1;
    return window;
}

static Window kernel_window(const NodeDraft *node) {
    Shape weights = input_shape(node, 1);
    const char *layout = layout_of(node, 1);
    size_t first = strcspn(layout, "+");
    Window window = window_of(node, layout[first] && first <= 2 ? weights.rank - 2 : -1);
    for (int axis = 0; axis < window.rank; axis++) {
        window.kernel[axis] = weights.dims[first + axis].size;
    }
    return window;
}

void uff_convolution(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = kernel_window(node);
    Shape input = input_shape(node, 0), weights = input_shape(node, 1);
    int64_t groups = node_int(node, "number_groups", 1);
    int64_t reads = size_in_layout(weights, layout_of(node, 1), 'C');
    int64_t makes = size_in_layout(weights, layout_of(node, 1), 'K');
    int64_t channels = window_channels(&window, input).size;
    // TensorRT takes images channels first, so an Input is often declared so before "N+C" nodes.
    if (window.channels_last && input.rank == 4 && !input_value(node, 0)->producer &&
        channels >= 0 && channels != reads && input.dims[1].size == reads) {
        input = shape_transpose(arena, input, (int64_t[]){0, 2, 3, 1}, 4);
        channels = reads;
    }
    // TensorFlow's depthwise weights have all input channels, and the outputs of one.
    bool is_depthwise = reads == groups && (channels < 0 || channels == reads);
    bool fits = is_depthwise || channels < 0 || channels == size_multiply(reads, groups);
    Dim outputs = dim_of(is_depthwise ? size_multiply(makes, groups) : makes);
    Shape shape = fits ? shape_window(arena, &window, input, outputs) : SHAPE_UNKNOWN;
    output_set(node, 0, input_dtype(node, 1), shape);
    node->macs = macs_per_position(shape, window.channels_last ? -1 : 1, shape_count(weights));
}

void uff_convolution_transposed(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = kernel_window(node);
    Shape input = input_shape(node, 0), weights = input_shape(node, 1);
    int64_t sizes[LIMIT_RANK];
    int rank = input_sizes(node, 2, sizes);
    Dim outputs = dim_of(size_in_layout(weights, layout_of(node, 1), 'K'));
    output_set(node, 0, input_dtype(node, 1),
               shape_merge(arena, shape_of_sizes(arena, sizes, rank),
                           shape_window_transposed(arena, &window, input, outputs)));
    node->macs = macs_per_position(input, window.channels_last ? -1 : 1, shape_count(weights));
}

void uff_pool(NodeDraft *node) {
    Window window = window_of(node, (int)attr_count(node_attr(node, "kernel")));
    Shape input = input_shape(node, 0);
    output_set_shape(
        node, shape_window(node_arena(node), &window, input, window_channels(&window, input)));
}

static void multiply(NodeDraft *node, Shape left, bool transpose_left, bool transpose_right) {
    Product product = product_matmul(node_arena(node), left, input_shape(node, 1), transpose_left,
                                     transpose_right);
    output_set_product(node, input_dtype(node, 1), product);
}

void uff_fully_connected(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    multiply(node, input.rank < 0 ? shape_of_rank(node_arena(node), 2) : input,
             strcmp(layout_of(node, 0), "CN") == 0, strcmp(layout_of(node, 1), "KC") == 0);
    // Rows that a reshape leaves open need not be the batch.
    const ValueDraft *value = input_value(node, 0);
    if (value && value->producer && strcmp(value->producer->type, "Reshape") == 0 &&
        shape_dim(input, 0).size < 0) {
        node->macs = NNL_UNKNOWN;
    }
}

void uff_batch_matmul(NodeDraft *node) {
    multiply(node, input_shape(node, 0), node_int(node, "adj_x", 0), node_int(node, "adj_y", 0));
}

void uff_batch_norm(NodeDraft *node) {
    for (size_t statistic = 3; statistic <= 4; statistic++) {
        const ValueDraft *value = input_value(node, statistic);
        if (value && value->producer && strcmp(value->producer->type, "Identity") == 0) {
            value = input_value(value->producer, 0); // TensorFlow reads a variable through one
        }
        if (value && value->tensor) {
            value->tensor->tensor.role = NNL_FROZEN;
        }
    }
    output_set_shape(node, input_shape(node, 0));
}

// ---- Reductions ----

void uff_reduce(NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    int count = attr_as_ints(node_attr(node, "axes"), axes, LIMIT_RANK);
    // Old converters left the flag out, and TensorRT keeps the axes.
    bool keep = node_flag(node, "keepdims", true);
    output_set_shape(node, shape_reduce(node_arena(node), input_shape(node, 0), axes, count, keep));
}

void uff_arg_reduce(NodeDraft *node) {
    int64_t axis = node_int(node, "axis", 0);
    output_set(node, 0, DTYPE(INT32),
               shape_reduce(node_arena(node), input_shape(node, 0), &axis, 1, false));
}

void uff_cast(NodeDraft *node) {
    output_set(node, 0, dtype_named(node_text(node, "DstT")), input_shape(node, 0));
}

// ---- Rearranging ----

void uff_reshape(NodeDraft *node) {
    int64_t sizes[LIMIT_RANK];
    int count = input_sizes(node, 1, sizes), open = 0;
    for (int i = 0; i < count; i++) {
        open += sizes[i] < 0;
    }
    Arena *arena = node_arena(node);
    output_set_shape(node, open > 1
                               ? shape_of_sizes(arena, sizes, count)
                               : shape_reshape(arena, input_shape(node, 0), sizes, count, false));
}

void uff_flatten(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    output_set_shape(node, input.rank < 0 ? shape_of_rank(node_arena(node), 2)
                                          : shape_flatten(node_arena(node), input, 1, input.rank));
}

void uff_squeeze(NodeDraft *node) {
    const Attr *list = node_attr(node, "axes");
    int64_t axes[LIMIT_RANK];
    int count = list ? attr_as_ints(list, axes, LIMIT_RANK) : 0;
    output_set_shape(
        node, shape_squeeze(node_arena(node), input_shape(node, 0), count ? axes : nullptr, count));
}

void uff_expand_dims(NodeDraft *node) {
    int64_t axis = node_int(node, "axis", 0);
    output_set_shape(node, shape_unsqueeze(node_arena(node), input_shape(node, 0), &axis, 1));
}

void uff_transpose(NodeDraft *node) {
    int64_t order[LIMIT_RANK];
    int count = attr_as_ints(node_attr(node, "permutation"), order, LIMIT_RANK);
    output_set_shape(node, shape_transpose(node_arena(node), input_shape(node, 0), order, count));
}

static void join(NodeDraft *node, Shape (*joined)(Arena *, const Shape *, size_t, int64_t)) {
    size_t count = node->inputs.count;
    output_set_shape(node, joined(node_arena(node), input_shapes(node, 0, count), count,
                                  node_int(node, "axis", 0)));
    if (output_shape(node, 0).rank == 1) {
        join_contents(node);
    }
}

void uff_concat(NodeDraft *node) {
    join(node, shape_concat);
}

void uff_stack(NodeDraft *node) {
    join(node, shape_stack);
}

// A plain run of the sizes in a shape.
static void slice_contents(NodeDraft *node, const StridedSlice *slice) {
    int64_t sizes[LIMIT_RANK];
    int count = input_sizes(node, 0, sizes);
    int first = slice->begin_mask & 1 ? 0 : axis_index(slice->begin[0], count);
    int64_t taken = shape_count(output_shape(node, 0));
    if (count > 0 && slice->strides[0] == 1 && first >= 0 && taken <= count - first) {
        set_contents(node, sizes + first, (int)taken);
    }
}

void uff_strided_slice(NodeDraft *node) {
    StridedSlice slice = {.begin_mask = (uint64_t)node_int(node, "begin_mask", 0),
                          .end_mask = (uint64_t)node_int(node, "end_mask", 0),
                          .shrink_axis_mask = (uint64_t)node_int(node, "shrink_axis_mask", 0)};
    slice.count = input_ints(node, 1, slice.begin, LIMIT_RANK);
    bool known = slice.count > 0 && input_ints(node, 2, slice.end, LIMIT_RANK) == slice.count &&
                 input_ints(node, 3, slice.strides, LIMIT_RANK) == slice.count;
    output_set_shape(node, known
                               ? shape_strided_slice(node_arena(node), input_shape(node, 0), &slice)
                               : SHAPE_UNKNOWN);
    if (known) {
        slice_contents(node, &slice);
    }
}

void uff_pad(NodeDraft *node) {
    int64_t pairs[2 * LIMIT_RANK], before[LIMIT_RANK], after[LIMIT_RANK];
    int count = input_ints(node, 1, pairs, 2 * LIMIT_RANK);
    for (int i = 0; i < count; i++) {
        (i % 2 ? after : before)[i / 2] = pairs[i];
    }
    output_set_shape(node, shape_pad(node_arena(node), input_shape(node, 0), before, after,
                                     count < 0 ? -1 : count / 2));
}

void uff_gather(NodeDraft *node) {
    output_set_shape(node, shape_gather(node_arena(node), input_shape(node, 0),
                                        input_shape(node, 1), node_int(node, "axis", 0), 0));
}

void uff_resize(NodeDraft *node) {
    int64_t sizes[LIMIT_RANK];
    bool known = input_sizes(node, 1, sizes) == 2;
    Dim area[] = {dim_of(known ? sizes[0] : NNL_UNKNOWN), dim_of(known ? sizes[1] : NNL_UNKNOWN)};
    output_set_shape(node, shape_splice(node_arena(node), input_shape(node, 0), 1, 3, area, 2));
}
