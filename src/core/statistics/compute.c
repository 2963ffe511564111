/* Measuring a column: a tally for it, and one for each child if those are wanted too. */
#include <math.h>

#include "base/bitmap.h"
#include "base/context.h"
#include "base/options.h"
#include "base/pool.h"
#include "core/statistics/distinct.h"
#include "core/statistics/statistics.h"

typedef struct compute_options {
    int distinct;
    bool nested;
} compute_options;

static const char *const distinct_names[] = {"exact", "approximate", "none", NULL};

static const nock_option declared[] = {
    {"distinct", NOCK_OPTION_CHOICE, offsetof(compute_options, distinct), "exact",
     "How to count distinct values", distinct_names},
    {"nested", NOCK_OPTION_BOOL, offsetof(compute_options, nested), "false",
     "Also measure the children of nested columns"},
    {0},
};

typedef struct value_place {
    nock_span span;
    int64_t row;
} value_place;

/* The tallies of a column and its children lie side by side, in the order of their numbers. */
typedef struct tally {
    nock_context *ctx;
    const nock_type *type; /* of the decoded values */
    int64_t size;          /* the tallies from here to the end of its children */
    int64_t rows;
    int64_t nulls;
    __int128 bytes;
    int64_t widest;
    bool has_extremes;
    uint64_t numbers[2];     /* the least and the greatest, side by side, of a C number type */
    value_place extremes[2]; /* of any other type */
    distinct_counter distinct;
} tally;

static bool has_order(const nock_type *type)
{
    return type->layout == NOCK_LAYOUT_BITS ||
           (layout_has_bytes(type->layout) &&
            (type->family != NOCK_FAMILY_INTERVAL || type->storage_id == NOCK_TYPE_MONTH_INTERVAL));
}

static bool is_ordered_value(const nock_span *span, int64_t row)
{
    return nock_span_is_valid(span, row) &&
           (span->family != NOCK_FAMILY_FLOAT || !isnan(nock_span_float(span, row)));
}

static void widen_numbers(tally *sums, const nock_span *span, int64_t start, int64_t count)
{
    const uint8_t *values = span->values;
    int32_t width = span->width;
    for (int64_t row = start; row < start + count && !sums->has_extremes; row++) {
        memcpy(sums->numbers, values + row * width, (size_t)width);
        memcpy((uint8_t *)sums->numbers + width, values + row * width, (size_t)width);
        sums->has_extremes = is_ordered_value(span, row);
    }
    if (sums->has_extremes)
        simd()->min_max[sums->type->number](
            values + start * width, bits_skip(span_validity(span), start), count, sums->numbers);
}

static void widen_extremes(tally *sums, const nock_span *span, int64_t start, int64_t count)
{
    value_place *least = &sums->extremes[0], *greatest = &sums->extremes[1];
    for (int64_t row = start; row < start + count; row++) {
        if (!is_ordered_value(span, row))
            continue;
        if (!sums->has_extremes)
            *least = *greatest = (value_place){*span, row};
        else if (rows_order(span, row, &least->span, least->row) < 0)
            *least = (value_place){*span, row};
        else if (rows_order(span, row, &greatest->span, greatest->row) > 0)
            *greatest = (value_place){*span, row};
        sums->has_extremes = true;
    }
}

/* The figures that do not change when a value comes again, for rows that are not encoded. */
static nock_status see_values(tally *sums, const nock_span *span, int64_t start, int64_t count,
                              nock_error *err)
{
    if (sums->type->number != NUMBER_NONE)
        widen_numbers(sums, span, start, count);
    else if (has_order(sums->type))
        widen_extremes(sums, span, start, count);
    return distinct_add(sums->ctx, &sums->distinct, span, start, count, err);
}

static void add_width(tally *sums, const nock_span *span, int64_t row, int64_t repeats)
{
    int64_t size = 0;
    if (layout_has_bytes(span->layout))
        nock_span_bytes(span, row, &size);
    sums->bytes += (__int128)size * repeats;
    sums->widest = max_int64(sums->widest, size);
}

