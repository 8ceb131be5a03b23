// One graph. In the file its inputs, constants and outputs are nodes too, and edges are ids.
#include <inttypes.h>

#include "format/uff/uff.h"
#include "rule/rule.h"

// A node declares no outputs; only a suffix such as ":1" shows that it has more than one.
#define MAX_OUTPUTS 16

typedef struct {
    Str id, operation;
    VEC(Str) inputs;
    Attr fields;
    Data values; // of a Const
    ValueDraft *value;
    NodeDraft *node;
} Entry;

typedef struct {
    const Uff *uff;
    GraphDraft *graph;
    Map by_id;
    AttrVec fields; // of the entry that is being read
} Reader;

static Entry *read_entry(Reader *reader, PbMessage message) {
    Builder *builder = reader->uff->builder;
    Entry *entry = NEW(builder->scratch, Entry);
    entry->id = entry->operation = STR("");
    PbMessage again = message;
    for (PbField field; pb_next(&message, &field) && !field.cut;) {
        if (pb_is(&field, 1, "id")) {
            entry->id = pb_bytes(&field);
        } else if (pb_is(&field, 2, "inputs")) {
            vec_push(builder->scratch, &entry->inputs, pb_bytes(&field));
        } else if (pb_is(&field, 3, "operation")) {
            entry->operation = pb_bytes(&field);
        }
    }
    reader->fields.count = 0;
    bool is_constant = str_is(entry->operation, "Const");
    for (PbField field; pb_next(&again, &field);) {
        if (!pb_is(&field, 4, "fields") && !pb_is(&field, 100, "extra_fields")) {
            continue;
        }
        PbEntry pair = is_constant ? pb_entry(&field) : (PbEntry){};
        if (is_constant && str_is(pb_bytes(&pair.key), "values")) {
            entry->values = uff_data(&pair.value);
        } else {
            vec_push(builder->scratch, &reader->fields, uff_field(reader->uff, &field, entry->id));
        }
    }
    entry->fields = attr_map(builder->arena, reader->fields.items, reader->fields.count);
    return entry;
}

// ---- Inputs and constants ----

static const DType *dtype_of(const Entry *entry, const char *fallback) {
    return dtype_named(str(attr_as_string(attr_get(&entry->fields, "dtype"), fallback)));
}

// The text form has "(...48 bytes skipped...)" in place of a long blob.
static bool is_skip_marker(Str blob, uint64_t *size) {
    Str head = STR("(..."), tail = STR(" bytes skipped...)");
    return blob.size < 64 && str_starts(blob, head) && str_ends(blob, tail) &&
           str_to_uint(str_slice(blob, head.size, blob.size - tail.size), size);
}

static void set_blob(TensorDraft *draft, Str blob, bool is_text) {
    uint64_t size = blob.size, wanted = tensor_byte_size(&draft->tensor);
    bool skipped = (is_text || size != wanted) && is_skip_marker(blob, &size);
    if (size != wanted && (skipped || size > wanted) && draft->tensor.dtype->block_bytes > 0) {
        tensor_warn(draft, NNL_MISMATCH,
                    "it has %" PRIu64 " bytes, but its shape and type need %" PRIu64, size, wanted);
    } else if (!skipped) {
        tensor_set_data(draft, blob_of(blob));
    }
}

static ValueDraft *add_constant(Reader *reader, Entry *entry) {
    const Uff *uff = reader->uff;
    Shape shape = shape_of_attr(uff->builder->arena, attr_get(&entry->fields, "shape"));
    TensorDraft *draft = builder_tensor(uff->builder, entry->id, dtype_of(entry, ""), shape);
    bool is_weight = dtype_class(draft->tensor.dtype) == CLASS_FLOAT && shape.rank != 0;
    draft->tensor.role = is_weight ? NNL_TRAINABLE : NNL_CONSTANT;
    Str missing, blob;
    Data *data = uff_resolve(uff, &entry->values, &missing);
    if (!data) {
        tensor_warn(draft, NNL_MISSING_DATA, "its values, '%.*s', are not in the file",
                    STR_ARG(missing));
    } else if (uff_blob(data, &blob)) {
        set_blob(draft, blob, data->field.wire == PB_TEXT_STRING);
    } else if (uff_attr(uff, data).kind == NNL_STRING) {
        const char **string = NEW(uff->builder->arena, const char *);
        *string = data->attr.string;
        tensor_set_strings(draft, string, 1);
    } else {
        tensor_warn(draft, NNL_NOTE, "the converter wrote no values for it");
    }
    return graph_constant(reader->graph, draft);
}

static ValueDraft *add_input(Reader *reader, const Entry *entry) {
    const Attr *sizes = attr_get(&entry->fields, "shape");
    // An empty shape is one that was not recorded.
    Shape shape =
        attr_count(sizes) ? shape_of_attr(reader->uff->builder->arena, sizes) : SHAPE_UNKNOWN;
    ValueDraft *value = graph_value(reader->graph, entry->id, dtype_of(entry, "float32"), shape);
    graph_input(reader->graph, value);
    return value;
}

// What the value's own type and shape do not already say.
static Attr other_fields(Arena *arena, const Entry *entry) {
    AttrVec others = {};
    attr_each(field, &entry->fields) {
        if (strcmp(field->name, "dtype") != 0 && strcmp(field->name, "shape") != 0) {
            vec_push(arena, &others, *field);
        }
    }
    return attr_map_of(&others);
}

// ---- Nodes and edges ----

