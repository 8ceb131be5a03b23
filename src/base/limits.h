// Every limit on input. docs/security.md states them for users.
#pragma once

#include <stdint.h>

// For a message: "the limit of 256".
#define THE_LIMIT_OF(limit) "the limit of " LIMIT_AS_TEXT(limit)
#define LIMIT_AS_TEXT(number) #number

#define LIMIT_RANK 64
#define LIMIT_DEPTH 256 // nesting of data: JSON, XML, protobuf, pickle, groups, attributes
#define LIMIT_GRAPH_DEPTH 64
#define LIMIT_PATH 4096 // of a side file, and of a group within a tree
#define LIMIT_ARCHIVE_DEPTH 4
#define LIMIT_XML_ATTRIBUTES 4096 // of one tag
#define LIMIT_XML_NAMES 50000     // of tags and attributes; libxml2's table stops growing
#define LIMIT_XML_NAMESPACES 256  // declared around one tag; libxml2 searches them in turn
// A model reaches these within a gigabyte.
#define LIMIT_NODES 1200000
#define LIMIT_VALUES 3000000
#define LIMIT_OPERANDS 10000000
#define LIMIT_TENSORS 1200000
#define LIMIT_GRAPHS 1000000
#define LIMIT_MEMBERS 1000000 // of an archive
#define LIMIT_SHARDS 9999     // a file whose name counts more is taken to be alone
#define LIMIT_DAMAGED_MEMBERS 32
#define LIMIT_FILES 50000     // looked at in a folder; a process can map about 65,000
#define LIMIT_FOLDER_DEPTH 32 // deeper files are not listed
#define LIMIT_WARNINGS 1000   // of each kind; the rest are counted
#define LIMIT_JSON_BYTES (512ULL << 20)
#define LIMIT_JSON_OBJECTS 2000000 // json-c takes about 1 kB for each
#define LIMIT_JSON_VALUES 20000000
#define LIMIT_PICKLE_VALUES 5000000
// On each of: what a model's files unpack to, the memory for reading them, its tensors, its text.
#define LIMIT_UNPACK_WORDS "the limit of 256 MiB plus 100 times the stored size"
#define LIMIT_UNPACK_FREE (256ULL << 20)
#define LIMIT_UNPACK_RATIO 100
// Of the confined process that reads an HDF5 file. It gets another second for each megabyte.
#define LIMIT_HDF5_SECONDS 10
#define LIMIT_HDF5_CHILDREN 500 // for one model, with the files that are looked at to find it
#define LIMIT_HDF5_MEMORY (1ULL << 30)
#define LIMIT_HDF5_INDEX_BYTES (1ULL << 30)
#define LIMIT_HDF5_VALUE_BYTES (256ULL << 20) // all attributes and strings of one file
#define LIMIT_HDF5_UNWRITTEN_CHUNKS 1000000
#define LIMIT_GGUF_DEPTH 128
#define LIMIT_GGUF_ITEMS 4000000 // in the metadata of one file; arrays past it are shortened

static inline uint64_t limit_unpacked(uint64_t stored_bytes) {
    return LIMIT_UNPACK_FREE + LIMIT_UNPACK_RATIO * stored_bytes;
}
