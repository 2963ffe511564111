/* Keyed state, in memory and in a backend of the user's. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/datum.h"
#include "support/events.h"
#include "support/generator.h"

static nock_state *state_of(nock_context *ctx, const nock_schema *schema, int64_t keys)
{
    nock_state *state;
    OK(nock_state_create(ctx, "totals", schema, keys, NULL, NULL, NULL, &state, &test_error));
    return state;
}

static nock_table *all_rows(nock_state *state)
{
    nock_reader *reader;
    nock_table *table;
    OK(nock_state_scan(state, &reader, &test_error));
    OK(nock_reader_read_all(NULL, reader, &table, &test_error));
    nock_reader_release(reader);
    return table;
}

static const char *looked_up(nock_state *state, const nock_batch *keys)
{
    nock_table *rows;
    OK(nock_state_get(state, keys, &rows, &test_error));
    return columns_text(keep(rows));
}

TEST(a_key_has_its_latest_row)
{
    nock_schema *schema = schema_from("k: string; f: float64; v: int64");
    nock_schema *keys = schema_from("a: string_view; b: float32");
    nock_state *state = keep(state_of(NULL, schema, 2));

    assert_string_equal(looked_up(state, batch_from(keys, "a; 0")), "; ; ");
    OK(nock_state_put(state, batch_from(schema, "a, null, a; 0, nan, -0.0; 1, 2, 3"), &test_error));
    OK(nock_state_put(state, batch_from(schema, "b; 1; null"), &test_error));
    assert_string_equal(looked_up(state, batch_from(keys, "b, c, null, a, b; 1, 1, nan, 0, 1")),
                        "b, null, a, b; 1, nan, -0, 1; null, 2, 3, null");
    assert_string_equal(looked_up(state, batch_from(schema_from("f: int8; k: string"), "0; a")),
                        "a; -0; 3");
    OK(nock_state_remove(state, batch_from(keys, "a, z; 0, 0"), &test_error));
    assert_string_equal(columns_text(keep(all_rows(state))), "null, b; nan, 1; 2, null");

    FAILS(nock_state_put(state, batch_from(keys, "a; 0"), &test_error), NOCK_ERROR_TYPE, "");
    FAILS(nock_state_remove(state, batch_from(schema_from("k: string"), "a"), &test_error),
          NOCK_ERROR_TYPE, "state \"totals\": the key is");
}

TEST(a_name_must_be_safe_in_a_path)
{
    const char *const names[] = {"", "../x", "a.b", "_a", "a b"};
    nock_state *state;
    for (int64_t i = 0; i < COUNT_OF(names); i++)
        FAILS(nock_state_create(NULL, names[i], schema_from("k: int8"), 1, NULL, NULL, NULL, &state,
                                &test_error),
              NOCK_ERROR_ARGUMENT, "the name of a state");
}

static nock_batch *pairs(nock_context *ctx, const nock_schema *schema, const int64_t *keys,
                         const int64_t *values, int64_t count)
{
    nock_array *columns[2];
    nock_batch *batch;
    for (int i = 0; i < 2; i++) {
        nock_builder *builder;
        OK(nock_builder_create(ctx, SIMPLE(INT64), &builder, &test_error));
        OK(nock_builder_append_many(builder, i ? values : keys, NULL, count, &test_error));
        OK(nock_builder_finish(builder, &columns[i], &test_error));
        nock_builder_release(builder);
    }
    OK(nock_batch_create(ctx, schema, count, columns, &batch, &test_error));
    nock_array_release(columns[0]);
    nock_array_release(columns[1]);
    return batch;
}

static int64_t cell(const nock_table *table, int64_t column, int64_t row)
{
    int64_t chunk = 0;
    row = nock_chunked_resolve(table->columns[column], row, &chunk);
    nock_span span = nock_array_span(table->columns[column]->chunks[chunk]);
    return nock_span_int64(&span, row);
}

TEST(it_agrees_with_an_array_and_forgets_dead_keys)
{
    enum { SPAN = 3000, STEPS = 1500, DRIFT = 40 };
    static int64_t model[SPAN + STEPS * DRIFT]; /* 0 for no row */
    nock_schema *schema = schema_from("k: int64; v: int64");
    nock_context *ctx;
    uint64_t seed = 3;

    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_state *state = state_of(ctx, schema, 1);
    for (int64_t step = 0; step < STEPS; step++) {
        int64_t keys[SPAN], values[SPAN];
        int64_t count = step % 50 ? 1 + random_below(&seed, 200) : SPAN;
        for (int64_t i = 0; i < count; i++) {
            keys[i] = step * DRIFT + random_below(&seed, SPAN);
            model[keys[i]] = values[i] = 1 + random_below(&seed, 1000);
        }
        nock_batch *batch = pairs(ctx, schema, keys, values, count);
        OK(nock_state_put(state, batch, &test_error));
        nock_batch_release(batch);

        for (int64_t i = 0; i < DRIFT; i++)
            model[keys[i] = step * DRIFT + i] = 0;
        batch = pairs(ctx, schema, keys, keys, DRIFT);
        OK(nock_state_remove(state, batch, &test_error));
        nock_batch_release(batch);
        if (step % 37 != 0)
            continue;

        nock_table *rows = all_rows(state);
        int64_t live = 0;
        for (int64_t key = 0; key < COUNT_OF(model); key++)
            live += model[key] != 0;
        assert_int_equal(rows->datum.length, live);
        for (int64_t row = 0; row < live; row++)
            assert_int_equal(cell(rows, 1, row), model[cell(rows, 0, row)]);
        nock_table_release(rows);
        assert_true(nock_context_bytes_in_use(ctx) < 1 << 20);
    }
    nock_state_release(state);
    nock_context_release(ctx);
}

