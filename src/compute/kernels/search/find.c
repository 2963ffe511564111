/* Whether, where and how often a pattern occurs. */
#include "base/pool.h"
#include "compute/functions.h"
#include "compute/gather.h"
#include "compute/kernels/search/pattern.h"

/* A variant is a pattern_syntax plus one of these. */
enum { WANT_MATCH = 0, WANT_PLACE = 8, WANT_COUNT = 16, WANTS = 24 };

static const nock_option match_options[] = {
    PATTERN_OPTION("What to look for"),
    {"ignore_case", NOCK_OPTION_BOOL, offsetof(search_options, ignore_case), "false",
     "Whether letters match in either case"},
    {0},
};

static nock_status count_matches(pattern_scan *scan, int64_t row, row_range value, row_range match,
                                 int64_t *count, nock_error *err)
{
    for (*count = 0; match.start >= 0; ++*count) {
        int64_t from = scan_after(scan, value, match);
        match.start = -1;
        if (from <= range_end(value))
            CHECK(scan_find(scan, row, value, from, &match, err));
    }
    return NOCK_OK;
}

/* Whether the whole-tile way of finding the rows that match is open to a pattern. */
static bool can_mark_rows(const pattern *sought, const nock_span *rows)
{
    if (sought->compiled)
        return sieve_suits(sought->sieve, rows);
    return sought->size > 0 && sought->size <= LONGEST_VECTOR_NEEDLE;
}

/* Writes which rows match, from `first`, a multiple of 8, on. */
static nock_status mark_rows(const kernel_run *run, int64_t first, nock_error *err)
{
    nock_status status = NOCK_OK;
    const pattern *sought = run->binding->state;
    const simd_marks *routines = simd()->marks;
    text_tile tile;
    if (sought->compiled)
        return sieve_rows(sought->sieve, run, first, run->values, err);
    text_tile_start(&tile, run, first, 1);
    while (text_tile_has_next(&tile)) {
        TRY(text_tile_next(&tile, err));
        routines->needle(tile.data, tile.size, sought->literal, sought->size, tile.bitmaps);
        routines->rows_marked[tile.rows.width == 8](tile.bitmaps, tile.rows.values,
                                                    tile.rows.length, sought->size - 1,
                                                    run->values + tile.first / 8);
    }
done:
    text_tile_clear(&tile);
    return status;
}

/* The count of a row is the number of matches before its end, less those before its start. */
static nock_status count_by_marks(const kernel_run *run, nock_error *err)
{
    nock_status status = NOCK_OK;
    const pattern *sought = run->binding->state;
    int32_t width = run->operands[0].width;
    int64_t ranks[MOST_TILE_ROWS + 1];
    text_tile tile;
    text_tile_start(&tile, run, 0, 2);
    while (text_tile_has_next(&tile)) {
        TRY(text_tile_next(&tile, err));
        int64_t count = tile.rows.length;
        int64_t *before = (int64_t *)text_tile_bitmap(&tile, 1);
        if (!text_tile_matches(&tile, sought->literal, sought->size, tile.bitmaps, before))
            continue;
        memset(ranks, 0, (count + 1) * width);
        simd()->marks->add_ranks[width == 8](tile.bitmaps, before, tile.rows.values, count, 1,
                                             ranks);
        for (int64_t row = 0; row < count; row++)
            store_integer(run->values, width, tile.first + row,
                          load_offset(ranks, width, row + 1) - load_offset(ranks, width, row));
    }
done:
    text_tile_clear(&tile);
    return status;
}

/* Leaping to the rows that hold the literal is given up once it has stopped this many times, and at
 * more than one row in this many, or in as many as a sieve asks. */
#define DENSE_ROWS 16

/* Every row starts with the answer for no match, and the scan leaps to those that may have one. */
ALWAYS_INLINE nock_status scan_rows(const kernel_run *run, pattern_scan *scan, bits candidates,
                                    int wants, int32_t width, nock_error *err)
{
    nock_span rows = run->operands[0];
    bool can_mark = wants == WANT_MATCH && can_mark_rows(scan->sought, &rows);
    const sieve *simple = scan->sought->sieve;
    int64_t dense = can_mark && simple ? sieve_break_even(simple, &rows) : DENSE_ROWS;
    rows.width = width;
    for (int64_t row = 0, stops = 0; row < run->length; row++, stops++) {
        row_range value = bytes_of_row(&rows, row);
        row_range match;
        if (can_mark && stops > DENSE_ROWS && stops * dense > row)
            return mark_rows(run, row - row % 8, err);
        if (scan->sought->size) {
            scan_advance(scan, value.start);
            if (scan->next == scan->end)
                break;
            row = string_row_at(&rows, row, scan->next);
            value = bytes_of_row(&rows, row);
        }
        if (!bits_get(candidates, row))
            continue;

        CHECK(scan_find(scan, row, value, value.start, &match, err));
        int64_t answer = match.start < 0 ? -1 : match.start - value.start;
        if (wants == WANT_COUNT)
            CHECK(count_matches(scan, row, value, match, &answer, err));
        if (wants == WANT_MATCH)
            run->values[row / 8] |= (uint8_t)((match.start >= 0) << (row % 8));
        else
            store_integer(run->values, width, row, answer);
    }
    return NOCK_OK;
}

/* So few rows are marked sooner than a search is set up. */
#define FEW_ROWS 256

