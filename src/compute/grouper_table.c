/* Numbering keys of whole words: by position where they lie close together, otherwise by hash. */
#include "compute/grouper_table.h"

#include "base/bitmap.h"
#include "base/pool.h"
#include "core/builder/builder.h"

/* A table with more slots than this misses the cache, and is prefetched. */
#define CACHED_SLOTS 32768

#define TRIAL_ROWS 16

/* What a loop is compiled for. Narrower strings are words like any others. */
typedef enum key_shape { ONE_WORD, TWO_WORDS, MANY_WORDS, WIDE_STRING } key_shape;

ALWAYS_INLINE int64_t shape_words(const key_table *table, key_shape shape)
{
    if (shape == MANY_WORDS)
        return table->words;
    return shape == ONE_WORD ? 1 : shape == TWO_WORDS ? 2 : STRING_KEY_WORDS;
}

/* The size of a string that its words do not hold, and otherwise 0. */
ALWAYS_INLINE int64_t long_size(const uint64_t *key, key_shape shape)
{
    bool is_long = shape == WIDE_STRING && (key[STRING_KEY_WORDS - 1] & LONG_KEY);
    return is_long ? (int64_t)(key[STRING_KEY_WORDS - 1] ^ LONG_KEY) : 0;
}

ALWAYS_INLINE const uint8_t *key_address(const uint64_t *key)
{
    const uint8_t *address;
    memcpy((void *)&address, key, sizeof address);
    return address;
}

ALWAYS_INLINE uint64_t mix_words(const void *bytes, uint64_t seed)
{
    uint64_t words[STRING_KEY_WORDS];
    memcpy(words, bytes, sizeof words);
    return hash_pair(seed, words[0], words[1]) + hash_pair(~seed, words[2], words[3]);
}

ALWAYS_INLINE uint64_t long_hash(const uint8_t *bytes, int64_t size, uint64_t seed)
{
    uint64_t hash = mix_words(bytes + size - KEY_BYTES, seed) + (uint64_t)size;
    for (int64_t done = 0; done < size - KEY_BYTES; done += KEY_BYTES)
        hash = hash_fold(hash, HASH_SALT_B) + mix_words(bytes + done, seed);
    return hash_fold(hash, HASH_SALT_C);
}

ALWAYS_INLINE uint64_t key_hash(const uint64_t *key, int64_t words, uint64_t seed, key_shape shape)
{
    if (long_size(key, shape))
        return long_hash(key_address(key), long_size(key, shape), seed);
    if (shape == ONE_WORD)
        return hash_fold(key[0] ^ seed, HASH_SALT_A);
    if (shape == TWO_WORDS)
        return hash_fold(hash_pair(seed, key[0], key[1]), HASH_SALT_C);
    if (shape == WIDE_STRING)
        return hash_fold(mix_words(key, seed), HASH_SALT_C);
    for (int64_t i = 0; i < words; i++)
        seed = hash_integer(seed, key[i]);
    return seed;
}

void key_table_hash(const key_table *table, const uint64_t *keys, int64_t count, uint64_t *out)
{
    uint64_t seed = hash_process_seed();
    int64_t words = table->words;
    if (table->holds_strings && words == STRING_KEY_WORDS) {
        for (int64_t row = 0; row < count; row++)
            out[row] = key_hash(keys + row * STRING_KEY_WORDS, words, seed, WIDE_STRING);
        return;
    }
    for (int64_t row = 0; words == 1 && row < count; row++)
        out[row] = key_hash(keys + row, 1, seed, ONE_WORD);
    for (int64_t row = 0; words > 1 && row < count; row++)
        out[row] = key_hash(keys + row * words, words, seed, MANY_WORDS);
}

ALWAYS_INLINE bool key_matches(const key_table *table, const uint64_t *stored, const uint64_t *key,
                               key_shape shape)
{
    uint64_t difference = 0;
    if (long_size(key, shape))
        return long_size(stored, shape) == long_size(key, shape) &&
               memcmp((const uint8_t *)table->long_bytes.items + stored[0], key_address(key),
                      long_size(key, shape)) == 0;
    for (int64_t i = 0; i < shape_words(table, shape); i++)
        difference |= stored[i] ^ key[i];
    return difference == 0;
}

/* The key of a slot's entry; for an empty slot, one that can be read. A comparison's flag
 * would land in part of a register, and chain each row's load to the row before. */
ALWAYS_INLINE const uint64_t *entry_key(const uint64_t *stored, int64_t words, uint32_t entry)
{
    uint64_t id = (uint64_t)entry - 1;
    return stored + (id + (id >> 63)) * words;
}

