/* Writing CSV, quoted as in RFC 4180, with a line feed after each row. A null is an empty field,
 * and text that would read back as one is quoted. Rows go by tiles: first each column becomes
 * cells, and then the cells are put in lines. */
#include "csv/writer.h"

#include "base/context.h"
#include "base/scanner.h"
#include "core/datum.h"
#include "core/extension.h"
#include "csv/settings.h"
#include "io/format.h"
#include "text/json_spell.h"

/* A tile with more text than this is taken one row at a time. */
#define TILE_BYTES (16 << 20)
#define ROW_BYTES (TO_ESCAPE - 1)

/* Marks in the size of a cell. */
#define TO_QUOTE (UINT32_C(1) << 31)
#define TO_ESCAPE (UINT32_C(1) << 30)

/* From one column's cells to the next one's; not a power of two, which would crowd the cache. */
#define COLUMN_STRIDE (CELL_ROWS + 8)

typedef enum quoting { QUOTE_NEEDED, QUOTE_ALL, QUOTE_NONE } quoting;

typedef struct csv_options {
    const char *delimiter;
    bool header;
    int quoting;
    bool escape_formulas;
    int compression;
} csv_options;

static const char *const quotings[] = {"needed", "all", "none", NULL};

const nock_option csv_write_options[] = {
    {"delimiter", NOCK_OPTION_STRING, offsetof(csv_options, delimiter), ",",
     "The character between fields, \\t for a tab, which is the default for a .tsv file"},
    {"header", NOCK_OPTION_BOOL, offsetof(csv_options, header), "true",
     "Whether a first row names the columns"},
    {"quoting", NOCK_OPTION_CHOICE, offsetof(csv_options, quoting), "needed",
     "Which values get quotes; with none, one that needs them is an error", quotings},
    {"escape_formulas", NOCK_OPTION_BOOL, offsetof(csv_options, escape_formulas), "false",
     "Put ' before text that a spreadsheet would run as a formula"},
    TEXT_COMPRESSION_OPTION(csv_options, compression),
    {0}};

typedef struct csv_writer {
    nock_context *ctx;
    uint8_t specials[ANY_OF_COUNT]; /* the delimiter comes first */
    quoting quoting;
    bool escape_formulas;
    bool numbers_are_bare; /* the delimiter cannot occur in a number or a time */
    int64_t width;
} csv_writer;

typedef struct scratch {
    text values;
    vector marks;
    nock_span *spans;
    text_cell *cells;
    json_speller **spellers; /* for each column that is written as JSON, and otherwise NULL */
    int64_t speller_count;
} scratch;

/* Cells of one column, whose text is the last in the scratch. */
typedef struct column_cells {
    text_cell *cells;
    int64_t count;
    uint64_t nulls;
} column_cells;

static void free_scratch(void *state)
{
    scratch *space = state;
    text_clear(&space->values);
    vector_clear(&space->marks);
    memory_free(space->spans);
    memory_free(space->cells);
    for (int64_t i = 0; i < space->speller_count; i++)
        json_speller_free(space->spellers[i]);
    memory_free(space->spellers);
    memory_free(space);
}

/* Adds to `*found` the cells that hold a byte of `set`. */
static nock_status find_cells(nock_context *ctx, scratch *space, const column_cells *column,
                              const uint8_t set[ANY_OF_COUNT], uint64_t *found, nock_error *err)
{
    const text_cell *cells = column->cells;
    int64_t start = cells[0].start;
    int64_t words = divide_up(space->values.length - start, RECORD_WORD_BYTES);
    CHECK(vector_reserve(ctx, &space->marks, words + 2, sizeof(uint64_t), err));
    uint64_t *marks = space->marks.items;
    if (!simd()->records->mark_any_of((uint8_t *)space->values.data + start, words, set, marks))
        return NOCK_OK;

    marks[words] = 0;
    marks[words + 1] = 0;
    for (int64_t row = 0; row < column->count; row++) {
        enum { STEP = 56 };
        uint64_t any = 0;
        int64_t bit = cells[row].start - start;
        int64_t left = cells[row].size;
        do {
            uint64_t word;
            memcpy(&word, (const uint8_t *)marks + bit / 8, sizeof word);
            any |= word >> bit % 8 & ((UINT64_C(1) << min_int64(left, STEP)) - 1);
            bit += STEP;
            left -= STEP;
        } while (left > 0 && !any);
        *found |= (uint64_t)(any != 0) << row;
    }
    return NOCK_OK;
}

