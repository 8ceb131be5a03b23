// The three kinds of model: Sequential, Functional, and the Graph of Keras 0.x.
#include "format/keras/rules.h"

static Arena *scratch_of(const Layer *model) {
    return model->reader->builder->scratch;
}

static Member *add_member(Layer *model, const Attr *entry, const char *name) {
    Network *network = model->network;
    Member *member = NEW(scratch_of(model), Member);
    member->layer = layer_read(model->reader, entry, model);
    member->name = name ? name : member->layer->name;
    member->inbound_nodes = attr_get(entry, "inbound_nodes");
    vec_push(scratch_of(model), &network->members, member);
    map_put(scratch_of(model), &network->by_name, str(member->name), member);
    return member;
}

static Link link_to(Member *member) {
    return (Link){.member = member, .name = member->name};
}

static Link add_call(Layer *model, Member *member, const Link *inputs, size_t count) {
    Call call = {};
    for (size_t i = 0; i < count; i++) {
        vec_push(scratch_of(model), &call.arguments, (Argument){.link = inputs[i]});
    }
    vec_push(scratch_of(model), &member->calls, call);
    return link_to(member);
}

// A layer that the file implies and does not list.
static Member *add_implied(Layer *model, const char *type, const Attr *settings, size_t count) {
    Arena *arena = model->reader->builder->arena;
    Attr parts[] = {attr_named("class_name", attr_text(type)),
                    attr_named("config", attr_map(arena, settings, count))};
    Attr entry = attr_map(arena, parts, COUNT_OF(parts));
    return add_member(model, arena_copy(arena, &entry, 1, sizeof entry), nullptr);
}

static Link add_input(Layer *model, const char *name, Attr shape, const Attr *dtype) {
    Attr settings[] = {attr_named("name", attr_text(name)), attr_named("batch_input_shape", shape),
                       attr_named("dtype", dtype ? *dtype : attr_text("float32"))};
    Link link = link_to(add_implied(model, "InputLayer", settings, COUNT_OF(settings)));
    vec_push(scratch_of(model), &model->network->inputs, link);
    return link;
}

// Keras 0.x leaves the batch out of a shape.
static Attr with_batch(Arena *arena, const Attr *shape) {
    if (!attr_is(shape, NNL_LIST)) {
        return attr_null();
    }
    Attr *items = NEW_ARRAY(arena, Attr, (size_t)shape->count + 1);
    for (uint32_t i = 0; i < shape->count; i++) {
        items[i + 1] = shape->items[i];
    }
    return (Attr){.kind = NNL_LIST, .count = shape->count + 1, .items = items};
}

// ---- Sequential ----

static const Attr *config_of(const Attr *entry) {
    return attr_get(entry, "class_name") ? attr_get(entry, "config") : entry;
}

static const Attr *layers_of(const Attr *config) {
    return attr_is(config, NNL_LIST) ? config : attr_get(config, "layers");
}

static Attr first_shape(const Layer *model, const Attr *first) {
    const Attr *config = config_of(first);
    const Attr *places[] = {attr_get(config, "batch_input_shape"),
                            attr_get(model->config, "build_input_shape"),
                            attr_get(attr_get(model->entry, "build_config"), "input_shape"),
                            attr_get(attr_get(first, "build_config"), "input_shape")};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (attr_is(untagged(places[i]), NNL_LIST)) {
            return *untagged(places[i]);
        }
    }
    return with_batch(model->reader->builder->arena, attr_get(config, "input_shape"));
}

static Link add_chain(Layer *model, const Attr *layers, int depth);

// The inputs of a Sequential's first layer: those of the model, or the branches of a Keras 1 Merge.
static LinkVec add_sources(Layer *model, const Attr *first, int depth) {
    const Attr *config = config_of(first);
    const Attr *type = attr_get(first, config == first ? "name" : "class_name");
    LinkVec sources = {};
    if (attr_string_is(type, "Merge") && depth < LIMIT_GRAPH_DEPTH) {
        attr_each(branch, attr_get(config, "layers")) {
            const Attr *layers = layers_of(config_of(branch));
            bool is_chain = layers && !attr_get(config_of(branch), "input_layers");
            Attr alone = {.kind = NNL_LIST, .count = 1, .items = branch};
            vec_push(scratch_of(model), &sources,
                     add_chain(model, is_chain ? layers : &alone, depth + 1));
        }
    }
    if (sources.count == 0) {
        const char *layer = attr_as_string(attr_get(config, "name"), nullptr);
        const Attr *dtype = attr_get(config, "input_dtype");
        const char *name = layer && config != first
                               ? text_format(model->reader->builder->arena, "%s_input", layer)
                               : "input";
        vec_push(scratch_of(model), &sources,
                 add_input(model, name, first_shape(model, first),
                           dtype ? dtype : attr_get(config, "dtype")));
    }
    return sources;
}

