#include "base/error.h"

#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Guard {
    jmp_buf exit;
    Error *error;
    struct Guard *outer;
} Guard;

static thread_local Guard *innermost;

__attribute__((format(printf, 2, 0))) static void set_message(Error *error, const char *pattern,
                                                              va_list arguments) {
    Error fresh;
    vsnprintf(fresh.message, sizeof fresh.message, pattern, arguments);
    if (error) {
        *error = fresh;
    }
}

void error_set(Error *error, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    set_message(error, pattern, arguments);
    va_end(arguments);
}

static bool run_with_exit(Guard *guard, bool (*work)(void *, Error *), void *context) {
    if (setjmp(guard->exit) != 0) {
        return false;
    }
    return work(context, guard->error);
}

bool guard_run(bool (*work)(void *context, Error *error), void *context, Error *error) {
    // A host program's decimal comma must not change how numbers are read or written.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return fail(error, "out of memory");
    }
    locale_t before = uselocale(plain);
    Guard guard = {.error = error, .outer = innermost};
    innermost = &guard;
    bool done = run_with_exit(&guard, work, context);
    innermost = guard.outer;
    uselocale(before);
    freelocale(plain);
    return done;
}

void bail(const char *pattern, ...) {
    if (!innermost) {
        abort(); // a fault in the caller: nothing that can bail may run outside a guard
    }
    va_list arguments;
    va_start(arguments, pattern);
    set_message(innermost->error, pattern, arguments);
    va_end(arguments);
    longjmp(innermost->exit, 1);
}
