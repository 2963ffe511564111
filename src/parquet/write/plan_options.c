/* The writer's options: for the file, and as "option.column" for a column and all within it. */
#include <nock/scalar.h>

#include "base/options_qualified.h"
#include "core/datum.h"
#include "parquet/bloom.h"
#include "parquet/write/plan.h"
#include "parquet/write/writer.h"

#define OWNER "parquet"

static const char *const compression_names[] = {
    "none", "uncompressed", "zstd", "snappy", "gzip", "brotli", "lz4", "lz4_raw", NULL};
static const struct {
    codec kind;
    int32_t stored;
} compressions[] = {
    {CODEC_NONE, PARQUET_UNCOMPRESSED}, {CODEC_NONE, PARQUET_UNCOMPRESSED},
    {CODEC_ZSTD, PARQUET_ZSTD},         {CODEC_SNAPPY, PARQUET_SNAPPY},
    {CODEC_GZIP, PARQUET_GZIP},         {CODEC_BROTLI, PARQUET_BROTLI},
    {CODEC_LZ4_RAW, PARQUET_LZ4_RAW},   {CODEC_LZ4_RAW, PARQUET_LZ4_RAW},
};

static const char *const encoding_names[] = {"auto",
                                             "plain",
                                             "rle",
                                             "delta_binary_packed",
                                             "delta_length_byte_array",
                                             "delta_byte_array",
                                             "byte_stream_split",
                                             NULL};
static const int encodings[] = {PARQUET_AUTO_ENCODING,
                                PARQUET_PLAIN,
                                PARQUET_RLE,
                                PARQUET_DELTA_BINARY_PACKED,
                                PARQUET_DELTA_LENGTH_BYTE_ARRAY,
                                PARQUET_DELTA_BYTE_ARRAY,
                                PARQUET_BYTE_STREAM_SPLIT};

static const char *const page_versions[] = {"1.0", "2.0", NULL};
static const char *const timestamp_units[] = {"none", "ms", "us", NULL};

#ifdef NOCK_WITH_ZSTD
#define USUAL_COMPRESSION "zstd"
#else
#define USUAL_COMPRESSION "none"
#endif

#define FOR_COLUMN(member, type)                                                                   \
#member, NOCK_OPTION_##type, offsetof(parquet_column_options, member)
#define FOR_FILE(member, type) #member, NOCK_OPTION_##type, offsetof(parquet_write_options, member)

const nock_option parquet_write_option_list[] = {
    {FOR_COLUMN(compression, CHOICE), USUAL_COMPRESSION, "How to compress pages",
     compression_names},
    {FOR_COLUMN(compression_level, INT64), "0", "The codec's level; 0 is its default"},
    {FOR_COLUMN(use_dictionary, BOOL), NULL,
     "Store each distinct value once where that pays; true unless column_encoding is set"},
    {FOR_COLUMN(column_encoding, CHOICE), "auto", "How to store values without a dictionary",
     encoding_names},
    {FOR_COLUMN(write_statistics, BOOL), "true", "Store the bounds of the values"},
    {FOR_COLUMN(bloom_filter, BOOL), "false", "Store a Bloom filter for each row group"},
    {FOR_COLUMN(bloom_filter_fpp, FLOAT64), "0.01", "A Bloom filter's rate of false positives"},
    {FOR_FILE(row_group_size, INT64), "1048576", "The most rows in a row group", NULL, 1,
     INT64_MAX},
    {FOR_FILE(row_group_bytes, INT64), "67108864", "The bytes of values that end a row group", NULL,
     1, INT64_MAX},
    {FOR_FILE(max_rows_per_page, INT64), "16384", "The most rows in a page", NULL, 1, INT64_MAX},
    {FOR_FILE(data_page_size, INT64), "1048576", "The bytes of values that end a page", NULL, 1,
     INT64_MAX},
    {FOR_FILE(dictionary_pagesize_limit, INT64), "1048576", "The bytes that end a dictionary", NULL,
     1, INT64_MAX},
    {FOR_FILE(data_page_version, CHOICE), "1.0", "The form of data pages", page_versions},
    {FOR_FILE(write_page_index, BOOL), "true", "Store the place and bounds of each page"},
    {FOR_FILE(write_page_checksum, BOOL), "true", "Store a checksum of each page"},
    {FOR_FILE(store_schema, BOOL), "true", "Store the Arrow schema, so that every type comes back"},
    {FOR_FILE(store_decimal_as_integer, BOOL), "true", "Store up to 18 digits as integers"},
    {FOR_FILE(coerce_timestamps, CHOICE), "none", "The unit for all timestamps", timestamp_units},
    {FOR_FILE(allow_truncated_timestamps, BOOL), "false", "Let coerce_timestamps drop digits"},
    {FOR_FILE(use_deprecated_int96_timestamps, BOOL), "false", "Store timestamps as INT96"},
    {FOR_FILE(write_time_adjusted_to_utc, BOOL), "false", "Mark times of day as UTC"},
    {FOR_FILE(use_compliant_nested_type, BOOL), "true", "Call every list's item \"element\""},
    {FOR_FILE(sorting_columns, DATUM), NULL,
     "The order that the rows are in: structs of column_index, descending and nulls_first"},
    {0},
};

