// The child's walk over the objects of a file, depth first and in the order that they lie in it.
#include "container/hdf5/scan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"

#define FLUSH_BYTES 65536
// Objects are visited once, so a small cache is the fastest. A large group's index is not.
#define SMALL_CACHE ((size_t)256 << 10)
#define LARGE_CACHE ((size_t)64 << 20)
#define LARGE_GROUP 1000

bool scan_step(Scan *scan) {
    const IndexVec *fatal = &scan->job->fatal_steps;
    uint32_t step = sandbox_step(scan->sandbox, 0);
    bool is_fatal =
        scan->fatal_steps_passed < fatal->count && fatal->items[scan->fatal_steps_passed] == step;
    scan->fatal_steps_passed += is_fatal;
    return !is_fatal;
}

static void meet(Scan *scan, haddr_t address) {
    void **slot = map_slot_int(scan->arena, &scan->met, address);
    if (!*slot) {
        *slot = scan;
        vec_push(scan->arena, &scan->pending, address);
    }
}

static herr_t put_link(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    Scan *scan = context;
    Out *out = &scan->out;
    if (++scan->link_count % LARGE_GROUP == 0) {
        sandbox_progress(0);
    }
    if (scan->link_count == LARGE_GROUP) {
        driver_set_cache(scan->file, LARGE_CACHE);
    }
    bool is_hard = link->type == H5L_TYPE_HARD;
    bool is_soft = link->type == H5L_TYPE_SOFT;
    wire_note(out, is_hard ? WIRE_HARD_LINK : is_soft ? WIRE_SOFT_LINK : WIRE_OUTER_LINK, name);
    wire_put(out, int64_t, link->corder_valid ? link->corder : -1);
    if (is_hard) {
        wire_put(out, uint64_t, link->u.address);
        meet(scan, link->u.address);
    } else if (is_soft) {
        char path[LIMIT_PATH] = "";
        H5Lget_val(group, name, path, sizeof path - 1, H5P_DEFAULT);
        wire_text(out, str(path));
    }
    return 0;
}

static int compare_descending(const void *left, const void *right) {
    haddr_t a = *(const haddr_t *)left;
    haddr_t b = *(const haddr_t *)right;
    return (a < b) - (a > b);
}

static void scan_group(Scan *scan, hid_t group) {
    size_t known = scan->pending.count;
    wire_put(&scan->out, uint8_t, WIRE_GROUP);
    scan->link_count = 0;
    const char *cause =
        !scan_step(scan) ? FATAL_CAUSE
        : H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, put_link, scan) < 0
            ? driver_cause(scan->arena)
            : nullptr;
    if (cause) {
        wire_note(&scan->out, WIRE_FAULT,
                  text_format(scan->arena, "not all of its members can be listed: %s", cause));
    }
    qsort(scan->pending.items + known, scan->pending.count - known, sizeof(haddr_t),
          compare_descending);
    if (scan->link_count >= LARGE_GROUP) {
        driver_set_cache(scan->file, SMALL_CACHE);
    }
}

static void put_unreadable(Scan *scan, const char *cause) {
    wire_note(&scan->out, WIRE_ABSENT, text_format(scan->arena, "it cannot be read: %s", cause));
}

static void scan_object(Scan *scan, haddr_t address) {
    wire_put(&scan->out, uint8_t, WIRE_OBJECT);
    wire_put(&scan->out, uint64_t, address);
    if (!scan_step(scan)) {
        put_unreadable(scan, FATAL_CAUSE);
        return;
    }
    Header header;
    bool is_understood = header_read(&scan->driver, address, &header);
    if (is_understood && scan_plain_dataset(scan, &header)) {
        return;
    }
    header_disguise(&scan->driver, scan->arena, &header);
    if (header.disguise_count > 0 && scan->met.count == 1) { // the root was read with the file
        scan->file = driver_reopen(&scan->driver, scan->file);
        driver_set_cache(scan->file, SMALL_CACHE);
    }
    hid_t object = H5Oopen_by_addr(scan->file, address);
    if (object < 0) {
        bool is_cut = address >= scan->job->image.bytes.size;
        put_unreadable(scan,
                       is_cut ? "it lies past the end of the file" : driver_cause(scan->arena));
        return;
    }
    H5I_type_t kind = H5Iget_type(object);
    if (kind == H5I_GROUP) {
        scan_group(scan, object);
    } else if (kind == H5I_DATASET) {
        scan_dataset(scan, object, &header);
    } else {
        wire_put(&scan->out, uint8_t, WIRE_NAMED_TYPE);
    }
    if (header.has_attributes || !is_understood) {
        scan_attributes(scan, object);
    }
    if (scan_step(scan)) {
        H5Oclose(object);
    }
}

static void scan_file(Scan *scan) {
    H5O_info_t root;
    uint64_t size = scan->job->image.bytes.size;
    scan->file = driver_open(&scan->driver, scan->job->image);
    bool is_open = scan->file >= 0 && H5Oget_info2(scan->file, &root, H5O_INFO_BASIC) >= 0;
    const char *cause = is_open ? nullptr : driver_cause(scan->arena);
    if (scan->driver.declared_size > size) {
        cause =
            text_format(scan->arena, "the file is cut off after %" PRIu64 " of %" PRIu64 " bytes",
                        size, scan->driver.declared_size);
    }
    if (cause) {
        wire_note(&scan->out, WIRE_FAULT, cause);
    }
    if (!is_open) {
        return;
    }
    driver_set_cache(scan->file, SMALL_CACHE);
    meet(scan, root.addr);
    while (scan->pending.count > 0) {
        scan_object(scan, scan->pending.items[--scan->pending.count]);
        if (scan->out.size >= FLUSH_BYTES) {
            sandbox_write(out_str(&scan->out));
            scan->out.size = 0;
        }
    }
}

void child_scan(Sandbox *sandbox, Arena *arena, const void *scan_job) {
    const ScanJob *job = scan_job;
    Scan scan = {.job = job,
                 .sandbox = sandbox,
                 .arena = arena,
                 .out = out_to_memory(arena),
                 .value_bytes = LIMIT_HDF5_VALUE_BYTES,
                 .chunk_count = LIMIT_HDF5_UNWRITTEN_CHUNKS + job->image.bytes.size / 8,
                 .unwritten_bytes = LIMIT_UNPACK_FREE + job->image.bytes.size};
    scan_file(&scan);
    wire_put(&scan.out, uint8_t, WIRE_END);
    sandbox_write(out_str(&scan.out));
}
