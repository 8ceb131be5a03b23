// What a dataset holds and where its bytes lie.
#include "container/hdf5/scan.h"

#include <stdckdint.h>

#include "container/hdf5/chunk_index.h"

typedef struct {
    hid_t id, type, space, creation;
    Str layout;
    StoredType stored;
    int rank;
    hsize_t sizes[H5S_MAX_RANK], max_sizes[H5S_MAX_RANK];
    uint64_t count, bytes;
} Dataset;

static const char too_new[] = "its filters cannot be undone in HDF5 2's newest layout";
static const char never_written[] = "it was never written, and has no fill value";
static const char unwritten[] = "what is declared and was never written passes the limit of 256 "
                                "MiB plus the file's size, or of a million chunks";

static const char *put_compact(Scan *scan, const Dataset *dataset) {
    char bytes[UINT16_MAX];
    if (dataset->bytes > sizeof bytes ||
        H5Dread(dataset->id, dataset->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes) < 0) {
        return driver_cause(scan->arena);
    }
    wire_put(&scan->out, uint8_t, WIRE_COMPACT);
    wire_text(&scan->out, (Str){bytes, dataset->bytes});
    return nullptr;
}

static bool is_ever_filled(const Dataset *dataset) {
    H5D_fill_time_t time = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(dataset->creation, &time);
    return time != H5D_FILL_TIME_NEVER;
}

static void put_chunked_head(Scan *scan, const Dataset *dataset, const hsize_t *chunk) {
    char fill[16] = {};
    bool has_fill = dataset->stored.size <= sizeof fill && is_ever_filled(dataset) &&
                    H5Pget_fill_value(dataset->creation, dataset->type, fill) >= 0;
    wire_put(&scan->out, uint8_t, WIRE_CHUNKED);
    wire_text(&scan->out, (Str){fill, has_fill ? dataset->stored.size : 0});
    for (int axis = 0; axis < dataset->rank; axis++) {
        wire_put(&scan->out, uint32_t, chunk ? (uint32_t)chunk[axis] : 1);
    }
}

static const char *put_unwritten(Scan *scan, const Dataset *dataset) {
    if (!is_ever_filled(dataset)) {
        return never_written;
    }
    if (!scan_spend(&scan->unwritten_bytes, dataset->bytes)) {
        return unwritten;
    }
    put_chunked_head(scan, dataset, nullptr);
    wire_put(&scan->out, uint8_t, 0);
    wire_put(&scan->out, uint64_t, 0);
    return nullptr;
}

static const char *put_chunk_places(Scan *scan, const Dataset *dataset, const hsize_t *chunk) {
    ChunkTable table = {dataset->rank,        dataset->sizes,
                        dataset->max_sizes,   chunk,
                        dataset->stored.size, H5Pget_nfilters(dataset->creation) > 0};
    uint64_t count = 1;
    for (int axis = 0; axis < dataset->rank; axis++) {
        count *= chunks_in(dataset->sizes[axis], chunk[axis]);
        table.chunk_bytes *= chunk[axis];
    }
    if (!scan_spend(&scan->chunk_count, count)) {
        return unwritten;
    }
    Arena *scratch = arena_new(scan->arena);
    table.places = NEW_ARRAY(scratch, WireChunk, count);
    bool is_sound = chunk_index_read(&scan->driver, dataset->layout, &table);
    wire_put(&scan->out, uint64_t, count);
    out_bytes(&scan->out, (Str){(const char *)table.places, count * sizeof(WireChunk)});
    arena_free(scratch);
    if (!is_sound) {
        return "the index of its chunks is damaged or cut off";
    }
    if (table.found == 0 && !is_ever_filled(dataset)) {
        return never_written;
    }
    uint64_t unwritten_bytes = dataset->bytes / count * (count - table.found);
    return scan_spend(&scan->unwritten_bytes, unwritten_bytes) ? nullptr : unwritten;
}

