/* The comparison kernels, by the sort of value. */
#ifndef NOCK_COMPUTE_KERNELS_COMPARE_COMPARE_H
#define NOCK_COMPUTE_KERNELS_COMPARE_COMPARE_H

#include "compute/function.h"

/* How two values stand to each other: one bit of a `comparison`. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8, ANY_OUTCOME = 15 };

/* Operands in the order that kernels want: only `b` may be a scalar. */
typedef struct operand_pair {
    comparison op;
    nock_span a;
    nock_span b;
    bool b_is_scalar;
    int64_t length;
    uint8_t *out;
} operand_pair;

/* The outcomes, or the comparison, with the operands swapped. */
static inline int mirror(int outcomes)
{
    return (outcomes & (IS_EQUAL | IS_UNORDERED)) | (outcomes & IS_LESS) << 2 |
           (outcomes & IS_GREATER) >> 2;
}

#define OUTCOME(a, b) ((a) < (b) ? IS_LESS : (a) > (b) ? IS_GREATER : IS_EQUAL)

/* Writes whether `outcome` gives one of the pair's wanted outcomes, for each row. Inlining makes
 * the call direct. */
ALWAYS_INLINE void compare_rows(const operand_pair *pair, const void *state,
                                int (*outcome)(const void *state, int64_t a_row, int64_t b_row))
{
    int64_t b_step = !pair->b_is_scalar;
    for (int64_t start = 0; start < pair->length; start += 64) {
        int64_t count = min_int64(pair->length - start, 64);
        uint64_t word = 0;
        for (int64_t row = start + count - 1; row >= start; row--)
            word = 2 * word + ((outcome(state, row, row * b_step) & pair->op) != 0);
        bits_store(pair->out, start, count, word);
    }
}

/* Integers, floats, decimals and times, of any two types that can be compared. */
void compare_numbers(const operand_pair *pair);

/* Strings and binary in any two layouts, and intervals for equality. */
void compare_bytes(const operand_pair *pair);

#endif
