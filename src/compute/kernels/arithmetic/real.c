/* Roots, exponentials, logarithms and trigonometry, from libm. */
#include <float.h>
#include <math.h>

#include "compute/functions.h"
#include "compute/kernels/arithmetic/operation.h"

/* Domains, as their least and greatest double. NaN is in all of them. */
#define ANYWHERE -INFINITY, INFINITY
#define FINITE -DBL_MAX, DBL_MAX
#define POSITIVE DBL_TRUE_MIN, INFINITY
#define ALMOST_ONE (1 - DBL_EPSILON / 2)

/* X(variant, libm's name, domain) */
#define SINGLE_FUNCTIONS(X)                                                                        \
    X(EXP, exp, ANYWHERE)                                                                          \
    X(EXPM1, expm1, ANYWHERE)                                                                      \
    X(LN, log, POSITIVE)                                                                           \
    X(LOG2, log2, POSITIVE)                                                                        \
    X(LOG10, log10, POSITIVE)                                                                      \
    X(LOG1P, log1p, -ALMOST_ONE, INFINITY)                                                         \
    X(SIN, sin, FINITE)                                                                            \
    X(COS, cos, FINITE)                                                                            \
    X(TAN, tan, FINITE)                                                                            \
    X(ASIN, asin, -1, 1)                                                                           \
    X(ACOS, acos, -1, 1)                                                                           \
    X(ATAN, atan, ANYWHERE)                                                                        \
    X(SINH, sinh, ANYWHERE)                                                                        \
    X(COSH, cosh, ANYWHERE)                                                                        \
    X(TANH, tanh, ANYWHERE)                                                                        \
    X(ASINH, asinh, ANYWHERE)                                                                      \
    X(ACOSH, acosh, 1, INFINITY)                                                                   \
    X(ATANH, atanh, -ALMOST_ONE, ALMOST_ONE)

#define VARIANT(variant, ...) variant,
enum { SINGLE_FUNCTIONS(VARIANT) LOGB, HYPOT, ATAN2 };

typedef struct single_function {
    float (*of_float)(float);
    double (*of_double)(double);
    double least; /* -INFINITY if the domain needs no check */
    double most;
} single_function;

#define ROW(variant, name, ...) {name##f, name, __VA_ARGS__},
static const single_function single_functions[] = {SINGLE_FUNCTIONS(ROW)};

ALWAYS_INLINE unsigned map_singles(const number_block *block, bool is_float)
{
    const single_function function = *(const single_function *)block->setting;
    int64_t width = is_float ? sizeof(float) : sizeof(double);
    /* Few values live across each call, so they all stay in registers. */
    for (int64_t start = 0; start < block->count; start += 64) {
        const char *in = (const char *)block->a + start * width;
        char *out = (char *)block->out + start * width;
        for (int line = 0; line < 64 * width; line += 64) {
            __builtin_prefetch(in + line + PREFETCH_BYTES);
            __builtin_prefetch(out + line + PREFETCH_BYTES, 1);
        }
        for (uint64_t rows = bits_load(block->valid, start, block->count - start); rows;
             rows &= rows - 1) {
            uint64_t row = (unsigned)__builtin_ctzll(rows);
            if (is_float)
                ((float *)out)[row] = function.of_float(((const float *)in)[row]);
            else
                ((double *)out)[row] = function.of_double(((const double *)in)[row]);
        }
    }

    if (function.least == -INFINITY)
        return 0;
    double extremes[2];
    put_real(extremes, is_float, 0, INFINITY);
    put_real(extremes, is_float, 1, -INFINITY);
    simd()->min_max[is_float ? NUMBER_FLOAT32 : NUMBER_FLOAT64](block->a, block->valid,
                                                                block->count, extremes);
    bool is_outside = real_at(extremes, is_float, 0) < function.least ||
                      real_at(extremes, is_float, 1) > function.most;
    return is_outside ? FAULT_DOMAIN : 0;
}

static unsigned map_floats(const number_block *block)
{
    return map_singles(block, true);
}

static unsigned map_doubles(const number_block *block)
{
    return map_singles(block, false);
}

static double logarithm(bool is_float, double x)
{
    return is_float ? logf((float)x) : log(x);
}

