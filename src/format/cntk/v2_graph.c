// A composite function. The file has one flat list of functions for the model and all its blocks;
// a graph is what its root reaches through inputs.
#include <inttypes.h>

#include "format/cntk/v2.h"
#include "rule/rule.h"

#define OUTPUT_INFIX "_Output_"
// Graphs may share functions, and each gets its own copy: this many of every one, on average.
#define MAX_COPIES 32

typedef struct {
    const Attr *entry, *inputs;
    const char *uid;
    const char *name; // empty if it has none
    int64_t code;     // -1 for a user's function
    uint64_t work;    // of making one copy
    bool is_placed;
    bool is_open; // its body is being made
} Function;

typedef struct {
    Builder *builder;
    Map variables, functions;
    uint64_t work_left;
} Reader;

// One graph, and what the uids stand for in it.
typedef struct {
    Reader *reader;
    GraphDraft *graph;
    Map nodes, values;
    int depth;
} Scope;

static void spend(Reader *reader, uint64_t work) {
    if (work > reader->work_left) {
        bail("its blocks repeat their functions more than the limit of %d times", MAX_COPIES);
    }
    reader->work_left -= work;
}

static uint64_t work_for_text(const char *text) {
    return 1 + strlen(text) / 64;
}

static uint64_t work_for(const Attr *attr) {
    uint64_t work = work_for_text(attr_as_string(attr, ""));
    attr_each(item, attr) {
        work += work_for(item);
    }
    return work;
}

// The function that makes `uid`, if that is of the form FUNCTION_Output_INDEX.
static Function *producer_of(const Reader *reader, Str uid, uint64_t *index) {
    Str digits = str_after_last(uid, '_');
    Str head = str_slice(uid, 0, uid.size - digits.size);
    if (!str_ends(head, STR(OUTPUT_INFIX)) || !str_to_uint(digits, index)) {
        return nullptr;
    }
    return map_get(&reader->functions, str_slice(head, 0, head.size - STR(OUTPUT_INFIX).size));
}

static Str text_of(const Attr *attr) {
    return str(attr_as_string(attr, ""));
}

// ---- Values ----

// A placeholder with the uid of an output records what is known of that output.
static void add_output(Scope *scope, NodeDraft *node, const Function *function) {
    Builder *builder = scope->reader->builder;
    size_t index = node->outputs.count;
    const char *uid = text_format(builder->arena, "%s" OUTPUT_INFIX "%zu", function->uid, index);
    spend(scope->reader, work_for_text(uid));
    const Variable *known = map_get(&scope->reader->variables, str(uid));
    bool is_named = index == 0 && *function->name;
    ValueDraft *value =
        graph_value(scope->graph, str(is_named ? node->name : uid), known ? known->dtype : nullptr,
                    known ? known->shape : SHAPE_UNKNOWN);
    if (is_named) {
        Attr item = attr_named("uid", attr_text(uid));
        value->attributes = attr_map(builder->arena, &item, 1);
    }
    node_output(node, nullptr, value);
}

static ValueDraft *add_variable(Scope *scope, const Variable *variable) {
    spend(scope->reader, work_for_text(variable->name));
    ValueDraft *value;
    if (variable->tensor) {
        value = graph_constant(scope->graph, variable->tensor);
    } else {
        value = graph_value(scope->graph, str(*variable->name ? variable->name : variable->uid),
                            variable->dtype, variable->shape);
        graph_input(scope->graph, value);
    }
    value->attributes = variable->attributes;
    map_put(scope->reader->builder->scratch, &scope->values, str(variable->uid), value);
    return value;
}

