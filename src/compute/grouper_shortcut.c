/* A shortcut to the ids of a table of few keys: a weak hash names one candidate, which is compared.
 * A key that it misses goes to the table proper, so no input can make it do harm. */
#include "compute/grouper_table.h"

#define FEWEST_ROWS 4096
#define MOST_KEYS 4096
#define PLACES_A_KEY 64
#define FEWEST_BITS 12
#define MOST_BITS 16

ALWAYS_INLINE uint64_t place_of(const uint64_t *key, int64_t words, int shift)
{
    static const uint64_t factors[STRING_KEY_WORDS] = {HASH_SALT_A, HASH_SALT_B, HASH_SALT_C,
                                                       UINT64_C(0x9e3779b97f4a7c15)};
    uint64_t sum = 0;
    for (int64_t i = 0; i < words; i++)
        sum += key[i] * factors[i];
    return sum >> shift;
}

void shortcut_clear(key_shortcut *shortcut)
{
    memory_free(shortcut->ids);
    *shortcut = (key_shortcut){0};
}

nock_status shortcut_update(nock_context *ctx, key_table *table, nock_error *err)
{
    key_shortcut *shortcut = &table->shortcut;
    int64_t count = table->keys.count;
    if (table->rows_seen < FEWEST_ROWS || count > MOST_KEYS || table->long_bytes.count > 0 ||
        table->words == 3 || table->words > STRING_KEY_WORDS) {
        shortcut_clear(shortcut);
        return NOCK_OK;
    }

    int bit_count = FEWEST_BITS;
    while (bit_count < MOST_BITS && PLACES_A_KEY * count > INT64_C(1) << bit_count)
        bit_count++;
    if (shortcut->shift != 64 - bit_count) {
        shortcut_clear(shortcut);
        CHECK(ALLOCATE(shortcut->ids, INT64_C(1) << bit_count));
        shortcut->shift = 64 - bit_count;
        /* An unused place names some key, which must not be the null. */
        for (int64_t place = 0; table->null_id == 0 && place < INT64_C(1) << bit_count; place++)
            shortcut->ids[place] = 1;
    }
    for (int64_t id = count - 1; id >= shortcut->count; id--) {
        if (id != table->null_id)
            shortcut->ids[place_of(key_table_key(table, id), table->words, shortcut->shift)] =
                (uint16_t)id;
    }
    shortcut->count = count;
    return NOCK_OK;
}

ALWAYS_INLINE void guess_as(const key_table *table, const uint64_t *keys, int64_t count,
                            uint32_t *restrict ids, int64_t words)
{
    const uint16_t *candidates = table->shortcut.ids;
    const uint64_t *stored = table->keys.items;
    int shift = table->shortcut.shift;
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++, keys += words) {
        uint32_t id = candidates[place_of(keys, words, shift)];
        uint64_t difference = 0;
        for (int64_t i = 0; i < words; i++)
            difference |= stored[id * words + i] ^ keys[i];
        ids[row] = difference ? UNSETTLED : id;
    }
}

void shortcut_guess(const key_table *table, const uint64_t *keys, int64_t count, uint32_t *ids)
{
    if (table->words == 1)
        guess_as(table, keys, count, ids, 1);
    else if (table->words == 2)
        guess_as(table, keys, count, ids, 2);
    else
        guess_as(table, keys, count, ids, STRING_KEY_WORDS);
}
