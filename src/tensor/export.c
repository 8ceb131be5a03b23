#include "tensor/export.h"

#include <errno.h>

#include "base/map.h"
#include "base/number.h"
#include "tensor/decode.h"

#define STEP_BYTES ((size_t)1 << 20)

const ExportTarget *export_target_for(const char *path) {
    const ExportTarget *const targets[] = {&export_npy, &export_npz, &export_safetensors};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (str_is_nocase(str(strrchr(path, '.')), targets[i]->extension)) {
            return targets[i];
        }
    }
    return nullptr;
}

const char *export_plan(Arena *arena, const ExportTarget *target, const Tensor *tensor,
                        const char *key, Export *item) {
    *item = (Export){tensor, key, tensor->dtype, tensor->shape};
    const char *obstacle =
        tensor->dtype == DTYPE(STRING) ? tensor->absent : decode_obstacle(tensor);
    return obstacle ? obstacle : target->adapt(arena, item);
}

void export_settle_keys(Arena *arena, const ExportTarget *target, Export *items, size_t count) {
    Arena *scratch = arena_new(arena);
    Map taken = {};
    for (size_t i = 0; i < count; i++) {
        map_put(scratch, &taken, str(items[i].key), items);
    }
    for (size_t i = 0, number = 2; target->allowed_key && i < count; i++) {
        const char *allowed = target->allowed_key(arena, items[i].key);
        if (allowed != items[i].key) {
            items[i].key = allowed;
            while (map_get(&taken, str(items[i].key))) {
                items[i].key = text_format(arena, "%s#%zu", allowed, number++);
            }
            map_put(scratch, &taken, str(items[i].key), items);
        }
    }
    arena_free(scratch);
}

static bool take_into_out(void *context, Str bytes, Error *error) {
    Out *out = context;
    out_bytes(out, bytes);
    return !out->stream || !ferror(out->stream) || fail(error, "cannot write: %s", strerror(errno));
}

ExportSink export_sink_to(Arena *arena, Out *out, Progress *progress) {
    return (ExportSink){take_into_out, out, NEW_ARRAY(arena, char, STEP_BYTES), progress};
}

bool export_pour(const ExportSink *sink, const Export *item, Blob blob, Error *error) {
    for (uint64_t done = 0; done < blob.size; done += STEP_BYTES) {
        size_t step = min_u64(blob.size - done, STEP_BYTES);
        const char *bytes = blob_view(&blob, done, step, sink->scratch, error);
        if (!bytes) {
            return fail(error, "tensor '%s': %s", item->tensor->name, error->message);
        }
        if (!sink->take(sink->context, (Str){bytes, step}, error) ||
            !progress_advance(sink->progress, step, error)) {
            return false;
        }
    }
    return true;
}
