// The stack machine that a pickle is a program for.
#include "container/pickle/machine.h"

#define WORK_PER_BYTE 32
#define FREE_WORK ((uint64_t)1 << 20)
#define MAX_INNER_PICKLES 8

bool machine_require(Machine *machine, bool condition, const char *fault) {
    machine->fault = machine->fault || condition ? machine->fault : fault;
    return !machine->fault;
}

bool machine_spend(Machine *machine, uint64_t work) {
    machine_require(machine, work <= machine->work_left,
                    "it builds more than the limit of 32 times its size");
    machine->work_left -= machine->fault ? 0 : work;
    return !machine->fault;
}

static void count_value(Machine *machine) {
    if (++machine->value_count > LIMIT_PICKLE_VALUES) {
        bail("a pickle holds more than the limit of %d values", LIMIT_PICKLE_VALUES);
    }
}

Cell *cell_new(Machine *machine, PickleValue value) {
    count_value(machine);
    Cell *cell = NEW(machine->arena, Cell);
    cell->value = value;
    return cell;
}

void cell_add(Machine *machine, Cell *cell, const PickleValue *item) {
    const PickleValue **items = (const PickleValue **)cell->value.items;
    if (cell->value.count == cell->capacity) {
        items = arena_grow(machine->arena, items, &cell->capacity, sizeof *items);
    }
    items[cell->value.count++] = item;
    cell->value.items = items;
}

// ---- The stack ----

static void push(Machine *machine, Cell *cell) {
    vec_push(machine->scratch, &machine->stack, cell);
}

static void push_new(Machine *machine, PickleValue value) {
    push(machine, cell_new(machine, value));
}

static void push_bytes(Machine *machine, PickleKind kind, Str bytes) {
    push_new(machine, (PickleValue){kind, .bytes = bytes});
}

static size_t above_mark(const Machine *machine) {
    size_t marks = machine->marks.count;
    return machine->stack.count - (marks > 0 ? machine->marks.items[marks - 1] : 0);
}

// The value under `depth` others. After a fault, a blank one.
static Cell *peek(Machine *machine, size_t depth) {
    return machine_require(machine, above_mark(machine) > depth, "the stack is empty")
               ? machine->stack.items[machine->stack.count - 1 - depth]
               : cell_new(machine, (PickleValue){PICKLE_NONE});
}

static PickleValue *pop(Machine *machine) {
    Cell *top = peek(machine, 0);
    machine->stack.count -= !machine->fault;
    return &top->value;
}

// Removes the last mark, and gives how many values were above it.
static size_t pop_mark(Machine *machine) {
    size_t count = above_mark(machine);
    if (!machine_require(machine, machine->marks.count > 0, "a mark is missing")) {
        return 0;
    }
    machine->marks.count--;
    return count;
}

// Moves the top `count` values into `cell`.
static Cell *gather(Machine *machine, Cell *cell, size_t count) {
    if (machine_require(machine, above_mark(machine) >= count, "the stack is empty")) {
        machine->stack.count -= count;
        for (size_t i = 0; i < count; i++) {
            cell_add(machine, cell, &machine->stack.items[machine->stack.count + i]->value);
        }
    }
    return cell;
}

static Cell *collect(Machine *machine, PickleKind kind, size_t count) {
    machine_require(machine, kind != PICKLE_DICT || count % 2 == 0, "a key has no value");
    return gather(machine, cell_new(machine, (PickleValue){kind}), count);
}

static void extend(Machine *machine, PickleKind kind, size_t count) {
    Cell *target = peek(machine, count);
    machine_require(machine, target->value.kind == kind || target->value.kind == PICKLE_OBJECT,
                    "items are added to what cannot hold them");
    machine_require(machine, kind != PICKLE_DICT || count % 2 == 0, "a key has no value");
    gather(machine, target, count);
}

// ---- Values ----

