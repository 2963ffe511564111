/* The reader that runs a plan. It gathers a window of pieces from the source on the caller's
 * thread, runs them on the pool, and uses their results in order.
 *
 * Where a batch is cut depends on that batch alone, and each piece's groups are merged on their
 * own. So the size of the window, which follows the number of threads, never shows in a result. */
#include <nock/query.h>

#include "base/context.h"
#include "base/pool.h"
#include "compute/grouping.h"
#include "core/datum.h"
#include "query/piece.h"
#include "query/sort.h"

/* A window is full at either of these for each thread. Reading has just checked its bytes, so it
 * should be small enough for them still to be in cache. */
#define WINDOW_BYTES_PER_THREAD (4 << 20)
#define WINDOW_PIECES_PER_THREAD 32

/* Live streams send batches smaller than this, whose rows should not wait for the next ones. */
#define SMALL_BATCH_ROWS 8192

#define FEWEST_ROWS_A_GROUP 4

typedef struct query {
    nock_context *ctx;
    nock_reader *source; /* NULL once it has ended */
    plan steps;
    int64_t rows_wanted; /* until the limit */

    nock_batch *uncut; /* the batch that the next piece comes from, or NULL */
    int64_t uncut_start;
    int64_t uncut_row_bytes;

    vector window; /* of pieces */
    int64_t delivered;

    /* Whether it pays for each piece to group its own rows, for one thread to merge. */
    bool groups_apart;
    nock_reader *groups; /* once the source has ended */
    nock_reader *sorted;

    /* A failure of the source, held until the rows before it have been given. */
    nock_error failure;
} query;

static piece *piece_at(const query *self, int64_t index)
{
    return (piece *)self->window.items + index;
}

static void end_source(query *self)
{
    nock_reader_release(MOVE(self->source));
    nock_batch_release(MOVE(self->uncut));
}

static void read_batch(query *self)
{
    nock_error failure;
    if (nock_reader_next(self->source, &self->uncut, &failure) != NOCK_OK)
        self->failure = failure;
    if (!self->uncut) {
        end_source(self);
        return;
    }
    const nock_datum *rows = nock_batch_datum(self->uncut);
    self->uncut_start = 0;
    self->uncut_row_bytes = divide_up(nock_datum_byte_size(rows), max_int64(rows->length, 1));
}

/* Moves the next rows of the uncut batch into the window. */
static nock_status cut_piece(query *self, int64_t *rows, nock_error *err)
{
    const plan *steps = &self->steps;
    int64_t left = self->uncut->datum.length - self->uncut_start;
    bool is_whole = !steps->filters && plan_only_counts(steps);
    *rows = is_whole ? left : min_int64(left, TASK_ROWS);
    piece next = {self->uncut, {self->uncut_start, *rows}};

    CHECK(vector_append(self->ctx, &self->window, &next, 1, sizeof next, err));
    nock_batch_retain(next.batch);
    self->uncut_start += *rows;
    if (*rows == left)
        nock_batch_release(MOVE(self->uncut));
    return NOCK_OK;
}

/* Whether to run the window before reading on, for the sake of whoever waits for its rows. */
static bool rows_are_awaited(const query *self, int64_t window_rows)
{
    if (self->steps.aggregates || self->steps.sort || self->uncut || self->window.count == 0)
        return false;
    const nock_batch *last = piece_at(self, self->window.count - 1)->batch;
    return window_rows >= self->rows_wanted || last->datum.length < SMALL_BATCH_ROWS;
}

static void empty_window(query *self)
{
    for (int64_t i = 0; i < self->window.count; i++)
        piece_clear(&self->steps, piece_at(self, i));
    self->window.count = 0;
    self->delivered = 0;
}

/* A fault waits until the piece's turn, which never comes if the limit is reached first. */
static nock_status run_piece(void *state, int64_t index, nock_error *err)
{
    const query *self = state;
    piece *part = piece_at(self, self->delivered + index);
    (void)err;
    if (part->batch)
        part->failure.status =
            piece_run(self->ctx, &self->steps, part, self->groups_apart, &part->failure);
    return NOCK_OK;
}

/* Runs the pieces that are not delivered, and still hold their rows. */
static nock_status run_window(query *self, int64_t bytes, nock_error *err)
{
    return pool_run(self->ctx, self->window.count - self->delivered, bytes, run_piece, self, err);
}

/* Replaces the window with the next one, and runs it. */
static nock_status advance_window(query *self, nock_error *err)
{
    int64_t threads = nock_context_threads(self->ctx);
    int64_t most_bytes = size_multiply(threads, WINDOW_BYTES_PER_THREAD);
    /* A grouping's first window is the likeliest to run twice. */
    bool is_trial = self->groups_apart && self->window.count == 0;
    int64_t most_pieces = size_multiply(threads, is_trial ? 1 : WINDOW_PIECES_PER_THREAD);
    int64_t window_rows = 0;
    int64_t bytes = 0;

    empty_window(self);
    while (self->window.count < most_pieces && !rows_are_awaited(self, window_rows)) {
        /* Wide pieces still get a thread each. */
        if (bytes >= most_bytes && self->window.count >= threads)
            break;
        CHECK(context_check_cancelled(self->ctx, err));
        if (!self->uncut)
            read_batch(self);
        if (!self->uncut)
            break;

        int64_t rows = 0;
        CHECK(cut_piece(self, &rows, err));
        window_rows = size_add(window_rows, rows);
        bytes = size_add(bytes, size_multiply(rows, self->uncut_row_bytes));
    }
    return run_window(self, bytes, err);
}

