// The model's parts as JSON, for `dump`, the viewer and exported pages. docs/json.md has the keys.
// Each function writes members into an object that the caller has opened, and may add to.
#pragma once

#include "model/builder.h"

// Without its graphs and tensors.
void describe_model(JsonWriter *json, const Model *model);
// Without its values and nodes.
void describe_graph(JsonWriter *json, const Graph *graph);
void describe_node(JsonWriter *json, const Node *node);
void describe_value(JsonWriter *json, const Value *value);
void describe_tensor(JsonWriter *json, const Tensor *tensor);
void describe_warning(JsonWriter *json, const Warning *warning);
void describe_cost(JsonWriter *json, Cost cost);
