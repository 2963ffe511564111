/* Counting and listing distinct values, which are equal as keys are. */
#include "base/pool.h"
#include "compute/functions.h"
#include "compute/grouping.h"
#include "compute/kernels/aggregate/lists.h"
#include "compute/kernels/aggregate/options.h"

enum { WANT_COUNT, WANT_LIST };

/* The store of a set: a grouping, which uses the pool. To count with no ids it groups by the
 * values, and for anything else by the pairs of an owner and a value. */
typedef struct distinct_values {
    object object;
    nock_grouping *grouping;
    bool has_null;
} distinct_values;

static void clear_distinct(void *self)
{
    nock_grouping_release(((distinct_values *)self)->grouping);
}

static bool is_by_value(const distinct_values *distinct)
{
    return distinct->grouping->key_count == 1;
}

/* The type of the values that the kernel sees. */
static nock_type *seen_type(const nock_binding *binding)
{
    return binding->aggregate->keeps_encoding ? binding->argument_types[0]
                                              : (nock_type *)binding->flat_types[0];
}

static nock_status need_store(state_set *set, bool by_value, nock_error *err)
{
    nock_type *type = seen_type(set->binding);
    nock_type *pair[] = {nock_type_simple(NOCK_TYPE_UINT32), type};
    if (set->store)
        return NOCK_OK;
    distinct_values *distinct = object_create(set->ctx, sizeof *distinct, clear_distinct, err);
    set->store = distinct;
    if (!distinct)
        return NOCK_ERROR_MEMORY;
    return nock_grouping_create(set->ctx, pair + by_value, 2 - by_value, NULL, 0,
                                &distinct->grouping, err);
}

static nock_status add_values(distinct_values *distinct, nock_span values, nock_error *err)
{
    nock_array *column;
    while (values.layout == NOCK_LAYOUT_RUN_END)
        values = values_of_runs(&values);
    CHECK(array_from_span(memory_context(distinct), &values, &column, err));
    nock_status status =
        grouping_add(distinct->grouping, (nock_datum **)&column, values.length, err);
    nock_array_release(column);
    return status;
}

/* An array for `length` owners, for its maker to fill. */
static uint32_t *owners_new(nock_context *ctx, int64_t length, nock_array **out, nock_error *err)
{
    if (array_new(ctx, nock_type_simple(NOCK_TYPE_UINT32), length, 0, out, err) != NOCK_OK)
        return NULL;
    return array_allocate_buffer(ctx, *out, BUFFER_VALUES, length * 4, err);
}

static nock_status add_pairs(distinct_values *distinct, const aggregate_run *run, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = run->set->ctx;
    count_mode mode = mode_of(run->set->binding);
    nock_array *pair[2] = {0};
    /* Only rows that are all null come in longer runs, and one of them is enough. */
    nock_span values = nock_span_slice(run->columns, 0, min_int64(run->length, TASK_ROWS));

    uint32_t *owners = owners_new(ctx, values.length, &pair[0], err);
    TRY(owners ? NOCK_OK : NOCK_ERROR_MEMORY);
    for (int64_t row = 0; row < values.length; row++) {
        bool is_valid = run->null_count < run->length && bits_get(run->valid, row);
        bool is_taken = mode == COUNT_ALL || is_valid == (mode == COUNT_VALID);
        owners[row] = is_taken ? (uint32_t)group_of_row(run, row) : NO_GROUP;
    }
    TRY(array_from_span(ctx, &values, &pair[1], err));
    TRY(grouping_add(distinct->grouping, (nock_datum **)pair, values.length, err));
done:
    handles_release(pair, 2);
    return status;
}

static nock_status consume_distinct(const aggregate_run *run, nock_error *err)
{
    const nock_binding *binding = run->set->binding;
    CHECK(need_store(run->set, !run->ids && binding->function->variant == WANT_COUNT, err));
    distinct_values *distinct = run->set->store;
    distinct->has_null |= run->null_count > 0;
    if (!is_by_value(distinct))
        CHECK(add_pairs(distinct, run, err));
    else if (mode_of(binding) != COUNT_NULL)
        CHECK(add_values(distinct, *run->columns, err));
    run->set->distinct = grouping_count(distinct->grouping);
    return NOCK_OK;
}

/* The distinct pairs so far, and their owners as a borrowed list. Start as {0}. */
typedef struct pair_list {
    nock_chunked *columns[2];
    vector owners;
} pair_list;

static nock_status list_pairs(const distinct_values *distinct, bool wants_values, pair_list *out,
                              nock_error *err)
{
    CHECK(grouping_settle(distinct->grouping, err));
    for (int64_t i = 0; i <= wants_values; i++)
        CHECK(grouping_keys(distinct->grouping, i, &out->columns[i], err));
    nock_span owners = nock_array_span(out->columns[0]->chunks[0]);
    out->owners = (vector){(void *)owners.values, owners.length};
    return NOCK_OK;
}

