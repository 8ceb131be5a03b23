#include "tensor/window.h"

#include <math.h>

#include "tensor_support.h"

// Each element is its own position.
static Tensor counting(Arena *arena, size_t count) {
    int32_t *values = NEW_ARRAY(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (int32_t)i;
    }
    return tensor_in_two(arena, tensor_of(arena, DTYPE(INT32), values, count));
}

TEST(windows_stay_within_the_tensor) {
    Tensor tensor = counting(arena, 100);
    assert_int_equal(window_count(&(Window){0, 2, {10, 10}, {10, 1}}, &tensor), 100);
    assert_int_equal(window_count(&(Window){99}, &tensor), 1);
    assert_int_equal(window_count(&(Window){1, 2, {10, 10}, {10, 1}}, &tensor), 0);
    assert_int_equal(window_count(&(Window){0, 1, {}, {1}}, &tensor), 0);
    assert_int_equal(window_count(&(Window){5, 1, {2}, {UINT64_MAX}}, &tensor), 0);
    assert_int_equal(window_count(&(Window){0, 2, {1ULL << 33, 1ULL << 33}}, &tensor), 0);
}

TEST(strides_are_followed) {
    Tensor tensor = counting(arena, 100000);
    double got[8];
    assert_true(
        window_decode(arena, &tensor, &(Window){7, 3, {2, 2, 2}, {90000, 5000, 3}}, got, 0));
    assert_memory_equal(got, ((double[]){7, 10, 5007, 5010, 90007, 90010, 95007, 95010}),
                        sizeof got);
}

static const char *texts_of(Arena *arena, const DType *dtype, const void *bytes, size_t count) {
    Tensor tensor = tensor_of(arena, dtype, bytes, count);
    Out out = out_to_memory(arena);
    window_write_texts(arena, &(JsonWriter){&out}, &tensor, &(Window){0, 1, {count}, {1}});
    return out_terminated(&out);
}

TEST(texts_are_exact) {
    assert_string_equal(texts_of(arena, DTYPE(INT64), (int64_t[]){INT64_MIN + 1}, 1),
                        "\"-9223372036854775807\"");
    assert_string_equal(texts_of(arena, DTYPE(UINT64), (uint64_t[]){UINT64_MAX}, 1),
                        "\"18446744073709551615\"");
    assert_string_equal(texts_of(arena, DTYPE(FLOAT32), (float[]){0.1F, 1.0000001F, -0.0F, NAN}, 4),
                        "\"0.1\",\"1.0000001\",\"-0\",\"nan\"");
    assert_string_equal(texts_of(arena, DTYPE(COMPLEX64), (float[]){0.1F, -2}, 1), "\"0.1-2j\"");
    assert_string_equal(texts_of(arena, DTYPE(BOOL), "\1", 2), "\"true\",\"false\"");
}

TEST(blocks_give_their_root_mean_square) {
    double values[] = {3, -3, 1e300, -3, 3, 1e300, NAN, 0, 0};
    Tensor tensor = tensor_of(arena, DTYPE(FLOAT64), values, 9);
    Window window = {0, 2, {3, 3}, {3, 1}};
    Blocks blocks = window_blocks(&window, 2, 2);
    double got[4];
    assert_true(window_reduce(arena, &tensor, &window, &blocks, got, nullptr));
    assert_true(got[0] == 3 && fabs(got[1] / 1e300 - 1) < 1e-15 && isnan(got[2]) && got[3] == 0);
}

TEST(vast_windows_are_sampled) {
    Blocks blocks = window_blocks(&(Window){0, 2, {1 << 20, 1 << 20}, {1 << 20, 1}}, 8192, 8192);
    assert_true(blocks.counts[0] == 128 && blocks.sample[0] == 1 && blocks.sample[1] == 1024);
}

RUN_TESTS(CASE(windows_stay_within_the_tensor), CASE(strides_are_followed), CASE(texts_are_exact),
          CASE(blocks_give_their_root_mean_square), CASE(vast_windows_are_sampled))
