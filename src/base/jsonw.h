// Streams strict JSON. `key` is the member's name inside an object, and null elsewhere.
#pragma once

#include "base/attr.h"

typedef struct {
    Out *out;
    bool needs_comma;
} JsonWriter;

void jsonw_object(JsonWriter *json, const char *key);
void jsonw_object_end(JsonWriter *json);
void jsonw_array(JsonWriter *json, const char *key);
void jsonw_array_end(JsonWriter *json);

void jsonw_null(JsonWriter *json, const char *key);
void jsonw_bool(JsonWriter *json, const char *key, bool value);
void jsonw_int(JsonWriter *json, const char *key, int64_t value);
void jsonw_uint(JsonWriter *json, const char *key, uint64_t value);
// NNL_NONE becomes null.
void jsonw_index(JsonWriter *json, const char *key, uint32_t index);
void jsonw_indexes(JsonWriter *json, const char *key, const uint32_t *indexes, size_t count);
// Non-finite values become "nan", "inf" and "-inf".
void jsonw_double(JsonWriter *json, const char *key, double value);
// Null becomes null.
void jsonw_text(JsonWriter *json, const char *key, const char *text);
void jsonw_attr(JsonWriter *json, const char *key, const Attr *attr);

// Writes the comma and the key; the caller then writes one value to `json->out`.
void jsonw_key(JsonWriter *json, const char *key);
