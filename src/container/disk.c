#include "container/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/out.h"
#include "container/folder.h"
#include "container/placeholder.h"

typedef struct {
    Folder folder;
    Map opened;
    NameVec unlisted; // the subfolders of the last level, each with its slash
    size_t listed;
} DiskFolder;

// Names on disk need not be UTF-8, so their bytes are kept.
static const char *concatenate(Arena *arena, const char *a, const char *b, const char *c) {
    Out path = out_to_memory(arena);
    out_format(&path, "%s%s%s", a, b, c);
    return out_terminated(&path);
}

static const char *folder_part(Arena *arena, const char *path) {
    Out part = out_to_memory(arena);
    out_bytes(&part, str_slice(str(path), 0, strlen(path) - str_after_last(str(path), '/').size));
    return out_terminated(&part);
}

static Stamp *new_stamp(FileSet *set, const char *path) {
    Stamp *stamp = NEW(set->arena, Stamp);
    stamp->path = path;
    vec_push(set->arena, &set->stamps, stamp);
    return stamp;
}

static void unmap(void *resource) {
    const Str *mapping = resource;
    if (mapping->size > 0) {
        munmap((void *)mapping->data, mapping->size);
    }
}

void file_release_pages(const File *file) {
    if (file->stamp && file->stamp->mapping.size > 0) {
        madvise((void *)file->stamp->mapping.data, file->stamp->mapping.size, MADV_DONTNEED);
    }
}

static bool map_descriptor(int descriptor, struct stat *status, Str *mapping, Error *error) {
    if (descriptor < 0 || fstat(descriptor, status) != 0) {
        return fail(error, "cannot be read: %s", strerror(errno));
    }
    if (!S_ISREG(status->st_mode)) {
        return fail(error, "is not a regular file");
    }
    if (status->st_size > 0) {
        void *data = mmap(nullptr, (size_t)status->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (data == MAP_FAILED) {
            return fail(error, "cannot be mapped: %s", strerror(errno));
        }
        *mapping = (Str){data, (size_t)status->st_size};
    }
    return true;
}

static File *map_file(Folder *folder, const char *name, const char *path, const char *real,
                      Error *error) {
    Arena *arena = folder->set->arena;
    Str *mapping = arena_copy(arena, &STR(""), 1, sizeof(Str));
    arena_defer(arena, unmap, mapping);
    struct stat status;
    // Without O_NONBLOCK a named pipe would wait for a writer.
    int descriptor = open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
    bool mapped = map_descriptor(descriptor, &status, mapping, error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (!mapped) {
        return nullptr;
    }
    faults_expect(arena, *mapping);
    File *file = folder_new_file(folder, name, *mapping);
    file->home = folder_part(arena, real);
    file->stamp = new_stamp(folder->set, path);
    file->stamp->status = status;
    file->stamp->mapping = *mapping;
    file->stamp->exists = true;
    file_set_count(folder->set, mapping->size);
    return file;
}

static bool lies_in(const char *real, const char *folder) {
    return *folder && str_starts(str(real), str(folder));
}

static bool exists_beside(const char *path, const char *suffix) {
    char name[PATH_MAX];
    return snprintf(name, sizeof name, "%s%s", path, suffix) < PATH_MAX && access(name, F_OK) == 0;
}

// A browser leaves the name unused, or on an empty file. aria2 fills in a file of the full size.
static bool is_being_downloaded(const char *path, bool has_bytes) {
    for (const char *const *suffix = download_suffixes; !has_bytes && *suffix; suffix++) {
        if (exists_beside(path, *suffix)) {
            return true;
        }
    }
    return exists_beside(path, ".aria2");
}

// The message is the cause alone.
static File *open_named(Folder *folder, const char *name, const char *home, Error *error) {
    DiskFolder *disk = (DiskFolder *)folder;
    Arena *arena = folder->set->arena;
    const char *path = concatenate(arena, folder->home, name, "");
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        if (errno == ENOENT || errno == ENOTDIR) {
            new_stamp(folder->set, path)->used = true;
            error_set(error, is_being_downloaded(path, false) ? "is an unfinished download"
                                                              : "is missing");
        } else {
            error_set(error, "cannot be read: %s", strerror(errno));
        }
        return nullptr;
    }
    if (home && !lies_in(real, folder->home) && !lies_in(real, home)) {
        error_set(error, "is refused: it is a link that leads out of the model's folder");
        return nullptr;
    }
    File *file = map_get(&disk->opened, str(name));
    if (!file) {
        file = map_file(folder, name, path, real, error);
        if (file) {
            map_put(arena, &disk->opened, str(name), file);
        }
    }
    if (file && is_being_downloaded(path, file->bytes.size > 0)) {
        file_use(file);
        error_set(error, "is an unfinished download");
        return nullptr;
    }
    return file;
}

static File *open_file(Folder *folder, const char *name, const char *home, Error *error) {
    Error cause;
    File *file = open_named(folder, name, home, &cause);
    if (!file) {
        error_set(error, "%.200s %s", name, cause.message);
    }
    return file;
}

static void close_listing(void *listing) {
    closedir(listing);
}

static void list_subfolder(DiskFolder *disk, const char *within, NameVec *files) {
    Arena *arena = disk->folder.set->arena;
    Arena *scratch = arena_new(arena);
    DIR *listing = opendir(concatenate(scratch, disk->folder.home, within, ""));
    if (listing) {
        arena_defer(scratch, close_listing, listing);
    }
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (name_is_hidden(str(entry->d_name)) ||
            // NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): it is open
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        if (++disk->listed > LIMIT_FILES) {
            bail("the folder holds more than the limit of %d files", LIMIT_FILES);
        }
        if (S_ISDIR(status.st_mode)) {
            vec_push(arena, &disk->unlisted, concatenate(arena, within, entry->d_name, "/"));
        } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
            vec_push(arena, files, concatenate(arena, within, entry->d_name, ""));
        }
    }
    arena_free(scratch);
}

