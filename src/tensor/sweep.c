#include "tensor/sweep.h"

#include <stdlib.h>

#include "base/parallel.h"

#define PIECE_ELEMENTS ((uint64_t)1 << 20)
#define MOST_PIECES 65536   // of one tensor; a sparse one may claim any size
#define PIECE_OVERHEAD 1024 // what starting a piece costs, in elements

static uint64_t piece_length(const Tensor *tensor) {
    return (tensor->count / (PIECE_ELEMENTS * MOST_PIECES) + 1) * PIECE_ELEMENTS;
}

static size_t pieces_in(const Tensor *tensor) {
    bool has_numbers = tensor && tensor->count > 0 && !decode_obstacle(tensor);
    return has_numbers ? (tensor->count - 1) / piece_length(tensor) + 1 : 0;
}

Sweep sweep_plan(Arena *arena, const Tensor *const *tensors, size_t count) {
    Sweep sweep = {.arena = arena, .tensors = tensors, .tensor_count = count};
    for (size_t i = 0; i < count; i++) {
        sweep.piece_count += pieces_in(tensors[i]);
    }
    Piece *pieces = NEW_ARRAY(arena, Piece, sweep.piece_count);
    for (size_t item = 0, index = 0; item < count; item++) {
        const Tensor *tensor = tensors[item];
        for (size_t k = 0, n = pieces_in(tensor); k < n; k++, index++) {
            uint64_t first = k * piece_length(tensor);
            uint64_t end = k + 1 < n ? first + piece_length(tensor) : tensor->count;
            pieces[index] = (Piece){index, item, first, end};
        }
    }
    sweep.pieces = pieces;
    sweep.worker_count = sweep.piece_count > 1 ? parallel_workers() : 1;
    sweep.decoders = NEW_ARRAY(arena, Decoder *, sweep.worker_count);
    for (unsigned i = 0; i < sweep.worker_count; i++) {
        sweep.decoders[i] = decoder_new(arena);
    }
    sweep.failures = NEW_ARRAY(arena, const char *, count);
    return sweep;
}

typedef struct {
    const Sweep *sweep;
    SweepWork work;
    void *context;
    Progress *progress;
    VEC(size_t) batch_starts; // small pieces are handed out together
    char **messages;          // for each piece that failed, from malloc
} Run;

static uint64_t piece_bytes(const Sweep *sweep, const Piece *piece) {
    uint64_t bytes = 0;
    return dtype_byte_size(sweep->tensors[piece->item]->dtype, piece->end - piece->first, &bytes)
               ? bytes
               : 0;
}

static bool run_batch(void *context, size_t batch, unsigned worker, Error *error) {
    const Run *run = context;
    uint64_t bytes = 0;
    for (size_t i = run->batch_starts.items[batch]; i < run->batch_starts.items[batch + 1]; i++) {
        const Piece *piece = &run->sweep->pieces[i];
        if (!run->work(run->context, piece, worker, error)) {
            run->messages[i] = strdup(error->message);
            if (!run->messages[i]) {
                return fail(error, "out of memory");
            }
        }
        bytes += piece_bytes(run->sweep, piece);
    }
    return progress_advance(run->progress, bytes, error);
}

static void free_messages(void *context) {
    const Run *run = context;
    for (size_t i = 0; i < run->batch_starts.items[run->batch_starts.count - 1]; i++) {
        free(run->messages[i]);
    }
}

bool sweep_run(Sweep *sweep, SweepWork work, void *context, Progress *progress, Error *error) {
    Arena *scratch = arena_new(sweep->arena);
    Run *run = NEW(scratch, Run);
    *run = (Run){sweep, work, context, progress,
                 .messages = NEW_ARRAY(scratch, char *, sweep->piece_count)};
    uint64_t load = PIECE_ELEMENTS, bytes = 0;
    for (const Piece *piece = sweep->pieces; piece < sweep->pieces + sweep->piece_count; piece++) {
        if (load >= PIECE_ELEMENTS) {
            vec_push(scratch, &run->batch_starts, piece->index);
            load = 0;
        }
        load += piece->end - piece->first + PIECE_OVERHEAD;
        bytes += piece_bytes(sweep, piece);
    }
    vec_push(scratch, &run->batch_starts, sweep->piece_count);
    arena_defer(scratch, free_messages, run);

    progress_expect(progress, bytes);
    bool done = parallel_for(run->batch_starts.count - 1, run_batch, run, error);
    for (size_t i = 0; i < sweep->piece_count; i++) {
        const char **failure = &sweep->failures[sweep->pieces[i].item];
        if (run->messages[i] && !*failure) {
            *failure = text_copy(sweep->arena, str(run->messages[i]));
        }
    }
    arena_free(scratch);
    return done;
}
