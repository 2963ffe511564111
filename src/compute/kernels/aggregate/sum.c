/* Sums and means. Integers and decimals add up exactly, so only a true result that does not fit is
 * an overflow. */
#include <math.h>

#include "base/int256.h"
#include "base/pool.h"
#include "compute/functions.h"
#include "compute/kernels/aggregate/accumulate.h"
#include "compute/kernels/aggregate/results.h"

_Static_assert(TASK_ROWS <= SIMD_SUM_MAX_ROWS, "a block is summed in one call");

enum { WANT_SUM, WANT_MEAN };

/* Two's complement, with room for 2^63 values of a decimal256. */
#define TOTAL_WORDS 5
typedef struct exact_total {
    uint64_t words[TOTAL_WORDS];
} exact_total;

typedef __int128 loose_int128 __attribute__((aligned(8)));

/* For values of up to 8 bytes, 2^63 of which cannot overflow it. */
typedef struct narrow_sum {
    tally tally;
    loose_int128 total;
} narrow_sum;

/* The total has one word more than a value. */
typedef struct wide_sum {
    tally tally;
    uint64_t total[];
} wide_sum;

#define WIDE_SUM_BYTES(width) (sizeof(wide_sum) + (width) + 8)

/* Rounding errors are kept apart, so that the error does not grow with the rows. */
typedef struct float_sum {
    tally tally;
    double total;
    double error; /* means nothing once it is not finite */
} float_sum;

static inline exact_total total_from(const void *bytes, int32_t width)
{
    exact_total total;
    memset(&total, ((const int8_t *)bytes)[width - 1] < 0 ? 0xff : 0, sizeof total);
    memcpy(&total, bytes, width);
    return total;
}

static inline void total_add(exact_total *total, exact_total addend)
{
    unsigned __int128 carry = 0;
    for (int i = 0; i < TOTAL_WORDS; i++) {
        carry += (unsigned __int128)total->words[i] + addend.words[i];
        total->words[i] = (uint64_t)carry;
        carry >>= 64;
    }
}

static inline bool total_fits(const exact_total *total, int32_t width)
{
    exact_total cut = total_from(total, width);
    return memcmp(&cut, total, sizeof cut) == 0;
}

ALWAYS_INLINE void add_each_word(__int128 *sums, const uint64_t *value, int words)
{
    for (int i = 0; i < words - 1; i++)
        sums[i] += value[i];
    sums[words - 1] += (int64_t)value[words - 1];
}

/* Each 64-bit word of the values is summed on its own; the top one carries the sign. */
ALWAYS_INLINE void add_wide_values(exact_total *total, const nock_span *rows, int words)
{
    __int128 sums[4] = {0};
    for (int64_t start = 0; start < rows->length; start += 64) {
        const uint64_t *values = (const uint64_t *)rows->values + start * words;
        uint64_t valid = bits_load(span_validity(rows), start, rows->length - start);
        for (int word = 0; word < 64 * words; word += 8) {
            __builtin_prefetch((const char *)(values + word) + PREFETCH_BYTES);
            for (int at = word; valid == UINT64_MAX && at < word + 8; at += words)
                add_each_word(sums, values + at, words);
        }
        for (valid = valid == UINT64_MAX ? 0 : valid; valid; valid &= valid - 1)
            add_each_word(sums, values + (int64_t)__builtin_ctzll(valid) * words, words);
    }
    for (int i = 0; i < words; i++) {
        exact_total part = total_from(&sums[i], sizeof sums[i]);
        memmove(part.words + i, part.words, (TOTAL_WORDS - i) * sizeof *part.words);
        memset(part.words, 0, i * sizeof *part.words);
        total_add(total, part);
    }
}

static int64_t count_true(const nock_span *rows)
{
    uint8_t both[TASK_ROWS / 8];
    if (!rows->validity)
        return simd()->bits_count(span_bits(rows), rows->length);
    simd()->bits_logic(LOGIC_AND, span_bits(rows), span_validity(rows), rows->length, both);
    return simd()->bits_count((bits){both, 0}, rows->length);
}

ALWAYS_INLINE void add_signed(void *state, value_word value)
{
    ((narrow_sum *)state)->total += value.integer;
}

ALWAYS_INLINE void add_unsigned(void *state, value_word value)
{
    ((narrow_sum *)state)->total += value.pattern;
}

