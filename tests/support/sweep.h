/* Running a job on files or sockets with every fault in turn. It needs the target `io_faults`. */
#ifndef NOCK_TESTS_SWEEP_H
#define NOCK_TESTS_SWEEP_H

#include "support/check.h"

/* Only `run` meets faults. No run may leak memory or a descriptor, or leave a temporary file. */
typedef struct swept_job {
    void (*prepare)(void *state); /* optional */
    nock_status (*run)(nock_context *ctx, void *state, nock_error *err);
    void (*check)(void *state, bool succeeded);
    const char *named; /* what a message about input or output must hold */
} swept_job;

/* Runs it with short transfers and interruptions, which must change nothing. Then fails its first
 * system call, its second, and so on; a run that fails must report that errno. Returns how many
 * calls were failed. */
int64_t sweep_system_calls(const swept_job *job, void *state);

/* sweep_allocations, and then that. */
int64_t sweep_all_faults(const swept_job *job, void *state);

#endif
