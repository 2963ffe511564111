/* Which minima and maxima can be trusted, and what they are as Arrow values. */
#include <math.h>

#include <nock/builder.h>

#include "core/span.h"
#include "core/statistics/statistics.h"
#include "parquet/read/convert.h"

static bool is_bytes(const parquet_leaf *leaf)
{
    return leaf->physical >= PARQUET_BYTE_ARRAY;
}

/* Whether the leaf's annotation is understood, and gives its values an order. */
static bool has_type_order(const nock_parquet_file *file, const parquet_leaf *leaf)
{
    switch (leaf->logical.kind) {
    case PARQUET_LOGICAL_NONE:
        return !leaf->element->logical_type.kind && !leaf->element->has_converted_type &&
               leaf->physical != PARQUET_INT96;
    case PARQUET_LOGICAL_DECIMAL:
        /* Before it joined Arrow, this writer compared the bytes of decimals as signed. */
        return !is_bytes(leaf) || !parquet_written_by(file, "parquet-cpp version");
    case PARQUET_LOGICAL_INTERVAL:
    case PARQUET_LOGICAL_UNKNOWN:
    case PARQUET_LOGICAL_GEOMETRY:
    case PARQUET_LOGICAL_GEOGRAPHY:
        return false;
    default:
        return true;
    }
}

bool parquet_leaf_is_ordered(const nock_parquet_file *file, int64_t leaf)
{
    if (file->metadata.column_orders.count != file->leaf_count)
        return false;
    switch (file->metadata.column_orders.items[leaf].kind) {
    case PARQUET_TYPE_ORDER:
        return has_type_order(file, &file->leaves[leaf]);
    case PARQUET_IEEE_754_TOTAL_ORDER:
        return file->leaves[leaf].type->family == NOCK_FAMILY_FLOAT;
    case PARQUET_INT96_TIMESTAMP_ORDER:
        return file->leaves[leaf].physical == PARQUET_INT96;
    default:
        return false;
    }
}

/* 1 for what is not a float. */
static double as_float(const parquet_leaf *leaf, thrift_bytes value)
{
    int64_t word;
    if (!value.data || leaf->type->family != NOCK_FAMILY_FLOAT || value.size != leaf->type->width)
        return 1;
    memcpy(&word, value.data, value.size);
    nock_span span = {.values = &word, .width = leaf->type->width};
    return nock_span_float(&span, 0);
}

void parquet_chunk_bounds(const nock_parquet_file *file, int64_t row_group, int64_t leaf,
                          thrift_bytes bounds[2])
{
    const parquet_statistics *stored =
        &parquet_chunk_at(file, row_group, leaf)->meta_data.statistics;
    const parquet_leaf *column = &file->leaves[leaf];

    bounds[0] = bounds[1] = (thrift_bytes){0};
    if ((stored->min_value.data || stored->max_value.data) && parquet_leaf_is_ordered(file, leaf)) {
        bounds[0] = stored->min_value;
        bounds[1] = stored->max_value;
    } else if (!is_bytes(column) && column->type->family != NOCK_FAMILY_UNSIGNED &&
               has_type_order(file, column)) {
        bounds[0] = stored->min;
        bounds[1] = stored->max;
    }
    /* A writer that let a NaN into one bound has compared wrongly for the other too. */
    if (isnan(as_float(column, bounds[0])) || isnan(as_float(column, bounds[1])))
        bounds[0] = bounds[1] = (thrift_bytes){0};
}

/* Points `value` at the Arrow form of its bytes, unless they have none. */
static bool to_arrow(const parquet_leaf *leaf, thrift_bytes *value, uint8_t storage[32])
{
    const nock_type *type = leaf->type;
    if (!value->data || type->family == NOCK_FAMILY_NULL)
        return false;
    if (leaf->physical == PARQUET_BOOLEAN)
        return value->size == 1 && value->data[0] <= 1;
    if (type->layout != NOCK_LAYOUT_FIXED)
        return type->family != NOCK_FAMILY_STRING ||
               simd()->utf8_check(value->data, value->size) != UTF8_INVALID;
    if (leaf->physical != PARQUET_BYTE_ARRAY && value->size != leaf->physical_width)
        return false;
    if (!parquet_needs_conversion(leaf))
        return true;
    if (parquet_to_arrow(leaf, value->data, value->size, 1, storage, NULL) != NOCK_OK)
        return false;
    *value = (thrift_bytes){storage, type->width};
    return true;
}

