/* nock diff */
#include <stdlib.h>
#include <string.h>

#include <nock/compare.h>
#include <nock/datum.h>

#include "files.h"
#include "terminal.h"

#define SCREEN_ROWS 40
#define NO_PARTNER (-1)

/* One of the two files. */
typedef struct side {
    nock_table *table;
    nock_schema *schema;
    int64_t count;
    int64_t *partners; /* for each column, the other side's column of that name */
    int64_t *compared; /* the columns whose rows are compared */
} side;

typedef struct comparison {
    command *run;
    screen target;
    side a;
    side b;
    int64_t compared_count;
} comparison;

typedef struct named_column {
    const char *name;
    int64_t index;
} named_column;

static nock_status load_side(const command *run, const char *path, side *out, nock_error *err)
{
    CHECK(load_table(run, path, &out->table, err));

    out->schema = nock_table_schema(out->table);
    out->count = nock_schema_field_count(out->schema);
    out->partners = calloc((size_t)out->count + 1, sizeof *out->partners);
    out->compared = calloc((size_t)out->count + 1, sizeof *out->compared);
    if (!out->partners || !out->compared)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < out->count; i++)
        out->partners[i] = NO_PARTNER;
    return NOCK_OK;
}

static void side_clear(side *self)
{
    nock_table_release(self->table);
    free(self->partners);
    free(self->compared);
}

