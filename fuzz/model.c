// The target for every format: it opens a bundle and does with the model what the commands do.
#include <zlib.h>

#include "analysis/check.h"
#include "analysis/describe.h"
#include "analysis/diff/merge.h"
#include "analysis/query.h"
#include "bundle.h"
#include "fuzz.h"
#include "scene/picture.h"
#include "scene/wire.h"
#include "tensor/element.h"
#include "tensor/export.h"
#include "tensor/histogram.h"

// A few bytes can stand for a large sparse or compressed tensor. Of those only the ends are read.
#define MAX_ELEMENTS_TO_SWEEP (1 << 18)
// But no small file may stand for so many that `check` seems to hang.
#define MAX_ELEMENTS 4e9
// Calls of calls fill an outline up to its limit, which takes long to draw under sanitizers.
#define MAX_ITEMS_TO_EXPAND 5000

typedef struct {
    Arena *arena;
    const Model *model;
    JsonWriter *json;
    uint32_t choices; // from the input's checksum, so that a finding repeats
} Trial;

static uint32_t choose(Trial *trial, uint32_t count) {
    trial->choices = trial->choices * 1664525 + 1013904223;
    return (trial->choices >> 12) % count;
}

static void describe(JsonWriter *json, const Model *model) {
    describe_model(json, model);
    for (uint32_t g = 0; g < model->graph_count; g++) {
        const Graph *graph = &model->graphs[g];
        describe_graph(json, graph);
        for (uint32_t v = 0; v < graph->value_count; v++) {
            describe_value(json, &graph->values[v]);
        }
        for (uint32_t n = 0; n < graph->node_count; n++) {
            describe_node(json, &graph->nodes[n]);
        }
    }
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        describe_tensor(json, &model->tensors[t]);
    }
}

// Returns whether the tensors are small enough to read whole.
static bool decode_ends(Trial *trial) {
    double elements = 0, value;
    for (uint32_t t = 0; t < trial->model->tensor_count; t++) {
        const Tensor *tensor = &trial->model->tensors[t];
        element_write_head(trial->json, tensor);
        nnl_decode(tensor, tensor->count - 1, 1, &value, nullptr);
        expect_utf8(str(nnl_string_at(tensor, tensor->count - 1)));
        elements += tensor->absent ? 0 : (double)tensor->count;
    }
    EXPECT(elements <= MAX_ELEMENTS);
    return elements <= MAX_ELEMENTS_TO_SWEEP;
}

static void check(Trial *trial) {
    const Model *model = trial->model;
    Error error;
    const Tensor **all = tensor_pointers(trial->arena, model->tensors, model->tensor_count);
    const Stats *stats = stats_compute(trial->arena, all, model->tensor_count, nullptr, &error);
    EXPECT(stats);
    const Histogram *histograms =
        histogram_compute(trial->arena, all, stats, model->tensor_count, 16, nullptr, &error);
    for (uint32_t t = 0; histograms && t < model->tensor_count; t++) {
        stats_write_json(trial->json, all[t], &stats[t]);
        histogram_write_json(trial->json, &histograms[t]);
    }
    FindingVec findings = check_model(trial->arena, model, stats);
    for (size_t i = 0; i < findings.count; i++) {
        expect_utf8(str(findings.items[i].message));
    }
}

static void extract(Trial *trial) {
    const ExportTarget *target = choose(trial, 2) ? &export_npz : &export_safetensors;
    Export *items = NEW_ARRAY(trial->arena, Export, trial->model->tensor_count);
    size_t count = 0;
    for (uint32_t t = 0; t < trial->model->tensor_count; t++) {
        const Tensor *tensor = &trial->model->tensors[t];
        count += !export_plan(trial->arena, target, tensor, tensor->name, &items[count]);
    }
    export_settle_keys(trial->arena, target, items, count);
    Out file = out_to_memory(trial->arena);
    target->write(trial->arena, items, count, &file, nullptr, &(Error){""});
}

