/* Choosing a file format by name, extension or content. */
#include "io/format.h"

#include <strings.h>

#include <nock/path.h>

#include "io/input.h"

/* How the content of other kinds of file starts; ? is any byte. */
static const struct {
    const char *start;
    const char *kind;
} signatures[] = {
    {"PAR1", "a Parquet file"},
    {"PARE", "an encrypted Parquet file"},
    {"FEA1", "a Feather version 1 file"},
    {"SQLite f", "an SQLite database"},
    {"Obj\x01", "an Avro file"},
    {"PK\x03\x04", "a zip archive"},
    {"\x1f\x8b", "gzip data"},
    {"\x28\xb5\x2f\xfd", "zstd data"},
    {"BZh?1AY&", "bzip2 data (decompress it first)"},
    {"\x04\x22\x4d\x18", "LZ4 data (decompress it first)"},
    {"\xfd\x37\x7a\x58\x5a", "xz data (decompress it first)"},
};

static const format_definition *format_at(int64_t index)
{
    return (const format_definition *)nock_registry_entry(NOCK_ENTRY_FORMAT, index);
}

static const format_definition *format_matching(const uint8_t *head, int64_t size)
{
    const format_definition *format;
    for (int64_t i = 0; (format = format_at(i)); i++) {
        if (format->open_reader && format->matches && format->matches(head, size))
            break;
    }
    return format;
}

static bool has_control_character(const uint8_t *head, int64_t size)
{
    for (int64_t i = 0; i < size; i++) {
        if (head[i] < ' ' && head[i] != '\t' && head[i] != '\n' && head[i] != '\r')
            return true;
    }
    return false;
}

const char *foreign_kind(const uint8_t *head, int64_t size)
{
    for (int64_t i = 0; i < COUNT_OF(signatures); i++) {
        const uint8_t *start = (const uint8_t *)signatures[i].start;
        int64_t same = 0;
        while (start[same] && same < size && (start[same] == head[same] || start[same] == '?'))
            same++;
        if (!start[same])
            return signatures[i].kind;
    }
    return NULL;
}

static void write_content_kind(text *out, const uint8_t *head, int64_t size)
{
    const format_definition *format = format_matching(head, size);
    if (size == 0)
        text_put(out, "it is empty");
    else if (format)
        text_printf(out, "it looks like the format \"%s\" (%s)", format->entry.name,
                    format->entry.doc);
    else if (foreign_kind(head, size))
        text_printf(out, "it looks like %s", foreign_kind(head, size));
    else
        text_printf(out, "it looks like %s",
                    has_control_character(head, size) ? "binary data of an unknown kind" : "text");
}

static nock_status named_after(const nock_input *input, nock_status status, nock_error *err)
{
    if (status != NOCK_OK)
        error_prefix(err, "%s: ", input->name);
    return status;
}

static nock_status peek_head(nock_input *input, const uint8_t **head, int64_t *size,
                             nock_error *err)
{
    return named_after(input, input_peek(input, input->start, FORMAT_HEAD_SIZE, head, size, err),
                       err);
}

