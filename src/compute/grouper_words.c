/* Turning values that are not nested into words for a key table. */
#include "compute/flatten.h"
#include "compute/grouper_column.h"
#include "core/builder/builder.h"

/* The mask that starts at keep_masks + KEY_BYTES - size keeps the first `size` bytes. */
static const uint64_t keep_masks[2 * STRING_KEY_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                          UINT64_MAX};

/* `readable` bytes at `data` may be loaded. Among fewer than the most words, a string that is too
 * long gets a size that no stored one has. */
ALWAYS_INLINE void string_to_words(const uint8_t *data, int64_t size, int64_t readable,
                                   int64_t words, uint64_t *key)
{
    uint8_t padded[KEY_BYTES];
    if (words == STRING_KEY_WORDS && size >= KEY_BYTES) {
        memset(key, 0, KEY_BYTES);
        key[0] = (uintptr_t)data;
        key[words - 1] = LONG_KEY | (uint64_t)size;
        return;
    }
    size = min_int64(size, 8 * words);
    if (UNLIKELY(readable < 8 * words)) {
        memset(padded, 0, sizeof padded);
        data = size > 0 ? memcpy(padded, data, size) : padded;
    }
    for (int64_t i = 0; i < words; i++) {
        uint64_t word;
        uint64_t mask;
        memcpy(&word, data + 8 * i, 8);
        memcpy(&mask, (const uint8_t *)keep_masks + KEY_BYTES - size + 8 * i, 8);
        key[i] = (word & mask) | (i == words - 1 ? (uint64_t)size << 56 : 0);
    }
}

ALWAYS_INLINE void load_adjacent(nock_span rows, nock_layout layout, int32_t width, int64_t words,
                                 uint64_t *restrict keys)
{
    int64_t size;
    rows.layout = (uint8_t)layout;
    rows.width = width;
    const uint8_t *end = nock_span_bytes(&rows, rows.length - 1, &size);
    end += size;
    int64_t roomy = rows.length;
    while (roomy > 0 && end - nock_span_bytes(&rows, roomy - 1, &size) < 8 * words)
        roomy--;

#pragma GCC unroll 2
    for (int64_t row = 0; row < roomy; row++) {
        const uint8_t *data = nock_span_bytes(&rows, row, &size);
        __builtin_prefetch(data + PREFETCH_BYTES);
        string_to_words(data, size, KEY_BYTES, words, keys + words * row);
    }
    for (int64_t row = roomy; row < rows.length; row++) {
        const uint8_t *data = nock_span_bytes(&rows, row, &size);
        string_to_words(data, size, end - data, words, keys + words * row);
    }
}

/* What follows a value, in the views or in its data buffer, may be read along with it. */
ALWAYS_INLINE void load_views(nock_span rows, int64_t words, uint64_t *restrict keys)
{
    const buffer_ref *buffers = rows.array->buffers + BUFFER_EXTRA;
    for (int64_t row = 0; row < rows.length; row++) {
        const int32_t *view = (const int32_t *)rows.values + 4 * row;
        int64_t size = view[0];
        if ((uint64_t)size <= NOCK_VIEW_INLINE_SIZE)
            string_to_words((const uint8_t *)(view + 1), size, 16 * (rows.length - row) - 4, words,
                            keys + words * row);
        else if (nock_span_is_valid(&rows, row))
            string_to_words(buffers[view[2]].data + view[3], size, buffers[view[2]].size - view[3],
                            words, keys + words * row);
    }
}

ALWAYS_INLINE void load_strings_as(const nock_span *rows, int64_t words, uint64_t *keys)
{
    if (rows->layout == NOCK_LAYOUT_VIEW)
        load_views(*rows, words, keys);
    else if (rows->layout == NOCK_LAYOUT_FIXED)
        load_adjacent(*rows, NOCK_LAYOUT_FIXED, rows->width, words, keys);
    else if (rows->width == 4)
        load_adjacent(*rows, NOCK_LAYOUT_BINARY, 4, words, keys);
    else
        load_adjacent(*rows, NOCK_LAYOUT_BINARY, 8, words, keys);
}

static void load_strings(const nock_span *rows, int64_t words, uint64_t *keys)
{
    if (words == 1)
        load_strings_as(rows, 1, keys);
    else if (words == 2)
        load_strings_as(rows, 2, keys);
    else
        load_strings_as(rows, STRING_KEY_WORDS, keys);
}

/* The limits are powers of two, so the union of the sizes' bits tells as much as the largest. */
static int64_t words_for_strings(const nock_span *rows)
{
    const int32_t *narrow = rows->values;
    const int64_t *wide = rows->values;
    int64_t count = rows->length;
    uint64_t sizes = rows->layout == NOCK_LAYOUT_FIXED ? rows->width : 0;
    uint32_t narrow_sizes = 0;
    if (rows->layout == NOCK_LAYOUT_VIEW) {
        for (int64_t row = 0; row < count; row++)
            narrow_sizes |= narrow[4 * row];
    } else if (rows->layout == NOCK_LAYOUT_BINARY && rows->width == 4) {
        for (int64_t row = 0; row < count; row++)
            narrow_sizes |= narrow[row + 1] - narrow[row];
    } else if (rows->layout == NOCK_LAYOUT_BINARY) {
        for (int64_t row = 0; row < count; row++)
            sizes |= wide[row + 1] - wide[row];
    }
    sizes |= narrow_sizes;
    return sizes < 8 ? 1 : sizes < 16 ? 2 : STRING_KEY_WORDS;
}

