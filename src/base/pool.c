/* The thread pool. A job is a range of indices on its caller's stack, so nothing is queued and
 * memory is bounded by what the running tasks hold. */
#include "base/pool.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/context.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/thread.h"

/* Less than this is done sooner than a sleeping thread wakes. */
#define PARALLEL_BYTES (INT64_C(512) << 10)

/* Jobs come in bursts, and waking a thread takes about as long as this wait. */
#define SPIN_SECONDS 50e-6

#define MOST_THREADS 1024

typedef struct job {
    struct job *next;
    struct job *parent; /* the job whose task started this one */
    struct job *root;
    nock_context *ctx;
    pool_task task;
    void *state;
    int64_t count;
    _Atomic int64_t next_index;
    _Atomic int64_t helpers; /* workers now inside; changed under the lock */
    int64_t seats;           /* of a root: how many more threads may join it or a job within it */
    int64_t failed_index;
    nock_error error;
} job;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t job_posted;
    pthread_cond_t job_changed;
    job *jobs;
    int64_t workers;
    _Atomic int64_t posted;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static _Thread_local job *current_job;

/* The lock is held for moments, so a few tries are cheaper than sleeping. */
static void lock_pool(void)
{
    for (int tries = 0; tries < 200; tries++) {
        if (pthread_mutex_trylock(&pool.lock) == 0)
            return;
    }
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool.lock);
}

/* The child of a fork has none of the threads, so it starts afresh. */
static void forget_workers(void)
{
    pool.jobs = NULL;
    pool.workers = 0;
    pthread_cond_init(&pool.job_posted, NULL);
    pthread_cond_init(&pool.job_changed, NULL);
    unlock_pool();
}

static void watch_forks(void)
{
    pthread_atfork(lock_pool, unlock_pool, forget_workers);
}

/* Waits a moment, without sleeping, for `*value` to differ from `seen`. */
static void spin_while(_Atomic int64_t *value, int64_t seen)
{
    double deadline = clock_seconds() + SPIN_SECONDS;
    while (atomic_load_explicit(value, memory_order_relaxed) == seen && clock_seconds() < deadline)
        continue;
}

/* Indices are claimed in order, so every one below a failed index runs to its end. */
static void work_on(job *work)
{
    nock_error error;
    job *outer = current_job;
    current_job = work;
    for (int64_t index; (index = atomic_fetch_add(&work->next_index, 1)) < work->count;) {
        error.message[0] = '\0';
        error.system_code = 0;
        nock_status status = context_check_cancelled(work->ctx, &error);
        if (status == NOCK_OK)
            status = work->task(work->state, index, &error);
        if (status == NOCK_OK)
            continue;

        atomic_store(&work->next_index, work->count);
        lock_pool();
        if (index < work->failed_index) {
            work->failed_index = index;
            work->error = error;
            work->error.status = status;
        }
        unlock_pool();
    }
    current_job = outer;
}

static bool lies_within(const job *work, const job *ancestor)
{
    while (work && work != ancestor)
        work = work->parent;
    return work != NULL;
}

/* Works on a job that has indices left, if there is one. An idle worker needs a free seat. A caller
 * that waits for `own` has a seat, and helps only with what that job started. Holds the lock before
 * and after. */
static bool help(const job *own)
{
    job *work = pool.jobs;
    while (work && (atomic_load(&work->next_index) >= work->count ||
                    (own ? !lies_within(work, own) : work->root->seats == 0)))
        work = work->next;
    if (!work)
        return false;

    work->root->seats -= !own;
    work->helpers++;
    unlock_pool();
    work_on(work);
    lock_pool();
    work->root->seats += !own;
    work->helpers--;
    pthread_cond_broadcast(&pool.job_changed);
    return true;
}

static void *run_worker(void *unused)
{
    lock_pool();
    for (;;) {
        if (help(NULL))
            continue;
        int64_t seen = pool.posted;
        unlock_pool();
        spin_while(&pool.posted, seen);
        lock_pool();
        if (pool.posted == seen)
            pthread_cond_wait(&pool.job_posted, &pool.lock);
    }
    return unused;
}

/* Where the system refuses a thread, the work goes on with fewer. */
static void start_workers(int64_t wanted)
{
    while (pool.workers < wanted && thread_start_detached(run_worker, NULL))
        pool.workers++;
}

static void post_job(job *work, int64_t wanted_helpers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);

    lock_pool();
    start_workers(wanted_helpers);
    work->next = pool.jobs;
    pool.jobs = work;
    pool.posted++;
    unlock_pool();

    for (int64_t i = 0; i < wanted_helpers; i++)
        pthread_cond_signal(&pool.job_posted);
    if (work->parent)
        pthread_cond_broadcast(&pool.job_changed);
}

static void retire_job(job *work)
{
    int64_t helpers = work->helpers;
    if (helpers)
        spin_while(&work->helpers, helpers);

    lock_pool();
    job **place = &pool.jobs;
    while (*place != work)
        place = &(*place)->next;
    *place = work->next;
    while (work->helpers) {
        if (!help(work))
            pthread_cond_wait(&pool.job_changed, &pool.lock);
    }
    unlock_pool();
}

static nock_status run_in_parallel(nock_context *ctx, int64_t count, int64_t threads,
                                   pool_task task, void *state, nock_error *err)
{
    job work = {.parent = current_job,
                .root = current_job ? current_job->root : &work,
                .ctx = ctx,
                .task = task,
                .state = state,
                .count = count,
                .seats = threads - 1,
                .failed_index = count};
    post_job(&work, min_int64(threads, count) - 1);
    work_on(&work);
    retire_job(&work);
    return work.failed_index < count ? error_repeat(&work.error, err) : NOCK_OK;
}

nock_status pool_run(nock_context *ctx, int64_t count, int64_t bytes, pool_task task, void *state,
                     nock_error *err)
{
    if (count > 1 && bytes >= PARALLEL_BYTES) {
        int64_t threads = min_int64(nock_context_threads(ctx), MOST_THREADS);
        if (threads > 1)
            return run_in_parallel(ctx, count, threads, task, state, err);
    }
    for (int64_t index = 0; index < count; index++) {
        CHECK(context_check_cancelled(ctx, err));
        CHECK(task(state, index, err));
    }
    return NOCK_OK;
}
