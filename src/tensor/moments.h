// The sums behind a tensor's statistics. They are taken a run at a time, and merge without losing
// accuracy (Chan, Golub and LeVeque).
#pragma once

#include <stdint.h>

#include "tensor/decode.h"

// Zeroed is empty. Long doubles keep the squares of extreme float64 values in range.
typedef struct {
    long double mean, spread; // of finite values; `spread` sums squared distances from the mean
    double min, max;
    uint64_t finite, zeros, nan, inf;
    uint64_t first_nan, first_inf;
} Moments;

// Of one run, whose first element is at `position`.
Moments moments_of_floats(const LooseFloat *values, size_t count, uint64_t position);
Moments moments_of_doubles(const LooseDouble *values, size_t count, uint64_t position);

// `later` is of elements after those of `total`.
void moments_merge(Moments *total, const Moments *later);
