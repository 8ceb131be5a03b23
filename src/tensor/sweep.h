// One pass over the values of many tensors, on all threads. Tensors are cut into pieces in a way
// that depends only on their sizes, so results that are merged in the pieces' order are the same
// for any number of threads.
#pragma once

#include "tensor/decode.h"
#include "tensor/progress.h"

typedef struct {
    size_t index;        // among all pieces
    size_t item;         // indexes the tensors
    uint64_t first, end; // elements; `first` is a multiple of DECODE_RUN
} Piece;

typedef struct {
    Arena *arena;
    const Tensor *const *tensors;
    size_t tensor_count;
    const Piece *pieces; // by item, then by position
    size_t piece_count;
    unsigned worker_count; // a SweepWork's `worker` is below this
    Decoder **decoders;    // one for each worker
    const char **failures; // for each tensor, after sweep_run: why it could not be read, or null
} Sweep;

// A tensor that is null, empty or has a decode_obstacle gets no pieces.
Sweep sweep_plan(Arena *arena, const Tensor *const *tensors, size_t count);

// Must not allocate from a shared arena. A failure costs only the piece's tensor.
typedef bool (*SweepWork)(void *context, const Piece *piece, unsigned worker, Error *error);

// Adds the tensors' bytes to the progress's total. Fails only if it is stopped or out of memory.
[[nodiscard]] bool sweep_run(Sweep *sweep, SweepWork work, void *context, Progress *progress,
                             Error *error);
