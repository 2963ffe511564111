/* Decoding several batches at once. A task is one field of some slices of one row group; a field
 * that would keep the other threads waiting is cut into several. */
#include <stdlib.h>

#include "base/context.h"
#include "base/pool.h"
#include "core/datum.h"
#include "parquet/read/group.h"

/* What a leaf may take in a round beyond four times its estimate. Only a dictionary of long
 * strings, or a few huge rows, need more. */
#define SPARE_ROOM (INT64_C(64) << 20)

typedef struct field_task {
    int64_t field;
    int64_t first_slice;
    int64_t slice_count;
    parquet_cursor *home;   /* the group's columns for the field */
    parquet_cursor *forked; /* one of its own, or NULL */
    double cost;
    parquet_footing start; /* of a fork of a repeated leaf */
    parquet_footing end;
} field_task;

typedef struct round {
    const parquet_request *request;
    nock_context *ctx;
    const parquet_slice *slices;
    int64_t slice_count;
    bool is_shared;
    double cost;
    vector tasks;
    nock_array **arrays; /* by slice, then by field */
} round_state;

/* The reading of one field of one slice. */
typedef struct field_read {
    const parquet_slice *slice;
    parquet_cursor *columns;
    parquet_collector *sinks;
} field_read;

static int64_t whole_bytes(double bytes)
{
    return bytes < 0x1p60 ? (int64_t)bytes : INT64_C(1) << 60;
}

static nock_status read_leaf(void *state, int64_t leaf, nock_error *err)
{
    const field_read *read = state;
    parquet_mark mark = read->slice->start;
    for (int64_t rows = read->slice->rows; rows > 0;) {
        parquet_row_range range = parquet_group_take(read->slice->group, &mark, &rows);
        CHECK(parquet_cursor_read(&read->columns[leaf], range, &read->sinks[leaf], err));
    }
    return NOCK_OK;
}

/* `*spare` is what the task has left of SPARE_ROOM. */
static nock_status read_field(const round_state *round, const parquet_node *node, field_read *read,
                              int64_t *spare, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t rows = read->slice->rows;
    int64_t most_used = 0;
    double cost = 0;

    for (int64_t i = 0; i < node->leaf_count; i++) {
        const parquet_chunk *chunk = read->columns[i].chunk;
        int64_t room = *spare + 4 * whole_bytes(parquet_row_bytes(chunk) * (double)rows *
                                                (1 + round->request->excess));
        read->sinks[i] = parquet_collector_of(
            round->ctx,
            chunk->leaf->is_dictionary ? nock_type_simple(NOCK_TYPE_INT32) : chunk->leaf->type,
            rows, rows == 1 && round->slice_count == 1 ? INT64_MAX : room);
        read->sinks[i].writes_through = round->request->is_kept;
        cost += parquet_row_cost(chunk) * (double)rows;
    }
    TRY(pool_run(round->ctx, node->leaf_count, round->is_shared ? whole_bytes(cost) : 0, read_leaf,
                 read, err));
    status = parquet_assemble(round->ctx, node, read->sinks, read->columns, out, err);
    if (status != NOCK_OK)
        error_prefix(err, "column \"%s\": ", node->field->name);
    else if (node->child_count == 0)
        status = parquet_statistics_attach(round->request->file, read->slice->group->row_group,
                                           node->first_leaf, *out, err);
done:
    for (int64_t i = 0; i < node->leaf_count; i++) {
        const parquet_collector *sink = &read->sinks[i];
        most_used = max_int64(most_used, sink->data_size - (sink->room - *spare));
        parquet_collector_clear(&read->sinks[i]);
    }
    *spare -= min_int64(most_used, *spare);
    return status;
}

static nock_status run_task(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const round_state *round = state;
    nock_context *ctx = round->ctx;
    field_task *task = (field_task *)round->tasks.items + index;
    const parquet_node *node = request_node(round->request, task->field);
    const parquet_group *group = round->slices[task->first_slice].group;
    field_read read = {.columns = task->forked ? task->forked : task->home};
    int64_t spare = min_int64(SPARE_ROOM, limits_of(ctx)->memory_limit / 4);

    TRY(ALLOCATE(read.sinks, node->leaf_count));
    if (task->forked && task->forked->chunk->leaf->max_repetition > 0) {
        int64_t row = round->slices[task->first_slice].start.row;
        TRY(parquet_cursor_read(task->forked, (parquet_row_range){row, row}, NULL, err));
        task->start = parquet_cursor_footing(task->forked);
    }
    for (int64_t i = task->first_slice; i < task->first_slice + task->slice_count; i++) {
        read.slice = &round->slices[i];
        TRY(read_field(round, node, &read, &spare,
                       &round->arrays[i * request_field_count(round->request) + task->field], err));
    }
    if (node->leaf_count == 1)
        task->end = parquet_cursor_footing(read.columns);
    /* The next task on this thread then finds the page buffers warm. */
    for (int64_t i = 0; group->rows_left == 0 && i < node->leaf_count; i++)
        parquet_cursor_clear(&read.columns[i]);
done:
    memory_free(read.sinks);
    if (status != NOCK_OK)
        error_prefix(err, "row group %" PRId64 ", ", group->row_group);
    return status;
}

