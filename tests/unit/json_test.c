#include "container/json.h"

#include "test.h"

#include "base/jsonw.h"

// What is large takes another way through the parser, and blanks inside make anything large.
static const char *outcome(Arena *arena, const char *text, int blanks) {
    Error error;
    Out padded = out_to_memory(arena);
    for (; *text; text++) {
        out_format(&padded, "%c%*s", *text, strchr("{[", *text) ? blanks : 0, "");
    }
    const Attr *root = json_parse(arena, out_str(&padded), &error);
    Out out = out_to_memory(arena);
    if (root) {
        jsonw_attr(&(JsonWriter){&out}, nullptr, root);
    }
    return root ? out_terminated(&out) : "refused";
}

TEST(size_does_not_change_the_result) {
    static const char *const cases[][2] = {
        {"{\"a\": {\"k\": 1}, \"b\" : [{\"k\": NaN}] ,\"c\":2}",
         "{\"a\":{\"k\":1},\"b\":[{\"k\":\"nan\"}],\"c\":2}"},
        {"{\"a\": 1, \"b\": null, \"\\u0061\": true}", "{\"a\":true,\"b\":null}"},
        {"{\"seed\": 35399562948360463058890781895381311971, \"b\": -9223372036854775808}",
         "{\"seed\":\"an integer of more than 64 bits\",\"b\":-9223372036854775808}"},
        {"{}", "{}"},
        {"[1]", "[1]"},
        {"[[1, [2.5, [[[null]], {}], \"a\"]], []]", "[[1,[2.5,[[[null]],{}],\"a\"]],[]]"},
        {"[[1}]", "refused"},
        {"[1 2]", "refused"},
        {"{\"a\": 1", "refused"},
        {"{\"a\" 1}", "refused"},
        {"{1: 1}", "refused"},
        {"{\"a\": 1 \"b\": 2}", "refused"},
        {"{\"a\": 1}}", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(outcome(arena, cases[i][0], 0), cases[i][1]);
        assert_string_equal(outcome(arena, cases[i][0], 100000), cases[i][1]);
    }
}

// The parser is given 64 kB at a time.
TEST(a_piece_may_end_anywhere) {
    static const char members[] = "\"k\\u00e9\":-12.5e-1,\"b\":[-Infinity,NaN,true,null,1e+3,"
                                  "\"\\ud83d\\ude00\\n\"],\"c\":false,"
                                  "\"d\":-Infinity,\"e\":120}";
    const char *wanted = outcome(arena, text_format(arena, "{%s", members), 0);
    assert_non_null(strstr(wanted, "😀"));
    for (int blanks = 65536 - (int)sizeof members - 8; blanks < 65540; blanks++) {
        const char *object = text_format(arena, "{%*s%s", blanks, "", members);
        assert_string_equal(outcome(arena, object, 0), wanted);
        assert_string_equal(outcome(arena, text_format(arena, "[%s]", object), 0),
                            text_format(arena, "[%s]", wanted));
    }
}

RUN_TESTS(CASE(size_does_not_change_the_result), CASE(a_piece_may_end_anywhere))
