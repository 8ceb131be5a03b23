#include "format/uff/uff.h"

#define MAX_REFERENCE_CHAIN 16

typedef enum {
    DATA_STRING,
    DATA_REAL,
    DATA_BOOL,
    DATA_INT,
    DATA_DTYPE,
    DATA_ORDERS,
    DATA_BLOB,
    DATA_REFERENCE
} DataKind;

typedef struct {
    const char *name;
    uint32_t number;
    DataKind kind;
    bool is_list;
} DataField;

static const DataField data_fields[] = {
    {"s", 1, DATA_STRING},
    {"s_list", 2, DATA_STRING, true},
    {"d", 3, DATA_REAL},
    {"d_list", 4, DATA_REAL, true},
    {"b", 5, DATA_BOOL},
    {"b_list", 6, DATA_BOOL, true},
    {"i", 7, DATA_INT},
    {"i_list", 8, DATA_INT, true},
    {"blob", 9, DATA_BLOB},
    {"ref", 100, DATA_REFERENCE},
    {"dtype", 101, DATA_DTYPE},
    {"dtype_list", 102, DATA_DTYPE, true},
    {"dim_orders", 103, DATA_ORDERS},
    {"dim_orders_list", 104, DATA_ORDERS, true},
};

static const DataField *kind_of(const PbField *field) {
    for (size_t i = 0; i < COUNT_OF(data_fields); i++) {
        if (pb_is(field, data_fields[i].number, data_fields[i].name)) {
            return &data_fields[i];
        }
    }
    return nullptr;
}

static bool has_bytes_of(Data *data, DataKind kind) {
    const DataField *described = kind_of(&data->field);
    if (!described || described->kind != kind) {
        return false;
    }
    if (!data->has_bytes) {
        data->has_bytes = true;
        data->bytes = pb_bytes(&data->field);
    }
    return true;
}

Data uff_data(const PbField *holder) {
    Data data = {};
    PbMessage message = pb_message(holder);
    for (PbField field; pb_next(&message, &field);) {
        const DataField *described = kind_of(&field);
        // What is left of a blob is still its start; a shorter list or string is another value.
        if (described && (!field.cut || described->kind == DATA_BLOB)) {
            data.field = field;
        }
    }
    return data;
}

Data *uff_resolve(const Uff *uff, Data *data, Str *missing) {
    for (int hops = 0; data && has_bytes_of(data, DATA_REFERENCE); hops++) {
        *missing = data->bytes;
        data = hops < MAX_REFERENCE_CHAIN && missing->size <= LIMIT_PATH
                   ? map_get(&uff->referenced, *missing)
                   : nullptr;
    }
    return data;
}

bool uff_blob(Data *data, Str *bytes) {
    bool is_blob = has_bytes_of(data, DATA_BLOB);
    *bytes = data->bytes;
    return is_blob;
}

// A code has the class in its upper half and the width in bits in its lower.
static Attr dtype_attr(const PbField *field) {
    static const PbEnum names[] = {{"DT_INT8", 0x10008},    {"DT_INT16", 0x10010},
                                   {"DT_INT32", 0x10020},   {"DT_INT64", 0x10040},
                                   {"DT_FLOAT16", 0x20010}, {"DT_FLOAT32", 0x20020}};
    int64_t code = pb_enum(field, names, COUNT_OF(names));
    bool known = (code >> 16 == 1 || code >> 16 == 2) && code % 8 == 0;
    DTypeClass kind = code >> 16 == 1 ? CLASS_INT : CLASS_FLOAT;
    return attr_text((known ? dtype_sized(kind, (code & 0xFFFF) / 8) : DTYPE(UNKNOWN))->name);
}

