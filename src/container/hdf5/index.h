// The parent's reading of the child's index. Nothing in it is trusted.
#pragma once

#include "container/hdf5.h"
#include "container/hdf5/image.h"
#include "container/hdf5/wire.h"

// The root, or null with a message. The nodes go into `nodes`, and their contents, which borrow
// `bytes` and the image, into `arena`.
const Hdf5Node *hdf5_index_parse(Arena *arena, Arena *nodes, Str bytes, Hdf5Image image,
                                 Error *error);

// ---- Between index.c, which reads objects, and tree.c, which links them ----

typedef struct {
    WireTag kind;
    const char *name;
    int64_t order;
    uint64_t address; // of a hard link
    Str path;         // of a soft link
} IndexLink;

typedef struct {
    Hdf5Node node; // but for its place in the tree
    bool is_named_type;
    VEC(IndexLink) links;
    NameVec faults;
    Hdf5Node *placed; // at its first link
} IndexObject;

// A path that is known once the tree stands.
typedef struct {
    uint64_t address;
    Attr *attribute;     // either this string...
    IndexObject *object; // ...or this object's `reference`
} IndexReference;

typedef struct {
    Arena *arena, *nodes, *scratch;
    IndexObject *root;
    Map objects; // by address
    VEC(IndexReference) references;
    NameVec faults;
} Index;

const Hdf5Node *index_tree(Index *index);

static inline Hdf5Node hdf5_unreadable(const char *why) {
    return (Hdf5Node){.attributes = {.kind = NNL_MAP},
                      .dtype = DTYPE(UNKNOWN),
                      .shape = SHAPE_UNKNOWN,
                      .blob = blob_of(STR("")),
                      .absent = why};
}
