/* Waiting on descriptors. */
#include "flow/channel/wait.h"

#include <errno.h>
#include <math.h>

#include "base/clock.h"
#include "base/context.h"
#include "base/error.h"

/* Nothing wakes a wait when its context is cancelled, so it looks this often. */
#define LONGEST_SLEEP_MS 50

nock_status wait_check_timeout(double timeout, nock_error *err)
{
    return timeout >= 0 ? NOCK_OK : ERROR(NOCK_ERROR_ARGUMENT, "timeout must be 0 or more seconds");
}

double wait_deadline(double timeout)
{
    return timeout > 0 ? clock_seconds() + timeout : INFINITY;
}

nock_status wait_for_any(nock_context *ctx, struct pollfd *descriptors, int64_t count,
                         double deadline, nock_error *err)
{
    double left = fmax(0, ceil((deadline - clock_seconds()) * 1000));
    if (poll(descriptors, (nfds_t)count, (int)fmin(left, LONGEST_SLEEP_MS)) < 0 && errno != EINTR)
        return error_from_errno(err, errno, "cannot wait");
    return context_check_cancelled(ctx, err);
}

nock_status wait_ran_out(const char *what, nock_error *err)
{
    return error_from_errno(err, ETIMEDOUT, "waiting for %s took longer than the option timeout",
                            what);
}

nock_status wait_for(nock_context *ctx, int descriptor, short events, double deadline,
                     const char *what, nock_error *err)
{
    struct pollfd wanted = {descriptor, events};
    while (!wanted.revents) {
        if (clock_seconds() >= deadline)
            return wait_ran_out(what, err);
        CHECK(wait_for_any(ctx, &wanted, 1, deadline, err));
    }
    return NOCK_OK;
}
