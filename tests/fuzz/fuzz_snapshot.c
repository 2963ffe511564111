/* A snapshot's folder. The bytes are its files, the manifest last, each as MARK, its name, a NUL
 * and its content. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/harness.h"
#include "simd/decoding.h"

#define MARK "\n--file--"
#define MOST_FILES 6
#define NAME_SIZE 128
#define SUM_SIZE 8
#define ENDING ".arrow"

static const char *root;
static int folder;
static nock_schema *events;

static void start(void)
{
    nock_field *fields[] = {optional_field("event_time", make_timestamp(NOCK_UNIT_MILLI, NULL)),
                            optional_field("k", SIMPLE(STRING)),
                            optional_field("n", SIMPLE(INT32))};
    const char *path = scratch_path("snapshot-000000000001");

    root = scratch_path("");
    REQUIRE(mkdir(path, S_IRWXU) == 0);
    folder = open(path, O_DIRECTORY);
    OK(nock_schema_create(NULL, fields, COUNT_OF(fields), NULL, &events, &test_error));
}

static nock_operator *new_window(nock_context *ctx, nock_state **state)
{
    nock_options *options;
    nock_operator *window;

    OK(nock_options_create(NULL, &options, &test_error));
    apply_setting(options, "size_ms=10");
    apply_setting(options, "group_by=k");
    apply_setting(options, "agg=count(*), sum(n), mean(n), min(k), first(n), any(n > 0)");
    OK(nock_operator_window(ctx, events, options, NULL, NULL, &window, state, &test_error));
    nock_options_release(options);
    return window;
}

static nock_status push_events(nock_operator *window)
{
    static nock_batch *batch;
    if (!batch) {
        nock_array *columns[] = {ARRAY_OF(nock_field_type(nock_schema_field(events, 0)),
                                          "1970-01-01 00:00:00", "1970-01-01 00:00:01"),
                                 ARRAY_OF(SIMPLE(STRING), "x", NULL),
                                 ARRAY_OF(SIMPLE(INT32), "7", "-1")};
        OK(nock_batch_create(NULL, events, 2, columns, &batch, &test_error));
    }
    return nock_operator_push(window, NOCK_EVENT_BATCH, batch, 0, &test_error);
}

/* Puts the content's checksum into the name, and into the manifest among the files that follow. */
static void repair_name(char *name, uint8_t *content, int64_t size, const uint8_t *end)
{
    int64_t place = (int64_t)strlen(name) - (int64_t)strlen(ENDING) - SUM_SIZE;
    uint8_t *listed = memmem(content + size, end - content - size, name, strlen(name));
    char sum[SUM_SIZE + 1];

    if (place < 0)
        return;
    (void)snprintf(sum, sizeof sum, "%08" PRIx32, decoding()->crc32(0, content, size));
    memcpy(name + place, sum, SUM_SIZE);
    if (listed)
        memcpy(listed + place, sum, SUM_SIZE);
}

static int write_files(fuzz_run *run, char names[MOST_FILES][NAME_SIZE])
{
    bool repairs = choose(run, 16) != 1;
    uint8_t *end = run->bytes + run->size;
    uint8_t *next = memmem(run->bytes, run->size, MARK, strlen(MARK));
    int count = 0;

    while (next && count < MOST_FILES) {
        uint8_t *name = next + strlen(MARK);
        if (!memchr(name, 0, min_int64(end - name, NAME_SIZE)) || strchr((char *)name, '/'))
            break;
        uint8_t *content = name + strlen((char *)name) + 1;
        next = memmem(content, end - content, MARK, strlen(MARK));
        int64_t size = (next ? next : end) - content;

        memcpy(names[count], name, content - name);
        if (repairs)
            repair_name(names[count], content, size, end);
        int file = openat(folder, names[count], O_WRONLY | O_CREAT | O_EXCL, S_IRWXU);
        if (file < 0)
            continue;
        REQUIRE(write(file, content, size) == size && close(file) == 0);
        count++;
    }
    return count;
}

static void restore_window(fuzz_run *run, nock_snapshots *snapshots)
{
    nock_state *state;
    nock_operator *window = own(run, new_window(run->ctx, &state));
    if (succeeds(nock_snapshots_restore(snapshots, 1, own(run, state), 0, 1, &test_error)) &&
        succeeds(push_events(window)) &&
        succeeds(nock_operator_push(window, NOCK_EVENT_WATERMARK, NULL, 500, &test_error)))
        succeeds(nock_operator_push(window, NOCK_EVENT_END, NULL, 0, &test_error));
}

