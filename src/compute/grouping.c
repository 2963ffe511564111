/* Making a grouping, checking what it is given, and merging two. */
#include "compute/grouping.h"

#include <stdio.h>

#include "base/vector.h"
#include "compute/gather.h"

/* A scalar is written out for at most this many rows, which int16 run ends reach, and bytes. */
#define REPEAT_ROWS 16384
#define REPEAT_BYTES (1 << 20)

nock_status nock_grouping_bind(nock_context *ctx, const char *name, nock_type *const *types,
                               int64_t count, const nock_options *options, nock_binding **out,
                               nock_error *err)
{
    char full_name[256];
    const nock_entry *entry;
    nock_type *arguments[MOST_AGGREGATE_COLUMNS + 1];
    bool has_prefix = strncmp(name, GROUPED_PREFIX, strlen(GROUPED_PREFIX)) == 0;
    *out = NULL;
    (void)snprintf(full_name, sizeof full_name, "%s%s", has_prefix ? "" : GROUPED_PREFIX, name);

    if (!registry_lookup(NOCK_ENTRY_FUNCTION, full_name) &&
        registry_lookup(NOCK_ENTRY_FUNCTION, name))
        return ERROR(NOCK_ERROR_ARGUMENT, "%s cannot be computed by group", name);
    CHECK(nock_registry_find(NOCK_ENTRY_FUNCTION, full_name, &entry, err));
    if (nock_function_get_kind(entry) != NOCK_FUNCTION_GROUPED)
        return ERROR(NOCK_ERROR_ARGUMENT, "%s cannot be computed by group", name);
    int64_t columns = nock_function_arity(entry) - 1;
    if (count != columns)
        return ERROR(NOCK_ERROR_ARGUMENT, "%s takes %" PRId64 " column%s, not %" PRId64, name,
                     columns, columns == 1 ? "" : "s", count);

    for (int64_t i = 0; i < count; i++)
        arguments[i] = types[i];
    arguments[count] = nock_type_simple(NOCK_TYPE_UINT32);
    return nock_function_bind(ctx, full_name, arguments, count + 1, options, out, err);
}

static void clear_grouping(void *self)
{
    nock_grouping *grouping = self;
    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        const nock_binding *binding = grouping->aggregates[i].binding;
        states_clear(&grouping->aggregates[i]);
        nock_binding_release((nock_binding *)binding);
    }
    for (int64_t i = 0; i < grouping->key_count; i++) {
        nock_type_release(grouping->keys[i].type);
        nock_array_release(grouping->keys[i].dictionary);
    }
    object_release(grouping->grouper);
    many_keys_clear(&grouping->listed);
    grouping_drop_waiting(grouping);
    memory_free(grouping->aggregates);
    memory_free(grouping->keys);
}

static nock_status check_parts(nock_type *const *key_types, int64_t key_count,
                               nock_binding *const *aggregates, int64_t aggregate_count,
                               nock_error *err)
{
    if (key_count < 0 || aggregate_count < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "a count of keys or aggregates cannot be negative");
    for (int64_t i = 0; i < key_count; i++) {
        if (!key_types[i])
            return ERROR(NOCK_ERROR_ARGUMENT, "the type of key %" PRId64 " is NULL", i);
    }
    for (int64_t i = 0; i < aggregate_count; i++) {
        if (!aggregates[i] || !binding_is_grouped(aggregates[i]))
            return ERROR(NOCK_ERROR_ARGUMENT,
                         "aggregate %" PRId64
                         " is not a grouped function; bind it with nock_grouping_bind",
                         i);
    }
    return NOCK_OK;
}