static nock_status consume_narrow(const aggregate_run *run, nock_error *err)
{
    const nock_span *rows = run->columns;
    narrow_sum *only = state_at(run->set, 0);
    (void)err;
    if (run->ids && rows->family == NOCK_FAMILY_UNSIGNED)
        accumulate(run, sizeof(narrow_sum), read_integers, add_unsigned);
    else if (run->ids)
        accumulate(run, sizeof(narrow_sum), read_integers, add_signed);
    else if (tally_run(run))
        only->total +=
            rows->layout == NOCK_LAYOUT_BITS
                ? count_true(rows)
                : simd()->sum_integers[rows->type->number](rows->values, run->valid, rows->length);
    return NOCK_OK;
}

static void merge_narrow(const nock_binding *binding, void *state, const void *later)
{
    (void)binding;
    ((narrow_sum *)state)->total += ((const narrow_sum *)later)->total;
}

ALWAYS_INLINE unsigned __int128 word_pair(const uint64_t *words)
{
    return (unsigned __int128)words[1] << 64 | words[0];
}

/* Adds to a state a value of `pairs` pairs of words, with `top` as the word above them. */
ALWAYS_INLINE void add_words(void *state, const uint64_t *words, int pairs, uint64_t top)
{
    uint64_t *total = ((wide_sum *)state)->total;
    uint64_t carry = 0;
    for (int i = 0; i < pairs; i++, total += 2, words += 2) {
        unsigned __int128 sum;
        uint64_t passed = __builtin_add_overflow(word_pair(total), word_pair(words), &sum);
        carry = passed + __builtin_add_overflow(sum, carry, &sum);
        total[0] = (uint64_t)sum;
        total[1] = (uint64_t)(sum >> 64);
    }
    *total += top + carry;
}

ALWAYS_INLINE void add_total(void *state, const uint64_t *words, int32_t width)
{
    if (width == 16)
        add_words(state, words, 1, words[2]);
    else
        add_words(state, words, 2, words[4]);
}

ALWAYS_INLINE void add_decimal128(void *state, value_word value)
{
    const uint64_t *words = value.address;
    add_words(state, words, 1, -(words[1] >> 63));
}

ALWAYS_INLINE void add_decimal256(void *state, value_word value)
{
    const uint64_t *words = value.address;
    add_words(state, words, 2, -(words[3] >> 63));
}

/* A block of values within SMALL_BITS, sign included, adds up in one word. */
#define SMALL_BITS 48
#define FEW_GROUPS 64
#define LANES 4
_Static_assert(TASK_ROWS <= INT64_C(1) << (64 - SMALL_BITS), "a small total cannot overflow");

typedef uint64_t total_and_count __attribute__((vector_size(16)));

/* Among few groups a row would often wait for the one before to store the same state, so rows take
 * turns among lanes. Returns false, having added nothing, unless all values are valid and small. */
ALWAYS_INLINE bool add_small_values(const aggregate_run *run, int words)
{
    const uint64_t *values = run->columns->values;
    int64_t groups = run->set->count;
    total_and_count lanes[FEW_GROUPS][LANES];
    uint64_t excess = 0;
    if (groups > FEW_GROUPS || run->null_count > 0 || run->length < 16 * groups)
        return false;

    memset(lanes, 0, groups * sizeof *lanes);
    for (int64_t start = 0; start < run->length; start += WIDEN_ROWS) {
        int64_t end = min_int64(start + WIDEN_ROWS, run->length);
#pragma GCC unroll 4
        for (int64_t row = start; row < end; row++) {
            const uint64_t *value = values + row * words;
            uint64_t sign = (uint64_t)((int64_t)value[0] >> (SMALL_BITS - 1));
            for (int i = 1; i < words; i++)
                excess |= value[i] ^ sign;
            excess |= (sign + 1) >> 1;
            lanes[run->ids[row]][row & (LANES - 1)] += (total_and_count){value[0], 1};
        }
        if (excess)
            return false;
    }
    for (int64_t group = 0; group < groups; group++) {
        total_and_count sum = {0};
        for (int lane = 0; lane < LANES; lane++)
            sum += lanes[group][lane];
        /* Another thread may be adding to the groups that have no row here. */
        if (sum[1] == 0)
            continue;
        wide_sum *state = state_at(run->set, group);
        add_total(state, total_from(&(uint64_t){sum[0]}, 8).words, 8 * words);
        state->tally += (tally)sum[1];
    }
    return true;
}