static void push_decimal(Machine *machine, Str line) {
    int64_t value = 0;
    line.size -= str_ends(line, STR("L"));
    if (str_is(line, "00") || str_is(line, "01")) {
        push_new(machine, (PickleValue){PICKLE_BOOL, .integer = line.data[1] == '1'});
    } else if (str_to_int(line, &value)) {
        push_new(machine, (PickleValue){PICKLE_INT, .integer = value});
    } else {
        push_bytes(machine, PICKLE_OPAQUE, STR("an integer of more than 64 bits"));
    }
}

static void push_twos_complement(Machine *machine, Str bytes) {
    if (bytes.size > sizeof(int64_t)) {
        push_bytes(machine, PICKLE_OPAQUE, STR("an integer of more than 64 bits"));
        return;
    }
    int64_t value = bytes.size > 0 && bytes.data[bytes.size - 1] & 0x80 ? -1 : 0;
    memcpy(&value, bytes.data, bytes.size);
    push_new(machine, (PickleValue){PICKLE_INT, .integer = value});
}

static void push_float(Machine *machine, const Instruction *instruction) {
    uint64_t bits = __builtin_bswap64(instruction->number);
    double value;
    memcpy(&value, &bits, sizeof value);
    machine_require(machine,
                    instruction->opcode == OP_BINFLOAT || str_to_double(instruction->bytes, &value),
                    "a number is malformed");
    push_new(machine, (PickleValue){PICKLE_FLOAT, .real = value});
}

static Cell *global_named(Machine *machine, Str module, Str name) {
    module = str_is(module, "__builtin__") ? STR("builtins")
             : str_is(module, "copy_reg")  ? STR("copyreg")
                                           : module;
    Out path = out_to_memory(machine->scratch);
    if (machine_spend(machine, module.size + name.size)) {
        out_bytes(&path, module);
        out_char(&path, '.');
        out_bytes(&path, name);
    }
    void **slot = map_slot(machine->scratch, &machine->known_globals, out_str(&path));
    if (!*slot) {
        *slot = (void *)text_copy(machine->arena, out_str(&path));
        vec_push(machine->arena, &machine->globals, *slot);
    }
    return cell_new(machine, (PickleValue){PICKLE_GLOBAL, .bytes = str(*slot)});
}

// False if the instruction is of another kind.
static bool push_constant(Machine *machine, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    Str bytes = instruction->bytes;
    switch (opcode) {
    case OP_NONE:
        push_new(machine, (PickleValue){PICKLE_NONE});
        return true;
    case OP_NEWTRUE:
    case OP_NEWFALSE:
        push_new(machine, (PickleValue){PICKLE_BOOL, .integer = opcode == OP_NEWTRUE});
        return true;
    case OP_BININT:
    case OP_BININT1:
    case OP_BININT2:
        push_new(machine, (PickleValue){PICKLE_INT, .integer = (int32_t)instruction->number});
        return true;
    case OP_INT:
    case OP_LONG:
        push_decimal(machine, bytes);
        return true;
    case OP_LONG1:
    case OP_LONG4:
        push_twos_complement(machine, bytes);
        return true;
    case OP_FLOAT:
    case OP_BINFLOAT:
        push_float(machine, instruction);
        return true;
    case OP_STRING:
        push_bytes(machine, PICKLE_BYTES, pickle_unquote(machine->arena, bytes));
        return true;
    case OP_BINSTRING:
    case OP_SHORT_BINSTRING:
    case OP_BINBYTES:
    case OP_SHORT_BINBYTES:
    case OP_BINBYTES8:
    case OP_BYTEARRAY8:
        push_bytes(machine, PICKLE_BYTES, bytes);
        return true;
    case OP_UNICODE:
        push_bytes(machine, PICKLE_STRING, pickle_unescape_text(machine->arena, bytes));
        return true;
    case OP_BINUNICODE:
    case OP_SHORT_BINUNICODE:
    case OP_BINUNICODE8:
        push_bytes(machine, PICKLE_STRING, bytes);
        return true;
    case OP_NEXT_BUFFER:
        push_bytes(machine, PICKLE_OPAQUE, STR("a buffer outside the pickle"));
        return true;
    default:
        return false;
    }
}

