/* Writing CSV. */
#include <nock/builder.h>
#include <nock/format.h>
#include <nock/options.h>

#include "core/datum.h"
#include "support/generator.h"

typedef struct job {
    nock_table *table;
    const char *option;
    const char *value;
    nock_buffer *written;
} job;

static nock_status write_csv(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    job *self = state;
    nock_options *options = NULL;
    nock_output *output = NULL;
    nock_reader *reader = NULL;
    nock_writer *writer = NULL;

    TRY(nock_options_create(ctx, &options, err));
    if (self->option)
        TRY(nock_options_set_string(options, self->option, self->value, err));
    TRY(nock_output_to_memory(ctx, &output, err));
    TRY(nock_writer_open(ctx, output, "csv", self->table->schema, options, &writer, err));
    TRY(nock_reader_from_table(ctx, self->table, 0, &reader, err));
    TRY(nock_writer_write_all(writer, reader, err));
    TRY(nock_writer_finish(writer, err));
    TRY(nock_output_buffer(output, &self->written, err));
done:
    nock_writer_release(writer);
    nock_reader_release(reader);
    nock_output_release(output);
    nock_options_release(options);
    return status;
}

/* `copies` columns that are all `column`. */
static nock_table *table_of(const char *name, nock_chunked *column, int64_t copies)
{
    nock_field *field = NULL;
    nock_schema *schema = NULL;
    nock_table *table = NULL;

    OK(nock_field_create(NULL, name, column->datum.type, true, NULL, &field, &test_error));
    OK(nock_schema_create(NULL, (nock_field *[]){field, field}, copies, NULL, &schema,
                          &test_error));
    OK(nock_table_create(NULL, schema, column->datum.length, (nock_chunked *[]){column, column},
                         &table, &test_error));
    nock_field_release(field);
    nock_schema_release(schema);
    return table;
}

/* A NULL value is a null. */
static nock_table *strings(const char *name, int64_t copies, const char *const *values,
                           int64_t count)
{
    const nock_type *type = nock_type_simple(NOCK_TYPE_STRING);
    nock_builder *builder = NULL;
    nock_array *array = NULL;
    nock_chunked *column = NULL;

    OK(nock_builder_create(NULL, type, &builder, &test_error));
    for (int64_t i = 0; i < count; i++) {
        if (values[i])
            OK(nock_builder_append_bytes(builder, values[i], (int64_t)strlen(values[i]),
                                         &test_error));
        else
            OK(nock_builder_append_null(builder, &test_error));
    }
    OK(nock_builder_finish(builder, &array, &test_error));
    OK(nock_chunked_create(NULL, type, &array, 1, &column, &test_error));
    nock_table *table = table_of(name, column, copies);
    nock_builder_release(builder);
    nock_array_release(array);
    nock_chunked_release(column);
    return table;
}

