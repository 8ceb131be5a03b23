// The list of differences, when the model is two compared ones.
#include "server/request.h"

static void write_place(JsonWriter *json, Place place) {
    jsonw_object(json, "place");
    if (place.node != NNL_NONE) {
        jsonw_uint(json, "graph", place.graph);
        jsonw_uint(json, "node", place.node);
    }
    if (place.tensor != NNL_NONE) {
        jsonw_uint(json, "tensor", place.tensor);
    }
    jsonw_object_end(json);
}

static bool answer_changes(Request *request, Error *error) {
    const Diff *diff = request->options->diff;
    const Merged *merged = request->options->merged;
    if (!merged || request->model != &merged->model) {
        return fail(error, "this model is no comparison");
    }
    JsonWriter *json = request->json;
    jsonw_object(json, nullptr);
    jsonw_text(json, "before", diff->model[BEFORE]->path);
    jsonw_text(json, "after", diff->model[AFTER]->path);
    jsonw_array(json, "changes");
    for (size_t i = 0; i < diff->changes.count; i++) {
        jsonw_object(json, nullptr);
        diff_write_change(json, &diff->changes.items[i]);
        write_place(json, merged->changes[i]);
        jsonw_object_end(json);
    }
    for (size_t i = 0; i < diff->tensors.count; i++) {
        if (diff_pair_differs(&diff->tensors.items[i])) {
            jsonw_object(json, nullptr);
            diff_write_pair(json, &diff->tensors.items[i]);
            write_place(json, merged->tensors[i]);
            jsonw_object_end(json);
        }
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
    return true;
}

const Route change_routes[] = {
    {"GET", "changes", ROUTE_MODEL, answer_changes},
    {},
};
