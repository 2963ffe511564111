/* The executor of plain aggregates. Each block of rows gets a state of its own, and the states are
 * merged in order, so the result does not depend on which thread took which block. */
#include "compute/aggregate.h"

#include "base/context.h"
#include "base/pool.h"
#include "compute/flatten.h"

/* Blocks are handed to the pool this many at a time, which bounds the memory for their states. */
#define WINDOW_BLOCKS 512

/* From this mean length on, a run is cheaper to multiply out than to decode. */
#define LONG_RUN 128

struct nock_aggregate {
    object object;
    state_set total;
    nock_error failure;
};

typedef struct block {
    nock_span columns[MOST_AGGREGATE_COLUMNS];
    int64_t length;
    bool has_long_runs;
    state_set part;
} block;

/* Cuts the next block from columns that have `rest` rows left. */
static void take_block(const nock_binding *binding, chunk_cursor *cursors, int64_t rest, block *out)
{
    const aggregate_kernel *kernel = binding->aggregate;
    int64_t count = binding_columns(binding);
    int64_t length = chunk_cursors_available(cursors, count, rest);
    bool is_cut = !kernel->keeps_encoding;

    out->has_long_runs = false;
    if (count == 1 && is_cut) {
        nock_layout layout = cursors->column->type->layout;
        /* The runs are judged by the whole chunk, so once it is cut it stays so. */
        if (layout == NOCK_LAYOUT_RUN_END && !kernel->is_sequential && cursors->row == 0) {
            nock_span runs = span_of_rows(datum_chunk(cursors->column, cursors->chunk), 0, length);
            out->has_long_runs = span_child_range(&runs, 1).length <= length / LONG_RUN;
        }
        is_cut = !out->has_long_runs && layout != NOCK_LAYOUT_NULL;
    }
    out->length = is_cut ? min_int64(length, TASK_ROWS) : length;
    for (int64_t i = 0; i < count; i++)
        out->columns[i] = chunk_cursor_take(&cursors[i], out->length);
}

/* Consumes one value, and doubles that state up to `times` rows. */
static nock_status consume_repeated(state_set *set, nock_span value, int64_t times, nock_error *err)
{
    nock_status status = NOCK_OK;
    state_set power;
    states_start(&power, set->ctx, set->binding, 1);
    TRY(states_consume(&power, &value, NULL, 1, err));
    for (; times; times >>= 1) {
        if (times & 1)
            TRY(states_merge(set, &power, NULL, err));
        if (times > 1)
            TRY(states_merge(&power, &power, NULL, err));
    }
done:
    states_clear(&power);
    return status;
}

static nock_status consume_block(void *blocks, int64_t index, nock_error *err)
{
    block *rows = (block *)blocks + index;
    if (!rows->has_long_runs)
        return states_consume(&rows->part, rows->columns, NULL, rows->length, err);

    nock_span values = nock_span_child(rows->columns, 1);
    for (run_walk run = run_walk_start(rows->columns); run_walk_next(&run);)
        CHECK(
            consume_repeated(&rows->part, nock_span_slice(&values, run.index, 1), run.length, err));
    return NOCK_OK;
}

/* Consumes up to `capacity` blocks at once, and takes their rows off `*rest`. */
static nock_status consume_window(state_set *total, chunk_cursor *cursors, int64_t *rest,
                                  block *blocks, int64_t capacity, nock_error *err)
{
    int64_t count = 0;
    int64_t rows = 0;
    for (; count < capacity && rows < *rest; count++) {
        take_block(total->binding, cursors, *rest - rows, &blocks[count]);
        states_start(&blocks[count].part, total->ctx, total->binding, 1);
        rows += blocks[count].length;
    }
    *rest -= rows;

    int64_t bytes = work_bytes(total->binding->argument_types[0], rows);
    nock_status status = pool_run(total->ctx, count, bytes, consume_block, blocks, err);
    for (int64_t i = 0; i < count; i++) {
        if (status == NOCK_OK)
            status = states_merge(total, &blocks[i].part, NULL, err);
        states_clear(&blocks[i].part);
    }
    return status;
}

