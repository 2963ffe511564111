/* Queries. The bytes are a line for each clause. The same rows are queried in a plain form, and
 * then in another or as a Parquet file, whose bounds let the condition skip pages. */
#include "fuzz/harness.h"

#define ROWS 24

static const char *const clause_names[] = {"select", "where", "group_by", "agg", "order_by"};

/* Each column's name is its letter. */
static const char *const column_types[] = {
    "int8",         "int64",       "uint64",         "float32",
    "double",       "bool",        "string",         "binary",
    "decimal(9,2)", "date32",      "timestamp[us]",  "timestamp[ms, tz=America/New_York]",
    "time64[ns]",   "duration[s]", "list<int32>",    "struct<a: int16, b: string>",
    "string",       "int32",       "decimal(50, 3)", "map<string, int8>"};
#define COLUMNS COUNT_OF(column_types)

static const layout_form forms[] = {FORM_PLAIN, FORM_JUNK, FORM_VIEW, FORM_DICTIONARY_JUNK,
                                    FORM_RUN_END};

static nock_table *tables[COUNT_OF(forms)];
static nock_parquet_file *file;
static nock_batch *parameters;

static nock_table *make_table(layout_form form)
{
    nock_field *fields[COLUMNS];
    nock_chunked *columns[COLUMNS];
    nock_schema *schema;
    nock_table *table;

    for (int64_t i = 0; i < COLUMNS; i++) {
        nock_type *type;
        OK(nock_type_parse(NULL, column_types[i], (int64_t)strlen(column_types[i]), &type,
                           &test_error));
        column_spec spec = {keep(type), ROWS, i, i == 17 ? NULLS_NONE : NULLS_SOME, i != 1};
        columns[i] = generate_column(spec, form);
        columns[i] = keep(columns[i] ? columns[i] : generate_column(spec, FORM_SLICED));
        fields[i] = optional_field((char[]){(char)('a' + i), 0}, nock_chunked_type(columns[i]));
    }
    OK(nock_schema_create(NULL, fields, COLUMNS, NULL, &schema, &test_error));
    OK(nock_table_create(NULL, keep(schema), ROWS, columns, &table, &test_error));
    return keep(table);
}

static void start(void)
{
    nock_options *options;
    nock_buffer *bytes;
    nock_reader *reader;

    for (int64_t i = 0; i < COUNT_OF(forms); i++)
        tables[i] = make_table(forms[i]);
    OK(nock_reader_from_table(NULL, tables[0], 1, &reader, &test_error));
    OK(nock_reader_next(keep(reader), &parameters, &test_error));

    OK(nock_options_create(NULL, &options, &test_error));
    apply_setting(keep(options), "compression=none");
    apply_setting(options, "row_group_size=8");
    apply_setting(options, "max_rows_per_page=2");
    apply_setting(options, "bloom_filter=true");
    OK(write_table(NULL, tables[0], "parquet", options, &bytes, &test_error));
    OK(nock_parquet_file_open(NULL, memory_input(keep(bytes)), NULL, &file, &test_error));
}

static nock_options *clauses_of(fuzz_run *run)
{
    static const char *const limits[] = {"limit=0", "limit=3", NULL};
    nock_options *clauses = choose_options(run, limits, 1);
    const uint8_t *line = run->bytes;
    const uint8_t *end = line + run->size;

    for (int64_t i = 0; i < COUNT_OF(clause_names) && line < end; i++) {
        const uint8_t *stop = memchr(line, '\n', end - line);
        int64_t size = (stop ? stop : end) - line;
        if (size > 0)
            OK(nock_options_set_bytes(clauses, clause_names[i], line, size, &test_error));
        line += size + (stop != NULL);
    }
    OK(nock_options_set_datum(clauses, "parameters", nock_batch_datum(parameters), &test_error));
    return clauses;
}

/* NULL if it fails. */
static nock_table *query(fuzz_run *run, nock_reader *source, const nock_options *clauses)
{
    nock_reader *reader;
    nock_table *result = NULL;
    if (succeeds(nock_reader_query(run->ctx, own(run, source), clauses, &reader, &test_error)))
        succeeds(nock_reader_read_all(run->ctx, own(run, reader), &result, &test_error));
    return own(run, result);
}

/* Sums of floats may round otherwise in another form. */
static bool are_close(fuzz_run *run, const nock_table *a, const nock_table *b)
{
    nock_options *options = choose_options(run, NULL, 0);
    bool are_equal;

    apply_setting(options, "ignore_layout=true");
    apply_setting(options, "nans_equal=true");
    apply_setting(options, "relative_tolerance=1e-6");
    apply_setting(options, "absolute_tolerance=1e-9");
    OK(nock_datum_equals(NULL, nock_table_datum(a), nock_table_datum(b), options, &are_equal,
                         &test_error));
    return are_equal;
}

static void run_expression(fuzz_run *run)
{
    nock_options *clauses = clauses_of(run);
    int64_t form = choose(run, COUNT_OF(forms));
    nock_reader *source;

    OK(nock_reader_from_table(NULL, tables[0], 0, &source, &test_error));
    nock_table *expected = query(run, source, clauses);
    if (!expected)
        return;
    fits(
        nock_datum_validate(run->ctx, nock_table_datum(expected), NOCK_VALIDATE_SAFE, &test_error));

    OK(form == 0 ? nock_parquet_file_read(file, NULL, 0, &source, &test_error)
                 : nock_reader_from_table(NULL, tables[form], 0, &source, &test_error));
    nock_table *found = query(run, source, clauses);
    if (found && !are_close(run, found, expected))
        require_same_values(found, expected);
}

