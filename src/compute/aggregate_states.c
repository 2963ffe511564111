/* The states of one aggregate: growing them, feeding them rows, and merging them. */
#include "base/pool.h"
#include "compute/aggregate.h"
#include "compute/flatten.h"

void states_start(state_set *set, nock_context *ctx, const nock_binding *binding, int64_t count)
{
    *set = (state_set){ctx, binding, set->only, count, .capacity = 1};
}

void states_clear(state_set *set)
{
    if (!set->binding)
        return;
    void (*clear)(void *) = set->binding->aggregate->clear;
    for (int64_t group = 0; clear && group < set->count; group++)
        clear(state_at(set, group));
    if (set->states != set->only)
        memory_free(set->states);
    object_release(set->store);
    set->binding = NULL;
}

/* Fresh pages cost the most, and each thread can fault in its own. */
#define ZEROED_BYTES (INT64_C(2) << 20)

typedef struct byte_range {
    char *start;
    int64_t size;
} byte_range;

static nock_status zero_part(void *state, int64_t index, nock_error *err)
{
    const byte_range *all = state;
    int64_t done = index * ZEROED_BYTES;
    (void)err;
    memset(all->start + done, 0, min_int64(all->size - done, ZEROED_BYTES));
    return NOCK_OK;
}

nock_status states_grow(state_set *set, int64_t count, nock_error *err)
{
    int64_t size = set->binding->aggregate->state_size;
    if (count > set->capacity) {
        int64_t capacity = max_int64(count, 2 * set->capacity);
        bool is_inline = set->states == set->only;
        char *states =
            memory_resize(set->ctx, is_inline ? NULL : set->states, capacity * size, err);
        if (!states)
            return NOCK_ERROR_MEMORY;
        if (is_inline)
            memcpy(states, set->only, size);
        set->states = states;
        set->capacity = capacity;
    }
    if (count > set->count) {
        byte_range fresh = {state_at(set, set->count), (count - set->count) * size};
        CHECK(pool_run(set->ctx, divide_up(fresh.size, ZEROED_BYTES), fresh.size, zero_part, &fresh,
                       err));
        set->count = count;
    }
    return NOCK_OK;
}

/* No tally can overflow while the rows do not. */
static nock_status check_room(const state_set *set, int64_t rows, nock_error *err)
{
    if (rows > INT64_MAX - set->rows)
        return ERROR(NOCK_ERROR_OVERFLOW, "the input has more rows than an int64 counts");
    return NOCK_OK;
}

nock_status states_merge(state_set *set, const state_set *later, const uint32_t *ids,
                         nock_error *err)
{
    const aggregate_kernel *kernel = set->binding->aggregate;
    _Alignas(8) char copy[MOST_STATE_BYTES];
    CHECK(check_room(set, later->rows, err));
    if (kernel->merge_sets)
        CHECK(kernel->merge_sets(set, later, ids, err));

    for (int64_t group = 0; group < later->count; group++) {
        tally *ours = state_at(set, merged_group(ids, group));
        const tally *theirs = state_at(later, group);
        if (ours == theirs)
            theirs = memcpy(copy, theirs, kernel->state_size);
        if (kernel->merge && tally_values(theirs) > 0)
            kernel->merge(set->binding, ours, theirs);
        *ours = (*ours + tally_values(theirs)) | (*theirs & TALLY_HAS_NULLS);
    }
    set->rows += later->rows;
    return NOCK_OK;
}

static nock_status run_kernel(state_set *set, const nock_span *columns, const uint32_t *ids,
                              int64_t length, nock_error *err)
{
    const aggregate_kernel *kernel = set->binding->aggregate;
    int64_t count = binding_columns(set->binding);
    const nock_span *values = count ? &columns[count - 1] : NULL;
    aggregate_run run = {set, columns, ids, length};
    uint8_t validity[TASK_ROWS / 8];
    CHECK(check_room(set, length, err));

    if (values && length <= TASK_ROWS && (ids || !kernel->keeps_encoding) &&
        span_has_hidden_nulls(values)) {
        span_logical_validity(values, validity);
        run.valid = (bits){validity, 0};
        run.null_count = length - simd()->bits_count(run.valid, length);
    } else if (values) {
        run.null_count = span_logical_null_count(values);
        run.valid = run.null_count ? span_validity(values) : ALL_BITS;
    }
    CHECK(kernel->consume(&run, err));
    set->rows += length;
    return NOCK_OK;
}

static nock_status consume_halves(state_set *set, const nock_span *columns, const uint32_t *ids,
                                  int64_t length, nock_error *err)
{
    const row_range halves[] = {{0, length / 2}, {length / 2, length - length / 2}};
    for (const row_range *half = halves; half < halves + 2; half++) {
        nock_span part[MOST_AGGREGATE_COLUMNS];
        for (int64_t i = 0; i < binding_columns(set->binding); i++)
            part[i] = nock_span_slice(&columns[i], half->start, half->length);
        CHECK(states_consume(set, part, ids ? ids + half->start : NULL, half->length, err));
    }
    return NOCK_OK;
}

nock_status states_consume(state_set *set, const nock_span *columns, const uint32_t *ids,
                           int64_t length, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_span flat[MOST_AGGREGATE_COLUMNS];
    nock_array *copies[MOST_AGGREGATE_COLUMNS] = {0};
    if (set->binding->aggregate->keeps_encoding)
        return run_kernel(set, columns, ids, length, err);

    for (int64_t i = 0; i < binding_columns(set->binding) && status == NOCK_OK; i++) {
        flat[i] = columns[i];
        status = span_flatten(set->ctx, &flat[i], &copies[i], err);
    }
    if (status == NOCK_OK)
        status = run_kernel(set, flat, ids, length, err);
    else if (status == NOCK_ERROR_OVERFLOW && length > 1)
        status = consume_halves(set, columns, ids, length, err);
    for (int i = 0; i < MOST_AGGREGATE_COLUMNS; i++)
        nock_array_release(copies[i]);
    return status;
}
