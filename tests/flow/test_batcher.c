/* Structs to columns and back, and operators on records. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "support/events.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): users' structs have gaps */
typedef struct order {
    int32_t id;
    double price;
    bool has_price;
    bool is_paid;
    const char *customer;
    char code[3];
    const void *blob;
    int64_t blob_size;
    int16_t units;
} order;

static const nock_member members[] = {
    NOCK_MEMBER_VALUE(order, id, "int32"),
    NOCK_MEMBER_OPTIONAL(order, price, "float64", has_price),
    NOCK_MEMBER_VALUE(order, is_paid, "bool"),
    NOCK_MEMBER_STRING(order, customer),
    NOCK_MEMBER_CHARS(order, code),
    NOCK_MEMBER_BYTES(order, blob, "binary", blob_size),
    NOCK_MEMBER_VALUE(order, units, "int16"),
};

static const order orders[] = {
    {1, 2.5, true, true, "Zoë", {'J', 'F', 'K'}, "a\0b", 3, 7},
    {2, 99, false, false, NULL, "", NULL, 0, -8},
    {3, 0, true, true, "", "X", "", 0, 9},
};
static const int64_t times[] = {0, 1500, -1};

static nock_batcher *order_batcher(void)
{
    nock_batcher *batcher;
    OK(nock_batcher_create(NULL, members, COUNT_OF(members), sizeof(order), &batcher, &test_error));
    return keep(batcher);
}

static nock_batch *finish(nock_batcher *batcher)
{
    nock_batch *batch;
    OK(nock_batcher_finish(batcher, &batch, &test_error));
    OK(nock_datum_validate(NULL, nock_batch_datum(batch), NOCK_VALIDATE_FULL, &test_error));
    return keep(batch);
}

TEST(members_become_typed_columns)
{
    nock_batcher *batcher = order_batcher();
    assert_string_equal(text_of_type(nock_schema_type(nock_batcher_schema(batcher))),
                        "struct<event_time: timestamp[ms, tz=UTC] not null, id: int32 not null, "
                        "price: double, is_paid: bool not null, customer: string, "
                        "code: string not null, blob: binary, units: int16 not null>");
    assert_int_equal(nock_batch_length(finish(batcher)), 0);

    OK(nock_batcher_append(batcher, orders, times, 1, &test_error));
    OK(nock_batcher_append(batcher, orders + 1, times + 1, 2, &test_error));
    assert_int_equal(nock_batcher_length(batcher), 3);
    nock_batch *batch = finish(batcher);
    assert_int_equal(nock_batcher_length(batcher), 0);
    ASSERT_ROWS(nock_batch_column(batch, 1), "1, 2, 3");
    ASSERT_ROWS(nock_batch_column(batch, 2), "2.5, null, 0");
    ASSERT_ROWS(nock_batch_column(batch, 3), "true, false, true");
    ASSERT_ROWS(nock_batch_column(batch, 4), "Zoë, null, ");
    ASSERT_ROWS(nock_batch_column(batch, 5), "JFK, , X");
    ASSERT_ROWS(nock_batch_column(batch, 7), "7, -8, 9");

    nock_span prices = nock_array_span(nock_batch_column(batch, 2));
    assert_true(nock_span_float64(&prices, 1) == 0);
}

static void assert_same_order(const order *found, const order *expected)
{
    assert_int_equal(found->id, expected->id);
    assert_int_equal(found->has_price, expected->has_price);
    assert_true(!found->has_price || found->price == expected->price);
    assert_int_equal(found->is_paid, expected->is_paid);
    assert_string_equal(found->customer ? found->customer : "(null)",
                        expected->customer ? expected->customer : "(null)");
    assert_memory_equal(found->code, expected->code, sizeof found->code);
    assert_int_equal(!found->blob, !expected->blob);
    assert_int_equal(found->blob_size, expected->blob_size);
    assert_memory_equal(found->blob, expected->blob, found->blob_size);
    assert_int_equal(found->units, expected->units);
}

TEST(records_come_back_and_are_counted)
{
    enum { COUNT = 5000 };
    static order given[COUNT], found[COUNT];
    static int64_t given_times[COUNT], found_times[COUNT];
    nock_batcher *batcher = order_batcher();
    uint64_t seed = 1;

    for (int64_t i = 0; i < COUNT; i++) {
        given[i] = orders[random_below(&seed, 3)];
        given_times[i] = (int64_t)random_next(&seed);
    }
    for (int64_t start = 0, count; start < COUNT; start += count) {
        count = min_int64(COUNT - start, random_below(&seed, 1500));
        OK(nock_batcher_append(batcher, given + start, given_times + start, count, &test_error));
    }
    int64_t before = nock_batcher_rows_read();
    OK(nock_batcher_read(batcher, finish(batcher), found, found_times, &test_error));
    assert_int_equal(nock_batcher_rows_read() - before, COUNT);
    assert_memory_equal(found_times, given_times, sizeof given_times);
    for (int64_t i = 0; i < COUNT; i++)
        assert_same_order(&found[i], &given[i]);
}

