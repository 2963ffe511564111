/* Values at places in sorted order: quantile, and winsorize, which clips to two of them. */
#include "base/decimal.h"
#include "compute/flatten.h"
#include "compute/functions.h"
#include "compute/kernels/sort/call.h"
#include "compute/kernels/sort/places.h"
#include "compute/kernels/sort/sorter.h"
#include "compute/option_values.h"
#include "compute/widen.h"

static const char *const interpolation_names[] = {"linear", "midpoint", "lower",
                                                  "higher", "nearest",  NULL};

typedef struct quantile_options {
    option_value q;
    int interpolation;
    bool skip_nulls;
    int64_t min_count;
    double limits[2];
} quantile_options;

static const nock_option quantile_option_list[] = {
    {"q", NOCK_OPTION_DATUM, offsetof(quantile_options, q), NULL,
     "A share from 0 to 1, or a list of them; 0.5 if not given"},
    {"interpolation", NOCK_OPTION_CHOICE, offsetof(quantile_options, interpolation), "linear",
     "What to give between two values", interpolation_names},
    {"skip_nulls", NOCK_OPTION_BOOL, offsetof(quantile_options, skip_nulls), "true",
     "Whether to pass over nulls; if not, one makes every result null"},
    {"min_count", NOCK_OPTION_INT64, offsetof(quantile_options, min_count), "0",
     "With fewer values than this, nulls aside, the results are null", .max = INT64_MAX},
    {0},
};

static const nock_option winsorize_options[] = {
    {"lower_limit", NOCK_OPTION_FLOAT64, offsetof(quantile_options, limits[0]), NULL,
     "The quantile that smaller values are raised to", .required = true},
    {"upper_limit", NOCK_OPTION_FLOAT64, offsetof(quantile_options, limits[1]), NULL,
     "The quantile that greater values are lowered to", .required = true},
    {0},
};

static double number_at(const nock_span *span, uint64_t row)
{
    double number;
    int64_t size;
    if (span->family == NOCK_FAMILY_DECIMAL)
        return decimal_to_double(
            int256_load(nock_span_bytes(span, (int64_t)row, &size), span->width),
            span->type->scale);
    widen_to_double(span, (int64_t)row, 1, &number);
    return number;
}

static double interpolate(const nock_span *span, int64_t row, double fraction, interpolation method)
{
    double lower = number_at(span, row);
    if (fraction == 0)
        return lower;
    double higher = number_at(span, row + 1);
    return method == MIDPOINT ? lower / 2 + higher / 2 : fraction * higher + (1 - fraction) * lower;
}

/* `*out` is NULL if there are no numbers. */
static nock_status find_quantiles(nock_context *ctx, const nock_datum *column, quantile_list wanted,
                                  nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    bool interpolates = wanted.method <= MIDPOINT;
    found_places found;
    nock_array *result = NULL;
    double fraction;
    *out = NULL;
    CHECK(find_places(ctx, column, wanted, &found, err));
    if (!found.pairs)
        return NOCK_OK;

    nock_span pairs = nock_array_span(found.pairs);
    TRY(result_new(ctx, nock_type_simple(interpolates ? NOCK_TYPE_FLOAT64 : NOCK_TYPE_UINT64),
                   wanted.count, &result, err));
    for (int64_t i = 0; i < wanted.count; i++) {
        place_of(wanted.shares[i], found.numbers, wanted.method, &fraction);
        if (interpolates)
            ((double *)values_of(result))[i] = interpolate(&pairs, 2 * i, fraction, wanted.method);
        else
            ((uint64_t *)values_of(result))[i] = 2 * i;
    }
    if (interpolates)
        *out = MOVE(result);
    else
        TRY(take_rows(ctx, found.pairs, values_of(result), wanted.count, out, err));
done:
    nock_array_release(found.pairs);
    nock_array_release(result);
    return status;
}

static nock_status run_quantile(nock_context *ctx, const nock_binding *binding,
                                nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    const quantile_options *options = (const quantile_options *)binding->options;
    const nock_array *shares = binding->state;
    const nock_datum *column = arguments[0];
    quantile_list wanted = {values_of(shares), shares->datum.length, options->interpolation};

    CHECK(expect_column(binding, column, err));
    int64_t nulls = column_null_count(column);
    if ((options->skip_nulls || nulls == 0) && column->length - nulls >= options->min_count)
        CHECK(find_quantiles(ctx, column, wanted, (nock_array **)out, err));
    return *out ? NOCK_OK
                : nock_array_nulls(ctx, binding->type, wanted.count, (nock_array **)out, err);
}

