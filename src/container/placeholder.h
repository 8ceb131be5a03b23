// Files that arrive in place of the one that was wanted.
#pragma once

#include "base/str.h"

// "a Git LFS pointer, ..." and the like, with what to do about it; or NULL.
const char *placeholder_kind(Str bytes);
