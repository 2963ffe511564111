/* The boundary with libnock_net, which is loaded at the first use of a URL or a server. A program
 * may hold a hidden copy of libnock, so the library uses no symbol of its host: the two exchange
 * tables. Both must be of one version. */
#ifndef NOCK_IO_NET_H
#define NOCK_IO_NET_H

#include <nock/context.h>
#include <nock/path.h>

#include "io/input.h"
#include "io/path_settings.h"

/* Each callback takes the caller's context, which lives as long as a block from it does. */
typedef struct net_host {
    size_t size;
    const nock_allocator *allocator;
    bool (*is_cancelled)(void *context);
} net_host;

/* What every call starts from. The library copies what it keeps of the last two. */
typedef struct net_call {
    const net_host *host;
    void *context;
    const char *url;
    const path_settings *settings;
} net_call;

typedef struct net_input {
    nock_input_callbacks callbacks;
    void *state;
    input_piece_reader read_pieces; /* NULL without random access */
    void (*rewind)(void *state);    /* NULL unless a stream can be told from a later version */
} net_input;

/* `name` is empty if the URL itself is the file. */
typedef nock_status (*net_visitor)(void *state, const char *name, int64_t size, nock_error *err);

typedef struct net_argument {
    const char *name;
    const char *value; /* NULL if the query has no = for it */
    int64_t size;
} net_argument;

/* The head of an HTTP request, decoded. A header that is absent is NULL. */
typedef struct net_request {
    const char *method;
    const char *path;
    const char *host;
    const char *authorization;
    int64_t declared_size;
    const net_argument *arguments;
    int64_t argument_count;
} net_request;

typedef struct net_response {
    int code;
    const char *type;
    const char *text; /* the body, or NULL if `read` gives it */
} net_response;

/* What an HTTP server calls for each request, in this order and from its one thread. */
typedef struct net_service {
    void *state;
    double timeout;
    unsigned max_connections;
    /* NULL from this, or false from the next, cuts the connection. */
    void *(*begin)(void *state, const net_request *request, bool *wants_body);
    bool (*take)(void *exchange, const void *bytes, int64_t size);
    net_response (*respond)(void *exchange, const net_request *request);
    /* 0 at the end, and -1 on failure. */
    int64_t (*read)(void *exchange, void *bytes, int64_t capacity);
    void (*end)(void *exchange);
} net_service;

/* Messages leave out the URL. */
typedef struct net_library {
    size_t size;
    const char *version;
    nock_status (*open_input)(const net_call *call, net_input *out, nock_error *err);
    nock_status (*open_output)(const net_call *call, nock_output_callbacks *callbacks, void **state,
                               nock_error *err);
    nock_status (*list)(const net_call *call, net_visitor visit, void *state, nock_path_kind *kind,
                        nock_error *err);
    nock_status (*remove)(const net_call *call, nock_error *err);
    nock_status (*move)(const net_call *call, const char *to, nock_error *err);
    /* Takes over a socket that listens. `service` must outlive the server. May be NULL. */
    nock_status (*serve)(int descriptor, const net_service *service, void **out, nock_error *err);
    void (*stop_serving)(void *server);
} net_library;

/* The one symbol that the library exports, a net_library. */
#define NET_LIBRARY_SYMBOL "nock_net_library"

/* Gives the library, and the start of a call to it on `ctx`. */
NOCK_MUST_CHECK nock_status net_load(nock_context *ctx, const net_library **library, net_call *call,
                                     nock_error *err);

#endif
