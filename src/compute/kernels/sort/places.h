/* Finding the numbers at a few places of a column's sorted order. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_PLACES_H
#define NOCK_COMPUTE_KERNELS_SORT_PLACES_H

#include <math.h>

#include "core/datum.h"
#include "core/span.h"

typedef enum interpolation { LINEAR, MIDPOINT, LOWER, HIGHER, NEAREST } interpolation;

typedef struct quantile_list {
    const double *shares;
    int64_t count;
    interpolation method;
} quantile_list;

/* The place at or below a share of `count` values, and how far the share lies towards the next. */
static inline int64_t place_of(double share, int64_t count, interpolation method, double *fraction)
{
    double exact = share * (double)(count - 1);
    double place = method == HIGHER    ? ceil(exact)
                   : method == NEAREST ? nearbyint(exact)
                                       : floor(exact);
    *fraction = method <= MIDPOINT ? exact - place : 0;
    return min_int64((int64_t)place, count - 1);
}

/* Each share has two places: its own, and the next if it needs that, or else its own again. */
static inline int64_t wanted_place(quantile_list wanted, int64_t index, int64_t numbers)
{
    double fraction;
    int64_t place = place_of(wanted.shares[index / 2], numbers, wanted.method, &fraction);
    return min_int64(place + (index % 2 && fraction != 0), numbers - 1);
}

typedef struct found_places {
    int64_t numbers;   /* the values that are neither null nor NaN */
    nock_array *pairs; /* the value at each wanted_place; NULL if there are no numbers */
} found_places;

NOCK_MUST_CHECK nock_status find_places(nock_context *ctx, const nock_datum *column,
                                        quantile_list wanted, found_places *out, nock_error *err);

/* Between the files of this module. The last leaves `pairs` NULL if it gives up. */
int64_t count_numbers(const nock_span *span);
NOCK_MUST_CHECK nock_status find_places_by_sifting(nock_context *ctx, const nock_datum *column,
                                                   quantile_list wanted, found_places *out,
                                                   nock_error *err);

#endif