static void search(Trial *trial) {
    static const char *const queries[] = {"conv",       "shape:3x*",     "strides=2", "params>1k",
                                          "!dtype:int", "name=*a?_*",    "attr:axis", "axis>=1",
                                          "tensor:w",   "kernel=[3, 3]", "/[a-z]\\d/"};
    Str text = str(queries[choose(trial, COUNT_OF(queries))]);
    const Query *query = query_parse(trial->arena, text, nullptr);
    EXPECT(query);
    query_run(trial->arena, query, trial->model);
}

static void draw(Trial *trial, const Model *model) {
    SceneOptions options = {.expand = choose(trial, 2), .coloring = choose(trial, 3)};
    bool *flags[] = {&options.names, &options.attributes, &options.constants, &options.horizontal};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        *flags[i] = choose(trial, 2);
    }
    options.graph = choose(trial, 4) ? 0 : choose(trial, model->graph_count);
    const Outline *outline = outline_build(trial->arena, model, options.graph);
    options.expand &= outline->item_count <= MAX_ITEMS_TO_EXPAND;
    bool *open = scene_opening(trial->arena, outline, &options);
    for (uint32_t clicks = choose(trial, 4); clicks > 0 && outline->item_count > 0; clicks--) {
        uint32_t item = choose(trial, outline->item_count);
        open[item] = !open[item] && outline_folds(outline, item);
        expect_utf8(str(outline_path(trial->arena, outline, item)));
    }
    const Scene *scene = scene_build(trial->arena, outline, open, &options);
    Out wire = out_to_memory(trial->arena);
    switch (choose(trial, 4)) {
    case 0:
        wire_outline(&wire, outline, open);
        wire_scene(&wire, scene);
        break;
    case 1:
        picture_geometry(trial->json->out, scene);
        break;
    default:
        picture_svg(trial->json->out, scene, false);
    }
}

// Gives the merged model.
static const Model *compare(Trial *trial, bool with_weights) {
    const Model *sides[2] = {trial->model, trial->model};
    if (choose(trial, 4)) {
        sides[choose(trial, 2)] = fuzz_fixture(trial->model->format);
    }
    const Diff *diff =
        diff_models(trial->arena, sides[BEFORE], sides[AFTER],
                    (DiffOptions){.no_weights = !with_weights}, nullptr, &(Error){""});
    EXPECT(diff);
    EXPECT(sides[BEFORE] != sides[AFTER] || diff->changes.count == 0);
    diff_write_json(trial->json, diff);
    const Model *merged = &diff_merge(trial->arena, diff)->model;
    expect_sound_model(merged);
    return merged;
}

static void close_model(void *model) {
    nnl_close(model);
}

void fuzz_model(Arena *arena, Str input) {
    fuzz_fixture(""); // opens them all, before a bundle's index can stand in for theirs
    Bundle bundle = bundle_split(input);
    Error error = {""};
    const Model *model = bundle_open(&bundle, &error);
    if (!model) {
        EXPECT(error.message[0] && !str_is(str(error.message), "bundle: out of memory"));
        return;
    }
    arena_defer(arena, close_model, (void *)model);
    expect_sound_model(model);
    Out text = out_to_memory(arena);
    Trial trial = {arena, model, &(JsonWriter){&text},
                   (uint32_t)crc32_z(0, (const Bytef *)input.data, input.size)};
    // Readers are where most faults lie, so an input gets only some of the costlier steps.
    describe(trial.json, model);
    search(&trial);
    bool is_small = decode_ends(&trial);
    switch (choose(&trial, 6)) {
    case 0:
        if (is_small) {
            check(&trial);
            extract(&trial);
        }
        break;
    case 1:
        draw(&trial, compare(&trial, is_small));
        break;
    case 2:
    case 3:
        draw(&trial, model);
        break;
    default:
        break;
    }
    expect_utf8(out_str(&text));
}
