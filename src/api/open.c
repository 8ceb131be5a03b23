#include <errno.h>
#include <sys/stat.h>

#include "api/owner.h"
#include "container/archive.h"
#include "container/compressed.h"
#include "container/folder.h"
#include "format/format.h"
#include "model/expansion.h"

typedef struct {
    const char *path;
    const Str *memory; // NULL for a path on disk
    Arena *arena;
    FileSet *files;
    Model *model;
    bool bailed;
} Opening;

// "models.zip/cnn/model.h5" names a member of an archive.
static File *open_member(const Opening *opening, Error *error) {
    char *outer = arena_copy(opening->arena, opening->path, strlen(opening->path) + 1, 1);
    struct stat status;
    for (char *slash; stat(outer, &status) != 0 && (slash = strrchr(outer, '/'));) {
        *slash = '\0';
    }
    File *file = disk_file(opening->files, outer, error);
    if (file && compressed_sniff(file->bytes)) {
        file = compressed_content(file, error);
    }
    Folder *members = file ? archive_of(file, error) : NULL;
    return members ? folder_file(members, str(opening->path + strlen(outer) + 1), error) : NULL;
}

static bool read_path(const Opening *opening, Builder *builder, Error *error) {
    struct stat status;
    File *file = NULL;
    if (stat(opening->path, &status) != 0) {
        if (errno != ENOTDIR || str_ends(str(opening->path), STR("/"))) {
            return fail(error, "%s: %s", opening->path, strerror(errno));
        }
        file = open_member(opening, error);
    } else if (S_ISDIR(status.st_mode)) {
        Folder *folder = disk_folder(opening->files, opening->path, error);
        if (folder) {
            return format_read_folder(folder, builder, error);
        }
    } else if (S_ISREG(status.st_mode)) {
        file = disk_file(opening->files, opening->path, error);
    } else {
        error_set(error, "this is a pipe or a device: save the model to a file first");
    }
    return file ? format_read_file(file, builder, error)
                : fail(error, "%s: %s", opening->path, error->message);
}

static bool build(void *context, Error *error) {
    Opening *opening = context;
    Arena *arena = opening->arena;
    arena_restrict(arena, "reading it takes more memory than " LIMIT_UNPACK_WORDS);
    arena_allow(arena, LIMIT_UNPACK_FREE); // each file that is opened adds its share
    opening->files = file_set_new(arena);
    Builder *builder = builder_new(arena);
    bool done =
        opening->memory
            ? format_read_file(file_in_memory(opening->files, opening->path, *opening->memory),
                               builder, error)
            : read_path(opening, builder, error);
    if (done) {
        builder_limit_expansion(builder, opening->files->size);
        opening->model = builder_finish(builder);
        opening->model->path = text_copy(arena, str(opening->path));
        opening->model->owner = NEW(arena, struct nnl_owner);
        *opening->model->owner = (struct nnl_owner){arena, opening->files};
    }
    arena_restrict(arena, NULL);
    opening->bailed = false;
    return done;
}

static const Model *open_model(const char *path, const Str *memory, Error *error) {
    Opening opening = {path ? path : "", memory, arena_new(NULL), .bailed = true};
    Error why = {"out of memory"};
    bool done = opening.arena && guard_run(build, &opening, &why);
    if (opening.files && disk_state(opening.files) == FILES_CHANGED) {
        error_set(error, "%s: the file changed while it was being read", opening.path);
    } else if (done) {
        return opening.model;
    } else if (opening.bailed) {
        error_set(error, "%s: %s", opening.path, why.message);
    } else {
        error_set(error, "%s", why.message);
    }
    arena_free(opening.arena);
    return NULL;
}

const nnl_model *nnl_open(const char *path, nnl_error *error) {
    return open_model(path, NULL, error);
}

const nnl_model *nnl_open_memory(const void *data, size_t size, const char *name,
                                 nnl_error *error) {
    return open_model(name, &(Str){size > 0 ? data : "", size}, error);
}

void nnl_close(const nnl_model *model) {
    if (model) {
        arena_free(model->owner->arena);
    }
}

bool nnl_changed(const nnl_model *model) {
    return model_files_state(model) != FILES_SAME;
}
