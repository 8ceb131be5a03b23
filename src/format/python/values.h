// Python's values, from pickles and NumPy's files, as parts of a tree.
#pragma once

#include "container/pickle.h"
#include "model/tree.h"

// A tensor with the array's type, shape and values; absent, with a warning, if it has none.
TensorDraft *python_tensor(Builder *builder, const NpyArray *array, Str name);

typedef struct {
    GraphDraft *tree;
    // Whether a global that is not plain data is harmless all the same. May be null.
    bool (*is_expected)(Str global);
    Map shown, reported; // values that are shared, and globals
} PythonTree;

// Warns of each global that would run code, once for the file. `where` names what holds the pickle.
void python_check(PythonTree *python, const Pickle *pickle, const char *where);
// Parses and checks. Null, with a warning, for a broken one: its start would run all the same.
const Pickle *python_unpickle(PythonTree *python, Str bytes, const char *where);

NodeDraft *python_add(PythonTree *python, NodeDraft *parent, Str label, const PickleValue *value);
// At the top of the tree: the items of a container, or anything else under `label`.
void python_add_top(PythonTree *python, Str label, const PickleValue *value);
