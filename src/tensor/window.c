#include "tensor/window.h"

#include <math.h>
#include <stdckdint.h>

#include "base/number.h"
#include "tensor/element.h"

#define CACHE_BYTES 16384
#define STEP 512
// How many elements one reduction reads: in runs, or one by one.
#define MOST_IN_RUNS ((uint64_t)1 << 24)
#define MOST_SCATTERED ((uint64_t)1 << 20)

// ---- Many small reads, from a blob for which each is costly ----

typedef struct {
    Tensor tensor;
    Storage storage;
    const Blob *source;
    uint64_t offset, size;
    char bytes[CACHE_BYTES];
} Cached;

static bool read_cached(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    Cached *cached = blob->context;
    if (size > CACHE_BYTES) {
        return blob_read(cached->source, offset, size, out, error);
    }
    if (offset < cached->offset || offset + size > cached->offset + cached->size) {
        size_t wanted = min_u64(CACHE_BYTES, blob->size - offset);
        cached->size = 0;
        if (!blob_read(cached->source, offset, wanted, cached->bytes, error)) {
            return false;
        }
        cached->offset = offset;
        cached->size = wanted;
    }
    memcpy(out, cached->bytes + (offset - cached->offset), size);
    return true;
}

// The same tensor, for one thread.
static const Tensor *with_cache(Arena *arena, const Tensor *tensor) {
    if (tensor->absent || !tensor->storage->blob.read || tensor->storage->blob.data) {
        return tensor;
    }
    Cached *cached = NEW(arena, Cached);
    cached->source = &tensor->storage->blob;
    cached->storage.blob =
        (Blob){.size = cached->source->size, .read = read_cached, .context = cached};
    cached->tensor = *tensor;
    cached->tensor.storage = &cached->storage;
    return &cached->tensor;
}

// ---- Every element ----

uint64_t window_count(const Window *window, const Tensor *tensor) {
    uint64_t count = 1, last = window->first;
    for (unsigned axis = 0; axis < window->rank; axis++) {
        uint64_t reach;
        if (window->sizes[axis] == 0 ||
            ckd_mul(&reach, window->sizes[axis] - 1, window->strides[axis]) ||
            ckd_add(&last, last, reach) || ckd_mul(&count, count, window->sizes[axis])) {
            return 0;
        }
    }
    return last < tensor->count ? count : 0;
}

static uint64_t position_of(const Window *window, uint64_t index) {
    uint64_t position = window->first;
    for (unsigned axis = window->rank; axis-- > 0; index /= window->sizes[axis]) {
        position += index % window->sizes[axis] * window->strides[axis];
    }
    return position;
}

// How many elements in a row are neighbours in the tensor too.
static uint64_t run_length(const Window *window) {
    return window->rank > 0 && window->strides[window->rank - 1] == 1
               ? window->sizes[window->rank - 1]
               : 1;
}

bool window_decode(Arena *arena, const Tensor *tensor, const Window *window, double *out,
                   Error *error) {
    const Tensor *source = with_cache(arena, tensor);
    uint64_t count = window_count(window, tensor), run = run_length(window);
    for (uint64_t i = 0; i < count; i += run) {
        if (!nnl_decode(source, position_of(window, i), run, out + i, error)) {
            return false;
        }
    }
    return true;
}

void window_write_texts(Arena *arena, JsonWriter *json, const Tensor *tensor,
                        const Window *window) {
    const Tensor *source = with_cache(arena, tensor);
    uint64_t count = window_count(window, tensor), run = run_length(window);
    for (uint64_t i = 0; i < count; i += run) {
        element_write_texts(json, source, position_of(window, i), run);
    }
}

// ---- Block by block ----

Blocks window_blocks(const Window *window, uint64_t block_rows, uint64_t block_columns) {
    Blocks blocks = {.block = {block_rows, block_columns}};
    uint64_t allowed = window->strides[1] == 1 ? MOST_IN_RUNS : MOST_SCATTERED;
    for (int axis = 0; axis < 2; axis++) {
        blocks.counts[axis] = (window->sizes[axis] - 1) / blocks.block[axis] + 1;
        allowed /= blocks.counts[axis];
    }
    // Along rows first, because that touches the fewest pages.
    for (int axis = 1; axis >= 0; axis--) {
        blocks.sample[axis] = min_u64(blocks.block[axis], allowed > 0 ? allowed : 1);
        allowed /= blocks.sample[axis];
    }
    return blocks;
}

static bool add_squares(const Tensor *tensor, uint64_t first, uint64_t count, uint64_t stride,
                        long double *sum, Error *error) {
    double values[STEP];
    for (uint64_t done = 0, step; done < count; done += step) {
        step = stride == 1 ? min_u64(STEP, count - done) : 1;
        if (!nnl_decode(tensor, first + done * stride, step, values, error)) {
            return false;
        }
        double squares = 0;
        for (size_t i = 0; i < step; i++) {
            squares += values[i] * values[i];
        }
        // Once more, more slowly, if a square was out of a double's range.
        bool is_sound = isnan(squares) || (squares > 1e-290 && squares < 1e290);
        for (size_t i = 0; i < step && !is_sound; i++) {
            *sum += (long double)values[i] * values[i];
        }
        *sum += is_sound ? squares : 0;
    }
    return true;
}

static uint64_t sampled(const Window *window, const Blocks *blocks, int axis, size_t block) {
    return min_u64(blocks->sample[axis], window->sizes[axis] - block * blocks->block[axis]);
}

bool window_reduce(Arena *arena, const Tensor *tensor, const Window *window, const Blocks *blocks,
                   double *out, Error *error) {
    const Tensor *source = with_cache(arena, tensor);
    long double *sums = NEW_ARRAY(arena, long double, blocks->counts[1]);
    for (size_t y = 0; y < blocks->counts[0]; y++) {
        uint64_t rows = sampled(window, blocks, 0, y);
        for (uint64_t row = 0; row < rows; row++) {
            uint64_t start = window->first + (y * blocks->block[0] + row) * window->strides[0];
            for (size_t x = 0; x < blocks->counts[1]; x++) {
                if (!add_squares(source, start + x * blocks->block[1] * window->strides[1],
                                 sampled(window, blocks, 1, x), window->strides[1], &sums[x],
                                 error)) {
                    return false;
                }
            }
        }
        for (size_t x = 0; x < blocks->counts[1]; x++) {
            *out++ = (double)sqrtl(sums[x] / (rows * sampled(window, blocks, 1, x)));
            sums[x] = 0;
        }
    }
    return true;
}
