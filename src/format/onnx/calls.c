// Runs the rules. A function's body is worked through anew for each call, so that every call gets
// its own shapes and cost; in the end the body shows what all its calls have in common.
#include "format/onnx/rules.h"

// Calls of calls can make the work exponential. Past this many values, nodes and operands, calls
// are no longer followed.
#define CALL_WORK_BUDGET 2000000
#define MAX_ATTRIBUTES 64 // of a node that has a rule, since rules search them one by one

void value_learn(ValueDraft *to, const ValueDraft *from) {
    if (to && from && !to->tensor) {
        to->dtype = to->dtype == DTYPE(UNKNOWN) ? from->dtype : to->dtype;
        to->type = to->type ? to->type : from->type;
        to->shape = shape_merge(to->graph->builder->arena, to->shape, from->shape);
    }
}

// ---- Attributes that are the caller's ----

static void apply_with_references(NodeDraft *node) {
    const NodeInfo *info = node_info(node);
    Onnx *onnx = info->scope->onnx;
    const NodeDraft *caller = onnx->caller;

    const AttrVec *defaults = &node_info(caller)->callee->defaults;
    Attr default_map = attr_map_of(defaults);
    Attr references = attr_map_of(&info->references);
    Attr written = node->attributes;
    Attr resolved[MAX_ATTRIBUTES];
    uint32_t count = 0;
    attr_each(attribute, &written) {
        const char *target = attr_as_string(attr_get(&references, attribute->name), nullptr);
        const Attr *value = target ? node_attr(caller, target) : attribute;
        value = value ? value : attr_get(&default_map, target);
        onnx->call_work += target ? caller->attributes.count + defaults->count : 0;
        if (value) {
            resolved[count++] = attr_named(attribute->name, *value);
        }
    }
    node->attributes = (Attr){.kind = NNL_MAP, .count = count, .items = resolved};
    node->op->rule(node);
    node->attributes = written;
}

void scope_infer(Scope *scope) {
    Onnx *onnx = scope->onnx;
    for (size_t i = 0; i < scope->captures.count; i++) {
        value_copy(scope->captures.items[i].inner, scope->captures.items[i].outer);
    }
    onnx->depth++;
    for (size_t i = 0; i < scope->order.count; i++) {
        NodeDraft *node = scope->order.items[i];
        Rule rule = node->op ? node->op->rule : nullptr;
        if (scope->function && onnx->call_work > CALL_WORK_BUDGET) {
            onnx->gave_up_on_calls = true;
            node->macs = NNL_UNKNOWN;
        } else if (node->attributes.count > MAX_ATTRIBUTES ||
                   (node_info(node)->references.count > 0 && !onnx->caller)) {
            onnx->gave_up_on_calls |= node_info(node)->callee != nullptr;
            node->macs = NNL_UNKNOWN;
            onnx_infer_bodies(node);
        } else if (rule && node_info(node)->references.count > 0) {
            apply_with_references(node);
        } else if (rule) {
            rule(node);
        } else {
            onnx_infer_bodies(node);
        }
    }
    onnx->depth--;
}

// ---- The state of a function's body ----

typedef struct {
    const DType *dtype;
    Shape shape;
    const char *type;
} ValueState;

typedef struct {
    int64_t macs, body_runs;
} NodeState;

// One for each of the function's scopes.
struct Snapshot {
    ValueState *values;
    NodeState *nodes;
};
typedef struct Snapshot Snapshot;

static Snapshot *take_snapshots(Arena *arena, const Function *function) {
    Snapshot *all = NEW_ARRAY(arena, Snapshot, function->scopes.count);
    for (size_t s = 0; s < function->scopes.count; s++) {
        const GraphDraft *graph = function->scopes.items[s]->graph;
        all[s] = (Snapshot){NEW_ARRAY(arena, ValueState, graph->values.count),
                            NEW_ARRAY(arena, NodeState, graph->nodes.count)};
        for (size_t i = 0; i < graph->values.count; i++) {
            const ValueDraft *value = graph->values.items[i];
            all[s].values[i] = (ValueState){value->dtype, value->shape, value->type};
        }
        for (size_t i = 0; i < graph->nodes.count; i++) {
            const NodeDraft *node = graph->nodes.items[i];
            all[s].nodes[i] = (NodeState){node->macs, node->body_runs};
        }
    }
    return all;
}

