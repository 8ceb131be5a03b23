#include "model/tree.h"

#include "base/number.h"

GraphDraft *builder_tree(Builder *builder, Str name) {
    GraphDraft *tree = builder_graph(builder, name);
    tree->is_tree = true;
    return tree;
}

static NodeDraft *new_node(GraphDraft *tree, NodeDraft *parent, Str path, Str label, Str type) {
    NodeDraft *node = graph_node(tree, path, type, nullptr);
    Str name = str(node->name);
    node->caption = str_ends(name, label) ? name.data + name.size - label.size
                                          : builder_intern(tree->builder, label);
    node->category = NNL_OTHER;
    node->macs = 0;
    node->parent = parent;
    return node;
}

NodeDraft *tree_node(GraphDraft *tree, NodeDraft *parent, Str label, Str type) {
    Out *path = &tree->builder->path;
    path->size = 0;
    if (parent) {
        // A long name would otherwise be copied once for everything below it.
        out_bytes(path, (Str){parent->name, strnlen(parent->name, LIMIT_PATH)});
        out_text(path, *parent->name ? "/" : "");
    }
    out_bytes(path, label);
    return new_node(tree, parent, out_str(path), label, type);
}

NodeDraft *tree_group(GraphDraft *tree, Str path, char separator) {
    Arena *scratch = tree->builder->scratch;
    NodeDraft *group = map_get(&tree->groups, path);
    if (group) {
        return group;
    }
    const char *key = arena_copy(scratch, path.data, path.size, 1);
    for (size_t begin = 0, end = 0, depth = 0; end <= path.size; end++) {
        bool splits = end < path.size && key[end] == separator && end > begin &&
                      end + 1 < path.size && end < LIMIT_PATH && depth < LIMIT_DEPTH;
        if (splits || end == path.size) {
            void **slot = map_slot(scratch, &tree->groups, (Str){key, end});
            if (!*slot) {
                *slot = new_node(tree, group, (Str){key, end}, str_slice(path, begin, end),
                                 STR("group"));
            }
            group = *slot;
            begin = end + 1;
            depth++;
        }
    }
    return group;
}

void tree_tensor(NodeDraft *node, Str label, TensorDraft *tensor) {
    node_input(node, builder_intern(node->graph->builder, label),
               graph_constant(node->graph, tensor));
}

NodeDraft *tree_tensor_leaf(GraphDraft *tree, NodeDraft *parent, Str label, Str type,
                            TensorDraft *tensor) {
    NodeDraft *leaf = tree_node(tree, parent, label, type);
    tree_tensor(leaf, STR(""), tensor);
    return leaf;
}

NodeDraft *tree_value_leaf(GraphDraft *tree, NodeDraft *parent, Str label, Str type, Attr value) {
    NodeDraft *leaf = tree_node(tree, parent, label, type);
    node_attribute(leaf, STR("value"), value);
    return leaf;
}

NodeDraft *tree_repeat(GraphDraft *tree, NodeDraft *parent, Str label, const NodeDraft *first) {
    if (first->inputs.count == 1) {
        return tree_tensor_leaf(tree, parent, label, str(first->type),
                                first->inputs.items[0].value->tensor);
    }
    // Data that is repeated is also printed again, so only short data is.
    const Attr *value = attr_get(&first->attributes, "value");
    bool is_short = value && attr_count(value) == 0 &&
                    strnlen(attr_as_string(value, ""), LIMIT_PATH) < LIMIT_PATH;
    if (is_short) {
        return tree_value_leaf(tree, parent, label, str(first->type), *value);
    }
    const char *where = text_format(tree->builder->arena, "same as %.200s", first->name);
    return tree_value_leaf(tree, parent, label, STR("reference"), attr_text(where));
}

