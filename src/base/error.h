// Two ways to fail. Ordinary failures return false with a message. Running out of memory or past
// a limit leaves through `bail`, so that no allocation needs a check: arenas own every resource.
#pragma once

#include <nnlens.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef nnl_error Error;

// Sets the message, which may quote the present one.
void error_set(Error *error, const char *pattern, ...) PRINTF_LIKE(2);

// `return fail(error, "at byte %zu: ...", at);` A macro, so that analysers see the false.
#define fail(...) (error_set(__VA_ARGS__), error_false())
static inline bool error_false(void) {
    return false;
}

// Calls `work` in the C locale. Returns its result, or false with the message of a `bail` inside.
// Every entry point and every thread that allocates runs under a guard.
[[nodiscard]] bool guard_run(bool (*work)(void *context, Error *error), void *context,
                             Error *error);

// Leaves the innermost guard of this thread. Never call it while holding a lock.
[[noreturn]] void bail(const char *pattern, ...) PRINTF_LIKE(1);
