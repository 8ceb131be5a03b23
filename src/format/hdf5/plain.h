#pragma once

#include "format/hdf5/datasets.h"

// Shows the whole file as a tree of groups and datasets, and warns of its damage.
void hdf5_read_tree(Builder *builder, const Hdf5Node *root);
