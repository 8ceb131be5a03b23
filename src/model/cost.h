// Sums of parameters and multiply-accumulates.
#pragma once

#include "model/builder.h"

// Adds the tensor if it is a parameter. A sum that would overflow becomes partial.
void cost_add_tensor(Cost *cost, const Tensor *tensor);

// These fill in the cost of every node and of the model. The first needs only the nodes, and
// `drafts` in the model's order.
void cost_total_macs(Arena *scratch, Model *model, const GraphDraft *const *drafts);
void cost_total_parameters(Arena *scratch, Model *model);
