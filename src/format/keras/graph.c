// A model's graph: one node for each call of a layer.
#include "format/keras/rules.h"

// A model that is called on more kinds of input than this gets one graph for all the rest.
#define MAX_INSTANCES 16

typedef struct Instance {
    Layer *model;
    GraphDraft *graph;
    ValueDraft *const *given; // the inputs that it was made for
    size_t given_count;
    NodeDraft **nodes;   // by call
    ValueDraft **inputs; // by call, for input layers
} Instance;

static ValueDraft *add_input(Instance *instance, const Member *member) {
    const Layer *layer = member->layer;
    const Attr *shape = attr_get(&layer->attributes, "batch_shape");
    shape = shape ? shape : attr_get(&layer->attributes, "batch_input_shape");
    const Attr *dtype = attr_get(&layer->attributes, "input_dtype");
    dtype = dtype ? dtype : attr_get(&layer->attributes, "dtype");
    return graph_value(instance->graph, str(member->name), policy_of(dtype).compute,
                       shape_of_attr(instance->graph->builder->arena, shape));
}

static void add_parts(NodeDraft *node, const Layer *layer, const Layer *host) {
    // Each call repeats its layer's settings, so their number is not bound by the size of the file.
    layer->reader->settings_shown += (size_t)layer->attributes.count + 1;
    if (layer->reader->settings_shown > LIMIT_OPERANDS) {
        bail("its layers' calls have more than the limit of %d attributes", LIMIT_OPERANDS);
    }
    if (layer != host) {
        node_part(node, layer->type, layer->op ? layer->op->category : NNL_CUSTOM);
    }
    bool is_mirror = layer->inner.count == 2 && strcmp(layer->type, "Bidirectional") == 0 &&
                     strcmp(layer->inner.items[0]->type, layer->inner.items[1]->type) == 0;
    for (size_t i = 0; i < layer->inner.count - is_mirror; i++) {
        add_parts(node, layer->inner.items[i], host);
    }
    const Attr *activation = attr_get(&layer->attributes, "activation");
    const Attr *quantized = attr_get(activation, "activation"); // in a QuantizeAwareActivation
    activation = quantized ? quantized : activation;
    const Attr *type = attr_get(activation, "class_name");
    const char *name = attr_as_string(type ? type : activation, "linear");
    nnl_category category = layer->op ? layer->op->category : NNL_CUSTOM;
    if (category == NNL_ACTIVATION && layer == host && activation) {
        node->caption = name;
    } else if (!str_is_one_of(str(name), "linear NoOpActivation") &&
               (category == NNL_CONVOLUTION || category == NNL_DENSE ||
                category == NNL_ACTIVATION)) {
        node_part(node, name, NNL_ACTIVATION);
    }
}

static NodeDraft *add_node(Instance *instance, const Member *member, const Call *call) {
    Layer *layer = member->layer;
    NodeDraft *node = graph_node(instance->graph, str(member->name), str(layer->type), layer->op);
    node->context = layer;
    node->attributes = layer->attributes;
    node->caption = layer->function ? str_after_last(str(layer->function), '.').data : nullptr;
    if (strcmp(layer->type, "Merge") == 0) {
        node->caption = attr_as_string(setting(node, "mode"), nullptr);
        node->caption = node->caption && strlen(node->caption) <= 6 ? node->caption : nullptr;
    }
    for (size_t i = 0; i < call->options.count; i++) {
        const Attr *option = &call->options.items[i];
        if (i >= LIMIT_RANK || !attr_get(&layer->attributes, option->name)) {
            node_attribute(node, str(option->name), *option);
        }
    }
    add_parts(node, layer, layer);
    if (!layer->op && !layer->function) {
        node_warn_unknown(node);
    }
    vec_push(instance->graph->builder->scratch, &layer->nodes, node);
    ensure_output(node, 0);
    return node;
}

// `user` is null for the model's own inputs and outputs.
static ValueDraft *follow(Instance *instance, const Link *link, NodeDraft *user) {
    Builder *builder = instance->graph->builder;
    const Member *member = link->member;
    ValueDraft *value = nullptr;
    if (member && (uint64_t)link->call < member->calls.count && link->output >= 0) {
        size_t call = member->first_call + (size_t)link->call;
        value = member->layer->is_input
                    ? instance->inputs[call]
                    : ensure_output(instance->nodes[call], (size_t)link->output);
    }
    if (!value) {
        const char *fault = member ? "a call or output that does not exist, of layer"
                                   : "a layer that does not exist,";
        if (user) {
            node_warn(user, NNL_DANGLING, "it refers to %s '%.200s'", fault, link->name);
        } else {
            builder_warn(builder, NNL_DANGLING, "model '%.200s' refers to %s '%.200s'",
                         instance->model->name, fault, link->name);
        }
        value = graph_value(instance->graph, str(link->name), nullptr, SHAPE_UNKNOWN);
    }
    if (link->recorded && value->shape.rank < 0) {
        value->shape = shape_of_attr(builder->arena, untagged(attr_get(link->recorded, "shape")));
    }
    if (link->recorded && value->dtype == DTYPE(UNKNOWN)) {
        value->dtype = policy_of(attr_get(link->recorded, "dtype")).compute;
    }
    return value;
}

