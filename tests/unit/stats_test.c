#include "tensor/stats.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tensor/histogram.h"
#include "tensor_support.h"

static Stats measure(Arena *arena, const Tensor *tensor) {
    Stats *stats = stats_compute(arena, &tensor, 1, nullptr, nullptr);
    assert_non_null(stats);
    return *stats;
}

static Histogram count_bins(Arena *arena, const Tensor *tensor, uint32_t bins) {
    Stats stats = measure(arena, tensor);
    return *histogram_compute(arena, &tensor, &stats, 1, bins, nullptr, nullptr);
}

static bool near(double a, double b) {
    return fabs(a - b) <= 1e-12 * fabs(b);
}

TEST(large_offset_and_tiny_spread) {
    enum { COUNT = 2500000 };
    double *values = NEW_ARRAY(arena, double, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = 0x1p30 + (i % 2 ? 0x1p-20 : -0x1p-20);
    }
    Tensor tensor = tensor_of(arena, DTYPE(FLOAT64), values, COUNT);
    Stats stats = measure(arena, &tensor);
    assert_true(stats.mean == 0x1p30 && near(stats.std, 0x1p-20));
}

TEST(extreme_doubles_neither_overflow_nor_vanish) {
    Tensor huge = tensor_of(arena, DTYPE(FLOAT64), (double[]){-DBL_MAX, DBL_MAX}, 2);
    Tensor tiny = tensor_of(arena, DTYPE(FLOAT64), (double[]){0x1p-1060, 0x3p-1060}, 2);
    assert_true(measure(arena, &huge).mean == 0 && near(measure(arena, &huge).std, DBL_MAX));
    assert_true(near(measure(arena, &tiny).std, 0x1p-1060));
    for (int i = 0; i < 2; i++) {
        Histogram histogram = count_bins(arena, i ? &huge : &tiny, 8);
        assert_true(histogram.counts[0] == 1 && histogram.counts[7] == 1);
    }
}

TEST(nan_and_inf_are_counted_and_left_out) {
    enum { COUNT = 1200000 };
    float *values = NEW_ARRAY(arena, float, COUNT);
    values[0] = INFINITY;
    values[5] = -3;
    values[9000] = values[1100000] = NAN;
    values[COUNT - 1] = -INFINITY;
    Tensor tensor = tensor_of(arena, DTYPE(FLOAT32), values, COUNT);
    Stats stats = measure(arena, &tensor);
    assert_true(stats.nan == 2 && stats.first_nan == 9000 && stats.inf == 2 && !stats.first_inf);
    assert_true(stats.zeros == COUNT - 5 && stats.min == -3 && stats.max == 0);
    assert_true(near(stats.mean, -3.0 / (COUNT - 4)));
    Histogram histogram = count_bins(arena, &tensor, 3);
    assert_true(histogram.counts[0] == 1 && !histogram.counts[1]);
    assert_int_equal(histogram.counts[2], COUNT - 5);
}

TEST(the_same_bits_for_any_thread_count) {
    enum { COUNT = 5000001 };
    uint64_t seed = 7;
    float *values = NEW_ARRAY(arena, float, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (float)(test_random(&seed) % 100000) / 7;
    }
    Tensor whole = tensor_of(arena, DTYPE(FLOAT32), values, COUNT);
    Tensor split = tensor_in_two(arena, whole);
    setenv("NNLENS_THREADS", "1", 1);
    Stats alone = measure(arena, &whole);
    setenv("NNLENS_THREADS", "5", 1);
    Stats shared = measure(arena, &split);
    assert_true(alone.mean == shared.mean && alone.std == shared.std && alone.std > 0);
}

TEST(integer_bins_hold_equally_many_integers) {
    uint8_t values[100];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = (uint8_t)i;
    }
    Tensor tensor = tensor_of(arena, DTYPE(UINT8), values, COUNT_OF(values));
    for (int scaled = 0; scaled < 2; scaled++) {
        tensor.scaled = scaled;
        tensor.scale = -0.1;
        Histogram histogram = count_bins(arena, &tensor, 64);
        assert_int_equal(histogram.bin_count, 50);
        for (size_t bin = 0; bin < 50; bin++) {
            assert_int_equal(histogram.counts[bin], 2);
        }
    }
}

static bool refuse_reading(const Blob *blob, uint64_t offset, size_t size, void *out,
                           Error *error) {
    (void)blob, (void)offset, (void)size, (void)out;
    error_set(error, "a chunk is damaged");
    return false;
}

TEST(damage_costs_only_its_tensor) {
    Tensor tensors[] = {
        tensor_over(arena, DTYPE(INT8), (Blob){.size = 4, .read = refuse_reading}, 4),
        {.dtype = DTYPE(INT8), .count = 4, .absent = "model.bin is missing"},
        tensor_of(arena, DTYPE(INT8), "\1\3", 2)};
    Stats *stats = stats_compute(arena, tensor_pointers(arena, tensors, 3), 3, nullptr, nullptr);
    assert_string_equal(stats[0].unknown, "a chunk is damaged");
    assert_string_equal(stats[1].unknown, "model.bin is missing");
    assert_true(stats[0].is_damaged && !stats[1].is_damaged && stats[2].mean == 2);
}

static bool stop(Progress *progress) {
    return progress->done < progress->total;
}

TEST(progress_counts_bytes_and_can_stop) {
    Tensor tensor = tensor_of(arena, DTYPE(INT4), "abc", 6);
    Progress progress = {.observe = stop};
    Error error;
    assert_null(stats_compute(arena, (const Tensor *[]){&tensor}, 1, &progress, &error));
    assert_string_equal(error.message, "interrupted");
    assert_int_equal(progress.done, 3);
}

RUN_TESTS(CASE(large_offset_and_tiny_spread), CASE(extreme_doubles_neither_overflow_nor_vanish),
          CASE(nan_and_inf_are_counted_and_left_out), CASE(the_same_bits_for_any_thread_count),
          CASE(integer_bins_hold_equally_many_integers), CASE(damage_costs_only_its_tensor),
          CASE(progress_counts_bytes_and_can_stop))
