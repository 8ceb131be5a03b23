#include <stdckdint.h>

#include "rule/rule.h"

int axis_index(int64_t axis, int rank) {
    return axis >= -rank && axis < rank ? (int)(axis < 0 ? axis + rank : axis) : -1;
}

Shape shape_of_rank(Arena *arena, int64_t rank) {
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < LIMIT_RANK; i++) {
        dims[i] = dim_of(NNL_UNKNOWN);
    }
    return shape_of_dims(arena, dims, rank);
}

static Dim dim_merge(Dim a, Dim b) {
    return a.size < 0 && (b.size >= 0 || !a.name) ? b : a;
}

static bool dim_identical(Dim a, Dim b) {
    return a.size == b.size && (a.size >= 0 || a.name == b.name || str_is(str(a.name), b.name));
}

// Shapes are shared wherever nothing changes, which is at most nodes.
static Shape keep_or_copy(Arena *arena, Shape old, const Dim *dims, int rank) {
    bool same = rank == old.rank;
    for (int i = 0; same && i < rank; i++) {
        same = dim_identical(old.dims[i], dims[i]);
    }
    return same ? old : shape_of_dims(arena, dims, rank);
}

Shape shape_merge(Arena *arena, Shape a, Shape b) {
    if (a.rank < 0 || b.rank < 0 || !shape_compatible(a, b)) {
        return a.rank < 0 ? b : a;
    }
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < a.rank; i++) {
        dims[i] = dim_merge(a.dims[i], b.dims[i]);
    }
    return keep_or_copy(arena, a, dims, a.rank);
}

bool dim_same(Dim a, Dim b) {
    return (a.size >= 0 || a.name) && dim_identical(a, b);
}

Shape shape_either(Arena *arena, Shape a, Shape b) {
    if (a.rank < 0 || a.rank != b.rank) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < a.rank; i++) {
        dims[i] = dim_identical(a.dims[i], b.dims[i]) ? a.dims[i] : dim_of(NNL_UNKNOWN);
    }
    return keep_or_copy(arena, a, dims, a.rank);
}

bool dim_broadcast(Dim a, Dim b, Dim *out) {
    if (a.size == 1 || b.size == 1) {
        *out = a.size == 1 ? b : a;
    } else if (a.size < 0 && b.size < 0) {
        *out = dim_identical(a, b) ? a : dim_of(NNL_UNKNOWN); // either may turn out to be 1
    } else {
        *out = a.size >= 0 ? a : b;
        return a.size < 0 || b.size < 0 || a.size == b.size;
    }
    return true;
}

Shape shape_broadcast(Arena *arena, Shape a, Shape b) {
    if (a.rank < 0 || b.rank < 0) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    int rank = a.rank > b.rank ? a.rank : b.rank;
    for (int back = 1; back <= rank; back++) {
        if (!dim_broadcast(back <= a.rank ? a.dims[a.rank - back] : dim_of(1),
                           back <= b.rank ? b.dims[b.rank - back] : dim_of(1),
                           &dims[rank - back])) {
            return SHAPE_UNKNOWN;
        }
    }
    return keep_or_copy(arena, a, dims, rank);
}

Shape shape_splice(Arena *arena, Shape shape, int begin, int end, const Dim *dims, int count) {
    if (begin < 0 || end < begin || end > shape.rank || count < 0 ||
        count > LIMIT_RANK - (shape.rank - (end - begin))) {
        return SHAPE_UNKNOWN;
    }
    Dim result[LIMIT_RANK];
    int rank = shape.rank - (end - begin) + count;
    for (int i = 0; i < rank; i++) {
        result[i] = i < begin           ? shape.dims[i]
                    : i < begin + count ? dims[i - begin]
                                        : shape.dims[i - begin - count + end];
    }
    return keep_or_copy(arena, shape, result, rank);
}

Shape shape_with_dim(Arena *arena, Shape shape, int64_t axis, Dim dim) {
    int at = axis_index(axis, shape.rank);
    return shape_splice(arena, shape, at, at + 1, &dim, 1);
}

Shape shape_insert(Arena *arena, Shape shape, int64_t axis, Dim dim) {
    int at = axis_index(axis, shape.rank + 1);
    return shape_splice(arena, shape, at, at, &dim, 1);
}

