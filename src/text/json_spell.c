/* Spelling values of any type as JSON. */
#include "text/json_spell.h"

#include "base/vector.h"
#include "core/datum.h"
#include "simd/json.h"

/* Text up to this size is copied as one piece of this size. */
#define SHORT_COPY 32

/* The values of every speller start with these, so that a cell can stand for one. */
static const char constants[] = "nullNaN-Infinity";
static const text_cell null_cell = {0, 4};
static const text_cell nan_cell = {4, 3};
static const text_cell minus_infinity_cell = {7, 9};
static const text_cell infinity_cell = {8, 8};

struct json_speller {
    nock_context *ctx;
    json_non_finite non_finite;
    json_speller **children; /* a map's are its key's and its value's */
    int64_t child_count;
    vector marks;

    text lead; /* in a struct: a brace or a comma, the key, and the colon */
    text values;
    uint64_t quoted; /* the cells that go between quotes */
    text_cell cells[CELL_ROWS];
};

/* Pieces of text. Each may read and write SHORT_COPY bytes past its end. */

ALWAYS_INLINE char *copy(char *out, const char *bytes, int64_t size)
{
    if (LIKELY(size <= SHORT_COPY))
        memcpy(out, bytes, SHORT_COPY);
    else
        memcpy(out, bytes, (size_t)size);
    return out + size;
}

ALWAYS_INLINE char *copy_cell(char *out, const json_speller *from, int64_t row)
{
    uint64_t is_quoted = from->quoted >> row & 1;
    text_cell cell = from->cells[row];
    *out = '"';
    out = copy(out + is_quoted, from->values.data + cell.start, cell.size);
    *out = '"';
    return out + is_quoted;
}

static bool is_unsafe(uint8_t byte)
{
    return byte < ' ' || byte == '"' || byte == '\\';
}

#define LONGEST_ESCAPE 6

ALWAYS_INLINE char *write_escape(char *out, uint8_t byte)
{
    static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                      ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    *out++ = '\\';
    *out = letters[byte];
    if (LIKELY(*out))
        return out + 1;
    memcpy(out, (char[]){'u', '0', '0', (char)('0' + byte / 16), "0123456789abcdef"[byte % 16]}, 5);
    return out + 5;
}

/* Room for `size` more bytes and their slack, unless they would make more than `limit`. */
ALWAYS_INLINE nock_status reserve(text *out, int64_t size, int64_t limit, char **room,
                                  nock_error *err)
{
    if (UNLIKELY(out->length + size > limit))
        return ERROR(NOCK_ERROR_LIMIT, "jsonl: a row has more than 2 GiB of text");
    *room = out->data + out->length;
    if (UNLIKELY(out->length + size + CELL_SLACK >= out->capacity) &&
        !(*room = text_reserve(out, size + CELL_SLACK)))
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for %" PRId64 " bytes of JSON", size);
    return NOCK_OK;
}

ALWAYS_INLINE nock_status put_character(text *out, char character, int64_t limit, nock_error *err)
{
    char *room;
    CHECK(reserve(out, 1, limit, &room, err));
    *room = character;
    out->length++;
    return NOCK_OK;
}

/* A cell, and then `after` unless that is 0. */
ALWAYS_INLINE nock_status put_cell(text *out, const json_speller *from, int64_t row, char after,
                                   int64_t limit, nock_error *err)
{
    char *room;
    CHECK(reserve(out, (int64_t)from->cells[row].size + 3, limit, &room, err));
    char *end = copy_cell(room, from, row);
    *end = after;
    out->length += end - room + (after != 0);
    return NOCK_OK;
}

static text_cell cell_since(const text *values, int64_t start)
{
    return (text_cell){(uint32_t)start, (uint32_t)(values->length - start)};
}

/* Flat values */

/* Writes a cell again with escapes. `marks` are those of the values, and end with a set bit. */
static nock_status escape_cell(json_speller *self, text_cell *cell, const uint64_t *marks,
                               int64_t limit, nock_error *err)
{
    text *values = &self->values;
    int64_t start = values->length;
    int64_t end = (int64_t)cell->start + cell->size;
    for (int64_t at = cell->start; at < end;) {
        int64_t stop = min_int64(json_next_mark(marks, at), end);
        char *room;
        CHECK(reserve(values, stop - at + LONGEST_ESCAPE, limit, &room, err));
        /* The piece may run into the room that it goes to. */
        char piece[SHORT_COPY];
        const char *from = values->data + at;
        char *out =
            copy(room, stop - at <= SHORT_COPY ? memcpy(piece, from, SHORT_COPY) : from, stop - at);
        if (stop < end)
            out = write_escape(out, (uint8_t)values->data[stop]);
        values->length += out - room;
        at = stop + 1;
    }
    *cell = cell_since(values, start);
    return NOCK_OK;
}

