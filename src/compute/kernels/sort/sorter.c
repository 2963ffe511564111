/* A radix sort, most significant digit first, over items of 64 bits: a row's number, and above it
 * as much of one key word as fits. Rows that tie are sorted again on what was left out, then on the
 * next word and the next key. Every step is stable, so the result does not depend on the threads.
 */
#include <stdlib.h>

#include "base/context.h"
#include "compute/kernels/sort/rounds.h"

#define SMALL_RANGE 24

/* So few strings are compared whole, sooner than read word by word. */
#define FEW_STRINGS 5

/* The counts of a large range are on the heap, and those of any other on the stack. */
#define LARGE_DIGIT_BITS 11
#define DIGIT_BITS 10

/* Keys that peel off a few rows at each step would overflow the stack, so they are compared. */
#define MOST_NESTING 32

static bool is_wanted(const sorter *all, row_range range)
{
    const row_range *place = all->wants.places;
    if (!place)
        return true;
    range.start += all->first_place;
    /* The last place that starts before the range ends. */
    for (int64_t rest = all->wants.place_count; rest > 1; rest -= rest / 2)
        place += place[rest / 2].start < range.start + range.length ? rest / 2 : 0;
    return all->wants.place_count > 0 && place->start < range.start + range.length &&
           place->start + place->length > range.start;
}

static void strip_codes(const sorter *all, const uint64_t *from, row_range range)
{
    uint64_t mask = low_bits(all->row_bits);
    uint64_t *items = all->items;
    for (int64_t i = range.start; i < range.start + range.length; i++)
        items[i] = from[i] & mask;
}

static int compare_keys(const sort_round *round, uint64_t a, uint64_t b)
{
    int order = 0;
    for (int64_t i = round->key; order == 0 && i < round->all->key_count; i++)
        order = key_compare(&round->all->keys[i], (int64_t)a, &round->all->keys[i], (int64_t)b);
    return order;
}

static int compare_items(const void *left, const void *right, void *round)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    int order = compare_keys(round, a, b);
    return order ? order : (a > b) - (a < b);
}

