/* Opening a file: finding, reading and checking its footer. */
#include "parquet/file.h"

#include "base/context.h"
#include "parquet/format.h"
#include "parquet/schema.h"

/* The footer's size, then the magic. */
#define TAIL_SIZE (4 + PARQUET_MAGIC_SIZE)

/* How much of a remote file's end to ask for, in the hope that the footer lies within it. */
#define REMOTE_TAIL_SIZE (64 << 10)

DEFINE_RETAIN_RELEASE(nock_parquet_file)

static void clear_file(void *self)
{
    nock_parquet_file *file = self;
    parquet_schema_clear(file);
    nock_metadata_release(file->key_values);
    thrift_blocks_clear(&file->blocks);
    nock_buffer_release(file->footer.owner);
    nock_input_release(file->input);
    nock_context_release(file->ctx);
}

static nock_status check_tail(const nock_parquet_file *file, const uint8_t *tail, int64_t *size,
                              nock_error *err)
{
    int64_t limit = limits_of(file->ctx)->max_metadata_bytes;
    uint32_t declared;
    memcpy(&declared, tail, sizeof declared);
    *size = declared;

    if (memcmp(tail + 4, PARQUET_ENCRYPTED_MAGIC, PARQUET_MAGIC_SIZE) == 0)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "the file is encrypted, and nock does not decrypt");
    if (memcmp(tail + 4, PARQUET_MAGIC, PARQUET_MAGIC_SIZE) != 0)
        return ERROR(NOCK_ERROR_INVALID,
                     "the Parquet file has no footer: it was cut short, or is still being written");
    if (*size > file->input->length - TAIL_SIZE - PARQUET_MAGIC_SIZE)
        return ERROR(NOCK_ERROR_INVALID,
                     "a footer of %" PRId64 " bytes does not fit in a file of %" PRId64, *size,
                     file->input->length);
    if (*size > limit)
        return ERROR(NOCK_ERROR_LIMIT,
                     "the footer has %" PRId64 " bytes, and max_metadata_bytes is %" PRId64, *size,
                     limit);
    return NOCK_OK;
}

static nock_status read_end(nock_parquet_file *file, int64_t size, nock_error *err)
{
    input_range range = {file->input->length - size, size};
    nock_buffer_release(MOVE(file->footer.owner));
    return input_read_ranges(file->ctx, file->input, &range, 1, &file->footer, err);
}

static nock_status read_footer(nock_parquet_file *file, nock_error *err)
{
    buffer_ref *footer = &file->footer;
    int64_t length = file->input->length;
    int64_t size;

    if (length < PARQUET_MAGIC_SIZE + TAIL_SIZE)
        return ERROR(NOCK_ERROR_INVALID, "the Parquet file was cut short, at %" PRId64 " bytes",
                     length);
    CHECK(read_end(
        file, input_is_remote(file->input) ? min_int64(length, REMOTE_TAIL_SIZE) : TAIL_SIZE, err));
    CHECK(check_tail(file, footer->data + footer->size - TAIL_SIZE, &size, err));
    if (size + TAIL_SIZE > footer->size)
        CHECK(read_end(file, size + TAIL_SIZE, err));
    footer->data += footer->size - TAIL_SIZE - size;
    footer->size = size;

    thrift_source source = {file->ctx, footer->data, footer->size, &file->blocks};
    nock_status status = thrift_read(&source, &parquet_file_metadata_table, &file->metadata, err);
    if (status == NOCK_ERROR_INVALID || status == NOCK_ERROR_LIMIT)
        error_prefix(err, "the footer is damaged: ");
    return status;
}

static nock_status copy_key_values(nock_parquet_file *file, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = file->ctx;
    int64_t count = file->metadata.key_value_metadata.count;
    const char **strings = NULL;
    int64_t *sizes = NULL;

    TRY(ALLOCATE(strings, 2 * count));
    TRY(ALLOCATE(sizes, 2 * count));
    for (int64_t i = 0; i < 2 * count; i++) {
        const parquet_key_value *pair = &file->metadata.key_value_metadata.items[i / 2];
        thrift_bytes bytes = i % 2 ? pair->value : pair->key;
        strings[i] = bytes.data ? (const char *)bytes.data : "";
        sizes[i] = bytes.size;
    }
    TRY(nock_metadata_create(ctx, strings, sizes, count, &file->key_values, err));
done:
    memory_free(strings);
    memory_free(sizes);
    return status;
}

