/* The functions that give row numbers in order, and ranks. */
#include <math.h>

#include "base/pool.h"
#include "compute/functions.h"
#include "compute/kernels/sort/options.h"
#include "compute/kernels/sort/sorter.h"

enum { SORT_ALL, SORT_ARRAY, SELECT_FIRST, PARTITION, RANK, RANK_QUANTILE, RANK_NORMAL };
enum { TIES_FIRST, TIES_MIN, TIES_MAX, TIES_DENSE };

static const char *const tiebreaker_names[] = {"first", "min", "max", "dense", NULL};

static const nock_option sort_option_list[] = {
    SORT_KEYS_OPTION(NULL, false), PLACEMENT_OPTION(NULL), {0}};

static const nock_option array_sort_options[] = {
    {"order", NOCK_OPTION_CHOICE, offsetof(sort_options, order), "ascending", "Which way to sort",
     order_names},
    PLACEMENT_OPTION("at_end"),
    {0},
};

static const nock_option select_options[] = {
    {"k", NOCK_OPTION_INT64, offsetof(sort_options, place), NULL, "How many rows to give",
     .max = INT64_MAX, .required = true},
    SORT_KEYS_OPTION(NULL, true),
    {0},
};

static const nock_option partition_options[] = {
    {"pivot", NOCK_OPTION_INT64, offsetof(sort_options, place), NULL,
     "The place that gets its true row", .max = INT64_MAX, .required = true},
    PLACEMENT_OPTION("at_end"),
    {0},
};

static const nock_option rank_options[] = {
    SORT_KEYS_OPTION("ascending", false),
    PLACEMENT_OPTION(NULL),
    {"tiebreaker", NOCK_OPTION_CHOICE, offsetof(sort_options, tiebreaker), "first",
     "How equal values are ranked", tiebreaker_names},
    {0},
};

static const nock_option rank_quantile_options[] = {
    SORT_KEYS_OPTION("ascending", false), PLACEMENT_OPTION(NULL), {0}};

static nock_status sort_input(nock_context *ctx, const nock_binding *binding,
                              const nock_datum *input, sort_wants wants, nock_array **out,
                              nock_error *err)
{
    key_list keys = {0};
    nock_status status = sort_keys_read(ctx, binding, input, &keys, err);
    int64_t k = min_int64(((const sort_options *)binding->options)->place, input->length);
    if (status == NOCK_OK && binding->function->variant == SELECT_FIRST)
        status = sort_first_rows(ctx, &keys, input->length, k, out, err);
    else if (status == NOCK_OK)
        status = sort_rows(ctx, &keys, input->length, wants, out, err);
    keys_clear(&keys);
    return status;
}

static nock_status run_sort(nock_context *ctx, const nock_binding *binding,
                            nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *input = arguments[0];
    int variant = binding->function->variant;
    row_range pivot = {((const sort_options *)binding->options)->place, 1};
    nock_array *rows = NULL;

    if (variant == PARTITION && pivot.start != input->length)
        TRY(check_index("pivot", pivot.start, input->length, err));
    TRY(sort_input(ctx, binding, input, (sort_wants){variant == PARTITION ? &pivot : NULL, 1},
                   &rows, err));
    if (variant == SORT_ARRAY && input->kind == NOCK_DATUM_CHUNKED)
        TRY(nock_chunked_create(ctx, binding->type, &rows, 1, (nock_chunked **)out, err));
    else
        *out = nock_array_datum(MOVE(rows));
done:
    nock_array_release(rows);
    return status;
}

/* Where the normal distribution has `share` below it, for a share of at most a half. The logarithm
 * of that curve is concave, so Newton's method reaches it from any guess at or below zero. */
static double normal_quantile(double share, double guess)
{
    const double peak = M_2_SQRTPI * M_SQRT1_2 / 2;
    double x = guess;
    for (double step = 1; fabs(step) > 1e-5;) {
        double below = erfc(-x * M_SQRT1_2) / 2;
        step = log(below / share) * below / (peak * exp(-x * x / 2));
        x -= step;
    }
    /* Near the middle, erf keeps the digits that erfc loses. */
    double excess =
        share > 0.25 ? erf(x * M_SQRT1_2) / 2 - (share - 0.5) : erfc(-x * M_SQRT1_2) / 2 - share;
    return share == 0.5 ? 0 : x - excess / (peak * exp(-x * x / 2));
}

