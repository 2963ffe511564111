/* First rows of one column of words that need no hashing: they are sorted, or lie close together.
 */
#include "base/context.h"
#include "compute/many_keys_search.h"
#include "core/builder/builder.h"

/* A table with a place for every word of the range may have this many for each key. */
#define PLACES_A_KEY 12
#define MOST_STRETCHES 16
#define LOOK_AHEAD 32

typedef struct survey_job {
    const key_search *search;
    word_survey *blocks;
    _Atomic bool is_hopeless;
} survey_job;

bool words_are_dense(const key_search *search, const word_survey *survey)
{
    uint64_t range = (uint64_t)survey->extremes[1] - (uint64_t)survey->extremes[0];
    return survey->extremes[0] <= survey->extremes[1] &&
           range < (uint64_t)min_int64(PLACES_A_KEY * search->estimate, INT32_MAX);
}

/* The word of the row before a block, or for the first block that of its own first row. */
static uint64_t word_before(const key_search *search, int64_t block)
{
    uint64_t word;
    nock_span row = column_rows(search->columns[0], max_int64(block * TASK_ROWS - 1, 0), 1);
    load_key_words(&row, &word);
    return word;
}

static bool any_neighbours(comparison op, const uint64_t *words, int64_t count)
{
    uint8_t marks[KEY_BLOCK / 8];
    simd()->compare[NUMBER_INT64](op, words, words + 1, false, count, marks);
    return simd()->bits_find((bits){marks, 0}, ALL_BITS, true, count);
}

static nock_status survey_block(void *state, int64_t block, nock_error *err)
{
    survey_job *job = state;
    const key_search *search = job->search;
    word_survey found = {{INT64_MAX, INT64_MIN}};
    uint64_t words[KEY_BLOCK + 1] = {word_before(search, block)};
    (void)err;

    for (int64_t row = block * TASK_ROWS, end = block_end(search, block);
         row < end && !job->is_hopeless;) {
        nock_span rows = search_rows(search, 0, row, end);
        load_key_words(&rows, words + 1);
        simd()->min_max[NUMBER_INT64](words + 1, span_validity(&rows), rows.length, found.extremes);
        found.has_nulls = found.has_nulls || span_null_count(&rows) > 0;
        found.rises = found.rises || any_neighbours(COMPARE_LESS, words, rows.length);
        found.falls = found.falls || any_neighbours(COMPARE_GREATER, words, rows.length);
        words[0] = words[rows.length];
        row += rows.length;
    }
    if (found.extremes[0] < found.extremes[1] && !words_are_sorted(&found) &&
        !words_are_dense(search, &found))
        job->is_hopeless = true;
    job->blocks[block] = found;
    return NOCK_OK;
}

nock_status survey_words(const key_search *search, word_survey *out, nock_error *err)
{
    nock_context *ctx = search->ctx;
    survey_job job = {search};
    CHECK(ALLOCATE(job.blocks, task_count(search->length)));
    nock_status status = run_blocks(search, survey_block, &job, err);

    *out = job.blocks[0];
    for (int64_t i = 1; i < task_count(search->length); i++) {
        out->extremes[0] = min_int64(out->extremes[0], job.blocks[i].extremes[0]);
        out->extremes[1] = max_int64(out->extremes[1], job.blocks[i].extremes[1]);
        out->rises |= job.blocks[i].rises;
        out->falls |= job.blocks[i].falls;
        out->has_nulls |= job.blocks[i].has_nulls;
    }
    memory_free(job.blocks);
    return status;
}

static nock_status mark_changes(void *state, int64_t block, nock_error *err)
{
    const key_search *search = state;
    uint64_t words[KEY_BLOCK + 1] = {word_before(search, block) + (block == 0)};
    (void)err;
    for (int64_t row = block * TASK_ROWS, end = block_end(search, block); row < end;
         row += KEY_BLOCK) {
        int64_t count = min_int64(end - row, KEY_BLOCK);
        for (int64_t done = 0; done < count;) {
            nock_span rows = search_rows(search, 0, row + done, row + count);
            load_key_words(&rows, words + 1 + done);
            done += rows.length;
        }
        simd()->compare[NUMBER_INT64](COMPARE_NOT_EQUAL, words, words + 1, false, count,
                                      search->firsts + row / 8);
        words[0] = words[count];
    }
    return NOCK_OK;
}

