#include "api/open.h"

#include <errno.h>
#include <sys/stat.h>

#include "api/owner.h"
#include "container/archive.h"
#include "container/compressed.h"
#include "container/folder.h"
#include "format/format.h"
#include "model/expansion.h"

typedef struct {
    const ModelSource *source;
    Arena *arena;
    FileSet *files;
    Model *model;
    bool bailed;
} Opening;

// "models.zip/cnn/model.h5" names a member of an archive.
static File *open_member(const char *path, FileSet *files, Error *error) {
    char *outer = arena_copy(files->arena, path, strlen(path) + 1, 1);
    struct stat status;
    for (char *slash; stat(outer, &status) != 0 && (slash = strrchr(outer, '/'));) {
        *slash = '\0';
    }
    File *file = disk_file(files, outer, error);
    if (file && compressed_sniff(file->bytes)) {
        file = compressed_content(file, error);
    }
    Folder *members = file ? archive_of(file, error) : nullptr;
    return members ? folder_file(members, str(path + strlen(outer) + 1), error) : nullptr;
}

static bool read_path(const ModelSource *source, FileSet *files, Builder *builder, Error *error) {
    const char *path = source->path;
    struct stat status;
    File *file = nullptr;
    if (stat(path, &status) != 0) {
        if (errno != ENOTDIR || str_ends(str(path), STR("/"))) {
            return fail(error, "%s: %s", path, strerror(errno));
        }
        file = open_member(path, files, error);
    } else if (S_ISDIR(status.st_mode)) {
        Folder *folder = disk_folder(files, path, error);
        if (folder) {
            return format_read_folder(folder, builder, error);
        }
    } else if (S_ISREG(status.st_mode)) {
        file = disk_file(files, path, error);
    } else {
        error_set(error, "this is a pipe or a device: save the model to a file first");
    }
    return file ? format_read_file(file, builder, error)
                : fail(error, "%s: %s", path, error->message);
}

static bool read_memory(const ModelSource *source, FileSet *files, Builder *builder, Error *error) {
    const Str *bytes = source->context;
    return format_read_file(file_in_memory(files, source->path, *bytes), builder, error);
}

static bool build(void *context, Error *error) {
    Opening *opening = context;
    Arena *arena = opening->arena;
    arena_restrict(arena, "reading it takes more memory than " LIMIT_UNPACK_WORDS);
    arena_allow(arena, LIMIT_UNPACK_FREE); // each file that is opened adds its share
    opening->files = file_set_new(arena);
    Builder *builder = builder_new(arena);
    bool done = opening->source->read(opening->source, opening->files, builder, error);
    arena_free(opening->files->reading);
    if (done) {
        builder_limit_expansion(builder, opening->files->size);
        opening->model = builder_finish(builder);
        opening->model->path = text_copy(arena, str(opening->source->path));
        opening->model->owner = NEW(arena, struct nnl_owner);
        *opening->model->owner = (struct nnl_owner){arena, opening->files};
    }
    arena_restrict(arena, nullptr);
    opening->bailed = false;
    return done;
}

const Model *model_open(const ModelSource *source, Error *error) {
    Opening opening = {source, arena_new(nullptr), .bailed = true};
    Error why = {"out of memory"};
    bool done = opening.arena && guard_run(build, &opening, &why);
    if (opening.files && disk_state(opening.files) == FILES_CHANGED) {
        error_set(error, "%s: the file changed while it was being read", source->path);
    } else if (done) {
        return opening.model;
    } else if (opening.bailed) {
        error_set(error, "%s: %s", source->path, why.message);
    } else {
        error_set(error, "%s", why.message);
    }
    arena_free(opening.arena);
    return nullptr;
}

const nnl_model *nnl_open(const char *path, nnl_error *error) {
    return model_open(&(ModelSource){path ? path : "", read_path}, error);
}

const nnl_model *nnl_open_memory(const void *data, size_t size, const char *name,
                                 nnl_error *error) {
    Str bytes = {size > 0 ? data : "", size};
    return model_open(&(ModelSource){name ? name : "", read_memory, &bytes}, error);
}

void nnl_close(const nnl_model *model) {
    if (model) {
        arena_free(model->owner->arena);
    }
}

bool nnl_changed(const nnl_model *model) {
    return model_files_state(model) != FILES_SAME;
}
