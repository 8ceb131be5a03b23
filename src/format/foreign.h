// Names files that no format reads, so that the error says more than "unknown".
#pragma once

#include "container/file.h"

// "a TensorFlow Lite model, which nnlens does not read" and the like, or null.
const char *foreign_kind(File *file);

// Why a file that has no such name is not a model.
void foreign_explain(File *file, Error *error);
// For a file that a format did claim: a sign that it is not whole, to follow its name, or null.
// Some tools give a download its full size at once.
const char *foreign_unfinished(const File *file, bool is_damaged);
