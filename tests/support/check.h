/* What every C test includes: cmocka, and assertions on statuses. */
#ifndef NOCK_TESTS_CHECK_H
#define NOCK_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <nock/context.h>

/* Pass `&test_error` to the call inside OK and FAILS. */
extern _Thread_local nock_error test_error;

_Noreturn void check_failed(nock_status found, nock_status expected, const char *words,
                            const char *file, int line);
void check_fails(nock_status found, nock_status expected, const char *words, const char *file,
                 int line);

#define OK(call)                                                                                   \
    do {                                                                                           \
        nock_status ok_status = (call);                                                            \
        if (ok_status != NOCK_OK)                                                                  \
            check_failed(ok_status, NOCK_OK, "", __FILE__, __LINE__);                              \
    } while (0)

/* The call gives the status `expected`, with `words` in its message. */
#define FAILS(call, expected, words) check_fails(call, expected, words, __FILE__, __LINE__)

/* Declares a test whose cmocka state is not used. */
#define TEST(name) static void name(void **cmocka_state __attribute__((unused)))

/* Whether to run all of a large matrix (`make test-full`) rather than a seeded sample. */
bool test_is_full(void);

/* A seeded generator; any value is a good seed. */
uint64_t random_next(uint64_t *seed);

/* From 0 up to, and not including, `limit`. */
int64_t random_below(uint64_t *seed, int64_t limit);

#define TEST_THREADS 3

/* Runs `work` on that many threads, numbered from 0, which start together. */
void run_on_threads(void (*work)(void *state, int thread), void *state);

/* Runs `job` with its first allocation failing, then its second, until a run meets no fault. Each
 * faulted run must end in NOCK_ERROR_MEMORY (or succeed without the block) and free everything.
 * Returns how many allocations were failed. */
int64_t sweep_allocations(nock_status (*job)(nock_context *ctx, void *state, nock_error *err),
                          void *state);

#endif
