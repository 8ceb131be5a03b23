#include "server/gate.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "server/peer.h"

bool gate_init(Gate *gate, const char *host, bool is_loopback, Error *error) {
    *gate = (Gate){.host = host, .is_loopback = is_loopback};
    uint8_t random[2][TOKEN_LENGTH / 2];
    if (getentropy(random, sizeof random) != 0 ||
        gethostname(gate->machine, sizeof gate->machine - 1) != 0) {
        return fail(error, "cannot start the viewer: %s", strerror(errno));
    }
    for (size_t i = 0; i < sizeof *random; i++) {
        snprintf(gate->token + 2 * i, 3, "%02x", random[0][i]);
        snprintf(gate->ticket + 2 * i, 3, "%02x", random[1][i]);
    }
    return true;
}

// Takes the same time wherever the first wrong character is.
static bool starts_with_secret(const char *secret, Str path) {
    if (path.size < TOKEN_LENGTH + 2 || path.data[0] != '/' || path.data[TOKEN_LENGTH + 1] != '/') {
        return false;
    }
    unsigned difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++) {
        difference |= (unsigned)(path.data[i + 1] ^ secret[i]);
    }
    return difference == 0;
}

// The port is not compared, because a tunnel may forward from any.
static Str without_port(Str host) {
    Str port = str_after_last(host, ':');
    uint64_t number;
    bool has_port = port.size < host.size && str_to_uint(port, &number);
    return has_port ? str_slice(host, 0, host.size - port.size - 1) : host;
}

static bool is_own_address(const Gate *gate, Str name) {
    bool is_v6 = str_starts(name, STR("[")) && str_ends(name, STR("]"));
    Str bare = is_v6 ? str_slice(name, 1, name.size - 1) : name;
    char text[INET6_ADDRSTRLEN] = "";
    if (bare.size >= sizeof text) {
        return false;
    }
    memcpy(text, bare.data, bare.size);
    struct in6_addr address;
    if (inet_pton(is_v6 ? AF_INET6 : AF_INET, text, &address) != 1) {
        return false;
    }
    return !gate->is_loopback ||
           (is_v6 ? IN6_IS_ADDR_LOOPBACK(&address) : address.s6_addr[0] == IN_LOOPBACKNET);
}

// Any other name may belong to a site that has pointed it at this machine.
static bool is_own_host(const Gate *gate, Str host) {
    Str name = without_port(host);
    return is_own_address(gate, name) || str_is_nocase(name, "localhost") ||
           str_is_nocase(name, gate->host) ||
           (!gate->is_loopback && str_is_nocase(name, gate->machine));
}

static bool is_same_origin(Str origin, const char *host) {
    Str scheme = STR("http://");
    return str_starts(origin, scheme) &&
           str_is_nocase(str_slice(origin, scheme.size, origin.size), host);
}

const char *gate_admit(const Gate *gate, const char *path, const char *host, const char *origin) {
    bool is_admitted = starts_with_secret(gate->token, str(path)) && host &&
                       is_own_host(gate, str(host)) &&
                       (!origin || is_same_origin(str(origin), host));
    return is_admitted ? path + TOKEN_LENGTH + 2 : nullptr;
}

bool gate_redeems(const Gate *gate, const char *path, const char *host, int socket) {
    return starts_with_secret(gate->ticket, str(path)) && host && is_own_host(gate, str(host)) &&
           peer_is_this_user(socket);
}