/* The cells that a reader would take for nulls. */
static uint64_t find_false_nulls(const char *values, const column_cells *column)
{
    static const bool may_start[256] = {['N'] = true,  ['n'] = true, ['#'] = true, ['<'] = true,
                                        ['\\'] = true, [' '] = true, ['\t'] = true};
    uint64_t doubtful = 0;
    uint64_t found = 0;
    for (int64_t row = column->count - 1; row >= 0; row--) {
        text_cell cell = column->cells[row];
        const char *bytes = values + cell.start;
        bool is_alike = may_start[(uint8_t)bytes[0]] & ((cell.size == 1) | !is_digit(bytes[1]));
        doubtful = 2 * doubtful + ((cell.size == 0) | ((cell.size <= 8) & is_alike));
    }
    for (doubtful &= ~column->nulls; doubtful; doubtful &= doubtful - 1) {
        int row = __builtin_ctzll(doubtful);
        text_cell cell = column->cells[row];
        scanner in = {values + cell.start, values + cell.start + cell.size};
        scan_trim(&in);
        found |= (uint64_t)(scan_is_done(&in) || csv_is_usual_null(in.next, in.end - in.next))
                 << row;
    }
    return found;
}

static bool is_formula(const char *bytes, int64_t size)
{
    return size > 0 && *bytes && strchr("=+-@\t\r", *bytes);
}

/* Only text is a formula: a negative number stays one. */
static uint64_t find_formulas(const char *values, const column_cells *column, const nock_span *span,
                              int64_t first)
{
    uint64_t found = 0;
    for (int64_t row = 0; row < column->count; row++) {
        nock_span stored = *span;
        int64_t place = first + row;
        if (is_formula(values + column->cells[row].start, column->cells[row].size) &&
            nock_span_resolve(&stored, &place) && type_is_bytes(stored.type))
            found |= UINT64_C(1) << row;
    }
    return found;
}

/* Needs room for twice the size and CELL_SLACK more, which it may also read after the text. */
ALWAYS_INLINE char *write_quoted(const simd_records *routines, char *out, const char *bytes,
                                 int64_t size, bool escapes_formula)
{
    *out++ = '"';
    *out = '\'';
    out = routines->copy_doubling(out + escapes_formula, bytes, size, '"');
    *out = '"';
    return out + 1;
}

static void mark_cells(const column_cells *column, uint64_t rows, uint32_t mark)
{
    for (; rows; rows &= rows - 1)
        column->cells[__builtin_ctzll(rows)].size |= mark;
}

static bool is_number_or_time(const nock_type *type)
{
    type = type_decoded(type);
    return !type->storage &&
           (type_is_integer(type) || type->family == NOCK_FAMILY_BOOL ||
            type->family == NOCK_FAMILY_FLOAT || type->family == NOCK_FAMILY_DECIMAL ||
            type->family == NOCK_FAMILY_DATE || type->family == NOCK_FAMILY_TIMESTAMP);
}

static nock_status refuse_unquoted(const char *name, nock_error *err)
{
    return ERROR(NOCK_ERROR_INVALID,
                 "csv: column \"%.100s\" has text that needs quotes, but quoting is none", name);
}

static nock_status quote_column(const csv_writer *self, scratch *space, const column_cells *column,
                                const nock_field *field, const nock_span *span, int64_t first,
                                nock_error *err)
{
    uint64_t chosen = self->quoting == QUOTE_ALL ? ~column->nulls & low_bits(column->count) : 0;
    uint64_t formulas = 0;
    if (!self->numbers_are_bare || !is_number_or_time(field->type)) {
        if (self->escape_formulas)
            formulas = find_formulas(space->values.data, column, span, first);
        chosen |= formulas;
        CHECK(find_cells(self->ctx, space, column, self->specials, &chosen, err));
        if (self->quoting == QUOTE_NONE)
            return chosen ? refuse_unquoted(field->name, err) : NOCK_OK;
        /* With one column, nothing else shows a reader which the separator is. */
        if (self->width == 1)
            CHECK(find_cells(self->ctx, space, column, (const uint8_t *)CSV_SEPARATORS, &chosen,
                             err));
        chosen |= find_false_nulls(space->values.data, column);
    }
    mark_cells(column, chosen, TO_QUOTE);
    mark_cells(column, formulas, TO_ESCAPE);
    return NOCK_OK;
}

