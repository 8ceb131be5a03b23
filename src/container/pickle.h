// Python's pickles, protocols 0 to 5, read as data. Nothing is imported or called: a call is
// recorded as what would be called and with what.
#pragma once

#include "container/file.h"
#include "container/npy.h"

typedef enum {
    PICKLE_NONE,
    PICKLE_BOOL,
    PICKLE_INT,
    PICKLE_FLOAT,
    PICKLE_STRING,
    PICKLE_BYTES, // also a bytearray, and Python 2's str
    PICKLE_LIST,
    PICKLE_TUPLE,
    PICKLE_SET,
    PICKLE_DICT, // also an OrderedDict
    PICKLE_GLOBAL,
    PICKLE_OBJECT,
    PICKLE_ARRAY, // a NumPy array or scalar, also one that joblib wrote into the stream
    PICKLE_OPAQUE // `bytes` says what: a persistent id, a huge integer, a link that was cut
} PickleKind;

typedef struct PickleValue PickleValue;

// Links that close a cycle or nest deeper than LIMIT_DEPTH are cut, so recursion is safe. A walk
// over everything must still enter each value that `is_shared` only once, or it can be exponential.
struct PickleValue {
    PickleKind kind;
    bool is_shared;
    union {
        int64_t integer; // also a bool's
        double real;
        // A string's UTF-8 or the bytes, in place if the stream holds them as they are.
        // For a global, "module.name", with Python 3's names for Python 2's modules.
        Str bytes;
        const NpyArray *array;
        struct {
            const PickleValue *callable;  // a global, or the object that a call gave
            const PickleValue *arguments; // a tuple
            const PickleValue *state;     // or null
        };
    };
    // Of a list, tuple, set or array of objects; of a dict, keys and values in turn.
    // An object has what was appended to it or set in it, in the same way.
    size_t count;
    const PickleValue *const *items;
};

typedef struct {
    const PickleValue *root;
    NameVec globals; // each "module.name" that the stream names, once, in order
    size_t size;     // of the stream; more bytes may follow it
} Pickle;

// Whether it starts as a pickle does. Quick, and also true of one that is cut off.
bool pickle_sniff(Str bytes);

// Null on failure, with the byte offset in the message. The result borrows `bytes`.
const Pickle *pickle_parse(Arena *arena, Str bytes, Error *error);

// The whole file, parsed once. `error` may be null.
const Pickle *pickle_of(File *file, Error *error);

// Whether the global only builds plain data: a container, a number, a NumPy array.
bool pickle_global_is_data(Str name);

// ---- Reading. Each accepts null or the wrong kind, so look-ups chain without checks. ----

static inline bool pickle_is(const PickleValue *value, PickleKind kind) {
    return value && value->kind == kind;
}

static inline const PickleValue *pickle_at(const PickleValue *value, size_t index) {
    return value && index < value->count ? value->items[index] : nullptr;
}

// What a string or bytes holds; else empty.
Str pickle_bytes(const PickleValue *value);
// The name of a global, or of the global that made an object; else empty.
Str pickle_class(const PickleValue *value);
// A dict's value for a key that is a string or bytes. Scans.
const PickleValue *pickle_get(const PickleValue *dict, Str key);
