// What the boxes of a graph say.
#include <ctype.h>
#include <math.h>

#include "scene/stage.h"
#include "scene/text.h"

#define MAX_WEIGHT_LINES 8
#define MAX_ATTRIBUTE_LINES 10
#define MAX_PARTS 4
#define MAX_ATTRIBUTE_BYTES 24
#define MAX_LITERAL_ELEMENTS 5

static Out *pair_line(Deck *deck, const char *name, uint32_t input) {
    text_put(card_line(deck, LINE_PAIR, 0, input), name);
    return card_right(deck);
}

static void add_rest_line(Deck *deck, uint32_t count, uint32_t shown) {
    if (count > shown) {
        out_format(card_line(deck, LINE_FAINT, 0, NNL_NONE), "and %u more", count - shown);
    }
}

// ---- Weights ----

// An axis or a target shape says more as its values than as its own shape.
static bool put_literal(Out *out, const Tensor *tensor) {
    double values[MAX_LITERAL_ELEMENTS];
    Error ignored;
    if (tensor->role != NNL_CONSTANT || tensor->absent || tensor->count == 0 ||
        tensor->count > MAX_LITERAL_ELEMENTS || (tensor->shape.rank > 1 && tensor->count > 1) ||
        dtype_class(tensor->dtype) == CLASS_COMPLEX ||
        !nnl_decode(tensor, 0, tensor->count, values, &ignored)) {
        return false;
    }
    out_text(out, tensor->count > 1 ? "= [" : "= ");
    for (size_t i = 0; i < tensor->count; i++) {
        out_text(out, i > 0 ? ", " : "");
        if (fabs(values[i]) < 1e10 && values[i] == trunc(values[i])) {
            out_int(out, (int64_t)values[i]);
        } else {
            out_format(out, "%.4g", values[i]);
        }
    }
    out_text(out, tensor->count > 1 ? "]" : "");
    return true;
}

// "axis 1" would read as a value, so a list that is no weight is "int64[1]".
static void put_form(Out *out, const Value *value, const Tensor *source) {
    bool is_list = source && source->role == NNL_CONSTANT && value->shape.rank == 1;
    out_text(out, is_list ? value->dtype->name : "");
    out_text(out, is_list ? "[" : "");
    text_put_shape(out, value->shape);
    out_text(out, is_list ? "]" : "");
}

// What comes out of a branch of constants also says how its bulk is stored.
static void put_constant(Out *out, const Model *model, const Flow *flow, uint32_t index) {
    const Value *value = &flow->graph->values[index];
    if (value->producer == NNL_NONE) {
        if (!put_literal(out, &model->tensors[value->tensor])) {
            put_form(out, value, &model->tensors[value->tensor]);
        }
        return;
    }
    uint32_t tensors[FLOW_MAX_SOURCES];
    const Tensor *bulk = nullptr;
    for (uint32_t t = flow_sources(flow, index, tensors); t-- > 0;) {
        const Tensor *tensor = &model->tensors[tensors[t]];
        bulk = !bulk || tensor->count >= bulk->count ? tensor : bulk;
    }
    if (value->shape.rank < 0) {
        out_text(out, "computed");
        return;
    }
    put_form(out, value, bulk);
    if (bulk && bulk->role != NNL_CONSTANT && bulk->dtype != value->dtype &&
        (int64_t)bulk->count == shape_count(value->shape)) {
        out_text(out, " ");
        out_text(out, bulk->dtype->name);
    }
}

static void add_weights(Stage *stage, const Flow *flow, const Node *node) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Value *value = &flow->graph->values[node->inputs[i].value];
        bool is_inside = value->producer == NNL_NONE ? value->tensor != NNL_NONE
                                                     : !stage->options->constants &&
                                                           flow_is_constant(flow, value->producer);
        if (is_inside && count++ < MAX_WEIGHT_LINES) {
            put_constant(pair_line(&stage->deck, node->inputs[i].name, i), stage->outline->model,
                         flow, node->inputs[i].value);
        }
    }
    add_rest_line(&stage->deck, count, MAX_WEIGHT_LINES);
}

// ---- Other lines ----

static void add_attributes(Stage *stage, const Node *node) {
    Out value = out_to_memory(stage->scratch);
    uint32_t count = 0;
    attr_each(attribute, &node->attributes) {
        if (!attribute->is_default && count++ < MAX_ATTRIBUTE_LINES) {
            value.size = 0;
            out_text(&value, "= ");
            attr_print(&value, attribute, MAX_ATTRIBUTE_BYTES);
            text_put(pair_line(&stage->deck, attribute->name, NNL_NONE), out_terminated(&value));
        }
    }
    add_rest_line(&stage->deck, count, MAX_ATTRIBUTE_LINES);
}

static void add_amount(Deck *deck, const char *name, uint64_t amount, bool is_partial) {
    if (amount > 0) {
        Out *out = pair_line(deck, name, NNL_NONE);
        out_text(out, is_partial ? "≥ " : "");
        out_rounded(out, amount);
    } else if (is_partial) {
        out_text(pair_line(deck, name, NNL_NONE), "unknown");
    }
}

static void add_totals(Stage *stage, const Item *item, bool is_folded) {
    Coloring coloring = stage->options->coloring;
    if (is_folded) {
        out_grouped(pair_line(&stage->deck, "nodes", NNL_NONE), item->count);
    }
    if (is_folded || coloring == COLOR_BY_PARAMETERS) {
        add_amount(&stage->deck, "parameters", item->parameters, item->parameters_partial);
    }
    if (coloring == COLOR_BY_COST) {
        add_amount(&stage->deck, "MACs", item->macs, item->macs_partial);
    }
}

