// An output file that appears whole or not at all: it is written beside its place, then renamed.
#pragma once

#include "base/out.h"

typedef struct Save Save;

// Null if the file cannot be written. Unless save_finish succeeds first, freeing the arena leaves
// everything as it was.
Save *save_begin(Arena *arena, const char *path, Error *error);
Out *save_out(Save *save);
[[nodiscard]] bool save_finish(Save *save, Error *error);
