// What the page reads about a model, as JSON. web/data/records.js has the keys.
#pragma once

#include "scene/options.h"

// The model without its nodes, and how to show it at first. A null theme is the user's own.
void records_summary(JsonWriter *json, const Model *model, const SceneOptions *options,
                     const char *theme);
// One row for each node of each graph.
void records_layers(JsonWriter *json, const Model *model);
// Which values each node takes and gives.
void records_topology(JsonWriter *json, const Model *model);
