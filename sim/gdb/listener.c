#include "sim/gdb/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "sim/frontend/streams.h"

static bool refuse(const char *place, const char *why)
{
    report_error("--gdb %s: %s", place, why);
    return false;
}

static bool listen_at(Listener *listener, const void *address, socklen_t size)
{
    const struct sockaddr *generic = address;
    int descriptor = socket(generic->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return false;
    /* The port of a session that has just ended would otherwise stay taken for a minute. */
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(descriptor, generic, size) != 0 || listen(descriptor, 1) != 0) {
        int error = errno;
        close(descriptor);
        errno = error;
        return false;
    }
    listener->descriptor = descriptor;
    return true;
}

static bool open_port(Listener *listener, const char *place, const char *digits)
{
    unsigned long port = strtoul(digits, NULL, 10);
    if (port > UINT16_MAX)
        return refuse(place, "a port is a number up to 65535");
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (!listen_at(listener, &address, sizeof address))
        return refuse(place,
                      errno == EADDRINUSE ? "the port is in use; 0 picks a free one" : strerror(errno));
    getsockname(listener->descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    snprintf(listener->name, sizeof listener->name, "127.0.0.1:%u", ntohs(address.sin_port));
    return true;
}

static bool open_path(Listener *listener, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return refuse(path, "the path is too long for a socket");
    memcpy(address.sun_path, path, strlen(path));
    mode_t mask = umask(0077); /* whoever connects controls the guest */
    listener->is_file = listen_at(listener, &address, sizeof address);
    umask(mask);
    if (!listener->is_file)
        return refuse(path, errno == EADDRINUSE ? "a file of that name exists, and is left alone"
                                                : strerror(errno));
    snprintf(listener->name, sizeof listener->name, "%s", path);
    listener->removal.path = listener->name;
    cleanup_add(&listener->removal);
    return true;
}

static bool is_loopback(const char *host, size_t length)
{
    static const char *const names[] = {"", "localhost", "127.0.0.1"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && memcmp(host, names[i], length) == 0)
            return true;
    return false;
}

bool listener_open(Listener *listener, const char *place)
{
    *listener = (Listener){0};
    const char *colon = strrchr(place, ':'), *digits = colon ? colon + 1 : place;
    bool has_port = *digits && !digits[strspn(digits, "0123456789")];
    if (strchr(place, '/') || (*place && !colon && !has_port))
        return open_path(listener, place);
    if (!has_port)
        return refuse(place, "give a port, such as 1234, or the path of a socket");
    if (colon && !is_loopback(place, colon - place))
        return refuse(place, "halfstep listens only on the loopback interface; give just the port");
    return open_port(listener, place, digits);
}

int listener_accept(const Listener *listener)
{
    int connection = accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0 && !listener->is_file)
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return connection;
}

void listener_close(Listener *listener)
{
    close(listener->descriptor);
    if (listener->is_file)
        unlink(listener->name);
    cleanup_cancel(&listener->removal);
}