/* The id of a key, given the entry that most likely holds it, or 0 if none does. It has no branch
 * to mispredict: where the guess is wrong or a key must be added, the id is UNSETTLED. */
ALWAYS_INLINE uint32_t settle(const key_table *table, const uint64_t *stored, const uint64_t *key,
                              uint32_t entry, bool adds, key_shape shape)
{
    bool matches =
        key_matches(table, entry_key(stored, shape_words(table, shape), entry), key, shape);
    bool is_settled = adds ? matches & (entry != 0) : matches | (entry == 0);
    return ((entry + 1) & -(uint32_t)is_settled) + UNSETTLED;
}

/* A table that stays in cache is sparse, so most keys are in their home slots. */
ALWAYS_INLINE void guess_in_small_table(const key_table *table, const uint64_t *keys, int64_t count,
                                        bool adds, uint32_t *restrict hashes,
                                        uint32_t *restrict ids, key_shape shape)
{
    int64_t words = shape_words(table, shape);
    const uint64_t *stored = table->keys.items;
    hash_table hashed = table->hashed;
    uint64_t seed = hash_process_seed();

    for (int64_t row = 0; row < count; row++)
        hashes[row] = (uint32_t)key_hash(keys + row * words, words, seed, shape);
    for (int64_t row = 0; row < count; row++) {
        uint32_t entry = hashed.slots[hashes[row] & hashed.mask].entry;
        ids[row] = settle(table, stored, keys + row * words, entry, adds, shape);
    }
}

/* Of the first two slots, the one with the right tag; failing that, 0 if either is empty. */
ALWAYS_INLINE uint32_t likely_entry(hash_table hashed, uint32_t hash)
{
    hash_slot first = hashed.slots[hash & hashed.mask];
    hash_slot second = hashed.slots[(hash + 1) & hashed.mask];
    bool takes_second = (first.tag != hash) & ((second.tag == hash) | (second.entry == 0));
    return first.entry ^ ((first.entry ^ second.entry) & -(uint32_t)takes_second);
}

/* Each pass asks for the memory that the next will read, into the second-level cache, which can
 * wait for more lines at once. */
ALWAYS_INLINE void guess_in_large_table(const key_table *table, const uint64_t *keys, int64_t count,
                                        bool adds, uint32_t *restrict hashes,
                                        uint32_t *restrict ids, key_shape shape)
{
    int64_t words = shape_words(table, shape);
    const uint64_t *stored = table->keys.items;
    hash_table hashed = table->hashed;
    uint64_t seed = hash_process_seed();

    for (int64_t row = 0; row < count; row++) {
        hashes[row] = (uint32_t)key_hash(keys + row * words, words, seed, shape);
        __builtin_prefetch(&hashed.slots[hashes[row] & hashed.mask], 0, 2);
    }
    for (int64_t row = 0; row < count; row++) {
        ids[row] = likely_entry(hashed, hashes[row]);
        __builtin_prefetch(entry_key(stored, words, ids[row]), 0, 2);
        if (words > 2)
            __builtin_prefetch(entry_key(stored, words, ids[row]) + words - 1, 0, 2);
    }
    for (int64_t row = 0; shape == WIDE_STRING && table->long_bytes.count && row < count; row++) {
        const uint64_t *key = entry_key(stored, words, ids[row]);
        uint64_t place = key[0] & -(key[words - 1] >> 63);
        __builtin_prefetch((const uint8_t *)table->long_bytes.items + place, 0, 2);
        __builtin_prefetch((const uint8_t *)table->long_bytes.items + place + 63, 0, 2);
    }
    for (int64_t row = 0; row < count; row++)
        ids[row] = settle(table, stored, keys + row * words, ids[row], adds, shape);
}

/* The slot that holds the key, or the empty one where it belongs. */
ALWAYS_INLINE hash_slot *slot_for(const key_table *table, const uint64_t *key, uint32_t hash,
                                  key_shape shape)
{
    const uint64_t *stored = table->keys.items;
    for (uint32_t at = hash;; at++) {
        hash_slot *slot = &table->hashed.slots[at & table->hashed.mask];
        if (slot->entry == 0 ||
            (slot->tag == hash &&
             key_matches(table, stored + (slot->entry - 1) * shape_words(table, shape), key,
                         shape)))
            return slot;
    }
}

