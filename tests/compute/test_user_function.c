/* Functions that users register. The example's kernel is one of them. */
#include "support/calls.h"
#include "support/generator.h"
#include "support/literals.h"

#define main example_main
int example_main(int argc, char **argv);
#include "../../examples/user_kernel.c" // NOLINT(bugprone-suspicious-include)
#undef main

/* The text, `state`, and the text again; null for empty text. */
static nock_status run_doubled(void *state, const nock_kernel_run *run, nock_error *err)
{
    nock_status status = NOCK_OK;
    for (int64_t row = 0; row < run->length && status == NOCK_OK; row++) {
        char joined[2100];
        int64_t size = 0;
        const uint8_t *bytes = run->valid[row] ? nock_span_bytes(run->arguments, row, &size) : NULL;
        if (size == 0) {
            status = nock_builder_append_null(run->builder, err);
            continue;
        }
        memcpy(joined, bytes, size);
        joined[size] = *(const char *)state;
        memcpy(joined + size + 1, bytes, size);
        status = nock_builder_append_bytes(run->builder, joined, 2 * size + 1, err);
    }
    return status;
}

/* Sees nulls: whether the first is null or less than the second; null where the second is 0. */
static nock_status run_lacks(void *state, const nock_kernel_run *run, nock_error *err)
{
    const nock_span *both = run->arguments;
    (void)state, (void)err;
    for (int64_t row = 0; row < run->length; row++) {
        assert_true(run->valid[row]);
        run->valid[row] = nock_span_is_valid(&both[1], row) && nock_span_int64(&both[1], row) != 0;
        ((bool *)run->values)[row] =
            !nock_span_is_valid(&both[0], row) ||
            nock_span_int64(&both[0], row) < nock_span_int64(&both[1], row);
    }
    return NOCK_OK;
}

/* The size of the second argument. It also claims that every row is valid. */
static nock_status run_size(void *state, const nock_kernel_run *run, nock_error *err)
{
    (void)state, (void)err;
    assert_int_equal(run->size, sizeof *run);
    for (int64_t row = 0; row < run->length; row++) {
        nock_span_bytes(&run->arguments[1], row, (int64_t *)run->values + row);
        run->valid[row] = true;
    }
    return NOCK_OK;
}

static nock_status run_idle(void *state, const nock_kernel_run *run, nock_error *err)
{
    (void)run, (void)err;
    return state ? NOCK_ERROR_IO : NOCK_OK;
}

static nock_kernel kernel_of(const char *name, nock_type *const *types, int64_t count,
                             nock_status (*run)(void *, const nock_kernel_run *, nock_error *))
{
    return (nock_kernel){sizeof(nock_kernel), name, NULL, types, count, types[count], .run = run};
}

static int register_all(void **cmocka_state)
{
    static char dash = '-';
    char name[] = "doubled";
    nock_type *texts[] = {SIMPLE(STRING), SIMPLE(STRING)};
    nock_type *numbers[] = {SIMPLE(INT64), SIMPLE(INT64), SIMPLE(BOOL)};
    nock_type *mixed[] = {SIMPLE(INT8), SIMPLE(BINARY), SIMPLE(INT64)};
    nock_kernel kernel = kernel_of(name, texts, 1, run_doubled);
    (void)cmocka_state;

    OK(register_speed(&test_error));
    OK(nock_function_register(&kernel, &dash, &test_error));
    name[0] = '?';
    kernel = kernel_of("lacks", numbers, 2, run_lacks);
    kernel.nulls = NOCK_KERNEL_NULLS_VISIBLE;
    OK(nock_function_register(&kernel, NULL, &test_error));
    kernel = kernel_of("size", mixed, 2, run_size);
    OK(nock_function_register(&kernel, NULL, &test_error));
    kernel = kernel_of("idle", texts, 1, run_idle);
    OK(nock_function_register(&kernel, NULL, &test_error));
    kernel = kernel_of("mute", texts, 1, run_idle);
    OK(nock_function_register(&kernel, &dash, &test_error));
    return 0;
}

#define ASSERT_CALL(name, first, second, rows)                                                     \
    ASSERT_ROWS(keep(call(name, first, second, NULL)), rows)

static void check_refusal(const char *name, const void *first, const void *second,
                          nock_status status, const char *words)
{
    nock_datum *out;
    FAILS(try_call(NULL, name, first, second, NULL, &out, &test_error), status, words);
    assert_null(out);
}

