// Finished values: making them safe to walk, and looking into them.
#include "container/pickle/machine.h"

static void visit(Cell *cell, unsigned depth);

static void follow(Cell *from, const PickleValue **link, unsigned depth) {
    static const char why[] =
        "a value that holds itself, or is nested deeper than " THE_LIMIT_OF(LIMIT_DEPTH);
    static const PickleValue cut = {PICKLE_OPAQUE, .bytes = {why, sizeof why - 1}};
    Cell *cell = (Cell *)*link;
    if (!cell) {
        return;
    }
    if (cell->is_open || depth + (cell->height ? cell->height : 1U) > LIMIT_DEPTH) {
        *link = &cut;
        return;
    }
    if (cell->height) {
        cell->value.is_shared = true;
    } else {
        visit(cell, depth);
    }
    from->height = cell->height < from->height ? from->height : cell->height + 1;
}

static void visit(Cell *cell, unsigned depth) {
    PickleValue *value = &cell->value;
    cell->is_open = true;
    cell->height = 1;
    if (value->kind == PICKLE_OBJECT) {
        follow(cell, &value->callable, depth + 1);
        follow(cell, &value->arguments, depth + 1);
        follow(cell, &value->state, depth + 1);
    }
    for (size_t i = 0; i < value->count; i++) {
        follow(cell, (const PickleValue **)&value->items[i], depth + 1);
    }
    cell->is_open = false;
}

void pickle_untangle(Cell *root) {
    visit(root, 0);
}

Str pickle_bytes(const PickleValue *value) {
    return pickle_is(value, PICKLE_STRING) || pickle_is(value, PICKLE_BYTES) ? value->bytes
                                                                             : STR("");
}

Str pickle_class(const PickleValue *value) {
    value = pickle_is(value, PICKLE_OBJECT) ? value->callable : value;
    return pickle_is(value, PICKLE_GLOBAL) ? value->bytes : STR("");
}

const PickleValue *pickle_get(const PickleValue *dict, Str key) {
    bool has_keys = pickle_is(dict, PICKLE_DICT) || pickle_is(dict, PICKLE_OBJECT);
    for (size_t i = 0; has_keys && i + 1 < dict->count; i += 2) {
        const PickleValue *name = dict->items[i];
        if ((name->kind == PICKLE_STRING || name->kind == PICKLE_BYTES) &&
            str_equal(name->bytes, key)) {
            return dict->items[i + 1];
        }
    }
    return nullptr;
}
