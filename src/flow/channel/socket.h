/* Stream sockets by address. No call blocks past its deadline, or changes a descriptor's mode. */
#ifndef NOCK_FLOW_CHANNEL_SOCKET_H
#define NOCK_FLOW_CHANNEL_SOCKET_H

#include <sys/uio.h>

#include "base/error.h"

#define ADDRESS_SIZE 320

typedef struct listener {
    int descriptor;             /* -1 for none */
    char address[ADDRESS_SIZE]; /* with the real port */
} listener;

NOCK_MUST_CHECK nock_status socket_listen(const char *address, bool may_be_remote, listener *out,
                                          nock_error *err);
void socket_stop_listening(listener *self);

NOCK_MUST_CHECK nock_status socket_accept(nock_context *ctx, const listener *self, double deadline,
                                          int *out, nock_error *err);
NOCK_MUST_CHECK nock_status socket_connect(nock_context *ctx, const char *address, double deadline,
                                           int *out, nock_error *err);

/* Sends all of `parts`, and changes them. Unless it is -1, the descriptor `enclosed` goes with them
 * if it can. */
NOCK_MUST_CHECK nock_status socket_send(nock_context *ctx, int descriptor, struct iovec *parts,
                                        int count, int enclosed, double deadline, nock_error *err);

/* Takes what has arrived, which may be nothing. The peer's closing is an error. Start `*enclosed`
 * as -1: it becomes the descriptor that came with the bytes, if any. For NULL, that is dropped. */
NOCK_MUST_CHECK nock_status socket_receive(int descriptor, struct iovec *parts, int count,
                                           int64_t *size, int *enclosed, nock_error *err);

#endif
