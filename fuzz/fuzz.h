// What the fuzzers call, and the tests that replay their findings.
#pragma once

#include "model/builder.h"

// Runs one input through the named target, and aborts if a promise of a header is broken.
// False if there is no such target.
bool fuzz_run(const char *target, Str input);

// ---- For the targets ----

#define EXPECT(condition) ((condition) ? (void)0 : fuzz_broken(#condition, __FILE__, __LINE__))
[[noreturn]] void fuzz_broken(const char *promise, const char *file, int line);

// Reads the first and last byte, for ASan to judge.
void fuzz_touch(Str bytes);
void fuzz_touch_blob(const Blob *blob);
void expect_utf8(Str text);
void expect_sound_model(const Model *model);

// A model among the fixtures that stays open. It is of this format, if there is such a one.
const Model *fuzz_fixture(const char *format);

void fuzz_protobuf(Arena *arena, Str input);
void fuzz_protobuf_text(Arena *arena, Str input);
void fuzz_pickle(Arena *arena, Str input);
void fuzz_npy(Arena *arena, Str input);
void fuzz_query(Arena *arena, Str input);
// Takes a bundle of files in any format; see bundle.h.
void fuzz_model(Arena *arena, Str input);
