/* Summing up each column of a stream in one pass. The columns of a batch share the threads. */
#include <math.h>

#include <nock/query.h>
#include <nock/text.h>

#include "base/context.h"
#include "base/pool.h"
#include "compute/cast_to.h"
#include "compute/flatten.h"
#include "compute/function.h"
#include "query/census.h"
#include "query/histogram.h"
#include "query/records.h"

#define MOST_COMMONEST 5

enum { COLUMN, TYPE, ROWS, NULLS, DISTINCT, EXACT, MIN, MAX, MEAN, BINS, COMMONEST, FIELD_COUNT };

typedef struct summary {
    const nock_type *type; /* flat */
    int64_t nulls;
    census values;
    nock_aggregate *extremes; /* these four are NULL where they do not apply */
    nock_aggregate *mean;
    nock_binding *to_float; /* for the bins and the mean of decimals */
    histogram *bins;
} summary;

typedef struct description {
    nock_context *ctx;
    summary *columns;
    int64_t rows;
    nock_batch *batch;
} description;

static nock_status start_aggregate(nock_context *ctx, const char *name, const nock_type *type,
                                   nock_aggregate **out, nock_error *err)
{
    nock_binding *binding = NULL;
    nock_status status = nock_function_bind(ctx, name, (nock_type **)&type, 1, NULL, &binding, err);
    if (status != NOCK_OK)
        return status == NOCK_ERROR_TYPE ? NOCK_OK : status;
    status = nock_aggregate_create(ctx, binding, out, err);
    nock_binding_release(binding);
    return status;
}

static nock_status start_summary(nock_context *ctx, const nock_type *declared, summary *column,
                                 nock_error *err)
{
    const nock_type *type = type_flattened(declared);
    nock_family family = type->storage ? NOCK_FAMILY_NULL : type->family;
    bool has_bins = family >= NOCK_FAMILY_SIGNED && family <= NOCK_FAMILY_DURATION;
    bool is_decimal = family == NOCK_FAMILY_DECIMAL;

    *column = (summary){type, .values = {ctx, type, !has_bins}};
    CHECK(start_aggregate(ctx, "min_max", type, &column->extremes, err));
    if (!has_bins)
        return NOCK_OK;
    if (is_decimal)
        CHECK(cast_bind(ctx, column->type, nock_type_simple(NOCK_TYPE_FLOAT64), &column->to_float,
                        err));
    if (family <= NOCK_FAMILY_DECIMAL)
        CHECK(start_aggregate(ctx, "mean", is_decimal ? column->to_float->type : type,
                              &column->mean, err));
    CHECK(ALLOCATE(column->bins, 1));
    histogram_start(column->bins, family != NOCK_FAMILY_FLOAT && !is_decimal);
    return NOCK_OK;
}

static void clear_summary(summary *column)
{
    census_clear(&column->values);
    nock_aggregate_release(column->extremes);
    nock_aggregate_release(column->mean);
    nock_binding_release(column->to_float);
    memory_free(column->bins);
}

static nock_status add_rows(nock_context *ctx, summary *column, nock_span rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *holder = NULL;
    nock_array *values = NULL;

    TRY(span_flatten(ctx, &rows, &holder, err));
    TRY(array_from_span(ctx, &rows, &values, err));
    TRY(census_add(&column->values, &rows, err));
    if (column->extremes)
        TRY(nock_aggregate_consume(column->extremes, nock_array_datum(values), err));
    if (column->to_float) {
        nock_array_release(MOVE(values));
        TRY(binding_call_span(ctx, column->to_float, &rows, &values, err));
        rows = nock_array_span(values);
    }
    if (column->mean)
        TRY(nock_aggregate_consume(column->mean, nock_array_datum(values), err));
    if (column->bins)
        histogram_add(column->bins, &rows);
done:
    nock_array_release(values);
    nock_array_release(holder);
    return status;
}

static nock_status add_column(void *state, int64_t index, nock_error *err)
{
    const description *job = state;
    summary *column = &job->columns[index];
    nock_span rows = nock_array_span(job->batch->columns[index]);
    int64_t nulls = span_logical_null_count(&rows);

    column->nulls += nulls;
    for (int64_t start = 0; start < rows.length && nulls < rows.length; start += CENSUS_VALUES) {
        int64_t length = min_int64(rows.length - start, CENSUS_VALUES);
        CHECK(context_check_cancelled(job->ctx, err));
        CHECK(add_rows(job->ctx, column, nock_span_slice(&rows, start, length), err));
    }
    return NOCK_OK;
}