// Null if there is no such value.
static ValueDraft *value_of(Scope *scope, Str uid) {
    enum { MAX_UNDECLARED_OUTPUTS = 256 };
    uint64_t index;
    const Function *function = producer_of(scope->reader, uid, &index);
    NodeDraft *node = function ? map_get(&scope->nodes, str(function->uid)) : nullptr;
    if (node && function->code == OP_COMBINE) {
        return input_value(node, index);
    }
    if (node) {
        // How many outputs an unknown function has shows only in their use.
        while (!node->op && index < MAX_UNDECLARED_OUTPUTS && node->outputs.count <= index) {
            add_output(scope, node, function);
        }
        return output_value(node, index);
    }
    ValueDraft *value = map_get(&scope->values, uid);
    const Variable *variable = value ? nullptr : map_get(&scope->reader->variables, uid);
    return variable ? add_variable(scope, variable) : value;
}

// ---- Nodes ----

static Attr *own_attribute(NodeDraft *node, const char *name) {
    if (!node_attr(node, name)) {
        return nullptr;
    }
    AttrVec *attributes = node_own_attributes(node);
    return attributes->items + (node_attr(node, name) - attributes->items);
}

// An axis that was read as the one after a boundary, as that boundary.
static Attr as_bound(const Attr *axis) {
    return axis->kind == NNL_INT ? cntk_bound(-1 - (int32_t)axis->integer) : attr_int(0);
}

// Shapes and axes are row-major already; plain vectors do not say that they go by axis.
static void make_row_major(NodeDraft *node, int64_t code) {
    static const char *const lists[] = {"axisVec", "sharing", "autoPadding", "paddingHead",
                                        "paddingFoot"};
    for (size_t i = code != OP_TRANSPOSE_AXES; i < COUNT_OF(lists); i++) {
        Attr *list = own_attribute(node, lists[i]);
        if (list) {
            *list = cntk_reversed(node_arena(node), list);
        }
    }
    Attr *begin = code == OP_RESHAPE ? own_attribute(node, "beginAxis") : nullptr;
    Attr *end = code == OP_RESHAPE ? own_attribute(node, "endAxis") : nullptr;
    if (begin && end) {
        Attr first = as_bound(end);
        *end = attr_named("endAxis", as_bound(begin));
        *begin = attr_named("beginAxis", first);
    }
}

static NodeDraft *add_primitive(Scope *scope, const Function *function, Str name) {
    const Operator *op = cntk_primitive(function->code);
    const char *type =
        op ? op->type : text_format(scope->reader->builder->scratch, "op %" PRId64, function->code);
    NodeDraft *node = graph_node(scope->graph, name, str(type), op);
    const Attr *attributes = attr_get(function->entry, "attributes");
    if (attr_is(attributes, NNL_MAP)) {
        node->attributes = *attributes;
    }
    make_row_major(node, function->code);
    cntk_describe(node);
    if (!op) {
        node_warn_unknown(node);
    }
    bool has_two = op && op->outputs && !node_flag(node, "sequenceUnpackSuppressMaskOutput", false);
    for (int left = function->code == OP_COMBINE ? 0 : 1 + has_two; left > 0; left--) {
        add_output(scope, node, function);
    }
    return node;
}

static NodeDraft *add_user_function(Scope *scope, const Function *function, Str name) {
    const Attr *state = attr_get(function->entry, "user_defined_state");
    const char *type = attr_as_string(attr_get(state, "op"), "UserDefinedFunction");
    NodeDraft *node = graph_node(scope->graph, name,
                                 str(attr_as_string(attr_get(state, "op_name"), type)), nullptr);
    if (attr_is(state, NNL_MAP)) {
        node->attributes = *state;
        bool is_native = attr_as_bool(attr_get(function->entry, "native"), false);
        node_warn(
            node, NNL_RUNS_CODE, "it is a user function, for which CNTK would load the %s '%.*s'",
            is_native ? "library" : "Python module", STR_ARG(text_of(attr_get(state, "module"))));
    } else {
        node_warn(node, NNL_MISSING_DATA, "the file does not say what it does");
    }
    add_output(scope, node, function);
    return node;
}

static void add_root(Scope *scope, Function *root);

