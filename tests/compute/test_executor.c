/* What the executors promise for any kernel: the same answer for every form, level and thread
 * count. */
#include "base/registry.h"
#include "base/vector.h"
#include "core/datum.h"
#include "support/calls.h"
#include "support/generator.h"

static const char *const unary[] = {"is_null", "is_valid", "invert", "count", "any",    "all",
                                    "sum",     "mean",     "min",    "max",   "min_max"};
static const char *const binary[] = {"equal",         "not_equal", "less",
                                     "greater_equal", "and",       "or_kleene"};

/* Returns whether the function takes these types. Either way, both calls must agree. */
static bool check_call(const char *name, const void *found[2], const void *expected[2])
{
    nock_datum *results[2];
    nock_status status = try_call(NULL, name, expected[0], expected[1], NULL, &results[0], NULL);
    if (status != NOCK_OK) {
        FAILS(try_call(NULL, name, found[0], found[1], NULL, &results[1], &test_error), status, "");
        return false;
    }
    results[1] = call(name, found[0], found[1], NULL);
    ASSERT_SAME_VALUES(results[1], results[0]);
    handles_release(results, 2);
    return true;
}

static int check_functions(const layout_case *each, uint64_t seed)
{
    column_spec spec = each->spec;
    nock_scalar *scalar = NULL;
    int answered = 0;
    spec.seed++;
    nock_array *plain = generate_array(spec);
    nock_chunked *formed = generate_column(spec, (layout_form)(seed % FORM_COUNT));
    const void *other = formed ? (void *)formed : plain;
    if (spec.length > 0)
        OK(nock_scalar_from_array(NULL, plain, (int64_t)seed % spec.length, &scalar, &test_error));

    for (int64_t i = 0; i < COUNT_OF(unary); i++)
        answered += check_call(unary[i], (const void *[]){each->column, NULL},
                               (const void *[]){each->reference, NULL});
    for (int64_t i = 0; i < COUNT_OF(binary); i++) {
        answered += check_call(binary[i], (const void *[]){each->column, other},
                               (const void *[]){each->reference, plain});
        if (scalar)
            answered += check_call(binary[i], (const void *[]){scalar, each->column},
                                   (const void *[]){scalar, each->reference});
    }
    handles_release((void *[]){plain, formed, scalar}, 3);
    return answered;
}

TEST(every_form_gives_the_plain_answer)
{
    uint64_t seed = 0;
    for (int64_t i = 0; i < catalogue_count(); i++) {
        column_spec spec = {catalogue_type(i), 70, i, i % 5 ? NULLS_SOME : NULLS_NONE, true};
        for (layout_case each = forms_of(spec); next_case(&each);)
            assert_true(check_functions(&each, seed++) >= 3);
    }
}

TEST(many_blocks_give_the_plain_answer)
{
    static const nock_type_id ids[] = {NOCK_TYPE_BOOL, NOCK_TYPE_INT32, NOCK_TYPE_STRING};
    uint64_t seed = 0;
    nock_context_set_threads(NULL, 3);
    for (int64_t i = 0; i < COUNT_OF(ids); i++) {
        column_spec spec = {nock_type_simple(ids[i]), 140001, i, NULLS_SOME, true};
        for (layout_case each = forms_of(spec); next_case(&each); seed++) {
            if (test_is_full() || seed % 4 == 0)
                assert_true(check_functions(&each, seed) >= 10);
        }
    }
}

TEST(a_float_sum_has_the_same_bits_at_every_level_and_thread_count)
{
    enum { ROWS = 300007 };
    nock_array *values =
        generate_array((column_spec){nock_type_simple(NOCK_TYPE_FLOAT64), ROWS, 1});
    double *numbers = (double *)values->buffers[BUFFER_VALUES].data;
    uint64_t seed = 1;
    for (int64_t i = 0; i < ROWS; i++)
        numbers[i] =
            (double)(int64_t)random_next(&seed) / (double)(random_below(&seed, 1 << 30) + 1);

    nock_datum *first = call("sum", values, NULL, NULL);
    for (int setting = 0; next_setting(&setting);) {
        nock_datum *again = call("sum", values, NULL, NULL);
        ASSERT_SAME_VALUES(again, first);
        nock_datum_release(again);
    }
    handles_release((void *[]){first, values}, 2);
}

