/* Each step is a loop of its own, so that the processor can overlap the long chains of several
 * values, and none but the last has a branch. */
#include "text/floats.h"

#include "base/digits.h"
#include "base/integer.h"
#include "base/number_text.h"

#define MOST_FLOATS 64

/* Seven zeros and then 17 digits. */
#define SPELT_WORDS 3
#define FIRST_PLACE 7

/* The scaled value is known to within less than this, in its last bits. */
#define DOUBT 4

typedef struct decimals {
    uint64_t digits[MOST_FLOATS]; /* from 10^16 up to 10^17 */
    int32_t leading[MOST_FLOATS]; /* the power of ten of the first digit */
} decimals;

ALWAYS_INLINE uint64_t word_of(const void *values, int width, int64_t row)
{
    return width == 8 ? ((const uint64_t *)values)[row] : ((const uint32_t *)values)[row];
}

/* As in number_format.c, the value is scaled so that its interval is from 1 to 10 units wide. One
 * product gives the units and 64 bits of fraction, which decide all but the nearest cases. */
ALWAYS_INLINE uint64_t find_shortest(int width, const void *values, int64_t count, decimals *out)
{
    const int fraction_bits = width == 8 ? 52 : 23;
    const int all_ones = width == 8 ? 0x7FF : 0xFF;
    const int fewest_digits = width == 8 ? 16 : 7;
    uint64_t left = 0;

    for (int64_t row = count - 1; row >= 0; row--) {
        uint64_t word = word_of(values, width, row);
        uint64_t fraction = word & low_bits(fraction_bits);
        int biased = (int)(word >> fraction_bits) & all_ones;
        int exponent = (biased | (biased == 0)) - all_ones / 2 - fraction_bits;
        int power = (exponent * 1262611) >> 22;
        int shift = exponent + ((-power * 1741647) >> 19) + 1;
        unsigned __int128 scale = leading_bits_of_power(-power);
        uint64_t factor = (fraction | UINT64_C(1) << fraction_bits) << shift;
        unsigned __int128 scaled =
            (scale >> 64) * factor + ((unsigned __int128)(uint64_t)scale * factor >> 64);

        /* These have 60 bits after the point. */
        const uint64_t ten = UINT64_C(10) << 60;
        uint64_t units = (uint64_t)(scaled >> 64);
        uint64_t last = units % 10;
        uint64_t above_ten = last << 60 | (uint64_t)scaled >> 4;
        uint64_t reach = (uint64_t)(scale >> 64) >> (5 - shift);
        uint64_t fits_above = above_ten + reach > ten;
        uint64_t takes_ten = -((above_ten < reach) | fits_above);
        uint64_t digits =
            units + ((10 * fits_above - last) & takes_ten) + ((uint64_t)scaled >> 63 & ~takes_ten);
        bool is_near = (above_ten - reach + DOUBT < 2 * DOUBT) |
                       (above_ten + reach - ten + DOUBT < 2 * DOUBT) |
                       ((uint64_t)scaled - (UINT64_C(1) << 63) + DOUBT < 2 * DOUBT);
        left = 2 * left + (is_near | (fraction == 0) | ((unsigned)biased - 1 >= all_ones - 1U));

        int length = fewest_digits + (digits >= word_powers_of_ten[fewest_digits]) +
                     (width == 4 && digits >= TEN_TO_8);
        out->digits[row] = digits * word_powers_of_ten[17 - length];
        out->leading[row] = power + length - 1;
    }
    return left;
}

/* `ends` gets the place after the last digit that is not zero. */
static void spell(const decimals *numbers, int64_t count, uint64_t *spelt, uint8_t *ends)
{
    for (int64_t row = 0; row < count; row++, spelt += SPELT_WORDS) {
        uint64_t upper = numbers->digits[row] / TEN_TO_8;
        uint64_t first = (uint32_t)upper / TEN_TO_8;
        uint64_t high = split_eight_digits((uint32_t)(upper - first * TEN_TO_8));
        uint64_t low = split_eight_digits((uint32_t)(numbers->digits[row] - upper * TEN_TO_8));
        uint64_t has_low = -(uint64_t)(low != 0);
        uint64_t tail = low | (high & ~has_low);
        spelt[0] = first << 56 | EIGHT_ZEROS;
        spelt[1] = high | EIGHT_ZEROS;
        spelt[2] = low | EIGHT_ZEROS;
        ends[row] = (uint8_t)(8 + (has_low & 8) + (70U - __builtin_clzll(2 * tail | 1)) / 8);
    }
}

static char *put_exponent(char *out, int leading)
{
    uint32_t magnitude = leading < 0 ? -leading : leading;
    uint32_t tens = magnitude / 10;
    uint32_t digits = (tens / 10 | tens % 10 << 8 | magnitude % 10 << 16) | 0x303030;
    int zeros = (magnitude < 100) + (magnitude < 10);
    digits >>= 8 * zeros;
    out[0] = 'e';
    out[1] = leading < 0 ? '-' : '+';
    memcpy(out + 2, &digits, sizeof digits);
    return out + 5 - zeros;
}

uint64_t text_write_floats(const void *values, int width, int64_t count, char *slots,
                           uint32_t *sizes)
{
    decimals numbers;
    uint64_t spelt[SPELT_WORDS * (MOST_FLOATS + 1)];
    uint8_t ends[MOST_FLOATS];
    uint64_t left = width == 8 ? find_shortest(8, values, count, &numbers)
                               : find_shortest(4, values, count, &numbers);

    /* A row that is left, such as a zero, takes the same branch as most others. */
    for (uint64_t rows = left; rows; rows &= rows - 1)
        numbers.leading[__builtin_ctzll(rows)] = 0;
    spell(&numbers, count, spelt, ends);
    for (int64_t row = 0; row < count; row++) {
        const char *digits = (const char *)(spelt + SPELT_WORDS * row);
        char *slot = slots + row * FLOAT_SLOT_BYTES;
        int leading = numbers.leading[row];
        bool is_scientific = leading < -6 || leading >= 10;
        int64_t point = FIRST_PLACE + 1 + (is_scientific ? 0 : leading);
        int64_t start = min_int64(FIRST_PLACE, point - 1);
        char *out = slot + (((const uint8_t *)values)[(row + 1) * width - 1] >> 7);

        *slot = '-';
        memcpy(out, digits + start, 16);
        out += point - start;
        *out = '.';
        memcpy(out + 1, digits + point, SPELT_WORDS * sizeof *spelt);
        if (is_scientific)
            out = put_exponent(out + ends[row] - point + (ends[row] > point), leading);
        else
            out += 1 + max_int64(ends[row] - point, 1);
        sizes[row] = (uint32_t)(out - slot);
    }
    return left;
}
