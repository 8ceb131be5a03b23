#include <math.h>

#include "analysis/query_term.h"

// Steps of backtracking for one text.
#define MATCH_STEPS 1000000
#define MAX_ATTRIBUTE_BYTES 4096

typedef struct {
    const Term *term;
    const Graph *graph;
    const Node *node;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    Out text;
} Matcher;

static bool text_matches(const Matcher *matcher, const char *text) {
    const Term *term = matcher->term;
    if (!term->pattern) {
        return term->test == TEST_CONTAINS ? strcasestr(text, term->text) != nullptr
                                           : strcasecmp(text, term->text) == 0;
    }
    int result = pcre2_match(term->pattern, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                             matcher->match, matcher->limits);
    if (result == PCRE2_ERROR_MATCHLIMIT || result == PCRE2_ERROR_HEAPLIMIT) {
        bail("%.200s takes too long to match", term->whole);
    }
    return result >= 0;
}

static bool number_matches(const Term *term, double value) {
    // A float32 attribute is not exactly the decimal that was typed.
    bool equal = value == term->number ||
                 (value != trunc(value) && fabs(value - term->number) <= 1e-6 * fabs(value));
    switch (term->test) {
    case TEST_LESS:
        return !equal && value < term->number;
    case TEST_AT_MOST:
        return equal || value < term->number;
    case TEST_MORE:
        return !equal && value > term->number;
    case TEST_AT_LEAST:
        return equal || value > term->number;
    default:
        return equal;
    }
}

// ---- Attributes ----

static const char *printed(Matcher *matcher, const Attr *attr) {
    if (attr->kind == NNL_STRING) {
        return attr->string;
    }
    matcher->text.size = 0;
    attr_print(&matcher->text, attr, MAX_ATTRIBUTE_BYTES);
    return out_terminated(&matcher->text);
}

static bool as_number(const Attr *attr, double *number) {
    *number = attr_as_float(attr, NAN);
    return !isnan(*number) ||
           (attr->kind == NNL_STRING && str_to_double(str(attr->string), number));
}

static bool items_match(Matcher *matcher, const Attr *list) {
    const StrVec *items = &matcher->term->items;
    for (uint32_t i = 0; i < list->count; i++) {
        double typed, number;
        Str item = items->items[i];
        bool numeric = str_to_double(item, &typed) && as_number(&list->items[i], &number);
        if (numeric
                ? typed != number
                : !str_is(item, "*") && !str_is_nocase(item, printed(matcher, &list->items[i]))) {
            return false;
        }
    }
    return true;
}

static bool value_matches(Matcher *matcher, const Attr *attr) {
    const Term *term = matcher->term;
    double number;
    if (term->is_number && as_number(attr, &number)) {
        return number_matches(term, number);
    }
    if (term->is_number && attr->kind == NNL_LIST) {
        // `strides:2` asks for any item, and `strides=2` for all.
        uint32_t matches = 0;
        attr_each(item, attr) {
            matches += value_matches(matcher, item);
        }
        return matches > 0 && (term->test == TEST_CONTAINS || matches == attr->count);
    }
    if (term->test >= TEST_LESS) {
        return false;
    }
    if (attr->kind == NNL_LIST && attr->count > 0 && attr->count == term->items.count &&
        items_match(matcher, attr)) {
        return true;
    }
    return text_matches(matcher, printed(matcher, attr));
}

// Also inside maps, where a wrapper keeps its layer's configuration.
static bool attribute_matches(Matcher *matcher, const Attr *map) {
    const Term *term = matcher->term;
    attr_each(item, map) {
        bool matches = term->field == FIELD_ATTRIBUTE_NAME
                           ? text_matches(matcher, item->name)
                           : strcasecmp(item->name, term->key) == 0 &&
                                 value_matches(matcher, item) != (term->test == TEST_UNEQUAL);
        if (matches || (item->kind == NNL_MAP && attribute_matches(matcher, item))) {
            return true;
        }
    }
    return false;
}

// ---- Outputs and weights ----

static bool dim_matches(Str item, Dim dim) {
    int64_t size;
    if (str_is(item, "?") || str_is_nocase(item, "none") || str_is(item, "null")) {
        return dim.size == NNL_UNKNOWN;
    }
    return str_is(item, "*") || (dim.name && str_is_nocase(item, dim.name)) ||
           (str_to_int(item, &size) && size == dim.size);
}