static nock_status consume_wide(const aggregate_run *run, nock_error *err)
{
    int32_t width = run->columns->width;
    exact_total total = {0};
    (void)err;
    if (run->ids && (width == 16 ? add_small_values(run, 2) : add_small_values(run, 4)))
        return NOCK_OK;
    if (run->ids && width == 16)
        accumulate(run, WIDE_SUM_BYTES(16), read_addresses, add_decimal128);
    else if (run->ids)
        accumulate(run, WIDE_SUM_BYTES(32), read_addresses, add_decimal256);
    if (run->ids || !tally_run(run))
        return NOCK_OK;

    if (width == 16)
        add_wide_values(&total, run->columns, 2);
    else
        add_wide_values(&total, run->columns, 4);
    add_total(state_at(run->set, 0), total.words, width);
    return NOCK_OK;
}

static void merge_wide(const nock_binding *binding, void *state, const void *later)
{
    add_total(state, ((const wide_sum *)later)->total, binding->flat_types[0]->width);
}

/* Halves round away from zero. */
static int256 decimal_mean(exact_total total, int64_t count)
{
    bool is_negative = total.words[TOTAL_WORDS - 1] >> 63;
    uint64_t remainder = 0;
    for (int i = 0; i < TOTAL_WORDS && is_negative; i++)
        total.words[i] = ~total.words[i];
    total_add(&total, (exact_total){{(uint64_t)count / 2 + is_negative}});

    for (int i = TOTAL_WORDS - 1; i >= 0; i--) {
        if (remainder == 0 && total.words[i] == 0)
            continue;
        unsigned __int128 part = ((unsigned __int128)remainder << 64) | total.words[i];
        total.words[i] = (uint64_t)(part / (uint64_t)count);
        remainder = (uint64_t)(part % (uint64_t)count);
    }
    int256 size = int256_load(&total, sizeof size);
    return is_negative ? int256_negate(size) : size;
}

static bool fits_one_word(const wide_sum *state, int32_t width)
{
    uint64_t sign = -(state->total[0] >> 63);
    return state->total[1] == sign && state->total[2] == sign &&
           (width == 16 || (state->total[3] == sign && state->total[4] == sign));
}

static result_kind read_decimal(const nock_binding *binding, const void *state, int end, void *out)
{
    const nock_type *type = binding->type;
    const uint64_t *words = ((const wide_sum *)state)->total;
    if (result_is_null(binding, state) || (end == WANT_MEAN && tally_values(state) == 0))
        return RESULT_NULL;
    /* Most sums are small, and a wide result has the digits for any of one word. */
    if (end == WANT_SUM && type->width > 8 && fits_one_word(state, type->width)) {
        memcpy(out, (uint64_t[]){words[0], words[1], words[1], words[1]}, sizeof(int256));
        return RESULT_VALUE;
    }

    exact_total total = type->width == 32   ? total_from(words, 40)
                        : type->width == 16 ? total_from(words, 24)
                                            : total_from(&((const narrow_sum *)state)->total, 16);
    int256 result = end == WANT_MEAN ? decimal_mean(total, tally_values(state))
                                     : int256_load(&total, sizeof result);
    memcpy(out, &result, sizeof result);
    bool fits = end == WANT_MEAN ||
                (total_fits(&total, sizeof result) && int256_fits_digits(result, type->precision));
    return fits ? RESULT_VALUE : RESULT_TOO_LARGE;
}

/* Correctly rounded, for a total that a double cannot hold. The quotient is taken to 64 bits or
 * more, and its last one stands for the remainder, so the conversion rounds as the true value
 * would. */
static double wide_mean(__int128 total, int64_t count)
{
    unsigned __int128 magnitude = total < 0 ? -(unsigned __int128)total : (unsigned __int128)total;
    uint64_t high = (uint64_t)(magnitude >> 64);
    int shift = high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)magnitude);
    magnitude <<= shift;

    unsigned __int128 quotient = magnitude / (uint64_t)count;
    double mean = ldexp((double)(quotient | (quotient * (uint64_t)count != magnitude)), -shift);
    return total < 0 ? -mean : mean;
}

static result_kind read_integer(const nock_binding *binding, const void *state, int end, void *out)
{
    __int128 total = ((const narrow_sum *)state)->total;
    int64_t count = tally_values(state);
    if (result_is_null(binding, state))
        return RESULT_NULL;
    if (end == WANT_SUM) {
        bool is_unsigned = binding->type->family == NOCK_FAMILY_UNSIGNED;
        *(uint64_t *)out = (uint64_t)total;
        return (is_unsigned ? total == (uint64_t)total : total == (int64_t)total)
                   ? RESULT_VALUE
                   : RESULT_TOO_LARGE;
    }

    double mean = binding->flat_types[0]->family == NOCK_FAMILY_NULL ? 0 : NAN;
    if (total <= -(INT64_C(1) << 53) || total >= INT64_C(1) << 53)
        mean = wide_mean(total, count);
    else if (count > 0)
        mean = (double)(int64_t)total / (double)count;
    return real_result(mean, out);
}