/* There is room for its words. */
ALWAYS_INLINE nock_status store_key(nock_context *ctx, key_table *table, const uint64_t *key,
                                    key_shape shape, nock_error *err)
{
    int64_t words = shape_words(table, shape);
    uint64_t *stored = (uint64_t *)table->keys.items + table->keys.count++ * words;
    memcpy(stored, key, words * sizeof *key);
    table->hashed.count++;
    if (!long_size(key, shape))
        return NOCK_OK;
    stored[0] = table->long_bytes.count;
    return vector_append(ctx, &table->long_bytes, key_address(key), long_size(key, shape), 1, err);
}

/* Looks the key up, and adds it to `grown` unless that is NULL. */
ALWAYS_INLINE nock_status number_key(nock_context *ctx, const key_table *table, key_table *grown,
                                     const uint64_t *key, uint32_t hash, uint32_t *id,
                                     key_shape shape, nock_error *err)
{
    hash_slot *slot = slot_for(table, key, hash, shape);
    if (slot->entry == 0 && grown) {
        CHECK(store_key(ctx, grown, key, shape, err));
        *slot = (hash_slot){hash, (uint32_t)grown->keys.count};
    }
    *id = slot->entry - 1;
    return NOCK_OK;
}

ALWAYS_INLINE nock_status probe_shape(nock_context *ctx, const key_table *table, key_table *grown,
                                      const uint64_t *keys, int64_t count, uint32_t *ids,
                                      key_shape shape, nock_error *err)
{
    uint32_t hashes[KEY_BLOCK];
    uint64_t marks[KEY_BLOCK / 64];
    uint64_t seed = hash_process_seed();
    int64_t words = shape_words(table, shape);

    /* A table that is still being filled would settle few guesses. */
    if (grown && table->rows_seen < KEY_BLOCK) {
        for (int64_t row = 0; row < count; row++, keys += words)
            CHECK(number_key(ctx, table, grown, keys, (uint32_t)key_hash(keys, words, seed, shape),
                             &ids[row], shape, err));
        return NOCK_OK;
    }

    /* The shortcut settles only keys that it has, and a search may be mostly for others. */
    bool takes_shortcut = table->shortcut.ids != NULL;
    if (takes_shortcut && !grown) {
        int64_t tried = min_int64(count, TRIAL_ROWS);
        int64_t missed = 0;
        shortcut_guess(table, keys, tried, ids);
        for (int64_t row = 0; row < tried; row++)
            missed += ids[row] == UNSETTLED;
        takes_shortcut = missed <= tried / 8;
    }
    if (takes_shortcut)
        shortcut_guess(table, keys, count, ids);
    else if (table->hashed.mask >= CACHED_SLOTS)
        guess_in_large_table(table, keys, count, grown != NULL, hashes, ids, shape);
    else
        guess_in_small_table(table, keys, count, grown != NULL, hashes, ids, shape);
    simd()->compare[NUMBER_UINT32](COMPARE_NOT_EQUAL, ids, &(uint32_t){UNSETTLED}, true, count,
                                   (uint8_t *)marks);

    for (null_walk rest = {{(uint8_t *)marks, 0}, count}; null_walk_next(&rest);) {
        const uint64_t *key = keys + rest.row * words;
        if (takes_shortcut)
            hashes[rest.row] = (uint32_t)key_hash(key, words, seed, shape);
        CHECK(number_key(ctx, table, grown, key, hashes[rest.row], &ids[rest.row], shape, err));
    }
    return NOCK_OK;
}

/* `grown` is the table itself if new keys are added. Otherwise it is NULL, and nothing can fail. */
static nock_status probe(nock_context *ctx, const key_table *table, key_table *grown,
                         const uint64_t *keys, int64_t count, uint32_t *ids, nock_error *err)
{
    if (table->words == 1)
        return probe_shape(ctx, table, grown, keys, count, ids, ONE_WORD, err);
    if (table->words == 2)
        return probe_shape(ctx, table, grown, keys, count, ids, TWO_WORDS, err);
    if (table->holds_strings)
        return probe_shape(ctx, table, grown, keys, count, ids, WIDE_STRING, err);
    return probe_shape(ctx, table, grown, keys, count, ids, MANY_WORDS, err);
}

/* Returns how many rows are done: those before the first that lies outside the table. */
static int64_t add_directly(key_table *table, const uint64_t *keys, int64_t count, uint32_t *ids)
{
    uint32_t *direct = table->direct;
    uint64_t base = table->base;
    uint64_t size = table->direct_size;
    uint64_t *stored = table->keys.items;
    uint32_t known = (uint32_t)table->keys.count;
    int64_t row = 0;

#pragma GCC unroll 4
    for (; row < count; row++) {
        uint64_t place = keys[row] - base;
        if (UNLIKELY(place >= size))
            break;
        if (UNLIKELY(direct[place] == 0)) {
            stored[known] = keys[row];
            direct[place] = ++known;
        }
        ids[row] = direct[place] - 1;
    }
    table->keys.count = known;
    return row;
}

