// Matches the weights of legacy HDF5 files, by position, and of TensorFlow.js, by name.
#include "format/keras/rules.h"
#include "format/keras/store.h"

// Real names have a few parts, and real layers a few weights.
#define MAX_NAME_PARTS 24
#define MAX_PAIRS_TRIED 100000

typedef struct {
    Layer *layer;
    size_t index;
} Slot;
typedef VEC(Slot) SlotVec;

typedef struct {
    Arena *arena;
    uint32_t visit;
} Matcher;

static Weight *weight_in(Slot slot) {
    return &slot.layer->weights.items[slot.index];
}

static void add_layers(Matcher *matcher, Layer *layer, LayerVec *layers) {
    if (layer->visit == matcher->visit) {
        return;
    }
    layer->visit = matcher->visit;
    vec_push(matcher->arena, layers, layer);
    for (size_t i = 0; i < layer->inner.count; i++) {
        add_layers(matcher, layer->inner.items[i], layers);
    }
    for (size_t i = 0; layer->network && i < layer->network->members.count; i++) {
        add_layers(matcher, layer->network->members.items[i]->layer, layers);
    }
}

// The layer and all inside it, each once.
static LayerVec layers_in(Matcher *matcher, Layer *layer) {
    LayerVec layers = {};
    matcher->visit++;
    add_layers(matcher, layer, &layers);
    return layers;
}

// Keras saves all trainable weights, and then all others.
static SlotVec slots_in(Matcher *matcher, LayerVec layers) {
    SlotVec slots = {};
    for (int trainable = 1; trainable >= 0; trainable--) {
        for (size_t i = 0; i < layers.count; i++) {
            Layer *layer = layers.items[i];
            for (size_t w = 0; w < layer->weights.count; w++) {
                const Weight *weight = &layer->weights.items[w];
                if (!weight->is_unlisted &&
                    (layer->is_trainable && !weight->is_state) == trainable) {
                    vec_push(matcher->arena, &slots, (Slot){layer, w});
                }
            }
        }
    }
    return slots;
}

// Without TensorFlow's ":0".
static Str plain_name(const Stored *stored) {
    Str name = str(stored->name);
    return str_ends(name, STR(":0")) ? str_slice(name, 0, name.size - 2) : name;
}

// Without the "_1" that makes a name unique.
static Str unnumbered(Str name) {
    Str number = str_after_last(name, '_');
    uint64_t ignored;
    return number.size < name.size && str_to_uint(number, &ignored)
               ? str_slice(name, 0, name.size - number.size - 1)
               : name;
}

// Whether the name is on the slot's side of a Bidirectional, and in its part of an attention layer.
static bool is_in_place(Slot slot, Str name) {
    for (const Layer *layer = slot.layer; layer && layer->slot; layer = layer->parent) {
        if (str_ends(str(layer->slot), STR("ward_layer")) &&
            str_contains(name, STR("backward_")) != (*layer->slot == 'b')) {
            return false;
        }
    }
    Str leaf = str_after_last(name, '/');
    Str part = str_after_last(str_slice(name, 0, name.size - leaf.size - 1), '/');
    Str wanted = weight_part(weight_in(slot));
    return wanted.size == 0 || str_contains(part, wanted);
}

static bool has_same_name(Slot slot, Str name) {
    Str leaf = unnumbered(str_after_last(name, '/'));
    const char *wanted = weight_in(slot)->name;
    return str_is(leaf, wanted) ||
           (str_is(leaf, "kernel") && strcmp(wanted, "depthwise_kernel") == 0);
}

// Many names say nothing, but these rule out any other place.
static bool is_named_otherwise(Slot slot, const Stored *stored) {
    Str name = plain_name(stored);
    return !has_same_name(slot, name) &&
           str_is_one_of(str_after_last(name, '/'),
                         "kernel bias gamma beta moving_mean moving_variance");
}

static bool bind_in_order(SlotVec slots, StoredVec stored) {
    bool matches = slots.count == stored.count;
    for (size_t i = 0; matches && i < slots.count; i++) {
        matches = weight_fits(slots.items[i].layer, weight_in(slots.items[i]), stored.items[i]) &&
                  !is_named_otherwise(slots.items[i], stored.items[i]);
    }
    for (size_t i = 0; matches && i < slots.count; i++) {
        weight_bind(weight_in(slots.items[i]), stored.items[i]);
    }
    return matches;
}

