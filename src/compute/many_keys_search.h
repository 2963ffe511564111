/* Between the files of many_keys: the ways to find the first row of each key. */
#ifndef NOCK_COMPUTE_MANY_KEYS_SEARCH_H
#define NOCK_COMPUTE_MANY_KEYS_SEARCH_H

#include "base/pool.h"
#include "compute/gather.h"
#include "compute/grouper_column.h"

/* A block is TASK_ROWS rows, whatever the chunks. */
typedef struct key_search {
    nock_context *ctx;
    nock_datum **columns; /* flat */
    int64_t column_count;
    int64_t length;
    int64_t estimate; /* of the distinct keys */
    uint32_t *ids;    /* NULL if nobody needs them */
    uint8_t *firsts;  /* a bit for each row, clear at first, with room for whole blocks */
    uint32_t *before; /* for each block and for the end, how many first rows lie before it */
} key_search;

/* Of one column of single words. */
typedef struct word_survey {
    int64_t extremes[2];
    bool rises;
    bool falls;
    bool has_nulls;
} word_survey;

/* From a sample. It errs on the low side where some keys are far commoner than others. */
NOCK_MUST_CHECK nock_status estimate_key_count(nock_context *ctx, nock_datum *const *columns,
                                               int64_t count, int64_t *out, nock_error *err);

NOCK_MUST_CHECK nock_status survey_words(const key_search *search, word_survey *out,
                                         nock_error *err);

static inline bool words_are_sorted(const word_survey *survey)
{
    return !survey->has_nulls && !(survey->rises && survey->falls);
}

bool words_are_dense(const key_search *search, const word_survey *survey);

/* Each fills `firsts`, `before` and any `ids`. The last takes rows with equal hashes for equal,
 * which is exact for one column of single words, unless it sets `*has_failed`. */
NOCK_MUST_CHECK nock_status search_sorted(key_search *search, nock_error *err);
NOCK_MUST_CHECK nock_status search_dense(key_search *search, const word_survey *survey,
                                         nock_error *err);
NOCK_MUST_CHECK nock_status search_hashed(key_search *search, bool *has_failed, nock_error *err);

/* Sets `*has_failed` unless each row equals the row of `keys` that its id names. */
NOCK_MUST_CHECK nock_status verify_keys(const key_search *search, nock_chunked *const *keys,
                                        bool *has_failed, nock_error *err);

static inline bool search_has_words(const key_search *search)
{
    return search->column_count == 1 && type_is_one_word(search->columns[0]->type);
}

static inline int64_t block_end(const key_search *search, int64_t block)
{
    return min_int64((block + 1) * TASK_ROWS, search->length);
}

/* At most KEY_BLOCK rows of one chunk, from `row` on. */
static inline nock_span search_rows(const key_search *search, int64_t column, int64_t row,
                                    int64_t end)
{
    return column_rows(search->columns[column], row, min_int64(end - row, KEY_BLOCK));
}

NOCK_MUST_CHECK static inline nock_status run_blocks(const key_search *search, pool_task task,
                                                     void *state, nock_error *err)
{
    return pool_run(search->ctx, task_count(search->length), INT64_MAX, task, state, err);
}

/* Sets a block's bits in `firsts` from a byte for each row. */
static inline void mark_firsts(const key_search *search, int64_t block, const uint8_t *is_first)
{
    simd()->compare[NUMBER_UINT8](COMPARE_NOT_EQUAL, is_first, &(uint8_t){0}, true,
                                  task_length(search->length, block),
                                  search->firsts + block * (TASK_ROWS / 8));
}

/* Fills `before` from `firsts`. */
static inline void count_firsts(const key_search *search)
{
    for (int64_t block = 0; block < task_count(search->length); block++)
        search->before[block + 1] =
            search->before[block] +
            (uint32_t)simd()->bits_count((bits){search->firsts, block * TASK_ROWS},
                                         task_length(search->length, block));
}

#endif
