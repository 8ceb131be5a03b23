// Has a confined child index a file, and another one go round whatever that died in.
#include "container/folder.h"
#include "container/hdf5/child.h"
#include "container/hdf5/index.h"

#define SIGNATURE STR("\x89HDF\r\n\x1a\n")
#define FIRST_USER_BLOCK 512
#define LAST_USER_BLOCK ((size_t)64 << 20) // each place tried is a seek in files of any format
#define MAX_CRASHES 12
#define CRASHES_PER_HANG 4 // which takes longer to find
#define CHILDREN_PER_HANG 100
#define BYTES_PER_SECOND ((uint64_t)1 << 20)

// From the signature on; empty if there is none.
static Str after_user_block(Str bytes) {
    for (size_t at = 0; at < bytes.size && at <= LAST_USER_BLOCK;
         at = at ? at * 2 : FIRST_USER_BLOCK) {
        Str rest = str_slice(bytes, at, bytes.size);
        if (str_starts(rest, SIGNATURE)) {
            return rest;
        }
    }
    return STR("");
}

bool hdf5_sniff(Str bytes) {
    return after_user_block(bytes).size > 0;
}

static const void *parse(File *file, Error *error) {
    ScanJob scan = {{after_user_block(file->bytes), file_is_mapped(file)}};
    uint64_t size = scan.image.bytes.size;
    if (size == 0) {
        error_set(error, "not an HDF5 file");
        return nullptr;
    }
    SandboxJob job = {child_scan, &scan, LIMIT_HDF5_MEMORY, LIMIT_HDF5_INDEX_BYTES,
                      (unsigned)(LIMIT_HDF5_SECONDS + size / BYTES_PER_SECOND)};
    for (unsigned crashes = 0; crashes < MAX_CRASHES;) {
        SandboxResult result;
        if (file->set->hdf5_children++ >= LIMIT_HDF5_CHILDREN) {
            bail("it holds more than the limit of %d HDF5 files, or several damaged ones: open one "
                 "of them",
                 LIMIT_HDF5_CHILDREN);
        }
        if (!sandbox_run(file->arena, &job, &result, error)) {
            return nullptr;
        }
        if (result.end == SANDBOX_DONE) {
            return hdf5_index_parse(file->arena, file->set->reading, result.output, scan.image,
                                    error);
        }
        crashes += result.end == SANDBOX_HUNG ? CRASHES_PER_HANG : 1;
        file->set->hdf5_children += result.end == SANDBOX_HUNG ? CHILDREN_PER_HANG : 0;
        IndexVec *fatal = &scan.fatal_steps;
        if (result.step > (fatal->count ? fatal->items[fatal->count - 1] : 0)) {
            vec_push(file->arena, fatal, result.step);
        }
    }
    error_set(error,
              "damaged HDF5 file: it stops the HDF5 library, or takes it past the limit of %u "
              "seconds or of %llu GiB",
              job.cpu_seconds, LIMIT_HDF5_MEMORY >> 30);
    return nullptr;
}

const Hdf5Node *hdf5_of(File *file, Error *error) {
    return file_parsed(file, parse, error);
}
