// CNTK's shape rules. Shapes are those of one sample: they have no batch or sequence axis.
#pragma once

#include "format/cntk/cntk.h"
#include "rule/rule.h"

// Sets the first output, with the type of the first operand that is no constant.
void cntk_result(NodeDraft *node, Shape shape);
// With axes of size 1 in front, up to `rank`.
Shape cntk_padded(Arena *arena, Shape shape, int64_t rank);

// ---- rules.c ----

void cntk_like_first(NodeDraft *node);
void cntk_like_second(NodeDraft *node);
void cntk_elementwise(NodeDraft *node);
void cntk_scalar(NodeDraft *node);
void cntk_single(NodeDraft *node); // of shape [1]
void cntk_typed(NodeDraft *node);
void cntk_times(NodeDraft *node);
void cntk_transpose_times(NodeDraft *node);
void cntk_rnn_stack(NodeDraft *node);
void cntk_reduce(NodeDraft *node);
void cntk_top_k(NodeDraft *node);
void cntk_random_sample(NodeDraft *node);
void cntk_negative_samples(NodeDraft *node);

// ---- rules_rearrange.c ----

void cntk_reshape(NodeDraft *node);
void cntk_transpose(NodeDraft *node);
void cntk_slice(NodeDraft *node);
void cntk_splice(NodeDraft *node);
void cntk_squeeze(NodeDraft *node);
void cntk_pad(NodeDraft *node);
void cntk_crop(NodeDraft *node);
void cntk_one_hot(NodeDraft *node);
void cntk_gather(NodeDraft *node);
void cntk_gather_packed(NodeDraft *node);
void cntk_scatter_packed(NodeDraft *node);
void cntk_to_dynamic_axis(NodeDraft *node);
void cntk_from_dynamic_axis(NodeDraft *node);

// ---- rules_window.c ----

void cntk_convolution(NodeDraft *node);
void cntk_pooling(NodeDraft *node);
void cntk_roi_pooling(NodeDraft *node);