static void bind_pass(SlotVec slots, StoredVec stored, bool by_name, bool by_shape) {
    for (size_t s = 0; s < stored.count; s++) {
        Stored *item = stored.items[s];
        Str name = plain_name(item);
        for (size_t i = 0; !item->is_claimed && i < slots.count; i++) {
            Slot slot = slots.items[i];
            Weight *weight = weight_in(slot);
            bool is_free = !weight->stored || (slot.layer->is_shared && by_name);
            if (is_free && (!by_name || has_same_name(slot, name)) && is_in_place(slot, name) &&
                (!by_shape || weight_fits(slot.layer, weight, item))) {
                weight_bind(weight, item);
            }
        }
    }
}

// What follows the layer's own name.
static const char *label_of(const Layer *layer, const Stored *stored) {
    Str name = plain_name(stored);
    Str prefix = str(layer->name);
    size_t skipped = 0;
    for (size_t at = 0; at + prefix.size + 1 < name.size && at < LIMIT_PATH && !skipped; at++) {
        Str rest = str_slice(name, at, name.size);
        bool matches = (at == 0 || name.data[at - 1] == '/') && str_starts(rest, prefix);
        skipped = matches && strchr("/_", rest.data[prefix.size]) ? at + prefix.size + 1 : 0;
    }
    return text_copy(layer->reader->builder->scratch, str_slice(name, skipped, name.size));
}

static void bind_to_layer(Matcher *matcher, Layer *layer, StoredVec stored, bool is_ordered) {
    SlotVec slots = slots_in(matcher, layers_in(matcher, layer));
    if (is_ordered && !layer->network && bind_in_order(slots, stored)) {
        return;
    }
    if (!layer->network && slots.count * stored.count <= MAX_PAIRS_TRIED) {
        bind_pass(slots, stored, true, true);
        bind_pass(slots, stored, true, false);
        bind_pass(slots, stored, false, true);
    }
    // Keras 1's names say nothing, so what is left is paired in order.
    for (size_t s = 0; s < stored.count; s++) {
        Stored *item = stored.items[s];
        if (!item->is_claimed && is_ordered && !layer->network && slots.count == stored.count &&
            !weight_in(slots.items[s])->stored) {
            weight_bind(weight_in(slots.items[s]), item);
        }
        if (!item->is_claimed) {
            weight_add_stored(layer, label_of(layer, item), item);
        }
    }
}

typedef struct Owner {
    Layer *layer;
    StoredVec stored;
    Map names;          // of its stored weights
    struct Owner *next; // of the same name, in another nested model
} Owner;

// A layer's name may have slashes, may follow those of models, and in Keras 1 ends at a "_".
static Owner *find_owner(const Map *owners, Str name) {
    size_t start = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int part = 0; part < MAX_NAME_PARTS && start < name.size; part++) {
            int tried = 0;
            for (size_t end = name.size - 1; end > start && tried < MAX_NAME_PARTS; end--) {
                if (name.data[end] != (pass == 0 ? '/' : '_')) {
                    continue;
                }
                Owner *owner = map_get(owners, str_slice(name, start, end));
                if (owner) {
                    return owner;
                }
                tried++;
            }
            const char *slash = memchr(name.data + start, '/', name.size - start);
            start = slash ? (size_t)(slash - name.data) + 1 : name.size;
        }
        start = 0;
    }
    return nullptr;
}

// Layers of one name in several nested models each take a weight's name once, in order.
static void give(Arena *arena, Owner *owner, Stored *stored) {
    Str leaf = unnumbered(plain_name(stored));
    for (int i = 0; i < MAX_NAME_PARTS && owner->next && map_get(&owner->names, leaf); i++) {
        owner = owner->next;
    }
    if (owner->next) {
        map_put(arena, &owner->names, leaf, stored);
    }
    vec_push(arena, &owner->stored, stored);
}

// Gives each weight to the layer inside `outer` that its name mentions; the rest are returned.
static StoredVec bind_by_owner(Matcher *matcher, Layer *outer, LayerVec layers, StoredVec stored,
                               bool is_ordered) {
    Owner *all = NEW_ARRAY(matcher->arena, Owner, layers.count);
    Map owners = {};
    for (size_t i = layers.count; i-- > 0;) {
        Layer *layer = layers.items[i];
        if (layer != outer && !layer->network && !layer->is_input && layer_host(layer) == layer) {
            void **slot = map_slot(matcher->arena, &owners, str(layer->name));
            all[i] = (Owner){layer, .next = *slot};
            *slot = &all[i];
        }
    }
    StoredVec rest = {};
    for (size_t i = 0; i < stored.count; i++) {
        Owner *owner = find_owner(&owners, plain_name(stored.items[i]));
        if (owner) {
            give(matcher->arena, owner, stored.items[i]);
        } else {
            vec_push(matcher->arena, &rest, stored.items[i]);
        }
    }
    for (size_t i = 0; i < layers.count; i++) {
        if (all[i].stored.count > 0) {
            bind_to_layer(matcher, all[i].layer, all[i].stored, is_ordered);
        }
    }
    return rest;
}

