/* The first records of a CSV text under one separator. */
#include "csv/outline.h"

#include "csv/values.h"

#define MOST_TITLE_ROWS 24
#define SCAN_BYTES 2048

/* So many typed values show what a column is meant to be. */
#define TELLING_VALUES 3

/* No number or date is longer. */
#define LONGEST_TYPED 64

static csv_field field_of(const csv_outline *self, const csv_record *record, int64_t column)
{
    return csv_field_at(&self->index, &self->dialect, self->bytes, record->first + column);
}

static bool is_filled(const csv_outline *self, const csv_record *record, int64_t column)
{
    csv_field field = field_of(self, record, column);
    csv_unquote(&self->dialect, &field, NULL);
    return field.size > 0;
}

/* Whether it is a number, a date or the like. A year may well name a column. */
static bool is_typed(const csv_settings *settings, const csv_outline *self,
                     const csv_record *record, int64_t column, bool counts_years)
{
    char room[LONGEST_TYPED + 1];
    csv_value value;
    csv_field field = field_of(self, record, column);
    if (field.size > LONGEST_TYPED || !csv_unquote(&self->dialect, &field, room) || field.size == 0)
        return false;
    uint32_t traits = csv_classify(settings, field, false, &value);
    if (traits == TRAIT_INTEGER && value.integer >= 1800 && value.integer < 2200)
        return counts_years;
    return !(traits & (TRAIT_TEXT | TRAIT_SPACES | TRAIT_QUOTED_EMPTY));
}

bool csv_outline_starts_typed(const csv_settings *settings, const csv_outline *self, int64_t column)
{
    int64_t typed = 0;
    int64_t others = 0;
    for (int64_t i = self->header + settings->has_header;
         i < self->count && others <= 1 && typed < TELLING_VALUES; i++) {
        const csv_record *record = &self->records[i];
        if (column >= record->count || csv_is_null(settings, field_of(self, record, column)))
            continue;
        bool is_value = is_typed(settings, self, record, column, true);
        typed += is_value;
        others += !is_value;
    }
    return typed == TELLING_VALUES;
}

bool csv_outline_lacks_header(const csv_settings *settings, const csv_outline *self)
{
    const csv_record *header = &self->records[self->header];
    bool is_alike = self->header + 1 < self->count && header[1].count == header->count &&
                    is_typed(settings, self, header, 0, false);
    for (int64_t column = 0; is_alike && column < header->count; column++)
        is_alike = is_typed(settings, self, header, column, true) ==
                   is_typed(settings, self, header + 1, column, true);
    return is_alike;
}

static csv_record describe(const csv_outline *self, int64_t first, int64_t end)
{
    csv_record record = {first, end - first, .is_spaced = end - first > 1};
    for (int64_t column = 0; column < record.count; column++) {
        csv_field field = field_of(self, &record, column);
        record.is_spaced &= column == 0 || (field.size > 0 && *field.bytes == ' ');
        record.is_faulty |= !csv_unquote(&self->dialect, &field, NULL);
        /* A lone pair of quotes is a name, whereas a row of them is a spreadsheet's padding. */
        record.filled += field.size > 0 || (field.is_quoted && record.count == 1);
    }
    return record;
}

static nock_status list_records(nock_context *ctx, const text_block *sample, int64_t start,
                                csv_outline *self, nock_error *err)
{
    csv_index *index = &self->index;
    bool follows_gap = false;
    CHECK(csv_index_reset(ctx, index, start, err));

    for (int64_t first = 0, next = 0; self->count < OUTLINE_RECORDS;) {
        if (next == index->scan.fields && index->scanned == sample->size)
            break;
        if (next == index->scan.fields) {
            CHECK(csv_index_extend(ctx, index, &self->dialect, self->bytes,
                                   min_int64(index->scanned + SCAN_BYTES, sample->size), err));
        } else if (self->bytes[csv_index_ends(index)[next++]] == self->dialect.marks.newline) {
            csv_record record = describe(self, first, next);
            record.follows_gap = follows_gap;
            follows_gap = record.filled == 0;
            if (!follows_gap)
                self->records[self->count++] = record;
            first = next;
        }
    }
    return NOCK_OK;
}

/* The commonest number of fields above 1, or 0. */
static int64_t usual_width(const csv_outline *self)
{
    int64_t width = 0;
    int64_t most = 0;
    for (int64_t i = 0; i < self->count; i++) {
        int64_t alike = 0;
        for (int64_t j = i; j < self->count; j++)
            alike += self->records[j].count == self->records[i].count;
        if (self->records[i].count > 1 && alike >= most) {
            most = alike;
            width = self->records[i].count;
        }
    }
    return width;
}

/* Whether most of the records from this one on are as wide as it is. */
static bool sets_width(const csv_outline *self, int64_t index)
{
    int64_t alike = 0;
    for (int64_t i = index; i < self->count; i++)
        alike += self->records[i].count == self->records[index].count;
    return 2 * alike > self->count - index;
}

/* What speaks for a record as the header. */
typedef struct evidence {
    bool is_all_text;
    bool has_typed_below;
} evidence;

