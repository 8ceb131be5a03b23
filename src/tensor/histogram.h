// How a tensor's finite values are spread between its least and its greatest.
#pragma once

#include "tensor/stats.h"

#define HISTOGRAM_MAX_BINS 256

typedef struct {
    double low, high;   // bins divide this range evenly
    uint32_t bin_count; // 0 if the tensor has no finite values
    _Atomic uint64_t *counts;
} Histogram;

// One for each tensor, of at most `bins` bins. Each bin of an integer tensor covers the same number
// of integers, so that no false pattern shows. Null if the work is stopped.
Histogram *histogram_compute(Arena *arena, const Tensor *const *tensors, const Stats *stats,
                             size_t count, uint32_t bins, Progress *progress, Error *error);

// The member "histogram": low, high and counts. Nothing, if it has no bins.
void histogram_write_json(JsonWriter *json, const Histogram *histogram);