void match_named(Layer *model, const Store *store) {
    Matcher matcher = {arena_new(model->reader->builder->scratch)};
    StoredVec weights = {};
    for (size_t i = 0; i < store->items.count; i++) {
        if (!store->items.items[i]->is_training_state) {
            vec_push(matcher.arena, &weights, store->items.items[i]);
        }
    }
    bind_by_owner(&matcher, model, layers_in(&matcher, model), weights, false);
    arena_free(matcher.arena);
}

// ---- Legacy HDF5 ----

static void bind_group(Matcher *matcher, Layer *layer, StoredVec stored) {
    LayerVec layers = layers_in(matcher, layer);
    if (bind_in_order(slots_in(matcher, layers), stored)) {
        return;
    }
    StoredVec rest = bind_by_owner(matcher, layer, layers, stored, true);
    if (rest.count > 0) {
        bind_to_layer(matcher, layer, rest, true);
    }
}

typedef struct {
    Layer *layer;
    StoredVec stored;
} Group;
typedef VEC(Group) GroupVec;

static GroupVec groups_of(Matcher *matcher, Layer *model, const Store *store) {
    GroupVec groups = {};

    for (size_t i = 0; i < store->items.count; i++) {
        Stored *stored = store->items.items[i];
        if (stored->is_training_state) {
            continue;
        }
        Str name = str(stored->group);
        if (str_is(name, "top_level_model_weights")) {
            weight_add_stored(model, label_of(model, stored), stored);
            continue;
        }
        if (groups.count == 0 || !str_is(name, store->items.items[i - 1]->group)) {
            const Member *member = map_get(&model->network->by_name, name);
            Layer *layer = member ? member->layer : map_get(&model->reader->by_name, name);
            vec_push(matcher->arena, &groups, (Group){layer == model ? nullptr : layer});
        }
        vec_push(matcher->arena, &groups.items[groups.count - 1].stored, stored);
    }
    return groups;
}

void match_unnamed(Layer *model, const Store *store) {
    Builder *builder = model->reader->builder;
    Network *network = model->network;
    NameVec spare = {};
    for (size_t i = 0; i < store->layer_names.count; i++) {
        if (!map_get(&network->by_name, str(store->layer_names.items[i]))) {
            vec_push(builder->scratch, &spare, store->layer_names.items[i]);
        }
    }
    size_t unnamed = 0;
    for (size_t m = 0; m < network->members.count; m++) {
        unnamed += !*network->members.items[m]->name;
    }
    for (size_t m = 0, next = 0; unnamed == spare.count && next < spare.count; m++) {
        Member *member = network->members.items[m];
        if (!*member->name) {
            member->name = member->layer->name = spare.items[next++];
            map_put(builder->scratch, &network->by_name, str(member->name), member);
        }
    }
}

// Keras ignores names: it gives the groups, in order, to the layers that have weights.
static void name_by_position(Matcher *matcher, const Layer *model, GroupVec groups) {
    LayerVec weighted = {};
    for (size_t i = 0; i < model->network->members.count; i++) {
        Layer *layer = model->network->members.items[i]->layer;
        if (slots_in(matcher, layers_in(matcher, layer)).count > 0) {
            vec_push(matcher->arena, &weighted, layer);
        }
    }
    for (size_t i = 0; weighted.count == groups.count && i < groups.count; i++) {
        groups.items[i].layer = weighted.items[i];
    }
}

void match_listed(Layer *model, const Store *store) {
    Matcher matcher = {arena_new(model->reader->builder->scratch)};
    GroupVec groups = groups_of(&matcher, model, store);
    bool all_named = true;
    for (size_t i = 0; i < groups.count; i++) {
        all_named &= groups.items[i].layer != nullptr;
    }
    if (!all_named) {
        name_by_position(&matcher, model, groups);
    }
    for (size_t i = 0; i < groups.count; i++) {
        if (groups.items[i].layer) {
            bind_group(&matcher, groups.items[i].layer, groups.items[i].stored);
        }
    }
    arena_free(matcher.arena);
}
