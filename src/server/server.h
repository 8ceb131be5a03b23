// The viewer's HTTP server. It answers only what its route tables list, and reads no path that a
// request names.
#pragma once

#include "scene/options.h"
#include "server/library.h"
#include "server/listener.h"

typedef struct {
    const char *host;
    int port; // 0 for any free one, or PORT_DEFAULT
    bool watch;
    void (*log)(const char *pattern, ...) PRINTF_LIKE(1); // for each request; may be NULL

    // How each model is shown at first. `lookup` is asked from any thread, for each model.
    SceneOptions scene;
    OptionLookup lookup;
    const void *lookup_context;

    const void *comparison; // of two models, for the routes that list its changes; or NULL
} ServerOptions;

typedef struct Server Server;

// Listens and answers until the arena is freed. NULL, with a message, if it cannot.
Server *server_start(Arena *arena, const ServerOptions *options, Error *error);

// With the token.
const char *server_url(const Server *server);
bool server_is_loopback(const Server *server);
// Where to add the models to show.
Library *server_library(const Server *server);
