/* Stream sockets by address. */
#include "flow/channel/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "flow/channel/wait.h"

#define TCP_PREFIX "tcp://"
#define UNIX_PREFIX "unix:"
#define SOCKET_KIND (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)

/* The places that an address stands for. */
typedef struct places {
    const struct addrinfo *first;
    struct addrinfo *found; /* to be freed */
    struct addrinfo local;
    struct sockaddr_un path;
} places;

static const char *after(const char *address, const char *prefix)
{
    return strncmp(address, prefix, strlen(prefix)) == 0 ? address + strlen(prefix) : NULL;
}

static nock_status find_path(const char *path, places *out, nock_error *err)
{
    if (!*path || strlen(path) >= sizeof out->path.sun_path)
        return ERROR(NOCK_ERROR_ARGUMENT, "the path of a socket has 1 to %zu bytes",
                     sizeof out->path.sun_path - 1);
    out->path.sun_family = AF_UNIX;
    memcpy(out->path.sun_path, path, strlen(path));
    out->local = (struct addrinfo){.ai_family = AF_UNIX,
                                   .ai_addrlen = sizeof out->path,
                                   .ai_addr = (struct sockaddr *)&out->path};
    out->first = &out->local;
    return NOCK_OK;
}

static nock_status find_places(const char *address, places *out, nock_error *err)
{
    static const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    const char *host = after(address, TCP_PREFIX);
    const char *colon = host ? strrchr(host, ':') : NULL;
    char name[ADDRESS_SIZE - sizeof TCP_PREFIX - sizeof "[]:65535"];
    char *end = NULL;

    if (after(address, UNIX_PREFIX))
        return find_path(after(address, UNIX_PREFIX), out, err);
    if (!colon || colon == host || colon - host >= (ptrdiff_t)sizeof name || !colon[1] ||
        strtoul(colon + 1, &end, 10) > UINT16_MAX || *end)
        return ERROR(NOCK_ERROR_ARGUMENT, "an address is tcp://HOST:PORT or unix:PATH");

    int brackets = host[0] == '[' && colon[-1] == ']';
    (void)snprintf(name, sizeof name, "%.*s", (int)(colon - host) - 2 * brackets, host + brackets);
    int code = getaddrinfo(name, colon + 1, &hints, &out->found);
    out->first = out->found;
    return code == 0 ? NOCK_OK : ERROR(NOCK_ERROR_IO, "%s", gai_strerror(code));
}

