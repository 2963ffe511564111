/* Making and asking a filter of words. */
#include "compute/kernels/hash/word_filter.h"

#include "base/pool.h"
#include "compute/grouper_column.h"
#include "compute/kernels/select/filter.h"

#define MOST_EXACT_BITS_A_KEY 512
#define HASHED_BITS_A_KEY 12
#define FEWEST_HASHED_BITS 16384
#define TRIAL_ROWS 256

/* The bit after the last is always clear. */
ALWAYS_INLINE uint64_t place_of(word_filter filter, uint64_t word)
{
    uint64_t place = (word - filter.least) * filter.factor >> filter.shift;
    return place < filter.size ? place : filter.size;
}

static word_filter shape_for(const uint64_t *words, const nock_span *keys)
{
    int64_t extremes[2] = {INT64_MAX, INT64_MIN};
    simd()->min_max[NUMBER_INT64](words, span_validity(keys), keys->length, extremes);
    uint64_t range = (uint64_t)extremes[1] - (uint64_t)extremes[0];
    if (range < (uint64_t)keys->length * MOST_EXACT_BITS_A_KEY)
        return (word_filter){NULL, (uint64_t)extremes[0], 1, range + 1};
    int shift = __builtin_clzll(max_int64(keys->length * HASHED_BITS_A_KEY, FEWEST_HASHED_BITS));
    return (word_filter){NULL, 0, HASH_SALT_A, UINT64_C(1) << (64 - shift), shift};
}

nock_status word_filter_create(const grouper *set, word_filter *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(set);
    nock_chunked *keys = NULL;
    uint64_t *words = NULL;

    TRY(grouper_keys(set, 0, &keys, err));
    nock_span values = nock_array_span(keys->chunks[0]);
    TRY(ALLOCATE(words, values.length));
    load_key_words(&values, words);
    *out = shape_for(words, &values);
    TRY(ALLOCATE(out->bits, (int64_t)out->size / 64 + 1));
    for (int64_t i = 0; i < values.length; i++) {
        uint64_t place = place_of(*out, words[i]);
        out->bits[place / 64] |= (uint64_t)nock_span_is_valid(&values, i) << place % 64;
    }
done:
    memory_free(words);
    nock_chunked_release(keys);
    return status;
}

ALWAYS_INLINE void mark_as(word_filter filter, const nock_span *rows, uint8_t *out)
{
    uint64_t buffer[KEY_BLOCK];
    uint8_t passes[KEY_BLOCK];
    for (int64_t start = 0; start < rows->length; start += KEY_BLOCK) {
        int64_t count = min_int64(rows->length - start, KEY_BLOCK);
        nock_span block = nock_span_slice(rows, start, count);
        const uint64_t *words = key_words(&block, buffer);
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++) {
            uint64_t place = place_of(filter, words[i]);
            __builtin_prefetch((const char *)(words + i) + PREFETCH_BYTES);
            passes[i] = (filter.bits[place / 64] & UINT64_C(1) << place % 64) != 0;
        }
        simd()->compare[NUMBER_UINT8](COMPARE_NOT_EQUAL, passes, &(uint8_t){0}, true, count,
                                      out + start / 8);
    }
}

static void mark_candidates(word_filter filter, const nock_span *rows, uint8_t *out)
{
    if (filter.factor == 1)
        mark_as((word_filter){filter.bits, filter.least, 1, filter.size}, rows, out);
    else
        mark_as(filter, rows, out);
}

static nock_status look_up_all(const grouper *set, const nock_span *rows, uint8_t *out,
                               nock_error *err)
{
    uint32_t *ids = memory_allocate(memory_context(set), rows->length * 4, err);
    nock_status status = ids ? grouper_find(set, rows, ids, err) : NOCK_ERROR_MEMORY;
    if (status == NOCK_OK)
        simd()->compare[NUMBER_UINT32](COMPARE_NOT_EQUAL, ids, &(uint32_t){NO_GROUP}, true,
                                       rows->length, out);
    memory_free(ids);
    return status;
}

nock_status word_filter_find(const word_filter *filter, const grouper *set, const nock_span *rows,
                             uint8_t *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(set);
    nock_array *candidates = NULL;
    uint8_t are_members[TASK_ROWS / 8];
    nock_span trial = nock_span_slice(rows, 0, min_int64(rows->length, TRIAL_ROWS));

    /* A filter that most rows pass only adds to the work. */
    mark_candidates(*filter, &trial, out);
    if (filter->factor != 1 && simd()->bits_count((bits){out, 0}, trial.length) > trial.length / 2)
        return look_up_all(set, rows, out, err);
    mark_candidates(*filter, rows, out);
    if (filter->factor == 1)
        return NOCK_OK;

    TRY(filter_span(ctx, rows, (row_mask){{out, 0}, ALL_BITS}, &candidates, err));
    nock_span chosen = nock_array_span(candidates);
    TRY(look_up_all(set, &chosen, are_members, err));
    for (int64_t start = 0, next = 0; start < rows->length; start += 64) {
        uint64_t found = bits_load((bits){out, 0}, start, rows->length - start);
        for (uint64_t rest = found; rest; rest &= rest - 1)
            found ^= rest & -rest & -(uint64_t)!bits_get((bits){are_members, 0}, next++);
        bits_store(out, start, rows->length - start, found);
    }
done:
    nock_array_release(candidates);
    return status;
}