static void add_node(Reader *reader, const OperatorIndex *operators, Entry *entry) {
    const Operator *op = operators_find(operators, entry->operation);
    NodeDraft *node = entry->node = graph_node(reader->graph, entry->id, entry->operation, op);
    node->attributes = entry->fields;
    node->caption = op ? attr_as_string(node_attr(node, "func"), nullptr) : nullptr;
    if (!op) {
        node_warn_unknown(node);
    }
    entry->value = graph_value(reader->graph, entry->id, dtype_of(entry, ""), SHAPE_UNKNOWN);
    node_output(node, nullptr, entry->value);
}

static void add_entry(Reader *reader, const OperatorIndex *operators, Entry *entry) {
    Builder *builder = reader->uff->builder;
    bool is_input = str_is(entry->operation, "Input");
    if (is_input || str_is(entry->operation, "Const")) {
        entry->value = is_input ? add_input(reader, entry) : add_constant(reader, entry);
        entry->value->attributes = other_fields(builder->arena, entry);
    } else if (!str_is(entry->operation, "MarkOutput")) {
        add_node(reader, operators, entry);
    }
    void **slot = map_slot(builder->scratch, &reader->by_id, entry->id);
    if (*slot) {
        builder_warn(builder, NNL_MISMATCH, "two nodes have the id '%.*s'", STR_ARG(entry->id));
    } else {
        *slot = entry;
    }
}

// An id, or failing that TensorFlow's "^id" or "id:N".
static ValueDraft *find_value(Reader *reader, Str reference) {
    const Entry *entry = map_get(&reader->by_id, reference);
    if (entry) {
        return entry->value;
    }
    Str id = str_slice(reference, str_starts(reference, STR("^")), reference.size);
    Str digits = str_after_last(id, ':');
    uint64_t index = 0;
    if (digits.size < id.size && str_to_uint(digits, &index)) {
        id.size -= digits.size + 1;
    }
    entry = map_get(&reader->by_id, id);
    if (!entry || index == 0) {
        return entry ? entry->value : nullptr;
    }
    NodeDraft *node = entry->node;
    while (node && index < MAX_OUTPUTS && node->outputs.count <= index) {
        const char *name =
            text_format(reader->uff->builder->scratch, "%s:%zu", node->name, node->outputs.count);
        node_output(node, nullptr, graph_value(reader->graph, str(name), nullptr, SHAPE_UNKNOWN));
    }
    return node ? output_value(node, index) : nullptr;
}

static void connect(Reader *reader, const Entry *entry, bool controls) {
    for (size_t i = 0; i < entry->inputs.count; i++) {
        Str reference = entry->inputs.items[i];
        if (str_starts(reference, STR("^")) != controls) {
            continue;
        }
        ValueDraft *value = find_value(reader, reference);
        if (!value) {
            builder_warn(reader->uff->builder, NNL_DANGLING,
                         "node '%.*s': its input '%.*s' is not in the file", STR_ARG(entry->id),
                         STR_ARG(reference));
        }
        if (entry->node) {
            node_input(entry->node, controls ? "control" : nullptr, value);
        } else if (!entry->value) {
            graph_output(reader->graph, value);
        }
    }
}

// ---- Shapes and cost ----

// TensorFlow folds other axes into an open batch to multiply matrices, which would hide their
// cost. So that is taken from a first pass with a batch of one.
static void infer(GraphDraft *graph) {
    Arena *scratch = graph->builder->scratch;
    ValueDraft *declared = NEW_ARRAY(scratch, ValueDraft, graph->values.count);
    for (size_t v = 0; v < graph->values.count; v++) {
        declared[v] = *graph->values.items[v];
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        Shape *shape = &graph->inputs.items[i]->shape;
        if (shape->rank > 0 && shape->dims[0].size < 0) {
            *shape = shape_with_dim(scratch, *shape, 0, dim_of(1));
        }
    }
    infer_graph(graph);
    int64_t *macs = NEW_ARRAY(scratch, int64_t, graph->nodes.count);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        macs[n] = graph->nodes.items[n]->macs;
    }
    for (size_t v = 0; v < graph->values.count; v++) {
        *graph->values.items[v] = declared[v];
    }
    infer_graph(graph);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        graph->nodes.items[n]->macs = macs[n];
    }
}

void uff_read_graph(const Uff *uff, const OperatorIndex *operators, PbMessage message) {
    Builder *builder = uff->builder;
    Reader reader = {uff, builder_graph(builder, STR(""))};
    VEC(Entry *) entries = {};
    AttrVec extras = {};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "id")) {
            reader.graph->name = text_copy(builder->arena, pb_bytes(&field));
        } else if (pb_is(&field, 2, "nodes") && !field.cut) {
            vec_push(builder->scratch, &entries, read_entry(&reader, pb_message(&field)));
            add_entry(&reader, operators, entries.items[entries.count - 1]);
        } else if (pb_is(&field, 100, "extra_fields")) {
            vec_push(builder->scratch, &extras, uff_field(uff, &field, str(reader.graph->name)));
        }
    }
    reader.graph->attributes = attr_map(builder->arena, extras.items, extras.count);
    for (size_t i = 0; i < entries.count; i++) {
        connect(&reader, entries.items[i], false);
    }
    graph_sort(reader.graph);
    infer(reader.graph);
    // These only order nodes, so rules must not take them for operands.
    for (size_t i = 0; i < entries.count; i++) {
        connect(&reader, entries.items[i], true);
    }
}
