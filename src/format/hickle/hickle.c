// Hickle: Python's dictionaries, lists and arrays, kept in HDF5.
#include <ctype.h>

#include "format/format.h"
#include "format/hdf5/datasets.h"
#include "format/hickle/kinds.h"
#include "format/python/values.h"

#define TYPES_TABLE "hickle_types_table"
#define MAX_KEY_BYTES 200
#define MAX_KEY_ITEMS 8

typedef struct {
    Builder *builder;
    const Hdf5Node *root;
    bool is_version_1;
    PythonTree python;
    Map shown;         // by node
    Map checked_types; // by their pickles
} Reader;

// ---- Pickled classes, which hickle loads and calls ----

static bool is_expected_class(Str name) {
    Str class = str_after_last(name, '.');
    return str_is_one_of(name, "builtins.type dill._dill._load_type dill.dill._load_type "
                               "hickle.loaders.load_scipy.return_first") ||
           (str_starts(name, STR("scipy.sparse.")) &&
            str_is_one_of(class, "csr_matrix csc_matrix bsr_matrix")) ||
           (str_starts(name, STR("numpy.dtypes.")) && str_ends(class, STR("DType")));
}

static void check_class(Reader *reader, Str pickled, const Hdf5Node *node) {
    void **checked = map_slot(reader->builder->scratch, &reader->checked_types, pickled);
    if (!*checked) {
        *checked = reader;
        python_unpickle(&reader->python, pickled, node->path);
    }
}

static void check_classes(Reader *reader, const Hdf5Node *node) {
    bool is_version_4 = attr_is(attr_get(&node->attributes, "base_type"), NNL_STRING);
    attr_each(attribute, &node->attributes) {
        Str pickled = node->raw_attributes[attribute - node->attributes.items];
        if (str_is_one_of(str(attribute->name), "type key_type") &&
            (is_version_4 ? pickled.size > 0 : pickle_sniff(pickled))) {
            check_class(reader, pickled, node);
        }
    }
    Str pickled;
    if (node->parent && str_is(STR(TYPES_TABLE), node->parent->name) &&
        hickle_bytes(reader->builder->scratch, node, &pickled)) {
        check_class(reader, pickled, node);
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        check_classes(reader, &node->children[i]);
    }
}

// ---- Finding values ----

// An object that was met again is a reference to its first copy.
static const Hdf5Node *resolved(const Reader *reader, const Hdf5Node *node) {
    const Hdf5Node *target =
        node->reference ? hdf5_find(reader->root, str(node->reference)) : nullptr;
    node = target ? target : node;
    return node->same_as ? node->same_as : node;
}

// The child that holds the value of a wrapper: a top group, or a dictionary's entry before
// version 5.
static const Hdf5Node *wrapped_value(const Hdf5Node *group) {
    const Hdf5Node *value = hdf5_child(group, STR("data"));
    return value ? value : hdf5_child(group, STR("data_0"));
}

static bool is_bookkeeping(const Reader *reader, const Hdf5Node *node) {
    Str name = str(node->name);
    if (reader->is_version_1) {
        return node->parent == reader->root
                   ? str_is(name, "type")
                   : str_starts(name, STR("_")) && node->strings &&
                         hdf5_child(node->parent, str_slice(name, 1, name.size));
    }
    return node->is_group && str_is(name, TYPES_TABLE);
}

static void print_key(Reader *reader, Out *label, const Hdf5Node *key, bool may_nest) {
    Attr value;
    key = resolved(reader, key);
    if (key->is_group && may_nest) {
        out_char(label, '[');
        for (uint32_t i = 0; i < key->child_count && i < MAX_KEY_ITEMS; i++) {
            out_text(label, i > 0 ? ", " : "");
            print_key(reader, label, &key->children[i], false);
        }
        out_char(label, ']');
    } else if (shape_count(key->shape) > LIMIT_PATH ||
               !hickle_data(label->arena, key, hickle_kind(reader->root, key), &value)) {
        out_text(label, "…");
    } else if (value.kind == NNL_STRING) {
        out_text(label, value.string);
    } else {
        attr_print(label, &value, MAX_KEY_BYTES);
    }
}

