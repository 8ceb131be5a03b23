#include "container/json.h"

#include <json-c/json.h>
#include <sys/mman.h>

#include "base/limits.h"

#define SMALL_BYTES 8192
#define SPLIT_LEVELS 4    // reaches the layers of a Keras model
#define OBJECT_MEMORY 800 // that json-c takes
#define VALUE_MEMORY 64
#define PIECE_BYTES 65536
#define PIECE_MEMORY ((size_t)32 << 20) // what json-c can make of a piece, at most
#define GROWTH_PER_BYTE 8 // and what doubling an array or string from earlier pieces takes

bool json_sniff(Str bytes) {
    Str start = str_trim(str_skip_bom(str_slice(bytes, 0, 4096)));
    return str_starts(start, STR("{")) || str_starts(start, STR("["));
}

typedef enum { NOT_LOOKED_FOR, IN_THE_TEXT, NOT_IN_THE_TEXT } Spelling;

typedef struct {
    Arena *arena, *scratch;
    Str text;
    Spelling ends[2]; // of the largest integer and the smallest
    Map keys;         // they repeat in every layer
    struct json_tokener *tokener;
    struct json_object *root;
    size_t assured; // bytes that can still be parsed before memory must be checked
} Parser;

static void release(void *resource) {
    Parser *parser = resource;
    json_object_put(parser->root);
    if (parser->tokener) {
        json_tokener_free(parser->tokener);
    }
}

// Freeing its scratch arena releases it.
static Parser *parser_new(Arena *arena, Str text, int depth) {
    Arena *scratch = arena_new(arena);
    Parser *parser = NEW(scratch, Parser);
    arena_defer(scratch, release, parser);
    *parser = (Parser){arena, scratch, text, .tokener = json_tokener_new_ex(depth)};
    if (!parser->tokener) {
        bail("out of memory");
    }
    return parser;
}

static const char *shared_key(Parser *parser, const char *key) {
    const char *shared = map_get(&parser->keys, str(key));
    if (!shared) {
        shared = text_copy(parser->arena, str(key));
        map_put(parser->scratch, &parser->keys, str(shared), shared);
    }
    return shared;
}

// json-c turns an integer that is out of range into the nearest one that is not.
static Attr convert_integer(Parser *parser, struct json_object *json) {
    bool is_negative = json_object_get_int64(json) < 0;
    if (json_object_get_int64(json) == INT64_MIN || json_object_get_uint64(json) == UINT64_MAX) {
        Spelling *end = &parser->ends[is_negative];
        if (*end == NOT_LOOKED_FOR) {
            Str digits = str(json_object_get_string(json));
            *end = str_contains(parser->text, digits) ? IN_THE_TEXT : NOT_IN_THE_TEXT;
        }
        if (*end == NOT_IN_THE_TEXT) {
            return attr_text("an integer of more than 64 bits");
        }
    }
    return is_negative ? attr_int(json_object_get_int64(json))
                       : attr_uint(parser->arena, json_object_get_uint64(json));
}