TEST(a_failed_append_adds_nothing)
{
    nock_batcher *batcher = order_batcher();
    order bad[] = {orders[0], orders[0], orders[0]};
    bad[1].customer = "\xc3";
    bad[2].customer = "\xa9";

    OK(nock_batcher_append(batcher, orders + 2, times, 1, &test_error));
    FAILS(nock_batcher_append(batcher, bad, times, 3, &test_error), NOCK_ERROR_INVALID,
          "column \"customer\", row 1: the text is not UTF-8");
    bad[0].blob_size = INT32_MAX + INT64_C(1);
    FAILS(nock_batcher_append(batcher, bad, times, 1, &test_error), NOCK_ERROR_OVERFLOW, "2 GiB");
    OK(nock_batcher_append(batcher, orders + 1, times, 1, &test_error));
    ASSERT_ROWS(nock_batch_column(finish(batcher), 4), ", null");
}

typedef struct pair {
    int8_t n;
    char tag[2];
} pair;

static nock_batcher *pair_batcher(void)
{
    static const nock_member both[] = {NOCK_MEMBER_VALUE(pair, n, "int8"),
                                       NOCK_MEMBER_CHARS(pair, tag)};
    nock_batcher *batcher;
    OK(nock_batcher_create(NULL, both, 2, sizeof(pair), &batcher, &test_error));
    return keep(batcher);
}

TEST(reading_takes_any_layout_and_loses_no_value)
{
    nock_schema *schema = schema_from("tag: dictionary<values=string, indices=int8, ordered=0>; "
                                      "event_time: timestamp[us]; n: int64");
    nock_batcher *batcher = pair_batcher();
    pair found[2];
    int64_t when[2];

#define READ(columns)                                                                              \
    nock_batcher_read(batcher, batch_from(schema, columns), found, when, &test_error)
    OK(READ("ab, c; 1969-12-31 23:59:59.9999, 1970-01-01 00:00:01; 5, -6"));
    assert_memory_equal(found, ((pair[]){{5, {'a', 'b'}}, {-6, "c"}}), sizeof found);
    assert_memory_equal(when, ((int64_t[]){-1, 1000}), sizeof when);

    FAILS(READ("a; 1970-01-01; 300"), NOCK_ERROR_INVALID, "column \"n\": row 0: cannot cast 300");
    FAILS(READ("a, b; 1970-01-01, 1970-01-01; 1, null"), NOCK_ERROR_INVALID,
          "column \"n\", row 1: the value is null");
    FAILS(READ("abc; 1970-01-01; 1"), NOCK_ERROR_OVERFLOW, "3 bytes do not fit");
    FAILS(READ("a; null; 1"), NOCK_ERROR_INVALID, "needs a time");
    FAILS(nock_batcher_read(batcher, batch_from(schema_from("n: int8"), "1"), found, NULL,
                            &test_error),
          NOCK_ERROR_NOT_FOUND, "tag");
}

TEST(a_wrong_table_is_refused)
{
    nock_batcher *batcher;
#define CREATE(size, ...)                                                                          \
    nock_batcher_create(NULL, (nock_member[]){__VA_ARGS__},                                        \
                        COUNT_OF(((nock_member[]){__VA_ARGS__})), size, &batcher, &test_error)
    FAILS(CREATE(sizeof(order), NOCK_MEMBER_VALUE(order, id, "int64")), NOCK_ERROR_TYPE,
          "member \"id\": it has 4 bytes, but int64 needs 8");
    FAILS(CREATE(sizeof(order), NOCK_MEMBER_VALUE(order, customer, "string")), NOCK_ERROR_TYPE,
          "fixed width");
    FAILS(CREATE(sizeof(order), NOCK_MEMBER_OF(order, code, "string", NOCK_FORM_STRING, 0)),
          NOCK_ERROR_TYPE, "a pointer needs 8");
    FAILS(CREATE(8, NOCK_MEMBER_VALUE(order, units, "int16")), NOCK_ERROR_ARGUMENT,
          "outside a record");
    FAILS(CREATE(sizeof(order), members[0], members[0]), NOCK_ERROR_ARGUMENT, "id");
    assert_null(batcher);
}

