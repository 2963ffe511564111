/* Making the table of a grouping's keys and results. */
#include <nock/builder.h>

#include "base/bitmap.h"
#include "base/pool.h"
#include "base/vector.h"
#include "compute/gather.h"
#include "compute/grouping.h"

/* What the chunks of one column are made from: an aggregate's states, or a dictionary key. */
typedef struct column_source {
    nock_context *ctx;
    const state_set *states;
    const nock_type *type;
    nock_array *dictionary;
    const nock_array *values;
} column_source;

typedef struct result_columns {
    const nock_grouping *grouping;
    const char *const *names;
    nock_chunked **columns;
} result_columns;

nock_status encode_as_dictionary(nock_context *ctx, const nock_type *type, nock_array *dictionary,
                                 const nock_span *values, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    nock_array *no_rows = NULL;
    *out = NULL;

    TRY(nock_builder_create(ctx, type, &builder, err));
    if (dictionary) {
        TRY(array_new(ctx, type, 0, 0, &no_rows, err));
        no_rows->children[0] = nock_array_retain(dictionary);
        nock_span entries = nock_array_span(no_rows);
        TRY(nock_builder_append_span(builder, &entries, err));
    }
    TRY(nock_builder_append_span(builder, values, err));
    TRY(nock_builder_finish(builder, out, err));
done:
    nock_array_release(no_rows);
    nock_builder_release(builder);
    return status;
}

static nock_status make_chunk(const column_source *source, row_range rows, nock_array **out,
                              nock_error *err)
{
    if (source->states)
        return source->states->binding->aggregate->finish(source->states, rows, out, err);
    nock_span values = span_of_rows(source->values, rows.start, rows.length);
    return encode_as_dictionary(source->ctx, source->type, source->dictionary, &values, out, err);
}

/* Halves what overflows, down to the one group that does so alone. */
static nock_status push_chunks(column_source source, row_range rows, vector *chunks,
                               nock_error *err)
{
    nock_array *chunk = NULL;
    nock_status status = make_chunk(&source, rows, &chunk, err);
    if (status == NOCK_OK)
        return handles_push(source.ctx, chunks, chunk, err);
    if (status != NOCK_ERROR_OVERFLOW)
        return status;
    if (rows.length <= 1 && !source.dictionary) {
        error_prefix(err, "group %" PRId64 ": ", rows.start);
        return status;
    }

    int64_t half = rows.length / 2;
    source.dictionary = NULL;
    if (half > 0)
        CHECK(push_chunks(source, (row_range){rows.start, half}, chunks, err));
    return push_chunks(source, (row_range){rows.start + half, rows.length - half}, chunks, err);
}

/* Pushes the keys as indices into the column's own dictionary, if the grouper knows them so. */
static nock_status push_entries(const grouper *keys, int64_t index, column_source source,
                                vector *chunks, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = source.ctx;
    int64_t count = grouper_count(keys);
    int32_t width = source.type->width;
    nock_array *chunk = NULL;
    int64_t *rows;
    CHECK(grouper_key_entries(keys, index, source.dictionary, &rows, err));
    if (!rows)
        return NOCK_OK;

    TRY(array_new(ctx, source.type, count, 0, &chunk, err));
    chunk->children[0] = nock_array_retain(source.dictionary);
    uint8_t *indices = array_allocate_buffer(ctx, chunk, BUFFER_VALUES, count * width, err);
    uint8_t *validity =
        array_allocate_buffer(ctx, chunk, BUFFER_VALIDITY, bits_byte_count(count), err);
    TRY(indices && validity ? NOCK_OK : NOCK_ERROR_MEMORY);
    memset(validity, 0, bits_byte_count(count));
    for (int64_t id = 0; id < count; id++) {
        bitmap_set(validity, id, rows[id] != NULL_ROW);
        if (width == 1)
            indices[id] = (uint8_t)max_int64(rows[id], 0);
        else
            store_integer(indices, width, id, max_int64(rows[id], 0));
    }
    TRY(handles_push(ctx, chunks, MOVE(chunk), err));
done:
    nock_array_release(chunk);
    memory_free(rows);
    return status;
}

static nock_status finish_key(const nock_grouping *grouping, int64_t index, nock_chunked **out,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    const grouping_key *key = &grouping->keys[index];
    column_source source = {grouping->ctx, .type = key->type, .dictionary = key->dictionary};
    nock_chunked *plain = NULL;
    vector chunks = {0};
    while (source.type->layout == NOCK_LAYOUT_RUN_END)
        source.type = type_child(source.type, 1);
    if (source.type->layout != NOCK_LAYOUT_DICTIONARY)
        return grouping_keys(grouping, index, out, err);

    TRY(push_entries(grouping->grouper, index, source, &chunks, err));
    if (chunks.count == 0)
        TRY(grouping_keys(grouping, index, &plain, err));
    for (int64_t i = 0; plain && i < plain->count; i++) {
        source.values = plain->chunks[i];
        TRY(push_chunks(source, (row_range){0, source.values->datum.length}, &chunks, err));
    }
    TRY(nock_chunked_create(source.ctx, source.type, chunks.items, chunks.count, out, err));
done:
    handles_clear(&chunks);
    nock_chunked_release(plain);
    return status;
}

static nock_status finish_aggregate(const state_set *set, nock_chunked **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector chunks = {0};
    TRY(push_chunks((column_source){set->ctx, set}, (row_range){0, set->count}, &chunks, err));
    TRY(nock_chunked_create(set->ctx, set->binding->type, chunks.items, chunks.count, out, err));
done:
    handles_clear(&chunks);
    return status;
}

static nock_status finish_column(void *state, int64_t index, nock_error *err)
{
    const result_columns *result = state;
    const nock_grouping *grouping = result->grouping;
    nock_chunked **out = &result->columns[index];
    nock_status status =
        index < grouping->key_count
            ? finish_key(grouping, index, out, err)
            : finish_aggregate(&grouping->aggregates[index - grouping->key_count], out, err);
    if (status == NOCK_ERROR_OVERFLOW)
        error_prefix(err, "column \"%s\", ", result->names[index]);
    return status;
}

nock_status nock_grouping_finish(nock_grouping *grouping, const char *const *names,
                                 nock_table **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    int64_t count = grouping->key_count + grouping->aggregate_count;
    result_columns result = {grouping, names};
    nock_field **fields = NULL;
    nock_schema *schema = NULL;
    *out = NULL;
    CHECK(grouping_settle(grouping, err));
    int64_t groups = grouping_count(grouping);
    for (int64_t i = 0; i < count; i++) {
        if (!names || !names[i])
            return ERROR(NOCK_ERROR_ARGUMENT, "column %" PRId64 " of the grouping has no name", i);
    }

    TRY(ALLOCATE(result.columns, count));
    TRY(ALLOCATE(fields, count));
    TRY(pool_run(ctx, count, groups * count * 32, finish_column, &result, err));
    for (int64_t i = 0; i < count; i++)
        TRY(nock_field_create(ctx, names[i], result.columns[i]->datum.type, true, NULL, &fields[i],
                              err));
    TRY(nock_schema_create(ctx, fields, count, NULL, &schema, err));
    TRY(nock_table_create(ctx, schema, groups, result.columns, out, err));
done:
    nock_schema_release(schema);
    handles_free(fields, count);
    handles_free(result.columns, count);
    return status;
}
