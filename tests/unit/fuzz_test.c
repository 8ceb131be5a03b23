// Replays the inputs in fuzz/cases/TARGET, each of which once showed a fault.
#include <glob.h>

#include "base/out.h"
#include "fixture.h"
#include "fuzz.h"

// A broken promise aborts, and so does a sanitizer's report.
TEST(past_findings_stay_fixed) {
    glob_t cases;
    assert_int_equal(glob("fuzz/cases/*/*", 0, nullptr, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        const char *path = cases.gl_pathv[i];
        Str folder = {path, (size_t)(strrchr(path, '/') - path)};
        print_message("%s\n", path);
        assert_true(fuzz_run(text_copy(arena, path_base_name(folder)), read_file(arena, path)));
    }
    globfree(&cases);
}

RUN_TESTS(CASE(past_findings_stay_fixed))
