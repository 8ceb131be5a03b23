// inbound_nodes in each of its dialects, and the numbering of a layer's calls.
#include <stdlib.h>

#include "base/number.h"
#include "format/keras/rules.h"

typedef struct {
    Builder *builder;
    Network *network;
    const Layer *layer;
    Call *call;
    const Attr *keywords; // as Keras 2 repeats them on each reference
    size_t positional;
} CallReader;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Attr *)a)->name, ((const Attr *)b)->name);
}

// Keras flattens a dictionary in the order of its keys.
static const Attr *in_flat_order(Arena *arena, const Attr *nest) {
    if (!attr_is(nest, NNL_MAP) || nest->count < 2) {
        return nest;
    }
    Attr sorted = attr_map(arena, nest->items, nest->count);
    qsort((Attr *)sorted.items, sorted.count, sizeof(Attr), compare_names);
    return arena_copy(arena, &sorted, 1, sizeof sorted);
}

// [layer, call, output], perhaps with keywords after it.
static bool read_reference(const Network *network, const Attr *list, Link *link) {
    if (!attr_is(list, NNL_LIST) || list->count < 3 || list->count > 4 ||
        list->items[0].kind != NNL_STRING || list->items[1].kind != NNL_INT ||
        list->items[2].kind != NNL_INT) {
        return false;
    }
    const char *name = list->items[0].string;
    *link = (Link){map_get(&network->by_name, str(name)), name, list->items[1].integer,
                   list->items[2].integer};
    return true;
}

static bool read_tensor(const Network *network, const Attr *value, Link *link) {
    if (!attr_string_is(attr_get(value, "class_name"), "__keras_tensor__")) {
        return read_reference(network, value, link);
    }
    const Attr *config = attr_get(value, "config");
    if (!read_reference(network, untagged(attr_get(config, "keras_history")), link)) {
        *link = (Link){.name = ""};
    }
    link->recorded = config;
    return true;
}

// Among keywords, a list of three items is a reference only if it names a layer.
static bool read_keyword_tensor(const Network *network, const Attr *value, Link *link) {
    return read_tensor(network, value, link) && (link->member || link->recorded);
}

static void add_argument(CallReader *reader, Argument argument) {
    vec_push(reader->builder->scratch, &reader->call->arguments, argument);
    reader->positional += !argument.keyword;
}

// Adds the tensors inside a value, and gives the value with their names in their places.
static Attr take_tensors(CallReader *reader, const char *keyword, const Attr *value,
                         size_t *others) {
    Arena *arena = reader->builder->arena;
    Link link;
    value = untagged(value);
    if (read_keyword_tensor(reader->network, value, &link)) {
        add_argument(reader, (Argument){.keyword = keyword, .link = link});
        return attr_text(link.name);
    }
    if (attr_count(value) == 0 || constant_is_numeric(value)) {
        *others += value->kind != NNL_NULL;
        return *value;
    }
    Attr rest = *(attr_get(value, "class_name") ? value : in_flat_order(arena, value));
    Attr *items = arena_copy(arena, rest.items, rest.count, sizeof(Attr));
    for (uint32_t i = 0; i < rest.count; i++) {
        items[i] = attr_named(items[i].name, take_tensors(reader, keyword, &items[i], others));
    }
    rest.items = items;
    return rest;
}

static bool takes_constant(const Layer *layer, const char *keyword) {
    return layer->function &&
           (!keyword || str_is_one_of(str(keyword), "x y a b x1 x2 bias indices filters kernel"));
}

