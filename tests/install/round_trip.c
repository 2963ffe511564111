/* What the smallest library is for: this builds a column, hands it through the C Data interface,
 * writes it in each format that the arguments name, and reads it back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nock/nock.h>

#define ROWS 1000

static nock_error err;

static void must(nock_status status)
{
    if (status != NOCK_OK) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
}

static void expect(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "wrong: %s\n", what);
        exit(1);
    }
}

/* Every seventh row is null, which is a size of -1. */
static int word_of(int row, char word[32])
{
    return row % 7 ? snprintf(word, 32, "Zürich %d", row) : -1;
}

static nock_batch *build(void)
{
    const nock_type *type = nock_type_simple(NOCK_TYPE_STRING);
    nock_builder *builder;
    nock_array *column;
    nock_field *field;
    nock_schema *schema;
    nock_batch *batch;

    must(nock_builder_create(NULL, type, &builder, &err));
    for (int row = 0; row < ROWS; row++) {
        char word[32];
        int size = word_of(row, word);
        must(size < 0 ? nock_builder_append_null(builder, &err)
                      : nock_builder_append_bytes(builder, word, size, &err));
    }
    must(nock_builder_finish(builder, &column, &err));
    must(nock_field_create(NULL, "word", type, true, NULL, &field, &err));
    must(nock_schema_create(NULL, &field, 1, NULL, &schema, &err));
    must(nock_batch_create(NULL, schema, ROWS, &column, &batch, &err));
    nock_schema_release(schema);
    nock_field_release(field);
    nock_array_release(column);
    nock_builder_release(builder);
    return batch;
}

static void check_words(const nock_batch *batch)
{
    nock_span words = nock_array_span(nock_batch_column(batch, 0));
    expect(words.length == ROWS, "the count of rows");
    for (int row = 0; row < ROWS; row++) {
        char word[32];
        int64_t size = -1;
        const uint8_t *bytes =
            nock_span_is_valid(&words, row) ? nock_span_bytes(&words, row, &size) : NULL;
        expect(size == word_of(row, word) && (!bytes || memcmp(bytes, word, size) == 0), "a word");
    }
}

static void write_and_read(const nock_batch *batch, const char *format)
{
    nock_output *output;
    nock_writer *writer;
    nock_buffer *bytes;
    nock_input *input;
    nock_reader *reader;
    nock_batch *found;

    must(nock_output_to_memory(NULL, &output, &err));
    must(nock_writer_open(NULL, output, format, nock_batch_schema(batch), NULL, &writer, &err));
    must(nock_writer_write(writer, batch, &err));
    must(nock_writer_finish(writer, &err));
    must(nock_output_buffer(output, &bytes, &err));
    must(nock_input_from_buffer(NULL, bytes, format, &input, &err));
    must(nock_reader_open(NULL, input, NULL, NULL, &reader, &err));
    must(nock_reader_next(reader, &found, &err));
    expect(found != NULL, "the count of batches");
    check_words(found);
    nock_batch_release(found);
    nock_reader_release(reader);
    nock_input_release(input);
    nock_buffer_release(bytes);
    nock_writer_release(writer);
    nock_output_release(output);
}

int main(int argc, char **argv)
{
    struct ArrowArray exported;
    nock_batch *built = build();
    nock_batch *imported;

    must(nock_batch_export(NULL, built, &exported, &err));
    must(nock_batch_import(NULL, &exported, nock_batch_schema(built), NULL, &imported, &err));
    for (int i = 1; i < argc; i++)
        write_and_read(imported, argv[i]);
    nock_batch_release(imported);
    nock_batch_release(built);
    return 0;
}
