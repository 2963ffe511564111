/* Arithmetic on decimals. The result's precision always has room, so only a zero divisor fails. */
#include "base/int256.h"
#include "compute/common_type.h"
#include "compute/kernels/arithmetic/operation.h"

typedef unsigned __int128 uint128;

/* The powers of ten that bring each operand to the scale that the operation needs. */
typedef struct rescaling {
    int256 factors[2];
    bool is_needed;
    bool is_small; /* both fit an int64 */
} rescaling;

ALWAYS_INLINE uint128 low_half(int256 value)
{
    return (uint128)value.words[1] << 64 | value.words[0];
}

ALWAYS_INLINE uint128 divide_128(arithmetic_op op, uint128 x, uint128 y)
{
    uint128 x_sign = (uint128)((__int128)x >> 127);
    uint128 y_sign = (uint128)((__int128)y >> 127);
    uint128 x_size = (x ^ x_sign) - x_sign;
    uint128 y_size = (y ^ y_sign) - y_sign;
    uint128 sign = x_sign ^ y_sign;
    uint128 size = (x_size | y_size) >> 64 ? x_size / y_size : (uint64_t)x_size / (uint64_t)y_size;
    uint128 quotient = (size ^ sign) - sign;
    if (op == OP_DIVIDE)
        return quotient;
    uint128 rest = x - quotient * y;
    return op == OP_MODULO && rest ? rest + (y & sign) : rest;
}

ALWAYS_INLINE uint128 combine_128(arithmetic_op op, uint128 x, uint128 y, unsigned *faults)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return op == OP_ADD ? x + y : x - y;
    if (op == OP_MULTIPLY)
        return x * y;
    if (LIKELY(y != 0))
        return divide_128(op, x, y);
    *faults = FAULT_ZERO_DIVISOR;
    return 0;
}

ALWAYS_INLINE unsigned combine_rows_128(const number_block *block, arithmetic_op op, bool rescales)
{
    const rescaling *setting = block->setting;
    const uint128 a_factor = rescales ? low_half(setting->factors[0]) : 1;
    const uint128 b_factor = rescales ? low_half(setting->factors[1]) : 1;
    const decimal128 *a = block->a;
    const decimal128 *b = block->b;
    decimal128 *out = block->out;
    unsigned faults = 0;
    for (int64_t i = 0, count = block->count; i < count; i++)
        out[i] = (__int128)combine_128(op, a[i] * a_factor, b[i] * b_factor, &faults);
    return faults;
}

static unsigned combine_block_128(const number_block *block)
{
    bool rescales = ((const rescaling *)block->setting)->is_needed;
    if (block->op == OP_MULTIPLY)
        return combine_rows_128(block, OP_MULTIPLY, false);
    if (block->op == OP_ADD && !rescales)
        return combine_rows_128(block, OP_ADD, false);
    if (block->op == OP_SUBTRACT && !rescales)
        return combine_rows_128(block, OP_SUBTRACT, false);
    return combine_rows_128(block, block->op, true);
}

static int256 combine_256(arithmetic_op op, int256 x, int256 y, unsigned *faults)
{
    int256 rest;
    if (op == OP_MULTIPLY)
        return int256_product(x, y);
    if (op == OP_ADD || op == OP_SUBTRACT) {
        int256_add(&x, op == OP_ADD ? y : int256_negate(y));
        return x;
    }
    if (int256_is_zero(y)) {
        *faults = FAULT_ZERO_DIVISOR;
        return y;
    }
    int256 quotient = int256_quotient(x, y, &rest);
    if (op == OP_MODULO && !int256_is_zero(rest) && int256_is_negative(x) != int256_is_negative(y))
        int256_add(&rest, y);
    return op == OP_DIVIDE ? quotient : rest;
}

