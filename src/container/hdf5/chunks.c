// Row-major ranges out of a grid of chunks.
#include "container/hdf5/chunks.h"

#include "base/limits.h"
#include "base/number.h"
#include "container/hdf5/boxes.h"
#include "container/hdf5/child.h"

#define MAX_POSTPONED 16
#define MAX_DEFLATE_RATIO 1032
#define INDIRECT_PIECE_BYTES ((uint64_t)16 << 20)

typedef struct {
    StoredArray array;
    const uint64_t *chunk_sizes;
    size_t chunk_bytes, working_set;
    Filters *filters; // null if a child decodes the chunks
    Str fill, places;
    CacheSlot *slots;
} Grid;

static uint64_t chunks_along(const Grid *grid, int axis) {
    return (grid->array.sizes[axis] - 1) / grid->chunk_sizes[axis] + 1;
}

static WireChunk place_of(const Grid *grid, uint64_t index) {
    WireChunk place;
    memcpy(&place, grid->places.data + index * sizeof place, sizeof place);
    return place;
}

// ---- Decoding one chunk ----

static bool unpack_chunk(const void *context, uint64_t index, char *out, Error *error) {
    const Grid *grid = context;
    WireChunk place = place_of(grid, index);
    Str stored = {grid->array.image.bytes.data + place.offset, place.size};
    return filters_undo(grid->filters, place.skipped, stored, out, grid->chunk_bytes, error);
}

typedef struct {
    Arena *arena;
    SandboxJob job;
    SandboxResult result;
} Delegation;

static bool delegate(void *context, Error *error) {
    Delegation *delegation = context;
    return sandbox_run(delegation->arena, &delegation->job, &delegation->result, error);
}

static bool decode_in_child(const void *context, uint64_t index, char *out, Error *error) {
    const Grid *grid = context;
    const StoredArray *array = &grid->array;
    uint64_t first = index * grid->chunk_sizes[0];
    DecodeJob range = {array->image, array->address, first,
                       min_u64(grid->chunk_sizes[0], array->count - first)};
    size_t size = range.count * array->item_size;
    Delegation run = {arena_new(nullptr),
                      {child_decode, &range, LIMIT_HDF5_MEMORY, size, LIMIT_HDF5_SECONDS}};
    bool decoded = (run.arena || fail(error, "out of memory")) &&
                   guard_run(delegate, &run, error) &&
                   (run.result.output.size == size || fail(error, "a chunk cannot be unpacked"));
    if (decoded) {
        memcpy(out, run.result.output.data, size);
    }
    arena_free(run.arena);
    return decoded;
}

// ---- Copying ----

static void fill_with(Str item, char *out, size_t size) {
    if (item.size == 0) {
        memset(out, 0, size);
    }
    for (size_t at = 0; item.size > 0 && at < size; at += item.size) {
        memcpy(out + at, item.data, item.size);
    }
}

// Copies what a chunk has of the box to its place in `out`. Null `bytes` are the fill value.
static void copy_overlap(const Grid *grid, uint64_t index, const char *bytes, const Box *box,
                         char *out) {
    uint64_t lengths[WIRE_MAX_RANK], from_steps[WIRE_MAX_RANK], to_steps[WIRE_MAX_RANK];
    uint64_t from = 0, to = 0, run = grid->array.item_size;
    int loops = 0; // innermost first, after the axes that merge into the run
    uint64_t from_step = run, to_step = run;
    for (int axis = grid->array.rank - 1; axis >= 0; axis--) {
        uint64_t side = grid->chunk_sizes[axis];
        uint64_t corner = index % chunks_along(grid, axis) * side;
        uint64_t begin = corner > box->start[axis] ? corner : box->start[axis];
        uint64_t length = min_u64(corner + side, box->start[axis] + box->size[axis]) - begin;
        index /= chunks_along(grid, axis);
        from += (begin - corner) * from_step;
        to += (begin - box->start[axis]) * to_step;
        if (run == from_step && run == to_step) {
            run *= length;
        } else if (length > 1) {
            lengths[loops] = length;
            from_steps[loops] = from_step;
            to_steps[loops++] = to_step;
        }
        from_step *= side;
        to_step *= box->size[axis];
    }
    uint64_t at[WIRE_MAX_RANK] = {};
    for (int loop = 0;; loop = 0) {
        if (bytes) {
            memcpy(out + to, bytes + from, run);
        } else {
            fill_with(grid->fill, out + to, run);
        }
        for (; loop < loops && ++at[loop] == lengths[loop]; loop++) {
            at[loop] = 0;
            from -= (lengths[loop] - 1) * from_steps[loop];
            to -= (lengths[loop] - 1) * to_steps[loop];
        }
        if (loop == loops) {
            return;
        }
        from += from_steps[loop];
        to += to_steps[loop];
    }
}

