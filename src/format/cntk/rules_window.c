// Convolution and pooling. CNTK slides over every axis, channels included, and multiplies the
// result by a count of maps; its per-axis lists may be shorter than the input's rank.
#include "format/cntk/rules.h"

enum { LAYOUT_HWC, LAYOUT_CHW };

typedef struct {
    const NodeDraft *node;
    Shape input;
    Shape kernel;     // may lack leading axes
    Shape maps;       // per axis
    int listed;       // a short list repeats its first item over this many of the last axes
    bool sums_others; // the axes that the kernel lacks are summed over, not kept
    bool transposed;
} Geometry;

// The list's item for the axis that is `back` places from the end, the last being 1.
static int64_t item_for(const Geometry *geometry, const char *name, int back, int64_t fallback) {
    const Attr *list = node_attr(geometry->node, name);
    int64_t count = attr_count(list);
    if (count == 0 || (back > count && back > geometry->listed)) {
        return fallback;
    }
    return attr_as_int(attr_at(list, back > count ? 0 : count - back), NNL_UNKNOWN);
}

static void set_axis(const Geometry *geometry, Window *window, int axis) {
    const NodeDraft *node = geometry->node;
    int back = window->rank - axis;
    int64_t beyond = geometry->sums_others ? geometry->input.dims[axis].size : 1;
    int64_t kernel =
        back > geometry->kernel.rank ? beyond : shape_dim(geometry->kernel, -back).size;
    if (axis == 0 && !geometry->transposed) {
        kernel = size_multiply(kernel, node_int(node, "groups", 1));
    }
    window->kernel[axis] = kernel;
    window->strides[axis] = item_for(geometry, "strides", back, beyond < 0 ? 1 : beyond);
    window->dilations[axis] = geometry->transposed ? 1 : item_for(geometry, "dilation", back, 1);
    if (item_for(geometry, "autoPadding", back, false)) {
        window->pads_begin[axis] = size_multiply(kernel - 1, window->dilations[axis]);
    } else {
        window->pads_begin[axis] = item_for(geometry, "lowerPad", back, 0);
        window->pads_end[axis] = item_for(geometry, "upperPad", back, 0);
    }
    // Unlike Window.round_up, this keeps a last window that lies wholly in the padding.
    if (node_flag(node, "ceilOutDim", false) && window->strides[axis] > 1) {
        window->pads_end[axis] = size_add(window->pads_end[axis], window->strides[axis] - 1);
    }
}

static Shape slide(const Geometry *geometry) {
    Arena *arena = node_arena(geometry->node);
    Window window = {.rank = geometry->input.rank, .no_batch = true};
    Shape maps = cntk_padded(arena, geometry->maps, window.rank);
    if (window.rank < 0 || window.rank > MAX_SPATIAL || maps.rank != window.rank ||
        geometry->kernel.rank < 0 || geometry->kernel.rank > window.rank) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[1 + MAX_SPATIAL] = {dim_of(1)}; // a stand-in for the channels
    for (int axis = 0; axis < window.rank; axis++) {
        set_axis(geometry, &window, axis);
        int64_t size = geometry->input.dims[axis].size, count = maps.dims[axis].size;
        bool divides = size >= 0 && count > 0 && size % count == 0;
        dims[1 + axis] = dim_of(!geometry->transposed ? size
                                : divides             ? size / count
                                                      : NNL_UNKNOWN);
    }
    Shape shape = (geometry->transposed ? shape_window_transposed : shape_window)(
        arena, &window, (Shape){1 + window.rank, dims}, dims[0]);
    for (int axis = 0; axis < window.rank; axis++) {
        int64_t count = geometry->transposed ? 1 : maps.dims[axis].size;
        dims[axis] = dim_of(size_multiply(shape_dim(shape, 1 + axis).size, count));
    }
    return shape_of_dims(arena, dims, window.rank);
}