/* For cells that come in order. */
static nock_status escape_cells(json_speller *self, int64_t count, int64_t limit, nock_error *err)
{
    text *values = &self->values;
    int64_t size = values->length;
    int64_t words = size / RECORD_WORD_BYTES + 1;
    char *slack;
    CHECK(vector_reserve(self->ctx, &self->marks, words + 1, sizeof(uint64_t), err));
    CHECK(reserve(values, 0, limit, &slack, err));
    memset(slack, ' ', RECORD_WORD_BYTES);
    uint64_t *marks = self->marks.items;
    if (!simd_for_json()->mark_unsafe((const uint8_t *)values->data, words, marks))
        return NOCK_OK;

    marks[words - 1] |= UINT64_C(1) << size % 64;
    marks[words] = 0;
    int64_t next = -1;
    for (text_cell *cell = self->cells; cell < self->cells + count; cell++) {
        if (cell->size > 0 && next < cell->start)
            next = json_next_mark(marks, cell->start);
        if (cell->size > 0 && next < (int64_t)cell->start + cell->size)
            CHECK(escape_cell(self, cell, marks, limit, err));
    }
    return NOCK_OK;
}

static void respell_non_finite(json_speller *self, int64_t count)
{
    for (int64_t row = 0; row < count; row++) {
        text_cell *cell = &self->cells[row];
        const char *chars = self->values.data + cell->start;
        if (LIKELY(cell->size < 3 || chars[cell->size - 1] <= '9'))
            continue;
        *cell = self->non_finite == NON_FINITE_NULL ? null_cell
                : chars[cell->size - 1] == 'n'      ? nan_cell
                : *chars == '-'                     ? minus_infinity_cell
                                                    : infinity_cell;
        self->quoted |= (uint64_t)(self->non_finite == NON_FINITE_STRING) << row;
    }
}

static nock_status spell_flat(json_speller *self, const nock_span *span, int64_t first,
                              int64_t count, int64_t limit, nock_error *err)
{
    nock_family family = type_decoded(span->type)->family;
    uint64_t nulls = text_write_cells(span, first, count, limit, &self->values, self->cells);
    CHECK(text_status(&self->values, err));
    CHECK(reserve(&self->values, 0, limit, &(char *){NULL}, err));

    bool is_bare = family <= NOCK_FAMILY_DECIMAL || family == NOCK_FAMILY_DURATION;
    self->quoted = is_bare ? 0 : ~nulls;
    if (family == NOCK_FAMILY_FLOAT)
        respell_non_finite(self, count);
    if (family == NOCK_FAMILY_STRING)
        CHECK(escape_cells(self, count, limit, err));
    for (; nulls; nulls &= nulls - 1)
        self->cells[__builtin_ctzll(nulls)] = null_cell;
    return NOCK_OK;
}

/* Nested values */

static nock_status spell(json_speller *self, nock_span span, int64_t first, int64_t count,
                         int64_t limit, nock_error *err);

/* Joins the cells of the children into objects in `out`, which are lines if there is no `span`. */
ALWAYS_INLINE nock_status join_members(json_speller *self, const nock_span *span, int64_t first,
                                       int64_t count, int64_t limit, text *out, nock_error *err)
{
    json_speller *const *children = self->children;
    const int64_t width = self->child_count;
    int64_t size = 3 * count;
    char *room;
    for (int64_t i = 0; i < width; i++) {
        size += (children[i]->lead.length + 2) * count;
        for (int64_t row = 0; row < count; row++)
            size += children[i]->cells[row].size;
    }
    CHECK(reserve(out, size, limit, &room, err));

    char *end = room;
    for (int64_t row = 0; row < count; row++) {
        char *start = end;
        if (span && !nock_span_is_valid(span, first + row)) {
            self->cells[row] = null_cell;
            continue;
        }
        *end = '{';
        end += width == 0;
        for (int64_t i = 0; i < width; i++) {
            const json_speller *child = children[i];
            end = copy_cell(copy(end, child->lead.data, child->lead.length), child, row);
        }
        *end++ = '}';
        if (span)
            self->cells[row] = (text_cell){(uint32_t)(start - out->data), (uint32_t)(end - start)};
        else
            *end++ = '\n';
    }
    out->length += end - room;
    return NOCK_OK;
}