static bool read_chunk(const Grid *grid, uint64_t index, const Box *box, char *out, Error *error) {
    if (grid->filters) {
        WireChunk place = place_of(grid, index);
        if (place.size == 0 || !filters_apply(grid->filters, place)) {
            const char *bytes = place.size ? grid->array.image.bytes.data + place.offset : nullptr;
            copy_overlap(grid, index, bytes, box, out);
            return true;
        }
    }
    CacheRequest request = {&grid->slots[index],
                            grid->chunk_bytes,
                            grid->working_set,
                            grid->filters ? unpack_chunk : decode_in_child,
                            grid,
                            index};
    const char *bytes = cache_acquire(grid->array.cache, &request, error);
    if (bytes) {
        copy_overlap(grid, index, bytes, box, out);
        cache_release(grid->array.cache, request.slot);
    }
    return bytes != nullptr;
}

// Threads that read neighbouring ranges need the same chunks. Each leaves for later those that
// another is decoding, so they share the work and do not queue for it.
static bool read_box(const Grid *grid, const Box *box, char *out, Error *error) {
    uint64_t firsts[WIRE_MAX_RANK], spans[WIRE_MAX_RANK], total = 1;
    const int rank = grid->array.rank;
    for (int axis = 0; axis < rank; axis++) {
        uint64_t side = grid->chunk_sizes[axis];
        firsts[axis] = box->start[axis] / side;
        spans[axis] = (box->start[axis] + box->size[axis] - 1) / side - firsts[axis] + 1;
        total *= spans[axis];
    }
    uint64_t postponed[MAX_POSTPONED];
    size_t waiting = 0;
    for (uint64_t i = 0; i < total; i++) {
        uint64_t index = 0, step = 1, rest = i;
        for (int axis = rank - 1; axis >= 0; axis--) {
            // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): index.c has checked the rank
            index += (firsts[axis] + rest % spans[axis]) * step;
            rest /= spans[axis];
            step *= chunks_along(grid, axis);
        }
        if (waiting < MAX_POSTPONED && cache_is_busy(grid->array.cache, &grid->slots[index])) {
            postponed[waiting++] = index;
        } else if (!read_chunk(grid, index, box, out, error)) {
            return false;
        }
        for (; waiting > 0 && (i + 1 == total || waiting == MAX_POSTPONED); waiting--) {
            if (!read_chunk(grid, postponed[0], box, out, error)) {
                return false;
            }
            memmove(postponed, postponed + 1, (waiting - 1) * sizeof *postponed);
        }
    }
    return true;
}

static bool read_elements(const Grid *grid, uint64_t first, uint64_t count, char *out,
                          Error *error) {
    if (!grid->slots) {
        fill_with(grid->fill, out, count * grid->array.item_size);
        return true;
    }
    for (uint64_t done = 0; done < count;) {
        Box box = box_at(grid->array.sizes, grid->array.rank, first + done, count - done);
        if (!read_box(grid, &box, out + done * grid->array.item_size, error)) {
            return false;
        }
        done += box.count;
    }
    return true;
}

static bool read_grid(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    const Grid *grid = blob->context;
    size_t width = grid->array.item_size;
    for (size_t done = 0, step; done < size; done += step) {
        uint64_t first = (offset + done) / width;
        size_t skip = (offset + done) % width;
        char element[CHUNKED_MAX_ITEM];
        bool is_whole = skip == 0 && size - done >= width;
        step = is_whole ? (size - done) / width * width : min_u64(width - skip, size - done);
        if (!read_elements(grid, first, is_whole ? step / width : 1,
                           is_whole ? (char *)out + done : element, error)) {
            return false;
        }
        if (!is_whole) {
            memcpy((char *)out + done, element + skip, step);
        }
    }
    return true;
}

