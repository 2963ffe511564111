/* Leaf loops over raw pointers, behind one table that each instruction set overwrites.
 *
 * No routine reads a byte outside the rows it is given, or writes one outside its stated output:
 * inputs may end at an unmapped page, and another thread may own the next output byte. Values are
 * aligned to min(width, 8) only. An output bitmap starts at bit 0 and gets (count + 7) / 8 bytes,
 * with the unused high bits clear. Every level gives the same bits as the scalar one. */
#ifndef NOCK_SIMD_SIMD_H
#define NOCK_SIMD_SIMD_H

#include <stdbool.h>
#include <stdint.h>

#include "simd/bits.h"

/* A machine that has a level has all those before it. */
#ifdef __aarch64__
typedef enum simd_level { SIMD_SCALAR, SIMD_NEON, SIMD_LEVEL_COUNT } simd_level;
#else
typedef enum simd_level { SIMD_SCALAR, SIMD_AVX2, SIMD_AVX512, SIMD_LEVEL_COUNT } simd_level;
#endif

/* The C types that arithmetic and ordering are specialised for: X(kind, name, type). */
#define INTEGER_KINDS(X)                                                                           \
    X(NUMBER_INT8, int8, int8_t)                                                                   \
    X(NUMBER_INT16, int16, int16_t)                                                                \
    X(NUMBER_INT32, int32, int32_t)                                                                \
    X(NUMBER_INT64, int64, int64_t)                                                                \
    X(NUMBER_UINT8, uint8, uint8_t)                                                                \
    X(NUMBER_UINT16, uint16, uint16_t)                                                             \
    X(NUMBER_UINT32, uint32, uint32_t)                                                             \
    X(NUMBER_UINT64, uint64, uint64_t)
#define FLOAT_KINDS(X)                                                                             \
    X(NUMBER_FLOAT32, float32, float)                                                              \
    X(NUMBER_FLOAT64, float64, double)
#define NUMBER_KINDS(X) INTEGER_KINDS(X) FLOAT_KINDS(X)

#define NUMBER_KIND_NAME(kind, name, type) kind,
typedef enum number_kind { NUMBER_KINDS(NUMBER_KIND_NAME) NUMBER_NONE } number_kind;
#undef NUMBER_KIND_NAME

/* Each is the set of outcomes that give true: less 1, equal 2, greater 4, unordered (NaN) 8. */
typedef enum comparison {
    COMPARE_LESS = 1,
    COMPARE_EQUAL = 2,
    COMPARE_LESS_EQUAL = 3,
    COMPARE_GREATER = 4,
    COMPARE_GREATER_EQUAL = 6,
    COMPARE_NOT_EQUAL = 13
} comparison;

/* AND_NOT is `a and not b`; OR_NOT is `a or not b`. */
typedef enum logic { LOGIC_AND, LOGIC_AND_NOT, LOGIC_OR, LOGIC_OR_NOT, LOGIC_XOR } logic;

typedef enum utf8_verdict { UTF8_INVALID, UTF8_VALID, UTF8_ASCII } utf8_verdict;

ALWAYS_INLINE bool utf8_is_continuation(uint8_t byte)
{
    return (byte & 0xC0) == 0x80;
}

/* No script from Hebrew to Tibetan has cases, and none from U+3000 to U+9FFF. */
ALWAYS_INLINE bool utf8_may_lead_cased(uint8_t byte)
{
    return byte >= 0xC0 && !(byte >= 0xD7 && byte <= 0xE0) && !(byte >= 0xE3 && byte <= 0xE9);
}

ALWAYS_INLINE uint8_t ascii_to_upper(uint8_t byte)
{
    return (uint8_t)(byte - 0x20 * ((uint8_t)(byte - 'a') < 26));
}

ALWAYS_INLINE uint8_t ascii_to_lower(uint8_t byte)
{
    return (uint8_t)(byte + 0x20 * ((uint8_t)(byte - 'A') < 26));
}

