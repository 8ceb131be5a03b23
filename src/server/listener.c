#include "server/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_PORT = 8080 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static in_port_t *port_of(Address *address) {
    return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static bool resolve(const char *host, Address *address, socklen_t *size, Error *error) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int failure = getaddrinfo(host, nullptr, &hints, &found);
    if (failure) {
        return fail(error, "cannot listen on %s: %s", host, gai_strerror(failure));
    }
    *size = found->ai_addrlen;
    memcpy(address, found->ai_addr, *size);
    freeaddrinfo(found);
    return true;
}

// A socket, or -1 with errno set.
static int listen_at(Address *address, socklen_t size, int port) {
    *port_of(address) = htons(port);
    int descriptor = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int yes = 1;
    if (descriptor >= 0 &&
        (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
         bind(descriptor, &address->any, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
         getsockname(descriptor, &address->any, &size) != 0)) {
        int cause = errno;
        close(descriptor);
        errno = cause;
        return -1;
    }
    return descriptor;
}

static void describe_address(Listener *listener, Address *address) {
    listener->port = ntohs(*port_of(address));
    if (address->any.sa_family == AF_INET) {
        struct in_addr v4 = address->v4.sin_addr;
        listener->is_loopback = ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
        v4.s_addr = v4.s_addr == INADDR_ANY ? htonl(INADDR_LOOPBACK) : v4.s_addr;
        inet_ntop(AF_INET, &v4, listener->url_host, sizeof listener->url_host);
        return;
    }
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    listener->is_loopback = IN6_IS_ADDR_LOOPBACK(v6);
    char text[INET6_ADDRSTRLEN];
    inet_ntop(AF_INET6, IN6_IS_ADDR_UNSPECIFIED(v6) ? &in6addr_loopback : v6, text, sizeof text);
    snprintf(listener->url_host, sizeof listener->url_host, "[%s]", text);
}

bool listener_open(Listener *listener, const char *host, int port, Error *error) {
    Address address;
    socklen_t size;
    if (!resolve(host, &address, &size, error)) {
        return false;
    }
    int wanted = port == PORT_DEFAULT ? USUAL_PORT : port;
    listener->socket = listen_at(&address, size, wanted);
    if (listener->socket < 0 && port == PORT_DEFAULT) {
        listener->socket = listen_at(&address, size, 0);
    }
    if (listener->socket < 0) {
        return fail(error, "cannot listen on %s port %d: %s", host, wanted, strerror(errno));
    }
    describe_address(listener, &address);
    return true;
}