// `shape:` asks for a run of sizes anywhere, and `shape=` for all of them.
static bool shape_matches(Matcher *matcher, Shape shape) {
    const Term *term = matcher->term;
    int32_t count = (int32_t)term->items.count;
    if (term->pattern || str_is(str(term->text), "scalar") || str_is(str(term->text), "unknown")) {
        matcher->text.size = 0;
        shape_print(&matcher->text, shape);
        return text_matches(matcher, out_terminated(&matcher->text));
    }
    for (int32_t start = 0; start + count <= shape.rank; start++) {
        int32_t same = 0;
        while (same < count && dim_matches(term->items.items[same], shape.dims[start + same])) {
            same++;
        }
        if (same == count && (term->test == TEST_CONTAINS || count == shape.rank)) {
            return true;
        }
    }
    return false;
}

static bool operand_matches(Matcher *matcher, const Value *value) {
    const Term *term = matcher->term;
    switch (term->field) {
    case FIELD_DTYPE:
        // Whole names, or "float16" would find bfloat16, and "int8" uint8.
        return dtype_named(str(term->text)) != DTYPE(UNKNOWN)
                   ? str_is(str(term->text), value->dtype->name)
                   : text_matches(matcher, value->dtype->name);
    case FIELD_SHAPE:
        return shape_matches(matcher, value->shape);
    case FIELD_TENSOR:
        return value->tensor != NNL_NONE && text_matches(matcher, value->name);
    case FIELD_ANY:
        return text_matches(matcher, value->name);
    default:
        return strcasestr(value->name, term->whole) != nullptr;
    }
}

static bool operands_match(Matcher *matcher) {
    const Node *node = matcher->node;
    for (uint32_t i = 0; i < node->output_count; i++) {
        if (operand_matches(matcher, &matcher->graph->values[node->outputs[i].value])) {
            return true;
        }
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Value *value = &matcher->graph->values[node->inputs[i].value];
        if (value->tensor != NNL_NONE && operand_matches(matcher, value)) {
            return true;
        }
    }
    return false;
}

// ---- Nodes ----

static bool type_matches(const Matcher *matcher) {
    const Node *node = matcher->node;
    bool has_caption = node->caption != node->type && !matcher->graph->is_tree;
    return text_matches(matcher, node->type) ||
           (has_caption && text_matches(matcher, node->caption));
}

static bool anything_matches(Matcher *matcher) {
    const Node *node = matcher->node;
    for (uint32_t i = 0; i < node->part_count; i++) {
        if (text_matches(matcher, node->parts[i].caption)) {
            return true;
        }
    }
    return text_matches(matcher, node->name) || type_matches(matcher) || operands_match(matcher);
}

static bool field_matches(Matcher *matcher) {
    const Node *node = matcher->node;
    switch (matcher->term->field) {
    case FIELD_ANY:
        return anything_matches(matcher);
    case FIELD_NAME:
        return text_matches(matcher, node->name);
    case FIELD_TYPE:
        return type_matches(matcher);
    case FIELD_CATEGORY:
        return text_matches(matcher, nnl_category_name(node->category));
    case FIELD_ATTRIBUTE_NAME:
        return attribute_matches(matcher, &node->attributes);
    case FIELD_PARAMETERS:
        return number_matches(matcher->term, (double)node->cost.parameters);
    case FIELD_MACS:
        return number_matches(matcher->term, (double)node->cost.macs);
    default:
        return operands_match(matcher);
    }
}

static bool term_matches(Matcher *matcher) {
    const Term *term = matcher->term;
    if (term->field != FIELD_ATTRIBUTE) {
        return field_matches(matcher) != (term->test == TEST_UNEQUAL);
    }
    return attribute_matches(matcher, &matcher->node->attributes) ||
           (term->test == TEST_CONTAINS &&
            (strcasestr(matcher->node->name, term->whole) || operands_match(matcher)));
}

static void release(void *resource) {
    Matcher *matcher = resource;
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->limits);
}

QueryHits query_run(Arena *arena, const Query *query, const Model *model) {
    Matcher *matcher = NEW(arena, Matcher);
    arena_defer(arena, release, matcher);
    *matcher = (Matcher){.match = pcre2_match_data_create(1, nullptr),
                         .limits = pcre2_match_context_create(nullptr),
                         .text = out_to_memory(arena)};
    if (!matcher->match || !matcher->limits) {
        bail("out of memory");
    }
    pcre2_set_match_limit(matcher->limits, MATCH_STEPS);
    QueryHits hits = {};
    for (uint32_t g = 0; g < model->graph_count; g++) {
        matcher->graph = &model->graphs[g];
        for (uint32_t n = 0; n < matcher->graph->node_count; n++) {
            matcher->node = &matcher->graph->nodes[n];
            bool matches = true;
            for (size_t t = 0; matches && t < query->terms.count; t++) {
                matcher->term = &query->terms.items[t];
                matches = term_matches(matcher) != matcher->term->negated;
            }
            if (matches) {
                vec_push(arena, &hits, (QueryHit){g, n});
            }
        }
    }
    return hits;
}
