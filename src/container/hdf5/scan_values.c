// Values that the child reads outright: attributes, strings and references.
#include "container/hdf5/scan.h"

#include <stdckdint.h>
#include <stdlib.h>

#define MAX_UNREADABLE_ATTRIBUTES 16 // of one object

static bool read_all(hid_t object, hid_t type, void *out) {
    return (H5Iget_type(object) == H5I_ATTR
                ? H5Aread(object, type, out)
                : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out)) >= 0;
}

static void put_head(Out *out, WireValues kind, uint64_t count) {
    wire_put(out, uint8_t, kind);
    wire_put(out, uint32_t, (uint32_t)count);
}

static void put_fixed_strings(Out *out, hid_t type, const char *items, size_t size, size_t count) {
    char padding = H5Tget_strpad(type) == H5T_STR_SPACEPAD ? ' ' : '\0';
    bool is_terminated = H5Tget_strpad(type) == H5T_STR_NULLTERM;
    for (size_t i = 0; i < count; i++) {
        Str item = {items + i * size, is_terminated ? strnlen(items + i * size, size) : size};
        while (item.size > 0 && item.data[item.size - 1] == padding) {
            item.size--;
        }
        wire_text(out, item);
    }
}

// Many items may point to one long string, so these are counted as they come.
static bool put_variable_strings(Scan *scan, char **items, size_t count) {
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        Str item = str(items[i]);
        fits = fits && scan_spend(&scan->value_bytes, item.size);
        wire_text(&scan->out, fits ? item : STR(""));
        H5free_memory(items[i]);
    }
    return fits;
}

// How numbers and references go into the index, and the type of 8 bytes to read them as.
static WireValues word_kind(hid_t type, StoredType stored, hid_t *as) {
    if (stored.kind == H5T_REFERENCE && H5Tequal(type, H5T_STD_REF_OBJ) > 0) {
        *as = H5T_STD_REF_OBJ;
        return WIRE_ADDRESSES;
    }
    if (stored.kind == H5T_FLOAT) {
        *as = H5T_NATIVE_DOUBLE;
        return stored.size <= 4 ? WIRE_FLOATS : WIRE_DOUBLES;
    }
    if (stored.kind == H5T_BITFIELD) {
        *as = H5T_NATIVE_B64;
        return WIRE_UINTS;
    }
    DTypeClass kind = dtype_class(stored.dtype);
    *as = kind == CLASS_UINT ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
    return kind == CLASS_BOOL   ? WIRE_BOOLS
           : kind == CLASS_INT  ? WIRE_INTS
           : kind == CLASS_UINT ? WIRE_UINTS
                                : WIRE_NOTHING;
}

const char *scan_values(Scan *scan, hid_t object, hid_t type, uint64_t count) {
    static const char too_much[] = "the file's strings and attributes pass the limit of 256 MiB";
    StoredType stored = stored_type(type);
    hid_t as = type;
    // Opaque bytes are how h5py stores a string with zero bytes in it.
    bool is_text = stored.kind == H5T_STRING || stored.kind == H5T_OPAQUE;
    WireValues kind = is_text ? WIRE_TEXTS : word_kind(type, stored, &as);
    if (kind == WIRE_NOTHING || count == 0) {
        put_head(&scan->out, kind, 0);
        return nullptr;
    }
    size_t size = is_text ? stored.size : 8;
    uint64_t bytes = 0;
    if (ckd_mul(&bytes, count, size + 8) || !scan_spend(&scan->value_bytes, bytes)) {
        return too_much;
    }
    if (bytes > 4096) {
        sandbox_progress(bytes * 4);
    }
    void *items = calloc(count, size);
    size_t start = scan->out.size;
    const char *cause = nullptr;
    put_head(&scan->out, kind, count);
    if (!items || !read_all(object, as, items)) {
        cause = driver_cause(scan->arena);
    } else if (stored.kind != H5T_STRING) {
        for (size_t i = 0; is_text && i < count; i++) {
            wire_text(&scan->out, (Str){(char *)items + i * size, size});
        }
        out_bytes(&scan->out, (Str){items, is_text ? 0 : count * size});
    } else if (H5Tis_variable_str(type) > 0) {
        cause = put_variable_strings(scan, items, count) ? nullptr : too_much;
    } else {
        put_fixed_strings(&scan->out, type, items, size, count);
    }
    free(items);
    scan->out.size = cause ? start : scan->out.size;
    return cause;
}

static const char *put_attribute(Scan *scan, hid_t object, const char *name) {
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    if (attribute < 0) {
        return driver_cause(scan->arena);
    }
    hid_t type = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    size_t start = scan->out.size;
    wire_note(&scan->out, WIRE_ATTRIBUTE, name);
    wire_put(&scan->out, uint8_t, H5Sget_simple_extent_type(space) == H5S_SIMPLE);
    const char *cause = scan_values(scan, attribute, type, (uint64_t)count);
    scan->out.size = cause ? start : scan->out.size;
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return cause;
}

static herr_t on_attribute(hid_t object, const char *name, const H5A_info_t *info, void *context) {
    (void)info;
    Scan *scan = context;
    scan->attribute_count++;
    const char *cause = scan_step(scan) ? put_attribute(scan, object, name) : FATAL_CAUSE;
    if (cause) {
        wire_note(&scan->out, WIRE_FAULT,
                  text_format(scan->arena, "attribute '%.200s' cannot be read: %s", name, cause));
    }
    return 0;
}

// Sorting them by name fails whole if one is unreadable. In stored order, those of a large set can
// still be taken one by one.
static const char *put_attributes(Scan *scan, hid_t object) {
    size_t start = scan->out.size;
    if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, on_attribute, scan) >= 0) {
        return nullptr;
    }
    const char *cause = driver_cause(scan->arena);
    scan->out.size = start;
    hsize_t next = 0;
    for (int failures = 0; failures < MAX_UNREADABLE_ATTRIBUTES; failures++) {
        scan->attribute_count = 0;
        if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, &(hsize_t){next}, on_attribute,
                        scan) >= 0) {
            break;
        }
        next += scan->attribute_count + 1;
    }
    return cause;
}

void scan_attributes(Scan *scan, hid_t object) {
    const char *cause = scan_step(scan) ? put_attributes(scan, object) : FATAL_CAUSE;
    if (cause) {
        wire_note(&scan->out, WIRE_FAULT,
                  text_format(scan->arena, "not all of its attributes can be read: %s", cause));
    }
}
