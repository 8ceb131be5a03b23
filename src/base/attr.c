#include "base/attr.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const nnl_attribute *nnl_attribute_find(const nnl_attribute *map, const char *name) {
    for (uint32_t i = 0; attr_is(map, NNL_MAP) && i < map->count; i++) {
        const char *key = map->items[i].name;
        if (key && key[0] == name[0] && strcmp(key, name) == 0) {
            return &map->items[i];
        }
    }
    return nullptr;
}

static bool to_int(const Attr *attr, int64_t *out) {
    if (attr_is(attr, NNL_INT)) {
        *out = attr->integer;
    } else if (attr_is(attr, NNL_BOOL)) {
        *out = attr->boolean;
    } else if (attr_is(attr, NNL_FLOAT) && fabs(attr->real) < 0x1p63 &&
               attr->real == trunc(attr->real)) {
        *out = (int64_t)attr->real;
    } else {
        return false;
    }
    return true;
}

int64_t attr_as_int(const Attr *attr, int64_t fallback) {
    to_int(attr, &fallback);
    return fallback;
}

double attr_as_float(const Attr *attr, double fallback) {
    return attr_is(attr, NNL_FLOAT) ? attr->real
           : attr_is(attr, NNL_INT) ? (double)attr->integer
                                    : fallback;
}

bool attr_as_bool(const Attr *attr, bool fallback) {
    return attr_as_int(attr, fallback) != 0;
}

const char *attr_as_string(const Attr *attr, const char *fallback) {
    return attr_is(attr, NNL_STRING) ? attr->string : fallback;
}

bool attr_string_is(const Attr *attr, const char *text) {
    return attr_is(attr, NNL_STRING) && strcmp(attr->string, text) == 0;
}

int attr_as_ints(const Attr *attr, int64_t *out, int capacity) {
    if (!attr_is(attr, NNL_LIST)) {
        return capacity > 0 && to_int(attr, out) ? 1 : -1;
    }
    for (uint32_t i = 0; i < attr->count; i++) {
        if ((int64_t)i >= capacity || !to_int(&attr->items[i], &out[i])) {
            return -1;
        }
    }
    return (int)attr->count;
}

static bool is_number(const Attr *attr) {
    return attr_is(attr, NNL_INT) || attr_is(attr, NNL_FLOAT);
}

static bool items_equal(const Attr *a, const Attr *b) {
    for (uint32_t i = 0; a->count == b->count && i < a->count; i++) {
        const Attr *item = &a->items[i];
        const Attr *other = &b->items[i];
        if (a->kind == NNL_MAP && item->name && !str_is(str(item->name), other->name)) {
            other = attr_get(b, item->name);
        }
        if (!attr_equal(item, other)) {
            return false;
        }
    }
    return a->count == b->count;
}

bool attr_equal(const Attr *a, const Attr *b) {
    if (!a || !b) {
        return a == b;
    }
    if (is_number(a) && is_number(b) && (a->kind == NNL_FLOAT || b->kind == NNL_FLOAT)) {
        double x = attr_as_float(a, 0);
        double y = attr_as_float(b, 0);
        return x == y || (isnan(x) && isnan(y));
    }
    if (a->kind != b->kind) {
        return false;
    }
    switch (a->kind) {
    case NNL_STRING:
        return strcmp(a->string, b->string) == 0;
    case NNL_LIST:
    case NNL_MAP:
        return items_equal(a, b);
    default:
        return attr_as_int(a, 0) == attr_as_int(b, 0);
    }
}

typedef struct {
    Out *out;
    size_t room;
    bool cut;
} Printer;

static void print_text(Printer *printer, const char *text) {
    if (printer->cut || !text) {
        return;
    }
    size_t size = strnlen(text, printer->room);
    printer->cut = text[size] != '\0';
    while (size > 0 && (text[size] & 0xC0) == 0x80) {
        size--;
    }
    out_bytes(printer->out, (Str){text, size});
    out_text(printer->out, printer->cut ? "…" : "");
    printer->room -= size;
}

