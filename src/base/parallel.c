#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/str.h"

#define MAX_WORKERS 64

typedef struct {
    size_t count;
    ParallelWork work;
    void *context;
    Error *error;
    atomic_size_t next;
    atomic_bool failed;
} Job;

typedef struct {
    Job *job;
    unsigned number;
    pthread_t thread;
} Worker;

unsigned parallel_workers(void) {
    uint64_t count = 1;
    cpu_set_t cpus;
    if (!str_to_uint(str(getenv("NNLENS_THREADS")), &count) &&
        sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        count = (uint64_t)CPU_COUNT(&cpus);
    }
    return count < 1 ? 1 : count > MAX_WORKERS ? MAX_WORKERS : (unsigned)count;
}

static bool take_indexes(void *context, Error *error) {
    const Worker *worker = context;
    Job *job = worker->job;
    for (size_t index; !job->failed && (index = job->next++) < job->count;) {
        if (!job->work(job->context, index, worker->number, error)) {
            return false;
        }
    }
    return true;
}

static void *run_worker(void *context) {
    Job *job = ((Worker *)context)->job;
    Error error = {""};
    if (!guard_run(take_indexes, context, &error) && !atomic_exchange(&job->failed, true)) {
        error_set(job->error, "%s", error.message);
    }
    return nullptr;
}

bool parallel_for(size_t count, ParallelWork work, void *context, Error *error) {
    Job job = {.count = count, .work = work, .context = context, .error = error};
    Worker workers[MAX_WORKERS] = {{.job = &job}};
    unsigned wanted = count > 1 ? parallel_workers() : 1;
    unsigned running = 1;
    for (; running < wanted && running < count; running++) {
        Worker *worker = &workers[running];
        *worker = (Worker){.job = &job, .number = running};
        if (pthread_create(&worker->thread, nullptr, run_worker, worker) != 0) {
            break; // the others do its share
        }
    }
    run_worker(&workers[0]);
    for (unsigned i = 1; i < running; i++) {
        pthread_join(workers[i].thread, nullptr);
    }
    return !job.failed;
}
