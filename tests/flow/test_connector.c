/* The Parquet source and sink. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <nock/connector.h>
#include <nock/format.h>
#include <nock/path.h>
#include <nock/snapshot.h>

#include "base/error.h"
#include "base/object.h"
#include "support/events.h"
#include "support/ipc_bytes.h"

#define COLUMNS "n: int64; s: string"
#define ERR (&test_error)

static void write_parquet(const char *name, const nock_batch *rows, const char *options)
{
    nock_output *output;
    nock_writer *writer;
    OK(nock_output_open(NULL, scratch_path(name), options_of("create_folders=true"), &output, ERR));
    OK(nock_writer_open(NULL, keep(output), "parquet", nock_batch_schema(rows), options_of(options),
                        &writer, ERR));
    OK(nock_writer_write(writer, rows, ERR));
    OK(nock_writer_finish(writer, ERR));
    nock_writer_release(writer);
}

static void write_rows(const char *name, const char *rows)
{
    write_parquet(name, batch_from(schema_from(COLUMNS), rows), "row_group_size=3");
}

typedef struct source {
    nock_reader *rows;
    nock_state *position;
} source;

static source open_part(const char *path, int64_t part, int64_t parts)
{
    source opened;
    OK(nock_source_open(NULL, scratch_path(path), NULL, "source", part, parts, NULL,
                        options_of("batch_size=2"), &opened.rows, &opened.position, ERR));
    return (source){keep(opened.rows), keep(opened.position)};
}

static nock_table *rest_of(nock_reader *reader)
{
    nock_table *table;
    OK(nock_reader_read_all(NULL, reader, &table, ERR));
    return keep(table);
}

static nock_batch *next_of(nock_reader *reader)
{
    nock_batch *batch;
    OK(nock_reader_next(reader, &batch, ERR));
    return batch ? keep(batch) : NULL;
}

static nock_reader *scan(nock_state *state)
{
    nock_reader *rows;
    OK(nock_state_scan(state, &rows, ERR));
    return keep(rows);
}

static source resume(const char *path, source earlier)
{
    source later = open_part(path, 0, 1);
    nock_reader *rows = scan(earlier.position);
    for (nock_batch *batch; (batch = next_of(rows));)
        OK(nock_state_put(later.position, batch, ERR));
    return later;
}

TEST(a_source_resumes_after_any_batch)
{
    static const char *const expected[] = {"1, 2; a, b", "3; c", "4, 5; d, e",
                                           "6; f",       "7; g", "8, 9; h, null"};
    write_rows("resume/a.parquet", "1, 2, 3, 4, 5, 6, 7; a, b, c, d, e, f, g");
    write_rows("resume/b.parquet", ";");
    write_rows("resume/c/d.parquet", "8, 9; h, null");
    write_rows("resume/_staged/e.parquet", "0; hidden");

    source now = open_part("resume", 0, 1);
    for (int64_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(columns_text(next_of(now.rows)), expected[i]);
        now = resume(i % 2 ? "resume/" : "resume/**/*.parquet", now);
    }
    assert_null(next_of(now.rows));

    nock_reader *position = scan(now.position);
    OK(nock_reader_select(position, (int64_t[]){0, 2, 3}, 3, ERR));
    assert_string_equal(columns_text(rest_of(position)),
                        "a.parquet, b.parquet, c/d.parquet; 7, 0, 2; true, true, true");

    write_rows("resume/0.parquet", "10; new");
    assert_string_equal(columns_text(rest_of(resume("resume", now).rows)), "10; new");
}

TEST(a_file_has_one_name_however_its_folder_is_spelt)
{
    char url[PATH_MAX];
    char before[PATH_MAX];
    write_rows("my rows/deep/a.parquet", "1; a");
    (void)snprintf(url, sizeof url, "file://%s", scratch_path("my%20rows"));
    assert_non_null(getcwd(before, sizeof before));
    assert_int_equal(chdir(scratch_path("my rows")), 0);

    const char *const paths[] = {url, ".", "./", "../my rows//", "*/*.parquet", "**/*.parquet"};
    for (int64_t i = 0; i < COUNT_OF(paths); i++) {
        source opened;
        OK(nock_source_open(NULL, paths[i], NULL, "source", 0, 1, NULL, NULL, &opened.rows,
                            &opened.position, ERR));
        rest_of(keep(opened.rows));
        nock_reader *position = scan(keep(opened.position));
        OK(nock_reader_select(position, (int64_t[]){0}, 1, ERR));
        assert_string_equal(columns_text(rest_of(position)), "deep/a.parquet");
    }
    assert_int_equal(chdir(before), 0);
}