static void print_attr(Printer *printer, const Attr *attr) {
    if (is_number(attr)) {
        char room[40];
        Out number = {.data = room, .capacity = sizeof room};
        if (attr->kind == NNL_INT) {
            out_int(&number, attr->integer);
        } else {
            out_double(&number, attr->real);
        }
        print_text(printer, out_terminated(&number));
    } else if (attr_is(attr, NNL_LIST) || attr_is(attr, NNL_MAP)) {
        bool is_map = attr->kind == NNL_MAP;
        print_text(printer, is_map ? "{" : "[");
        for (uint32_t i = 0; i < attr->count && !printer->cut; i++) {
            print_text(printer, i > 0 ? ", " : "");
            print_text(printer, is_map ? attr->items[i].name : "");
            print_text(printer, is_map ? ": " : "");
            print_attr(printer, &attr->items[i]);
        }
        print_text(printer, is_map ? "}" : "]");
    } else if (attr_is(attr, NNL_BOOL)) {
        print_text(printer, attr->boolean ? "true" : "false");
    } else {
        print_text(printer, attr_as_string(attr, "null"));
    }
}

void attr_print(Out *out, const Attr *attr, size_t max_bytes) {
    print_attr(&(Printer){out, max_bytes, false}, attr);
}

Attr attr_string(Arena *arena, Str bytes) {
    return attr_text(text_copy(arena, bytes));
}

// Rounded to 6, 7 or 8 digits by arithmetic, which is exact while powers of ten are, and ten times
// as fast as by text: a tokenizer has a score for each of its tokens.
static double short_decimal(float value) {
    double scale = 1;
    while (fabsf(value) * scale < 1e5) {
        scale *= 10;
    }
    for (int digits = 6; digits < 9; digits++) {
        double rounded = rint(value * scale) / scale;
        if ((float)rounded == value) {
            return rounded;
        }
        scale *= 10;
    }
    return value;
}

Attr attr_float32(float value) {
    if (value == 0 || (fabsf(value) > 1e-14 && fabsf(value) < 1e6)) {
        return attr_float(value == 0 ? value : short_decimal(value));
    }
    for (int digits = 6; isfinite(value) && digits < 9; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, nullptr) == value) {
            return attr_float(strtod(text, nullptr));
        }
    }
    return attr_float(value);
}

Attr attr_uint(Arena *arena, uint64_t value) {
    return value <= INT64_MAX ? attr_int((int64_t)value)
                              : attr_text(text_format(arena, "%" PRIu64, value));
}

static uint32_t item_count(size_t count) {
    if (count > UINT32_MAX) {
        bail("a list has more than %u items", UINT32_MAX);
    }
    return (uint32_t)count;
}

Attr attr_ints(Arena *arena, const int64_t *values, size_t count) {
    Attr *items = NEW_ARRAY(arena, Attr, item_count(count));
    for (size_t i = 0; i < count; i++) {
        items[i] = attr_int(values[i]);
    }
    return (Attr){.kind = NNL_LIST, .count = (uint32_t)count, .items = items};
}

Attr attr_map(Arena *arena, const Attr *items, size_t count) {
    return (Attr){.kind = NNL_MAP,
                  .count = item_count(count),
                  .items = arena_copy(arena, items, count, sizeof *items)};
}

Attr attr_list(Arena *arena, const Attr *items, size_t count) {
    Attr list = attr_map(arena, items, count);
    list.kind = NNL_LIST;
    return list;
}

Attr attr_copy(Arena *arena, const Attr *attr) {
    Attr copy = *attr;
    copy.name = attr->name ? text_copy(arena, str(attr->name)) : nullptr;
    if (attr->kind == NNL_STRING) {
        copy.string = text_copy(arena, str(attr->string));
    } else if (attr_count(attr) > 0) {
        Attr *items = NEW_ARRAY(arena, Attr, attr->count);
        for (uint32_t i = 0; i < attr->count; i++) {
            items[i] = attr_copy(arena, &attr->items[i]);
        }
        copy.items = items;
    }
    return copy;
}