static void find_directly(const key_table *table, const uint64_t *keys, int64_t count,
                          uint32_t *ids)
{
    const uint32_t *direct = table->direct;
    uint64_t base = table->base;
    uint64_t size = table->direct_size;
    /* The entry after the last is always empty. */
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++) {
        uint64_t place = keys[row] - base;
        ids[row] = direct[place < size ? place : size] - 1;
    }
}

/* The widest range worth a direct table: it must not cost much more to clear than the rows cost to
 * read, nor take much more memory than the keys do. */
static int64_t direct_budget(const key_table *table)
{
    return 8 * (table->keys.count + min_int64(table->rows_seen, TASK_ROWS)) + 256;
}

static nock_status index_directly(nock_context *ctx, key_table *table, uint64_t least,
                                  uint64_t range, nock_error *err)
{
    /* Room on both sides, so that keys that drift cause few rebuilds. */
    uint64_t margin = range / 4 + 16;
    table->base = least - margin;
    table->direct_size = range + 2 * margin;
    hash_table_clear(&table->hashed);
    CHECK(ALLOCATE(table->direct, (int64_t)table->direct_size + 1));
    for (int64_t id = 0; id < table->keys.count; id++) {
        if (id != table->null_id)
            table->direct[*key_table_key(table, id) - table->base] = (uint32_t)id + 1;
    }
    return NOCK_OK;
}

static nock_status index_by_hash(nock_context *ctx, key_table *table, nock_error *err)
{
    uint64_t seed = hash_process_seed();
    CHECK(hash_table_reserve(ctx, &table->hashed, table->keys.count, err));
    for (int64_t id = 0; id < table->keys.count; id++) {
        if (id != table->null_id)
            hash_table_insert(&table->hashed, key_hash(key_table_key(table, id), 1, seed, ONE_WORD),
                              id);
    }
    return NOCK_OK;
}

/* Chooses how to find single words, from the range of those stored and of those that come next. */
static nock_status review_index(nock_context *ctx, key_table *table, const uint64_t *keys,
                                int64_t count, nock_error *err)
{
    void (*min_max)(const void *, bits, int64_t, void *) = simd()->min_max[NUMBER_INT64];
    int64_t extremes[2] = {INT64_MAX, INT64_MIN};
    int64_t before = min_int64(table->null_id, table->keys.count);
    int64_t after = min_int64(before + 1, table->keys.count);
    min_max(keys, ALL_BITS, count, extremes);
    min_max(key_table_key(table, 0), ALL_BITS, before, extremes);
    min_max(key_table_key(table, after), ALL_BITS, table->keys.count - after, extremes);

    uint64_t range = (uint64_t)extremes[1] - (uint64_t)extremes[0];
    table->next_review = 2 * direct_budget(table);
    memory_free(MOVE(table->direct));
    if (range < (uint64_t)direct_budget(table))
        return index_directly(ctx, table, extremes[0], range, err);
    return table->hashed.slots ? NOCK_OK : index_by_hash(ctx, table, err);
}

static nock_status reserve_keys(nock_context *ctx, key_table *table, int64_t count, nock_error *err)
{
    if (table->keys.count >= HASH_TABLE_MAX_KEYS - count)
        return ERROR(NOCK_ERROR_LIMIT, "there are more than %" PRId64 " distinct keys",
                     HASH_TABLE_MAX_KEYS - KEY_BLOCK);
    CHECK(vector_reserve(ctx, &table->keys, count, table->words * 8, err));
    /* A probe that finds no key reads the first. */
    if (table->keys.count == 0)
        memset(table->keys.items, 0, table->words * sizeof(uint64_t));
    return NOCK_OK;
}

static nock_status add_keys(nock_context *ctx, key_table *table, const uint64_t *keys,
                            int64_t count, uint32_t *ids, nock_error *err)
{
    CHECK(reserve_keys(ctx, table, count, err));
    table->rows_seen += count;
    if (table->words == 1) {
        int64_t done = table->direct ? add_directly(table, keys, count, ids) : 0;
        keys += done;
        ids += done;
        count -= done;
        if (count > 0 && (table->direct || direct_budget(table) >= table->next_review))
            CHECK(review_index(ctx, table, keys, count, err));
        if (table->direct) {
            add_directly(table, keys, count, ids);
            return NOCK_OK;
        }
    }
    /* While the table is small, room for four times the keys leaves few out of their homes. A few
     * rows would not repay clearing it. */
    int64_t roomy = table->rows_seen < KEY_BLOCK
                        ? 0
                        : min_int64(4 * (table->keys.count + count), CACHED_SLOTS / 4);
    CHECK(hash_table_reserve(ctx, &table->hashed, max_int64(count, roomy - table->hashed.count),
                             err));
    CHECK(probe(ctx, table, table, keys, count, ids, err));
    return shortcut_update(ctx, table, err);
}

