/* Handles of every kind, shared between threads from their first use. TSan judges these too. */
#include <nock/nock.h>

#include "base/vector.h"
#include "core/datum.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

/* Each thread has a reference to each, so any may be the last to let go. */
typedef struct shared {
    nock_context *ctx;
    nock_array *array;
    nock_scalar *scalar;
    nock_chunked *column;
    nock_batch *batch;
    nock_table *table;
    nock_statistics *statistics;
    int64_t nulls;
} shared;

static void use_datum(nock_context *ctx, const nock_datum *datum)
{
    nock_buffer *shown;
    OK(nock_datum_validate(ctx, datum, NOCK_VALIDATE_FULL, &test_error));
    OK(nock_datum_to_string(ctx, datum, NULL, &shown, &test_error));
    assert_true(nock_datum_byte_size(datum) >= 0);
    nock_buffer_release(shown);
}

/* Out through C Data and back, with a schema of its own. */
static nock_batch *cross(nock_context *ctx, const nock_batch *batch)
{
    struct ArrowSchema described;
    struct ArrowArray exported;
    nock_schema *schema;
    nock_batch *imported;

    OK(nock_schema_export(ctx, nock_batch_schema(batch), &described, &test_error));
    OK(nock_schema_import(ctx, &described, &schema, &test_error));
    assert_true(nock_schema_equals(schema, nock_batch_schema(batch), true));
    OK(nock_batch_export(ctx, batch, &exported, &test_error));
    OK(nock_batch_import(ctx, &exported, schema, NULL, &imported, &test_error));
    nock_schema_release(schema);
    return imported;
}

static void use_all(void *state, int thread)
{
    const shared *self = state;
    nock_context *ctx = self->ctx;
    void *datums[] = {self->array, self->scalar, self->column, self->batch, self->table};
    nock_array *slice;
    nock_array *figures;
    nock_table *combined;
    nock_buffer *bytes;

    assert_int_equal(nock_chunked_null_count(self->column), self->nulls);
    for (int64_t i = 0; i < COUNT_OF(datums); i++)
        use_datum(ctx, datums[(i + thread) % COUNT_OF(datums)]);
    OK(nock_array_slice(ctx, self->array, 1, 5, &slice, &test_error));
    OK(nock_statistics_to_array(ctx, self->statistics, &figures, &test_error));
    OK(nock_table_combine(ctx, self->table, &combined, &test_error));
    OK(ipc_write(ctx, self->table, AS_STREAM, &bytes, &test_error));
    nock_batch *imported = cross(ctx, self->batch);

    handles_release((void *[]){slice, figures, combined, bytes, imported, self->statistics}, 6);
    handles_release(datums, COUNT_OF(datums));
    nock_context_release(ctx);
}

static shared share(const layout_case *each)
{
    shared self = {.column = generate_column(each->spec, each->form),
                   .nulls = nock_chunked_null_count(each->column)};
    nock_field *field = optional_field("c", nock_chunked_type(self.column));
    nock_schema *schema;

    OK(nock_context_create(NULL, NULL, NULL, &self.ctx, &test_error));
    self.array = generate_array(each->spec);
    OK(nock_scalar_from_array(self.ctx, self.array, 0, &self.scalar, &test_error));
    OK(nock_statistics_compute(self.ctx, &each->column->datum, NULL, &self.statistics,
                               &test_error));
    OK(nock_schema_create(self.ctx, &field, 1, NULL, &schema, &test_error));
    OK(nock_table_create(self.ctx, schema, each->spec.length, &self.column, &self.table,
                         &test_error));
    OK(nock_batch_create(self.ctx, schema, self.column->chunks[0]->datum.length,
                         self.column->chunks, &self.batch, &test_error));
    nock_schema_release(schema);
    return self;
}

TEST(data_of_every_layout_can_be_read_and_released_on_any_thread)
{
    for (layout_case each = all_cases(5, 200); next_case(&each);) {
        if (each.spec.length < 6)
            continue;
        shared self = share(&each);
        for (int i = 1; i < TEST_THREADS; i++) {
            nock_context_retain(self.ctx);
            nock_array_retain(self.array);
            nock_scalar_retain(self.scalar);
            nock_chunked_retain(self.column);
            nock_batch_retain(self.batch);
            nock_table_retain(self.table);
            nock_statistics_retain(self.statistics);
        }
        run_on_threads(use_all, &self);
    }
}

/* Large blocks pass through the built-in allocator's cache. */
static void churn(void *ctx, int thread)
{
    for (int i = 0; i < 100; i++) {
        int64_t size = (INT64_C(100) << 10) << (i % 6);
        nock_buffer *buffer;
        uint8_t *data;
        OK(nock_buffer_allocate(ctx, size, &data, &buffer, &test_error));
        data[0] = data[size - 1] = (uint8_t)thread;
        nock_context_set_threads(ctx, thread);
        nock_context_set_cancelled(ctx, i % 2);
        if (i % 30 == 0)
            nock_memory_trim();
        assert_true(nock_context_peak_bytes(ctx) >= size && data[0] == thread);
        nock_buffer_release(buffer);
    }
}

TEST(a_context_counts_for_all_its_threads)
{
    nock_context *ctx = context_with("threads", 2);
    run_on_threads(churn, ctx);
    assert_int_equal(nock_context_bytes_in_use(ctx), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_of_every_layout_can_be_read_and_released_on_any_thread),
        cmocka_unit_test(a_context_counts_for_all_its_threads),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
