// A request from its headers to its reply: admitted, routed, received, answered and sent.
#pragma once

#include <microhttpd.h>

#include "server/gate.h"
#include "server/server.h"

// What all requests share.
typedef struct {
    ServerOptions options;
    Gate gate;
    Library *library;
    const char *policy; // the Content-Security-Policy
} Site;

// libmicrohttpd's two callbacks. `site` is a Site.
enum MHD_Result exchange_continue(void *site, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state);
void exchange_end(void *site, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode cause);
