/* Each thread numbers one stretch of the rows. The stretches are then merged in order, and the ids
 * of all but the first are translated. Columns with many keys go to many_keys instead. */
#include "compute/kernels/hash/numbering.h"

#include <nock/compute.h>

#include "base/pool.h"
#include "compute/flatten.h"
#include "compute/gather.h"
#include "compute/grouper.h"
#include "compute/many_keys.h"
#include "core/builder/builder.h"

/* Few enough that their ids stay in the first-level cache until they are used. */
#define STEP_ROWS 4096

typedef struct stretch {
    grouper *groups; /* a null that is set apart has id 0 here */
    numbering result;
    uint32_t *map; /* the final id of each of its own */
} stretch;

typedef struct numbering_job {
    nock_context *ctx;
    const nock_datum *column;
    numbering_request request;
    stretch *stretches;
    int64_t stretch_rows; /* a multiple of TASK_ROWS */
} numbering_job;

void numbering_clear(numbering *result)
{
    nock_chunked_release(MOVE(result->keys));
    vector_clear(&result->counts);
    vector_clear(&result->first_rows);
}

/* Gives a vector a zero for each id that it lacks. */
static nock_status cover_ids(nock_context *ctx, const grouper *groups, vector *list,
                             nock_error *err)
{
    int64_t more = grouper_count(groups) - list->count;
    if (more == 0)
        return NOCK_OK;
    CHECK(vector_reserve(ctx, list, more, sizeof(int64_t), err));
    memset((int64_t *)list->items + list->count, 0, more * sizeof(int64_t));
    list->count += more;
    return NOCK_OK;
}

static nock_status add_null(nock_context *ctx, grouper *groups, const nock_type *type,
                            nock_error *err)
{
    nock_array *null;
    uint32_t id;
    CHECK(nock_array_nulls(ctx, type, 1, &null, err));
    nock_span row = nock_array_span(null);
    nock_status status = grouper_add(groups, &row, &id, err);
    nock_array_release(null);
    return status;
}

static void close_null_gap(uint32_t *ids, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        ids[i] -= ids[i] != 0;
}

static nock_status tally(const numbering_job *job, stretch *part, const uint32_t *ids,
                         row_range rows, nock_error *err)
{
    numbering *result = &part->result;
    if (job->request.wants_counts) {
        CHECK(cover_ids(job->ctx, part->groups, &result->counts, err));
        int64_t *counts = result->counts.items;
        for (int64_t i = 0; i < rows.length; i++)
            counts[ids[i]]++;
    }
    if (job->request.wants_first_rows) {
        int64_t next = result->first_rows.count;
        CHECK(cover_ids(job->ctx, part->groups, &result->first_rows, err));
        for (int64_t i = 0; i < rows.length && next < result->first_rows.count; i++) {
            if (ids[i] == next)
                ((int64_t *)result->first_rows.items)[next++] = rows.start + i;
        }
    }
    return NOCK_OK;
}

static nock_status number_stretch(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const numbering_job *job = state;
    stretch *part = &job->stretches[index];
    const nock_type *type = type_flattened(job->column->type);
    int64_t end = min_int64((index + 1) * job->stretch_rows, job->column->length);
    nock_array *flat = NULL;
    uint32_t own_ids[STEP_ROWS];

    TRY(grouper_create(job->ctx, &type, 1, &part->groups, err));
    if (job->request.sets_null_apart)
        TRY(add_null(job->ctx, part->groups, type, err));
    for (int64_t row = index * job->stretch_rows; row < end;) {
        nock_span rows = column_rows(job->column, row, min_int64(end - row, STEP_ROWS));
        uint32_t *ids = job->request.ids ? job->request.ids + row : own_ids;
        if (type != type_decoded(job->column->type))
            TRY(span_flatten(job->ctx, &rows, &flat, err));
        TRY(grouper_add(part->groups, &rows, ids, err));
        TRY(tally(job, part, ids, (row_range){row, rows.length}, err));
        if (job->request.sets_null_apart && index == 0)
            close_null_gap(ids, rows.length);
        row += rows.length;
    }
done:
    nock_array_release(flat);
    return status;
}

static nock_status merge_stretch(const numbering_job *job, stretch *later, nock_error *err)
{
    nock_context *ctx = job->ctx;
    numbering *all = &job->stretches[0].result;
    grouper *groups = job->stretches[0].groups;
    int64_t known = grouper_count(groups);
    int64_t count = grouper_count(later->groups);

    CHECK(ALLOCATE(later->map, count));
    CHECK(grouper_merge(groups, later->groups, later->map, err));
    if (job->request.wants_counts) {
        CHECK(cover_ids(ctx, groups, &all->counts, err));
        for (int64_t id = 0; id < count; id++)
            ((int64_t *)all->counts.items)[later->map[id]] +=
                ((const int64_t *)later->result.counts.items)[id];
    }
    if (job->request.wants_first_rows) {
        CHECK(cover_ids(ctx, groups, &all->first_rows, err));
        for (int64_t id = 0; id < count; id++) {
            if (later->map[id] >= known)
                ((int64_t *)all->first_rows.items)[later->map[id]] =
                    ((const int64_t *)later->result.first_rows.items)[id];
        }
    }
    if (job->request.sets_null_apart)
        close_null_gap(later->map, count);
    object_release(MOVE(later->groups));
    numbering_clear(&later->result);
    return NOCK_OK;
}

