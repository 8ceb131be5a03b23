// HDF5 files of no more exact kind: weights from Caffe, Chainer, NNabla or anyone's own h5py code.
#include "format/hdf5/datasets.h"

#include "format/format.h"
#include "model/tree.h"

typedef struct {
    Builder *builder;
    GraphDraft *tree;
    Map tensors; // by dataset, for those that links give several names
    bool is_nnabla;
    const Hdf5Node *gradients; // Caffe's
} Reader;

static const Hdf5Node *first_dataset(const Hdf5Node *node) {
    while (node && node->is_group) {
        node = node->child_count > 0 ? node->children : nullptr;
    }
    return node;
}

static nnl_role role_of(const Reader *reader, const Hdf5Node *dataset) {
    for (const Hdf5Node *node = dataset; reader->gradients && node; node = node->parent) {
        if (node == reader->gradients) {
            return NNL_OPTIMIZER;
        }
    }
    return dataset->dtype->block_bytes == 0                                  ? NNL_CONSTANT
           : attr_as_bool(attr_get(&dataset->attributes, "need_grad"), true) ? NNL_TRAINABLE
                                                                             : NNL_FROZEN;
}

static void add_dataset(Reader *reader, NodeDraft *group, const Hdf5Node *node) {
    const Hdf5Node *dataset = node->same_as ? node->same_as : node;
    TensorDraft *tensor = map_get_int(&reader->tensors, (uintptr_t)dataset);
    if (!tensor) {
        tensor = hdf5_tensor(reader->builder, dataset, str(dataset->path));
        tensor->tensor.role = role_of(reader, dataset);
    }
    if (dataset->has_other_names) {
        *map_slot_int(reader->builder->scratch, &reader->tensors, (uintptr_t)dataset) = tensor;
    }
    if (group) {
        tree_tensor(group, str(node->name), tensor);
    } else {
        group = tree_tensor_leaf(reader->tree, nullptr, str(node->name), STR("dataset"), tensor);
    }
    group->inputs.items[group->inputs.count - 1].value->attributes = node->attributes;
}

// NNabla numbers its parameters in the order that they were made.
static int64_t least_index(const Hdf5Node *node) {
    int64_t least = attr_as_int(attr_get(&node->attributes, "index"), INT64_MAX);
    for (uint32_t i = 0; i < node->child_count; i++) {
        int64_t index = least_index(&node->children[i]);
        least = index < least ? index : least;
    }
    return least;
}

static void add_children(Reader *reader, NodeDraft *group, const Hdf5Node *parent) {
    Arena *arena = reader->builder->arena;
    Hdf5Ranked *children = NEW_ARRAY(reader->builder->scratch, Hdf5Ranked, parent->child_count);
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const Hdf5Node *child = &parent->children[i];
        children[i] = (Hdf5Ranked){child, reader->is_nnabla ? least_index(child) : 0};
    }
    hdf5_sort(children, reader->is_nnabla ? parent->child_count : 0);
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const Hdf5Node *node = children[i].node;
        const char *target =
            node->is_group && node->same_as ? node->same_as->path : node->reference;
        if (target) {
            tree_value_leaf(reader->tree, group, str(node->name), STR("link"),
                            attr_text(text_format(arena, "same as /%s", target)));
        } else if (node->is_null) {
            tree_value_leaf(reader->tree, group, str(node->name), STR("dataset"), attr_null());
        } else if (!node->is_group) {
            add_dataset(reader, group, node);
        } else {
            NodeDraft *inner = tree_node(reader->tree, group, str(node->name), STR("group"));
            inner->attributes = node->attributes;
            add_children(reader, inner, node);
        }
    }
}

static void read_tree(Builder *builder, const Hdf5Node *root) {
    const Hdf5Node *first = first_dataset(root);
    Reader reader = {builder, builder_tree(builder, STR(""))};
    reader.is_nnabla =
        first && attr_get(&first->attributes, "need_grad") && attr_get(&first->attributes, "index");
    if (root->child_count == 2 && hdf5_child(root, STR("data"))) {
        reader.gradients = hdf5_child(root, STR("diff"));
        reader.gradients =
            reader.gradients && reader.gradients->is_group ? reader.gradients : nullptr;
    }
    hdf5_warn_faults(builder, root);
    attr_each(attribute, &root->attributes) {
        builder_metadata(builder, attribute->name, *attribute);
    }
    add_children(&reader, nullptr, root);
}

static Score probe(File *file) {
    return hdf5_sniff(file->bytes) ? SCORE_GUESS : SCORE_NONE;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    const Hdf5Node *root = hdf5_of(file, error);
    if (root && root->child_count == 0 && root->faults.count > 0) {
        return fail(error, "damaged HDF5 file: %s", root->faults.items[0]);
    }
    if (root) {
        read_tree(builder, root);
    }
    return root;
}

// Such files are counted with the Keras family, whose weights they most often are.
const Format hdf5_format = {"keras", "HDF5 weights", probe, read_model};