static nock_status measure_plain(tally *sums, const nock_span *span, nock_error *err)
{
    int64_t nulls = span_null_count(span);
    sums->nulls = size_add(sums->nulls, nulls);
    if (nulls == span->length)
        return NOCK_OK;

    bool varies = span->layout == NOCK_LAYOUT_BINARY || span->layout == NOCK_LAYOUT_VIEW;
    if (!varies)
        add_width(sums, span, 0, span->length - nulls);
    for (int64_t row = 0; varies && row < span->length; row++) {
        if (nock_span_is_valid(span, row))
            add_width(sums, span, row, 1);
    }

    int64_t length = row_repeats(span, 0, span->length) == span->length ? 1 : span->length;
    for (int64_t start = 0; start < length; start += TASK_ROWS) {
        CHECK(context_check_cancelled(sums->ctx, err));
        CHECK(see_values(sums, span, start, min_int64(TASK_ROWS, length - start), err));
    }
    return NOCK_OK;
}

/* Rows whose values lie elsewhere. An entry of a dictionary that many rows use is seen once. */
static nock_status measure_indirect(tally *sums, const nock_span *span, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = sums->ctx;
    bool *seen = NULL;

    if (span->layout == NOCK_LAYOUT_DICTIONARY && nock_span_child(span, 0).length < span->length)
        TRY(ALLOCATE(seen, nock_span_child(span, 0).length));
    for (int64_t row = 0, repeats; row < span->length; row += repeats) {
        value_place value = {*span, row};
        repeats = row_repeats(span, row, span->length);
        if (row % TASK_ROWS == 0)
            TRY(context_check_cancelled(ctx, err));
        if (!row_decode(&value.span, &value.row, &equal_keys)) {
            sums->nulls = size_add(sums->nulls, repeats);
            continue;
        }
        add_width(sums, &value.span, value.row, repeats);
        if (seen && seen[nock_span_integer(span, row)])
            continue;
        if (seen)
            seen[nock_span_integer(span, row)] = true;
        TRY(see_values(sums, &value.span, value.row, 1, err));
    }
done:
    memory_free(seen);
    return status;
}

static nock_status measure(tally *sums, const nock_span *span, nock_error *err);

/* The rows of child `field` that a row refers to. */
static row_range rows_below(const nock_span *span, int64_t row, int64_t field)
{
    row_range below = {row, 1};
    if (layout_is_union(span->layout))
        below =
            (row_range){span_union_child_row(span, row), nock_span_union_field(span, row) == field};
    else if (!nock_span_is_valid(span, row))
        below.length = 0;
    else if (span->layout != NOCK_LAYOUT_STRUCT)
        below.start = nock_span_list(span, row, &below.length);
    return below;
}

static nock_status measure_range(tally *sums, const nock_span *span, row_range range,
                                 nock_error *err)
{
    nock_span rows = nock_span_slice(span, range.start, range.length);
    return range.length > 0 ? measure(sums, &rows, err) : NOCK_OK;
}

static nock_status measure_child(tally *sums, const nock_span *span, int64_t field, nock_error *err)
{
    nock_span child = nock_span_child(span, field);
    row_range gathered = {0, 0};
    if (!span->validity && span->layout != NOCK_LAYOUT_LIST_VIEW && !layout_is_union(span->layout))
        return measure_range(sums, &child, span_child_range(span, field), err);

    for (int64_t row = 0; row < span->length; row++) {
        row_range below = rows_below(span, row, field);
        if (below.length > 0 && below.start != gathered.start + gathered.length) {
            CHECK(measure_range(sums, &child, gathered, err));
            gathered = (row_range){below.start, 0};
        }
        gathered.length += below.length;
    }
    return measure_range(sums, &child, gathered, err);
}

static nock_status measure(tally *sums, const nock_span *span, nock_error *err)
{
    bool is_indirect = layout_is_encoded(span->layout) || layout_is_union(span->layout);
    sums->rows = size_add(sums->rows, span->length);
    CHECK(is_indirect ? measure_indirect(sums, span, err) : measure_plain(sums, span, err));

    int64_t field = 0;
    for (tally *child = sums + 1; child < sums + sums->size; child += child->size)
        CHECK(measure_child(child, span, field++, err));
    return NOCK_OK;
}

static void start_tally(nock_context *ctx, tally *sums, const nock_type *type,
                        const compute_options *options)
{
    *sums = (tally){.ctx = ctx,
                    .type = type_decoded(type),
                    .size = 1,
                    .distinct.method = (distinct_method)options->distinct};
    for (int64_t field = 0; options->nested && field < numbered_children(type); field++) {
        tally *child = sums + sums->size;
        start_tally(ctx, child, type_child(type, field), options);
        sums->size += child->size;
    }
}

