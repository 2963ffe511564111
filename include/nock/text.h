/* Values, columns and schemas as text. No result depends on the locale. */
#ifndef NOCK_TEXT_H
#define NOCK_TEXT_H

#include <nock/buffer.h>
#include <nock/span.h>

NOCK_BEGIN_DECLS

/* Writes the value of one row, of any type: null, 1.5, 2024-01-02 03:04:05Z, [1, 2], {a: "x"}.
 * A string on its own is written as it is, control characters included; inside a container it is
 * quoted and escaped. The row must lie within `span`. `text` may be NULL if `capacity` is 0. */
NOCK_API int64_t nock_span_format(const nock_span *span, int64_t row, char *text, int64_t capacity);

/* For a "did you mean": the edits that turn `typed` into `name`, or -1 if the two are too far
 * apart for a slip. Letter case is free, and a swap of two neighbours is one edit. */
NOCK_API int64_t nock_name_distance(const char *typed, const char *name);

/* Both functions below write for a person to read, with control characters escaped. A NUL follows
 * the bytes of the buffer. */

/* A line for each field, and for each child of a field.
 *
 *   indent    spaces for each level; 2
 *   metadata  whether to show the metadata of the schema and its fields; true */
NOCK_FALLIBLE nock_status nock_schema_to_string(nock_context *ctx, const nock_schema *schema,
                                                const nock_options *options, nock_buffer **out,
                                                nock_error *err);

/* A scalar's value; a line for each row of an array or a chunked array; or the schema of a batch or
 * a table, then a line for each column.
 *
 *   indent              spaces for each level; 2
 *   window              rows, chunks or list items shown at each end, around "..."; 10
 *   element_size_limit  bytes shown of a string or binary value; 100 */
NOCK_FALLIBLE nock_status nock_datum_to_string(nock_context *ctx, const nock_datum *datum,
                                               const nock_options *options, nock_buffer **out,
                                               nock_error *err);

NOCK_END_DECLS

#endif