static nock_array *expected_speeds(const nock_array *miles, const nock_array *minutes)
{
    nock_builder *builder = builder_of(SIMPLE(FLOAT64));
    nock_span a = nock_array_span(miles);
    nock_span b = nock_array_span(minutes);
    for (int64_t row = 0; row < a.length; row++) {
        double time = nock_span_uint8(&b, row);
        if (nock_span_is_valid(&a, row) && nock_span_is_valid(&b, row) && time != 0)
            OK(nock_builder_append_float64(builder, 60 * nock_span_float64(&a, row) / time,
                                           &test_error));
        else
            OK(nock_builder_append_null(builder, &test_error));
    }
    return finished(builder);
}

static void check_speed_on_forms(int64_t length)
{
    column_spec spec = {SIMPLE(UINT8), length, 2};
    nock_array *minutes = keep(generate_array(spec));
    column_spec miles = {SIMPLE(FLOAT64), length, 1};
    nock_array *expected = expected_speeds(keep(generate_array(miles)), minutes);

    for (layout_case each = forms_of(miles); next_case(&each);) {
        nock_chunked *formed = generate_column(spec, FORM_COUNT - 3 - each.form % 12);
        for (int setting = 0; next_setting(&setting);) {
            nock_datum *found = call("speed", each.column, formed ? (void *)formed : minutes, NULL);
            ASSERT_SAME_VALUES(found, nock_array_datum(expected));
            nock_datum_release(found);
        }
        nock_chunked_release(formed);
    }
}

TEST(the_example_is_right_on_every_form)
{
    check_speed_on_forms(0);
    check_speed_on_forms(131);
    check_speed_on_forms(test_is_full() ? 140000 : 4500);
}

TEST(builders_and_visible_nulls_work_on_every_form)
{
    nock_array *limits = keep(generate_array((column_spec){SIMPLE(INT16), 2100, 5}));
    for (int i = 0; i < 2; i++) {
        column_spec spec = {i ? SIMPLE(INT32) : SIMPLE(STRING), 2100, 3};
        const char *name = i ? "lacks" : "doubled";
        for (layout_case each = forms_of(spec); next_case(&each);) {
            nock_datum *found = call(name, each.column, i ? limits : NULL, NULL);
            nock_datum *expected = call(name, each.reference, i ? limits : NULL, NULL);
            ASSERT_SAME_VALUES(found, expected);
            nock_datum_release(found);
            nock_datum_release(expected);
        }
    }
    ASSERT_CALL("doubled", array_of(SIMPLE(STRING_VIEW), "ab, null"), NULL, "ab-ab, null");
    ASSERT_CALL("lacks", array_of(SIMPLE(INT8), "1, null, 9"), scalar_of(SIMPLE(INT8), "5"),
                "true, true, false");
    ASSERT_CALL("lacks", array_of(SIMPLE(INT64), "1, 1"), array_of(SIMPLE(INT64), "0, 2"),
                "null, true");
    ASSERT_CALL("lacks", scalar_of(SIMPLE(NULL), "null"), array_of(SIMPLE(INT64), "3, null"),
                "true, null");
}

TEST(scalars_are_spread_and_nulls_stay)
{
    static char large[300000];
    nock_scalar *scalar;
    OK(nock_scalar_from_bytes(NULL, SIMPLE(BINARY), large, sizeof large, &scalar, &test_error));
    ASSERT_CALL("size", array_of(SIMPLE(INT8), "1, null, 1, 1, 1, 1, 1, 1, null, 1"), keep(scalar),
                "300000, null, 300000, 300000, 300000, 300000, 300000, 300000, null, 300000");
    ASSERT_CALL("speed", scalar_of(SIMPLE(INT32), "10"), scalar_of(SIMPLE(INT8), "8"), "75");
    ASSERT_CALL("speed", array_of(SIMPLE(INT32), "1, 2"), scalar_of(SIMPLE(INT8), "null"),
                "null, null");
}

