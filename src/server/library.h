// The files that the viewer has open. Each has a thread that reads it, lays it out before the
// page asks, and reads it again when it changes. Any thread may call these functions.
#pragma once

#include "server/snapshot.h"

typedef struct Library Library;

typedef struct {
    bool watch; // look for changes, rather than noticing them when values are read
    // Both run under a guard, on a model that has just been read. The first is quick, and may
    // refuse it; the second does work that the page will ask for.
    bool (*accept)(const Snapshot *snapshot, const void *context, Error *error);
    void (*prepare)(Snapshot *snapshot, const void *context);
    const void *context;
} LibraryOptions;

typedef enum {
    STAGE_READING,
    STAGE_PREPARING,
    STAGE_READY,
    STAGE_CHANGED, // its values cannot be trusted until it has been read again
    STAGE_FAILED
} Stage;

typedef struct {
    uint32_t file;
    const char *name;
    Stage stage;
    uint32_t model;    // names its latest good snapshot, or is NNL_NONE
    const char *error; // why the latest reading failed, or null
} FileState;

typedef struct {
    uint32_t revision; // grows with every change to the list
    VEC(FileState) files;
} LibraryState;

// Lives as long as the arena.
Library *library_new(Arena *arena, LibraryOptions options);
// Ends every wait, now and later.
void library_interrupt(Library *library);

// Each returns the file's number. The second takes over the descriptor, unless it bails.
uint32_t library_add_path(Library *library, const char *path);
uint32_t library_add_descriptor(Library *library, int descriptor, const char *name);
// See snapshot_borrow. It is named by its path, and is not read again if a source changes.
uint32_t library_add_merged(Library *library, const Model *model, const Model *const sources[2]);
bool library_remove(Library *library, uint32_t file);

// The state as soon as its revision is other than `known`, or after the time has passed.
LibraryState library_state(Arena *arena, Library *library, uint32_t known, int milliseconds);
// The state as soon as no file is at a stage before `stage`, or after the time has passed.
LibraryState library_await(Arena *arena, Library *library, Stage stage, int milliseconds);

// The snapshot, held until the arena is freed; null if it has been replaced or closed.
Snapshot *library_hold(Arena *arena, Library *library, uint32_t model);
// Whether the snapshot's files are as they were. If not, it is read again, now and at each change.
bool library_verify(Library *library, const Snapshot *snapshot);
