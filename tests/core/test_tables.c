/* Slices, chunked arrays, tables, and the reader and writer interfaces. */
#include <nock/writer.h>

#include "base/vector.h"
#include "core/datum.h"
#include "core/span.h"
#include "support/generator.h"

TEST(a_slice_of_any_form_holds_the_same_rows_and_nulls)
{
    uint64_t seed = 1;
    for (layout_case each = all_cases(1, 400); next_case(&each);) {
        int64_t offset = random_below(&seed, each.spec.length + 2);
        int64_t length = random_below(&seed, each.spec.length + 2);
        nock_chunked *found;
        nock_array *expected;
        OK(nock_chunked_slice(NULL, each.column, offset, length, &found, &test_error));
        OK(nock_array_slice(NULL, each.reference, offset, length, &expected, &test_error));
        OK(nock_datum_validate(NULL, &found->datum, NOCK_VALIDATE_FULL, &test_error));
        ASSERT_SAME_VALUES(&found->datum, &expected->datum);

        int64_t nulls = 0;
        for (int64_t i = 0; i < found->count; i++) {
            nock_span chunk = nock_array_span(found->chunks[i]);
            nulls += span_logical_null_count(&chunk);
        }
        for (int64_t row = 0; row < expected->datum.length; row++) {
            nock_scalar *value;
            OK(nock_scalar_from_array(NULL, expected, row, &value, &test_error));
            nulls -= !nock_scalar_is_valid(value);
            nock_scalar_release(value);
        }
        assert_int_equal(nulls, 0);
        nock_chunked_release(found);
        nock_array_release(expected);
    }
}

/* Two columns of 100 rows, cut at different places. */
static nock_table *sample_table(void)
{
    nock_type *types[] = {nock_type_simple(NOCK_TYPE_INT64), nock_type_simple(NOCK_TYPE_STRING)};
    nock_field *fields[2];
    nock_chunked *columns[2];
    nock_schema *schema;
    nock_table *table;
    for (int i = 0; i < 2; i++) {
        OK(nock_field_create(NULL, i ? "name" : "id", types[i], true, NULL, &fields[i],
                             &test_error));
        columns[i] = generate_column((column_spec){types[i], 100, 7 + i}, FORM_CHUNKED);
    }
    OK(nock_schema_create(NULL, fields, 2, NULL, &schema, &test_error));
    FAILS(nock_table_create(NULL, schema, 99, columns, &table, &test_error), NOCK_ERROR_INVALID,
          "column \"id\" has 100 rows, not 99");
    FAILS(nock_table_create(NULL, schema, 100, (nock_chunked *[]){columns[1], columns[0]}, &table,
                            &test_error),
          NOCK_ERROR_TYPE, "column \"id\" is of type string");
    OK(nock_table_create(NULL, schema, 100, columns, &table, &test_error));
    nock_schema_release(schema);
    handles_release(columns, 2);
    handles_release(fields, 2);
    return table;
}

/* Where the bytes of a row are. */
static const void *address_of(const nock_table *table, int64_t column, int64_t row)
{
    int64_t chunk = row % 3;
    int64_t size;
    row = nock_chunked_resolve(table->columns[column], row, &chunk);
    nock_span span = nock_array_span(table->columns[column]->chunks[chunk]);
    return nock_span_bytes(&span, row, &size);
}

TEST(batches_and_slices_share_the_tables_memory)
{
    nock_table *table = sample_table();
    nock_table *rebuilt;
    nock_table *slice;
    nock_reader *reader;
    OK(nock_reader_from_table(NULL, table, 9, &reader, &test_error));
    OK(nock_reader_read_all(NULL, reader, &rebuilt, &test_error));
    OK(nock_table_slice(NULL, rebuilt, 15, 1000, &slice, &test_error));

    assert_int_equal(nock_table_length(slice), 85);
    assert_true(rebuilt->columns[0]->count >= 12);
    for (int64_t row = 15; row < 100; row++) {
        for (int64_t column = 0; column < 2; column++)
            assert_ptr_equal(address_of(slice, column, row - 15), address_of(table, column, row));
    }
    assert_int_equal(nock_chunked_resolve(table->columns[0], 100, &(int64_t){0}), -1);
    handles_release((void *[]){table, rebuilt, slice, reader}, 4);
}

