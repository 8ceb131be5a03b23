// Routes that describe a model and search it.
#include "analysis/query.h"
#include "server/details.h"
#include "server/opening.h"
#include "server/records.h"
#include "server/request.h"

static bool answer_summary(Request *request, Error *error) {
    (void)error;
    request->finished = opening_of(request->snapshot, request->options)->summary;
    return true;
}

static bool answer_layers(Request *request, Error *error) {
    (void)error;
    records_layers(request->json, request->model);
    return true;
}

static bool answer_topology(Request *request, Error *error) {
    (void)error;
    records_topology(request->json, request->model);
    return true;
}

static bool answer_details(Request *request, Error *error) {
    const Model *model = request->model;
    uint32_t graph, index;
    if (request_text(request, "tensor")) {
        if (!request_index(request, "tensor", model->tensor_count, &index, error)) {
            return false;
        }
        details_tensor(request->json, model, index);
        return true;
    }
    if (!request_index(request, "graph", model->graph_count, &graph, error)) {
        return false;
    }
    if (request_text(request, "node")) {
        if (!request_index(request, "node", model->graphs[graph].node_count, &index, error)) {
            return false;
        }
        details_node(request->json, model, graph, index);
    } else if (request_text(request, "value")) {
        if (!request_index(request, "value", model->graphs[graph].value_count, &index, error)) {
            return false;
        }
        details_value(request->json, model, graph, index);
    } else {
        details_graph(request->json, model, graph);
    }
    return true;
}

// The hits as rows of the table of layers.
static bool answer_search(Request *request, Error *error) {
    const Model *model = request->model;
    const Query *query = query_parse(request->arena, str(request_text(request, "query")), error);
    if (!query) {
        return false;
    }
    uint32_t *first_rows = NEW_ARRAY(request->arena, uint32_t, model->graph_count);
    for (uint32_t graph = 1; graph < model->graph_count; graph++) {
        first_rows[graph] = first_rows[graph - 1] + model->graphs[graph - 1].node_count;
    }
    QueryHits hits = query_run(request->arena, query, model);
    jsonw_array(request->json, nullptr);
    for (size_t i = 0; i < hits.count; i++) {
        jsonw_uint(request->json, nullptr, first_rows[hits.items[i].graph] + hits.items[i].node);
    }
    jsonw_array_end(request->json);
    return true;
}

const Route model_routes[] = {
    {"GET", "summary", ROUTE_MODEL, answer_summary},
    {"GET", "layers", ROUTE_MODEL, answer_layers},
    {"GET", "topology", ROUTE_MODEL, answer_topology},
    {"GET", "details", ROUTE_MODEL, answer_details},
    {"GET", "search", ROUTE_MODEL, answer_search},
    {},
};
