// Writes tensors as .npy, .npz or .safetensors, as a stream. Stored bits are kept where the target
// has the type; otherwise values are widened without loss.
#pragma once

#include "tensor/progress.h"
#include "tensor/tensor.h"

// One tensor as it will be written.
typedef struct {
    const Tensor *tensor;
    const char *key;
    const DType *dtype;
    Shape shape;
} Export;

typedef struct {
    const char *extension;
    bool holds_one;
    // Changes the export's type and shape, which start as the tensor's, to what the target has.
    // Returns why it cannot hold the tensor at all, or null.
    const char *(*adapt)(Arena *arena, Export *item);
    // A key that the target allows, which is `key` itself if possible. Null if it stores none.
    const char *(*allowed_key)(Arena *arena, const char *key);
    bool (*write)(Arena *arena, const Export *items, size_t count, Out *out, Progress *progress,
                  Error *error);
} ExportTarget;

extern const ExportTarget export_npy, export_npz, export_safetensors;

// By the path's extension, in any case. Null if there is none.
const ExportTarget *export_target_for(const char *path);

// Fills `item` and returns null, or says why the tensor cannot be written.
const char *export_plan(Arena *arena, const ExportTarget *target, const Tensor *tensor,
                        const char *key, Export *item);
// Changes the keys that the target forbids, keeping all distinct.
void export_settle_keys(Arena *arena, const ExportTarget *target, Export *items, size_t count);

// A whole .npy file, made as it is read.
Blob export_npy_blob(Arena *arena, const Export *item);

// For the targets: where the bytes of tensors go, a part at a time.
typedef struct {
    bool (*take)(void *context, Str bytes, Error *error);
    void *context;
    char *scratch;
    Progress *progress;
} ExportSink;
ExportSink export_sink_to(Arena *arena, Out *out, Progress *progress);
[[nodiscard]] bool export_pour(const ExportSink *sink, const Export *item, Blob blob, Error *error);
