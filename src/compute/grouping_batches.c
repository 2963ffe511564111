/* Choosing how a grouping's rows are numbered. Once there are many groups, small inputs wait until
 * together they are worth the pool. No result shows it, since each state gets its rows in order. */
#include "base/pool.h"
#include "base/vector.h"
#include "compute/grouping.h"
#include "compute/kernels/aggregate/kept.h"

/* More than grouping_feed aggregates apart, where the cuts between inputs would show. */
#define FEWEST_GROUPS_TO_WAIT (TASK_ROWS / 4)

/* Rows wait until they reach any of these limits, of which two grow with the groups. */
#define WAITING_ROWS (8 * TASK_ROWS)
#define WAITING_ROWS_A_GROUP 4
#define WAITING_BYTES (32 << 20)
#define WAITING_BYTES_A_GROUP 128
#define WAITING_CHUNKS 16384

int64_t grouping_count(const nock_grouping *grouping)
{
    if (grouping->listed.count > 0)
        return grouping->listed.count;
    return grouping->grouper ? grouper_count(grouping->grouper) : 1;
}

nock_status grouping_keys(const nock_grouping *grouping, int64_t column, nock_chunked **out,
                          nock_error *err)
{
    if (grouping->listed.count == 0)
        return grouper_keys(grouping->grouper, column, out, err);
    *out = nock_chunked_retain(grouping->listed.keys[column]);
    return NOCK_OK;
}

nock_status grouping_start_grouper(nock_grouping *grouping, nock_error *err)
{
    nock_context *ctx = grouping->ctx;
    const nock_type **types;
    CHECK(ALLOCATE(types, grouping->key_count));
    for (int64_t i = 0; i < grouping->key_count; i++)
        types[i] = grouping->keys[i].type;
    object_release(MOVE(grouping->grouper));
    nock_status status = grouper_create(ctx, types, grouping->key_count, &grouping->grouper, err);
    memory_free((void *)types);
    return status;
}

nock_status grouping_index_keys(nock_grouping *grouping, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    chunk_cursor *cursors = NULL;
    nock_span *keys = NULL;
    uint32_t *ids = NULL;
    if (grouping->listed.count == 0)
        return NOCK_OK;

    TRY(ALLOCATE(cursors, grouping->key_count));
    TRY(ALLOCATE(keys, grouping->key_count));
    TRY(ALLOCATE(ids, TASK_ROWS));
    for (int64_t i = 0; i < grouping->key_count; i++)
        cursors[i].column = &grouping->listed.keys[i]->datum;
    for (int64_t rows; (rows = chunk_cursors_available(cursors, grouping->key_count, TASK_ROWS));) {
        for (int64_t i = 0; i < grouping->key_count; i++)
            keys[i] = chunk_cursor_take(&cursors[i], rows);
        TRY(grouper_add(grouping->grouper, keys, ids, err));
    }
    many_keys_clear(&grouping->listed);
done:
    memory_free(cursors);
    memory_free(keys);
    memory_free(ids);
    return status;
}

/* Filtered views share their data, which would keep every input alive and not just the last. */
static nock_status detach_views(nock_context *ctx, nock_chunked **keys, nock_error *err)
{
    nock_array *copy;
    if ((*keys)->datum.type->layout != NOCK_LAYOUT_VIEW || (*keys)->count != 1)
        return NOCK_OK;
    nock_span views = nock_array_span((*keys)->chunks[0]);
    CHECK(copy_views(ctx, &views, &copy, err));
    nock_chunked_release(MOVE(*keys));
    nock_status status = nock_chunked_create(ctx, copy->datum.type, &copy, 1, keys, err);
    nock_array_release(copy);
    return status;
}

static nock_status number_with_known(nock_grouping *grouping, nock_datum *const *columns,
                                     many_keys *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    int64_t count = grouping->key_count;
    nock_chunked **known = NULL;

    if (grouping_count(grouping) > 0)
        TRY(ALLOCATE(known, count));
    for (int64_t i = 0; known && i < count; i++) {
        TRY(grouping_keys(grouping, i, &known[i], err));
        if (grouping->listed.count > 0)
            TRY(detach_views(ctx, &known[i], err));
    }
    many_keys_request request = {columns, count, known, .wants_ids = grouping->aggregate_count > 0,
                                 .wants_keys = true};
    TRY(many_keys_number(ctx, request, out, err));
done:
    handles_free(known, count);
    return status;
}

