/* nock functions */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <nock/compute.h>

#include "command.h"
#include "grid.h"

/* By nock_function_kind. */
static const struct {
    const char *name;
    const char *title;
    const char *doc;
} kinds[] = {
    {"elementwise", "Elementwise functions",
     "Each gives a row for each row, from that row alone. All can be used in expressions."},
    {"vector", "Vector functions",
     "Each sees its whole input at once, so none can be used in an expression."},
    {"aggregate", "Aggregate functions", "Each gives one value for a column."},
    {"grouped", "Grouped functions",
     "Each gives a value for each group, and its last argument is the group's number. In a query,\n"
     "leave out that argument and the `hash_`."},
};

/* By nock_option_type. */
static const char *const option_types[] = {"bool",   "integer", "number", "string",
                                           "choice", "bytes",   "type",   "value or list"};

static int by_name(const void *a, const void *b)
{
    return strcmp(nock_entry_name(*(const nock_entry *const *)a),
                  nock_entry_name(*(const nock_entry *const *)b));
}

static bool contains(const char *text, const char *part)
{
    size_t size = strlen(part);
    while (*text && strncasecmp(text, part, size) != 0)
        text++;
    return *text || size == 0;
}

/* The functions that have `part` in their name or description, by name, then a NULL. */
static const nock_entry **find_matches(const char *part)
{
    int64_t total = 0;
    size_t count = 0;
    while (nock_registry_entry(NOCK_ENTRY_FUNCTION, total))
        total++;

    const nock_entry **found = calloc((size_t)total + 1, sizeof(void *));
    for (int64_t i = 0; found && i < total; i++) {
        const nock_entry *entry = nock_registry_entry(NOCK_ENTRY_FUNCTION, i);
        if (contains(nock_entry_name(entry), part) || contains(nock_entry_doc(entry), part))
            found[count++] = entry;
    }
    if (found)
        qsort(found, count, sizeof(void *), by_name);
    return found;
}

static void print_signature(const nock_entry *function)
{
    const nock_option *option = NULL;
    int64_t count = 0;

    printf("%s(", nock_entry_name(function));
    for (; count < nock_function_arity(function); count++)
        printf("%s%c", count ? ", " : "", "xyzuvw"[count % 6]);
    if (nock_function_is_variadic(function))
        printf("%s...", count++ ? ", " : "");
    for (int64_t i = 0; (option = nock_entry_option(function, i)); i++)
        printf(nock_option_is_required(option) ? "%s%s" : "%s[%s]", count++ ? ", " : "",
               nock_option_name(option));
    putchar(')');
}

/* Its type or its choices, then its default. `quote` goes around each value. */
static void print_option_values(const nock_option *option, const char *quote)
{
    const char *choice = NULL;
    const char *preset = nock_option_default(option);

    for (int64_t i = 0; (choice = nock_option_choice(option, i)); i++)
        printf("%s%s%s%s", i ? ", " : "one of ", quote, choice, quote);
    if (!nock_option_choice(option, 0))
        fputs(option_types[nock_option_get_type(option)], stdout);

    const char *text_quote = nock_option_get_type(option) == NOCK_OPTION_STRING ||
                                     nock_option_get_type(option) == NOCK_OPTION_BYTES
                                 ? "'"
                                 : "";
    if (preset)
        printf("; default %s%s%s%s%s", quote, text_quote, preset, text_quote, quote);
    else if (nock_option_is_required(option))
        fputs("; required", stdout);
}

static void print_function(const nock_entry *function)
{
    const nock_option *option = NULL;

    print_signature(function);
    printf("\n  %s\n  Kind: %s\n", nock_entry_doc(function),
           kinds[nock_function_get_kind(function)].name);
    for (int64_t i = 0; (option = nock_entry_option(function, i)); i++) {
        printf("%s  %s: ", i ? "" : "\nOptions:\n", nock_option_name(option));
        print_option_values(option, "");
        printf("\n      %s\n", nock_option_doc(option));
    }
}

static nock_status print_list(const nock_entry **functions, nock_error *err)
{
    grid cells = {.target = screen_of(STDOUT_FILENO)};

    grid_add_column(&cells, "function", false);
    grid_add_column(&cells, "kind", false);
    grid_add_column(&cells, "result", false);
    for (; *functions; functions++) {
        const char *doc = nock_entry_doc(*functions);
        grid_add_text(&cells, STYLE_PLAIN, "%s", nock_entry_name(*functions));
        grid_add_text(&cells, STYLE_FAINT, "%s", kinds[nock_function_get_kind(*functions)].name);
        grid_add_bytes(&cells, doc, (int64_t)strlen(doc), STYLE_PLAIN);
    }
    if (!cells.failed)
        cells.columns[0].narrowest = ANY_WIDTH;
    nock_status status = grid_print(&cells, stdout, err);
    grid_clear(&cells);
    return status;
}

static void print_markdown_line(const char *text)
{
    for (; *text; text++)
        printf("%s%c", strchr("\\*_<[", *text) ? "\\" : "", *text);
    putchar('\n');
}

static void print_markdown_entry(const nock_entry *function)
{
    const nock_option *option = NULL;

    fputs("- `", stdout);
    print_signature(function);
    fputs("`: ", stdout);
    print_markdown_line(nock_entry_doc(function));
    for (int64_t i = 0; (option = nock_entry_option(function, i)); i++) {
        printf("  - `%s` (", nock_option_name(option));
        print_option_values(option, "`");
        fputs("): ", stdout);
        print_markdown_line(nock_option_doc(option));
    }
}

static void print_markdown(const nock_entry **functions)
{
    puts("# Functions\n\n"
         "`make docs` writes this page from the registry, and `nock functions NAME` shows one "
         "entry.\n"
         "The arguments x, y and z are columns or scalars. The names after them are options, of "
         "which\n"
         "those in brackets may be left out. For operators and SQL's names, see\n"
         "[Expressions](expressions.md).");
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        printf("\n## %s\n\n%s\n\n", kinds[kind].title, kinds[kind].doc);
        for (const nock_entry **each = functions; *each; each++) {
            if (nock_function_get_kind(*each) == kind)
                print_markdown_entry(*each);
        }
    }
}

static nock_status run_functions(command *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    const char *typed = self->file_count > 0 ? self->files[0] : "";
    const nock_entry **functions = find_matches(typed);
    const nock_entry *named = NULL;
    if (!functions)
        return OUT_OF_MEMORY();

    for (const nock_entry **each = functions; *each; each++)
        named = strcasecmp(nock_entry_name(*each), typed) == 0 ? *each : named;
    if (!*functions && nock_registry_find(NOCK_ENTRY_FUNCTION, typed, &named, err) != NOCK_OK)
        status = NOCK_ERROR_ARGUMENT;
    else if (self->values[FLAG_MARKDOWN])
        print_markdown(functions);
    else if (named)
        print_function(named);
    else
        status = print_list(functions, err);
    free(functions);
    return status;
}

const verb functions_verb = {
    .name = "functions",
    .files = "[NAME or TEXT]",
    .min_files = 0,
    .max_files = 1,
    .summary = "List the compute functions, or describe one",
    .details = "With a function's name, shows its options. With other text, lists the functions\n"
               "that have it in their name or description.\n",
    .examples = "  nock functions round\n"
                "  nock functions regex\n",
    .flags = {FLAG_MARKDOWN},
    .run = run_functions,
};
