// Reading a mapped file that was cut short, or whose disk fails, raises SIGBUS.
#pragma once

#include "base/str.h"

// From now on such a read gives zeros. It is for programs: the library installs no handler.
void faults_survive(void);

// Tells where a mapping ends, until `arena` is freed, so that one fault mends all the rest of it.
// Mended a page at a time, a large one could use up the mappings that a process may have.
void faults_expect(Arena *arena, Str mapping);

// How many have happened. Discard whatever was read while this number changed.
unsigned long faults_count(void);
