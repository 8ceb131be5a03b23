// A version 1 model: its nodes, then their inputs, then the groups of roots.
#include <inttypes.h>

#include "format/cntk/rules.h"
#include "format/cntk/v1.h"

#define LAST_VERSION 31
// How far a payload that was misread may have run into the next node.
#define MAX_OVERRUN 64

// In the file everything is a node, and a node is its one value.
typedef struct {
    ValueDraft *value;  // null for the declaration of an axis
    NodeDraft *node;    // null for an input or a parameter
    ValueDraft *stored; // what a node has computed beforehand
    bool is_input, is_used, is_listed;
} Record;

typedef struct {
    V1Stream *in;
    GraphDraft *graph;
    OperatorIndex operators;
    Map by_name;
    VEC(Record *) records;
    const DType *matrix_dtype;
} Network;

// ---- Nodes ----

static bool is_input_type(Str type) {
    return str_is(type, "InputValue") || str_is(type, "SparseInputValue");
}

static bool is_parameter_type(Str type) {
    return str_is(type, "LearnableParameter");
}

// Without precisions to go by, only a known type tells a node from the bytes around it.
static bool surely_at_record(const Network *network) {
    char room[V1_WORD_SIZE];
    if (!v1_record_ahead(network->in, 0)) {
        return false;
    }
    Str word = v1_word_at(network->in, network->in->cursor.at, room);
    return network->in->version >= 7 || operators_find(&network->operators, word) ||
           is_input_type(word) || is_parameter_type(word) || str_is(word, "ENodeList");
}

// Records have no length, so after one that cannot be read the next is searched for.
static void find_next_record(Network *network, size_t payload_start) {
    Cursor *cursor = &network->in->cursor;
    cursor->at =
        cursor->at - payload_start > MAX_OVERRUN ? cursor->at - MAX_OVERRUN : payload_start;
    while (cursor->at < cursor->bytes.size && !surely_at_record(network)) {
        cursor->at++;
    }
    cursor->failed = cursor->at == cursor->bytes.size;
}

static ValueDraft *add_stored(Network *network, Str name, const V1Payload *payload,
                              Attr attributes) {
    TensorDraft *tensor = v1_tensor(network->in, name, &payload->matrix, payload->shape);
    bool trained = attr_as_float(attr_get(&attributes, "learningRateMultiplier"), 0) != 0;
    tensor->tensor.role = cntk_role(trained, tensor->tensor.shape);
    if (!payload->matrix.absent) {
        network->matrix_dtype = payload->matrix.dtype;
    }
    return graph_constant(network->graph, tensor);
}

static void add_node(Network *network, Record *record, Str name, Str type, const V1Payload *payload,
                     Attr attributes) {
    const Operator *op = operators_find(&network->operators, type);
    record->node = graph_node(network->graph, name, type, op);
    record->node->attributes = attributes;
    cntk_describe(record->node);
    if (!op) {
        node_warn_unknown(record->node);
    }
    if (!str_is(type, "DynamicAxis")) {
        // Version 1 has no rank 0.
        Shape shape =
            op && op->rule == cntk_scalar ? SHAPE(node_arena(record->node), 1) : payload->shape;
        record->value = graph_value(network->graph, name, payload->dtype, shape);
        node_output(record->node, nullptr, record->value);
    }
    if (payload->has_matrix) {
        record->stored = add_stored(network, name, payload, attributes);
    }
}

static Record *add_record(Network *network, Str name, Str type, V1Payload *payload) {
    Builder *builder = network->in->builder;
    Record *record = NEW(builder->scratch, Record);
    if (str_is(type, "SparseInputValue")) {
        vec_push(builder->arena, &payload->attributes, attr_named("isSparse", attr_bool(true)));
    }
    Attr attributes = attr_map_of(&payload->attributes);
    if (is_input_type(type) || is_parameter_type(type)) {
        record->is_input = is_input_type(type);
        record->value = record->is_input
                            ? graph_value(network->graph, name, payload->dtype, payload->shape)
                            : add_stored(network, name, payload, attributes);
        record->value->attributes = attributes;
    } else {
        add_node(network, record, name, type, payload, attributes);
    }
    void **slot = map_slot(builder->scratch, &network->by_name, name);
    if (*slot) {
        builder_warn(builder, NNL_MISMATCH, "two nodes are named '%.*s'", STR_ARG(name));
    } else {
        *slot = record;
    }
    vec_push(builder->scratch, &network->records, record);
    return record;
}

