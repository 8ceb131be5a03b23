// Routes about whole tensors: the list of them, their statistics, and one as a file.
// The page asks for the statistics batch by batch, so the work ends when the page closes.
#include <math.h>

#include "server/request.h"
#include "tensor/export.h"
#include "tensor/histogram.h"
#include "tensor/select.h"

#define BATCH_BYTES ((uint64_t)64 << 20)
#define BATCH_TENSORS 4096
#define FEWEST_BINS 16
#define MOST_BINS 96

typedef struct {
    Progress progress;
    const Request *request;
} Attention;

static bool is_still_wanted(Progress *progress) {
    return !request_abandoned(((const Attention *)progress)->request);
}

// A tensor that fills a batch has one to itself.
static uint32_t batch_end(const Model *model, uint32_t first) {
    uint64_t bytes = 0;
    uint32_t end = first;
    for (; end < model->tensor_count && end - first < BATCH_TENSORS; end++) {
        uint64_t size = model->tensors[end].absent ? 0 : tensor_byte_size(&model->tensors[end]);
        bytes += size < BATCH_BYTES ? size : BATCH_BYTES + 1;
        if (bytes > BATCH_BYTES && end > first) {
            break;
        }
    }
    return end;
}

static Stats *measure(Arena *arena, const Request *request, uint32_t first, uint32_t end) {
    const Tensor **tensors = tensor_pointers(arena, request->model->tensors + first, end - first);
    Attention attention = {{.observe = is_still_wanted}, request};
    Error error;
    Stats *stats = stats_compute(arena, tensors, end - first, &attention.progress, &error);
    if (!stats) {
        bail("%s", error.message);
    }
    return stats;
}

static void *derive_batch(Arena *arena, Snapshot *snapshot, uint32_t first, const void *request) {
    return measure(arena, request, first, batch_end(snapshot_model(snapshot), first));
}

typedef struct {
    const Stats *stats;
    const Histogram *histogram;
} Profile;

static void *derive_profile(Arena *arena, Snapshot *snapshot, uint32_t index, const void *request) {
    const Tensor *tensor = &snapshot_model(snapshot)->tensors[index];
    Profile *profile = NEW(arena, Profile);
    profile->stats = tensor_byte_size(tensor) > BATCH_BYTES
                         ? snapshot_derived(snapshot, derive_batch, index, request)
                         : measure(arena, request, index, index + 1);
    double bins = fmin(fmax(2 * sqrt((double)tensor->count), FEWEST_BINS), MOST_BINS);
    Attention attention = {{.observe = is_still_wanted}, request};
    Error error;
    profile->histogram = histogram_compute(arena, &tensor, profile->stats, 1, (uint32_t)bins,
                                           &attention.progress, &error);
    if (!profile->histogram) {
        bail("%s", error.message);
    }
    return profile;
}

typedef struct {
    bool exists;
    uint32_t graph, node;
} Use;

static Use *first_uses(Arena *arena, const Model *model) {
    Use *uses = NEW_ARRAY(arena, Use, model->tensor_count);
    for (uint32_t g = 0; g < model->graph_count; g++) {
        const Graph *graph = &model->graphs[g];
        for (const Value *value = graph->values; value < graph->values + graph->value_count;
             value++) {
            if (value->tensor != NNL_NONE && value->consumer_count && !uses[value->tensor].exists) {
                uses[value->tensor] = (Use){true, g, value->consumers[0]};
            }
        }
    }
    return uses;
}

// [key, type, shape, bytes] for each tensor, and then the graph and node that first take it.
static bool answer_list(Request *request, Error *error) {
    (void)error;
    const Model *model = request->model;
    JsonWriter *json = request->json;
    const char **keys = tensor_keys(request->arena, model->tensors, model->tensor_count);
    const Use *uses = first_uses(request->arena, model);
    jsonw_array(json, nullptr);
    for (uint32_t i = 0; i < model->tensor_count; i++) {
        const Tensor *tensor = &model->tensors[i];
        jsonw_array(json, nullptr);
        jsonw_text(json, nullptr, keys[i]);
        jsonw_text(json, nullptr, tensor->dtype->name);
        shape_write_json(json, nullptr, tensor->shape);
        jsonw_uint(json, nullptr, tensor_byte_size(tensor));
        if (uses[i].exists) {
            jsonw_uint(json, nullptr, uses[i].graph);
            jsonw_uint(json, nullptr, uses[i].node);
        }
        jsonw_array_end(json);
    }
    jsonw_array_end(json);
    return true;
}

