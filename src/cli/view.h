// Running the viewer, for each command that can end in it.
#pragma once

#include "cli/command.h"
#include "server/server.h"

// Rows for such a command's table of options, beside SCENE_OPTION_ROWS.
// clang-format off
#define VIEW_OPTION_ROWS                                                                           \
    {"port", 'p', "N", "listen on this port; 0 takes a free one (default: 8080, if it is free)"},  \
    {"host", 0, "ADDR", "listen on this address (default: 127.0.0.1)"},                            \
    {"browse", 'b', nullptr, "open the browser even without a display"},                              \
    {"no-browser", 0, nullptr, "never open the browser"},                                             \
    {"verbosity", 0, "LEVEL", "quiet, default or debug"}
// clang-format on

// Starts a server with those options added to `options`, or reports why not and gives null.
// Add models to its library, and then run it.
Server *view_start(Call *call, ServerOptions options);

// Prints the address, opens the browser, and waits for Ctrl+C. Returns the exit status.
int view_run(Call *call, Server *server);
