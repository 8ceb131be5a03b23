#include "container/json.h"

#include <json-c/json.h>

#include "base/limits.h"

bool json_sniff(Str bytes) {
    Str start = str_trim(str_skip_bom(str_slice(bytes, 0, 4096)));
    return str_starts(start, STR("{")) || str_starts(start, STR("["));
}

typedef struct {
    Arena *arena, *scratch;
    Map keys; // they repeat in every layer
    struct json_tokener *tokener;
    struct json_object *root;
} Parser;

static void release(void *resource) {
    Parser *parser = resource;
    json_object_put(parser->root);
    if (parser->tokener) {
        json_tokener_free(parser->tokener);
    }
}

static const char *shared_key(Parser *parser, const char *key) {
    void **slot = map_slot(parser->scratch, &parser->keys, str(key));
    if (!*slot) {
        *slot = (void *)text_copy(parser->arena, str(key));
    }
    return *slot;
}

// The tokener has limited the depth.
static Attr convert(Parser *parser, struct json_object *json) {
    switch (json_object_get_type(json)) {
    case json_type_boolean:
        return attr_bool(json_object_get_boolean(json));
    case json_type_double:
        return attr_float(json_object_get_double(json));
    case json_type_int:
        return json_object_get_int64(json) < 0
                   ? attr_int(json_object_get_int64(json))
                   : attr_uint(parser->arena, json_object_get_uint64(json));
    case json_type_string:
        return attr_string(parser->arena, (Str){json_object_get_string(json),
                                                (size_t)json_object_get_string_len(json)});
    case json_type_array: {
        size_t count = json_object_array_length(json);
        Attr *items = NEW_ARRAY(parser->arena, Attr, count);
        for (size_t i = 0; i < count; i++) {
            items[i] = convert(parser, json_object_array_get_idx(json, i));
        }
        return (Attr){.kind = NNL_LIST, .count = (uint32_t)count, .items = items};
    }
    case json_type_object: {
        Attr *items = NEW_ARRAY(parser->arena, Attr, (size_t)json_object_object_length(json));
        uint32_t count = 0;
        struct json_object_iter member;
        json_object_object_foreachC(json, member) {
            items[count++] =
                attr_named(shared_key(parser, member.key), convert(parser, member.val));
        }
        return (Attr){.kind = NNL_MAP, .count = count, .items = items};
    }
    default:
        return attr_null();
    }
}

// Counts marks inside strings too, which can only refuse a little early.
static bool within_limits(Str text, Error *error) {
    if (text.size > LIMIT_JSON_BYTES) {
        return fail(error, "the JSON is larger than the limit of %llu MiB", LIMIT_JSON_BYTES >> 20);
    }
    size_t objects = 0, values = 0;
    for (size_t i = 0; text.size > LIMIT_JSON_OBJECTS && i < text.size; i++) {
        objects += text.data[i] == '{';
        values += text.data[i] == ',' || text.data[i] == '[';
        if (objects > LIMIT_JSON_OBJECTS || values > LIMIT_JSON_VALUES) {
            return fail(error, "the JSON holds more than the limit of %d objects or %d values",
                        LIMIT_JSON_OBJECTS, LIMIT_JSON_VALUES);
        }
    }
    return true;
}

static void describe_failure(Str text, size_t at, enum json_tokener_error status, Error *error) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < at; i++) {
        line += text.data[i] == '\n';
        column = text.data[i] == '\n' ? 1 : column + 1;
    }
    if (status == json_tokener_error_depth) {
        error_set(error, "the JSON is nested deeper than the limit of %d at line %zu, column %zu",
                  LIMIT_DEPTH, line, column);
    } else if (status == json_tokener_continue || status == json_tokener_error_parse_eof) {
        error_set(error, "the JSON is cut off at line %zu, column %zu", line, column);
    } else {
        error_set(error, "broken JSON at line %zu, column %zu: %s", line, column,
                  status == json_tokener_success ? "text after its end"
                                                 : json_tokener_error_desc(status));
    }
}

const Attr *json_parse(Arena *arena, Str text, Error *error) {
    text = str_skip_bom(text);
    if (!within_limits(text, error)) {
        return NULL;
    }
    Arena *scratch = arena_new(arena);
    Parser *parser = NEW(scratch, Parser);
    arena_defer(scratch, release, parser);
    *parser = (Parser){arena, scratch, .tokener = json_tokener_new_ex(LIMIT_DEPTH)};
    if (!parser->tokener) {
        bail("out of memory");
    }
    parser->root = json_tokener_parse_ex(parser->tokener, text.data, (int)text.size);
    size_t end = json_tokener_get_parse_end(parser->tokener);
    if (json_tokener_get_error(parser->tokener) == json_tokener_continue) {
        parser->root = json_tokener_parse_ex(parser->tokener, "", 1); // ends a bare number
    }
    enum json_tokener_error status = json_tokener_get_error(parser->tokener);
    Attr *root = NULL;
    if (status == json_tokener_success && str_trim(str_slice(text, end, text.size)).size == 0) {
        root = NEW(arena, Attr);
        *root = convert(parser, parser->root);
    } else {
        describe_failure(text, end, end == text.size ? json_tokener_continue : status, error);
    }
    arena_free(scratch);
    return root;
}

static const void *parse_file(File *file, Error *error) {
    if (!json_sniff(file->bytes)) {
        error_set(error, "not JSON");
        return NULL;
    }
    return json_parse(file->arena, file->bytes, error);
}

const Attr *json_of(File *file, Error *error) {
    return file_parsed(file, parse_file, error);
}
