// One request and its reply. A route runs under a guard, on the thread of its connection.
#pragma once

#include "base/jsonw.h"
#include "server/server.h"
#include "server/upload.h"

#define TYPE_JSON "application/json"
#define TYPE_BYTES "application/octet-stream"

typedef struct {
    Arena *arena; // freed once the reply has been sent
    const ServerOptions *options;
    Library *library;
    struct MHD_Connection *connection;
    Snapshot *snapshot; // these two for ROUTE_MODEL and ROUTE_VALUES
    const Model *model;
    int socket;
    Str body;
    Upload *upload; // in place of the body, for ROUTE_UPLOAD

    // The reply is what the route writes to `out` or `json`, unless it sets one of the next two.
    Out *out;
    JsonWriter *json;
    Str finished;         // bytes in memory that last as long as the request
    const Blob *stream;   // read piece by piece as the client takes it
    const char *type;     // TYPE_JSON at first
    const char *filename; // if set, the browser saves the reply
} Request;

typedef enum {
    ROUTE_PLAIN,
    ROUTE_UPLOAD,
    ROUTE_MODEL, // about the model that the argument "model" names
    // The same, and it reads tensor values. If the file has changed, before or meanwhile, the reply
    // is dropped for status 409 and the file is read again.
    ROUTE_VALUES
} RouteKind;

typedef struct {
    const char *method, *path; // "GET", "scene"
    RouteKind kind;
    // False sends the message with status 400.
    bool (*answer)(Request *request, Error *error);
} Route;

// Each group ends with a zeroed route, and is listed in request.c.
extern const Route file_routes[], model_routes[], scene_routes[], tensor_routes[], window_routes[],
    change_routes[];

const Route *route_find(const char *method, const char *path);

// Whether the client has hung up or the server is stopping, so that long work can end.
bool request_abandoned(const Request *request);

// An argument from the URL's query, or null.
const char *request_text(const Request *request, const char *name);
// An argument that must be there, and be a whole number below `end`.
[[nodiscard]] bool request_number(const Request *request, const char *name, uint64_t end,
                                  uint64_t *number, Error *error);
[[nodiscard]] bool request_index(const Request *request, const char *name, uint32_t count,
                                 uint32_t *index, Error *error);