TEST(arguments_are_promoted_only_safely)
{
    nock_array *bytes = array_of(SIMPLE(STRING), "abc");
    ASSERT_CALL("size", array_of(SIMPLE(FLOAT64), "2"), bytes, "3");
    check_refusal("size", array_of(SIMPLE(INT32), "300"), bytes, NOCK_ERROR_INVALID, "300");
    check_refusal("size", array_of(SIMPLE(STRING), "1"), bytes, NOCK_ERROR_TYPE,
                  "size takes int8 and binary, not string and string");
    check_refusal("doubled", array_of(SIMPLE(INT8), "1"), NULL, NOCK_ERROR_TYPE, "takes string");
}

TEST(a_fault_surfaces_only_in_a_row_that_is_used)
{
    nock_scalar *miles = scalar_of(SIMPLE(FLOAT64), "1");
    nock_array *minutes = array_of(SIMPLE(FLOAT64), "-2, 4");
    nock_array *text = array_of(SIMPLE(STRING), "a, b");
    ASSERT_CALL("speed", miles, encoded_by(array_of(SIMPLE(INT8), "1, 1"), minutes), "15, 15");
    check_refusal("speed", miles, encoded_by(array_of(SIMPLE(INT8), "1, 1, 0"), minutes),
                  NOCK_ERROR_INVALID, "speed: row 2 lasts -2 minutes");
    check_refusal("speed", miles, chunked_of(SIMPLE(INT8), "1, 1 | 1, -1"), NOCK_ERROR_INVALID,
                  "row 3");
    check_refusal("idle", text, NULL, NOCK_ERROR_INVALID, "gave 0 results for 2 rows");
    check_refusal("mute", text, NULL, NOCK_ERROR_IO, nock_status_name(NOCK_ERROR_IO));
}

TEST(a_wrong_definition_is_refused)
{
    nock_type *types[] = {SIMPLE(INT8), SIMPLE(INT8)};
    const char *const names[] = {NULL, "", "Upper", "1st", "two words", "sum", "speed"};
    for (int64_t i = 0; i < COUNT_OF(names); i++) {
        nock_kernel kernel = kernel_of(names[i], types, 1, run_idle);
        FAILS(nock_function_register(&kernel, NULL, &test_error), NOCK_ERROR_ARGUMENT,
              i < 5 ? "lower-case" : "already registered");
    }

    nock_kernel wrong[6];
    for (int64_t i = 0; i < COUNT_OF(wrong); i++)
        wrong[i] = kernel_of("wrong", types, 1, run_idle);
    wrong[0].size = sizeof(size_t);
    wrong[1].run = NULL;
    wrong[2].argument_count = 0;
    wrong[3].argument_count = 1025;
    wrong[4].result_type = NULL;
    wrong[5].nulls = (nock_kernel_nulls)2;
    for (int64_t i = 0; i < COUNT_OF(wrong); i++)
        FAILS(nock_function_register(&wrong[i], NULL, &test_error), NOCK_ERROR_ARGUMENT, "kernel");
    FAILS(nock_function_register(NULL, NULL, &test_error), NOCK_ERROR_ARGUMENT, "size");

    types[0] = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_kernel encoded = kernel_of("wrong", types, 1, run_idle);
    FAILS(nock_function_register(&encoded, NULL, &test_error), NOCK_ERROR_TYPE, "plain values");
}

static nock_status call_both(nock_context *ctx, void *state, nock_error *err)
{
    void **inputs = state;
    nock_datum *out;
    nock_status status = try_call(ctx, "speed", inputs[0], inputs[1], NULL, &out, err);
    nock_datum_release(out);
    if (status != NOCK_OK)
        return status;
    status = try_call(ctx, "doubled", inputs[2], NULL, NULL, &out, err);
    nock_datum_release(out);
    return status;
}

TEST(each_failed_allocation_is_reported)
{
    void *inputs[] = {chunked_of(SIMPLE(INT8), "1, null | 3"), scalar_of(SIMPLE(INT8), "2"),
                      array_of(make_dictionary(SIMPLE(INT8), SIMPLE(LARGE_STRING)), "a, null, b")};
    assert_true(sweep_allocations(call_both, inputs) > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_is_right_on_every_form),
        cmocka_unit_test(builders_and_visible_nulls_work_on_every_form),
        cmocka_unit_test(scalars_are_spread_and_nulls_stay),
        cmocka_unit_test(arguments_are_promoted_only_safely),
        cmocka_unit_test(a_fault_surfaces_only_in_a_row_that_is_used),
        cmocka_unit_test(a_wrong_definition_is_refused),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, register_all, release_kept);
}
