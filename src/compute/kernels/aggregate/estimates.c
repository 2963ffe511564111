/* Estimated quantiles: tdigest and approximate_median. Rows go to a digest in order, so the
 * estimate does not depend on how they are cut into chunks. */
#include "base/bitmap.h"
#include "base/pool.h"
#include "compute/functions.h"
#include "compute/kernels/aggregate/accumulate.h"
#include "compute/kernels/aggregate/digest.h"
#include "compute/kernels/aggregate/results.h"
#include "compute/option_values.h"

typedef struct digest_options {
    aggregate_options common;
    option_value q;
    int64_t delta;
    int64_t buffer_size;
} digest_options;

static const nock_option tdigest_options[] = {
    {"q", NOCK_OPTION_DATUM, offsetof(digest_options, q), NULL,
     "A fraction from 0 to 1, or a list of them; by default 0.5"},
    {"delta", NOCK_OPTION_INT64, offsetof(digest_options, delta), "100",
     "About how many centroids to keep; more give a closer estimate", .min = 1, .max = UINT32_MAX},
    {"buffer_size", NOCK_OPTION_INT64, offsetof(digest_options, buffer_size), "500",
     "How many values to collect before they are taken into the centroids", .min = 1,
     .max = UINT32_MAX},
    SKIP_NULLS_OPTION,
    MIN_COUNT_OPTION("0"),
    {0},
};

typedef struct estimate {
    tally tally;
    digest digest;
} estimate;

_Static_assert(sizeof(estimate) <= MOST_STATE_BYTES, "the state must fit");

/* A binding's state. */
typedef struct fractions {
    object object;
    int64_t count;
    double values[];
} fractions;

static const digest_options *settings_of(const state_set *set)
{
    return (const digest_options *)set->binding->options;
}

static nock_status add_value(const state_set *set, estimate *state, double value, nock_error *err)
{
    vector *pending = &state->digest.pending;
    state->tally++;
    if (isnan(value))
        return NOCK_OK;
    if (pending->count == pending->capacity)
        CHECK(vector_reserve(set->ctx, pending, 1 + 2 * pending->count, sizeof value, err));
    ((double *)pending->items)[pending->count++] = value;
    if (pending->count < settings_of(set)->buffer_size)
        return NOCK_OK;
    return digest_merge(set->ctx, &state->digest, NULL, settings_of(set)->delta, err);
}

static nock_status consume_estimate(const aggregate_run *run, nock_error *err)
{
    estimate *states = state_at(run->set, 0);
    value_word buffer[WIDEN_ROWS];
    tally_nulls(run);
    for (int64_t start = 0; start < run->length && run->null_count < run->length;
         start += WIDEN_ROWS) {
        int64_t count = min_int64(run->length - start, WIDEN_ROWS);
        const value_word *values = read_reals(run->columns, start, count, buffer);
        for (int64_t i = 0; i < count; i++) {
            if (bits_get(run->valid, start + i))
                CHECK(add_value(run->set, &states[group_of_row(run, start + i)], values[i].real,
                                err));
        }
    }
    return NOCK_OK;
}

static nock_status merge_estimates(state_set *set, const state_set *later, const uint32_t *ids,
                                   nock_error *err)
{
    for (int64_t group = 0; group < later->count; group++) {
        estimate *state = state_at(set, merged_group(ids, group));
        const estimate *other = state_at(later, group);
        CHECK(digest_merge(set->ctx, &state->digest, &other->digest, settings_of(set)->delta, err));
    }
    return NOCK_OK;
}

static void clear_estimate(void *state)
{
    digest_clear(&((estimate *)state)->digest);
}

/* A multiple of 8, so that no two tasks share a byte of the bitmap. */
#define GROUPS_A_TASK 1024

typedef struct estimating {
    const state_set *set;
    row_range groups;
    double *values;
    uint8_t *validity;
} estimating;

/* Writes each group's estimates one after another. */
static nock_status estimate_groups(void *opaque, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const estimating *job = opaque;
    const state_set *set = job->set;
    const fractions *wanted = set->binding->state;
    int64_t end = min_int64((index + 1) * GROUPS_A_TASK, job->groups.length);
    digest settled = {0};

    for (int64_t i = index * GROUPS_A_TASK; i < end; i++) {
        const estimate *state = state_at(set, job->groups.start + i);
        settled.centroids.count = 0;
        TRY(digest_merge(set->ctx, &settled, &state->digest, settings_of(set)->delta, err));
        bool is_valid = settled.centroids.count > 0 && !result_is_null(set->binding, state);
        bitmap_fill(job->validity, i * wanted->count, wanted->count, is_valid);
        for (int64_t k = 0; k < wanted->count; k++)
            job->values[i * wanted->count + k] =
                is_valid ? digest_quantile(&settled, wanted->values[k]) : 0;
    }
done:
    digest_clear(&settled);
    return status;
}