static nock_status number_changes(void *state, int64_t block, nock_error *err)
{
    const key_search *search = state;
    uint32_t *ids = search->ids;
    uint32_t id = search->before[block] - 1;
    (void)err;
    for (int64_t row = block * TASK_ROWS, end = block_end(search, block); row < end;) {
        uint64_t changes = bits_word((bits){search->firsts, 0}, row);
        for (int64_t stop = min_int64(row + 64, end); row < stop; row++, changes >>= 1)
            ids[row] = id += changes & 1;
    }
    return NOCK_OK;
}

nock_status search_sorted(key_search *search, nock_error *err)
{
    CHECK(run_blocks(search, mark_changes, search, err));
    count_firsts(search);
    return search->ids ? run_blocks(search, number_changes, search, err) : NOCK_OK;
}

/* Each thread marks the rows that are first in its own stretch of blocks, with a bit for each
 * place. Those that an earlier stretch has seen are then struck out. */
typedef struct dense_job {
    const key_search *search;
    uint64_t least;
    uint32_t null_place; /* the last */
    int64_t stretch_blocks;
    int64_t seen_words;
    uint64_t *seen; /* for each stretch */
    uint32_t *ids;  /* for each place that is used */
} dense_job;

/* Writes the places of some rows from `row` on, and returns how many. */
static int64_t load_places(const dense_job *job, int64_t row, int64_t end,
                           uint32_t *restrict places)
{
    uint64_t buffer[KEY_BLOCK];
    uint64_t least = job->least;
    nock_span rows = search_rows(job->search, 0, row, end);
    const uint64_t *words = key_words(&rows, buffer);
    for (int64_t i = 0; i < rows.length; i++)
        places[i] = (uint32_t)(words[i] - least);
    for (null_walk null = {span_validity(&rows), rows.length}; null_walk_next(&null);)
        places[null.row] = job->null_place;
    return rows.length;
}

/* The same for the first rows among the next KEY_BLOCK, which start at a multiple of that. */
static int64_t load_first_places(const dense_job *job, int64_t row, int64_t count, uint32_t *out)
{
    uint32_t places[KEY_BLOCK];
    bits firsts = {job->search->firsts, row};
    int64_t kept = simd()->bits_count(firsts, count);
    if (kept == 0)
        return 0;
    for (int64_t done = 0; done < count;)
        done += load_places(job, row + done, row + count, places + done);
    simd()->filter[2](places, firsts, count, kept, out);
    return kept;
}

static nock_status mark_stretch(void *state, int64_t index, nock_error *err)
{
    const dense_job *job = state;
    const key_search *search = job->search;
    uint64_t *seen = memset(job->seen + index * job->seen_words, 0, job->seen_words * 8);
    int64_t last = min_int64((index + 1) * job->stretch_blocks, task_count(search->length));
    uint32_t places[KEY_BLOCK];
    uint8_t is_first[TASK_ROWS];

    for (int64_t block = index * job->stretch_blocks; block < last; block++) {
        uint8_t *next = is_first;
        CHECK(context_check_cancelled(search->ctx, err));
        for (int64_t row = block * TASK_ROWS, end = block_end(search, block); row < end;) {
            int64_t count = load_places(job, row, end, places);
            for (int64_t i = 0; i < count; i++) {
                uint32_t place = places[i];
                uint64_t word = seen[place / 64];
                uint64_t marked = word | UINT64_C(1) << (place % 64);
                seen[place / 64] = marked;
                *next++ = marked != word;
            }
            row += count;
        }
        mark_firsts(search, block, is_first);
    }
    return NOCK_OK;
}