static bool build_container(Machine *machine, Opcode opcode) {
    switch (opcode) {
    case OP_EMPTY_LIST:
    case OP_LIST:
        push(machine, collect(machine, PICKLE_LIST, opcode == OP_LIST ? pop_mark(machine) : 0));
        return true;
    case OP_EMPTY_DICT:
    case OP_DICT:
        push(machine, collect(machine, PICKLE_DICT, opcode == OP_DICT ? pop_mark(machine) : 0));
        return true;
    case OP_EMPTY_SET:
    case OP_FROZENSET:
        push(machine, collect(machine, PICKLE_SET, opcode == OP_FROZENSET ? pop_mark(machine) : 0));
        return true;
    case OP_EMPTY_TUPLE:
    case OP_TUPLE:
        push(machine, collect(machine, PICKLE_TUPLE, opcode == OP_TUPLE ? pop_mark(machine) : 0));
        return true;
    case OP_TUPLE1:
    case OP_TUPLE2:
    case OP_TUPLE3:
        push(machine, collect(machine, PICKLE_TUPLE, (size_t)opcode - OP_TUPLE1 + 1));
        return true;
    case OP_APPEND:
    case OP_APPENDS:
        extend(machine, PICKLE_LIST, opcode == OP_APPEND ? 1 : pop_mark(machine));
        return true;
    case OP_SETITEM:
    case OP_SETITEMS:
        extend(machine, PICKLE_DICT, opcode == OP_SETITEM ? 2 : pop_mark(machine));
        return true;
    case OP_ADDITEMS:
        extend(machine, PICKLE_SET, pop_mark(machine));
        return true;
    default:
        return false;
    }
}

static void push_global_from_stack(Machine *machine) {
    const PickleValue *name = pop(machine);
    const PickleValue *module = pop(machine);
    machine_require(machine, name->kind == PICKLE_STRING && module->kind == PICKLE_STRING,
                    "the name of a global is no string");
    push(machine, global_named(machine, pickle_bytes(module), pickle_bytes(name)));
}

static void call(Machine *machine, const PickleValue *arguments) {
    push(machine, pickle_call(machine, pop(machine), arguments));
}

static bool build_object(Machine *machine, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_GLOBAL:
        push(machine, global_named(machine, instruction->bytes, instruction->second_line));
        return true;
    case OP_STACK_GLOBAL:
        push_global_from_stack(machine);
        return true;
    case OP_EXT1:
    case OP_EXT2:
    case OP_EXT4: // a global under a number that the loading program registers
        push(machine,
             global_named(machine, STR("<extension>"),
                          str(text_format(machine->scratch, "%u", (unsigned)instruction->number))));
        return true;
    case OP_NEWOBJ_EX:
        pop(machine); // keyword arguments
        call(machine, pop(machine));
        return true;
    case OP_NEWOBJ:
    case OP_REDUCE:
        call(machine, pop(machine));
        return true;
    case OP_INST: {
        Cell *arguments = collect(machine, PICKLE_TUPLE, pop_mark(machine));
        push(machine, global_named(machine, instruction->bytes, instruction->second_line));
        call(machine, &arguments->value);
        return true;
    }
    case OP_OBJ: {
        size_t count = pop_mark(machine);
        call(machine, &collect(machine, PICKLE_TUPLE, count - 1)->value);
        return true;
    }
    case OP_BUILD: {
        const PickleValue *state = pop(machine);
        pickle_set_state(machine, peek(machine, 0), state);
        return true;
    }
    case OP_BINPERSID:
        pop(machine);
        [[fallthrough]];
    case OP_PERSID:
        push_bytes(machine, PICKLE_OPAQUE, STR("an object outside the pickle"));
        return true;
    default:
        return false;
    }
}