// The maps of a convolution lie along the first axes.
static Shape maps_per_axis(Arena *arena, Shape maps, int rank) {
    Shape ones = cntk_padded(arena, SHAPE_SCALAR, rank - maps.rank);
    return maps.rank < 0 ? maps : shape_splice(arena, ones, 0, 0, maps.dims, maps.rank);
}

static bool has_channels_last(const NodeDraft *node) {
    return node_int(node, "imageLayout", LAYOUT_CHW) == LAYOUT_HWC;
}

static Shape channels_to_front(Arena *arena, Shape image) {
    return shape_transpose(arena, image, (int64_t[]){2, 0, 1}, 3);
}

static Shape channels_to_back(Arena *arena, Shape image) {
    return shape_transpose(arena, image, (int64_t[]){1, 2, 0}, 3);
}

// Version 1 records the kernel's shape; in version 2 the weights are [maps..., kernel...].
static Geometry convolution_geometry(const NodeDraft *node) {
    Arena *arena = node_arena(node);
    Geometry geometry = {
        node,          input_shape(node, 1), SHAPE_UNKNOWN,
        SHAPE_UNKNOWN, .sums_others = true,  .transposed = node_flag(node, "transpose", false)};
    Shape weights = input_shape(node, 0);
    if (node_attr(node, "mapCount")) {
        geometry.kernel = cntk_shape(arena, node_attr(node, "kernelShape"));
        geometry.maps = cntk_shape(arena, node_attr(node, "mapCount"));
    } else if (geometry.input.rank > 0 && weights.rank >= geometry.input.rank) {
        geometry.maps = (Shape){weights.rank - geometry.input.rank, weights.dims};
        geometry.kernel = (Shape){geometry.input.rank, weights.dims + geometry.maps.rank};
    }
    if (node_flag(node, "convolution2D", false) && has_channels_last(node)) {
        geometry.input = channels_to_front(arena, geometry.input);
    }
    geometry.maps = maps_per_axis(arena, geometry.maps, geometry.input.rank);
    geometry.listed = geometry.kernel.rank - geometry.transposed;
    return geometry;
}

void cntk_convolution(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Geometry geometry = convolution_geometry(node);
    Shape stated = cntk_shape(arena, node_attr(node, "outputShape"));
    bool is_stated = geometry.transposed && stated.rank > 0 && shape_count(stated) != 0;
    Shape shape = is_stated ? stated : slide(&geometry);
    cntk_result(node, has_channels_last(node) ? channels_to_back(arena, shape) : shape);

    int64_t terms = shape_count(geometry.kernel);
    for (int axis = 0; axis < geometry.input.rank - geometry.kernel.rank; axis++) {
        terms = size_multiply(terms, shape_dim(geometry.input, axis).size);
    }
    node->macs = size_multiply(shape_count(geometry.transposed ? geometry.input : shape), terms);
}

void cntk_pooling(NodeDraft *node) {
    Arena *arena = node_arena(node);
    const Attr *window = node_attr(node, "poolingWindowShape");
    Geometry geometry = {node, input_shape(node, 0),
                         cntk_shape(arena, window ? window : node_attr(node, "kernelShape")),
                         SHAPE_SCALAR};
    if (has_channels_last(node)) {
        geometry.input = channels_to_front(arena, geometry.input);
    }
    geometry.listed = geometry.kernel.rank;
    Shape shape = slide(&geometry);
    if (window && geometry.kernel.rank < 0 && geometry.input.rank > 0) { // global pooling
        shape = maps_per_axis(arena, (Shape){1, geometry.input.dims}, geometry.input.rank);
    }
    cntk_result(node, has_channels_last(node) ? channels_to_back(arena, shape) : shape);
}

void cntk_roi_pooling(NodeDraft *node) {
    Shape area = cntk_shape(node_arena(node), node_attr(node, "roiOutputShape"));
    cntk_result(node, SHAPE(node_arena(node), shape_dim(input_shape(node, 1), -2).size,
                            shape_dim(input_shape(node, 0), -3).size, shape_dim(area, -2).size,
                            shape_dim(area, -1).size));
}
