#include <math.h>
#include <stdlib.h>

#include "analysis/describe.h"
#include "cli/progress_bar.h"
#include "cli/table.h"
#include "tensor/element.h"
#include "tensor/histogram.h"
#include "tensor/select.h"

#define TERMINAL_BINS 20
#define JSON_BINS 64
#define JSON_PIECE_BYTES ((size_t)1 << 20)

typedef struct {
    Selection chosen;
    const Stats *stats;          // or null
    const Histogram *histograms; // or null
} Listing;

static void print_rounded(Out *out, double value) {
    char text[32];
    strfromd(text, sizeof text, "%.4g", value);
    out_text(out, text);
}

static void print_number(Out *out, const Tensor *tensor, const Stats *stats, StatsEnd end) {
    DTypeClass kind = dtype_class(tensor->dtype);
    if (!tensor->scaled && (kind == CLASS_INT || kind == CLASS_UINT)) {
        stats_print_end(out, tensor, stats, end);
    } else {
        print_rounded(out, end == STATS_MIN ? stats->min : stats->max);
    }
}

static void add_stats_cells(Table *table, const Tensor *tensor, const Stats *stats) {
    for (int column = 0; column < 4; column++) {
        Out *cell = table_cell(table);
        if (stats && stats->finite > 0 && column < 2) {
            print_number(cell, tensor, stats, column == 0 ? STATS_MIN : STATS_MAX);
        } else if (stats && stats->finite > 0) {
            print_rounded(cell, column == 2 ? stats->mean : stats->std);
        }
    }
    for (int column = 0; column < 3; column++) {
        Out *cell = table_cell(table);
        if (stats && !stats->unknown) {
            out_grouped(cell, column == 0 ? stats->zeros : column == 1 ? stats->nan : stats->inf);
        }
    }
}

// Only an empty bin is blank, so that a lone outlier shows.
static void print_histogram(Out *out, const Histogram *histogram) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint64_t tallest = 0;
    for (size_t bin = 0; bin < histogram->bin_count; bin++) {
        tallest = histogram->counts[bin] > tallest ? histogram->counts[bin] : tallest;
    }
    for (size_t bin = 0; bin < histogram->bin_count && tallest > 0; bin++) {
        out_text(out, bars[(int)ceil(8 * ((double)histogram->counts[bin] / (double)tallest))]);
    }
}

static void print_note(Out *out, const Tensor *tensor, const Stats *stats) {
    if (tensor->absent || (stats && stats->unknown && tensor->dtype != DTYPE(STRING))) {
        out_format(out, "no data: %s", tensor->absent ? tensor->absent : stats->unknown);
        return;
    }
    if (stats && stats->nan > 0) {
        out_text(out, "first NaN at ");
        element_print_index(out, tensor, stats->first_nan);
    }
    if (stats && stats->inf > 0) {
        out_text(out, stats->nan > 0 ? ", first Inf at " : "first Inf at ");
        element_print_index(out, tensor, stats->first_inf);
    }
}

static void print_table(Call *call, const Listing *listing) {
    static const Column columns[] = {{"Name"},        {"Type"},      {"Shape"},      {"Size", true},
                                     {"Min", true},   {"Max", true}, {"Mean", true}, {"Std", true},
                                     {"Zeros", true}, {"NaN", true}, {"Inf", true},  {"Histogram"},
                                     {"Note"}};
    Table *table = table_new(call->arena, columns, COUNT_OF(columns));
    for (size_t i = 0; i < listing->chosen.count; i++) {
        const Tensor *tensor = listing->chosen.tensors[i];
        const Stats *stats = listing->stats ? &listing->stats[i] : nullptr;
        out_text(table_cell(table), listing->chosen.keys[i]);
        Out *cell = table_cell(table);
        out_text(cell, tensor->dtype->name);
        out_text(cell, tensor->scaled ? ", scaled" : "");
        shape_print(table_cell(table), tensor->shape);
        cell = table_cell(table);
        if (tensor->dtype->block_bytes > 0 && shape_count(tensor->shape) >= 0) {
            out_byte_size(cell, tensor_byte_size(tensor));
        }
        add_stats_cells(table, tensor, stats);
        cell = table_cell(table);
        if (listing->histograms) {
            print_histogram(cell, &listing->histograms[i]);
        }
        print_note(table_cell(table), tensor, stats);
    }
    table_print(table, call->out);
}

