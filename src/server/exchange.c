#include "server/exchange.h"

#include <ctype.h>

#include "server/request.h"

enum { BODY_LIMIT = 32 << 20, STREAM_PIECE = 1 << 20 };

typedef struct {
    Request request;
    const Site *site;
    const Route *route;
    const char *method, *path;
    Out body, out;
    JsonWriter json;
    Str piece; // of the body, that has just come
    bool has_failed;
    unsigned status; // of a failure
    Error error;
} Exchange;

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool refuse(Exchange *exchange, unsigned status, const char *message) {
    exchange->status = status;
    return fail(&exchange->error, "%s", message);
}

// ---- Sending ----

static enum MHD_Result send_response(const Site *site, struct MHD_Connection *connection,
                                     unsigned status, const char *type,
                                     struct MHD_Response *response) {
    if (!response) {
        return MHD_NO;
    }
    const char *headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy", site->policy},
        {"Cache-Control", "no-store"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    };
    bool is_ready = true;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        is_ready &= MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    }
    enum MHD_Result result = is_ready ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

// The bytes must last until the exchange ends.
static struct MHD_Response *response_of(Str bytes) {
    return MHD_create_response_from_buffer(bytes.size, (void *)bytes.data, MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result send_message(const Site *site, struct MHD_Connection *connection,
                                    unsigned status, const char *message) {
    return send_response(site, connection, status, "text/plain; charset=utf-8",
                         response_of(str(message)));
}

static enum MHD_Result send_token(const Site *site, struct MHD_Connection *connection) {
    char location[TOKEN_LENGTH + 3];
    snprintf(location, sizeof location, "/%s/", site->gate.token);
    struct MHD_Response *response = response_of(STR(""));
    if (response && MHD_add_response_header(response, "Location", location) != MHD_YES) {
        MHD_destroy_response(response);
        return MHD_NO;
    }
    return send_response(site, connection, MHD_HTTP_SEE_OTHER, "text/plain", response);
}

// A broken connection is the only way left to say that the rest cannot be trusted.
static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t room) {
    const Request *request = context;
    uint64_t left = request->stream->size - position;
    size_t size = left < room ? left : room;
    Error error;
    bool is_read = blob_read(request->stream, position, size, buffer, &error) &&
                   (!request->snapshot || library_verify(request->library, request->snapshot));
    return is_read ? (ssize_t)size : MHD_CONTENT_READER_END_WITH_ERROR;
}

// Percent-encoded as RFC 8187 has it, so that no name can end the header.
static bool name_attachment(struct MHD_Response *response, const char *filename) {
    char value[1024] = "attachment; filename*=UTF-8''";
    size_t size = strlen(value);
    for (const uint8_t *at = (const uint8_t *)filename; *at && size + 4 < sizeof value; at++) {
        bool is_plain = (*at < 128 && isalnum(*at)) || strchr("._-", *at);
        size += (size_t)snprintf(value + size, 4, is_plain ? "%c" : "%%%02X", *at);
    }
    return MHD_add_response_header(response, "Content-Disposition", value) == MHD_YES;
}

static enum MHD_Result send_reply(Exchange *exchange) {
    Request *request = &exchange->request;
    const Site *site = exchange->site;
    if (site->options.log) {
        site->options.log("%s /%s: %s", exchange->method, exchange->path,
                          exchange->has_failed ? exchange->error.message : "done");
    }
    if (exchange->has_failed) {
        return send_message(site, request->connection, exchange->status, exchange->error.message);
    }
    struct MHD_Response *response =
        request->stream
            ? MHD_create_response_from_callback(request->stream->size, STREAM_PIECE, read_stream,
                                                request, nullptr)
            : response_of(request->finished.data ? request->finished : out_str(request->out));
    if (response && request->filename && !name_attachment(response, request->filename)) {
        MHD_destroy_response(response);
        return MHD_NO;
    }
    return send_response(site, request->connection, MHD_HTTP_OK, request->type, response);
}

// ---- The steps, each under a guard ----

static bool begin(void *context, Error *error) {
    Exchange *exchange = context;
    Request *request = &exchange->request;
    exchange->route = route_find(exchange->method, exchange->path);
    if (!exchange->route) {
        return refuse(exchange, MHD_HTTP_NOT_FOUND, "there is no such page");
    }
    if (header(request->connection, "Transfer-Encoding")) {
        return refuse(exchange, MHD_HTTP_LENGTH_REQUIRED, "a body needs a Content-Length");
    }
    const char *length = header(request->connection, "Content-Length");
    uint64_t size = 0;
    if (length && !str_to_uint(str(length), &size)) {
        return refuse(exchange, MHD_HTTP_BAD_REQUEST, "the Content-Length is no number");
    }
    if (exchange->route->kind != ROUTE_UPLOAD) {
        return size <= BODY_LIMIT ||
               refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "the request is too large");
    }
    request->upload = upload_begin(request->arena, size, error);
    return request->upload || refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, error->message);
}

