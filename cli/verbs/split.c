/* nock split */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <nock/datum.h>
#include <nock/path.h>
#include <nock/shuffle.h>

#include "files.h"
#include "progress.h"
#include "signals.h"

#define PART_NAME "part-%05" PRId64 ".arrow"

/* Rows are split once there is this much for each part, so that the files get long batches. */
#define BYTES_A_PART (1 << 20)
#define MOST_HELD_BYTES (256 << 20)
#define MOST_HELD_BATCHES 4096

typedef struct splitting {
    command *run;
    nock_reader *source;
    int64_t *keys;
    int64_t key_count;
    int64_t parts;
    nock_writer **writers;
    nock_table **tables;
    nock_batch *held[MOST_HELD_BATCHES];
    int64_t held_count;
} splitting;

/* The whole text is tried as one name first, since a name may hold a comma. */
static nock_status find_keys(splitting *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_schema *schema = nock_reader_schema(self->source);
    char *names = strdup(self->run->values[FLAG_BY]);

    self->keys = calloc(strlen(self->run->values[FLAG_BY]) + 1, sizeof *self->keys);
    if (!names || !self->keys)
        TRY(OUT_OF_MEMORY());
    if (nock_schema_find(schema, names, self->keys, NULL) == NOCK_OK) {
        self->key_count = 1;
        goto done;
    }
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
        for (size_t size = strlen(name); size > 0 && name[size - 1] == ' ';)
            name[--size] = '\0';
        if (nock_schema_find(schema, name, &self->keys[self->key_count++], err) != NOCK_OK)
            TRY(NOCK_ERROR_ARGUMENT);
    }
done:
    free(names);
    return status;
}

static nock_status part_path(const splitting *self, int64_t part, char **out, nock_error *err)
{
    const char *folder = self->run->values[FLAG_OUTPUT];
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return asprintf(out, "%s%s" PART_NAME, folder, slash, part) < 0 ? OUT_OF_MEMORY() : NOCK_OK;
}

/* The number of the part with this file name, or -1. */
static int64_t part_named(const char *name)
{
    char spelt[64];
    int64_t part = strtoll(name + strcspn(name, "0123456789"), NULL, 10);
    snprintf(spelt, sizeof spelt, PART_NAME, part);
    return strcmp(spelt, name) == 0 ? part : -1;
}

/* The rest of an earlier split into more parts would be read along with this one. */
static nock_status check_no_more_parts(const splitting *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    nock_listing *listing = NULL;

    TRY(nock_options_create(self->run->ctx, &options, err));
    TRY(nock_options_set_int64(options, "max_depth", 1, err));
    TRY(nock_path_list(self->run->ctx, self->run->values[FLAG_OUTPUT], options, &listing, err));
    for (int64_t i = 0; i < nock_listing_count(listing); i++) {
        if (part_named(nock_listing_name(listing, i)) >= self->parts)
            TRY(ERROR(
                NOCK_ERROR_INVALID,
                "%s is left from a split into more parts; remove those, or choose another folder",
                file_name(nock_listing_path(listing, i))));
    }
done:
    nock_listing_release(listing);
    nock_options_release(options);
    return status;
}

/* A part that is read would give its rows twice, or replace the parts beside it with its own. */
static nock_status check_is_no_part(const splitting *self, const char *input, nock_error *err)
{
    int64_t part = part_named(strrchr(input, '/') ? strrchr(input, '/') + 1 : input);
    char *path = NULL;
    if (part < 0)
        return NOCK_OK;
    CHECK(part_path(self, part, &path, err));
    bool is_part = is_same_file(path, input) || strcmp(path, input) == 0;
    free(path);
    return is_part ? USAGE("%s is a part in the output folder; split into another one",
                           file_name(input))
                   : NOCK_OK;
}

static nock_status check_inputs(const splitting *self, const nock_batch *files, nock_error *err)
{
    for (int64_t i = 0; i < nock_batch_length(files); i++) {
        char *input = copy_path(files, i);
        nock_status status = input ? check_is_no_part(self, input, err) : OUT_OF_MEMORY();
        free(input);
        CHECK(status);
    }
    return NOCK_OK;
}

static nock_status open_part(splitting *self, int64_t part, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->run->ctx;
    nock_options *options = NULL;
    nock_output *output = NULL;
    char *path = NULL;

    CHECK(part_path(self, part, &path, err));
    TRY(nock_options_create(ctx, &options, err));
    TRY(nock_options_set_bool(options, "create_folders", true, err));
    TRY(nock_output_open(ctx, path, options, &output, err));
    TRY(nock_writer_open(ctx, output, "arrow", nock_reader_schema(self->source),
                         self->run->write_options, &self->writers[part], err));
done:
    nock_output_release(output);
    nock_options_release(options);
    free(path);
    return status;
}