/* There are too many columns for the processor to follow them all by itself. */
static void prefetch_values(const nock_span *span, int64_t first, int64_t count)
{
    for (int64_t at = 0;
         span->layout == NOCK_LAYOUT_FIXED && span->width <= 16 && at < count * span->width;
         at += 64)
        __builtin_prefetch((const char *)span->values + first * span->width + at);
}

/* Lists, structs and maps, unless an extension has a spelling of its own. */
static bool is_written_as_json(const nock_type *type)
{
    for (;; type = nock_type_value_type(type)) {
        const extension_definition *extension = extension_of(type);
        if (extension && extension->callbacks.format)
            return false;
        if (type->family != NOCK_FAMILY_ENCODED)
            return type->family == NOCK_FAMILY_LIST || type->family == NOCK_FAMILY_STRUCT ||
                   type->family == NOCK_FAMILY_MAP;
    }
}

/* Gives up as text_write_cells does. */
static nock_status spell_column(scratch *space, int64_t index, int64_t first, int64_t limit,
                                column_cells *column, nock_error *err)
{
    const nock_span *span = &space->spans[index];
    text *values = &space->values;
    if (!space->spellers[index]) {
        column->nulls = text_write_cells(span, first, column->count, limit, values, column->cells);
        return text_status(values, err);
    }
    nock_status status = json_spell_cells(space->spellers[index], span, first, column->count, limit,
                                          values, column->cells, &column->nulls, err);
    if (status != NOCK_ERROR_LIMIT)
        return status;
    values->length = limit + 1;
    return NOCK_OK;
}

/* Stops with more than `limit` bytes of values if the rows have that many. */
static nock_status make_cells(const csv_writer *self, scratch *space, const nock_schema *schema,
                              int64_t first, int64_t count, int64_t limit, nock_error *err)
{
    text *values = &space->values;
    values->length = 0;
    for (int64_t i = 0; i < self->width && values->length <= limit; i++) {
        column_cells column = {space->cells + i * COLUMN_STRIDE, count};
        if (i + 1 < self->width)
            prefetch_values(&space->spans[i + 1], first, count);
        CHECK(spell_column(space, i, first, limit, &column, err));
        if (values->length <= limit)
            CHECK(quote_column(self, space, &column, schema->type->fields[i], &space->spans[i],
                               first, err));
    }
    return text_status(values, err);
}

static void write_lines(const csv_writer *self, const scratch *space, int64_t count, text *lines)
{
    enum { SHORT = 32 };
    const simd_records *routines = simd()->records;
    const char *values = space->values.data;
    const char delimiter = (char)self->specials[0];
    const int64_t width = self->width;
    char *start =
        text_reserve(lines, 2 * space->values.length + 4 * count * width + 2 * CELL_SLACK);
    char *out = start;

    for (int64_t row = 0; start && row < count; row++) {
        const text_cell *next = space->cells + row;
        for (int64_t column = 0; column < width; column++, next += COLUMN_STRIDE) {
            text_cell cell = *next;
            if (LIKELY(cell.size <= SHORT))
                out = (char *)memcpy(out, values + cell.start, SHORT) + cell.size;
            else if (cell.size & TO_QUOTE)
                out = write_quoted(routines, out, values + cell.start, cell.size & ROW_BYTES,
                                   cell.size & TO_ESCAPE);
            else if (cell.size <= CELL_SLACK)
                out = (char *)memcpy(out, values + cell.start, CELL_SLACK) + cell.size;
            else
                out = mempcpy(out, values + cell.start, cell.size);
            *out++ = delimiter;
        }
        out[-1] = '\n';
    }
    lines->length += out - start;
}

static nock_status prepare_scratch(const csv_writer *self, const nock_schema *schema, void **state,
                                   nock_error *err)
{
    nock_context *ctx = self->ctx;
    scratch *space;
    if (*state)
        return NOCK_OK;
    CHECK(ALLOCATE(space, 1));
    *state = space;
    space->values = text_growing(ctx);
    CHECK(ALLOCATE(space->spans, self->width));
    CHECK(ALLOCATE(space->spellers, self->width));
    space->speller_count = self->width;
    for (int64_t i = 0; i < self->width; i++) {
        const nock_type *type = type_child(schema->type, i);
        if (is_written_as_json(type))
            CHECK(json_speller_create(context_or_default(ctx), type, NON_FINITE_WORD,
                                      &space->spellers[i], err));
    }
    return ALLOCATE(space->cells, self->width * COLUMN_STRIDE);
}

