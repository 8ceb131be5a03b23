// Who may ask: only a page that knows the token, and that was loaded from this server.
#pragma once

#include "base/str.h"

enum { TOKEN_LENGTH = 32 };

typedef struct {
    char token[TOKEN_LENGTH + 1];
    // For the browser's command line, which other users can read: it leads only this one on.
    char ticket[TOKEN_LENGTH + 1];
    const char *host;  // as given to listen on
    bool is_loopback;  // then no other name or address can mean this server
    char machine[256]; // this machine's own name
} Gate;

[[nodiscard]] bool gate_init(Gate *gate, const char *host, bool is_loopback, Error *error);

// What follows "/TOKEN/" in the path, or null if the request is refused. Either header may be null.
const char *gate_admit(const Gate *gate, const char *path, const char *host, const char *origin);
// Whether the request has the ticket, and may be told the token.
bool gate_redeems(const Gate *gate, const char *path, const char *host, int socket);
