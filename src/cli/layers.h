// Nodes as rows of a table or as JSON, for `info` and `find`.
#pragma once

#include "cli/command.h"
#include "cli/table.h"

Table *layers_table(Arena *arena);
// `depth` indents the name, for a node in a body. If the rows are `in_sequence`, the inputs of a
// node that simply follows the one before it are left out, so that branches stand out.
void layers_add(Table *table, const Graph *graph, const Node *node, unsigned depth,
                bool in_sequence);
void layers_write_json(JsonWriter *json, const Model *model, uint32_t graph, uint32_t index);

// "1,024", "1,024 + ?" if there are more of unknown number, or "?".
void layers_print_count(Out *out, uint64_t count, bool partial);
void layers_indent(Out *out, unsigned depth);
