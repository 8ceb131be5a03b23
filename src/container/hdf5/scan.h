// What the parts of the child's scan share.
#pragma once

#include "base/map.h"
#include "container/hdf5/child.h"
#include "container/hdf5/header.h"
#include "tensor/dtype.h"

typedef struct {
    const ScanJob *job;
    Sandbox *sandbox;
    Arena *arena;
    Driver driver;
    hid_t file;
    Out out;
    size_t fatal_steps_passed;
    VEC(haddr_t) pending;
    Map met;
    Map plain_types;                    // from datatype messages to their StoredType
    size_t link_count, attribute_count; // of the present object, so far
    // What is left of the file's allowances for work that its size does not bound.
    uint64_t value_bytes, chunk_count, unwritten_bytes;
} Scan;

#define FATAL_CAUSE "it is so damaged that it stops the HDF5 library"

// Begins a step. False if it has to be left out.
bool scan_step(Scan *scan);

// Takes `amount` from an allowance, if there is that much.
static inline bool scan_spend(uint64_t *allowance, uint64_t amount) {
    return amount <= *allowance && (*allowance -= amount, true);
}

// ---- scan_type.c ----

typedef struct {
    H5T_class_t kind;
    const DType *dtype;
    size_t size;       // of an element, as stored
    size_t swap_width; // of a big-endian number; else 0
    bool is_irregular; // bits lie otherwise than in `dtype`, so libhdf5 must convert them
} StoredType;

StoredType stored_type(hid_t type);
// The type to read as: its own, unless that is irregular.
hid_t readable_type(hid_t type, StoredType stored);

// ---- scan_values.c ----

void scan_attributes(Scan *scan, hid_t object);
// Writes `values` for an attribute or dataset. Else writes nothing, and gives the cause.
const char *scan_values(Scan *scan, hid_t object, hid_t type, uint64_t count);

// ---- scan_dataset.c ----

void scan_dataset(Scan *scan, hid_t id, const Header *header);
// The same without libhdf5, which takes ten times as long, if the dataset is contiguous, has no
// attributes and is of a type that libhdf5 has described before. Else false.
bool scan_plain_dataset(Scan *scan, const Header *header);
