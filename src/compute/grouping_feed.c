/* Spreading a grouping's rows over the pool.
 *
 * There is one table of keys, so ids are in order of first appearance and memory does not multiply
 * with the threads. Rows come in windows of blocks. While most keys are known, all threads look up
 * blocks in the table, and the rows that they missed are then added in order. Otherwise one thread
 * adds the whole window. Either way, each aggregate meanwhile consumes the window before.
 *
 * With few groups, the thread that looks up a block also aggregates it, into states of the block's
 * own that are merged in order. Whether it does depends only on the input, so no result depends on
 * the threads. With more groups and enough threads, an aggregate is split into shares of the ids.
 */
#include "base/context.h"
#include "base/pool.h"
#include "base/vector.h"
#include "compute/gather.h"
#include "compute/grouping.h"

#define WINDOW_BLOCKS 256
#define WINDOW_ROWS (16 * TASK_ROWS)

/* A block's own states pay off from this many rows a group on. */
#define ROWS_A_STATE 8
#define FEW_GROUPS (TASK_ROWS / ROWS_A_STATE)

/* Looking up first pays off while at most one row in this many is missed. */
#define ROWS_A_MISS 4

/* Each share reads all the ids, so more gain nothing. */
#define MOST_SHARES 16

typedef struct block {
    int64_t length;
    nock_span *columns;
    uint32_t *ids;     /* NULL once no aggregate needs them */
    state_set *parts;  /* NULL, or a set for each aggregate that is not sequential */
    int64_t misses;    /* rows whose key the table lacked when the window began */
    int64_t *missed;   /* those rows, or NULL if they are so many that all are added */
    nock_array **keys; /* their keys */
} block;

typedef struct window {
    block blocks[WINDOW_BLOCKS];
    int64_t count;
    int64_t rows;
    bool has_parts;
    uint32_t sample[ID_SAMPLE_SIZE]; /* of its ids, if an aggregate is split */
} window;

/* The tasks that run at once: numbering one window, and aggregating the one before. */
typedef struct feed_round {
    nock_grouping *grouping;
    window *fresh;
    window *numbered;
    uint32_t *given; /* the ids of the rows to come, if they are numbered already */
    bool looks_up;
    int64_t aggregating_tasks;
} feed_round;

static void clear_window(const feed_round *work, window *rows)
{
    const nock_grouping *grouping = work->grouping;
    for (block *part = rows->blocks; part < rows->blocks + rows->count; part++) {
        for (int64_t i = 0; part->parts && i < grouping->aggregate_count; i++)
            states_clear(&part->parts[i]);
        handles_free(part->keys, grouping->key_count);
        memory_free(part->parts);
        memory_free(part->missed);
        memory_free(work->given ? NULL : part->ids);
        memory_free(part->columns);
    }
    rows->count = 0;
    rows->rows = 0;
    rows->has_parts = false;
}

/* Windows start small and double, so that the first ones soon show how many keys there are. */
static nock_status cut_window(feed_round *work, chunk_cursor *cursors, int64_t rest,
                              nock_error *err)
{
    const nock_grouping *grouping = work->grouping;
    nock_context *ctx = grouping->ctx;
    window *out = work->fresh;
    int64_t limit = min_int64(task_count(grouping->history.rows + 1) * TASK_ROWS, WINDOW_ROWS);
    if (work->given)
        limit = rest;
    while (out->count < WINDOW_BLOCKS && out->rows < min_int64(limit, rest)) {
        block *part = &out->blocks[out->count++];
        *part = (block){chunk_cursors_available(cursors, grouping->column_count, TASK_ROWS)};
        CHECK(ALLOCATE(part->columns, grouping->column_count));
        for (int64_t i = 0; i < grouping->column_count; i++)
            part->columns[i] = chunk_cursor_take(&cursors[i], part->length);
        out->rows += part->length;
        if (work->given) {
            part->ids = work->given;
            work->given += part->length;
        }
    }
    return NOCK_OK;
}

static nock_status allocate_ids(nock_context *ctx, int64_t count, uint32_t **out, nock_error *err)
{
    *out = memory_allocate(ctx, count * (int64_t)sizeof **out, err);
    return *out ? NOCK_OK : NOCK_ERROR_MEMORY;
}

static int64_t count_ids_from(const block *part, uint32_t least)
{
    uint32_t count = 0;
    for (int64_t row = 0; row < part->length; row++)
        count += part->ids[row] >= least;
    return count;
}