static int by_name_then_index(const void *left, const void *right)
{
    const named_column *a = left;
    const named_column *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void sort_names(const side *from, named_column *out)
{
    for (int64_t i = 0; i < from->count; i++)
        out[i] = (named_column){nock_field_name(nock_schema_field(from->schema, i)), i};
    qsort(out, (size_t)from->count, sizeof *out, by_name_then_index);
}

/* Where a name repeats, its first column pairs with the first, its second with the second. */
static nock_status pair_columns(side *a, side *b, nock_error *err)
{
    named_column *a_names = calloc((size_t)(a->count + b->count) + 1, sizeof *a_names);
    if (!a_names)
        return OUT_OF_MEMORY();
    named_column *b_names = a_names + a->count;
    sort_names(a, a_names);
    sort_names(b, b_names);

    for (int64_t i = 0, j = 0; i < a->count && j < b->count;) {
        int order = strcmp(a_names[i].name, b_names[j].name);
        if (order == 0) {
            a->partners[a_names[i].index] = b_names[j].index;
            b->partners[b_names[j].index] = a_names[i].index;
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(a_names);
    return NOCK_OK;
}

/* Comes before each line of the report, and starts the report before the first. */
static void note_difference(comparison *self)
{
    if (self->run->exit_code == EXIT_DIFFERENT)
        return;
    self->run->exit_code = EXIT_DIFFERENT;
    for (int i = 0; i < 2; i++) {
        fputs(i == 0 ? "--- " : "+++ ", stdout);
        write_styled(stdout, self->target, STYLE_TITLE, file_name(self->run->files[i]));
        fputc('\n', stdout);
    }
}

static void print_remark(comparison *self, const char *words, const char *name)
{
    note_difference(self);
    fputs(words, stdout);
    write_styled(stdout, NO_SCREEN, STYLE_PLAIN, name);
    fputc('\n', stdout);
}

static nock_status print_field(comparison *self, char sign, const nock_field *field,
                               nock_error *err)
{
    style look = sign == '-' ? STYLE_FAULT : STYLE_ADDED;

    note_difference(self);
    style_begin(stdout, self->target, look);
    printf("%ccolumn ", sign);
    CHECK(write_field(stdout, field, err));
    style_end(stdout, self->target, look);
    fputc('\n', stdout);
    return NOCK_OK;
}

/* Whether the types are the same once encodings and offset widths are set aside. */
static nock_status types_are_alike(nock_context *ctx, const nock_type *a, const nock_type *b,
                                   bool *alike, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    nock_chunked *no_a = NULL;
    nock_chunked *no_b = NULL;

    TRY(nock_options_create(ctx, &options, err));
    TRY(nock_options_set_bool(options, "ignore_layout", true, err));
    TRY(nock_chunked_create(ctx, a, NULL, 0, &no_a, err));
    TRY(nock_chunked_create(ctx, b, NULL, 0, &no_b, err));
    TRY(nock_datum_equals(ctx, nock_chunked_datum(no_a), nock_chunked_datum(no_b), options, alike,
                          err));
done:
    nock_options_release(options);
    nock_chunked_release(no_a);
    nock_chunked_release(no_b);
    return status;
}

static nock_status compare_fields(comparison *self, int64_t a_index, int64_t b_index,
                                  nock_error *err)
{
    const char *const *given = self->run->values;
    const nock_field *a = nock_schema_field(self->a.schema, a_index);
    const nock_field *b = nock_schema_field(self->b.schema, b_index);
    bool alike = false;

    CHECK(types_are_alike(self->run->ctx, nock_field_type(a), nock_field_type(b), &alike, err));
    if (alike) {
        self->a.compared[self->compared_count] = a_index;
        self->b.compared[self->compared_count++] = b_index;
    }

    bool is_equal = nock_field_equals(a, b, false);
    bool is_excused = given[FLAG_IGNORE_LAYOUT] && alike &&
                      nock_field_is_nullable(a) == nock_field_is_nullable(b);
    if (!is_equal && !is_excused) {
        CHECK(print_field(self, '-', a, err));
        return print_field(self, '+', b, err);
    }
    bool same_metadata = is_equal
                             ? nock_field_equals(a, b, true)
                             : nock_metadata_equals(nock_field_metadata(a), nock_field_metadata(b));
    if (given[FLAG_METADATA] && !same_metadata)
        print_remark(self, "the metadata differs in column ", nock_field_name(a));
    return NOCK_OK;
}

static nock_status compare_schemas(comparison *self, nock_error *err)
{
    const side *a = &self->a;
    const side *b = &self->b;
    int64_t last_partner = NO_PARTNER;
    const char *moved = NULL;

    for (int64_t i = 0; i < a->count; i++) {
        if (a->partners[i] == NO_PARTNER) {
            CHECK(print_field(self, '-', nock_schema_field(a->schema, i), err));
            continue;
        }
        CHECK(compare_fields(self, i, a->partners[i], err));
        if (a->partners[i] < last_partner && !moved)
            moved = nock_field_name(nock_schema_field(a->schema, i));
        last_partner = a->partners[i];
    }
    for (int64_t i = 0; i < b->count; i++) {
        if (b->partners[i] == NO_PARTNER)
            CHECK(print_field(self, '+', nock_schema_field(b->schema, i), err));
    }
    if (moved)
        print_remark(self, "the order of the columns differs, first at ", moved);
    if (self->run->values[FLAG_METADATA] &&
        !nock_metadata_equals(nock_schema_metadata(a->schema), nock_schema_metadata(b->schema)))
        print_remark(self, "the metadata of the schema differs", "");
    return NOCK_OK;
}

/* The compared columns, all marked nullable: a difference in that has been reported already. */
static nock_status compared_table(const comparison *self, const side *from, nock_table **out,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->run->ctx;
    int64_t count = self->compared_count;
    nock_field **fields = calloc((size_t)count + 1, sizeof *fields);
    nock_chunked **columns = calloc((size_t)count + 1, sizeof *columns);
    nock_schema *schema = NULL;

    if (!fields || !columns)
        TRY(OUT_OF_MEMORY());
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = nock_schema_field(from->schema, from->compared[i]);
        columns[i] = nock_table_column(from->table, from->compared[i]);
        TRY(nock_field_create(ctx, nock_field_name(field), nock_field_type(field), true, NULL,
                              &fields[i], err));
    }
    TRY(nock_schema_create(ctx, fields, count, NULL, &schema, err));
    TRY(nock_table_create(ctx, schema, nock_table_length(from->table), columns, out, err));
done:
    for (int64_t i = 0; fields && i < count; i++)
        nock_field_release(fields[i]);
    nock_schema_release(schema);
    free(fields);
    free(columns);
    return status;
}

static void print_edits(comparison *self, const char *edits)
{
    while (*edits) {
        size_t size = strcspn(edits, "\n");
        style look = *edits == '-' ? STYLE_FAULT : *edits == '+' ? STYLE_ADDED : STYLE_FAINT;

        note_difference(self);
        style_begin(stdout, self->target, look);
        write_escaped(stdout, edits, (int64_t)size, ANY_WIDTH);
        style_end(stdout, self->target, look);
        fputc('\n', stdout);
        edits += size + (edits[size] == '\n');
    }
}

static nock_status compare_rows(comparison *self, const nock_options *options, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_table *a = NULL;
    nock_table *b = NULL;
    nock_buffer *edits = NULL;

    TRY(compared_table(self, &self->a, &a, err));
    TRY(compared_table(self, &self->b, &b, err));
    TRY(nock_datum_diff_to_string(self->run->ctx, nock_table_datum(a), nock_table_datum(b), options,
                                  &edits, err));
    print_edits(self, (const char *)nock_buffer_data(edits));
done:
    nock_table_release(a);
    nock_table_release(b);
    nock_buffer_release(edits);
    return status;
}

static nock_status set_tolerance(const command *run, flag_id id, nock_options *options,
                                 const char *name, nock_error *err)
{
    const char *typed = run->values[id];
    char *end = NULL;
    if (!typed)
        return NOCK_OK;

    double tolerance = strtod(typed, &end);
    if (end == typed || *end || !(tolerance >= 0))
        return USAGE("%s takes a number from 0 up, not \"%s\"", flags[id].name, typed);
    return nock_options_set_float64(options, name, tolerance, err);
}

static nock_status set_options(const comparison *self, nock_options *options, nock_error *err)
{
    const command *run = self->run;
    int64_t rows = is_terminal(self->target) ? SCREEN_ROWS : INT64_MAX;

    CHECK(command_count(run, FLAG_ROWS, &rows, err));
    CHECK(nock_options_set_int64(options, "max_rows", rows, err));
    CHECK(nock_options_set_bool(options, "nans_equal", true, err));
    CHECK(nock_options_set_bool(options, "ignore_layout", true, err));
    CHECK(set_tolerance(run, FLAG_TOLERANCE, options, "absolute_tolerance", err));
    return set_tolerance(run, FLAG_RELATIVE_TOLERANCE, options, "relative_tolerance", err);
}

static nock_status run_diff(command *run, nock_error *err)
{
    nock_status status = NOCK_OK;
    comparison self = {.run = run, .target = screen_of(fileno(stdout))};
    nock_options *options = NULL;

    TRY(nock_options_create(run->ctx, &options, err));
    TRY(set_options(&self, options, err));
    TRY(load_side(run, run->files[0], &self.a, err));
    TRY(load_side(run, run->files[1], &self.b, err));
    TRY(pair_columns(&self.a, &self.b, err));
    TRY(compare_schemas(&self, err));
    TRY(compare_rows(&self, options, err));
done:
    nock_options_release(options);
    side_clear(&self.a);
    side_clear(&self.b);
    return status;
}

const verb diff_verb = {
    .name = "diff",
    .files = "OLD NEW",
    .min_files = 2,
    .max_files = 2,
    .summary = "Show how two files differ in their columns and rows",
    .details = "Only values count: not the format, compression, batches or dictionary order.\n"
               "NaN equals NaN. Rows are numbered from 0, and compared on the columns that both\n"
               "files have. Prints nothing and exits 0 if the files are equal, and 3 if not.\n",
    .examples = "  nock diff yesterday.arrow today.arrow\n"
                "  nock diff expected.arrow - --tolerance 1e-9 --ignore-layout\n",
    .flags = {FLAG_ROWS, FLAG_TOLERANCE, FLAG_RELATIVE_TOLERANCE, FLAG_IGNORE_LAYOUT,
              FLAG_METADATA},
    .run = run_diff,
};
