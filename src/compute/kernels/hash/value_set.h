/* The set of values that is_in and index_in search. */
#ifndef NOCK_COMPUTE_KERNELS_HASH_VALUE_SET_H
#define NOCK_COMPUTE_KERNELS_HASH_VALUE_SET_H

#include "base/vector.h"
#include "compute/kernels/hash/word_filter.h"

/* A counted object. */
typedef struct value_set {
    object object;
    grouper *groups;
    vector positions; /* an int32_t for each id: where the value first stands in the given list */
    bool has_null;
    nock_array *few;    /* the distinct values, if they are few and not nested */
    word_filter filter; /* is_in makes one for more numbers than that */
} value_set;

#define FEW_VALUES 16

/* Prepares flat `values` for rows of the flat `type`. A value of another type is cast to it, and
 * left out if it does not fit, since then no row can equal it. */
NOCK_MUST_CHECK nock_status value_set_create(nock_context *ctx, const nock_array *values,
                                             const nock_type *type, value_set **out,
                                             nock_error *err);

#endif
