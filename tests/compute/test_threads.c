/* Bindings, their arguments and the registry, shared between threads. TSan judges these too. */
#include <stdio.h>

#include <nock/kernel.h>

#include "support/calls.h"
#include "support/drawn_calls.h"
#include "support/literals.h"

typedef struct bound_call {
    const drawn_call *call;
    nock_binding *binding;
} bound_call;

static void run_bound(void *state, int thread)
{
    const bound_call *self = state;
    (void)thread;
    OK(check_drawn_call(NULL, self->call, self->binding, &test_error));
    nock_binding_release(self->binding);
}

/* The binding is new, so that threads meet in whatever it prepares at its first use. */
static void share_call(drawn_call *call)
{
    bound_call self = {call};
    OK(bind_drawn_call(NULL, call, &self.binding, &test_error));
    for (int i = 1; i < TEST_THREADS; i++)
        nock_binding_retain(self.binding);
    run_on_threads(run_bound, &self);
}

TEST(every_function_can_be_bound_once_and_called_on_many_threads)
{
    nock_context_set_threads(NULL, 3);
    visit_calls(test_is_full() ? 20 : 2, test_is_full() ? 1 : 8, share_call);
}

static nock_status give_zeros(void *state, const nock_kernel_run *run, nock_error *err)
{
    (void)state, (void)run, (void)err;
    return NOCK_OK;
}

typedef struct registering {
    const nock_array *column;
    _Atomic int registered;
} registering;

static void register_and_call(void *state, int thread)
{
    registering *self = state;
    nock_type *type = SIMPLE(INT64);
    char name[32];
    (void)thread;

    for (int i = 0; i < 50; i++) {
        nock_kernel kernel = {.size = sizeof kernel,
                              .name = name,
                              .argument_types = &type,
                              .argument_count = 1,
                              .result_type = type,
                              .run = give_zeros};
        (void)snprintf(name, sizeof name, "zeros_%d", i);
        self->registered += nock_function_register(&kernel, NULL, NULL) == NOCK_OK;
        nock_datum_release(call(name, self->column, NULL, NULL));

        const nock_entry *entry;
        for (int64_t at = 0; (entry = nock_registry_entry(NOCK_ENTRY_FUNCTION, at)); at++)
            assert_true(nock_entry_name(entry)[0]);
    }
}

TEST(of_threads_that_register_one_name_one_succeeds_and_all_can_call_it)
{
    registering self = {array_of(SIMPLE(INT64), "1, null")};
    run_on_threads(register_and_call, &self);
    assert_int_equal(self.registered, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_can_be_bound_once_and_called_on_many_threads),
        cmocka_unit_test(of_threads_that_register_one_name_one_succeeds_and_all_can_call_it),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