static nock_status merge_pairs(distinct_values *distinct, const distinct_values *other,
                               const uint32_t *ids, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(distinct);
    pair_list pairs = {0};
    nock_array *renamed = NULL;

    TRY(list_pairs(other, true, &pairs, err));
    uint32_t *owners = owners_new(ctx, pairs.owners.count, &renamed, err);
    TRY(owners ? NOCK_OK : NOCK_ERROR_MEMORY);
    for (int64_t i = 0; i < pairs.owners.count; i++) {
        uint32_t owner = ((const uint32_t *)pairs.owners.items)[i];
        owners[i] = owner == NO_GROUP ? owner : (uint32_t)merged_group(ids, owner);
    }
    TRY(grouping_add(distinct->grouping,
                     (nock_datum *[]){&renamed->datum, &pairs.columns[1]->datum},
                     pairs.owners.count, err));
done:
    nock_array_release(renamed);
    handles_release(pairs.columns, 2);
    return status;
}

static nock_status merge_distinct(state_set *set, const state_set *later, const uint32_t *ids,
                                  nock_error *err)
{
    const distinct_values *other = later->store;
    if (!other || later == set)
        return NOCK_OK;
    CHECK(need_store(set, is_by_value(other), err));
    distinct_values *distinct = set->store;
    distinct->has_null |= other->has_null;
    if (is_by_value(other))
        return nock_grouping_merge(distinct->grouping, other->grouping, err);
    return merge_pairs(distinct, other, ids, err);
}

static nock_status fill_counts(const state_set *set, row_range groups, int64_t *counts,
                               nock_error *err)
{
    const distinct_values *distinct = set->store;
    count_mode mode = mode_of(set->binding);
    pair_list pairs = {0};
    memset(counts, 0, groups.length * sizeof *counts);
    if (!distinct)
        return NOCK_OK;
    if (is_by_value(distinct)) {
        CHECK(grouping_settle(distinct->grouping, err));
        *counts = mode == COUNT_NULL ? distinct->has_null
                                     : grouping_count(distinct->grouping) -
                                           (mode == COUNT_VALID && distinct->has_null);
        return NOCK_OK;
    }
    nock_status status = list_pairs(distinct, false, &pairs, err);
    count_owned(&pairs.owners, groups, counts);
    handles_release(pairs.columns, 2);
    return status;
}

static nock_status finish_counts(const state_set *set, row_range groups, nock_array **out,
                                 nock_error *err)
{
    CHECK(array_new(set->ctx, set->binding->type, groups.length, 0, out, err));
    int64_t *counts = array_allocate_buffer(set->ctx, *out, BUFFER_VALUES, groups.length * 8, err);
    nock_status status = counts ? fill_counts(set, groups, counts, err) : NOCK_ERROR_MEMORY;
    if (status != NOCK_OK)
        nock_array_release(MOVE(*out));
    return status;
}

static nock_status finish_lists(const state_set *set, row_range groups, nock_array **out,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    pair_list pairs = {0};
    kept_values borrowed = {0};
    if (set->store) {
        TRY(list_pairs(set->store, true, &pairs, err));
        borrowed.chunks = (vector){pairs.columns[1]->chunks, pairs.columns[1]->count};
        borrowed.length = pairs.owners.count;
        borrowed.notes = pairs.owners;
    }
    TRY(lists_of_groups(set, groups, &borrowed, seen_type(set->binding), out, err));
done:
    handles_release(pairs.columns, 2);
    return status;
}

static nock_status bind_distinct(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const aggregate_kernel counts = {
        sizeof(tally),           consume_distinct,      .merge_sets = merge_distinct,
        .finish = finish_counts, .is_sequential = true, .keeps_encoding = true};
    static const aggregate_kernel lists = {sizeof(tally), consume_distinct,
                                           .merge_sets = merge_distinct, .finish = finish_lists,
                                           .is_sequential = true};
    const nock_type *given = binding->argument_types[0];
    const nock_type *flat = binding->flat_types[0];
    if (binding->function->variant == WANT_COUNT) {
        binding->aggregate = &counts;
        binding->type = nock_type_simple(NOCK_TYPE_INT64);
        return NOCK_OK;
    }
    bool keeps_dictionary = given->layout == NOCK_LAYOUT_DICTIONARY && type_child(given, 0) == flat;
    binding->aggregate = &lists;
    return bind_list_of(ctx, binding, keeps_dictionary ? given : flat, err);
}

static const function_definition functions[] = {
    AGGREGATE_PAIR("count_distinct", 1, count_option_list, bind_distinct, WANT_COUNT,
                   "The number of distinct values"),
    GROUPED_AGGREGATE("distinct", 1, count_option_list, bind_distinct, WANT_LIST,
                      "A list of the distinct values in order of first appearance"),
};

const entry_table distinct_functions = ENTRY_TABLE(functions);
