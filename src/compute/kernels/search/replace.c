/* Replacing the matches of a pattern. */
#include "base/pool.h"
#include "compute/block.h"
#include "compute/functions.h"
#include "compute/kernels/search/copy.h"
#include "compute/kernels/search/replace_marks.h"

#define REPLACE_OPTIONS                                                                            \
    PATTERN_OPTION("What to replace"),                                                             \
        {"replacement",                                                                            \
         NOCK_OPTION_BYTES,                                                                        \
         offsetof(search_options, replacement),                                                    \
         NULL,                                                                                     \
         "What to put in its place; after a regular expression, \\1 to \\9 are its groups and "    \
         "\\0 the "                                                                                \
         "match",                                                                                  \
         .required = true},                                                                        \
    {                                                                                              \
        "max_replacements", NOCK_OPTION_INT64, offsetof(search_options, most), NULL,               \
            "The most to replace in one value, from its start; all if not given"                   \
    }

static const nock_option plain_options[] = {REPLACE_OPTIONS, {0}};

static const nock_option regex_options[] = {
    REPLACE_OPTIONS,
    {"all_empty_matches", NOCK_OPTION_BOOL, offsetof(search_options, all_empty_matches), "false",
     "Whether, as in Perl and Python, an empty match may touch another match"},
    {0},
};

typedef struct replacing {
    pattern_scan scan;
    bytes_writer writer;
    const uint8_t *replacement;
    int64_t size;
    int64_t most;
    bool all_empty_matches;
} replacing;

ALWAYS_INLINE nock_status put(replacing *job, const uint8_t *bytes, int64_t limit, int64_t start,
                              int64_t end, nock_error *err)
{
    CHECK(bytes_writer_reserve(&job->writer, end - start, err));
    copy_stretch(&job->writer, bytes, limit, start, end);
    return NOCK_OK;
}

static nock_status put_replacement(replacing *job, row_range value, nock_error *err)
{
    const uint8_t *bytes = job->replacement;
    int64_t done = 0;
    for (int64_t i = 0; job->scan.search && i < job->size; i++) {
        if (bytes[i] != '\\')
            continue;
        CHECK(put(job, bytes, job->size, done, i++, err));
        done = bytes[i] == '\\' ? i : i + 1;
        row_range group =
            bytes[i] == '\\' ? (row_range){0} : regex_group(job->scan.search, bytes[i] - '0');
        if (group.length > 0)
            CHECK(put(job, job->scan.data, job->scan.end, value.start + group.start,
                      value.start + range_end(group), err));
    }
    return put(job, bytes, job->size, done, job->size, err);
}

/* By default an empty match just after another is not replaced. */
ALWAYS_INLINE nock_status replace_row(replacing *job, int64_t row, row_range value, nock_error *err)
{
    pattern_scan *scan = &job->scan;
    int64_t copied = value.start;
    int64_t replaced = 0;
    row_range match = {-1, 1};
    for (int64_t from = value.start; from <= range_end(value) && replaced < job->most;) {
        if (job->all_empty_matches)
            CHECK(scan_find_next(scan, row, value, copied, match.length == 0, &match, err));
        else
            CHECK(scan_find(scan, row, value, from, &match, err));
        if (match.start < 0)
            break;
        if (!job->all_empty_matches) {
            from = scan_after(scan, value, match);
            if (match.length == 0 && match.start == copied && replaced > 0)
                continue;
        }
        CHECK(put(job, scan->data, scan->end, copied, match.start, err));
        CHECK(put_replacement(job, value, err));
        copied = range_end(match);
        replaced++;
    }
    return put(job, scan->data, scan->end, copied, range_end(value), err);
}

