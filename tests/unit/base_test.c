#include "test.h"

#include <stdlib.h>

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/jsonw.h"
#include "base/map.h"
#include "base/parallel.h"

TEST(arena_aligns_wide_types_after_narrow_ones) {
    for (size_t odd = 1; odd < 5000; odd += 7) {
        arena_alloc(arena, odd, 1);
        const long double *wide = NEW(arena, long double);
        assert_int_equal((uintptr_t)wide % alignof(long double), 0);
        assert_true(*wide == 0);
    }
}

static void count_release(void *count) {
    (*(int *)count)++;
}

TEST(freeing_an_arena_releases_its_children_once) {
    int released = 0;
    Arena *parent = arena_new(arena);
    Arena *early = arena_new(parent);
    arena_defer(early, count_release, &released);
    arena_defer(arena_new(parent), count_release, &released);
    arena_free(early);
    assert_int_equal(released, 1);
    arena_free(parent);
    assert_int_equal(released, 2);
}

static bool allocate_too_much(void *arena, Error *error) {
    (void)error;
    arena_alloc(arena, SIZE_MAX / 2, 4);
    return true;
}

TEST(an_overflowing_size_leaves_through_the_guard) {
    Error error;
    assert_false(guard_run(allocate_too_much, arena, &error));
    assert_string_equal(error.message, "out of memory");
}

TEST(vectors_and_maps_keep_what_they_are_given) {
    IntVec numbers = {};
    Map by_text = {}, by_number = {};
    for (int64_t i = 0; i < 20000; i++) {
        vec_push(arena, &numbers, i * i);
        const char *key = text_format(arena, "key%d", (int)i);
        map_put(arena, &by_text, str(key), key);
        *map_slot_int(arena, &by_number, (uint64_t)i << 32) = (void *)key;
    }
    for (int64_t i = 0; i < 20000; i++) {
        const char *key = text_format(arena, "key%d", (int)i);
        assert_int_equal(numbers.items[i], i * i);
        assert_string_equal(map_get(&by_text, str(key)), key);
        assert_string_equal(map_get_int(&by_number, (uint64_t)i << 32), key);
    }
    assert_null(map_get(&by_text, STR("key")));
    assert_null(map_get_int(&by_number, 1));
}

TEST(numbers_take_the_whole_text_or_fail) {
    int64_t integer;
    double real;
    assert_true(str_to_int(STR("-9223372036854775808"), &integer) && integer == INT64_MIN);
    assert_false(str_to_int(STR("9223372036854775808"), &integer));
    assert_false(str_to_int(STR("12a"), &integer));
    assert_false(str_to_int(STR(""), &integer));
    assert_true(str_to_double((Str){"1.5e39", 5}, &real) && real == 1500);
    assert_false(str_to_double(STR("1,5"), &real));
}

TEST(names_sort_by_their_numbers) {
    assert_true(str_compare_natural(STR("layer_2"), STR("layer_10")) < 0);
    assert_true(str_compare_natural(STR("layer"), STR("layer_1")) < 0);
    assert_true(str_compare_natural(STR("b1"), STR("a2")) > 0);
    assert_int_equal(str_compare_natural(STR("a1"), STR("a1")), 0);
}

TEST(text_is_always_valid_utf8) {
    assert_string_equal(text_copy(arena, STR("é\xff\0z")), "é\uFFFD\uFFFDz");
    assert_string_equal(text_copy(arena, STR("12345678a\0cdefgh")), "12345678a\uFFFDcdefgh");
    assert_string_equal(text_copy(arena, STR("1234567\x80")), "1234567\uFFFD");
    assert_string_equal(text_copy(arena, STR("\xc0\x80")), "\uFFFD\uFFFD");
    assert_string_equal(text_copy(arena, STR("\xed\xa0\x80")), "\uFFFD\uFFFD\uFFFD");
}

static const char *escaped(Arena *arena, void (*escape)(Out *, Str), const char *text) {
    Out out = out_to_memory(arena);
    escape(&out, str(text));
    return out_terminated(&out);
}

TEST(escapers_leave_no_control_or_markup) {
    const char *hostile =
        "\x1b[2J\n\xc2\x9b\xe2\x80\xae</script>&\"'"; // NOLINT(misc-misleading-bidirectional)
    const char *printable = escaped(arena, out_printable, hostile);
    assert_true(str_starts(str(printable), STR("\\x1b[2J")));
    assert_null(strpbrk(printable, "\x1b\n\x9b\xae"));
    assert_null(strpbrk(escaped(arena, out_markup, hostile), "\x1b<>\"'"));
    assert_null(strpbrk(escaped(arena, out_json_string, hostile), "\x1b\n<"));
    assert_string_equal(escaped(arena, out_printable, "卷积 é"), "卷积 é");
}

