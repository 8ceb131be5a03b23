// What the text in attributes and <dim> elements means.
#include "format/openvino/ir.h"

const DType *ir_dtype(Str name) {
    static const struct {
        const char *element_type, *precision;
        DTypeId id;
    } types[] = {
        {"f32", "FP32", DTYPE_FLOAT32},
        {"i64", "I64", DTYPE_INT64},
        {"f16", "FP16", DTYPE_FLOAT16},
        {"i32", "I32", DTYPE_INT32},
        {"boolean", "BOOL", DTYPE_BOOL},
        {"u8", "U8", DTYPE_UINT8},
        {"i8", "I8", DTYPE_INT8},
        {"bf16", "BF16", DTYPE_BFLOAT16},
        {"f64", "FP64", DTYPE_FLOAT64},
        {"i4", "I4", DTYPE_INT4},
        {"i16", "I16", DTYPE_INT16},
        {"u1", "BIN", DTYPE_UINT1},
        {"u2", "U2", DTYPE_UINT2},
        {"u3", "U3", DTYPE_UINT3},
        {"u4", "U4", DTYPE_UINT4},
        {"u6", "U6", DTYPE_UINT6},
        {"u16", "U16", DTYPE_UINT16},
        {"u32", "U32", DTYPE_UINT32},
        {"u64", "U64", DTYPE_UINT64},
        {"nf4", "NF4", DTYPE_NF4},
        {"f4e2m1", "F4E2M1", DTYPE_FLOAT4_E2M1},
        {"f8e4m3", "F8E4M3", DTYPE_FLOAT8_E4M3FN},
        {"f8e5m2", "F8E5M2", DTYPE_FLOAT8_E5M2},
        {"f8e8m0", "F8E8M0", DTYPE_FLOAT8_E8M0},
        {"string", "STRING", DTYPE_STRING},
        {"q78", "Q78", DTYPE_INT16},
    };
    for (size_t i = 0; name.size > 0 && i < COUNT_OF(types); i++) {
        if (str_is_nocase(name, types[i].precision) || str_is_nocase(name, types[i].element_type)) {
            return &dtype_table[types[i].id];
        }
    }
    return DTYPE(UNKNOWN);
}

// ---- Attributes ----

static bool is_digit(Str text, size_t at) {
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

// Only plain decimals: "007", "0x1F" and an integer past 64 bits stay text.
static bool read_number(Str text, Attr *out) {
    size_t first = str_starts(text, STR("-"));
    if (!is_digit(text, first) || (text.data[first] == '0' && is_digit(text, first + 1))) {
        return false;
    }
    size_t end = first;
    while (is_digit(text, end)) {
        end++;
    }
    if (end == text.size) {
        *out = attr_int(0);
        return str_to_int(text, &out->integer);
    }
    *out = attr_float(0);
    return (text.data[end] == '.' || text.data[end] == 'e') && str_to_double(text, &out->real);
}

static bool read_numbers(Arena *arena, Str text, Attr *out) {
    Attr number;
    size_t count = 0;
    for (Str rest = text, item; str_split(&rest, ',', &item); count++) {
        if (!read_number(str_trim(item), &number) || count == UINT32_MAX) {
            return false;
        }
    }
    Attr *items = NEW_ARRAY(arena, Attr, count);
    *out = (Attr){.kind = NNL_LIST, .count = (uint32_t)count, .items = items};
    for (Str rest = text, item; str_split(&rest, ',', &item);) {
        read_number(str_trim(item), items++);
    }
    return count > 0;
}

Attr ir_value(Ir *ir, Str text) {
    Attr value;
    if (read_number(text, &value) || read_numbers(ir->builder->arena, text, &value)) {
        return value;
    }
    if (str_is_nocase(text, "true") || str_is_nocase(text, "false")) {
        return attr_bool(text.size == strlen("true"));
    }
    return attr_text(builder_intern(ir->builder, text));
}

void ir_add_attributes(Ir *ir, AttrVec *map, const XmlElement *element, const char *skipped) {
    for (size_t i = 0; element && i < element->attribute_count; i++) {
        const XmlAttribute *attribute = &element->attributes[i];
        if (!str_is_one_of(str(attribute->name), skipped)) {
            Attr value = strcmp(attribute->name, "variable_id") == 0
                             ? attr_string(ir->builder->arena, attribute->value)
                             : ir_value(ir, attribute->value);
            vec_push(ir->scratch, map,
                     attr_named(builder_intern(ir->builder, str(attribute->name)), value));
        }
    }
}

Attr ir_names(Ir *ir, Str text) {
    AttrVec *names = &ir->names;
    Out *name = &ir->text;
    names->count = name->size = 0;
    for (Str rest = text, item; str_split(&rest, ',', &item);) {
        bool has_comma = item.data + item.size < text.data + text.size;
        if (has_comma && str_ends(item, STR("\\"))) {
            out_bytes(name, str_slice(item, 0, item.size - 1));
            out_char(name, ',');
            if (rest.size > 0) {
                continue;
            }
        } else {
            out_bytes(name, item);
        }
        if (name->size > 0) {
            vec_push(ir->scratch, names, attr_string(ir->builder->arena, out_str(name)));
        }
        name->size = 0;
    }
    return attr_list(ir->builder->arena, names->items, names->count);
}

// ---- Shapes ----

static Dim read_dim(Ir *ir, Str text) {
    int64_t size = 0;
    if (str_to_int(text, &size)) {
        return dim_of(size);
    }
    bool is_bounded = str_contains(text, STR(".."));
    return (Dim){NNL_UNKNOWN, is_bounded ? builder_intern(ir->builder, text) : nullptr};
}

// Names are interned, so equal dimensions have equal bytes.
static Shape shared_shape(Ir *ir, const Dim *dims, int rank) {
    Str key = {(const char *)dims, (size_t)rank * sizeof *dims};
    const Dim *known = rank > 0 ? map_get(&ir->shapes, key) : nullptr;
    if (rank > 0 && !known) {
        known = shape_of_dims(ir->builder->arena, dims, rank).dims;
        map_put(ir->scratch, &ir->shapes, (Str){(const char *)known, key.size}, known);
    }
    return (Shape){rank, known};
}

Shape ir_shape(Ir *ir, Str text) {
    if (!text.data) {
        return SHAPE_UNKNOWN;
    }
    text = str_trim(text);
    if (text.size >= 2 && strchr("[{", text.data[0]) && strchr("]}", text.data[text.size - 1])) {
        text = str_trim(str_slice(text, 1, text.size - 1));
    }
    Dim dims[LIMIT_RANK];
    int rank = 0;
    for (Str item; str_split(&text, ',', &item);) {
        if (rank == LIMIT_RANK || str_is(item, "...")) {
            return SHAPE_UNKNOWN;
        }
        dims[rank++] = read_dim(ir, str_trim(item));
    }
    return shared_shape(ir, dims, rank);
}

Shape ir_port_shape(Ir *ir, const XmlElement *port) {
    Dim dims[LIMIT_RANK];
    int rank = 0;
    xml_each(child, port) {
        if (xml_is(child, "dim")) {
            if (rank == LIMIT_RANK) {
                return SHAPE_UNKNOWN;
            }
            dims[rank++] = read_dim(ir, child->text);
        }
    }
    return rank > 0 || ir_is_legacy(ir) ? shared_shape(ir, dims, rank) : SHAPE_UNKNOWN;
}
