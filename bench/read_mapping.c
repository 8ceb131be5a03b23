// The floor for work on weights: maps a file and adds up its words on all cores.
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef struct {
    const uint64_t *words;
    size_t count;
    uint64_t sum;
    pthread_t thread;
} Share;

static void *add_up(void *context) {
    Share *share = context;
    uint64_t sum = 0;
    for (size_t i = 0; i < share->count; i++) {
        sum += share->words[i];
    }
    share->sum = sum;
    return nullptr;
}

int main(int count, char **arguments) {
    static Share shares[CPU_SETSIZE];
    struct stat status;
    cpu_set_t cpus;
    int file = count == 2 ? open(arguments[1], O_RDONLY) : -1;
    if (file < 0 || fstat(file, &status) != 0 || sched_getaffinity(0, sizeof cpus, &cpus) != 0) {
        return 2;
    }
    const uint64_t *words = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (words == MAP_FAILED) {
        return 2;
    }
    size_t threads = CPU_COUNT(&cpus), each = status.st_size / sizeof *words / threads;
    for (size_t i = 0; i < threads; i++) {
        shares[i] = (Share){words + i * each, each};
        if (pthread_create(&shares[i].thread, nullptr, add_up, &shares[i]) != 0) {
            return 2;
        }
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < threads; i++) {
        pthread_join(shares[i].thread, nullptr);
        sum += shares[i].sum;
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