static unsigned add_block_256(const number_block *block)
{
    const decimal128 *a = block->a;
    const decimal128 *b = block->b;
    decimal128 *out = block->out;
    bool subtracts = block->op == OP_SUBTRACT;
    for (int64_t i = 0, halves = 2 * block->count; i < halves; i += 2) {
        uint128 low = subtracts ? (uint128)a[i] - b[i] : (uint128)a[i] + b[i];
        uint128 high = subtracts ? (uint128)a[i + 1] - b[i + 1] - (low > (uint128)a[i])
                                 : (uint128)a[i + 1] + b[i + 1] + (low < (uint128)a[i]);
        out[i] = (__int128)low;
        out[i + 1] = (__int128)high;
    }
    return 0;
}

/* Most values of a wide type are small, and then 128 bits hold every step. */
static unsigned combine_block_256(const number_block *block)
{
    const rescaling setting = *(const rescaling *)block->setting;
    const int256 *a = block->a;
    const int256 *b = block->b;
    int256 *out = block->out;
    arithmetic_op op = block->op;
    unsigned faults = 0;
    if ((op == OP_ADD || op == OP_SUBTRACT) && !setting.is_needed)
        return add_block_256(block);
    for (int64_t i = 0, count = block->count; i < count; i++) {
        if (setting.is_small && int256_is_small(a[i]) && int256_is_small(b[i])) {
            __int128 x = (__int128)(int64_t)a[i].words[0] * (int64_t)setting.factors[0].words[0];
            __int128 y = (__int128)(int64_t)b[i].words[0] * (int64_t)setting.factors[1].words[0];
            uint128 z = combine_128(op, x, y, &faults);
            uint64_t sign = (uint64_t)((__int128)z >> 127);
            out[i] = (int256){{(uint64_t)z, (uint64_t)(z >> 64), sign, sign}};
        } else if (setting.is_needed) {
            out[i] = combine_256(op, int256_product(a[i], setting.factors[0]),
                                 int256_product(b[i], setting.factors[1]), &faults);
        } else {
            out[i] = combine_256(op, a[i], b[i], &faults);
        }
    }
    return faults;
}

/* Multiplies a scalar by its power of ten once, into `storage`, in place of once a row. */
static void rescale_scalar(nock_span *scalar, int64_t *digits, int32_t width, int256 *storage)
{
    int256 value = scalar->family == NOCK_FAMILY_UNSIGNED
                       ? int256_from((uint64_t)nock_span_integer(scalar, 0))
                       : int256_load(scalar->values, scalar->width);
    *storage = int256_product(value, int256_power_of_ten((int32_t)*digits));
    *digits = 0;
    scalar->values = storage;
    scalar->width = width;
}

static nock_status run_decimal_pair(const kernel_run *given, nock_error *err)
{
    nock_span operands[] = {given->operands[0], given->operands[1]};
    kernel_run copy = *given;
    const kernel_run *run = &copy;
    int256 scalar;
    copy.operands = operands;
    const nock_type *type = run->binding->type;
    arithmetic_op op = variant_of(run->binding);
    int64_t a_scale = run->operands[0].type->scale;
    int64_t b_scale = run->operands[1].type->scale;
    int64_t a_digits = type->scale - a_scale + (op == OP_DIVIDE ? b_scale : 0);
    int64_t b_digits = op == OP_DIVIDE ? 0 : type->scale - b_scale;
    if (op == OP_MULTIPLY)
        a_digits = b_digits = 0;
    /* These cannot fail, so no message shows the changed operand. */
    if ((op == OP_ADD || op == OP_SUBTRACT) && run->is_scalar[0] && a_digits)
        rescale_scalar(&operands[0], &a_digits, type->width, &scalar);
    else if ((op == OP_ADD || op == OP_SUBTRACT) && run->is_scalar[1] && b_digits)
        rescale_scalar(&operands[1], &b_digits, type->width, &scalar);

    rescaling setting = {
        {int256_power_of_ten((int32_t)a_digits), int256_power_of_ten((int32_t)b_digits)},
        .is_needed = a_digits || b_digits,
        .is_small = max_int64(a_digits, b_digits) <= 18};
    operation job = {.loop = type->width == 16 ? combine_block_128 : combine_block_256,
                     .op = op,
                     .setting = &setting,
                     .width = type->width,
                     .result_width = type->width,
                     .errors = ANY_FAULT};
    return operation_run(run, &job, err);
}