static void read_record(Network *network) {
    V1Stream *in = network->in;
    const DType *dtype = in->version >= 7 ? v1_precision(v1_string(in)) : nullptr;
    Str type = str(builder_intern(in->builder, v1_string(in)));
    Str text = v1_string(in);
    Str name = {arena_copy(in->builder->scratch, text.data, text.size, 1), text.size};
    if (in->cursor.failed) {
        return;
    }
    size_t start = in->cursor.at;
    const Operator *op = operators_find(&network->operators, type);
    V1Payload payload = {in, dtype ? dtype : DTYPE(UNKNOWN), .shape = SHAPE_UNKNOWN};
    v1_read_payload(&payload, op ? str(op->type) : type);
    bool misread = in->cursor.failed || !v1_record_ahead(in, 0);
    if (misread) {
        find_next_record(network, start);
    }
    // Settings that do not end where the next node starts are not to be trusted.
    if (misread && !payload.has_matrix) {
        payload.attributes.count = 0;
        payload.shape = SHAPE_UNKNOWN;
    }
    Record *record = add_record(network, name, type, &payload);
    if (misread && !in->cursor.failed && !(payload.has_matrix && payload.matrix.absent)) {
        builder_warn(in->builder, record->node && !op ? NNL_NOTE : NNL_MISMATCH,
                     "node '%.*s': its settings, at byte %zu, cannot be read", STR_ARG(name),
                     start);
    }
    if (misread && record->node) {
        record->node->op = nullptr;
        record->node->macs = NNL_UNKNOWN;
    }
}

// ---- Edges and roots ----

// The record named next in the file. `user` is what refers to it.
static Record *read_reference(Network *network, const char *user) {
    V1Stream *in = network->in;
    Str name = v1_string(in);
    Record *record = map_get(&network->by_name, name);
    if (!record && !in->cursor.failed) {
        builder_warn(in->builder, NNL_DANGLING,
                     "'%.200s' refers to '%.*s', which is not in the file", user, STR_ARG(name));
    }
    return in->cursor.failed ? nullptr : record;
}

static void read_relations(Network *network) {
    V1Stream *in = network->in;
    v1_expect(in, "BRelation");
    while (!in->cursor.failed && !v1_accept(in, "ERelation")) {
        const Record *user = read_reference(network, "BRelation");
        NodeDraft *node = user ? user->node : nullptr;
        for (uint64_t left = v1_count(in, 2); left > 0 && !in->cursor.failed; left--) {
            Record *input = read_reference(network, node ? node->name : "BRelation");
            if (node) {
                node_input(node, nullptr, input ? input->value : nullptr);
            }
            if (input) {
                input->is_used = true;
            }
        }
    }
}

static void list_end(Network *network, Record *record) {
    if (record->value && !record->is_listed) {
        record->is_listed = true;
        (record->is_input ? graph_input : graph_output)(network->graph, record->value);
    }
}

