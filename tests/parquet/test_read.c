/* The reader, on files of our own writer. */
#include <nock/nock.h>

#include "parquet/read/group.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"
#include "support/literals.h"

/* NULL if Parquet cannot hold the table. */
static nock_buffer *written(const nock_table *table, const char *settings)
{
    nock_output *output;
    nock_writer *writer;
    nock_reader *reader;
    nock_buffer *bytes = NULL;

    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    keep(reader);
    OK(nock_output_to_memory(NULL, &output, &test_error));
    if (nock_writer_open(NULL, output, "parquet", nock_table_schema(table), options_of(settings),
                         &writer, &test_error) == NOCK_OK &&
        nock_writer_write_all(writer, reader, &test_error) == NOCK_OK) {
        OK(nock_writer_finish(writer, &test_error));
        OK(nock_output_buffer(output, &bytes, &test_error));
    }
    nock_writer_release(writer);
    nock_output_release(output);
    return bytes ? keep(bytes) : NULL;
}

static nock_parquet_file *opened(nock_context *ctx, nock_input *input, const char *settings)
{
    nock_parquet_file *file;
    OK(nock_parquet_file_open(ctx, input, options_of(settings), &file, &test_error));
    return keep(file);
}

static nock_chunked *generated(const nock_type *type, int64_t length)
{
    return keep(generate_column((column_spec){type, length, 5, .moderate = true}, FORM_PLAIN));
}

static nock_table *varied_table(int64_t length)
{
    nock_type *words = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_type *inner = struct_of(make_map(SIMPLE(STRING), make_fixed_list(SIMPLE(BOOL), 2)),
                                 struct_of(words, make_runs(SIMPLE(INT32), SIMPLE(STRING_VIEW))));
    return table_of(generated(list_of(NOCK_TYPE_LARGE_LIST_VIEW, inner), length),
                    generated(make_decimal(NOCK_TYPE_DECIMAL128, 20, 2), length));
}

static nock_table *rest_of(nock_reader *reader)
{
    nock_table *table;
    OK(nock_reader_read_all(NULL, reader, &table, &test_error));
    return keep(table);
}

/* Decodes these ranges of the first row group, in two rounds, as a filter's would be. */
static void read_ranges(nock_parquet_file *file, vector ranges, int64_t rows, nock_batch *out[2])
{
    parquet_request request = {file, .schema = file->schema, .fields = (int64_t[]){0}};
    parquet_group group = {.ranges = ranges, .rows_left = 1, .leaf_count = file->leaf_count};
    parquet_slice slice = {&group, {0, ((parquet_row_range *)ranges.items)->start}};

    OK(codec_cache_create(NULL, &request.codecs, &test_error));
    group.chunks = test_calloc(file->leaf_count, sizeof *group.chunks);
    group.columns = test_calloc(file->leaf_count, sizeof *group.columns);
    for (int64_t i = 0; i < file->leaf_count; i++) {
        OK(parquet_chunk_plan(&group.chunks[i], file, 0, i, &ranges, &test_error));
        group.chunks[i].codecs = request.codecs;
        parquet_cursor_start(&group.columns[i], &group.chunks[i]);
    }
    for (int half = 0; half < 2; half++) {
        slice.rows = half ? rows - rows / 2 : rows / 2;
        OK(parquet_round_run(&request, &slice, 1, &out[half], &test_error));
        while (slice.rows > 0)
            parquet_group_take(&group, &slice.start, &slice.rows);
    }
    for (int64_t i = 0; i < file->leaf_count; i++) {
        parquet_cursor_clear(&group.columns[i]);
        parquet_chunk_clear(&group.chunks[i]);
    }
    test_free(group.chunks);
    test_free(group.columns);
    codec_cache_free(request.codecs);
}