/* `column`, unless NULL, notes its first zero and NaN. */
static void load_floats(key_column *column, const nock_span *rows, uint64_t *keys)
{
    int fraction_bits = rows->width == 8 ? 52 : rows->width == 4 ? 23 : 10;
    uint64_t magnitude_mask = low_bits(8 * rows->width - 1);
    uint64_t infinity = magnitude_mask & ~low_bits(fraction_bits);

    nock_span words = *rows;
    for (int64_t row = 0; row < words.length; row++) {
        keys[row] = (uint64_t)nock_span_integer(&words, row);
        uint64_t magnitude = keys[row] & magnitude_mask;
        if (LIKELY(magnitude - 1 < infinity))
            continue;
        int kind = magnitude == 0 ? FIRST_ZERO : FIRST_NAN;
        if (column && !column->has_met[kind] && nock_span_is_valid(rows, row)) {
            column->has_met[kind] = true;
            column->first_bits[kind] = keys[row];
        }
        keys[row] = kind == FIRST_ZERO ? 0 : NAN_KEY;
    }
}

/* Signed, so that small numbers of either sign lie close together. */
ALWAYS_INLINE void load_narrow(nock_span rows, int32_t width, uint64_t *restrict keys)
{
    rows.width = width;
    rows.family = NOCK_FAMILY_SIGNED;
    for (int64_t row = 0; row < rows.length; row++)
        keys[row] = (uint64_t)nock_span_integer(&rows, row);
}

static void load_fixed(const nock_span *rows, uint64_t *keys)
{
    if (rows->width >= 8)
        memcpy(keys, rows->values, rows->length * rows->width);
    else if (rows->width == 4)
        load_narrow(*rows, 4, keys);
    else if (rows->width == 2)
        load_narrow(*rows, 2, keys);
    else
        load_narrow(*rows, 1, keys);
}

static void load_words(column_pass pass, const nock_span *rows, uint64_t *keys)
{
    if (pass.column->table.holds_strings) {
        load_strings(rows, pass.column->table.words, keys);
    } else if (type_flattened(rows->type)->id == NOCK_TYPE_BOOL) {
        bool is_bool8 = rows->layout == NOCK_LAYOUT_FIXED;
        for (int64_t row = 0; row < rows->length; row++)
            keys[row] = is_bool8 ? nock_span_int8(rows, row) != 0 : nock_span_bool(rows, row);
    } else if (rows->family == NOCK_FAMILY_FLOAT) {
        load_floats(pass.grown, rows, keys);
    } else {
        load_fixed(rows, keys);
    }
}

void load_key_words(const nock_span *rows, uint64_t *words)
{
    if (rows->family == NOCK_FAMILY_FLOAT)
        load_floats(NULL, rows, words);
    else
        load_fixed(rows, words);
}

static void clear_null_words(const nock_span *rows, uint64_t *words)
{
    for (null_walk null = {span_validity(rows), rows->length}; null_walk_next(&null);)
        words[null.row] = 0;
}

/* Each step can be undone, so no two words become one. */
bool scramble_key_words(const nock_span *rows, uint64_t *words)
{
    uint64_t seed = hash_process_seed();
    bool has_zero = false;
    const uint64_t *values = key_words(rows, words);
#pragma GCC unroll 4
    for (int64_t row = 0, count = rows->length; row < count; row++) {
        __builtin_prefetch((const char *)(values + row) + PREFETCH_BYTES);
        uint64_t word = (values[row] ^ seed) * HASH_SALT_A;
        has_zero |= word == 0;
        words[row] = (word ^ word >> 32) * HASH_SALT_B;
    }
    clear_null_words(rows, words);
    return !has_zero;
}

void hash_key_rows(const nock_span *rows, bool continues, uint64_t *hashes)
{
    uint64_t keys[KEY_BLOCK * MOST_VALUE_WORDS];
    uint64_t own[KEY_BLOCK];
    uint64_t *out = continues ? own : hashes;
    key_table shape = {type_key_words(rows->type)};

    if (shape.words > 0) {
        load_key_words(rows, keys);
    } else {
        shape = (key_table){STRING_KEY_WORDS, true};
        if (rows->layout == NOCK_LAYOUT_VIEW && rows->validity)
            memset(keys, 0, sizeof keys);
        load_strings(rows, STRING_KEY_WORDS, keys);
    }
    key_table_hash(&shape, keys, rows->length, out);
    clear_null_words(rows, out);
    for (int64_t row = 0, count = rows->length; continues && row < count; row++)
        hashes[row] = hash_pair(0, hashes[row], own[row]);
}

nock_status number_flat_block(column_pass pass, const nock_span *rows, uint32_t *ids,
                              nock_error *err)
{
    static const uint8_t no_bits[KEY_BLOCK / 8];
    uint64_t storage[KEY_BLOCK * MOST_VALUE_WORDS];
    uint64_t *keys = storage;
    const key_table *table = &pass.column->table;
    bits valid = span_validity(rows);

    if (pass.grown && table->holds_strings && table->words < STRING_KEY_WORDS) {
        int64_t words = words_for_strings(rows);
        if (words > table->words)
            CHECK(key_table_widen(pass.ctx, &pass.grown->table, words, err));
    }
    if (rows->layout == NOCK_LAYOUT_NULL)
        valid = (bits){no_bits, 0};
    else if (rows->layout == NOCK_LAYOUT_FIXED && rows->width >= 8 && !valid.data &&
             rows->family != NOCK_FAMILY_FLOAT && !table->holds_strings &&
             (uintptr_t)rows->values % 8 == 0)
        keys = (uint64_t *)rows->values;
    else
        load_words(pass, rows, keys);

    if (pass.grown)
        return key_table_add(pass.ctx, &pass.grown->table, keys, valid, rows->length, ids, err);
    key_table_find(table, keys, valid, rows->length, ids);
    return NOCK_OK;
}
