/* Writing the inputs that a fuzzer starts from. */
#include <limits.h>
#include <stdio.h>

#include "fuzz/harness.h"

#define LARGEST_SEED 8000
#define MOST_COLUMNS 3

static struct {
    const char *folder;
    FILE *words;
    uint64_t seed;
    int count;
} seeds;

void seeds_start(const char *folder)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.words", folder);
    seeds.folder = folder;
    seeds.words = fopen(path, "w");
    REQUIRE(seeds.words);
    add_word("\xff\xff\xff\x7f");
}

void add_seed(int mode, const void *bytes, int64_t size)
{
    uint8_t choices[CHOICE_BYTES] = {(uint8_t)mode};
    char path[PATH_MAX];

    if (size > LARGEST_SEED)
        return;
    for (int i = 1; i < CHOICE_BYTES; i++)
        choices[i] = random_below(&seeds.seed, 3) ? 0 : (uint8_t)random_next(&seeds.seed);
    (void)snprintf(path, sizeof path, "%s/seed-%04d", seeds.folder, seeds.count++);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(choices, sizeof choices, 1, file) == 1);
    REQUIRE((size == 0 || fwrite(bytes, size, 1, file) == 1) && fclose(file) == 0);
}

static void add_word_of_size(const char *word, size_t size)
{
    (void)fputc('"', seeds.words);
    for (size_t i = 0; i < size; i++)
        (void)fprintf(seeds.words, "\\x%02x", (uint8_t)word[i]);
    (void)fputs("\"\n", seeds.words);
}

void add_word(const char *word)
{
    add_word_of_size(word, strlen(word));
}

void add_words(const char *words)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        add_word_of_size(words, size);
    }
}

/* An owned column, in the first form that applies. */
static nock_chunked *draw_column(int64_t type_index, int64_t length, uint64_t *seed)
{
    container kind =
        random_below(seed, 2) ? IN_NOTHING : (container)random_below(seed, CONTAINER_COUNT);
    column_spec spec = {keep(type_in_container(catalogue_type(type_index), kind)), length,
                        random_next(seed), random_below(seed, 3) ? NULLS_SOME : NULLS_NONE,
                        random_below(seed, 2)};
    nock_chunked *column = NULL;
    while (!column)
        column = generate_column(spec, (layout_form)random_below(seed, FORM_COUNT));
    return column;
}

void for_seed_tables(int64_t count, void (*add)(const nock_table *table, uint64_t *seed))
{
    static const int64_t lengths[] = {0, 1, 3, 5, 9, 9, 20, 20, 70, 140};
    uint64_t seed = 1;

    for (int64_t i = 0; i < count; i++) {
        int64_t length = lengths[random_below(&seed, COUNT_OF(lengths))];
        int64_t width = i % 4 ? 1 : 1 + random_below(&seed, MOST_COLUMNS);
        nock_chunked *columns[MOST_COLUMNS];
        nock_field *fields[MOST_COLUMNS];
        nock_schema *schema;
        nock_table *table;

        for (int64_t k = 0; k < width; k++) {
            columns[k] = keep(draw_column((i + 7 * k) % catalogue_count(), length, &seed));
            bool is_required = i % 3 == 0 && nock_chunked_null_count(columns[k]) == 0;
            const char name[] = {(char)('a' + k), 0};
            fields[k] = (is_required ? required_field
                                     : optional_field)(name, nock_chunked_type(columns[k]));
        }
        OK(nock_schema_create(NULL, fields, width, NULL, &schema, &test_error));
        OK(nock_table_create(NULL, keep(schema), length, columns, &table, &test_error));
        add(keep(table), &seed);
    }
}

nock_status write_table(nock_context *ctx, const nock_table *table, const char *format,
                        const nock_options *options, nock_buffer **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_output *output = NULL;
    nock_reader *reader = NULL;
    nock_writer *writer = NULL;
    *out = NULL;

    TRY(nock_output_to_memory(ctx, &output, err));
    TRY(nock_reader_from_table(ctx, table, 0, &reader, err));
    TRY(nock_writer_open(ctx, output, format, nock_table_schema(table), options, &writer, err));
    TRY(nock_writer_write_all(writer, reader, err));
    TRY(nock_writer_finish(writer, err));
    TRY(nock_output_buffer(output, out, err));
done:
    nock_writer_release(writer);
    nock_reader_release(reader);
    nock_output_release(output);
    return status;
}

nock_buffer *written(const nock_table *table, const char *format, const char *const *settings,
                     int count, uint64_t *seed)
{
    nock_options *options;
    nock_buffer *bytes;

    OK(nock_options_create(NULL, &options, &test_error));
    for (int i = 0; i < count; i++)
        apply_setting(options, settings[random_below(seed, count_settings(settings))]);
    return succeeds(write_table(NULL, table, format, keep(options), &bytes, &test_error))
               ? keep(bytes)
               : NULL;
}

void add_written(const nock_table *table, const char *format, const char *const *settings,
                 int count, uint64_t *seed)
{
    nock_buffer *bytes = written(table, format, settings, count, seed);
    if (bytes)
        add_seed(0, nock_buffer_data(bytes), nock_buffer_size(bytes));
}
