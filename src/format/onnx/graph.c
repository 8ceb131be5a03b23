// Graphs, bodies and functions. Every name in one is defined before any is looked up, so the order
// of the nodes does not matter.
#include "format/onnx/onnx.h"

Scope *scope_new(Onnx *onnx, Str name, int64_t opset) {
    Scope *scope = NEW(onnx->scratch, Scope);
    *scope = (Scope){.onnx = onnx, .graph = builder_graph(onnx->builder, name), .opset = opset};
    vec_push(onnx->scratch, &onnx->scopes, scope);
    return scope;
}

#define RELEASE_BYTES (8 << 20)

static void arrive_at(Onnx *onnx, const PbMessage *message) {
    if (message->at > onnx->released_at + RELEASE_BYTES ||
        message->at + RELEASE_BYTES < onnx->released_at) {
        file_release_pages(onnx->file);
        onnx->released_at = message->at;
    }
}

// ---- Names ----

static ValueDraft *define(Scope *scope, Str name, ValueDraft *value) {
    Str key =
        str_is(name, value->name) ? str(value->name) : name; // away from the file, if it can be
    void **slot = map_slot(scope->onnx->scratch, &scope->values, key);
    if (*slot) {
        builder_warn(scope->onnx->builder, NNL_MISMATCH, "'%.*s' is defined more than once",
                     STR_ARG(name));
    }
    *slot = *slot ? *slot : value;
    return value;
}

static ValueDraft *define_value(Scope *scope, Str name) {
    return define(scope, name, graph_value(scope->graph, name, nullptr, SHAPE_UNKNOWN));
}

// A constant is used in place. Anything else becomes an input of the body and of its node, so that
// the outer graph shows what the node depends on.
static ValueDraft *capture(Scope *scope, Str name, ValueDraft *outer) {
    Arena *scratch = scope->onnx->scratch;
    if (outer->tensor) {
        return define(scope, name, graph_constant(scope->graph, outer->tensor));
    }
    static const Attr mark = {.name = "captured", .kind = NNL_BOOL, .boolean = true};
    ValueDraft *inner = define_value(scope, name);
    inner->attributes = (Attr){.kind = NNL_MAP, .count = 1, .items = &mark};
    graph_input(scope->graph, inner);
    vec_push(scratch, &scope->captures, (Capture){outer, inner});
    void **seen = map_slot_int(scratch, &node_info(scope->owner)->captured, outer->index);
    if (!*seen) {
        *seen = outer;
        node_input(scope->owner, "captured", outer);
    }
    return inner;
}

static ValueDraft *look_up(Scope *scope, Str name) {
    ValueDraft *value = map_get(&scope->values, name);
    ValueDraft *outer = !value && scope->outer ? look_up(scope->outer, name) : nullptr;
    return outer ? capture(scope, name, outer) : value;
}

// In a file that is cut off, one warning stands for all that is missing.
static ValueDraft *use(Scope *scope, Str name, NodeDraft *user) {
    ValueDraft *value = look_up(scope, name);
    if (!value && !scope->onnx->source->cut && user) {
        node_warn(user, NNL_DANGLING, "nothing defines its input '%.*s'", STR_ARG(name));
    } else if (!value && !scope->onnx->source->cut) {
        builder_warn(scope->onnx->builder, NNL_DANGLING, "nothing defines the output '%.*s'",
                     STR_ARG(name));
    }
    return value ? value : define_value(scope, name);
}

// ---- Notes for people ----

typedef struct {
    Str text;
    AttrVec properties;
} Notes;

static Attr notes_map(Onnx *onnx, const Notes *notes) {
    Arena *arena = onnx->builder->arena;
    Attr items[2];
    size_t count = 0;
    if (notes->text.size > 0) {
        items[count++] = attr_named("doc_string", attr_string(arena, notes->text));
    }
    if (notes->properties.count > 0) {
        items[count++] = attr_named(
            "metadata_props", attr_map(arena, notes->properties.items, notes->properties.count));
    }
    return attr_map(arena, items, count);
}

// Each kind of message has its own numbers for the two fields.
static void take_note(Onnx *onnx, Notes *notes, const PbField *field, uint32_t text_number,
                      uint32_t property_number) {
    if (pb_is(field, text_number, "doc_string")) {
        notes->text = pb_bytes(field);
    } else if (pb_is(field, property_number, "metadata_props")) {
        onnx_add_property(onnx, &notes->properties, field);
    }
}

// ---- ValueInfoProto ----

