/* Every function of the registry, with each of its allocations failing in turn. Arguments and
 * options are drawn until the function takes them, so a new function is covered as it is. */
#include <stdlib.h>

#include <nock/grouping.h>

#include "base/pool.h"
#include "base/vector.h"
#include "core/datum.h"
#include "support/drawn_options.h"
#include "support/generator.h"
#include "support/literals.h"

#define ROWS 6
#define LONG_ROWS (TASK_ROWS + 300)
#define MOST_ARGUMENTS 3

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

static const option_value option_values[] = {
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

typedef struct drawn_call {
    const nock_entry *function;
    nock_datum *arguments[MOST_ARGUMENTS];
    int64_t count;
    nock_options *options;
    nock_datum *expected;
} drawn_call;

/* The last argument is the key. The rows are taken twice, and merged. */
static nock_status group(nock_context *ctx, const drawn_call *call, nock_datum **out,
                         nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_datum *columns[MOST_ARGUMENTS] = {call->arguments[call->count - 1]};
    nock_type *types[MOST_ARGUMENTS] = {nock_datum_type(columns[0])};
    nock_binding *binding = NULL;
    nock_grouping *parts[2] = {0};

    for (int64_t i = 1; i < call->count; i++) {
        columns[i] = call->arguments[i - 1];
        types[i] = nock_datum_type(columns[i]);
    }
    TRY(nock_grouping_bind(ctx, nock_entry_name(call->function), types + 1, call->count - 1,
                           call->options, &binding, err));
    for (int64_t i = 0; i < COUNT_OF(parts); i++) {
        TRY(nock_grouping_create(ctx, types, 1, &binding, 1, &parts[i], err));
        TRY(nock_grouping_consume(parts[i], columns, nock_datum_length(columns[0]), err));
    }
    /* A pivot refuses a second value. */
    if (call->count < 3)
        TRY(nock_grouping_merge(parts[0], parts[1], err));
    TRY(nock_grouping_finish(parts[0], (const char *[]){"key", "value"}, (nock_table **)out, err));
done:
    nock_grouping_release(parts[0]);
    nock_grouping_release(parts[1]);
    nock_binding_release(binding);
    return status;
}

static nock_status run_call(nock_context *ctx, const drawn_call *call, nock_datum **out,
                            nock_error *err)
{
    if (nock_function_get_kind(call->function) == NOCK_FUNCTION_GROUPED)
        return group(ctx, call, out, err);
    return nock_function_call(ctx, nock_entry_name(call->function), call->arguments, call->count,
                              call->options, out, err);
}

static nock_status run_and_compare(nock_context *ctx, void *state, nock_error *err)
{
    const drawn_call *call = state;
    nock_datum *result = NULL;
    nock_status status = run_call(ctx, call, &result, err);

    assert_int_equal(result != NULL, status == NOCK_OK);
    if (result && strcmp(nock_entry_name(call->function), "random") != 0)
        ASSERT_SAME_VALUES(result, call->expected);
    nock_datum_release(result);
    return status;
}

/* Each source of values in each of its forms. The literals come first. */
static nock_chunked *(*columns)[FORM_COUNT];
static int64_t source_count;

static int make_columns(void **cmocka_state)
{
    (void)cmocka_state;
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
    return 0;
}

static int free_columns(void **cmocka_state)
{
    free(columns);
    return release_kept(cmocka_state);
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
    assert_in_range(call.count, 0, MOST_ARGUMENTS);
    for (int64_t i = 0; i < call.count; i++) {
        call.arguments[i] = draw_argument(seed, source);
        source = random_below(seed, 2) ? source : draw_source(seed);
    }
    call.options = draw_options(seed, function, nock_entry_option, option_values, settings);
    if (strcmp(nock_entry_name(function), "cast") == 0)
        OK(nock_options_set_type(call.options, "target_type",
                                 nock_datum_type(&columns[source][FORM_PLAIN]->datum),
                                 &test_error));
    return call;
}

/* Other values of the same types, in more than one block. Run ends may be too narrow for that. */
static void lengthen(drawn_call *call)
{
    for (int64_t i = 0; i < call->count; i++) {
        nock_datum *old = call->arguments[i];
        if (nock_datum_scalar(old) || strstr(text_of_type(old->type), "run_end"))
            continue;
        column_spec spec = {old->type, LONG_ROWS, i, NULLS_SOME, true};
        call->arguments[i] = nock_chunked_datum(generate_column(spec, FORM_PLAIN));
        nock_datum_release(old);
    }
}

/* Whether the function takes the call. */
static bool sweep_call(drawn_call *call, const char *settings)
{
    char storage[1024];
    text name = text_fixed(storage, sizeof storage);
    if (run_call(NULL, call, &call->expected, NULL) != NOCK_OK)
        return false;

    text_printf(&name, "%s%s", nock_entry_name(call->function), settings);
    for (int64_t i = 0; i < call->count; i++)
        text_printf(&name, "; %s", text_of_type(call->arguments[i]->type));
    note_case(storage);
    sweep_allocations(run_and_compare, call);
    note_case(NULL);
    nock_datum_release(MOVE(call->expected));
    return true;
}

static void sweep_function(const nock_entry *function, uint64_t seed, int64_t wanted,
                           bool adds_long_call)
{
    int64_t swept = 0;
    for (int64_t tries = 0; swept < wanted && (tries < 50 * wanted || !swept); tries++) {
        char settings[256];
        if (tries == 100000)
            fail_msg("%s took no call: add to the literals or the options' values",
                     nock_entry_name(function));
        drawn_call call = draw_call(&seed, function, settings);
        if (sweep_call(&call, settings) && ++swept == 1 && adds_long_call) {
            lengthen(&call);
            sweep_call(&call, settings);
        }
        handles_release((void **)call.arguments, call.count);
        nock_options_release(call.options);
    }
}

TEST(every_function_survives_each_failed_allocation)
{
    const nock_entry *function;
    int64_t wanted = test_is_full() ? 300 : 12;

    for (int64_t i = 0; (function = nock_registry_entry(NOCK_ENTRY_FUNCTION, i)); i++) {
        /* It has a kernel for each pair of types. */
        bool is_cast = strcmp(nock_entry_name(function), "cast") == 0;
        sweep_function(function, i, is_cast ? 40 * wanted : wanted, test_is_full() || i % 40 == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, make_columns, free_columns);
}
