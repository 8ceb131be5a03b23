// A file can name the same bytes any number of times, or declare what it does not store. Whatever
// the format, this keeps the work of every command in proportion to the size of the files.
#pragma once

#include "model/builder.h"

// Tensors past the limit lose their values. Text past it bails.
void builder_limit_expansion(Builder *builder, uint64_t file_bytes);