ALWAYS_INLINE void add_real(void *opaque, value_word value)
{
    float_sum *state = opaque;
    double total = state->total + value.real;
    double from_value = total - state->total;
    state->error += (state->total - (total - from_value)) + (value.real - from_value);
    state->total = total;
}

static void merge_floats(const nock_binding *binding, void *state, const void *opaque)
{
    const float_sum *later = opaque;
    (void)binding;
    add_real(state, (value_word){.real = later->total});
    ((float_sum *)state)->error += later->error;
}

static void add_float_values(float_sum *state, const nock_span *rows)
{
    /* A lane adds its values one after another, so a short step keeps its error small. */
    int64_t step = rows->width == 2 ? WIDEN_ROWS : 4096;
    double widened[WIDEN_ROWS];

    for (int64_t start = 0; start < rows->length; start += step) {
        int64_t count = min_int64(rows->length - start, step);
        const void *values = (const char *)rows->values + start * rows->width;
        if (rows->width == 2) {
            widen_to_double(rows, start, count, widened);
            values = widened;
        }
        bits validity = bits_skip(span_validity(rows), start);
        add_real(state, (value_word){
                            .real = simd()->sum_floats[rows->width != 4](values, validity, count)});
    }
}

static nock_status consume_floats(const aggregate_run *run, nock_error *err)
{
    (void)err;
    if (run->ids)
        accumulate(run, sizeof(float_sum), read_reals, add_real);
    else if (tally_run(run))
        add_float_values(state_at(run->set, 0), run->columns);
    return NOCK_OK;
}

static result_kind read_float(const nock_binding *binding, const void *opaque, int end, void *out)
{
    const float_sum *state = opaque;
    double total = state->total + (isfinite(state->error) ? state->error : 0);
    if (result_is_null(binding, state))
        return RESULT_NULL;
    if (end == WANT_MEAN)
        total = tally_values(state) ? total / (double)tally_values(state) : NAN;
    return real_result(total, out);
}

static nock_status finish_sum(const state_set *set, row_range groups, nock_array **out,
                              nock_error *err)
{
    const nock_binding *binding = set->binding;
    nock_family family = binding->flat_types[0]->family;
    result_reader read = family == NOCK_FAMILY_FLOAT     ? read_float
                         : family == NOCK_FAMILY_DECIMAL ? read_decimal
                                                         : read_integer;
    return results_of_states(set, groups, binding->type, read, binding->function->variant, out,
                             err);
}

static nock_status bind_sum(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const aggregate_kernel narrow = {sizeof(narrow_sum), consume_narrow, merge_narrow,
                                            .finish = finish_sum};
    static const aggregate_kernel wide[] = {
        {WIDE_SUM_BYTES(16), consume_wide, merge_wide, .finish = finish_sum},
        {WIDE_SUM_BYTES(32), consume_wide, merge_wide, .finish = finish_sum}};
    static const aggregate_kernel floats = {sizeof(float_sum), consume_floats, merge_floats,
                                            .finish = finish_sum};
    const nock_type *type = binding->flat_types[0];
    bool is_mean = binding->function->variant == WANT_MEAN;

    if (!is_summable(type))
        return aggregate_refuse(binding, "numbers", err);
    binding->aggregate = type->family == NOCK_FAMILY_FLOAT ? &floats
                         : type->width > 8                 ? &wide[type->width == 32]
                                                           : &narrow;
    if (type->family == NOCK_FAMILY_DECIMAL) {
        int32_t precision = is_mean ? type->precision : decimal_max_precision(type->width);
        return nock_type_decimal(ctx, type->id, precision, type->scale, &binding->type, err);
    }
    binding->type = is_mean ? nock_type_simple(NOCK_TYPE_FLOAT64) : widest_of_kind(type);
    return NOCK_OK;
}

static const function_definition functions[] = {
    AGGREGATE("sum", bind_sum, WANT_SUM, "The sum of the values, or an error if it does not fit"),
    AGGREGATE("mean", bind_sum, WANT_MEAN, "The mean of the values"),
};

const entry_table sum_functions = ENTRY_TABLE(functions);
