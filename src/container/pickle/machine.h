// What the parts of the pickle reader share.
#pragma once

#include "container/pickle.h"
#include "container/pickle/opcodes.h"

// Every value is one of these, so a PickleValue may be cast back to it.
typedef struct {
    PickleValue value;
    size_t capacity; // of `items`
    // For untangling: 0 if it has not been reached, else 1 more than the depth of what it holds.
    uint16_t height;
    bool is_open;
} Cell;

typedef VEC(Cell *) CellVec;

typedef struct {
    Arena *arena, *scratch;
    Cursor cursor;
    CellVec stack;
    VEC(size_t) marks;
    Map memo, known_globals;
    NameVec globals;
    // A memoized value can be converted again and again, which this keeps linear.
    uint64_t work_left;
    size_t value_count; // and marks, memo entries and references to them
    int depth;          // of pickles that joblib put inside this one
    const char *fault;  // set once
} Machine;

Cell *cell_new(Machine *machine, PickleValue value);
void cell_add(Machine *machine, Cell *cell, const PickleValue *item);
// Sets the fault, if there is none yet and the condition is false.
bool machine_require(Machine *machine, bool condition, const char *fault);
bool machine_spend(Machine *machine, uint64_t work);
// Reads the pickle at the cursor, which leaves the present stack and memo as they are.
const PickleValue *machine_run_inner(Machine *machine);

// ---- builders.c: the calls that only make data ----

// What calling `callable` would give: the data, or else an object that records the call.
Cell *pickle_call(Machine *machine, const PickleValue *callable, const PickleValue *arguments);
void pickle_set_state(Machine *machine, Cell *object, const PickleValue *state);

// ---- value.c ----

// Marks shared values, and cuts cycles and deep nesting.
void pickle_untangle(Cell *root);
