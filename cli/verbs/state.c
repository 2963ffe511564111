/* nock state */
#include <string.h>
#include <strings.h>

#include <nock/snapshot.h>
#include <nock/span.h>

#include "files.h"

#define SCREEN_ROWS 40

static const char *folder_of(const command *self)
{
    return file_name(self->files[1]);
}

/* An empty listing is more likely a mistyped folder than a fact worth a table. */
static nock_status list_all(const command *self, nock_snapshots *snapshots, nock_batch **out,
                            nock_error *err)
{
    CHECK(nock_snapshots_list(snapshots, out, err));
    if (nock_batch_length(*out) == 0)
        return ERROR(NOCK_ERROR_NOT_FOUND, "%s: it has no snapshots", folder_of(self));
    return NOCK_OK;
}

static nock_status run_list(command *self, nock_snapshots *snapshots, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *list = NULL;
    nock_table *table = NULL;
    nock_reader *rows = NULL;

    TRY(list_all(self, snapshots, &list, err));
    TRY(nock_table_from_batches(self->ctx, nock_batch_schema(list), &list, 1, &table, err));
    TRY(nock_reader_from_table(self->ctx, table, 0, &rows, err));
    TRY(write_rows(self, rows, INT64_MAX, err));
done:
    nock_reader_release(rows);
    nock_table_release(table);
    nock_batch_release(list);
    return status;
}

static nock_status choose_snapshot(const command *self, nock_snapshots *snapshots, int64_t *id,
                                   nock_error *err)
{
    const char *reason;
    if (self->values[FLAG_SNAPSHOT])
        return command_count(self, FLAG_SNAPSHOT, id, err);

    CHECK(nock_snapshots_newest(snapshots, id, err));
    for (int64_t i = 0; (reason = nock_snapshots_passed_over(snapshots, i)); i++) {
        nock_error notice;
        nock_error_set(&notice, NOCK_ERROR_INVALID, "passed over %s", reason);
        report(&notice, false);
    }
    return *id ? NOCK_OK
               : ERROR(NOCK_ERROR_NOT_FOUND, "%s: it has no whole snapshot", folder_of(self));
}

static nock_status run_show(command *self, nock_snapshots *snapshots, nock_error *err)
{
    nock_reader *rows = NULL;
    int64_t id = 0;

    CHECK(choose_snapshot(self, snapshots, &id, err));
    CHECK(nock_snapshots_read(snapshots, id, self->file_count > 2 ? self->files[2] : NULL, &rows,
                              err));
    nock_status status = write_rows(self, rows, SCREEN_ROWS, err);
    nock_reader_release(rows);
    return status;
}

static void verify_one(command *self, nock_snapshots *snapshots, int64_t id)
{
    nock_error failure;
    if (nock_snapshots_verify(snapshots, id, &failure) == NOCK_OK) {
        printf("snapshot %" PRId64 ": whole\n", id);
        return;
    }
    report(&failure, false);
    self->exit_code = EXIT_DATA;
}

static nock_status run_verify(command *self, nock_snapshots *snapshots, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *list = NULL;
    int64_t id = 0;

    if (self->values[FLAG_SNAPSHOT]) {
        CHECK(command_count(self, FLAG_SNAPSHOT, &id, err));
        verify_one(self, snapshots, id);
        return NOCK_OK;
    }
    TRY(list_all(self, snapshots, &list, err));
    nock_span ids = nock_array_span(nock_batch_column(list, 0));
    nock_span kinds = nock_array_span(nock_batch_column(list, 1));
    for (int64_t row = 0, size; row < ids.length; row++) {
        const uint8_t *kind = nock_span_bytes(&kinds, row, &size);
        /* Every engine that runs, or was killed, leaves one of these. */
        if (size == (int64_t)strlen("unfinished") && memcmp(kind, "unfinished", size) == 0)
            printf("snapshot %" PRId64 ": unfinished\n", nock_span_int64(&ids, row));
        else
            verify_one(self, snapshots, nock_span_int64(&ids, row));
    }
done:
    nock_batch_release(list);
    return status;
}

static nock_status run_state(command *self, nock_error *err)
{
    static const struct {
        const char *name;
        int most_words;
        nock_status (*run)(command *, nock_snapshots *, nock_error *);
    } actions[] = {{"list", 2, run_list}, {"show", 3, run_show}, {"verify", 2, run_verify}};
    nock_snapshots *snapshots = NULL;

    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        if (strcasecmp(self->files[0], actions[i].name) != 0)
            continue;
        if (self->file_count > actions[i].most_words)
            return USAGE("state %s takes one folder", actions[i].name);
        CHECK(check_destination(self, err));
        CHECK(nock_snapshots_open(self->ctx, self->files[1], NULL, &snapshots, err));
        nock_status status = actions[i].run(self, snapshots, err);
        nock_snapshots_release(snapshots);
        return status;
    }
    return USAGE("state is followed by list, show or verify, not \"%s\"", self->files[0]);
}

const verb state_verb = {
    .name = "state",
    .files = "list|show|verify FOLDER [STATE]",
    .min_files = 2,
    .max_files = 3,
    .reads_no_input = true,
    .summary = "List, show and check a stream engine's snapshots",
    .details =
        "list gives a row for each snapshot. show gives the rows of one state in the newest\n"
        "whole snapshot, or with no STATE its files. verify reads every file, and exits\n"
        "with 1 if a snapshot that was committed is torn or damaged.\n",
    .examples = "  nock state list snapshots\n"
                "  nock state show snapshots window --snapshot 12 -o window.csv\n"
                "  nock state verify snapshots\n",
    .flags = {FLAG_SNAPSHOT, FLAG_TABLE, OUTPUT_FLAGS},
    .run = run_state,
};