static nock_status change_columns(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_table *table = state;
    nock_table *steps[7] = {0};
    nock_field *id = nock_schema_field(table->schema, 0);

    TRY(nock_table_add_column(ctx, table, 2, id, table->columns[0], &steps[0], err));
    TRY(nock_table_drop_column(ctx, steps[0], 0, &steps[1], err));
    TRY(nock_table_rename_columns(ctx, steps[1], (const char *[]){NULL, "key"}, &steps[2], err));
    TRY(nock_table_select(ctx, steps[2], (int64_t[]){1, 0}, 2, &steps[3], err));
    TRY(nock_table_concatenate(ctx, (nock_table *[]){steps[3], steps[3]}, 2, &steps[4], err));
    TRY(nock_table_combine(ctx, steps[4], &steps[5], err));
    TRY(nock_table_slice(ctx, steps[5], 100, 100, &steps[6], err));

    assert_string_equal(nock_field_name(nock_schema_field(steps[6]->schema, 0)), "key");
    assert_string_equal(nock_field_name(nock_schema_field(steps[6]->schema, 1)), "name");
    assert_int_equal(steps[5]->columns[1]->count, 1);
    for (int i = 0; i < 2; i++)
        ASSERT_SAME_VALUES(datum_column(&steps[6]->datum, i), datum_column(&table->datum, i));
    FAILS(nock_table_concatenate(ctx, &steps[1], 2, &table, &test_error), NOCK_ERROR_TYPE,
          "table 1: column 1 of the schema is `key: int64`, not `id: int64`");
done:
    handles_release(steps, 7);
    return status;
}

TEST(columns_are_added_dropped_renamed_and_joined)
{
    nock_table *table = sample_table();
    assert_true(sweep_allocations(change_columns, table) > 20);
    nock_table_release(table);
}

static nock_status fail_to_read(void *state, nock_batch **out, nock_error *err)
{
    (void)out;
    ++*(int *)state;
    return nock_error_set(err, NOCK_ERROR_IO, "the line dropped");
}

TEST(a_failed_reader_stays_failed)
{
    nock_table *table = sample_table();
    nock_reader_callbacks callbacks = {sizeof callbacks, fail_to_read};
    nock_reader *reader;
    nock_batch *batch;
    int calls = 0;
    OK(nock_reader_create(NULL, table->schema, &callbacks, &calls, &reader, &test_error));
    for (int i = 0; i < 2; i++)
        FAILS(nock_reader_next(reader, &batch, &test_error), NOCK_ERROR_IO, "the line dropped");
    assert_int_equal(calls, 1);
    handles_release((void *[]){table, reader}, 2);
}

static nock_status count_rows(void *state, const nock_batch *batch, nock_error *err)
{
    (void)err;
    *(int64_t *)state += nock_batch_length(batch);
    return NOCK_OK;
}

TEST(a_writer_takes_only_its_schema_and_nothing_after_the_finish)
{
    nock_table *table = sample_table();
    nock_writer_callbacks callbacks = {sizeof callbacks, count_rows};
    nock_reader *reader;
    nock_writer *writer;
    nock_batch *wide;
    nock_batch *narrow;
    int64_t rows = 0;
    OK(nock_reader_from_table(NULL, table, 1, &reader, &test_error));
    OK(nock_reader_next(reader, &wide, &test_error));
    OK(nock_reader_select(reader, (int64_t[]){1, 0}, 2, &test_error));
    OK(nock_reader_select(reader, (int64_t[]){0}, 1, &test_error));
    OK(nock_reader_next(reader, &narrow, &test_error));
    assert_int_equal(narrow->columns[0]->datum.type->id, NOCK_TYPE_STRING);

    OK(nock_writer_create(NULL, nock_reader_schema(reader), &callbacks, &rows, &writer,
                          &test_error));
    FAILS(nock_writer_write(writer, wide, &test_error), NOCK_ERROR_TYPE, "2 columns, not 1");
    OK(nock_writer_write_all(writer, reader, &test_error));
    OK(nock_writer_finish(writer, &test_error));
    FAILS(nock_writer_write(writer, narrow, &test_error), NOCK_ERROR_ARGUMENT, "finished");
    assert_int_equal(rows, 98);
    handles_release((void *[]){table, reader, writer, wide, narrow}, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_of_any_form_holds_the_same_rows_and_nulls),
        cmocka_unit_test(batches_and_slices_share_the_tables_memory),
        cmocka_unit_test(columns_are_added_dropped_renamed_and_joined),
        cmocka_unit_test(a_failed_reader_stays_failed),
        cmocka_unit_test(a_writer_takes_only_its_schema_and_nothing_after_the_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
