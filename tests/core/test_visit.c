/* The visitors and the cursor. */
#include <math.h>

#include <nock/scalar.h>
#include <nock/visit.h>

#include "base/error.h"
#include "base/text.h"
#include "support/generator.h"
#include "support/shorthand.h"

/* Each callback adds to a log, and has no use for some of its arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define LOG(...) (text_printf(log, __VA_ARGS__), NOCK_OK)

static nock_status log_enter(void *log, const nock_type *type, const nock_field *field,
                             int64_t depth, nock_error *err)
{
    if (nock_type_get_id(type) == NOCK_TYPE_FLOAT16)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "no halves");
    return LOG("(%s%d", field ? nock_field_name(field) : "", (int)depth);
}

static nock_status log_leave(void *log, const nock_type *type, const nock_field *field,
                             int64_t depth, nock_error *err)
{
    return LOG(")");
}

static nock_status log_null(void *log, const nock_type *type, nock_error *err)
{
    return LOG("null ");
}

static nock_status log_bool(void *log, const nock_type *type, bool value, nock_error *err)
{
    return LOG("b%d ", value);
}

static nock_status log_signed(void *log, const nock_type *type, int64_t value, nock_error *err)
{
    return LOG("i%" PRId64 " ", value);
}

static nock_status log_unsigned(void *log, const nock_type *type, uint64_t value, nock_error *err)
{
    return LOG("u%" PRIu64 " ", value);
}

static nock_status log_float(void *log, const nock_type *type, double value, nock_error *err)
{
    return isnan(value) ? LOG("nan ") : LOG("f%.17g ", value);
}

static nock_status log_decimal(void *log, const nock_type *type, const uint64_t words[4],
                               nock_error *err)
{
    return LOG("d%" PRId64 ",%" PRId64 " ", (int64_t)words[0], (int64_t)words[3]);
}

static nock_status log_temporal(void *log, const nock_type *type, int64_t value, nock_error *err)
{
    return LOG("t%" PRId64 " ", value);
}

static nock_status log_interval(void *log, const nock_type *type, int32_t months, int32_t days,
                                int64_t nanoseconds, nock_error *err)
{
    return LOG("v%d,%d,%" PRId64 " ", months, days, nanoseconds);
}

static nock_status log_bytes(void *log, const nock_type *type, const uint8_t *bytes, int64_t size,
                             nock_error *err)
{
    text_append(log, bytes, size);
    return LOG("# ");
}

static nock_status log_string(void *log, const nock_type *type, const char *string, int64_t size,
                              nock_error *err)
{
    text_append(log, string, size);
    return LOG("$ ");
}

static nock_status log_list(void *log, const nock_type *type, int64_t length, nock_error *err)
{
    return LOG("list%d ", (int)length);
}

static nock_status log_struct(void *log, const nock_type *type, int64_t length, nock_error *err)
{
    return LOG("struct%d ", (int)length);
}

static nock_status log_map(void *log, const nock_type *type, int64_t length, nock_error *err)
{
    return LOG("map%d ", (int)length);
}

static nock_status log_field(void *log, const nock_field *field, nock_error *err)
{
    return LOG("%s=", nock_field_name(field));
}

static nock_status log_end(void *log, const nock_type *type, nock_error *err)
{
    return LOG("end ");
}

static nock_status refuse_null(void *log, const nock_type *type, nock_error *err)
{
    return ERROR(NOCK_ERROR_CANCELLED, "a null");
}

/* NOLINTEND(misc-unused-parameters) */

static const nock_value_visitor logger = {
    sizeof logger, log_null,     log_bool,     log_signed, log_unsigned, log_float,
    log_decimal,   log_temporal, log_interval, log_bytes,  log_string,   log_list,
    log_end,       log_struct,   log_field,    log_end,    log_map,      log_end};

static nock_status visit(const nock_array *array, const nock_value_visitor *visitor, text *log)
{
    nock_span span = nock_array_span(array);
    return nock_span_visit(&span, visitor, log, &test_error);
}

TEST(types_are_entered_in_order_until_an_error)
{
    const nock_type_visitor visitor = {sizeof visitor, log_enter, log_leave};
    char storage[100];
    text log = text_fixed(storage, sizeof storage);
    nock_field *map = optional_field("m", make_map(SIMPLE(STRING), SIMPLE(INT8)));
    nock_field *last = optional_field("z", SIMPLE(BOOL));
    OK(nock_type_visit(STRUCT_OF(map, last), &visitor, &log, &test_error));
    assert_string_equal(storage, "(0(m1(entries2(key3)(value3)))(z1))");

    log = text_fixed(storage, sizeof storage);
    nock_type *type = STRUCT_OF(optional_field("h", SIMPLE(FLOAT16)), last);
    FAILS(nock_type_visit(type, &visitor, &log, &test_error), NOCK_ERROR_UNSUPPORTED, "no halves");
    assert_string_equal(storage, "(0");
}

