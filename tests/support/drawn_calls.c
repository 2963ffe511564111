/* Drawing calls from the registry. */
#include "support/drawn_calls.h"

#include <stdlib.h>

#include <nock/compare.h>
#include <nock/grouping.h>

#include "base/pool.h"
#include "base/vector.h"
#include "compute/aggregate.h"
#include "core/datum.h"
#include "support/drawn_options.h"
#include "support/generator.h"
#include "support/literals.h"

#define ROWS 6
#define LONG_ROWS (2 * TASK_ROWS + 300)

/* Values that strict functions take: indices, divisors, the domains of acosh and atanh, dates. */
static const char *const literals[][2] = {
    {"int8", "0, 0, null, 0, 0, 0"},
    {"int64", "1, 2, null, 1, 3, 5"},
    {"uint32", "0, 1, 2, 3, 4, 5"},
    {"double", "1.5, 2, null, 1.5, 30, 7"},
    {"float", "0.5, 0.25, null, 0.5, 0.125, 0.75"},
    {"decimal128(9, 2)", "1.25, 3, null, 1.25, 7, 2"},
    {"bool", "true, false, null, true, true, false"},
    {"string", "a, banana split with almonds, null, É a, a, ɐɐɐɐɐɐɐɐ"},
    {"string", "2024-05-06, 2024-05-07, null, 2024-05-06, 1999-01-01, 2000-02-29"},
    {"binary", "61, 62, 63, 64, 65, 66"},
    {"timestamp[ms]", "2024-05-06, 2024-05-07, null, 2024-05-06, 1999-01-01, 2000-02-29"},
    {"timestamp[s, tz=Europe/Paris]", "2024-05-06 07:08Z, null, null, null, null, null"},
    {"list<string>", "[a, b], [c], null, [a], [d, null], [e]"},
    {"struct<a: bool>", "{true}, {false}, {null}, {true}, {true}, {false}"},
    {"map<string, int64>", "[{a, 1}], [], null, [{a, 1}, {a, 2}], [{b, 3}], []"},
};

static const listed_value listed_values[] = {
    {"characters", "a"},
    {"format", "%F"},
    {"indices", "a"},
    {"k", "3"},
    {"key_names", "a"},
    {"length", "5"},
    {"lower_limit", "0.2"},
    {"pattern", "a"},
    {"pattern", "(?P<x>a)"},
    {"pivot", "2"},
    {"query_key", "a"},
    {"replacement", "a long text in the place of one letter"},
    {"replacements", "a long text in the place of one letter"},
    {"sort_keys", "descending"},
    {"start", "1"},
    {"stop", "2"},
    {"timezone", "Asia/Tokyo"},
    {"upper_limit", "0.8"},
    {"value", "a"},
    {"value", "1"},
    {"value_set", "a"},
    {"value_set", "1"},
    {"width", "40"},
    {NULL},
};

static nock_options *nans_equal;

static bool is_grouped(const drawn_call *call)
{
    return nock_function_get_kind(call->function) == NOCK_FUNCTION_GROUPED;
}

nock_status bind_drawn_call(nock_context *ctx, const drawn_call *call, nock_binding **out,
                            nock_error *err)
{
    const char *name = nock_entry_name(call->function);
    nock_type *types[MOST_DRAWN];
    for (int64_t i = 0; i < call->count; i++)
        types[i] = nock_datum_type(call->arguments[i]);
    if (is_grouped(call))
        return nock_grouping_bind(ctx, name, types, call->count - 1, call->options, out, err);
    return nock_function_bind(ctx, name, types, call->count, call->options, out, err);
}

