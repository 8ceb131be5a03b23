#include "container/json.h"

#include "test.h"

#include "base/jsonw.h"

// Large objects take another way through the parser; blanks at the end make any object large.
static const char *outcome(Arena *arena, const char *text, int blanks) {
    Error error;
    const Attr *root =
        json_parse(arena, str(text_format(arena, "%s%*s", text, blanks, "")), &error);
    Out out = out_to_memory(arena);
    if (root) {
        jsonw_attr(&(JsonWriter){&out}, NULL, root);
    }
    return root ? out_terminated(&out) : "refused";
}

TEST(size_does_not_change_the_result) {
    static const char *const cases[][2] = {
        {"{\"a\": {\"k\": 1}, \"b\" : [{\"k\": NaN}] ,\"c\":2}",
         "{\"a\":{\"k\":1},\"b\":[{\"k\":\"nan\"}],\"c\":2}"},
        {"{\"a\": 1, \"b\": null, \"\\u0061\": true}", "{\"a\":true,\"b\":null}"},
        {"{}", "{}"},
        {"[1]", "[1]"},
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

RUN_TESTS(CASE(size_does_not_change_the_result))
