// Operators that give the same elements another shape, or repeat or pad them.
#include "format/onnx/rules.h"

static void set_view(NodeDraft *node, Shape shape) {
    output_set_shape(node, shape);
    output_pass_items(node);
}

static int clamp_axis(int64_t axis, int rank) {
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

void onnx_shape(NodeDraft *node) {
    Shape shape = input_shape(node, 0);
    Items items = {shape.rank < 0 ? -1 : 0};
    int end = shape.rank < 0 ? 0 : clamp_axis(node_int(node, "end", shape.rank), shape.rank);
    for (int i = end > 0 ? clamp_axis(node_int(node, "start", 0), shape.rank) : 0; i < end; i++) {
        items.at[items.count++] = shape.dims[i];
    }
    output_set(node, 0, DTYPE(INT64), SHAPE(node_arena(node), items.count));
    output_set_items(node, &items);
}

void onnx_size(NodeDraft *node) {
    output_set(node, 0, DTYPE(INT64), SHAPE_SCALAR);
    output_set_items(node, &(Items){1, {dim_of(shape_count(input_shape(node, 0)))}});
}

// ---- Reshape ----

// What is left of `input` for axis `open` of `target`. Axes of one name cancel.
static Dim open_dim(Shape input, const Items *target, int open) {
    uint64_t cancelled = 0;
    int64_t given = 1;
    for (int i = 0; i < target->count; i++) {
        int twin = 0;
        while (twin < input.rank &&
               ((cancelled >> twin & 1) || !dim_same(input.dims[twin], target->at[i]))) {
            twin++;
        }
        if (i != open && twin < input.rank) {
            cancelled |= 1ULL << twin;
        } else if (i != open) {
            given = size_multiply(given, target->at[i].size);
        }
    }
    int64_t available = input.rank < 0 ? NNL_UNKNOWN : 1;
    const Dim *unknown = nullptr;
    for (int i = 0; i < input.rank; i++) {
        if (!(cancelled >> i & 1) && input.dims[i].size < 0 && !unknown) {
            unknown = &input.dims[i];
        } else if (!(cancelled >> i & 1)) {
            available = size_multiply(available, input.dims[i].size);
        }
    }
    if (given <= 0 || available < 0 || available % given != 0 || (unknown && available != given)) {
        return dim_of(NNL_UNKNOWN);
    }
    return unknown ? *unknown : dim_of(available / given);
}

// For a target of which only some items are known.
static Shape reshape_partly(Arena *arena, Shape input, Items *target, bool zero_copies) {
    int open = -1;
    for (int i = 0; i < target->count; i++) {
        if (target->at[i].size == 0 && zero_copies) {
            target->at[i] = shape_dim(input, i);
        } else if (target->at[i].name == negative_item) {
            target->at[i] = dim_of(NNL_UNKNOWN);
            open = i;
        }
    }
    if (open >= 0) {
        target->at[open] = open_dim(input, target, open);
    }
    return shape_of_items(arena, target);
}

void onnx_reshape(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    bool zero_copies = !node_int(node, "allowzero", 0);
    Ints sizes = node_ints(node, "shape", 1);
    Items target = value_items(input_value(node, 1));
    Shape shape = reshape_partly(arena, input, &target, zero_copies);
    if (sizes.is_given && sizes.count >= 0) {
        Shape exact = shape_reshape(arena, input, sizes.at, sizes.count, zero_copies);
        shape = exact.rank < 0 ? exact : shape_merge(arena, exact, shape);
    }
    set_view(node, shape);
}

void onnx_flatten(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape shape = input_shape(node, 0);
    int64_t axis = node_int(node, "axis", 1);
    if (shape.rank < 0 || axis < -shape.rank || axis > shape.rank) {
        output_set_shape(node, shape_of_rank(arena, 2));
        return;
    }
    int cut = clamp_axis(axis, shape.rank);
    set_view(node, shape_flatten(arena, shape_flatten(arena, shape, cut, shape.rank), 0, cut));
}

// Runtimes disagree on whether an empty list means no axes or all.
void onnx_squeeze(NodeDraft *node) {
    Ints axes = node_ints(node, "axes", 1);
    Shape input = input_shape(node, 0);
    Shape shape =
        shape_squeeze(node_arena(node), input, axes.count != 0 ? axes.at : nullptr, axes.count);
    bool is_open = axes.is_given && axes.count == 0 && shape.rank != input.rank;
    set_view(node, is_open ? SHAPE_UNKNOWN : shape);
}

void onnx_unsqueeze(NodeDraft *node) {
    Ints axes = node_ints(node, "axes", 1);
    set_view(node, shape_unsqueeze(node_arena(node), input_shape(node, 0), axes.at,
                                   axes.is_given ? axes.count : -1));
}

void onnx_transpose(NodeDraft *node) {
    Ints order = node_ints(node, "perm", SIZE_MAX);
    Shape input = input_shape(node, 0);
    output_set_shape(node, order.is_given
                               ? shape_transpose(node_arena(node), input, order.at, order.count)
                               : shape_reversed(node_arena(node), input));
    // Exporters reorder the pairs of a padding so.
    if (input.rank == 2 && (!order.is_given || (order.count == 2 && order.at[0] == 1))) {
        Items all = value_items(input_value(node, 0));
        Items turned = {all.count};
        for (int i = 0; i < all.count; i++) {
            turned.at[i] =
                all.at[i % input.dims[0].size * input.dims[1].size + i / input.dims[0].size];
        }
        output_set_items(node, &turned);
    }
}

// ---- Growing ----

void onnx_expand(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Items sizes = value_items(input_value(node, 1));
    set_view(node, shape_broadcast(arena, input_shape(node, 0), shape_of_items(arena, &sizes)));
}

// In opset 1 it took a count and an axis.
void onnx_tile(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    Items times = value_items(input_value(node, 1));
    int64_t repeats[LIMIT_RANK];
    for (int i = 0; i < input.rank; i++) {
        bool is_listed = times.count == input.rank && node->inputs.count == 2;
        repeats[i] = is_listed ? times.at[i].size : NNL_UNKNOWN;
    }
    output_set_shape(node, shape_tile(node_arena(node), input, repeats, input.rank));
}

void onnx_pad(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    Ints pads = node_ints(node, "pads", 1);
    Ints axes = node_ints(node, nullptr, 3);
    int count = axes.is_given ? axes.count : input.rank;
    int64_t before[LIMIT_RANK] = {};
    int64_t after[LIMIT_RANK] = {};
    bool is_known = count >= 0 && pads.count == 2 * count;
    for (int i = 0; is_known && i < count; i++) {
        int axis = axis_index(axes.is_given ? axes.at[i] : i, input.rank);
        is_known = axis >= 0;
        if (is_known) {
            before[axis] = pads.at[i];
            after[axis] = pads.at[count + i];
        }
    }
    output_set_shape(node,
                     shape_pad(node_arena(node), input, before, after, is_known ? input.rank : -1));
}

// ---- Blocks ----

static Dim resized(Dim dim, int64_t times, int64_t parts) {
    int64_t size = size_multiply(dim.size, times);
    return dim_of(size >= 0 && parts > 0 && size % parts == 0 ? size / parts : NNL_UNKNOWN);
}

// Height and width grow by `up` and shrink by `down`, and the channels make up for it.
static void move_blocks(NodeDraft *node, int64_t up, int64_t down) {
    Shape input = input_shape(node, 0).rank == 4 ? input_shape(node, 0) : SHAPE_UNKNOWN;
    Dim dims[] = {shape_dim(input, 0),
                  resized(shape_dim(input, 1), size_multiply(down, down), size_multiply(up, up)),
                  resized(shape_dim(input, 2), up, down), resized(shape_dim(input, 3), up, down)};
    output_set_shape(node, shape_of_dims(node_arena(node), dims, COUNT_OF(dims)));
}

void onnx_depth_to_space(NodeDraft *node) {
    move_blocks(node, node_int(node, "blocksize", NNL_UNKNOWN), 1);
}

void onnx_space_to_depth(NodeDraft *node) {
    move_blocks(node, 1, node_int(node, "blocksize", NNL_UNKNOWN));
}
