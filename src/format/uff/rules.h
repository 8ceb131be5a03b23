// UFF's shape rules. Shapes are those that TensorFlow would give.
#pragma once

#include "rule/rule.h"

void uff_convolution(NodeDraft *node);
void uff_convolution_transposed(NodeDraft *node);
void uff_pool(NodeDraft *node);
void uff_fully_connected(NodeDraft *node);
void uff_batch_matmul(NodeDraft *node);
void uff_batch_norm(NodeDraft *node);
void uff_reduce(NodeDraft *node);
void uff_arg_reduce(NodeDraft *node);
void uff_cast(NodeDraft *node);
void uff_shape(NodeDraft *node);
void uff_reshape(NodeDraft *node);
void uff_flatten(NodeDraft *node);
void uff_squeeze(NodeDraft *node);
void uff_expand_dims(NodeDraft *node);
void uff_transpose(NodeDraft *node);
void uff_concat(NodeDraft *node);
void uff_stack(NodeDraft *node);
void uff_strided_slice(NodeDraft *node);
void uff_pad(NodeDraft *node);
void uff_gather(NodeDraft *node);
void uff_resize(NodeDraft *node);
