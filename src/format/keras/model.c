// Puts a configuration and its weights together.
#include "format/keras/rules.h"
#include "format/keras/store.h"
#include "model/tree.h"

static void add_to_tree(GraphDraft *tree, const Store *store, Stored *stored) {
    Builder *builder = tree->builder;
    TensorDraft *tensor =
        stored_tensor(builder, stored, stored_name(builder, store, stored), stored_role(stored));
    Str group = str(stored->group);
    if (group.size == 0) {
        tree_add(tree, tensor, '/');
        return;
    }
    Str label = str(stored->name);
    NodeDraft *node = tree_group(tree, group, '/');
    if (store->layout == STORE_LISTED && str_starts(label, group) && label.size > group.size + 1 &&
        label.data[group.size] == '/') {
        label = str_slice(label, group.size + 1, label.size);
    }
    if (stored->owner && !node_attr(node, "name")) {
        node_attribute(node, STR("name"), attr_text(stored->owner));
    }
    tree_tensor(node, label, tensor);
}

static GraphDraft *add_tree(Builder *builder, Str name, const Store *store) {
    GraphDraft *tree = builder_tree(builder, name);
    for (size_t i = 0; i < store->items.count; i++) {
        add_to_tree(tree, store, store->items.items[i]);
    }
    return tree;
}

static void add_subclassed(Builder *builder, const Layer *model, const Store *store) {
    GraphDraft *tree = add_tree(builder, str(*model->name ? model->name : model->type), store);
    tree->attributes = model->attributes;
    if (store->layout == STORE_NONE) {
        NodeDraft *node = tree_node(tree, nullptr, str(tree->name), str(model->type));
        node->attributes = model->attributes;
        node->parameters_unknown = true;
    }
    builder_warn(builder, NNL_NOTE,
                 "there is no graph: '%.200s' is a subclassed model or a single layer, whose "
                 "structure is in its Python code and not in the file",
                 model->type);
}

// Says where shapes stop being known, and why.
static void note_unknown_shapes(const Reader *reader) {
    for (size_t i = 0; i < reader->layers.count; i++) {
        const Layer *layer = reader->layers.items[i];
        NodeDraft *node = layer->nodes.count > 0 ? layer->nodes.items[0] : nullptr;
        if (node && node->category == NNL_CUSTOM && output_shape(node, 0).rank < 0 &&
            input_shape(node, 0).rank >= 0) {
            node_warn(node, NNL_NOTE,
                      "the shape of its output is unknown: the file does not record it, and "
                      "nnlens does not run its code");
        }
    }
}

static void add_graph(Layer *model, const Store *store) {
    match_unnamed(model, store);
    graph_of_model(model, nullptr, 0);
    if (store->layout == STORE_LISTED) {
        match_listed(model, store);
    } else if (store->layout == STORE_NAMED) {
        match_named(model, store);
    } else if (store->layout == STORE_PATHS) {
        match_paths(model, store);
    }
    weights_attach(model->reader, store);
    note_unknown_shapes(model->reader);
}

static void add_training(Builder *builder, const Attr *training) {
    attr_each(item, attr_is(training, NNL_MAP) ? training : nullptr) {
        if (item->kind != NNL_NULL) {
            builder_metadata(builder, item->name, attribute_shown(builder->arena, item));
        }
    }
}

void model_build(Builder *builder, const Contents *contents) {
    if (!contents->config) {
        add_tree(builder, STR(""), &contents->store);
        return;
    }
    Reader *reader = reader_new(builder);
    reader->built_shapes = contents->built_shapes;
    Layer *model = layer_read(reader, contents->config, nullptr);
    builder_metadata(builder, "class", attr_text(model->type));
    add_training(builder, contents->training ? contents->training
                                             : attr_get(contents->config, "compile_config"));
    if (model->network) {
        add_graph(model, &contents->store);
    } else {
        add_subclassed(builder, model, &contents->store);
    }
    warn_of_code(reader, contents->config);
    warn_of_code(reader, contents->training);
}
