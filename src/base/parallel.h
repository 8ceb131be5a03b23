#pragma once

#include "base/error.h"

// How many threads `parallel_for` uses: NNLENS_THREADS, else the CPUs this process may run on.
unsigned parallel_workers(void);

typedef bool (*ParallelWork)(void *context, size_t index, unsigned worker, Error *error);

// Calls `work` for each index below `count`, under a guard, with `worker` below
// parallel_workers(). Stops handing out indexes at the first failure, and returns it.
[[nodiscard]] bool parallel_for(size_t count, ParallelWork work, void *context, Error *error);
