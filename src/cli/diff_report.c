#include "cli/diff_report.h"

#include <math.h>

#include "cli/table.h"

#define VALUE_BYTES_SHOWN 60

static void print_changes(Arena *arena, Out *out, const Diff *diff) {
    static const Column columns[] = {{"Change"}, {"Layer"},  {"Type"},
                                     {"What"},   {"Before"}, {"After"}};
    Table *table = table_new(arena, columns, COUNT_OF(columns));
    for (size_t i = 0; i < diff->changes.count; i++) {
        const Change *change = &diff->changes.items[i];
        out_text(table_cell(table), diff_change_name(change->kind));
        out_text(table_cell(table), change->name);
        out_text(table_cell(table), change->type);
        out_text(table_cell(table), change->what);
        for (int side = 0; side < 2; side++) {
            Out *cell = table_cell(table);
            if (change->value[side].kind != NNL_NULL) {
                attr_print(cell, &change->value[side], VALUE_BYTES_SHOWN);
            } else if (change->value[!side].kind != NNL_NULL) {
                out_text(cell, "(none)");
            }
        }
    }
    table_print(table, out);
    out_char(out, '\n');
}

// "float32", or "float32 → float16".
static void print_both(Out *out, const char *before, const char *after) {
    bool changes = before && after && strcmp(before, after) != 0;
    out_format(out, "%s%s%s", before ? before : after, changes ? " → " : "", changes ? after : "");
}

static void print_measure(Out *out, const Comparison *comparison, double value, int digits) {
    if (comparison->differing > comparison->non_finite && !isnan(value)) {
        out_format(out, "%.*g", digits, value);
    }
}

static void add_pair(Arena *arena, Table *table, const TensorPair *pair) {
    const Tensor *a = pair->tensor[BEFORE], *b = pair->tensor[AFTER];
    const Comparison *comparison = &pair->comparison;
    bool only_renamed = pair->renamed && pair->verdict == VERDICT_IDENTICAL;
    out_text(table_cell(table), only_renamed ? "renamed" : diff_verdict_name(pair->verdict));
    print_both(table_cell(table), a ? a->name : nullptr, b ? b->name : nullptr);
    print_both(table_cell(table), a ? a->dtype->name : nullptr, b ? b->dtype->name : nullptr);
    print_both(table_cell(table), a ? shape_text(arena, a->shape) : nullptr,
               b ? shape_text(arena, b->shape) : nullptr);
    print_measure(table_cell(table), comparison, comparison->largest, 4);
    print_measure(table_cell(table), comparison, comparison->relative_l2, 4);
    print_measure(table_cell(table), comparison, comparison->cosine, 8);
    Out *note = table_cell(table);
    if (comparison->unknown) {
        out_text(note, comparison->unknown);
    } else if (comparison->non_finite > 0) {
        out_text(note, "NaN or Inf differs in ");
        out_grouped(note, comparison->non_finite);
    } else if (a && comparison->differing > 0 && comparison->differing <= a->count / 2) {
        out_grouped(note, comparison->differing);
        out_text(note, " of ");
        out_grouped(note, a->count);
        out_text(note, " values");
    }
}

// Where most tensors have no values, the summary says so once.
static void print_tensors(Arena *arena, Out *out, const Diff *diff, bool all) {
    static const Column columns[] = {{"Result"},
                                     {"Tensor"},
                                     {"Type"},
                                     {"Shape"},
                                     {"Max difference", true},
                                     {"Relative L2", true},
                                     {"Cosine", true},
                                     {"Note"}};
    Table *table = table_new(arena, columns, COUNT_OF(columns));
    size_t shown = 0, compared = 0;
    for (Verdict verdict = VERDICT_IDENTICAL; verdict <= VERDICT_DIFFERENT; verdict++) {
        compared += diff->verdicts[verdict];
    }
    for (size_t i = 0; i < diff->tensors.count; i++) {
        const TensorPair *pair = &diff->tensors.items[i];
        bool is_quiet = pair->verdict == VERDICT_UNKNOWN &&
                        diff->verdicts[VERDICT_UNKNOWN] > compared &&
                        pair->tensor[BEFORE]->dtype == pair->tensor[AFTER]->dtype;
        if (all || (diff_pair_differs(pair) && !is_quiet)) {
            add_pair(arena, table, pair);
            shown++;
        }
    }
    if (shown > 0) {
        table_print(table, out);
        out_char(out, '\n');
    }
}

static void print_graph_summary(Out *out, const Diff *diff) {
    size_t count = diff->changes.count;
    if (diff->graphs.count == 0) {
        out_text(out, "Graph    not compared: one file holds only weights\n");
    } else if (count > 0 || !diff->model[AFTER]->graphs->is_tree) {
        out_text(out, diff->model[AFTER]->graphs->is_tree ? "Data     " : "Graph    ");
        if (count > 0) {
            out_format(out, "%zu change%s", count, count == 1 ? "" : "s");
        } else {
            out_text(out, "same");
        }
        if (diff->renumbered > 0) {
            out_format(out, " (%zu renumbered)", diff->renumbered);
        }
        out_char(out, '\n');
    }
}

static void print_weight_summary(Out *out, const Diff *diff) {
    const char *separator = "Tensors  ";
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (diff->verdicts[verdict] > 0) {
            out_format(out, "%s%zu %s", separator, diff->verdicts[verdict],
                       diff_verdict_name(verdict));
            separator = ", ";
        }
    }
    for (size_t i = 0; i < diff->tensors.count; i++) {
        if (diff->tensors.items[i].verdict == VERDICT_UNKNOWN) {
            out_text(out, " (");
            out_printable(out, str(diff->tensors.items[i].comparison.unknown));
            out_char(out, ')');
            break;
        }
    }
    if (diff->tensors.count > 0 && diff->has_optimizer[BEFORE] != diff->has_optimizer[AFTER]) {
        out_format(out, "; only the %s file has optimizer state",
                   diff->has_optimizer[BEFORE] ? "first" : "second");
    }
    out_text(out, diff->tensors.count > 0 ? "\n" : "");
}

void diff_report(Arena *arena, Out *out, const Diff *diff, bool all) {
    if (diff->changes.count > 0) {
        print_changes(arena, out, diff);
    }
    print_tensors(arena, out, diff, all);
    print_graph_summary(out, diff);
    print_weight_summary(out, diff);
}