nock_status states_consume_columns(state_set *set, nock_datum *const *columns, int64_t length,
                                   nock_error *err)
{
    nock_status status = NOCK_OK;
    const aggregate_kernel *kernel = set->binding->aggregate;
    chunk_cursor cursors[MOST_AGGREGATE_COLUMNS] = {0};
    int64_t capacity = length / TASK_ROWS;
    block only;
    block *blocks = &only;
    for (int64_t i = 0; i < binding_columns(set->binding); i++) {
        cursors[i].column = columns[i];
        capacity += datum_chunk_count(columns[i]);
    }
    capacity = min_int64(capacity, WINDOW_BLOCKS);

    /* A lone block needs no state of its own. */
    if (kernel->is_sequential || kernel->keeps_encoding ||
        (capacity == 1 && columns[0]->type->layout != NOCK_LAYOUT_RUN_END)) {
        for (; length > 0; length -= only.length) {
            CHECK(context_check_cancelled(set->ctx, err));
            take_block(set->binding, cursors, length, &only);
            CHECK(states_consume(set, only.columns, NULL, only.length, err));
        }
        return NOCK_OK;
    }
    nock_context *ctx = set->ctx;
    if (capacity > 1)
        CHECK(ALLOCATE(blocks, capacity));
    while (length > 0 && status == NOCK_OK)
        status = consume_window(set, cursors, &length, blocks, capacity, err);
    if (blocks != &only)
        memory_free(blocks);
    return status;
}

static nock_status finish_scalar(const state_set *total, nock_scalar **out, nock_error *err)
{
    nock_array *row;
    CHECK(total->binding->aggregate->finish(total, (row_range){0, 1}, &row, err));
    return scalar_adopt(total->ctx, row, out, err);
}

nock_status run_aggregate(nock_context *ctx, const nock_binding *binding,
                          nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t length = binding->arity ? arguments[0]->length : 0;
    state_set total;
    for (int64_t i = 0; i < binding->arity; i++) {
        CHECK(expect_column(binding, arguments[i], err));
        CHECK(expect_same_length(binding, length, arguments[i]->length, err));
    }

    states_start(&total, ctx, binding, 1);
    TRY(states_consume_columns(&total, arguments, length, err));
    if (binding->aggregate->gives_array)
        TRY(binding->aggregate->finish(&total, (row_range){0, 1}, (nock_array **)out, err));
    else
        TRY(finish_scalar(&total, (nock_scalar **)out, err));
done:
    states_clear(&total);
    return status;
}

static void clear_aggregate(void *self)
{
    nock_aggregate *aggregate = self;
    const nock_binding *binding = aggregate->total.binding;
    states_clear(&aggregate->total);
    nock_binding_release((nock_binding *)binding);
}

nock_status nock_aggregate_create(nock_context *ctx, const nock_binding *binding,
                                  nock_aggregate **out, nock_error *err)
{
    const char *name = binding->function->entry.name;
    *out = NULL;
    if (binding->function->kind != NOCK_FUNCTION_AGGREGATE)
        return ERROR(NOCK_ERROR_ARGUMENT, "%s is not an aggregate function", name);
    if (binding->arity > 1 || binding->aggregate->gives_array)
        return ERROR(NOCK_ERROR_UNSUPPORTED,
                     "to give %s its input in parts, use a grouping with no keys", name);
    *out = object_create(ctx, sizeof **out, clear_aggregate, err);
    if (!*out)
        return NOCK_ERROR_MEMORY;
    states_start(&(*out)->total, memory_context(*out), nock_binding_retain(binding), 1);
    return NOCK_OK;
}

void nock_aggregate_release(nock_aggregate *aggregate)
{
    object_release(aggregate);
}

nock_status nock_aggregate_consume(nock_aggregate *aggregate, const nock_datum *rows,
                                   nock_error *err)
{
    const nock_binding *binding = aggregate->total.binding;
    nock_error *failure = &aggregate->failure;
    CHECK(error_repeat(failure, err));
    if (binding->arity) {
        CHECK(expect_bound_type(binding, 0, rows, err));
        CHECK(expect_column(binding, rows, err));
    }
    failure->status =
        states_consume_columns(&aggregate->total, (nock_datum **)&rows, rows->length, failure);
    return error_repeat(failure, err);
}

nock_status nock_aggregate_merge(nock_aggregate *aggregate, const nock_aggregate *other,
                                 nock_error *err)
{
    nock_error *failure = &aggregate->failure;
    CHECK(error_repeat(failure, err));
    CHECK(error_repeat(&other->failure, err));
    if (other->total.binding != aggregate->total.binding)
        return ERROR(NOCK_ERROR_ARGUMENT, "only aggregates of one binding can be merged");
    failure->status = states_merge(&aggregate->total, &other->total, NULL, failure);
    return error_repeat(failure, err);
}

nock_status nock_aggregate_finish(const nock_aggregate *aggregate, nock_scalar **out,
                                  nock_error *err)
{
    *out = NULL;
    CHECK(error_repeat(&aggregate->failure, err));
    return finish_scalar(&aggregate->total, out, err);
}
