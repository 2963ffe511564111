/* A source that counts what is read of it, and running queries on it. */
#ifndef NOCK_TESTS_QUERY_QUERIES_H
#define NOCK_TESTS_QUERY_QUERIES_H

#include <nock/builder.h>
#include <nock/query.h>
#include <nock/text.h>

#include "base/text.h"
#include "core/datum.h"
#include "support/check.h"

/* A source of the columns id (int64, counting from 0), value (float64) and flag (bool). */
typedef struct source {
    int64_t batch_rows;
    int64_t batch_count;
    bool fails_at_end;

    nock_context *ctx;
    nock_schema *schema;
    int64_t batches_read;
    int64_t selected[3];
    int64_t selected_count;
} source;

static const char *const names[] = {"id", "value", "flag"};
static const nock_type_id ids[] = {NOCK_TYPE_INT64, NOCK_TYPE_FLOAT64, NOCK_TYPE_BOOL};

static inline nock_status append_cell(nock_builder *builder, int64_t column, int64_t id,
                                      nock_error *err)
{
    uint64_t seed = (uint64_t)id;
    if (column == 0)
        return nock_builder_append_int64(builder, id, err);
    if (column == 2)
        return nock_builder_append_bool(builder, id % 2 == 0, err);
    if (id % 10 == 0)
        return nock_builder_append_null(builder, err);
    /* Of such different sizes that the order of a sum shows in its bits. */
    return nock_builder_append_float64(builder, 1e9 / (double)(1 + random_below(&seed, 99999)),
                                       err);
}

static inline nock_status source_next(void *state, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    source *self = state;
    nock_array *columns[3] = {0};
    nock_builder *builder = NULL;
    nock_schema *schema = NULL;

    if (self->batches_read == self->batch_count)
        return self->fails_at_end ? ERROR(NOCK_ERROR_IO, "the disk is gone") : NOCK_OK;
    int64_t first = self->batches_read++ * self->batch_rows;
    for (int64_t i = 0; i < self->selected_count; i++) {
        TRY(nock_builder_create(self->ctx, nock_type_simple(ids[self->selected[i]]), &builder,
                                err));
        for (int64_t id = first; id < first + self->batch_rows; id++)
            TRY(append_cell(builder, self->selected[i], id, err));
        TRY(nock_builder_finish(builder, &columns[i], err));
        nock_builder_release(MOVE(builder));
    }
    TRY(nock_schema_select(self->ctx, self->schema, self->selected, self->selected_count, &schema,
                           err));
    TRY(nock_batch_create(self->ctx, schema, self->batch_rows, columns, out, err));
done:
    for (int64_t i = 0; i < 3; i++)
        nock_array_release(columns[i]);
    nock_builder_release(builder);
    nock_schema_release(schema);
    return status;
}

static inline nock_status source_select(void *state, const int64_t *indices, int64_t count,
                                        nock_error *err)
{
    source *self = state;
    (void)err;
    for (int64_t i = 0; i < count; i++)
        self->selected[i] = indices[i];
    self->selected_count = count;
    return NOCK_OK;
}

static inline void source_release(void *state)
{
    nock_schema_release(MOVE(((source *)state)->schema));
}

static inline nock_reader *open_source(nock_context *ctx, source *self)
{
    static const nock_reader_callbacks callbacks = {sizeof callbacks, source_next, source_release,
                                                    source_select};
    nock_field *fields[3];
    nock_reader *reader = NULL;

    for (int64_t i = 0; i < 3; i++) {
        OK(nock_field_create(NULL, names[i], nock_type_simple(ids[i]), true, NULL, &fields[i],
                             &test_error));
        self->selected[i] = i;
    }
    self->ctx = ctx;
    self->batches_read = 0;
    self->selected_count = 3;
    OK(nock_schema_create(NULL, fields, 3, NULL, &self->schema, &test_error));
    OK(nock_reader_create(NULL, self->schema, &callbacks, self, &reader, &test_error));
    for (int64_t i = 0; i < 3; i++)
        nock_field_release(fields[i]);
    return reader;
}

typedef struct clauses {
    const char *where;
    const char *agg;
    const char *limit;
    const char *group_by;
    const char *select;
    const char *order_by;
} clauses;

/* Takes over `from`. */
static inline nock_status open_query(nock_context *ctx, nock_reader *from, clauses given,
                                     nock_reader **out, nock_error *err)
{
    nock_options *options = NULL;
    OK(nock_options_create(NULL, &options, &test_error));
    const char *const texts[][2] = {{"where", given.where},   {"agg", given.agg},
                                    {"limit", given.limit},   {"group_by", given.group_by},
                                    {"select", given.select}, {"order_by", given.order_by}};
    for (int64_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i][1])
            OK(nock_options_set_string(options, texts[i][0], texts[i][1], &test_error));
    }

    nock_status status = nock_reader_query(ctx, from, options, out, err);
    nock_options_release(options);
    nock_reader_release(from);
    return status;
}

static inline nock_status run_query(nock_context *ctx, nock_reader *from, clauses given,
                                    nock_table **out, nock_error *err)
{
    nock_reader *query = NULL;
    CHECK(open_query(ctx, from, given, &query, err));
    nock_status status = nock_reader_read_all(ctx, query, out, err);
    nock_reader_release(query);
    return status;
}

/* The result as "a,b;c,d;", in storage that the next call reuses. */
static inline const char *answer(source *from, clauses given)
{
    static char storage[500];
    text out = text_fixed(storage, sizeof storage);
    nock_table *table = NULL;

    OK(run_query(NULL, open_source(NULL, from), given, &table, &test_error));
    int64_t column_count = table->datum.type->field_count;
    for (int64_t cell = 0; cell < table->datum.length * column_count; cell++) {
        const nock_chunked *column = table->columns[cell % column_count];
        int64_t chunk = 0;
        int64_t row = nock_chunked_resolve(column, cell / column_count, &chunk);
        nock_span span = nock_array_span(column->chunks[chunk]);
        char value[100];
        nock_span_format(&span, row, value, sizeof value);
        text_printf(&out, "%s%c", value, (cell + 1) % column_count ? ',' : ';');
    }
    nock_table_release(table);
    return storage;
}

#endif
