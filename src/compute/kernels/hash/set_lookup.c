/* is_in and index_in. */
#include <math.h>

#include "base/pool.h"
#include "compute/function.h"
#include "compute/functions.h"
#include "compute/kernels/hash/value_set.h"
#include "compute/option_values.h"

enum { IS_IN, INDEX_IN };

/* Rows that are compared with each of a few values in turn, and stay in cache meanwhile. */
#define COMPARED_ROWS 2048

/* Comparing strings costs more than comparing numbers, so hashing pays sooner. */
#define FEW_STRINGS 6

typedef struct lookup_options {
    option_value value_set;
    bool skip_nulls;
} lookup_options;

static const nock_option set_options[] = {
    {"value_set", NOCK_OPTION_DATUM, offsetof(lookup_options, value_set), NULL,
     "The values to look for", .required = true},
    {"skip_nulls", NOCK_OPTION_BOOL, offsetof(lookup_options, skip_nulls), "false",
     "Whether a null matches nothing, not even a null in the set"},
    {0},
};

static bool skips_nulls(const nock_binding *binding)
{
    return ((const lookup_options *)binding->options)->skip_nulls;
}

/* Writes the id of each row, and the bitmap of those that have one. */
static nock_status find_rows(const kernel_run *run, uint32_t *ids, uint8_t *found, nock_error *err)
{
    static const uint32_t missing = NO_GROUP;
    const value_set *set = run->binding->state;
    uint8_t valid[TASK_ROWS / 8];

    CHECK(grouper_find(set->groups, run->operands, ids, err));
    simd()->compare[NUMBER_UINT32](COMPARE_NOT_EQUAL, ids, &missing, true, run->length, found);
    if (set->has_null && skips_nulls(run->binding)) {
        span_logical_validity(run->operands, valid);
        simd()->bits_logic(LOGIC_AND, (bits){found, 0}, (bits){valid, 0}, run->length, found);
    }
    return NOCK_OK;
}

static bool is_best_compared(const value_set *set, const nock_span *rows)
{
    if (!set->few)
        return false;
    if (rows->layout == NOCK_LAYOUT_BINARY)
        return set->few->datum.length <= FEW_STRINGS;
    return rows->layout == NOCK_LAYOUT_FIXED && rows->type->number != NUMBER_NONE;
}

static void compare_with_value(const nock_span *rows, const nock_span *values, int64_t index,
                               uint8_t *out)
{
    int64_t size;
    const uint8_t *value = nock_span_bytes(values, index, &size);
    if (rows->layout == NOCK_LAYOUT_BINARY)
        simd()->equal_binary[rows->width == 8](rows->values, rows->extra, rows->length, value, size,
                                               out);
    else if (rows->family == NOCK_FAMILY_FLOAT && isnan(nock_span_float(values, index)))
        simd()->compare[rows->type->number](COMPARE_NOT_EQUAL, rows->values, rows->values, false,
                                            rows->length, out);
    else
        simd()->compare[rows->type->number](COMPARE_EQUAL, rows->values, value, true, rows->length,
                                            out);
}

static void compare_with_few(const kernel_run *run, const value_set *set)
{
    nock_span values = nock_array_span(set->few);
    uint8_t equal[COMPARED_ROWS / 8];

    memset(run->values, 0, bits_byte_count(run->length));
    for (int64_t start = 0; start < run->length; start += COMPARED_ROWS) {
        int64_t count = min_int64(run->length - start, COMPARED_ROWS);
        nock_span rows = nock_span_slice(run->operands, start, count);
        uint8_t *out = run->values + start / 8;
        for (int64_t i = 0; i < values.length; i++) {
            if (!nock_span_is_valid(&values, i))
                continue;
            compare_with_value(&rows, &values, i, equal);
            simd()->bits_logic(LOGIC_OR, (bits){out, 0}, (bits){equal, 0}, count, out);
        }
    }
}