// Generated names say little of a range, so it also counts the type of its largest node.
static void add_main_type(Stage *stage, uint32_t index) {
    const Outline *outline = stage->outline;
    const Item *range = &outline->items[index];
    uint32_t largest = NNL_NONE;
    for (uint32_t i = index + 1; i < range->end; i = outline->items[i].end) {
        if (outline_node(outline, i) && !outline_is_constant(outline, i) &&
            outline->items[i].parameters >
                (largest == NNL_NONE ? 0 : outline->items[largest].parameters)) {
            largest = i;
        }
    }
    if (largest == NNL_NONE) {
        return;
    }
    const char *caption = outline_node(outline, largest)->caption;
    uint32_t count = 0;
    for (uint32_t i = index + 1; i < range->end; i++) {
        const Node *node = outline_node(outline, i);
        count += node && (node->caption == caption || strcmp(node->caption, caption) == 0);
    }
    out_grouped(pair_line(&stage->deck, caption, NNL_NONE), count);
}

// A bare number gets the last word of the scope around it: "layers.3".
static void put_scope_title(Out *out, const Outline *outline, uint32_t index) {
    const Item *item = &outline->items[index];
    uint32_t around = item->parent;
    while (around != NNL_NONE && outline->items[around].kind == ITEM_RANGE) {
        around = outline->items[around].parent;
    }
    if (around != NNL_NONE && outline->items[around].kind == ITEM_SCOPE &&
        isdigit((unsigned char)*item->label)) {
        text_put(out,
                 str_after_last(str_after_last(str(outline->items[around].label), '/'), '.').data);
        out_char(out, '.');
    }
    text_put(out, item->label);
}

static void add_node_lines(Stage *stage, uint32_t index, bool is_folded) {
    const SceneOptions *options = stage->options;
    const Item *item = &stage->outline->items[index];
    const Node *node = outline_node(stage->outline, index);
    Deck *deck = &stage->deck;
    bool hides_graph = is_folded && !outline_is_layer(item);
    text_put(card_line(deck, LINE_TITLE, stage->hues[index], NNL_NONE), node->caption);
    if (*node->name && (options->names || hides_graph)) {
        text_put(card_line(deck, LINE_NAME, stage->hues[index], NNL_NONE), item->label);
    }
    if (!options->no_weights) {
        add_weights(stage, outline_instance(stage->outline, index)->flow, node);
    }
    if (options->attributes) {
        add_attributes(stage, node);
    }
    add_totals(stage, item, hides_graph);
    bool by_category = !options->tint && options->coloring == COLOR_BY_CATEGORY;
    for (uint32_t p = 0; p < node->part_count && p < MAX_PARTS; p++) {
        unsigned hue = by_category ? node->parts[p].category : stage->hues[index];
        text_put(card_line(deck, LINE_PART, hue, NNL_NONE), node->parts[p].caption);
    }
}

// ---- Whole faces ----

uint32_t face_of_item(Stage *stage, uint32_t index, bool is_folded) {
    const Item *item = &stage->outline->items[index];
    Deck *deck = &stage->deck;
    card_begin(deck, (Card){.style = is_folded ? CARD_STACK : CARD_NODE,
                            .hue = stage->hues[index],
                            .sign = is_folded ? SIGN_PLUS : SIGN_NONE,
                            .warned = item->warned});
    if (item->kind == ITEM_NODE) {
        add_node_lines(stage, index, is_folded);
    } else {
        put_scope_title(card_line(deck, LINE_TITLE, stage->hues[index], NNL_NONE), stage->outline,
                        index);
        add_totals(stage, item, true);
        if (item->kind == ITEM_RANGE) {
            add_main_type(stage, index);
        }
    }
    return card_end(deck);
}

uint32_t face_of_tail(Stage *stage, uint32_t item) {
    card_begin(&stage->deck, (Card){.style = CARD_NODE, .hue = stage->hues[item]});
    Out *out = card_line(&stage->deck, LINE_PART, stage->hues[item], NNL_NONE);
    out_text(out, "end of ");
    text_put(out, outline_node(stage->outline, item)->caption);
    return card_end(&stage->deck);
}

// Those of a body are quiet, so that the model's own stand out.
uint32_t face_of_port(Stage *stage, const Value *value, BoxKind kind, bool is_inner) {
    const char *name = *value->name ? value->name : kind == BOX_INPUT ? "input" : "output";
    Deck *deck = &stage->deck;
    card_begin(deck, (Card){.style = CARD_PILL});
    text_put(card_line(deck, is_inner ? LINE_PART : LINE_TITLE, 0, NNL_NONE), name);
    if (!is_inner && (value->type || value->dtype != DTYPE(UNKNOWN))) {
        text_put(card_right(deck), value->type ? value->type : value->dtype->name);
    }
    return card_end(deck);
}

void begin_frame_card(Stage *stage, uint32_t index, Card card) {
    const Item *item = &stage->outline->items[index];
    const Node *node = outline_node(stage->outline, index);
    card.style = CARD_FRAME;
    card.sign = SIGN_MINUS;
    card.warned = node && item->warned;
    card_begin(&stage->deck, card);
    put_scope_title(card_line(&stage->deck, LINE_TITLE, 0, NNL_NONE), stage->outline, index);
    if (node && strcmp(node->caption, item->label) != 0) {
        text_put(card_right(&stage->deck), node->caption);
    }
}
