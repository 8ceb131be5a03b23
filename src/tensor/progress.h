// How far long work has come, and the way to stop it. Any thread may use it; null is allowed.
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct Progress {
    _Atomic uint64_t done, total; // bytes
    // Called from the working threads after each step, if not null. False stops the work.
    bool (*observe)(struct Progress *progress);
} Progress;

static inline void progress_expect(Progress *progress, uint64_t bytes) {
    if (progress) {
        progress->total += bytes;
    }
}

// Fails with "interrupted" if the work is to stop.
[[nodiscard]] static inline bool progress_advance(Progress *progress, uint64_t bytes,
                                                  Error *error) {
    if (!progress) {
        return true;
    }
    progress->done += bytes;
    return !progress->observe || progress->observe(progress) || fail(error, "interrupted");
}