TEST(each_value_reaches_its_callback)
{
    nock_array *names = ARRAY_OF(SIMPLE(STRING), "a", "b");
    nock_array *numbers = ARRAY_OF(make_dictionary(SIMPLE(INT8), SIMPLE(INT8)), "-1", NULL);
    const struct {
        const nock_array *array;
        const char *log;
    } cases[] = {
        {ARRAY_OF(SIMPLE(BOOL), "true", NULL, "false"), "b1 null b0 "},
        {ARRAY_OF(SIMPLE(UINT64), "18446744073709551615"), "u18446744073709551615 "},
        {ARRAY_OF(make_runs(SIMPLE(INT64), SIMPLE(FLOAT16)), "1.5", "1.5", NULL),
         "f1.5 f1.5 null "},
        {ARRAY_OF(make_decimal(NOCK_TYPE_DECIMAL32, 3, 1), "-1.5"), "d-15,-1 "},
        {ARRAY_OF(SIMPLE(DATE32), "1969-12-31"), "t-1 "},
        {ARRAY_OF(SIMPLE(DAY_TIME_INTERVAL), "1d2ms"), "v0,1,2000000 "},
        {ARRAY_OF(make_extension("unknown", SIMPLE(BINARY_VIEW), ""), "4142"), "AB# "},
        {one_list(numbers), "list2 i-1 null end "},
        {one_map(names, numbers), "map2 a$ i-1 b$ null end "},
        {make_nested(STRUCT_OF(optional_field("k", SIMPLE(STRING))), 1, &names),
         "struct1 k=a$ end "},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        char storage[100];
        text log = text_fixed(storage, sizeof storage);
        OK(visit(cases[i].array, &logger, &log));
        assert_string_equal(storage, cases[i].log);
    }
}

TEST(a_shorter_table_lacks_the_later_callbacks)
{
    char storage[100];
    text log = text_fixed(storage, sizeof storage);
    nock_value_visitor visitor = logger;
    visitor.size = offsetof(nock_value_visitor, on_unsigned);
    visitor.on_null = refuse_null;
    FAILS(visit(one_list(ARRAY_OF(SIMPLE(INT8), "1", NULL, "3")), &visitor, &log),
          NOCK_ERROR_CANCELLED, "a null");
    assert_string_equal(storage, "i1 ");
}

TEST(every_form_gives_the_same_calls_row_by_row)
{
    for (layout_case each = all_cases(3, 300); next_case(&each);) {
        text expected = text_growing(NULL);
        text found = text_growing(NULL);
        nock_cursor *cursor;
        OK(visit(each.reference, &logger, &expected));
        OK(nock_cursor_create(NULL, nock_chunked_datum(each.column), &cursor, &test_error));
        while (nock_cursor_next(cursor)) {
            int64_t row;
            const nock_span *span = nock_cursor_column(cursor, 0, &row);
            nock_span one = nock_span_slice(span, row, 1);
            OK(nock_span_visit(&one, &logger, &found, &test_error));
        }
        assert_int_equal(found.length, expected.length);
        assert_memory_equal(found.data, expected.data, found.length);
        nock_cursor_release(cursor);
        text_clear(&found);
        text_clear(&expected);
    }
}

/* Two columns of 0 to 4, cut at different rows. */
static nock_table *uneven_table(void)
{
    nock_type *type = SIMPLE(INT64);
    nock_array *chunks[2][3] = {
        {ARRAY_OF(type, "0"), parse_array(type, NULL, 0), ARRAY_OF(type, "1", "2", "3", "4")},
        {parse_array(type, NULL, 0), ARRAY_OF(type, "0", "1", "2"), ARRAY_OF(type, "3", "4")}};
    nock_field *fields[] = {optional_field("a", type), optional_field("b", type)};
    nock_chunked *columns[2];
    nock_schema *schema;
    nock_table *table;
    for (int i = 0; i < 2; i++) {
        OK(nock_chunked_create(NULL, type, chunks[i], 3, &columns[i], &test_error));
        keep(columns[i]);
    }
    OK(nock_schema_create(NULL, fields, 2, NULL, &schema, &test_error));
    OK(nock_table_create(NULL, keep(schema), 5, columns, &table, &test_error));
    return table;
}

static void check_on_row(nock_cursor *cursor, int64_t expected)
{
    assert_int_equal(nock_cursor_row(cursor), expected);
    for (int64_t column = 0; column < 2; column++) {
        int64_t row;
        const nock_span *span = nock_cursor_column(cursor, column, &row);
        assert_int_equal(nock_span_int64(span, row), expected);
    }
}

TEST(a_cursor_reads_columns_that_are_cut_at_different_rows)
{
    nock_table *table = uneven_table();
    nock_cursor *cursor;
    int64_t row;
    OK(nock_cursor_create(NULL, nock_table_datum(table), &cursor, &test_error));
    nock_table_release(table);

    assert_null(nock_cursor_column(cursor, 0, &row));
    for (int64_t i = 0; i < 5; i++) {
        assert_true(nock_cursor_next(cursor));
        check_on_row(cursor, i);
    }
    assert_null(nock_cursor_column(cursor, 2, &row));
    assert_false(nock_cursor_next(cursor) || nock_cursor_next(cursor));
    assert_int_equal(nock_cursor_row(cursor), 5);
    assert_null(nock_cursor_column(cursor, 0, &row));

    for (int64_t i = 0; i < 10; i++) {
        OK(nock_cursor_seek(cursor, i * 3 % 5, &test_error));
        FAILS(nock_cursor_seek(cursor, i % 2 ? 5 : -1, &test_error), NOCK_ERROR_INDEX, "row");
        check_on_row(cursor, i * 3 % 5);
    }
    nock_cursor_release(cursor);
}

static nock_status cursor_job(nock_context *ctx, void *datum, nock_error *err)
{
    nock_cursor *cursor;
    nock_status status = nock_cursor_create(ctx, datum, &cursor, err);
    nock_cursor_release(cursor);
    return status;
}

TEST(a_cursor_survives_a_failed_allocation)
{
    assert_true(sweep_allocations(cursor_job, keep(uneven_table())) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_are_entered_in_order_until_an_error),
        cmocka_unit_test(each_value_reaches_its_callback),
        cmocka_unit_test(a_shorter_table_lacks_the_later_callbacks),
        cmocka_unit_test(every_form_gives_the_same_calls_row_by_row),
        cmocka_unit_test(a_cursor_reads_columns_that_are_cut_at_different_rows),
        cmocka_unit_test(a_cursor_survives_a_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