/* Whether an option's name, with or without a column, is `wanted`. */
static bool is_called(const char *name, const char *wanted)
{
    size_t size = strcspn(name, ".");
    return size == strlen(wanted) && memcmp(name, wanted, size) == 0;
}

nock_status parquet_plan_file_options(const nock_options *options, parquet_plan *plan,
                                      nock_error *err)
{
    const char *name;
    plan->options.column.use_dictionary = true;
    CHECK(options_read(NULL, parquet_write_option_list, OWNER, &plan->options, err));
    for (int64_t i = 0; (name = options_name_at(options, i)); i++) {
        parquet_write_options elsewhere;
        CHECK(options_read_at(options, i, parquet_write_option_list, OWNER,
                              strchr(name, '.') ? &elsewhere : &plan->options, err));
    }
    return NOCK_OK;
}

static bool suits(int encoding, const parquet_column *column)
{
    bool is_bytes = column->physical == PARQUET_BYTE_ARRAY;
    switch (encoding) {
    case PARQUET_RLE:
        return column->physical == PARQUET_BOOLEAN;
    case PARQUET_DELTA_BINARY_PACKED:
        return parquet_column_is_integer(column);
    case PARQUET_DELTA_LENGTH_BYTE_ARRAY:
        return is_bytes;
    case PARQUET_DELTA_BYTE_ARRAY:
        return is_bytes || column->physical == PARQUET_FIXED_LEN_BYTE_ARRAY;
    case PARQUET_BYTE_STREAM_SPLIT:
        return column->width > 0 && column->physical != PARQUET_INT96;
    default:
        return true;
    }
}

/* Which of the options that bear on each other were given for a column. */
typedef struct given {
    bool use_dictionary;
    bool own_encoding;
} given;

/* Applies the options for the column's outermost field first, so that the nearest wins. */
static nock_status read_own_options(const nock_options *options, parquet_column *column,
                                    bool *is_used, given *was, nock_error *err)
{
    const char *name;
    size_t size = 0;
    for (int64_t depth = 0; depth < column->name_count; depth++) {
        size += column->names[depth].size + (depth > 0);
        for (int64_t i = 0; (name = options_name_at(options, i)); i++) {
            const char *dot = strchr(name, '.');
            if (!dot || strncmp(dot + 1, column->path, size) != 0 || dot[1 + size] != '\0')
                continue;
            CHECK(options_read_at(options, i, parquet_write_option_list, OWNER, &column->options,
                                  err));
            is_used[i] = true;
            was->use_dictionary |= is_called(name, "use_dictionary");
            was->own_encoding |= is_called(name, "column_encoding");
        }
    }
    return NOCK_OK;
}

