/* The one type that values of several types can all be promoted to, by Arrow's rules. */
#ifndef NOCK_COMPUTE_COMMON_TYPE_H
#define NOCK_COMPUTE_COMMON_TYPE_H

#include "compute/function.h"

/* For integers and floats. */
nock_type *common_number_type(const nock_type *a, const nock_type *b);

/* The digits that a decimal needs for any value of an integer type. */
int32_t integer_digits(const nock_type *type);

/* For flat types: numbers, decimals, dates and timestamps, times, durations, strings and binary,
 * the null type with anything, and any type with itself. `*out` is NULL if there is none. */
NOCK_MUST_CHECK nock_status common_type(nock_context *ctx, const nock_type *a, const nock_type *b,
                                        nock_type **out, nock_error *err);

#endif