static nock_status translate_ids(void *state, int64_t index, nock_error *err)
{
    const numbering_job *job = state;
    const uint32_t *map = job->stretches[index * TASK_ROWS / job->stretch_rows].map;
    uint32_t *ids = job->request.ids + index * TASK_ROWS;
    int64_t count = map ? task_length(job->column->length, index) : 0;
    (void)err;
    for (int64_t i = 0; i < count; i++)
        ids[i] = map[ids[i]];
    return NOCK_OK;
}

static nock_status keys_of(nock_context *ctx, const grouper *groups, bool skips_null,
                           nock_chunked **out, nock_error *err)
{
    nock_chunked *all;
    if (!skips_null)
        return grouper_keys(groups, 0, out, err);
    CHECK(grouper_keys(groups, 0, &all, err));
    nock_status status = nock_chunked_slice(ctx, all, 1, INT64_MAX, out, err);
    nock_chunked_release(all);
    return status;
}

static nock_status number_in_stretches(nock_context *ctx, const nock_datum *column,
                                       numbering_request request, numbering *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t tasks = max_int64(task_count(column->length), 1);
    int64_t tasks_each = divide_up(tasks, nock_context_threads(ctx));
    int64_t count = divide_up(tasks, tasks_each);
    int64_t bytes = size_multiply(column->length, 32);
    numbering_job job = {ctx, column, request, NULL, tasks_each * TASK_ROWS};

    CHECK(ALLOCATE(job.stretches, count));
    TRY(pool_run(ctx, count, bytes, number_stretch, &job, err));
    for (int64_t i = 1; i < count; i++)
        TRY(merge_stretch(&job, &job.stretches[i], err));
    if (request.ids && count > 1)
        TRY(pool_run(ctx, tasks, bytes, translate_ids, &job, err));
    numbering *all = &job.stretches[0].result;
    all->count = grouper_count(job.stretches[0].groups) - request.sets_null_apart;
    if (request.wants_keys)
        TRY(keys_of(ctx, job.stretches[0].groups, request.sets_null_apart, &all->keys, err));
done:
    *out = job.stretches[0].result;
    object_release(job.stretches[0].groups);
    for (int64_t i = 1; i < count; i++) {
        object_release(job.stretches[i].groups);
        numbering_clear(&job.stretches[i].result);
        memory_free(job.stretches[i].map);
    }
    memory_free(job.stretches);
    return status;
}

typedef struct null_removal {
    uint32_t *ids;
    int64_t length;
    uint32_t null_id;
} null_removal;

static nock_status remove_null_id(void *state, int64_t index, nock_error *err)
{
    const null_removal *job = state;
    uint32_t *ids = job->ids + index * TASK_ROWS;
    uint32_t null_id = job->null_id;
    (void)err;
    for (int64_t i = 0, count = task_length(job->length, index); i < count; i++)
        ids[i] = ids[i] == null_id ? 0 : ids[i] - (ids[i] > null_id);
    return NOCK_OK;
}

static nock_status set_null_apart(nock_context *ctx, null_removal job, numbering *result,
                                  nock_error *err)
{
    nock_chunked *keys = result->keys;
    for (int64_t i = 0; i < keys->count; i++) {
        nock_span rows = nock_array_span(keys->chunks[i]);
        null_walk null = {span_validity(&rows), rows.length};
        if (!null_walk_next(&null))
            continue;
        job.null_id = (uint32_t)(keys->starts[i] + null.row);
        CHECK(pool_run(ctx, task_count(job.length), INT64_MAX, remove_null_id, &job, err));
        result->count--;
        nock_status status = nock_function_call(ctx, "drop_null", (nock_datum **)&keys, 1, NULL,
                                                (nock_datum **)&result->keys, err);
        nock_chunked_release(keys);
        return status;
    }
    return NOCK_OK;
}

static nock_status count_ids(nock_context *ctx, const uint32_t *ids, int64_t length,
                             numbering *result, nock_error *err)
{
    enum { LOOK_AHEAD = 32 };
    int64_t *counts;
    CHECK(ALLOCATE(counts, result->count));
    result->counts = (vector){counts, result->count, result->count};
    for (int64_t row = 0; row < length; row++) {
        __builtin_prefetch(&counts[ids[min_int64(row + LOOK_AHEAD, length - 1)]], 1);
        counts[ids[row]]++;
    }
    return NOCK_OK;
}

nock_status number_column(nock_context *ctx, const nock_datum *column, numbering_request request,
                          numbering *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    many_keys found = {0};
    many_keys_request wanted = {(nock_datum **)&column, 1, .ids = request.ids,
                                .wants_ids = request.wants_counts,
                                .wants_keys = request.wants_keys || request.sets_null_apart};
    *out = (numbering){0};

    if (!request.wants_first_rows)
        TRY(many_keys_number(ctx, wanted, &found, err));
    if (found.count == 0)
        return number_in_stretches(ctx, column, request, out, err);
    out->count = found.count;
    out->keys = wanted.wants_keys ? MOVE(found.keys[0]) : NULL;
    if (request.wants_counts)
        TRY(count_ids(ctx, request.ids ? request.ids : found.own_ids, column->length, out, err));
    if (request.sets_null_apart)
        TRY(set_null_apart(ctx, (null_removal){request.ids, column->length}, out, err));
done:
    many_keys_clear(&found);
    return status;
}
