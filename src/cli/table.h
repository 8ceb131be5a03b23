// Aligned columns for a terminal. Cells may hold any text from a model, which has no zero bytes.
#pragma once

#include "base/out.h"

typedef struct {
    const char *title;
    bool right_aligned;
} Column;

typedef struct Table Table;

Table *table_new(Arena *arena, const Column *columns, size_t column_count);
// Starts the next cell, row by row, and returns where to write its text.
Out *table_cell(Table *table);
// Leaves out columns whose cells are all empty.
void table_print(Table *table, Out *out);
