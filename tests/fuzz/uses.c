/* What a program might do next with a table that a reader accepted. */
#include "fuzz/harness.h"

/* Of the values that a table unfolds into. Past it, only uses that visit few rows are tried. */
#define HEAVY 200000

#define TAKEN_ROWS 6

/* An upper bound on the values that reading every row visits. */
static int64_t weight_of(const nock_array *array)
{
    const nock_type *type = nock_array_type(array);
    nock_layout layout = nock_type_layout(type);
    bool shares = layout == NOCK_LAYOUT_DICTIONARY || layout == NOCK_LAYOUT_RUN_END ||
                  layout == NOCK_LAYOUT_LIST_VIEW || layout == NOCK_LAYOUT_DENSE_UNION;
    int64_t length = max_int64(nock_array_length(array), 1);
    int64_t weight = size_multiply(length, 1 + nock_type_width(type) / 64);

    if (layout == NOCK_LAYOUT_FIXED_LIST)
        weight = size_add(weight, nock_type_list_size(type));
    for (int64_t i = 0; i < nock_type_field_count(type); i++)
        weight = size_add(
            weight, size_multiply(weight_of(nock_array_child(array, i)), shares ? length : 1));
    return weight;
}

bool is_heavy(const nock_table *table)
{
    int64_t weight = nock_table_length(table);
    for (int64_t i = 0; nock_table_column(table, i); i++) {
        const nock_chunked *column = nock_table_column(table, i);
        for (int64_t k = 0; k < nock_chunked_chunk_count(column); k++)
            weight = size_add(weight, weight_of(nock_chunked_chunk(column, k)));
    }
    return weight > HEAVY;
}

static void require_valid(const fuzz_run *run, const nock_datum *datum)
{
    fits(nock_datum_validate(run->ctx, datum, NOCK_VALIDATE_SAFE, &test_error));
}

static bool is_fully_valid(const fuzz_run *run, const nock_table *table)
{
    return succeeds(
        nock_datum_validate(run->ctx, nock_table_datum(table), NOCK_VALIDATE_FULL, &test_error));
}

void require_same_values(const nock_table *found, const nock_table *expected)
{
    const char *difference =
        is_heavy(expected) ? NULL
                           : values_difference(nock_table_datum(found), nock_table_datum(expected));
    if (difference)
        fault("the values differ: %s", difference);
}

static void print(fuzz_run *run, const nock_table *table)
{
    nock_buffer *text;
    fits(nock_datum_to_string(run->ctx, nock_table_datum(table), NULL, &text, &test_error));
    own(run, text);
    fits(nock_schema_to_string(run->ctx, nock_table_schema(table), NULL, &text, &test_error));
    own(run, text);
}

/* NULL if the format cannot hold the table. What it does write, it must read. */
static nock_table *write_and_read(fuzz_run *run, const nock_table *table, const char *format)
{
    nock_buffer *bytes;
    nock_input *input;
    nock_table *back;

    if (!succeeds(write_table(run->ctx, table, format, NULL, &bytes, &test_error)))
        return NULL;
    OK(nock_input_from_buffer(NULL, own(run, bytes), format, &input, &test_error));
    if (!fits(nock_table_read(run->ctx, own(run, input), format, NULL, &back, &test_error)))
        return NULL;
    require_valid(run, nock_table_datum(own(run, back)));
    REQUIRE(nock_table_length(back) == nock_table_length(table));
    return back;
}

static void through_ipc(fuzz_run *run, const nock_table *table)
{
    nock_table *back = write_and_read(run, table, run->seed & 1 ? "arrow" : "arrows");
    if (!back)
        return;
    REQUIRE(nock_schema_equals(nock_table_schema(back), nock_table_schema(table), false));
    require_same_values(back, table);
}

static void through_parquet(fuzz_run *run, const nock_table *table)
{
    if (!nock_table_column(table, 0))
        return;
    nock_table *back = write_and_read(run, table, "parquet");
    if (back && nock_schema_equals(nock_table_schema(back), nock_table_schema(table), false) &&
        is_fully_valid(run, table))
        require_same_values(back, table);
}

static void through_bridge(fuzz_run *run, const nock_table *table)
{
    struct ArrowArrayStream stream;
    nock_reader *reader;
    nock_table *back;

    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    if (fits(nock_reader_export(run->ctx, own(run, reader), &stream, &test_error)) &&
        fits(nock_reader_import(run->ctx, &stream, NULL, &reader, &test_error)) &&
        fits(nock_reader_read_all(run->ctx, own(run, reader), &back, &test_error)))
        require_same_values(own(run, back), table);
}

