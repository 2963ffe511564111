/* Waiting on descriptors, within a time and until the context is cancelled. */
#ifndef NOCK_FLOW_CHANNEL_WAIT_H
#define NOCK_FLOW_CHANNEL_WAIT_H

#include <poll.h>

#include "base/options.h"

/* For a struct with the member `double timeout`. */
#define TIMEOUT_OPTION(type)                                                                       \
    {                                                                                              \
        "timeout", NOCK_OPTION_FLOAT64, offsetof(type, timeout), "60"                              \
    }

NOCK_MUST_CHECK nock_status wait_check_timeout(double timeout, nock_error *err);

/* The clock_seconds at which a wait of `timeout` seconds from now runs out; never, for 0. */
double wait_deadline(double timeout);

/* Returns when a descriptor is ready, at the deadline, or sooner. */
NOCK_MUST_CHECK nock_status wait_for_any(nock_context *ctx, struct pollfd *descriptors,
                                         int64_t count, double deadline, nock_error *err);

/* Returns when the descriptor is ready. `what` names the wait in the error for the deadline. */
NOCK_MUST_CHECK nock_status wait_for(nock_context *ctx, int descriptor, short events,
                                     double deadline, const char *what, nock_error *err);

nock_status wait_ran_out(const char *what, nock_error *err);

#endif