/* Replaces the values that lie beyond one of the two limits. */
static nock_status clip(nock_context *ctx, const nock_array *limits, int64_t which,
                        nock_datum **values, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_datum *steps[3] = {0};
    TRY(nock_scalar_from_array(ctx, limits, which, (nock_scalar **)&steps[0], err));
    TRY(nock_function_call(ctx, which ? "greater" : "less", (nock_datum *[]){*values, steps[0]}, 2,
                           NULL, &steps[1], err));
    TRY(nock_function_call(ctx, "if_else", (nock_datum *[]){steps[1], steps[0], *values}, 3, NULL,
                           &steps[2], err));
    nock_datum_release(*values);
    *values = MOVE(steps[2]);
done:
    handles_release(steps, 3);
    return status;
}

static nock_status run_winsorize(nock_context *ctx, const nock_binding *binding,
                                 nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const quantile_options *options = (const quantile_options *)binding->options;
    nock_array *values = NULL;
    nock_array *limits = NULL;

    TRY(expect_column(binding, arguments[0], err));
    TRY(column_flatten(ctx, arguments[0], &values, err));
    TRY(find_quantiles(ctx, &values->datum, (quantile_list){options->limits, 2, NEAREST}, &limits,
                       err));
    for (int64_t which = 0; limits && which < 2; which++)
        TRY(clip(ctx, limits, which, (nock_datum **)&values, err));
    if (arguments[0]->kind == NOCK_DATUM_CHUNKED)
        TRY(nock_chunked_create(ctx, binding->type, &values, 1, (nock_chunked **)out, err));
    else
        *out = nock_array_datum(MOVE(values));
done:
    nock_array_release(values);
    nock_array_release(limits);
    return status;
}

static nock_status check_share(double share, nock_error *err)
{
    if (share >= 0 && share <= 1)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_ARGUMENT, "a quantile must be from 0 to 1, not %g", share);
}

/* Keeps `q` as the binding's state: an array of doubles. */
static nock_status bind_shares(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    nock_status status = NOCK_OK;
    option_value q = ((const quantile_options *)binding->options)->q;
    nock_array *given = NULL;

    TRY(option_to_array(ctx, q.is_set ? q : (option_value){NOCK_OPTION_FLOAT64, .real = 0.5},
                        &given, err));
    nock_span span = nock_array_span(given);
    if (span.family < NOCK_FAMILY_SIGNED || span.family > NOCK_FAMILY_DECIMAL || span.length == 0 ||
        span_null_count(&span) > 0)
        FAIL(NOCK_ERROR_ARGUMENT, "q must be one or more numbers");
    TRY(result_new(ctx, nock_type_simple(NOCK_TYPE_FLOAT64), span.length,
                   (nock_array **)&binding->state, err));
    double *shares = values_of(binding->state);
    for (int64_t i = 0; i < span.length; i++) {
        shares[i] = number_at(&span, i);
        TRY(check_share(shares[i], err));
    }
done:
    nock_array_release(given);
    return status;
}

static nock_status bind_quantiles(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    const quantile_options *options = (const quantile_options *)binding->options;
    const nock_type *type = binding->flat_types[0];
    bool clips = binding->function->variant;
    if (type->storage || type->family == NOCK_FAMILY_BOOL || type->family > NOCK_FAMILY_DECIMAL)
        return binding_refuse(binding, "numbers", err);

    bool keeps_type = clips || options->interpolation > MIDPOINT;
    binding->type = nock_type_retain(keeps_type ? type : nock_type_simple(NOCK_TYPE_FLOAT64));
    binding->vector = clips ? run_winsorize : run_quantile;
    if (!clips)
        return bind_shares(ctx, binding, err);
    CHECK(check_share(options->limits[0], err));
    CHECK(check_share(options->limits[1], err));
    if (options->limits[0] > options->limits[1])
        return ERROR(NOCK_ERROR_ARGUMENT, "lower_limit cannot be above upper_limit");
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"quantile", "The values that given shares of the numbers lie below; NaN is left out",
      quantile_option_list},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_quantiles,
     false},
    {{"winsorize", "The numbers, with those beyond two quantiles moved onto them",
      winsorize_options},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_quantiles,
     true},
};

const entry_table quantile_functions = ENTRY_TABLE(functions);
