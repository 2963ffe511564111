/* Writing, choosing and restoring snapshots. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include <nock/query.h>
#include <nock/shuffle.h>
#include <nock/snapshot.h>

#include "core/datum.h"
#include "support/events.h"
#include "support/ipc_bytes.h"

#define TOTALS "k: string; total: int64"
#define ROWS "a, b, c, d, e, f, g, null; 1, 2, 3, 4, 5, 6, 7, 8"

static nock_snapshots *snapshots_in(const char *name)
{
    nock_snapshots *snapshots;
    OK(nock_snapshots_open(NULL, scratch_path(name), NULL, &snapshots, &test_error));
    return keep(snapshots);
}

static nock_state *empty_state(const char *name, const nock_schema *schema)
{
    nock_state *state;
    OK(nock_state_create(NULL, name, schema, 1, NULL, NULL, NULL, &state, &test_error));
    return keep(state);
}

/* The share of ROWS that belongs to a part. */
static nock_state *totals(int64_t part, int64_t parts)
{
    nock_schema *schema = schema_from(TOTALS);
    nock_state *state = empty_state("totals", schema);
    nock_table *table, *split[8];
    nock_reader *reader;
    nock_batch *batch = batch_from(schema, ROWS);

    OK(nock_table_from_batches(NULL, schema, &batch, 1, &table, &test_error));
    OK(nock_table_split(NULL, keep(table), (int64_t[]){0}, 1, parts, split, &test_error));
    for (int64_t i = 0; i < parts; i++)
        keep(split[i]);
    OK(nock_reader_from_table(NULL, split[part], 0, &reader, &test_error));
    OK(nock_reader_next(keep(reader), &batch, &test_error));
    if (batch)
        OK(nock_state_put(state, keep(batch), &test_error));
    return state;
}

static void save(nock_snapshots *snapshots, int64_t id, int64_t parts, nock_snapshot_kind kind)
{
    for (int64_t part = 0; part < parts; part++)
        OK(nock_snapshots_write(snapshots, id, totals(part, parts), part, parts, &test_error));
    OK(nock_snapshots_commit(snapshots, id, kind, &test_error));
}

static const char *sorted(nock_reader *rows)
{
    nock_reader *ordered;
    nock_table *table;
    OK(nock_reader_query(NULL, keep(rows), options_of("order_by=1"), &ordered, &test_error));
    OK(nock_reader_read_all(NULL, keep(ordered), &table, &test_error));
    return columns_text(keep(table));
}

static const char *rows_of(nock_state *state)
{
    nock_reader *rows;
    OK(nock_state_scan(state, &rows, &test_error));
    return sorted(rows);
}

static const char *listed(nock_snapshots *snapshots)
{
    nock_batch *all, *two;
    OK(nock_snapshots_list(snapshots, &all, &test_error));
    OK(nock_batch_select(NULL, keep(all), (int64_t[]){0, 1}, 2, &two, &test_error));
    return columns_text(keep(two));
}

static int64_t newest(nock_snapshots *snapshots)
{
    int64_t id;
    OK(nock_snapshots_newest(snapshots, &id, &test_error));
    return id;
}