void tree_add(GraphDraft *tree, TensorDraft *tensor, char separator) {
    Str name = str(tensor->tensor.name);
    Str label = str_after_last(name, separator);
    if (label.size == 0 || label.size + 1 >= name.size) {
        tree_tensor_leaf(tree, nullptr, name, STR("tensor"), tensor);
    } else {
        Str path = str_slice(name, 0, name.size - label.size - 1);
        tree_tensor(tree_group(tree, path, separator), label, tensor);
    }
}

// ---- Rows ----

static void add_sizes(TreeRow *row, uint32_t tensors, uint64_t elements, uint64_t bytes) {
    row->tensor_count += tensors;
    add_saturating(&row->elements, elements);
    add_saturating(&row->bytes, bytes);
}

static void put_tensor(TreeRow *row, const Model *model, uint32_t index) {
    row->tensor = index;
    if (index != NNL_NONE) {
        add_sizes(row, 1, model->tensors[index].count, tensor_byte_size(&model->tensors[index]));
    }
}

// The node's own row, then its tensors and data. Returns the index of its own row.
static uint32_t add_node_rows(Arena *arena, TreeRows *rows, const Model *model, const Graph *tree,
                              uint32_t index, uint32_t depth) {
    const Node *node = &tree->nodes[index];
    uint32_t own = (uint32_t)rows->count;
    const TreeRow blank = {.depth = depth + 1, .node = index, .tensor = NNL_NONE};
    vec_push(arena, rows, blank);
    rows->items[own].label = node->caption;
    rows->items[own].depth = depth;
    for (const Operand *input = node->inputs; input < node->inputs + node->input_count; input++) {
        TreeRow row = blank;
        row.label = input->name;
        row.end = (uint32_t)rows->count + 1;
        put_tensor(&row, model, tree->values[input->value].tensor);
        add_sizes(&rows->items[own], row.tensor_count, row.elements, row.bytes);
        if (node->input_count == 1 && !*input->name) {
            rows->items[own].tensor = row.tensor;
        } else {
            vec_push(arena, rows, row);
        }
    }
    attr_each(attribute, &node->attributes) {
        TreeRow row = blank;
        row.label = attribute->name;
        row.end = (uint32_t)rows->count + 1;
        row.data = attribute;
        if (node->attributes.count == 1 && node->input_count == 0 &&
            str_is(STR("value"), attribute->name)) {
            rows->items[own].data = attribute;
        } else {
            vec_push(arena, rows, row);
        }
    }
    return own;
}

TreeRows tree_rows(Arena *arena, const Model *model, const Graph *tree) {
    typedef struct {
        uint32_t first_child, next, row;
    } Links;
    uint32_t root = tree->node_count;
    Links *links = NEW_ARRAY(arena, Links, root + 1);
    memset(links, 0xFF, (root + 1) * sizeof *links);
    for (uint32_t n = root; n-- > 0;) {
        Links *parent = &links[tree->nodes[n].parent == NNL_NONE ? root : tree->nodes[n].parent];
        links[n].next = parent->first_child;
        parent->first_child = n;
    }
    TreeRows rows = {};
    rows.items = arena_grow(arena, nullptr, &rows.capacity, sizeof *rows.items);
    uint32_t depth = 0;
    for (uint32_t n = links[root].first_child; n != NNL_NONE;) {
        if (links[n].row == NNL_NONE) {
            links[n].row = add_node_rows(arena, &rows, model, tree, n, depth);
            if (links[n].first_child != NNL_NONE) {
                n = links[n].first_child;
                depth++;
                continue;
            }
        }
        TreeRow *row = &rows.items[links[n].row];
        uint32_t parent = tree->nodes[n].parent;
        row->end = (uint32_t)rows.count;
        if (parent != NNL_NONE) {
            add_sizes(&rows.items[links[parent].row], row->tensor_count, row->elements, row->bytes);
        }
        depth -= links[n].next == NNL_NONE;
        n = links[n].next == NNL_NONE ? parent : links[n].next;
    }
    return rows;
}
