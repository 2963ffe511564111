/* Small calls and the pool. This is a program of its own, so that nothing else has started one. */
#include <dirent.h>

#include "base/pool.h"
#include "support/calls.h"
#include "support/small_calls.h"

static int thread_count(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

static nock_status do_nothing(void *state, int64_t index, nock_error *err)
{
    (void)state, (void)index, (void)err;
    return NOCK_OK;
}

TEST(a_call_on_100_rows_starts_no_thread)
{
    int before = thread_count();
    if (before == 0)
        skip();
    setenv("NOCK_THREADS", "4", 1);
    for (const small_row *row = small_rows; row->name; row++) {
        small_call call = small_call_of(NULL, row);
        small_call_run(&call, true);
        small_call_run(&call, false);
        small_call_clear(&call);
        if (thread_count() != before)
            fail_msg("%s started a thread", row->name);
    }
    /* The count does see the pool's threads. */
    assert_int_equal(pool_run(NULL, 4, INT64_C(1) << 30, do_nothing, NULL, NULL), NOCK_OK);
    assert_true(thread_count() > before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_on_100_rows_starts_no_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
