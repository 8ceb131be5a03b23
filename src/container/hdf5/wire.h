// The index that the child writes and the parent validates: little-endian records, each a tag byte
// and its fields. `text` is a u32 size and that many bytes.
#pragma once

#include "base/out.h"

typedef enum {
    // u64 address. The records that follow are about this object. The first one is the root.
    WIRE_OBJECT = 1,
    WIRE_FAULT,      // text: what of it could not be read
    WIRE_ATTRIBUTE,  // text name, u8 is_list, values
    WIRE_NAMED_TYPE, // it is a stored type, and not shown
    WIRE_GROUP,
    WIRE_HARD_LINK,  // text name, i64 creation order or -1, u64 address
    WIRE_SOFT_LINK,  // text name, i64 creation order or -1, text path
    WIRE_OUTER_LINK, // text name, i64 creation order or -1
    // u8 DTypeId, u8 bytes of a number if it is big-endian, u32 bytes of an element,
    // u8 rank or WIRE_NO_RANK, u64 sizes. One of the next six follows.
    WIRE_DATASET,
    WIRE_ABSENT,     // text: why there are no values
    WIRE_CONTIGUOUS, // u64 offset
    WIRE_COMPACT,    // text: the bytes
    WIRE_VALUES,     // values: strings, or a reference
    WIRE_INDIRECT,   // only libhdf5 can decode it
    // text fill value, u32 chunk sizes, u8 count, WireFilters, u64 count, WireChunks in row-major
    // order. With no chunks at all, everything is the fill value.
    WIRE_CHUNKED,
    WIRE_END
} WireTag;

#define WIRE_NO_RANK 255
#define WIRE_MAX_RANK 32
#define WIRE_MAX_FILTERS 32

// `values` is one of these as a byte, a u32 count, and the items: 8 bytes each, or text.
typedef enum {
    WIRE_NOTHING,
    WIRE_BOOLS,
    WIRE_INTS,
    WIRE_UINTS,
    WIRE_FLOATS, // as doubles
    WIRE_DOUBLES,
    WIRE_ADDRESSES,
    WIRE_TEXTS
} WireValues;

// HDF5's numbers for the filters that the parent undoes itself.
enum { FILTER_DEFLATE = 1, FILTER_SHUFFLE = 2, FILTER_FLETCHER32 = 3, FILTER_LZF = 32000 };

typedef struct {
    uint32_t id, parameter;
} WireFilter;

typedef struct {
    uint64_t offset;
    uint32_t size;    // 0 if it was never written
    uint32_t skipped; // a bit for each filter that was not applied
} WireChunk;

#define wire_put(out, Type, value) out_bytes(out, (Str){(const char *)&(Type){value}, sizeof(Type)})

static inline void wire_text(Out *out, Str text) {
    wire_put(out, uint32_t, (uint32_t)text.size);
    out_bytes(out, text);
}

static inline void wire_note(Out *out, WireTag tag, const char *text) {
    wire_put(out, uint8_t, tag);
    wire_text(out, str(text));
}
