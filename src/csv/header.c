/* Working out, from the start of a CSV text, its separator and where its header and rows are. */
#include "csv/header.h"

#include <stdio.h>

#include "base/context.h"
#include "base/number_text.h"
#include "base/scanner.h"
#include "core/text/escape.h"
#include "csv/outline.h"

#define FIRST_SAMPLE (32 << 10)

/* A sample grows until it has this many records, or this many bytes and a few. */
#define ENOUGH_RECORDS 32
#define ENOUGH_BYTES (512 << 10)
#define FEWEST_RECORDS 2

/* About what a column takes in a schema, for max_metadata_bytes. */
#define COLUMN_BYTES 64

typedef struct inspection {
    nock_context *ctx;
    text_source *source;
    csv_settings *settings;
    text_block sample; /* the last has a newline at its end */
    int64_t size;      /* without a newline that was added */
    int64_t start;     /* after the lines that options skip */
    csv_outline outlines[2];
    csv_outline *best;
} inspection;

/* A carriage return alone ends lines only in a text whose first line ends so. */
static uint8_t find_newline(const text_block *sample, uint8_t quote)
{
    const uint8_t *at = sample->bytes;
    const uint8_t *end = at + sample->size;
    for (bool is_inside = false; at < end && (is_inside || (*at != '\n' && *at != '\r')); at++)
        is_inside ^= quote && *at == quote;
    if (at == end)
        return sample->newlines > 0 || !memchr(sample->bytes, '\r', (size_t)sample->size) ? '\n'
                                                                                          : '\r';
    while (at < end && *at == '\r')
        at++;
    return at < end && *at == '\n' ? '\n' : '\r';
}

static int64_t skip_lines(const text_block *sample, int64_t start, int64_t count)
{
    for (; count > 0 && start < sample->size; count--) {
        const uint8_t *next =
            memchr(sample->bytes + start, sample->newline, (size_t)(sample->size - start));
        start = next ? next + 1 - sample->bytes : sample->size;
    }
    return start;
}

/* Excel's first line of the form sep=; gives the separator. Returns that, or 0. */
static uint8_t declared_separator(const text_block *sample)
{
    const char *line = (const char *)sample->bytes;
    bool is_declared = sample->size > 5 && is_word(line, 4, "sep=") && line[4] != '\n' &&
                       line[4] != '\r' && line[4] != '"' && sample->bytes[4] < 0x80 &&
                       (line[5] == '\n' || line[5] == '\r');
    return is_declared ? sample->bytes[4] : 0;
}

static int64_t offset_of_field(const csv_outline *outline, int64_t field)
{
    return (uint32_t)(csv_index_ends(&outline->index)[field - 1] + 1);
}

/* Whether the commas of the first row could all be decimal marks, as in 1,5;2,5. */
static bool splits_numbers(const csv_outline *outline)
{
    const csv_record *row = &outline->records[outline->header];
    for (int64_t i = 1; i < row->count; i++) {
        const char *field = (const char *)outline->bytes + offset_of_field(outline, row->first + i);
        if (field[-1] != ',' || !is_digit(field[-2]) || !is_digit(field[0]))
            return false;
    }
    return true;
}

static bool is_better(const csv_outline *tried, const csv_outline *best)
{
    if (tried->score != best->score)
        return tried->score > best->score;
    /* With no separator at all, the comma is the last to be tried. */
    return tried->score == 0 ||
           (tried->records[tried->header].count > best->records[best->header].count &&
            !splits_numbers(tried));
}

static nock_status try_separators(inspection *self, nock_error *err)
{
    const csv_settings *settings = self->settings;
    csv_dialect dialect = settings->dialect;
    uint8_t declared = declared_separator(&self->sample);
    char known[2] = {(char)(dialect.marks.delimiter ? dialect.marks.delimiter : declared)};

    self->start =
        skip_lines(&self->sample, 0, settings->skip_rows < 0 ? !!declared : settings->skip_rows);
    self->best = NULL;
    dialect.marks.newline = self->sample.newline;
    for (const char *each = *known ? known : CSV_SEPARATORS; *each; each++) {
        csv_outline *tried = &self->outlines[self->best == self->outlines];
        if (each[1] && !memchr(self->sample.bytes, *each, (size_t)self->sample.size))
            continue;
        dialect.marks.delimiter = (uint8_t)*each;
        dialect.trims_spaces = settings->trims_spaces != CSV_NO && *each != ' ';
        CHECK(csv_outline_make(self->ctx, settings, &dialect, &self->sample, self->start, tried,
                               err));
        if (!self->best || is_better(tried, self->best))
            self->best = tried;
    }
    return NOCK_OK;
}

