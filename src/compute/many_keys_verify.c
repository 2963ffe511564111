/* Checking that rows which share a hash share their key too. */
#include "compute/many_keys_search.h"
#include "core/compare/rows.h"

typedef struct verify_job {
    const key_search *search;
    nock_chunked *const *keys;
    _Atomic bool has_failed;
} verify_job;

/* `layout` and `width` repeat the spans', so that a caller can make them constant. Equal bytes
 * settle nearly every row; the rest are nulls, zeros and NaNs, or else a true collision. */
ALWAYS_INLINE bool rows_match_as(const nock_span *rows, const nock_span *keys, const uint32_t *ids,
                                 row_list list, nock_layout layout, int32_t width)
{
    nock_span ours = *rows;
    nock_span theirs = *keys;
    int64_t size;
    int64_t key_size;
    ours.layout = theirs.layout = (uint8_t)layout;
    ours.width = theirs.width = width;

    for (int64_t i = 0; i < list.count; i++)
        __builtin_prefetch((const char *)theirs.values + (int64_t)ids[list.rows[i]] * width, 0, 2);
    for (int64_t i = 0; layout != NOCK_LAYOUT_FIXED && i < list.count; i++) {
        if (layout == NOCK_LAYOUT_VIEW && !nock_span_is_valid(&theirs, ids[list.rows[i]]))
            continue;
        const uint8_t *key = nock_span_bytes(&theirs, ids[list.rows[i]], &size);
        __builtin_prefetch(key, 0, 2);
        __builtin_prefetch(key + size, 0, 2);
    }
    for (int64_t i = 0; i < list.count; i++) {
        int64_t row = list.rows[i];
        bool is_valid = nock_span_is_valid(&ours, row);
        if (is_valid != nock_span_is_valid(&theirs, ids[row]))
            return false;
        if (!is_valid)
            continue;
        const uint8_t *value = nock_span_bytes(&ours, row, &size);
        const uint8_t *key = nock_span_bytes(&theirs, ids[row], &key_size);
        if (UNLIKELY(size != key_size || !bytes_equal(value, key, size)) &&
            !rows_equal(rows, row, keys, ids[row], &equal_keys))
            return false;
    }
    return true;
}

static bool rows_match(const nock_span *rows, const nock_span *keys, const uint32_t *ids,
                       row_list list)
{
    if (rows->layout == NOCK_LAYOUT_FIXED && rows->width == 8)
        return rows_match_as(rows, keys, ids, list, NOCK_LAYOUT_FIXED, 8);
    if (rows->layout == NOCK_LAYOUT_BINARY && rows->width == 4)
        return rows_match_as(rows, keys, ids, list, NOCK_LAYOUT_BINARY, 4);
    return rows_match_as(rows, keys, ids, list, rows->layout, rows->width);
}

static nock_status verify_block(void *state, int64_t block, nock_error *err)
{
    verify_job *job = state;
    const key_search *search = job->search;
    uint8_t marks[KEY_BLOCK / 8];
    int64_t repeats[KEY_BLOCK];
    (void)err;

    for (int64_t column = 0; column < search->column_count; column++) {
        nock_span keys = nock_array_span(job->keys[column]->chunks[0]);
        for (int64_t row = block * TASK_ROWS, end = block_end(search, block); row < end;) {
            nock_span rows = search_rows(search, column, row, end);
            simd()->bits_logic(LOGIC_XOR, (bits){search->firsts, row}, ALL_BITS, rows.length,
                               marks);
            row_list list = {repeats, simd()->bits_count((bits){marks, 0}, rows.length)};
            simd()->mask_to_rows((bits){marks, 0}, rows.length, list.count, 0, repeats);
            if (!rows_match(&rows, &keys, search->ids + row, list))
                job->has_failed = true;
            row += rows.length;
        }
    }
    return NOCK_OK;
}

nock_status verify_keys(const key_search *search, nock_chunked *const *keys, bool *has_failed,
                        nock_error *err)
{
    verify_job job = {search, keys};
    for (int64_t i = 0; i < search->column_count; i++)
        job.has_failed = job.has_failed || keys[i]->count > 1;
    if (!job.has_failed)
        CHECK(run_blocks(search, verify_block, &job, err));
    *has_failed = job.has_failed;
    return NOCK_OK;
}