static Link add_chain(Layer *model, const Attr *layers, int depth) {
    Link last = {.name = ""};
    attr_each(entry, layers) {
        if (entry != layers->items) {
            last = add_call(model, add_member(model, entry, nullptr), &last, 1);
        } else if (attr_string_is(attr_get(entry, "class_name"), "InputLayer")) {
            last = link_to(add_member(model, entry, nullptr));
            vec_push(scratch_of(model), &model->network->inputs, last);
        } else {
            LinkVec sources = add_sources(model, entry, depth);
            last = add_call(model, add_member(model, entry, nullptr), sources.items, sources.count);
        }
    }
    return last;
}

// ---- The Graph of Keras 0.x ----

static Link link_named(const Layer *model, const Attr *name) {
    const char *text = attr_as_string(name, "");
    return (Link){.member = map_get(&model->network->by_name, str(text)), .name = text};
}

// What flows into a node or an output: one `input`, or its `inputs` merged.
static Link add_graph_source(Layer *model, const Attr *place) {
    const Attr *inputs = attr_get(place, "inputs");
    if (attr_count(inputs) == 0) {
        return link_named(model, attr_get(place, "input"));
    }
    LinkVec links = {};
    attr_each(name, inputs) {
        vec_push(scratch_of(model), &links, link_named(model, name));
    }
    Arena *arena = model->reader->builder->arena;
    const char *owner = attr_as_string(attr_get(place, "name"), "");
    Attr settings[4] = {attr_named("name", attr_text(text_format(arena, "%s_merge", owner)))};
    size_t count = 1;
    attr_each(item, place) {
        if (count < COUNT_OF(settings) &&
            str_is_one_of(str(item->name), "merge_mode concat_axis dot_axes")) {
            settings[count++] = *item;
        }
    }
    return add_call(model, add_implied(model, "Merge", settings, count), links.items, links.count);
}

static void read_graph(Layer *model) {
    Network *network = model->network;
    attr_each(input, attr_get(model->config, "input_config")) {
        const Attr *batch_shape = attr_get(input, "batch_input_shape");
        bool is_int = attr_string_is(attr_get(input, "dtype"), "int");
        Attr dtype = attr_text(is_int ? "int32" : "float32");
        add_input(model, attr_as_string(attr_get(input, "name"), ""),
                  attr_is(batch_shape, NNL_LIST)
                      ? *batch_shape
                      : with_batch(model->reader->builder->arena, attr_get(input, "input_shape")),
                  &dtype);
    }
    attr_each(node, attr_get(model->config, "nodes")) {
        add_member(model, node, node->name);
    }
    attr_each(place, attr_get(model->config, "node_config")) {
        Link source = add_graph_source(model, place);
        Link node = link_named(model, attr_get(place, "name"));
        if (node.member) {
            add_call(model, node.member, &source, 1);
        }
    }
    attr_each(place, attr_get(model->config, "output_config")) {
        vec_push(scratch_of(model), &network->outputs, add_graph_source(model, place));
    }
}

bool network_read(Layer *model) {
    const Attr *layers = layers_of(model->config);
    bool is_graph = attr_get(model->config, "nodes") && attr_get(model->config, "node_config");
    bool is_functional = attr_is(layers, NNL_LIST) && attr_get(model->config, "input_layers");
    bool has_input = attr_string_is(attr_get(attr_at(layers, 0), "class_name"),
                                    "InputLayer"); // as a subclass has
    bool is_sequential =
        attr_is(layers, NNL_LIST) && (has_input || strcmp(model->type, "Sequential") == 0);
    if (!is_graph && !is_functional && !is_sequential) {
        return false;
    }
    Network *network = model->network = NEW(scratch_of(model), Network);
    if (is_graph) {
        read_graph(model);
    } else if (is_functional) {
        attr_each(entry, layers) {
            add_member(model, entry, nullptr);
        }
        calls_read(model, network);
    } else if (layers->count > 0) {
        vec_push(scratch_of(model), &network->outputs, add_chain(model, layers, 0));
    }
    for (size_t m = 0; m < network->members.count; m++) {
        Member *member = network->members.items[m];
        if (member->calls.count == 0) {
            add_call(model, member, nullptr, 0);
        }
        member->first_call = network->call_count;
        network->call_count += member->calls.count;
    }
    return true;
}
