#include "analysis/query.h"
#include "cli/layers.h"

static void print_hits(Call *call, const Model *model, QueryHits hits) {
    Table *table = layers_table(call->arena);
    for (size_t i = 0; i < hits.count; i++) {
        const QueryHit *hit = &hits.items[i];
        const Graph *graph = &model->graphs[hit->graph];
        layers_add(table, graph, &graph->nodes[hit->node], 0, false);
    }
    table_print(table, call->out);
}

static void write_hits(Out *out, const Model *model, QueryHits hits) {
    JsonWriter json = {out};
    jsonw_array(&json, nullptr);
    for (size_t i = 0; i < hits.count; i++) {
        layers_write_json(&json, model, hits.items[i].graph, hits.items[i].node);
    }
    jsonw_array_end(&json);
    out_char(out, '\n');
}

static int run(Call *call) {
    Out text = out_to_memory(call->arena);
    for (int i = 1; i < call->operand_count; i++) {
        out_format(&text, "%s ", call->operands[i]);
    }
    Error error;
    const Query *query = query_parse(call->arena, str_trim(out_str(&text)), &error);
    if (!query) {
        return report_trouble("%s", error.message);
    }
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    QueryHits hits = query_run(call->arena, query, model);
    if (call_option(call, "json")) {
        write_hits(call->out, model, hits);
    } else if (hits.count > 0) {
        print_hits(call, model, hits);
    }
    return hits.count > 0 ? EXIT_DONE : EXIT_FINDINGS;
}

const Command find_command = {
    .name = "find",
    .operands = "FILE QUERY...",
    .min_operands = 2,
    .max_operands = -1,
    .summary = "list the nodes that match a query",
    .description =
        "Lists the nodes that match every term of the query, as the viewer's search does.\n"
        "Case is ignored. Exits with 1 if there are none.\n"
        "\n"
        "  conv              in a name or type, of the node or its weights and outputs\n"
        "  name:block1       in the name; also type: category: dtype: tensor: attr:\n"
        "  type=Conv2D       the whole type; * and ? are wildcards\n"
        "  strides=2         an attribute's value, or every item of it; also != < <= > >=\n"
        "  shape:3x3x*x64    the shape of an output or weight; ? is an unknown size\n"
        "  params>1M         parameters; also macs\n"
        "  /conv[12]_.*bn/   a regular expression, alone or as any value\n"
        "  !type:Add         nodes that do not match\n"
        "  \"two words\"       a value with spaces or operators in it",
    .examples = "nnlens find model.h5 'type:Conv2D strides=2'\n"
                "nnlens find model.xml 'name:/layers\\.1[0-9]\\./ params>1M' --json",
    .options = (const Option[]){{"json", 0, nullptr, "print JSON"}, {}},
    .run = run};