static uint64_t memo_key(Machine *machine, const Instruction *instruction) {
    uint64_t key = instruction->opcode == OP_MEMOIZE ? machine->memo.count : instruction->number;
    bool is_written = instruction->opcode == OP_GET || instruction->opcode == OP_PUT;
    machine_require(machine, !is_written || str_to_uint(instruction->bytes, &key),
                    "a number is malformed");
    return key;
}

static void arrange(Machine *machine, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_MARK:
        count_value(machine);
        vec_push(machine->scratch, &machine->marks, machine->stack.count);
        break;
    case OP_POP:
    case OP_POP_MARK:
        machine->stack.count -=
            instruction->opcode == OP_POP && above_mark(machine) > 0 ? 1 : pop_mark(machine);
        break;
    case OP_DUP:
        count_value(machine);
        push(machine, peek(machine, 0));
        break;
    case OP_PUT:
    case OP_BINPUT:
    case OP_LONG_BINPUT:
    case OP_MEMOIZE: {
        Cell *top = peek(machine, 0);
        count_value(machine);
        *map_slot_int(machine->scratch, &machine->memo, memo_key(machine, instruction)) = top;
        break;
    }
    case OP_GET:
    case OP_BINGET:
    case OP_LONG_BINGET: {
        Cell *cell = map_get_int(&machine->memo, memo_key(machine, instruction));
        if (machine_require(machine, cell, "it refers to a value that it has not stored")) {
            count_value(machine);
            push(machine, cell);
        }
        break;
    }
    case OP_PROTO:
        machine_require(machine, instruction->number <= PICKLE_HIGHEST_PROTOCOL,
                        "its protocol is newer than 5");
        break;
    default: // frames and read-only buffers mean nothing here
        break;
    }
}

// After a fault, the cursor is at the instruction.
static PickleValue *run(Machine *machine) {
    for (Instruction instruction;;) {
        size_t at = machine->cursor.at;
        bool is_known = pickle_next(&machine->cursor, &instruction);
        machine_require(machine, !machine->cursor.failed, "it is cut off");
        if (machine_require(machine, is_known, "this is no instruction")) {
            if (instruction.opcode == OP_STOP) {
                return pop(machine);
            }
            if (!push_constant(machine, &instruction) &&
                !build_container(machine, instruction.opcode) &&
                !build_object(machine, &instruction)) {
                arrange(machine, &instruction);
            }
        }
        if (machine->fault) {
            machine->cursor.at = at;
            return nullptr;
        }
    }
}

const PickleValue *machine_run_inner(Machine *machine) {
    if (!machine_require(machine, machine->depth < MAX_INNER_PICKLES,
                         "pickles are nested deeper than the limit of 8")) {
        return nullptr;
    }
    Machine outer = *machine;
    machine->stack = (CellVec){};
    machine->marks = (typeof(machine->marks)){};
    machine->memo = (Map){};
    machine->depth++;
    const PickleValue *value = run(machine);
    machine->stack = outer.stack;
    machine->marks = outer.marks;
    machine->memo = outer.memo;
    machine->depth--;
    return value;
}

const Pickle *pickle_parse(Arena *arena, Str bytes, Error *error) {
    Machine machine = {
        arena, arena_new(arena), {bytes}, .work_left = FREE_WORK + bytes.size * WORK_PER_BYTE};
    PickleValue *root = run(&machine);
    arena_free(machine.scratch);
    if (machine.fault) {
        error_set(error, "broken pickle at byte %zu: %s", machine.cursor.at, machine.fault);
        return nullptr;
    }
    pickle_untangle((Cell *)root);
    return arena_copy(arena, &(Pickle){root, machine.globals, machine.cursor.at}, 1,
                      sizeof(Pickle));
}

static const void *parse_file(File *file, Error *error) {
    return pickle_parse(file->arena, file->bytes, error);
}

const Pickle *pickle_of(File *file, Error *error) {
    return file_parsed(file, parse_file, error);
}
