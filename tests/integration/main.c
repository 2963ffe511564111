/* nock_integration: nock's side of Arrow's integration protocol. */
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nock/compare.h>
#include <nock/datum.h>
#include <nock/format.h>
#include <nock/options.h>

#include "tool.h"

static const char usage[] =
    "usage: nock_integration [--integration] --mode=MODE [--arrow=PATH] [--json=PATH] [FLAG...]\n"
    "  JSON_TO_ARROW   write the JSON's data as an IPC file\n"
    "  VALIDATE        compare an IPC file or stream with the JSON\n"
    "  FILE_TO_STREAM  write an IPC file to standard output as a stream\n"
    "  STREAM_TO_FILE  write an IPC stream to standard output as a file\n"
    "Without --arrow, standard input or output takes its place. Flags:\n"
    "  --validation=LEVEL (full), --mmap, --compression=CODEC, --emit_dictionary_deltas\n"
    "  --validate_decimals=false, --validate_date64=false, --validate_times=false\n"
    "                  each the same as --validation=safe";

typedef struct settings {
    const char *mode;
    const char *arrow;
    const char *json;
    nock_options *input;
    nock_options *reading;
    nock_options *writing;
} settings;

nock_error last_error;

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

void must(nock_status status)
{
    if (status != NOCK_OK)
        die("%s", last_error.message);
}

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block)
        die("out of memory");
    return block;
}

json_t *member(const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    if (!value)
        die("the JSON lacks a \"%s\"", name);
    return value;
}

const char *string_member(const json_t *object, const char *name)
{
    const char *string = json_string_value(member(object, name));
    if (!string)
        die("a \"%s\" in the JSON is not a string", name);
    return string;
}

int64_t integer_member(const json_t *object, const char *name)
{
    if (!json_is_integer(member(object, name)))
        die("a \"%s\" in the JSON is not an integer", name);
    return json_integer_value(member(object, name));
}

static json_t *load_json(const settings *chosen)
{
    json_error_t failure;
    if (!chosen->json)
        die("%s needs --json", chosen->mode);
    json_t *document = json_load_file(chosen->json, JSON_ALLOW_NUL, &failure);
    if (!document)
        die("%s: line %d: %s", chosen->json, failure.line, failure.text);
    return document;
}

static nock_reader *open_reader(const settings *chosen, const char *format)
{
    nock_input *input;
    nock_reader *reader;
    if (chosen->arrow)
        must(nock_input_open(NULL, chosen->arrow, chosen->input, &input, &last_error));
    else
        must(nock_input_from_descriptor(NULL, STDIN_FILENO, "<stdin>", chosen->input, &input,
                                        &last_error));
    must(nock_reader_open(NULL, input, format, chosen->reading, &reader, &last_error));
    nock_input_release(input);
    return reader;
}

static nock_writer *open_writer(const settings *chosen, const char *path, const char *format,
                                const nock_schema *schema)
{
    nock_output *output;
    nock_writer *writer;
    if (path)
        must(nock_output_open(NULL, path, NULL, &output, &last_error));
    else
        must(nock_output_from_descriptor(NULL, STDOUT_FILENO, "<stdout>", &output, &last_error));
    must(nock_writer_open(NULL, output, format, schema, chosen->writing, &writer, &last_error));
    nock_output_release(output);
    return writer;
}

static void json_to_arrow(const settings *chosen)
{
    json_t *document = load_json(chosen);
    nock_schema *schema = schema_from_json(document);
    nock_writer *writer = open_writer(chosen, chosen->arrow, "arrow", schema);

    for (size_t i = 0; i < json_array_size(member(document, "batches")); i++) {
        nock_batch *batch = batch_from_json(document, schema, i);
        must(nock_writer_write(writer, batch, &last_error));
        nock_batch_release(batch);
    }
    must(nock_writer_finish(writer, &last_error));
    nock_writer_release(writer);
    nock_schema_release(schema);
    json_decref(document);
}

static void expect_equal(const nock_batch *expected, const nock_batch *found, size_t index)
{
    bool equal;
    nock_buffer *edits;
    must(nock_datum_equals(NULL, nock_batch_datum(expected), nock_batch_datum(found), NULL, &equal,
                           &last_error));
    if (equal)
        return;
    must(nock_datum_diff_to_string(NULL, nock_batch_datum(expected), nock_batch_datum(found), NULL,
                                   &edits, &last_error));
    die("batch %zu differs from the JSON:\n%s", index, (const char *)nock_buffer_data(edits));
}

