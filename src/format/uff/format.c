// Recognising a MetaGraph, and what it holds besides graphs.
#include <inttypes.h>

#include "format/uff/uff.h"

#define PROBED_TEXT 4096

// Two versions, then a descriptor or a graph, which starts with its name.
static bool is_binary(Arena *arena, Str bytes) {
    PbMessage message = protobuf_binary(arena, bytes);
    PbField field;
    for (uint32_t number = 1; number <= 2; number++) {
        if (!pb_next(&message, &field) || field.number != number || field.wire != PB_VARINT) {
            return false;
        }
    }
    if (!pb_next(&message, &field) || (field.number != 3 && field.number != 4)) {
        return false;
    }
    PbMessage inside = pb_message(&field);
    return pb_next(&inside, &field) && field.number <= 2 && field.wire == PB_LENGTH;
}

static bool is_text(Arena *arena, Str bytes) {
    Str start = str_slice(bytes, 0, PROBED_TEXT);
    if (!str_contains(start, STR("descriptor_core_version"))) {
        return false;
    }
    PbMessage message = protobuf_text(arena, start);
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 2, "descriptor_core_version")) {
            return true;
        }
    }
    return false;
}

static Score probe(File *file) {
    bool found = is_binary(file->arena, file->bytes) || is_text(file->arena, file->bytes);
    return found ? SCORE_MODEL : SCORE_NONE;
}

static Attr read_descriptor(Builder *builder, PbMessage message) {
    Attr items[] = {attr_named("id", attr_text("")), attr_named("version", attr_int(0)),
                    attr_named("optional", attr_bool(false))};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "id")) {
            items[0].string = text_copy(builder->arena, pb_bytes(&field));
        } else if (pb_is(&field, 2, "version")) {
            items[1].integer = pb_int(&field);
        } else if (pb_is(&field, 3, "optional")) {
            items[2].boolean = pb_bool(&field);
        }
    }
    return attr_map(builder->arena, items, items[2].boolean ? 3 : 2);
}

// All that graphs and other fields may refer to comes after them.
static void read_header(Uff *uff, PbMessage message) {
    Builder *builder = uff->builder;
    AttrVec descriptors = {};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "version")) {
            builder->version = text_format(builder->arena, "%" PRId64, pb_int(&field));
        } else if (pb_is(&field, 2, "descriptor_core_version")) {
            builder_metadata(builder, "descriptor_core_version", attr_int(pb_int(&field)));
        } else if (pb_is(&field, 3, "descriptors")) {
            vec_push(builder->scratch, &descriptors, read_descriptor(builder, pb_message(&field)));
        } else if (pb_is(&field, 5, "referenced_data")) {
            PbEntry entry = pb_entry(&field);
            Data *data = NEW(builder->scratch, Data);
            *data = uff_data(&entry.value);
            map_put(builder->scratch, &uff->referenced, pb_bytes(&entry.key), data);
        }
    }
    if (descriptors.count > 0) {
        builder_metadata(builder, "descriptors",
                         attr_list(builder->arena, descriptors.items, descriptors.count));
    }
}

static bool read_model(File *file, Builder *builder, Error *error) {
    bool binary = is_binary(builder->scratch, file->bytes);
    builder->title = binary ? "UFF model" : "UFF text dump";
    // Blobs with escapes are decoded into the arena that is given here.
    PbMessage message = (binary ? protobuf_binary : protobuf_text)(builder->arena, file->bytes);
    Uff uff = {builder};
    read_header(&uff, message);
    OperatorIndex operators = uff_operators(builder->scratch);
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 4, "graphs")) {
            uff_read_graph(&uff, &operators, pb_message(&field));
        } else if (pb_is(&field, 100, "extra_fields")) {
            vec_push(builder->arena, &builder->metadata,
                     uff_field(&uff, &field, STR("extra_fields")));
        }
    }
    const char *damage = message.source->damage;
    if (builder->value_count == 0) {
        return fail(error, "%s", damage ? damage : "the UFF file holds no nodes");
    }
    if (damage) {
        builder_warn(builder, NNL_MISSING_DATA, "%s", damage);
    }
    return true;
}

const Format uff_format = {"uff", "UFF model", probe, read_model};