// The activation that ends a layer is shown on the layer.
static void show_activation(NodeDraft *node, const GraphDraft *body) {
    const ValueDraft *result = body->outputs.count == 1 ? body->outputs.items[0] : nullptr;
    const NodeDraft *last = result ? result->producer : nullptr;
    if (last && last->category == NNL_ACTIVATION &&
        (node->category == NNL_DENSE || node->category == NNL_CONVOLUTION)) {
        node_part(node, last->type, NNL_ACTIVATION);
    }
}

static void add_body(Scope *scope, NodeDraft *node, Function *function, Function *root) {
    Reader *reader = scope->reader;
    Scope body = {reader, builder_graph(reader->builder, str(node->name)),
                  .depth = scope->depth + 1};
    node_body(node, body.graph);
    attr_each(key, attr_get(function->entry, "block_function_composite_arguments_map_keys")) {
        const Variable *variable = map_get(&reader->variables, text_of(key));
        Variable lost = {attr_as_string(key, ""), "", DTYPE(UNKNOWN), SHAPE_UNKNOWN};
        add_variable(&body, variable && !variable->tensor ? variable : &lost);
    }
    if (body.depth <= LIMIT_GRAPH_DEPTH) { // the builder refuses a deeper one
        function->is_open = true;
        add_root(&body, root);
        function->is_open = false;
    }
    while (node->outputs.count < body.graph->outputs.count) {
        add_output(scope, node, function);
    }
    show_activation(node, body.graph);
}

static NodeDraft *add_block(Scope *scope, Function *function, Str name) {
    const Attr *entry = function->entry;
    Str type = str(attr_as_string(attr_get(entry, "block_function_op_name"), "Block"));
    Str root_uid = text_of(attr_get(attr_get(entry, "block_function_composite"), "root"));
    Function *root = function->is_open ? nullptr : map_get(&scope->reader->functions, root_uid);
    NodeDraft *node = graph_node(scope->graph, name, type, root ? cntk_block(type) : nullptr);
    const Attr *attributes = attr_get(entry, "attributes");
    if (attr_is(attributes, NNL_MAP)) {
        node->attributes = *attributes;
    }
    if (root) {
        add_body(scope, node, function, root);
    } else {
        node_warn(node, NNL_DANGLING, "its body '%.*s' %s", STR_ARG(root_uid),
                  function->is_open ? "contains itself" : "is not in the file");
        add_output(scope, node, function);
    }
    return node;
}

static NodeDraft *add_node(Scope *scope, Function *function) {
    spend(scope->reader, function->work);
    function->is_placed = true;
    Str name = str(*function->name ? function->name : function->uid);
    return function->code == OP_BLOCK ? add_block(scope, function, name)
           : function->code < 0       ? add_user_function(scope, function, name)
                                      : add_primitive(scope, function, name);
}

// ---- Edges ----

static void add_input(Scope *scope, NodeDraft *node, const char *name, const Attr *uid) {
    ValueDraft *value = value_of(scope, text_of(uid));
    if (!value) {
        node_warn(node, NNL_DANGLING, "its input '%.*s' is not in the file", STR_ARG(text_of(uid)));
    }
    node_input(node, name, value);
}

// Its weights by their own names, and then one argument for each input of the body.
static void connect_block(Scope *scope, NodeDraft *node, const Function *function) {
    const Attr *arguments =
        attr_get(function->entry, "block_function_composite_arguments_map_values");
    Map is_argument = {};
    attr_each(uid, arguments) {
        map_put(scope->reader->builder->scratch, &is_argument, text_of(uid), uid);
    }
    attr_each(uid, function->inputs) {
        const Variable *variable = map_get(&scope->reader->variables, text_of(uid));
        if (!map_get(&is_argument, text_of(uid))) {
            add_input(scope, node, variable && *variable->name ? variable->name : "constant", uid);
        }
    }
    for (size_t i = 0; i < node->bodies.items[0]->inputs.count; i++) {
        add_input(scope, node, nullptr, attr_at(arguments, i));
    }
}

