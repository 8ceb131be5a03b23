#include <stdlib.h>

#include "fuzz.h"

typedef struct {
    void (*work)(Arena *arena, Str input);
    Arena *arena;
    Str input;
} Run;

static const struct {
    const char *name;
    void (*work)(Arena *arena, Str input);
} targets[] = {{"protobuf", fuzz_protobuf}, {"protobuf_text", fuzz_protobuf_text},
               {"pickle", fuzz_pickle},     {"npy", fuzz_npy},
               {"query", fuzz_query},       {"model", fuzz_model}};

static bool guarded(void *context, Error *error) {
    (void)error;
    const Run *run = context;
    Str own = {arena_copy(run->arena, run->input.data, run->input.size, 1), run->input.size};
    run->work(run->arena, own);
    return true;
}

bool fuzz_run(const char *target, Str input) {
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, target) == 0) {
            Run run = {targets[i].work, arena_new(nullptr), input};
            Error error;
            // A limit may refuse an input, but one this small never needs all memory.
            EXPECT(guard_run(guarded, &run, &error) || !strstr(error.message, "out of memory"));
            arena_free(run.arena);
            return true;
        }
    }
    return false;
}

void fuzz_broken(const char *promise, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

void fuzz_touch(Str bytes) {
    const volatile char *data = bytes.data;
    if (bytes.size > 0) {
        (void)data[0];
        (void)data[bytes.size - 1];
    }
}

void fuzz_touch_blob(const Blob *blob) {
    char part[256];
    size_t size = blob->size < sizeof part ? blob->size : sizeof part;
    if (size > 0 && blob_read(blob, 0, size, part, nullptr)) {
        (void)!blob_read(blob, blob->size - size, size, part, nullptr);
    }
}

const Model *fuzz_fixture(const char *format) {
    static const char *const paths[] = {
        FIXTURES "/keras/cnn.h5",     FIXTURES "/openvino/loop.xml", FIXTURES "/onnx/cnn.onnx",
        FIXTURES "/cntk/convnet.dnn", FIXTURES "/uff/convnet.uff",   FIXTURES "/gguf/blocks.gguf",
        FIXTURES "/numpy/state5.pkl", FIXTURES "/hickle/state.hkl",  FIXTURES "/safetensors"};
    static const Model *models[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        models[i] = models[i] ? models[i] : nnl_open(paths[i], nullptr);
        EXPECT(models[i]);
        if (strcmp(models[i]->format, format) == 0) {
            return models[i];
        }
    }
    return models[0];
}
