/* What the kernels of arithmetic share: running a loop over blocks of operands, and binding. */
#ifndef NOCK_COMPUTE_KERNELS_ARITHMETIC_OPERATION_H
#define NOCK_COMPUTE_KERNELS_ARITHMETIC_OPERATION_H

#include "base/options.h"
#include "compute/function.h"
#include "simd/arithmetic.h"

/* Added to the `variant` of a `_checked` function. */
#define CHECKED 256

/* Added to OP_DIVIDE and CHECKED, for a quotient that is rounded down. */
#define FLOORED (2 * CHECKED)

#define ELEMENTWISE(name, doc, arity, bind, variant)                                               \
    {                                                                                              \
        {name, doc}, NOCK_FUNCTION_ELEMENTWISE, arity, bind, variant                               \
    }

/* A function and its `_checked` twin, whose doc also says what it `fails` on. */
#define TWINS(name, doc, fails, arity, bind, variant)                                              \
    ELEMENTWISE(name, doc, arity, bind, variant),                                                  \
        ELEMENTWISE(name "_checked", doc "; fails " fails, arity, bind, (variant) + CHECKED)

static inline int variant_of(const nock_binding *binding)
{
    return binding->function->variant % CHECKED;
}

static inline bool is_checked(const nock_binding *binding)
{
    return binding->function->variant >= CHECKED;
}

static inline bool is_floored(const nock_binding *binding)
{
    return binding->function->variant >= FLOORED;
}

/* A block's worth of values: several of these stay in the first-level cache. */
#define BLOCK_BYTES 4096

typedef struct block_storage {
    _Alignas(64) uint8_t bytes[BLOCK_BYTES];
} block_storage;

/* A value of a decimal128, which may be aligned to 8 only. */
typedef __int128 decimal128 __attribute__((aligned(8)));

ALWAYS_INLINE double real_at(const void *values, bool is_float, int64_t row)
{
    return is_float ? ((const float *)values)[row] : ((const double *)values)[row];
}

ALWAYS_INLINE void put_real(void *values, bool is_float, int64_t row, double value)
{
    if (is_float)
        ((float *)values)[row] = (float)value;
    else
        ((double *)values)[row] = value;
}

/* The valid rows of a block: for (valid_walk walk = {0}; next_valid(block, &walk);) */
typedef struct valid_walk {
    int64_t row;
    int64_t word_end;
    uint64_t word;
} valid_walk;

ALWAYS_INLINE bool next_valid(const number_block *block, valid_walk *walk)
{
    for (; UNLIKELY(!walk->word); walk->word_end += 64) {
        if (walk->word_end >= block->count)
            return false;
        walk->word = bits_load(block->valid, walk->word_end, block->count - walk->word_end);
    }
    walk->row = walk->word_end - 64 + __builtin_ctzll(walk->word);
    walk->word &= walk->word - 1;
    return true;
}

typedef struct operation {
    arithmetic_loop loop;
    arithmetic_op op;
    const void *setting;
    bool reads_floats;
    int32_t width;        /* of the values that the loop reads; narrower operands are widened */
    int32_t result_width; /* of those that it writes; narrowed to the binding's type */
    unsigned errors;      /* the faults that fail the call */
    bool keeps_second;    /* the second operand is not widened */
    bool avoids_nulls;    /* what lies in a null slot is likely a fault */
    bool skips_nulls;     /* the loop writes only the block's valid rows, of floats */
} operation;

/* The SIMD table's loop for the binding's result type, with every fault an error if the function is
 * checked. A float16 is worked on as a double. */
operation plain_operation(const nock_binding *binding, arithmetic_op op);

/* Fails at the first valid row that has one of the operation's errors. */
NOCK_MUST_CHECK nock_status operation_run(const kernel_run *run, const operation *job,
                                          nock_error *err);

/* Writes `count` copies of a value. */
void repeat_value(const void *value, int32_t width, int64_t count, void *out);

/* Kernels that have files of their own. */
NOCK_MUST_CHECK nock_status run_decimal_single(const kernel_run *run, nock_error *err);
NOCK_MUST_CHECK nock_status run_integer_division(const kernel_run *run, nock_error *err);
NOCK_MUST_CHECK nock_status run_power(const kernel_run *run, nock_error *err);

/* Runs the plain operation that is the function's variant. */
extern const elementwise_kernel plain_kernel;

/* The types of one or two arguments. The null type gives way to the other argument's. */
typedef struct type_pair {
    const nock_type *a;
    const nock_type *b;
} type_pair;

type_pair operand_types(const nock_binding *binding);

/* An integer, a float or a decimal, and an integer alone; never an extension. */
bool is_number_type(const nock_type *type);
bool is_integer_type(const nock_type *type);

/* Has an argument arrive as `type`, or as something that operation_run widens to it. */
NOCK_MUST_CHECK nock_status operand_promote(nock_context *ctx, nock_binding *binding, int64_t index,
                                            const nock_type *type, nock_error *err);

/* Binds `kernel` with every argument, and the result, as `type`. */
NOCK_MUST_CHECK nock_status bind_uniform(nock_context *ctx, nock_binding *binding,
                                         const nock_type *type, const elementwise_kernel *kernel,
                                         nock_error *err);

/* For a function of real numbers: floats keep their type, and other numbers become float64. */
NOCK_MUST_CHECK nock_status bind_real(nock_context *ctx, nock_binding *binding,
                                      const elementwise_kernel *kernel, nock_error *err);

/* Binds a result of the null type. */
nock_status bind_null_result(nock_binding *binding);

/* The type and kernel of add, subtract, multiply or a division, for these families. */
NOCK_MUST_CHECK nock_status bind_decimal_pair(nock_context *ctx, nock_binding *binding,
                                              type_pair types, nock_error *err);
NOCK_MUST_CHECK nock_status bind_temporal_pair(nock_context *ctx, nock_binding *binding,
                                               type_pair types, nock_error *err);

/* Reads the option `name` as one value of a fixed-width type, which must hold it exactly unless it
 * is a float. `*is_given` is false, and `out` untouched, if it is not set or is null. */
NOCK_MUST_CHECK nock_status option_to_number(nock_context *ctx, const nock_binding *binding,
                                             const char *name, option_value value,
                                             const nock_type *type, void *out, bool *is_given,
                                             nock_error *err);

#endif