// Each stored axis is given by its place in "NC+" or, for weights, "KC+". The spatial axes are a
// range: their first place and then INT32_MAX, or reversed, INT32_MIN and then that place.
static Attr layout_attr(Arena *arena, const IntVec *places, bool is_weights) {
    char name[4];
    size_t size = 0, i = 0;
    for (; i < places->count && size < sizeof name; i++) {
        int64_t place = places->items[i], next = i + 1 < places->count ? places->items[i + 1] : 0;
        if (next == INT32_MAX || (place == INT32_MIN && next > 0)) {
            name[size++] = next == INT32_MAX ? '+' : '-';
            i++;
        } else if (place == 0 || place == 1) {
            name[size++] = (is_weights ? "KC" : "NC")[place];
        } else {
            break;
        }
    }
    return i == places->count ? attr_string(arena, (Str){name, size})
                              : attr_ints(arena, places->items, places->count);
}

// A map from a rank to a layout, where -1 stands for any rank.
static Attr orders_attr(Builder *builder, const PbField *holder, bool is_weights) {
    AttrVec layouts = {};
    PbMessage message = pb_message(holder);
    for (PbField field; pb_next(&message, &field);) {
        if (!pb_is(&field, 1, "orders")) {
            continue;
        }
        PbEntry entry = pb_entry(&field);
        IntVec places = {};
        PbMessage list = pb_message(&entry.value);
        for (PbField item; pb_next(&list, &item);) {
            pb_add_ints(builder->scratch, &places, &item);
        }
        const char *rank = text_format(builder->arena, "%d", (int)pb_int(&entry.key));
        vec_push(builder->scratch, &layouts,
                 attr_named(rank, layout_attr(builder->arena, &places, is_weights)));
    }
    return layouts.count == 1 && strcmp(layouts.items[0].name, "-1") == 0
               ? attr_named(nullptr, layouts.items[0])
               : attr_map(builder->arena, layouts.items, layouts.count);
}

// `position` is that in a list.
static Attr single_attr(Builder *builder, const PbField *field, DataKind kind, size_t position) {
    switch (kind) {
    case DATA_REAL: {
        // Most were floats in TensorFlow.
        double real = pb_real(field);
        return real == (float)real ? attr_float32((float)real) : attr_float(real);
    }
    case DATA_BOOL:
        return attr_bool(pb_bool(field));
    case DATA_INT:
        return attr_int(pb_int(field));
    case DATA_DTYPE:
        return dtype_attr(field);
    case DATA_ORDERS:
        return orders_attr(builder, field, position == 1);
    case DATA_BLOB:
        return attr_text(text_format(builder->arena, "(%zu bytes)", pb_bytes(field).size));
    default:
        return attr_string(builder->arena, pb_bytes(field));
    }
}

static Attr list_attr(Builder *builder, const PbField *holder, DataKind kind) {
    AttrVec items = {};
    PbMessage message = pb_message(holder);
    for (PbField field; pb_next(&message, &field);) {
        if (!pb_is(&field, 1, "val")) {
            continue;
        }
        if (kind == DATA_STRING || kind == DATA_ORDERS) {
            vec_push(builder->scratch, &items, single_attr(builder, &field, kind, items.count));
            continue;
        }
        PbItems run = pb_items(&field, kind == DATA_REAL ? PB_DOUBLE : PB_INT);
        for (PbField item; pb_next_item(&run, &item);) {
            vec_push(builder->scratch, &items, single_attr(builder, &item, kind, items.count));
        }
    }
    return attr_list(builder->arena, items.items, items.count);
}

Attr uff_attr(const Uff *uff, Data *data) {
    const DataField *described = kind_of(&data->field);
    if (described && !data->has_attr) {
        data->has_attr = true;
        data->attr = described->is_list
                         ? list_attr(uff->builder, &data->field, described->kind)
                         : single_attr(uff->builder, &data->field, described->kind, 0);
    }
    return data->attr;
}

Attr uff_field(const Uff *uff, const PbField *field, Str owner) {
    PbEntry entry = pb_entry(field);
    const char *name = builder_intern(uff->builder, pb_bytes(&entry.key));
    Data written = uff_data(&entry.value);
    Str missing;
    Data *data = uff_resolve(uff, &written, &missing);
    if (!data) {
        builder_warn(uff->builder, NNL_DANGLING,
                     "'%.*s': its %.200s refers to '%.*s', which leads nowhere", STR_ARG(owner),
                     name, STR_ARG(missing));
    }
    return attr_named(name, data ? uff_attr(uff, data) : attr_null());
}
