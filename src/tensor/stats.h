// Statistics of tensors of any size and type. The same bits for any thread count and processor.
#pragma once

#include "base/jsonw.h"
#include "tensor/progress.h"
#include "tensor/tensor.h"

// Of the decoded values; of magnitudes, for complex ones.
typedef struct {
    const char *unknown; // why there are none: "model.bin is missing"; else null
    bool is_damaged;     // the reason is that its data could not be read
    uint64_t finite, zeros, nan, inf;
    uint64_t first_nan, first_inf; // row-major positions
    double min, max, mean, std;    // of the finite values, if there are any
    uint64_t exact_min, exact_max; // of 64-bit integers, which doubles round: their bits
} Stats;

// One for each tensor, in `arena`. Null if the work is stopped.
Stats *stats_compute(Arena *arena, const Tensor *const *tensors, size_t count, Progress *progress,
                     Error *error);

// Pointers to each of an array of tensors.
const Tensor **tensor_pointers(Arena *arena, const Tensor *tensors, size_t count);

typedef enum { STATS_MIN, STATS_MAX } StatsEnd;
// Exactly, as element_print would.
void stats_print_end(Out *out, const Tensor *tensor, const Stats *stats, StatsEnd end);

// Adds members to an open object: min, max, mean and std (null without finite values), zeros, nan,
// inf, first_nan and first_inf (indexes, where there is one); "unreadable" for a damaged tensor;
// nothing for another without statistics.
void stats_write_json(JsonWriter *json, const Tensor *tensor, const Stats *stats);
