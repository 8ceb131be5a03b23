// Targets for the parsers that serve several formats: each reads all that an input holds.
#include "analysis/query.h"
#include "base/limits.h"
#include "base/map.h"
#include "container/pickle.h"
#include "container/protobuf.h"
#include "fuzz.h"

// Without a schema, a field is read as every type.
static void read_field(Arena *arena, const PbField *field) {
    static const PbEnum names[] = {{"FLOAT", 1}, {"DT_INT32", 2}};
    fuzz_touch(field->name);
    fuzz_touch(field->raw);
    fuzz_touch(pb_bytes(field));
    pb_int(field);
    pb_bool(field);
    pb_real(field);
    pb_enum(field, names, COUNT_OF(names));
    fuzz_touch(pb_entry(field).value.raw);
    // Lists are costly to read, so the size chooses one type for them.
    PbType type = field->raw.size / 4 % 4;
    size_t width = type == PB_DOUBLE ? 8 : type == PB_FLOAT ? 4 : 1 << field->raw.size % 4;
    PbArray array = {};
    for (int occurrence = 0; occurrence < 2; occurrence++) {
        pb_add_array(arena, &array, field, type, width);
    }
    fuzz_touch(array.bytes);
    if (type == PB_INT) {
        pb_add_ints(arena, &(IntVec){}, field);
    }
}

static void read_message(Arena *arena, PbMessage message) {
    EXPECT(message.depth <= LIMIT_DEPTH + 1);
    for (PbField field; pb_next(&message, &field);) {
        read_field(arena, &field);
        read_message(arena, pb_message(&field));
    }
}

void fuzz_protobuf(Arena *arena, Str input) {
    read_message(arena, protobuf_binary(arena, input));
}

void fuzz_protobuf_text(Arena *arena, Str input) {
    read_message(arena, protobuf_text(arena, input));
}

static void read_array(const NpyArray *array) {
    expect_utf8(str(array->type));
    fuzz_touch_blob(&array->blob);
    fuzz_touch(array->pickled);
    for (int64_t i = 0; array->strings && i < shape_count(array->shape); i++) {
        expect_utf8(str(array->strings[i]));
    }
}

void fuzz_npy(Arena *arena, Str input) {
    NpyArray array;
    if (npy_parse(arena, input, &array, nullptr)) {
        EXPECT(npy_sniff(input));
        read_array(&array);
    }
}

static void read_value(Arena *arena, Map *entered, const PickleValue *value, int depth) {
    if (!value) {
        return;
    }
    EXPECT(depth <= LIMIT_DEPTH + 1);
    if (value->is_shared) {
        void **slot = map_slot_int(arena, entered, (uintptr_t)value);
        if (*slot) {
            return;
        }
        *slot = entered;
    }
    fuzz_touch(pickle_bytes(value));
    fuzz_touch(pickle_class(value));
    pickle_get(value, STR("weights"));
    if (value->kind == PICKLE_ARRAY) {
        read_array(value->array);
    } else if (value->kind == PICKLE_OBJECT) {
        read_value(arena, entered, value->callable, depth + 1);
        read_value(arena, entered, value->arguments, depth + 1);
        read_value(arena, entered, value->state, depth + 1);
    }
    for (size_t i = 0; i < value->count; i++) {
        EXPECT(value->items[i]);
        read_value(arena, entered, value->items[i], depth + 1);
    }
}

void fuzz_pickle(Arena *arena, Str input) {
    pickle_sniff(input);
    const Pickle *pickle = pickle_parse(arena, input, nullptr);
    if (pickle) {
        EXPECT(pickle->root && pickle->size <= input.size);
        read_value(arena, &(Map){}, pickle->root, 0);
        for (size_t i = 0; i < pickle->globals.count; i++) {
            pickle_global_is_data(str(pickle->globals.items[i]));
        }
    }
}

void fuzz_query(Arena *arena, Str input) {
    static const char *const formats[] = {"keras", "openvino", "gguf"};
    const Query *query = query_parse(arena, input, nullptr);
    for (size_t i = 0; query && i < COUNT_OF(formats); i++) {
        const Model *model = fuzz_fixture(formats[i]);
        QueryHits hits = query_run(arena, query, model);
        for (size_t h = 0; h < hits.count; h++) {
            QueryHit hit = hits.items[h];
            EXPECT(hit.graph < model->graph_count &&
                   hit.node < model->graphs[hit.graph].node_count);
        }
    }
}
