/* What the files of the example share. README.md has the whole picture. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include <nock/channel.h>
#include <nock/connector.h>
#include <nock/snapshot.h>

#define MOST_WORKERS 64
#define DAY_MS INT64_C(86400000)

/* Returns a failure to the caller. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        nock_status checked = (call);                                                              \
        if (checked != NOCK_OK)                                                                    \
            return checked;                                                                        \
    } while (0)

typedef struct job {
    const char *input;
    const char *snapshots;
    const char *output;
    const char *lock; /* NULL for the default */
    int64_t workers;
    int64_t batch_rows;
    int64_t checkpoint_batches;
    int64_t pause_ms;
    bool serves_state;
    int64_t restored; /* the snapshot that this run starts from, or 0 */
} job;

/* One process's ends of the two sockets between the coordinator and a worker. */
typedef struct sockets {
    int rows;
    int acknowledgements;
} sockets;

/* False, once it has said why, if the command line is wrong. --help ends the process. */
bool read_flags(int count, char **words, job *out);

/* Marks the snapshots and the output as one job's, and fails if the output is another's. */
nock_status pair_folders(const job *work, nock_error *err);

/* Each is the whole work of a process. It prints how that went, and gives true for success. */
bool run_coordinator(const job *work, const sockets *workers);
bool run_worker(const job *work, int64_t part, sockets coordinator);

/* The watermark of the source. It is part of each snapshot, so that a row that is late stays late
 * after a restart. Start as {0}. */
typedef struct stream_clock {
    nock_state *state;
    int64_t watermark;
} stream_clock;

nock_status clock_restore(stream_clock *self, nock_snapshots *snapshots, int64_t id,
                          nock_error *err);
nock_status clock_save(stream_clock *self, nock_snapshots *snapshots, int64_t id, nock_error *err);

/* An operator that passes rows on, and moves the clock by the times in their first column. */
nock_status clock_operator(stream_clock *self, const nock_schema *schema, nock_operator **out,
                           nock_error *err);

#endif
