#include "bundle.h"

#include "api/open.h"
#include "container/folder.h"
#include "container/hdf5/child.h"
#include "format/format.h"

#define MARK STR("\n--file ")

typedef struct {
    Folder folder;
    Map files;
} Memory;

static const File *given_index;

// The text up to `end`, which is then taken from `rest` too.
static Str take_until(Str *rest, Str end) {
    const char *found = memmem(rest->data, rest->size, end.data, end.size);
    Str taken = str_slice(*rest, 0, found ? (size_t)(found - rest->data) : rest->size);
    *rest = str_slice(*rest, taken.size + end.size, rest->size);
    return taken;
}

Bundle bundle_split(Str input) {
    if (!str_starts(input, MARK)) {
        return (Bundle){1, {{STR("model"), input}}};
    }
    Bundle bundle = {};
    take_until(&input, MARK);
    do {
        bundle.files[bundle.count].name = take_until(&input, STR("\n"));
        bundle.files[bundle.count++].bytes = take_until(&input, MARK);
    } while (input.size > 0 && bundle.count < BUNDLE_MAX_FILES);
    return bundle;
}

// The linker's --wrap sends the library's calls of sandbox_run here.
typeof(sandbox_run) run_or_pretend __asm__("__wrap_sandbox_run");
typeof(sandbox_run) really_run __asm__("__real_sandbox_run");

bool run_or_pretend(Arena *arena, const SandboxJob *job, SandboxResult *result, Error *error) {
    if (!given_index) {
        return really_run(arena, job, result, error);
    }
    *result = (SandboxResult){SANDBOX_DONE, .output = given_index->bytes};
    return true;
}

static void forget_index(void *unused) {
    (void)unused;
    given_index = nullptr;
}

static File *open_file(Folder *folder, const char *name, const char *home, Error *error) {
    (void)home;
    File *file = map_get(&((Memory *)folder)->files, str(name));
    if (!file) {
        error_set(error, "%.200s is missing", name);
    }
    return file;
}

// Each file gets a block of its own, so that ASan sees a read past its end.
static File *add_file(Memory *memory, Str name, Str bytes) {
    Folder *folder = &memory->folder;
    Arena *arena = folder->set->arena;
    File *file = folder_new_file(folder, text_copy(arena, name),
                                 (Str){arena_copy(arena, bytes.data, bytes.size, 1), bytes.size});
    file_set_count(folder->set, bytes.size);
    map_put(arena, &memory->files, str(file->name), file);
    vec_push(arena, &folder->levels[0], file->name);
    return file;
}

static bool read_bundle(const ModelSource *source, FileSet *files, Builder *builder, Error *error) {
    static const FolderKind kind = {open_file, nullptr};
    const Bundle *bundle = source->context;
    Memory *memory = NEW(files->arena, Memory);
    memory->folder =
        (Folder){&kind, files, source->path, "bundle/", "", .level_count = LIMIT_FOLDER_DEPTH};
    File *first = add_file(memory, bundle->files[0].name, bundle->files[0].bytes);
    for (size_t i = 1; i < bundle->count; i++) {
        add_file(memory, bundle->files[i].name, bundle->files[i].bytes);
    }
    arena_defer(files->arena, forget_index, nullptr);
    given_index = map_get(&memory->files, STR("index"));
    return str_is(bundle->files[0].name, ".") ? format_read_folder(&memory->folder, builder, error)
                                              : format_read_file(first, builder, error);
}

const Model *bundle_open(const Bundle *bundle, Error *error) {
    return model_open(&(ModelSource){"bundle", read_bundle, bundle}, error);
}
