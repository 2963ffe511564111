/* The first process: reads the flights, shuffles them to the workers, and takes checkpoints. */
#include <inttypes.h>
#include <stdio.h>

#include <nock/shuffle.h>

#include "pipeline.h"

/* More than one, so that there is one to fall back on. */
#define CHECKPOINTS_KEPT 3

static const char *const columns_read[] = {"time_hour", "carrier", "origin", "dep_delay",
                                           "distance"};
#define COLUMN_COUNT (int64_t)(sizeof columns_read / sizeof *columns_read)

#define DEPARTED "dep_delay is not null"
#define PROJECTION                                                                                 \
    "cast(time_hour as timestamp[ms, tz=UTC]) as event_time, carrier, origin, dep_delay, distance"

/* The workers' keys, carrier and origin, in the projection. */
static const int64_t shuffle_keys[] = {1, 2};

enum { FILTER, PROJECT, CLOCK, SHUFFLE, STEP_COUNT };

typedef struct coordinator {
    const job *work;
    nock_options *reading;
    nock_options *patient; /* a process that dies closes its sockets, so none needs a timeout */
    nock_snapshots *snapshots;
    nock_reader *source;
    nock_state *position;
    stream_clock clock;
    nock_operator *steps[STEP_COUNT];
    nock_inbox *acknowledgements;
    int64_t next_id;
    int64_t pending; /* the checkpoint that the workers are writing, or 0 */
    int64_t rows;
} coordinator;

static nock_status open_source(coordinator *self, nock_error *err)
{
    const job *work = self->work;
    int64_t columns[COLUMN_COUNT];

    CHECK(nock_options_create(NULL, &self->reading, err));
    CHECK(nock_options_set_int64(self->reading, "batch_size", work->batch_rows, err));
    CHECK(nock_source_open(NULL, work->input, NULL, "source", 0, 1, NULL, self->reading,
                           &self->source, &self->position, err));
    for (int64_t i = 0; i < COLUMN_COUNT; i++)
        CHECK(
            nock_schema_find(nock_reader_schema(self->source), columns_read[i], &columns[i], err));
    CHECK(nock_reader_select(self->source, columns, COLUMN_COUNT, err));

    CHECK(nock_snapshots_open(NULL, work->snapshots, NULL, &self->snapshots, err));
    CHECK(nock_snapshots_restore(self->snapshots, work->restored, self->position, 0, 1, err));
    CHECK(clock_restore(&self->clock, self->snapshots, work->restored, err));
    return nock_snapshots_next_id(self->snapshots, &self->next_id, err);
}

static nock_status make_steps(coordinator *self, nock_error *err)
{
    nock_operator **steps = self->steps;

    CHECK(nock_operator_filter(NULL, nock_reader_schema(self->source), DEPARTED, &steps[FILTER],
                               err));
    CHECK(nock_operator_project(NULL, nock_operator_output_schema(steps[FILTER]), PROJECTION,
                                &steps[PROJECT], err));
    const nock_schema *events = nock_operator_output_schema(steps[PROJECT]);
    CHECK(clock_operator(&self->clock, events, &steps[CLOCK], err));
    CHECK(nock_operator_shuffle(NULL, events, shuffle_keys, 2, &steps[SHUFFLE], err));
    for (int i = 1; i < STEP_COUNT; i++)
        CHECK(nock_operator_connect(steps[i - 1], steps[i], err));
    return NOCK_OK;
}

static nock_status connect_workers(coordinator *self, const sockets *workers, nock_error *err)
{
    nock_operator *shuffle = self->steps[SHUFFLE];

    CHECK(nock_options_create(NULL, &self->patient, err));
    CHECK(nock_options_set_int64(self->patient, "timeout", 0, err));
    for (int64_t i = 0; i < self->work->workers; i++) {
        nock_operator *sender = NULL;
        CHECK(nock_channel_from_descriptor(NULL, workers[i].rows,
                                           nock_operator_output_schema(shuffle), self->patient,
                                           &sender, err));
        nock_status status = nock_operator_connect(shuffle, sender, err);
        nock_operator_release(sender);
        CHECK(status);
    }
    CHECK(nock_inbox_create(NULL, NULL, self->patient, &self->acknowledgements, err));
    for (int64_t i = 0; i < self->work->workers; i++)
        CHECK(nock_inbox_add_descriptor(self->acknowledgements, workers[i].acknowledgements, err));
    return NOCK_OK;
}

