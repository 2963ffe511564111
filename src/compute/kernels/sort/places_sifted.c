/* A sorted sample gives two bounds that almost surely have a quantile between them. One pass counts
 * the values below those and keeps the few between, and only these are sorted. */
#include "base/hash.h"
#include "base/pool.h"
#include "compute/gather.h"
#include "compute/kernels/sort/places.h"
#include "compute/kernels/sort/sorter.h"

#define FEWEST_ROWS 32768
#define MOST_SHARES 9
#define STEP_ROWS 2048

/* The bounds lie this many standard deviations from where the sample has the quantile. */
#define DEVIATIONS 4

/* In sorted order. Values that equal a bound are only counted, since they may be most of all. */
enum { BELOW, AT_LOW, BETWEEN, AT_HIGH, ZONE_COUNT };

typedef struct sifted {
    int64_t counts[ZONE_COUNT];
    vector between;
} sifted;

typedef struct sieve {
    nock_context *ctx;
    const nock_datum *column;
    int64_t share_count;
    quantile_list wanted;
    const void *bounds[MOST_SHARES][2]; /* NULL where the sample ends too soon to give one */
    sifted *blocks;                     /* for each block, one for each share */
    _Atomic int64_t numbers;
    nock_array *pairs;
    _Atomic bool has_missed;
} sieve;

/* Narrows `marks` to the values that compare so with the bound, and counts what is left. */
static int64_t narrow(number_kind kind, comparison op, const void *values, const void *bound,
                      int64_t count, uint8_t *marks)
{
    uint8_t passes[STEP_ROWS / 8];
    if (bound) {
        simd()->compare[kind](op, values, bound, true, count, passes);
        simd()->bits_logic(LOGIC_AND, (bits){marks, 0}, (bits){passes, 0}, count, marks);
    }
    return simd()->bits_count((bits){marks, 0}, count);
}

static nock_status sift_rows(nock_context *ctx, const nock_span *rows, int64_t numbers,
                             const void *const bounds[2], sifted *out, nock_error *err)
{
    number_kind kind = rows->type->number;
    int width_index = __builtin_ctz(rows->width);
    uint8_t marks[STEP_ROWS / 8];
    uint64_t near[STEP_ROWS];

    simd()->bits_logic(LOGIC_AND, span_validity(rows), ALL_BITS, rows->length, marks);
    int64_t from_low = bounds[0] ? narrow(kind, COMPARE_GREATER_EQUAL, rows->values, bounds[0],
                                          rows->length, marks)
                                 : numbers;
    /* With neither bound, NaN would stay; but a sample is long enough to give one. */
    int64_t count = narrow(kind, COMPARE_LESS_EQUAL, rows->values, bounds[1], rows->length, marks);
    out->counts[BELOW] += numbers - from_low;
    if (count == 0)
        return NOCK_OK;
    simd()->filter[width_index](rows->values, (bits){marks, 0}, rows->length, count, near);

    memset(marks, 0xff, sizeof marks);
    int64_t above_low = narrow(kind, COMPARE_GREATER, near, bounds[0], count, marks);
    int64_t between = narrow(kind, COMPARE_LESS, near, bounds[1], count, marks);
    out->counts[AT_LOW] += count - above_low;
    out->counts[BETWEEN] += between;
    out->counts[AT_HIGH] += above_low - between;
    if (between == 0)
        return NOCK_OK;
    CHECK(vector_reserve(ctx, &out->between, between, rows->width, err));
    simd()->filter[width_index](near, (bits){marks, 0}, count, between,
                                (char *)out->between.items + out->between.count * rows->width);
    out->between.count += between;
    return NOCK_OK;
}

static nock_status sift_block(void *state, int64_t index, nock_error *err)
{
    sieve *job = state;
    int64_t end = index * TASK_ROWS + task_length(job->column->length, index);
    int64_t total = 0;
    for (int64_t row = index * TASK_ROWS; row < end;) {
        nock_span rows = column_rows(job->column, row, min_int64(end - row, STEP_ROWS));
        int64_t numbers = count_numbers(&rows);
        for (int64_t i = 0; i < job->share_count; i++)
            CHECK(sift_rows(job->ctx, &rows, numbers, job->bounds[i],
                            &job->blocks[index * job->share_count + i], err));
        total += numbers;
        row += rows.length;
    }
    job->numbers += total;
    return NOCK_OK;
}

static nock_status draw_sample(nock_context *ctx, const nock_datum *column, nock_array **out,
                               nock_error *err)
{
    int64_t size = (int64_t)(pow((double)column->length, 2.0 / 3) / 2);
    int64_t stride = column->length / size;
    int64_t *rows;
    nock_chunked *drawn;
    CHECK(ALLOCATE(rows, size));
    for (int64_t i = 0; i < size; i++)
        rows[i] = i * stride + (int64_t)(hash_integer(0, i) % stride);
    nock_status status = gather_column(ctx, column, (row_list){rows, size}, &drawn, err);
    memory_free(rows);
    CHECK(status);
    *out = nock_array_retain(drawn->chunks[0]);
    nock_chunked_release(drawn);
    return NOCK_OK;
}