static nock_status write_rows(const void *state, const nock_batch *batch, int64_t *row, int64_t end,
                              void **scratch_state, text *out, nock_error *err)
{
    const csv_writer *self = state;
    CHECK(prepare_scratch(self, batch->schema, scratch_state, err));
    scratch *space = *scratch_state;
    for (int64_t i = 0; i < self->width; i++)
        space->spans[i] = nock_array_span(batch->columns[i]);

    *row = self->width == 0 ? end : *row;
    for (int64_t step = CELL_ROWS; *row < end && out->length <= TEXT_PIECE_BYTES && !out->failed;) {
        int64_t count = min_int64(step, end - *row);
        int64_t limit = count > 1 ? TILE_BYTES : ROW_BYTES;
        CHECK(make_cells(self, space, batch->schema, *row, count, limit, err));
        if (space->values.length <= limit) {
            write_lines(self, space, count, out);
            *row += count;
        } else if (count == 1) {
            return ERROR(NOCK_ERROR_LIMIT, "csv: a row has 1 GiB of text or more");
        } else {
            step = 1;
        }
    }
    return NOCK_OK;
}

static void writer_release(void *state)
{
    csv_writer *self = state;
    nock_context_release(self->ctx);
    memory_free(self);
}

/* Whether a reader could take a bare name for less than it is, or for another format's start. */
static bool could_mislead(const char *name, size_t size)
{
    return size == 0 || strpbrk(name, CSV_SEPARATORS) || name[0] == ' ' || name[size - 1] == ' ' ||
           name[0] == '{' || name[0] == '[' || strncmp(name, "\xef\xbb\xbf", 3) == 0;
}

static nock_status write_header(const csv_writer *self, const nock_schema *schema, text *out,
                                nock_error *err)
{
    const char specials[ANY_OF_COUNT + 1] = {(char)self->specials[0], '"', '\r', '\n'};
    for (int64_t i = 0; i < self->width; i++) {
        const char *name = schema->type->fields[i]->name;
        int64_t size = (int64_t)strlen(name);
        bool escapes = self->escape_formulas && is_formula(name, size);
        bool needs_quotes = escapes || strpbrk(name, specials);
        char *room = text_reserve(out, 3 * (size + CELL_SLACK));
        if (!room)
            break;
        if (needs_quotes && self->quoting == QUOTE_NONE)
            return refuse_unquoted(name, err);

        bool is_quoted = self->quoting == QUOTE_ALL || needs_quotes ||
                         (self->quoting == QUOTE_NEEDED && could_mislead(name, (size_t)size));
        const char *padded = memcpy(room + 2 * (size + CELL_SLACK), name, size + 1);
        char *end = is_quoted ? write_quoted(simd()->records, room, padded, size, escapes)
                              : mempcpy(room, name, size);
        *end++ = i + 1 < self->width ? specials[0] : '\n';
        out->length += end - room;
    }
    return text_status(out, err);
}

static nock_status configure(csv_writer *self, const csv_options *given, nock_error *err)
{
    uint8_t delimiter;
    CHECK(csv_read_mark("delimiter", given->delimiter, false, &delimiter, err));
    if (delimiter == '"')
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "csv: the delimiter must be one ASCII character other than the quote");
    memcpy(self->specials, (uint8_t[]){delimiter, '"', '\r', '\n'}, sizeof self->specials);
    self->numbers_are_bare = strchr(CSV_SEPARATORS, delimiter);
    self->quoting = (quoting)given->quoting;
    self->escape_formulas = given->escape_formulas;
    return NOCK_OK;
}

nock_status csv_open_writer(nock_context *ctx, nock_output *output, const nock_schema *schema,
                            const nock_options *options, nock_writer **out, nock_error *err)
{
    static const text_formatter formatter = {write_rows, free_scratch, writer_release};
    nock_status status = NOCK_OK;
    csv_options given = {0};
    text header = text_growing(ctx);
    csv_writer *self = NULL;
    *out = NULL;

    CHECK(options_read(options, csv_write_options, "csv", &given, err));
    const char *name = nock_output_name(output);
    if (!options_has(options, "delimiter") &&
        path_ends_with(name, path_without_compression(name), ".tsv"))
        given.delimiter = "\t";
    CHECK(ALLOCATE(self, 1));
    self->ctx = nock_context_retain(ctx);
    self->width = nock_schema_field_count(schema);
    TRY(configure(self, &given, err));
    if (given.header)
        TRY(write_header(self, schema, &header, err));
    TRY(text_open_writer(ctx, output, schema, given.compression, &header, &formatter, MOVE(self),
                         out, err));
done:
    if (self)
        writer_release(self);
    text_clear(&header);
    return status;
}
