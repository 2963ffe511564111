/* The range is guessed from the first rows, so that the column is read once. */
#include "compute/kernels/sort/histogram.h"

#include "base/pool.h"
#include "compute/gather.h"
#include "compute/kernels/sort/sorter.h"
#include "compute/widen.h"

#define MOST_RANGE 32768
#define FEWEST_ROWS_A_PLACE 8
#define MOST_PARTS 16

typedef struct histogram {
    const nock_datum *column;
    uint64_t least;
    int64_t size;
    int64_t part_rows;
    int64_t *counts; /* `size` for each part */
    _Atomic bool is_outgrown;
} histogram;

static bool count_rows(const histogram *job, const nock_span *rows, int64_t *restrict counts)
{
    int64_t buffer[WIDEN_ROWS];
    const int64_t *values = rows->width == 8 ? rows->values : buffer;
    uint64_t least = job->least;
    uint64_t size = job->size;
    if (rows->width != 8)
        widen_to_int64(rows, 0, rows->length, buffer);

    for (int64_t start = 0; start < rows->length; start += 64, values += 64) {
        uint64_t valid = bits_load(span_validity(rows), start, rows->length - start);
        for (int64_t line = 0; line < rows->width; line++)
            __builtin_prefetch((const char *)rows->values + start * rows->width + PREFETCH_BYTES +
                               64 * line);
        for (; valid; valid &= valid - 1) {
            uint64_t place = (uint64_t)values[__builtin_ctzll(valid)] - least;
            if (UNLIKELY(place >= size))
                return false;
            counts[place]++;
        }
    }
    return true;
}

static nock_status count_part(void *state, int64_t index, nock_error *err)
{
    histogram *job = state;
    int64_t end = min_int64((index + 1) * job->part_rows, job->column->length);
    (void)err;
    for (int64_t row = index * job->part_rows; row < end && !job->is_outgrown;) {
        nock_span rows = column_rows(job->column, row, min_int64(end - row, WIDEN_ROWS));
        if (!count_rows(job, &rows, job->counts + index * job->size))
            job->is_outgrown = true;
        row += rows.length;
    }
    return NOCK_OK;
}

/* Leaves the size at 0 if the first rows are too far apart. */
static void guess_range(histogram *job)
{
    int64_t values[WIDEN_ROWS];
    int64_t extremes[2] = {INT64_MAX, INT64_MIN};
    nock_span rows = column_rows(job->column, 0, WIDEN_ROWS);
    widen_to_int64(&rows, 0, rows.length, values);
    simd()->min_max[NUMBER_INT64](values, span_validity(&rows), rows.length, extremes);
    /* Far from the ends, places are in the order of the values whether those are signed or not. */
    if (extremes[0] > extremes[1] || extremes[0] < -INT64_MAX / 2 || extremes[1] > INT64_MAX / 2 ||
        (rows.family == NOCK_FAMILY_UNSIGNED && extremes[0] < 0) ||
        extremes[1] - extremes[0] > MOST_RANGE)
        return;
    int64_t margin = (extremes[1] - extremes[0]) / 2 + 2048;
    int64_t least = extremes[0] - margin;
    job->least = rows.family == NOCK_FAMILY_UNSIGNED ? max_int64(least, 0) : least;
    job->size = extremes[1] - extremes[0] + 2 * margin;
}

static nock_status list_counts(nock_context *ctx, const histogram *job, nock_array **values,
                               nock_array **counts, nock_error *err)
{
    const nock_type *type = job->column->type;
    int64_t used = 0;
    for (int64_t place = 0; place < job->size; place++)
        used += job->counts[place] > 0;
    CHECK(result_new(ctx, type, used, values, err));
    CHECK(result_new(ctx, nock_type_simple(NOCK_TYPE_INT64), used, counts, err));
    for (int64_t place = 0, row = 0; row < used; place++) {
        uint64_t value = job->least + place;
        memcpy((char *)values_of(*values) + row * type->width, &value, type->width);
        ((int64_t *)values_of(*counts))[row] = job->counts[place];
        row += job->counts[place] > 0;
    }
    return NOCK_OK;
}

nock_status count_close_integers(nock_context *ctx, const nock_datum *column, nock_array **values,
                                 nock_array **counts, nock_error *err)
{
    nock_status status = NOCK_OK;
    histogram job = {column};
    *values = *counts = NULL;
    if (column->length >= TASK_ROWS && type_is_integer(column->type))
        guess_range(&job);
    if (job.size == 0 || job.size > column->length / FEWEST_ROWS_A_PLACE)
        return NOCK_OK;
    int64_t parts = min_int64(min_int64(nock_context_threads(ctx), MOST_PARTS),
                              column->length / FEWEST_ROWS_A_PLACE / job.size);
    job.part_rows = divide_up(column->length, parts);

    TRY(ALLOCATE(job.counts, parts * job.size));
    TRY(pool_run(ctx, parts, INT64_MAX, count_part, &job, err));
    for (int64_t i = (parts - 1) * job.size - 1; i >= 0; i--)
        job.counts[i] += job.counts[i + job.size];
    if (!job.is_outgrown)
        TRY(list_counts(ctx, &job, values, counts, err));
done:
    if (status != NOCK_OK)
        nock_array_release(MOVE(*values));
    memory_free(job.counts);
    return status;
}