static Str name_in(PbMessage value_info) {
    for (PbField field; pb_next(&value_info, &field);) {
        if (pb_is(&field, 1, "name")) {
            return pb_bytes(&field);
        }
    }
    return STR("");
}

static void describe(Onnx *onnx, ValueDraft *value, PbMessage value_info) {
    Notes notes = {};
    for (PbField field; value && !value->tensor && pb_next(&value_info, &field);) {
        if (pb_is(&field, 2, "type")) {
            OnnxType type = onnx_read_type(onnx, pb_message(&field));
            value_learn(value,
                        &(ValueDraft){.dtype = type.dtype, .shape = type.shape, .type = type.name});
        }
        take_note(onnx, &notes, &field, 3, 4);
    }
    if (notes.text.size > 0 || notes.properties.count > 0) {
        value->attributes = notes_map(onnx, &notes);
    }
}

// ---- Nodes ----

typedef struct {
    Str name, type, domain, overload, first_output;
} NodeHead;

static NodeHead read_head(PbMessage message) {
    NodeHead head = {STR(""), STR(""), STR(""), STR("")};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 2, "output") && !head.first_output.data) {
            head.first_output = pb_bytes(&field);
        } else if (pb_is(&field, 3, "name")) {
            head.name = pb_bytes(&field);
        } else if (pb_is(&field, 4, "op_type")) {
            head.type = pb_bytes(&field);
        } else if (pb_is(&field, 7, "domain")) {
            head.domain = pb_bytes(&field);
        } else if (pb_is(&field, 8, "overload")) {
            head.overload = pb_bytes(&field);
        }
    }
    return head;
}

static const char *formal_name(const NameVec *names, size_t position) {
    return position < names->count ? names->items[position] : nullptr;
}

static void declare_node(Scope *scope, PbMessage message) {
    Onnx *onnx = scope->onnx;
    NodeHead head = read_head(message);
    if (str_is(head.type, "Constant") && onnx_is_standard(head.domain) &&
        head.first_output.size > 0) {
        TensorDraft *tensor = onnx_constant(onnx, message, head.first_output);
        if (tensor) {
            define(scope, head.first_output, graph_constant(scope->graph, tensor));
            return;
        }
    }
    Function *callee = onnx_function(onnx, head.domain, head.type, head.overload);
    NodeDraft *node =
        graph_node(scope->graph, head.name, head.type,
                   callee ? &callee->op : onnx_operator(onnx, head.domain, head.type));
    NodeInfo *info = node->context = NEW(onnx->scratch, NodeInfo);
    *info = (NodeInfo){.scope = scope, .message = message, .callee = callee};
    if (!onnx_is_standard(head.domain)) {
        node_attribute(node, STR("domain"), attr_text(builder_intern(onnx->builder, head.domain)));
    }
    if (callee) {
        node_body(node, callee->scope->graph);
        node->macs_cover_bodies = true;
    } else if (!node->op) {
        node_warn_unknown(node);
    }
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 2, "output")) {
            Str name = pb_bytes(&field);
            node_output(node, callee ? formal_name(&callee->outputs, node->outputs.count) : nullptr,
                        name.size > 0 ? define_value(scope, name) : nullptr);
        }
    }
}

static void connect_node(NodeDraft *node) {
    NodeInfo *info = node_info(node);
    Onnx *onnx = info->scope->onnx;
    PbMessage message = info->message;
    arrive_at(onnx, &message);
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "input")) {
            Str name = pb_bytes(&field);
            node_input(node,
                       info->callee ? formal_name(&info->callee->inputs, node->inputs.count)
                                    : nullptr,
                       name.size > 0 ? use(info->scope, name, node) : nullptr);
        }
    }
    info->listed_inputs = node->inputs.count;
    if (node->op && node->inputs.count == 2 && strcmp(node->op->type, "Resize") == 0) {
        node->inputs.items[1].name = "scales"; // opset 10 has no roi
    }
    Notes notes = {};
    message = info->message;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 5, "attribute")) {
            onnx_read_attribute(node, pb_message(&field));
        }
        take_note(onnx, &notes, &field, 6, 9);
    }
    Attr noted = notes_map(onnx, &notes);
    attr_each(note, &noted) {
        node_attribute(node, str(note->name), *note);
    }
}

static void connect_nodes(Scope *scope) {
    scope->formal_inputs = scope->graph->inputs.count;
    if (scope->function) {
        vec_push(scope->onnx->scratch, &scope->function->scopes, scope);
    }
    for (size_t i = 0; i < scope->graph->nodes.count; i++) {
        connect_node(scope->graph->nodes.items[i]);
    }
    scope->order = graph_order(scope->onnx->scratch, scope->graph);
}

