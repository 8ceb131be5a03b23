// Tensors whose bytes lie in files beside the model.
#include "format/onnx/onnx.h"
#include "format/shards.h"

typedef struct SideFile {
    const File *file;
    const char *missing; // why there is no file
    ExtentVec extents;
    Map by_offset;
} SideFile;

// A missing file is one warning, on the first of its tensors.
static SideFile *side_file(Onnx *onnx, Str location, TensorDraft *tensor) {
    void **slot = map_slot(onnx->scratch, &onnx->side_files, location);
    SideFile *side = *slot;
    if (!side) {
        Error error;
        side = *slot = NEW(onnx->scratch, SideFile);
        side->file = file_sibling(onnx->file, location, &error);
        if (side->file) {
            vec_push(onnx->scratch, &onnx->side_file_list, side);
        } else {
            side->missing = text_copy(onnx->builder->arena, str(error.message));
            tensor_warn(tensor, NNL_MISSING_DATA, "%s", side->missing);
        }
    }
    if (!side->file) {
        tensor_set_absent(tensor, side->missing);
    }
    return side->file ? side : nullptr;
}

static SideFile *locate(Onnx *onnx, const ExternalPlace *place, Extent *extent) {
    extent->size = UINT64_MAX;
    if (place->location.size == 0 ||
        (place->offset.size > 0 && !str_to_uint(place->offset, &extent->offset)) ||
        (place->length.size > 0 && !str_to_uint(place->length, &extent->size))) {
        tensor_refuse(extent->tensor, NNL_MISMATCH, "its external data has no usable place");
        return nullptr;
    }
    return side_file(onnx, place->location, extent->tensor);
}

static Blob bytes_at(const SideFile *side, Extent extent) {
    return blob_of(
        str_slice(str_slice(side->file->bytes, extent.offset, SIZE_MAX), 0, extent.size));
}

bool onnx_external_bytes(Onnx *onnx, const ExternalPlace *place, TensorDraft *tensor, Blob *out) {
    Extent extent = {tensor};
    const SideFile *side = locate(onnx, place, &extent);
    *out = side ? bytes_at(side, extent) : (Blob){};
    return side != nullptr;
}

void onnx_add_external(Onnx *onnx, const ExternalPlace *place, TensorDraft *tensor) {
    Extent extent = {tensor};
    SideFile *side = locate(onnx, place, &extent);
    if (!side) {
        return;
    }
    uint64_t needed = tensor_byte_size(&tensor->tensor);
    extent.size = needed < extent.size ? needed : extent.size;
    void **slot = map_slot_int(onnx->scratch, &side->by_offset, extent.offset);
    const TensorDraft *twin = *slot;
    if (twin && tensor_byte_size(&twin->tensor) == needed) { // tied weights share their bytes
        tensor_set_data(tensor, bytes_at(side, extent));
        return;
    }
    *slot = tensor;
    vec_push(onnx->scratch, &side->extents, extent);
}

void onnx_attach_external(Onnx *onnx) {
    for (size_t i = 0; i < onnx->side_file_list.count; i++) {
        SideFile *side = onnx->side_file_list.items[i];
        extents_attach(&side->extents, side->file->bytes, false);
    }
}
