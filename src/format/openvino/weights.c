// Tensors, as ranges of the .bin file.
#include <inttypes.h>

#include "base/cursor.h"
#include "format/openvino/ir.h"

// The first releases that put the first element of a byte in its lowest bits.
#define LOW_FIRST_4_BITS 202302
#define LOW_FIRST_2_BITS 202503

typedef struct {
    TensorDraft *tensor;
    int64_t offset, size; // negative if the file gives no usable number
} Stored;

void ir_open_weights(Ir *ir, File *xml) {
    Error error;
    File *bin = file_companion(xml, ".bin", &error);
    if (!bin) {
        ir->no_weights = text_copy(ir->builder->arena, str(error.message));
    } else if (bin->bytes.data == xml->bytes.data) {
        ir->no_weights = "the graph's file has the name that its weights should have";
    } else {
        ir->weights = bin;
    }
}

// A count, that many offsets and one more, then the bytes that they point into.
static void attach_strings(Ir *ir, TensorDraft *tensor, Str bytes) {
    Cursor cursor = {bytes};
    uint32_t count = cursor_u32(&cursor);
    Cursor offsets = {cursor_take_items(&cursor, (uint64_t)count + (count > 0), sizeof(uint32_t))};
    Str text = cursor_take(&cursor, cursor_left(&cursor));
    // Ranges may overlap, and each one is copied.
    ir->string_bytes += bytes.size;
    bool sound = !cursor.failed && ir->string_bytes / 4 <= ir->weights->bytes.size;
    const char **strings = NEW_ARRAY(ir->builder->arena, const char *, sound ? count : 0);
    uint32_t begin = cursor_u32(&offsets);
    for (uint32_t i = 0; sound && i < count; i++) {
        uint32_t end = cursor_u32(&offsets);
        sound = begin <= end && end <= text.size;
        strings[i] = text_copy(ir->builder->arena, str_slice(text, begin, end));
        begin = end;
    }
    if (sound) {
        tensor_set_strings(tensor, strings, count);
    } else {
        tensor_refuse(tensor, NNL_MISMATCH, "its table of strings is damaged");
    }
}

static void attach(Ir *ir, const Stored *stored) {
    TensorDraft *tensor = stored->tensor;
    if (stored->offset < 0 || stored->size < 0) {
        tensor_refuse(tensor, NNL_MISSING_DATA, "it has no offset and size in the .bin file");
        return;
    }
    if (shape_count(tensor->tensor.shape) == 0 && tensor->tensor.dtype->block_bytes > 0) {
        tensor_set_data(tensor, blob_of(STR("")));
        return;
    }
    if (!ir->weights) {
        tensor_set_absent(tensor, ir->no_weights);
        if (!ir->weights_were_missed) {
            builder_warn(ir->builder, NNL_MISSING_DATA, "%s, so the weights have no values",
                         ir->no_weights);
        }
        ir->weights_were_missed = true;
        return;
    }
    uint64_t end = (uint64_t)stored->offset + (uint64_t)stored->size;
    Str bytes = str_slice(ir->weights->bytes, (size_t)stored->offset, end);
    uint64_t needed = 0;
    if (bytes.size < (uint64_t)stored->size &&
        (!dtype_byte_size(tensor->tensor.dtype, tensor->tensor.count, &needed) || needed == 0 ||
         bytes.size < needed)) {
        tensor_refuse(tensor, NNL_MISSING_DATA,
                      "bytes %" PRId64 " to %" PRIu64 " are past the end of %.*s, which has %zu",
                      stored->offset, end, STR_ARG(file_base_name(ir->weights)),
                      ir->weights->bytes.size);
    } else if (tensor->tensor.dtype == DTYPE(STRING)) {
        attach_strings(ir, tensor, bytes);
    } else {
        tensor_set_data(tensor, blob_of(bytes));
    }
}

// Writers store equal constants once, and every layer that has one points at the same bytes.
TensorDraft *ir_tensor(Ir *ir, Str name, const DType *dtype, Shape shape,
                       const XmlElement *element) {
    Stored stored = {nullptr, xml_int(element, "offset", -1), xml_int(element, "size", -1)};
    uint64_t key = hash_mix((uint64_t)stored.offset, dtype_id(dtype));
    for (int axis = 0; axis < shape.rank; axis++) {
        key = hash_mix(key, (uint64_t)shape.dims[axis].size);
    }
    void **slot = map_slot_int(ir->scratch, &ir->tensors, key);
    const Stored *known = *slot;
    if (known && stored.offset >= 0 && known->offset == stored.offset &&
        known->size == stored.size && known->tensor->tensor.dtype == dtype &&
        shape_equal(known->tensor->tensor.shape, shape)) {
        return known->tensor;
    }
    stored.tensor = builder_tensor(ir->builder, name, dtype, shape);
    stored.tensor->tensor.role = NNL_CONSTANT;
    *slot = arena_copy(ir->scratch, &stored, 1, sizeof stored);
    attach(ir, &stored);
    return stored.tensor;
}

// How many bits the elements have if the first one is in the highest bits of its byte, else 0.
static unsigned high_first_bits(const Ir *ir, const DType *dtype, int64_t release) {
    if (dtype == DTYPE(UINT1)) {
        return ir_is_legacy(ir) ? 0 : 1;
    }
    if (dtype == DTYPE(UINT2)) {
        return release > 0 && release < LOW_FIRST_2_BITS ? 2 : 0;
    }
    bool is_nibble = dtype == DTYPE(UINT4) || dtype == DTYPE(INT4);
    return is_nibble && release > 0 && release < LOW_FIRST_4_BITS ? 4 : 0;
}

void ir_order_packed_weights(Ir *ir) {
    int64_t release = ir_writer_release(ir);
    for (size_t i = 0; i < ir->builder->tensors.count; i++) {
        TensorDraft *draft = ir->builder->tensors.items[i];
        unsigned bits = high_first_bits(ir, draft->tensor.dtype, release);
        if (bits > 0 && draft->tensor.storage) {
            tensor_set_data(
                draft, blob_reverse_packing(ir->builder->arena, draft->tensor.storage->blob, bits));
        }
    }
}
