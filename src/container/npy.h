// NumPy arrays, as .npy files and pickles hold them.
#pragma once

#include "tensor/tensor.h"

typedef struct {
    const char *type;   // as NumPy spells it: "<f4", "|O", "[('x', '<i4')]"
    const DType *dtype; // DTYPE(UNKNOWN) for objects, records, dates and the like
    Shape shape;
    Blob blob;                  // canonical; short if the data is cut off
    const char *const *strings; // for DTYPE(STRING): one for each element
    const char *absent;         // why there are no values, or null
    Str pickled; // for objects in a .npy file: a pickle of the whole array; else empty
} NpyArray;

bool npy_sniff(Str bytes);

// Reads the header, and no values but strings. The result borrows `bytes`.
[[nodiscard]] bool npy_parse(Arena *arena, Str bytes, NpyArray *array, Error *error);
typedef struct {
    Str type;
    Shape shape;
    bool column_major;
    size_t size;
} NpyHeader;

// The same in two steps, for a file of which only the `start` is at hand. The first gives false
// unless the array is of row-major numbers, which alone can be read a range at a time.
[[nodiscard]] bool npy_plain_header(Arena *arena, Str start, NpyHeader *header);
NpyArray npy_plain_array(Arena *arena, NpyHeader header, Blob whole);

// The array whose elements of `type` start at `data`.
NpyArray npy_array(Arena *arena, Str type, Shape shape, bool column_major, Str data);

// The bytes that one element of `type` takes, or NNL_UNKNOWN.
int64_t npy_item_size(Str type);