static nock_status add_now(nock_grouping *grouping, nock_datum *const *columns, int64_t length,
                           nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t known = grouping_count(grouping);
    many_keys found = {0};

    /* Known keys are numbered again, so the rows must be many beside them. Listed keys would have
     * to be indexed otherwise, which costs more, so they are spared only a stream of tiny inputs.
     */
    bool is_worth_trying =
        grouping->listed.count > 0
            ? length >= known / 16 || datum_chunk_count(columns[0]) < WAITING_CHUNKS
            : length >= max_int64(MANY_KEYS_FEWEST_ROWS, known / 2) &&
                  !grouping->history.mostly_known;
    if (is_worth_trying)
        TRY(number_with_known(grouping, columns, &found, err));
    if (found.count == 0) {
        TRY(grouping_index_keys(grouping, err));
        TRY(grouping_feed(grouping, columns, NULL, length, err));
        goto done;
    }

    TRY(grouping_start_grouper(grouping, err));
    many_keys_clear(&grouping->listed);
    grouping->listed = (many_keys){found.count, NULL, MOVE(found.keys), found.column_count};
    if (grouping->aggregate_count > 0)
        TRY(grouping_feed(grouping, columns, found.own_ids + known, length, err));
done:
    many_keys_clear(&found);
    return status;
}

void grouping_drop_waiting(nock_grouping *grouping)
{
    for (int64_t i = 0; grouping->waiting.chunks && i < grouping->column_count; i++)
        handles_clear(&grouping->waiting.chunks[i]);
    memory_free(grouping->waiting.chunks);
    grouping->waiting = (waiting_rows){0};
}

static nock_type *waiting_type(const nock_grouping *grouping, int64_t column)
{
    return (*(nock_array **)grouping->waiting.chunks[column].items)->datum.type;
}

static nock_status add_waiting(nock_grouping *grouping, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    nock_datum **columns = NULL;

    TRY(ALLOCATE(columns, grouping->column_count));
    for (int64_t i = 0; i < grouping->column_count; i++) {
        const vector *chunks = &grouping->waiting.chunks[i];
        TRY(nock_chunked_create(ctx, waiting_type(grouping, i), chunks->items, chunks->count,
                                (nock_chunked **)&columns[i], err));
    }
    TRY(add_now(grouping, columns, grouping->waiting.length, err));
done:
    handles_free(columns, grouping->column_count);
    grouping_drop_waiting(grouping);
    return status;
}

nock_status grouping_settle(nock_grouping *grouping, nock_error *err)
{
    if (grouping->failure.status == NOCK_OK && grouping->waiting.length > 0)
        grouping->failure.status = add_waiting(grouping, &grouping->failure);
    return error_repeat(&grouping->failure, err);
}

nock_status grouping_add(nock_grouping *grouping, nock_datum *const *columns, int64_t length,
                         nock_error *err)
{
    nock_context *ctx = grouping->ctx;
    waiting_rows *waiting = &grouping->waiting;
    int64_t groups = grouping_count(grouping);
    if (groups < FEWEST_GROUPS_TO_WAIT)
        return add_now(grouping, columns, length, err);

    for (int64_t i = 0; waiting->length > 0 && i < grouping->column_count; i++) {
        if (!nock_type_equals(waiting_type(grouping, i), columns[i]->type, false))
            CHECK(add_waiting(grouping, err));
    }
    if (!waiting->chunks)
        CHECK(ALLOCATE(waiting->chunks, grouping->column_count));
    for (int64_t i = 0; i < grouping->column_count; i++) {
        for (int64_t k = 0; k < datum_chunk_count(columns[i]); k++) {
            nock_array *chunk = datum_chunk(columns[i], k);
            CHECK(handles_push(ctx, &waiting->chunks[i], nock_array_retain(chunk), err));
            /* A dictionary is mostly shared with other inputs, so only its indices count. */
            const nock_type *type = chunk->datum.type;
            int64_t bytes = type->layout == NOCK_LAYOUT_DICTIONARY
                                ? chunk->datum.length * 8
                                : nock_datum_byte_size(&chunk->datum);
            waiting->bytes = size_add(waiting->bytes, bytes);
        }
    }
    waiting->length = size_add(waiting->length, length);
    bool is_full = waiting->length >= max_int64(WAITING_ROWS, WAITING_ROWS_A_GROUP * groups) ||
                   waiting->bytes >= WAITING_BYTES + WAITING_BYTES_A_GROUP * groups ||
                   waiting->chunks[0].count >= WAITING_CHUNKS;
    return is_full ? add_waiting(grouping, err) : NOCK_OK;
}