// ---- Graphs ----

static void define_initializer(Scope *scope, TensorDraft *tensor) {
    define(scope, str(tensor->tensor.name), graph_constant(scope->graph, tensor));
}

typedef VEC(PbMessage) Messages;

// An input that has an initializer is a weight, as up to IR version 3 every weight had to be
// listed. In a body, the position of an input matters, so it stays in the list.
static void define_inputs(Scope *scope, const Messages *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        Str name = name_in(inputs->items[i]);
        ValueDraft *value = map_get(&scope->values, name);
        if (!value || !value->tensor) {
            value = define_value(scope, name);
            describe(scope->onnx, value, inputs->items[i]);
        }
        if (!value->tensor || scope->outer) {
            graph_input(scope->graph, value);
        }
    }
}

static void describe_values(Scope *scope, const Messages *infos) {
    for (size_t i = 0; i < infos->count; i++) {
        describe(scope->onnx, map_get(&scope->values, name_in(infos->items[i])), infos->items[i]);
    }
}

void scope_read_graph(Scope *scope, PbMessage message) {
    Onnx *onnx = scope->onnx;
    Messages inputs = {};
    Messages outputs = {};
    Messages infos = {};
    Notes notes = {};
    for (PbField field; pb_next(&message, &field); arrive_at(onnx, &message)) {
        if (pb_is(&field, 1, "node")) {
            if (!field.cut) {
                declare_node(scope, pb_message(&field));
            }
        } else if (pb_is(&field, 2, "name") && !scope->outer) {
            scope->graph->name = text_copy(onnx->builder->arena, pb_bytes(&field));
        } else if (pb_is(&field, 5, "initializer")) {
            define_initializer(scope, onnx_tensor(onnx, pb_message(&field), STR("")));
        } else if (pb_is(&field, 15, "sparse_initializer")) {
            define_initializer(scope, onnx_sparse_tensor(onnx, pb_message(&field), STR("")));
        } else if (pb_is(&field, 11, "input")) {
            vec_push(onnx->scratch, &inputs, pb_message(&field));
        } else if (pb_is(&field, 12, "output")) {
            vec_push(onnx->scratch, &outputs, pb_message(&field));
        } else if (pb_is(&field, 13, "value_info")) {
            vec_push(onnx->scratch, &infos, pb_message(&field));
        } else {
            take_note(onnx, &notes, &field, 10, 16);
        }
    }
    scope->graph->attributes = notes_map(onnx, &notes);
    define_inputs(scope, &inputs);
    connect_nodes(scope);
    for (size_t i = 0; i < outputs.count; i++) {
        ValueDraft *value = use(scope, name_in(outputs.items[i]), nullptr);
        describe(onnx, value, outputs.items[i]);
        graph_output(scope->graph, value);
    }
    describe_values(scope, &infos);
}

void node_read_body(NodeDraft *node, const char *name, PbMessage graph) {
    NodeInfo *info = node_info(node);
    Scope *outer = info->scope;
    if (outer->depth == LIMIT_GRAPH_DEPTH) {
        bail("graphs are nested deeper than the limit of %d", LIMIT_GRAPH_DEPTH);
    }
    Scope *body = scope_new(outer->onnx, str(name), outer->opset);
    body->outer = outer;
    body->owner = node;
    body->function = outer->function;
    body->depth = outer->depth + 1;
    scope_read_graph(body, graph);
    node_body(node, body->graph);
    vec_push(outer->onnx->scratch, &info->bodies, body);
}

void function_read_body(Function *function) {
    Scope *scope = function->scope;
    Onnx *onnx = scope->onnx;
    for (size_t i = 0; i < function->inputs.count; i++) {
        graph_input(scope->graph, define_value(scope, str(function->inputs.items[i])));
    }
    Messages infos = {};
    Notes notes = {};
    PbMessage message = function->message;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 7, "node") && !field.cut) {
            declare_node(scope, pb_message(&field));
        } else if (pb_is(&field, 12, "value_info")) {
            vec_push(onnx->scratch, &infos, pb_message(&field));
        } else {
            take_note(onnx, &notes, &field, 8, 14);
        }
    }
    scope->graph->attributes = notes_map(onnx, &notes);
    connect_nodes(scope);
    for (size_t i = 0; i < function->outputs.count; i++) {
        graph_output(scope->graph, use(scope, str(function->outputs.items[i]), nullptr));
    }
    describe_values(scope, &infos);
}