#define STRINGS(name, copies, ...)                                                                 \
    strings(name, copies, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static void job_clear(job *self)
{
    nock_table_release(self->table);
    nock_buffer_release(self->written);
}

static void assert_writes(job self, const char *expected)
{
    OK(write_csv(NULL, &self, &test_error));
    assert_int_equal(self.written->size, strlen(expected));
    assert_memory_equal(self.written->data, expected, strlen(expected));
    job_clear(&self);
}

TEST(fields_are_quoted_only_where_they_must_be)
{
    assert_writes((job){STRINGS("a,\"b\"", 1, "plain", " é ", "x,y", "\"", "1\n2", "1\r2")},
                  "\"a,\"\"b\"\"\"\nplain\n é \n\"x,y\"\n\"\"\"\"\n\"1\n2\"\n\"1\r2\"\n");
}

TEST(null_is_empty_and_what_looks_null_is_quoted)
{
    assert_writes((job){STRINGS("", 2, NULL, "", "null")},
                  "\"\",\"\"\n,\n\"\",\"\"\n\"null\",\"null\"\n");
    assert_writes((job){STRINGS("x", 1, NULL, "")}, "x\n\n\"\"\n");
}

TEST(no_rows_give_a_header_and_no_columns_nothing)
{
    assert_writes((job){strings("x", 2, NULL, 0)}, "x,x\n");
    assert_writes((job){STRINGS("x", 0, "a", "b")}, "");
}

TEST(the_delimiter_decides_what_is_quoted)
{
    static const char *const refused[] = {"", ",,", "\"", "\n", "é"};

    assert_writes((job){STRINGS("x", 2, "a,b", "a;b"), "delimiter", ";"},
                  "x;x\na,b;a,b\n\"a;b\";\"a;b\"\n");
    assert_writes((job){STRINGS("x", 2, "a"), "delimiter", "\\t"}, "x\tx\na\ta\n");
    for (int64_t i = 0; i < COUNT_OF(refused); i++) {
        job self = {STRINGS("x", 1, "a"), "delimiter", refused[i]};
        FAILS(write_csv(NULL, &self, &test_error), NOCK_ERROR_ARGUMENT, "one ASCII character");
        job_clear(&self);
    }
}

TEST(formulas_become_text_on_request)
{
    assert_writes((job){STRINGS("@x", 1, "=1+1")}, "@x\n=1+1\n");
    assert_writes((job){STRINGS("@x", 1, "=\"a\"", "-1", "a=b", ""), "escape_formulas", "true"},
                  "\"'@x\"\n\"'=\"\"a\"\"\"\n\"'-1\"\na=b\n\"\"\n");
}

TEST(rows_keep_their_order_across_blocks_and_pauses)
{
    enum { ROWS = 300000, LONG_EVERY = 2000 };
    text expected = text_growing(NULL);
    text pool = text_growing(NULL);
    const char **values = test_malloc(ROWS * sizeof *values);

    text_repeat(&pool, 'x', 150000);
    text_put(&expected, "x\n");
    for (int64_t row = 0; row < ROWS; row++) {
        bool is_long = row % LONG_EVERY == 0 && row < 20 * LONG_EVERY;
        values[row] = is_long ? pool.data : pool.data + pool.length - 1 - row % 7;
        text_put(&expected, values[row]);
        text_put(&expected, "\n");
    }
    assert_writes((job){strings("x", 1, values, ROWS)}, expected.data);
    test_free(values);
    text_clear(&pool);
    text_clear(&expected);
}

TEST(every_layout_gives_the_same_text)
{
    for (layout_case each = all_cases(3, 300); next_case(&each);) {
        nock_chunked *plain = NULL;
        OK(nock_chunked_create(NULL, each.spec.type, &each.reference, 1, &plain, &test_error));
        job found = {table_of("x", each.column, 2)};
        job expected = {table_of("x", plain, 2)};

        OK(write_csv(NULL, &found, &test_error));
        OK(write_csv(NULL, &expected, &test_error));
        assert_int_equal(found.written->size, expected.written->size);
        assert_memory_equal(found.written->data, expected.written->data, found.written->size);
        job_clear(&found);
        job_clear(&expected);
        nock_chunked_release(plain);
    }
}

static nock_status write_and_forget(nock_context *ctx, void *state, nock_error *err)
{
    job self = {state};
    nock_status status = write_csv(ctx, &self, err);
    nock_buffer_release(self.written);
    return status;
}

TEST(writing_survives_each_failed_allocation)
{
    char quotes[700] = {0};
    memset(quotes, '"', sizeof quotes - 1);
    nock_table *table = STRINGS("a,b", 2, "x", NULL, quotes, "");
    assert_true(sweep_allocations(write_and_forget, table) > 5);
    nock_table_release(table);

    for (layout_case each = all_cases(3, 5); next_case(&each);) {
        if (nock_type_family(each.spec.type) != NOCK_FAMILY_STRUCT)
            continue;
        table = table_of("x", each.column, 1);
        assert_true(sweep_allocations(write_and_forget, table) > 5);
        nock_table_release(table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_quoted_only_where_they_must_be),
        cmocka_unit_test(null_is_empty_and_what_looks_null_is_quoted),
        cmocka_unit_test(no_rows_give_a_header_and_no_columns_nothing),
        cmocka_unit_test(the_delimiter_decides_what_is_quoted),
        cmocka_unit_test(formulas_become_text_on_request),
        cmocka_unit_test(rows_keep_their_order_across_blocks_and_pauses),
        cmocka_unit_test(every_layout_gives_the_same_text),
        cmocka_unit_test(writing_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