static nock_status aggregate_in_parts(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_chunked *column = state;
    nock_binding *binding = NULL;
    nock_aggregate *halves[2] = {0};
    nock_scalar *found = NULL;
    nock_datum *results[2] = {0};

    TRY(nock_function_bind(ctx, "min_max", &column->datum.type, 1, NULL, &binding, err));
    TRY(nock_aggregate_create(ctx, binding, &halves[0], err));
    TRY(nock_aggregate_create(ctx, binding, &halves[1], err));
    for (int64_t i = 0; i < column->count; i++)
        TRY(nock_aggregate_consume(halves[i > 0], &column->chunks[i]->datum, err));
    TRY(nock_aggregate_merge(halves[0], halves[1], err));
    TRY(nock_aggregate_finish(halves[0], &found, err));
    TRY(nock_binding_call(ctx, binding, (nock_datum *[]){&column->datum}, &results[0], err));
    ASSERT_SAME_VALUES(&found->datum, results[0]);
    TRY(try_call(ctx, "less", column, column, NULL, &results[1], err));
done:
    handles_release((void *[]){binding, halves[0], halves[1], found, results[0], results[1]}, 6);
    return status;
}

TEST(an_aggregate_in_parts_equals_the_whole_and_survives_failed_allocations)
{
    for (layout_case each = forms_of((column_spec){nock_type_simple(NOCK_TYPE_STRING), 40, 5});
         next_case(&each);)
        assert_true(sweep_allocations(aggregate_in_parts, each.column) > 5);
}

/* Expressions and Python take options by position. */
TEST(the_first_option_is_required_where_any_is)
{
    const nock_entry *function;
    for (int64_t i = 0; (function = nock_registry_entry(NOCK_ENTRY_FUNCTION, i)); i++) {
        for (const nock_option *each = function->options; each && each->name; each++) {
            if (each->required && !function->options->required)
                fail_msg("%s takes %s before %s", function->name, function->options->name,
                         each->name);
        }
    }
}

TEST(wrong_arguments_are_named)
{
    nock_array *numbers = generate_array((column_spec){nock_type_simple(NOCK_TYPE_INT8), 3});
    nock_array *words = generate_array((column_spec){nock_type_simple(NOCK_TYPE_STRING), 4});
    nock_array *more = generate_array((column_spec){nock_type_simple(NOCK_TYPE_INT8), 4});
    nock_binding *binding;
    nock_datum *out;
    nock_error *err = &test_error;

    FAILS(try_call(NULL, "sum", words, NULL, NULL, &out, err), NOCK_ERROR_TYPE,
          "sum takes numbers, not string");
    FAILS(try_call(NULL, "less", more, words, NULL, &out, err), NOCK_ERROR_TYPE,
          "not int8 and string");
    FAILS(try_call(NULL, "less", numbers, more, NULL, &out, err), NOCK_ERROR_INVALID,
          "not 3 and 4");
    FAILS(try_call(NULL, "less", numbers, NULL, NULL, &out, err), NOCK_ERROR_ARGUMENT,
          "2 arguments");
    FAILS(try_call(NULL, "sum", numbers, NULL, "skip=1", &out, err), NOCK_ERROR_ARGUMENT,
          "skip_nulls, min_count");
    OK(nock_function_bind(NULL, "sum", &numbers->datum.type, 1, NULL, &binding, err));
    FAILS(nock_binding_call(NULL, binding, (nock_datum *[]){&words->datum}, &out, err),
          NOCK_ERROR_TYPE, "bound as int8");
    handles_release((void *[]){numbers, words, more, binding}, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_plain_answer),
        cmocka_unit_test(many_blocks_give_the_plain_answer),
        cmocka_unit_test(a_float_sum_has_the_same_bits_at_every_level_and_thread_count),
        cmocka_unit_test(an_aggregate_in_parts_equals_the_whole_and_survives_failed_allocations),
        cmocka_unit_test(the_first_option_is_required_where_any_is),
        cmocka_unit_test(wrong_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