/* A record is a count, which travels as that many stars. */
static nock_status encode_stars(void *state, const void *record, void *bytes, int64_t capacity,
                                int64_t *size, nock_error *err)
{
    (void)state;
    (void)err;
    *size = *(const int64_t *)record;
    if (*size <= capacity)
        memset(bytes, '*', *size);
    return NOCK_OK;
}

static nock_status decode_stars(void *state, const void *bytes, int64_t size, void *record,
                                nock_error *err)
{
    (void)state;
    *(int64_t *)record = size;
    if (size > 0 && *(const char *)bytes != '*')
        return nock_error_set(err, NOCK_ERROR_INVALID, "not stars");
    return NOCK_OK;
}

static const nock_record_callbacks stars = {sizeof stars, encode_stars, decode_stars, free};

TEST(other_types_ride_as_bytes)
{
    const int64_t counts[] = {2, 0, 100000};
    int64_t found[3];
    nock_batcher *batcher;

    OK(nock_batcher_create_opaque(NULL, sizeof *counts, &stars, malloc(1), &batcher, &test_error));
    assert_string_equal(text_of_type(nock_schema_type(nock_batcher_schema(keep(batcher)))),
                        "struct<event_time: timestamp[ms, tz=UTC] not null, "
                        "value_bytes: binary not null>");
    OK(nock_batcher_append(batcher, counts, times, 3, &test_error));
    OK(nock_batcher_read(batcher, finish(batcher), found, NULL, &test_error));
    assert_memory_equal(found, counts, sizeof counts);
    FAILS(nock_batcher_read(batcher, batch_from(schema_from("value_bytes: string"), "*, x"), found,
                            NULL, &test_error),
          NOCK_ERROR_INVALID, "row 1: not stars");
}

static nock_status double_odd(void *results, const void *record, int64_t time, nock_error *err)
{
    pair result = *(const pair *)record;
    if (result.n % 2 == 0)
        return NOCK_OK;
    result.n *= 2;
    return nock_batcher_append(results, &result, &time, 1, err);
}

static const nock_operator_callbacks doubling = {.size = sizeof doubling, .record = double_odd};

TEST(an_operator_may_opt_for_records)
{
    nock_schema *schema = schema_from("event_time: timestamp[s]; n: int64; tag: string");
    nock_batcher *pairs = pair_batcher();
    nock_operator *op;
    event_log log;
    int64_t before = nock_batcher_rows_read();

    OK(nock_operator_for_records(NULL, schema, pairs, pairs, &doubling, pairs, &op, &test_error));
    connect_log(keep(op), &log);
    OK(PUSH_ROWS(op, "1970-01-01, 1970-01-02; 2, 3; a, b"));
    OK(PUSH(op, BARRIER, 1));
    ASSERT_EVENTS(&log, "(1970-01-02 00:00:00.000Z; 6; b) barrier 1");
    assert_int_equal(nock_batcher_rows_read() - before, 2);

    FAILS(nock_operator_for_records(NULL, schema_from("event_time: timestamp[s]; n: int8"), pairs,
                                    NULL, &doubling, NULL, &op, &test_error),
          NOCK_ERROR_NOT_FOUND, "tag");
}

static nock_status round_trip(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batcher *batcher = NULL, *opaque = NULL;
    nock_batch *batch = NULL;
    order found[3];
    (void)state;

    TRY(nock_batcher_create_opaque(ctx, 8, &stars, malloc(1), &opaque, err));
    TRY(nock_batcher_append(opaque, (int64_t[]){1, 500}, times, 2, err));
    TRY(nock_batcher_create(ctx, members, COUNT_OF(members), sizeof(order), &batcher, err));
    TRY(nock_batcher_append(batcher, orders, times, 3, err));
    TRY(nock_batcher_finish(batcher, &batch, err));
    TRY(nock_batcher_read(batcher, batch, found, NULL, err));
done:
    nock_batch_release(batch);
    nock_batcher_release(batcher);
    nock_batcher_release(opaque);
    return status;
}

TEST(each_allocation_may_fail)
{
    assert_true(sweep_allocations(round_trip, NULL) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_become_typed_columns),
        cmocka_unit_test(records_come_back_and_are_counted),
        cmocka_unit_test(a_failed_append_adds_nothing),
        cmocka_unit_test(reading_takes_any_layout_and_loses_no_value),
        cmocka_unit_test(a_wrong_table_is_refused),
        cmocka_unit_test(other_types_ride_as_bytes),
        cmocka_unit_test(an_operator_may_opt_for_records),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
