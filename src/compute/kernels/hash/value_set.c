/* Building a set of values for rows that may be of another type. */
#include "compute/kernels/hash/value_set.h"

#include "compute/cast_to.h"
#include "compute/function.h"
#include "core/compare/options.h"

#define STEP_ROWS 4096

static void clear_set(void *self)
{
    value_set *set = self;
    object_release(set->groups);
    vector_clear(&set->positions);
    nock_array_release(set->few);
    memory_free(set->filter.bits);
}

/* `first` is the position of row 0 in the whole list. */
static nock_status add_rows(value_set *set, const nock_span *rows, int64_t first, nock_error *err)
{
    uint32_t ids[STEP_ROWS];
    CHECK(grouper_add(set->groups, rows, ids, err));
    CHECK(vector_reserve(memory_context(set), &set->positions, rows->length, sizeof(int32_t), err));
    for (int64_t row = 0; row < rows->length; row++) {
        if (ids[row] == set->positions.count)
            ((int32_t *)set->positions.items)[set->positions.count++] = (int32_t)(first + row);
    }
    set->has_null |= span_logical_null_count(rows) > 0;
    return NOCK_OK;
}

/* Finds the values that do not fit by halving. Text that does not parse stays an error. */
static nock_status add_cast_rows(value_set *set, const nock_binding *cast, const nock_span *rows,
                                 int64_t first, nock_error *err)
{
    nock_array *values;
    nock_status status = binding_call_span(memory_context(set), cast, rows, &values, err);
    if (status == NOCK_OK) {
        nock_span fitted = nock_array_span(values);
        status = add_rows(set, &fitted, first, err);
        nock_array_release(values);
        return status;
    }
    if ((status != NOCK_ERROR_INVALID && status != NOCK_ERROR_OVERFLOW) ||
        type_is_bytes(rows->type))
        return status;
    if (rows->length == 1)
        return NOCK_OK;
    nock_span front = nock_span_slice(rows, 0, rows->length / 2);
    nock_span back = nock_span_slice(rows, front.length, rows->length - front.length);
    CHECK(add_cast_rows(set, cast, &front, first, err));
    return add_cast_rows(set, cast, &back, first + front.length, err);
}

/* Where one side is all null, only the list's first null can match. */
static nock_status add_first_null(value_set *set, const nock_array *values, const nock_type *type,
                                  nock_error *err)
{
    for (int64_t row = 0; row < values->datum.length; row++) {
        nock_span value = nock_array_span(values);
        nock_array *null;
        if (nock_span_resolve(&value, &(int64_t){row}))
            continue;
        CHECK(nock_array_nulls(memory_context(set), type, 1, &null, err));
        value = nock_array_span(null);
        nock_status status = add_rows(set, &value, row, err);
        nock_array_release(null);
        return status;
    }
    return NOCK_OK;
}

static const nock_type *storage_of(const nock_type *type)
{
    return type->storage ? type->storage : type;
}

static bool needs_no_cast(const nock_type *values, const nock_type *type)
{
    if (values->storage && type->storage)
        return types_match_but_for_layout(values, type);
    return (type_is_bytes(values) && type_is_bytes(type)) ||
           types_match_but_for_layout(storage_of(values), storage_of(type));
}

static nock_status bind_cast(nock_context *ctx, nock_type *from, const nock_type *to,
                             nock_binding **out, nock_error *err)
{
    bool are_timestamps = from->family == NOCK_FAMILY_TIMESTAMP && to->family == from->family;

    /* Anything has a text, but 1 is not "1"; and a time in no zone is no instant. */
    if (type_is_bytes(to) || (are_timestamps && !from->timezone != !to->timezone))
        return ERROR(NOCK_ERROR_TYPE, "their values cannot be compared");
    return cast_bind(ctx, from, to, out, err);
}

static nock_status add_values(value_set *set, const nock_array *values, const nock_type *type,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(set);
    nock_type *given = values->datum.type;
    int64_t length = values->datum.length;
    nock_binding *cast = NULL;

    if (given->id == NOCK_TYPE_NULL || type->id == NOCK_TYPE_NULL) {
        CHECK(grouper_create(ctx, &type, 1, &set->groups, err));
        return add_first_null(set, values, type, err);
    }
    if (!needs_no_cast(given, type))
        TRY(bind_cast(ctx, given, type, &cast, err));
    else if (!nock_type_equals(storage_of(given), storage_of(type), false))
        type = type_is_bytes(type) ? nock_type_simple(NOCK_TYPE_LARGE_BINARY) : given;
    else if (type->field_count > 0)
        type = given;

    TRY(grouper_create(ctx, &type, 1, &set->groups, err));
    for (int64_t start = 0; start < length; start += STEP_ROWS) {
        nock_span rows = span_of_rows(values, start, min_int64(length - start, STEP_ROWS));
        TRY(cast ? add_cast_rows(set, cast, &rows, start, err) : add_rows(set, &rows, start, err));
    }
done:
    nock_binding_release(cast);
    return status;
}

nock_status value_set_create(nock_context *ctx, const nock_array *values, const nock_type *type,
                             value_set **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_chunked *keys = NULL;
    *out = NULL;
    if (values->datum.length > INT32_MAX)
        return ERROR(NOCK_ERROR_LIMIT, "a value_set holds at most %d values", INT32_MAX);
    value_set *set = object_create(ctx, sizeof *set, clear_set, err);
    if (!set)
        return NOCK_ERROR_MEMORY;

    TRY(add_values(set, values, type, err));
    if (grouper_count(set->groups) <= FEW_VALUES && type->field_count == 0) {
        TRY(grouper_keys(set->groups, 0, &keys, err));
        set->few = keys->count == 1 ? nock_array_retain(keys->chunks[0]) : NULL;
    }
    *out = MOVE(set);
done:
    if (status != NOCK_OK && status != NOCK_ERROR_MEMORY)
        error_prefix(err, "a value_set of %s, for rows of %s: ", TYPE_NAME(values->datum.type),
                     TYPE_NAME(type));
    nock_chunked_release(keys);
    object_release(set);
    return status;
}
