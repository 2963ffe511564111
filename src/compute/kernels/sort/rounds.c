/* Turning the words of a round into items: a code that fits above a row's number. */
#include "compute/kernels/sort/rounds.h"

/* So few words are searched sooner than vectors are set up for it. */
#define FEW_WORDS 32

typedef struct word_extent {
    uint64_t ends[2];
    unsigned classes;
    int64_t shared_bytes;
} word_extent;

typedef struct coding {
    const sort_round *round;
    row_range range;
    int parts;
    int64_t model; /* a valid row */
    word_extent extents[MOST_PARTS];
} coding;

static void coding_start(coding *job, const sort_round *round, row_range range)
{
    job->round = round;
    job->range = range;
    job->parts = part_count(round->all, range);
}

static const uint64_t *rows_of(const sort_round *round, int64_t place)
{
    return round->is_first ? NULL : round->all->items + place;
}

static nock_status measure_shared_part(void *state, int64_t index, nock_error *err)
{
    coding *job = state;
    const sort_round *round = job->round;
    (void)err;
    job->extents[index].shared_bytes =
        key_shared_bytes(&round->all->keys[round->key], round->depth, job->model, rows_of(round, 0),
                         part_of(job->range, index, job->parts), INT64_MAX);
    return NOCK_OK;
}

nock_status skip_shared_bytes(sort_round *round, row_range range, nock_error *err)
{
    const sort_key *key = &round->all->keys[round->key];
    const uint64_t *rows = rows_of(round, 0);
    coding job;
    coding_start(&job, round, range);
    for (int64_t place = range.start;; place++) {
        if (place == range.start + range.length)
            return NOCK_OK;
        job.model = rows ? (int64_t)rows[place] : place;
        if (bits_get(key->valid, job.model))
            break;
    }
    CHECK(run_parts(round->all, job.parts, measure_shared_part, &job, err));
    int64_t shared = INT64_MAX;
    for (int i = 0; i < job.parts; i++)
        shared = min_int64(shared, job.extents[i].shared_bytes);
    round->depth += shared;
    return NOCK_OK;
}

static void cover_words(word_extent *found, const uint64_t *words, const uint8_t *classes,
                        int64_t count)
{
    if (count <= FEW_WORDS) {
        word_extent so_far = *found;
        for (int64_t i = 0; i < count; i++) {
            uint64_t is_value = -(uint64_t)(classes[i] == ROW_VALUE);
            uint64_t low = words[i] | ~is_value;
            uint64_t high = words[i] & is_value;
            so_far.ends[0] = low < so_far.ends[0] ? low : so_far.ends[0];
            so_far.ends[1] = high > so_far.ends[1] ? high : so_far.ends[1];
            so_far.classes |= 1U << classes[i];
        }
        *found = so_far;
        return;
    }
    uint8_t any = 0;
    for (int64_t i = 0; i < count; i++)
        any |= classes[i];
    if (!any) {
        found->classes |= 1U << ROW_VALUE;
        simd()->min_max[NUMBER_UINT64](words, ALL_BITS, count, found->ends);
        return;
    }
    uint8_t values[STEP_ITEMS / 8];
    simd()->compare[NUMBER_UINT8](COMPARE_EQUAL, classes, &(uint8_t){ROW_VALUE}, true, count,
                                  values);
    simd()->min_max[NUMBER_UINT64](words, (bits){values, 0}, count, found->ends);
    /* The classes are 0 and two single bits. */
    found->classes |=
        (unsigned)any << 1 | simd()->bits_find((bits){values, 0}, ALL_BITS, true, count);
}

_Static_assert(ROW_VALUE == 0 && ROW_NAN == 1 && ROW_NULL == 2, "cover_words relies on these");

