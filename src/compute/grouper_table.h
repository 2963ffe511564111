/* Numbering keys of a fixed number of 64-bit words, a block at a time. */
#ifndef NOCK_COMPUTE_GROUPER_TABLE_H
#define NOCK_COMPUTE_GROUPER_TABLE_H

#include "base/hash_table.h"
#include "base/vector.h"
#include "compute/grouper.h"

/* The most rows in one call: their keys and hashes stay in the first-level cache. */
#define KEY_BLOCK 1024

/* Strings take 1, 2 or STRING_KEY_WORDS words, padded with zeros and with the size in the last
 * byte. One that is too long even for the most has LONG_KEY | size in the last word, and in the
 * first its address or, once stored, its place in `long_bytes`. */
#define STRING_KEY_WORDS 4
#define KEY_BYTES (INT64_C(8) * STRING_KEY_WORDS)
#define LONG_KEY (UINT64_C(1) << 63)

/* The id of a row that a first guess did not settle. */
#define UNSETTLED (NO_GROUP - 1)

typedef struct key_shortcut {
    uint16_t *ids; /* NULL if the table has none */
    int shift;
    int64_t count; /* of the keys that it has taken in */
} key_shortcut;

/* Start as {.words = ..., .null_id = NO_GROUP}. */
typedef struct key_table {
    int64_t words;
    bool holds_strings;
    uint32_t null_id;
    vector keys; /* by id; the null's is zeros */
    vector long_bytes;
    hash_table hashed;
    key_shortcut shortcut;
    /* Single words that lie close together need no hash: direct[word - base] is the id + 1. */
    uint32_t *direct;
    uint64_t base;
    uint64_t direct_size;
    int64_t rows_seen;
    int64_t next_review; /* the direct_budget at which a direct table is considered again */
} key_table;

static inline const uint64_t *key_table_key(const key_table *table, int64_t id)
{
    return (const uint64_t *)table->keys.items + id * table->words;
}

/* Only a null row's key is overwritten, so `keys` may be read-only where `valid` has no data. */
NOCK_MUST_CHECK nock_status key_table_add(nock_context *ctx, key_table *table, uint64_t *keys,
                                          bits valid, int64_t count, uint32_t *ids,
                                          nock_error *err);
void key_table_find(const key_table *table, uint64_t *keys, bits valid, int64_t count,
                    uint32_t *ids);

/* All 64 bits of each key's hash. Only the table's `words` and `holds_strings` matter. */
void key_table_hash(const key_table *table, const uint64_t *keys, int64_t count, uint64_t *out);

/* Gives each string of a table more words. Ids stay as they are. */
NOCK_MUST_CHECK nock_status key_table_widen(nock_context *ctx, key_table *table, int64_t words,
                                            nock_error *err);

/* Frees the keys, and leaves the table as it started. */
void key_table_clear(key_table *table);

/* Between the files of this module. The first follows each addition to a hashed table, and the
 * second writes each key's id or UNSETTLED. */
NOCK_MUST_CHECK nock_status shortcut_update(nock_context *ctx, key_table *table, nock_error *err);
void shortcut_guess(const key_table *table, const uint64_t *keys, int64_t count, uint32_t *ids);
void shortcut_clear(key_shortcut *shortcut);

#endif
