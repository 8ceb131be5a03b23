#include "server/server.h"

#include <unistd.h>

#include "server/exchange.h"
#include "server/opening.h"
#include "server/page.h"

enum { CONNECTION_LIMIT = 256, IDLE_SECONDS = 120, CONNECTION_BYTES = 256 << 10 };

struct Server {
    Site site;
    Listener listener;
    struct MHD_Daemon *daemon;
    const char *url, *browser_url;
};

static bool accept_model(const Snapshot *snapshot, const void *options, Error *error) {
    return opening_options(&(SceneOptions){}, snapshot_model(snapshot), options, error);
}

static void prepare(Snapshot *snapshot, const void *options) {
    opening_of(snapshot, options);
}

static void server_stop(void *resource) {
    Server *server = resource;
    library_interrupt(server->site.library);
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
}

Server *server_start(Arena *arena, const ServerOptions *options, Error *error) {
    Server *server = NEW(arena, Server);
    Site *site = &server->site;
    Listener *listener = &server->listener;
    site->options = *options;
    site->policy = page_policy(arena, true);
    site->library =
        library_new(arena, (LibraryOptions){options->watch, accept_model, prepare, &site->options});
    arena_defer(arena, server_stop, server);
    if (!listener_open(listener, options->host, options->port, error)) {
        return nullptr;
    }
    if (!gate_init(&site->gate, options->host, listener->is_loopback, error)) {
        close(listener->socket);
        return nullptr;
    }
    // A thread for each connection, so that a layout or a wait for news holds up nobody else.
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr,
        nullptr, exchange_continue, site, MHD_OPTION_LISTEN_SOCKET, listener->socket,
        MHD_OPTION_NOTIFY_COMPLETED, exchange_end, site, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES, MHD_OPTION_END);
    if (!server->daemon) {
        error_set(error, "cannot start the viewer's server");
        return nullptr;
    }
    if (options->merged) {
        library_add_merged(site->library, &options->merged->model, options->diff->model);
    }
    const char *origin = text_format(arena, "http://%s:%u", listener->url_host, listener->port);
    server->url = text_format(arena, "%s/%s/", origin, site->gate.token);
    server->browser_url = text_format(arena, "%s/%s/", origin, site->gate.ticket);
    return server;
}

const char *server_url(const Server *server) {
    return server->url;
}

const char *server_browser_url(const Server *server) {
    return server->browser_url;
}

bool server_is_loopback(const Server *server) {
    return server->listener.is_loopback;
}

Library *server_library(const Server *server) {
    return server->site.library;
}