static void sort_by_comparing(sort_round *round, row_range range)
{
    uint64_t *rows = round->all->items + range.start;
    uint8_t *ties = round->all->wants.ties;
    if (round->key < round->all->key_count && range.length > FEW_STRINGS)
        qsort_r(rows, range.length, sizeof *rows, compare_items, round);
    for (int64_t i = 1; range.length <= FEW_STRINGS && i < range.length; i++) {
        uint64_t row = rows[i];
        int64_t place = i;
        for (; place > 0 && compare_keys(round, rows[place - 1], row) > 0; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
    for (int64_t i = 1; ties && i < range.length; i++)
        ties[range.start + i] = compare_keys(round, rows[i - 1], rows[i]) == 0;
}

static nock_status sort_range(sort_round round, row_range range, nock_error *err);

/* The round for rows that got one code in this one. */
static sort_round next_round(const sort_round *round, uint64_t code)
{
    sort_round next = {round->all, round->key, round->depth, round->nesting + 1};
    bool is_value = code >= round->first_code && code <= round->last_code;
    if (is_value && round->shift > 0)
        return next;
    uint64_t word = round->least + (code - round->first_code);
    next.depth = is_value ? key_next_depth(&round->all->keys[round->key], round->depth, word) : 0;
    next.key += next.depth == 0;
    return next;
}

/* `from` holds items of one code. */
static nock_status settle_run(const sort_round *round, const uint64_t *from, row_range run,
                              nock_error *err)
{
    sort_round next = next_round(round, from[run.start] >> round->all->row_bits);
    strip_codes(round->all, from, run);
    return sort_range(next, run, err);
}

/* Whether rows that get one code need nothing more. */
static bool is_last_round(const sort_round *round)
{
    const sorter *all = round->all;
    return round->shift == 0 && round->key + 1 == all->key_count &&
           key_is_one_word(&all->keys[round->key]) && !all->wants.ties;
}

/* Short runs of ties cannot look ahead on their own, so the strings of all are asked for first. */
static void prefetch_tied_strings(const sort_round *round, row_range range)
{
    const sort_key *key = &round->all->keys[round->key];
    const uint64_t *items = round->all->items + range.start;
    int row_bits = round->all->row_bits;
    int64_t tied[STEP_ITEMS];
    int64_t count = 0;
    int64_t size;
    bool follows_tie = false;
    for (int64_t i = 0, end = min_int64(range.length, STEP_ITEMS); i < end; i++) {
        bool ties = i + 1 < end && (items[i] ^ items[i + 1]) >> row_bits == 0;
        tied[count] = (int64_t)(items[i] & low_bits(row_bits));
        count += ties | follows_tie;
        follows_tie = ties;
    }
    for (int64_t i = 0; i < count; i++)
        __builtin_prefetch((const char *)key->values.values + tied[i] * key->values.width);
    for (int64_t i = 0; i < count; i++) {
        if (bits_get(key->valid, tied[i]))
            __builtin_prefetch(nock_span_bytes(&key->values, tied[i], &size) + round->depth);
    }
}

/* Sorts items that lie near their places, from `from` into `items`. */
static nock_status settle_small(const sort_round *round, const uint64_t *from, row_range range,
                                nock_error *err)
{
    const sorter *all = round->all;
    uint64_t *items = all->items;
    int64_t end = range.start + range.length;
    for (int64_t i = range.start; i < end; i++) {
        uint64_t item = from[i];
        int64_t place = i;
        for (; place > range.start && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }

    if (is_last_round(round)) {
        strip_codes(all, items, range);
        return NOCK_OK;
    }
    if (key_is_bytes(&all->keys[round->key]))
        prefetch_tied_strings(round, range);
    for (int64_t start = range.start, next; start < end; start = next) {
        for (next = start + 1; next < end && (items[next] ^ items[start]) >> all->row_bits == 0;)
            next++;
        if (next - start > 1)
            CHECK(settle_run(round, items, (row_range){start, next - start}, err));
        else
            items[start] &= low_bits(all->row_bits);
    }
    return NOCK_OK;
}

/* One pass over a digit. `counts` has a row of buckets for each part. */
typedef struct digit_pass {
    sort_round round;
    row_range range;
    const uint64_t *from; /* NULL to read the key */
    uint64_t *to;
    uint64_t kept_bits; /* of each item: only the row's, if no pass follows */
    int parts;
    int shift;
    int64_t buckets;
    int64_t *counts;
    int64_t buckets_a_task;
} digit_pass;

/* The items of a part from `start` on: all that are left, or as many as `buffer` holds. */
static const uint64_t *next_items(const digit_pass *pass, row_range part, int64_t start,
                                  uint64_t *buffer, int64_t *count)
{
    *count = part.start + part.length - start;
    if (pass->from)
        return pass->from + start;
    *count = min_int64(*count, STEP_ITEMS);
    read_items(&pass->round, (row_range){start, *count}, buffer);
    return buffer;
}

static nock_status tally_digits(void *state, int64_t index, nock_error *err)
{
    digit_pass pass = *(const digit_pass *)state;
    row_range part = part_of(pass.range, index, pass.parts);
    int64_t *counts = memset(pass.counts + index * pass.buckets, 0, pass.buckets * sizeof *counts);
    uint64_t buffer[STEP_ITEMS];
    (void)err;
    for (int64_t start = part.start, count; start < part.start + part.length; start += count) {
        const uint64_t *items = next_items(state, part, start, buffer, &count);
        for (const uint64_t *end = items + count; items < end; items++)
            counts[(*items >> pass.shift) & (pass.buckets - 1)]++;
    }
    return NOCK_OK;
}

static nock_status scatter_digits(void *state, int64_t index, nock_error *err)
{
    digit_pass pass = *(const digit_pass *)state;
    row_range part = part_of(pass.range, index, pass.parts);
    int64_t *places = pass.counts + index * pass.buckets;
    uint64_t buffer[STEP_ITEMS];
    (void)err;
    for (int64_t start = part.start, count; start < part.start + part.length; start += count) {
        const uint64_t *items = next_items(state, part, start, buffer, &count);
        for (const uint64_t *end = items + count; items < end; items++) {
            uint64_t item = *items;
            int64_t place = places[(item >> pass.shift) & (pass.buckets - 1)]++;
            __builtin_prefetch(pass.to + place + 8, 1);
            pass.to[place] = item & pass.kept_bits;
        }
    }
    return NOCK_OK;
}

static nock_status sort_codes(sort_round round, const uint64_t *from, row_range range,
                              nock_error *err);

/* Neighbouring small buckets are finished together. */
static nock_status sort_buckets(void *state, int64_t index, nock_error *err)
{
    const digit_pass *pass = state;
    const int64_t *ends = pass->counts + (pass->parts - 1) * pass->buckets;
    int64_t first = index * pass->buckets_a_task;
    int64_t start = first ? ends[first - 1] : pass->range.start;
    int64_t pending = start;

    for (int64_t bucket = first; bucket < first + pass->buckets_a_task; start = ends[bucket++]) {
        if (ends[bucket] - start <= SMALL_RANGE)
            continue;
        if (start > pending)
            CHECK(settle_small(&pass->round, pass->to, (row_range){pending, start - pending}, err));
        CHECK(sort_codes(pass->round, pass->to, (row_range){start, ends[bucket] - start}, err));
        pending = ends[bucket];
    }
    return settle_small(&pass->round, pass->to, (row_range){pending, start - pending}, err);
}

static nock_status take_scratch(sorter *all, int64_t count, nock_error *err)
{
    all->scratch = memory_allocate(
        all->ctx, count * (int64_t)(sizeof *all->scratch + sizeof *all->classes), err);
    all->classes = all->scratch ? (uint8_t *)(all->scratch + count) : NULL;
    return all->scratch ? NOCK_OK : NOCK_ERROR_MEMORY;
}

static row_range bucket_of(const digit_pass *pass, int64_t bucket)
{
    const int64_t *ends = pass->counts + (pass->parts - 1) * pass->buckets;
    int64_t start = bucket ? ends[bucket - 1] : 0;
    return (row_range){start, ends[bucket] - start};
}

/* The buckets of a pass that had no scratch, for each task to take in turn. */
typedef struct bucket_queue {
    const digit_pass *pass;
    int64_t largest;
    _Atomic int64_t next;
} bucket_queue;

static nock_status sort_buckets_apart(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    bucket_queue *queue = state;
    const sorter *all = queue->pass->round.all;
    sort_round round = queue->pass->round;
    sorter own = *all;
    int64_t room = 0;
    (void)index;
    round.all = &own;

    for (int64_t bucket; (bucket = queue->next++) < queue->pass->buckets;) {
        row_range range = bucket_of(queue->pass, bucket);
        if (range.length == 0)
            continue;
        TRY(context_check_cancelled(all->ctx, err));
        if (range.length > room) {
            room = min_int64(16 * range.length, queue->largest);
            memory_free(own.scratch);
            TRY(take_scratch(&own, room, err));
        }
        own.first_place = range.start;
        own.items = all->items + range.start;
        own.wants.ties = all->wants.ties ? all->wants.ties + range.start : NULL;
        TRY(sort_codes(round, own.items, (row_range){0, range.length}, err));
    }
done:
    memory_free(own.scratch);
    return status;
}

static nock_status run_pass(digit_pass *pass, nock_error *err)
{
    const sorter *all = pass->round.all;
    int64_t place = pass->range.start;
    CHECK(run_parts(all, pass->parts, tally_digits, pass, err));
    for (int64_t bucket = 0; bucket < pass->buckets; bucket++) {
        for (int64_t part = 0; part < pass->parts; part++) {
            int64_t *count = &pass->counts[part * pass->buckets + bucket];
            place += *count;
            *count = place - *count;
        }
    }
    CHECK(run_parts(all, pass->parts, scatter_digits, pass, err));
    if (pass->kept_bits != UINT64_MAX)
        return NOCK_OK;
    if (!pass->from) {
        bucket_queue queue = {pass};
        for (int64_t bucket = 0; bucket < pass->buckets; bucket++)
            queue.largest = max_int64(queue.largest, bucket_of(pass, bucket).length);
        return run_parts(all, pass->parts, sort_buckets_apart, &queue, err);
    }
    int tasks = pass->parts == 1 ? 1 : (int)min_int64(pass->buckets, 256);
    pass->buckets_a_task = pass->buckets / tasks;
    return run_parts(all, tasks, sort_buckets, pass, err);
}

/* `varying` has every bit of the codes in which the items may differ. */
static nock_status sort_digit(sort_round round, const uint64_t *from, row_range range,
                              uint64_t varying, nock_error *err)
{
    const sorter *all = round.all;
    nock_context *ctx = all->ctx;
    int64_t few_counts[1 << DIGIT_BITS];
    digit_pass pass = {round,      range,
                       from,       from == all->items ? all->scratch : all->items,
                       UINT64_MAX, part_count(all, range)};
    int most_bits =
        pass.parts > 1 ? LARGE_DIGIT_BITS : (int)min_int64(bit_length(range.length), DIGIT_BITS);
    int digit_bits = (int)min_int64(bit_length(varying), most_bits);
    pass.round.nesting++;
    pass.shift = all->row_bits + bit_length(varying) - digit_bits;
    pass.buckets = INT64_C(1) << digit_bits;
    pass.counts = few_counts;
    if (pass.shift == all->row_bits && pass.to == all->items && is_last_round(&round))
        pass.kept_bits = low_bits(all->row_bits);

    if (pass.parts > 1)
        CHECK(ALLOCATE(pass.counts, pass.parts * pass.buckets));
    nock_status status = run_pass(&pass, err);
    if (pass.parts > 1)
        memory_free(pass.counts);
    return status;
}

static nock_status sort_codes(sort_round round, const uint64_t *from, row_range range,
                              nock_error *err)
{
    uint64_t varying = 0;
    if (!is_wanted(round.all, range)) {
        strip_codes(round.all, from, range);
        return NOCK_OK;
    }
    for (int64_t i = range.start; i < range.start + range.length; i++)
        varying |= from[i] ^ from[range.start];
    varying >>= round.all->row_bits;
    return varying ? sort_digit(round, from, range, varying, err)
                   : settle_run(&round, from, range, err);
}

static nock_status sort_range(sort_round round, row_range range, nock_error *err)
{
    const sorter *all = round.all;
    bool has_tied = false;
    if (!round.is_first && !is_wanted(all, range))
        return NOCK_OK;

    while (round.key < all->key_count && round.nesting < MOST_NESTING &&
           key_has_words(&all->keys[round.key]) &&
           (range.length > FEW_STRINGS || !key_is_bytes(&all->keys[round.key]))) {
        if (key_is_bytes(&all->keys[round.key]) && (range.length > SMALL_RANGE || has_tied))
            CHECK(skip_shared_bytes(&round, range, err));
        CHECK(plan_codes(&round, range, err));
        unsigned classes = round.classes;
        if (round.last_code > round.first_code || (classes & (classes - 1))) {
            bool has_specials = classes > 1U << ROW_VALUE;
            if (all->scratch)
                CHECK(encode_scratch(&round, range, err));
            if (range.length <= SMALL_RANGE)
                return settle_small(&round, all->scratch, range, err);
            return sort_digit(round, all->scratch, range,
                              round.last_code + has_specials * SPECIAL_CODES, err);
        }
        /* Every row ties, and they stay as they are. */
        sort_round next =
            next_round(&round, classes == 1U << ROW_VALUE ? round.first_code : UINT64_MAX);
        round.key = next.key;
        round.depth = next.depth;
        has_tied = next.depth > 0;
    }
    for (int64_t i = 0; round.is_first && i < range.length; i++)
        all->items[i] = (uint64_t)i;
    sort_by_comparing(&round, range);
    return NOCK_OK;
}

nock_status result_new(nock_context *ctx, const nock_type *type, int64_t length, nock_array **out,
                       nock_error *err)
{
    CHECK(array_new(ctx, type, length, 0, out, err));
    atomic_init(&(*out)->null_count, 0);
    if (array_allocate_buffer(ctx, *out, BUFFER_VALUES, size_multiply(length, type->width), err))
        return NOCK_OK;
    nock_array_release(MOVE(*out));
    return NOCK_ERROR_MEMORY;
}

nock_status sort_rows(nock_context *ctx, const key_list *keys, int64_t count, sort_wants wants,
                      nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *rows = NULL;
    bool is_done = false;
    sorter all = {ctx, keys->keys.items, keys->keys.count, wants,
                  bit_length(wants.rows && count ? wants.rows[count - 1] : (uint64_t)count)};
    *out = NULL;

    TRY(result_new(ctx, nock_type_simple(NOCK_TYPE_UINT64), count, &rows, err));
    all.items = values_of(rows);
    if (wants.ties)
        memset(wants.ties, 0, count);
    if (wants.rows)
        memcpy(all.items, wants.rows, count * sizeof *all.items);
    else
        TRY(sort_if_presorted(ctx, keys, count, !wants.ties, all.items, &is_done, err));
    if (!is_done && (wants.rows || count < LARGE_RANGE))
        TRY(take_scratch(&all, count, err));
    if (!is_done && count > 0)
        TRY(sort_range((sort_round){&all, .is_first = !wants.rows}, (row_range){0, count}, err));
    *out = MOVE(rows);
done:
    memory_free(all.scratch);
    nock_array_release(rows);
    return status;
}

nock_status sort_column(nock_context *ctx, const nock_datum *column, key_order order,
                        sort_wants wants, nock_array **out, nock_error *err)
{
    key_list keys = {0};
    nock_status status = keys_add(ctx, &keys, column, NULL, 0, order, err);
    *out = NULL;
    if (status == NOCK_OK)
        status = sort_rows(ctx, &keys, column->length, wants, out, err);
    keys_clear(&keys);
    return status;
}