TEST(values_of_every_layout_come_back)
{
    for (layout_case each = all_cases(11, 200); next_case(&each);) {
        nock_field *fields[] = {optional_field("k", SIMPLE(INT64)),
                                optional_field("v", nock_chunked_type(each.column))};
        nock_schema *schema;
        OK(nock_schema_create(NULL, fields, 2, NULL, &schema, &test_error));
        nock_state *state = state_of(NULL, keep(schema), 1);

        for (int64_t i = 0, key = 0; i < each.column->count; i++) {
            nock_array *values = each.column->chunks[i];
            nock_builder *keys = builder_of(SIMPLE(INT64));
            nock_batch *batch;
            for (int64_t row = 0; row < values->datum.length; row++)
                OK(nock_builder_append_int64(keys, key++, &test_error));
            OK(nock_batch_create(NULL, schema, values->datum.length,
                                 (nock_array *[]){finished(keys), values}, &batch, &test_error));
            OK(nock_state_put(state, batch, &test_error));
            OK(nock_state_put(state, batch, &test_error));
            nock_batch_release(batch);
        }
        nock_table *rows = all_rows(state);
        ASSERT_SAME_VALUES(&rows->columns[1]->datum, nock_array_datum(each.reference));
        nock_table_release(rows);
        nock_state_release(state);
    }
}

/* Each put moves one unit between two keys, so every whole view adds up to zero. */
static void *move_units(void *state)
{
    for (int64_t i = 0; i < 3000; i++) {
        nock_batch *batch =
            pairs(NULL, nock_state_schema(state), (int64_t[]){0, 1}, (int64_t[]){i, -i}, 2);
        OK(nock_state_put(state, batch, &test_error));
        nock_batch_release(batch);
    }
    return NULL;
}

TEST(a_scan_is_consistent_while_another_thread_writes)
{
    nock_state *state = keep(state_of(NULL, schema_from("k: int64; v: int64"), 1));
    pthread_t writer;

    assert_int_equal(pthread_create(&writer, NULL, move_units, state), 0);
    for (int64_t last = 0; last != 2999;) {
        nock_table *rows = all_rows(state);
        if (rows->datum.length > 0) {
            last = cell(rows, 1, 0);
            assert_int_equal(cell(rows, 1, 1), -last);
        }
        nock_table_release(rows);
    }
    pthread_join(writer, NULL);
}

static nock_status refuse_change(void *state, const nock_batch *rows, nock_error *err)
{
    (void)state;
    return nock_error_set(err, NOCK_ERROR_IO, "no room for %s", columns_text(rows));
}

static nock_status give_other_rows(void *state, const nock_batch *keys, nock_table **out,
                                   nock_error *err)
{
    (void)state;
    return nock_table_from_batches(NULL, keys->schema, NULL, 0, out, err);
}

static nock_status give_no_reader(void *state, nock_reader **out, nock_error *err)
{
    (void)state;
    (void)out;
    (void)err;
    return NOCK_OK;
}

TEST(a_backend_is_not_trusted)
{
    static const nock_state_callbacks faulty = {
        sizeof faulty, NULL, refuse_change, give_other_rows, refuse_change, give_no_reader, free};
    nock_schema *schema = schema_from("k: int64; v: int64");
    nock_state *state;
    nock_table *rows;
    nock_reader *reader;

    FAILS(nock_state_create(NULL, "s", schema, 3, NULL, &faulty, malloc(1), &state, &test_error),
          NOCK_ERROR_ARGUMENT, "does not fit");
    OK(nock_state_create(NULL, "s", schema, 1, NULL, &faulty, malloc(1), &state, &test_error));
    FAILS(nock_state_get(keep(state), batch_from(schema, "1; 2"), &rows, &test_error),
          NOCK_ERROR_TYPE, "state \"s\"");
    FAILS(nock_state_scan(state, &reader, &test_error), NOCK_ERROR_ARGUMENT, "no result");
    FAILS(nock_state_remove(state, batch_from(schema, "1; 2"), &test_error), NOCK_ERROR_IO,
          "no room for 1");
    FAILS(nock_state_scan(state, &reader, &test_error), NOCK_ERROR_IO, "no room for 1");
}