/* Ends the last task before `slice`, if a new column can start there. */
static nock_status fork_task(round_state *round, int64_t slice, nock_error *err)
{
    nock_context *ctx = round->ctx;
    CHECK(vector_reserve(ctx, &round->tasks, 1, sizeof(field_task), err));
    field_task *last = (field_task *)round->tasks.items + round->tasks.count - 1;
    field_task next = {last->field, slice, 0, last->home};

    CHECK(ALLOCATE(next.forked, 1));
    if (parquet_cursor_fork(last->forked ? last->forked : last->home,
                            round->slices[last->first_slice].start.row,
                            round->slices[slice].start.row, next.forked)) {
        last[1] = next;
        round->tasks.count++;
    } else {
        memory_free(next.forked);
    }
    return NOCK_OK;
}

/* The tasks for one field of the slices from `first` up to `end`, which are of one group. */
static nock_status plan_field(round_state *round, int64_t field, parquet_cursor *columns,
                              int64_t first, int64_t end, nock_error *err)
{
    const parquet_node *node = request_node(round->request, field);
    int64_t threads = nock_context_threads(round->ctx);
    bool may_fork = node->leaf_count == 1 && threads > 1 &&
                    (round->slices[first].group->is_fetched ||
                     (round->is_shared && !input_is_remote(round->request->file->input)));
    field_task task = {field, first, 0, columns};
    double row_cost = 0;

    for (int64_t i = 0; i < node->leaf_count; i++)
        row_cost += parquet_row_cost(columns[i].chunk);
    CHECK(vector_append(round->ctx, &round->tasks, &task, 1, sizeof task, err));
    for (int64_t i = first; i < end; i++) {
        field_task *last = (field_task *)round->tasks.items + round->tasks.count - 1;
        double cost = row_cost * (double)round->slices[i].rows;
        if (may_fork && i > first && (last->cost + cost / 2) * (double)threads > round->cost)
            CHECK(fork_task(round, i, err));
        last = (field_task *)round->tasks.items + round->tasks.count - 1;
        last->slice_count++;
        last->cost += cost;
    }
    return NOCK_OK;
}

static int costliest_first(const void *a, const void *b)
{
    const field_task *left = a;
    const field_task *right = b;
    if (left->cost != right->cost)
        return left->cost > right->cost ? -1 : 1;
    if (left->first_slice != right->first_slice)
        return left->first_slice < right->first_slice ? -1 : 1;
    return left->field < right->field ? -1 : left->field > right->field;
}

static nock_status plan_tasks(round_state *round, nock_error *err)
{
    const parquet_slice *slices = round->slices;

    for (int64_t i = 0; i < round->slice_count; i++) {
        for (int64_t leaf = 0; leaf < slices[i].group->leaf_count; leaf++)
            round->cost +=
                parquet_row_cost(&slices[i].group->chunks[leaf]) * (double)slices[i].rows;
    }
    for (int64_t first = 0, end = 0; first < round->slice_count; first = end) {
        parquet_cursor *columns = slices[first].group->columns;
        while (end < round->slice_count && slices[end].group == slices[first].group)
            end++;
        for (int64_t field = 0; field < request_field_count(round->request); field++) {
            CHECK(plan_field(round, field, columns, first, end, err));
            columns += request_node(round->request, field)->leaf_count;
        }
    }
    if (round->tasks.count > 1)
        qsort(round->tasks.items, round->tasks.count, sizeof(field_task), costliest_first);
    return NOCK_OK;
}

/* After a failure the reader goes back, and takes one slice at a time, with no forks. */
static nock_status check_forks(const round_state *round, nock_error *err)
{
    const field_task *tasks = round->tasks.items;
    for (int64_t k = 0; k < round->tasks.count; k++) {
        const field_task *task = &tasks[k];
        for (int64_t i = 0; task->start.page_end > 0 && i < round->tasks.count; i++) {
            if (tasks[i].home == task->home &&
                tasks[i].first_slice + tasks[i].slice_count == task->first_slice &&
                memcmp(&tasks[i].end, &task->start, sizeof task->start) != 0)
                return ERROR(NOCK_ERROR_INVALID, "an offset index does not agree with its pages");
        }
    }
    return NOCK_OK;
}

/* The column that got furthest goes on in the next round. */
static void end_forks(round_state *round)
{
    field_task *tasks = round->tasks.items;
    for (int64_t i = 0; i < round->tasks.count; i++) {
        parquet_cursor *forked = tasks[i].forked;
        if (!forked)
            continue;
        if (forked->row > tasks[i].home->row) {
            parquet_cursor behind = *tasks[i].home;
            *tasks[i].home = *forked;
            *forked = behind;
        }
        parquet_cursor_clear(forked);
        memory_free(forked);
    }
}

nock_status parquet_round_run(const parquet_request *request, const parquet_slice *slices,
                              int64_t count, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = request->file->ctx;
    int64_t fields = request_field_count(request);
    round_state round = {request, ctx, slices, count};

    TRY(ALLOCATE(round.arrays, count * fields));
    TRY(parquet_groups_fetch(request, slices, count, &round.is_shared, err));
    TRY(plan_tasks(&round, err));
    TRY(pool_run(ctx, round.tasks.count, round.is_shared ? whole_bytes(round.cost) : 0, run_task,
                 &round, err));
    TRY(check_forks(&round, err));
    for (int64_t i = 0; i < count; i++)
        TRY(nock_batch_create(ctx, request->schema, slices[i].rows, round.arrays + i * fields,
                              &out[i], err));
done:
    end_forks(&round);
    vector_clear(&round.tasks);
    handles_free(round.arrays, count * fields);
    return status;
}
