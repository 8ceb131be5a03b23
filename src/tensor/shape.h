#pragma once

#include "base/jsonw.h"
#include "base/limits.h"

typedef nnl_dim Dim;
typedef nnl_shape Shape;

#define SHAPE_UNKNOWN ((Shape){NNL_UNKNOWN, nullptr})
#define SHAPE_SCALAR ((Shape){0, nullptr})

// Any negative size is unknown.
static inline Dim dim_of(int64_t size) {
    return (Dim){size < 0 ? NNL_UNKNOWN : size, nullptr};
}

// A negative axis counts from the end. Unknown if the shape has no such axis.
static inline Dim shape_dim(Shape shape, int64_t axis) {
    axis += axis < 0 && shape.rank > 0 ? shape.rank : 0;
    return axis >= 0 && axis < shape.rank ? shape.dims[axis] : dim_of(NNL_UNKNOWN);
}

// Each copies. A rank below 0 or above LIMIT_RANK gives SHAPE_UNKNOWN.
Shape shape_of_dims(Arena *arena, const Dim *dims, int64_t rank);
Shape shape_of_sizes(Arena *arena, const int64_t *sizes, int64_t rank);
// From a list of integers and nulls; anything else gives SHAPE_UNKNOWN.
Shape shape_of_attr(Arena *arena, const Attr *list);
Shape shape_reversed(Arena *arena, Shape shape);

// `SHAPE(arena, rows, 3)`
#define SHAPE(arena, ...)                                                                          \
    shape_of_sizes(arena, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

// The product of the sizes, or NNL_UNKNOWN if one is unknown or it overflows.
int64_t shape_count(Shape shape);
// The same sizes, unknown ones in the same places.
bool shape_equal(Shape a, Shape b);
// Whether they can describe the same tensor.
bool shape_compatible(Shape a, Shape b);

// Arithmetic on sizes: NNL_UNKNOWN in, or overflow, gives NNL_UNKNOWN.
int64_t size_add(int64_t a, int64_t b);
int64_t size_multiply(int64_t a, int64_t b);

// "?×28×28×1", "scalar" or "unknown". Names of dimensions are the model's text, unescaped.
void shape_print(Out *out, Shape shape);
const char *shape_text(Arena *arena, Shape shape);
void shape_write_json(JsonWriter *json, const char *key, Shape shape);
