/* Whether two columns or tables hold the same values, and where they differ.
 *
 * Only values count: never chunk boundaries, offsets, the order of a dictionary, the boundaries of
 * runs, or what lies under a null. A null equals a null. Every function here takes these options:
 *
 *   nans_equal          NaN equals NaN; false
 *   signed_zeros_equal  -0.0 equals 0.0; true
 *   absolute_tolerance  finite floats x and y, at any depth, are equal if |x - y| is at most this;
 *                       0
 *   relative_tolerance  or at most this times the larger of |x| and |y|; 0
 *   check_metadata      types and schemas must be equal as `exact` in nock_type_equals; false
 *   ignore_layout       types may differ, at any depth, in dictionary and run-end encoding and in
 *                       being plain, large or view; false */
#ifndef NOCK_COMPARE_H
#define NOCK_COMPARE_H

#include <nock/status.h>

NOCK_BEGIN_DECLS

/* Compares two scalars, two columns (arrays or chunked arrays), or two tables (batches or tables).
 * Any other pair is not equal, and neither are values of different types. */
NOCK_FALLIBLE nock_status nock_datum_equals(nock_context *ctx, const nock_datum *a,
                                            const nock_datum *b, const nock_options *options,
                                            bool *out, nock_error *err);

/* The shortest edit script that turns the rows of `a` into those of `b`. Each is a column, or a
 * batch or table, whose whole rows are compared; different types are a NOCK_ERROR_TYPE.
 *
 * `*out` is a struct array of the int64 fields a_start, a_length, b_start and b_length. Each of its
 * rows replaces a range of `a` by a range of `b`, in order. It has no rows if the two are equal.
 *
 *   max_edits  most rows deleted and inserted that the search looks for; 10000. Past that, all that
 *              lies between the common start and the common end is one replacement. So is what
 *              remains after 64 comparisons a row plus max_edits squared, which only data that
 *              repeats itself can take. */
NOCK_FALLIBLE nock_status nock_datum_diff(nock_context *ctx, const nock_datum *a,
                                          const nock_datum *b, const nock_options *options,
                                          nock_array **out, nock_error *err);

/* The same edits as text, followed by a NUL that the buffer's size leaves out:
 *
 *     @@ -1, +1 @@
 *     -"two"
 *     +null
 *
 * The text is empty exactly if the rows are equal. Different types give one line that names both.
 *
 *   max_edits  as above
 *   max_rows   most deleted and inserted rows to show; a last line counts the rest. All of them by
 *              default. */
NOCK_FALLIBLE nock_status nock_datum_diff_to_string(nock_context *ctx, const nock_datum *a,
                                                    const nock_datum *b,
                                                    const nock_options *options, nock_buffer **out,
                                                    nock_error *err);

NOCK_END_DECLS

#endif