static nock_status load_part(void *state, int64_t index, nock_error *err)
{
    coding *job = state;
    const sort_round *round = job->round;
    const sorter *all = round->all;
    row_range part = part_of(job->range, index, job->parts);
    word_extent found = {{UINT64_MAX, 0}};
    uint64_t own_words[STEP_ITEMS];
    uint8_t own_classes[STEP_ITEMS];
    (void)err;

    for (int64_t start = part.start; start < part.start + part.length; start += STEP_ITEMS) {
        int64_t count = min_int64(part.start + part.length - start, STEP_ITEMS);
        uint64_t *words = all->scratch ? all->scratch + start : own_words;
        uint8_t *classes = all->scratch ? all->classes + start : own_classes;
        key_load(&all->keys[round->key], round->depth, rows_of(round, start), start, count, words,
                 classes);
        cover_words(&found, words, classes, count);
    }
    job->extents[index] = found;
    return NOCK_OK;
}

nock_status plan_codes(sort_round *round, row_range range, nock_error *err)
{
    coding job;
    coding_start(&job, round, range);
    CHECK(run_parts(round->all, job.parts, load_part, &job, err));
    word_extent whole = job.extents[0];
    for (const word_extent *part = job.extents + 1; part < job.extents + job.parts; part++) {
        whole.ends[0] = part->ends[0] < whole.ends[0] ? part->ends[0] : whole.ends[0];
        whole.ends[1] = part->ends[1] > whole.ends[1] ? part->ends[1] : whole.ends[1];
        whole.classes |= part->classes;
    }
    uint64_t spread = whole.classes & (1U << ROW_VALUE) ? whole.ends[1] - whole.ends[0] : 0;
    round->classes = whole.classes;
    round->least = whole.ends[0];
    round->shift = (int)max_int64(bit_length(spread) - (63 - round->all->row_bits), 0);
    round->first_code = round->all->keys[round->key].order.nulls_first ? SPECIAL_CODES : 0;
    round->last_code = round->first_code + (spread >> round->shift);
    return NOCK_OK;
}

/* In place. The loops without a class are vectorised. */
static void encode_words(sort_round round, row_range places, uint64_t *restrict words,
                         const uint8_t *restrict classes)
{
    const uint64_t *rows = rows_of(&round, places.start);
    int row_bits = round.all->row_bits;
    bool nulls_first = round.all->keys[round.key].order.nulls_first;
    const uint64_t keep[] = {UINT64_MAX, 0, 0};
    const uint64_t base[] = {round.first_code, nulls_first ? 1 : round.last_code + 1,
                             nulls_first ? 0 : round.last_code + 2};

    if (round.classes == 1U << ROW_VALUE) {
        for (int64_t i = 0; i < places.length; i++)
            words[i] = (((words[i] - round.least) >> round.shift) + round.first_code) << row_bits |
                       (rows ? rows[i] : (uint64_t)(places.start + i));
        return;
    }
    for (int64_t i = 0; i < places.length; i++) {
        uint64_t code =
            (((words[i] - round.least) >> round.shift) & keep[classes[i]]) + base[classes[i]];
        words[i] = code << row_bits | (rows ? rows[i] : (uint64_t)(places.start + i));
    }
}

static nock_status encode_part(void *state, int64_t index, nock_error *err)
{
    const coding *job = state;
    const sorter *all = job->round->all;
    row_range part = part_of(job->range, index, job->parts);
    (void)err;
    encode_words(*job->round, part, all->scratch + part.start, all->classes + part.start);
    return NOCK_OK;
}

nock_status encode_scratch(const sort_round *round, row_range range, nock_error *err)
{
    coding job;
    coding_start(&job, round, range);
    return run_parts(round->all, job.parts, encode_part, &job, err);
}

void read_items(const sort_round *round, row_range rows, uint64_t *out)
{
    uint8_t classes[STEP_ITEMS];
    key_load(&round->all->keys[round->key], round->depth, NULL, rows.start, rows.length, out,
             classes);
    encode_words(*round, rows, out, classes);
}
