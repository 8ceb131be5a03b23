// Turns the weights of layers into tensors.
#include "format/keras/rules.h"
#include "format/keras/store.h"

void weight_bind(Weight *weight, Stored *stored) {
    weight->stored = weight->stored ? weight->stored : stored; // a shared layer may be saved twice
    stored->is_claimed = true;
}

void weight_add_stored(Layer *layer, const char *name, Stored *stored) {
    Weight weight = {name, .shape = stored->shape, .is_unlisted = true};
    weight.is_state = stored_role(stored) != NNL_TRAINABLE;
    weight_bind(&weight, stored);
    vec_push(layer->reader->builder->scratch, &layer->weights, weight);
}

bool weight_fits(const Layer *layer, const Weight *weight, const Stored *stored) {
    int64_t count = shape_count(weight->shape);
    int64_t stored_count = shape_count(stored->shape);
    return layer->has_other_layout ? count < 0 || stored_count < 0 || count == stored_count
                                   : shape_compatible(weight->shape, stored->shape);
}

Str weight_part(const Weight *weight) {
    Str holder = str(weight->holder);
    return str_slice(holder, 0,
                     str_ends(holder, STR("_dense")) ? holder.size - strlen("_dense") : 0);
}

static bool is_frozen(const Layer *layer) {
    while (layer && layer->is_trainable) {
        layer = layer->parent;
    }
    return layer;
}

// Where a wrapped layer is within its wrapper: "forward/", "cell_1/", or nothing if that is clear.
static const char *place_in(const Layer *wrapper, const Layer *inner, const char *outer) {
    Arena *scratch = wrapper->reader->builder->scratch;
    if (strcmp(wrapper->type, "Bidirectional") == 0) {
        return text_format(scratch, "%s%s/", outer,
                           inner == wrapper->inner.items[0] ? "forward" : "backward");
    }
    return wrapper->inner.count > 1 ? text_format(scratch, "%s%.60s/", outer, inner->name) : outer;
}

static const char *port_name(Builder *builder, const char *place, const Weight *weight, Out *room) {
    room->size = 0;
    out_text(room, place);
    if (weight_part(weight).size > 0) {
        out_bytes(room, weight_part(weight));
        out_char(room, '/');
    }
    out_text(room, weight->name);
    return builder_intern(builder, out_str(room));
}

// The names of the nested models around a layer, and its own.
static void put_scope(Out *out, const Layer *layer) {
    if (layer->parent) {
        put_scope(out, layer->parent);
        if (layer->parent->network) {
            out_bytes(out, (Str){layer->name, strnlen(layer->name, LIMIT_PATH)});
            out_char(out, '/');
        }
    }
}

// An attention layer's configuration does not say that its parts were quantized.
static bool is_quantized(const Layer *layer) {
    const Weight *first = layer->weights.items;
    return first->stored && first->stored->dtype == DTYPE(INT8);
}

// Vocabularies, generators of random numbers, metrics and scales come and go with the version.
static bool may_have_more(const Layer *layer) {
    nnl_category category = layer->op ? layer->op->category : NNL_CUSTOM;
    return layer->has_other_weights || layer->is_variant || layer->network ||
           category == NNL_DATA || category == NNL_DROPOUT || category == NNL_CUSTOM ||
           category == NNL_LOSS || category == NNL_ATTENTION;
}

static nnl_role role_of(const Layer *layer, const Weight *weight) {
    const DType *dtype = weight->stored ? weight->stored->dtype : weight->dtype;
    bool is_table = weight->is_unlisted && layer->op && layer->op->category == NNL_DATA;
    if (dtype == DTYPE(STRING) || is_table) {
        return NNL_CONSTANT;
    }
    bool is_whole = dtype_class(dtype) == CLASS_INT || dtype_class(dtype) == CLASS_UINT;
    bool is_scale = weight->is_unlisted && (is_quantized(layer) || layer->has_other_state);
    return weight->is_state || is_whole || is_scale || is_frozen(layer) ? NNL_FROZEN
                                                                        : NNL_TRAINABLE;
}

