/* The live-state server: who may ask, and the bytes of each answer. libnock_net speaks the HTTP. */
#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

#include <nock/format.h>
#include <nock/live.h>

#include "flow/channel/socket.h"
#include "flow/channel/wait.h"
#include "flow/live/routes.h"
#include "flow/token.h"
#include "io/descriptor.h"

#define BEARER "Bearer "

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_SERVER_ERROR = 500
};

struct nock_live {
    object object;
    nock_options *options; /* which the token points into */
    const char *token;
    bool allow_remote;
    double timeout;
    int64_t max_connections;
    vector states;
    listener listening;
    const net_library *library;
    net_service service;
    void *server;
};

static const nock_option live_options[] = {
    {"token", NOCK_OPTION_STRING, offsetof(nock_live, token), ""},
    {"allow_remote", NOCK_OPTION_BOOL, offsetof(nock_live, allow_remote), "false"},
    TIMEOUT_OPTION(nock_live),
    {"max_connections", NOCK_OPTION_INT64, offsetof(nock_live, max_connections), "16", .min = 1,
     .max = 65536},
    {0},
};

/* One request and its answer. */
typedef struct exchange {
    const nock_live *live;
    int code; /* 0 until it is known */
    nock_error failure;
    vector body;
    nock_reader *rows; /* NULL once they have ended */
    nock_writer *writer;
    vector ready; /* bytes of the answer */
    int64_t sent;
} exchange;

static void refuse(exchange *self, int code, const char *why)
{
    self->code = code;
    nock_error_set(&self->failure, NOCK_ERROR_ARGUMENT, "%s", why);
}

/* A page that a browser runs can make its own name lead here, but cannot hide that name. */
static bool is_loopback_name(const char *host)
{
    char name[INET_ADDRSTRLEN];
    struct in_addr address;

    if (!host || strncmp(host, "[::1]", strlen("[::1]")) == 0)
        return true;
    int size = snprintf(name, sizeof name, "%.*s", (int)strcspn(host, ":"), host);
    return size < (int)sizeof name &&
           (strcasecmp(name, "localhost") == 0 || (inet_pton(AF_INET, name, &address) == 1 &&
                                                   ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET));
}

static void admit(exchange *self, const net_request *request)
{
    const char *token = self->live->token;
    const char *given = request->authorization;
    const char *method = request->method;

    given = given && strncasecmp(given, BEARER, strlen(BEARER)) == 0 ? given + strlen(BEARER) : "";
    if (!token_agrees(token, given, (int64_t)strlen(given)))
        refuse(self, HTTP_UNAUTHORIZED, "the request needs the server's token");
    else if (!token[0] && !is_loopback_name(request->host))
        refuse(self, HTTP_FORBIDDEN, "without a token, the host must be a loopback name");
    else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0 &&
             strcmp(method, "POST") != 0)
        refuse(self, HTTP_METHOD_NOT_ALLOWED, "the method must be GET, HEAD or POST");
    else if (request->declared_size > MOST_BODY_BYTES)
        refuse(self, HTTP_TOO_LARGE, "a request has at most 16 MiB");
}

static void *begin_exchange(void *state, const net_request *request, bool *wants_body)
{
    exchange *self = memory_allocate_zeroed(memory_context(state), sizeof *self, NULL);
    if (self) {
        self->live = state;
        admit(self, request);
        *wants_body = self->code == 0;
    }
    return self;
}

static bool take_body(void *state, const void *bytes, int64_t size)
{
    exchange *self = state;
    return size <= MOST_BODY_BYTES - self->body.count &&
           vector_append(memory_context(self), &self->body, bytes, size, 1, NULL) == NOCK_OK;
}

static nock_status keep_ready(void *state, const void *bytes, int64_t size, nock_error *err)
{
    exchange *self = state;
    return vector_append(memory_context(self), &self->ready, bytes, size, 1, err);
}

static nock_status start_rows(exchange *self, const net_request *request, nock_error *err)
{
    static const nock_output_callbacks keeping = {.size = sizeof keeping, .write = keep_ready};
    nock_context *ctx = memory_context(self);
    nock_output *output = NULL;

    CHECK(live_answer(ctx, &self->live->states, request, &self->body, &self->rows, err));
    CHECK(nock_output_create(ctx, "the answer", &keeping, self, &output, err));
    nock_status status = nock_writer_open(ctx, output, "arrows", nock_reader_schema(self->rows),
                                          NULL, &self->writer, err);
    nock_output_release(output);
    return status;
}

