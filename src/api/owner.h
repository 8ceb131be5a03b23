// What an open model knows of its files.
#pragma once

#include "container/disk.h"

struct nnl_owner {
    Arena *arena;
    FileSet *files;
};

static inline FilesState model_files_state(const nnl_model *model) {
    return disk_state(model->owner->files);
}

// Whether the file at `path` is the model's own or one of its side files, under any name.
static inline bool model_uses_file(const nnl_model *model, const char *path) {
    return disk_uses(model->owner->files, path);
}
