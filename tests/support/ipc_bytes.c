/* Tables to IPC bytes and back. */
#include "support/ipc_bytes.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <nock/options.h>

#include "base/object.h"
#include "core/datum.h"
#include "support/events.h"
#include "support/generator.h"

nock_table *table_of_column(const nock_chunked *column)
{
    nock_field *field = optional_field("c", nock_chunked_type(column));
    nock_schema *schema;
    nock_table *table;
    OK(nock_schema_create(NULL, &field, 1, NULL, &schema, &test_error));
    OK(nock_table_create(NULL, keep(schema), nock_chunked_length(column),
                         (nock_chunked *const *)&column, &table, &test_error));
    return keep(table);
}

nock_table *table_of_chunks(nock_array *const *chunks)
{
    nock_chunked *column;
    int64_t count = 0;
    while (chunks[count])
        count++;
    OK(nock_chunked_create(NULL, nock_array_type(chunks[0]), chunks, count, &column, &test_error));
    return table_of_column(keep(column));
}

nock_table *mixed_table(int64_t rows)
{
    nock_schema *schema = schema_from("n: int64; s: string; t: timestamp[ms]; l: list<double>;"
                                      "d: dictionary<values=string, indices=int32>");
    nock_chunked *columns[5];
    nock_table *table;
    for (int64_t i = 0; i < COUNT_OF(columns); i++) {
        column_spec spec = {type_child(schema->type, i), rows, i, NULLS_SOME, true};
        columns[i] = keep(generate_column(spec, i == 0 ? FORM_CHUNKED : FORM_PLAIN));
    }
    OK(nock_table_create(NULL, schema, rows, columns, &table, &test_error));
    return keep(table);
}

nock_array *part_of(const nock_array *array, int64_t offset, int64_t length)
{
    nock_array *slice;
    OK(nock_array_slice(NULL, array, offset, length, &slice, &test_error));
    return keep(slice);
}

nock_status ipc_write_to(nock_context *ctx, const nock_table *table, ipc_form form,
                         nock_output *output, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    nock_reader *reader = NULL;
    nock_writer *writer = NULL;

    TRY(nock_options_create(NULL, &options, err));
    if (form.compression)
        TRY(nock_options_set_string(options, "compression", form.compression, err));
    TRY(nock_options_set_bool(options, "emit_dictionary_deltas", form.deltas, err));
    TRY(nock_reader_from_table(NULL, table, form.max_rows, &reader, err));
    TRY(nock_writer_open(ctx, output, form.format, nock_table_schema(table), options, &writer,
                         err));
    TRY(nock_writer_write_all(writer, reader, err));
    TRY(nock_writer_finish(writer, err));
done:
    nock_writer_release(writer);
    nock_reader_release(reader);
    nock_options_release(options);
    return status;
}

nock_status ipc_write(nock_context *ctx, const nock_table *table, ipc_form form, nock_buffer **out,
                      nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_output *output;
    *out = NULL;

    TRY(nock_output_to_memory(ctx, &output, err));
    TRY(ipc_write_to(ctx, table, form, output, err));
    TRY(nock_output_buffer(output, out, err));
done:
    nock_output_release(output);
    return status;
}

nock_buffer *ipc_bytes(const nock_table *table, ipc_form form)
{
    nock_buffer *bytes;
    OK(ipc_write(NULL, table, form, &bytes, &test_error));
    return keep(bytes);
}

nock_status ipc_read(nock_context *ctx, nock_input *input, nock_table **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_reader *reader;
    nock_table *table = NULL;

    TRY(nock_reader_open(ctx, input, NULL, NULL, &reader, err));
    TRY(nock_reader_read_all(ctx, reader, &table, err));
    OK(nock_datum_validate(NULL, nock_table_datum(table), NOCK_VALIDATE_SAFE, &test_error));
    if (out)
        *out = MOVE(table);
done:
    nock_table_release(table);
    nock_reader_release(reader);
    return status;
}

