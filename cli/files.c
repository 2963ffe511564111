/* Where a verb's rows come from, and where they go. */
#include "files.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nock/path.h>
#include <nock/query.h>
#include <nock/registry.h>

#include "database.h"
#include "nearest.h"
#include "progress.h"
#include "signals.h"
#include "table.h"

#define TABLE "table"

typedef struct destination {
    const char *path; /* NULL for standard output */
    const char *format;
    screen target;
} destination;

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *file_name(const char *path)
{
    static _Thread_local char shown[2048];
    if (!nock_path_is_url(path))
        return is_standard(path) ? "standard input" : path;
    nock_path_format(path, shown, sizeof shown);
    return shown;
}

bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

nock_status open_input(const command *self, const char *path, nock_input **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    *out = NULL;

    if (is_standard(path) && isatty(STDIN_FILENO))
        return USAGE("standard input is a terminal; name a file, or pipe one in");
    TRY(nock_options_create(self->ctx, &options, err));
    TRY(nock_options_set_bool(options, "mmap", !self->values[FLAG_NO_MMAP], err));
    if (is_standard(path))
        TRY(nock_input_from_descriptor(self->ctx, STDIN_FILENO, file_name(path), options, out,
                                       err));
    else
        TRY(nock_input_open(self->ctx, path, options, out, err));
done:
    nock_options_release(options);
    return status;
}

/* The table, then the library's formats; NULL past the last. */
static const char *format_name(int64_t index)
{
    if (index == 0)
        return TABLE;
    const nock_entry *entry = nock_registry_entry(NOCK_ENTRY_FORMAT, index - 1);
    return entry ? nock_entry_name(entry) : NULL;
}

static const char *list_formats(char *storage, size_t capacity)
{
    size_t size = 0;
    for (int64_t i = 0; format_name(i) && size < capacity; i++)
        size +=
            (size_t)snprintf(storage + size, capacity - size, "%s%s", i ? "|" : "", format_name(i));
    if (size < capacity)
        snprintf(storage + size, capacity - size, "|" DATABASE_FORMAT);
    return storage;
}

static nock_status choose_format(const command *self, destination *out, nock_error *err)
{
    const char *typed = self->values[FLAG_FORMAT];
    nearest search = {.typed = typed};
    char known[200];

    if (!typed) {
        out->format = out->path ? nock_format_from_path(out->path) : TABLE;
        if (!out->format)
            return USAGE("the extension of \"%s\" names no format; add --format %s",
                         file_name(out->path), list_formats(known, sizeof known));
        return NOCK_OK;
    }
    for (int64_t i = 0; (out->format = format_name(i)); i++) {
        if (strcasecmp(out->format, typed) == 0)
            return NOCK_OK;
        nearest_consider(&search, out->format);
    }
    if (search.best)
        return USAGE("unknown format \"%s\"; did you mean \"%s\"?", typed, search.best);
    return USAGE("unknown format \"%s\"; choose from %s", typed, list_formats(known, sizeof known));
}

/* A path such as /dev/stdout can lead to a terminal too. */
static screen screen_at(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISCHR(about.st_mode))
        return NO_SCREEN;

    int descriptor = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return NO_SCREEN;
    screen found = screen_of(descriptor);
    close(descriptor);
    return found;
}

static nock_status choose_destination(const command *self, destination *out, nock_error *err)
{
    const char *path = self->values[FLAG_OUTPUT];

    out->path = path && !is_standard(path) ? path : NULL;
    out->target = out->path ? screen_at(path) : screen_of(STDOUT_FILENO);
    if (writes_database(self)) {
        out->format = DATABASE_FORMAT;
        return check_database_flags(self, err);
    }
    if (self->values[FLAG_MODE])
        return USAGE("--mode is for a database: -o FILE.db, or --format " DATABASE_FORMAT);
    CHECK(choose_format(self, out, err));

    bool is_table = strcmp(out->format, TABLE) == 0;
    if (is_table && (self->values[FLAG_OPTION] || self->values[FLAG_COMPRESSION]))
        return USAGE("a table has no options; choose another format with -o or --format");
    bool is_text = strcmp(out->format, "csv") == 0 || strcmp(out->format, "jsonl") == 0;
    if (is_terminal(out->target) && !is_table && !is_text)
        return USAGE("%s is binary, and would garble the terminal; use -o FILE or a pipe",
                     out->format);
    if (self->values[FLAG_SPREADSHEET] && strcmp(out->format, "csv") != 0)
        return USAGE("--spreadsheet is for CSV; choose that with -o or --format");
    CHECK(command_forward(self, FLAG_SPREADSHEET, self->write_options, "escape_formulas", err));
    return command_forward(self, FLAG_COMPRESSION, self->write_options, "compression", err);
}

/* Passes text on to a terminal with no control character but line feeds and tabs. */
static nock_status write_to_terminal(void *state, const void *bytes, int64_t size, nock_error *err)
{
    FILE *terminal = state;
    const char *text = bytes;
    int64_t start = 0;

    for (int64_t i = 0; i < size; i++) {
        if (text[i] != '\n' && text[i] != '\t')
            continue;
        write_escaped(terminal, text + start, i - start, ANY_WIDTH);
        fputc(text[i], terminal);
        start = i + 1;
    }
    write_escaped(terminal, text + start, size - start, ANY_WIDTH);
    return fflush(terminal) == 0 ? NOCK_OK : ERROR(NOCK_ERROR_IO, "cannot write");
}