static void spoil(const char *name, long from, long count)
{
    FILE *file = fopen(scratch_path(name), "r+b");
    assert_non_null(file);
    assert_int_equal(fseek(file, from, from < 0 ? SEEK_END : SEEK_SET), 0);
    while (count-- > 0)
        assert_int_equal(fputc(0xff, file), 0xff);
    assert_int_equal(fclose(file), 0);
}

TEST(what_is_skipped_is_not_read)
{
    nock_batch *batch;
    write_rows("skip/a.parquet", "1, 2, 3, 4, 5, 6; a, b, c, d, e, f");
    source first = open_part("skip/a.parquet", 0, 1);
    for (int i = 0; i < 3; i++)
        next_of(first.rows);

    /* The first page, which is of the first column. */
    spoil("skip/a.parquet", 4, 16);
    assert_int_equal(nock_reader_next(open_part("skip", 0, 1).rows, &batch, ERR),
                     NOCK_ERROR_INVALID);
    assert_string_equal(columns_text(rest_of(resume("skip", first).rows)), "6; f");

    source narrow = open_part("skip", 0, 1);
    OK(nock_reader_select(narrow.rows, (int64_t[]){1}, 1, ERR));
    assert_string_equal(columns_text(rest_of(narrow.rows)), "a, b, c, d, e, f");

    /* A finished file is not even opened. */
    write_rows("finished/a.parquet", "1; a");
    write_rows("finished/b.parquet", "2; b");
    source whole = open_part("finished", 0, 1);
    rest_of(whole.rows);
    spoil("finished/b.parquet", -8, 8);
    assert_null(next_of(resume("finished", whole).rows));
}

TEST(columns_are_matched_by_name_and_selected_at_any_time)
{
    write_rows("select/day=1/a.parquet", "1, 2, 3; a, b, c");
    write_parquet("select/day=2/a.parquet", batch_from(schema_from("s: string; n: int8"), "d; 4"),
                  "");
    nock_reader *rows = open_part("select", 0, 1).rows;

    OK(nock_reader_select(rows, (int64_t[]){2, 1, 0}, 3, ERR));
    assert_string_equal(columns_text(next_of(rows)), "1, 1; a, b; 1, 2");
    OK(nock_reader_select(rows, (int64_t[]){2, 0}, 2, ERR));
    assert_string_equal(columns_text(rest_of(rows)), "3, 4; 1, 2");
}

TEST(a_selection_tells_apart_columns_of_one_name)
{
    write_parquet("twins/a.parquet", batch_from(schema_from("n: int8; n: int8"), "1; 2"), "");
    nock_reader *rows = open_part("twins", 0, 1).rows;

    OK(nock_reader_select(rows, (int64_t[]){1, 0, 1}, 3, ERR));
    OK(nock_reader_select(rows, (int64_t[]){2, 1}, 2, ERR));
    assert_string_equal(columns_text(rest_of(rows)), "2; 1");

    rows = open_part("twins", 0, 1).rows;
    OK(nock_reader_select(rows, NULL, 0, ERR));
    assert_int_equal(nock_batch_length(next_of(rows)), 1);
}

TEST(a_file_that_was_begun_must_not_go)
{
    nock_batch *batch;
    write_rows("gone/a.parquet", "1; a");
    write_rows("gone/b.parquet", "2, 3, 4; b, c, d");
    source first = open_part("gone", 0, 1);
    next_of(first.rows);
    next_of(first.rows);

    OK(nock_path_remove(NULL, scratch_path("gone/a.parquet"), NULL, ERR));
    assert_string_equal(columns_text(rest_of(resume("gone", first).rows)), "4; d");
    OK(nock_path_move(NULL, scratch_path("gone/b.parquet"), scratch_path("gone/c.parquet"), NULL,
                      ERR));
    FAILS(nock_reader_next(resume("gone", first).rows, &batch, ERR), NOCK_ERROR_INVALID,
          "b.parquet: only 2 of its rows were read");
}