static nock_status check_row_group(const nock_parquet_file *file, const parquet_row_group *group,
                                   nock_error *err)
{
    if (group->num_rows < 0 || group->num_rows > INT64_MAX - file->row_count)
        return ERROR(NOCK_ERROR_INVALID, "it cannot have %" PRId64 " rows", group->num_rows);
    if (group->columns.count != file->leaf_count)
        return ERROR(NOCK_ERROR_INVALID, "it has %" PRId64 " columns, and the schema %" PRId64,
                     group->columns.count, file->leaf_count);
    for (int64_t i = 0; i < file->leaf_count; i++) {
        const parquet_column_metadata *chunk = &group->columns.items[i].meta_data;
        const parquet_leaf *leaf = &file->leaves[i];
        if (chunk->type != (int32_t)leaf->physical)
            return ERROR(NOCK_ERROR_INVALID, "column \"%s\" is %s, and in the schema %s",
                         leaf->path, parquet_physical_name(chunk->type),
                         parquet_physical_name(leaf->physical));
        if (chunk->num_values < group->num_rows ||
            (chunk->num_values > group->num_rows && leaf->max_repetition == 0))
            return ERROR(NOCK_ERROR_INVALID,
                         "column \"%s\" has %" PRId64 " values for %" PRId64 " rows", leaf->path,
                         chunk->num_values, group->num_rows);
    }
    return NOCK_OK;
}

/* The footer's own total is not used: some writers leave it at 0. */
static nock_status count_rows(nock_parquet_file *file, nock_error *err)
{
    for (int64_t i = 0; i < file->metadata.row_groups.count; i++) {
        const parquet_row_group *group = &file->metadata.row_groups.items[i];
        nock_status status = check_row_group(file, group, err);
        if (status != NOCK_OK) {
            error_prefix(err, "row group %" PRId64 ": ", i);
            return status;
        }
        file->row_count += group->num_rows;
    }
    return NOCK_OK;
}

static nock_status open_file(nock_context *ctx, nock_input *input,
                             const parquet_read_options *options, nock_parquet_file **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_parquet_file *file = object_create(ctx, sizeof *file, clear_file, err);
    *out = NULL;
    if (!file)
        return NOCK_ERROR_MEMORY;
    file->ctx = nock_context_retain(ctx);
    file->input = nock_input_retain(input);
    file->options = *options;

    TRY(input_load(input, err));
    TRY(read_footer(file, err));
    TRY(copy_key_values(file, err));
    TRY(parquet_schema_read(file, err));
    TRY(count_rows(file, err));
    file->options.read_dictionary = (option_value){0};
    *out = MOVE(file);
done:
    nock_parquet_file_release(file);
    return status;
}

nock_status nock_parquet_file_open(nock_context *ctx, nock_input *input,
                                   const nock_options *options, nock_parquet_file **out,
                                   nock_error *err)
{
    parquet_read_options chosen = {0};
    *out = NULL;

    CHECK(options_read(options, parquet_read_option_list, "parquet", &chosen, err));
    CHECK(format_expect(input, parquet_definitions, err));
    nock_status status = open_file(ctx, input, &chosen, out, err);
    if (status != NOCK_OK)
        error_prefix(err, "%s: ", input->name);
    return status;
}

bool parquet_written_by(const nock_parquet_file *file, const char *writer)
{
    thrift_bytes name = file->metadata.created_by;
    return name.size >= (int64_t)strlen(writer) && memcmp(name.data, writer, strlen(writer)) == 0;
}

nock_schema *nock_parquet_file_schema(const nock_parquet_file *file)
{
    return file->schema;
}

int64_t nock_parquet_file_row_count(const nock_parquet_file *file)
{
    return file->row_count;
}

int64_t nock_parquet_file_row_group_count(const nock_parquet_file *file)
{
    return file->metadata.row_groups.count;
}

int64_t nock_parquet_file_row_group_row_count(const nock_parquet_file *file, int64_t row_group)
{
    if (!range_fits(row_group, 1, file->metadata.row_groups.count))
        return -1;
    return file->metadata.row_groups.items[row_group].num_rows;
}

nock_metadata *nock_parquet_file_metadata(const nock_parquet_file *file)
{
    return file->key_values;
}
