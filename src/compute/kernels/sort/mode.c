/* mode: the commonest values, as the top of value_counts. */
#include "compute/flatten.h"
#include "compute/functions.h"
#include "compute/kernels/sort/call.h"
#include "compute/kernels/sort/histogram.h"
#include "compute/kernels/sort/sorter.h"

typedef struct mode_options {
    int64_t n;
    bool skip_nulls;
    int64_t min_count;
} mode_options;

static const nock_option mode_option_list[] = {
    {"n", NOCK_OPTION_INT64, offsetof(mode_options, n), "1", "How many values to give at most",
     .min = 1, .max = INT64_MAX},
    {"skip_nulls", NOCK_OPTION_BOOL, offsetof(mode_options, skip_nulls), "true",
     "Whether to pass over nulls; if not, one makes the result empty"},
    {"min_count", NOCK_OPTION_INT64, offsetof(mode_options, min_count), "0",
     "With fewer values than this, nulls aside, the result is empty", .max = INT64_MAX},
    {0},
};

/* `counted` has distinct values, of which one may be null, and their counts. */
static nock_status take_commonest(nock_context *ctx, const nock_binding *binding,
                                  const nock_array *counted, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_span all = nock_array_span(counted);
    nock_span values = nock_span_child(&all, 0);
    nock_array *columns[2] = {0};
    nock_array *sorted = NULL;
    nock_array *result = NULL;
    key_list keys = {0};
    row_range wanted = {0, min_int64(((const mode_options *)binding->options)->n,
                                     all.length - span_null_count(&values))};

    for (int i = 1; i >= 0; i--) {
        nock_span child = nock_span_child(&all, i);
        TRY(array_from_span(ctx, &child, &columns[i], err));
        TRY(keys_add(ctx, &keys, &columns[i]->datum, NULL, 0, (key_order){.descending = i}, err));
    }
    /* The count of the null goes last with it. */
    ((sort_key *)keys.keys.items)[0].valid = span_validity(&values);
    TRY(sort_rows(ctx, &keys, all.length, (sort_wants){&wanted, 1}, &sorted, err));
    TRY(array_new(ctx, binding->type, wanted.length, 0, &result, err));
    for (int i = 0; i < 2; i++)
        TRY(take_rows(ctx, columns[i], values_of(sorted), wanted.length, &result->children[i],
                      err));
    *out = MOVE(result);
done:
    keys_clear(&keys);
    handles_release((void *[]){columns[0], columns[1], sorted, result}, 4);
    return status;
}

/* As value_counts, in any order. */
static nock_status count_values(nock_context *ctx, const nock_binding *binding,
                                const nock_datum *column, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *columns[2];
    nock_array *flat = NULL;
    CHECK(count_close_integers(ctx, column, &columns[0], &columns[1], err));
    if (columns[0]) {
        TRY(array_new(ctx, binding->type, columns[0]->datum.length, 0, (nock_array **)out, err));
        for (int i = 0; i < 2; i++)
            nock_datum_array(*out)->children[i] = MOVE(columns[i]);
    } else {
        TRY(column_flatten(ctx, column, &flat, err));
        TRY(nock_function_call(ctx, "value_counts", (nock_datum **)&flat, 1, NULL, out, err));
    }
done:
    handles_release((void *[]){columns[0], columns[1], flat}, 3);
    return status;
}

static nock_status run_mode(nock_context *ctx, const nock_binding *binding,
                            nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const mode_options *options = (const mode_options *)binding->options;
    nock_datum *counted = NULL;

    TRY(expect_column(binding, arguments[0], err));
    int64_t nulls = column_null_count(arguments[0]);
    if ((nulls > 0 && !options->skip_nulls) ||
        arguments[0]->length - nulls < max_int64(options->min_count, 1)) {
        TRY(nock_array_nulls(ctx, binding->type, 0, (nock_array **)out, err));
        goto done;
    }
    TRY(count_values(ctx, binding, arguments[0], &counted, err));
    TRY(take_commonest(ctx, binding, datum_chunk(counted, 0), (nock_array **)out, err));
done:
    nock_datum_release(counted);
    return status;
}

static nock_status bind_mode(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_field *fields[2] = {0};
    if (binding->flat_types[0]->layout > NOCK_LAYOUT_VIEW)
        return binding_refuse(binding, "flat values", err);
    binding->vector = run_mode;
    TRY(nock_field_create(ctx, "mode", binding->flat_types[0], true, NULL, &fields[0], err));
    TRY(nock_field_create(ctx, "count", nock_type_simple(NOCK_TYPE_INT64), true, NULL, &fields[1],
                          err));
    TRY(nock_type_struct(ctx, fields, 2, &binding->type, err));
done:
    handles_release(fields, 2);
    return status;
}

static const function_definition functions[] = {
    {{"mode", "The commonest values and their counts; of equally common ones the least comes first",
      mode_option_list},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_mode},
};

const entry_table mode_functions = ENTRY_TABLE(functions);