/* Keys from `first` on. Each value is `tag` and its row, padded with zeros to `size` bytes. */
static nock_status put_texts(nock_context *ctx, nock_state *state, int64_t first, int64_t count,
                             int64_t tag, int size)
{
    const nock_schema *schema = nock_state_schema(state);
    nock_builder *keys, *values;
    nock_array *columns[2];
    nock_batch *batch;
    char *value = calloc((size_t)size + 1, 1);

    assert_non_null(value);
    OK(nock_builder_create(ctx, SIMPLE(INT64), &keys, &test_error));
    OK(nock_builder_create(ctx, type_child(schema->type, 1), &values, &test_error));
    for (int64_t row = 0; row < count; row++) {
        (void)snprintf(value, (size_t)size + 1, "%0*" PRId64, size, tag + row);
        OK(nock_builder_append_int64(keys, first + row, &test_error));
        OK(nock_builder_append_bytes(values, value, size, &test_error));
    }
    OK(nock_builder_finish(keys, &columns[0], &test_error));
    OK(nock_builder_finish(values, &columns[1], &test_error));
    OK(nock_batch_create(ctx, schema, count, columns, &batch, &test_error));
    nock_status status = nock_state_put(state, batch, &test_error);
    nock_batch_release(batch);
    nock_array_release(columns[0]);
    nock_array_release(columns[1]);
    nock_builder_release(keys);
    nock_builder_release(values);
    free(value);
    return status;
}

static nock_context *context_of(const char *settings)
{
    nock_context *ctx;
    OK(nock_context_create(NULL, NULL, options_of(settings), &ctx, &test_error));
    return ctx;
}

TEST(large_values_that_were_replaced_are_let_go)
{
    const char *const schemas[] = {"k: int64; v: string", "k: int64; v: string_view"};
    for (int64_t i = 0; i < COUNT_OF(schemas); i++) {
        nock_context *ctx = context_of("memory_limit=16000000");
        nock_state *state = state_of(ctx, schema_from(schemas[i]), 1);

        OK(put_texts(ctx, state, 0, 1000, 0, 4));
        for (int64_t step = 0; step < 400; step++)
            OK(put_texts(ctx, state, 7, 1, step, 100000));
        assert_string_equal(looked_up(state, batch_from(schema_from("k: int64"), "999, 6")),
                            "999, 6; 0999, 0006");
        nock_state_release(state);
        nock_context_release(ctx);
    }
}

TEST(a_look_up_does_not_copy_the_dictionaries)
{
    nock_context *ctx = context_of("threads=1");
    nock_state *state = state_of(
        ctx, schema_from("k: int64; v: dictionary<values=string, indices=int32, ordered=0>"), 1);
    nock_table *rows;

    OK(put_texts(ctx, state, 0, 9000, 0, 4));
    OK(put_texts(ctx, state, 9000, 999, 9000, 4));
    OK(nock_state_get(state, batch_from(schema_from("k: int64"), "9001, 5, 4, -1, 9001"), &rows,
                      &test_error));
    assert_string_equal(columns_text(rows), "9001, 5, 4, 9001; 9001, 0005, 0004, 9001");
    assert_true(nock_datum_byte_size(&rows->datum) < 200);
    nock_table_release(rows);
    nock_state_release(state);
    nock_context_release(ctx);
}

TEST(a_column_holds_more_values_than_its_indices_count)
{
    nock_state *state = keep(state_of(
        NULL, schema_from("k: int64; v: dictionary<values=string, indices=int8, ordered=0>"), 1));

    for (int64_t step = 0; step < 300; step++)
        OK(put_texts(NULL, state, step % 100 * 50, 50, step * 50, 5));
    assert_int_equal(nock_table_length(keep(all_rows(state))), 5000);
    assert_string_equal(looked_up(state, batch_from(schema_from("k: int64"), "4999, 0, 2500")),
                        "4999, 0, 2500; 14999, 10000, 12500");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_has_its_latest_row),
        cmocka_unit_test(a_name_must_be_safe_in_a_path),
        cmocka_unit_test(it_agrees_with_an_array_and_forgets_dead_keys),
        cmocka_unit_test(values_of_every_layout_come_back),
        cmocka_unit_test(a_scan_is_consistent_while_another_thread_writes),
        cmocka_unit_test(a_backend_is_not_trusted),
        cmocka_unit_test(large_values_that_were_replaced_are_let_go),
        cmocka_unit_test(a_look_up_does_not_copy_the_dictionaries),
        cmocka_unit_test(a_column_holds_more_values_than_its_indices_count),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
