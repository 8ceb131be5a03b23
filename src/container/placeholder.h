// Files that arrive in place of the one that was wanted.
#pragma once

#include "base/str.h"

// "a Git LFS pointer, ..." and the like, with what to do about it; or null.
const char *placeholder_kind(Str bytes);

// What browsers and download tools add to a name until the file is whole. Ends with null.
extern const char *const download_suffixes[];
