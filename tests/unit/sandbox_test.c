#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "container/hdf5/sandbox.h"

#define MEGABYTE ((size_t)1 << 20)

typedef void (*Work)(Sandbox *sandbox, Arena *arena, const void *context);

static SandboxResult run(Arena *arena, Work work, const void *context) {
    SandboxResult result;
    Error error;
    assert_true(sandbox_run(arena, &(SandboxJob){work, context, 256 * MEGABYTE, MEGABYTE, 1},
                            &result, &error));
    return result;
}

#define WORK(name)                                                                                 \
    static void name(Sandbox *sandbox [[maybe_unused]], Arena *arena [[maybe_unused]],             \
                     const void *context [[maybe_unused]])

static void report(bool is_refused) {
    sandbox_write(is_refused ? STR("-") : STR("+"));
}

static bool can_map(size_t size, int protection) {
    return mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) !=
           MAP_FAILED;
}

WORK(try_everything) {
    report(open("CMakeLists.txt", O_RDONLY) < 0 && errno == EPERM);
    report(socket(AF_UNIX, SOCK_STREAM, 0) < 0 && errno == EPERM);
    report(write(*(const int *)context, "x", 1) < 0);
    report(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) < 0 && errno == EPERM);
    report(prctl(PR_SET_PDEATHSIG, 0) < 0 && errno == EPERM);
    report(!can_map(MEGABYTE, PROT_READ | PROT_EXEC));
    report(!can_map(512 * MEGABYTE, PROT_READ | PROT_WRITE));
    report(!can_map(128 * MEGABYTE, PROT_READ | PROT_WRITE));
}

TEST(the_child_can_only_compute) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    SandboxResult result = run(arena, try_everything, &ends[1]);
    assert_int_equal(result.end, SANDBOX_DONE);
    assert_string_equal(text_copy(arena, result.output), "-------+");
    close(ends[0]);
    close(ends[1]);
}

WORK(crash_in_step_two) {
    sandbox_step(sandbox, 0);
    sandbox_step(sandbox, 0);
    __builtin_trap();
}

WORK(write_too_much) {
    sandbox_write((Str){arena_alloc(arena, 2, MEGABYTE), 2 * MEGABYTE});
}

// With a context, it claims to be getting on, and counts there.
WORK(spin) {
    for (volatile int *count = (volatile int *)context;;) {
        if (count) {
            sandbox_progress(0);
            *count = 1;
        }
    }
}

TEST(failures_are_reported) {
    SandboxResult result = run(arena, crash_in_step_two, nullptr);
    assert_int_equal(result.end, SANDBOX_CRASHED);
    assert_int_equal(result.step, 2);
    assert_int_equal(run(arena, write_too_much, nullptr).end, SANDBOX_CRASHED);
    assert_int_equal(run(arena, spin, nullptr).end, SANDBOX_HUNG);
    assert_int_equal(run(arena, spin, &(int){0}).end, SANDBOX_HUNG);
}

WORK(greet) {
    sandbox_write(STR("hello"));
}

TEST(a_host_may_ignore_its_children) {
    void (*before)(int) = signal(SIGCHLD, SIG_IGN);
    assert_true(str_is(run(arena, greet, nullptr).output, "hello"));
    assert_int_equal(run(arena, crash_in_step_two, nullptr).end, SANDBOX_CRASHED);
    signal(SIGCHLD, before);
}

TEST(the_child_dies_with_its_parent) {
    volatile int *has_started =
        mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    pid_t parent = fork();
    if (parent == 0) {
        SandboxResult result;
        SandboxJob job = {spin, (const void *)has_started, 256 * MEGABYTE, MEGABYTE, 20};
        _exit(sandbox_run(arena, &job, &result, nullptr));
    }
    while (!*has_started && waitpid(parent, nullptr, WNOHANG) == 0) {
        poll(nullptr, 0, 1);
    }
    assert_int_equal(kill(parent, SIGKILL), 0);
    assert_int_equal(waitpid(parent, nullptr, 0), parent);
    int status;
    struct rusage usage;
    assert_true(wait3(&status, 0, &usage) > 0 && WIFSIGNALED(status));
    assert_true(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec < 15); // not by its own limit
    munmap((void *)has_started, sizeof(int));
}

RUN_TESTS(CASE(the_child_can_only_compute), CASE(failures_are_reported),
          CASE(a_host_may_ignore_its_children), CASE(the_child_dies_with_its_parent))
