// Attention layers.
#include "format/keras/rules.h"

typedef struct {
    Shape query, value, key;
} Operands;

static Operands operands_of(const NodeDraft *node) {
    const ValueDraft *query = named_input(node, "query");
    const ValueDraft *value = named_input(node, "value");
    const ValueDraft *key = named_input(node, "key");
    Shape values = value ? value->shape : SHAPE_UNKNOWN;
    return (Operands){query ? query->shape : SHAPE_UNKNOWN, values, key ? key->shape : values};
}

// A projection of the last axis to heads. Returns its cost.
static int64_t has_projection(NodeDraft *node, const char *holder, Shape input, int64_t heads,
                              int64_t size) {
    Arena *arena = node_arena(node);
    Shape kernel = SHAPE(arena, shape_dim(input, -1).size, heads, size);
    has_weight(node, holder, "kernel", kernel);
    has_bias(node, holder, SHAPE(arena, heads, size));
    return macs_per_position(input, -1, shape_count(kernel));
}

// The axes that are not attended over, then the heads, the query's attended axes and the key's.
static Shape scores_shape(const NodeDraft *node, Operands operands, int64_t heads) {
    int rank = operands.query.rank;
    int64_t axes[LIMIT_RANK];
    int count = attr_as_ints(setting(node, "attention_axes"), axes, LIMIT_RANK);
    uint64_t attended = count < 0 ? ~1ULL : 0;
    for (int i = 0; i < count; i++) {
        int axis = axis_index(axes[i], rank);
        if (axis < 0 || axis == rank - 1) {
            return SHAPE_UNKNOWN; // not an axis of the sequence
        }
        attended |= 1ULL << axis;
    }
    Dim dims[2 * LIMIT_RANK];
    int used = 0;
    for (int part = 0; part < 3; part++) {
        for (int axis = 0; axis < rank - 1; axis++) {
            if ((attended >> axis & 1) == (part > 0)) {
                dims[used++] = shape_dim(part == 2 ? operands.key : operands.query, axis);
            }
        }
        if (part == 0) {
            dims[used++] = dim_of(heads);
        }
    }
    return rank < 2 ? SHAPE_UNKNOWN : shape_of_dims(node_arena(node), dims, used);
}

static void attends(NodeDraft *node, int64_t heads, int64_t key_heads, int64_t key_size,
                    int64_t value_size) {
    Arena *arena = node_arena(node);
    Operands in = operands_of(node);
    int64_t macs = has_projection(node, "query_dense", in.query, heads, key_size);
    macs = size_add(macs, has_projection(node, "key_dense", in.key, key_heads, key_size));
    if (setting_flag(node, "use_gate", false)) {
        macs = size_add(macs, has_projection(node, "gate_dense", in.query, heads, value_size));
    }
    macs = size_add(macs, has_projection(node, "value_dense", in.value, key_heads, value_size));

    int64_t sizes[LIMIT_RANK] = {shape_dim(in.query, -1).size};
    const Attr *given = setting(node, "output_shape");
    Shape features =
        shape_of_sizes(arena, sizes, given ? attr_as_ints(given, sizes, LIMIT_RANK) : 1);
    Shape kernel =
        shape_splice(arena, features, 0, 0, (Dim[]){dim_of(heads), dim_of(value_size)}, 2);
    has_weight(node, "output_dense", "kernel", kernel);
    has_bias(node, "output_dense", features);
    macs = size_add(macs, macs_per_position(in.query, -1, shape_count(kernel)));

    layer_of(node)->has_other_weights = layer_of(node)->reader->is_quantized;
    Shape scores = scores_shape(node, in, heads);
    node->macs = size_add(macs, macs_per_element(scores, size_add(key_size, value_size)));
    computes(node, 0,
             shape_splice(arena, in.query, in.query.rank - 1, in.query.rank, features.dims,
                          features.rank));
    if (setting_flag(node, "return_attention_scores", false)) {
        computes(node, 1, scores);
    }
}

static void rule_multi_head(NodeDraft *node) {
    int64_t heads = setting_size(node, "num_heads");
    attends(node, heads, heads, setting_size(node, "key_dim"),
            setting_size(node, setting(node, "value_dim") ? "value_dim" : "key_dim"));
}

static void rule_grouped_query(NodeDraft *node) {
    int64_t size = setting_size(node, "head_dim");
    attends(node, setting_size(node, "num_query_heads"), setting_size(node, "num_key_value_heads"),
            size, size);
}

static void rule_attention(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Operands in = operands_of(node);
    Dim features = shape_dim(in.query, -1);
    if (setting_flag(node, "use_scale", false)) {
        bool is_additive = strcmp(node->type, "AdditiveAttention") == 0;
        has_weight(node, nullptr, "scale",
                   is_additive ? SHAPE(arena, features.size) : SHAPE_SCALAR);
    }
    if (str_is(setting_text(node, "score_mode"), "concat")) {
        has_weight(node, nullptr, "concat_score_weight", SHAPE_SCALAR);
    }
    Shape scores = shape_with_dim(arena, in.query, -1, shape_dim(in.key, -2));
    computes(node, 0, shape_with_dim(arena, in.query, -1, shape_dim(in.value, -1)));
    if (setting_flag(node, "return_attention_scores", false)) {
        computes(node, 1, scores);
    }
    node->macs = macs_per_element(scores, size_add(features.size, shape_dim(in.value, -1).size));
}

#define OPERANDS "query,value,key"
#define DEFAULTS                                                                                   \
    "dropout=0;use_gate=false;sliding_window=null;flash_attention=null;output_shape=null;"         \
    "attention_axes=[1];use_causal_mask=false;return_attention_scores=false"

static const Operator layers[] = {
    LAYER("MultiHeadAttention", ATTENTION, OPERANDS, rule_multi_head,
          "Projects to several heads, mixes values by how keys match queries, and projects back.",
          DEFAULTS),
    LAYER("GroupedQueryAttention GroupQueryAttention", ATTENTION, OPERANDS, rule_grouped_query,
          "Multi-head attention in which groups of query heads share keys and values.", DEFAULTS),
    LAYER("Attention", ATTENTION, OPERANDS, rule_attention,
          "Mixes values by the dot products of queries and keys.",
          "use_scale=false;score_mode=dot;dropout=0;causal=false"),
    LAYER("AdditiveAttention", ATTENTION, OPERANDS, rule_attention,
          "Mixes values by scores from the sums of queries and keys.",
          "use_scale=true;dropout=0;causal=false"),
};
OPERATOR_TABLE(keras_attention_layers, layers);
