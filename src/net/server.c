/* Serving HTTP through libmicrohttpd, on one thread. Its own time-out starts again with each byte,
 * so the thread is ours, and cuts a client that trickles. */
#include "net/server.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <microhttpd.h>

#include "base/clock.h"
/* More than any key has columns. */
#define MOST_ARGUMENTS 64
#define BLOCK_SIZE (64 << 10)

/* How often the thread looks for late clients, and for its own end. */
#define TURN_MS 50

typedef struct client {
    struct client *next;
    int descriptor;
    double since; /* it connected, or took a block of an answer */
} client;

typedef struct http_server {
    const net_service *service;
    struct MHD_Daemon *daemon;
    pthread_t thread;
    _Atomic bool is_stopping;
    client *clients;
} http_server;

typedef struct served {
    const net_service *service;
    client *asker;
    void *exchange;
} served;

typedef struct parsed_request {
    net_request request;
    net_argument arguments[MOST_ARGUMENTS];
} parsed_request;

static void note_client(void *state, struct MHD_Connection *connection, void **noted,
                        enum MHD_ConnectionNotificationCode code)
{
    http_server *server = state;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        int descriptor =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        client *added = *noted = malloc(sizeof *added);
        if (added) {
            *added = (client){server->clients, descriptor, clock_seconds()};
            server->clients = added;
        } else {
            shutdown(descriptor, SHUT_RDWR);
        }
        return;
    }
    for (client **link = &server->clients; *link; link = &(*link)->next) {
        if (*link == *noted) {
            *link = (*link)->next;
            break;
        }
    }
    free(*noted);
}

static enum MHD_Result add_argument(void *state, enum MHD_ValueKind kind, const char *name,
                                    size_t name_size, const char *value, size_t size)
{
    parsed_request *parsed = state;
    (void)kind;
    (void)name_size;
    parsed->arguments[parsed->request.argument_count++] =
        (net_argument){name, value, (int64_t)size};
    return parsed->request.argument_count < MOST_ARGUMENTS ? MHD_YES : MHD_NO;
}

static void parse_request(struct MHD_Connection *connection, const char *path, const char *method,
                          parsed_request *out)
{
    const char *size =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    out->request = (net_request){
        method,
        path,
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST),
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION),
        size ? strtoll(size, NULL, 10) : 0,
        out->arguments,
    };
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, out);
}

/* A failure cuts the connection, so that the client does not take a part for the whole. */
static ssize_t read_body(void *state, uint64_t position, char *bytes, size_t capacity)
{
    const served *self = state;
    (void)position;
    int64_t size = self->service->read(self->exchange, bytes, (int64_t)capacity);
    self->asker->since = clock_seconds();
    if (size > 0)
        return size;
    return size == 0 ? MHD_CONTENT_READER_END_OF_STREAM : MHD_CONTENT_READER_END_WITH_ERROR;
}

static enum MHD_Result respond(served *self, struct MHD_Connection *connection,
                               const net_request *request)
{
    net_response answer = self->service->respond(self->exchange, request);
    const char *const headers[][2] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, answer.type},
        {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff"},
        {MHD_HTTP_HEADER_WWW_AUTHENTICATE, answer.code == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {MHD_HTTP_HEADER_ALLOW,
         answer.code == MHD_HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD, POST" : NULL},
    };
    struct MHD_Response *response =
        answer.text ? MHD_create_response_from_buffer(strlen(answer.text), (void *)answer.text,
                                                      MHD_RESPMEM_MUST_COPY)
                    : MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body,
                                                        self, NULL);
    if (!response)
        return MHD_NO;

    enum MHD_Result result = MHD_YES;
    for (int64_t i = 0; i < COUNT_OF(headers) && result == MHD_YES; i++) {
        if (headers[i][1])
            result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    }
    if (result == MHD_YES)
        result = MHD_queue_response(connection, (unsigned)answer.code, response);
    MHD_destroy_response(response);
    return result;
}

/* It is called for the head, for each part of the body, and once more at the end. */
static enum MHD_Result handle(void *state, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **request_state)
{
    const net_service *service = state;
    served *self = *request_state;
    parsed_request parsed;
    bool wants_body = false;
    (void)version;

    if (self && *body_size > 0) {
        bool is_taken = service->take(self->exchange, body, (int64_t)*body_size);
        *body_size = 0;
        return is_taken ? MHD_YES : MHD_NO;
    }
    parse_request(connection, path, method, &parsed);
    if (!self) {
        client *asker =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        *request_state = self = asker ? malloc(sizeof *self) : NULL;
        if (!self)
            return MHD_NO;
        *self =
            (served){service, asker, service->begin(service->state, &parsed.request, &wants_body)};
        if (!self->exchange)
            return MHD_NO;
    }
    return wants_body ? MHD_YES : respond(self, connection, &parsed.request);
}

static void complete(void *state, struct MHD_Connection *connection, void **request_state,
                     enum MHD_RequestTerminationCode code)
{
    served *self = MOVE(*request_state);
    (void)state;
    (void)connection;
    (void)code;
    if (self && self->exchange)
        self->service->end(self->exchange);
    free(self);
}

static void *run_server(void *state)
{
    http_server *server = state;
    double timeout = server->service->timeout;

    while (!server->is_stopping) {
        double start = clock_seconds();
        MHD_run_wait(server->daemon, TURN_MS);
        /* Time that went on an answer is not held against the clients who waited for their turn. */
        double end = clock_seconds();
        double busy = end - start > TURN_MS * 2e-3 ? end - start - TURN_MS * 2e-3 : 0;
        for (client *each = server->clients; each; each = each->next) {
            each->since += each->since < start ? busy : 0;
            if (timeout > 0 && end - each->since > timeout)
                shutdown(each->descriptor, SHUT_RDWR);
        }
    }
    return NULL;
}

nock_status server_start(int descriptor, const net_service *service, void **out, nock_error *err)
{
    http_server *server = calloc(1, sizeof *server);
    if (!server) {
        close(descriptor);
        return ERROR(NOCK_ERROR_MEMORY, "out of memory");
    }
    server->service = service;
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, handle, (void *)service, MHD_OPTION_LISTEN_SOCKET, descriptor,
        MHD_OPTION_CONNECTION_LIMIT, service->max_connections, MHD_OPTION_NOTIFY_CONNECTION,
        note_client, server, MHD_OPTION_NOTIFY_COMPLETED, complete, NULL, MHD_OPTION_END);
    if (server->daemon && pthread_create(&server->thread, NULL, run_server, server) == 0) {
        *out = server;
        return NOCK_OK;
    }
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    free(server);
    return ERROR(NOCK_ERROR_IO, "cannot start the HTTP server");
}

void server_stop(void *state)
{
    http_server *server = state;
    server->is_stopping = true;
    pthread_join(server->thread, NULL);
    MHD_stop_daemon(server->daemon);
    free(server);
}