static nock_status gather_misses(const nock_grouping *grouping, block *part, nock_error *err)
{
    nock_context *ctx = grouping->ctx;
    CHECK(ALLOCATE(part->missed, part->misses + 1));
    CHECK(ALLOCATE(part->keys, grouping->key_count));
    for (int64_t row = 0, found = 0; row < part->length; row++) {
        part->missed[found] = row;
        found += part->ids[row] == NO_GROUP;
    }
    for (int64_t i = 0; i < grouping->key_count; i++)
        CHECK(gather(ctx, &part->columns[i], (row_list){part->missed, part->misses}, &part->keys[i],
                     err));
    return NOCK_OK;
}

static nock_status aggregate_apart(const nock_grouping *grouping, block *part, nock_error *err)
{
    nock_context *ctx = grouping->ctx;
    const nock_span *columns = part->columns + grouping->key_count;
    bool needs_ids = false;
    CHECK(ALLOCATE(part->parts, grouping->aggregate_count));

    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        const nock_binding *binding = grouping->aggregates[i].binding;
        needs_ids |= binding->aggregate->is_sequential;
        if (!binding->aggregate->is_sequential) {
            states_start(&part->parts[i], ctx, binding, 0);
            CHECK(states_grow(&part->parts[i], grouper_count(grouping->grouper), err));
            CHECK(states_consume(&part->parts[i], columns, part->ids, part->length, err));
        }
        columns += binding_columns(binding);
    }
    if (!needs_ids)
        memory_free(MOVE(part->ids));
    return NOCK_OK;
}

static nock_status look_up(const nock_grouping *grouping, block *part, nock_error *err)
{
    CHECK(allocate_ids(grouping->ctx, part->length, &part->ids, err));
    CHECK(grouper_find(grouping->grouper, part->columns, part->ids, err));
    part->misses = count_ids_from(part, NO_GROUP);
    if (part->misses > 0)
        return part->misses > part->length / 2 ? NOCK_OK : gather_misses(grouping, part, err);
    if (grouper_count(grouping->grouper) <= part->length / ROWS_A_STATE)
        return aggregate_apart(grouping, part, err);
    return NOCK_OK;
}

static nock_status add_misses(nock_grouping *grouping, block *part, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    nock_span *keys = NULL;
    uint32_t *ids = NULL;
    if (!part->missed)
        return grouper_add(grouping->grouper, part->columns, part->ids, err);

    TRY(ALLOCATE(keys, grouping->key_count));
    TRY(allocate_ids(ctx, part->misses, &ids, err));
    for (int64_t i = 0; i < grouping->key_count; i++)
        keys[i] = nock_array_span(part->keys[i]);
    TRY(grouper_add(grouping->grouper, keys, ids, err));
    for (int64_t i = 0; i < part->misses; i++)
        part->ids[part->missed[i]] = ids[i];
done:
    memory_free(ids);
    memory_free(keys);
    return status;
}

static nock_status add_window(nock_grouping *grouping, window *rows, nock_error *err)
{
    int64_t known = grouper_count(grouping->grouper);
    for (block *part = rows->blocks; part < rows->blocks + rows->count; part++) {
        int64_t before = grouper_count(grouping->grouper);
        CHECK(allocate_ids(grouping->ctx, part->length, &part->ids, err));
        CHECK(grouper_add(grouping->grouper, part->columns, part->ids, err));
        /* An empty table misses every row, which says nothing; the new keys say more. */
        part->misses = known ? count_ids_from(part, (uint32_t)known)
                             : grouper_count(grouping->grouper) - before;
    }
    return NOCK_OK;
}

/* Into how many tasks an aggregate is split. Beside look-ups it needs only some of the threads,
 * unless it is one of the slow kinds that cannot be aggregated apart. */
static int64_t share_count(const feed_round *work, int64_t index)
{
    const nock_grouping *grouping = work->grouping;
    const aggregate_kernel *kernel = grouping->aggregates[index].binding->aggregate;
    int64_t threads = nock_context_threads(grouping->ctx);
    if (work->numbered->rows < TASK_ROWS || (kernel->merge_sets && !kernel->has_no_store) ||
        (work->numbered->has_parts && !kernel->is_sequential))
        return 1;
    if (!kernel->is_sequential)
        threads =
            divide_up(work->given ? threads : divide_up(threads, 2), grouping->aggregate_count);
    return min_int64(threads, MOST_SHARES);
}