static int code_of(nock_status status)
{
    if (status == NOCK_ERROR_MEMORY || status == NOCK_ERROR_IO || status == NOCK_ERROR_CANCELLED)
        return HTTP_SERVER_ERROR;
    if (status == NOCK_ERROR_NOT_FOUND || status == NOCK_ERROR_LIMIT)
        return status == NOCK_ERROR_LIMIT ? HTTP_TOO_LARGE : HTTP_NOT_FOUND;
    return status == NOCK_OK ? HTTP_OK : HTTP_BAD_REQUEST;
}

static net_response respond(void *state, const net_request *request)
{
    exchange *self = state;
    if (self->code == 0)
        self->code = code_of(start_rows(self, request, &self->failure));
    if (self->code == HTTP_OK)
        return (net_response){HTTP_OK, "application/vnd.apache.arrow.stream"};
    return (net_response){self->code, "text/plain; charset=utf-8", self->failure.message};
}

/* A batch at a time, so that an answer is not held twice. */
static nock_status write_more(exchange *self)
{
    nock_batch *batch = NULL;

    self->ready.count = self->sent = 0;
    CHECK(nock_reader_next(self->rows, &batch, NULL));
    if (!batch)
        nock_reader_release(MOVE(self->rows));
    nock_status status = batch ? nock_writer_write(self->writer, batch, NULL)
                               : nock_writer_finish(self->writer, NULL);
    nock_batch_release(batch);
    return status;
}

static int64_t read_answer(void *state, void *bytes, int64_t capacity)
{
    exchange *self = state;
    while (self->sent == self->ready.count && self->rows) {
        if (write_more(self) != NOCK_OK)
            return -1;
    }
    int64_t size = min_int64(capacity, self->ready.count - self->sent);
    memcpy(bytes, (const char *)self->ready.items + self->sent, (size_t)size);
    self->sent += size;
    return size;
}

static void end_exchange(void *state)
{
    exchange *self = state;
    nock_writer_release(self->writer);
    nock_reader_release(self->rows);
    vector_clear(&self->ready);
    vector_clear(&self->body);
    memory_free(self);
}

static void clear_live(void *self)
{
    nock_live *live = self;
    if (live->server)
        live->library->stop_serving(live->server);
    socket_stop_listening(&live->listening);
    handles_clear(&live->states);
    nock_options_release(live->options);
}

static nock_status add_states(nock_live *live, nock_state *const *states, int64_t count,
                              nock_error *err)
{
    for (int64_t i = 0; i < count; i++) {
        for (int64_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(nock_state_name(states[earlier]), nock_state_name(states[i])) == 0)
                return ERROR(NOCK_ERROR_ARGUMENT, "two states are named \"%s\"",
                             nock_state_name(states[i]));
        }
        CHECK(handles_push(memory_context(live), &live->states, nock_state_retain(states[i]), err));
    }
    return NOCK_OK;
}

nock_status nock_live_start(nock_context *ctx, const char *address, nock_state *const *states,
                            int64_t count, const nock_options *options, nock_live **out,
                            nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_live *live = object_create(ctx, sizeof *live, clear_live, err);
    net_call call;
    int descriptor = -1;
    *out = NULL;
    if (!live)
        return NOCK_ERROR_MEMORY;

    live->listening.descriptor = -1;
    TRY(options_copy(ctx, options, &live->options, err));
    TRY(options_read(live->options, live_options, "live state", live, err));
    TRY(wait_check_timeout(live->timeout, err));
    TRY(add_states(live, states, count, err));
    TRY(net_load(ctx, &live->library, &call, err));
    if (!live->library->serve)
        FAIL(NOCK_ERROR_UNSUPPORTED, "libnock_net was built without NOCK_WITH_SERVER");
    TRY(socket_listen(address ? address : "", live->allow_remote && live->token[0],
                      &live->listening, err));

    live->service = (net_service){live,           live->timeout, (unsigned)live->max_connections,
                                  begin_exchange, take_body,     respond,
                                  read_answer,    end_exchange};
    TRY(descriptor_duplicate(live->listening.descriptor, address, &descriptor, err));
    TRY(live->library->serve(descriptor, &live->service, &live->server, err));
    *out = MOVE(live);
done:
    nock_live_release(live);
    return status;
}

void nock_live_release(nock_live *live)
{
    object_release(live);
}

const char *nock_live_address(const nock_live *live)
{
    return live->listening.address;
}
