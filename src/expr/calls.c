/* Calls: finding the function behind a name, and telling its arguments from its options. */
#include <stdio.h>

#include "base/suggest.h"
#include "expr/binder.h"

/* The forms that are more than one call of a function, with how many operands each takes. */
static const struct form {
    const char *name;
    bind_rule bind;
    int64_t least;
    int64_t most;
} forms[] = {
    {"if", bind_case, 3, 3},
    {"if_else", bind_if_else, 3, 3},
    {"coalesce", bind_coalesce, 1, INT64_MAX},
    {"ifnull", bind_coalesce, 2, 2},
    {"fill_null", bind_coalesce, 2, 2},
    {"nullif", bind_nullif, 2, 2},
    {"concat", bind_concatenation, 1, INT64_MAX},
    {"substr", bind_substring, 2, 3},
    {"substring", bind_substring, 2, 3},
    {"date_trunc", bind_date_trunc, 2, 2},
};

/* SQL's name for a function, perhaps with the value of one option. */
static const struct alias {
    const char *name;
    const char *function;
    const char *option;
    const char *value;
    const char *with_more; /* the function if there is a second operand */
} aliases[] = {
    {"upper", "utf8_upper"},
    {"lower", "utf8_lower"},
    {"length", "utf8_length"},
    {"len", "utf8_length"},
    {"char_length", "utf8_length"},
    {"octet_length", "binary_length"},
    {"trim", "utf8_trim_whitespace", .with_more = "utf8_trim"},
    {"ltrim", "utf8_ltrim_whitespace", .with_more = "utf8_ltrim"},
    {"rtrim", "utf8_rtrim_whitespace", .with_more = "utf8_rtrim"},
    {"lpad", "utf8_lpad"},
    {"rpad", "utf8_rpad"},
    {"left", "utf8_slice_codeunits", "start", "0"},
    {"reverse", "utf8_reverse"},
    {"repeat", "binary_repeat"},
    {"replace", "replace_substring"},
    {"contains", "match_substring"},
    {"split", "split_pattern"},
    {"regexp_matches", "match_substring_regex"},
    {"regexp_replace", "replace_substring_regex", "max_replacements", "1"},
    {"pow", "power"},
    {"mod", "remainder"},
    {"ceiling", "ceil"},
    {"log", "log10"},
    {"isnan", "is_nan"},
    {"isinf", "is_inf"},
    {"isfinite", "is_finite"},
    {"greatest", "max_element_wise"},
    {"least", "min_element_wise"},
    {"dayofweek", "day_of_week", "week_start", "7"},
    {"dow", "day_of_week", "week_start", "7"},
    {"dayofyear", "day_of_year"},
    {"doy", "day_of_year"},
    {"avg", "mean"},
    {"stddev_samp", "stddev", "ddof", "1"},
    {"stddev_pop", "stddev"},
    {"var_samp", "variance", "ddof", "1"},
    {"var_pop", "variance"},
    {"bool_and", "all"},
    {"bool_or", "any"},
    {"any_value", "first"},
    {"array_agg", "hash_list"},
};

typedef struct callee {
    const nock_entry *entry; /* NULL if the name is unknown */
    const struct alias *alias;
} callee;

static const nock_entry *look_up(const char *prefix, const char *name, const char *suffix)
{
    char whole[2 * QUOTED_MAX];
    int size = snprintf(whole, sizeof whole, "%s%s%s", prefix, name, suffix);
    return size < (int)sizeof whole ? registry_lookup(NOCK_ENTRY_FUNCTION, whole) : NULL;
}

/* A function that has a checked twin stands for that, so that no expression wraps. */
static const nock_entry *find_function(const char *name)
{
    const nock_entry *entry = look_up("", name, "_checked");
    entry = entry ? entry : registry_lookup(NOCK_ENTRY_FUNCTION, name);
    return entry ? entry : look_up("hash_", name, "");
}

static callee find_callee(const syntax *call)
{
    callee found = {find_function(call->text)};
    for (int64_t i = 0; i < COUNT_OF(aliases) && !found.entry; i++) {
        const struct alias *alias = &aliases[i];
        bool has_more = alias->with_more && syntax_count(call->operands) > 1;
        if (strcmp(alias->name, call->text) == 0)
            found = (callee){find_function(has_more ? alias->with_more : alias->function), alias};
    }
    return found;
}

static bool is_aggregate(const nock_entry *function)
{
    return nock_function_get_kind(function) >= NOCK_FUNCTION_AGGREGATE;
}

bool contains_aggregate(const syntax *node)
{
    const nock_entry *function = node->kind == SYNTAX_CALL ? find_callee(node).entry : NULL;
    bool found = function && is_aggregate(function);
    for (const syntax *part = node->operands; part && !found; part = part->next)
        found = contains_aggregate(part);
    return found;
}

static nock_status unknown_function(const syntax *call, nock_error *err)
{
    suggestion search = {.wanted = call->text};
    const nock_entry *entry = NULL;

    for (int64_t i = 0; (entry = nock_registry_entry(NOCK_ENTRY_FUNCTION, i)); i++)
        suggestion_consider(&search, entry->name);
    for (int64_t i = 0; i < COUNT_OF(forms); i++)
        suggestion_consider(&search, forms[i].name);
    for (int64_t i = 0; i < COUNT_OF(aliases); i++) {
        if (find_function(aliases[i].function))
            suggestion_consider(&search, aliases[i].name);
    }
    entry = look_up("approximate_", call->text, "");
    search.best = entry ? entry->name : search.best;
    return point_at(call->at, suggestion_error(&search, "function", err), err);
}