static nock_status strike_out_seen(void *state, int64_t block, nock_error *err)
{
    const dense_job *job = state;
    const key_search *search = job->search;
    uint32_t places[KEY_BLOCK];
    (void)err;
    if (block < job->stretch_blocks)
        return NOCK_OK;

    const uint64_t *seen = job->seen + (block / job->stretch_blocks - 1) * job->seen_words;
    for (int64_t row = block * TASK_ROWS, end = block_end(search, block); row < end;) {
        int64_t count = min_int64(end - row, KEY_BLOCK);
        const uint32_t *place = places;
        load_first_places(job, row, count, places);
        for (int64_t stop = row + count; row < stop; row += 64) {
            uint64_t firsts = bits_word((bits){search->firsts, 0}, row);
            for (uint64_t rest = firsts; rest; rest &= rest - 1, place++)
                firsts ^= rest & -rest & -(seen[*place / 64] >> (*place % 64) & 1);
            bits_store(search->firsts, row, 64, firsts);
        }
    }
    return NOCK_OK;
}

static nock_status place_ids(void *state, int64_t block, nock_error *err)
{
    const dense_job *job = state;
    uint32_t *ids = job->ids;
    uint32_t id = job->search->before[block];
    uint32_t places[KEY_BLOCK + LOOK_AHEAD] = {0};
    (void)err;
    for (int64_t row = block * TASK_ROWS, end = block_end(job->search, block); row < end;
         row += KEY_BLOCK) {
        int64_t count = load_first_places(job, row, min_int64(end - row, KEY_BLOCK), places);
        for (int64_t i = 0; i < count; i++) {
            __builtin_prefetch(&ids[places[i + LOOK_AHEAD]], 1);
            ids[places[i]] = id++;
        }
    }
    return NOCK_OK;
}

static nock_status look_up_places(void *state, int64_t block, nock_error *err)
{
    const dense_job *job = state;
    const uint32_t *ids = job->ids;
    uint32_t *out = job->search->ids;
    uint32_t places[KEY_BLOCK + LOOK_AHEAD] = {0};
    (void)err;
    for (int64_t row = block * TASK_ROWS, end = block_end(job->search, block); row < end;) {
        int64_t count = load_places(job, row, end, places);
        for (int64_t i = 0; i < count; i++) {
            __builtin_prefetch(&ids[places[i + LOOK_AHEAD]]);
            out[row++] = ids[places[i]];
        }
    }
    return NOCK_OK;
}

nock_status search_dense(key_search *search, const word_survey *survey, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = search->ctx;
    int64_t blocks = task_count(search->length);
    int64_t places = survey->extremes[1] - survey->extremes[0] + 2;
    dense_job job = {search, (uint64_t)survey->extremes[0], (uint32_t)places - 1,
                     divide_up(blocks, min_int64(nock_context_threads(ctx), MOST_STRETCHES)),
                     divide_up(places, 512) * 8};
    int64_t stretches = divide_up(blocks, job.stretch_blocks);

    job.seen = memory_allocate(ctx, stretches * job.seen_words * 8, err);
    TRY(job.seen ? NOCK_OK : NOCK_ERROR_MEMORY);
    TRY(pool_run(ctx, stretches, INT64_MAX, mark_stretch, &job, err));
    for (int64_t i = job.seen_words; i < (stretches - 1) * job.seen_words; i++)
        job.seen[i] |= job.seen[i - job.seen_words];
    TRY(run_blocks(search, strike_out_seen, &job, err));
    count_firsts(search);
    if (!search->ids)
        goto done;

    job.ids = memory_allocate(ctx, places * 4, err);
    TRY(job.ids ? NOCK_OK : NOCK_ERROR_MEMORY);
    TRY(run_blocks(search, place_ids, &job, err));
    TRY(run_blocks(search, look_up_places, &job, err));
done:
    memory_free(job.seen);
    memory_free(job.ids);
    return status;
}