static void restore_table(fuzz_run *run, nock_snapshots *snapshots, const nock_table *stored)
{
    int64_t parts = 1 + choose(run, 3);
    nock_state *state;
    nock_reader *rows;

    if (succeeds(nock_state_create(run->ctx, "s", nock_table_schema(stored), 1, NULL, NULL, NULL,
                                   &state, &test_error)) &&
        succeeds(
            nock_snapshots_restore(snapshots, 1, own(run, state), parts - 1, parts, &test_error)) &&
        fits(nock_state_scan(state, &rows, &test_error)))
        use_table(run, read_some(run, own(run, rows), NULL));
}

static void read_snapshot(fuzz_run *run, nock_snapshots *snapshots)
{
    nock_batch *list;
    nock_reader *rows;
    int64_t id;
    bool is_whole;

    if (choose(run, 4) == 1) {
        OK(nock_snapshots_list(snapshots, &list, &test_error));
        use_batch(run, own(run, list));
        succeeds(nock_snapshots_newest(snapshots, &id, &test_error));
    }
    nock_status status = nock_snapshots_read(snapshots, 1, "s", &rows, &test_error);
    nock_table *stored = succeeds(status) ? read_some(run, own(run, rows), &is_whole) : NULL;
    require_modest_memory(run);
    if (status == NOCK_ERROR_NOT_FOUND)
        restore_window(run, snapshots);
    else if (stored && is_whole && !is_heavy(stored))
        restore_table(run, snapshots, stored);
}

static void run_snapshot(fuzz_run *run)
{
    char names[MOST_FILES][NAME_SIZE];
    int count = write_files(run, names);
    nock_snapshots *snapshots;

    OK(nock_snapshots_open(run->ctx, root, NULL, &snapshots, &test_error));
    read_snapshot(run, own(run, snapshots));
    while (count > 0)
        REQUIRE(unlinkat(folder, names[--count], 0) == 0);
}

/* Moves the folder's manifest, or its other files, into `out`. */
static void take_files(bool manifest, text *out)
{
    DIR *entries = fdopendir(openat(folder, ".", O_DIRECTORY));
    char bytes[1 << 16];

    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.' || (entry->d_name[0] == '_') != manifest)
            continue;
        int file = openat(folder, entry->d_name, O_RDONLY);
        text_printf(out, MARK "%s%c", entry->d_name, 0);
        text_append(out, bytes, read(file, bytes, sizeof bytes));
        REQUIRE(close(file) == 0 && unlinkat(folder, entry->d_name, 0) == 0);
    }
    closedir(entries);
}

/* Only an empty state can be every part. */
static void add_state(nock_state *state, int64_t parts)
{
    nock_snapshots *snapshots;
    text files = text_growing(NULL);

    OK(nock_snapshots_open(NULL, root, NULL, &snapshots, &test_error));
    bool is_whole = true;
    keep(snapshots);
    for (int64_t part = 0; part < parts; part++)
        is_whole &= succeeds(nock_snapshots_write(snapshots, 1, state, part, parts, &test_error));
    if (is_whole)
        OK(nock_snapshots_commit(snapshots, 1, (nock_snapshot_kind)(parts - 1), &test_error));
    take_files(false, &files);
    take_files(true, &files);
    if (is_whole)
        add_seed(0, files.data, files.length);
    text_clear(&files);
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    nock_state *state;
    nock_reader *reader;
    nock_batch *batch;
    (void)seed;

    if (!succeeds(nock_state_create(NULL, "s", nock_table_schema(table), 1, NULL, NULL, NULL,
                                    &state, &test_error)))
        return;
    keep(state);
    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    OK(nock_reader_next(keep(reader), &batch, &test_error));
    if (!batch || succeeds(nock_state_put(state, keep(batch), &test_error)))
        add_state(state, batch ? 1 : 2);
}

static void write_seeds(void)
{
    nock_state *state;
    for_seed_tables(catalogue_count(), add_table);
    OK(push_events(keep(new_window(NULL, &state))));
    for (int i = 0; i < 8; i++)
        add_state(state, 1);
    keep(state);
}

const fuzz_target this_target = {run_snapshot, write_seeds, .has_offsets = true, start};
