#include "cli/view.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// A file that cannot be opened is usually refused within this time, and then no browser opens.
enum { REFUSAL_MILLISECONDS = 100 };

static bool has_verbosity(const Call *call, const char *level) {
    return str_is(str(call_option(call, "verbosity")), level);
}

static sigset_t stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

Server *view_start(Call *call, ServerOptions options) {
    const char *port = call_option(call, "port"), *host = call_option(call, "host");
    uint64_t number = 0;
    if (port && (!str_to_uint(str(port), &number) || number > UINT16_MAX)) {
        report_trouble("--port must be a number from 0 to 65535");
        return nullptr;
    }
    if (call_option(call, "verbosity") && !has_verbosity(call, "quiet") &&
        !has_verbosity(call, "default") && !has_verbosity(call, "debug")) {
        report_trouble("--verbosity must be quiet, default or debug");
        return nullptr;
    }
    options.port = port ? (int)number : PORT_DEFAULT;
    options.host = host ? host : "127.0.0.1";
    options.log = has_verbosity(call, "debug") ? report_note : nullptr;
    options.lookup = call_lookup;
    options.lookup_context = call;
    // Before any thread starts, so that only view_run receives them.
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    Error error;
    Server *server = server_start(call->arena, &options, &error);
    if (!server) {
        report_trouble("%s", error.message);
    }
    return server;
}

static bool wants_browser(const Call *call) {
    bool has_display = str(getenv("DISPLAY")).size > 0 || str(getenv("WAYLAND_DISPLAY")).size > 0;
    return !call_option(call, "no-browser") && (has_display || call_option(call, "browse"));
}

// In a session of its own, so that the browser outlives Ctrl+C.
static void open_browser(const char *url) {
    const char *chosen = getenv("BROWSER");
    pid_t child = fork();
    if (child == 0) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (setsid() >= 0 && nothing >= 0 && fork() == 0) {
            for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
                dup2(nothing, stream);
            }
            sigset_t signals = stop_signals();
            sigprocmask(SIG_UNBLOCK, &signals, nullptr);
            if (chosen) {
                execlp(chosen, chosen, url, (char *)nullptr);
            }
            execlp("xdg-open", "xdg-open", url, (char *)nullptr);
        }
        _exit(0);
    }
    if (child > 0) {
        waitpid(child, nullptr, 0);
    }
}

typedef enum { FILES_PENDING, FILES_REFUSED, FILES_SHOWN } Outcome;

// Of the files that were named. Once none is being read, it reports those that do not open.
static Outcome await_files(Call *call, Server *server, int milliseconds) {
    Arena *arena = arena_new(call->arena);
    LibraryState state =
        library_await(arena, server_library(server), STAGE_PREPARING, milliseconds);
    size_t reading = 0, failed = 0;
    for (size_t i = 0; i < state.files.count; i++) {
        reading += state.files.items[i].stage == STAGE_READING;
    }
    for (size_t i = 0; i < state.files.count && reading == 0; i++) {
        if (state.files.items[i].stage == STAGE_FAILED) {
            report_trouble("%s", state.files.items[i].error);
            failed++;
        }
    }
    arena_free(arena);
    if (reading > 0) {
        return FILES_PENDING;
    }
    return failed > 0 && failed == state.files.count ? FILES_REFUSED : FILES_SHOWN;
}

static void announce(Call *call, Server *server) {
    out_format(call->out, "%s\n", server_url(server));
    out_flush(call->out);
    if (!has_verbosity(call, "quiet")) {
        if (!server_is_loopback(server)) {
            report_note("other machines can connect, and nothing is encrypted");
        }
        if (isatty(STDERR_FILENO)) {
            report_note("press Ctrl+C to stop");
        }
    }
    if (wants_browser(call)) {
        open_browser(server_browser_url(server));
    }
}

int view_run(Call *call, Server *server) {
    Outcome outcome = await_files(call, server, REFUSAL_MILLISECONDS);
    if (outcome != FILES_REFUSED) {
        announce(call, server);
    }
    sigset_t signals = stop_signals();
    while (outcome == FILES_PENDING) {
        if (sigtimedwait(&signals, nullptr, &(struct timespec){}) > 0) {
            _exit(EXIT_DONE); // a reading cannot be interrupted, and leaves nothing behind
        }
        outcome = await_files(call, server, REFUSAL_MILLISECONDS);
    }
    if (outcome == FILES_REFUSED) {
        return EXIT_TROUBLE;
    }
    sigwait(&signals, &(int){0});
    // If the last requests take long, a second signal ends them.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    return EXIT_DONE;
}

static int run_view(Call *call) {
    Server *server =
        view_start(call, (ServerOptions){.watch = call_option(call, "watch") != nullptr});
    if (!server) {
        return EXIT_TROUBLE;
    }
    for (int i = 0; i < call->operand_count; i++) {
        library_add_path(server_library(server), call->operands[i]);
    }
    return view_run(call, server);
}

const Command view_command = {
    .name = "view",
    .operands = "[FILE...]",
    .max_operands = -1,
    .summary = "show models in the browser",
    .description =
        "Prints the viewer's address, and opens it if there is a display. The address holds a\n"
        "random token, without which every request is refused. With no FILE, the page takes\n"
        "files that are dropped on it. The word 'view' may be left out.\n",
    .examples = "nnlens model.h5\n"
                "nnlens view --watch --names checkpoint.keras\n"
                "nnlens view --no-browser --port 9000 a.xml b.xml\n",
    .options = (const Option[]){VIEW_OPTION_ROWS,
                                {"watch", 0, nullptr, "reload a file as soon as it changes"},
                                SCENE_OPTION_ROWS,
                                {}},
    .run = run_view,
};
