#include "tensor/decode.h"

#include <math.h>

#include "tensor_support.h"

static bool same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void expect(Arena *arena, const DType *dtype, const char *bytes, const double *wanted,
                   size_t count) {
    Tensor tensor = tensor_of(arena, dtype, bytes, count);
    double got[8];
    assert_true(nnl_decode(&tensor, 0, count, got, nullptr));
    for (size_t i = 0; i < count; i++) {
        if (!same(got[i], wanted[i])) {
            print_error("%s[%zu] is %a, not %a\n", dtype->name, i, got[i], wanted[i]);
        }
        assert_true(same(got[i], wanted[i]));
    }
}

#define EXPECT(id, bytes, ...)                                                                     \
    expect(arena, DTYPE(id), bytes, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

TEST(integers) {
    EXPECT(BOOL, "\0\1\xff", 0, 1, 1);
    EXPECT(INT2, "\xe4", 0, 1, -2, -1);
    EXPECT(INT4, "\x87\x0f", 7, -8, -1);
    EXPECT(INT8, "\x80\x7f", -128, 127);
    EXPECT(INT16, "\0\x80", -32768);
    EXPECT(INT32, "\xff\xff\xff\x7f", 2147483647);
    EXPECT(INT64, "\0\0\0\0\0\0\0\x80", -0x1p63);
    EXPECT(UINT1, "\x05", 1, 0, 1, 0, 0);
    EXPECT(UINT2, "\xe4", 0, 1, 2, 3);
    EXPECT(UINT3, "\x1b\x1b\x0f", 0, 1, 2, 3, 4, 5, 6, 7);
    EXPECT(UINT4, "\x8f", 15, 8);
    EXPECT(UINT6, "\x12\x3f\x1b", 1, 18, 35, 63);
    EXPECT(UINT16, "\xff\xff", 65535);
    EXPECT(UINT32, "\xff\xff\xff\xff", 4294967295.0);
    EXPECT(UINT64, "\0\0\0\0\0\0\0\x80", 0x1p63);
}

TEST(floats) {
    EXPECT(NF4, "\x70\x8f", -1, 0, 1, 0.07958029955625534);
    EXPECT(FLOAT4_E2M1, "\x10\x73\xf8", 0, 0.5, 1.5, 6, -0.0, -6);
    EXPECT(FLOAT8_E4M3FN, "\x01\x38\x7e\x7f\x80\xff", 0x1p-9, 1, 448, NAN, -0.0, NAN);
    EXPECT(FLOAT8_E4M3FNUZ, "\x01\x40\x7f\x80\xff", 0x1p-10, 1, 240, NAN, -240);
    EXPECT(FLOAT8_E5M2, "\x01\x3c\x7b\x7c\x7d\xfc", 0x1p-16, 1, 57344, INFINITY, NAN, -INFINITY);
    EXPECT(FLOAT8_E5M2FNUZ, "\x01\x40\x7f\x80", 0x1p-17, 1, 57344, NAN);
    EXPECT(FLOAT8_E8M0, "\0\x7f\xfe\xff", 0x1p-127, 1, 0x1p127, NAN);
    EXPECT(FLOAT16, "\1\0\0\x3c\xff\x7b\0\xfc\1\x7c", 0x1p-24, 1, 65504, -INFINITY, NAN);
    EXPECT(BFLOAT16, "\xc0\x3f\x80\xff", 1.5, -INFINITY);
    EXPECT(COMPLEX64, (const char *)((float[]){3, -4}), 5);
    EXPECT(COMPLEX128, (const char *)((double[]){0x3p900, 0x4p900}), 0x5p900);
}

TEST(scale_and_offset) {
    Tensor tensor = tensor_of(arena, DTYPE(UINT8), "\0\xff", 2);
    tensor.scaled = true;
    tensor.scale = 0.5;
    tensor.offset = -3;
    double got[2];
    assert_true(nnl_decode(&tensor, 0, 2, got, nullptr));
    assert_true(got[0] == -3 && got[1] == 124.5);
    assert_false(decode_fits_float(&tensor));
}

TEST(every_way_of_reading_agrees) {
    enum { COUNT = 3 * DECODE_RUN + 256 };
    uint64_t seed = 1;
    char *bytes = NEW_ARRAY(arena, char, COUNT * 16 + 1);
    for (size_t i = 0; i <= COUNT * 16; i++) {
        bytes[i] = (char)test_random(&seed);
    }
    double *all = NEW_ARRAY(arena, double, COUNT);
    double *part = NEW_ARRAY(arena, double, COUNT);
    Decoder *decoder = decoder_new(arena);
    for (const DType *dtype = DTYPE(BOOL); dtype < dtype_table + DTYPE_COUNT; dtype++) {
        if (dtype_class(dtype) == CLASS_OPAQUE) {
            continue;
        }
        Tensor whole = tensor_of(arena, dtype, bytes + 1, COUNT);
        if (dtype_class(dtype) == CLASS_OPAQUE) {
            continue;
        }
        Tensor split = tensor_in_two(arena, whole);
        assert_true(nnl_decode(&whole, 0, COUNT, all, nullptr));
        for (int round = 0; round < 10; round++) {
            size_t first = test_random(&seed) % COUNT, count = test_random(&seed) % (COUNT - first);
            assert_true(nnl_decode(&split, first, count, part, nullptr));
            for (size_t i = 0; i < count; i++) {
                assert_true(same(part[i], all[first + i]));
            }
        }
        for (size_t first = 0; first < COUNT; first += DECODE_RUN) {
            size_t count = decode_run_length(first, COUNT);
            const LooseDouble *run = decoder_doubles(decoder, &split, first, count, nullptr);
            for (size_t i = 0; i < count; i++) {
                assert_true(same(run[i], all[first + i]));
            }
        }
    }
}

TEST(refusals) {
    Tensor tensor = tensor_of(arena, DTYPE(INT8), "abc", 3);
    double got[4];
    Error error;
    assert_true(nnl_decode(&tensor, 3, 0, got, &error));
    assert_false(nnl_decode(&tensor, 1, 3, got, &error));
    assert_false(nnl_decode(&tensor, UINT64_MAX, 2, got, &error));
    assert_null(nnl_string_at(&tensor, 0));
    tensor.absent = "model.bin is missing";
    assert_false(nnl_decode(&tensor, 0, 1, got, &error));
    assert_string_equal(error.message, "model.bin is missing");
}

TEST(strings) {
    Storage storage = {.strings = (const char *[]){"cat", "dog"}};
    Tensor tensor = {.dtype = DTYPE(STRING), .count = 2, .storage = &storage};
    double got;
    assert_string_equal(nnl_string_at(&tensor, 1), "dog");
    assert_null(nnl_string_at(&tensor, 2));
    assert_false(nnl_decode(&tensor, 0, 1, &got, nullptr));
}

RUN_TESTS(CASE(integers), CASE(floats), CASE(scale_and_offset), CASE(every_way_of_reading_agrees),
          CASE(refusals), CASE(strings))
