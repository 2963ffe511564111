/* Calls of the commonest functions on 100 rows, through the public headers alone: for the benchmark
 * that times them, and the test that they start no thread. Any failure ends the program. */
#ifndef NOCK_TESTS_SUPPORT_SMALL_CALLS_H
#define NOCK_TESTS_SUPPORT_SMALL_CALLS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nock/nock.h>

#define SMALL_ROWS 100

typedef struct small_row {
    const char *name;
    const char *function; /* or "validate" or "concatenate", which are not bound */
    /* A letter for each. Columns with nulls: Integers, Floats, Words, Digits, Times, Zoned times.
     * With none: a Mask, Places. The scalar: 0. */
    const char *arguments;
    const char *options[4]; /* names and values */
    nock_type_id target;
} small_row;

static const small_row small_rows[] = {
    {"sum", "sum", "I"},
    {"sum of floats", "sum", "F"},
    {"min", "min", "I"},
    {"compare", "greater", "I0"},
    {"filter numbers", "filter", "IM"},
    {"filter strings", "filter", "WM"},
    {"validate UTF-8", "validate", "W"},
    {"checked add", "add_checked", "II"},
    {"if_else", "if_else", "MII"},
    {"fill_null", "fill_null", "I0"},
    {"take numbers", "take", "IP"},
    {"take strings", "take", "WP"},
#ifdef NOCK_WITH_UNICODE
    {"upper", "utf8_upper", "W"},
#endif
    {"length", "utf8_length", "W"},
    {"contains", "match_substring", "W", {"pattern", "in"}},
#ifdef NOCK_WITH_REGEX
    {"regex", "match_substring_regex", "W", {"pattern", "[ae]+r"}},
#endif
    {"replace", "replace_substring", "W", {"pattern", "in", "replacement", "out"}},
    {"zero fill", "utf8_zero_fill", "D", {"width", "8"}},
    {"concatenate", "concatenate", "WW"},
    {"text to integer", "cast", "D", .target = NOCK_TYPE_INT64},
    {"integer to text", "cast", "I", .target = NOCK_TYPE_STRING},
    {"year", "year", "T"},
    {"hour in a zone", "hour", "Z"},
    {"dictionary encode", "dictionary_encode", "W"},
    {"count distinct", "count_distinct", "I"},
    {"sort integers", "sort_indices", "I"},
    {"sort strings", "sort_indices", "W"},
    {NULL},
};

typedef struct small_call {
    nock_context *ctx;
    const small_row *row;
    int64_t count;
    nock_datum *arguments[3];
    nock_options *options;
    nock_binding *binding;
} small_call;

static nock_error small_error;

static inline void small_check(nock_status status)
{
    if (status != NOCK_OK) {
        fprintf(stderr, "%s\n", small_error.message);
        abort();
    }
}

static inline nock_type *small_type(nock_context *ctx, char letter)
{
    nock_type *type = nock_type_simple(letter == 'F'          ? NOCK_TYPE_FLOAT64
                                       : letter == 'M'        ? NOCK_TYPE_BOOL
                                       : strchr("WD", letter) ? NOCK_TYPE_STRING
                                                              : NOCK_TYPE_INT64);
    if (strchr("TZ", letter))
        small_check(nock_type_timestamp(
            ctx, NOCK_UNIT_MICRO, letter == 'Z' ? "America/New_York" : NULL, &type, &small_error));
    return type;
}

static inline nock_status small_append(nock_builder *builder, char letter, int64_t row)
{
    static const char *const words[] = {"rain",    "a longer line", "Berlin", "tea",
                                        "café",    "number nine",   "window", "of",
                                        "harbour", "Paris",         "ink"};
    int64_t number = row * 7919 % 10007;
    char digits[24];
    if (row % 10 == 3 && !strchr("MP", letter))
        return nock_builder_append_null(builder, &small_error);
    snprintf(digits, sizeof digits, "%d", (int)number);
    const char *text = letter == 'W' ? words[number % 11] : digits;
    if (strchr("WD", letter))
        return nock_builder_append_bytes(builder, text, (int64_t)strlen(text), &small_error);
    if (letter == 'M')
        return nock_builder_append_many(builder, &(bool){number % 2}, NULL, 1, &small_error);
    if (letter == 'F')
        return nock_builder_append_many(builder, &(double){(double)number / 8}, NULL, 1,
                                        &small_error);
    if (strchr("TZ", letter))
        number = (1700000000 + number * 9000) * 1000000;
    number = letter == 'P' ? number % SMALL_ROWS : number;
    return nock_builder_append_many(builder, &number, NULL, 1, &small_error);
}

static inline nock_datum *small_argument(nock_context *ctx, char letter)
{
    nock_scalar *scalar;
    nock_builder *builder;
    nock_array *array;
    if (letter == '0') {
        small_check(nock_scalar_from_int64(ctx, 0, &scalar, &small_error));
        return nock_scalar_datum(scalar);
    }
    nock_type *type = small_type(ctx, letter);
    small_check(nock_builder_create(ctx, type, &builder, &small_error));
    for (int64_t row = 0; row < SMALL_ROWS; row++)
        small_check(small_append(builder, letter, row));
    small_check(nock_builder_finish(builder, &array, &small_error));
    nock_builder_release(builder);
    nock_type_release(type);
    return nock_array_datum(array);
}

static inline small_call small_call_of(nock_context *ctx, const small_row *row)
{
    small_call call = {ctx, row};
    nock_type *types[3];
    for (; row->arguments[call.count]; call.count++) {
        call.arguments[call.count] = small_argument(ctx, row->arguments[call.count]);
        types[call.count] = nock_datum_type(call.arguments[call.count]);
    }
    if (row->options[0] || row->target)
        small_check(nock_options_create(ctx, &call.options, &small_error));
    for (int i = 0; i < 4 && row->options[i]; i += 2)
        small_check(nock_options_set_string(call.options, row->options[i], row->options[i + 1],
                                            &small_error));
    if (row->target)
        small_check(nock_options_set_type(call.options, "target_type",
                                          nock_type_simple(row->target), &small_error));
    if (strcmp(row->function, "validate") != 0 && strcmp(row->function, "concatenate") != 0)
        small_check(nock_function_bind(ctx, row->function, types, call.count, call.options,
                                       &call.binding, &small_error));
    return call;
}

static inline void small_call_run(const small_call *call, bool is_bound)
{
    nock_datum *result = NULL;
    if (call->binding && is_bound) {
        small_check(
            nock_binding_call(call->ctx, call->binding, call->arguments, &result, &small_error));
    } else if (call->binding) {
        small_check(nock_function_call(call->ctx, call->row->function, call->arguments, call->count,
                                       call->options, &result, &small_error));
    } else if (call->count == 1) {
        small_check(
            nock_datum_validate(call->ctx, call->arguments[0], NOCK_VALIDATE_FULL, &small_error));
    } else {
        nock_array *parts[] = {nock_datum_array(call->arguments[0]),
                               nock_datum_array(call->arguments[1])};
        nock_array *joined;
        small_check(nock_array_concatenate(call->ctx, parts, 2, &joined, &small_error));
        result = nock_array_datum(joined);
    }
    nock_datum_release(result);
}

static inline void small_call_clear(small_call *call)
{
    nock_binding_release(call->binding);
    nock_options_release(call->options);
    for (int64_t i = 0; i < call->count; i++)
        nock_datum_release(call->arguments[i]);
}

#endif
