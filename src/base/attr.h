// The tree of plain data that serves as parsed JSON, as attributes and as metadata.
// Every reader accepts null or the wrong kind, so look-ups chain without checks.
#pragma once

#include "base/out.h"

typedef nnl_attribute Attr;
typedef VEC(Attr) AttrVec;

// ---- Reading ----

static inline bool attr_is(const Attr *attr, nnl_kind kind) {
    return attr && attr->kind == kind;
}

// How many items a list or map has.
static inline uint32_t attr_count(const Attr *attr) {
    return attr_is(attr, NNL_LIST) || attr_is(attr, NNL_MAP) ? attr->count : 0;
}

static inline const Attr *attr_at(const Attr *attr, size_t index) {
    return index < attr_count(attr) ? &attr->items[index] : nullptr;
}

// Scans: index a large map with a Map before looking up many keys.
static inline const Attr *attr_get(const Attr *map, const char *name) {
    return nnl_attribute_find(map, name);
}

#define attr_each(item, attr)                                                                      \
    for (const Attr *item##_all = (attr), *(item) = attr_at(item##_all, 0); (item);                \
         (item) = attr_at(item##_all, (size_t)((item) - item##_all->items) + 1))

// A whole float or a bool counts as an integer, and an integer as a float or a bool.
int64_t attr_as_int(const Attr *attr, int64_t fallback);
double attr_as_float(const Attr *attr, double fallback);
bool attr_as_bool(const Attr *attr, bool fallback);
const char *attr_as_string(const Attr *attr, const char *fallback);
bool attr_string_is(const Attr *attr, const char *text);

// A list of integers, or one integer as a list of one. Returns how many, or -1 if it is
// anything else or longer than `capacity`.
int attr_as_ints(const Attr *attr, int64_t *out, int capacity);

// Numbers compare by value, NaN equals NaN, and maps compare in any order.
bool attr_equal(const Attr *a, const Attr *b);

// One line for people: `relu`, `[3, 3]`, `{seed: null}`. Ends with "…" once past `max_bytes`.
void attr_print(Out *out, const Attr *attr, size_t max_bytes);

// ---- Making ----

static inline Attr attr_null(void) {
    return (Attr){.kind = NNL_NULL};
}

static inline Attr attr_bool(bool value) {
    return (Attr){.kind = NNL_BOOL, .boolean = value};
}

static inline Attr attr_int(int64_t value) {
    return (Attr){.kind = NNL_INT, .integer = value};
}

static inline Attr attr_float(double value) {
    return (Attr){.kind = NNL_FLOAT, .real = value};
}

// Borrows valid UTF-8 that lives as long as the model.
static inline Attr attr_text(const char *text) {
    return (Attr){.kind = NNL_STRING, .string = text};
}

// Copies any bytes.
Attr attr_string(Arena *arena, Str bytes);
// The decimal that was meant: 0.001f gives 0.001.
Attr attr_float32(float value);
// Past INT64_MAX it becomes a string of digits.
Attr attr_uint(Arena *arena, uint64_t value);
Attr attr_ints(Arena *arena, const int64_t *values, size_t count);

// Each copies the items, but not what they point to. Keep trees within LIMIT_DEPTH.
Attr attr_list(Arena *arena, const Attr *items, size_t count);
Attr attr_map(Arena *arena, const Attr *items, size_t count);

// A map over the items as they are now, with no copy.
static inline Attr attr_map_of(const AttrVec *items) {
    return (Attr){.kind = NNL_MAP, .count = (uint32_t)items->count, .items = items->items};
}

// With all that it points to.
Attr attr_copy(Arena *arena, const Attr *attr);

// Borrows the name.
static inline Attr attr_named(const char *name, Attr attr) {
    attr.name = name;
    return attr;
}