/* In CASE_TITLE a letter is lower case if it follows another, and upper case if not. */
typedef enum letter_case { CASE_UPPER, CASE_LOWER, CASE_SWAPPED, CASE_TITLE } letter_case;

#define MOST_BYTE_RANGES 4

/* The bytes in, or outside, at least one range. No range holds all 256. */
typedef struct byte_class {
    int count;
    struct {
        uint8_t first;
        uint8_t last;
    } ranges[MOST_BYTE_RANGES];
    bool is_inverted;
} byte_class;

/* The most rows that one call of a sum may take, so that its lanes cannot overflow. */
#define SIMD_SUM_MAX_ROWS 65536

/* A result of this size is unlikely to be in any cache when it is next read. */
#define STREAMED_BYTES (INT64_C(12) << 20)

/* Where filter_binary writes. `offsets` gets the end of each kept row, counted from `data`; the
 * bytes go to data[start] up to data[end], and must fill just that. */
typedef struct binary_sink {
    void *offsets;
    uint8_t *data;
    int64_t start;
    int64_t end;
} binary_sink;

typedef struct blend_source {
    const void *values;
    bool is_scalar; /* `values` points at one value, which stands for every row */
} blend_source;

/* Arrays of two routines are indexed by `width == 8`, for 32-bit and 64-bit offsets. Those take
 * `count` rows, so count + 1 offsets. */
