// What folders on disk and archives have in common. Readers need only file.h.
#pragma once

#include <sys/stat.h>

#include "base/limits.h"
#include "container/file.h"

typedef struct Stamp {
    const char *path; // absolute
    struct stat status;
    Str mapping;
    bool exists;
    bool used; // a file that was only probed, such as a training log, may change freely
} Stamp;

struct FileSet {
    Arena *arena;
    Arena *reading; // for what of a parsed container only readers use; freed when they are done
    VEC(Stamp *) stamps;
    uint64_t size;     // of the files that lie on disk or in the caller's memory
    uint64_t unpacked; // from them so far
    unsigned hdf5_children;
};

typedef struct {
    // `name` is clean. A link may lead into the folder or into `home`; anywhere if `home` is null.
    File *(*open)(Folder *folder, const char *name, const char *home, Error *error);
    // Fills the next of `levels`; null if they are all filled from the start.
    void (*list_more)(Folder *folder, NameVec *names);
} FolderKind;

struct Folder {
    const FolderKind *kind;
    FileSet *set;
    const char *path;   // for messages
    const char *prefix; // of the paths of its files
    const char *home;   // on disk: where it really lies. Else empty.
    NameVec levels[LIMIT_FOLDER_DEPTH];
    size_t level_count;
};

// The files with `level` folders between them and the top, which is below LIMIT_FOLDER_DEPTH.
NameVec folder_level(Folder *folder, size_t level);
// Opens a listed file to see whether it is the model. It does not count as used until file_use.
File *folder_candidate(Folder *folder, const char *name, bool follow_any_link, Error *error);
void file_use(File *file);

// For kinds of folder.
// Adds a stored file's size to that which the limits are relative to.
void file_set_count(FileSet *set, size_t size);
File *folder_new_file(Folder *folder, const char *name, Str bytes);
// With slashes for backslashes.
Str path_slashed(Arena *arena, Str path);
// Joined by single slashes, without "." and with each ".." applied. Null if it leaves the top.
const char *path_clean(Arena *arena, Str path);
// Whether a listing leaves out a file or folder of this name.
bool name_is_hidden(Str name);
