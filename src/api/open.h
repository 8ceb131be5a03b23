// Opening a model from any source of files, under the same limits.
#pragma once

#include "container/file.h"
#include "model/builder.h"

typedef struct ModelSource ModelSource;
struct ModelSource {
    const char *path;
    // Adds files to the set, and has a format read them.
    bool (*read)(const ModelSource *source, FileSet *files, Builder *builder, Error *error);
    const void *context;
};

// As nnl_open.
const Model *model_open(const ModelSource *source, Error *error);