TEST(each_file_belongs_to_one_part)
{
    for (int file = 0; file < 12; file++) {
        char name[40];
        char rows[40];
        (void)snprintf(name, sizeof name, "parts/%d.parquet", file);
        (void)snprintf(rows, sizeof rows, "%d; x", file);
        write_rows(name, rows);
    }
    nock_snapshots *snapshots;
    int seen[12] = {0};
    OK(nock_snapshots_open(NULL, scratch_path("parts/_snapshots"), NULL, &snapshots, ERR));
    keep(snapshots);

    /* Two sources read a file each, and then three read the rest. */
    for (int64_t parts = 2; parts <= 3; parts++) {
        for (int64_t part = 0; part < parts; part++) {
            source one = open_part("parts", part, parts);
            OK(nock_snapshots_restore(snapshots, parts - 2, one.position, part, parts, ERR));
            for (nock_batch *batch; (batch = next_of(one.rows));) {
                nock_span numbers = nock_array_span(nock_batch_column(batch, 0));
                seen[nock_span_int64(&numbers, 0)]++;
                if (parts == 2)
                    break;
            }
            OK(nock_snapshots_write(snapshots, parts - 1, one.position, part, parts, ERR));
        }
        OK(nock_snapshots_commit(snapshots, parts - 1, NOCK_SNAPSHOT_CHECKPOINT, ERR));
    }
    for (int file = 0; file < 12; file++)
        assert_int_equal(seen[file], 1);
}

TEST(a_source_refuses_what_would_lose_rows)
{
    nock_table *table;
    source none;
    write_rows("refuse/a.parquet", "1, 2, 3; a, b, c");
    source first = open_part("refuse", 0, 1);
    rest_of(first.rows);

    write_parquet("refuse/b.parquet", batch_from(schema_from("n: int64; more: bool"), "1; true"),
                  "");
    FAILS(nock_reader_read_all(NULL, resume("refuse", first).rows, &table, ERR), NOCK_ERROR_TYPE,
          "b.parquet: its schema is not the source's");
    write_rows("refuse/a.parquet", "1, 2, 3, 4; a, b, c, d");
    FAILS(nock_reader_read_all(NULL, resume("refuse", first).rows, &table, ERR), NOCK_ERROR_INVALID,
          "bytes when it was read");
    FAILS(nock_source_open(NULL, scratch_path("absent"), NULL, "s", 0, 1, NULL, NULL, &none.rows,
                           &none.position, ERR),
          NOCK_ERROR_IO, "absent");
    FAILS(nock_source_open(NULL, scratch_path("refuse"), NULL, "s", 2, 2, NULL, NULL, &none.rows,
                           &none.position, ERR),
          NOCK_ERROR_ARGUMENT, "no part 2 of 2");
}

static nock_operator *open_sink(const char *folder, const nock_schema *schema, int64_t part)
{
    nock_operator *sink;
    OK(nock_sink_open(NULL, scratch_path(folder), schema, part, NULL, NULL, &sink, ERR));
    return keep(sink);
}

static const char *files_in(const char *folder)
{
    static char names[1000];
    nock_listing *listing;
    int size = 0;

    OK(nock_path_list(NULL, scratch_path(folder), NULL, &listing, ERR));
    names[0] = '\0';
    for (int64_t i = 0; i < nock_listing_count(listing); i++)
        size += snprintf(names + size, sizeof names - size, "%s%s", i ? " " : "",
                         nock_listing_name(listing, i));
    nock_listing_release(listing);
    return names;
}

#define COMMIT(folder, id) nock_sink_commit(NULL, scratch_path(folder), id, NULL, ERR)
#define RECOVER(folder, id, roll_back)                                                             \
    nock_sink_recover(NULL, scratch_path(folder), id, roll_back, NULL, ERR)
#define ASSERT_COMMITTED(folder, expected)                                                         \
    assert_string_equal(columns_text(rest_of(open_part(folder, 0, 1).rows)), expected)

TEST(a_sink_stages_at_a_barrier_and_commits_on_request)
{
    nock_operator *left = open_sink("commit", schema_from(COLUMNS), 0);
    nock_operator *right = open_sink("commit", schema_from(COLUMNS), 1);

    OK(COMMIT("commit", 1));
    OK(PUSH_ROWS(left, "1; a"));
    OK(PUSH(left, WATERMARK, 5));
    OK(PUSH_ROWS(left, "2; b"));
    OK(PUSH_ROWS(right, ";"));
    OK(PUSH(left, BARRIER, 1));
    OK(PUSH(right, BARRIER, 1));
    OK(PUSH_ROWS(right, "3; c"));
    OK(PUSH(right, BARRIER, 10));
    assert_string_equal(files_in("commit"), "_staged/part-000000000001-00000.staged "
                                            "_staged/part-000000000010-00001.staged");
    for (int again = 0; again < 2; again++) {
        OK(COMMIT("commit", 9));
        assert_string_equal(files_in("commit"), "_staged/part-000000000010-00001.staged "
                                                "part-000000000001-00000.parquet");
    }
    OK(PUSH_ROWS(left, "4; d"));
    OK(COMMIT("commit", 10));
    ASSERT_COMMITTED("commit", "1, 2, 3; a, b, c");
    OK(PUSH(right, END, 0));
    FAILS(PUSH(left, END, 0), NOCK_ERROR_ARGUMENT, "rows after its last barrier");
}

