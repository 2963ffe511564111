#include "support/check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Thread_local nock_error test_error;

void check_failed(nock_status found, nock_status expected, const char *words, const char *file,
                  int line)
{
    print_error("expected %s \"%s\"\n     got %s \"%s\"\n", nock_status_name(expected), words,
                nock_status_name(found), found == NOCK_OK ? "" : test_error.message);
    _fail(file, line);
    abort();
}

void check_fails(nock_status found, nock_status expected, const char *words, const char *file,
                 int line)
{
    if (found != expected || test_error.status != expected || !strstr(test_error.message, words))
        check_failed(found, expected, words, file, line);
    test_error = (nock_error){0};
}

bool test_is_full(void)
{
    const char *full = getenv("NOCK_TEST_FULL");
    return full && *full && *full != '0';
}

uint64_t random_next(uint64_t *seed)
{
    *seed += UINT64_C(0x9e3779b97f4a7c15);
    unsigned __int128 product = (unsigned __int128)*seed * (*seed ^ UINT64_C(0xd1342543de82ef95));
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

int64_t random_below(uint64_t *seed, int64_t limit)
{
    return (int64_t)(((unsigned __int128)random_next(seed) * (uint64_t)limit) >> 64);
}

typedef struct team {
    void (*work)(void *state, int thread);
    void *state;
    _Atomic int joined;
    pthread_barrier_t start;
} team;

static void *join_team(void *state)
{
    team *self = state;
    int thread = self->joined++;
    pthread_barrier_wait(&self->start);
    self->work(self->state, thread);
    return NULL;
}

void run_on_threads(void (*work)(void *state, int thread), void *state)
{
    team self = {work, state};
    pthread_t others[TEST_THREADS - 1];

    assert_int_equal(pthread_barrier_init(&self.start, NULL, TEST_THREADS), 0);
    for (int i = 0; i < TEST_THREADS - 1; i++)
        assert_int_equal(pthread_create(&others[i], NULL, join_team, &self), 0);
    join_team(&self);
    for (int i = 0; i < TEST_THREADS - 1; i++)
        pthread_join(others[i], NULL);
    pthread_barrier_destroy(&self.start);
}

typedef struct faulty_heap {
    _Atomic int64_t until_fault;
    _Atomic int64_t blocks;
} faulty_heap;

static void *faulty_allocate(void *state, size_t size)
{
    faulty_heap *heap = state;
    if (heap->until_fault-- == 0)
        return NULL;
    heap->blocks++;
    return malloc(size);
}

static void faulty_free(void *state, void *block, size_t size)
{
    faulty_heap *heap = state;
    (void)size;
    heap->blocks--;
    free(block);
}

int64_t sweep_allocations(nock_status (*job)(nock_context *ctx, void *state, nock_error *err),
                          void *state)
{
    const nock_allocator allocator = {
        .size = sizeof allocator, .allocate = faulty_allocate, .free = faulty_free};

    for (int64_t fault = 0;; fault++) {
        faulty_heap heap = {.until_fault = INT64_MAX};
        nock_context *ctx;
        OK(nock_context_create(&allocator, &heap, NULL, &ctx, &test_error));
        /* Kernels choose their way by the threads, which must not follow the machine here. */
        nock_context_set_threads(ctx, 2);
        heap.until_fault = fault;
        test_error = (nock_error){0};
        nock_status status = job(ctx, state, &test_error);
        nock_context_release(ctx);

        if (heap.blocks != 0)
            fail_msg("%d blocks leak when allocation %d fails", (int)heap.blocks, (int)fault);
        if (heap.until_fault >= 0) {
            OK(status);
            return fault;
        }
        if (status != NOCK_OK)
            FAILS(status, NOCK_ERROR_MEMORY, "memory");
    }
}