// ---- The tree ----

static void add_value(Reader *reader, NodeDraft *parent, Str label, const Hdf5Node *node,
                      unsigned depth);

static void add_entry(Reader *reader, NodeDraft *parent, const Hdf5Node *entry, unsigned depth) {
    const Hdf5Node *key = hdf5_child(entry, STR("data0"));
    const Hdf5Node *value = hdf5_child(entry, STR("data1"));
    if (key && value &&
        attr_string_is(attr_get(&entry->attributes, "key_base_type"), "key_value")) {
        Out label = out_to_memory(reader->builder->scratch);
        print_key(reader, &label, key, true);
        add_value(reader, parent, out_str(&label), value, depth);
        return;
    }
    bool is_wrapper =
        str_is(hickle_kind(reader->root, entry), "dict_item") && entry->child_count == 1;
    add_value(reader, parent, hickle_key(entry), is_wrapper ? entry->children : entry, depth);
}

// "data_3" and "data3" give "3", and "data_3_mask" gives "3_mask".
static Str item_label(const Hdf5Node *item) {
    Str name = str(item->name);
    Str rest = str_slice(name, str_starts(name, STR("data_")) ? 5 : 4, name.size);
    bool is_numbered = rest.size > 0 && isdigit((unsigned char)rest.data[0]);
    return is_numbered && str_starts(name, STR("data")) ? rest : name;
}

static void add_members(Reader *reader, NodeDraft *parent, const Hdf5Node *group, Str kind,
                        unsigned depth) {
    Hdf5Ranked *members = NEW_ARRAY(reader->builder->scratch, Hdf5Ranked, group->child_count);
    size_t count = 0;
    for (const Hdf5Node *child = group->children;
         child && child < group->children + group->child_count; child++) {
        int64_t index = attr_as_int(attr_get(&child->attributes, "item_index"), 0);
        members[count] =
            (Hdf5Ranked){child, attr_as_int(attr_get(&child->attributes, "key_idx"), index)};
        count += !is_bookkeeping(reader, child);
    }
    hdf5_sort(members, count);
    for (size_t i = 0; i < count; i++) {
        const Hdf5Node *member = members[i].node;
        if (str_is(kind, "dict") || str_is(hickle_kind(reader->root, member), "dict_item")) {
            add_entry(reader, parent, member, depth + 1);
        } else {
            add_value(reader, parent, kind.size > 0 ? item_label(member) : str(member->name),
                      member, depth + 1);
        }
    }
}

// What says where the values of a masked array or a sparse matrix lie.
static bool is_structure(const Reader *reader, const Hdf5Node *dataset) {
    return !str_is(STR("data"), dataset->name) &&
           str_is_one_of(hickle_kind(reader->root, dataset->parent),
                         "ndarray_masked csr_matrix csc_matrix bsr_matrix");
}

static NodeDraft *add_dataset(Reader *reader, NodeDraft *parent, Str label, const Hdf5Node *dataset,
                              Str kind) {
    Builder *builder = reader->builder;
    GraphDraft *tree = reader->python.tree;
    Str pickled;
    Attr value;
    if (str_is(kind, "pickle") && hickle_bytes(builder->arena, dataset, &pickled)) {
        const Pickle *pickle = python_unpickle(&reader->python, pickled, dataset->path);
        return pickle ? python_add(&reader->python, parent, label, pickle->root)
                      : tree_value_leaf(tree, parent, label, kind, attr_text("a broken pickle"));
    }
    if (hickle_data(builder->arena, dataset, kind, &value)) {
        return tree_value_leaf(tree, parent, label, kind.size > 0 ? kind : STR("None"), value);
    }
    NodeDraft *leaf = tree_node(tree, parent, label, kind.size > 0 ? kind : STR("ndarray"));
    TensorDraft *tensor = hdf5_tensor(builder, dataset, str(leaf->name));
    if (dataset->dtype->block_bytes == 0 ||
        str_is_one_of(kind, "list tuple set ndarray_masked_mask") ||
        is_structure(reader, dataset)) {
        tensor->tensor.role = NNL_CONSTANT;
    }
    tree_tensor(leaf, STR(""), tensor);
    return leaf;
}