static void close_terminal(void *state)
{
    if (state != stdout)
        fclose(state);
}

static nock_status open_output(const command *self, const destination *to, nock_output **out,
                               nock_error *err)
{
    static const nock_output_callbacks escaping = {
        .size = sizeof escaping, .write = write_to_terminal, .release = close_terminal};
    const char *name = to->path ? to->path : "standard output";

    if (is_terminal(to->target) && strcmp(to->format, TABLE) != 0) {
        FILE *terminal = to->path ? fopen(to->path, "w") : stdout;
        if (!terminal)
            return ERROR(NOCK_ERROR_IO, "%s: cannot open", name);
        return nock_output_create(self->ctx, name, &escaping, terminal, out, err);
    }
    if (!to->path)
        return nock_output_from_descriptor(self->ctx, STDOUT_FILENO, name, out, err);
    signals_defer(self->ctx);
    CHECK(nock_output_open(self->ctx, to->path, NULL, out, err));
    signals_set_temporary(nock_output_temporary_path(*out));
    return NOCK_OK;
}

static nock_status open_writer(const command *self, const destination *to,
                               const nock_schema *schema, int64_t screen_rows, nock_writer **out,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_output *output = NULL;

    CHECK(open_output(self, to, &output, err));
    if (strcmp(to->format, TABLE) == 0)
        status = table_writer_open(self->ctx, output, schema, to->target,
                                   is_terminal(to->target) ? screen_rows : INT64_MAX, out, err);
    else
        status =
            nock_writer_open(self->ctx, output, to->format, schema, self->write_options, out, err);
    nock_output_release(output);
    return status;
}

/* No row has been read yet, so what goes wrong here is in what was typed. */
static nock_status open_query(command *self, nock_reader *source, const nock_options *clauses,
                              nock_reader **out, nock_error *err)
{
    nock_status status = nock_reader_query(self->ctx, source, clauses, out, err);
    if (status == NOCK_OK || status == NOCK_ERROR_MEMORY)
        return status;
    self->message_has_lines = true;
    return NOCK_ERROR_ARGUMENT;
}

/* With no columns, so only a fault in the options themselves counts. */
static nock_status try_write_options(const command *self, const char *format, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_schema *schema = NULL;
    nock_output *output = NULL;
    nock_writer *writer = NULL;

    TRY(nock_schema_create(self->ctx, NULL, 0, NULL, &schema, err));
    TRY(nock_output_to_memory(self->ctx, &output, err));
    status = nock_writer_open(self->ctx, output, format, schema, self->write_options, &writer, err);
    status = status == NOCK_ERROR_ARGUMENT ? status : NOCK_OK;
done:
    nock_writer_release(writer);
    nock_output_release(output);
    nock_schema_release(schema);
    return status;
}

nock_status check_destination(const command *self, nock_error *err)
{
    destination to;
    struct stat about;
    nock_output *output = NULL;
    CHECK(choose_destination(self, &to, err));
    if (writes_database(self))
        return NOCK_OK;
    if (strcmp(to.format, TABLE) != 0)
        CHECK(try_write_options(self, to.format, err));
    /* A pipe's reader would take this opening for the real one. */
    if (to.path && !nock_path_is_url(to.path) &&
        (stat(to.path, &about) != 0 || !S_ISFIFO(about.st_mode)))
        CHECK(nock_output_open(self->ctx, to.path, NULL, &output, err));
    nock_output_release(output);
    return NOCK_OK;
}

nock_status write_rows(const command *self, nock_reader *rows, int64_t screen_rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    destination to;
    nock_writer *writer = NULL;

    TRY(choose_destination(self, &to, err));
    if (writes_database(self))
        return write_database(self, rows, err);
    TRY(open_writer(self, &to, nock_reader_schema(rows), screen_rows, &writer, err));
    TRY(nock_writer_write_all(writer, rows, err));
    /* An interrupt also ends the program that feeds us, which can look like the end of the data. */
    TRY(signals_check(err));
    TRY(nock_writer_finish(writer, err));
done:
    nock_writer_release(writer);
    return status;
}

nock_status copy_rows(command *self, const nock_options *clauses, int64_t screen_rows,
                      nock_error *err)
{
    nock_status status = NOCK_OK;
    destination to;
    nock_batch *files = NULL;
    nock_reader *source = NULL;
    nock_reader *rows = NULL;

    TRY(choose_destination(self, &to, err));
    TRY(find_all_files(self, &files, err));
    if (to.path && !writes_database(self))
        TRY(check_output_is_apart(self, files, to.path, err));
    if (!is_terminal(to.target))
        progress_start(self->ctx, size_of_files(files));
    TRY(read_files(self, files, &source, err));
    progress_opened();
    TRY(open_query(self, source, clauses, &rows, err));
    TRY(write_rows(self, rows, screen_rows, err));
done:
    progress_stop();
    nock_reader_release(rows);
    nock_reader_release(source);
    nock_batch_release(files);
    return status;
}