/* Where the rows start, or -1 if that is past the sample. */
static nock_status find_rows(inspection *self, int64_t *out, nock_error *err)
{
    csv_outline *best = self->best;
    const csv_record *header = &best->records[best->header];
    int64_t field =
        self->settings->has_header && best->count > 0 ? header->first + header->count : 0;

    for (int64_t left = self->settings->skip_rows_after_header; left > 0;) {
        if (field < best->index.scan.fields) {
            left -= best->bytes[csv_index_ends(&best->index)[field++]] == self->sample.newline;
        } else if (best->index.scanned < self->sample.size) {
            int64_t end = min_int64(best->index.scanned + FIRST_SAMPLE, self->sample.size);
            CHECK(csv_index_extend(self->ctx, &best->index, &best->dialect, best->bytes, end, err));
        } else {
            *out = self->sample.is_last ? self->size : -1;
            return NOCK_OK;
        }
    }
    *out = min_int64(offset_of_field(best, field), self->size);
    return NOCK_OK;
}

static nock_status take_sample(inspection *self, int64_t size, nock_error *err)
{
    text_block *sample = &self->sample;
    CHECK(text_source_sample(self->source, size, sample, err));
    self->size = sample->size;
    sample->newline = find_newline(sample, self->settings->dialect.marks.quote);
    if (sample->is_last && sample->size > 0 && sample->bytes[sample->size - 1] != sample->newline)
        ((uint8_t *)sample->bytes)[sample->size++] = sample->newline;
    return NOCK_OK;
}

/* Twice as much, but for one step to just past the limit, which shows a first record too long. */
static int64_t next_sample_size(int64_t size, int64_t limit)
{
    if (size < limit && 2 * size >= limit)
        return limit + FIRST_SAMPLE;
    return min_int64(2 * size, INT32_MAX - 1);
}

/* Takes ever larger samples until one shows enough. */
static nock_status look(inspection *self, int64_t *rows_start, nock_error *err)
{
    int64_t limit = limits_of(self->ctx)->max_record_bytes;
    for (int64_t size = FIRST_SAMPLE;; size = next_sample_size(size, limit)) {
        CHECK(context_check_cancelled(self->ctx, err));
        CHECK(take_sample(self, size, err));
        CHECK(try_separators(self, err));
        CHECK(find_rows(self, rows_start, err));

        const csv_outline *best = self->best;
        int64_t wanted = size < ENOUGH_BYTES ? ENOUGH_RECORDS : FEWEST_RECORDS;
        int64_t open = max_int64(best->index.scan.record_end, self->start);
        bool is_stuck = best->index.scanned - open > limit + 1;
        if (self->sample.is_last ||
            (*rows_start >= 0 && best->count >= (is_stuck || size > 8 * ENOUGH_BYTES ? 1 : wanted)))
            return NOCK_OK;
        if (is_stuck)
            return text_refuse_long_record(self->ctx, text_block_line(&self->sample, open),
                                           CSV_LONG_RECORD_HINT, err);
        if (size == INT32_MAX - 1)
            return ERROR(NOCK_ERROR_LIMIT, "the rows do not start within 2 GiB");
    }
}

static nock_status report_title(const inspection *self, nock_error *err)
{
    const csv_outline *best = self->best;
    const csv_record *title = &best->records[0];
    int64_t start = offset_of_field(best, title->first);
    int64_t end = offset_of_field(best, title->first + title->count) - 1;
    int64_t header_start = offset_of_field(best, best->records[best->header].first);
    char storage[200];
    text shown = text_fixed(storage, sizeof storage);

    while (end > start &&
           (best->bytes[end - 1] == '\r' || best->bytes[end - 1] == best->dialect.marks.delimiter))
        end--;
    escape_write(&shown, best->bytes + start, end - start, '"', 80);
    return input_add_notice(text_source_input(self->source), err,
                            "skipped the title %s above the header on line %" PRId64
                            "; the option skip_rows (--skip-rows) says otherwise",
                            mark_if_cut(&shown), text_block_line(&self->sample, header_start));
}

static nock_status report_rival(const inspection *self, nock_error *err)
{
    const csv_outline *best = self->best;
    int64_t line =
        text_block_line(&self->sample, offset_of_field(best, best->records[best->rival].first));
    return input_add_notice(text_source_input(self->source), err,
                            "line %" PRId64 " looks like a header, and is read as a row; if all "
                            "above it is a title, set skip_rows (--skip-rows) to %" PRId64,
                            line, line - 1);
}

/* For a given separator that leaves one column. Commas that split every row may be separators, and
 * so are not taken for decimal marks. */
static nock_status doubt_separator(inspection *self, nock_error *err)
{
    csv_outline *tried = &self->outlines[self->best == self->outlines];
    csv_dialect dialect = self->best->dialect;
    for (const char *each = CSV_SEPARATORS; *each; each++) {
        if (*each == self->settings->decimal_point)
            continue;
        dialect.marks.delimiter = (uint8_t)*each;
        CHECK(csv_outline_make(self->ctx, self->settings, &dialect, &self->sample, self->start,
                               tried, err));
        if (tried->header > 0 || tried->count < 2 || tried->score < tried->count)
            continue;
        if (*each == ',' && !self->settings->decimal_point)
            self->settings->decimal_point = '.';
        return input_add_notice(
            text_source_input(self->source), err,
            "the given delimiter leaves one column, where %s would make %" PRId64
            "; a delimiter to write is an option of the output%s",
            *each == '\t' ? "a tab" : (char[]){'"', *each, '"', 0}, tried->records[0].count,
            *each == ',' ? ", and decimal_point makes commas part of numbers" : "");
    }
    return NOCK_OK;
}

