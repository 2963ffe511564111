/* Spreading one aggregate over several threads. Each takes the rows whose ids lie in its own range,
 * so every state still gets its rows in order, and no result depends on the ranges. */
#include <stdlib.h>

#include "base/pool.h"
#include "base/vector.h"
#include "compute/grouping.h"
#include "compute/kernels/select/filter.h"

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

void order_id_sample(uint32_t sample[ID_SAMPLE_SIZE])
{
    qsort(sample, ID_SAMPLE_SIZE, sizeof *sample, compare_ids);
}

id_range share_of_ids(const uint32_t sample[ID_SAMPLE_SIZE], int64_t index, int64_t count)
{
    return (id_range){index == 0 ? 0 : sample[index * ID_SAMPLE_SIZE / count],
                      index + 1 == count ? NO_GROUP : sample[(index + 1) * ID_SAMPLE_SIZE / count]};
}

static nock_status consume_chosen(state_set *set, const nock_span *columns, const uint32_t *ids,
                                  int64_t length, bits chosen, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t count = simd()->bits_count(chosen, length);
    nock_array *copies[MOST_AGGREGATE_COLUMNS] = {0};
    nock_span kept[MOST_AGGREGATE_COLUMNS];
    if (count == 0)
        return NOCK_OK;

    uint32_t *kept_ids = memory_allocate(set->ctx, count * 4, err);
    TRY(kept_ids ? NOCK_OK : NOCK_ERROR_MEMORY);
    simd()->filter[2](ids, chosen, length, count, kept_ids);
    for (int64_t i = 0; i < binding_columns(set->binding); i++) {
        TRY(filter_span(set->ctx, &columns[i], (row_mask){chosen, ALL_BITS}, &copies[i], err));
        kept[i] = nock_array_span(copies[i]);
    }
    TRY(states_consume(set, kept, kept_ids, count, err));
done:
    memory_free(kept_ids);
    handles_release(copies, MOST_AGGREGATE_COLUMNS);
    return status;
}

nock_status states_consume_share(const state_set *set, const nock_span *columns,
                                 const uint32_t *ids, int64_t length, id_range share,
                                 nock_error *err)
{
    state_set view = *set;
    uint32_t extremes[2] = {UINT32_MAX, 0};
    uint8_t chosen[TASK_ROWS / 8];
    uint8_t below_end[TASK_ROWS / 8];

    simd()->min_max[NUMBER_UINT32](ids, ALL_BITS, length, extremes);
    if (extremes[1] < share.start || extremes[0] >= share.end)
        return NOCK_OK;
    if (extremes[0] >= share.start && extremes[1] < share.end)
        return states_consume(&view, columns, ids, length, err);

    simd()->compare[NUMBER_UINT32](COMPARE_GREATER_EQUAL, ids, &share.start, true, length, chosen);
    simd()->compare[NUMBER_UINT32](COMPARE_LESS, ids, &share.end, true, length, below_end);
    simd()->bits_logic(LOGIC_AND, (bits){chosen, 0}, (bits){below_end, 0}, length, chosen);
    return consume_chosen(&view, columns, ids, length, (bits){chosen, 0}, err);
}
