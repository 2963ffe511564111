/* Columns written out as text in a test, over the types of shorthand.h:
 *
 *     nock_array *array = array_of(list_of(NOCK_TYPE_LIST, SIMPLE(INT32)), "[1, 2], null, []");
 *     ASSERT_ROWS(array, "[1, 2], null, []");
 *
 * Every handle from here is borrowed: it is released when the program ends. */
#ifndef NOCK_TESTS_LITERALS_H
#define NOCK_TESTS_LITERALS_H

#include <nock/builder.h>
#include <nock/datum.h>
#include <nock/options.h>
#include <nock/scalar.h>
#include <nock/table.h>

#include "support/shorthand.h"

nock_type *list_of(nock_type_id id, const nock_type *item);

/* Their fields are named a and b. A union's type codes are 5 and 7. */
nock_type *struct_of(const nock_type *a, const nock_type *b);
nock_type *union_of(nock_type_id id, const nock_type *a, const nock_type *b);

/* Rows with commas between: null, a value that nock_scalar_parse reads, [items], {a, b} for a
 * struct or a map's entry, and 0:value or 1:value for a union. */
void append_rows(nock_builder *builder, const char *rows);
nock_array *array_of(const nock_type *type, const char *rows);
nock_scalar *scalar_of(const nock_type *type, const char *value);

/* Chunks have a | between them. */
nock_chunked *chunked_of(const nock_type *type, const char *chunks);

/* Indices over a dictionary that is kept as it is given. */
nock_array *encoded_by(const nock_array *indices, const nock_array *dictionary);
nock_array *slice_of(const nock_array *array, int64_t offset, int64_t length);
nock_chunked *chunks_of(nock_array *const *arrays, int64_t count);
#define CHUNKS(...)                                                                                \
    chunks_of((nock_array *[]){__VA_ARGS__},                                                       \
              sizeof((nock_array *[]){__VA_ARGS__}) / sizeof(nock_array *))

/* A table with the columns a and b. */
nock_table *table_of(const nock_chunked *a, const nock_chunked *b);

/* From "name=value name=value"; valid until the next call. */
const nock_options *options_of(const char *settings);

nock_builder *builder_of(const nock_type *type);

/* Finishes and releases a builder, and checks the array at `safe`. */
nock_array *finished(nock_builder *builder);

/* The rows of a scalar, array or chunked array, as nock_span_format writes them, with ", " between.
 * Valid until the next call. */
const char *rows_text(const void *column);
#define ASSERT_ROWS(column, expected) assert_string_equal(rows_text(column), expected)

#endif
