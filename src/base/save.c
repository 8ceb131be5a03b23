#include "base/save.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct Save {
    const char *path;      // as given
    const char *target;    // where that leads
    const char *temporary; // null when there is none to remove
    FILE *stream;
    Out out;
};

static void discard(void *resource) {
    Save *save = resource;
    if (save->stream) {
        fclose(save->stream);
    }
    if (save->temporary) {
        unlink(save->temporary);
    }
}

static bool cannot_write(const Save *save, Error *error) {
    return fail(error, "%s: cannot write: %s", save->path, strerror(errno));
}

static FILE *open_temporary(Arena *arena, Save *save) {
    char resolved[PATH_MAX];
    bool resolves = realpath(save->path, resolved);
    save->target = resolves ? arena_copy(arena, resolved, strlen(resolved) + 1, 1) : save->path;
    unsigned salt;
    if (getrandom(&salt, sizeof salt, 0) < 0) {
        return nullptr;
    }
    size_t folder = strlen(save->target) - str_after_last(str(save->target), '/').size;
    Out name = out_to_memory(arena);
    out_format(&name, "%.*s.nnlens-%08x", (int)folder, save->target, salt);
    const char *temporary = out_terminated(&name);
    FILE *stream = fopen(temporary, "wbxe");
    save->temporary = stream ? temporary : nullptr;
    return stream;
}

Save *save_begin(Arena *arena, const char *path, Error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    Save *save = NEW(arena, Save);
    save->path = path;
    arena_defer(arena, discard, save);
    if (exists && !S_ISREG(old.st_mode)) {
        save->stream = fopen(path, "wbe"); // a pipe or a device must not be replaced
    } else if (!exists || access(path, W_OK) == 0) {
        save->stream = open_temporary(arena, save);
    }
    if (!save->stream ||
        (exists && save->temporary && fchmod(fileno(save->stream), old.st_mode & 0777) != 0)) {
        cannot_write(save, error);
        return nullptr;
    }
    save->out = out_to_stream(arena, save->stream);
    return save;
}

Out *save_out(Save *save) {
    return &save->out;
}

bool save_finish(Save *save, Error *error) {
    if (!out_flush(&save->out)) {
        return cannot_write(save, error);
    }
    FILE *stream = save->stream;
    save->stream = nullptr;
    if (fclose(stream) != 0 || (save->temporary && rename(save->temporary, save->target) != 0)) {
        return cannot_write(save, error);
    }
    save->temporary = nullptr;
    return true;
}