static nock_status write_part(const splitting *self, int64_t part, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_table *joined = NULL;
    nock_reader *rows = NULL;

    TRY(nock_table_combine(self->run->ctx, self->tables[part], &joined, err));
    TRY(nock_reader_from_table(self->run->ctx, joined, 0, &rows, err));
    TRY(nock_writer_write_all(self->writers[part], rows, err));
done:
    nock_reader_release(rows);
    nock_table_release(joined);
    return status;
}

static void drop_held(splitting *self)
{
    while (self->held_count > 0)
        nock_batch_release(self->held[--self->held_count]);
}

static nock_status write_held(splitting *self, nock_error *err)
{
    nock_table *table = NULL;

    CHECK(nock_table_from_batches(self->run->ctx, nock_reader_schema(self->source), self->held,
                                  self->held_count, &table, err));
    drop_held(self);
    nock_status status = nock_table_split(self->run->ctx, table, self->keys, self->key_count,
                                          self->parts, self->tables, err);
    nock_table_release(table);
    for (int64_t part = 0; part < self->parts; part++) {
        if (status == NOCK_OK)
            status = write_part(self, part, err);
        nock_table_release(self->tables[part]);
    }
    return status;
}

static nock_status split_rows(splitting *self, nock_error *err)
{
    for (int64_t bytes = 0;;) {
        nock_batch *batch = NULL;
        CHECK(nock_reader_next(self->source, &batch, err));
        if (!batch)
            return write_held(self, err);
        self->held[self->held_count++] = batch;
        bytes += nock_datum_byte_size(nock_batch_datum(batch));
        if (bytes >= self->parts * BYTES_A_PART || bytes >= MOST_HELD_BYTES ||
            self->held_count == MOST_HELD_BATCHES) {
            CHECK(write_held(self, err));
            bytes = 0;
        }
    }
}

/* Every part is open at once. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Each part appears whole, but no call replaces several files at once. */
static nock_status finish_parts(const splitting *self, nock_error *err)
{
    for (int64_t part = 0; part < self->parts; part++) {
        nock_status status = nock_writer_finish(self->writers[part], err);
        if (status != NOCK_OK && part > 0)
            return ERROR(status, "%s; the parts before it are already replaced, so split again",
                         err->message);
        CHECK(status);
    }
    return NOCK_OK;
}

static nock_status write_parts(splitting *self, nock_error *err)
{
    CHECK(find_keys(self, err));
    CHECK(check_no_more_parts(self, err));
    allow_many_files();
    signals_defer(self->run->ctx);
    for (int64_t part = 0; part < self->parts; part++)
        CHECK(open_part(self, part, err));
    CHECK(split_rows(self, err));
    CHECK(signals_check(err));
    return finish_parts(self, err);
}

static nock_status run_split(command *run, nock_error *err)
{
    nock_status status = NOCK_OK;
    const char *folder = run->values[FLAG_OUTPUT];
    splitting self = {run};
    nock_batch *files = NULL;

    if (!run->values[FLAG_BY] || !run->values[FLAG_PARTS] || !folder || !*folder ||
        strcmp(folder, "-") == 0)
        return USAGE("split needs --by COLUMNS, --parts N and -o FOLDER");
    CHECK(command_count(run, FLAG_PARTS, &self.parts, err));
    if (self.parts < 1 || self.parts > NOCK_KEY_GROUPS)
        return USAGE("--parts is from 1 to %d", NOCK_KEY_GROUPS);
    CHECK(command_forward(run, FLAG_COMPRESSION, run->write_options, "compression", err));

    self.writers = calloc((size_t)self.parts, sizeof *self.writers);
    self.tables = calloc((size_t)self.parts, sizeof *self.tables);
    if (!self.writers || !self.tables)
        TRY(OUT_OF_MEMORY());
    TRY(find_all_files(run, &files, err));
    TRY(check_inputs(&self, files, err));
    progress_start(run->ctx, size_of_files(files));
    TRY(read_files(run, files, &self.source, err));
    progress_opened();
    TRY(write_parts(&self, err));
done:
    progress_stop();
    drop_held(&self);
    for (int64_t part = 0; self.writers && part < self.parts; part++)
        nock_writer_release(self.writers[part]);
    nock_reader_release(self.source);
    nock_batch_release(files);
    free(self.writers);
    free(self.tables);
    free(self.keys);
    return status;
}

const verb split_verb = {
    .name = "split",
    .files = "FILE...",
    .min_files = 1,
    .max_files = INT_MAX,
    .summary = "Divide the rows among files by a hash of their key",
    .details =
        "It writes part-00000.arrow and so on into the folder of -o, one for each part,\n"
        "empty or not. Rows keep their order, and a key goes to the same part in every run.\n",
    .examples =
        "  nock split flights.arrow --by carrier --parts 4 -o parts\n"
        "  nock split flights.arrow --by origin,dest --parts 16 -o routes --compression zstd\n",
    .flags = {FLAG_BY, FLAG_PARTS, FLAG_OUTPUT, FLAG_COMPRESSION, FLAG_OPTION},
    .run = run_split,
};
