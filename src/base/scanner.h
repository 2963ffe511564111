/* Taking short text apart from left to right. What is not found is not consumed. */
#ifndef NOCK_BASE_SCANNER_H
#define NOCK_BASE_SCANNER_H

#include <string.h>

#include "base/number_text.h"

typedef struct scanner {
    const char *next;
    const char *end;
} scanner;

static inline bool scan_is_done(const scanner *in)
{
    return in->next == in->end;
}

static inline bool scan_character(scanner *in, char wanted)
{
    bool found = in->next < in->end && *in->next == wanted;
    in->next += found;
    return found;
}

/* A lower-case ASCII word, in any case. */
static inline bool scan_word(scanner *in, const char *word)
{
    int64_t size = (int64_t)strlen(word);
    bool found = in->end - in->next >= size && is_word(in->next, size, word);
    in->next += found ? size : 0;
    return found;
}

/* Takes a sign if there is one, and tells whether it was a minus. */
static inline bool scan_sign(scanner *in)
{
    return !scan_character(in, '+') && scan_character(in, '-');
}

static inline void scan_spaces(scanner *in)
{
    while (scan_character(in, ' '))
        continue;
}

static inline bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline void scan_white_space(scanner *in)
{
    while (in->next < in->end && is_space(*in->next))
        in->next++;
}

/* Drops white space from both ends. */
static inline void scan_trim(scanner *in)
{
    scan_white_space(in);
    while (in->next < in->end && is_space(in->end[-1]))
        in->end--;
}

static inline int64_t scan_digits_ahead(const scanner *in)
{
    const char *next = in->next;
    while (next < in->end && is_digit(*next))
        next++;
    return next - in->next;
}

/* As many digits as there are, from `least` to `most`, which is at most 18. */
static inline bool scan_number(scanner *in, int least, int most, int64_t *out)
{
    int count = 0;
    *out = 0;
    for (; count < most && count < in->end - in->next && is_digit(in->next[count]); count++)
        *out = *out * 10 + (in->next[count] - '0');
    in->next += count >= least ? count : 0;
    return count >= least;
}

/* The value of a hexadecimal digit, or -1. */
static inline int hex_value(char digit)
{
    if (is_digit(digit))
        return digit - '0';
    return (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (digit | 0x20) - 'a' + 10 : -1;
}

/* Two hexadecimal digits. */
static inline bool scan_hex_byte(scanner *in, uint8_t *out)
{
    if (in->end - in->next < 2 || hex_value(in->next[0]) < 0 || hex_value(in->next[1]) < 0)
        return false;
    *out = (uint8_t)(hex_value(in->next[0]) * 16 + hex_value(in->next[1]));
    in->next += 2;
    return true;
}

#endif
