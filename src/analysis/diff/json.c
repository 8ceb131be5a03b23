#include <math.h>

#include "analysis/describe.h"
#include "analysis/diff/diff.h"

static const char *const side_names[] = {"before", "after"};

const char *diff_change_name(ChangeKind kind) {
    static const char *const names[] = {"added",   "removed",   "renamed", "operator",
                                        "rewired", "attribute", "shape",   "dtype"};
    return names[kind];
}

const char *diff_verdict_name(Verdict verdict) {
    static const char *const names[] = {"identical", "close", "retyped", "different",
                                        "reshaped",  "added", "removed", "not compared"};
    return names[verdict];
}

void diff_write_change(JsonWriter *json, const Change *change) {
    jsonw_text(json, "change", diff_change_name(change->kind));
    jsonw_text(json, "name", change->name);
    jsonw_text(json, "type", change->type);
    if (change->kind != CHANGE_ADDED && change->kind != CHANGE_REMOVED) {
        jsonw_text(json, "what", change->what);
        jsonw_attr(json, side_names[BEFORE], &change->value[BEFORE]);
        jsonw_attr(json, side_names[AFTER], &change->value[AFTER]);
    }
}

static void write_measure(JsonWriter *json, const char *key, double value) {
    if (isnan(value)) {
        jsonw_null(json, key);
    } else {
        jsonw_double(json, key, value);
    }
}

void diff_write_pair(JsonWriter *json, const TensorPair *pair) {
    const Comparison *comparison = &pair->comparison;
    jsonw_text(json, "result", diff_verdict_name(pair->verdict));
    if (pair->renamed) {
        jsonw_bool(json, "renamed", true);
    }
    for (int side = 0; side < 2; side++) {
        if (pair->tensor[side]) {
            jsonw_object(json, side_names[side]);
            describe_tensor(json, pair->tensor[side]);
            jsonw_object_end(json);
        } else {
            jsonw_null(json, side_names[side]);
        }
    }
    if (comparison->unknown) {
        jsonw_text(json, "reason", comparison->unknown);
    } else if (comparison->differing > 0) {
        jsonw_uint(json, "differing", comparison->differing);
        jsonw_uint(json, "non_finite", comparison->non_finite);
        write_measure(json, "max_difference", comparison->largest);
        write_measure(json, "relative_l2", comparison->relative_l2);
        write_measure(json, "cosine", comparison->cosine);
    }
}

void diff_write_json(JsonWriter *json, const Diff *diff) {
    jsonw_bool(json, "same", !diff->differs);
    jsonw_bool(json, "graphs_compared", diff->graphs.count > 0);
    jsonw_uint(json, "renumbered", diff->renumbered);
    jsonw_array(json, "changes");
    for (size_t i = 0; i < diff->changes.count; i++) {
        jsonw_object(json, nullptr);
        diff_write_change(json, &diff->changes.items[i]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    jsonw_array(json, "tensors");
    for (size_t i = 0; i < diff->tensors.count; i++) {
        jsonw_object(json, nullptr);
        diff_write_pair(json, &diff->tensors.items[i]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}