static void check_ranges(const nock_buffer *bytes, uint64_t *seed)
{
    nock_parquet_file *file = opened(NULL, memory_input(bytes), "");
    nock_array *all = nock_chunked_chunk(nock_table_column(ipc_table(memory_input(bytes)), 0), 0);
    parquet_row_range ranges[40];
    nock_array *parts[40];
    nock_batch *halves[2];
    int64_t count = 0;
    int64_t rows = 0;

    if (nock_array_length(all) < file->row_count)
        return;
    for (int64_t row = random_below(seed, 20); count < 40 && row + 2 <= file->row_count; count++) {
        int64_t end = min_int64(row + 2 + random_below(seed, 20), file->row_count);
        ranges[count] = (parquet_row_range){row, end};
        parts[count] = part_of(all, row, end - row);
        rows += end - row;
        row = end + 1 + random_below(seed, 50);
    }
    read_ranges(file, (vector){ranges, count}, rows, halves);
    nock_chunked *found =
        CHUNKS(nock_batch_column(keep(halves[0]), 0), nock_batch_column(keep(halves[1]), 0));
    OK(nock_datum_validate(NULL, nock_chunked_datum(found), NOCK_VALIDATE_SAFE, &test_error));
    ASSERT_SAME_VALUES(nock_chunked_datum(found), nock_chunked_datum(chunks_of(parts, count)));
}

TEST(ranges_of_rows_are_those_rows_of_a_full_read)
{
    static const char *const settings[] = {
        "max_rows_per_page=16",
        "max_rows_per_page=16 write_page_index=false use_dictionary=false",
        "max_rows_per_page=30 column_encoding=delta_byte_array data_page_version=2.0",
        "max_rows_per_page=30 column_encoding=delta_binary_packed",
        "column_encoding=delta_length_byte_array",
        "max_rows_per_page=9 column_encoding=byte_stream_split",
        "max_rows_per_page=9 dictionary_pagesize_limit=100",
    };
    uint64_t seed = 1;
    int64_t checked = 0;

    for (int64_t i = 0; i < catalogue_count() * (test_is_full() ? 40 : 4); i++) {
        container kind = (container)(i / catalogue_count() % 2 * random_below(&seed, IN_MAP + 1));
        nock_type *type = keep(type_in_container(catalogue_type(i % catalogue_count()), kind));
        nock_buffer *bytes = written(table_of_column(generated(type, 300)),
                                     settings[random_below(&seed, COUNT_OF(settings))]);
        if (bytes) {
            check_ranges(bytes, &seed);
            checked++;
        }
    }
    assert_true(checked > 2 * catalogue_count());
}

TEST(a_file_gives_the_row_groups_that_are_asked_for)
{
    nock_table *table = TABLE_OF(array_of(SIMPLE(INT32), "1, 2, 3, 4, null"));
    nock_parquet_file *file = opened(NULL, memory_input(written(table, "row_group_size=2")), "");
    nock_reader *reader;

    assert_int_equal(nock_parquet_file_row_count(file), 5);
    assert_int_equal(nock_parquet_file_row_group_count(file), 3);
    assert_int_equal(nock_parquet_file_row_group_row_count(file, 2), 1);
    assert_int_equal(nock_parquet_file_row_group_row_count(file, 3), -1);
    assert_true(nock_metadata_find(nock_parquet_file_metadata(file), "ARROW:schema") >= 0);
    OK(nock_parquet_file_read(file, (int64_t[]){2, 0, 0}, 3, &reader, &test_error));
    ASSERT_ROWS(nock_table_column(rest_of(keep(reader)), 0), "null, 1, 2, 1, 2");
    FAILS(nock_parquet_file_read(file, (int64_t[]){3}, 1, &reader, &test_error), NOCK_ERROR_INDEX,
          "row group");
}

