// A dictionary without a graph, such as a trainer's .ckp file, as a tree.
#include "format/cntk/v2.h"
#include "model/tree.h"

typedef struct {
    const Dictionary *dictionary;
    GraphDraft *tree;
    nnl_role role;
} State;

// Plain data is shown whole; anything with a dictionary or an array inside gets a node.
static bool has_parts(const Attr *value) {
    attr_each(item, value->kind == NNL_LIST ? value : nullptr) {
        if (has_parts(item)) {
            return true;
        }
    }
    return value->kind == NNL_MAP;
}

static void add_item(const State *state, NodeDraft *parent, Str label, const Attr *value);

static void add_items(const State *state, NodeDraft *parent, const Attr *holder) {
    attr_each(item, holder) {
        char number[24];
        snprintf(number, sizeof number, "%td", item - holder->items);
        add_item(state, parent, str(item->name ? item->name : number), item);
    }
}

static void add_item(const State *state, NodeDraft *parent, Str label, const Attr *value) {
    if (v2_is_array(state->dictionary, value)) {
        NodeDraft *leaf = tree_node(state->tree, parent, label, STR("tensor"));
        TensorDraft *tensor = v2_tensor(state->dictionary, value, str(leaf->name));
        tensor->tensor.role = state->role;
        tree_tensor(leaf, STR(""), tensor);
    } else if (has_parts(value)) {
        Str type = value->kind == NNL_MAP ? STR("dict") : STR("list");
        add_items(state, tree_node(state->tree, parent, label, type), value);
    } else if (parent) {
        node_attribute(parent, label, *value);
    } else {
        tree_value_leaf(state->tree, nullptr, label, STR("value"), *value);
    }
}

void v2_read_state(const Dictionary *dictionary) {
    Builder *builder = dictionary->builder;
    bool is_trainer = attr_get(&dictionary->top, "Learners") ||
                      attr_string_is(attr_get(&dictionary->top, "type"), "Learner");
    builder->title = is_trainer ? "CNTK v2 trainer state" : "CNTK v2 dictionary";
    builder_warn(builder, NNL_NOTE, "%s", is_trainer ? CNTK_NO_GRAPH : "the file holds no graph");
    State state = {dictionary, builder_tree(builder, STR("")),
                   is_trainer ? NNL_OPTIMIZER : NNL_TRAINABLE};
    add_items(&state, nullptr, &dictionary->top);
}
