#pragma once

// Whether the other end of a TCP connection is a program on this machine, of this user or root.
bool peer_is_this_user(int socket);
