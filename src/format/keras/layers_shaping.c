// Layers that move values without computing.
#include "format/keras/rules.h"

static void rule_flatten(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    passes(node, input.rank < 0 ? shape_of_rank(node_arena(node), 2)
                                : shape_flatten(node_arena(node), input, 1, input.rank));
}

// A setting that lists all axes but the batch, after a 0 for that.
static int after_batch(const NodeDraft *node, const char *name, int64_t out[LIMIT_RANK]) {
    out[0] = 0;
    int count = attr_as_ints(setting(node, name), out + 1, LIMIT_RANK - 1);
    return count < 0 ? count : count + 1;
}

static void rule_reshape(NodeDraft *node) {
    int64_t target[LIMIT_RANK];
    int count = after_batch(node, "target_shape", target);
    passes(node, shape_reshape(node_arena(node), input_shape(node, 0), target, count, true));
}

static void rule_permute(NodeDraft *node) {
    int64_t order[LIMIT_RANK];
    int count = after_batch(node, "dims", order);
    passes(node, shape_transpose(node_arena(node), input_shape(node, 0), order, count));
}

static void rule_repeat_vector(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    passes(node, SHAPE(node_arena(node), shape_dim(input, 0).size, setting_size(node, "n"),
                       shape_dim(input, 1).size));
}

// The input with the rank that the class requires.
static Shape spatial_input(const NodeDraft *node) {
    return shape_merge(node_arena(node), input_shape(node, 0),
                       shape_of_rank(node_arena(node), spatial_rank(node) + 2));
}

static int64_t spatial_size(const NodeDraft *node, int axis) {
    return shape_dim(input_shape(node, 0), axis + (channels_last(node) ? 1 : 2)).size;
}

// Margins are one number, one for each axis, a pair for each axis, or those pairs run together.
static int64_t margins_of(const Attr *margins, int rank, int axis) {
    int64_t flat[2 * MAX_SPATIAL];
    int count = attr_as_ints(margins, flat, 2 * rank);
    if (count == 2 * rank) {
        return size_add(flat[2 * axis], flat[2 * axis + 1]);
    }
    if (count == 1 || count == rank) {
        return size_multiply(2, flat[count == 1 ? 0 : axis]);
    }
    count = attr_as_ints(attr_at(margins, (size_t)axis), flat, 2);
    return count < 1 ? NNL_UNKNOWN : size_add(flat[0], flat[count - 1]);
}

static void rule_margins(NodeDraft *node) {
    bool crops = node_attr(node, "cropping");
    const Attr *margins = node_attr(node, crops ? "cropping" : "padding");
    int rank = spatial_rank(node);
    int64_t sizes[MAX_SPATIAL];
    for (int axis = 0; axis < rank; axis++) {
        int64_t size = spatial_size(node, axis);
        int64_t change = margins_of(margins, rank, axis);
        sizes[axis] = crops && size >= 0 && change >= 0 ? size - change : size_add(size, change);
    }
    passes(node, with_spatial(node, spatial_input(node), sizes, rank));
}

static void rule_upsampling(NodeDraft *node) {
    int rank = spatial_rank(node);
    int64_t sizes[MAX_SPATIAL];
    bool is_known = setting_per_axis(node, "size", sizes, rank);
    for (int axis = 0; axis < rank; axis++) {
        sizes[axis] = is_known ? size_multiply(sizes[axis], spatial_size(node, axis)) : NNL_UNKNOWN;
    }
    passes(node, with_spatial(node, spatial_input(node), sizes, rank));
}

static const Operator layers[] = {
    LAYER("Flatten", SHAPE, nullptr, rule_flatten, "Joins all axes but the batch into one.",
          nullptr),
    LAYER("Reshape", SHAPE, nullptr, rule_reshape, "Gives each sample another shape.", nullptr),
    LAYER("Permute", SHAPE, nullptr, rule_permute, "Reorders the axes of each sample.", nullptr),
    LAYER("RepeatVector", SHAPE, nullptr, rule_repeat_vector, "Repeats a vector as a sequence.",
          nullptr),
    LAYER("ZeroPadding1D ZeroPadding2D ZeroPadding3D", SHAPE, nullptr, rule_margins,
          "Adds zeros around the edges.", nullptr),
    LAYER("Cropping1D Cropping2D Cropping3D", SHAPE, nullptr, rule_margins, "Cuts off the edges.",
          nullptr),
    LAYER("UpSampling1D UpSampling2D UpSampling3D", SHAPE, nullptr, rule_upsampling,
          "Enlarges by a whole factor.", "interpolation=nearest"),
};
OPERATOR_TABLE(keras_shaping_layers, layers);