static nock_status send_signal(coordinator *self, nock_event event, int64_t value, nock_error *err)
{
    return nock_operator_push(self->steps[FILTER], event, NULL, value, err);
}

/* Each worker sends a barrier back when its part is safe, and the inbox gives it when all have. */
static nock_status take_acknowledgements(coordinator *self, int64_t wait_ms, nock_error *err)
{
    nock_event event;
    nock_batch *none;
    int64_t id;

    CHECK(nock_inbox_next(self->acknowledgements, wait_ms, &event, &none, &id, err));
    nock_batch_release(none);
    if (event != NOCK_EVENT_BARRIER)
        return NOCK_OK;
    self->pending = 0;
    CHECK(nock_snapshots_commit(self->snapshots, id, NOCK_SNAPSHOT_CHECKPOINT, err));
    CHECK(nock_sink_commit(NULL, self->work->output, id, NULL, err));
    return nock_snapshots_prune(self->snapshots, CHECKPOINTS_KEPT, err);
}

static nock_status await_checkpoint(coordinator *self, nock_error *err)
{
    return self->pending ? take_acknowledgements(self, -1, err) : NOCK_OK;
}

/* Rows flow on while the workers write their parts. */
static nock_status begin_checkpoint(coordinator *self, nock_error *err)
{
    CHECK(await_checkpoint(self, err));
    self->pending = self->next_id++;
    CHECK(send_signal(self, NOCK_EVENT_BARRIER, self->pending, err));
    CHECK(nock_snapshots_write(self->snapshots, self->pending, self->position, 0, 1, err));
    return clock_save(&self->clock, self->snapshots, self->pending, err);
}

static nock_status send_flights(coordinator *self, nock_error *err)
{
    CHECK(send_signal(self, NOCK_EVENT_WATERMARK, self->clock.watermark, err));
    for (int64_t batches = 1;; batches++) {
        nock_batch *batch;
        CHECK(nock_reader_next(self->source, &batch, err));
        if (!batch)
            return NOCK_OK;
        self->rows += nock_batch_length(batch);
        nock_status status =
            nock_operator_push(self->steps[FILTER], NOCK_EVENT_BATCH, batch, 0, err);
        nock_batch_release(batch);
        CHECK(status);
        CHECK(send_signal(self, NOCK_EVENT_WATERMARK, self->clock.watermark, err));
        if (batches % self->work->checkpoint_batches == 0)
            CHECK(begin_checkpoint(self, err));
        CHECK(take_acknowledgements(self, self->work->pause_ms, err));
    }
}

/* The last windows close before the last barrier, so that a checkpoint commits them too. */
static nock_status finish(coordinator *self, nock_error *err)
{
    self->clock.watermark = INT64_MAX;
    CHECK(send_signal(self, NOCK_EVENT_WATERMARK, self->clock.watermark, err));
    CHECK(begin_checkpoint(self, err));
    CHECK(await_checkpoint(self, err));
    CHECK(send_signal(self, NOCK_EVENT_END, 0, err));
    return take_acknowledgements(self, -1, err);
}

bool run_coordinator(const job *work, const sockets *workers)
{
    coordinator self = {work};
    nock_error err;

    bool failed = open_source(&self, &err) || make_steps(&self, &err) ||
                  connect_workers(&self, workers, &err) || send_flights(&self, &err) ||
                  finish(&self, &err);
    if (failed)
        fprintf(stderr, "coordinator: %s\n", err.message);
    else
        printf("coordinator: %" PRId64 " rows, %" PRId64 " materialised as records\n", self.rows,
               nock_batcher_rows_read());

    nock_inbox_release(self.acknowledgements);
    for (int i = 0; i < STEP_COUNT; i++)
        nock_operator_release(self.steps[i]);
    nock_state_release(self.clock.state);
    nock_state_release(self.position);
    nock_reader_release(self.source);
    nock_snapshots_release(self.snapshots);
    nock_options_release(self.patient);
    nock_options_release(self.reading);
    return !failed;
}
