/* Noticing that rows are in order already, or in the opposite order. Most input that is not shows
 * it within a few rows. */
#include "base/pool.h"
#include "compute/kernels/sort/sorter.h"

#define STEP_ROWS 1024

/* How neighbours compare. */
enum { RISES = 1, TIES = 2, FALLS = 4, ANYTHING = 7 };

typedef struct order_check {
    const sort_key *key;
    int64_t count;
    bool allows_ties;
    _Atomic unsigned steps;
} order_check;

/* Ties in the opposite order would have to be turned back, to be stable. */
static bool is_hopeless(const order_check *check, unsigned steps)
{
    return (steps & FALLS && steps != FALLS) || (steps & TIES && !check->allows_ties);
}

static bool any_of(number_kind kind, comparison op, const void *a, const void *b, int64_t count)
{
    uint8_t marks[STEP_ROWS / 8];
    simd()->compare[kind](op, a, b, kind == NUMBER_UINT8, count, marks);
    return simd()->bits_find((bits){marks, 0}, ALL_BITS, true, count);
}

/* Of `count` rows from `first` on, each with the next. */
static unsigned steps_of_words(const sort_key *key, int64_t first, int64_t count)
{
    uint64_t words[STEP_ROWS + 1];
    uint8_t classes[STEP_ROWS + 1];
    key_load(key, 0, NULL, first, count + 1, words, classes);
    if (classes[count] != ROW_VALUE ||
        any_of(NUMBER_UINT8, COMPARE_NOT_EQUAL, classes, &(uint8_t){ROW_VALUE}, count))
        return ANYTHING;
    return any_of(NUMBER_UINT64, COMPARE_LESS, words, words + 1, count) * RISES |
           any_of(NUMBER_UINT64, COMPARE_EQUAL, words, words + 1, count) * TIES |
           any_of(NUMBER_UINT64, COMPARE_GREATER, words, words + 1, count) * FALLS;
}

static unsigned steps_of_bytes(const sort_key *key, int64_t first, int64_t count)
{
    unsigned steps = 0;
    if (key->valid.data && simd()->bits_count(bits_skip(key->valid, first), count + 1) <= count)
        return ANYTHING;
    for (int64_t row = first; row < first + count; row++) {
        int order = key_compare_bytes(key, row, row + 1);
        steps |= order < 0 ? RISES : order == 0 ? TIES : FALLS;
    }
    return steps;
}

static unsigned steps_of(const sort_key *key, int64_t first, int64_t count)
{
    return key_is_bytes(key) ? steps_of_bytes(key, first, count)
                             : steps_of_words(key, first, count);
}

static nock_status check_block(void *state, int64_t index, nock_error *err)
{
    order_check *check = state;
    int64_t end = index * TASK_ROWS + task_length(check->count - 1, index);
    unsigned steps = check->steps;
    (void)err;
    for (int64_t row = index * TASK_ROWS; row < end && !is_hopeless(check, steps); row += STEP_ROWS)
        steps |= steps_of(check->key, row, min_int64(end - row, STEP_ROWS));
    check->steps |= steps;
    return NOCK_OK;
}

typedef struct row_filling {
    uint64_t *rows;
    int64_t count;
    bool is_reversed;
} row_filling;

static nock_status fill_block(void *state, int64_t index, nock_error *err)
{
    row_filling job = *(const row_filling *)state;
    int64_t end = index * TASK_ROWS + task_length(job.count, index);
    (void)err;
    for (int64_t i = index * TASK_ROWS; i < end; i++)
        job.rows[i] = (uint64_t)(job.is_reversed ? job.count - 1 - i : i);
    return NOCK_OK;
}

nock_status sort_if_presorted(nock_context *ctx, const key_list *keys, int64_t count,
                              bool allows_ties, uint64_t *rows, bool *is_done, nock_error *err)
{
    const sort_key *key = keys->keys.items;
    *is_done = false;
    if (count < STEP_ROWS || keys->keys.count == 0 || !key_has_words(key))
        return NOCK_OK;

    bool ties_are_final = keys->keys.count == 1 && (key_is_bytes(key) || key_is_one_word(key));
    order_check check = {key, count, allows_ties && ties_are_final, steps_of(key, 0, 32)};
    if (!is_hopeless(&check, check.steps))
        CHECK(pool_run(ctx, task_count(count - 1), 8 * count, check_block, &check, err));
    *is_done = !is_hopeless(&check, check.steps);
    if (!*is_done)
        return NOCK_OK;
    return pool_run(ctx, task_count(count), 8 * count, fill_block,
                    &(row_filling){rows, count, check.steps == FALLS}, err);
}