static bool write_json(Call *call, Out *held, const Listing *listing) {
    JsonWriter json = {held};
    jsonw_array(&json, nullptr);
    for (size_t i = 0; i < listing->chosen.count; i++) {
        if (held->size > JSON_PIECE_BYTES && !call_print_values(call, held)) {
            return false;
        }
        const Tensor *tensor = listing->chosen.tensors[i];
        jsonw_object(&json, nullptr);
        describe_tensor(&json, tensor);
        jsonw_text(&json, "key", listing->chosen.keys[i]);
        if (listing->stats) {
            stats_write_json(&json, tensor, &listing->stats[i]);
            element_write_head(&json, tensor);
        }
        if (listing->histograms) {
            histogram_write_json(&json, &listing->histograms[i]);
        }
        jsonw_object_end(&json);
    }
    jsonw_array_end(&json);
    out_char(held, '\n');
    return true;
}

static bool add_histograms(Call *call, Listing *listing, uint32_t bins) {
    Arena *work = arena_new(call->arena);
    Progress *bar = progress_bar_open(call, work, "Counting values");
    Error error;
    listing->histograms = histogram_compute(call->arena, listing->chosen.tensors, listing->stats,
                                            listing->chosen.count, bins, bar, &error);
    bool done = progress_bar_end(bar, listing->histograms, &error);
    arena_free(work);
    return done;
}

static int run(Call *call) {
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    const char *pattern = call->operand_count > 1 ? call->operands[1] : nullptr;
    bool as_json = call_option(call, "json"), with_histograms = call_option(call, "histogram");
    Listing listing = {tensor_select(call->arena, model->tensors, model->tensor_count, pattern)};
    if (with_histograms || call_option(call, "stats")) {
        listing.stats = progress_bar_stats(call, listing.chosen.tensors, listing.chosen.count);
        if (!listing.stats ||
            (with_histograms &&
             !add_histograms(call, &listing, as_json ? JSON_BINS : TERMINAL_BINS))) {
            return EXIT_TROUBLE;
        }
    }
    Out held = out_to_memory(call->arena);
    if (!as_json) {
        print_table(call, &listing);
    }
    if ((as_json && !write_json(call, &held, &listing)) || !call_print_values(call, &held)) {
        return EXIT_TROUBLE;
    }
    if (listing.chosen.count == 0 && pattern) {
        report_note("%s: no tensor matches '%s'", model->path, pattern);
        return EXIT_FINDINGS;
    }
    if (listing.chosen.count == 0) {
        report_note("%s: has no tensors", model->path);
    }
    return EXIT_DONE;
}

const Command tensors_command = {
    .name = "tensors",
    .operands = "FILE [GLOB]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "list the tensors, with statistics",
    .description =
        "Lists the model's tensors, or those whose name is or matches GLOB, in which * also\n"
        "matches slashes. Exits with 1 if none does. Statistics are of the finite values.",
    .examples = "nnlens tensors model.h5 --stats\n"
                "nnlens tensors model.safetensors '*.q_proj.*' --histogram",
    .options =
        (const Option[]){
            {"stats", 0, nullptr, "add minimum, maximum, mean, deviation, zeros, NaN and Inf"},
            {"histogram", 0, nullptr, "add those and a histogram, from minimum to maximum"},
            {"json", 0, nullptr, "print JSON"},
            {}},
    .run = run};