typedef struct ranking {
    const nock_binding *binding;
    const uint64_t *rows;
    const uint8_t *ties;
    int64_t count;
    uint64_t *ranks;
    int64_t task_rows;
} ranking;

/* A task takes the runs of ties that start in its own places. */
static nock_status write_ranks(void *state, int64_t index, nock_error *err)
{
    const ranking *job = state;
    const uint64_t *rows = job->rows;
    const uint8_t *ties = job->ties;
    uint64_t *ranks = job->ranks;
    int64_t count = job->count;
    int64_t first = index * job->task_rows;
    int64_t last = min_int64(first + job->task_rows, count);
    int variant = job->binding->function->variant;
    int tiebreaker = ((const sort_options *)job->binding->options)->tiebreaker;
    uint64_t dense = 0;
    double normal = 0;
    (void)err;
    while (ties && first < last && ties[first])
        first++;

    for (int64_t start = first, end; start < last; start = end) {
        for (end = start + 1; ties && end < count && ties[end];)
            end++;
        union {
            uint64_t rank;
            double share;
        } value = {tiebreaker == TIES_DENSE ? ++dense
                                            : (uint64_t)(tiebreaker == TIES_MAX ? end : start + 1)};
        if (variant != RANK)
            value.share = (double)(start + end) / (double)(2 * count);
        if (variant == RANK_NORMAL) {
            normal = normal_quantile(fmin(value.share, 1 - value.share), normal);
            value.share = value.share > 0.5 ? -normal : normal;
        }
        for (int64_t i = start; i < end; i++) {
            __builtin_prefetch(&ranks[rows[min_int64(i + 32, count - 1)]], 1);
            ranks[rows[i]] = value.rank;
        }
    }
    return NOCK_OK;
}

static nock_status run_rank(nock_context *ctx, const nock_binding *binding,
                            nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t count = arguments[0]->length;
    nock_array *rows = NULL;
    nock_array *ranks = NULL;
    uint8_t *ties = NULL;
    int tiebreaker = ((const sort_options *)binding->options)->tiebreaker;

    if (binding->function->variant != RANK || tiebreaker != TIES_FIRST)
        TRY(ALLOCATE(ties, count));
    TRY(sort_input(ctx, binding, arguments[0], (sort_wants){.ties = ties}, &rows, err));
    TRY(result_new(ctx, binding->type, count, &ranks, err));
    /* Dense ranks count all the runs before them. */
    ranking job = {binding, values_of(rows),  ties,
                   count,   values_of(ranks), tiebreaker == TIES_DENSE ? count + 1 : TASK_ROWS};
    TRY(pool_run(ctx, divide_up(count, job.task_rows), 16 * count, write_ranks, &job, err));
    *out = nock_array_datum(MOVE(ranks));
done:
    memory_free(ties);
    nock_array_release(ranks);
    nock_array_release(rows);
    return status;
}

static nock_status bind_sort(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    int variant = binding->function->variant;
    binding->type = nock_type_simple(variant > RANK ? NOCK_TYPE_FLOAT64 : NOCK_TYPE_UINT64);
    binding->vector = variant >= RANK ? run_rank : run_sort;
    return sort_keys_bind(ctx, binding, err);
}

#define SORTING(name, options, variant, doc)                                                       \
    {                                                                                              \
        {name, doc, options}, NOCK_FUNCTION_VECTOR, 1, bind_sort, variant                          \
    }

static const function_definition functions[] = {
    SORTING("sort_indices", sort_option_list, SORT_ALL,
            "The row numbers of a column, batch or table in sorted order; ties keep theirs"),
    SORTING("array_sort_indices", array_sort_options, SORT_ARRAY,
            "The row numbers of a column in sorted order; ties keep theirs"),
    SORTING("select_k_unstable", select_options, SELECT_FIRST,
            "The numbers of the first k rows in sorted order"),
    SORTING(
        "partition_nth_indices", partition_options, PARTITION,
        "Row numbers with the pivot's in its sorted place, and the others on their sides of it"),
    SORTING("rank", rank_options, RANK, "Each row's place in sorted order, from 1"),
    SORTING("rank_quantile", rank_quantile_options, RANK_QUANTILE,
            "The share of rows before each row, counting half of its ties"),
    SORTING("rank_normal", rank_quantile_options, RANK_NORMAL,
            "Each row's rank_quantile as a point of the standard normal distribution"),
};

const entry_table sort_functions = ENTRY_TABLE(functions);