nock_status parquet_bounds_decode(nock_context *ctx, const parquet_leaf *leaf,
                                  const thrift_bytes *values, int64_t count, nock_array **out,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    *out = NULL;

    TRY(nock_builder_create(ctx, leaf->type, &builder, err));
    for (int64_t i = 0; i < count; i++) {
        _Alignas(8) uint8_t storage[32];
        thrift_bytes value = values[i];
        if (!to_arrow(leaf, &value, storage))
            TRY(nock_builder_append_null(builder, err));
        else if (leaf->physical == PARQUET_BOOLEAN)
            TRY(nock_builder_append_bool(builder, value.data[0], err));
        else
            TRY(nock_builder_append_bytes(builder, value.data, value.size, err));
    }
    TRY(nock_builder_finish(builder, out, err));
done:
    nock_builder_release(builder);
    return status;
}

/* Bytes may have been cut short, and a zero may have the other sign. */
static bool is_exact(const parquet_leaf *leaf, const parquet_statistics *stored, thrift_bytes bound,
                     int side)
{
    bool is_stated = side ? stored->has_is_max_value_exact : stored->has_is_min_value_exact;
    if (as_float(leaf, bound) == 0)
        return false;
    if (is_stated)
        return side ? stored->is_max_value_exact : stored->is_min_value_exact;
    return !type_is_bytes(leaf->type);
}

static nock_status add_bound(nock_statistics *statistics, const parquet_leaf *leaf,
                             thrift_bytes bound, int side, bool exact, nock_error *err)
{
    nock_statistic statistic = side ? NOCK_STATISTIC_MAX_VALUE : NOCK_STATISTIC_MIN_VALUE;
    const char *name = nock_statistic_standard_name(statistic, exact);
    _Alignas(8) uint8_t storage[32];
    nock_scalar *value;

    if (!to_arrow(leaf, &bound, storage))
        return NOCK_OK;
    if (leaf->physical != PARQUET_BOOLEAN)
        return statistics_add_bytes(statistics, 0, statistic, exact, leaf->type, bound.data,
                                    bound.size, err);
    CHECK(nock_scalar_from_bool(memory_context(statistics), bound.data[0], &value, err));
    nock_status status = statistics_add(statistics, 0, name, (int64_t)strlen(name), value, err);
    nock_scalar_release(value);
    return status;
}

nock_status parquet_statistics_attach(const nock_parquet_file *file, int64_t row_group,
                                      int64_t leaf, nock_array *array, nock_error *err)
{
    nock_status status = NOCK_OK;
    const parquet_column_metadata *chunk = &parquet_chunk_at(file, row_group, leaf)->meta_data;
    const parquet_statistics *stored = &chunk->statistics;
    bool is_whole = array->datum.length == chunk->num_values;
    nock_statistics *statistics = NULL;
    thrift_bytes bounds[2];

    if (!chunk->has_statistics)
        return NOCK_OK;
    nock_span rows = nock_array_span(array);
    int64_t nulls = span_logical_null_count(&rows);
    TRY(statistics_new(file->ctx, &statistics, err));
    TRY(statistics_add_count(statistics, 0, NOCK_STATISTIC_NULL_COUNT, nulls, err));
    if (is_whole && stored->has_distinct_count && stored->distinct_count >= 0) {
        /* Writers give an estimate here as readily as a count. */
        double distinct = (double)stored->distinct_count;
        TRY(statistics_add_bytes(statistics, 0, NOCK_STATISTIC_DISTINCT_COUNT, false,
                                 nock_type_simple(NOCK_TYPE_FLOAT64), &distinct, sizeof distinct,
                                 err));
    }

    parquet_chunk_bounds(file, row_group, leaf, bounds);
    for (int side = 0; side < 2 && nulls < rows.length; side++) {
        bool exact = is_whole && is_exact(&file->leaves[leaf], stored, bounds[side], side);
        TRY(add_bound(statistics, &file->leaves[leaf], bounds[side], side, exact, err));
    }
    TRY(statistics_seal(statistics, err));
    array->statistics = MOVE(statistics);
done:
    nock_statistics_release(statistics);
    return status;
}