/* The bounds point into `sample`. */
static nock_status choose_bounds(sieve *job, const nock_array *sample, int64_t numbers,
                                 const double *shares, nock_error *err)
{
    nock_array *sorted;
    CHECK(sort_column(job->ctx, &sample->datum, (key_order){0}, (sort_wants){0}, &sorted, err));
    const uint64_t *rows = values_of(sorted);
    for (int64_t i = 0; i < job->share_count; i++) {
        double middle = shares[i] * (double)numbers;
        double reach = DEVIATIONS * (sqrt(middle * (1 - shares[i])) + 2);
        for (int end = 0; end < 2; end++) {
            int64_t place = (int64_t)(end ? middle + reach : middle - reach);
            if (place >= 0 && place < numbers)
                job->bounds[i][end] =
                    (const char *)values_of(sample) + rows[place] * sample->datum.type->width;
        }
    }
    nock_array_release(sorted);
    return NOCK_OK;
}

static nock_status pick_pair(void *state, int64_t share, nock_error *err)
{
    nock_status status = NOCK_OK;
    sieve *job = state;
    quantile_list wanted = job->wanted;
    int32_t width = job->column->type->width;
    char *out = (char *)values_of(job->pairs) + 2 * share * width;
    int64_t blocks = task_count(job->column->length);
    int64_t ends[ZONE_COUNT] = {0};
    nock_array *between = NULL;
    nock_array *sorted = NULL;
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        ends[zone] = zone > 0 ? ends[zone - 1] : 0;
        for (int64_t block = 0; block < blocks; block++)
            ends[zone] += job->blocks[block * job->share_count + share].counts[zone];
    }

    TRY(result_new(job->ctx, job->column->type, ends[BETWEEN] - ends[AT_LOW], &between, err));
    char *values = values_of(between);
    for (int64_t block = 0, done = 0; block < blocks; block++) {
        const vector *kept = &job->blocks[block * job->share_count + share].between;
        if (kept->count > 0)
            memcpy(values + done * width, kept->items, kept->count * width);
        done += kept->count;
    }
    row_range pair = {wanted_place(wanted, 2 * share, job->numbers) - ends[AT_LOW], 2};
    TRY(sort_column(job->ctx, &between->datum, (key_order){0}, (sort_wants){&pair, 1}, &sorted,
                    err));

    for (int i = 0; i < 2; i++, out += width) {
        int64_t place = wanted_place(wanted, 2 * share + i, job->numbers);
        if (place < ends[BELOW] || place >= ends[AT_HIGH])
            job->has_missed = true;
        else if (place < ends[AT_LOW] || place >= ends[BETWEEN])
            memcpy(out, job->bounds[share][place >= ends[BETWEEN]], width);
        else
            memcpy(out, values + ((uint64_t *)values_of(sorted))[place - ends[AT_LOW]] * width,
                   width);
    }
done:
    nock_array_release(between);
    nock_array_release(sorted);
    return status;
}

nock_status find_places_by_sifting(nock_context *ctx, const nock_datum *column,
                                   quantile_list wanted, found_places *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    sieve job = {ctx, column, wanted.count, wanted};
    int64_t blocks = task_count(column->length);
    nock_array *sample = NULL;
    if (column->length < FEWEST_ROWS || wanted.count > MOST_SHARES ||
        column->type->layout != NOCK_LAYOUT_FIXED || column->type->number == NUMBER_NONE)
        return NOCK_OK;

    TRY(draw_sample(ctx, column, &sample, err));
    nock_span drawn = nock_array_span(sample);
    int64_t numbers = count_numbers(&drawn);
    if (numbers < 16 * DEVIATIONS * DEVIATIONS)
        goto done;
    TRY(choose_bounds(&job, sample, numbers, wanted.shares, err));
    TRY(ALLOCATE(job.blocks, blocks * wanted.count));
    TRY(pool_run(ctx, blocks, INT64_MAX, sift_block, &job, err));

    TRY(result_new(ctx, column->type, 2 * wanted.count, &job.pairs, err));
    TRY(pool_run(ctx, wanted.count, column->length, pick_pair, &job, err));
    if (!job.has_missed)
        *out = (found_places){job.numbers, MOVE(job.pairs)};
done:
    for (int64_t i = 0; job.blocks && i < blocks * wanted.count; i++)
        vector_clear(&job.blocks[i].between);
    memory_free(job.blocks);
    nock_array_release(job.pairs);
    nock_array_release(sample);
    return status;
}
