// Operations that move elements.
#include "format/cntk/rules.h"

// The attribute `name`Vec, or else the single `name`.
static int attr_vector(const NodeDraft *node, const char *name, int64_t out[LIMIT_RANK]) {
    char plural[32];
    snprintf(plural, sizeof plural, "%sVec", name);
    const Attr *list = node_attr(node, plural);
    return attr_as_ints(list ? list : node_attr(node, name), out, LIMIT_RANK);
}

static int bound_index(const Attr *bound, int rank, int absent) {
    if (!bound || attr_string_is(bound, AXIS_END)) {
        return bound ? rank : absent;
    }
    int64_t position = attr_as_int(bound, INT64_MAX);
    return position == rank ? rank : axis_index(position, rank);
}

void cntk_reshape(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    int64_t target[LIMIT_RANK];
    int count = attr_as_ints(node_attr(node, "newShape"), target, LIMIT_RANK);
    int begin = bound_index(node_attr(node, "beginAxis"), input.rank, 0);
    int end = bound_index(node_attr(node, "endAxis"), input.rank, input.rank);
    Shape shape = SHAPE_UNKNOWN;
    if (begin >= 0 && begin <= end) {
        Shape part = {end - begin, end > begin ? input.dims + begin : nullptr};
        part = shape_reshape(arena, part, target, count, false);
        shape = shape_splice(arena, input, begin, end, part.dims, part.rank);
    }
    cntk_result(node, shape);
}

// The rank that has this axis, which may lie in front of all that there are.
static int64_t rank_with_axis(int rank, int64_t axis) {
    return axis < -LIMIT_RANK ? LIMIT_RANK + 1 : -axis > rank ? -axis : rank;
}

void cntk_transpose(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    int64_t order[LIMIT_RANK];
    int count = attr_as_ints(node_attr(node, "axisVec"), order, LIMIT_RANK);
    if (count >= 0) {
        cntk_result(node, shape_transpose(arena, input, order, count));
        return;
    }
    int64_t a = node_int(node, "axis1", LIMIT_RANK);
    int64_t b = node_int(node, "axis2", LIMIT_RANK);
    a -= a >= 0 && a < input.rank ? input.rank : 0;
    b -= b >= 0 && b < input.rank ? input.rank : 0;
    input = cntk_padded(arena, input, rank_with_axis(input.rank, a < b ? a : b));
    Shape half = shape_with_dim(arena, input, a, shape_dim(input, b));
    cntk_result(node, shape_with_dim(arena, half, b, shape_dim(input, a)));
}

void cntk_slice(NodeDraft *node) {
    int64_t axes[LIMIT_RANK], begins[LIMIT_RANK], ends[LIMIT_RANK], steps[LIMIT_RANK];
    int count = attr_vector(node, "axis", axes);
    bool stepped = attr_vector(node, "sliceStrides", steps) == count;
    bool sound = count >= 0 && attr_vector(node, "beginIndex", begins) == count &&
                 attr_vector(node, "endIndex", ends) == count;
    Shape shape = sound ? input_shape(node, 0) : SHAPE_UNKNOWN;
    for (int i = 0; sound && i < count; i++) {
        // A negative step reverses the same range.
        int64_t step = !stepped || steps[i] == INT64_MIN ? 1 : steps[i] < 0 ? -steps[i] : steps[i];
        IndexItem range = {INDEX_RANGE, true, ends[i] != 0, begins[i], ends[i], step};
        Dim dim = shape_dim(shape, axes[i]);
        // CNTK refuses a range that does not fit, so an open size holds all of it.
        dim = dim.size < 0 && begins[i] >= 0 && ends[i] > 0 ? dim_of(ends[i]) : dim;
        shape = shape_with_dim(node_arena(node), shape, axes[i], dim_slice(dim, range));
    }
    cntk_result(node, shape);
}

// A concatenation that broadcasts the other axes, and may add its own.
void cntk_splice(NodeDraft *node) {
    Arena *arena = node_arena(node);
    int rank = 0;
    for (size_t i = 0; i < node->inputs.count; i++) {
        rank = input_shape(node, i).rank > rank ? input_shape(node, i).rank : rank;
    }
    const Attr *named = node_attr(node, "axis");
    int64_t axis = attr_string_is(named, AXIS_END) ? -rank - 1 : attr_as_int(named, LIMIT_RANK);
    Shape others = SHAPE_SCALAR;
    int64_t size = 0;
    for (size_t i = 0; i < node->inputs.count; i++) {
        Shape part = cntk_padded(arena, input_shape(node, i), rank_with_axis(rank, axis));
        size = size_add(size, shape_dim(part, axis).size);
        others = shape_broadcast(arena, others, shape_with_dim(arena, part, axis, dim_of(1)));
    }
    cntk_result(node, shape_with_dim(arena, others, axis, dim_of(size)));
}

void cntk_squeeze(NodeDraft *node) {
    const Attr *list = node_attr(node, "axisVec");
    int64_t axes[LIMIT_RANK];
    int count = list ? attr_as_ints(list, axes, LIMIT_RANK) : 0;
    cntk_result(
        node, shape_squeeze(node_arena(node), input_shape(node, 0), list ? axes : nullptr, count));
}

void cntk_pad(NodeDraft *node) {
    int64_t before[LIMIT_RANK], after[LIMIT_RANK];
    int count = attr_as_ints(node_attr(node, "paddingHead"), before, LIMIT_RANK);
    count = attr_as_ints(node_attr(node, "paddingFoot"), after, LIMIT_RANK) == count ? count : -1;
    cntk_result(node, shape_pad(node_arena(node), input_shape(node, 0), before, after, count));
}

void cntk_crop(NodeDraft *node) {
    Shape input = input_shape(node, 0), reference = input_shape(node, 1);
    Dim area[] = {shape_dim(reference, -2), shape_dim(reference, -1)};
    cntk_result(node, shape_splice(node_arena(node), input, input.rank - 2, input.rank, area, 2));
}

void cntk_one_hot(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t axis = node_int(node, "onehotAxis", INT64_MAX);
    Dim classes = dim_of(node_int(node, "numClass", NNL_UNKNOWN));
    cntk_result(node, shape_insert(node_arena(node), input, axis, classes));
}

void cntk_gather(NodeDraft *node) {
    cntk_result(node,
                shape_gather(node_arena(node), input_shape(node, 1), input_shape(node, 0), 0, 0));
}

// A stored source has no steps, so its first axis stands in for them.
void cntk_gather_packed(NodeDraft *node) {
    const ValueDraft *source = input_value(node, input_index(node, "source"));
    if (source) {
        cntk_result(node, shape_splice(node_arena(node), source->shape, 0,
                                       source->tensor != nullptr, nullptr, 0));
    }
}

void cntk_scatter_packed(NodeDraft *node) {
    cntk_result(node, input_shape(node, input_index(node, "source")));
}

void cntk_to_dynamic_axis(NodeDraft *node) {
    cntk_result(node, shape_splice(node_arena(node), input_shape(node, 0), 0, 1, nullptr, 0));
}

void cntk_from_dynamic_axis(NodeDraft *node) {
    Dim open = dim_of(NNL_UNKNOWN);
    cntk_result(node, shape_splice(node_arena(node), input_shape(node, 0), 0, 0, &open, 1));
    if (node->outputs.count > 1) {
        output_set(node, 1, input_dtype(node, 0), SHAPE(node_arena(node), NNL_UNKNOWN));
    }
}
