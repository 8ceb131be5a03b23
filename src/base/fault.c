#include "base/fault.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_ulong count;
static size_t page_size;

static void replace_page(int number, siginfo_t *info, void *context) {
    (void)context;
    int before = errno;
    atomic_fetch_add(&count, 1);
    char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
    if (info->si_code != BUS_ADRERR ||
        mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = before;
}

void faults_survive(void) {
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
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
