// A gzip or zlib stream, and the limit on all that a model's files unpack to.
#pragma once

#include "container/file.h"

bool compressed_sniff(Str bytes);

// What it unpacks to, as a file in the same place without ".gz"; unpacked once. A stream that is
// cut off gives the part that is there. NULL, with a message, if it is damaged.
File *compressed_content(File *file, Error *error);

// Accounts for bytes that are about to be unpacked, and bails past the limit.
void unpack_spend(FileSet *set, uint64_t size);
// The same limit on one stream, so that a bomb is stopped by its start and not by its whole size.
void unpack_check(uint64_t unpacked, uint64_t packed);
// arena_grow for unpacked bytes, which have that limit and so do not count as memory for reading.
char *unpack_grow(Arena *arena, char *bytes, size_t *capacity);
