// A gzip or zlib stream.
#pragma once

#include "container/file.h"

bool compressed_sniff(Str bytes);

// What it unpacks to, as a file in the same place without ".gz"; unpacked once. A stream that is
// cut off gives the part that is there. Null, with a message, if it is damaged.
File *compressed_content(File *file, Error *error);