static void restore(Onnx *onnx, const Function *function, const Snapshot *all) {
    for (size_t s = 0; s < function->scopes.count; s++) {
        const GraphDraft *graph = function->scopes.items[s]->graph;
        onnx->call_work += 1 + graph->values.count + graph->inputs.count + graph->outputs.count;
        for (size_t i = 0; i < graph->values.count; i++) {
            ValueDraft *value = graph->values.items[i];
            value->dtype = all[s].values[i].dtype;
            value->shape = all[s].values[i].shape;
            value->type = all[s].values[i].type;
            value->contents = nullptr;
        }
        for (size_t i = 0; i < graph->nodes.count; i++) {
            NodeDraft *node = graph->nodes.items[i];
            node->macs = all[s].nodes[i].macs;
            node->body_runs = all[s].nodes[i].body_runs;
            onnx->call_work +=
                1 + node->inputs.count + node->outputs.count + node->attributes.count;
        }
    }
}

static void keep_common(Onnx *onnx, Function *function) {
    if (!function->common) {
        function->common = take_snapshots(onnx->scratch, function);
        return;
    }
    for (size_t s = 0; s < function->scopes.count; s++) {
        const GraphDraft *graph = function->scopes.items[s]->graph;
        for (size_t i = 0; i < graph->values.count; i++) {
            const ValueDraft *value = graph->values.items[i];
            ValueState *common = &function->common[s].values[i];
            common->dtype = common->dtype == value->dtype ? common->dtype : DTYPE(UNKNOWN);
            common->shape = shape_either(onnx->builder->arena, common->shape, value->shape);
            common->type = str_is(str(common->type), value->type) ? common->type : nullptr;
        }
        for (size_t i = 0; i < graph->nodes.count; i++) {
            const NodeDraft *node = graph->nodes.items[i];
            NodeState *common = &function->common[s].nodes[i];
            common->macs = common->macs == node->macs ? node->macs : NNL_UNKNOWN;
            common->body_runs =
                common->body_runs == node->body_runs ? node->body_runs : NNL_UNKNOWN;
        }
    }
}

// ---- Calls ----

static int64_t scope_macs(const Scope *scope) {
    int64_t total = 0;
    for (size_t n = 0; n < scope->graph->nodes.count; n++) {
        const NodeDraft *node = scope->graph->nodes.items[n];
        total = size_add(total, node->macs);
        for (size_t b = 0; b < node_info(node)->bodies.count; b++) {
            int64_t once = scope_macs(node_info(node)->bodies.items[b]);
            total = size_add(total, once == 0 ? 0 : size_multiply(once, node->body_runs));
        }
    }
    return total;
}

static void follow(Onnx *onnx, Function *function, NodeDraft *call) {
    const GraphDraft *body = function->scope->graph;
    restore(onnx, function, function->declared);
    for (size_t i = 0; i < node_info(call)->listed_inputs && i < body->inputs.count; i++) {
        value_copy(body->inputs.items[i], input_value(call, i));
    }
    const NodeDraft *outer_caller = onnx->caller;
    onnx->caller = call;
    function->is_running = true;
    scope_infer(function->scope);
    function->is_running = false;
    onnx->caller = outer_caller;
    keep_common(onnx, function);
}

void onnx_infer_call(NodeDraft *node) {
    Onnx *onnx = node_info(node)->scope->onnx;
    Function *function = node_info(node)->callee;
    const GraphDraft *body = function->scope->graph;
    onnx_infer_bodies(node);
    node->macs = NNL_UNKNOWN;
    if (function->is_running || onnx->depth > LIMIT_GRAPH_DEPTH ||
        onnx->call_work > CALL_WORK_BUDGET) {
        onnx->gave_up_on_calls = true;
        return;
    }
    follow(onnx, function, node);
    for (size_t i = 0; i < body->outputs.count; i++) {
        value_copy(output_value(node, i), body->outputs.items[i]);
    }
    node->macs = scope_macs(function->scope);
}

static void forget_costs(const Function *function) {
    for (size_t s = 0; s < function->scopes.count; s++) {
        const GraphDraft *graph = function->scopes.items[s]->graph;
        for (size_t i = 0; i < graph->nodes.count; i++) {
            graph->nodes.items[i]->macs = NNL_UNKNOWN;
        }
    }
}

void onnx_infer(Onnx *onnx) {
    for (size_t i = 0; i < onnx->function_list.count; i++) {
        Function *function = onnx->function_list.items[i];
        function->declared = take_snapshots(onnx->scratch, function);
    }
    scope_infer(onnx->scopes.items[0]);
    for (size_t i = 0; i < onnx->function_list.count; i++) {
        Function *function = onnx->function_list.items[i];
        // What was not seen of the calls could contradict what was.
        bool is_known = function->common && !onnx->gave_up_on_calls;
        restore(onnx, function, is_known ? function->common : function->declared);
        if (!is_known) {
            forget_costs(function);
        }
    }
    for (size_t i = 0; i < onnx->scopes.count; i++) {
        graph_find_parameters(onnx->scopes.items[i]->graph, onnx->scopes.items[i]->order);
    }
}