Shape shape_flatten(Arena *arena, Shape shape, int begin, int end) {
    if (begin < 0 || end < begin || end > shape.rank) {
        return SHAPE_UNKNOWN;
    }
    Dim dim = dim_of(1);
    for (int i = begin; i < end; i++) {
        dim = i == begin ? shape.dims[i] : dim_of(size_multiply(dim.size, shape.dims[i].size));
    }
    return shape_splice(arena, shape, begin, end, &dim, 1);
}

Shape shape_reshape(Arena *arena, Shape input, const int64_t *target, int count, bool zero_copies) {
    if (count < 0 || count > LIMIT_RANK) {
        return SHAPE_UNKNOWN;
    }
    // Copied axes cancel on both sides, so an open batch does not hide what is left.
    Dim dims[LIMIT_RANK];
    int open = -1;
    int64_t given = 1;
    for (int i = 0; i < count; i++) {
        bool copies = zero_copies && target[i] == 0;
        if (target[i] < -1 || (target[i] == -1 && open >= 0) ||
            (copies && input.rank >= 0 && i >= input.rank)) {
            return SHAPE_UNKNOWN;
        }
        dims[i] = copies ? shape_dim(input, i) : dim_of(target[i]);
        open = target[i] == -1 ? i : open;
        given = copies || target[i] == -1 ? given : size_multiply(given, target[i]);
    }
    int64_t available = input.rank < 0 ? NNL_UNKNOWN : 1;
    for (int i = 0; i < input.rank; i++) {
        bool copied = zero_copies && i < count && target[i] == 0;
        available = copied ? available : size_multiply(available, input.dims[i].size);
    }
    if (available >= 0 && given > 0) {
        if (open >= 0 ? available % given != 0 : available != given) {
            return SHAPE_UNKNOWN;
        }
        if (open >= 0) {
            dims[open] = dim_of(available / given);
        }
    }
    return shape_of_dims(arena, dims, count);
}

// One bit for each of the axes. False if one is out of range.
static bool axis_set(const int64_t *axes, int count, int rank, uint64_t *set) {
    *set = 0;
    for (int i = 0; i < count; i++) {
        int axis = axis_index(axes[i], rank);
        if (axis < 0) {
            return false;
        }
        *set |= 1ULL << axis;
    }
    return true;
}

Shape shape_transpose(Arena *arena, Shape input, const int64_t *permutation, int count) {
    uint64_t set;
    if (count < 0 || count > LIMIT_RANK || (input.rank >= 0 && input.rank != count) ||
        !axis_set(permutation, count, count, &set) || __builtin_popcountll(set) != count) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < count; i++) {
        dims[i] = shape_dim(input, permutation[i]);
    }
    return shape_of_dims(arena, dims, count);
}

// What the inputs, which agree apart from one axis if it is given, say together.
static Shape shape_in_common(Arena *arena, const Shape *inputs, size_t count,
                             const int64_t *apart) {
    Dim dims[LIMIT_RANK];
    Shape common = {NNL_UNKNOWN, dims};
    for (const Shape *input = inputs; input < inputs + count; input++) {
        if (input->rank < 0) {
            continue;
        }
        if (common.rank >= 0 && input->rank != common.rank) {
            return SHAPE_UNKNOWN;
        }
        int skipped = apart ? axis_index(*apart, input->rank) : -1;
        for (int i = 0; i < input->rank; i++) {
            Dim dim = i == skipped ? dim_of(NNL_UNKNOWN) : input->dims[i];
            dims[i] = common.rank < 0 ? dim : dim_merge(dims[i], dim);
            if (dim.size >= 0 && dim.size != dims[i].size) {
                return SHAPE_UNKNOWN;
            }
        }
        common.rank = input->rank;
    }
    return shape_of_dims(arena, dims, common.rank);
}

Shape shape_concat(Arena *arena, const Shape *inputs, size_t count, int64_t axis) {
    Dim joined = dim_of(0);
    for (size_t i = 0; i < count; i++) {
        Dim dim = shape_dim(inputs[i], axis);
        joined = i == 0 ? dim : dim_of(size_add(joined.size, dim.size));
    }
    return shape_with_dim(arena, shape_in_common(arena, inputs, count, &axis), axis, joined);
}

