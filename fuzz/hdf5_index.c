// Prints the index that the confined child makes of the HDF5 file on standard input, for seeds.
#include "base/limits.h"
#include "base/out.h"
#include "container/hdf5/child.h"

static bool print_index(void *arena, Error *error) {
    Out file = out_to_memory(arena);
    char part[4096];
    for (size_t size; (size = fread(part, 1, sizeof part, stdin)) > 0;) {
        out_bytes(&file, (Str){part, size});
    }
    SandboxJob job = {child_scan, &(ScanJob){{out_str(&file)}}, LIMIT_HDF5_MEMORY,
                      LIMIT_HDF5_INDEX_BYTES, LIMIT_HDF5_SECONDS};
    SandboxResult result;
    return sandbox_run(arena, &job, &result, error) &&
           fwrite(result.output.data, 1, result.output.size, stdout) == result.output.size;
}

int main(void) {
    Arena *arena = arena_new(nullptr);
    Error error = {"cannot write"};
    bool done = arena && guard_run(print_index, arena, &error);
    arena_free(arena);
    if (!done) {
        fprintf(stderr, "%s\n", error.message);
    }
    return !done;
}
