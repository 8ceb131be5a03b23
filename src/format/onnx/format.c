// ONNX: a ModelProto, in the binary or the text encoding.
#include <inttypes.h>

#include "format/onnx/onnx.h"

#define PROBED_FIELDS 64
#define PROBED_TEXT_BYTES 4096

static bool is_text(File *file) {
    Str head = str_skip_bom(str_slice(file->bytes, 0, PROBED_TEXT_BYTES));
    for (Str line; str_split(&head, '\n', &line);) {
        line = str_trim(line);
        if (line.size > 0 && line.data[0] != '#') {
            return str_starts(line, STR("ir_version:"));
        }
    }
    return false;
}

// Nodes, initializers and all else in a graph are messages or strings.
static bool starts_as_graph(PbMessage graph) {
    PbField field;
    return pb_next(&graph, &field) && field.wire == PB_LENGTH && field.number <= 16;
}

// There is no signature, so the fields up to the graph must be those of a model.
static bool is_binary(File *file) {
    PbMessage model = protobuf_binary(file->arena, file->bytes);
    bool has_version = false;
    PbField field;
    for (int i = 0; i < PROBED_FIELDS && pb_next(&model, &field); i++) {
        bool is_number = field.number == 1 || field.number == 5;
        if (field.wire != (is_number ? PB_VARINT : PB_LENGTH) ||
            (field.number > 8 && field.number != 14 && field.number != 25)) {
            return false;
        }
        has_version |= field.number == 1 && field.bits < 100;
        if (field.number == 7) {
            return (has_version || !field.cut) && starts_as_graph(pb_message(&field));
        }
    }
    return false;
}

static Score probe(File *file) {
    return is_binary(file) || is_text(file) ? SCORE_MODEL : SCORE_NONE;
}

typedef struct {
    int64_t ir_version, opset;
    PbMessage graph;
    VEC(PbMessage) functions;
    AttrVec opsets, properties;
    bool has_training;
} Head;

static void add_opset(Onnx *onnx, Head *head, Opset opset) {
    bool is_standard = onnx_is_standard(opset.domain);
    head->opset = is_standard ? opset.version : head->opset;
    vec_push(onnx->scratch, &head->opsets,
             attr_named(is_standard ? "ai.onnx" : builder_intern(onnx->builder, opset.domain),
                        attr_int(opset.version)));
}

static void add_text_field(Builder *builder, const PbField *field) {
    static const PbEnum texts[] = {
        {"producer_name", 2}, {"producer_version", 3}, {"domain", 4}, {"doc_string", 6}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (pb_is(field, (uint32_t)texts[i].value, texts[i].name) && field->raw.size > 0) {
            builder_metadata(builder, texts[i].name, attr_string(builder->arena, pb_bytes(field)));
        }
    }
}

static Head read_head(Onnx *onnx, PbMessage model) {
    Builder *builder = onnx->builder;
    Head head = {};
    for (PbField field; pb_next(&model, &field);) {
        if (pb_is(&field, 1, "ir_version")) {
            head.ir_version = pb_int(&field);
        } else if (pb_is(&field, 5, "model_version") && pb_int(&field) != 0) {
            builder_metadata(builder, "model_version", attr_int(pb_int(&field)));
        } else if (pb_is(&field, 7, "graph")) {
            head.graph = pb_message(&field);
        } else if (pb_is(&field, 8, "opset_import")) {
            add_opset(onnx, &head, onnx_read_opset(pb_message(&field)));
        } else if (pb_is(&field, 14, "metadata_props")) {
            onnx_add_property(onnx, &head.properties, &field);
        } else if (pb_is(&field, 20, "training_info")) {
            head.has_training = true;
        } else if (pb_is(&field, 25, "functions")) {
            vec_push(onnx->scratch, &head.functions, pb_message(&field));
        } else {
            add_text_field(builder, &field);
        }
    }
    return head;
}

static void add_metadata(Builder *builder, const Head *head) {
    Arena *arena = builder->arena;
    builder->version = head->opset > 0 ? text_format(arena, "IR %" PRId64 ", opset %" PRId64,
                                                     head->ir_version, head->opset)
                                       : text_format(arena, "IR %" PRId64, head->ir_version);
    builder_metadata(builder, "opset_import",
                     attr_map(arena, head->opsets.items, head->opsets.count));
    if (head->properties.count > 0) {
        builder_metadata(builder, "metadata_props",
                         attr_map(arena, head->properties.items, head->properties.count));
    }
    if (head->has_training) {
        builder_warn(builder, NNL_NOTE, "the graphs in its training_info are not shown");
    }
}

static bool read_model(File *file, Builder *builder, Error *error) {
    // Unescaped text may be a tensor's bytes, so it lives as long as the model.
    PbMessage model = is_text(file) ? protobuf_text(builder->arena, str_skip_bom(file->bytes))
                                    : protobuf_binary(builder->arena, file->bytes);
    Onnx *onnx = NEW(builder->scratch, Onnx);
    *onnx = (Onnx){.builder = builder,
                   .scratch = builder->scratch,
                   .file = file,
                   .source = model.source,
                   .text = out_to_memory(builder->scratch)};
    onnx_index_operators(onnx);
    Head head = read_head(onnx, model);
    add_metadata(builder, &head);
    Scope *top = scope_new(onnx, STR(""), head.opset);
    for (size_t i = 0; i < head.functions.count; i++) {
        onnx_declare_function(onnx, head.functions.items[i], head.opset);
    }
    scope_read_graph(top, head.graph);
    for (size_t i = 0; i < onnx->function_list.count; i++) {
        function_read_body(onnx->function_list.items[i]);
    }
    const char *damage = onnx->source->damage;
    if (top->graph->values.count == 0 && (damage || !head.graph.source)) {
        return fail(error, "%s", damage ? damage : "the model has no graph");
    }
    if (damage) {
        builder_warn(builder, onnx->source->cut ? NNL_MISSING_DATA : NNL_MISMATCH,
                     "%s; the model is not complete", damage);
    }
    onnx_attach_external(onnx);
    onnx_infer(onnx);
    return true;
}

const Format onnx_format = {"onnx", "ONNX model", probe, read_model};