nock_status nock_grouping_create(nock_context *ctx, nock_type *const *key_types, int64_t key_count,
                                 nock_binding *const *aggregates, int64_t aggregate_count,
                                 nock_grouping **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    *out = NULL;
    CHECK(check_parts(key_types, key_count, aggregates, aggregate_count, err));
    nock_grouping *grouping = object_create(ctx, sizeof *grouping, clear_grouping, err);
    if (!grouping)
        return NOCK_ERROR_MEMORY;

    grouping->ctx = memory_context(grouping);
    TRY(ALLOCATE(grouping->keys, key_count));
    TRY(ALLOCATE(grouping->aggregates, aggregate_count));
    grouping->key_count = key_count;
    grouping->aggregate_count = aggregate_count;
    grouping->column_count = key_count;
    for (int64_t i = 0; i < key_count; i++)
        grouping->keys[i].type = nock_type_retain(key_types[i]);
    for (int64_t i = 0; i < aggregate_count; i++) {
        states_start(&grouping->aggregates[i], grouping->ctx, nock_binding_retain(aggregates[i]),
                     key_count == 0);
        grouping->column_count += binding_columns(aggregates[i]);
    }
    if (key_count > 0)
        TRY(grouping_start_grouper(grouping, err));
    *out = MOVE(grouping);
done:
    nock_grouping_release(grouping);
    return status;
}

void nock_grouping_release(nock_grouping *grouping)
{
    object_release(grouping);
}

static nock_status check_columns(const nock_grouping *grouping, nock_datum *const *columns,
                                 int64_t length, nock_error *err)
{
    int64_t next = grouping->key_count; /* `columns` may be NULL if there are none */
    if (length < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "a length cannot be negative");
    for (int64_t i = 0; i < grouping->key_count; i++) {
        const nock_type *type = grouping->keys[i].type;
        if (!columns[i] || !nock_type_equals(columns[i]->type, type, false))
            return ERROR(NOCK_ERROR_TYPE, "key %" PRId64 " must be %s, not %s", i, TYPE_NAME(type),
                         columns[i] ? TYPE_NAME(columns[i]->type) : "NULL");
    }
    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        const nock_binding *binding = grouping->aggregates[i].binding;
        for (int64_t k = 0; k < binding_columns(binding); k++)
            CHECK(expect_bound_type(binding, k, columns[next++], err));
    }
    for (int64_t i = 0; i < grouping->column_count; i++) {
        if (datum_schema(columns[i]))
            return ERROR(NOCK_ERROR_TYPE,
                         "column %" PRId64 " of a grouping cannot be a whole batch or table", i);
        if (columns[i]->kind != NOCK_DATUM_SCALAR && columns[i]->length != length)
            return ERROR(NOCK_ERROR_INVALID,
                         "column %" PRId64 " of the grouping has %" PRId64 " rows, not %" PRId64, i,
                         columns[i]->length, length);
    }
    return NOCK_OK;
}

/* A scalar as a column of `length` rows, whose chunks are all one array. */
static nock_status repeat_scalar(nock_context *ctx, const nock_datum *scalar, int64_t length,
                                 nock_chunked **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_span value = nock_array_span(datum_chunk(scalar, 0));
    int64_t rows =
        min_int64(min_int64(length, REPEAT_ROWS), REPEAT_BYTES / (span_byte_size(&value) + 1) + 1);
    int64_t count = divide_up(length, rows);
    int64_t *zeros = NULL;
    nock_array *whole = NULL;
    nock_array *last = NULL;
    nock_array **chunks = NULL;

    TRY(ALLOCATE(zeros, rows));
    TRY(ALLOCATE(chunks, count));
    TRY(gather(ctx, &value, (row_list){zeros, rows}, &whole, err));
    TRY(nock_array_slice(ctx, whole, 0, length - (count - 1) * rows, &last, err));
    for (int64_t i = 0; i < count; i++)
        chunks[i] = i + 1 < count ? whole : last;
    TRY(nock_chunked_create(ctx, scalar->type, chunks, count, out, err));
done:
    memory_free(chunks);
    nock_array_release(last);
    nock_array_release(whole);
    memory_free(zeros);
    return status;
}

static void keep_first_dictionary(grouping_key *key, const nock_datum *column)
{
    for (int64_t i = 0; !key->dictionary && i < datum_chunk_count(column); i++) {
        const nock_array *chunk = datum_chunk(column, i);
        while (chunk->datum.type->layout == NOCK_LAYOUT_RUN_END)
            chunk = chunk->children[1];
        if (chunk->datum.type->layout != NOCK_LAYOUT_DICTIONARY)
            return;
        if (chunk->datum.length > 0)
            key->dictionary = nock_array_retain(chunk->children[0]);
    }
}

