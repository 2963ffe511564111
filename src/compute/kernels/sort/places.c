/* Places in sorted order: from counts, by sifting, or failing those by a partial sort. */
#include "compute/kernels/sort/places.h"

#include <stdlib.h>

#include "compute/flatten.h"
#include "compute/kernels/sort/call.h"
#include "compute/kernels/sort/histogram.h"
#include "compute/kernels/sort/sorter.h"
#include "compute/widen.h"

int64_t count_numbers(const nock_span *span)
{
    int64_t count = span->length - span_null_count(span);
    double numbers[WIDEN_ROWS];
    uint8_t nans[WIDEN_ROWS / 8];
    for (int64_t start = 0; span->family == NOCK_FAMILY_FLOAT && start < span->length;
         start += WIDEN_ROWS) {
        int64_t rows = min_int64(span->length - start, WIDEN_ROWS);
        const void *values = (const char *)span->values + start * span->width;
        if (span->width == 2) {
            widen_to_double(span, start, rows, numbers);
            values = numbers;
        }
        simd()->compare[span->width == 4 ? NUMBER_FLOAT32 : NUMBER_FLOAT64](
            COMPARE_NOT_EQUAL, values, values, false, rows, nans);
        simd()->bits_logic(LOGIC_AND, (bits){nans, 0}, bits_skip(span_validity(span), start), rows,
                           nans);
        count -= simd()->bits_count((bits){nans, 0}, rows);
    }
    return count;
}

static nock_status find_by_counting(nock_context *ctx, const nock_datum *column,
                                    quantile_list wanted, found_places *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *values = NULL;
    nock_array *counts = NULL;
    uint64_t *rows = NULL;

    TRY(count_close_integers(ctx, column, &values, &counts, err));
    if (!values)
        goto done;
    int64_t *ends = values_of(counts);
    for (int64_t row = 1; row < counts->datum.length; row++)
        ends[row] += ends[row - 1];
    out->numbers = ends[counts->datum.length - 1];

    TRY(ALLOCATE(rows, 2 * wanted.count));
    for (int64_t i = 0; i < 2 * wanted.count; i++) {
        int64_t place = wanted_place(wanted, i, out->numbers);
        for (int64_t rest = counts->datum.length; rest > 1; rest -= rest / 2)
            rows[i] += ends[rows[i] + rest / 2 - 1] <= place ? rest / 2 : 0;
    }
    TRY(take_rows(ctx, values, rows, 2 * wanted.count, &out->pairs, err));
done:
    memory_free(rows);
    nock_array_release(values);
    nock_array_release(counts);
    return status;
}

static int compare_starts(const void *a, const void *b)
{
    return (((const row_range *)a)->start > ((const row_range *)b)->start) -
           (((const row_range *)a)->start < ((const row_range *)b)->start);
}

static nock_status find_by_sorting(nock_context *ctx, const nock_datum *column,
                                   quantile_list wanted, found_places *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *values = NULL;
    row_range *places = NULL;
    nock_array *sorted = NULL;
    uint64_t *rows = NULL;

    TRY(column_flatten(ctx, column, &values, err));
    nock_span span = nock_array_span(values);
    out->numbers = count_numbers(&span);
    if (out->numbers == 0)
        goto done;
    TRY(ALLOCATE(places, wanted.count));
    for (int64_t i = 0; i < wanted.count; i++)
        places[i] = (row_range){wanted_place(wanted, 2 * i, out->numbers), 2};
    qsort(places, wanted.count, sizeof *places, compare_starts);
    TRY(sort_column(ctx, &values->datum, (key_order){0}, (sort_wants){places, wanted.count},
                    &sorted, err));

    TRY(ALLOCATE(rows, 2 * wanted.count));
    for (int64_t i = 0; i < 2 * wanted.count; i++)
        rows[i] = ((const uint64_t *)values_of(sorted))[wanted_place(wanted, i, out->numbers)];
    TRY(take_rows(ctx, values, rows, 2 * wanted.count, &out->pairs, err));
done:
    memory_free(rows);
    memory_free(places);
    nock_array_release(sorted);
    nock_array_release(values);
    return status;
}

nock_status find_places(nock_context *ctx, const nock_datum *column, quantile_list wanted,
                        found_places *out, nock_error *err)
{
    *out = (found_places){0};
    CHECK(find_by_counting(ctx, column, wanted, out, err));
    if (!out->pairs)
        CHECK(find_places_by_sifting(ctx, column, wanted, out, err));
    return out->pairs ? NOCK_OK : find_by_sorting(ctx, column, wanted, out, err);
}
