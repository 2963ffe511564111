/* Files as a batch, with the values of their key=value folders. */
#include "query/file_list.h"

#include <nock/compute.h>
#include <nock/options.h>
#include <nock/path.h>

#include "base/number_text.h"
#include "compute/cast_to.h"
#include "core/datum.h"
#include "io/percent.h"
#include "query/records.h"

#define NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Few enough that searching the keys for each folder of each file stays cheap. */
#define MOST_KEYS 256

typedef struct partition_key {
    char *name;
    nock_builder *texts; /* a row for each file up to the last that has the key */
    nock_type_id type;
} partition_key;

typedef struct partition_keys {
    nock_context *ctx;
    partition_key keys[MOST_KEYS];
    int64_t count;
    text decoded;
} partition_keys;

static nock_status decode(partition_keys *self, const char *start, const char *end, nock_error *err)
{
    self->decoded.length = 0;
    text_put_percent_decoded(&self->decoded, start, end - start);
    return text_status(&self->decoded, err);
}

static nock_status find_key(partition_keys *self, partition_key **out, nock_error *err)
{
    const text *name = &self->decoded;
    CHECK(check_name("a partition key", name->data, name->length, err));
    for (*out = self->keys; *out < self->keys + self->count; ++*out) {
        if (strcmp((*out)->name, name->data) == 0)
            return NOCK_OK;
    }
    if (self->count == MOST_KEYS)
        return ERROR(NOCK_ERROR_LIMIT, "folders may have at most %d different keys", MOST_KEYS);
    self->count++;
    (*out)->name = memory_copy_string(self->ctx, name->data, name->length, err);
    if (!(*out)->name)
        return NOCK_ERROR_MEMORY;
    return nock_builder_create(self->ctx, nock_type_simple(NOCK_TYPE_STRING), &(*out)->texts, err);
}

/* An integer type only for text that it would write the same: not 007, +1 or -0. */
static nock_type_id type_of_text(const text *value)
{
    char written[NUMBER_TEXT_SIZE];
    int64_t number = 0;
    if (!parse_int64(value->data, value->length, &number) ||
        format_int64(written, number) - written != value->length)
        return NOCK_TYPE_STRING;
    return number == (int32_t)number ? NOCK_TYPE_INT32 : NOCK_TYPE_INT64;
}

static nock_status pad(const partition_key *key, int64_t rows, nock_error *err)
{
    return nock_builder_append_nulls(key->texts, rows - nock_builder_length(key->texts), err);
}

static nock_status add_folder(partition_keys *self, int64_t row, const char *name, const char *end,
                              nock_error *err)
{
    const char *equals = memchr(name, '=', end - name);
    partition_key *key = NULL;
    if (!equals || equals == name)
        return NOCK_OK;
    CHECK(decode(self, name, equals, err));
    CHECK(find_key(self, &key, err));
    if (nock_builder_length(key->texts) > row)
        return ERROR(NOCK_ERROR_INVALID, "two of its folders have the key \"%s\"", key->name);

    CHECK(pad(key, row, err));
    CHECK(decode(self, equals + 1, end, err));
    if (self->decoded.length > 0 && strcmp(self->decoded.data, NULL_PARTITION) == 0)
        return nock_builder_append_null(key->texts, err);
    key->type = (nock_type_id)max_int64(key->type, type_of_text(&self->decoded));
    return nock_builder_append_bytes(key->texts, self->decoded.data, self->decoded.length, err);
}

static nock_status add_file(partition_keys *self, int64_t row, const found_file *file,
                            nock_error *err)
{
    char shown[400];
    for (const char *name = file->keyed, *end; name && (end = strchr(name, '/')); name = end + 1) {
        nock_status status = add_folder(self, row, name, end, err);
        if (status != NOCK_OK) {
            nock_path_format(file->path, shown, sizeof shown);
            error_prefix(err, "%s: ", shown);
            return status;
        }
    }
    return NOCK_OK;
}

static nock_status finish_key(nock_context *ctx, const partition_key *key, int64_t rows,
                              nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_type_id type = key->type == NOCK_TYPE_NULL ? NOCK_TYPE_STRING : key->type;
    nock_array *texts = NULL;

    TRY(pad(key, rows, err));
    TRY(nock_builder_finish(key->texts, &texts, err));
    TRY(cast_array(ctx, texts, nock_type_simple(type), out, err));
done:
    nock_array_release(texts);
    return status;
}

static nock_status struct_of(nock_context *ctx, const record_field *fields,
                             nock_array *const *columns, int64_t count, int64_t rows,
                             nock_array **out, nock_error *err)
{
    nock_type *type = NULL;
    CHECK(record_type(ctx, fields, count, &type, err));
    nock_status status = nock_array_create(ctx, type, 0, rows, (nock_buffer *[]){NULL}, 1, columns,
                                           count, NOCK_VALIDATE_STRUCTURE, out, err);
    nock_type_release(type);
    return status;
}

static nock_status partition_values(nock_context *ctx, const found_file *files, int64_t count,
                                    nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    partition_keys found = {ctx, .decoded = text_growing(ctx)};
    nock_array *columns[MOST_KEYS] = {0};
    record_field fields[MOST_KEYS];

    for (int64_t row = 0; row < count; row++)
        TRY(add_file(&found, row, &files[row], err));
    for (int64_t i = 0; i < found.count; i++) {
        TRY(finish_key(ctx, &found.keys[i], count, &columns[i], err));
        fields[i] = (record_field){found.keys[i].name, nock_array_type(columns[i])};
    }
    TRY(struct_of(ctx, fields, columns, found.count, count, out, err));
done:
    for (int64_t i = 0; i < found.count; i++) {
        memory_free(found.keys[i].name);
        nock_builder_release(found.keys[i].texts);
    }
    handles_release(columns, found.count);
    text_clear(&found.decoded);
    return status;
}

nock_status file_list_create(nock_context *ctx, const found_file *files, int64_t count,
                             nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    record_field fields[] = {{"path", nock_type_simple(NOCK_TYPE_BINARY)},
                             {"size", nock_type_simple(NOCK_TYPE_INT64)},
                             {"partition"}};
    nock_array *columns[FILES_COLUMN_COUNT] = {0};
    nock_builder *paths = NULL;
    nock_builder *sizes = NULL;
    nock_array *rows = NULL;
    *out = NULL;

    TRY(nock_builder_create(ctx, fields[FILES_PATH].type, &paths, err));
    TRY(nock_builder_create(ctx, fields[FILES_SIZE].type, &sizes, err));
    for (const found_file *file = files; file < files + count; file++) {
        TRY(nock_builder_append_string(paths, file->path, err));
        TRY(file->size < 0 ? nock_builder_append_null(sizes, err)
                           : nock_builder_append_int64(sizes, file->size, err));
    }
    TRY(nock_builder_finish(paths, &columns[FILES_PATH], err));
    TRY(nock_builder_finish(sizes, &columns[FILES_SIZE], err));
    TRY(partition_values(ctx, files, count, &columns[FILES_PARTITION], err));
    fields[FILES_PARTITION].type = nock_array_type(columns[FILES_PARTITION]);
    TRY(struct_of(ctx, fields, columns, FILES_COLUMN_COUNT, count, &rows, err));
    TRY(nock_batch_from_struct(ctx, rows, NULL, out, err));
done:
    nock_array_release(rows);
    handles_release(columns, FILES_COLUMN_COUNT);
    nock_builder_release(paths);
    nock_builder_release(sizes);
    return status;
}
