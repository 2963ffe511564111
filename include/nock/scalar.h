/* One value of any type, null or not. It is stored as an array of one row. */
#ifndef NOCK_SCALAR_H
#define NOCK_SCALAR_H

#include <nock/span.h>

NOCK_BEGIN_DECLS

/* Shares the array's memory. A row out of range is a NOCK_ERROR_INDEX. */
NOCK_FALLIBLE nock_status nock_scalar_from_array(nock_context *ctx, const nock_array *array,
                                                 int64_t row, nock_scalar **out, nock_error *err);

/* Copies a value of a fixed-width, string or binary type, as nock_span_bytes gives it. */
NOCK_FALLIBLE nock_status nock_scalar_from_bytes(nock_context *ctx, const nock_type *type,
                                                 const void *bytes, int64_t size, nock_scalar **out,
                                                 nock_error *err);

/* Reads a value of a type that is not nested from the text that nock_span_format writes. Text that
 * the type cannot hold exactly is an error; only floats round. */
NOCK_FALLIBLE nock_status nock_scalar_parse(nock_context *ctx, const nock_type *type,
                                            const char *text, int64_t size, nock_scalar **out,
                                            nock_error *err);

NOCK_FALLIBLE nock_status nock_scalar_null(nock_context *ctx, const nock_type *type,
                                           nock_scalar **out, nock_error *err);
NOCK_FALLIBLE nock_status nock_scalar_from_bool(nock_context *ctx, bool value, nock_scalar **out,
                                                nock_error *err);
NOCK_FALLIBLE nock_status nock_scalar_from_int64(nock_context *ctx, int64_t value,
                                                 nock_scalar **out, nock_error *err);
NOCK_FALLIBLE nock_status nock_scalar_from_float64(nock_context *ctx, double value,
                                                   nock_scalar **out, nock_error *err);
NOCK_FALLIBLE nock_status nock_scalar_from_string(nock_context *ctx, const char *value,
                                                  nock_scalar **out, nock_error *err);

NOCK_API nock_scalar *nock_scalar_retain(const nock_scalar *scalar);
NOCK_API void nock_scalar_release(nock_scalar *scalar);

NOCK_API nock_type *nock_scalar_type(const nock_scalar *scalar);

/* False for a logical null: a null dictionary value, run or union member too. */
NOCK_API bool nock_scalar_is_valid(const nock_scalar *scalar);

/* The value is row 0 of each. */
NOCK_API nock_array *nock_scalar_array(const nock_scalar *scalar);
NOCK_API nock_span nock_scalar_span(const nock_scalar *scalar);

NOCK_END_DECLS

#endif