typedef struct simd_table {
    const struct simd_arithmetic *arithmetic; /* in "simd/arithmetic.h" */
    const struct simd_calendar *calendar;     /* in "simd/calendar.h" */
    const struct simd_marks *marks;           /* in "simd/marks.h" */
    const struct simd_records *records;       /* in "simd/records.h" */

    int64_t (*bits_count)(bits a, int64_t count);
    /* `out` may be the data of `a` or `b` when that one's offset is 0. */
    void (*bits_logic)(logic op, bits a, bits b, int64_t count, uint8_t *out);
    /* Kleene AND, AND_NOT or OR. A null result has a clear value bit. */
    void (*bits_kleene)(logic op, bits a, bits a_validity, bits b, bits b_validity, int64_t count,
                        uint8_t *out, uint8_t *out_validity);
    /* Whether a valid row holds `wanted`; stops early. */
    bool (*bits_find)(bits a, bits validity, bool wanted, int64_t count);
    /* Writes the bits of `a` where `mask` is set, as a bitmap of just that many bits. */
    void (*bits_filter)(bits a, bits mask, int64_t count, uint8_t *out);

    /* With `b_is_scalar`, `b` points at one value. */
    void (*compare[NUMBER_NONE])(comparison op, const void *a, const void *b, bool b_is_scalar,
                                 int64_t count, uint8_t *out);
    /* Which rows equal the `size` bytes at `needle`. */
    void (*equal_binary[2])(const void *offsets, const uint8_t *data, int64_t count,
                            const uint8_t *needle, int64_t size, uint8_t *out);
    /* Which 16-byte entries equal `needle`: short views, decimal128 values and uuids. */
    void (*equal_16)(const void *values, const uint8_t needle[16], int64_t count, uint8_t *out);

    /* The exact sum of the valid rows. Indexed by an integer kind. */
    __int128 (*sum_integers[NUMBER_FLOAT32])(const void *values, bits validity, int64_t count);
    /* Indexed by `width == 8`. Valid row i is added, as a double, to lane i % 32 of lanes that
     * start at 0.0. Then the upper half of the lanes is added to the lower until one is left. */
    double (*sum_floats[2])(const void *values, bits validity, int64_t count);
    /* Lowers `extremes[0]` and raises `extremes[1]`, two values of the kind, to cover the valid
     * rows. NaN is skipped, and -0.0 is less than 0.0. */
    void (*min_max[NUMBER_NONE])(const void *values, bits validity, int64_t count, void *extremes);

    /* Copies the `kept` values whose mask bit is set. Indexed by log2 of a width from 1 to 16. */
    void (*filter[5])(const void *values, bits mask, int64_t count, int64_t kept, void *out);
    /* The total size of the rows whose mask bit is set. */
    int64_t (*filter_binary_size[2])(const void *offsets, bits mask, int64_t count);
    void (*filter_binary[2])(const void *offsets, const uint8_t *data, bits mask, int64_t count,
                             int64_t kept, const binary_sink *out);
    /* Row i of `a` where its mask bit is set, and otherwise of `b`, which may be `out` itself.
     * Indexed as `filter` is. */
    void (*blend[5])(bits mask, blend_source a, blend_source b, int64_t count, void *out);
    /* memcpy that passes the caches by, for results too large to stay there. Another thread may
     * read `out` only after a full fence. */
    void (*stream)(void *out, const void *bytes, int64_t size);
    /* `blend` that writes as `stream` does. Indexed by `width == 8`, for widths of 4 and 8. */
    void (*blend_streaming[2])(bits mask, blend_source a, blend_source b, int64_t count, void *out);
    /* Writes `first` + i for each of the `kept` rows i whose mask bit is set. */
    void (*mask_to_rows)(bits mask, int64_t count, int64_t kept, int64_t first, int64_t *out);

    /* Copies bytes[start] up to bytes[end] to out[0] on, with their ASCII letters changed, and
     * returns `end`. With `leads`, it stops after the first 64 bytes that hold a
     * utf8_may_lead_cased, marks those in `*leads` (or else clears it), and returns where the 64
     * begin. */
    int64_t (*change_case)(letter_case wanted, const uint8_t *bytes, int64_t start, int64_t end,
                           uint64_t *leads, uint8_t *out);
    /* How many bytes of each row are in the class, as integers of the offsets' width. */
    void (*count_class[2])(const byte_class *set, const void *offsets, const uint8_t *data,
                           int64_t count, void *out);

    /* Where a needle of at least one byte first occurs, or `size`. */
    int64_t (*find_bytes)(const uint8_t *data, int64_t size, const uint8_t *needle,
                          int64_t needle_size);

    /* For values above -10^7 and below 10^8: the text at the start of a word, and its size. Any
     * other value gets some size from 1 to 9. */
    void (*spell_short_integers)(const int64_t *values, int64_t count, uint64_t *words,
                                 int64_t *sizes);
    /* Each word ends with a text of 0 to 8 bytes. One that is not digits, perhaps after a minus,
     * gives INT64_MIN. */
    void (*read_short_integers)(const uint64_t *words, const int64_t *sizes, int64_t count,
                                int64_t *values);

    utf8_verdict (*utf8_check)(const uint8_t *data, int64_t size);
    /* Whether no offset is less than the one before. */
    bool (*offsets_ascend[2])(const void *offsets, int64_t count);
    /* Whether no row that starts before the last offset starts at a UTF-8 continuation byte. */
    bool (*utf8_rows_whole[2])(const void *offsets, const uint8_t *data, int64_t count);
    /* Sorts 16-byte views into two kinds. `inline_views` gets a copy of each valid view of 0 to 12
     * bytes, and zeros for every other row; the bitmap `stored` marks the other valid rows. Returns
     * whether every view that it copied is padded with zeros. */
    bool (*views_split)(const void *views, bits validity, int64_t count, uint8_t *inline_views,
                        uint8_t *stored);
} simd_table;

/* The table in use: the best level of this machine, capped by NOCK_SIMD. */
const simd_table *simd(void);
simd_level simd_current_level(void);
const char *simd_level_name(simd_level level);

/* The table of one level, or NULL if this machine or build lacks it. */
const simd_table *simd_table_of(simd_level level);

/* For tests: switches the table in use. Returns false if the level is not available. */
bool simd_use_level(simd_level level);

#endif