/* Valid until the next call. */
static const char *only_file(const char *pattern)
{
    static char path[4096];
    glob_t found;
    assert_int_equal(glob(scratch_path(pattern), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    (void)snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void flip_bit(const char *path, long position)
{
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    assert_int_equal(fseek(file, position, SEEK_SET), 0);
    int byte = fgetc(file);
    assert_int_equal(fseek(file, position, SEEK_SET), 0);
    assert_int_equal(fputc(byte ^ 4, file), byte ^ 4);
    assert_int_equal(fclose(file), 0);
}

TEST(a_restore_works_at_any_parallelism)
{
    nock_snapshots *snapshots = snapshots_in("rescale");
    char expected[200];

    for (int64_t before = 1; before <= 5; before++) {
        nock_reader *all;
        save(snapshots, before, before, NOCK_SNAPSHOT_CHECKPOINT);
        OK(nock_snapshots_read(snapshots, before, "totals", &all, &test_error));
        assert_string_equal(sorted(all), ROWS);

        for (int64_t after = 1; after <= 7; after++) {
            for (int64_t part = 0; part < after; part++) {
                nock_state *state = empty_state("totals", schema_from(TOTALS));
                OK(nock_snapshots_restore(snapshots, before, state, part, after, &test_error));
                (void)snprintf(expected, sizeof expected, "%s", rows_of(totals(part, after)));
                assert_string_equal(rows_of(state), expected);
            }
        }
    }
}

TEST(an_empty_folder_starts_from_nothing)
{
    nock_snapshots *snapshots = snapshots_in("empty");
    int64_t id;

    assert_int_equal(newest(snapshots), 0);
    assert_null(nock_snapshots_passed_over(snapshots, 0));
    OK(nock_snapshots_next_id(snapshots, &id, &test_error));
    assert_int_equal(id, 1);
    OK(nock_snapshots_restore(snapshots, 0, totals(0, 1), 0, 1, &test_error));
    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    FAILS(nock_snapshots_verify(snapshots, 1, &test_error), NOCK_ERROR_NOT_FOUND, "no such");
}

TEST(the_newest_whole_one_is_taken)
{
    nock_snapshots *snapshots = snapshots_in("torn");
    const char *const reasons[] = {"06: it is unfinished", "_checkpoint.", "is missing",
                                   "bytes, not", "it is damaged"};
    int64_t id;

    for (id = 1; id <= 5; id++)
        save(snapshots, id, 2, NOCK_SNAPSHOT_CHECKPOINT);
    flip_bit(only_file("torn/*2/totals.1-*"), 400);
    assert_int_equal(truncate(only_file("torn/*3/totals.0-*"), 100), 0);
    assert_int_equal(unlink(only_file("torn/*4/totals.1-*")), 0);
    flip_bit(only_file("torn/*5/_checkpoint.*"), 0);
    OK(nock_snapshots_write(snapshots, 6, totals(0, 2), 0, 2, &test_error));
    write_file(scratch_path("torn/notes.txt"), "x", 1);

    assert_int_equal(newest(snapshots), 1);
    for (int64_t i = 0; i < COUNT_OF(reasons); i++)
        assert_non_null(strstr(nock_snapshots_passed_over(snapshots, i), reasons[i]));
    assert_null(nock_snapshots_passed_over(snapshots, COUNT_OF(reasons)));
    OK(nock_snapshots_next_id(snapshots, &id, &test_error));
    assert_int_equal(id, 7);

    nock_state *state = empty_state("totals", schema_from(TOTALS));
    FAILS(nock_snapshots_restore(snapshots, 2, state, 1, 2, &test_error), NOCK_ERROR_INVALID,
          "it is damaged");
    assert_string_equal(rows_of(state), "; ");
}

TEST(only_a_whole_snapshot_is_committed)
{
    nock_snapshots *snapshots = snapshots_in("partial");
#define COMMIT(id) nock_snapshots_commit(snapshots, id, NOCK_SNAPSHOT_CHECKPOINT, &test_error)

    FAILS(COMMIT(1), NOCK_ERROR_INVALID, "no state was written");
    OK(nock_snapshots_write(snapshots, 1, totals(0, 3), 0, 3, &test_error));
    OK(nock_snapshots_write(snapshots, 1, totals(2, 3), 2, 3, &test_error));
    FAILS(COMMIT(1), NOCK_ERROR_INVALID, "state \"totals\" lacks part 1 of 3");
    FAILS(nock_snapshots_write(snapshots, 1, totals(0, 1), 1, 3, &test_error), NOCK_ERROR_INVALID,
          "do not belong to part 1 of 3");
    OK(nock_snapshots_write(snapshots, 1, totals(1, 3), 1, 3, &test_error));
    OK(COMMIT(1));
    OK(COMMIT(1));
    FAILS(nock_snapshots_commit(snapshots, 1, NOCK_SNAPSHOT_SAVEPOINT, &test_error),
          NOCK_ERROR_INVALID, "already committed, as a checkpoint");
    FAILS(nock_snapshots_write(snapshots, 1, totals(0, 3), 0, 3, &test_error), NOCK_ERROR_INVALID,
          "already committed");

    OK(nock_snapshots_write(snapshots, 2, totals(0, 1), 0, 1, &test_error));
    OK(nock_snapshots_write(snapshots, 2, totals(1, 2), 1, 2, &test_error));
    FAILS(COMMIT(2), NOCK_ERROR_INVALID, "written twice");
    assert_string_equal(listed(snapshots), "1, 2; checkpoint, unfinished");
}

TEST(another_state_is_refused)
{
    nock_snapshots *snapshots = snapshots_in("other");
    nock_schema *schema = schema_from("event_time: timestamp[s]; a: int8; b: int8");
    const char *const windows[] = {"size_ms=5 agg=sum(a)", "size_ms=7 agg=sum(a)",
                                   "size_ms=5 agg=sum(b)"};
    nock_operator *op;
    nock_state *states[3];

    save(snapshots, 1, 1, NOCK_SNAPSHOT_CHECKPOINT);
#define RESTORE(id, state) nock_snapshots_restore(snapshots, id, state, 0, 1, &test_error)
    FAILS(RESTORE(1, empty_state("sums", schema_from(TOTALS))), NOCK_ERROR_NOT_FOUND,
          "no state \"sums\", only: totals");
    FAILS(RESTORE(1, empty_state("totals", schema_from("k: string; total: float64"))),
          NOCK_ERROR_TYPE, "total");

    for (int i = 0; i < 3; i++) {
        OK(nock_operator_window(NULL, schema, options_of(windows[i]), NULL, NULL, &op, &states[i],
                                &test_error));
        keep(op);
        keep(states[i]);
    }
    OK(nock_snapshots_write(snapshots, 2, states[0], 0, 1, &test_error));
    OK(COMMIT(2));
    OK(RESTORE(2, states[0]));
    FAILS(RESTORE(2, states[1]), NOCK_ERROR_TYPE, "nock:window_ms is \"5\"");
    FAILS(RESTORE(2, states[2]), NOCK_ERROR_TYPE, "nock:window_agg is \"sum(a)\"");
}

TEST(pruning_keeps_savepoints_and_work_in_progress)
{
    nock_snapshots *snapshots = snapshots_in("prune");

    save(snapshots, 1, 1, NOCK_SNAPSHOT_CHECKPOINT);
    save(snapshots, 2, 2, NOCK_SNAPSHOT_SAVEPOINT);
    save(snapshots, 3, 1, NOCK_SNAPSHOT_CHECKPOINT);
    OK(nock_snapshots_write(snapshots, 4, totals(0, 2), 0, 2, &test_error));
    save(snapshots, 5, 1, NOCK_SNAPSHOT_CHECKPOINT);
    OK(nock_snapshots_write(snapshots, 6, totals(0, 2), 0, 2, &test_error));
    OK(nock_snapshots_prune(snapshots, 2, &test_error));
    assert_string_equal(listed(snapshots),
                        "2, 3, 5, 6; savepoint, checkpoint, checkpoint, unfinished");
    assert_int_equal(access(scratch_path("prune/snapshot-000000000001"), F_OK), -1);
}

TEST(pruning_leaves_other_files_and_what_a_link_leads_to)
{
    nock_snapshots *archive = snapshots_in("archive");
    nock_snapshots *snapshots = snapshots_in("others");
    save(archive, 1, 1, NOCK_SNAPSHOT_CHECKPOINT);
    save(snapshots, 2, 1, NOCK_SNAPSHOT_CHECKPOINT);
    save(snapshots, 3, 1, NOCK_SNAPSHOT_CHECKPOINT);
    assert_int_equal(
        symlink("../archive/snapshot-000000000001", scratch_path("others/snapshot-000000000001")),
        0);
    assert_int_equal(fclose(fopen(scratch_path("others/snapshot-000000000002/NOTES"), "w")), 0);
    assert_int_equal(fclose(fopen(scratch_path("others/snapshot-000000000002/_writing.a.0"), "w")),
                     0);

    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    assert_string_equal(listed(snapshots), "2, 3; unfinished, checkpoint");
    assert_non_null(strstr(only_file("others/snapshot-000000000002/*"), "NOTES"));
    assert_int_equal(newest(archive), 1);
}

TEST(an_abandoned_snapshot_is_never_whole_again)
{
    nock_snapshots *snapshots;
    OK(nock_snapshots_open(NULL, scratch_path("abandon"), options_of("max_depth=1"), &snapshots,
                           &test_error));
    for (int64_t id = 1; id <= 3; id++)
        save(snapshots, id, 1, NOCK_SNAPSHOT_CHECKPOINT);
    OK(nock_snapshots_abandon_after(keep(snapshots), 1, &test_error));
    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    assert_int_equal(newest(snapshots), 1);
    FAILS(nock_snapshots_restore(snapshots, 2, totals(0, 1), 0, 1, &test_error), NOCK_ERROR_INVALID,
          "it was abandoned");

    save(snapshots, 4, 1, NOCK_SNAPSHOT_CHECKPOINT);
    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    assert_string_equal(listed(snapshots), "4; checkpoint");
    FAILS(nock_snapshots_open(NULL, "x", options_of("bogus=1"), &snapshots, &test_error),
          NOCK_ERROR_ARGUMENT, "bogus");
}

TEST(a_write_that_finds_no_room_harms_nothing)
{
    nock_snapshots *snapshots = snapshots_in("full");
    nock_state *state = totals(0, 1);
    struct rlimit usual, tight;

    save(snapshots, 1, 1, NOCK_SNAPSHOT_CHECKPOINT);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    tight = (struct rlimit){300, usual.rlim_max};
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    nock_status status = nock_snapshots_write(snapshots, 2, state, 0, 1, &test_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_int_equal(status, NOCK_ERROR_IO);
    assert_int_equal(test_error.system_code, EFBIG);
    assert_string_equal(listed(snapshots), "1; checkpoint");
    OK(nock_snapshots_write(snapshots, 3, state, 0, 1, &test_error));
    OK(COMMIT(3));
    assert_int_equal(newest(snapshots), 3);
}

static nock_status save_and_restore(nock_context *ctx, void *state, nock_error *err)
{
    static int64_t id;
    nock_status status = NOCK_OK;
    nock_snapshots *snapshots = NULL;
    nock_reader *rows = NULL;
    nock_batch *list = NULL;
    int64_t found;

    TRY(nock_snapshots_open(ctx, scratch_path("sweep"), NULL, &snapshots, err));
    TRY(nock_snapshots_write(snapshots, ++id, state, 0, 1, err));
    TRY(nock_snapshots_commit(snapshots, id, NOCK_SNAPSHOT_CHECKPOINT, err));
    TRY(nock_snapshots_prune(snapshots, 1, err));
    TRY(nock_snapshots_newest(snapshots, &found, err));
    assert_int_equal(found, id);
    TRY(nock_snapshots_restore(snapshots, id, totals(0, 2), 0, 2, err));
    TRY(nock_snapshots_read(snapshots, id, "totals", &rows, err));
    TRY(nock_snapshots_list(snapshots, &list, err));
done:
    nock_batch_release(list);
    nock_reader_release(rows);
    nock_snapshots_release(snapshots);
    if (snapshots)
        OK(nock_snapshots_prune(snapshots_in("sweep"), 1, &test_error));
    return status;
}

TEST(each_allocation_may_fail)
{
    assert_true(sweep_allocations(save_and_restore, totals(0, 1)) > 100);
}

TEST(pruning_never_takes_the_only_whole_checkpoint)
{
    nock_snapshots *snapshots = snapshots_in("fallback");
    for (int64_t id = 1; id <= 4; id++)
        save(snapshots, id, 1, NOCK_SNAPSHOT_CHECKPOINT);
    flip_bit(only_file("fallback/*3/totals.*"), 400);
    assert_int_equal(unlink(only_file("fallback/*4/totals.*")), 0);

    snapshots = snapshots_in("fallback");
    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    assert_string_equal(listed(snapshots), "2, 3, 4; checkpoint, checkpoint, checkpoint");
    save(snapshots, 5, 1, NOCK_SNAPSHOT_CHECKPOINT);
    OK(nock_snapshots_prune(snapshots, 1, &test_error));
    assert_string_equal(listed(snapshots), "5; checkpoint");
}

TEST(values_that_were_replaced_take_no_room_in_a_dictionary)
{
    nock_snapshots *snapshots = snapshots_in("narrow");
    nock_schema *schema =
        schema_from("k: int64; v: dictionary<values=string, indices=int8, ordered=0>");
    nock_state *state = empty_state("names", schema);
    nock_reader *rows;
    char row[64];

    for (int step = 0; step < 400; step++) {
        (void)snprintf(row, sizeof row, "%d, 9; v%d, w%d", step / 100, step, step);
        OK(nock_state_put(state, batch_from(schema, row), &test_error));
    }
    OK(nock_snapshots_write(snapshots, 1, state, 0, 1, &test_error));
    OK(COMMIT(1));
    OK(nock_snapshots_read(snapshots, 1, "names", &rows, &test_error));
    assert_string_equal(sorted(rows), "0, 1, 2, 3, 9; v99, v199, v299, v399, w399");
}

/* Made in a context that is released before any of it is used. */
static nock_operator *shuffled_windows(const nock_schema *schema, int64_t parts,
                                       nock_state **states, event_log *logs)
{
    nock_context *ctx;
    nock_operator *shuffle, *window, *shown;

    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    OK(nock_operator_shuffle(ctx, schema, (int64_t[]){1}, 1, &shuffle, &test_error));
    for (int64_t part = 0; part < parts; part++) {
        OK(nock_operator_window(ctx, schema,
                                options_of("size_ms=86400000 group_by=k agg=sum(n) late=drop"),
                                NULL, NULL, &window, &states[part], &test_error));
        keep(states[part]);
        OK(nock_operator_project(ctx, nock_operator_output_schema(window), "k, \"sum(n)\"", &shown,
                                 &test_error));
        OK(nock_operator_connect(shuffle, keep(window), &test_error));
        OK(nock_operator_connect(window, keep(shown), &test_error));
        connect_log(shown, &logs[part]);
    }
    nock_context_release(ctx);
    return keep(shuffle);
}

TEST(a_window_goes_on_at_another_parallelism)
{
#define DAY_2 "1970-01-02, "
    static event_log logs[2], unread[3];
    nock_snapshots *snapshots = snapshots_in("windows");
    nock_schema *schema = schema_from(
        "event_time: timestamp[s]; k: dictionary<values=string, indices=int8, ordered=0>; n: int8");
    nock_state *states[3];
    nock_operator *op = shuffled_windows(schema, 3, states, unread);

    OK(PUSH_ROWS(op, DAY_2 DAY_2 DAY_2 DAY_2 "1970-01-01; a, b, c, null, a; 1, 2, 3, 4, 50"));
    OK(PUSH(op, WATERMARK, 86400000));
    for (int64_t part = 0; part < 3; part++)
        OK(nock_snapshots_write(snapshots, 1, states[part], part, 3, &test_error));
    OK(COMMIT(1));

    op = shuffled_windows(schema, 2, states, logs);
    for (int64_t part = 0; part < 2; part++)
        OK(nock_snapshots_restore(snapshots, 1, states[part], part, 2, &test_error));
    OK(PUSH(op, WATERMARK, 86400000));
    OK(PUSH_ROWS(op, DAY_2 DAY_2 DAY_2 DAY_2 "1970-01-01; null, c, b, a, a; 40, 30, 20, 10, 60"));
    OK(PUSH(op, END, 0));
    ASSERT_EVENTS(&logs[0], "watermark 86400000 (a, null; 11, 44) end");
    ASSERT_EVENTS(&logs[1], "watermark 86400000 (b, c; 22, 33) end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restore_works_at_any_parallelism),
        cmocka_unit_test(an_empty_folder_starts_from_nothing),
        cmocka_unit_test(the_newest_whole_one_is_taken),
        cmocka_unit_test(only_a_whole_snapshot_is_committed),
        cmocka_unit_test(another_state_is_refused),
        cmocka_unit_test(pruning_keeps_savepoints_and_work_in_progress),
        cmocka_unit_test(pruning_leaves_other_files_and_what_a_link_leads_to),
        cmocka_unit_test(an_abandoned_snapshot_is_never_whole_again),
        cmocka_unit_test(a_write_that_finds_no_room_harms_nothing),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(pruning_never_takes_the_only_whole_checkpoint),
        cmocka_unit_test(values_that_were_replaced_take_no_room_in_a_dictionary),
        cmocka_unit_test(a_window_goes_on_at_another_parallelism),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
