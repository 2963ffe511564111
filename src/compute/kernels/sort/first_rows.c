/* The first rows in sorted order. The last of that many in a sample is a bound on the true last, so
 * one pass can rule out nearly every row. */
#include <math.h>

#include "base/pool.h"
#include "compute/kernels/sort/sorter.h"

/* With fewer rows than this for each wanted one, too few are ruled out. */
#define WORTH_SIFTING 64

#define BLOCK_ROWS 1024

typedef struct sieve {
    nock_context *ctx;
    const sort_key *key;
    int64_t count;
    int64_t bound;
    uint64_t word; /* of the bound */
    uint8_t class;
    vector *kept; /* for each task */
} sieve;

/* Strings that share their first word all pass, so these are compared whole. */
static int64_t drop_later_strings(const sieve *job, int64_t *rows, int64_t count)
{
    sort_key key = *job->key;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += !bits_get(key.valid, rows[i]) || key_compare_bytes(&key, rows[i], job->bound) <= 0;
    }
    return kept;
}

static nock_status sift_task(void *state, int64_t index, nock_error *err)
{
    const sieve *job = state;
    int64_t end = index * TASK_ROWS + task_length(job->count, index);
    uint64_t words[BLOCK_ROWS];
    uint8_t classes[BLOCK_ROWS];
    uint8_t passes[BLOCK_ROWS / 8];
    uint8_t is_special[BLOCK_ROWS / 8];
    static const uint8_t ordinary = ROW_VALUE;
    bool nulls_first = job->key->order.nulls_first;
    /* Among values the words decide. NaN and null pass together, unless the bound comes before
     * both. */
    bool specials_pass = nulls_first || job->class != ROW_VALUE;
    uint64_t last_word = job->class == ROW_VALUE ? job->word : nulls_first ? 0 : UINT64_MAX;

    for (int64_t start = index * TASK_ROWS; start < end; start += BLOCK_ROWS) {
        int64_t count = min_int64(end - start, BLOCK_ROWS);
        key_load(job->key, 0, NULL, start, count, words, classes);
        simd()->compare[NUMBER_UINT64](COMPARE_LESS_EQUAL, words, &last_word, true, count, passes);
        simd()->compare[NUMBER_UINT8](COMPARE_NOT_EQUAL, classes, &ordinary, true, count,
                                      is_special);
        simd()->bits_logic(specials_pass ? LOGIC_OR : LOGIC_AND_NOT, (bits){passes, 0},
                           (bits){is_special, 0}, count, passes);
        int64_t kept = simd()->bits_count((bits){passes, 0}, count);
        simd()->mask_to_rows((bits){passes, 0}, count, kept, start, (int64_t *)words);
        if (key_is_bytes(job->key) && job->class == ROW_VALUE)
            kept = drop_later_strings(job, (int64_t *)words, kept);
        CHECK(vector_append(job->ctx, &job->kept[index], words, kept, sizeof *words, err));
    }
    return NOCK_OK;
}

static nock_status find_bound(nock_context *ctx, const key_list *keys, int64_t wanted, sieve *job,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t size = (int64_t)sqrt((double)job->count * (double)wanted);
    uint64_t *sample = NULL;
    nock_array *sorted = NULL;

    TRY(ALLOCATE(sample, size));
    for (int64_t i = 0; i < size; i++)
        sample[i] = (uint64_t)(i * (job->count / size));
    TRY(sort_rows(ctx, keys, size, (sort_wants){&(row_range){wanted - 1, 1}, 1, .rows = sample},
                  &sorted, err));
    job->bound = ((const int64_t *)values_of(sorted))[wanted - 1];
    key_load(job->key, 0, NULL, job->bound, 1, &job->word, &job->class);
done:
    memory_free(sample);
    nock_array_release(sorted);
    return status;
}

static nock_status sift(nock_context *ctx, const key_list *keys, int64_t count, int64_t wanted,
                        vector *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    sieve job = {ctx, keys->keys.items, count};
    int64_t tasks = task_count(count);

    TRY(find_bound(ctx, keys, wanted, &job, err));
    TRY(ALLOCATE(job.kept, tasks));
    TRY(pool_run(ctx, tasks, size_multiply(count, sizeof(uint64_t)), sift_task, &job, err));
    for (int64_t i = 0; i < tasks; i++)
        TRY(vector_append(ctx, out, job.kept[i].items, job.kept[i].count, sizeof(uint64_t), err));
done:
    for (int64_t i = 0; job.kept && i < tasks; i++)
        vector_clear(&job.kept[i]);
    memory_free(job.kept);
    return status;
}

nock_status sort_first_rows(nock_context *ctx, const key_list *keys, int64_t count, int64_t wanted,
                            nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector candidates = {0};
    nock_array *sorted = NULL;
    *out = NULL;

    if (wanted > 0 && wanted <= count / WORTH_SIFTING && keys->keys.count > 0 &&
        key_has_words(keys->keys.items)) {
        TRY(sift(ctx, keys, count, wanted, &candidates, err));
        count = candidates.count;
    }
    TRY(sort_rows(ctx, keys, wanted ? count : 0,
                  (sort_wants){&(row_range){0, wanted}, 1, .rows = candidates.items}, &sorted,
                  err));
    /* A copy, so that a few rows do not keep the numbers of all alive. */
    TRY(result_new(ctx, sorted->datum.type, wanted, out, err));
    memcpy(values_of(*out), values_of(sorted), wanted * sizeof(uint64_t));
done:
    vector_clear(&candidates);
    nock_array_release(sorted);
    return status;
}
