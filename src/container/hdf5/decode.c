// The child's decoding of what only libhdf5 can: szip, n-bit, scale-offset and irregular numbers.
#include "base/limits.h"
#include "container/hdf5/boxes.h"
#include "container/hdf5/scan.h"

void child_decode(Sandbox *sandbox, Arena *arena, const void *decode_job) {
    const DecodeJob *job = decode_job;
    Driver driver;
    hid_t dataset = H5Oopen_by_addr(driver_open(&driver, job->image), job->address);
    hid_t type = H5Dget_type(dataset);
    hid_t space = H5Dget_space(dataset);
    StoredType stored = stored_type(type);
    hsize_t extent[H5S_MAX_RANK];
    uint64_t sizes[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(space, extent, nullptr);
    for (int axis = 0; axis < rank; axis++) {
        sizes[axis] = extent[axis];
    }
    sandbox_step(sandbox, LIMIT_UNPACK_FREE); // a chunk may be far larger than the range
    for (uint64_t done = 0; rank >= 0 && done < job->count;) {
        Box box = box_at(sizes, rank, job->first + done, job->count - done);
        hsize_t start[H5S_MAX_RANK];
        for (int axis = 0; axis < rank; axis++) {
            start[axis] = box.start[axis];
            extent[axis] = box.size[axis];
        }
        char *elements = arena_alloc(arena, box.count, stored.size);
        if ((rank > 0 &&
             H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, extent, nullptr) < 0) ||
            H5Dread(dataset, readable_type(type, stored), H5Screate_simple(rank, extent, nullptr),
                    space, H5P_DEFAULT, elements) < 0) {
            return;
        }
        sandbox_write((Str){elements, box.count * stored.size});
        done += box.count;
    }
}