static bool is_local(const struct addrinfo *place)
{
    if (place->ai_family == AF_INET)
        return ntohl(((struct sockaddr_in *)place->ai_addr)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    if (place->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((struct sockaddr_in6 *)place->ai_addr)->sin6_addr);
    return place->ai_family == AF_UNIX;
}

/* Signals are small, and must not wait for more. A Unix socket refuses these, and needs neither. */
static void tune(int descriptor)
{
    int on = 1;
    (void)setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    (void)setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
}

static nock_status name_listener(listener *self, const char *address, nock_error *err)
{
    struct sockaddr_in6 bound = {0}; /* the port is at the same place in sockaddr_in */
    socklen_t size = sizeof bound;

    if (after(address, UNIX_PREFIX))
        (void)snprintf(self->address, sizeof self->address, "%s", address);
    else if (getsockname(self->descriptor, (struct sockaddr *)&bound, &size) == 0)
        (void)snprintf(self->address, sizeof self->address, "%.*s:%d",
                       (int)(strrchr(address, ':') - address), address, ntohs(bound.sin6_port));
    else
        return error_from_errno(err, errno, "cannot find the port");
    return NOCK_OK;
}

static nock_status listen_at(const struct addrinfo *place, const char *address, listener *out,
                             nock_error *err)
{
    int on = 1;
    out->descriptor = socket(place->ai_family, SOCKET_KIND, 0);
    if (out->descriptor < 0 ||
        setsockopt(out->descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(out->descriptor, place->ai_addr, place->ai_addrlen) != 0)
        return error_from_errno(err, errno, "cannot listen");
    CHECK(name_listener(out, address, err));
    return listen(out->descriptor, SOMAXCONN) == 0 ? NOCK_OK
                                                   : error_from_errno(err, errno, "cannot listen");
}

nock_status socket_listen(const char *address, bool may_be_remote, listener *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    places at = {0};

    TRY(find_places(address, &at, err));
    for (const struct addrinfo *place = at.first; place; place = place->ai_next) {
        if (!may_be_remote && !is_local(place))
            FAIL(NOCK_ERROR_ARGUMENT,
                 "an address other than loopback needs the options allow_remote and token");
        status = listen_at(place, address, out, err);
        if (status == NOCK_OK)
            break;
        socket_stop_listening(out);
    }
done:
    if (status != NOCK_OK)
        error_prefix(err, "%s: ", address);
    if (at.found)
        freeaddrinfo(at.found);
    return status;
}

void socket_stop_listening(listener *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    if (after(self->address, UNIX_PREFIX))
        unlink(after(self->address, UNIX_PREFIX));
    *self = (listener){-1};
}

nock_status socket_accept(nock_context *ctx, const listener *self, double deadline, int *out,
                          nock_error *err)
{
    while ((*out = accept4(self->descriptor, NULL, NULL, SOCK_CLOEXEC)) < 0) {
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            return error_from_errno(err, errno, "cannot accept a sender");
        CHECK(wait_for(ctx, self->descriptor, POLLIN, deadline, "a sender", err));
    }
    tune(*out);
    return NOCK_OK;
}

static nock_status connect_to(nock_context *ctx, const struct addrinfo *place, int descriptor,
                              double deadline, nock_error *err)
{
    int code = descriptor < 0 || connect(descriptor, place->ai_addr, place->ai_addrlen) ? errno : 0;
    socklen_t size = sizeof code;

    if (code == EINPROGRESS) {
        CHECK(wait_for(ctx, descriptor, POLLOUT, deadline, "the connection", err));
        if (getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &size) != 0)
            code = errno;
    }
    if (code != 0)
        return error_from_errno(err, code, "cannot connect");
    tune(descriptor);
    return NOCK_OK;
}

nock_status socket_connect(nock_context *ctx, const char *address, double deadline, int *out,
                           nock_error *err)
{
    places at = {0};
    nock_status status = find_places(address, &at, err);
    *out = -1;

    for (const struct addrinfo *place = at.first; place && *out < 0; place = place->ai_next) {
        int descriptor = socket(place->ai_family, SOCKET_KIND, 0);
        status = connect_to(ctx, place, descriptor, deadline, err);
        if (status == NOCK_OK)
            *out = descriptor;
        else if (descriptor >= 0)
            close(descriptor);
    }
    if (at.found)
        freeaddrinfo(at.found);
    return status;
}

static nock_status failed(int code, nock_error *err)
{
    bool is_cut = code == EPIPE || code == ECONNRESET;
    return error_from_errno(err, code,
                            is_cut ? "the connection was cut before the channel's end"
                                   : "cannot use the connection");
}

typedef union enclosure {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} enclosure;

/* The length leaves out the padding, where a second descriptor would fit. */
static void enclose(struct msghdr *message, enclosure *control, int descriptor)
{
    *control = (enclosure){.room = {0}};
    control->header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control->header), &descriptor, sizeof descriptor);
    message->msg_control = control;
    message->msg_controllen = control->header.cmsg_len;
}

nock_status socket_send(nock_context *ctx, int descriptor, struct iovec *parts, int count,
                        int enclosed, double deadline, nock_error *err)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = (size_t)count};
    enclosure control;

    if (enclosed >= 0)
        enclose(&message, &control, enclosed);
    while (message.msg_iovlen > 0) {
        ssize_t sent = sendmsg(descriptor, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
        bool enclosed_one = message.msg_controllen > 0;
        message.msg_controllen = 0;
        if (sent < 0 && errno != EAGAIN && errno != EINTR && !enclosed_one)
            return failed(errno, err);
        if (sent < 0) {
            CHECK(wait_for(ctx, descriptor, POLLOUT, deadline, "the peer to read", err));
            continue;
        }
        for (; message.msg_iovlen > 0 && (size_t)sent >= message.msg_iov->iov_len;
             message.msg_iovlen--)
            sent -= (ssize_t)message.msg_iov++->iov_len;
        if (sent > 0) {
            message.msg_iov->iov_base = (char *)message.msg_iov->iov_base + sent;
            message.msg_iov->iov_len -= (size_t)sent;
        }
    }
    return NOCK_OK;
}

nock_status socket_receive(int descriptor, struct iovec *parts, int count, int64_t *size,
                           int *enclosed, nock_error *err)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = (size_t)count};
    enclosure control;

    if (enclosed)
        enclose(&message, &control, -1);
    ssize_t received = recvmsg(descriptor, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (enclosed && control.header.cmsg_level == SOL_SOCKET &&
        control.header.cmsg_type == SCM_RIGHTS)
        memcpy(enclosed, CMSG_DATA(&control.header), sizeof *enclosed);
    *size = received > 0 ? received : 0;
    if (received > 0 || (received < 0 && (errno == EAGAIN || errno == EINTR)))
        return NOCK_OK;
    return failed(received == 0 ? ECONNRESET : errno, err);
}