static evidence weigh(const csv_settings *settings, const csv_outline *self, int64_t index)
{
    const csv_record *record = &self->records[index];
    bool has_below = index + 1 < self->count && record[1].count == record->count;
    evidence found = {.is_all_text = !record->is_faulty};
    for (int64_t column = 0; found.is_all_text && column < record->count; column++) {
        found.is_all_text = !is_typed(settings, self, record, column, column == 0);
        found.has_typed_below |= has_below && is_typed(settings, self, record + 1, column, true);
    }
    return found;
}

/* Those who pad with "" quote every field, so after a bare one it is an empty name. */
static bool ends_with_padding(const csv_outline *self, const csv_record *line)
{
    int64_t last = line->count - 1;
    char quote = (char)self->dialect.marks.quote;
    return !is_filled(self, line, last) &&
           (*field_of(self, line, last).bytes != quote || *field_of(self, line, 0).bytes == quote);
}

static bool is_title(const csv_outline *self, const csv_record *line, const csv_record *header,
                     evidence found)
{
    bool is_shorter = line->count < header->count ||
                      (line->filled < header->filled && ends_with_padding(self, line));
    bool is_sure = found.has_typed_below || header->follows_gap;

    /* Rows with a comma and a space in them are likelier to be the prose of a single column. */
    if (line->filled == 1 && is_shorter)
        return is_sure || !header->is_spaced;
    if (line->is_spaced && !header->is_spaced)
        return is_sure || line->count != header->count;
    return is_shorter && is_sure;
}

/* The last record that looks like a header and has nothing but titles above it, or else the first.
 */
static int64_t find_header(const csv_settings *settings, const csv_outline *self)
{
    int64_t width = usual_width(self);
    for (int64_t index = min_int64(self->count - 1, MOST_TITLE_ROWS); index > 0; index--) {
        const csv_record *header = &self->records[index];
        if (header->count != width || (index + 1 == self->count && !header->follows_gap))
            continue;

        /* The dearer test comes only for a record that would pass with the best of evidence. */
        bool is_header = sets_width(self, index);
        for (int round = 0; round < 2 && is_header; round++) {
            evidence found = round == 0 ? (evidence){true, true} : weigh(settings, self, index);
            is_header = found.is_all_text;
            for (int64_t i = 0; is_header && i < index; i++)
                is_header = is_title(self, &self->records[i], header, found);
        }
        if (is_header)
            return index;
    }
    return 0;
}

/* Whether a record has a word in a column whose typed values start just below it. */
static bool heads_column(const csv_settings *settings, const csv_outline *self, int64_t index,
                         int64_t column)
{
    const csv_record *record = &self->records[index];
    for (const csv_record *above = record - 1; above > &self->records[self->header]; above--) {
        if (column < above->count && is_typed(settings, self, above, column, true))
            return false;
    }
    return is_filled(self, record, column) &&
           !csv_is_null(settings, field_of(self, record, column)) &&
           is_typed(settings, self, record + 1, column, true);
}

/* The first record that is text between an empty line and typed rows, or 0. */
static int64_t find_rival(const csv_settings *settings, const csv_outline *self)
{
    for (int64_t index = self->header + 1; index <= min_int64(self->count - 2, MOST_TITLE_ROWS);
         index++) {
        const csv_record *record = &self->records[index];
        if (!record->follows_gap || record[1].count != record->count || !sets_width(self, index) ||
            !weigh(settings, self, index).is_all_text)
            continue;
        for (int64_t column = 0; column < record->count; column++) {
            if (heads_column(settings, self, index, column))
                return index;
        }
    }
    return 0;
}

static bool has_padding_above(const csv_outline *self, const csv_record *header)
{
    const uint32_t *ends = csv_index_ends(&self->index);
    for (int64_t first = 0, next = 0; next < header->first;) {
        if (self->bytes[ends[next++]] != self->dialect.marks.newline)
            continue;
        csv_record line = {first, next - first};
        if (line.count == header->count && line.count > 1 &&
            !is_filled(self, &line, line.count - 1))
            return true;
        first = next;
    }
    return false;
}

nock_status csv_outline_make(nock_context *ctx, const csv_settings *settings,
                             const csv_dialect *dialect, const text_block *sample, int64_t start,
                             csv_outline *out, nock_error *err)
{
    *out = (csv_outline){*dialect, sample->bytes, .index.storage = out->index.storage};
    CHECK(list_records(ctx, sample, start, out, err));
    if (out->count == 0)
        return NOCK_OK;

    csv_settings tried = *settings;
    tried.dialect = *dialect;
    if (settings->has_header && settings->skip_rows < 0) {
        out->header = find_header(&tried, out);
        out->rival = find_rival(&tried, out);
    }
    /* One field cannot be the header of wider rows. */
    if (out->records[out->header].count == 1 && out->records[out->rival].count > 1 && out->rival) {
        out->header = out->rival;
        out->rival = 0;
    }
    const csv_record *header = &out->records[out->header];
    out->is_padded = settings->has_header && has_padding_above(out, header);
    for (int64_t i = out->header; header->count > 1 && i < out->count; i++)
        out->score += out->records[i].count == header->count && !out->records[i].is_faulty;
    return NOCK_OK;
}
