// A file on its way from the page. It has no name on the disk, so no other user can open it and it
// is gone when its descriptor is closed, however the process ends.
#pragma once

#include "base/str.h"

typedef struct {
    int descriptor; // closed with the arena, unless it has been taken and set to -1
} Upload;

// Null, with a message, if there is no room for that many bytes.
Upload *upload_begin(Arena *arena, uint64_t size, Error *error);
[[nodiscard]] bool upload_append(Upload *upload, Str bytes, Error *error);
