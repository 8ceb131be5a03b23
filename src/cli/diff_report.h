#pragma once

#include "analysis/diff/diff.h"

// The changes and tensors as tables, and a summary. Tensors that are the same show only with `all`.
void diff_report(Arena *arena, Out *out, const Diff *diff, bool all);
