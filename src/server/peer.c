#include "server/peer.h"

#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"

#define ESTABLISHED "01"
#define FIELDS_BEFORE_USER 3

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

// As the kernel's table spells it.
static int spell(char *text, const Address *address) {
    bool is_v6 = address->any.sa_family == AF_INET6;
    const uint32_t *words = is_v6 ? address->v6.sin6_addr.s6_addr32 : &address->v4.sin_addr.s_addr;
    int size = 0;
    for (int i = 0; i < (is_v6 ? 4 : 1); i++) {
        size += sprintf(text + size, "%08X", words[i]);
    }
    return size + sprintf(text + size, ":%04X ",
                          ntohs(is_v6 ? address->v6.sin6_port : address->v4.sin_port));
}

static bool names_this_user(Str fields) {
    Str field = {};
    for (int i = 0; i <= FIELDS_BEFORE_USER; i++) {
        fields = str_trim(fields);
        str_split(&fields, ' ', &field);
    }
    uint64_t user;
    return str_to_uint(field, &user) && (user == geteuid() || user == 0);
}

bool peer_is_this_user(int socket) {
    Address peer = {}, own = {};
    if (getpeername(socket, &peer.any, &(socklen_t){sizeof peer}) != 0 ||
        getsockname(socket, &own.any, &(socklen_t){sizeof own}) != 0) {
        return false;
    }
    char wanted[100];
    int size = spell(wanted, &peer);
    size += spell(wanted + size, &own);
    size += sprintf(wanted + size, ESTABLISHED);

    FILE *table = fopen(peer.any.sa_family == AF_INET6 ? "/proc/net/tcp6" : "/proc/net/tcp", "re");
    bool is_ours = false;
    for (char line[512]; table && fgets(line, sizeof line, table);) {
        const char *found = strstr(line, wanted);
        is_ours |= found && names_this_user(str(found + size));
    }
    if (table) {
        fclose(table);
    }
    return is_ours;
}