static nock_status run_is_in(const kernel_run *run, nock_error *err)
{
    const value_set *set = run->binding->state;
    bool is_filtered = set->filter.bits && run->operands->layout == NOCK_LAYOUT_FIXED;
    if (is_filtered || is_best_compared(set, run->operands)) {
        if (is_filtered)
            CHECK(word_filter_find(&set->filter, set->groups, run->operands, run->values, err));
        else
            compare_with_few(run, set);
        bool null_matches = set->has_null && !skips_nulls(run->binding);
        simd()->bits_logic(null_matches ? LOGIC_OR_NOT : LOGIC_AND, (bits){run->values, 0},
                           span_validity(run->operands), run->length, run->values);
        return NOCK_OK;
    }
    uint32_t *ids = memory_allocate(run->ctx, run->length * 4, err);
    if (!ids)
        return NOCK_ERROR_MEMORY;
    nock_status status = find_rows(run, ids, run->values, err);
    memory_free(ids);
    return status;
}

static nock_status run_index_in(const kernel_run *run, nock_error *err)
{
    static const int32_t no_position = 0;
    const value_set *set = run->binding->state;
    const int32_t *positions = set->positions.count ? set->positions.items : &no_position;
    uint32_t *ids = (uint32_t *)run->values;

    CHECK(find_rows(run, ids, run->validity, err));
    for (int64_t row = 0, count = run->length; row < count; row++)
        ids[row] = positions[ids[row] & -(uint32_t)(ids[row] != NO_GROUP)];
    return NOCK_OK;
}

static nock_type *result_type(const nock_binding *binding)
{
    return nock_type_simple(binding->function->variant == IS_IN ? NOCK_TYPE_BOOL : NOCK_TYPE_INT32);
}

static nock_status bind_lookup(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    /* The grouper looks up each entry of a dictionary once, but a bool8 must become a bool. */
    static const elementwise_kernel kernels[2][2] = {
        {{run_is_in, NULLS_NEVER}, {run_is_in, NULLS_NEVER, .keeps_encoding = true}},
        {{run_index_in, NULLS_BY_KERNEL_AND_MORE},
         {run_index_in, NULLS_BY_KERNEL_AND_MORE, .keeps_encoding = true}},
    };
    const lookup_options *options = (const lookup_options *)binding->options;
    const nock_type *type = binding->flat_types[0];
    nock_array *values;

    CHECK(option_to_array(ctx, options->value_set, &values, err));
    nock_status status = value_set_create(ctx, values, type, (value_set **)&binding->state, err);
    value_set *set = binding->state;
    if (status == NOCK_OK && binding->function->variant == IS_IN && !set->few &&
        type->number != NUMBER_NONE && type->layout == NOCK_LAYOUT_FIXED)
        status = word_filter_create(set->groups, &set->filter, err);
    nock_array_release(values);
    binding->type = result_type(binding);
    binding->elementwise =
        &kernels[binding->function->variant][type == type_decoded(binding->argument_types[0])];
    return status;
}

static nock_status run_with_set_argument(nock_context *ctx, const nock_binding *binding,
                                         nock_datum *const *arguments, nock_datum **out,
                                         nock_error *err)
{
    nock_status status = NOCK_OK;
    const char *name = binding->function->variant == IS_IN ? "is_in" : "index_in";
    nock_options *options = NULL;

    TRY(expect_rows(binding, arguments[1], err));
    TRY(nock_options_create(ctx, &options, err));
    TRY(nock_options_set_datum(options, "value_set", arguments[1], err));
    TRY(nock_function_call(ctx, name, arguments, 1, options, out, err));
done:
    nock_options_release(options);
    return status;
}

static nock_status bind_with_set_argument(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    (void)ctx;
    (void)err;
    binding->type = result_type(binding);
    binding->vector = run_with_set_argument;
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"is_in", "Whether each value is in a set", set_options},
     NOCK_FUNCTION_ELEMENTWISE,
     1,
     bind_lookup,
     IS_IN},
    {{"index_in", "Where each value first stands in a set, or null", set_options},
     NOCK_FUNCTION_ELEMENTWISE,
     1,
     bind_lookup,
     INDEX_IN},
    {{"is_in_meta_binary", "is_in, with the set as a second argument"},
     NOCK_FUNCTION_VECTOR,
     2,
     bind_with_set_argument,
     IS_IN},
    {{"index_in_meta_binary", "index_in, with the set as a second argument"},
     NOCK_FUNCTION_VECTOR,
     2,
     bind_with_set_argument,
     INDEX_IN},
};

const entry_table set_lookup_functions = ENTRY_TABLE(functions);