/* The first few lists of columns that the function takes. */
static void add_calls(const nock_entry *function, uint64_t *seed)
{
    const char *name = nock_entry_name(function);
    int64_t arity =
        min_int64(nock_function_arity(function) + nock_function_is_variadic(function), 3);

    add_word(name);
    for (int64_t i = 0; nock_entry_option(function, i); i++) {
        const nock_option *option = nock_entry_option(function, i);
        add_word(nock_option_name(option));
        for (int64_t k = 0; nock_option_choice(option, k); k++)
            add_word(nock_option_choice(option, k));
    }
    for (int tries = 0, found = 0; tries < 40 && found < 2; tries++) {
        char storage[1024];
        text call = text_fixed(storage, sizeof storage);
        int64_t column = random_below(seed, COLUMNS);

        text_printf(&call, "%s(", name);
        for (int64_t i = 0; i < arity; i++) {
            text_printf(&call, "%s%c", i ? ", " : "", (char)('a' + column));
            column = tries % 2 ? column : random_below(seed, COLUMNS);
        }
        for (int64_t i = 0; nock_entry_option(function, i); i++) {
            const nock_option *option = nock_entry_option(function, i);
            const char *value = nock_option_default(option);
            nock_option_type type = nock_option_get_type(option);
            bool is_text = type == NOCK_OPTION_STRING || type == NOCK_OPTION_BYTES;
            if (value || nock_option_is_required(option))
                text_printf(&call, is_text ? ", %s = '%s'" : ", %s = %s", nock_option_name(option),
                            value ? value : "1");
        }
        text_put(&call, ")");

        nock_options *clauses;
        nock_reader *source;
        nock_reader *reader;
        OK(nock_options_create(NULL, &clauses, &test_error));
        OK(nock_options_set_string(keep(clauses), "select", storage, &test_error));
        OK(nock_reader_from_table(NULL, tables[0], 0, &source, &test_error));
        if (succeeds(nock_reader_query(NULL, keep(source), clauses, &reader, &test_error))) {
            keep(reader);
            add_seed(0, storage, call.length);
            found++;
        }
    }
}

static void write_seeds(void)
{
    static const char *const queries[] = {
        "*, a + 1 as x, -b // 2, c % 7, e / 1e6, i * 1.5 - s, g || a\na > 0 and not f or e is null",
        "r\ng like 'a_%' or q not ilike '%\\%' or h = '00ff'\n\n\nr desc nulls first, 1",
        "r\na between -3 and 50 and r not in (1, 2, null) and d is distinct from 0.5",
        "r\nl >= '2013-06-01' and k < timestamp '2030-01-01 06:30:00' and m <> time '06:30:00'",
        "j + 1, j - date '2013-06-01', l + interval '1 year 90 minutes', k - k > interval 2 hours",
        "r\nk - interval '-1' month < j and n = '1.5h' or i = 19.99 or p.a + 1 = $2",
        "case when a <> 0 then r / a when f then 1 else null end, case g when 'a' then 1 end",
        "cast(a as decimal(10, 2)), e::bigint, g::int32, l::varchar, o::list<string>, \"p\".`b`",
        "if(f, a, r), ifnull(g, 'o''clock'), nullif(a, 1), coalesce(a, r, 0), greatest(a, r, 3)",
        "substr(g, 2, 3), left(g, -1), trim(g, 'a'), concat(g, q, 1), repeat(g, 2)",
        "lpad(g, 9, 'x')",
        "regexp_replace(g, '(a+)|b', '\\1'), split(g, ' '), replace(g, 'a', 'bb'), length(g)",
        "extract(year from l), date_trunc('month', l), dow(j), strftime(l, '%Y %b %d %H:%M %z')",
        "strptime('2024-01-02 03', '%Y-%m-%d %H', 's'), assume_timezone(k, 'Europe/Dublin')",
        "make_struct(a, g, field_names = ['x', 'y']).x, round(i, 1, round_mode = half_up)",
        "\nf is not true\ng, year(j) as y\ncount(*), count(distinct a), avg(r) as m\nm",
        "\n\nf\narray_agg(q)",
        "f, sum(a) + max(r), min_max(i).max\n\nf\n\ncount(*) desc, 1"};
    uint64_t seed = 1;

    for (int64_t i = 0; i < 2 * COUNT_OF(queries); i++)
        add_seed(0, queries[i / 2], (int64_t)strlen(queries[i / 2]));
    for (int64_t i = 0; nock_registry_entry(NOCK_ENTRY_FUNCTION, i); i++)
        add_calls(nock_registry_entry(NOCK_ENTRY_FUNCTION, i), &seed);
    for (int64_t i = 0; i < COLUMNS; i++)
        add_word(column_types[i]);
    add_words("null true '' :: || // <= <> -9223372036854775808 9223372036854775807 2147483647 "
              "18446744073709551616 1e308 0.000000000000000000000000000000000000001 $1");
}

const fuzz_target this_target = {run_expression, write_seeds, .start = start};
