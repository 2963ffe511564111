/* Every fault in turn. */
#include "support/sweep.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "support/io_faults.h"
#include "support/ipc_bytes.h"

/* New descriptors take the lowest numbers, and no job has this many. */
#define MOST_DESCRIPTORS 32

/* The value of `fault` for a run with no failed call. */
enum { NO_FAULT = -1, STUTTER = -2 };

typedef struct trial {
    const swept_job *job;
    void *state;
    const char *folder;
    int64_t fault;
    io_fault met;
} trial;

/* A descriptor for a path alone is on its way to a thread that closes it. */
static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        int flags = fcntl(descriptor, F_GETFL);
        for (int waits = 0; flags >= 0 && flags & O_PATH && waits < 60000; waits++) {
            usleep(1000);
            flags = fcntl(descriptor, F_GETFL);
        }
        count += flags >= 0;
    }
    return count;
}

static int is_temporary(const char *path, const struct stat *about, int kind)
{
    (void)about, (void)kind;
    return strstr(path, "/.nock-") != NULL;
}

static nock_status run_trial(nock_context *ctx, void *state, nock_error *err)
{
    trial *self = state;
    int descriptors = count_descriptors();
    if (self->job->prepare)
        self->job->prepare(self->state);

    if (self->fault == STUTTER)
        io_stutter();
    else
        io_fail_after(self->fault);
    nock_error outcome = {0};
    nock_status status = self->job->run(ctx, self->state, &outcome);
    self->met = io_restore();

    self->job->check(self->state, status == NOCK_OK);
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(ftw(self->folder, is_temporary, 4), 0);
    *err = outcome;
    return status;
}

static void judge(const trial *self, nock_status status, const nock_error *err)
{
    bool is_reported = status == NOCK_ERROR_IO && err->system_code == self->met.code &&
                       strstr(err->message, strerror(self->met.code)) &&
                       strstr(err->message, self->job->named);
    if (status == NOCK_OK ? self->met.loses_data : !is_reported)
        fail_msg("when call %" PRId64 " (%s) fails, the outcome is \"%s\"", self->fault,
                 self->met.call, status == NOCK_OK ? "ok" : err->message);
}

int64_t sweep_system_calls(const swept_job *job, void *state)
{
    trial self = {job, state, scratch_path(""), STUTTER};
    nock_context *ctx = context_with("threads", 3);

    OK(run_trial(ctx, &self, &test_error));
    for (self.fault = 0;; self.fault++) {
        nock_status status = run_trial(ctx, &self, &test_error);
        assert_int_equal(nock_context_bytes_in_use(ctx), 0);
        if (!self.met.call) {
            OK(status);
            return self.fault;
        }
        judge(&self, status, &test_error);
    }
}

int64_t sweep_all_faults(const swept_job *job, void *state)
{
    assert_true(sweep_allocations(run_trial, &(trial){job, state, scratch_path(""), NO_FAULT}) > 0);
    return sweep_system_calls(job, state);
}
