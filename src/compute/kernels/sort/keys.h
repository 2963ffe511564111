/* The columns that rows are ordered by, each read as a series of unsigned 64-bit words. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_KEYS_H
#define NOCK_COMPUTE_KERNELS_SORT_KEYS_H

#include "base/vector.h"
#include "core/datum.h"
#include "core/span.h"

/* NaN lies between the values and the nulls, whichever way the values run. */
typedef struct key_order {
    bool descending;
    bool nulls_first;
} key_order;

typedef enum row_class { ROW_VALUE, ROW_NAN, ROW_NULL } row_class;

typedef struct sort_key {
    nock_span values;      /* flat and not a struct, or a dictionary that has `ranks` */
    bits valid;            /* with the nulls of the structs around it */
    const uint64_t *ranks; /* of each dictionary value, in the wanted order */
    key_order order;
} sort_key;

/* Start as {0}. */
typedef struct key_list {
    vector keys;
    vector held; /* the handles that the keys point into */
} key_list;

/* Adds a column, or the field of a struct column that the `depth` indices of `path` lead to. A
 * struct stands for its fields, in order. */
NOCK_MUST_CHECK nock_status keys_add(nock_context *ctx, key_list *list, const nock_datum *column,
                                     const int64_t *path, int64_t depth, key_order order,
                                     nock_error *err);
void keys_clear(key_list *list);

/* False for lists, unions and intervals of several parts, which can only be compared. */
bool key_has_words(const sort_key *key);

static inline bool key_is_bytes(const sort_key *key)
{
    return !key->ranks && type_is_bytes(key->values.type);
}

static inline bool key_is_one_word(const sort_key *key)
{
    return !key_is_bytes(key) && key->values.width <= 8;
}

/* Writes the class of each row and, for a value, its word that starts `depth` bytes in. With no
 * `rows`, they are those from `first` on. */
void key_load(const sort_key *key, int64_t depth, const uint64_t *rows, int64_t first,
              int64_t count, uint64_t *words, uint8_t *classes);

/* The depth of the next word, or 0 if values that agree up to this one are equal. */
int64_t key_next_depth(const sort_key *key, int64_t depth, uint64_t word);

/* For bytes: how many from `depth` on, at most `limit`, every valid row shares with the valid row
 * `model`. The rows are given as to key_load. */
int64_t key_shared_bytes(const sort_key *key, int64_t depth, int64_t model, const uint64_t *rows,
                         row_range range, int64_t limit);

/* Negative, zero or positive, for rows of two keys of one type and order. */
int key_compare(const sort_key *a, int64_t a_row, const sort_key *b, int64_t b_row);
row_class key_class(const sort_key *key, int64_t row);

/* The same for two valid rows of one key of bytes. */
ALWAYS_INLINE int key_compare_bytes(const sort_key *key, int64_t a_row, int64_t b_row)
{
    int64_t a_size;
    int64_t b_size;
    const uint8_t *a =
        nock_span_bytes(&key->values, key->order.descending ? b_row : a_row, &a_size);
    const uint8_t *b =
        nock_span_bytes(&key->values, key->order.descending ? a_row : b_row, &b_size);
    int64_t common = min_int64(a_size, b_size);
    int order = common > 0 ? memcmp(a, b, common) : 0;
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

#endif