// The tokener has limited the depth.
static Attr convert(Parser *parser, struct json_object *json) {
    switch (json_object_get_type(json)) {
    case json_type_boolean:
        return attr_bool(json_object_get_boolean(json));
    case json_type_double:
        return attr_float(json_object_get_double(json));
    case json_type_int:
        return convert_integer(parser, json);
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
static bool within_limits(Arena *arena, Str text, Error *error) {
    if (text.size > LIMIT_JSON_BYTES) {
        return fail(error, "the JSON is larger than the limit of %llu MiB", LIMIT_JSON_BYTES >> 20);
    }
    size_t objects = 0, values = 0;
    for (size_t i = 0; text.size > PIECE_BYTES && i < text.size; i++) {
        objects += text.data[i] == '{';
        values += text.data[i] == ',' || text.data[i] == '[';
        if (objects > LIMIT_JSON_OBJECTS || values > LIMIT_JSON_VALUES) {
            return fail(error, "the JSON holds more than the limit of %d objects or %d values",
                        LIMIT_JSON_OBJECTS, LIMIT_JSON_VALUES);
        }
    }
    arena_require(arena, objects * OBJECT_MEMORY + values * VALUE_MEMORY);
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

static bool skip_mark(Str *rest, Str mark) {
    *rest = str_trim(*rest);
    bool is_there = str_starts(*rest, mark);
    *rest = str_slice(*rest, is_there ? mark.size : 0, rest->size);
    return is_there;
}

// Out of memory, json-c 0.16 crashes, or drops members and ends of strings and reports success.
static void require_memory(size_t size) {
    void *trial = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED) {
        bail("out of memory");
    }
    munmap(trial, size);
}

// Into `parser->root`, in place of the one before.
static bool take_whole(Parser *parser, Str *rest) {
    json_object_put(parser->root);
    parser->root = nullptr;
    for (size_t taken = 0;;) {
        if (parser->assured == 0) {
            require_memory(PIECE_MEMORY + taken * GROWTH_PER_BYTE);
            parser->assured = PIECE_BYTES;
        }
        Str piece = str_slice(*rest, 0, parser->assured);
        parser->root = json_tokener_parse_ex(parser->tokener, piece.data, (int)piece.size);
        size_t end = json_tokener_get_parse_end(parser->tokener);
        enum json_tokener_error status = json_tokener_get_error(parser->tokener);
        *rest = str_slice(*rest, end, rest->size);
        parser->assured -= end;
        taken += end;
        if (status != json_tokener_continue || rest->size == 0) {
            return status == json_tokener_success;
        }
    }
}

static bool take_value(Parser *parser, Str *rest, int level, Attr *value);

static bool take_items(Parser *parser, Str *rest, int level, Attr *list) {
    AttrVec items = {};
    do {
        Attr item;
        if (!take_value(parser, rest, level + 1, &item)) {
            return false;
        }
        vec_push(parser->arena, &items, item);
    } while (skip_mark(rest, STR(",")));
    *list = (Attr){.kind = NNL_LIST, .count = (uint32_t)items.count, .items = items.items};
    return skip_mark(rest, STR("]"));
}

static bool take_members(Parser *parser, Str *rest, int level, Attr *map) {
    AttrVec members = {};
    Map places = {}; // a repeated key keeps its first place and its last value
    do {
        Attr key, member;
        if (!take_value(parser, rest, SPLIT_LEVELS, &key) || key.kind != NNL_STRING ||
            !skip_mark(rest, STR(":")) || !take_value(parser, rest, level + 1, &member)) {
            return false;
        }
        member.name = key.string;
        size_t **place = (size_t **)map_slot(parser->scratch, &places, str(key.string));
        if (*place) {
            members.items[**place] = member;
        } else {
            *place = arena_copy(parser->scratch, &members.count, 1, sizeof members.count);
            vec_push(parser->arena, &members, member);
        }
    } while (skip_mark(rest, STR(",")));
    *map = attr_map_of(&members);
    return skip_mark(rest, STR("}"));
}

// json-c's tree takes twenty times the size of the text, so what is large goes through it in parts
// that stay in the processor's cache: a layer or a tensor at a time.
static bool take_value(Parser *parser, Str *rest, int level, Attr *value) {
    *rest = str_trim(*rest);
    bool is_map = str_starts(*rest, STR("{"));
    bool may_split = level < SPLIT_LEVELS && (is_map || str_starts(*rest, STR("[")));
    Str text = str_slice(*rest, 0, may_split ? SMALL_BYTES : rest->size), left = text;
    if (take_whole(parser, &left)) {
        *rest = str_slice(*rest, text.size - left.size, rest->size);
        *value = convert(parser, parser->root);
        return true;
    }
    json_tokener_reset(parser->tokener);
    *rest = str_slice(*rest, 1, rest->size);
    return may_split && (is_map ? take_members : take_items)(parser, rest, level, value);
}

// Null for anything amiss, of which one pass over the whole text gives the place.
static const Attr *parse_in_parts(Arena *arena, Str rest) {
    Parser *parser = parser_new(arena, rest, LIMIT_DEPTH - SPLIT_LEVELS);
    Attr root;
    bool is_sound = take_value(parser, &rest, 0, &root) && str_trim(rest).size == 0;
    arena_free(parser->scratch);
    return is_sound ? arena_copy(arena, &root, 1, sizeof root) : nullptr;
}

const Attr *json_parse(Arena *arena, Str text, Error *error) {
    text = str_skip_bom(text);
    if (!within_limits(arena, text, error)) {
        return nullptr;
    }
    const Attr *joined = parse_in_parts(arena, text);
    if (joined) {
        return joined;
    }
    Parser *parser = parser_new(arena, text, LIMIT_DEPTH);
    Str rest = text;
    take_whole(parser, &rest);
    size_t end = text.size - rest.size;
    if (json_tokener_get_error(parser->tokener) == json_tokener_continue) {
        parser->root = json_tokener_parse_ex(parser->tokener, "", 1); // ends a bare number
    }
    enum json_tokener_error status = json_tokener_get_error(parser->tokener);
    Attr *root = nullptr;
    if (status == json_tokener_success && str_trim(rest).size == 0) {
        root = NEW(arena, Attr);
        *root = convert(parser, parser->root);
    } else {
        describe_failure(text, end, end == text.size ? json_tokener_continue : status, error);
    }
    arena_free(parser->scratch);
    return root;
}

static const void *parse_file(File *file, Error *error) {
    if (!json_sniff(file->bytes)) {
        error_set(error, "not JSON");
        return nullptr;
    }
    return json_parse(file->arena, file->bytes, error);
}

const Attr *json_of(File *file, Error *error) {
    return file_parsed(file, parse_file, error);
}