/* Appends a value as text, or a null. */
static nock_status put_value(nock_context *ctx, nock_builder *texts, const nock_span *span,
                             int64_t row, nock_error *err)
{
    char *written = NULL;
    if (!nock_span_is_valid(span, row))
        return nock_builder_append_null(texts, err);
    int64_t size = nock_span_format(span, row, NULL, 0);
    CHECK(ALLOCATE(written, size + 1));
    nock_span_format(span, row, written, size + 1);
    nock_status status = nock_builder_append_bytes(texts, written, size, err);
    memory_free(written);
    return status;
}

/* Appends the result of `aggregate`, which may be NULL, to `count` fields from `first` on. */
static nock_status put_aggregate(nock_context *ctx, nock_builder *record, int first, int count,
                                 const nock_aggregate *aggregate, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_scalar *result = NULL;
    if (aggregate)
        TRY(nock_aggregate_finish(aggregate, &result, err));
    for (int i = 0; i < count; i++) {
        nock_builder *field = nock_builder_child(record, first + i);
        if (!result || !nock_scalar_is_valid(result)) {
            TRY(nock_builder_append_null(field, err));
            continue;
        }
        nock_span whole = nock_scalar_span(result);
        nock_span part = count > 1 ? nock_span_child(&whole, i) : whole;
        TRY(count > 1 ? put_value(ctx, field, &part, 0, err)
                      : nock_builder_append_span(field, &part, err));
    }
done:
    nock_scalar_release(result);
    return status;
}

static nock_status put_entry(nock_context *ctx, nock_builder *list, const nock_span *values,
                             int64_t row, int64_t count, nock_error *err)
{
    nock_builder *entry = nock_builder_child(list, 0);
    CHECK(put_value(ctx, nock_builder_child(entry, 0), values, row, err));
    CHECK(record_put_count(entry, 1, count, err));
    return nock_builder_append_nested(entry, err);
}

/* The start of a bin in the column's own type, if that is made of integers. */
static nock_status bin_start(nock_context *ctx, const summary *column, double start,
                             nock_scalar **out, nock_error *err)
{
    const nock_type *type = column->type;
    if (column->to_float || type->family == NOCK_FAMILY_FLOAT)
        return nock_scalar_from_float64(ctx, start, out, err);
    /* The greatest integers have rounded up, out of their type. */
    double end = type->family == NOCK_FAMILY_UNSIGNED ? 0x1p64 : 0x1p63;
    __int128 whole = start < end ? (__int128)start : (__int128)end - 1;
    return nock_scalar_from_bytes(ctx, type, &whole, type->width, out, err);
}

static nock_status put_bins(nock_context *ctx, nock_builder *list, const summary *column,
                            nock_error *err)
{
    bin bins[MOST_BINS];
    if (!column->bins)
        return nock_builder_append_null(list, err);
    for (int64_t i = 0, count = histogram_finish(column->bins, bins); i < count; i++) {
        nock_scalar *start = NULL;
        CHECK(bin_start(ctx, column, bins[i].start, &start, err));
        nock_span span = nock_scalar_span(start);
        nock_status status = put_entry(ctx, list, &span, 0, bins[i].count, err);
        nock_scalar_release(start);
        CHECK(status);
    }
    return nock_builder_append_nested(list, err);
}

static nock_status put_commonest(nock_context *ctx, nock_builder *list, const summary *column,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t counts[MOST_COMMONEST];
    nock_array *values = NULL;

    if (column->bins)
        return nock_builder_append_null(list, err);
    CHECK(census_commonest(&column->values, MOST_COMMONEST, &values, counts, err));
    nock_span span = nock_array_span(values);
    for (int64_t i = 0; i < span.length; i++)
        TRY(put_entry(ctx, list, &span, i, counts[i], err));
    TRY(nock_builder_append_nested(list, err));
done:
    nock_array_release(values);
    return status;
}

