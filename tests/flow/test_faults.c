/* Snapshots, sources, sinks and channels, with each fault in turn. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nock/channel.h>
#include <nock/connector.h>
#include <nock/files.h>
#include <nock/path.h>
#include <nock/snapshot.h>

#include "base/vector.h"
#include "core/datum.h"
#include "support/events.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"
#include "support/sweep.h"

#define OLD_ROWS "1, 2; a, b"
#define NEW_ROWS "1, 2; c, d"
#define LARGE_ROWS 2000

typedef struct scene {
    const char *folder;
    nock_schema *schema;
    nock_batch *rows[2];
    nock_table *found;
    const char *address;
} scene;

static scene new_scene(void)
{
    nock_schema *schema = schema_from("k: int64; v: string");
    return (scene){
        scratch_path("flow"), schema, {batch_from(schema, OLD_ROWS), batch_from(schema, NEW_ROWS)}};
}

static nock_status snapshot(nock_context *ctx, const scene *self, int64_t id, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_state *state = NULL;
    nock_snapshots *snapshots = NULL;

    TRY(nock_state_create(ctx, "s", self->schema, 1, NULL, NULL, NULL, &state, err));
    TRY(nock_state_put(state, self->rows[id - 1], err));
    TRY(nock_snapshots_open(ctx, self->folder, NULL, &snapshots, err));
    TRY(nock_snapshots_write(snapshots, id, state, 0, 1, err));
    TRY(nock_snapshots_commit(snapshots, id, NOCK_SNAPSHOT_CHECKPOINT, err));
done:
    nock_snapshots_release(snapshots);
    nock_state_release(state);
    return status;
}

static nock_status restore(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    scene *self = state;
    nock_state *restored = NULL;
    nock_snapshots *snapshots = NULL;
    int64_t id;

    TRY(nock_state_create(ctx, "s", self->schema, 1, NULL, NULL, NULL, &restored, err));
    TRY(nock_snapshots_open(ctx, self->folder, NULL, &snapshots, err));
    TRY(nock_snapshots_newest(snapshots, &id, err));
    TRY(nock_snapshots_restore(snapshots, id, restored, 0, 1, err));
    TRY(nock_state_get(restored, self->rows[0], &self->found, err));
done:
    nock_snapshots_release(snapshots);
    nock_state_release(restored);
    return status;
}

/* Valid until the next call. */
static const char *take_found(scene *self)
{
    const char *rows = self->found ? columns_text(self->found) : "";
    nock_table_release(MOVE(self->found));
    return rows;
}

static void start_with_one_snapshot(void *state)
{
    const scene *self = state;
    remove_folder(self->folder);
    OK(snapshot(NULL, self, 1, &test_error));
}

static nock_status snapshot_and_prune(nock_context *ctx, void *state, nock_error *err)
{
    const scene *self = state;
    nock_snapshots *snapshots;
    CHECK(snapshot(ctx, self, 2, err));
    CHECK(nock_snapshots_open(ctx, self->folder, NULL, &snapshots, err));
    nock_status status = nock_snapshots_prune(snapshots, 1, err);
    nock_snapshots_release(snapshots);
    return status;
}

static void check_old_or_new(void *state, bool succeeded)
{
    OK(restore(NULL, state, &test_error));
    const char *rows = take_found(state);
    if (succeeded || strcmp(rows, OLD_ROWS) != 0)
        assert_string_equal(rows, NEW_ROWS);
}

TEST(a_snapshot_that_fails_leaves_a_whole_one)
{
    static const swept_job job = {start_with_one_snapshot, snapshot_and_prune, check_old_or_new,
                                  "/flow"};
    scene self = new_scene();
    assert_true(sweep_all_faults(&job, &self) > 40);
}

static void check_new(void *state, bool succeeded)
{
    assert_string_equal(take_found(state), succeeded ? NEW_ROWS : "");
}

TEST(a_fault_never_makes_a_restore_take_an_older_snapshot)
{
    static const swept_job job = {NULL, restore, check_new, "/flow"};
    scene self = new_scene();
    start_with_one_snapshot(&self);
    OK(snapshot(NULL, &self, 2, &test_error));
    assert_true(sweep_all_faults(&job, &self) > 20);
}

/* A run from the snapshot before `id` to that one. */
static nock_status sink(nock_context *ctx, const scene *self, int64_t id, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_operator *op = NULL;

    TRY(nock_sink_recover(ctx, self->folder, id - 1, true, NULL, err));
    TRY(nock_sink_open(ctx, self->folder, self->schema, 0, NULL, NULL, &op, err));
    TRY(nock_operator_push(op, NOCK_EVENT_BATCH, self->rows[id - 1], 0, err));
    TRY(nock_operator_push(op, NOCK_EVENT_BARRIER, NULL, id, err));
    TRY(nock_sink_commit(ctx, self->folder, id, NULL, err));
done:
    nock_operator_release(op);
    return status;
}

static nock_status read_source(nock_context *ctx, void *state, nock_error *err)
{
    scene *self = state;
    nock_reader *reader;
    nock_state *position;

    CHECK(
        nock_source_open(ctx, self->folder, NULL, "at", 0, 1, NULL, NULL, &reader, &position, err));
    nock_status status = nock_reader_read_all(ctx, reader, &self->found, err);
    nock_reader_release(reader);
    nock_state_release(position);
    return status;
}

static void start_with_one_file(void *state)
{
    const scene *self = state;
    remove_folder(self->folder);
    OK(sink(NULL, self, 1, &test_error));
}

static nock_status sink_again(nock_context *ctx, void *state, nock_error *err)
{
    return sink(ctx, state, 2, err);
}

static void check_both(void *state, bool succeeded)
{
    assert_string_equal(take_found(state), succeeded ? "1, 2, 1, 2; a, b, c, d" : "");
}