static int compare_names(const void *a, const void *b) {
    return str_compare_natural(str(*(const char *const *)a), str(*(const char *const *)b));
}

static void list_more(Folder *folder, NameVec *names) {
    DiskFolder *disk = (DiskFolder *)folder;
    NameVec subfolders = disk->unlisted;
    disk->unlisted = (NameVec){};
    for (size_t i = 0; i < subfolders.count; i++) {
        list_subfolder(disk, subfolders.items[i], names);
    }
    if (names->count > 1) {
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    }
}

static const char *with_slash(Arena *arena, const char *path) {
    return concatenate(arena, path, !*path || str_ends(str(path), STR("/")) ? "" : "/", "");
}

Folder *disk_folder(FileSet *set, const char *path, Error *error) {
    static const FolderKind kind = {open_file, list_more};
    char real[PATH_MAX];
    if (!realpath(*path ? path : ".", real)) {
        error_set(error, "cannot be read: %s", strerror(errno));
        return nullptr;
    }
    DiskFolder *disk = NEW(set->arena, DiskFolder);
    disk->folder = (Folder){.kind = &kind,
                            .set = set,
                            .path = text_copy(set->arena, str(path)),
                            .prefix = with_slash(set->arena, path),
                            .home = with_slash(set->arena, real)};
    vec_push(set->arena, &disk->unlisted, "");
    return &disk->folder;
}

File *disk_file(FileSet *set, const char *path, Error *error) {
    Folder *folder = disk_folder(set, folder_part(set->arena, path), error);
    const char *name = concatenate(set->arena, str_after_last(str(path), '/').data, "", "");
    File *file = folder ? open_named(folder, name, nullptr, error) : nullptr;
    if (file) {
        file_use(file);
    }
    return file;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

FilesState disk_state(const FileSet *set) {
    FilesState state = FILES_SAME;
    for (size_t i = 0; i < set->stamps.count; i++) {
        const Stamp *stamp = set->stamps.items[i];
        const struct stat *then = &stamp->status;
        struct stat now;
        if (!stamp->used) {
            continue;
        }
        bool exists = stat(stamp->path, &now) == 0;
        if (!stamp->exists) {
            state = exists ? FILES_ADDED : state;
        } else if (!exists || !same_file(&now, then) || now.st_size != then->st_size ||
                   now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
                   now.st_mtim.tv_nsec != then->st_mtim.tv_nsec) {
            return FILES_CHANGED;
        }
    }
    return state;
}

// A lease for reading is refused while there is a writer. One who opens the file while it
// is held causes a signal, so that is made one which is ignored.
static bool has_writer(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool is_refused = fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
                      fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    close(descriptor);
    return is_refused;
}

bool disk_has_writer(const FileSet *set) {
    for (size_t i = 0; i < set->stamps.count; i++) {
        const Stamp *stamp = set->stamps.items[i];
        if (stamp->used && stamp->exists && has_writer(stamp->path)) {
            return true;
        }
    }
    return false;
}

bool disk_uses(const FileSet *set, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    for (size_t i = 0; exists && i < set->stamps.count; i++) {
        const Stamp *stamp = set->stamps.items[i];
        if (stamp->used && stamp->exists && same_file(&stamp->status, &status)) {
            return true;
        }
    }
    return false;
}
