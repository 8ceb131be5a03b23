#include "container/hdf5/driver.h"

#include <errno.h>
#include <limits.h>
#include <lzf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Touching a byte of a mapped file can make this much of it resident.
#define BLOCK_BYTES ((uint64_t)2 << 20)

typedef struct {
    H5FD_t base;
    Driver *driver;
} Handle;

static Driver *driver_of(const H5FD_t *file) {
    return ((const Handle *)file)->driver;
}

static H5FD_t *on_open(const char *name, unsigned flags, hid_t access, haddr_t max_address) {
    (void)name, (void)flags, (void)max_address;
    Driver *driver = *(Driver *const *)H5Pget_driver_info(access);
    // A second file would be the source of a virtual dataset.
    Handle *handle = driver->is_open ? nullptr : calloc(1, sizeof *handle);
    if (!handle) {
        return nullptr;
    }
    driver->is_open = true;
    handle->driver = driver;
    return &handle->base;
}

static herr_t on_close(H5FD_t *file) {
    free(file);
    return 0;
}

// The two ends are exchanged. The library then takes a cut-off file for a whole one and refuses
// only what lies past the cut, and it reads all of a file whose writer never updated the
// superblock.
static haddr_t on_get_allocated_end(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return driver_of(file)->image.bytes.size;
}

static haddr_t on_get_file_end(const H5FD_t *file, H5FD_mem_t type) {
    (void)file, (void)type;
    return INT64_MAX;
}

static herr_t on_set_allocated_end(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
    (void)type;
    driver_of(file)->declared_size = end;
    return 0;
}

// Structure is strewn between the weights, which would otherwise all become resident.
static void limit_resident_pages(Driver *driver, uintptr_t block) {
    uintptr_t *resident = driver->resident;
    size_t at = 0;
    while (at < DRIVER_RESIDENT_BLOCKS - 1 && resident[at] != block) {
        at++;
    }
    if (resident[at] != block && resident[at] != 0) {
        Str bytes = driver->image.bytes;
        size_t lead = (uintptr_t)bytes.data % (size_t)sysconf(_SC_PAGESIZE);
        Str pages = {bytes.data - lead, bytes.size + lead};
        uintptr_t start = (uintptr_t)pages.data;
        pages = str_slice(pages, resident[at] > start ? resident[at] - start : 0,
                          resident[at] + BLOCK_BYTES - start);
        madvise((void *)pages.data, pages.size, MADV_DONTNEED);
    }
    memmove(resident + 1, resident, at * sizeof *resident);
    resident[0] = block;
}

Str driver_view(Driver *driver, uint64_t address) {
    Str bytes = str_slice(driver->image.bytes, address, SIZE_MAX);
    if (driver->image.is_mapped && bytes.size > 0) {
        limit_resident_pages(driver, (uintptr_t)bytes.data / BLOCK_BYTES * BLOCK_BYTES);
    }
    return bytes;
}

static herr_t on_read(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address, size_t size,
                      void *out) {
    (void)type, (void)transfer;
    Driver *driver = driver_of(file);
    Str bytes = driver_view(driver, address);
    if (size > bytes.size) {
        return -1;
    }
    memcpy(out, bytes.data, size);
    for (const Patch *patch = driver->patches; patch < driver->patches + driver->patch_count;
         patch++) {
        uint64_t begin = address > patch->address ? address : patch->address;
        if (begin < address + size) {
            Str part =
                str_slice(patch->bytes, begin - patch->address, address + size - patch->address);
            memcpy((char *)out + (begin - address), part.data, part.size);
        }
    }
    return 0;
}

static herr_t on_write(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address, size_t size,
                       const void *data) {
    (void)file, (void)type, (void)transfer, (void)address, (void)size, (void)data;
    return -1;
}

// h5py's filter, for the strings and the rare chunks that libhdf5 reads itself.
static size_t undo_lzf(unsigned flags, size_t parameter_count, const unsigned *parameters,
                       size_t size, size_t *room, void **buffer) {
    (void)flags, (void)parameter_count, (void)parameters;
    for (size_t trial = 4 * size; trial > 0 && trial <= UINT_MAX; trial *= 2) {
        void *unpacked = H5allocate_memory(trial, false);
        errno = 0;
        size_t got =
            unpacked ? lzf_decompress(*buffer, (unsigned)size, unpacked, (unsigned)trial) : 0;
        if (got > 0) {
            H5free_memory(*buffer);
            *buffer = unpacked;
            *room = trial;
            return got;
        }
        bool needs_more = errno == E2BIG;
        H5free_memory(unpacked);
        if (!needs_more) {
            break;
        }
    }
    return 0;
}

hid_t driver_open(Driver *driver, Hdf5Image image) {
    static const H5FD_class_t methods = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = 511,
#endif
        .name = "nnlens",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof(Driver *),
        .open = on_open,
        .close = on_close,
        .get_eoa = on_get_allocated_end,
        .set_eoa = on_set_allocated_end,
        .get_eof = on_get_file_end,
        .read = on_read,
        .write = on_write,
        .fl_map = H5FD_FLMAP_DICHOTOMY};
    *driver = (Driver){.image = image};
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, FILTER_LZF, .decoder_present = true,
                                .name = "lzf", .filter = undo_lzf});
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_driver(access, H5FDregister(&methods), &driver);
    H5Pset_file_locking(access, false, true);
    hid_t file = H5Fopen("image", H5F_ACC_RDONLY, access);
    if (file >= 0) {
        H5Pget_sizes(H5Fget_create_plist(file), &driver->address_bytes, &driver->length_bytes);
        haddr_t address = HADDR_UNDEF;
        H5Fget_mdc_image_info(file, &address, &(hsize_t){0});
        driver->has_cache_image = address != HADDR_UNDEF;
    }
    return file;
}

hid_t driver_reopen(Driver *driver, hid_t file) {
    hid_t access = H5Fget_access_plist(file);
    driver->is_open = false;
    H5Pset_driver(access, H5Pget_driver(access), &driver);
    return H5Fopen("image", H5F_ACC_RDONLY, access);
}

void driver_set_cache(hid_t file, size_t bytes) {
    H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Fget_mdc_config(file, &config);
    config.set_initial_size = true;
    config.initial_size = config.min_size = config.max_size = bytes;
    config.incr_mode = H5C_incr__off;
    config.flash_incr_mode = H5C_flash_incr__off;
    config.decr_mode = H5C_decr__off;
    H5Fset_mdc_config(file, &config);
}

static herr_t take_cause(unsigned depth, const H5E_error2_t *entry, void *out) {
    if (depth == 0) {
        out_text(out, entry->desc);
    }
    return 0;
}

const char *driver_cause(Arena *arena) {
    Out cause = out_to_memory(arena);
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_cause, &cause);
    bool is_past_end = str_starts(out_str(&cause), STR("addr overflow")) ||
                       str_contains(out_str(&cause), STR("exceeds EOA")) ||
                       str_contains(out_str(&cause), STR("past end of allocation"));
    if (str_ends(out_str(&cause), STR("driver should be used"))) {
        return "it is only one part of a family or split file: join the parts first";
    }
    return is_past_end  ? "it lies past the end of the file"
           : cause.size ? out_terminated(&cause)
                        : "it is damaged";
}