Shape shape_stack(Arena *arena, const Shape *inputs, size_t count, int64_t axis) {
    Shape common = shape_in_common(arena, inputs, count, nullptr);
    return shape_insert(arena, common, axis, dim_of((int64_t)count));
}

Shape shape_reduce(Arena *arena, Shape input, const int64_t *axes, int count, bool keep_dims) {
    if (count < 0) {
        return keep_dims ? shape_of_rank(arena, input.rank) : SHAPE_UNKNOWN;
    }
    if (!axes && !keep_dims) {
        return SHAPE_SCALAR;
    }
    uint64_t set = UINT64_MAX;
    if (input.rank < 0 || (axes && !axis_set(axes, count, input.rank, &set))) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    int rank = 0;
    for (int i = 0; i < input.rank; i++) {
        bool reduced = set >> i & 1;
        if (!reduced || keep_dims) {
            dims[rank++] = reduced ? dim_of(1) : input.dims[i];
        }
    }
    return shape_of_dims(arena, dims, rank);
}

Shape shape_squeeze(Arena *arena, Shape input, const int64_t *axes, int count) {
    int64_t ones[LIMIT_RANK];
    if (!axes && count >= 0) {
        if (shape_count(input) < 0) {
            return SHAPE_UNKNOWN;
        }
        axes = ones;
        count = 0;
        for (int i = 0; i < input.rank; i++) {
            if (input.dims[i].size == 1) {
                ones[count++] = i;
            }
        }
    }
    for (int i = 0; i < count; i++) {
        int64_t size = shape_dim(input, axes[i]).size;
        if (size >= 0 && size != 1) {
            return SHAPE_UNKNOWN;
        }
    }
    return shape_reduce(arena, input, axes, count, false);
}

Shape shape_unsqueeze(Arena *arena, Shape input, const int64_t *axes, int count) {
    uint64_t set;
    if (!axes || input.rank < 0 || count < 0 || count > LIMIT_RANK - input.rank ||
        !axis_set(axes, count, input.rank + count, &set) || __builtin_popcountll(set) != count) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    for (int i = 0, from = 0; i < input.rank + count; i++) {
        dims[i] = set >> i & 1 ? dim_of(1) : shape_dim(input, from++);
    }
    return shape_of_dims(arena, dims, input.rank + count);
}

Shape shape_pad(Arena *arena, Shape input, const int64_t *before, const int64_t *after, int count) {
    if (count != input.rank || count < 0) {
        return count < 0 ? shape_of_rank(arena, input.rank) : SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < count; i++) {
        int64_t added;
        int64_t size = input.dims[i].size;
        bool overflows = ckd_add(&added, before[i], after[i]);
        if (!overflows && added == 0) {
            dims[i] = input.dims[i];
        } else {
            overflows = overflows || size < 0 || ckd_add(&size, size, added);
            dims[i] = dim_of(overflows ? NNL_UNKNOWN : size);
        }
    }
    return shape_of_dims(arena, dims, count);
}

Shape shape_tile(Arena *arena, Shape input, const int64_t *repeats, int count) {
    if (input.rank < 0 || count < 0 || count > LIMIT_RANK) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    int rank = input.rank > count ? input.rank : count;
    for (int back = 1; back <= rank; back++) {
        Dim dim = back <= input.rank ? input.dims[input.rank - back] : dim_of(1);
        int64_t times = back <= count ? repeats[count - back] : 1;
        dims[rank - back] = times == 1 ? dim : dim_of(size_multiply(dim.size, times));
    }
    return shape_of_dims(arena, dims, rank);
}

Shape shape_gather(Arena *arena, Shape input, Shape indices, int64_t axis, int batch_dims) {
    int at = axis_index(axis, input.rank);
    if (indices.rank < 0 || batch_dims < -indices.rank || batch_dims > indices.rank) {
        return SHAPE_UNKNOWN;
    }
    batch_dims += batch_dims < 0 ? indices.rank : 0;
    int count = indices.rank - batch_dims;
    return shape_splice(arena, input, at, at + 1, count > 0 ? indices.dims + batch_dims : nullptr,
                        count);
}