static nock_status aggregate_window(const feed_round *work, int64_t share, nock_error *err)
{
    const window *rows = work->numbered;
    state_set *sets = work->grouping->aggregates;
    int64_t first = work->grouping->key_count;
    int64_t index = 0;
    for (; share >= share_count(work, index); index++) {
        share -= share_count(work, index);
        first += binding_columns(sets[index].binding);
    }

    state_set *set = &sets[index];
    int64_t shares = share_count(work, index);
    for (const block *part = rows->blocks; part < rows->blocks + rows->count; part++) {
        CHECK(context_check_cancelled(set->ctx, err));
        if (shares > 1)
            CHECK(states_consume_share(set, part->columns + first, part->ids, part->length,
                                       share_of_ids(rows->sample, share, shares), err));
        else if (part->parts && part->parts[index].binding)
            CHECK(states_merge(set, &part->parts[index], NULL, err));
        else
            CHECK(states_consume(set, part->columns + first, part->ids, part->length, err));
    }
    return NOCK_OK;
}

static void sample_ids(window *rows)
{
    const block *part = rows->blocks;
    for (int64_t i = 0, passed = 0; i < ID_SAMPLE_SIZE; i++) {
        int64_t row = i * rows->rows / ID_SAMPLE_SIZE;
        while (row >= passed + part->length)
            passed += part++->length;
        rows->sample[i] = part->ids[row - passed];
    }
    order_id_sample(rows->sample);
}

static nock_status plan_aggregates(feed_round *work, nock_error *err)
{
    nock_grouping *grouping = work->grouping;
    work->aggregating_tasks = 0;
    if (work->numbered->count == 0)
        return NOCK_OK;
    for (int64_t i = 0; i < grouping->aggregate_count; i++) {
        CHECK(states_grow(&grouping->aggregates[i], grouping_count(grouping), err));
        work->aggregating_tasks += share_count(work, i);
    }
    if (work->aggregating_tasks > grouping->aggregate_count)
        sample_ids(work->numbered);
    return NOCK_OK;
}

/* The longest tasks come first: adding a window, then the aggregates, then the look-ups. */
static nock_status run_task(void *state, int64_t index, nock_error *err)
{
    const feed_round *work = state;
    if (!work->given && !work->looks_up && index-- == 0)
        return add_window(work->grouping, work->fresh, err);
    if (index < work->aggregating_tasks)
        return aggregate_window(work, index, err);
    return look_up(work->grouping, &work->fresh->blocks[index - work->aggregating_tasks], err);
}

static nock_status run_round(feed_round *work, nock_error *err)
{
    nock_grouping *grouping = work->grouping;
    window *fresh = work->fresh;
    int64_t bytes = (fresh->rows + work->numbered->rows) * 8 * grouping->column_count;
    int64_t misses = 0;

    /* With many groups the two ways give the same bits, and one thread gains nothing by looking. */
    bool is_alone = nock_context_threads(grouping->ctx) == 1 || fresh->count == 1;
    work->looks_up = !work->given && grouping->history.mostly_known &&
                     !(is_alone && grouper_count(grouping->grouper) > FEW_GROUPS);
    CHECK(plan_aggregates(work, err));
    int64_t tasks = work->aggregating_tasks + (work->looks_up ? fresh->count : !work->given);
    CHECK(pool_run(grouping->ctx, tasks, bytes, run_task, work, err));
    for (int64_t i = 0; i < grouping->aggregate_count; i++)
        grouping->aggregates[i].rows += share_count(work, i) > 1 ? work->numbered->rows : 0;

    for (block *part = fresh->blocks; part < fresh->blocks + fresh->count; part++) {
        if (work->looks_up && part->misses > 0)
            CHECK(add_misses(grouping, part, err));
        misses += part->misses;
        fresh->has_parts |= part->parts != NULL;
    }
    if (fresh->rows > 0 && !work->given)
        grouping->history =
            (key_history){min_int64(grouping->history.rows + fresh->rows, WINDOW_ROWS),
                          misses <= fresh->rows / ROWS_A_MISS};
    return NOCK_OK;
}

nock_status grouping_feed(nock_grouping *grouping, nock_datum *const *columns, uint32_t *ids,
                          int64_t length, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = grouping->ctx;
    chunk_cursor *cursors = NULL;
    window windows[2];
    feed_round work = {grouping, &windows[0], &windows[1], ids};
    for (window *rows = windows; rows < windows + 2; rows++) {
        rows->count = 0;
        clear_window(&work, rows);
    }

    TRY(ALLOCATE(cursors, grouping->column_count));
    for (int64_t i = 0; i < grouping->column_count; i++)
        cursors[i].column = columns[i];
    while (length > 0 || work.numbered->count > 0) {
        TRY(cut_window(&work, cursors, length, err));
        length -= work.fresh->rows;
        TRY(run_round(&work, err));
        clear_window(&work, work.numbered);
        work = (feed_round){grouping, work.numbered, work.fresh, work.given};
    }
done:
    clear_window(&work, &windows[0]);
    clear_window(&work, &windows[1]);
    memory_free(cursors);
    return status;
}
