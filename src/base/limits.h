// Every limit on input. docs/security.md states them for users.
#pragma once

#define LIMIT_RANK 64
#define LIMIT_DEPTH 256 // nesting of data: JSON, XML, protobuf, pickle, groups, attributes
#define LIMIT_GRAPH_DEPTH 64
#define LIMIT_PATH 4096 // of a side file, and of a group within a tree
#define LIMIT_ARCHIVE_DEPTH 4
#define LIMIT_XML_ATTRIBUTES 4096 // of one tag
#define LIMIT_NODES 5000000
#define LIMIT_VALUES 20000000
#define LIMIT_OPERANDS 50000000
#define LIMIT_TENSORS 5000000
#define LIMIT_GRAPHS 1000000
#define LIMIT_MEMBERS 1000000 // of an archive
#define LIMIT_FILES 50000     // looked at in a folder; a process can map about 65,000
#define LIMIT_FOLDER_DEPTH 32 // deeper files are not listed
#define LIMIT_WARNINGS 1000   // of each kind; the rest are counted
#define LIMIT_JSON_BYTES (512ULL << 20)
#define LIMIT_JSON_OBJECTS 2000000 // json-c takes about 1 kB for each
#define LIMIT_JSON_VALUES 20000000
// Compressed data may unpack to LIMIT_UNPACK_FREE bytes, or to LIMIT_UNPACK_RATIO times its size.
#define LIMIT_UNPACK_FREE (256ULL << 20)
#define LIMIT_UNPACK_RATIO 100
// Of the confined process that reads an HDF5 file. It gets another second for each megabyte.
#define LIMIT_HDF5_SECONDS 10
#define LIMIT_HDF5_MEMORY (1ULL << 30)
#define LIMIT_HDF5_INDEX_BYTES (1ULL << 30)
#define LIMIT_HDF5_VALUE_BYTES (256ULL << 20) // all attributes and strings of one file
#define LIMIT_HDF5_UNWRITTEN_CHUNKS 1000000
#define LIMIT_GGUF_ITEMS 4000000 // in the metadata of one file; arrays past it are shortened
