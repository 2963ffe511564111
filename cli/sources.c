/* From the words of the command line to files, and from those to one reader. */
#include "sources.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nock/path.h>
#include <nock/span.h>

#include "files.h"

nock_status find_files(const command *self, const char *path, nock_batch **out, nock_error *err)
{
    return nock_files_find(self->ctx, &path, 1, NULL, out, err);
}

/* A later file that is missing is found before any row is written. A bare word is more likely the
 * rest of an expression that the shell has split. */
static nock_status check_later_files(const command *self, nock_error *err)
{
    for (int i = 1; i < self->file_count; i++) {
        const char *path = self->files[i];
        if (strcmp(path, "-") == 0 || nock_path_is_url(path) || access(path, F_OK) == 0)
            continue;
        if (verb_takes(self->verb, FLAG_WHERE) && !strpbrk(path, "./"))
            return USAGE("there is no file \"%s\"; put each expression in quotes", path);
        if (!strpbrk(path, "*?["))
            return ERROR(NOCK_ERROR_IO, "%s: cannot open: %s%s", path, strerror(errno),
                         verb_takes(self->verb, FLAG_OUTPUT) && !self->values[FLAG_OUTPUT]
                             ? "; an output file goes after -o"
                             : "");
    }
    return NOCK_OK;
}

nock_status find_all_files(const command *self, nock_batch **out, nock_error *err)
{
    CHECK(check_later_files(self, err));
    return nock_files_find(self->ctx, (const char *const *)self->files, self->file_count, NULL, out,
                           err);
}

char *copy_path(const nock_batch *files, int64_t file)
{
    nock_span paths = nock_array_span(nock_batch_column(files, FILES_PATH));
    int64_t size = 0;
    const char *bytes = (const char *)nock_span_bytes(&paths, file, &size);
    return strndup(size ? bytes : "", (size_t)size);
}

bool is_named_input(const command *self, const char *path)
{
    for (int i = 0; i < self->file_count; i++) {
        if (is_same_file(self->files[i], path))
            return true;
    }
    return false;
}

nock_status check_output_is_apart(const command *self, const nock_batch *files, const char *output,
                                  nock_error *err)
{
    int64_t count = nock_batch_length(files);
    if (count == 1 || access(output, F_OK) != 0)
        return NOCK_OK;
    /* That may be meant, or be the shell's work on a pattern. */
    if (is_named_input(self, output)) {
        report(&(nock_error){.message =
                                 "the output is one of the inputs, so its earlier rows come again"},
               false);
        return NOCK_OK;
    }
    for (int64_t i = 0; i < count; i++) {
        char *path = copy_path(files, i);
        if (!path)
            return OUT_OF_MEMORY();
        bool is_output = is_same_file(path, output);
        free(path);
        if (is_output)
            return USAGE("%s is among the files that would be read, so its rows would come again; "
                         "remove it, or write to another folder",
                         output);
    }
    return NOCK_OK;
}

nock_status open_lone_input(const command *self, const nock_batch *files, nock_input **out,
                            nock_error *err)
{
    *out = NULL;
    if (nock_batch_length(files) > 1 ||
        nock_type_field_count(nock_array_type(nock_batch_column(files, FILES_PARTITION))) > 0)
        return NOCK_OK;

    char *path = copy_path(files, 0);
    nock_status status = path ? open_input(self, path, out, err) : OUT_OF_MEMORY();
    free(path);
    return status;
}

static nock_status open_named(void *state, const char *path, nock_reader **out, nock_error *err)
{
    nock_input *input = NULL;
    CHECK(open_input(state, path, &input, err));
    nock_status status = read_batches(state, input, out, err);
    nock_input_release(input);
    return status;
}

nock_status read_files(const command *self, const nock_batch *files, nock_reader **out,
                       nock_error *err)
{
    static const nock_files_callbacks opener = {sizeof opener, open_named};
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    *out = NULL;

    TRY(nock_options_create(self->ctx, &options, err));
    TRY(nock_options_set_bool(options, "unify", self->values[FLAG_UNIFY] != NULL, err));
    TRY(nock_reader_from_files(self->ctx, files, NULL, options, &opener, (command *)self, out,
                               err));
done:
    nock_options_release(options);
    return status;
}

int64_t size_of_files(const nock_batch *files)
{
    nock_span sizes = nock_array_span(nock_batch_column(files, FILES_SIZE));
    int64_t total = 0;
    for (int64_t i = 0; i < sizes.length; i++) {
        if (!nock_span_is_valid(&sizes, i) ||
            __builtin_add_overflow(total, nock_span_int64(&sizes, i), &total))
            return 0;
    }
    return total;
}

nock_status load_table(const command *self, const char *path, nock_table **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *files = NULL;
    nock_input *input = NULL;
    nock_reader *reader = NULL;

    TRY(find_files(self, path, &files, err));
    TRY(open_lone_input(self, files, &input, err));
    if (input) {
        TRY(read_table(self, input, out, err));
    } else {
        TRY(read_files(self, files, &reader, err));
        TRY(nock_reader_read_all(self->ctx, reader, out, err));
    }
done:
    nock_reader_release(reader);
    nock_input_release(input);
    nock_batch_release(files);
    return status;
}

nock_status open_files(const command *self, nock_reader **out, nock_error *err)
{
    nock_batch *files = NULL;
    CHECK(find_all_files(self, &files, err));
    nock_status status = read_files(self, files, out, err);
    nock_batch_release(files);
    return status;
}