static nock_status settle(parquet_column *column, given was, nock_error *err)
{
    parquet_column_options *options = &column->options;
    column->codec = compressions[options->compression].kind;
    column->stored_codec = compressions[options->compression].stored;
    CHECK(codec_check(column->codec, options->compression_level, err));

    column->encoding = encodings[options->column_encoding];
    if (!suits(column->encoding, column) && was.own_encoding)
        return ERROR(NOCK_ERROR_ARGUMENT, "the encoding %s is not for %s, which is stored as %s",
                     encoding_names[options->column_encoding], TYPE_NAME(column->type),
                     parquet_physical_name(column->physical));
    if (!suits(column->encoding, column))
        column->encoding = PARQUET_AUTO_ENCODING;
    if (!was.use_dictionary)
        options->use_dictionary = column->encoding == PARQUET_AUTO_ENCODING;
    if (column->physical == PARQUET_BOOLEAN || column->type->family == NOCK_FAMILY_NULL)
        options->use_dictionary = options->bloom_filter = false;

    if (!(options->bloom_filter_fpp > 0 && options->bloom_filter_fpp < 1))
        return ERROR(NOCK_ERROR_ARGUMENT, "bloom_filter_fpp must lie between 0 and 1");
    if (options->bloom_filter && !parquet_bloom_is_available)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "this build of nock has no Bloom filters");
    return NOCK_OK;
}

static nock_status check_is_for_columns(const char *name, nock_error *err)
{
    for (const nock_option *option = parquet_write_option_list; option->name; option++) {
        if (is_called(name, option->name) && option->offset >= sizeof(parquet_column_options))
            return ERROR(NOCK_ERROR_ARGUMENT, "option \"%s\" of parquet is for the whole file",
                         option->name);
    }
    return NOCK_OK;
}

static nock_status read_sorting(nock_context *ctx, parquet_plan *plan, nock_error *err)
{
    option_value value = plan->options.sorting_columns;
    const nock_datum *list = value.type == NOCK_OPTION_DATUM ? value.handle : NULL;
    if (!value.is_set)
        return NOCK_OK;
    if (!list || datum_schema(list) || list->type->family != NOCK_FAMILY_STRUCT ||
        list->type->field_count != 3 || !type_is_integer(type_child(list->type, 0)) ||
        type_child(list->type, 1)->family != NOCK_FAMILY_BOOL ||
        type_child(list->type, 2)->family != NOCK_FAMILY_BOOL)
        return ERROR(NOCK_ERROR_ARGUMENT, "sorting_columns must be structs of a column_index, and "
                                          "the bools descending and nulls_first");

    for (int64_t chunk = 0; chunk < datum_chunk_count(list); chunk++) {
        nock_span rows = nock_array_span(datum_chunk(list, chunk));
        nock_span parts[] = {nock_span_child(&rows, 0), nock_span_child(&rows, 1),
                             nock_span_child(&rows, 2)};
        for (int64_t i = 0; i < rows.length; i++) {
            int64_t index = nock_span_integer(&parts[0], i);
            parquet_sorting_column key = {(int32_t)index, nock_span_bool(&parts[1], i),
                                          nock_span_bool(&parts[2], i)};
            CHECK(check_index("sorting column", index, plan->columns.count, err));
            CHECK(vector_append(ctx, &plan->sorting, &key, 1, sizeof key, err));
        }
    }
    return NOCK_OK;
}

nock_status parquet_plan_column_options(nock_context *ctx, const nock_options *options,
                                        parquet_plan *plan, nock_error *err)
{
    nock_status status = NOCK_OK;
    bool *is_used = NULL;
    bool has_own_options = false;
    int64_t count = 0;

    for (const char *name; (name = options_name_at(options, count)); count++) {
        if (strchr(name, '.')) {
            CHECK(check_is_for_columns(name, err));
            has_own_options = true;
        }
    }
    TRY(ALLOCATE(is_used, count));
    given for_all = {options_has(options, "use_dictionary")};
    for (int64_t i = 0; i < plan->columns.count; i++) {
        parquet_column *column = parquet_plan_column(plan, i);
        given was = for_all;
        column->options = plan->options.column;
        TRY(read_own_options(options, column, is_used, &was, err));
        status = settle(column, was, err);
        if (status != NOCK_OK && has_own_options)
            error_prefix(err, "column \"%s\": ", column->path);
        TRY(status);
    }
    for (int64_t i = 0; i < count; i++) {
        const char *name = options_name_at(options, i);
        if (strchr(name, '.') && !is_used[i])
            FAIL(NOCK_ERROR_NOT_FOUND,
                 "option \"%.200s\" of parquet: there is no column \"%.200s\"", name,
                 strchr(name, '.') + 1);
    }
    TRY(read_sorting(ctx, plan, err));
done:
    memory_free(is_used);
    return status;
}
