// OpenVINO IR: a graph in NAME.xml, and its weights in NAME.bin.
#include <inttypes.h>

#include "format/openvino/ir.h"

#define NEWEST_VERSION 11

static const void *parse_root(File *file, Error *error) {
    const XmlElement *root = xml_peek(file->arena, file->bytes);
    if ((xml_is(root, "net") || xml_is(root, "Net")) &&
        (xml_int(root, "version", -1) >= 0 || root->attribute_count == 0)) {
        return root;
    }
    error_set(error, "not an OpenVINO graph");
    return nullptr;
}

// A .bin has no mark of its own, so it is known by the graph beside it.
static File *graph_file(File *file) {
    if (file_parsed(file, parse_root, nullptr)) {
        return file;
    }
    Error ignored;
    File *xml = str_is_nocase(str_after_last(file_base_name(file), '.'), "bin")
                    ? file_companion(file, ".xml", &ignored)
                    : nullptr;
    return xml && file_parsed(xml, parse_root, nullptr) ? xml : nullptr;
}

static Score probe(File *file) {
    File *xml = graph_file(file);
    return !xml ? SCORE_NONE : xml == file ? SCORE_MODEL : SCORE_PART;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    File *xml = graph_file(file);
    const XmlElement *head = file_parsed(xml, parse_root, nullptr);
    Ir *ir = NEW(builder->scratch, Ir);
    *ir = (Ir){.builder = builder,
               .scratch = builder->scratch,
               .version = xml_int(head, "version", -1),
               .precision = xml_attribute(head, "precision").data,
               .text = out_to_memory(builder->scratch)};
    builder->version = text_format(builder->arena, "%" PRId64, ir->version);
    if (ir->version > NEWEST_VERSION) {
        builder_warn(builder, NNL_NOTE, "IR version %s is read as if it were version %d",
                     builder->version, NEWEST_VERSION);
    }
    ir_index_operators(ir);
    ir_open_weights(ir, xml);
    Net *net = net_new(ir, xml_attribute(head, "name"), 0);
    const XmlElement *root = xml_read(ir->scratch, xml->bytes, 2, net_take, net, error);
    if (!root) {
        return xml == file ? false
                           : fail(error, "%.*s: %s", STR_ARG(file_base_name(xml)), error->message);
    }
    if (!xml_child(root, "layers")) {
        return fail(error, "its <%s> has no <layers>", root->tag);
    }
    if (ir->version < 0) {
        return fail(error, "its <%s> has no version", root->tag);
    }
    net_follow_edges(net);
    net_finish(net);
    legacy_read_means(ir, xml_child(root, "pre-process"));
    ir_read_metadata(ir, root);
    ir_order_packed_weights(ir);
    return true;
}

const Format openvino_format = {"openvino", "OpenVINO IR", probe, read_model};
