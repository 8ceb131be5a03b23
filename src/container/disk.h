// Files and folders on disk: mapped, confined to the model's folder, and watched for changes.
#pragma once

#include "container/file.h"

// Each gives null and the cause, without the path.
Folder *disk_folder(FileSet *set, const char *path, Error *error);
File *disk_file(FileSet *set, const char *path, Error *error);

typedef enum {
    FILES_SAME,
    FILES_ADDED,  // a side file that was missing is there now
    FILES_CHANGED // one was written to, replaced or removed
} FilesState;

FilesState disk_state(const FileSet *set);
// Whether some program has one of the files open for writing. The kernel tells that only to a
// file's owner, and on a local disk; elsewhere this is false.
bool disk_has_writer(const FileSet *set);
// Whether the file at `path` is one of the set's, under any name.
bool disk_uses(const FileSet *set, const char *path);