static nock_status add_name(const inspection *self, int64_t column, char *room, csv_header *out,
                            nock_error *err)
{
    const csv_outline *best = self->best;
    csv_field name = {""};
    if (self->settings->has_header) {
        name = csv_field_at(&best->index, &best->dialect, best->bytes,
                            best->records[best->header].first + column);
        if (!csv_unquote(&best->dialect, &name, room))
            return ERROR(NOCK_ERROR_INVALID, "text follows the closing quote of a name");
        out->ends_with_separator = column > 0 && name.size == 0 && !name.is_quoted;
    }
    char numbered[NUMBER_TEXT_SIZE];
    if (name.size == 0 && !name.is_quoted)
        name = (csv_field){numbered, snprintf(numbered, sizeof numbered, "f%" PRId64, column)};
    return csv_words_add(self->ctx, &out->names, name.bytes, name.size, err);
}

static nock_status read_names(const inspection *self, csv_header *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    const csv_outline *best = self->best;
    const csv_record *header = &best->records[best->header];
    int64_t start = offset_of_field(best, header->first);
    int64_t end = offset_of_field(best, header->first + header->count);
    int64_t line = text_block_line(&self->sample, start);
    char *room = NULL;

    if (end - start > limits_of(ctx)->max_record_bytes + 2)
        return text_refuse_long_record(ctx, line, NULL, err);
    if (header->count > limits_of(ctx)->max_metadata_bytes / COLUMN_BYTES)
        FAIL(NOCK_ERROR_LIMIT, "%" PRId64 " columns are more than max_metadata_bytes allows",
             header->count);
    TRY(ALLOCATE(room, end - start + 1));
    for (int64_t column = 0; column < header->count; column++)
        TRY(add_name(self, column, room, out, err));
done:
    if (status != NOCK_OK)
        error_prefix(err, "line %" PRId64 ": ", line);
    memory_free(room);
    return status;
}

static nock_status refuse_no_header(const inspection *self, nock_error *err)
{
    const csv_index *index = &self->best->index;
    if (index->scan.place != FIELD_QUOTED)
        return ERROR(NOCK_ERROR_INVALID, "there is no row to name the columns");
    int64_t open = offset_of_field(self->best, index->scan.fields);
    return ERROR(NOCK_ERROR_INVALID, "line %" PRId64 ": a quote is not closed",
                 text_block_line(&self->sample, open));
}

static nock_status conclude(inspection *self, csv_header *out, nock_error *err)
{
    csv_settings *settings = self->settings;
    const csv_outline *best = self->best;
    const csv_record *header = &best->records[best->header];

    CHECK(text_source_check(self->source, &self->sample, out->start, err));
    if (settings->dialect.marks.delimiter && settings->has_header && header->count == 1)
        CHECK(doubt_separator(self, err));
    settings->dialect = best->dialect;
    if (settings->trims_spaces == CSV_AUTO)
        settings->dialect.trims_spaces &= settings->has_header && header->is_spaced;
    if (settings->skips_null_rows == CSV_AUTO && best->is_padded)
        settings->skips_null_rows = CSV_YES;
    if (best->header > 0)
        CHECK(report_title(self, err));
    if (best->rival > 0 && !settings->column_names.is_given)
        CHECK(report_rival(self, err));
    if (settings->has_header && !settings->column_names.is_given &&
        csv_outline_lacks_header(settings, best))
        CHECK(input_add_notice(text_source_input(self->source), err,
                               "the first row looks like data, and is read as the names of the "
                               "columns; if it is data, set header to false (--no-header)"));

    if (settings->column_names.is_given) {
        out->names = settings->column_names;
        settings->column_names = (csv_words){.is_given = true};
    } else {
        CHECK(best->count > 0 ? read_names(self, out, err) : refuse_no_header(self, err));
    }
    nock_context *ctx = self->ctx;
    CHECK(ALLOCATE(out->starts_typed, out->names.items.count));
    for (int64_t i = 0; i < out->names.items.count; i++)
        out->starts_typed[i] = csv_outline_starts_typed(settings, best, i);
    return csv_header_tell_apart(ctx, out, text_source_input(self->source), err);
}

nock_status csv_header_read(nock_context *ctx, text_source *source, csv_settings *settings,
                            csv_header *out, nock_error *err)
{
    inspection self = {ctx, source, settings};
    nock_status status = look(&self, &out->start, err);
    if (status == NOCK_OK)
        status = conclude(&self, out, err);
    for (int64_t i = 0; i < COUNT_OF(self.outlines); i++)
        vector_clear(&self.outlines[i].index.storage);
    return status;
}