static nock_status fill_estimates(const state_set *set, row_range groups, nock_array *array,
                                  nock_error *err)
{
    int64_t bitmap_size = bits_byte_count(array->datum.length);
    estimating job = {set, groups};
    job.values = array_allocate_buffer(set->ctx, array, BUFFER_VALUES,
                                       size_multiply(array->datum.length, 8), err);
    job.validity = array_allocate_buffer(set->ctx, array, BUFFER_VALIDITY, bitmap_size, err);
    if (!job.values || !job.validity)
        return NOCK_ERROR_MEMORY;
    memset(job.validity, 0, bitmap_size);
    return pool_run(set->ctx, divide_up(groups.length, GROUPS_A_TASK), INT64_MAX, estimate_groups,
                    &job, err);
}

static nock_status finish_estimates(const state_set *set, row_range groups, nock_array **out,
                                    nock_error *err)
{
    const fractions *wanted = set->binding->state;
    CHECK(array_new(set->ctx, nock_type_simple(NOCK_TYPE_FLOAT64), groups.length * wanted->count, 0,
                    out, err));
    nock_status status = fill_estimates(set, groups, *out, err);
    if (status != NOCK_OK)
        nock_array_release(MOVE(*out));
    return status;
}

static nock_status finish_lists(const state_set *set, row_range groups, nock_array **out,
                                nock_error *err)
{
    CHECK(array_new(set->ctx, set->binding->type, groups.length, 0, out, err));
    nock_status status = finish_estimates(set, groups, &(*out)->children[0], err);
    if (status != NOCK_OK)
        nock_array_release(MOVE(*out));
    return status;
}

static nock_status read_fractions(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *given;
    CHECK(option_to_array(ctx, ((const digest_options *)binding->options)->q, &given, err));
    nock_span list = nock_array_span(given);
    bool are_numbers = type_is_integer(list.type) || list.family == NOCK_FAMILY_FLOAT;
    if (list.length > 0 && (!are_numbers || span_null_count(&list) > 0 || list.length > INT32_MAX))
        FAIL(NOCK_ERROR_ARGUMENT, "q takes numbers from 0 to 1");

    fractions *wanted = object_create(ctx, (int64_t)sizeof *wanted + list.length * 8, NULL, err);
    binding->state = wanted;
    TRY(wanted ? NOCK_OK : NOCK_ERROR_MEMORY);
    wanted->count = list.length;
    widen_to_double(&list, 0, list.length, wanted->values);
    for (int64_t i = 0; i < wanted->count; i++) {
        if (!(wanted->values[i] >= 0 && wanted->values[i] <= 1))
            FAIL(NOCK_ERROR_ARGUMENT, "q takes numbers from 0 to 1, not %g", wanted->values[i]);
    }
done:
    nock_array_release(given);
    return status;
}

enum { WANT_MEDIAN, WANT_QUANTILES };

static nock_status bind_estimate(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const aggregate_kernel flat = {
        sizeof(estimate),           consume_estimate,        .merge_sets = merge_estimates,
        .finish = finish_estimates, .clear = clear_estimate, .is_sequential = true,
        .has_no_store = true};
    static const aggregate_kernel items = {
        sizeof(estimate),           consume_estimate,        .merge_sets = merge_estimates,
        .finish = finish_estimates, .clear = clear_estimate, .is_sequential = true,
        .has_no_store = true,       .gives_array = true};
    static const aggregate_kernel lists = {
        sizeof(estimate),       consume_estimate,        .merge_sets = merge_estimates,
        .finish = finish_lists, .clear = clear_estimate, .is_sequential = true,
        .has_no_store = true};
    digest_options *options = (digest_options *)binding->options;
    nock_type *real = nock_type_simple(NOCK_TYPE_FLOAT64);
    bool is_median = binding->function->variant == WANT_MEDIAN;
    nock_field *item;
    if (!reads_as_reals(binding->flat_types[0]))
        return aggregate_refuse(binding, "numbers", err);
    if (is_median) {
        aggregate_options common = options->common;
        CHECK(options_read(NULL, tdigest_options, "tdigest", options, err));
        options->common = common;
    }
    if (!options->q.is_set)
        options->q = (option_value){NOCK_OPTION_FLOAT64, .real = 0.5};
    CHECK(read_fractions(ctx, binding, err));

    binding->type = real;
    binding->aggregate = is_median ? &flat : &items;
    if (is_median || !binding_is_grouped(binding))
        return NOCK_OK;
    binding->aggregate = &lists;
    CHECK(nock_field_create(ctx, "item", real, true, NULL, &item, err));
    nock_status status = nock_type_fixed_size_list(
        ctx, item, (int32_t)((fractions *)binding->state)->count, &binding->type, err);
    nock_field_release(item);
    return status;
}

static const function_definition functions[] = {
    AGGREGATE("approximate_median", bind_estimate, WANT_MEDIAN,
              "An estimate of the median, in bounded memory"),
    AGGREGATE_PAIR("tdigest", 1, tdigest_options, bind_estimate, WANT_QUANTILES,
                   "Estimates of quantiles, in bounded memory"),
};

const entry_table estimate_functions = ENTRY_TABLE(functions);
