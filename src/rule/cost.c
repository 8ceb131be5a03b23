#include "rule/rule.h"

static int64_t count_without(Shape shape, int skipped_axis) {
    int64_t count = shape.rank < 0 ? NNL_UNKNOWN : 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        bool is_open_batch = axis == 0 && shape.dims[0].size < 0;
        if (axis != skipped_axis && !is_open_batch) {
            count = size_multiply(count, shape.dims[axis].size);
        }
    }
    return count;
}

int64_t macs_per_position(Shape shape, int64_t feature_axis, int64_t weights) {
    int axis = axis_index(feature_axis, shape.rank);
    return axis < 0 ? NNL_UNKNOWN : size_multiply(count_without(shape, axis), weights);
}

int64_t macs_per_element(Shape output, int64_t terms) {
    return size_multiply(count_without(output, -1), terms);
}

int64_t macs_attention(Shape query, Shape key, Shape value) {
    int64_t per_key = size_add(shape_dim(query, -1).size, shape_dim(value, -1).size);
    return macs_per_position(query, -1, size_multiply(shape_dim(key, -2).size, per_key));
}