static nock_status put_summary(const description *job, nock_builder *record,
                               const nock_field *field, summary *column, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = job->ctx;
    text type = text_growing(ctx);
    int64_t distinct = 0;

    type_write(&type, field->type);
    TRY(text_status(&type, err));
    TRY(census_distinct(&column->values, &distinct, err));
    TRY(record_put_text(record, COLUMN, field->name, err));
    TRY(record_put_text(record, TYPE, type.data, err));
    TRY(record_put_count(record, ROWS, job->rows, err));
    TRY(record_put_count(record, NULLS, column->nulls, err));
    TRY(record_put_count(record, DISTINCT, min_int64(distinct, job->rows - column->nulls), err));
    TRY(nock_builder_append_bool(nock_builder_child(record, EXACT), !column->values.is_approximate,
                                 err));
    TRY(put_aggregate(ctx, record, MIN, 2, column->extremes, err));
    TRY(put_aggregate(ctx, record, MEAN, 1, column->mean, err));
    TRY(put_bins(ctx, nock_builder_child(record, BINS), column, err));
    TRY(put_commonest(ctx, nock_builder_child(record, COMMONEST), column, err));
    TRY(nock_builder_append_nested(record, err));
done:
    text_clear(&type);
    return status;
}

static nock_status start_result(nock_context *ctx, nock_builder **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *string = nock_type_simple(NOCK_TYPE_STRING);
    const nock_type *count = nock_type_simple(NOCK_TYPE_INT64);
    nock_type *entry = NULL;
    nock_field *item = NULL;
    nock_type *list = NULL;

    TRY(record_type(ctx, (record_field[]){{"value", string}, {"count", count}}, 2, &entry, err));
    TRY(nock_field_create(ctx, "item", entry, true, NULL, &item, err));
    TRY(nock_type_list(ctx, NOCK_TYPE_LIST, item, &list, err));
    const record_field fields[FIELD_COUNT] = {
        [COLUMN] = {"column", string},
        [TYPE] = {"type", string},
        [ROWS] = {"rows", count},
        [NULLS] = {"nulls", count},
        [DISTINCT] = {"distinct", count},
        [EXACT] = {"exact", nock_type_simple(NOCK_TYPE_BOOL)},
        [MIN] = {"min", string},
        [MAX] = {"max", string},
        [MEAN] = {"mean", nock_type_simple(NOCK_TYPE_FLOAT64)},
        [BINS] = {"bins", list},
        [COMMONEST] = {"commonest", list},
    };
    TRY(record_builder(ctx, fields, FIELD_COUNT, out, err));
done:
    nock_type_release(list);
    nock_field_release(item);
    nock_type_release(entry);
    return status;
}

static nock_status read_source(description *job, nock_reader *source, int64_t count,
                               nock_error *err)
{
    for (;;) {
        nock_batch_release(MOVE(job->batch));
        CHECK(nock_reader_next(source, &job->batch, err));
        if (!job->batch)
            return NOCK_OK;
        const nock_datum *rows = nock_batch_datum(job->batch);
        if (__builtin_add_overflow(job->rows, rows->length, &job->rows))
            return ERROR(NOCK_ERROR_OVERFLOW, "the number of rows does not fit in int64");
        CHECK(pool_run(job->ctx, count, nock_datum_byte_size(rows), add_column, job, err));
    }
}

nock_status nock_reader_describe(nock_context *ctx, nock_reader *source, nock_batch **out,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *columns = nock_reader_schema(source)->type;
    description job = {ctx};
    nock_builder *records = NULL;
    *out = NULL;

    CHECK(ALLOCATE(job.columns, columns->field_count));
    for (int64_t i = 0; i < columns->field_count; i++)
        TRY(start_summary(ctx, type_child(columns, i), &job.columns[i], err));
    TRY(read_source(&job, source, columns->field_count, err));

    TRY(start_result(ctx, &records, err));
    for (int64_t i = 0; i < columns->field_count; i++)
        TRY(put_summary(&job, records, columns->fields[i], &job.columns[i], err));
    TRY(record_finish(ctx, records, NULL, out, err));
done:
    for (int64_t i = 0; i < columns->field_count; i++)
        clear_summary(&job.columns[i]);
    memory_free(job.columns);
    nock_batch_release(job.batch);
    nock_builder_release(records);
    return status;
}
