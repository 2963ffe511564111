/* Starting a run: wait for the last one, recover from it, and start the processes. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pipeline.h"

static void require(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

/* Workers inherit the lock, so it is free only when every process of a run has ended. Until then a
 * worker could still stage a file behind the recovery's back. */
static void take_lock(const job *work)
{
    char in_snapshots[PATH_MAX];
    const char *path = work->lock ? work->lock : in_snapshots;

    if (!work->lock) {
        require(mkdir(work->snapshots, 0777) == 0 || errno == EEXIST, work->snapshots);
        snprintf(in_snapshots, sizeof in_snapshots, "%s/_lock", work->snapshots);
    }
    int lock = open(path, O_RDWR | O_CREAT, 0666);
    require(lock >= 0, path);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        fprintf(stderr, "waiting for another run to end: it holds %s\n", path);
        require(flock(lock, LOCK_EX) == 0, path);
    }
}

static nock_status recover(job *work, nock_snapshots *snapshots, nock_error *err)
{
    int64_t passed_over = 0;

    CHECK(pair_folders(work, err));
    CHECK(nock_snapshots_newest(snapshots, &work->restored, err));
    for (const char *why; (why = nock_snapshots_passed_over(snapshots, passed_over)); passed_over++)
        printf("passed over %s\n", why);
    if (work->restored)
        printf("starting from snapshot %" PRId64 "\n", work->restored);
    else
        puts("starting from the beginning");

    /* Only output that a snapshot explains is removed, and that snapshot can then never return. */
    CHECK(nock_snapshots_abandon_after(snapshots, work->restored, err));
    return nock_sink_recover(NULL, work->output, work->restored, passed_over > 0, NULL, err);
}

static void close_sockets(const sockets *ends, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        close(ends[i].rows);
        close(ends[i].acknowledgements);
    }
}

/* Each socket has one process at each end, so that either sees at once when the other dies. */
static void start_worker(const job *work, int64_t part, sockets *workers)
{
    int rows[2];
    int acknowledgements[2];
    pid_t coordinator = getpid();

    require(socketpair(AF_UNIX, SOCK_STREAM, 0, rows) == 0, "socketpair");
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, acknowledgements) == 0, "socketpair");
    workers[part] = (sockets){rows[0], acknowledgements[0]};
    sockets own = {rows[1], acknowledgements[1]};

    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
        require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "prctl");
        close_sockets(workers, part + 1);
        exit(getppid() == coordinator && run_worker(work, part, own) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close_sockets(&own, 1);
}

static bool wait_for_workers(void)
{
    bool succeeded = true;
    for (int status; wait(&status) > 0;) {
        if (WIFSIGNALED(status))
            fprintf(stderr, "a worker ended by a signal: %s\n", strsignal(WTERMSIG(status)));
        succeeded &= status == 0;
    }
    return succeeded;
}

int main(int count, char **words)
{
    job work;
    sockets workers[MOST_WORKERS];
    nock_snapshots *snapshots = NULL;
    nock_error err;

    if (!read_flags(count, words, &work))
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0); /* or each worker would print what was held at its fork */
    take_lock(&work);

    bool failed = nock_snapshots_open(NULL, work.snapshots, NULL, &snapshots, &err) ||
                  recover(&work, snapshots, &err);
    nock_snapshots_release(snapshots);
    if (failed) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }

    for (int64_t part = 0; part < work.workers; part++)
        start_worker(&work, part, workers);
    bool succeeded = run_coordinator(&work, workers);
    close_sockets(workers, work.workers);
    return wait_for_workers() && succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