static void read_argument(CallReader *reader, const char *keyword, const Attr *value) {
    const Operator *op = reader->layer->op;
    if (!keyword && op && str_is(operator_operand_name(op->inputs, reader->positional), "key")) {
        keyword = "key";
    }
    if (takes_constant(reader->layer, keyword) && constant_is_numeric(value)) {
        add_argument(reader, (Argument){.keyword = keyword, .constant = value});
        return;
    }
    size_t before = reader->call->arguments.count;
    size_t others = 0;
    Attr rest = take_tensors(reader, keyword, value, &others);
    bool is_index =
        keyword && str_is_one_of(str(keyword), "key slice_spec") && reader->layer->function;
    bool had_tensors = reader->call->arguments.count > before;
    if (others > 0 || is_index || (had_tensors && keyword && reader->layer->function)) {
        Arena *arena = reader->builder->arena;
        const char *name =
            keyword ? keyword : text_format(arena, "argument_%zu", reader->call->options.count);
        vec_push(arena, &reader->call->options, attr_named(name, attribute_shown(arena, &rest)));
    }
}

// The first argument of a call in Keras 1 and 2: any nest of references and constants.
static void read_references(CallReader *reader, const Attr *nest) {
    Link link;
    bool is_constant = attr_string_is(attr_at(nest, 0), "_CONSTANT_VALUE") && nest->count >= 3;
    if (is_constant) {
        read_argument(reader, nullptr, attr_at(nest, 2));
    } else if (read_reference(reader->network, nest, &link)) {
        add_argument(reader, (Argument){.link = link});
    } else {
        attr_each(item, in_flat_order(reader->builder->scratch, nest)) {
            read_references(reader, untagged(item));
        }
        return;
    }
    reader->keywords = attr_at(nest, 3);
}

// A TensorFlowOpLayer keeps its constant operands apart, by position.
static void insert_constants(CallReader *reader, const Attr *constants) {
    Call *call = reader->call;
    Argument *links = call->arguments.items;
    size_t link_count = call->arguments.count;
    size_t count = link_count + constants->count;
    Argument *all = NEW_ARRAY(reader->builder->scratch, Argument, count);
    attr_each(constant, constants) {
        uint64_t position = 0;
        if (str_to_uint(str(constant->name), &position) && position < count) {
            all[position].constant = constant;
        }
    }
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        if (all[i].constant || next < link_count) {
            all[kept++] = all[i].constant ? all[i] : links[next++];
        }
    }
    call->arguments = (typeof(call->arguments)){all, kept, kept};
}

static Call read_call(Builder *builder, Network *network, const Layer *layer, const Attr *node) {
    Call call = {};
    CallReader reader = {builder, network, layer, &call};
    if (attr_get(node, "args") && attr_get(node, "kwargs")) {
        attr_each(argument, untagged(attr_get(node, "args"))) {
            read_argument(&reader, nullptr, argument);
        }
        reader.keywords = attr_get(node, "kwargs");
    } else {
        read_references(&reader, untagged(node));
    }
    attr_each(keyword, attr_is(reader.keywords, NNL_MAP) ? reader.keywords : nullptr) {
        if (strcmp(keyword->name, "name") != 0) {
            read_argument(&reader, keyword->name, keyword);
        }
    }
    const Attr *constants = attr_get(layer->config, "constants");
    if (layer->function && attr_is(constants, NNL_MAP) && constants->count <= LIMIT_RANK) {
        insert_constants(&reader, constants);
    }
    return call;
}

static void read_ends(Arena *arena, const Network *network, const Attr *nest, LinkVec *ends) {
    Link link;
    nest = untagged(nest);
    if (read_reference(network, nest, &link)) {
        vec_push(arena, ends, link);
        return;
    }
    attr_each(item, in_flat_order(arena, nest)) {
        read_ends(arena, network, item, ends);
    }
}

// ---- Numbering ----
// A nested model's calls count from 0 or from 1, and early Keras 3 also counts calls that were
// made outside the saved model. Every listed call is used, so the order of the numbers settles it.

typedef struct {
    VEC(Link *) links;
    bool *ends; // the calls that Keras 3 lists as outputs, which it numbers in its own way
} Uses;

static int compare_calls(const void *a, const void *b) {
    int64_t first = (*(Link *const *)a)->call;
    int64_t second = (*(Link *const *)b)->call;
    return ORDER(first, second);
}

