// Files with weights and no graph: a tree of groups, whose tensors are their inputs and whose
// plain data are their attributes. A node's name is its path, and its caption its own label.
#pragma once

#include "model/builder.h"

GraphDraft *builder_tree(Builder *builder, Str name);

// A new node under `parent` (null: at the top), named PARENT/LABEL. `type` says what it is, such
// as "group" or "dict". A leaf has one tensor under an empty label, or one attribute "value".
NodeDraft *tree_node(GraphDraft *tree, NodeDraft *parent, Str label, Str type);
// The group named `path`, made with its ancestors if it is new.
NodeDraft *tree_group(GraphDraft *tree, Str path, char separator);
void tree_tensor(NodeDraft *node, Str label, TensorDraft *tensor);
// A leaf with a tensor, and one with plain data.
NodeDraft *tree_tensor_leaf(GraphDraft *tree, NodeDraft *parent, Str label, Str type,
                            TensorDraft *tensor);
NodeDraft *tree_value_leaf(GraphDraft *tree, NodeDraft *parent, Str label, Str type, Attr value);
// Another name for `first`: a leaf with the same tensor or data, or else one that points to it.
NodeDraft *tree_repeat(GraphDraft *tree, NodeDraft *parent, Str label, const NodeDraft *first);
// Files the tensor where its name says.
void tree_add(GraphDraft *tree, TensorDraft *tensor, char separator);

// ---- Reading a finished tree ----

// A line of the tree as people see it. A leaf and its one tensor or value are one row.
typedef struct {
    const char *label;
    uint32_t depth;
    uint32_t end;          // the rows before this one and after the row itself are inside it
    uint32_t node;         // the row's own, or the one that holds its tensor or attribute
    uint32_t tensor;       // or NNL_NONE
    const Attr *data;      // a scalar, string or other plain data; or null
    uint32_t tensor_count; // this and the next two include the rows inside
    uint64_t elements, bytes;
} TreeRow;
typedef VEC(TreeRow) TreeRows;

// Depth first, in the file's order.
TreeRows tree_rows(Arena *arena, const Model *model, const Graph *tree);