static nock_status wrong_count(const syntax *call, int64_t least, int64_t most, nock_error *err)
{
    int64_t count = syntax_count(call->operands);
    int64_t bound = count > most ? most : least;
    const char *limit = least == most ? "" : count > most ? "at most " : "at least ";
    return MISTAKE(call->whole, NOCK_ERROR_ARGUMENT,
                   "%s takes %s%" PRId64 " argument%s, not %" PRId64, call->text, limit, bound,
                   bound == 1 ? "" : "s", count);
}

/* In f(a = 1) the "=" could also compare. It names an option only once the function has all its
 * arguments or, if it takes any number of them, where it has an option of that name. */
static nock_status split_operands(const syntax *call, const nock_entry *function, int64_t *count,
                                  const syntax **options, nock_error *err)
{
    bool is_variadic = nock_function_is_variadic(function);
    int64_t arity =
        nock_function_arity(function) - (nock_function_get_kind(function) == NOCK_FUNCTION_GROUPED);
    const syntax *next = call->operands;

    for (*count = 0; next; next = next->next, ++*count) {
        if (*count >= arity &&
            (!is_variadic ||
             (names_option(next) && function_has_option(function, next->operands->text))))
            break;
    }
    *options = next;
    return *count < arity ? wrong_count(call, arity, is_variadic ? INT64_MAX : arity, err)
                          : NOCK_OK;
}

static nock_status make_options(const scope *in, callee target, const syntax *first,
                                const nock_type *subject, nock_options **out, nock_error *err)
{
    CHECK(held_options(in, out, err));
    if (target.alias && target.alias->option)
        CHECK(nock_options_set_string(*out, target.alias->option, target.alias->value, err));
    return bind_options(in, target.entry, first, subject, *out, err);
}

static bool is_named(const nock_entry *function, const char *name)
{
    return strcmp(function->name, name) == 0;
}

/* Of two arguments, text takes the type of a time: days_between('2013-01-01', day). */
static nock_status settle_arguments(const scope *in, const nock_entry *function, operand *arguments,
                                    int64_t count, nock_error *err)
{
    const nock_type *time = NULL;
    if (is_named(function, "max_element_wise") || is_named(function, "min_element_wise"))
        return settle_alike(in, arguments, count, err);
    for (int64_t i = 0; i < count && !nock_function_is_variadic(function); i++) {
        if (arguments[i].step != UNBOUND && is_instant(value_type(in, arguments[i].step)))
            time = value_type(in, arguments[i].step);
    }
    for (int64_t i = 0; i < count; i++) {
        if (arguments[i].step == UNBOUND)
            CHECK(bind_literal(in, arguments[i].node, time, &arguments[i].step, err));
    }
    return NOCK_OK;
}

static nock_status bind_elementwise(const scope *in, const syntax *call, callee target,
                                    int64_t count, const syntax *first_option, int64_t *step,
                                    nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = in->ctx;
    const nock_entry *function = target.entry;
    const syntax *node = call->operands;
    operand *arguments = NULL;
    int64_t *steps = NULL;
    nock_options *options = NULL;

    TRY(ALLOCATE(arguments, count));
    TRY(ALLOCATE(steps, count));
    for (int64_t i = 0; i < count; i++, node = node->next)
        TRY(bind_operand(in, node, &arguments[i], err));
    TRY(settle_arguments(in, function, arguments, count, err));
    for (int64_t i = 0; i < count; i++)
        steps[i] = arguments[i].step;

    bool seeks_values = is_named(function, "is_in") || is_named(function, "index_in");
    TRY(make_options(in, target, first_option, seeks_values ? value_type(in, steps[0]) : NULL,
                     &options, err));
    TRY(add_call(in, call->whole, function->name, steps, count, options, step, err));
done:
    memory_free(arguments);
    memory_free(steps);
    return status;
}

/* count(*), and its other spellings count() and count(1). */
static bool counts_rows(const syntax *call)
{
    const syntax *argument = call->operands;
    if (strcmp(call->text, "count") != 0)
        return false;
    return !argument ||
           (!argument->next && (argument->kind == SYNTAX_STAR || argument->kind == SYNTAX_NUMBER));
}

static nock_status bind_function(const scope *in, const syntax *call, callee target, int64_t *step,
                                 nock_error *err)
{
    const syntax *first_option = NULL;
    nock_options *options = NULL;
    int64_t count = 0;

    if (nock_function_get_kind(target.entry) == NOCK_FUNCTION_VECTOR)
        return MISTAKE(call->at, NOCK_ERROR_ARGUMENT,
                       "%s needs a whole column at once, and a query sees a few rows at a time",
                       call->text);
    if (is_aggregate(target.entry) && !in->groups)
        return MISTAKE(call->at, NOCK_ERROR_ARGUMENT, "the aggregate %s cannot be used in %s",
                       call->text, in->role);
    if (counts_rows(call))
        return bind_aggregate(in, call, "count_all", 0, NULL, step, err);

    CHECK(split_operands(call, target.entry, &count, &first_option, err));
    if (!first_option && function_is_comparison(call->text))
        return bind_comparison(in, call, step, err);
    if (!is_aggregate(target.entry))
        return bind_elementwise(in, call, target, count, first_option, step, err);
    CHECK(make_options(in, target, first_option, NULL, &options, err));
    return bind_aggregate(in, call, target.entry->name, count, options, step, err);
}

nock_status bind_call(const scope *in, const syntax *call, int64_t *step, nock_error *err)
{
    int64_t count = syntax_count(call->operands);
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (strcmp(form->name, call->text) != 0)
            continue;
        if (count < form->least || count > form->most)
            return wrong_count(call, form->least, form->most, err);
        return form->bind(in, call, step, err);
    }

    callee target = find_callee(call);
    return target.entry ? bind_function(in, call, target, step, err) : unknown_function(call, err);
}