// ---- Making ----

static Blob blob_of_grid(Grid *grid) {
    return (Blob){grid->array.count * grid->array.item_size, .read = read_grid, .context = grid};
}

// Reading in row-major order returns to a chunk until it has passed the chunk's first axis that is
// longer than 1, and meanwhile touches all the chunks along the later axes.
static size_t working_set(const Grid *grid) {
    int axis = 0;
    while (axis < grid->array.rank &&
           min_u64(grid->chunk_sizes[axis], grid->array.sizes[axis]) == 1) {
        axis++;
    }
    int64_t bytes = (int64_t)grid->chunk_bytes;
    while (++axis < grid->array.rank) {
        bytes = size_multiply(bytes, (int64_t)chunks_along(grid, axis));
    }
    return (size_t)bytes;
}

static const char *check_places(const Grid *grid, uint64_t count, uint64_t *unclaimed) {
    uint64_t file_size = grid->array.image.bytes.size;
    uint64_t stored = 0;
    for (uint64_t i = 0; i < count; i++) {
        WireChunk place = place_of(grid, i);
        bool is_packed = filters_apply(grid->filters, place);
        stored += place.size;
        if (place.size == 0) {
            continue;
        }
        if (place.offset > file_size || place.size > file_size - place.offset ||
            stored > *unclaimed) {
            return stored > *unclaimed && place.offset + place.size <= file_size
                       ? "its chunks overlap other data"
                       : "some of its chunks lie past the end of the file";
        }
        if (!is_packed && place.size < grid->chunk_bytes) {
            return "a chunk of it is too short";
        }
        if (grid->chunk_bytes / place.size > MAX_DEFLATE_RATIO) {
            return "a chunk of it is too short for what it should unpack to";
        }
        if (grid->chunk_bytes > limit_unpacked(place.size)) {
            return "a chunk of it would unpack to more than " LIMIT_UNPACK_WORDS;
        }
    }
    *unclaimed -= stored;
    return nullptr;
}

const char *chunked_blob(Arena *arena, const StoredArray *array, const Chunking *chunking,
                         uint64_t *unclaimed, Blob *blob) {
    Grid *grid = NEW(arena, Grid);
    *grid = (Grid){*array, chunking->sizes, .fill = chunking->fill, .places = chunking->places,
                   .filters = arena_copy(arena, &chunking->filters, 1, sizeof(Filters))};
    int64_t bytes = (int64_t)array->item_size;
    uint64_t count = 1;
    for (int axis = 0; bytes > 0 && axis < array->rank; axis++) {
        bytes = size_multiply(bytes, (int64_t)chunking->sizes[axis]);
        count *= bytes > 0 ? chunks_along(grid, axis) : 1;
    }
    if (array->item_size > CHUNKED_MAX_ITEM) {
        return "its element type is not decoded";
    }
    if (bytes <= 0 || (grid->fill.size > 0 && grid->fill.size != array->item_size) ||
        (grid->places.size > 0 && grid->places.size / sizeof(WireChunk) != count)) {
        return "its chunks do not fit its shape";
    }
    grid->chunk_bytes = (size_t)bytes;
    grid->working_set = working_set(grid);
    const char *fault = grid->places.size > 0 ? check_places(grid, count, unclaimed) : nullptr;
    if (!fault) {
        grid->slots = grid->places.size > 0 ? NEW_ARRAY(arena, CacheSlot, count) : nullptr;
        *blob = blob_of_grid(grid);
    }
    return fault;
}

// As an array of one axis, in chunks large enough to be worth starting a process for.
Blob indirect_blob(Arena *arena, const StoredArray *array) {
    uint64_t *sizes = NEW_ARRAY(arena, uint64_t, 2);
    sizes[0] = array->count;
    sizes[1] = min_u64(array->count, INDIRECT_PIECE_BYTES / array->item_size);
    Grid *grid = NEW(arena, Grid);
    *grid = (Grid){*array, &sizes[1], sizes[1] * array->item_size, sizes[1] * array->item_size};
    grid->array.rank = 1;
    grid->array.sizes = sizes;
    grid->slots = NEW_ARRAY(arena, CacheSlot, chunks_along(grid, 0));
    return blob_of_grid(grid);
}