static const format_definition *text_format_matching(const uint8_t *head, int64_t size)
{
    const format_definition *best = NULL;
    const format_definition *format;
    int64_t mark = size >= 3 && memcmp(head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    int highest = 0;
    for (int64_t i = 0; (format = format_at(i)); i++) {
        int rating = format->rate_text ? format->rate_text(head + mark, size - mark) : 0;
        if (rating > highest) {
            highest = rating;
            best = format;
        }
    }
    return best;
}

/* Text comes first, since a header such as PAR1,PAR2 starts with a signature. Only what may be text
 * is read further, so that a live stream of another format does not have to wait. */
static nock_status match_content(nock_input *input, bool is_encoded, const format_definition **out,
                                 nock_error *err)
{
    const uint8_t *head;
    int64_t size;
    CHECK(peek_head(input, &head, &size, err));
    *out = format_matching(head, size);

    bool is_utf16 = size >= 2 && head[0] + head[1] == 0xff + 0xfe;
    bool has_signature = *out || foreign_kind(head, size);
    bool is_text = !has_signature && (is_encoded || is_utf16);
    if (size == 0 || (!is_text && has_control_character(head, size)))
        return NOCK_OK;
    CHECK(named_after(
        input, input_peek(input, input->start, FORMAT_TEXT_HEAD_SIZE, &head, &size, err), err));
    const uint8_t *line_end = memchr(head, '\n', (size_t)size);
    int64_t judged = line_end && !has_signature ? line_end - head : size;
    if (is_text || (!memchr(head, 0, (size_t)judged) && (!has_signature || line_end)))
        *out = text_format_matching(head, size);
    return NOCK_OK;
}

nock_status format_expect(nock_input *input, const format_definition *format, nock_error *err)
{
    char storage[256];
    text kind = text_fixed(storage, sizeof storage);
    const uint8_t *head;
    int64_t size;

    CHECK(peek_head(input, &head, &size, err));
    if (format->matches(head, size))
        return NOCK_OK;
    write_content_kind(&kind, head, size);
    return ERROR(NOCK_ERROR_INVALID, "%s: not in the format \"%s\" (%s): %s", input->name,
                 format->entry.name, format->entry.doc, storage);
}

static const format_definition *format_of_name(const nock_input *input)
{
    const char *named = nock_format_from_path(input->name);
    const format_definition *format = NULL;
    for (int64_t i = 0; named && (format = format_at(i)) && format->entry.name != named; i++)
        continue;
    return format;
}

static nock_status format_from_content(nock_input *input, bool is_encoded, const char **format,
                                       nock_error *err)
{
    char storage[512];
    text why = text_fixed(storage, sizeof storage);
    const uint8_t *head;
    int64_t size;
    *format = NULL;

    const format_definition *found;
    CHECK(named_after(input, input_decompress(input, err), err));
    CHECK(match_content(input, is_encoded, &found, err));
    /* Any text is some CSV, even the error page or the pointer that was saved in a file's place. */
    const format_definition *named = format_of_name(input);
    if (found && found->rate_text && named && !named->rate_text)
        return ERROR(NOCK_ERROR_INVALID,
                     "%s: it looks like text, though its name says %s; if it is %s, name that "
                     "format",
                     input->name, named->entry.name, found->entry.name);

    CHECK(peek_head(input, &head, &size, err));
    if (size == 0 && named && named->can_be_empty)
        found = named;
    if (found) {
        *format = found->entry.name;
        return NOCK_OK;
    }
    write_content_kind(&why, head, size);
    const char *separator = "; the formats that can be read are ";
    for (int64_t i = 0; (found = format_at(i)); i++) {
        if (!found->open_reader)
            continue;
        text_printf(&why, "%s%s (%s)", separator, found->entry.name, found->entry.doc);
        separator = ", ";
    }
    return ERROR(NOCK_ERROR_INVALID, "%s: %s", input->name, storage);
}

nock_status nock_format_from_content(nock_input *input, const char **format, nock_error *err)
{
    return format_from_content(input, false, format, err);
}

bool path_ends_with(const char *path, size_t size, const char *extension)
{
    size_t length = strlen(extension);
    return size >= length && strncasecmp(path + size - length, extension, length) == 0;
}

size_t path_without_compression(const char *path)
{
    size_t size = strlen(path);
    bool is_compressed = path_ends_with(path, size, ".gz") || path_ends_with(path, size, ".zst");
    return is_compressed ? (size_t)(strrchr(path, '.') - path) : size;
}

const char *nock_format_from_path(const char *path)
{
    const format_definition *format;
    char without_query[4096];

    if (nock_path_is_url(path)) {
        nock_path_format(path, without_query, sizeof without_query);
        path = without_query;
    }
    for (int64_t i = 0; (format = format_at(i)); i++) {
        size_t size = format->rate_text ? path_without_compression(path) : strlen(path);
        for (const char *const *known = format->extensions; known && *known; known++) {
            if (path_ends_with(path, size, *known))
                return format->entry.name;
        }
    }
    return NULL;
}

static nock_status format_named(const char *name, const format_definition **out, nock_error *err)
{
    const nock_entry *entry;
    for (int64_t i = 0; (*out = format_at(i)); i++) {
        if (strcasecmp(name, (*out)->entry.name) == 0)
            return NOCK_OK;
    }
    CHECK(nock_registry_find(NOCK_ENTRY_FORMAT, name, &entry, err));
    *out = (const format_definition *)entry;
    return NOCK_OK;
}

static nock_status choose_for_reading(nock_input *input, const char *format,
                                      const nock_options *options, const format_definition **out,
                                      nock_error *err)
{
    input_clear_notices(input);
    if (format)
        CHECK(named_after(input, input_decompress(input, err), err));
    input->is_one_source = !format;
    if (!format)
        CHECK(format_from_content(input, options_has(options, "encoding"), &format, err));
    CHECK(format_named(format, out, err));
    if (!(*out)->open_reader)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "%s: the format \"%s\" can only be written",
                     input->name, format);
    return NOCK_OK;
}

nock_status nock_reader_open(nock_context *ctx, nock_input *input, const char *format,
                             const nock_options *options, nock_reader **out, nock_error *err)
{
    const format_definition *definition;
    *out = NULL;
    CHECK(choose_for_reading(input, format, options, &definition, err));
    return definition->open_reader(ctx, input, options, out, err);
}

nock_status nock_table_read(nock_context *ctx, nock_input *input, const char *format,
                            const nock_options *options, nock_table **out, nock_error *err)
{
    const format_definition *definition;
    nock_reader *reader;
    *out = NULL;

    CHECK(choose_for_reading(input, format, options, &definition, err));
    if (definition->read_table)
        return definition->read_table(ctx, input, options, out, err);
    CHECK(definition->open_reader(ctx, input, options, &reader, err));
    nock_status status = nock_reader_read_all(ctx, reader, out, err);
    nock_reader_release(reader);
    return status;
}

nock_status nock_writer_open(nock_context *ctx, nock_output *output, const char *format,
                             const nock_schema *schema, const nock_options *options,
                             nock_writer **out, nock_error *err)
{
    const format_definition *definition;
    *out = NULL;

    if (!format)
        return ERROR(NOCK_ERROR_ARGUMENT, "%s: a writer needs the name of a format",
                     nock_output_name(output));
    CHECK(format_named(format, &definition, err));
    if (!definition->open_writer)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "%s: the format \"%s\" can only be read",
                     nock_output_name(output), format);
    return definition->open_writer(ctx, output, schema, options, out, err);
}
