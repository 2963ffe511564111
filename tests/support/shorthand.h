/* Types and small arrays in one expression. All that these return is borrowed until release_kept,
 * which a test program gives cmocka as its group teardown. */
#ifndef NOCK_TESTS_SHORTHAND_H
#define NOCK_TESTS_SHORTHAND_H

#include <string.h>

#include <nock/schema.h>
#include <nock/table.h>
#include <nock/text.h>

#include "base/integer.h"
#include "support/check.h"

void *keep(void *handle);
int release_kept(void **cmocka_state);

#define SIMPLE(id) nock_type_simple(NOCK_TYPE_##id)

nock_field *optional_field(const char *name, const nock_type *type);
nock_field *required_field(const char *name, const nock_type *type);

nock_type *make_decimal(nock_type_id id, int32_t precision, int32_t scale);
nock_type *make_time(nock_time_unit unit);
nock_type *make_timestamp(nock_time_unit unit, const char *zone);
nock_type *make_duration(nock_time_unit unit);
nock_type *make_fixed_binary(int32_t width);
nock_type *make_list(nock_type_id id, const nock_field *item);
nock_type *make_fixed_list(const nock_type *item, int32_t size);
nock_type *make_map(const nock_type *key, const nock_type *value);
nock_type *make_dictionary(const nock_type *index, const nock_type *values);
nock_type *make_runs(const nock_type *ends, const nock_type *values);
nock_type *make_extension(const char *name, const nock_type *storage, const char *metadata);

/* `fields` ends with NULL. */
nock_type *make_struct(nock_field *const *fields);
#define STRUCT_OF(...) make_struct((nock_field *[]){__VA_ARGS__, NULL})

/* An array of what nock_scalar_parse makes of each text. NULL is a null. */
nock_array *parse_array(const nock_type *type, const char *const *texts, int64_t count);
#define ARRAY_OF(type, ...)                                                                        \
    parse_array(type, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

/* `length` rows over `children`, with no nulls. */
nock_array *make_nested(const nock_type *type, int64_t length, nock_array *const *children);

/* One row of a large list or a map that holds all of `items`. */
nock_array *one_list(const nock_array *items);
nock_array *one_map(const nock_array *keys, const nock_array *values);

/* Each gives storage that its next call reuses. */
const char *text_of_type(const nock_type *type);
const char *text_of_row(const nock_array *array, int64_t row);

#endif
