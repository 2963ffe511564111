/* Parquet: the footer, pages, indexes and Bloom filters. */
#include "fuzz/harness.h"
#include "parquet/metadata.h"
#include "simd/decoding.h"

#define MAGIC_SIZE 4

/* Our writer puts its pages side by side. A new checksum mostly takes as many bytes as the old. */
static void repair_checksums(fuzz_run *run)
{
    for (int64_t position = MAGIC_SIZE; position < run->size;) {
        thrift_source source = {NULL, run->bytes + position, run->size - position};
        parquet_page_header header;
        char storage[256];
        text mended = text_fixed(storage, sizeof storage);

        if (thrift_read(&source, &parquet_page_header_table, &header, NULL) != NOCK_OK ||
            !header.has_crc || !range_fits(source.used, header.compressed_page_size, source.size))
            return;
        header.crc =
            (int32_t)decoding()->crc32(0, source.bytes + source.used, header.compressed_page_size);
        thrift_write(&mended, &parquet_page_header_table, &header);
        if (mended.length == source.used && mended.length < mended.capacity)
            memcpy(run->bytes + position, storage, mended.length);
        position += source.used + header.compressed_page_size;
    }
}

static void describe_footer(fuzz_run *run, const nock_parquet_file *file)
{
    nock_batch *batch;
    int64_t column = random_below(&run->seed, 4) - 1;
    if (succeeds(column < 0 ? nock_parquet_file_describe(file, &batch, &test_error)
                            : nock_parquet_file_describe_column(file, column, &batch, &test_error)))
        use_batch(run, own(run, batch));
}

static void run_parquet(fuzz_run *run)
{
    static const char *const settings[] = {"batch_size=1",
                                           "batch_size=7",
                                           "batch_size=64",
                                           "coerce_int96_timestamp_unit=s",
                                           "coerce_int96_timestamp_unit=us",
                                           "read_dictionary=a",
                                           "arrow_extensions_enabled=false",
                                           "page_checksum_verification=false",
                                           NULL};
    /* These make the reader look at bounds, indexes and Bloom filters. */
    static const char *const conditions[] = {"where=a is null",
                                             "where=a is not null",
                                             "where=a = 1",
                                             "where=a > 0",
                                             "where=a in (0, 5)",
                                             "where=a = 'a' or a < ''",
                                             "where=a like 'b%'",
                                             "where=not a",
                                             "where=a >= '2000-01-01'",
                                             "where=a.a is null",
                                             "where=b is null",
                                             "agg=count(*)",
                                             "select=b",
                                             NULL};
    nock_options *options = choose_options(run, settings, 2);
    nock_options *clauses = choose_options(run, conditions, 1);
    nock_parquet_file *file;
    nock_reader *reader;
    nock_reader *query;

    if (choose(run, 8) != 1)
        repair_checksums(run);
    nock_input *input = input_of(run, choose(run, INPUT_KIND_COUNT));
    bool is_open = succeeds(nock_parquet_file_open(run->ctx, input, options, &file, &test_error));
    require_modest_memory(run);
    if (!is_open)
        return;
    own(run, file);
    if (choose(run, 8) == 1)
        describe_footer(run, file);
    if (!succeeds(nock_parquet_file_read(file, NULL, 0, &reader, &test_error)))
        return;
    own(run, reader);
    /* A query reads on for as long as no row passes. */
    if (nock_parquet_file_row_count(file) < 1000 &&
        succeeds(nock_reader_query(run->ctx, reader, clauses, &query, &test_error)))
        reader = own(run, query);
    use_table(run, read_some(run, reader, NULL));
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    static const char *const settings[] = {"compression=snappy",
                                           "compression=lz4",
                                           "compression=gzip",
                                           "compression=brotli",
                                           "compression=zstd",
                                           "use_dictionary=false",
                                           "column_encoding=rle",
                                           "column_encoding=delta_binary_packed",
                                           "column_encoding=delta_length_byte_array",
                                           "column_encoding=delta_byte_array",
                                           "column_encoding=byte_stream_split",
                                           "bloom_filter=true",
                                           "row_group_size=15",
                                           "max_rows_per_page=8",
                                           "dictionary_pagesize_limit=16",
                                           "data_page_version=2.0",
                                           "write_page_index=false",
                                           "write_page_checksum=false",
                                           "store_schema=false",
                                           "store_decimal_as_integer=false",
                                           "use_deprecated_int96_timestamps=true",
                                           "use_compliant_nested_type=false",
                                           NULL};
    nock_options *options;
    nock_buffer *bytes;

    /* Mutation reaches the values of a page that is not compressed. */
    OK(nock_options_create(NULL, &options, &test_error));
    apply_setting(keep(options), "compression=none");
    for (int i = 0; i < 4; i++)
        apply_setting(options, settings[random_below(seed, count_settings(settings))]);
    if (succeeds(write_table(NULL, table, "parquet", options, &bytes, &test_error)))
        add_seed(0, nock_buffer_data(keep(bytes)), nock_buffer_size(bytes));
}

/* Our writer lacks ALP, so a plain page gets that name and such bytes. */
static void add_alp(nock_type *type)
{
    static const char *const settings[] = {"compression=none", "column_encoding=plain"};
    static const uint8_t start[] = {0, 0, 3, 8, 0, 0, 0, 4, 0, 0, 0, 2, 1, 1, 0};
    nock_options *options;
    nock_buffer *file;
    parquet_page_header header;
    text bytes = text_growing(NULL);

    OK(nock_options_create(NULL, &options, &test_error));
    for (int64_t i = 0; i < COUNT_OF(settings); i++)
        apply_setting(options, settings[i]);
    nock_array *values = keep(generate_array((column_spec){type, 8, 1, NULLS_NONE}));
    OK(write_table(NULL, TABLE_OF(values), "parquet", keep(options), &file, &test_error));
    const uint8_t *old = nock_buffer_data(keep(file));
    thrift_source source = {NULL, old + MAGIC_SIZE, nock_buffer_size(file) - MAGIC_SIZE};
    OK(thrift_read(&source, &parquet_page_header_table, &header, &test_error));
    header.data_page_header.encoding = PARQUET_ALP;

    int64_t size = 8 * nock_type_width(type);
    text_append(&bytes, old, MAGIC_SIZE);
    thrift_write(&bytes, &parquet_page_header_table, &header);
    text_append(&bytes, old + bytes.length, header.compressed_page_size - size);
    text_append(&bytes, start, sizeof start);
    text_repeat(&bytes, 0, size - (int64_t)sizeof start);
    text_append(&bytes, old + bytes.length, nock_buffer_size(file) - bytes.length);
    add_seed(0, bytes.data, bytes.length);
    text_clear(&bytes);
}

static void write_seeds(void)
{
    add_alp(SIMPLE(FLOAT32));
    add_alp(SIMPLE(FLOAT64));
    for_seed_tables(6 * catalogue_count(), add_table);
}

const fuzz_target this_target = {run_parquet, write_seeds, .has_offsets = true};
