#include "base/jsonw.h"

#include <math.h>

void jsonw_key(JsonWriter *json, const char *key) {
    if (json->needs_comma) {
        out_char(json->out, ',');
    }
    if (key) {
        out_json_string(json->out, str(key));
        out_char(json->out, ':');
    }
    json->needs_comma = true;
}

static void begin(JsonWriter *json, const char *key, char bracket) {
    jsonw_key(json, key);
    out_char(json->out, bracket);
    json->needs_comma = false;
}

static void end(JsonWriter *json, char bracket) {
    out_char(json->out, bracket);
    json->needs_comma = true;
}

void jsonw_object(JsonWriter *json, const char *key) {
    begin(json, key, '{');
}

void jsonw_object_end(JsonWriter *json) {
    end(json, '}');
}

void jsonw_array(JsonWriter *json, const char *key) {
    begin(json, key, '[');
}

void jsonw_array_end(JsonWriter *json) {
    end(json, ']');
}

void jsonw_null(JsonWriter *json, const char *key) {
    jsonw_key(json, key);
    out_text(json->out, "null");
}

void jsonw_bool(JsonWriter *json, const char *key, bool value) {
    jsonw_key(json, key);
    out_text(json->out, value ? "true" : "false");
}

void jsonw_int(JsonWriter *json, const char *key, int64_t value) {
    jsonw_key(json, key);
    out_int(json->out, value);
}

void jsonw_uint(JsonWriter *json, const char *key, uint64_t value) {
    jsonw_key(json, key);
    out_uint(json->out, value);
}

void jsonw_index(JsonWriter *json, const char *key, uint32_t index) {
    if (index == NNL_NONE) {
        jsonw_null(json, key);
    } else {
        jsonw_uint(json, key, index);
    }
}

void jsonw_indexes(JsonWriter *json, const char *key, const uint32_t *indexes, size_t count) {
    jsonw_array(json, key);
    for (size_t i = 0; i < count; i++) {
        jsonw_index(json, nullptr, indexes[i]);
    }
    jsonw_array_end(json);
}

void jsonw_double(JsonWriter *json, const char *key, double value) {
    const char *quote = isfinite(value) ? "" : "\"";
    jsonw_key(json, key);
    out_text(json->out, quote);
    out_double(json->out, value);
    out_text(json->out, quote);
}

void jsonw_text(JsonWriter *json, const char *key, const char *text) {
    if (text) {
        jsonw_key(json, key);
        out_json_string(json->out, str(text));
    } else {
        jsonw_null(json, key);
    }
}

void jsonw_attr(JsonWriter *json, const char *key, const Attr *attr) {
    nnl_kind kind = attr ? attr->kind : NNL_NULL;
    switch (kind) {
    case NNL_NULL:
        jsonw_null(json, key);
        break;
    case NNL_BOOL:
        jsonw_bool(json, key, attr->boolean);
        break;
    case NNL_INT:
        jsonw_int(json, key, attr->integer);
        break;
    case NNL_FLOAT:
        jsonw_double(json, key, attr->real);
        break;
    case NNL_STRING:
        jsonw_text(json, key, attr->string);
        break;
    case NNL_LIST:
        jsonw_array(json, key);
        attr_each(item, attr) {
            jsonw_attr(json, nullptr, item);
        }
        jsonw_array_end(json);
        break;
    case NNL_MAP:
        jsonw_object(json, key);
        attr_each(item, attr) {
            jsonw_attr(json, item->name ? item->name : "", item);
        }
        jsonw_object_end(json);
        break;
    }
}
