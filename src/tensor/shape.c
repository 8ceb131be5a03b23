#include "tensor/shape.h"

#include <stdckdint.h>

static bool is_rank(int64_t rank) {
    return rank >= 0 && rank <= LIMIT_RANK;
}

Shape shape_of_dims(Arena *arena, const Dim *dims, int64_t rank) {
    return is_rank(rank)
               ? (Shape){(int32_t)rank, arena_copy(arena, dims, (size_t)rank, sizeof(Dim))}
               : SHAPE_UNKNOWN;
}

Shape shape_of_sizes(Arena *arena, const int64_t *sizes, int64_t rank) {
    Dim dims[LIMIT_RANK];
    for (int64_t i = 0; is_rank(rank) && i < rank; i++) {
        dims[i] = dim_of(sizes[i]);
    }
    return shape_of_dims(arena, dims, rank);
}

Shape shape_of_attr(Arena *arena, const Attr *list) {
    if (!attr_is(list, NNL_LIST) || !is_rank(list->count)) {
        return SHAPE_UNKNOWN;
    }
    Dim dims[LIMIT_RANK];
    for (uint32_t i = 0; i < list->count; i++) {
        const Attr *item = &list->items[i];
        if (item->kind != NNL_NULL && item->kind != NNL_INT && item->kind != NNL_FLOAT) {
            return SHAPE_UNKNOWN;
        }
        dims[i] = dim_of(attr_as_int(item, NNL_UNKNOWN));
    }
    return shape_of_dims(arena, dims, list->count);
}

Shape shape_reversed(Arena *arena, Shape shape) {
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < shape.rank; i++) {
        dims[i] = shape.dims[shape.rank - 1 - i];
    }
    return shape_of_dims(arena, dims, shape.rank);
}

int64_t size_add(int64_t a, int64_t b) {
    int64_t sum;
    return a < 0 || b < 0 || ckd_add(&sum, a, b) ? NNL_UNKNOWN : sum;
}

int64_t size_multiply(int64_t a, int64_t b) {
    int64_t product;
    return a < 0 || b < 0 || ckd_mul(&product, a, b) ? NNL_UNKNOWN : product;
}

int64_t shape_count(Shape shape) {
    int64_t count = shape.rank < 0 ? NNL_UNKNOWN : 1;
    for (int i = 0; i < shape.rank; i++) {
        count = size_multiply(count, shape.dims[i].size);
    }
    return count;
}

bool shape_equal(Shape a, Shape b) {
    for (int i = 0; a.rank == b.rank && i < a.rank; i++) {
        if (a.dims[i].size != b.dims[i].size) {
            return false;
        }
    }
    return a.rank == b.rank;
}

bool shape_compatible(Shape a, Shape b) {
    for (int i = 0; a.rank == b.rank && i < a.rank; i++) {
        if (a.dims[i].size >= 0 && b.dims[i].size >= 0 && a.dims[i].size != b.dims[i].size) {
            return false;
        }
    }
    return a.rank == b.rank || a.rank < 0 || b.rank < 0;
}

void shape_print(Out *out, Shape shape) {
    if (shape.rank <= 0) {
        out_text(out, shape.rank == 0 ? "scalar" : "unknown");
    }
    for (int i = 0; i < shape.rank; i++) {
        out_text(out, i > 0 ? "×" : "");
        if (shape.dims[i].size >= 0) {
            out_int(out, shape.dims[i].size);
        } else {
            out_text(out, shape.dims[i].name ? shape.dims[i].name : "?");
        }
    }
}

const char *shape_text(Arena *arena, Shape shape) {
    Out out = out_to_memory(arena);
    shape_print(&out, shape);
    return out_terminated(&out);
}

void shape_write_json(JsonWriter *json, const char *key, Shape shape) {
    if (shape.rank < 0) {
        jsonw_null(json, key);
        return;
    }
    jsonw_array(json, key);
    for (int i = 0; i < shape.rank; i++) {
        if (shape.dims[i].size >= 0) {
            jsonw_int(json, nullptr, shape.dims[i].size);
        } else {
            jsonw_text(json, nullptr, shape.dims[i].name);
        }
    }
    jsonw_array_end(json);
}