TEST(json_is_strict_and_numbers_are_short) {
    Out out = out_to_memory(arena);
    JsonWriter json = {&out};
    jsonw_object(&json, nullptr);
    jsonw_double(&json, "a", 0.1);
    jsonw_double(&json, "b", NAN);
    jsonw_array(&json, "c");
    jsonw_index(&json, nullptr, NNL_NONE);
    jsonw_int(&json, nullptr, INT64_MIN);
    jsonw_array_end(&json);
    jsonw_object_end(&json);
    assert_string_equal(out_terminated(&out),
                        "{\"a\":0.1,\"b\":\"nan\",\"c\":[null,-9223372036854775808]}");
}

TEST(sizes_round_to_three_digits) {
    Out out = out_to_memory(arena);
    out_grouped(&out, 25636712);
    out_char(&out, '|');
    out_rounded(&out, 999500);
    out_char(&out, '|');
    out_byte_size(&out, 102546848);
    assert_string_equal(out_terminated(&out), "25,636,712|1.00 M|103 MB");
}

TEST(maps_of_attributes_are_equal_in_any_order) {
    Attr items[] = {attr_named("a", attr_int(1)), attr_named("b", attr_float(NAN)),
                    attr_named("a", attr_float(1)), attr_named("b", attr_null())};
    Attr first = attr_map(arena, items, 2), second = attr_map(arena, items + 1, 2);
    Attr third = attr_map(arena, items + 2, 2);
    assert_true(attr_equal(&first, &second));
    assert_false(attr_equal(&first, &third));
}

static bool mark_or_bail(void *marks, size_t index, unsigned worker, Error *error) {
    (void)worker;
    (void)error;
    if (index == 1000) {
        bail("stopped at %zu", index);
    }
    ((char *)marks)[index]++;
    return true;
}

TEST(parallel_work_covers_each_index_and_reports_a_bail) {
    char marks[1001] = {};
    Error error;
    assert_true(parallel_for(1000, mark_or_bail, marks, &error));
    assert_int_equal(strspn(marks, "\1"), 1000);
    assert_false(parallel_for(1001, mark_or_bail, marks, &error));
    assert_string_equal(error.message, "stopped at 1000");
}

TEST(a_float32_is_its_shortest_decimal) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[32];
        snprintf(text, sizeof text, "%de%d", (int)(test_random(&seed) % 1999999) - 999999,
                 (int)(test_random(&seed) % 40) - 28);
        float value = strtof(text, nullptr);
        assert_true(attr_float32(value).real == strtod(text, nullptr));
        value = nextafterf(value, 0);
        assert_true((float)attr_float32(value).real == value);
    }
}

static bool fill_and_free(void *arena, Error *error) {
    (void)error;
    for (int round = 0; round < 100; round++) {
        Arena *child = arena_new(arena);
        IntVec numbers = {};
        for (int i = 0; i < 50000; i++) {
            vec_push(child, &numbers, i);
        }
        arena_free(child);
    }
    return true;
}

TEST(a_restricted_arena_counts_what_is_held_at_once) {
    Error error;
    arena_restrict(arena, "too much");
    arena_allow(arena, 300000);
    assert_false(guard_run(fill_and_free, arena, &error));
    assert_string_equal(error.message, "too much");
    arena_allow(arena, 700000);
    assert_true(guard_run(fill_and_free, arena, &error));
}

// As the bytes of a file do that another program rewrites. A zero becomes three bytes of text.
TEST(text_that_changes_while_it_is_copied_stays_in_its_room) {
    enum { SIZE = 2000 };
    volatile char *bytes =
        mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t writer = fork();
    assert_true(writer >= 0);
    if (writer == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (size_t i = 0;; i++) {
            bytes[1 + i % (SIZE - 1)] = i / (SIZE - 1) % 2 ? 'a' : 0;
        }
    }
    size_t overruns = 0;
    for (int round = 0; round < 10000; round++) {
        Arena *scratch = arena_new(arena);
        text_copy(scratch, (Str){(const char *)bytes, SIZE});
        overruns += *NEW(scratch, char) != 0;
        arena_free(scratch);
    }
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    munmap((void *)bytes, SIZE);
    assert_int_equal(overruns, 0);
}

RUN_TESTS(CASE(text_that_changes_while_it_is_copied_stays_in_its_room),
          CASE(a_restricted_arena_counts_what_is_held_at_once),
          CASE(a_float32_is_its_shortest_decimal), CASE(arena_aligns_wide_types_after_narrow_ones),
          CASE(freeing_an_arena_releases_its_children_once),
          CASE(an_overflowing_size_leaves_through_the_guard),
          CASE(vectors_and_maps_keep_what_they_are_given),
          CASE(numbers_take_the_whole_text_or_fail), CASE(names_sort_by_their_numbers),
          CASE(text_is_always_valid_utf8), CASE(escapers_leave_no_control_or_markup),
          CASE(json_is_strict_and_numbers_are_short), CASE(sizes_round_to_three_digits),
          CASE(maps_of_attributes_are_equal_in_any_order),
          CASE(parallel_work_covers_each_index_and_reports_a_bail))