static bool receive(void *context, Error *error) {
    Exchange *exchange = context;
    if (exchange->request.upload) {
        return upload_append(exchange->request.upload, exchange->piece, error);
    }
    out_bytes(&exchange->body, exchange->piece);
    return true;
}

static bool answer(void *context, Error *error) {
    Exchange *exchange = context;
    Request *request = &exchange->request;
    const Route *route = exchange->route;
    static const char changed[] = "the file has changed";
    request->body = out_str(&exchange->body);
    if (route->kind >= ROUTE_MODEL) {
        uint32_t model;
        if (!request_index(request, "model", NNL_NONE, &model, error)) {
            return refuse(exchange, MHD_HTTP_BAD_REQUEST, error->message);
        }
        request->snapshot = library_hold(request->arena, request->library, model);
        // The graph is a copy in memory, so it can still be shown while the file is read again.
        if (!request->snapshot ||
            (!library_verify(request->library, request->snapshot) && route->kind == ROUTE_VALUES)) {
            return refuse(exchange, MHD_HTTP_CONFLICT, changed);
        }
        request->model = snapshot_model(request->snapshot);
    }
    bool is_answered = route->answer(request, error);
    if (route->kind == ROUTE_VALUES && !library_verify(request->library, request->snapshot)) {
        return refuse(exchange, MHD_HTTP_CONFLICT, changed);
    }
    return is_answered || refuse(exchange, MHD_HTTP_BAD_REQUEST, error->message);
}

static void run_step(Exchange *exchange, bool (*step)(void *, Error *)) {
    if (!exchange->has_failed) {
        exchange->has_failed = !guard_run(step, exchange, &exchange->error);
    }
}

// ---- libmicrohttpd's side ----

typedef struct {
    Arena *arena;
    Exchange *exchange;
} Allocation;

static bool allocate(void *context, Error *error) {
    (void)error;
    Allocation *allocation = context;
    allocation->exchange = NEW(allocation->arena, Exchange);
    return true;
}

static Exchange *exchange_new(const Site *site, struct MHD_Connection *connection) {
    Allocation allocation = {arena_new(nullptr)};
    Arena *arena = allocation.arena;
    Error error;
    if (!arena) {
        return nullptr;
    }
    if (!guard_run(allocate, &allocation, &error)) {
        arena_free(arena);
        return nullptr;
    }
    Exchange *exchange = allocation.exchange;
    *exchange = (Exchange){
        .request = {arena, &site->options, site->library, connection, .out = &exchange->out,
                    .json = &exchange->json, .type = TYPE_JSON},
        .site = site,
        .body = out_to_memory(arena),
        .out = out_to_memory(arena),
        .json = {&exchange->out},
        .status = MHD_HTTP_INTERNAL_SERVER_ERROR,
    };
    exchange->request.socket = socket_of(connection);
    return exchange;
}

static enum MHD_Result admit(const Site *site, struct MHD_Connection *connection, const char *url,
                             const char *method, void **state) {
    const char *path =
        gate_admit(&site->gate, url, header(connection, "Host"), header(connection, "Origin"));
    if (!path &&
        gate_redeems(&site->gate, url, header(connection, "Host"), socket_of(connection))) {
        return send_token(site, connection);
    }
    if (!path) {
        return send_message(site, connection, MHD_HTTP_FORBIDDEN,
                            "Open the whole address that nnlens printed when it started.\n");
    }
    Exchange *exchange = *state = exchange_new(site, connection);
    if (!exchange) {
        return MHD_NO;
    }
    exchange->method = method;
    exchange->path = path;
    run_step(exchange, begin);
    return exchange->has_failed ? send_reply(exchange) : MHD_YES;
}

// Called with the headers, with each piece of the body, and then once with none. A reply can be
// sent only in the first call or the last.
enum MHD_Result exchange_continue(void *site, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state) {
    (void)version;
    Exchange *exchange = *state;
    if (!exchange) {
        return admit(site, connection, url, method, state);
    }
    if (*size > 0) {
        exchange->piece = (Str){data, *size};
        *size = 0;
        run_step(exchange, receive);
        return MHD_YES;
    }
    run_step(exchange, answer);
    return send_reply(exchange);
}

void exchange_end(void *site, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode cause) {
    (void)site, (void)connection, (void)cause;
    const Exchange *exchange = *state;
    if (exchange) {
        arena_free(exchange->request.arena);
        *state = nullptr;
    }
}
