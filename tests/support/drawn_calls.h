/* Calls of every function of the registry. Arguments and options are drawn until the function takes
 * them, so a new function is covered as it is. */
#ifndef NOCK_TESTS_DRAWN_CALLS_H
#define NOCK_TESTS_DRAWN_CALLS_H

#include <nock/compute.h>

#include "support/check.h"

#define MOST_DRAWN 3

typedef struct drawn_call {
    const nock_entry *function;
    nock_datum *arguments[MOST_DRAWN]; /* the last of a grouped function is the key */
    int64_t count;
    nock_options *options;
    nock_datum *expected; /* what it gives on the default context */
} drawn_call;

NOCK_MUST_CHECK nock_status bind_drawn_call(nock_context *ctx, const drawn_call *call,
                                            nock_binding **out, nock_error *err);

/* Runs it with such a binding, and checks the result. */
NOCK_MUST_CHECK nock_status check_drawn_call(nock_context *ctx, const drawn_call *call,
                                             const nock_binding *binding, nock_error *err);

/* Gives `visit` about `count` short calls of each function, and never none. One function in
 * `long_every` also gets a call that is long enough for threads. Uses `keep`. */
void visit_calls(int64_t count, int64_t long_every, void (*visit)(drawn_call *call));

#endif