static nock_status next_rows(query *self, nock_batch **out, nock_error *err)
{
    while (!*out) {
        if (self->delivered < self->window.count) {
            piece *next = piece_at(self, self->delivered++);
            CHECK(error_repeat(&next->failure, err));
            *out = MOVE(next->kept);
        } else if (self->source) {
            CHECK(advance_window(self, err));
        } else {
            return error_repeat(&self->failure, err);
        }
    }
    return NOCK_OK;
}

/* Once most rows of a piece are groups or distinct values of their own, merging costs as much as
 * grouping, and later pieces go straight to `all`. Those that ran meanwhile run again, or the
 * window would show. */
static nock_status add_piece(query *self, nock_grouping *all, const piece *part, nock_error *err)
{
    CHECK(error_repeat(&part->failure, err));
    if (part->passed == 0)
        return NOCK_OK;
    if (!part->groups)
        return nock_grouping_consume(all, (nock_datum **)part->columns, part->passed, err);

    int64_t merged = all->grouper ? grouping_count(part->groups) : 0;
    for (int64_t i = 0; i < all->aggregate_count; i++)
        merged = max_int64(merged, part->groups->aggregates[i].distinct);
    self->groups_apart = merged <= part->passed / FEWEST_ROWS_A_GROUP;
    CHECK(nock_grouping_merge(all, part->groups, err));
    return self->groups_apart ? NOCK_OK : run_window(self, INT64_MAX, err);
}

static nock_status find_groups(query *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    const plan *steps = &self->steps;
    int64_t column_count = steps->key_types.count + steps->groups.bindings.count;
    nock_grouping *all = NULL;
    const char **names = NULL;
    nock_table *table = NULL;

    TRY(grouping_for_plan(ctx, steps, &all, err));
    self->groups_apart = true;
    while (self->source) {
        TRY(advance_window(self, err));
        while (self->delivered < self->window.count)
            TRY(add_piece(self, all, piece_at(self, self->delivered++), err));
    }
    empty_window(self);
    TRY(error_repeat(&self->failure, err));

    TRY(ALLOCATE(names, column_count));
    for (int64_t i = 0; i < column_count; i++)
        names[i] = "";
    TRY(nock_grouping_finish(all, names, &table, err));
    TRY(nock_reader_from_table(ctx, table, TASK_ROWS, &self->groups, err));
done:
    nock_table_release(table);
    memory_free(names);
    nock_grouping_release(all);
    return status;
}

static nock_status next_groups(query *self, nock_batch **out, nock_error *err)
{
    nock_batch *groups = NULL;
    if (!self->groups)
        CHECK(find_groups(self, err));
    CHECK(nock_reader_next(self->groups, &groups, err));
    if (!groups)
        return NOCK_OK;

    const plan *steps = &self->steps;
    nock_status status =
        compute_batch(self->ctx, &steps->results, groups, steps->unsorted, out, err);
    nock_batch_release(groups);
    return status;
}

static nock_status next_unsorted(query *self, nock_batch **out, nock_error *err)
{
    if (self->steps.aggregates)
        return next_groups(self, out, err);
    if (self->steps.filters || self->steps.computes)
        return next_rows(self, out, err);
    return nock_reader_next(self->source, out, err);
}

static nock_status sort_rows(query *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    sorter rows = {self->ctx, &self->steps};

    for (;;) {
        nock_batch *batch = NULL;
        TRY(next_unsorted(self, &batch, err));
        if (!batch)
            break;
        TRY(sorter_add(&rows, batch, err));
        if (self->source)
            TRY(sorter_hint(&rows, self->source, err));
    }
    nock_reader_release(MOVE(self->groups));
    TRY(sorter_finish(&rows, &self->sorted, err));
done:
    sorter_clear(&rows);
    return status;
}

static nock_status query_next(void *state, nock_batch **out, nock_error *err)
{
    query *self = state;
    nock_batch *batch = NULL;

    if (self->rows_wanted == 0)
        return NOCK_OK;
    if (self->steps.sort && !self->sorted)
        CHECK(sort_rows(self, err));
    if (self->sorted)
        CHECK(nock_reader_next(self->sorted, &batch, err));
    else
        CHECK(next_unsorted(self, &batch, err));

    if (batch && batch->datum.length < self->rows_wanted) {
        self->rows_wanted -= batch->datum.length;
        *out = batch;
        return NOCK_OK;
    }

    nock_status status = NOCK_OK;
    if (batch)
        status = nock_batch_slice(self->ctx, batch, 0, self->rows_wanted, out, err);
    nock_batch_release(batch);
    self->rows_wanted = 0;
    empty_window(self);
    end_source(self);
    return status;
}

static void query_release(void *state)
{
    query *self = state;
    empty_window(self);
    vector_clear(&self->window);
    end_source(self);
    nock_reader_release(self->groups);
    nock_reader_release(self->sorted);
    query_plan_clear(&self->steps);
    nock_context_release(self->ctx);
    memory_free(self);
}

nock_status nock_reader_query(nock_context *ctx, nock_reader *source, const nock_options *clauses,
                              nock_reader **out, nock_error *err)
{
    static const nock_reader_callbacks callbacks = {
        .size = sizeof callbacks, .next = query_next, .release = query_release};
    query *self = NULL;
    *out = NULL;

    CHECK(ALLOCATE(self, 1));
    self->ctx = nock_context_retain(ctx);
    self->source = nock_reader_retain(source);

    nock_status status = plan_make(ctx, source, clauses, &self->steps, err);
    if (status != NOCK_OK) {
        query_release(self);
        return status;
    }
    self->rows_wanted = self->steps.limit;
    return nock_reader_create(ctx, self->steps.schema, &callbacks, self, out, err);
}
