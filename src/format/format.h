// A format is a probe and a reader, listed in registry.c.
#pragma once

#include "container/file.h"
#include "model/builder.h"

// How sure a probe is. The highest score wins: among formats for a file, and among the files of a
// folder or archive, where a tie between files is an error that names them.
typedef enum {
    SCORE_NONE,
    SCORE_GUESS,   // a container that could hold anything: any HDF5 file, any pickle
    SCORE_PART,    // belongs to another file that describes it: a .bin, a later shard
    SCORE_WEIGHTS, // weights with no graph
    SCORE_INDEX,   // lists the shards of such weights
    SCORE_MODEL    // holds a graph
} Score;

typedef struct {
    const char *id;    // the model's `format`
    const char *title; // the model's `title`, unless the reader sets a more exact one
    // By content, and quick on any other file. A broken file of this format should still score,
    // so that the reader says what is wrong with it.
    Score (*probe)(File *file);
    // Fails only if nothing can be shown. The caller puts the file's path before the message.
    bool (*read)(File *file, Builder *builder, Error *error);
} Format;

// Reads the model that the file is, or holds as an archive. For readers too, when their file wraps
// another. The message of a failure starts with the path.
[[nodiscard]] bool format_read_file(File *file, Builder *builder, Error *error);
[[nodiscard]] bool format_read_folder(Folder *folder, Builder *builder, Error *error);