nock_table *ipc_table(nock_input *input)
{
    nock_table *table = NULL;
    OK(ipc_read(NULL, input, &table, &test_error));
    return keep(table);
}

nock_input *memory_input(const nock_buffer *bytes)
{
    nock_input *input;
    OK(nock_input_from_buffer(NULL, bytes, "in", &input, &test_error));
    return keep(input);
}

static nock_status trickle_read_at(void *state, int64_t position, void *bytes, int64_t capacity,
                                   int64_t *count, nock_error *err)
{
    trickle *source = state;
    (void)err;
    *count =
        min_int64(min_int64(capacity, source->most), nock_buffer_size(source->bytes) - position);
    memcpy(bytes, nock_buffer_data(source->bytes) + position, *count);
    source->position = position + *count;
    source->given += *count;
    source->calls++;
    return NOCK_OK;
}

static nock_status trickle_read(void *state, void *bytes, int64_t capacity, int64_t *count,
                                nock_error *err)
{
    return trickle_read_at(state, ((trickle *)state)->position, bytes, capacity, count, err);
}

static nock_status trickle_length(void *state, int64_t *length, nock_error *err)
{
    (void)err;
    *length = nock_buffer_size(((trickle *)state)->bytes);
    return NOCK_OK;
}

nock_input *trickle_input_on(nock_context *ctx, trickle *source)
{
    nock_input_callbacks callbacks = {sizeof callbacks, trickle_read};
    nock_input *input;
    if (source->has_random_access)
        callbacks = (nock_input_callbacks){sizeof callbacks, NULL, trickle_read_at, trickle_length};
    OK(nock_input_create(ctx, "in", &callbacks, source, &input, &test_error));
    return input;
}

nock_input *trickle_input(trickle *source)
{
    return keep(trickle_input_on(NULL, source));
}

void assert_refused(nock_status status, int system_code, const char *words)
{
    assert_int_equal(test_error.system_code, system_code);
    FAILS(status, NOCK_ERROR_IO, words);
}

static void release_context(void *ctx)
{
    nock_context_release(ctx);
}

nock_context *context_with(const char *name, int64_t value)
{
    nock_options *options;
    nock_context *ctx;
    nock_buffer *owner;

    OK(nock_options_create(NULL, &options, &test_error));
    OK(nock_options_set_int64(options, name, value, &test_error));
    OK(nock_context_create(NULL, NULL, options, &ctx, &test_error));
    nock_options_release(options);
    OK(nock_buffer_wrap(NULL, NULL, 0, release_context, ctx, &owner, &test_error));
    keep(owner);
    return ctx;
}

static char scratch_folder[PATH_MAX / 2];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    remove_folder(scratch_folder);
}

const char *scratch_path(const char *name)
{
    char path[PATH_MAX];
    nock_buffer *copy;

    if (!scratch_folder[0]) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(scratch_folder, sizeof scratch_folder, "%s/nock-test-XXXXXX",
                       parent ? parent : P_tmpdir);
        assert_non_null(mkdtemp(scratch_folder));
        assert_int_equal(atexit(remove_scratch), 0);
    }
    int length = snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    OK(nock_buffer_copy(NULL, path, length + 1, &copy, &test_error));
    return (const char *)nock_buffer_data(keep(copy));
}

void write_file(const char *path, const void *bytes, int64_t size)
{
    nock_output *output;
    OK(nock_output_open(NULL, path, NULL, &output, &test_error));
    OK(nock_output_write(output, bytes, size, &test_error));
    OK(nock_output_finish(output, &test_error));
    nock_output_release(output);
}

nock_input *file_input(const nock_buffer *bytes, bool map)
{
    const char *path = scratch_path("in");
    nock_options *options;
    nock_input *input;

    write_file(path, nock_buffer_data(bytes), nock_buffer_size(bytes));
    OK(nock_options_create(NULL, &options, &test_error));
    OK(nock_options_set_bool(options, "mmap", map, &test_error));
    OK(nock_input_open(NULL, path, options, &input, &test_error));
    nock_options_release(options);
    return keep(input);
}
