/* Every function of the registry, with each of its allocations failing in turn. */
#include "base/error.h"
#include "support/drawn_calls.h"
#include "support/shorthand.h"

static nock_status bind_and_run(nock_context *ctx, void *call, nock_error *err)
{
    nock_binding *binding;
    CHECK(bind_drawn_call(ctx, call, &binding, err));
    nock_status status = check_drawn_call(ctx, call, binding, err);
    nock_binding_release(binding);
    return status;
}

static void sweep_call(drawn_call *call)
{
    assert_true(sweep_allocations(bind_and_run, call) > 0);
}

TEST(every_function_survives_each_failed_allocation)
{
    visit_calls(test_is_full() ? 200 : 12, test_is_full() ? 1 : 40, sweep_call);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
