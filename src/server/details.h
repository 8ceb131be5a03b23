// Nodes, values and tensors by their indexes, as JSON. Each function writes its subject and what
// the side panel shows around it. web/data/records.js has the keys.
#pragma once

#include "model/builder.h"

void details_node(JsonWriter *json, const Model *model, uint32_t graph, uint32_t node);
void details_value(JsonWriter *json, const Model *model, uint32_t graph, uint32_t value);
void details_graph(JsonWriter *json, const Model *model, uint32_t graph);
void details_tensor(JsonWriter *json, const Model *model, uint32_t tensor);
void details_everything(JsonWriter *json, const Model *model);
