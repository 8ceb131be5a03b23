#include "base/fault.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALL_MAPPING (1 << 20)

typedef struct {
    atomic_uintptr_t begin, end; // both 0 while it is free
} Span;

static atomic_ulong count;
static size_t page_size;
static Span expected[1024];

static void forget(void *resource) {
    Span *span = resource;
    span->end = 0;
    span->begin = 0;
}

void faults_expect(Arena *arena, Str mapping) {
    for (size_t i = 0; mapping.size > SMALL_MAPPING && i < COUNT_OF(expected); i++) {
        uintptr_t none = 0, begin = (uintptr_t)mapping.data;
        if (atomic_compare_exchange_strong(&expected[i].begin, &none, begin)) {
            expected[i].end = begin + mapping.size;
            arena_defer(arena, forget, &expected[i]);
            return;
        }
    }
}

static size_t lost_bytes(uintptr_t page) {
    for (const Span *span = expected; span < expected + COUNT_OF(expected); span++) {
        uintptr_t end = span->end, begin = span->begin;
        if (begin != 0 && begin <= page && page < end && end == span->end) {
            return end - page;
        }
    }
    return page_size;
}

static void replace_page(int number, siginfo_t *info, void *context) {
    (void)context;
    int before = errno;
    atomic_fetch_add(&count, 1);
    char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
    if (info->si_code != BUS_ADRERR ||
        mmap(page, lost_bytes((uintptr_t)page), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = before;
}

void faults_survive(void) {
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, nullptr);
}

unsigned long faults_count(void) {
    return atomic_load(&count);
}

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer takes the new page for a write that races with the other readers. It does, by
// design: what they read is thrown away.
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) {
    return "race:replace_page";
}
#endif
