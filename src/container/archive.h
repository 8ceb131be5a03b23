// zip and tar.
#pragma once

#include "container/file.h"
#include "tensor/blob.h"

bool zip_sniff(Str bytes);
bool tar_sniff(Str bytes);

static inline bool archive_sniff(Str bytes) {
    return zip_sniff(bytes) || tar_sniff(bytes);
}

// The members, as a folder. Stored ones are read in place; others are unpacked when opened, which
// is quickest in their stored order. An archive that is cut off gives what it still holds.
// Null, with a message, if it is no archive or a broken one. `error` may be null.
Folder *archive_of(File *file, Error *error);

// All members in their stored order, for an archive whose names are keys and not paths: "/w", ".w"
// and "w" are three, and none is hidden.
size_t archive_count(const Folder *members);
Str archive_key(const Folder *members, size_t index);
File *archive_member(Folder *members, size_t index, Error *error);

// The first bytes of a large member that can stay packed until it is read; else nothing.
Str archive_peek(const Folder *members, size_t index, char *out, size_t room);
// All of a member of which archive_peek gave the start. Damage shows when it is read.
Blob archive_blob(Folder *members, size_t index);
