/* Numbering the distinct values of one column. A grouper has one of these for each of its own. */
#ifndef NOCK_COMPUTE_GROUPER_COLUMN_H
#define NOCK_COMPUTE_GROUPER_COLUMN_H

#include "compute/grouper_table.h"

/* The most words that a fixed-width value is kept in. A wider one counts as a string. */
#define MOST_VALUE_WORDS 4

enum { FIRST_ZERO, FIRST_NAN };

/* No float but a NaN has all its bits set. */
#define NAN_KEY UINT64_MAX

/* The ids of the entries of the last dictionary met. */
typedef struct entry_ids {
    nock_array *dictionary;
    int64_t rows;  /* how many have referred to it */
    uint32_t *ids; /* for a null index, then for each entry: 0 if unknown, otherwise the id + 2 */
} entry_ids;

/* The distinct values of a nested type, in the arrays that they were first copied to. */
typedef struct nested_keys {
    hash_table hashed;
    vector chunks;
    vector places; /* for each id, its chunk and row */
} nested_keys;

typedef struct key_column {
    nock_type *type; /* not encoded */
    key_table table;
    nested_keys nested;
    entry_ids entries;
    /* Floats: the bits of the first zero and of the first NaN, which stand for all. */
    uint64_t first_bits[2];
    bool has_met[2];
} key_column;

/* The words that hold a value of a type that is not encoded; 0 for strings and nested types. */
static inline int64_t type_key_words(const nock_type *type)
{
    int32_t width = type->width;
    if (type->layout != NOCK_LAYOUT_FIXED)
        return type->layout == NOCK_LAYOUT_NULL || type->layout == NOCK_LAYOUT_BITS;
    if (width == 1 || width == 2 || width == 4)
        return 1;
    return width % 8 == 0 && width <= 8 * MOST_VALUE_WORDS ? width / 8 : 0;
}

static inline bool type_is_one_word(const nock_type *type)
{
    return type_key_words(type) == 1;
}

void key_column_start(key_column *column, const nock_type *type);
void key_column_clear(key_column *column);

static inline bool key_column_is_nested(const key_column *column)
{
    return column->table.words == 0;
}

static inline int64_t key_column_count(const key_column *column)
{
    return key_column_is_nested(column) ? column->nested.places.count : column->table.keys.count;
}

/* One pass over rows. `grown` is `column` if new values are added, and otherwise NULL. */
typedef struct column_pass {
    nock_context *ctx;
    const key_column *column;
    key_column *grown;
} column_pass;

NOCK_MUST_CHECK nock_status key_column_number(column_pass pass, const nock_span *rows,
                                              uint32_t *ids, nock_error *err);

/* The distinct values in order of id, in at least one chunk. */
NOCK_MUST_CHECK nock_status key_column_values(nock_context *ctx, const key_column *column,
                                              nock_chunked **out, nock_error *err);

/* As grouper_key_entries, for each of the column's own ids. */
NOCK_MUST_CHECK nock_status key_column_entries(nock_context *ctx, const key_column *column,
                                               const nock_array *dictionary, int64_t **out,
                                               nock_error *err);

/* These take flat rows of bytes or of a fixed width; the last, at most KEY_BLOCK.
 *
 * The first two are for a type of one word, and give equal words exactly for equal values. The
 * first gives any word for a null. The second spreads the words evenly and gives 0 for a null; it
 * returns false if a value gives 0 too. */
void load_key_words(const nock_span *rows, uint64_t *words);
bool scramble_key_words(const nock_span *rows, uint64_t *words);

/* The words of load_key_words: where they lie, or else in `buffer`. */
static inline const uint64_t *key_words(const nock_span *rows, uint64_t *buffer)
{
    if (rows->width == 8 && rows->family != NOCK_FAMILY_FLOAT && (uintptr_t)rows->values % 8 == 0)
        return rows->values;
    load_key_words(rows, buffer);
    return buffer;
}

/* With `continues`, `hashes` holds those of earlier columns, which are mixed in. */
void hash_key_rows(const nock_span *rows, bool continues, uint64_t *hashes);

/* Between the files of this module. Each takes at most KEY_BLOCK rows that are not encoded. */
NOCK_MUST_CHECK nock_status number_flat_block(column_pass pass, const nock_span *rows,
                                              uint32_t *ids, nock_error *err);
NOCK_MUST_CHECK nock_status number_nested_block(column_pass pass, const nock_span *rows,
                                                uint32_t *ids, nock_error *err);

#endif
