// Replays the inputs in fuzz/cases/TARGET, each of which once showed a fault.
#include <glob.h>

#include "base/out.h"
#include "fuzz.h"
#include "test.h"

static Str read_file(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    Out bytes = out_to_memory(arena);
    for (int byte; (byte = fgetc(file)) != EOF;) {
        out_char(&bytes, (char)byte);
    }
    fclose(file);
    return out_str(&bytes);
}

// A broken promise aborts, and so does a sanitizer's report.
TEST(past_findings_stay_fixed) {
    glob_t cases;
    assert_int_equal(glob("fuzz/cases/*/*", 0, NULL, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        const char *path = cases.gl_pathv[i];
        Str folder = {path, (size_t)(strrchr(path, '/') - path)};
        print_message("%s\n", path);
        assert_true(fuzz_run(text_copy(arena, path_base_name(folder)), read_file(arena, path)));
    }
    globfree(&cases);
}

RUN_TESTS(CASE(past_findings_stay_fixed))