static unsigned map_logarithms(const number_block *block)
{
    bool is_float = ((const nock_binding *)block->setting)->type->width == 4;
    double last_base = 1;
    double divisor = 0;
    unsigned faults = 0;
    for (valid_walk walk = {0}; next_valid(block, &walk);) {
        double x = real_at(block->a, is_float, walk.row);
        double base = real_at(block->b, is_float, walk.row);
        divisor = base == last_base ? divisor : logarithm(is_float, base);
        last_base = base;
        faults |= x <= 0 || base <= 0 ? FAULT_DOMAIN : 0;
        /* As in Arrow, the logarithm of 0 is -infinity in any base above 0. */
        put_real(block->out, is_float, walk.row,
                 x == 0 && !(base <= 0) ? -INFINITY : logarithm(is_float, x) / divisor);
    }
    return faults;
}

static unsigned map_points(const number_block *block)
{
    const nock_binding *binding = block->setting;
    bool is_float = binding->type->width == 4;
    float (*of_floats)(float, float) = variant_of(binding) == HYPOT ? hypotf : atan2f;
    double (*of_doubles)(double, double) = variant_of(binding) == HYPOT ? hypot : atan2;
    for (valid_walk walk = {0}; next_valid(block, &walk);) {
        double x = real_at(block->a, is_float, walk.row);
        double y = real_at(block->b, is_float, walk.row);
        put_real(block->out, is_float, walk.row,
                 is_float ? of_floats((float)x, (float)y) : of_doubles(x, y));
    }
    return 0;
}

static nock_status run_real(const kernel_run *run, nock_error *err)
{
    operation job = plain_operation(run->binding, OP_LIBM);
    single_function single;
    job.skips_nulls = true;
    if (run->binding->arity == 1) {
        job.loop = job.width == 4 ? map_floats : map_doubles;
        single = single_functions[variant_of(run->binding)];
        single.least = job.errors ? single.least : -INFINITY;
        job.setting = &single;
    } else {
        job.loop = variant_of(run->binding) == LOGB ? map_logarithms : map_points;
        job.setting = run->binding;
    }
    return operation_run(run, &job, err);
}

static nock_status bind_libm(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel kernel = {run_real, NULLS_PROPAGATE};
    return bind_real(ctx, binding, &kernel, err);
}

static nock_status bind_root(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    return bind_real(ctx, binding, &plain_kernel, err);
}

#define SINGLE(name, doc, variant) ELEMENTWISE(name, doc, 1, bind_libm, variant)
#define SINGLE_TWINS(name, doc, fails, variant) TWINS(name, doc, fails, 1, bind_libm, variant)

static const function_definition functions[] = {
    TWINS("sqrt", "The square root", "below 0", 1, bind_root, OP_SQRT),
    SINGLE("exp", "e to the power x", EXP),
    SINGLE("expm1", "e to the power x, less 1, precise near 0", EXPM1),
    SINGLE_TWINS("ln", "The natural logarithm", "at 0 and below", LN),
    SINGLE_TWINS("log2", "The logarithm in base 2", "at 0 and below", LOG2),
    SINGLE_TWINS("log10", "The logarithm in base 10", "at 0 and below", LOG10),
    SINGLE_TWINS("log1p", "The natural logarithm of 1 + x, precise near 0", "at -1 and below",
                 LOG1P),
    TWINS("logb", "The logarithm of x in base y", "where either is 0 or less", 2, bind_libm, LOGB),
    ELEMENTWISE("hypot", "The distance of the point (x, y) from the origin", 2, bind_libm, HYPOT),
    SINGLE_TWINS("sin", "The sine of an angle in radians", "on infinity", SIN),
    SINGLE_TWINS("cos", "The cosine of an angle in radians", "on infinity", COS),
    SINGLE_TWINS("tan", "The tangent of an angle in radians", "on infinity", TAN),
    SINGLE_TWINS("asin", "The angle whose sine is x", "outside -1 to 1", ASIN),
    SINGLE_TWINS("acos", "The angle whose cosine is x", "outside -1 to 1", ACOS),
    SINGLE("atan", "The angle whose tangent is x", ATAN),
    ELEMENTWISE("atan2", "The angle of a point, given its height first, from -pi to pi", 2,
                bind_libm, ATAN2),
    SINGLE("sinh", "The hyperbolic sine", SINH),
    SINGLE("cosh", "The hyperbolic cosine", COSH),
    SINGLE("tanh", "The hyperbolic tangent", TANH),
    SINGLE("asinh", "The number whose hyperbolic sine is x", ASINH),
    SINGLE_TWINS("acosh", "The number whose hyperbolic cosine is x", "below 1", ACOSH),
    SINGLE_TWINS("atanh", "The number whose hyperbolic tangent is x", "unless -1 < x < 1", ATANH),
};

const entry_table real_functions = ENTRY_TABLE(functions);