static void connect(Scope *scope, NodeDraft *node, const Function *function) {
    if (node->bodies.count > 0) {
        connect_block(scope, node, function);
        return;
    }
    attr_each(uid, function->inputs) {
        add_input(scope, node, nullptr, uid);
    }
}

// ---- Graphs ----

// Adds the function and all that it depends on, producers first.
static void add_reached(Scope *scope, Function *start) {
    typedef struct {
        Function *function;
        uint32_t next_input;
    } Visit;
    Arena *scratch = scope->reader->builder->scratch;
    VEC(Visit) stack = {};
    VEC(Function *) added = {};
    Map seen = {};
    vec_push(scratch, &stack, (Visit){start});
    map_put(scratch, &seen, str(start->uid), start);
    while (stack.count > 0) {
        Visit *top = &stack.items[stack.count - 1];
        const Attr *input = attr_at(top->function->inputs, top->next_input++);
        uint64_t index;
        Function *next = input ? producer_of(scope->reader, text_of(input), &index) : nullptr;
        if (!input) {
            map_put(scratch, &scope->nodes, str(top->function->uid),
                    add_node(scope, top->function));
            vec_push(scratch, &added, top->function);
            stack.count--;
        } else if (next && !map_get(&seen, str(next->uid)) &&
                   !map_get(&scope->nodes, str(next->uid))) {
            map_put(scratch, &seen, str(next->uid), next);
            vec_push(scratch, &stack, (Visit){next});
        }
    }
    for (size_t i = 0; i < added.count; i++) {
        connect(scope, map_get(&scope->nodes, str(added.items[i]->uid)), added.items[i]);
    }
}

static void add_root(Scope *scope, Function *root) {
    add_reached(scope, root);
    const NodeDraft *node = map_get(&scope->nodes, str(root->uid));
    const OperandVec *results = root->code == OP_COMBINE ? &node->inputs : &node->outputs;
    for (size_t i = 0; i < results->count; i++) {
        graph_output(scope->graph, results->items[i].value);
    }
}

static Function *index_functions(Reader *reader, const Attr *entries) {
    Builder *builder = reader->builder;
    Function *functions = NEW_ARRAY(builder->scratch, Function, attr_count(entries));
    for (uint32_t i = 0; i < attr_count(entries); i++) {
        const Attr *entry = &entries->items[i];
        const char *uid = attr_as_string(attr_get(entry, "uid"), nullptr);
        if (!uid || map_get(&reader->functions, str(uid))) {
            builder_warn(builder, NNL_MISMATCH, "function %" PRIu32 " has no uid of its own", i);
            uid = text_format(builder->arena, "function %" PRIu32, i);
        }
        functions[i] = (Function){entry,
                                  attr_get(entry, "inputs"),
                                  uid,
                                  attr_as_string(attr_get(entry, "name"), ""),
                                  attr_as_int(attr_get(entry, "op"), -1),
                                  work_for(entry)};
        map_put(builder->scratch, &reader->functions, str(uid), &functions[i]);
    }
    return functions;
}

void v2_read_function(const Dictionary *dictionary) {
    Builder *builder = dictionary->builder;
    const Attr *top = &dictionary->top, *entries = attr_get(top, "primitive_functions");
    builder->title = "CNTK v2 model";
    Reader reader = {builder, v2_read_variables(dictionary),
                     .work_left = MAX_COPIES * work_for(top)};
    Function *functions = index_functions(&reader, entries);
    Scope scope = {&reader, builder_graph(builder, text_of(attr_get(top, "name")))};
    Function *root = map_get(&reader.functions, text_of(attr_get(top, "root")));
    if (root) {
        add_root(&scope, root);
    } else {
        builder_warn(builder, NNL_DANGLING,
                     "the model's root is not in the file, so its outputs are unknown");
    }
    // Only damage leaves any over. A block comes after its body, and so claims it first.
    for (uint32_t i = attr_count(entries); i-- > 0;) {
        if (!functions[i].is_placed) {
            add_reached(&scope, &functions[i]);
        }
    }
    infer_graph(scope.graph);
}
