/* Finding the strings, numbers and records of JSON. These routines read whole words of 64 bytes. */
#ifndef NOCK_SIMD_JSON_H
#define NOCK_SIMD_JSON_H

#include "simd/records.h"

/* Bitmaps, with a bit for each byte of a text. */
typedef struct json_marks {
    uint64_t *string_ends; /* control characters, and quotes that no backslash escapes */
    uint64_t *word_ends;   /* control characters, spaces, commas and closing brackets */
    uint64_t *backslashes;
} json_marks;

/* What holds before the next byte. It starts as zeros. */
typedef struct json_nesting {
    int64_t depth;
    bool is_in_string;
    bool is_escaped;
} json_nesting;

typedef struct simd_json {
    /* Tells whether there was a backslash. */
    bool (*mark_tokens)(const uint8_t *text, int64_t words, json_marks out);
    /* Marks quotes, backslashes and control characters, and tells whether there was one. */
    bool (*mark_unsafe)(const uint8_t *text, int64_t words, uint64_t *out);
    /* Moves `nesting` over `size` bytes. Returns the place after the last `mark` that is outside
     * strings and leaves a depth of 0 or less, or after a later line feed inside a string, or 0. A
     * `mark` of 0 is not looked for. */
    int64_t (*follow_nesting)(const uint8_t *text, int64_t size, uint8_t mark,
                              json_nesting *nesting);
} simd_json;

static inline const simd_json *simd_for_json(void)
{
    return simd()->records->json;
}

/* The first marked place from `at` on. Every bitmap has one at the end of the text. */
ALWAYS_INLINE int64_t json_next_mark(const uint64_t *marks, int64_t at)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)marks + (at >> 3), sizeof word);
    word >>= at & 7;
    if (LIKELY(word))
        return at + (unsigned)__builtin_ctzll(word);
    const uint64_t *next = marks + (at >> 6) + 1;
    while (!*next)
        next++;
    return (next - marks) * 64 + __builtin_ctzll(*next);
}

#endif