// Whether the parent can undo all of the filters; `refusal` is set if libhdf5 cannot either.
static bool put_filters(Scan *scan, const Dataset *dataset, const char **refusal) {
    int count = H5Pget_nfilters(dataset->creation);
    bool all_ours = true;
    wire_put(&scan->out, uint8_t, (uint8_t)count);
    for (int i = 0; i < count; i++) {
        unsigned flags = 0, parameter = 0;
        size_t parameters = 1;
        char name[32] = "";
        H5Z_filter_t id = H5Pget_filter2(dataset->creation, (unsigned)i, &flags, &parameters,
                                         &parameter, sizeof name - 1, name, nullptr);
        wire_put(&scan->out, uint32_t, (uint32_t)id);
        wire_put(&scan->out, uint32_t, parameter);
        if (id == FILTER_DEFLATE || id == FILTER_SHUFFLE || id == FILTER_FLETCHER32 ||
            id == FILTER_LZF) {
            continue;
        }
        all_ours = false;
        if (H5Zfilter_avail(id) <= 0) {
            *refusal = text_format(scan->arena, "it needs the HDF5 plugin for filter %d%s%s", id,
                                   *name ? ", " : "", name);
        }
    }
    return all_ours;
}

static const char *put_chunked(Scan *scan, const Dataset *dataset) {
    hsize_t chunk[H5S_MAX_RANK];
    unsigned options = 0;
    bool is_sound = H5Pget_chunk(dataset->creation, H5S_MAX_RANK, chunk) == dataset->rank &&
                    H5Pget_chunk_opts(dataset->creation, &options) >= 0;
    for (int axis = 0; is_sound && axis < dataset->rank; axis++) {
        is_sound = chunk[axis] > 0;
    }
    if (!is_sound) {
        return "its chunks do not fit its shape";
    }
    size_t start = scan->out.size;
    const char *refusal = nullptr;
    put_chunked_head(scan, dataset, chunk);
    bool has_layout = dataset->layout.size > 0;
    bool is_direct = put_filters(scan, dataset, &refusal) && has_layout &&
                     !dataset->stored.is_irregular &&
                     !(options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
    if (has_layout && !refusal) {
        refusal = put_chunk_places(scan, dataset, chunk);
    }
    if (!is_direct && !refusal && str_starts(dataset->layout, STR("\5"))) {
        return too_new;
    }
    if (!is_direct) {
        scan->out.size = start;
        wire_put(&scan->out, uint8_t, WIRE_INDIRECT);
    }
    return refusal;
}

// One chunk needs no index. Any other in a layout of version 5 is one that libhdf5 would misread.
static bool has_new_index(const Dataset *dataset) {
    hsize_t chunk[H5S_MAX_RANK];
    return str_starts(dataset->layout, STR("\5\2")) &&
           (H5Pget_chunk(dataset->creation, H5S_MAX_RANK, chunk) != dataset->rank ||
            memcmp(chunk, dataset->max_sizes, (size_t)dataset->rank * sizeof *chunk) != 0);
}

// Nothing of a dataset that lies in other files is ever read.
static const char *lies_elsewhere(const Dataset *dataset) {
    return H5Pget_layout(dataset->creation) == H5D_VIRTUAL
               ? "it is a virtual dataset, whose sources are not followed"
           : H5Pget_external_count(dataset->creation) > 0
               ? "its values lie in another file, which is not followed"
               : nullptr;
}

static const char *put_storage(Scan *scan, Dataset *dataset) {
    StoredType stored = dataset->stored;
    if (dataset->rank < 0) {
        return "it has a null dataspace";
    }
    bool is_read_now =
        stored.kind == H5T_STRING || (stored.kind == H5T_REFERENCE && dataset->rank == 0);
    if (!is_read_now && stored.dtype == DTYPE(UNKNOWN) && stored.kind != H5T_OPAQUE) {
        return "its element type is not decoded";
    }
    haddr_t offset = H5Dget_offset(dataset->id);
    if (offset == HADDR_UNDEF) { // copying the creation properties is slow, and seldom needed
        dataset->creation = H5Dget_create_plist(dataset->id);
        const char *elsewhere =
            dataset->creation < 0 ? driver_cause(scan->arena) : lies_elsewhere(dataset);
        if (elsewhere) {
            return elsewhere;
        }
    }
    if (is_read_now) {
        wire_put(&scan->out, uint8_t, WIRE_VALUES);
        return has_new_index(dataset)
                   ? too_new
                   : scan_values(scan, dataset->id, dataset->type, dataset->count);
    }
    H5D_layout_t layout = offset == HADDR_UNDEF ? H5Pget_layout(dataset->creation) : H5D_CONTIGUOUS;
    if (dataset->count > 0 && layout == H5D_CHUNKED) {
        return put_chunked(scan, dataset);
    }
    if (dataset->count > 0 && stored.is_irregular) {
        wire_put(&scan->out, uint8_t, WIRE_INDIRECT);
        return dataset->bytes > scan->job->image.bytes.size ? unwritten : nullptr;
    }
    if (dataset->count == 0 || offset != HADDR_UNDEF) {
        wire_put(&scan->out, uint8_t, WIRE_CONTIGUOUS);
        wire_put(&scan->out, uint64_t, offset);
        return dataset->count > 0 && H5Dget_storage_size(dataset->id) < dataset->bytes
                   ? "its shape needs more bytes than were stored for it"
                   : nullptr;
    }
    return layout == H5D_COMPACT ? put_compact(scan, dataset) : put_unwritten(scan, dataset);
}

static bool put_description(Scan *scan, Dataset *dataset) {
    Out *out = &scan->out;
    StoredType stored = dataset->stored;
    wire_put(out, uint8_t, WIRE_DATASET);
    wire_put(out, uint8_t, dtype_id(stored.dtype));
    wire_put(out, uint8_t, stored.is_irregular ? 0 : (uint8_t)stored.swap_width);
    wire_put(out, uint32_t, (uint32_t)stored.size);
    wire_put(out, uint8_t, dataset->rank < 0 ? WIRE_NO_RANK : (uint8_t)dataset->rank);
    bool overflows = false;
    dataset->count = 1;
    for (int axis = 0; axis < dataset->rank; axis++) {
        wire_put(out, uint64_t, dataset->sizes[axis]);
        overflows |= ckd_mul(&dataset->count, dataset->count, dataset->sizes[axis]);
    }
    return !overflows && !ckd_mul(&dataset->bytes, dataset->count, stored.size);
}

bool scan_plain_dataset(Scan *scan, const Header *header) {
    const StoredType *stored = map_get(&scan->plain_types, header->datatype);
    Cursor layout = {header->layout};
    unsigned version = cursor_u8(&layout);
    if (!stored || header->has_attributes || header->has_external_storage || version < 3 ||
        version > 5 || cursor_u8(&layout) != H5D_CONTIGUOUS) {
        return false;
    }
    uint64_t offset = cursor_address(&layout, &scan->driver);
    uint64_t bytes = cursor_sized(&layout, scan->driver.length_bytes);
    Cursor space = {header->dataspace};
    version = cursor_u8(&space);
    Dataset dataset = {.stored = *stored, .rank = cursor_u8(&space)};
    cursor_take(&space, version == 1 ? 6 : 2);
    space.failed |= version < 1 || version > 2 || dataset.rank > H5S_MAX_RANK;
    for (int axis = 0; !space.failed && axis < dataset.rank; axis++) {
        dataset.sizes[axis] = cursor_sized(&space, scan->driver.length_bytes);
    }
    size_t start = scan->out.size;
    if (layout.failed || space.failed || offset == HADDR_UNDEF ||
        !put_description(scan, &dataset) || dataset.bytes != bytes) {
        scan->out.size = start;
        return false;
    }
    wire_put(&scan->out, uint8_t, WIRE_CONTIGUOUS);
    wire_put(&scan->out, uint64_t, offset);
    return true;
}

static void remember_type(Scan *scan, Str message, StoredType stored) {
    if (message.size > 0 && stored.dtype->block_bytes > 0 && !stored.is_irregular &&
        !map_get(&scan->plain_types, message)) {
        message.data = arena_copy(scan->arena, message.data, message.size, 1);
        map_put(scan->arena, &scan->plain_types, message,
                arena_copy(scan->arena, &stored, 1, sizeof stored));
    }
}

void scan_dataset(Scan *scan, hid_t id, const Header *header) {
    Dataset dataset = {id, H5Dget_type(id), H5Dget_space(id), H5I_INVALID_HID, header->layout};
    dataset.stored = stored_type(dataset.type);
    remember_type(scan, header->datatype, dataset.stored);
    dataset.rank = H5Sget_simple_extent_dims(dataset.space, dataset.sizes, dataset.max_sizes);
    if (dataset.rank == 0 && H5Sget_simple_extent_type(dataset.space) == H5S_NULL) {
        dataset.rank = -1;
    }
    bool fits = put_description(scan, &dataset);
    size_t start = scan->out.size;
    const char *absent = !scan_step(scan) ? FATAL_CAUSE
                         : fits           ? put_storage(scan, &dataset)
                                          : "its shape overflows";
    if (absent) {
        scan->out.size = start;
        wire_note(&scan->out, WIRE_ABSENT, absent);
    }
    if (dataset.creation >= 0) {
        H5Pclose(dataset.creation);
    }
    H5Sclose(dataset.space);
    H5Tclose(dataset.type);
}
