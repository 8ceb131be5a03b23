// Operators that join, cut and pick.
#include "format/onnx/rules.h"

void onnx_concat(NodeDraft *node) {
    size_t count = node_info(node)->listed_inputs;
    Shape shape = shape_concat(node_arena(node), input_shapes(node, 0, count), count,
                               node_int(node, "axis", 1));
    output_set_shape(node, shape);
    if (shape.rank != 1 || shape.dims[0].size < 0 || shape.dims[0].size > LIMIT_RANK) {
        return;
    }
    Items joined = {};
    for (size_t i = 0; i < count; i++) {
        Items part = value_items(input_value(node, i));
        for (int k = 0; k < part.count && joined.count < LIMIT_RANK; k++) {
            joined.at[joined.count++] = part.at[k];
        }
    }
    output_set_items(node, &joined);
}

// Without a list the parts are equal, but that the last may be smaller.
static int64_t part_size(const NodeDraft *node, const Ints *sizes, int64_t whole, size_t index) {
    int64_t parts = (int64_t)node->outputs.count;
    if (sizes->is_given) {
        return sizes->count == parts ? sizes->at[index] : NNL_UNKNOWN;
    }
    if (whole < 0 || (whole % parts != 0 && !node_attr(node, "num_outputs"))) {
        return NNL_UNKNOWN;
    }
    int64_t each = whole / parts + (whole % parts != 0);
    int64_t before_last = size_multiply(each, parts - 1);
    if (before_last < 0 || before_last > whole) {
        return NNL_UNKNOWN;
    }
    return (int64_t)index < parts - 1 ? each : whole - before_last;
}

void onnx_split(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t axis = node_int(node, "axis", 0);
    Ints sizes = node_ints(node, "split", 1);
    for (size_t i = 0; i < node->outputs.count; i++) {
        Dim dim = dim_of(part_size(node, &sizes, shape_dim(input, axis).size, i));
        output_set(node, i, input_dtype(node, 0),
                   shape_with_dim(node_arena(node), input, axis, dim));
    }
}

// ---- Slice ----

static Items slice_bounds(const NodeDraft *node, const char *name, size_t input) {
    Ints listed = node_ints(node, name, SIZE_MAX);
    if (!listed.is_given) {
        return value_items(input_value(node, input));
    }
    Items items = {listed.count <= LIMIT_RANK ? listed.count : -1};
    for (int i = 0; i < items.count; i++) {
        items.at[i] = item_of(listed.at[i]);
    }
    return items;
}

static IndexItem slice_range(Dim dim, Dim start, Dim end, Dim step) {
    // Going backwards from before the first element, ONNX takes that element and NumPy does not.
    if (!item_is_known(start) || !item_is_known(end) || !item_is_known(step) || step.size == 0 ||
        (step.size < 0 && start.size < -dim.size)) {
        return (IndexItem){INDEX_UNKNOWN_RANGE};
    }
    return (IndexItem){INDEX_RANGE, true, true, start.size, end.size, step.size};
}

// Along the first axis.
static void slice_items(NodeDraft *node, IndexItem range) {
    Items all = value_items(input_value(node, 0));
    int64_t rows = shape_dim(input_shape(node, 0), 0).size;
    if (all.count <= 0 || rows <= 0) {
        return;
    }
    int64_t width = all.count / rows;
    int64_t count = dim_slice(dim_of(rows), range).size * width;
    int64_t first = range.begin + (range.begin < 0 ? rows : 0);
    first = first < 0 ? 0 : first >= rows ? rows - 1 : first;
    Items taken = {};
    for (int i = 0; i < count; i++) {
        taken.at[taken.count++] = all.at[(first + i / width * range.step) * width + i % width];
    }
    output_set_items(node, &taken);
}

void onnx_slice(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    Items starts = slice_bounds(node, "starts", 1);
    Items ends = slice_bounds(node, "ends", 2);
    Items steps = value_items(input_value(node, 4));
    Ints axes = node_ints(node, "axes", 3);
    if (starts.count < 0 || ends.count != starts.count ||
        (axes.is_given && axes.count != starts.count) ||
        (input_value(node, 4) && steps.count != starts.count)) {
        output_set_shape(node, shape_of_rank(arena, input.rank));
        return;
    }
    Shape shape = input;
    IndexItem range = {INDEX_UNKNOWN_RANGE};
    for (int i = 0; i < starts.count; i++) {
        int64_t axis = axes.is_given ? axes.at[i] : i;
        Dim dim = shape_dim(input, axis);
        range =
            slice_range(dim, starts.at[i], ends.at[i], steps.count > i ? steps.at[i] : item_of(1));
        shape = shape_with_dim(arena, shape, axis, dim_slice(dim, range));
    }
    output_set_shape(node, shape);
    if (starts.count == 1 && (!axes.is_given || axis_index(axes.at[0], input.rank) == 0)) {
        slice_items(node, range);
    }
}

// ---- Picking ----

static void gather_items(NodeDraft *node) {
    Items all = value_items(input_value(node, 0));
    Items picked = all.count > 0 ? value_items(input_value(node, 1)) : all;
    for (int i = 0; i < picked.count; i++) {
        int at = item_is_known(picked.at[i]) ? axis_index(picked.at[i].size, all.count) : -1;
        picked.at[i] = at < 0 ? dim_of(NNL_UNKNOWN) : all.at[at];
    }
    output_set_items(node, &picked);
}

void onnx_gather(NodeDraft *node) {
    output_set_shape(node, shape_gather(node_arena(node), input_shape(node, 0),
                                        input_shape(node, 1), node_int(node, "axis", 0), 0));
    if (input_shape(node, 0).rank == 1) {
        gather_items(node);
    }
}

void onnx_gather_elements(NodeDraft *node) {
    output_set_shape(node, input_shape(node, 1));
}

void onnx_gather_nd(NodeDraft *node) {
    Shape data = input_shape(node, 0);
    Shape indices = input_shape(node, 1);
    int64_t indexed = size_add(node_int(node, "batch_dims", 0), shape_dim(indices, -1).size);
    output_set_shape(node, indexed >= 0 && indexed <= data.rank
                               ? shape_splice(node_arena(node), data, 0, (int)indexed, indices.dims,
                                              indices.rank - 1)
                               : SHAPE_UNKNOWN);
}

void onnx_one_hot(NodeDraft *node) {
    Shape indices = input_shape(node, 0);
    Ints depth = node_ints(node, nullptr, 1);
    Dim dim = dim_of(depth.count == 1 ? depth.at[0] : NNL_UNKNOWN);
    int64_t axis = node_int(node, "axis", -1);
    output_set(node, 0, input_dtype(node, 2), shape_insert(node_arena(node), indices, axis, dim));
}