static void check_exactly_once(void *state, bool succeeded)
{
    OK(read_source(NULL, state, &test_error));
    nock_table_release(MOVE(((scene *)state)->found));
    if (!succeeded)
        OK(sink(NULL, state, 2, &test_error));
    OK(read_source(NULL, state, &test_error));
    check_both(state, true);
}

TEST(a_sink_that_fails_and_runs_again_writes_each_row_once)
{
    static const swept_job job = {start_with_one_file, sink_again, check_exactly_once, "/flow"};
    scene self = new_scene();
    assert_true(sweep_all_faults(&job, &self) > 40);
}

TEST(a_source_gives_every_row_or_an_error)
{
    static const swept_job job = {NULL, read_source, check_both, "/flow"};
    scene self = new_scene();
    start_with_one_file(&self);
    OK(sink(NULL, &self, 2, &test_error));
    assert_true(sweep_all_faults(&job, &self) > 10);
}

typedef struct sending {
    nock_context *ctx;
    const scene *at;
    char address[200]; /* empty if `sender` is given */
    nock_operator *sender;
    nock_error error;
} sending;

static void *send_rows(void *state)
{
    nock_status status = NOCK_OK;
    sending *self = state;
    nock_error *err = &self->error;

    if (!self->sender)
        TRY(nock_channel_connect(self->ctx, self->address, self->at->schema, NULL, &self->sender,
                                 err));
    for (int64_t i = 0; i < COUNT_OF(self->at->rows); i++)
        TRY(nock_operator_push(self->sender, NOCK_EVENT_BATCH, self->at->rows[i], 0, err));
    TRY(nock_operator_push(self->sender, NOCK_EVENT_END, NULL, 0, err));
done:
    /* With no connection to cut, the receiver would go on waiting. */
    if (!self->sender)
        nock_context_set_cancelled(self->ctx, true);
    nock_operator_release(MOVE(self->sender));
    err->status = status;
    return NULL;
}

static nock_status receive_rows(scene *self, nock_inbox *inbox, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *batches[3] = {0};
    nock_event event;
    int64_t value;

    if (self->address)
        TRY(nock_inbox_accept(inbox, err));
    for (int64_t i = 0; i < COUNT_OF(batches); i++)
        TRY(nock_inbox_next(inbox, -1, &event, &batches[i], &value, err));
    assert_int_equal(event, NOCK_EVENT_END);
    OK(nock_table_from_batches(NULL, self->schema, batches, 2, &self->found, &test_error));
done:
    handles_release((void **)batches, COUNT_OF(batches));
    return status;
}

static nock_status pass_rows(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    scene *self = state;
    nock_inbox *inbox = NULL;
    sending other = {ctx, self};
    pthread_t thread;

    TRY(nock_inbox_create(ctx, NULL, NULL, &inbox, err));
    if (self->address) {
        TRY(nock_inbox_listen(inbox, self->address, err));
        (void)snprintf(other.address, sizeof other.address, "%s", nock_inbox_address(inbox));
    } else {
        TRY(nock_channel_in_process(ctx, inbox, self->schema, NULL, &other.sender, err));
    }
    assert_int_equal(pthread_create(&thread, NULL, send_rows, &other), 0);
    status = receive_rows(self, inbox, err);
    nock_inbox_release(MOVE(inbox));
    pthread_join(thread, NULL);
    nock_context_set_cancelled(ctx, false);

    /* The end that met no fault sees only a cut, even if all that was lost is the last answer. */
    bool met_fault = other.error.status == NOCK_ERROR_MEMORY || other.error.system_code == EIO;
    if (other.error.status != NOCK_OK && met_fault) {
        nock_table_release(MOVE(self->found));
        status = error_repeat(&other.error, err);
    }
done:
    nock_inbox_release(inbox);
    return status;
}

static void check_passed(void *state, bool succeeded)
{
    scene *self = state;
    nock_table *sent;

    assert_int_equal(self->found != NULL, succeeded);
    OK(nock_table_from_batches(NULL, self->schema, self->rows, 2, &sent, &test_error));
    if (succeeded)
        ASSERT_SAME_VALUES(&self->found->datum, &sent->datum);
    handles_release((void *[]){sent, MOVE(self->found)}, 2);
    assert_int_equal(access(self->folder, F_OK), -1);
}

TEST(a_channel_gives_every_row_or_an_error)
{
    static const swept_job job = {NULL, pass_rows, check_passed, ""};
    char unix_address[200];
    const char *addresses[] = {NULL, unix_address, "tcp://127.0.0.1:0"};
    scene self = new_scene();

    /* Large enough to pass through shared memory, where that is offered. */
    nock_array *columns[] = {keep(generate_array((column_spec){SIMPLE(INT64), LARGE_ROWS})),
                             keep(generate_array((column_spec){SIMPLE(STRING), LARGE_ROWS}))};
    OK(nock_batch_create(NULL, self.schema, LARGE_ROWS, columns, &self.rows[1], &test_error));
    keep(self.rows[1]);
    self.folder = scratch_path("socket");
    (void)snprintf(unix_address, sizeof unix_address, "unix:%s", self.folder);
    for (int64_t i = 0; i < COUNT_OF(addresses); i++) {
        self.address = addresses[i];
        assert_true(sweep_all_faults(&job, &self) >= 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_that_fails_leaves_a_whole_one),
        cmocka_unit_test(a_fault_never_makes_a_restore_take_an_older_snapshot),
        cmocka_unit_test(a_sink_that_fails_and_runs_again_writes_each_row_once),
        cmocka_unit_test(a_source_gives_every_row_or_an_error),
        cmocka_unit_test(a_channel_gives_every_row_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