TEST(recovery_leaves_exactly_the_rows_of_the_snapshot)
{
    nock_operator *sink = open_sink("recover", schema_from(COLUMNS), 0);
    const char *const rows[] = {"1; a", "2; b", "3; c", "4; d"};
    for (int64_t i = 0; i < COUNT_OF(rows); i++) {
        OK(PUSH_ROWS(sink, rows[i]));
        OK(PUSH(sink, BARRIER, i + 1));
    }
    OK(PUSH_ROWS(sink, "5; e"));
    write_rows("recover/part-9-0.parquet", "0; other");
    OK(COMMIT("recover", 2));

    char before[1000];
    (void)snprintf(before, sizeof before, "%s", files_in("recover"));
    FAILS(RECOVER("recover", 1, false), NOCK_ERROR_INVALID,
          "recover/part-000000000002-00000.parquet: it was committed after snapshot 1");
    assert_string_equal(files_in("recover"), before);

    OK(RECOVER("recover", 3, false));
    assert_string_equal(files_in("recover/_staged"), "");
    ASSERT_COMMITTED("recover", "1, 2, 3, 0; a, b, c, other");
    OK(RECOVER("recover", 1, true));
    ASSERT_COMMITTED("recover", "1, 0; a, other");
    OK(RECOVER("recover", 0, true));
    assert_string_equal(files_in("recover"), "part-9-0.parquet");
}

TEST(a_barrier_used_twice_replaces_no_file)
{
    const char *const found[] = {
        "twice/_staged/part-000000000001-00000.staged: it is already there",
        "twice/part-000000000001-00000.parquet: it is already there"};
    nock_operator *first = open_sink("twice", schema_from(COLUMNS), 0);
    OK(PUSH_ROWS(first, "1; a"));
    OK(PUSH(first, BARRIER, 1));

    for (int64_t i = 0; i < COUNT_OF(found); i++) {
        nock_operator *second = open_sink("twice", schema_from(COLUMNS), 0);
        OK(PUSH_ROWS(second, "2; b"));
        FAILS(PUSH(second, BARRIER, 1), NOCK_ERROR_INVALID, found[i]);
        OK(COMMIT("twice", 1));
        ASSERT_COMMITTED("twice", "1; a");
    }
}

TEST(files_that_no_sink_made_are_neither_removed_nor_replaced)
{
    nock_operator *sink = open_sink("foreign", schema_from(COLUMNS), 0);
    OK(PUSH_ROWS(sink, "1; a"));
    OK(PUSH(sink, BARRIER, 1));
    write_rows("foreign/part-000000000001-00000.parquet", "7, 8; x, y");
    FAILS(COMMIT("foreign", 1), NOCK_ERROR_INVALID, "it is already there");

    write_rows("foreign/_staged/upload", "1; a");
    write_rows("foreign/_staged/mine/writing-00000", "1; a");
    write_rows("foreign/_staged/writing-00000", "1; a");
    OK(RECOVER("foreign", 0, true));
    assert_string_equal(files_in("foreign"), "_staged/mine/writing-00000 _staged/upload");
}

TEST(a_given_schema_holds_whichever_files_are_there)
{
    source opened;
    write_rows("declared/m=10/a.parquet", "1; a");
    nock_schema *schema = schema_from("s: string; n: float64; more: bool; m: string");
    OK(nock_source_open(NULL, scratch_path("declared"), schema, "source", 0, 1, NULL, NULL,
                        &opened.rows, &opened.position, ERR));
    keep(opened.position);
    nock_table *rows = rest_of(keep(opened.rows));
    assert_true(nock_schema_equals(nock_table_schema(rows), schema, false));
    assert_string_equal(columns_text(rows), "a; 1; null; 10");
}