/* The rows are taken twice and merged, but once by a pivot, which refuses a second value. */
static nock_status group(nock_context *ctx, const drawn_call *call, nock_binding *binding,
                         nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_datum *columns[MOST_DRAWN] = {call->arguments[call->count - 1]};
    nock_type *key = nock_datum_type(columns[0]);
    nock_grouping *parts[2] = {0};

    for (int64_t i = 1; i < call->count; i++)
        columns[i] = call->arguments[i - 1];
    for (int64_t i = 0; i < COUNT_OF(parts); i++) {
        TRY(nock_grouping_create(ctx, &key, 1, &binding, 1, &parts[i], err));
        if (i > 0 || call->count < 3)
            TRY(nock_grouping_consume(parts[i], columns, nock_datum_length(columns[0]), err));
    }
    TRY(nock_grouping_merge(parts[0], parts[1], err));
    TRY(nock_grouping_finish(parts[0], (const char *[]){"key", "value"}, (nock_table **)out, err));
done:
    nock_grouping_release(parts[0]);
    nock_grouping_release(parts[1]);
    return status;
}

/* An aggregate's rows reach its result through a merge. */
static nock_status merge(nock_context *ctx, const drawn_call *call, const nock_binding *binding,
                         nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_aggregate *parts[2] = {0};

    for (int64_t i = 0; i < COUNT_OF(parts); i++)
        TRY(nock_aggregate_create(ctx, binding, &parts[i], err));
    TRY(nock_aggregate_consume(parts[1], call->arguments[0], err));
    TRY(nock_aggregate_merge(parts[0], parts[1], err));
    TRY(nock_aggregate_finish(parts[0], (nock_scalar **)out, err));
done:
    nock_aggregate_release(parts[0]);
    nock_aggregate_release(parts[1]);
    return status;
}

static nock_status run_call(nock_context *ctx, const drawn_call *call, const nock_binding *binding,
                            nock_datum **out, nock_error *err)
{
    if (is_grouped(call))
        return group(ctx, call, (nock_binding *)binding, out, err);
    if (nock_function_get_kind(call->function) == NOCK_FUNCTION_AGGREGATE && call->count == 1 &&
        !binding->aggregate->gives_array)
        return merge(ctx, call, binding, out, err);
    return nock_binding_call(ctx, binding, call->arguments, out, err);
}

nock_status check_drawn_call(nock_context *ctx, const drawn_call *call, const nock_binding *binding,
                             nock_error *err)
{
    nock_datum *result = NULL;
    nock_status status = run_call(ctx, call, binding, &result, err);
    bool is_equal = true;

    assert_int_equal(result != NULL, status == NOCK_OK);
    if (result && strcmp(nock_entry_name(call->function), "random") != 0)
        OK(nock_datum_equals(NULL, result, call->expected, nans_equal, &is_equal, &test_error));
    assert_true(is_equal);
    nock_datum_release(result);
    return status;
}

/* Each source of values in each of its forms. The literals come first. */
static nock_chunked *(*columns)[FORM_COUNT];
static int64_t source_count;

static void make_columns(void)
{
    source_count = COUNT_OF(literals) + 2 * catalogue_count();
    columns = calloc(source_count, sizeof *columns);
    for (int64_t i = 0; i < source_count; i++) {
        column_spec spec = {NULL, ROWS, i, NULLS_SOME, true};
        nock_type *type;
        if (i < COUNT_OF(literals)) {
            OK(nock_type_parse(NULL, literals[i][0], (int64_t)strlen(literals[i][0]), &type,
                               &test_error));
            spec.given = chunked_of(type, literals[i][1]);
        } else {
            type = type_in_container(catalogue_type(i / 2 % catalogue_count()),
                                     i % 2 ? IN_NOTHING : 1 + i / 2 % (CONTAINER_COUNT - 1));
        }
        spec.type = keep(type);
        for (layout_form form = 0; form < FORM_COUNT; form++)
            columns[i][form] = keep(generate_column(spec, form));
    }
}

static int64_t draw_source(uint64_t *seed)
{
    return random_below(seed, random_below(seed, 2) ? source_count : COUNT_OF(literals));
}

static nock_datum *draw_argument(uint64_t *seed, int64_t source)
{
    nock_chunked *column;
    nock_scalar *scalar;
    while (!(column = columns[source][random_below(seed, FORM_COUNT)]))
        continue;
    if (random_below(seed, 8))
        return nock_datum_retain(&column->datum);
    OK(nock_scalar_from_array(NULL, columns[source][FORM_PLAIN]->chunks[0], 0, &scalar,
                              &test_error));
    return nock_scalar_datum(scalar);
}

