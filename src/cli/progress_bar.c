#include "cli/progress_bar.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/fault.h"

#define FIRST_DRAW_MS 300 // quick work shows no bar
#define REDRAW_MS 100
#define BAR_CELLS 24
#define FULL_WIDTH 72 // a narrower terminal gets only the percentage

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
static atomic_int caught_signal;

typedef struct {
    Progress progress;
    const Call *call;
    const char *label;
    bool on_terminal;
    atomic_bool drawn;
    int64_t start;
    _Atomic int64_t next_draw;
    struct sigaction before[COUNT_OF(ending_signals)];
} Bar;

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void draw(const Bar *bar, int64_t now) {
    static const char line[] = "━━━━━━━━━━━━━━━━━━━━━━━━";
    static const char track[] = "────────────────────────";
    const int cell_bytes = (sizeof line - 1) / BAR_CELLS;
    double total = (double)bar->progress.total, done = (double)bar->progress.done;
    double share = done < total ? done / total : 1;
    int filled = (int)(share * BAR_CELLS);
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_col < FULL_WIDTH) {
        fprintf(stderr, "\r%3.0f%%\033[K", 100 * share);
        return;
    }
    fprintf(stderr, "\r%s %.*s%.*s %3.0f%% of %.1f GB, %.0f s left\033[K", bar->label,
            filled * cell_bytes, line, (BAR_CELLS - filled) * cell_bytes, track, 100 * share,
            total / 1e9, share > 0 ? (double)(now - bar->start) / 1000 * (1 - share) / share : 0);
}

static bool observe(Progress *progress) {
    Bar *bar = (Bar *)progress;
    if (bar->on_terminal) {
        int64_t now = milliseconds(), due = bar->next_draw;
        if (now >= due && atomic_compare_exchange_strong(&bar->next_draw, &due, now + REDRAW_MS)) {
            bar->drawn = true;
            draw(bar, now);
        }
    }
    return !caught_signal && faults_count() == bar->call->faults_before;
}

static void catch_signal(int number) {
    caught_signal = number;
}

static void erase(Bar *bar) {
    if (atomic_exchange(&bar->drawn, false)) {
        fputs("\r\033[K", stderr);
    }
}

static void close_bar(void *resource) {
    Bar *bar = resource;
    erase(bar);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], &bar->before[i], nullptr);
    }
    if (caught_signal) {
        raise(caught_signal);
    }
}

Progress *progress_bar_open(const Call *call, Arena *arena, const char *label) {
    Bar *bar = NEW(arena, Bar);
    int64_t now = milliseconds();
    *bar = (Bar){.progress.observe = observe,
                 .call = call,
                 .label = label,
                 .on_terminal = isatty(STDERR_FILENO),
                 .start = now,
                 .next_draw = now + FIRST_DRAW_MS};
    // A second signal ends the program at once.
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], nullptr, &bar->before[i]);
        if (bar->before[i].sa_handler != SIG_IGN) {
            sigaction(ending_signals[i], &action, nullptr);
        }
    }
    arena_defer(arena, close_bar, bar);
    return &bar->progress;
}

bool progress_bar_end(Progress *progress, bool done, const Error *error) {
    Bar *bar = (Bar *)progress;
    erase(bar);
    // A change comes first, since it may be the cause of any other failure.
    if (caught_signal || !call_held_still(bar->call)) {
        return false;
    }
    if (!done) {
        report_trouble("%s", error->message);
    }
    return done;
}

const Stats *progress_bar_stats(Call *call, const Tensor *const *tensors, size_t count) {
    Arena *work = arena_new(call->arena);
    Progress *bar = progress_bar_open(call, work, "Reading values");
    Error error;
    const Stats *stats = stats_compute(call->arena, tensors, count, bar, &error);
    bool done = progress_bar_end(bar, stats, &error);
    arena_free(work);
    return done ? stats : nullptr;
}