TEST(a_sink_refuses_a_wrong_call_at_once)
{
    nock_operator *sink;
    const char *folder = scratch_path("wrong");
    FAILS(nock_sink_open(NULL, folder, schema_from(COLUMNS), 0, NULL, options_of("compresion=zstd"),
                         &sink, ERR),
          NOCK_ERROR_ARGUMENT, "compresion");
    FAILS(nock_sink_open(NULL, folder, schema_from(COLUMNS), -1, NULL, NULL, &sink, ERR),
          NOCK_ERROR_ARGUMENT, "no part -1");
    FAILS(RECOVER("wrong", -1, true), NOCK_ERROR_ARGUMENT, "-1 is none");
}

typedef struct order {
    int32_t id;
    const char *customer;
} order;

TEST(records_reach_both_through_a_batcher)
{
    static const nock_member members[] = {NOCK_MEMBER_VALUE(order, id, "int32"),
                                          NOCK_MEMBER_STRING(order, customer)};
    nock_batcher *batcher;
    nock_batch *batch;
    order read[2];
    int64_t times[2];

    OK(nock_batcher_create(NULL, members, COUNT_OF(members), sizeof(order), &batcher, ERR));
    nock_operator *sink = open_sink("records", nock_batcher_schema(keep(batcher)), 0);
    OK(nock_batcher_append(batcher, (order[]){{7, "Zoë"}, {8, NULL}}, (int64_t[]){-1, 1500}, 2,
                           ERR));
    OK(nock_batcher_finish(batcher, &batch, ERR));
    OK(nock_operator_push(sink, NOCK_EVENT_BATCH, keep(batch), 0, ERR));
    OK(PUSH(sink, BARRIER, 1));
    OK(COMMIT("records", 1));

    int64_t before = nock_batcher_rows_read();
    OK(nock_batcher_read(batcher, next_of(open_part("records", 0, 1).rows), read, times, ERR));
    assert_int_equal(nock_batcher_rows_read() - before, 2);
    assert_true(read[0].id == 7 && read[1].id == 8 && times[0] == -1 && times[1] == 1500);
    assert_string_equal(read[0].customer, "Zoë");
    assert_null(read[1].customer);
}

static nock_status copy_rows(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    source from = {0};
    nock_operator *sink = NULL;
    nock_batch *batch = NULL;
    (void)state;

    TRY(nock_sink_recover(ctx, scratch_path("sweep_out"), 0, true, NULL, err));
    TRY(nock_source_open(ctx, scratch_path("sweep"), NULL, "source", 0, 1, NULL, NULL, &from.rows,
                         &from.position, err));
    TRY(nock_reader_select(from.rows, (int64_t[]){0}, 1, err));
    TRY(nock_sink_open(ctx, scratch_path("sweep_out"), nock_reader_schema(from.rows), 0, NULL, NULL,
                       &sink, err));
    do {
        nock_batch_release(MOVE(batch));
        TRY(nock_reader_next(from.rows, &batch, err));
        TRY(nock_operator_push(sink, batch ? NOCK_EVENT_BATCH : NOCK_EVENT_BARRIER, batch, 1, err));
    } while (batch);
    TRY(nock_sink_commit(ctx, scratch_path("sweep_out"), 1, NULL, err));
    ASSERT_COMMITTED("sweep_out", "1, 2");
done:
    nock_batch_release(batch);
    nock_operator_release(sink);
    nock_state_release(from.position);
    nock_reader_release(from.rows);
    return status;
}

TEST(each_allocation_may_fail)
{
    write_rows("sweep/a.parquet", "1, 2; a, b");
    assert_true(sweep_allocations(copy_rows, NULL) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_resumes_after_any_batch),
        cmocka_unit_test(a_file_has_one_name_however_its_folder_is_spelt),
        cmocka_unit_test(what_is_skipped_is_not_read),
        cmocka_unit_test(columns_are_matched_by_name_and_selected_at_any_time),
        cmocka_unit_test(a_selection_tells_apart_columns_of_one_name),
        cmocka_unit_test(a_file_that_was_begun_must_not_go),
        cmocka_unit_test(each_file_belongs_to_one_part),
        cmocka_unit_test(a_source_refuses_what_would_lose_rows),
        cmocka_unit_test(a_sink_stages_at_a_barrier_and_commits_on_request),
        cmocka_unit_test(recovery_leaves_exactly_the_rows_of_the_snapshot),
        cmocka_unit_test(a_barrier_used_twice_replaces_no_file),
        cmocka_unit_test(files_that_no_sink_made_are_neither_removed_nor_replaced),
        cmocka_unit_test(a_given_schema_holds_whichever_files_are_there),
        cmocka_unit_test(a_sink_refuses_a_wrong_call_at_once),
        cmocka_unit_test(records_reach_both_through_a_batcher),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