// A top group stands for the one object in it.
static const Hdf5Node *top_object(const Reader *reader, const Hdf5Node *node) {
    bool is_top =
        node->is_group && (hickle_is_top(node) || (reader->is_version_1 && !node->parent));
    const Hdf5Node *value = is_top ? wrapped_value(node) : nullptr;
    for (uint32_t i = 0; value && i < node->child_count; i++) {
        if (&node->children[i] != value && !is_bookkeeping(reader, &node->children[i])) {
            return node;
        }
    }
    return value ? value : node;
}

static Str kind_of(const Reader *reader, const Hdf5Node *node) {
    return !node->parent || hickle_is_top(node) ? STR("") : hickle_kind(reader->root, node);
}

static void add_value(Reader *reader, NodeDraft *parent, Str label, const Hdf5Node *node,
                      unsigned depth) {
    GraphDraft *tree = reader->python.tree;
    Arena *scratch = reader->builder->scratch;
    node = resolved(reader, node);
    const NodeDraft *first = map_get_int(&reader->shown, (uintptr_t)node);
    if (first) {
        tree_repeat(tree, parent, label, first);
        return;
    }
    const Hdf5Node *value = top_object(reader, node);
    Str kind = kind_of(reader, value);
    NodeDraft *shown = value->is_group
                           ? tree_node(tree, parent, label, kind.size ? kind : STR("group"))
                           : add_dataset(reader, parent, label, value, kind);
    *map_slot_int(scratch, &reader->shown, (uintptr_t)node) = shown;
    if (depth >= LIMIT_DEPTH) {
        node_warn(shown, NNL_MISSING_DATA,
                  "what it holds is nested deeper than " THE_LIMIT_OF(LIMIT_DEPTH));
    } else if (value->is_group) {
        add_members(reader, shown, value, kind, depth);
    }
}

// ---- The format ----

static const Hdf5Node *first_top(const Hdf5Node *group) {
    const Hdf5Node *top = group->is_group && hickle_is_top(group) ? group : nullptr;
    for (uint32_t i = 0; !top && i < group->child_count; i++) {
        top = first_top(&group->children[i]);
    }
    return top;
}

static Score probe(File *file) {
    const Hdf5Node *root = hdf5_sniff(file->bytes) ? hdf5_of(file, nullptr) : nullptr;
    return root && (hickle_is_version_1(root) || first_top(root)) ? SCORE_WEIGHTS : SCORE_NONE;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    const Hdf5Node *root = hdf5_of(file, error);
    if (!root) {
        return false;
    }
    const Hdf5Node *top = first_top(root);
    Reader reader = {builder, root, !top, {builder_tree(builder, STR("")), is_expected_class}};
    top = top ? top : root;
    builder->version = hickle_version(top);
    const Attr *python = attr_get(&top->attributes, "HICKLE_PYTHON_VERSION");
    python = python ? python : attr_get(&top->attributes, "PYTHON_VERSION");
    if (python) {
        builder_metadata(builder, "python", *python);
    }
    hdf5_warn_faults(builder, root);
    check_classes(&reader, root);
    const Hdf5Node *object = top_object(&reader, root);
    if (object->is_group) {
        // It has no node of its own, but what it holds may refer back to it.
        NodeDraft *whole = NEW(builder->scratch, NodeDraft);
        whole->name = "the whole file";
        *map_slot_int(builder->scratch, &reader.shown, (uintptr_t)object) = whole;
        add_members(&reader, nullptr, object, kind_of(&reader, object), 0);
    } else {
        add_value(&reader, nullptr, STR("data"), object, 0);
    }
    return true;
}

const Format hickle_format = {"hickle", "Hickle", probe, read_model};