// Six digits are plenty for a table, and half as much to send.
static void write_figures(JsonWriter *json, const Stats *stats) {
    if (stats->unknown) {
        jsonw_text(json, nullptr, stats->unknown);
        return;
    }
    jsonw_array(json, nullptr);
    jsonw_uint(json, nullptr, stats->nan);
    jsonw_uint(json, nullptr, stats->inf);
    jsonw_uint(json, nullptr, stats->zeros);
    if (stats->finite > 0) {
        jsonw_key(json, nullptr);
        out_format(json->out, "%.6g,%.6g,%.6g,%.6g", stats->min, stats->max, stats->mean,
                   stats->std);
    }
    jsonw_array_end(json);
}

static bool has_nonfinite(const Stats *stats) {
    return stats->nan > 0 || stats->inf > 0;
}

// [graph, node, tensor] for each use of a tensor with NaN or Inf.
static void write_uses(JsonWriter *json, const Model *model, const Stats *stats, uint32_t first,
                       uint32_t end) {
    for (uint32_t g = 0; g < model->graph_count; g++) {
        const Graph *graph = &model->graphs[g];
        for (const Value *value = graph->values; value < graph->values + graph->value_count;
             value++) {
            bool is_bad = value->tensor >= first && value->tensor < end &&
                          has_nonfinite(&stats[value->tensor - first]);
            for (uint32_t i = 0; is_bad && i < value->consumer_count; i++) {
                jsonw_indexes(json, nullptr, (uint32_t[]){g, value->consumers[i], value->tensor},
                              3);
            }
        }
    }
}

static bool answer_survey(Request *request, Error *error) {
    const Model *model = request->model;
    JsonWriter *json = request->json;
    uint32_t first;
    if (!request_index(request, "from", model->tensor_count, &first, error)) {
        return false;
    }
    uint32_t end = batch_end(model, first);
    const Stats *stats = snapshot_derived(request->snapshot, derive_batch, first, request);
    bool any_bad = false;
    jsonw_object(json, nullptr);
    jsonw_array(json, "figures");
    for (uint32_t i = 0; i < end - first; i++) {
        write_figures(json, &stats[i]);
        any_bad |= has_nonfinite(&stats[i]);
    }
    jsonw_array_end(json);
    jsonw_array(json, "uses");
    if (any_bad) {
        write_uses(json, model, stats, first, end);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
    return true;
}

static void write_exact_end(JsonWriter *json, const char *key, const Tensor *tensor,
                            const Stats *stats, StatsEnd end) {
    jsonw_key(json, key);
    out_char(json->out, '"');
    stats_print_end(json->out, tensor, stats, end);
    out_char(json->out, '"');
}

static bool answer_profile(Request *request, Error *error) {
    uint32_t index;
    if (!request_index(request, "tensor", request->model->tensor_count, &index, error)) {
        return false;
    }
    const Tensor *tensor = &request->model->tensors[index];
    const Profile *profile = snapshot_derived(request->snapshot, derive_profile, index, request);
    if (profile->stats->unknown) {
        return fail(error, "%s", profile->stats->unknown);
    }
    jsonw_object(request->json, nullptr);
    stats_write_json(request->json, tensor, profile->stats);
    if (profile->stats->finite > 0) {
        write_exact_end(request->json, "min_text", tensor, profile->stats, STATS_MIN);
        write_exact_end(request->json, "max_text", tensor, profile->stats, STATS_MAX);
    }
    histogram_write_json(request->json, profile->histogram);
    jsonw_object_end(request->json);
    return true;
}

static bool answer_npy(Request *request, Error *error) {
    uint32_t index;
    if (!request_index(request, "tensor", request->model->tensor_count, &index, error)) {
        return false;
    }
    const Tensor *tensor = &request->model->tensors[index];
    Export *item = NEW(request->arena, Export);
    const char *why = export_plan(request->arena, &export_npy, tensor, tensor->name, item);
    if (why) {
        return fail(error, "%s", why);
    }
    Blob *file = NEW(request->arena, Blob);
    *file = export_npy_blob(request->arena, item);
    request->stream = file;
    request->type = TYPE_BYTES;
    request->filename = text_format(request->arena, "%.*s.npy",
                                    STR_ARG(*tensor->name ? str(tensor->name) : STR("tensor")));
    return true;
}

const Route tensor_routes[] = {
    {"GET", "tensors", ROUTE_MODEL, answer_list},
    {"GET", "survey", ROUTE_VALUES, answer_survey},
    {"GET", "profile", ROUTE_VALUES, answer_profile},
    {"GET", "npy", ROUTE_VALUES, answer_npy},
    {},
};
