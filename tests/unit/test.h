// cmocka, with a fresh arena for each test.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail // cmocka's; ours is in error.h

#include "base/str.h"

static inline int test_begin(void **state) {
    *state = arena_new(nullptr);
    return *state ? 0 : -1;
}

static inline int test_end(void **state) {
    arena_free(*state);
    return 0;
}

// `TEST(name) { ... }` has an `arena`.
#define TEST(name)                                                                                 \
    static void name##_body(Arena *arena);                                                         \
    static void name(void **state) {                                                               \
        name##_body(*state);                                                                       \
    }                                                                                              \
    static void name##_body(Arena *arena [[maybe_unused]])

#define CASE(name) cmocka_unit_test_setup_teardown(name, test_begin, test_end)

#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, nullptr, nullptr);                                    \
    }

// A seeded generator (splitmix64), so that property tests are the same on every run.
static inline uint64_t test_random(uint64_t *seed) {
    uint64_t z = *seed += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}
