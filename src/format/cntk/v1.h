// Version 1, the "BCN" format: records with UTF-16 markers and without lengths.
#pragma once

#include "base/cursor.h"
#include "format/cntk/cntk.h"

// ---- The encoding (v1_stream.c) ----

typedef struct {
    Builder *builder;
    Cursor cursor;
    uint64_t version;
    Out text;
} V1Stream;

// Steps over the marker if it comes next.
bool v1_accept(V1Stream *in, const char *marker);
// The same, but its absence fails the cursor.
void v1_expect(V1Stream *in, const char *marker);
// In UTF-8; valid until the next one.
Str v1_string(V1Stream *in);
// A u64 count of items that must be there, at `item_size` bytes or more each.
uint64_t v1_count(V1Stream *in, size_t item_size);
// A row-major list. `or_image` admits the width, height and channels that old files have instead.
Attr v1_shape(V1Stream *in, bool or_image);
// One number of a node's own type.
Attr v1_element(V1Stream *in, const DType *dtype);

typedef struct {
    const DType *dtype;
    Shape shape; // [columns, rows], which is row-major
    Blob blob;
    const char *absent; // why the values are not to be had, or null
} V1Matrix;

V1Matrix v1_matrix(V1Stream *in);
// With the matrix's own shape, unless `shape` has as many elements.
TensorDraft *v1_tensor(V1Stream *in, Str name, const V1Matrix *matrix, Shape shape);

#define V1_WORD_SIZE 64
// The short ASCII name at an offset, or an empty one if something else is there.
Str v1_word_at(const V1Stream *in, size_t offset, char room[V1_WORD_SIZE]);
// The type that a precision such as "float" or "half,float" gives a result; null if it is none.
const DType *v1_precision(Str word);
// Whether a node, or the end of the nodes, seems to start this many bytes ahead.
bool v1_record_ahead(const V1Stream *in, size_t distance);

// ---- What follows a node's name (v1_payload.c) ----

typedef struct {
    V1Stream *in;
    const DType *dtype; // unknown before version 7
    AttrVec attributes;
    Shape shape; // of the node's value, where the file records it
    bool has_matrix;
    V1Matrix matrix;
} V1Payload;

// `type` is the current name. Most types have no payload.
void v1_read_payload(V1Payload *payload, Str type);

// ---- The trainer's state (v1_checkpoint.c), from past its version ----

[[nodiscard]] bool v1_read_checkpoint(V1Stream *in, Error *error);
