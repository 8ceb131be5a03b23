#include "format/openvino/operators.h"

#include <ctype.h>

#include "format/openvino/ir.h"

#define LONGEST_TYPE 64

static Str lower_case(Str text, char *room) {
    for (size_t i = 0; i < text.size; i++) {
        room[i] = (char)tolower((unsigned char)text.data[i]);
    }
    return (Str){room, text.size};
}

static void add_table(Ir *ir, OperatorTable table) {
    for (const Operator *op = table.items; op < table.items + table.count; op++) {
        Str type = str(op->type);
        map_put(ir->scratch, &ir->operators,
                lower_case(type, arena_alloc(ir->scratch, type.size, 1)), op);
    }
}

// Where both tables have a name, the later one wins.
void ir_index_operators(Ir *ir) {
    add_table(ir, ir_tokenizer_operations);
    add_table(ir, ir_legacy_layers);
    add_table(ir, ir_network_operations);
    add_table(ir, ir_array_operations);
    if (ir_is_legacy(ir)) {
        add_table(ir, ir_legacy_layers);
    }
}

const Operator *ir_operator(const Ir *ir, Str type) {
    char room[LONGEST_TYPE];
    return type.size <= sizeof room ? map_get(&ir->operators, lower_case(type, room)) : nullptr;
}
