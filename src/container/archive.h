// zip, tar, and gzip or zlib around either or around a single file.
#pragma once

#include "container/file.h"
#include "tensor/blob.h"

// Whether it starts as one of those does.
bool archive_sniff(Str bytes);

// The members, as a folder. Stored ones are read in place; others are unpacked when opened.
// NULL, with a message, if it is no archive or a broken one. `error` may be NULL.
Folder *archive_of(File *file, Error *error);
