// The listening socket.
#pragma once

#include "base/error.h"

// The usual port, or any free one if that is taken.
#define PORT_DEFAULT (-1)

typedef struct {
    int socket;
    unsigned port;
    bool is_loopback;
    char url_host[64]; // how a browser on this machine reaches it
} Listener;

// Port 0 is any free one.
[[nodiscard]] bool listener_open(Listener *listener, const char *host, int port, Error *error);
