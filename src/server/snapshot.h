// One reading of a file: the model, and what has been worked out from it. Requests on any thread
// share it, and it goes with the last of them, so a reload never pulls a model from under one.
#pragma once

#include "model/builder.h"

typedef struct Snapshot Snapshot;

// Each gives null and a message on failure, else a snapshot that the caller holds.
Snapshot *snapshot_open(const char *path, Error *error);
Snapshot *snapshot_open_descriptor(int descriptor, const char *name, Error *error);
// Of a model that was made from two others. The caller keeps all three for longer.
Snapshot *snapshot_borrow(const Model *model, const Model *const sources[2], Error *error);

Snapshot *snapshot_hold(Snapshot *snapshot);
// Null is allowed.
void snapshot_release(Snapshot *snapshot);

const Model *snapshot_model(const Snapshot *snapshot);
// Whether a file that its values lie in has changed.
bool snapshot_changed(const Snapshot *snapshot);
// Whether its files are known to be half written. Not for a borrowed model.
bool snapshot_has_writer(const Snapshot *snapshot);

// What `derive` makes is computed once for each key, and kept in an arena of its own that is freed
// before the model closes. Other threads that ask for it meanwhile wait. Bails if `derive` does.
typedef void *(*Derive)(Arena *arena, Snapshot *snapshot, uint32_t key, const void *context);
void *snapshot_derived(Snapshot *snapshot, Derive derive, uint32_t key, const void *context);
