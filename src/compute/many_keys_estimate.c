/* Estimating how many distinct keys there are, from how often a random sample repeats itself. */
#include <math.h>

#include "compute/many_keys_search.h"
#include "core/compare/rows.h"

#define STEP_ROWS 128

typedef struct sample {
    hash_table seen; /* only the tags are compared */
    vector times;    /* for each key, a byte that counts up to 3 */
    int64_t size;
    int64_t keys_met[4]; /* how many were met so many times */
} sample;

static bool is_any_key(const void *sought, int64_t number)
{
    (void)sought;
    (void)number;
    return true;
}

static void note_key(sample *drawn, uint64_t hash)
{
    uint8_t *times = drawn->times.items;
    int64_t key = hash_table_find(&drawn->seen, hash, is_any_key, NULL);
    if (key < 0) {
        key = drawn->times.count++;
        times[key] = 0;
        hash_table_insert(&drawn->seen, hash, key);
    }
    drawn->keys_met[times[key]]--;
    times[key] = (uint8_t)min_int64(times[key] + 1, 3);
    drawn->keys_met[times[key]]++;
}

/* The rows and the seed are fixed, so that one input always takes one path. */
static void draw_rows(sample *drawn, nock_datum *const *columns, int64_t count)
{
    uint64_t hashes[STEP_ROWS] = {0};
    nock_span rows[STEP_ROWS];
    for (int64_t column = 0; column < count; column++) {
        for (int64_t i = 0; i < STEP_ROWS; i++) {
            uint64_t random = hash_integer(0, drawn->size + i) >> 32;
            rows[i] = column_rows(columns[column], (int64_t)(random * columns[0]->length >> 32), 1);
            __builtin_prefetch(rows[i].values);
        }
        for (int64_t i = 0; i < STEP_ROWS; i++)
            hashes[i] = row_hash(&rows[i], 0, hashes[i], &equal_keys);
    }
    for (int64_t i = 0; i < STEP_ROWS; i++)
        note_key(drawn, hashes[i]);
    drawn->size += STEP_ROWS;
}

static bool shows_few_keys(const sample *drawn)
{
    return drawn->keys_met[1] < drawn->size / 16 ||
           (drawn->size >= 512 && drawn->keys_met[2] >= drawn->size / 32);
}

nock_status estimate_key_count(nock_context *ctx, nock_datum *const *columns, int64_t count,
                               int64_t *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t length = columns[0]->length;
    int64_t most = (int64_t)(3 * sqrt((double)length));
    sample drawn = {0};

    do {
        TRY(hash_table_reserve(ctx, &drawn.seen, STEP_ROWS, err));
        TRY(vector_reserve(ctx, &drawn.times, STEP_ROWS, 1, err));
        draw_rows(&drawn, columns, count);
    } while (drawn.size < most && !shows_few_keys(&drawn));

    /* Chao's estimator of the keys that were not met. */
    int64_t unmet = drawn.keys_met[1] * drawn.keys_met[1] / (2 * drawn.keys_met[2] + 2);
    *out = min_int64(drawn.times.count + unmet, length);
done:
    hash_table_clear(&drawn.seen);
    vector_clear(&drawn.times);
    return status;
}
