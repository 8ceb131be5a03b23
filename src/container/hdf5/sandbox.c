#include "container/hdf5/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_FD 0
#define SETUP_SECONDS 5
#define STEP_MICROSECONDS 400000
#define STEP_BYTES_PER_MICROSECOND 2

// Shared with the child. It, and not the exit status, tells how the child ended, because the host
// program may reap children itself.
struct Sandbox {
    volatile uint32_t step;
    volatile int is_confined, is_done, setup_errno;
};

// ---- The child ----

void sandbox_progress(uint64_t bytes) {
    uint64_t time = STEP_MICROSECONDS + bytes / STEP_BYTES_PER_MICROSECOND;
    struct itimerval timer = {.it_value = {(time_t)(time / 1000000), (long)(time % 1000000)}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr); // user time: neither a slow disk nor load counts
}

uint32_t sandbox_step(Sandbox *sandbox, uint64_t bytes) {
    sandbox_progress(bytes);
    return ++sandbox->step;
}

void sandbox_write(Str bytes) {
    while (bytes.size > 0) {
        ssize_t written = write(OUTPUT_FD, bytes.data, bytes.size);
        if (written <= 0) {
            _exit(1);
        }
        bytes = str_slice(bytes, (size_t)written, bytes.size);
    }
}

static bool lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_cur ? value : limit.rlim_cur;
    return setrlimit(resource, &limit) == 0;
}

// The address space in use, plus `more`. It is found by trial, as there may be no /proc to ask.
static bool limit_memory(uint64_t more) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0) {
        return false;
    }
    rlim_t enough = limit.rlim_cur < (1ULL << 57) ? limit.rlim_cur : 1ULL << 57;
    for (rlim_t too_little = 0; enough - too_little > more / 8;) {
        limit.rlim_cur = too_little + (enough - too_little) / 2;
        setrlimit(RLIMIT_AS, &limit);
        void *trial = mmap(nullptr, more, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (trial == MAP_FAILED) {
            too_little = limit.rlim_cur;
        } else {
            munmap(trial, more);
            enough = limit.rlim_cur;
        }
    }
    limit.rlim_cur = limit.rlim_max = enough;
    return setrlimit(RLIMIT_AS, &limit) == 0;
}

static bool limit_calls(void) {
    static const int plain[] = {SCMP_SYS(exit_group), SCMP_SYS(brk),       SCMP_SYS(munmap),
                                SCMP_SYS(mremap),     SCMP_SYS(setitimer), SCMP_SYS(clock_gettime)};
    const struct scmp_arg_cmp no_code = SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0);
    const uint32_t allow = SCMP_ACT_ALLOW;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int code = filter ? 0 : -ENOMEM;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        code |= seccomp_rule_add(filter, allow, plain[i], 0);
    }
    code |= seccomp_rule_add(filter, allow, SCMP_SYS(mmap), 1, no_code);
    code |= seccomp_rule_add(filter, allow, SCMP_SYS(mprotect), 1, no_code);
    code |= seccomp_rule_add(filter, allow, SCMP_SYS(write), 1, SCMP_A0(SCMP_CMP_EQ, OUTPUT_FD));
    code |=
        seccomp_rule_add(filter, allow, SCMP_SYS(madvise), 1, SCMP_A2(SCMP_CMP_EQ, MADV_DONTNEED));
    // Nothing lets the child sleep, so its limit on CPU time is a limit on all time.
    code |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(futex), 0);
    code = code ? code : seccomp_load(filter);
    seccomp_release(filter);
    errno = -code;
    return code == 0;
}

static void reset_signals(void) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++) {
        // Sanitizers keep some of their handlers from `signal`; those end the child too.
        signal(number, SIG_DFL);
    }
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

static bool confine(const SandboxJob *job, pid_t parent, int output) {
    reset_signals();
    alarm(SETUP_SECONDS); // another thread may have held a lock at the fork
    bool confined = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
                    prctl(PR_SET_DUMPABLE, 0) == 0 && dup2(output, OUTPUT_FD) == OUTPUT_FD;
    if (confined) {
        closefrom(OUTPUT_FD + 1);
    }
    return confined && lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_CPU, job->cpu_seconds) &&
           lower_limit(RLIMIT_FSIZE, job->output_bytes) && limit_memory(job->memory_bytes) &&
           limit_calls() && setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr) == 0;
}

typedef struct {
    const SandboxJob *job;
    Sandbox *sandbox;
} Child;

static bool run_work(void *context, Error *error) {
    const Child *child = context;
    Arena *arena = arena_new(nullptr);
    if (!arena) {
        return fail(error, "out of memory");
    }
    sandbox_progress(0);
    child->job->work(child->sandbox, arena, child->job->context);
    return true;
}

[[noreturn]] static void be_child(const SandboxJob *job, Sandbox *sandbox, pid_t parent,
                                  int output) {
    if (confine(job, parent, output)) {
        sandbox->is_confined = true;
        sandbox->is_done = guard_run(run_work, &(Child){job, sandbox}, nullptr);
    } else {
        sandbox->setup_errno = errno;
    }
    _exit(0);
}

// ---- The parent ----

typedef struct {
    Sandbox *sandbox;
    int output;
} Channel;

static void close_channel(void *resource) {
    const Channel *channel = resource;
    if (channel->sandbox != MAP_FAILED) {
        munmap(channel->sandbox, sizeof(Sandbox));
    }
    if (channel->output >= 0) {
        close(channel->output);
    }
}

static bool read_output(Arena *arena, int output, Str *bytes) {
    struct stat status;
    if (fstat(output, &status) != 0) {
        return false;
    }
    char *data = arena_alloc(arena, (size_t)status.st_size, 1);
    *bytes = (Str){data, (size_t)status.st_size};
    for (size_t done = 0; done < bytes->size;) {
        ssize_t step = pread(output, data + done, bytes->size - done, (off_t)done);
        if (step <= 0) {
            return false;
        }
        done += (size_t)step;
    }
    return true;
}

static bool run_child(Arena *arena, const SandboxJob *job, const Channel *channel,
                      SandboxResult *result) {
    Sandbox *sandbox = channel->sandbox;
    pid_t parent = getpid();
    pid_t child = sandbox != MAP_FAILED && channel->output >= 0 ? fork() : -1;
    if (child < 0) {
        return false;
    }
    if (child == 0) {
        be_child(job, sandbox, parent, channel->output);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (!sandbox->is_confined && signal != SIGALRM) {
        errno = sandbox->setup_errno;
        return false;
    }
    *result = (SandboxResult){SANDBOX_DONE, sandbox->step, STR("")};
    if (sandbox->is_done) {
        return read_output(arena, channel->output, &result->output);
    }
    bool ran_out = signal == SIGVTALRM || signal == SIGKILL || signal == SIGXCPU;
    result->end = ran_out ? SANDBOX_HUNG : SANDBOX_CRASHED;
    return true;
}

bool sandbox_run(Arena *arena, const SandboxJob *job, SandboxResult *result, Error *error) {
    Arena *owner = arena_new(arena);
    Channel *channel = NEW(owner, Channel);
    channel->sandbox =
        mmap(nullptr, sizeof(Sandbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    channel->output = memfd_create("nnlens", MFD_CLOEXEC);
    arena_defer(owner, close_channel, channel);
    bool ran = run_child(arena, job, channel, result) ||
               fail(error, "cannot start the confined process that reads HDF5: %m");
    arena_free(owner);
    return ran;
}