static void check_weight(Layer *layer, const Weight *weight, const Store *store, NodeDraft *node,
                         const char *port) {
    Arena *scratch = layer->reader->builder->scratch;
    if (!weight->stored) {
        if (store->layout != STORE_NONE && !store->absent && shape_count(weight->shape) >= 0) {
            node_warn(node, NNL_MISMATCH, "the file holds no weights for its '%.200s'", port);
        }
    } else if (weight->is_unlisted) {
        if (!may_have_more(layer)) {
            node_warn(node, NNL_MISMATCH, "its configuration has no place for the stored '%.200s'",
                      port);
        }
    } else if (!weight_fits(layer, weight, weight->stored) && !is_quantized(layer)) {
        node_warn(node, NNL_MISMATCH,
                  "its '%.200s' is stored as %s, but its configuration needs %s", port,
                  shape_text(scratch, weight->stored->shape), shape_text(scratch, weight->shape));
    }
}

static TensorDraft *make_tensor(Layer *layer, const Weight *weight, const Store *store,
                                const char *port, Out *room) {
    Builder *builder = layer->reader->builder;
    room->size = 0;
    put_scope(room, layer_host(layer));
    out_text(room, port);
    nnl_role role = role_of(layer, weight);
    Stored *stored = weight->stored;
    if (stored) {
        // A path in a .keras file names only classes and numbers.
        const char *name = store->layout == STORE_PATHS && *layer_host(layer)->name
                               ? out_terminated(room)
                               : stored_name(builder, store, stored);
        return stored_tensor(builder, stored, name, role);
    }
    TensorDraft *tensor = builder_tensor(builder, out_str(room), weight->dtype, weight->shape);
    tensor->tensor.role = role;
    if (store->absent) {
        tensor_set_absent(tensor, store->absent);
    }
    return tensor;
}

static void attach(const Layer *host, Layer *layer, const char *place, const Store *store,
                   Out *room) {
    for (size_t i = 0; i < layer->inner.count; i++) {
        Layer *inner = layer->inner.items[i];
        attach(host, inner, place_in(layer, inner, place), store, room);
    }
    for (size_t w = 0; w < layer->weights.count; w++) {
        Weight *weight = &layer->weights.items[w];
        const char *port = port_name(layer->reader->builder, place, weight, room);
        if (!weight->tensor) {
            weight->tensor = make_tensor(layer, weight, store, port, room);
            if (host->nodes.count > 0) {
                check_weight(layer, weight, store, host->nodes.items[0], port);
            }
        }
        ValueDraft *value = nullptr;
        for (size_t n = 0; n < host->nodes.count; n++) {
            NodeDraft *node = host->nodes.items[n];
            if (!value || value->graph != node->graph) {
                value = graph_constant(node->graph, weight->tensor);
            }
            node_input(node, port, value);
        }
    }
    bool is_unseen = layer->has_other_weights && (store->layout == STORE_NONE || store->absent);
    for (size_t n = 0; is_unseen && n < host->nodes.count; n++) {
        host->nodes.items[n]->parameters_unknown = true;
    }
}

void weights_attach(Reader *reader, const Store *store) {
    Builder *builder = reader->builder;
    Out room = out_to_memory(builder->scratch);
    for (size_t i = 0; i < reader->layers.count; i++) {
        Layer *layer = reader->layers.items[i];
        if (layer->nodes.count > 0 || !layer->parent) {
            attach(layer, layer, "", store, &room);
        }
    }
    for (size_t i = 0; i < store->items.count; i++) {
        Stored *stored = store->items.items[i];
        if (!stored->is_claimed) {
            TensorDraft *tensor =
                stored_tensor(builder, stored, stored_name(builder, store, stored),
                              stored->is_training_state ? NNL_OPTIMIZER : NNL_CONSTANT);
            if (!stored->is_training_state) {
                tensor_warn(tensor, NNL_MISMATCH, "it belongs to no layer of the model");
            }
        }
    }
}