static void write_as_text(fuzz_run *run, const nock_table *table)
{
    nock_buffer *bytes;
    succeeds(
        write_table(run->ctx, table, run->seed & 1 ? "csv" : "jsonl", NULL, &bytes, &test_error));
    own(run, bytes);
}

static void take(fuzz_run *run, const nock_table *table)
{
    int64_t rows[TAKEN_ROWS];
    nock_buffer *buffers[2] = {NULL};
    nock_array *indices;
    nock_datum *taken;
    nock_table *found;
    nock_table *expected;

    if (nock_table_length(table) == 0)
        return;
    for (int i = 0; i < TAKEN_ROWS; i++)
        rows[i] = random_below(&run->seed, nock_table_length(table));
    OK(nock_buffer_copy(NULL, rows, sizeof rows, &buffers[1], &test_error));
    own(run, buffers[1]);
    OK(nock_array_create(NULL, SIMPLE(INT64), 0, TAKEN_ROWS, buffers, 2, NULL, 0,
                         NOCK_VALIDATE_SAFE, &indices, &test_error));
    nock_datum *arguments[] = {nock_table_datum(table), nock_array_datum(own(run, indices))};
    if (!succeeds(nock_function_call(run->ctx, "take", arguments, 2, NULL, &taken, &test_error)))
        return;
    require_valid(run, own(run, taken));
    for (int i = 0; i < TAKEN_ROWS; i++) {
        OK(nock_table_slice(NULL, nock_datum_table(taken), i, 1, &found, &test_error));
        OK(nock_table_slice(NULL, table, rows[i], 1, &expected, &test_error));
        require_same_values(own(run, found), own(run, expected));
    }
}

static void combine(fuzz_run *run, const nock_table *table)
{
    nock_table *twice[] = {(nock_table *)table, (nock_table *)table};
    nock_table *chunks;
    nock_table *combined;

    if (!succeeds(nock_table_concatenate(run->ctx, twice, 2, &chunks, &test_error)) ||
        !succeeds(nock_table_combine(run->ctx, own(run, chunks), &combined, &test_error)))
        return;
    require_valid(run, nock_table_datum(own(run, combined)));
    require_same_values(combined, chunks);
}

static void describe(fuzz_run *run, const nock_table *table)
{
    nock_reader *reader;
    nock_batch *summary;
    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    if (succeeds(nock_reader_describe(run->ctx, own(run, reader), &summary, &test_error)))
        require_valid(run, nock_batch_datum(own(run, summary)));
}

/* Any function of the registry, with the first column as each of its arguments. */
static void call_a_function(fuzz_run *run, const nock_table *table)
{
    static int64_t count;
    nock_datum *column = nock_chunked_datum(nock_table_column(table, 0));
    nock_datum *arguments[] = {column, column, column};
    nock_datum *result = NULL;

    while (nock_registry_entry(NOCK_ENTRY_FUNCTION, count))
        count++;
    for (int tries = 0; column && !result && tries < 8; tries++) {
        const nock_entry *function =
            nock_registry_entry(NOCK_ENTRY_FUNCTION, random_below(&run->seed, count));
        if (succeeds(nock_function_call(run->ctx, nock_entry_name(function), arguments,
                                        min_int64(nock_function_arity(function), 3), NULL, &result,
                                        &test_error)))
            require_valid(run, own(run, result));
    }
}

void use_table(fuzz_run *run, const nock_table *table)
{
    static const struct {
        void (*use)(fuzz_run *run, const nock_table *table);
        bool visits_every_value;
    } uses[] = {
        {print},
        {through_ipc},
        {through_bridge},
        {through_parquet, true},
        {write_as_text, true},
        {take, true},
        {combine, true},
        {describe, true},
        {call_a_function, true},
    };
    int64_t drawn = random_below(&run->seed, COUNT_OF(uses));

    require_valid(run, nock_table_datum(table));
    if (!uses[drawn].visits_every_value || !is_heavy(table))
        uses[drawn].use(run, table);
}

void use_batch(fuzz_run *run, const nock_batch *batch)
{
    nock_table *table;
    OK(nock_table_from_batches(NULL, nock_batch_schema(batch), (nock_batch *const *)&batch, 1,
                               &table, &test_error));
    use_table(run, own(run, table));
}
