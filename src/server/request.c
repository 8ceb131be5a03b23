#include "server/request.h"

#include <microhttpd.h>
#include <poll.h>

static const Route *const groups[] = {
    file_routes, model_routes, scene_routes, tensor_routes, window_routes, change_routes,
};

const Route *route_find(const char *method, const char *path) {
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const Route *route = groups[i]; route->answer; route++) {
            if (strcmp(route->method, method) == 0 && strcmp(route->path, path) == 0) {
                return route;
            }
        }
    }
    return nullptr;
}

bool request_abandoned(const Request *request) {
    struct pollfd peer = {request->socket, POLLRDHUP};
    return poll(&peer, 1, 0) > 0;
}

const char *request_text(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool request_number(const Request *request, const char *name, uint64_t end, uint64_t *number,
                    Error *error) {
    if (!str_to_uint(str(request_text(request, name)), number) || *number >= end) {
        return fail(error, "'%s' must be a whole number below %llu", name, (unsigned long long)end);
    }
    return true;
}

bool request_index(const Request *request, const char *name, uint32_t count, uint32_t *index,
                   Error *error) {
    uint64_t number;
    if (!request_number(request, name, count, &number, error)) {
        return false;
    }
    *index = (uint32_t)number;
    return true;
}