static nock_status spell_structs(json_speller *self, const nock_span *span, int64_t first,
                                 int64_t count, int64_t limit, nock_error *err)
{
    for (int64_t i = 0; i < self->child_count; i++)
        CHECK(spell(self->children[i], nock_span_child(span, i), first, count, limit, err));
    return join_members(self, span, first, count, limit, &self->values, err);
}

/* A key is always a string: one of another type is its JSON, in quotes. */
static nock_status put_key(text *out, const json_speller *keys, int64_t row, int64_t limit,
                           nock_error *err)
{
    text_cell cell = keys->cells[row];
    const char *bytes = keys->values.data + cell.start;
    char *room;
    if (keys->quoted >> row & 1 || *bytes == '"')
        return put_cell(out, keys, row, ':', limit, err);

    CHECK(reserve(out, 2 * (int64_t)cell.size + 3, limit, &room, err));
    char *end = room;
    *end++ = '"';
    for (uint32_t i = 0; i < cell.size; i++) {
        *end = '\\';
        end += is_unsafe((uint8_t)bytes[i]);
        *end++ = bytes[i];
    }
    *end++ = '"';
    *end++ = ':';
    out->length += end - room;
    return NOCK_OK;
}

/* Spells the items of a list, or the entries of a map, from `first` on. */
static nock_status spell_items(json_speller *self, const nock_span *items, row_range tile,
                               int64_t limit, nock_error *err)
{
    for (int64_t i = 0; i < self->child_count; i++)
        CHECK(spell(self->children[i], self->child_count == 2 ? nock_span_child(items, i) : *items,
                    tile.start, tile.length, limit, err));
    return NOCK_OK;
}

static nock_status spell_lists(json_speller *self, const nock_span *span, int64_t first,
                               int64_t count, int64_t limit, nock_error *err)
{
    bool is_map = span->family == NOCK_FAMILY_MAP;
    nock_span items = nock_span_child(span, 0);
    text *out = &self->values;
    row_range tile = {0};

    /* A tile of items serves the rows that follow too, as far as their items lie side by side. */
    int64_t reach = 0;
    for (int64_t row = 0, ahead = 0; row < count; row++) {
        int64_t start = out->length;
        int64_t length;
        self->cells[row] = null_cell;
        if (!nock_span_is_valid(span, first + row))
            continue;
        int64_t item = nock_span_list(span, first + row, &length);
        for (ahead = max_int64(ahead, row); ahead < count; ahead++) {
            int64_t more = 0;
            int64_t next = nock_span_is_valid(span, first + ahead)
                               ? nock_span_list(span, first + ahead, &more)
                               : reach;
            if (ahead > row && next != reach)
                break;
            reach = next + more;
        }

        CHECK(put_character(out, is_map ? '{' : '[', limit, err));
        for (int64_t end = item + length; item < end; item++) {
            if (item < tile.start || item >= tile.start + tile.length) {
                tile = (row_range){item, min_int64(max_int64(reach, end) - item, CELL_ROWS)};
                CHECK(spell_items(self, &items, tile, limit, err));
            }
            if (is_map)
                CHECK(put_key(out, self->children[0], item - tile.start, limit, err));
            CHECK(put_cell(out, self->children[is_map], item - tile.start, ',', limit, err));
        }
        out->length -= length > 0;
        CHECK(put_character(out, is_map ? '}' : ']', limit, err));
        self->cells[row] = cell_since(out, start);
    }
    return NOCK_OK;
}

/* A dictionary, runs or a union, row by row. */
static nock_status spell_indirect(json_speller *self, const nock_span *span, int64_t first,
                                  int64_t count, int64_t limit, nock_error *err)
{
    int64_t last_field = -1;
    int64_t last_place = -1;
    for (int64_t row = 0; row < count; row++) {
        int64_t field = span->layout == NOCK_LAYOUT_RUN_END;
        int64_t place = first + row;
        self->cells[row] = null_cell;
        if (!nock_span_is_valid(span, place))
            continue;
        if (span->layout == NOCK_LAYOUT_DICTIONARY) {
            place = nock_span_integer(span, place);
        } else if (span->layout == NOCK_LAYOUT_RUN_END) {
            place = span_find_run(span, place);
        } else {
            field = nock_span_union_field(span, place);
            place = span_union_child_row(span, place);
        }

        json_speller *child = self->children[field];
        if (field != last_field || place != last_place)
            CHECK(spell(child, nock_span_child(span, field), place, 1, limit, err));
        last_field = field;
        last_place = place;
        int64_t start = self->values.length;
        CHECK(put_cell(&self->values, child, 0, 0, limit, err));
        self->cells[row] = cell_since(&self->values, start);
    }
    return NOCK_OK;
}