static nock_status feed_one_group(nock_grouping *grouping, nock_datum *const *columns,
                                  int64_t length, nock_error *err)
{
    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        CHECK(states_consume_columns(&grouping->aggregates[i], columns, length, err));
        columns += binding_columns(grouping->aggregates[i].binding);
    }
    return NOCK_OK;
}

static nock_status consume(nock_grouping *grouping, nock_datum *const *given, int64_t length,
                           nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    nock_datum **columns = NULL;

    TRY(ALLOCATE(columns, grouping->column_count));
    for (int64_t i = 0; i < grouping->column_count; i++) {
        if (given[i]->kind == NOCK_DATUM_SCALAR)
            TRY(repeat_scalar(ctx, given[i], length, (nock_chunked **)&columns[i], err));
        else
            columns[i] = nock_datum_retain(given[i]);
    }
    for (int64_t i = 0; i < grouping->key_count; i++)
        keep_first_dictionary(&grouping->keys[i], columns[i]);
    if (grouping->grouper)
        TRY(grouping_add(grouping, columns, length, err));
    else
        TRY(feed_one_group(grouping, columns, length, err));
done:
    handles_free(columns, grouping->column_count);
    return status;
}

nock_status nock_grouping_consume(nock_grouping *grouping, nock_datum *const *columns,
                                  int64_t length, nock_error *err)
{
    nock_error *failure = &grouping->failure;
    CHECK(error_repeat(failure, err));
    CHECK(check_columns(grouping, columns, length, err));
    if (length > 0)
        failure->status = consume(grouping, columns, length, failure);
    return error_repeat(failure, err);
}

static bool are_alike(const nock_grouping *a, const nock_grouping *b)
{
    bool alike = a->key_count == b->key_count && a->aggregate_count == b->aggregate_count;
    for (int64_t i = 0; alike && i < a->key_count; i++)
        alike = nock_type_equals(a->keys[i].type, b->keys[i].type, false);
    for (int64_t i = 0; alike && i < a->aggregate_count; i++)
        alike = a->aggregates[i].binding == b->aggregates[i].binding;
    return alike;
}

static nock_status merge(nock_grouping *grouping, nock_grouping *other, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    uint32_t *ids = NULL;
    int64_t groups = 1;

    if (grouping->grouper) {
        TRY(grouping_index_keys(grouping, err));
        other->failure.status = grouping_index_keys(other, &other->failure);
        TRY(error_repeat(&other->failure, err));
        TRY(ALLOCATE(ids, grouper_count(other->grouper)));
        TRY(grouper_merge(grouping->grouper, other->grouper, ids, err));
        groups = grouper_count(grouping->grouper);
    }
    for (int64_t i = 0; i < grouping->key_count; i++) {
        if (!grouping->keys[i].dictionary)
            grouping->keys[i].dictionary = nock_array_retain(other->keys[i].dictionary);
    }
    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        TRY(states_grow(&grouping->aggregates[i], groups, err));
        TRY(states_merge(&grouping->aggregates[i], &other->aggregates[i], ids, err));
    }
done:
    memory_free(ids);
    return status;
}

nock_status nock_grouping_merge(nock_grouping *grouping, const nock_grouping *other,
                                nock_error *err)
{
    nock_error *failure = &grouping->failure;
    CHECK(error_repeat(failure, err));
    CHECK(error_repeat(&other->failure, err));
    if (other == grouping || !are_alike(grouping, other))
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "a grouping merges only with another of the same key types and bindings");
    /* This changes how `other` holds its rows, but nothing that it would answer. */
    CHECK(grouping_settle((nock_grouping *)other, err));
    CHECK(grouping_settle(grouping, err));
    failure->status = merge(grouping, (nock_grouping *)other, failure);
    return error_repeat(failure, err);
}