static void renumber(const Member *member, const Uses *uses) {
    Link **links = uses->links.items;
    size_t calls = member->calls.count;
    size_t distinct = 0;
    size_t covered = 0;
    size_t ends = 0;
    qsort(links, uses->links.count, sizeof *links, compare_calls);
    for (size_t call = 0; call < calls; call++) {
        ends += uses->ends[call];
    }
    bool in_range = links[0]->call >= 0 && (uint64_t)links[uses->links.count - 1]->call < calls;
    for (size_t i = 0; i < uses->links.count; i++) {
        bool is_new = i == 0 || links[i]->call != links[i - 1]->call;
        distinct += is_new;
        covered += is_new && in_range && !uses->ends[links[i]->call];
    }
    bool skips_ends = distinct != calls;
    if ((in_range && covered + ends == calls) || (skips_ends && distinct + ends != calls)) {
        return;
    }
    int64_t call = -1;
    for (size_t i = 0; i < uses->links.count;) {
        do {
            call++;
        } while (skips_ends && uses->ends[call]);
        for (int64_t number = links[i]->call; i < uses->links.count && links[i]->call == number;) {
            links[i++]->call = call;
        }
    }
}

static Uses *uses_of(Arena *arena, Map *all, const Member *member) {
    void **slot = map_slot_int(arena, all, (uintptr_t)member);
    if (!*slot) {
        Uses uses = {.ends = NEW_ARRAY(arena, bool, member->calls.count)};
        *slot = arena_copy(arena, &uses, 1, sizeof uses);
    }
    return *slot;
}

static void note_use(Arena *arena, Map *all, Link *link) {
    if (link->member && (link->recorded || link->member->layer->op == &keras_model_operator ||
                         !link->member->layer->op)) {
        Uses *uses = uses_of(arena, all, link->member);
        vec_push(arena, &uses->links, link);
    }
}

static void note_end(Arena *arena, Map *all, Link *link) {
    const Member *member = link->member;
    if (!member || !attr_get(attr_at(member->inbound_nodes, 0), "args")) {
        note_use(arena, all, link);
        return;
    }
    bool counts_from_one = attr_get(member->layer->config, "input_layers") ||
                           (!member->layer->op && link->call == (int64_t)member->calls.count);
    link->call -= counts_from_one && link->call > 0;
    link->call = member->calls.count == 1 ? 0 : link->call;
    if ((uint64_t)link->call < member->calls.count) {
        uses_of(arena, all, member)->ends[link->call] = true;
    }
}

static void number_calls(Arena *parent, Network *network) {
    Arena *arena = arena_new(parent);
    Map all = {};
    for (size_t m = 0; m < network->members.count; m++) {
        const Member *member = network->members.items[m];
        for (size_t c = 0; c < member->calls.count; c++) {
            const Call *call = &member->calls.items[c];
            for (size_t a = 0; a < call->arguments.count; a++) {
                note_use(arena, &all, &call->arguments.items[a].link);
            }
        }
    }
    for (size_t i = 0; i < network->outputs.count; i++) {
        note_end(arena, &all, &network->outputs.items[i]);
    }
    for (size_t m = 0; m < network->members.count; m++) {
        const Member *member = network->members.items[m];
        const Uses *uses = map_get_int(&all, (uintptr_t)member);
        if (uses && uses->links.count > 0) {
            renumber(member, uses);
        }
    }
    arena_free(arena);
}

void calls_read(Layer *model, Network *network) {
    Builder *builder = model->reader->builder;
    for (size_t m = 0; m < network->members.count; m++) {
        Member *member = network->members.items[m];
        attr_each(node, member->layer->is_input ? nullptr : member->inbound_nodes) {
            vec_push(builder->scratch, &member->calls,
                     read_call(builder, network, member->layer, node));
        }
    }
    read_ends(builder->scratch, network, attr_get(model->config, "input_layers"), &network->inputs);
    read_ends(builder->scratch, network, attr_get(model->config, "output_layers"),
              &network->outputs);
    number_calls(builder->scratch, network);
}