static void read_groups(Network *network) {
    static const struct {
        const char *name;
        bool holds_results;
    } groups[] = {{"FeatureNodes"},
                  {"LabelNodes"},
                  {"CriterionNodes", true},
                  {"CriteriaNodes", true},
                  {"NodesReqMultiSeqHandling"},
                  {"EvalNodes", true},
                  {"OutputNodes", true},
                  {"PairNodes"}};
    V1Stream *in = network->in;
    Arena *arena = in->builder->arena;
    AttrVec lists = {};
    v1_expect(in, "BRootNodes");
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        if (!v1_accept(in, text_format(in->builder->scratch, "B%s", groups[g].name))) {
            continue;
        }
        AttrVec names = {};
        for (uint64_t left = v1_count(in, 2); left > 0 && !in->cursor.failed; left--) {
            Record *record = read_reference(network, groups[g].name);
            if (record && record->value) {
                vec_push(arena, &names, attr_text(record->value->name));
                if (record->is_input || groups[g].holds_results) {
                    list_end(network, record);
                }
            }
        }
        v1_string(in); // the end marker, which is not always spelled as the first
        if (names.count > 0) {
            vec_push(arena, &lists,
                     attr_named(groups[g].name, attr_list(arena, names.items, names.count)));
        }
    }
    v1_expect(in, "ERootNodes");
    network->graph->attributes = attr_map(arena, lists.items, lists.count);
}

// Where no group names results, they are what nothing uses.
static void finish_records(Network *network, bool has_edges) {
    bool wants_outputs = has_edges && network->graph->outputs.count == 0;
    for (size_t i = 0; i < network->records.count; i++) {
        Record *record = network->records.items[i];
        if (record->is_input || (wants_outputs && record->node && !record->is_used)) {
            list_end(network, record);
        }
        if (record->stored) {
            node_input(record->node, "value", record->stored);
        }
        if (record->value && network->in->version < 7 && !record->value->tensor) {
            record->value->dtype = network->matrix_dtype;
        }
    }
}

static bool read_network(V1Stream *in, Error *error) {
    Builder *builder = in->builder;
    Network network = {in, builder_graph(builder, STR("")),
                       cntk_v1_operators(builder->scratch, in->version),
                       .matrix_dtype = DTYPE(UNKNOWN)};
    cursor_u64(&in->cursor); // the number of nodes; the end marker serves better after damage
    v1_expect(in, "BNodeList");
    while (!in->cursor.failed && !v1_accept(in, "ENodeList")) {
        read_record(&network);
    }
    if (in->cursor.failed && network.records.count == 0) {
        return fail(error,
                    "at byte %zu: the CNTK model is cut off or damaged before its first node",
                    in->cursor.at);
    }
    read_relations(&network);
    bool has_edges = !in->cursor.failed;
    read_groups(&network);
    if (in->cursor.failed) {
        builder_warn(builder, NNL_MISSING_DATA, "the file is cut off or damaged at byte %zu, so %s",
                     in->cursor.at,
                     has_edges ? "its list of outputs may be incomplete" : "edges are missing");
    }
    finish_records(&network, has_edges);
    graph_sort(network.graph);
    infer_graph(network.graph);
    return true;
}

// ---- The file ----

static void read_version(V1Stream *in) {
    in->version = 1;
    if (v1_accept(in, "BVersion")) {
        in->version = cursor_u64(&in->cursor);
        v1_expect(in, "EVersion");
    }
}

Score cntk_v1_probe(Str bytes) {
    V1Stream in = {.cursor = {bytes}};
    return v1_accept(&in, "BCN")                                  ? SCORE_MODEL
           : v1_accept(&in, "BVersion") || v1_accept(&in, "BCKP") ? SCORE_WEIGHTS
                                                                  : SCORE_NONE;
}

bool cntk_v1_read(Str bytes, Builder *builder, Error *error) {
    V1Stream in = {builder, {bytes}, .text = out_to_memory(builder->scratch)};
    bool is_model = v1_accept(&in, "BCN");
    read_version(&in);
    builder->title = is_model ? "CNTK v1 model" : "CNTK v1 trainer state";
    builder->version = text_format(builder->arena, "%" PRIu64, in.version);
    if (is_model && in.version > LAST_VERSION) {
        builder_warn(builder, NNL_NOTE, "model version %" PRIu64 " is newer than CNTK's last, %d",
                     in.version, LAST_VERSION);
    }
    return is_model ? read_network(&in, error) : v1_read_checkpoint(&in, error);
}
