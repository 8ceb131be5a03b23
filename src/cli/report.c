#include "cli/command.h"

static bool print_line(void *message, Error *error) {
    (void)error;
    Arena *arena = arena_new(nullptr);
    if (arena) {
        Out line = out_to_memory(arena);
        out_text(&line, "nnlens: ");
        out_printable(&line, str(message));
        out_char(&line, '\n');
        fputs(out_terminated(&line), stderr);
        arena_free(arena);
    }
    return arena != nullptr;
}

__attribute__((format(printf, 1, 0))) static void report(const char *pattern, va_list arguments) {
    char message[2048];
    vsnprintf(message, sizeof message, pattern, arguments);
    if (!guard_run(print_line, message, nullptr)) {
        fputs("nnlens: out of memory\n", stderr);
    }
}

int report_trouble(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report(pattern, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void report_note(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report(pattern, arguments);
    va_end(arguments);
}