// The shape that a layer was built for is all that is known after code of the user's own.
static void recall_built_shape(const Member *member, NodeDraft *node) {
    ValueDraft *input = input_value(node, 0);
    const NodeDraft *source = input ? input->producer : nullptr;
    if (source && (source->category == NNL_CUSTOM || !source->op->rule) && input->shape.rank < 0 &&
        member->calls.count == 1 && node->inputs.count == 1 && !member->layer->is_shared) {
        const Attr *built = attr_get(attr_get(member->layer->entry, "build_config"), "input_shape");
        built = built ? built : map_get(&member->layer->reader->built_shapes, str(member->name));
        input->shape = shape_of_attr(node_arena(node), untagged(built));
    }
}

static void connect(Instance *instance, const Member *member, size_t index) {
    Builder *builder = instance->graph->builder;
    const Call *call = &member->calls.items[index];
    NodeDraft *node = instance->nodes[member->first_call + index];
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Argument *argument = &call->arguments.items[i];
        if (argument->constant) {
            const char *name = text_format(builder->scratch, "%.200s/constant_%zu", node->name, i);
            TensorDraft *tensor = constant_tensor(builder, str(name), argument->constant);
            node_input(node, argument->keyword, graph_constant(instance->graph, tensor));
        } else {
            node_input(node, argument->keyword, follow(instance, &argument->link, node));
        }
    }
    recall_built_shape(member, node);
}

static void add_members(Instance *instance) {
    const Network *network = instance->model->network;
    for (size_t m = 0; m < network->members.count; m++) {
        const Member *member = network->members.items[m];
        for (size_t c = 0; c < member->calls.count; c++) {
            if (member->layer->is_input) {
                instance->inputs[member->first_call + c] = add_input(instance, member);
            } else {
                NodeDraft *node = add_node(instance, member, &member->calls.items[c]);
                instance->nodes[member->first_call + c] = node;
                if (!*node->name) { // as in Keras 0.x
                    output_value(node, 0)->name =
                        text_format(node_arena(node), "%.200s#%u", node->type, node->index);
                } else if (c > 0) {
                    output_value(node, 0)->name =
                        text_format(node_arena(node), "%.200s#%zu", node->name, c);
                }
            }
        }
    }
    for (size_t m = 0; m < network->members.count; m++) {
        const Member *member = network->members.items[m];
        for (size_t c = 0; c < member->calls.count && !member->layer->is_input; c++) {
            connect(instance, member, c);
        }
    }
}

static void add_ends(Instance *instance) {
    const Network *network = instance->model->network;
    GraphDraft *graph = instance->graph;
    for (size_t i = 0; i < network->inputs.count; i++) {
        ValueDraft *input = follow(instance, &network->inputs.items[i], nullptr);
        const ValueDraft *given = i < instance->given_count ? instance->given[i] : nullptr;
        if (given) {
            input->shape = shape_merge(graph->builder->arena, given->shape, input->shape);
        }
        graph_input(graph, input);
    }
    for (size_t i = 0; i < network->outputs.count; i++) {
        graph_output(graph, follow(instance, &network->outputs.items[i], nullptr));
    }
}

static bool suits(const Instance *instance, ValueDraft *const *inputs, size_t count) {
    bool same = instance->given_count == count;
    for (size_t i = 0; same && i < count; i++) {
        same = shape_equal(instance->given[i]->shape, inputs[i]->shape);
    }
    return same;
}

GraphDraft *graph_of_model(Layer *model, ValueDraft *const *inputs, size_t count) {
    Builder *builder = model->reader->builder;
    Network *network = model->network;
    for (size_t i = 0; i < network->instances.count; i++) {
        if (i == MAX_INSTANCES || suits(network->instances.items[i], inputs, count)) {
            return network->instances.items[i]->graph;
        }
    }
    Instance *instance = NEW(builder->scratch, Instance);
    *instance = (Instance){model,
                           builder_graph(builder, str(model->name)),
                           inputs,
                           network->instances.count < MAX_INSTANCES ? count : 0,
                           NEW_ARRAY(builder->scratch, NodeDraft *, network->call_count),
                           NEW_ARRAY(builder->scratch, ValueDraft *, network->call_count)};
    vec_push(builder->scratch, &network->instances, instance);
    instance->graph->attributes = model->attributes;
    add_members(instance);
    add_ends(instance);
    infer_graph(instance->graph);
    return instance->graph;
}