static nock_status run_search(const kernel_run *run, nock_error *err)
{
    const pattern *sought = run->binding->state;
    int wants = run->binding->function->variant & WANTS;
    bool can_mark = can_mark_rows(sought, &run->operands[0]);
    uint8_t storage[TASK_ROWS / 8];
    bits candidates = run->valid;
    pattern_scan scan;
    if (wants == WANT_MATCH && can_mark && (sought->size == 0 || run->length <= FEW_ROWS))
        return mark_rows(run, 0, err);

    memset(run->values, wants == WANT_PLACE ? 0xff : 0,
           layout_buffer_size(run->binding->type, BUFFER_VALUES, run->length));
    if (wants == WANT_COUNT && can_mark && !sought->compiled)
        return count_by_marks(run, err);
    if (wants != WANT_MATCH)
        CHECK(pattern_candidates(run, storage, &candidates, err));
    CHECK(pattern_scan_start(run, &scan, err));
    nock_status status = run->operands[0].width == 4
                             ? scan_rows(run, &scan, candidates, wants, 4, err)
                             : scan_rows(run, &scan, candidates, wants, 8, err);
    object_release(scan.search);
    return status;
}

/* The first eight bytes of the literal are one masked comparison, wherever eight can be read. */
ALWAYS_INLINE void match_ends(const kernel_run *run, bool at_end, int32_t width)
{
    const pattern *sought = run->binding->state;
    nock_span rows = run->operands[0];
    const uint8_t *data = rows.extra;
    int64_t size = sought->size;
    uint64_t mask = low_bits(8 * min_int64(size, 8));
    uint64_t head = 0;
    rows.width = width;
    int64_t last_word = string_offset(&rows, run->length) - 8;
    memcpy(&head, sought->literal, min_int64(size, 8));

    for (int64_t start = 0; start < run->length; start += 64) {
        int64_t count = min_int64(run->length - start, 64);
        uint64_t matches = 0;
        for (int64_t i = 0; i < count; i++) {
            row_range value = bytes_of_row(&rows, start + i);
            int64_t place = at_end ? max_int64(range_end(value) - size, value.start) : value.start;
            uint64_t word = head;
            if (LIKELY(place <= last_word))
                memcpy(&word, data + place, sizeof word);
            bool is_match = (value.length >= size) & ((word & mask) == head);
            if (UNLIKELY(size > 8 || place > last_word) && is_match)
                is_match = memcmp(data + place, sought->literal, size) == 0;
            matches |= (uint64_t)is_match << i;
        }
        bits_store(run->values, start, count, matches);
    }
}

static nock_status run_anchored(const kernel_run *run, nock_error *err)
{
    const pattern *sought = run->binding->state;
    const nock_span *rows = &run->operands[0];
    (void)err;
    if (sought->syntax == SYNTAX_WHOLE)
        simd()->equal_binary[rows->width == 8](rows->values, rows->extra, run->length,
                                               sought->literal, sought->size, run->values);
    else if (rows->width == 4)
        match_ends(run, sought->syntax == SYNTAX_SUFFIX, 4);
    else
        match_ends(run, sought->syntax == SYNTAX_SUFFIX, 8);
    return NOCK_OK;
}

static nock_status bind_search(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel anywhere = {run_search, NULLS_PROPAGATE};
    static const elementwise_kernel anchored = {run_anchored, NULLS_PROPAGATE};
    int variant = binding->function->variant;
    nock_type *plain;
    CHECK(pattern_bind(ctx, binding, variant & ~WANTS, &plain, err));
    pattern_syntax syntax = ((const pattern *)binding->state)->syntax;
    binding->elementwise = syntax == SYNTAX_PLAIN || syntax == SYNTAX_REGEX ? &anywhere : &anchored;
    binding->type =
        variant & WANTS ? string_position_type(plain) : nock_type_simple(NOCK_TYPE_BOOL);
    return NOCK_OK;
}

#define SEARCH(name, variant, doc)                                                                 \
    {                                                                                              \
        {name, doc, match_options}, NOCK_FUNCTION_ELEMENTWISE, 1, bind_search, variant             \
    }

static const function_definition functions[] = {
    SEARCH("match_substring", SYNTAX_PLAIN, "Whether each value holds the pattern"),
    SEARCH("starts_with", SYNTAX_PREFIX, "Whether each value starts with the pattern"),
    SEARCH("ends_with", SYNTAX_SUFFIX, "Whether each value ends with the pattern"),
    SEARCH("match_like", SYNTAX_LIKE,
           "Whether each value fits a SQL LIKE pattern: % is any text, _ any character, and \\ "
           "escapes"),
    SEARCH("find_substring", SYNTAX_PLAIN + WANT_PLACE,
           "The byte where the pattern first occurs, or -1"),
    SEARCH("count_substring", SYNTAX_PLAIN + WANT_COUNT,
           "How often the pattern occurs, without overlaps"),
    SEARCH("match_substring_regex", SYNTAX_REGEX,
           "Whether a regular expression matches anywhere in each value"),
    SEARCH("find_substring_regex", SYNTAX_REGEX + WANT_PLACE,
           "The byte where a regular expression first matches, or -1"),
    SEARCH("count_substring_regex", SYNTAX_REGEX + WANT_COUNT,
           "How often a regular expression matches, without overlaps"),
};

const entry_table find_functions = ENTRY_TABLE(functions);