static unsigned change_signs_128(const number_block *block)
{
    const decimal128 *values = block->a;
    arithmetic_op op = block->op;
    void *out = block->out;
    for (int64_t i = 0, count = block->count; i < count; i++) {
        uint128 sign = (uint128)(op == OP_NEGATE ? -1 : values[i] >> 127);
        if (op == OP_SIGN)
            ((int64_t *)out)[i] = (int64_t)sign | (values[i] != 0);
        else
            ((decimal128 *)out)[i] = (__int128)((values[i] ^ sign) - sign);
    }
    return 0;
}

static unsigned change_signs_256(const number_block *block)
{
    const int256 *values = block->a;
    for (int64_t i = 0; i < block->count; i++) {
        bool is_negative = int256_is_negative(values[i]);
        if (block->op == OP_SIGN)
            ((int64_t *)block->out)[i] = is_negative ? -1 : !int256_is_zero(values[i]);
        else if (block->op == OP_NEGATE || is_negative)
            ((int256 *)block->out)[i] = int256_negate(values[i]);
        else
            ((int256 *)block->out)[i] = values[i];
    }
    return 0;
}

nock_status run_decimal_single(const kernel_run *run, nock_error *err)
{
    int32_t width = run->operands[0].width == 32 ? 32 : 16;
    operation job = {.loop = width == 16 ? change_signs_128 : change_signs_256,
                     .op = variant_of(run->binding),
                     .width = width,
                     .result_width = run->binding->type->width};
    return operation_run(run, &job, err);
}

static int64_t precision_of(const nock_type *type)
{
    return type->family == NOCK_FAMILY_DECIMAL ? type->precision : integer_digits(type);
}

nock_status bind_decimal_pair(nock_context *ctx, nock_binding *binding, type_pair types,
                              nock_error *err)
{
    static const elementwise_kernel kernel = {run_decimal_pair, NULLS_PROPAGATE};
    arithmetic_op op = variant_of(binding);
    int64_t a_whole = precision_of(types.a) - types.a->scale;
    int64_t b_whole = precision_of(types.b) - types.b->scale;
    int64_t scale = max_int64(types.a->scale, types.b->scale);
    int64_t whole = max_int64(a_whole, b_whole) + (op == OP_ADD || op == OP_SUBTRACT);
    if (op == OP_MULTIPLY) {
        scale = (int64_t)types.a->scale + types.b->scale;
        whole = a_whole + b_whole + 1;
    } else if (op == OP_DIVIDE) {
        scale = max_int64(4, types.a->scale + b_whole + 1);
        whole = a_whole + types.b->scale;
    }

    bool is_wide = types.a->width == 32 || types.b->width == 32;
    nock_type_id id = is_wide ? NOCK_TYPE_DECIMAL256 : NOCK_TYPE_DECIMAL128;
    if (whole + scale > decimal_max_precision(type_rows[id].width) || scale != (int32_t)scale)
        return ERROR(NOCK_ERROR_INVALID,
                     "%s of %s and %s needs precision %" PRId64 " and scale %" PRId64
                     ", more than %s holds; cast an argument to %s",
                     binding->function->entry.name, TYPE_NAME(types.a), TYPE_NAME(types.b),
                     whole + scale, scale, type_rows[id].name,
                     is_wide ? "fewer digits" : "fewer digits or to decimal256");
    binding->elementwise = &kernel;
    return nock_type_decimal(ctx, id, (int32_t)(whole + scale), (int32_t)scale, &binding->type,
                             err);
}
