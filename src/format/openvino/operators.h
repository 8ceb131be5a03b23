// The operator tables, and the rules that they name. The file records every shape, so these rules
// count multiply-accumulates and nothing else.
#pragma once

#include "rule/rule.h"

// The first two are the operation sets from opset1 on.
extern const OperatorTable ir_network_operations, ir_array_operations, ir_legacy_layers,
    ir_tokenizer_operations;

void ir_cost_convolution(NodeDraft *node);
void ir_cost_transposed_convolution(NodeDraft *node);
void ir_cost_fully_connected(NodeDraft *node);
void ir_cost_matmul(NodeDraft *node);
void ir_cost_einsum(NodeDraft *node);
void ir_cost_recurrent(NodeDraft *node);
void ir_cost_attention(NodeDraft *node);
