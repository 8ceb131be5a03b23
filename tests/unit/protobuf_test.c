#include "test.h"

#include <sys/mman.h>

#include "base/limits.h"
#include "container/protobuf.h"

static const PbEnum colours[] = {{"RED", 1}, {"BLUE", 300}};

// One reader for both encodings, which prints what it finds.
static void show(Out *out, PbMessage message) {
    for (PbField field; pb_next(&message, &field); out_char(out, ';')) {
        if (pb_is(&field, 1, "i")) {
            PbItems items = pb_items(&field, PB_INT);
            for (PbField item; pb_next_item(&items, &item);) {
                out_format(out, "i%lld", (long long)pb_int(&item));
            }
        } else if (pb_is(&field, 2, "s")) {
            out_bytes(out, pb_bytes(&field));
        } else if (pb_is(&field, 3, "m")) {
            out_char(out, '{');
            show(out, pb_message(&field));
            out_char(out, '}');
        } else if (pb_is(&field, 4, "r")) {
            out_format(out, "r%g", pb_real(&field));
        } else if (pb_is(&field, 5, "b")) {
            out_text(out, pb_bool(&field) ? "yes" : "no");
        } else if (pb_is(&field, 100, "e")) {
            out_format(out, "e%lld", (long long)pb_enum(&field, colours, COUNT_OF(colours)));
        }
    }
}

static void check(PbMessage message, const char *expected, const char *damage) {
    Out out = out_to_memory(message.source->arena);
    show(&out, message);
    assert_string_equal(out_terminated(&out), expected);
    assert_string_equal(message.source->damage ? message.source->damage : "", damage);
}

#define BINARY(bytes) protobuf_binary(arena, STR(bytes))
#define TEXT(text) protobuf_text(arena, STR(text))

#define SAMPLE_BINARY                                                                              \
    "\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x1a\x09\x12\x02hi\x25\0\0\xc0\x3f"               \
    "\x28\x01\xa0\x06\xac\x02\x21\0\0\0\0\0\0\0\xc0\x4a\x01z"
#define SAMPLE_TEXT "i: -1 m { s: 'hi' r: 1.5f } b: true e: BLUE r: -2 other { x: [1, 2] }"

TEST(both_encodings_read_alike) {
    const char *expected = "i-1;{hi;r1.5;};yes;e300;r-2;;";
    check(BINARY(SAMPLE_BINARY), expected, "");
    check(TEXT(SAMPLE_TEXT), expected, "");
}

TEST(text_has_many_spellings) {
    check(
        TEXT("\xef\xbb\xbf# note\r\nm: < i: 0x1F, i: 017; >\r\nm [{}, {b: f}] i: [] [a.b/c]: 1 #"),
        "{i31;i15;};{};{no;};;", "");
    check(TEXT("i: [18446744073709551615, -9223372036854775808] e: 7 e: GREEN r: -inf r: 1e-3"),
          "i-1;i-9223372036854775808;e7;e-1;r-inf;r0.001;", "");
    check(TEXT("s: \"a\\\"\\\\\" # \"no\"\n 'b\"\\n\\1011\\x41\\u00e9\\ud83d\\ude00'"),
          "a\"\\b\"\nA1Aé😀;", "");
}

TEST(faults_have_a_place) {
    check(TEXT("i: 1\nm {\n  s: \"é\" ?\n}"), "i1;{é;};",
          "line 3, column 10: expected the name of a field");
    check(TEXT("s: \"a\ni: 1"), "", "line 1, column 6: a string is not closed");
    check(TEXT("i: 18446744073709551616 i: 2"), "i0;i2;", "line 1, column 4: expected an integer");
    check(BINARY("\x1a\x02\x0f\x00\x08\x05"), "{};i5;", "at byte 2: not a protobuf field");
    check(BINARY("\x10\x01\x08\x05"), ";i5;", "at byte 0: expected a string");
}

TEST(a_cut_keeps_what_came_before) {
    PbMessage binary = BINARY("\x08\x01\x1a\x20\x08\x02\x12\x09xy");
    check(binary, "i1;{i2;xy;};", "at byte 2: the data is cut off inside this field");
    PbMessage text = TEXT("i: 1 m { i: 2 i: 34");
    check(text, "i1;{i2;};", "line 1, column 20: the text is cut off inside a field");
    assert_true(binary.source->cut && text.source->cut);
}

TEST(skipped_bytes_are_not_touched) {
    size_t page = 1 << 16;
    char *bytes =
        mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(bytes, MAP_FAILED);
    Str head = STR("\x4a\x80\x80\x04"), tail = STR("\x08\x07");
    memcpy(bytes + page - head.size, head.data, head.size);
    memcpy(bytes + 2 * page, tail.data, tail.size);
    assert_int_equal(mprotect(bytes + page, page, PROT_NONE), 0);
    Str all = {bytes + page - head.size, head.size + page + tail.size};
    check(protobuf_binary(arena, all), ";i7;", "");
    munmap(bytes, 3 * page);
}

static Str array_of(Arena *arena, PbMessage message, PbType type, size_t width) {
    PbArray array = {};
    for (PbField field; pb_next(&message, &field);) {
        pb_add_array(arena, &array, &field, type, width);
    }
    return array.bytes;
}

TEST(arrays_join_their_runs) {
    PbMessage packed = BINARY("\x0a\x04\0\0\x80\x3f");
    assert_ptr_equal(array_of(arena, packed, PB_FLOAT, 4).data, packed.source->bytes.data + 2);
    Str both = STR("\0\0\x80\x3f\0\0\0\x40");
    assert_true(str_equal(
        array_of(arena, BINARY("\x0a\x04\0\0\x80\x3f\x0d\0\0\0\x40"), PB_FLOAT, 4), both));
    assert_true(str_equal(array_of(arena, TEXT("v: [1, 2.0]"), PB_FLOAT, 4), both));
    assert_true(str_equal(array_of(arena, BINARY("\x0a\x02\x01\x04\x08\x03"), PB_SINT, 2),
                          STR("\xff\xff\x02\0\xfe\xff")));
}

TEST(nesting_is_limited) {
    Out text = out_to_memory(arena);
    for (int i = 0; i < 100 * LIMIT_DEPTH; i++) {
        out_text(&text, "m{");
    }
    const char *damage = protobuf_text(arena, out_str(&text)).source->damage;
    assert_non_null(strstr(damage, "deeper than the limit"));
}

TEST(damage_stays_in_bounds) {
    uint64_t seed = 1;
    int damaged = 0;
    for (int round = 0; round < 4000; round++) {
        Str sample = round % 2 ? STR(SAMPLE_TEXT) : STR(SAMPLE_BINARY);
        size_t size = 1 + test_random(&seed) % sample.size;
        char *copy = arena_copy(arena, sample.data, size, 1);
        copy[test_random(&seed) % size] = (char)test_random(&seed);
        PbMessage top = (round % 2 ? protobuf_text : protobuf_binary)(arena, (Str){copy, size});
        Out out = out_to_memory(arena);
        show(&out, top);
        damaged += top.source->damage != nullptr;
    }
    assert_in_range(damaged, 2000, 3999);
}

RUN_TESTS(CASE(both_encodings_read_alike), CASE(text_has_many_spellings), CASE(faults_have_a_place),
          CASE(a_cut_keeps_what_came_before), CASE(skipped_bytes_are_not_touched),
          CASE(arrays_join_their_runs), CASE(nesting_is_limited), CASE(damage_stays_in_bounds))