ALWAYS_INLINE void copy_to_nulls(uint64_t *keys, int64_t words, bits valid, int64_t count,
                                 int64_t row)
{
    for (null_walk null = {valid, count}; null_walk_next(&null);) {
        for (int64_t i = 0; i < words; i++)
            keys[null.row * words + i] = keys[row * words + i];
    }
}

/* Gives each null row the key of the first valid one, so that no loop need look at the bitmap.
 * Returns false if all rows are null. */
static bool cover_nulls(uint64_t *keys, int64_t words, bits valid, int64_t count)
{
    int64_t first = 0;
    while (first < count && !bits_get(valid, first))
        first++;
    if (first < count && words == 1)
        copy_to_nulls(keys, 1, valid, count, first);
    else if (first < count && words == STRING_KEY_WORDS)
        copy_to_nulls(keys, STRING_KEY_WORDS, valid, count, first);
    else if (first < count)
        copy_to_nulls(keys, words, valid, count, first);
    return first < count;
}

static void mark_nulls(const key_table *table, bits valid, int64_t count, uint32_t *ids)
{
    uint32_t id = table->null_id;
    for (null_walk null = {valid, count}; null_walk_next(&null);)
        ids[null.row] = id;
}

nock_status key_table_add(nock_context *ctx, key_table *table, uint64_t *keys, bits valid,
                          int64_t count, uint32_t *ids, nock_error *err)
{
    null_walk null = {valid, count};
    int64_t start = 0;
    if (table->null_id == NO_GROUP && null_walk_next(&null)) {
        start = null.row;
        if (start > 0)
            CHECK(add_keys(ctx, table, keys, start, ids, err));
        CHECK(reserve_keys(ctx, table, 1, err));
        table->null_id = (uint32_t)table->keys.count++;
        memset((void *)key_table_key(table, table->null_id), 0, table->words * sizeof *keys);
    }
    keys += start * table->words;
    if (cover_nulls(keys, table->words, bits_skip(valid, start), count - start))
        CHECK(add_keys(ctx, table, keys, count - start, ids + start, err));
    mark_nulls(table, valid, count, ids);
    return NOCK_OK;
}

void key_table_find(const key_table *table, uint64_t *keys, bits valid, int64_t count,
                    uint32_t *ids)
{
    if (!cover_nulls(keys, table->words, valid, count) || !(table->direct || table->hashed.slots))
        memset(ids, 0xff, count * sizeof *ids);
    else if (table->direct)
        find_directly(table, keys, count, ids);
    else
        probe(NULL, table, NULL, keys, count, ids, NULL);
    mark_nulls(table, valid, count, ids);
}

nock_status key_table_widen(nock_context *ctx, key_table *table, int64_t words, nock_error *err)
{
    enum { STEP = 256 };
    nock_status status = NOCK_OK;
    key_table narrow = *table;
    uint64_t keys[STEP * STRING_KEY_WORDS];
    uint32_t ids[STEP];
    *table = (key_table){words, true, NO_GROUP};

    for (int64_t start = 0; start < narrow.keys.count; start += STEP) {
        int64_t count = min_int64(narrow.keys.count - start, STEP);
        uint8_t valid[STEP / 8];
        memset(keys, 0, count * words * sizeof *keys);
        for (int64_t i = 0; i < count; i++) {
            const uint8_t *from = (const uint8_t *)key_table_key(&narrow, start + i);
            uint8_t *to = (uint8_t *)(keys + i * words);
            memcpy(to, from, 8 * narrow.words - 1);
            to[8 * words - 1] = from[8 * narrow.words - 1];
        }
        memset(valid, 0xff, sizeof valid);
        if (narrow.null_id >= start && narrow.null_id < start + count)
            bitmap_set(valid, narrow.null_id - start, false);
        TRY(key_table_add(ctx, table, keys, (bits){valid, 0}, count, ids, err));
    }
done:
    key_table_clear(&narrow);
    return status;
}

void key_table_clear(key_table *table)
{
    vector_clear(&table->keys);
    vector_clear(&table->long_bytes);
    hash_table_clear(&table->hashed);
    shortcut_clear(&table->shortcut);
    memory_free(table->direct);
    *table = (key_table){table->words, table->holds_strings, NO_GROUP};
}