/* Exact, but for the names within a map: Arrow C++ changes them when it converts a file. */
static bool fields_equal(const nock_type *a, const nock_type *b, int unnamed_levels)
{
    unnamed_levels = nock_type_family(a) == NOCK_FAMILY_MAP ? 2 : unnamed_levels;
    for (int64_t i = 0; i < nock_type_field_count(a); i++) {
        const nock_field *left = nock_type_field(a, i);
        const nock_field *right = nock_type_field(b, i);
        if ((unnamed_levels <= 0 && strcmp(nock_field_name(left), nock_field_name(right)) != 0) ||
            !nock_metadata_equals(nock_field_metadata(left), nock_field_metadata(right)) ||
            !fields_equal(nock_field_type(left), nock_field_type(right), unnamed_levels - 1))
            return false;
    }
    return true;
}

static bool schemas_equal(const nock_schema *a, const nock_schema *b)
{
    return nock_schema_equals(a, b, false) &&
           nock_metadata_equals(nock_schema_metadata(a), nock_schema_metadata(b)) &&
           fields_equal(nock_schema_type(a), nock_schema_type(b), 0);
}

static void validate(const settings *chosen)
{
    json_t *document = load_json(chosen);
    nock_schema *schema = schema_from_json(document);
    nock_reader *reader = open_reader(chosen, NULL);
    size_t count = json_array_size(member(document, "batches"));
    nock_batch *found;

    if (!schemas_equal(nock_reader_schema(reader), schema))
        die("the schema differs from the JSON");
    for (size_t i = 0; i < count; i++) {
        must(nock_reader_next(reader, &found, &last_error));
        if (!found)
            die("there are %zu batches, but the JSON has %zu", i, count);
        nock_batch *expected = batch_from_json(document, schema, i);
        expect_equal(expected, found, i);
        nock_batch_release(expected);
        nock_batch_release(found);
    }
    must(nock_reader_next(reader, &found, &last_error));
    if (found)
        die("there are more batches than the JSON's %zu", count);

    nock_reader_release(reader);
    nock_schema_release(schema);
    json_decref(document);
}

static void convert(const settings *chosen, const char *from, const char *to)
{
    nock_reader *reader = open_reader(chosen, from);
    nock_writer *writer = open_writer(chosen, NULL, to, nock_reader_schema(reader));
    must(nock_writer_write_all(writer, reader, &last_error));
    must(nock_writer_finish(writer, &last_error));
    nock_writer_release(writer);
    nock_reader_release(reader);
}

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        {"integration", no_argument, NULL, 0},
        {"verbose", no_argument, NULL, 0},
        {"mode", required_argument, NULL, 'm'},
        {"arrow", required_argument, NULL, 'a'},
        {"json", required_argument, NULL, 'j'},
        {"mmap", no_argument, NULL, 'i'},
        {"validation", required_argument, NULL, 'r'},
        {"compression", required_argument, NULL, 'w'},
        {"emit_dictionary_deltas", no_argument, NULL, 'w'},
        {"validate_decimals", required_argument, NULL, 'q'},
        {"validate_date64", required_argument, NULL, 'q'},
        {"validate_times", required_argument, NULL, 'q'},
        {0},
    };
    must(nock_options_set_string(chosen->reading, "validation", "full", &last_error));

    for (int kind, index = 0; (kind = getopt_long(count, arguments, "", flags, &index)) != -1;) {
        const char *value = optarg ? optarg : "true";
        if (kind == '?')
            die("%s", usage);
        else if (kind == 'm')
            chosen->mode = value;
        else if (kind == 'a')
            chosen->arrow = value;
        else if (kind == 'j')
            chosen->json = value;
        else if (kind == 'i')
            must(nock_options_set_string(chosen->input, flags[index].name, value, &last_error));
        else if (kind == 'r')
            must(nock_options_set_string(chosen->reading, flags[index].name, value, &last_error));
        else if (kind == 'w')
            must(nock_options_set_string(chosen->writing, flags[index].name, value, &last_error));
        else if (kind == 'q' && strcmp(value, "false") == 0)
            must(nock_options_set_string(chosen->reading, "validation", "safe", &last_error));
    }
    if (optind < count)
        die("%s", usage);
}

int main(int count, char **arguments)
{
    settings chosen = {.mode = "VALIDATE"};
    must(nock_options_create(NULL, &chosen.input, &last_error));
    must(nock_options_create(NULL, &chosen.reading, &last_error));
    must(nock_options_create(NULL, &chosen.writing, &last_error));
    read_flags(count, arguments, &chosen);

    if (strcmp(chosen.mode, "JSON_TO_ARROW") == 0)
        json_to_arrow(&chosen);
    else if (strcmp(chosen.mode, "VALIDATE") == 0)
        validate(&chosen);
    else if (strcmp(chosen.mode, "FILE_TO_STREAM") == 0)
        convert(&chosen, "arrow", "arrows");
    else if (strcmp(chosen.mode, "STREAM_TO_FILE") == 0)
        convert(&chosen, "arrows", "arrow");
    else
        die("%s", usage);

    nock_options_release(chosen.input);
    nock_options_release(chosen.reading);
    nock_options_release(chosen.writing);
    return EXIT_SUCCESS;
}
