// The .ckp file beside a version 1 model: the trainer's progress and its smoothed gradients.
#include "format/cntk/v1.h"
#include "model/tree.h"

static void read_gradients(V1Stream *in, GraphDraft *tree) {
    v1_expect(in, "BGradient");
    NodeDraft *group = tree_node(tree, nullptr, STR("smoothedGradients"), STR("list"));
    while (!in->cursor.failed && !v1_accept(in, "EGradient")) {
        V1Matrix matrix = v1_matrix(in);
        Str name =
            str(text_format(in->builder->scratch, "%s/%zu", group->name, group->inputs.count));
        TensorDraft *tensor = v1_tensor(in, name, &matrix, SHAPE_UNKNOWN);
        tensor->tensor.role = NNL_OPTIMIZER;
        tree_tensor(group, str_after_last(name, '/'), tensor);
    }
}

static void read_counts(V1Stream *in, NodeDraft *trainer) {
    Arena *arena = in->builder->arena;
    AttrVec counts = {};
    while (!in->cursor.failed && !v1_accept(in, "ECount")) {
        vec_push(in->builder->scratch, &counts, attr_float(cursor_f64(&in->cursor)));
        in->cursor.failed |= counts.count > in->builder->tensors.count;
    }
    if (!in->cursor.failed) {
        node_attribute(trainer, STR("smoothedCounts"),
                       attr_list(arena, counts.items, counts.count));
    }
}

static void read_best_epochs(V1Stream *in, NodeDraft *trainer) {
    Arena *arena = in->builder->arena;
    AttrVec criteria = {};
    for (uint32_t left = cursor_u32(&in->cursor); left > 0 && !in->cursor.failed; left--) {
        Attr best[2];
        best[0] = attr_named("value", attr_float(cursor_f64(&in->cursor)));
        best[1] = attr_named("epoch", attr_int(cursor_i32(&in->cursor)));
        vec_push(in->builder->scratch, &criteria, attr_map(arena, best, 2));
    }
    v1_expect(in, "ECriteria");
    if (!in->cursor.failed) {
        node_attribute(trainer, STR("bestEpochs"),
                       attr_list(arena, criteria.items, criteria.count));
    }
}

bool v1_read_checkpoint(V1Stream *in, Error *error) {
    Builder *builder = in->builder;
    GraphDraft *tree = builder_tree(builder, STR(""));
    NodeDraft *trainer = tree_node(tree, nullptr, STR("trainer"), STR("group"));
    v1_expect(in, "BCKP");
    v1_expect(in, "BLearnRate");
    node_attribute(trainer, STR("samplesSeen"), attr_uint(builder->arena, cursor_u64(&in->cursor)));
    node_attribute(trainer, STR("learningRatePerSample"), attr_float(cursor_f64(&in->cursor)));
    node_attribute(trainer, STR("lastCriterion"), attr_float(cursor_f64(&in->cursor)));
    v1_expect(in, "ELearnRate");
    if (v1_accept(in, "BMinibatchSize")) {
        node_attribute(trainer, STR("minibatchSize"),
                       attr_uint(builder->arena, cursor_u64(&in->cursor)));
        v1_expect(in, "EMinibatchSize");
    }
    if (in->cursor.failed) {
        return fail(error, "at byte %zu: the CNTK trainer state is cut off or damaged",
                    in->cursor.at);
    }
    read_gradients(in, tree);
    if (v1_accept(in, "BCount")) {
        read_counts(in, trainer);
    }
    if (v1_accept(in, "BCriteria")) {
        read_best_epochs(in, trainer);
    }
    builder_warn(builder, NNL_NOTE, CNTK_NO_GRAPH);
    if (!v1_accept(in, "ECKP")) {
        builder_warn(builder, NNL_MISSING_DATA, "the file is cut off or damaged at byte %zu",
                     in->cursor.at);
    }
    return true;
}