static nock_status report_extreme(nock_statistics *out, int64_t column, const tally *sums,
                                  int which, nock_error *err)
{
    nock_statistic statistic = which == 0 ? NOCK_STATISTIC_MIN_VALUE : NOCK_STATISTIC_MAX_VALUE;
    const value_place *place = &sums->extremes[which];
    int64_t size = sums->type->width;
    const void *bytes = (const uint8_t *)sums->numbers + (size <= 8 ? which * size : 0);

    if (sums->type->layout == NOCK_LAYOUT_BITS) {
        const char *name = nock_statistic_standard_name(statistic, true);
        nock_scalar *value;
        CHECK(nock_scalar_from_array(sums->ctx, place->span.array,
                                     place->span.offset - place->span.array->offset + place->row,
                                     &value, err));
        nock_status status = statistics_add(out, column, name, (int64_t)strlen(name), value, err);
        nock_scalar_release(value);
        return status;
    }
    if (sums->type->number == NUMBER_NONE)
        bytes = nock_span_bytes(&place->span, place->row, &size);
    return statistics_add_bytes(out, column, statistic, true, sums->type, bytes, size, err);
}

static nock_status report(nock_statistics *out, int64_t column, const tally *sums, nock_error *err)
{
    const nock_type *float64 = nock_type_simple(NOCK_TYPE_FLOAT64);
    double values = (double)(sums->rows - sums->nulls);
    if (sums->rows == INT64_MAX)
        return ERROR(NOCK_ERROR_OVERFLOW, "column %" PRId64 " has too many rows to count", column);

    CHECK(statistics_add_count(out, column, NOCK_STATISTIC_NULL_COUNT, sums->nulls, err));
    if (sums->distinct.method == DISTINCT_EXACT)
        CHECK(statistics_add_count(out, column, NOCK_STATISTIC_DISTINCT_COUNT,
                                   sums->distinct.keys.count, err));
    if (sums->distinct.method == DISTINCT_APPROXIMATE) {
        double estimate = fmin(round(distinct_estimate(&sums->distinct)), values);
        CHECK(statistics_add_bytes(out, column, NOCK_STATISTIC_DISTINCT_COUNT, false, float64,
                                   &estimate, sizeof estimate, err));
    }
    for (int which = 0; which < 2 && sums->has_extremes; which++)
        CHECK(report_extreme(out, column, sums, which, err));
    if (values == 0 || !layout_has_bytes(sums->type->layout))
        return NOCK_OK;

    double average = (double)sums->bytes / values;
    CHECK(statistics_add_bytes(out, column, NOCK_STATISTIC_AVERAGE_BYTE_WIDTH, true, float64,
                               &average, sizeof average, err));
    return statistics_add_count(out, column, NOCK_STATISTIC_MAX_BYTE_WIDTH, sums->widest, err);
}

static nock_status compute_column(nock_context *ctx, const nock_datum *column, int64_t number,
                                  const compute_options *options, nock_statistics *out,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t count = options->nested ? numbered_columns(column->type) : 1;
    tally *tallies;

    CHECK(ALLOCATE(tallies, count));
    start_tally(ctx, tallies, column->type, options);
    for (int64_t chunk = 0; chunk < datum_chunk_count(column); chunk++) {
        nock_span span = nock_array_span(datum_chunk(column, chunk));
        TRY(measure(tallies, &span, err));
    }
    for (int64_t index = 0; index < count; index++)
        TRY(report(out, number + index, &tallies[index], err));
done:
    for (int64_t index = 0; index < count; index++)
        distinct_clear(&tallies[index].distinct);
    memory_free(tallies);
    return status;
}

nock_status nock_statistics_compute(nock_context *ctx, const nock_datum *datum,
                                    const nock_options *options, nock_statistics **out,
                                    nock_error *err)
{
    nock_status status = NOCK_OK;
    bool is_table = datum_schema(datum) != NULL;
    nock_statistics *statistics = NULL;
    compute_options read = {0};
    int64_t number = 0;
    *out = NULL;

    TRY(options_read(options, declared, "statistics", &read, err));
    TRY(statistics_new(ctx, &statistics, err));
    TRY(statistics_add_count(statistics, is_table ? NOCK_STATISTICS_WHOLE : 0,
                             NOCK_STATISTIC_ROW_COUNT, datum->length, err));
    for (int64_t index = 0; index < (is_table ? datum->type->field_count : 1); index++) {
        const nock_datum *column = is_table ? datum_column(datum, index) : datum;
        TRY(compute_column(ctx, column, number, &read, statistics, err));
        number += numbered_columns(column->type);
    }
    *out = MOVE(statistics);
done:
    nock_statistics_release(statistics);
    return status;
}
