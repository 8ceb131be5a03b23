#include "rule/rule.h"

// A bound as Python resolves it, within [low, high].
static int64_t resolve(int64_t bound, int64_t size, int64_t low, int64_t high) {
    bound += bound < 0 ? size : 0;
    return bound < low ? low : bound > high ? high : bound;
}

Dim dim_slice(Dim dim, IndexItem range) {
    int64_t step = range.step == 0 ? 1 : range.step;
    if (range.kind == INDEX_UNKNOWN_RANGE) {
        return dim_of(NNL_UNKNOWN);
    }
    if (dim.size < 0) {
        bool whole = step == 1 && (!range.has_begin || range.begin == 0) &&
                     (!range.has_end || range.end >= INT32_MAX);
        return whole ? dim : dim_of(NNL_UNKNOWN);
    }
    int64_t low = step > 0 ? 0 : -1;
    int64_t high = dim.size + low;
    int64_t begin = range.has_begin ? resolve(range.begin, dim.size, low, high)
                    : step > 0      ? low
                                    : high;
    int64_t end = range.has_end ? resolve(range.end, dim.size, low, high) : step > 0 ? high : low;
    int64_t span = step > 0 ? end - begin : begin - end;
    int64_t steps = span > 0 ? (span - 1) / step : 0;
    return dim_of(span > 0 ? (steps < 0 ? -steps : steps) + 1 : 0);
}

Shape shape_index(Arena *arena, Shape input, const IndexItem *items, int count) {
    int unindexed = input.rank;
    for (int i = 0; i < count; i++) {
        unindexed -= items[i].kind != INDEX_NEW_AXIS && items[i].kind != INDEX_ELLIPSIS;
    }
    if (unindexed < 0 || count < 0 || count > LIMIT_RANK) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[2 * LIMIT_RANK];
    int rank = 0;
    int axis = 0;
    for (int i = 0; i <= count; i++) {
        if (i == count || items[i].kind == INDEX_ELLIPSIS) {
            for (; unindexed > 0; unindexed--) {
                dims[rank++] = input.dims[axis++];
            }
        } else if (items[i].kind == INDEX_NEW_AXIS) {
            dims[rank++] = dim_of(1);
        } else if (items[i].kind == INDEX_SINGLE) {
            axis++;
        } else {
            dims[rank++] = dim_slice(input.dims[axis++], items[i]);
        }
    }
    return shape_of_dims(arena, dims, rank);
}

Shape shape_strided_slice(Arena *arena, Shape input, const StridedSlice *slice) {
    IndexItem items[LIMIT_RANK];
    for (int i = 0; i < slice->count && i < LIMIT_RANK; i++) {
        uint64_t bit = 1ULL << i;
        items[i] = (IndexItem){.kind = slice->ellipsis_mask & bit      ? INDEX_ELLIPSIS
                                       : slice->new_axis_mask & bit    ? INDEX_NEW_AXIS
                                       : slice->shrink_axis_mask & bit ? INDEX_SINGLE
                                                                       : INDEX_RANGE,
                               .has_begin = !(slice->begin_mask & bit),
                               .has_end = !(slice->end_mask & bit),
                               .begin = slice->begin[i],
                               .end = slice->end[i],
                               .step = slice->strides[i]};
    }
    return slice->count > LIMIT_RANK ? SHAPE_UNKNOWN
                                     : shape_index(arena, input, items, slice->count);
}
