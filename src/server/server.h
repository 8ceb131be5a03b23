// The viewer's HTTP server. It answers only what its route tables list, and reads no path that a
// request names.
#pragma once

#include "analysis/diff/merge.h"
#include "scene/options.h"
#include "server/library.h"
#include "server/listener.h"

typedef struct {
    const char *host;
    int port; // 0 for any free one, or PORT_DEFAULT
    bool watch;
    void (*log)(const char *pattern, ...) PRINTF_LIKE(1); // for each request; may be null

    // How each model is shown at first. `lookup` is asked from any thread, for each model.
    OptionLookup lookup;
    const void *lookup_context;

    // If set, the merged model is shown from the start, tinted and with its list of changes.
    const Diff *diff;
    const Merged *merged;
} ServerOptions;

typedef struct Server Server;

// Listens and answers until the arena is freed. Null, with a message, if it cannot.
Server *server_start(Arena *arena, const ServerOptions *options, Error *error);

// With the token.
const char *server_url(const Server *server);
// Safe on a command line: it leads this user's programs to the other, and nobody else's.
const char *server_browser_url(const Server *server);
bool server_is_loopback(const Server *server);
// Where to add the models to show.
Library *server_library(const Server *server);
