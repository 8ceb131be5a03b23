#include "server/upload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void upload_end(void *resource) {
    const Upload *upload = resource;
    if (upload->descriptor >= 0) {
        close(upload->descriptor);
    }
}

Upload *upload_begin(Arena *arena, uint64_t size, Error *error) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *path = (char *)text_format(arena, "%s/nnlens-XXXXXX", folder);
    Upload *upload = NEW(arena, Upload);
    upload->descriptor = mkostemp(path, O_CLOEXEC);
    arena_defer(arena, upload_end, upload);
    struct statvfs disk;
    if (upload->descriptor < 0 || unlink(path) != 0 || fstatvfs(upload->descriptor, &disk) != 0) {
        error_set(error, "cannot keep a copy in %s: %s", folder, strerror(errno));
        return nullptr;
    }
    // A viewer should not be what fills a disk.
    if (size > disk.f_bavail * disk.f_frsize / 2) {
        error_set(error, "no room for a copy in %s: give its path to nnlens instead", folder);
        return nullptr;
    }
    return upload;
}

bool upload_append(Upload *upload, Str bytes, Error *error) {
    while (bytes.size > 0) {
        ssize_t written = write(upload->descriptor, bytes.data, bytes.size);
        if (written < 0) {
            return fail(error, "cannot keep a copy: %s", strerror(errno));
        }
        bytes = str_slice(bytes, written, bytes.size);
    }
    return true;
}
