// Runs code that a file may crash, hang or take over in a child process. The child can compute and
// write its result, and nothing else. It lives only for the call, and dies with the calling thread.
#pragma once

#include "base/str.h"

typedef struct Sandbox Sandbox;

typedef struct {
    void (*work)(Sandbox *sandbox, Arena *arena, const void *context); // may bail
    const void *context;
    uint64_t memory_bytes; // beyond what the process has now
    uint64_t output_bytes;
    unsigned cpu_seconds;
} SandboxJob;

typedef enum { SANDBOX_DONE, SANDBOX_CRASHED, SANDBOX_HUNG } SandboxEnd;

typedef struct {
    SandboxEnd end;
    uint32_t step; // the last one that the child began
    Str output;    // in the arena, once it is done. Not to be trusted
} SandboxResult;

// Fails only if no confined child can be started.
[[nodiscard]] bool sandbox_run(Arena *arena, const SandboxJob *job, SandboxResult *result,
                               Error *error);

// ---- For the child ----

// Begins the next step and gives its number, from 1. The child is ended if a step takes much longer
// than is needed to work through `bytes`.
uint32_t sandbox_step(Sandbox *sandbox, uint64_t bytes);
// Says that the present step is getting on, which starts its time afresh.
void sandbox_progress(uint64_t bytes);
void sandbox_write(Str bytes);