static nock_status make_replaced(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_span *rows = &run->operands[0];
    option_value replacement = search_options_of(run->binding)->replacement;
    replacing job = {.replacement = (const uint8_t *)replacement.string,
                     .size = replacement.size,
                     .most = most_of(run->binding, "max_replacements"),
                     .all_empty_matches = search_options_of(run->binding)->all_empty_matches};

    uint8_t storage[TASK_ROWS / 8];
    bits candidates;
    if (job.most == INT64_MAX && replace_marks_suits(run->binding->state, replacement)) {
        nock_status marked = replace_marks(run, out, err);
        if (marked != NOCK_ERROR_OVERFLOW || !run->valid.data)
            return marked;
    }

    CHECK(pattern_candidates(run, storage, &candidates, err));
    TRY(pattern_scan_start(run, &job.scan, err));
    int64_t bytes = job.scan.end - string_offset(rows, 0);
    TRY(bytes_writer_start(run->ctx, run->binding->type, run->length, bytes + bytes / 8,
                           &job.writer, err));
    for (int64_t row = 0; row < run->length; row++) {
        row_range value = bytes_of_row(rows, row);
        if (bits_get(candidates, row))
            TRY(replace_row(&job, row, value, err));
        else if (bits_get(run->valid, row))
            TRY(put(&job, job.scan.data, job.scan.end, value.start, range_end(value), err));
        bytes_writer_end_row(&job.writer);
    }
    TRY(bytes_writer_finish(&job.writer, out, err));
done:
    bytes_writer_clear(&job.writer);
    object_release(job.scan.search);
    return status;
}

/* One thread has no use for blocks that must then be joined, if the result's size has a bound. */
static nock_status replace_in_whole_chunk(const kernel_run *run, nock_array **out, nock_error *err)
{
    const pattern *sought = run->binding->state;
    option_value replacement = search_options_of(run->binding)->replacement;
    if (nock_context_threads(run->ctx) > 1 || replacement.size > max_int64(sought->size, 1) ||
        most_of(run->binding, "max_replacements") < INT64_MAX ||
        !replace_marks_suits(sought, replacement))
        return NOCK_OK;
    return block_make_whole(run, replace_marks, out, err);
}

static nock_status check_replacement(const pattern *sought, option_value replacement,
                                     nock_error *err)
{
    const char *bytes = replacement.string;
    if (sought->is_text &&
        simd()->utf8_check((const uint8_t *)bytes, replacement.size) == UTF8_INVALID)
        return ERROR(NOCK_ERROR_ARGUMENT, "a replacement in strings must be valid UTF-8");
    for (int64_t i = 0; sought->compiled && i < replacement.size; i++) {
        if (bytes[i] != '\\' || bytes[++i] == '\\')
            continue;
        if (bytes[i] < '0' || bytes[i] > '9')
            return ERROR(NOCK_ERROR_ARGUMENT,
                         "in a replacement, \\ must come before a digit or another \\");
        if (bytes[i] - '0' > regex_group_count(sought->compiled))
            return ERROR(NOCK_ERROR_ARGUMENT,
                         "the replacement uses \\%c, but the pattern has no such group", bytes[i]);
    }
    return NOCK_OK;
}

static nock_status bind_replace(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel kernel = {
        .nulls = NULLS_PROPAGATE, .make = make_replaced, .shortcut = replace_in_whole_chunk};
    binding->elementwise = &kernel;
    CHECK(pattern_bind(ctx, binding, binding->function->variant, &binding->type, err));
    return check_replacement(binding->state, search_options_of(binding)->replacement, err);
}

static const function_definition functions[] = {
    {{"replace_substring", "Each value with the pattern replaced", plain_options},
     NOCK_FUNCTION_ELEMENTWISE,
     1,
     bind_replace,
     SYNTAX_PLAIN},
    {{"replace_substring_regex", "Each value with the matches of a regular expression replaced",
      regex_options},
     NOCK_FUNCTION_ELEMENTWISE,
     1,
     bind_replace,
     SYNTAX_REGEX},
};

const entry_table replace_functions = ENTRY_TABLE(functions);
