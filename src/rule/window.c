#include "rule/rule.h"

// Wide enough that no arithmetic on a file's 64-bit numbers overflows.
typedef __int128_t Wide;

static Dim dim_of_wide(Wide size) {
    return dim_of(size < 0 || size > INT64_MAX ? NNL_UNKNOWN : (int64_t)size);
}

static Wide or_one(int64_t step) {
    return step == 0 ? 1 : step;
}

// How much of the input one window covers.
static Wide reach(const Window *window, int axis) {
    return ((Wide)window->kernel[axis] - 1) * or_one(window->dilations[axis]) + 1;
}

static bool is_sound(const Window *window, int axis) {
    return window->strides[axis] >= 0 && window->dilations[axis] >= 0 &&
           (window->kernel[axis] > 0 || window->padding == PAD_SAME);
}

static Dim slide(const Window *window, int axis, Dim input) {
    Wide stride = or_one(window->strides[axis]);
    Wide padding = (Wide)window->pads_begin[axis] + window->pads_end[axis];
    if (stride == 1 && (window->padding == PAD_SAME || padding == reach(window, axis) - 1)) {
        return input; // with its name
    }
    if (input.size < 0) {
        return dim_of(NNL_UNKNOWN);
    }
    if (window->padding == PAD_SAME) {
        return dim_of_wide((input.size + stride - 1) / stride);
    }
    Wide room = input.size + padding - reach(window, axis) + (window->round_up ? stride - 1 : 0);
    if (room < 0) {
        return dim_of(NNL_UNKNOWN);
    }
    Wide last = room / stride;
    bool starts_in_end_padding = last * stride >= (Wide)input.size + window->pads_begin[axis];
    return dim_of_wide(last + !(window->round_up && starts_in_end_padding));
}

static Dim spread(const Window *window, int axis, Dim input) {
    Wide stride = or_one(window->strides[axis]);
    if (input.size < 0) {
        return dim_of(NNL_UNKNOWN);
    }
    if (window->padding == PAD_SAME) {
        return dim_of_wide(input.size * stride);
    }
    return dim_of_wide(((Wide)input.size - 1) * stride + reach(window, axis) +
                       window->output_padding[axis] - window->pads_begin[axis] -
                       window->pads_end[axis]);
}

Dim window_channels(const Window *window, Shape shape) {
    return shape_dim(shape, window->channels_last ? -1 : window->no_batch ? 0 : 1);
}

static Shape apply(Arena *arena, const Window *window, Shape input, Dim channels,
                   Dim (*resize)(const Window *, int, Dim)) {
    if (window->rank < 0 || window->rank > MAX_SPATIAL) {
        return SHAPE_UNKNOWN;
    }
    int batch = !window->no_batch;
    int rank = batch + window->rank + 1;
    if (input.rank >= 0 && input.rank != rank) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[MAX_SPATIAL + 2] = {shape_dim(input, 0)};
    int first = batch + !window->channels_last;
    for (int axis = 0; axis < window->rank; axis++) {
        dims[first + axis] = is_sound(window, axis)
                                 ? resize(window, axis, shape_dim(input, first + axis))
                                 : dim_of(NNL_UNKNOWN);
    }
    dims[window->channels_last ? rank - 1 : batch] = channels;
    return shape_of_dims(arena, dims, rank);
}

Shape shape_window(Arena *arena, const Window *window, Shape input, Dim channels) {
    return apply(arena, window, input, channels, slide);
}

Shape shape_window_transposed(Arena *arena, const Window *window, Shape input, Dim channels) {
    return apply(arena, window, input, channels, spread);
}

Shape shape_global_pool(Arena *arena, Shape input, bool channels_last, bool keep_dims) {
    int64_t axes[LIMIT_RANK];
    for (int i = 0; i < input.rank - 2; i++) {
        axes[i] = i + (channels_last ? 1 : 2);
    }
    return input.rank < 2 ? SHAPE_UNKNOWN
                          : shape_reduce(arena, input, axes, input.rank - 2, keep_dims);
}
