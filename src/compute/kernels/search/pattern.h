/* A pattern, plain or regular, and finding it in the rows of a block. */
#ifndef NOCK_COMPUTE_KERNELS_SEARCH_PATTERN_H
#define NOCK_COMPUTE_KERNELS_SEARCH_PATTERN_H

#include "compute/kernels/search/regex.h"
#include "compute/kernels/search/sieve.h"

/* Each function of the family declares those that it takes. */
typedef struct search_options {
    option_value pattern;
    option_value replacement;
    bool ignore_case;
    bool reverse;
    bool all_empty_matches;
    int64_t most; /* replacements or splits; negative for no limit */
} search_options;

#define PATTERN_OPTION(doc)                                                                        \
    {                                                                                              \
        "pattern", NOCK_OPTION_BYTES, offsetof(search_options, pattern), NULL, doc,                \
            .required = true                                                                       \
    }

static inline const search_options *search_options_of(const nock_binding *binding)
{
    return (const search_options *)binding->options;
}

/* The option `name`, which limits replacements or splits. */
static inline int64_t most_of(const nock_binding *binding, const char *name)
{
    int64_t most = search_options_of(binding)->most;
    return most >= 0 && options_has(binding->given, name) ? most : INT64_MAX;
}

typedef enum pattern_syntax {
    SYNTAX_PLAIN,
    SYNTAX_PREFIX,
    SYNTAX_SUFFIX,
    SYNTAX_WHOLE,
    SYNTAX_LIKE,
    SYNTAX_REGEX
} pattern_syntax;

/* A binding's state. With a regex, `literal` is some text that every match holds, perhaps none. */
typedef struct pattern {
    object object;
    pattern_syntax syntax; /* a simple LIKE becomes one of the first four */
    regex *compiled;
    sieve *sieve; /* of the same pattern, if it is simple enough */
    bool is_text;
    int64_t size;
    uint8_t literal[];
} pattern;

/* Checks the operand and compiles the option `pattern`. `*plain` is as in bind_string_operand. */
NOCK_MUST_CHECK nock_status pattern_bind(nock_context *ctx, nock_binding *binding,
                                         pattern_syntax syntax, nock_type **plain, nock_error *err);

/* Searches the whole data buffer for the literal, so that a row without it costs one comparison.
 * Positions count from the buffer's start, and searches must move forward. */
typedef struct pattern_scan {
    const pattern *sought;
    regex_search *search; /* release it with object_release */
    const uint8_t *data;
    int64_t end;
    int64_t next; /* where the literal next occurs; `end` if nowhere */
    int64_t first_row;
} pattern_scan;

NOCK_MUST_CHECK nock_status pattern_scan_start(const kernel_run *run, pattern_scan *out,
                                               nock_error *err);

/* The valid rows in which a match may lie. `storage` has a bit for each row. */
NOCK_MUST_CHECK nock_status pattern_candidates(const kernel_run *run, uint8_t *storage, bits *out,
                                               nock_error *err);

/* The bytes of a row. */
ALWAYS_INLINE row_range bytes_of_row(const nock_span *rows, int64_t row)
{
    int64_t start = string_offset(rows, row);
    return (row_range){start, string_offset(rows, row + 1) - start};
}

ALWAYS_INLINE int64_t range_end(row_range range)
{
    return range.start + range.length;
}

ALWAYS_INLINE void scan_advance(pattern_scan *scan, int64_t from)
{
    const pattern *sought = scan->sought;
    if (scan->next < from)
        scan->next = from + (sought->size ? simd()->find_bytes(scan->data + from, scan->end - from,
                                                               sought->literal, sought->size)
                                          : 0);
}

/* The first match in `value`, which is row `row`, from `from` on. Its start is -1 if there is none.
 */
NOCK_MUST_CHECK ALWAYS_INLINE nock_status scan_find(pattern_scan *scan, int64_t row,
                                                    row_range value, int64_t from, row_range *match,
                                                    nock_error *err)
{
    const pattern *sought = scan->sought;
    scan_advance(scan, from);
    *match =
        (row_range){scan->next + sought->size <= range_end(value) ? scan->next : -1, sought->size};
    if (match->start < 0 || !scan->search)
        return NOCK_OK;

    nock_status status = regex_find(scan->search, scan->data + value.start, value.length,
                                    from - value.start, match, err);
    if (status != NOCK_OK)
        error_prefix(err, "row %" PRId64 ": ", scan->first_row + row);
    else if (match->start >= 0)
        match->start += value.start;
    return status;
}

/* The same for a regex, after a match that ended at `from`. As in Perl, the new match may be empty
 * and start there, unless that one `was_empty`. */
NOCK_MUST_CHECK ALWAYS_INLINE nock_status scan_find_next(pattern_scan *scan, int64_t row,
                                                         row_range value, int64_t from,
                                                         bool was_empty, row_range *match,
                                                         nock_error *err)
{
    regex_require_progress(scan->search, was_empty);
    return scan_find(scan, row, value, from, match, err);
}

/* The last occurrence of the literal in `rest`. */
static inline row_range scan_find_last(const pattern_scan *scan, row_range rest)
{
    const pattern *sought = scan->sought;
    int64_t place = range_end(rest) - sought->size;
    while (place >= rest.start && sought->size > 0 &&
           (scan->data[place] != sought->literal[0] ||
            memcmp(scan->data + place, sought->literal, sought->size) != 0))
        place--;
    return (row_range){place >= rest.start ? place : -1, sought->size};
}

/* Where to look after a match: past it, or one character on if it was empty. Past the end of
 * `value` if nothing is left. */
ALWAYS_INLINE int64_t scan_after(const pattern_scan *scan, row_range value, row_range match)
{
    int64_t next = range_end(match) + (match.length == 0);
    while (match.length == 0 && scan->sought->is_text && next < range_end(value) &&
           utf8_is_continuation(scan->data[next]))
        next++;
    return next;
}

#endif