TEST(columns_can_be_chosen_at_any_time_and_the_others_are_not_read)
{
    nock_table *table = varied_table(600);
    trickle source = {written(table, "row_group_size=250"), INT64_MAX, true};
    nock_parquet_file *file = opened(NULL, trickle_input(&source), "batch_size=20");
    nock_reader *reader;
    nock_batch *batch;
    nock_chunked *expected;

    OK(nock_parquet_file_read(file, NULL, 0, &reader, &test_error));
    keep(reader);
    for (int i = 0; i < 3; i++) {
        OK(nock_reader_next(reader, &batch, &test_error));
        keep(batch);
    }
    source.given = 0;
    OK(nock_reader_select(reader, (int64_t[]){1}, 1, &test_error));
    OK(nock_chunked_slice(NULL, nock_table_column(table, 1), 60, 600, &expected, &test_error));
    ASSERT_SAME_VALUES(nock_chunked_datum(nock_table_column(rest_of(reader), 0)),
                       nock_chunked_datum(keep(expected)));
    assert_true(source.given < nock_buffer_size(source.bytes) / 2);

    source.given = 0;
    OK(nock_parquet_file_read(file, NULL, 0, &reader, &test_error));
    OK(nock_reader_select(keep(reader), NULL, 0, &test_error));
    assert_int_equal(nock_table_length(rest_of(reader)), 600);
    assert_int_equal(source.given, 0);
}

TEST(a_row_group_far_larger_than_the_memory_limit_streams)
{
    nock_array *part = nock_chunked_chunk(generated(SIMPLE(FLOAT64), 50000), 0);
    nock_array *parts[20];
    for (int i = 0; i < 20; i++)
        parts[i] = part;
    trickle source = {
        written(table_of_column(chunks_of(parts, 20)), "compression=none column_encoding=plain"),
        INT64_MAX, true};
    nock_input *inputs[] = {trickle_input(&source), file_input(source.bytes, false)};

    assert_true(nock_buffer_size(source.bytes) > 6 << 20);
    for (int i = 0; i < 2; i++) {
        nock_parquet_file *file = opened(context_with("memory_limit", 2 << 20), inputs[i], "");
        nock_reader *reader;
        int64_t rows = 0;
        assert_int_equal(nock_parquet_file_row_group_count(file), 1);
        OK(nock_parquet_file_read(file, NULL, 0, &reader, &test_error));
        for (nock_batch *batch;; nock_batch_release(batch)) {
            OK(nock_reader_next(reader, &batch, &test_error));
            if (!batch)
                break;
            rows += nock_batch_length(batch);
        }
        nock_reader_release(reader);
        assert_int_equal(rows, 1000000);
    }
}

TEST(every_truncation_and_seeded_damage_ends_cleanly)
{
    nock_buffer *whole = written(varied_table(12), "compression=none write_page_checksum=false");
    int64_t size = nock_buffer_size(whole);
    uint64_t seed = 2;

    for (int64_t cut = PARQUET_MAGIC_SIZE; cut < size; cut += test_is_full() ? 1 : 7) {
        nock_buffer *bytes;
        OK(nock_buffer_copy(NULL, nock_buffer_data(whole), cut, &bytes, &test_error));
        assert_int_not_equal(ipc_read(NULL, memory_input(keep(bytes)), NULL, &test_error), NOCK_OK);
    }
    for (int round = 0; round < (test_is_full() ? 30000 : 1500); round++) {
        nock_buffer *bytes;
        OK(nock_buffer_copy(NULL, nock_buffer_data(whole), size, &bytes, &test_error));
        bytes->data[random_below(&seed, size)] ^= (uint8_t)(1 << random_below(&seed, 8));
        if (ipc_read(NULL, memory_input(keep(bytes)), NULL, &test_error) != NOCK_OK)
            assert_memory_equal(test_error.message, "in: ", 4);
    }
}

static nock_status read_job(nock_context *ctx, void *state, nock_error *err)
{
    trickle source = {state, INT64_MAX, true};
    nock_input *input = trickle_input(&source);
    return ipc_read(ctx, input, NULL, err);
}

TEST(each_allocation_may_fail)
{
    nock_buffer *bytes = written(varied_table(12), "row_group_size=7 dictionary_pagesize_limit=20");
    assert_true(sweep_allocations(read_job, bytes) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_of_rows_are_those_rows_of_a_full_read),
        cmocka_unit_test(a_file_gives_the_row_groups_that_are_asked_for),
        cmocka_unit_test(columns_can_be_chosen_at_any_time_and_the_others_are_not_read),
        cmocka_unit_test(a_row_group_far_larger_than_the_memory_limit_streams),
        cmocka_unit_test(every_truncation_and_seeded_damage_ends_cleanly),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