static nock_status spell(json_speller *self, nock_span span, int64_t first, int64_t count,
                         int64_t limit, nock_error *err)
{
    /* The text of other extensions is for people, and their storage says more to a program. */
    while (span.type->storage && !type_is_extension(span.type, "arrow.uuid") &&
           !type_is_extension(span.type, "arrow.bool8"))
        span.type = span.type->storage;
    const nock_type *type = span.type;
    self->values.length = sizeof constants - 1;
    self->quoted = 0;

    if (type->family == NOCK_FAMILY_STRUCT)
        return spell_structs(self, &span, first, count, limit, err);
    if (type->family == NOCK_FAMILY_LIST || type->family == NOCK_FAMILY_MAP)
        return spell_lists(self, &span, first, count, limit, err);
    bool has_words = type->layout == NOCK_LAYOUT_DICTIONARY && !type_child(type, 0)->storage &&
                     type_child(type, 0)->family == NOCK_FAMILY_STRING;
    if (type->field_count > 0 && !has_words)
        return spell_indirect(self, &span, first, count, limit, err);
    return spell_flat(self, &span, first, count, limit, err);
}

nock_status json_spell_lines(json_speller *speller, const nock_batch *batch, int64_t first,
                             int64_t count, int64_t limit, text *out, nock_error *err)
{
    for (int64_t i = 0; i < speller->child_count; i++)
        CHECK(spell(speller->children[i], nock_array_span(batch->columns[i]), first, count, limit,
                    err));
    return join_members(speller, NULL, first, count, out->length + limit, out, err);
}

nock_status json_spell_cells(json_speller *speller, const nock_span *column, int64_t first,
                             int64_t count, int64_t limit, text *out, text_cell *cells,
                             uint64_t *nulls, nock_error *err)
{
    char *slack;
    CHECK(spell(speller, *column, first, count, limit, err));
    *nulls = 0;
    for (int64_t row = 0; row < count; row++) {
        nock_span stored = *column;
        int64_t place = first + row;
        int64_t start = out->length;
        if (nock_span_resolve(&stored, &place))
            CHECK(put_cell(out, speller, row, 0, limit, err));
        else
            *nulls |= UINT64_C(1) << row;
        cells[row] = cell_since(out, start);
    }
    CHECK(reserve(out, 0, limit, &slack, err));
    memset(slack, 0, CELL_SLACK);
    return NOCK_OK;
}

/* Making spellers */

static nock_status write_lead(json_speller *member, const char *name, bool is_first,
                              nock_error *err)
{
    char *room;
    CHECK(
        reserve(&member->lead, LONGEST_ESCAPE * (int64_t)strlen(name) + 4, INT64_MAX, &room, err));
    char *end = stpcpy(room, is_first ? "{\"" : ",\"");
    for (const char *next = name; *next; next++) {
        *end = *next;
        end = is_unsafe((uint8_t)*next) ? write_escape(end, (uint8_t)*next) : end + 1;
    }
    member->lead.length = stpcpy(end, "\":") - room;
    return NOCK_OK;
}

nock_status json_speller_create(nock_context *ctx, const nock_type *type,
                                json_non_finite non_finite, json_speller **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *parent = type->family == NOCK_FAMILY_MAP ? type_child(type, 0) : type;
    json_speller *self = NULL;
    *out = NULL;

    CHECK(ALLOCATE(self, 1));
    *self = (json_speller){.ctx = ctx, non_finite, .lead = text_growing(ctx), text_growing(ctx)};
    text_put(&self->values, constants);
    text_reserve(&self->values, CELL_SLACK);
    TRY(text_status(&self->values, err));
    TRY(ALLOCATE(self->children, parent->field_count));
    self->child_count = parent->field_count;
    for (int64_t i = 0; i < self->child_count; i++)
        TRY(json_speller_create(ctx, type_child(parent, i), non_finite, &self->children[i], err));
    for (int64_t i = 0; type->family == NOCK_FAMILY_STRUCT && i < self->child_count; i++)
        TRY(write_lead(self->children[i], type->fields[i]->name, i == 0, err));
    *out = MOVE(self);
done:
    json_speller_free(self);
    return status;
}

void json_speller_free(json_speller *speller)
{
    if (!speller)
        return;
    for (int64_t i = 0; i < speller->child_count; i++)
        json_speller_free(speller->children[i]);
    memory_free(speller->children);
    vector_clear(&speller->marks);
    text_clear(&speller->lead);
    text_clear(&speller->values);
    memory_free(speller);
}