static drawn_call draw_call(uint64_t *seed, const nock_entry *function, char settings[256])
{
    drawn_call call = {function, .count = nock_function_arity(function)};
    int64_t source = draw_source(seed);

    call.count += nock_function_is_variadic(function) && random_below(seed, 4);
    assert_in_range(call.count, 0, MOST_DRAWN);
    for (int64_t i = 0; i < call.count; i++) {
        call.arguments[i] = draw_argument(seed, source);
        source = random_below(seed, 2) ? source : draw_source(seed);
    }
    call.options = draw_options(seed, function, nock_entry_option, listed_values, settings);
    if (strcmp(nock_entry_name(function), "cast") == 0)
        OK(nock_options_set_type(call.options, "target_type",
                                 nock_datum_type(&columns[source][FORM_PLAIN]->datum),
                                 &test_error));
    return call;
}

/* Its own rows again and again, so that the function still takes them. */
static void lengthen(drawn_call *call)
{
    static nock_datum *indices;
    if (!indices) {
        nock_builder *builder = builder_of(SIMPLE(INT8));
        uint64_t seed = 1;
        for (int64_t i = 0; i < LONG_ROWS; i++)
            OK(nock_builder_append_int64(builder, random_below(&seed, ROWS), &test_error));
        indices = nock_array_datum(finished(builder));
    }
    for (int64_t i = 0; i < call->count; i++) {
        nock_datum *arguments[] = {call->arguments[i], indices};
        if (nock_function_call(NULL, "take", arguments, 2, NULL, &call->arguments[i], NULL) ==
            NOCK_OK)
            nock_datum_release(arguments[0]);
        else
            call->arguments[i] = arguments[0];
    }
}

/* Whether the function takes the call. */
static bool offer(drawn_call *call, const char *settings, void (*visit)(drawn_call *call))
{
    char storage[1024];
    text name = text_fixed(storage, sizeof storage);
    nock_binding *binding;

    if (bind_drawn_call(NULL, call, &binding, NULL) != NOCK_OK)
        return false;
    nock_status status = run_call(NULL, call, binding, &call->expected, NULL);
    nock_binding_release(binding);
    if (status != NOCK_OK)
        return false;

    text_printf(&name, "%s%s", nock_entry_name(call->function), settings);
    for (int64_t i = 0; i < call->count; i++)
        text_printf(&name, "; %s", text_of_type(call->arguments[i]->type));
    note_case(storage);
    visit(call);
    note_case(NULL);
    nock_datum_release(MOVE(call->expected));
    return true;
}

static void visit_function(const nock_entry *function, uint64_t seed, int64_t count,
                           bool adds_long_call, void (*visit)(drawn_call *call))
{
    int64_t taken = 0;
    for (int64_t tries = 0; taken < count && (tries < 50 * count || !taken); tries++) {
        char settings[256];
        if (tries == 100000)
            fail_msg("%s took no call: add to the literals or the options' values",
                     nock_entry_name(function));
        drawn_call call = draw_call(&seed, function, settings);
        if (offer(&call, settings, visit) && ++taken == 1 && adds_long_call) {
            lengthen(&call);
            offer(&call, settings, visit);
        }
        handles_release((void **)call.arguments, call.count);
        nock_options_release(call.options);
    }
}

void visit_calls(int64_t count, int64_t long_every, void (*visit)(drawn_call *call))
{
    const nock_entry *function;

    OK(nock_options_create(NULL, &nans_equal, &test_error));
    OK(nock_options_set_bool(keep(nans_equal), "nans_equal", true, &test_error));
    make_columns();
    for (int64_t i = 0; (function = nock_registry_entry(NOCK_ENTRY_FUNCTION, i)); i++) {
        /* It has a kernel for each pair of types. */
        bool is_cast = strcmp(nock_entry_name(function), "cast") == 0;
        visit_function(function, i, is_cast ? 40 * count : count, i % long_every == 0, visit);
    }
    free(columns);
}
