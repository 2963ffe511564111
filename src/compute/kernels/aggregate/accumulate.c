/* Reading strips of values as words, and noting nulls. */
#include "compute/kernels/aggregate/accumulate.h"

#include "base/decimal.h"

const value_word *read_integers(const nock_span *rows, int64_t start, int64_t count,
                                value_word *buffer)
{
    if (rows->width == 8)
        return (const value_word *)rows->values + start;
    if (rows->layout == NOCK_LAYOUT_BITS) {
        for (int64_t i = 0; i < count; i++)
            buffer[i].integer = nock_span_bool(rows, start + i);
    } else if (rows->family == NOCK_FAMILY_FLOAT) {
        for (int64_t i = 0; i < count; i++)
            buffer[i].integer = nock_span_integer(rows, start + i);
    } else {
        widen_to_int64(rows, start, count, &buffer->integer);
    }
    return buffer;
}

const value_word *read_reals(const nock_span *rows, int64_t start, int64_t count,
                             value_word *buffer)
{
    if (rows->type->number == NUMBER_FLOAT64)
        return (const value_word *)rows->values + start;
    if (rows->family != NOCK_FAMILY_DECIMAL) {
        widen_to_double(rows, start, count, &buffer->real);
        return buffer;
    }
    for (int64_t i = 0; i < count; i++) {
        const char *value = (const char *)rows->values + (start + i) * rows->width;
        buffer[i].real = nock_span_is_valid(rows, start + i)
                             ? decimal_to_double(int256_load(value, rows->width), rows->type->scale)
                             : 0;
    }
    return buffer;
}

const value_word *read_addresses(const nock_span *rows, int64_t start, int64_t count,
                                 value_word *buffer)
{
    int64_t width = rows->width;
    const char *next = (const char *)rows->values + start * width;
    for (int64_t i = 0; i < count; i++, next += width)
        buffer[i].address = next;
    return buffer;
}

void tally_nulls(const aggregate_run *run)
{
    if (run->null_count == 0 || options_of(run->set->binding)->skip_nulls)
        return;
    if (!run->ids) {
        *(tally *)run->set->states |= TALLY_HAS_NULLS;
        return;
    }
    for (int64_t start = 0; start < run->length; start += 64) {
        int64_t rest = run->length - start;
        uint64_t nulls = ~bits_load(run->valid, start, rest) & low_bits(rest);
        for (; nulls; nulls &= nulls - 1)
            *(tally *)state_at(run->set, run->ids[start + __builtin_ctzll(nulls)]) |=
                TALLY_HAS_NULLS;
    }
}
