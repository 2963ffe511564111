/* Compiling plain, LIKE and regular patterns. */
#include "compute/kernels/search/pattern.h"

static void clear_pattern(void *self)
{
    object_release(((pattern *)self)->compiled);
    object_release(((pattern *)self)->sieve);
}

static bool is_ascii_alphanumeric(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static void put_escaped(text *out, uint8_t byte)
{
    if (byte < 0x80 && !is_ascii_alphanumeric(byte))
        text_put(out, "\\");
    text_append(out, &byte, 1);
}

/* Each % but the last takes the first place that fits and never goes back, which is enough. */
static void like_to_regex(text *out, const uint8_t *like, int64_t size)
{
    int64_t last_wildcard = -1;
    bool is_open = false;
    for (int64_t i = 0; i < size; i += 1 + (like[i] == '\\'))
        last_wildcard = like[i] == '%' ? i : last_wildcard;

    text_put(out, "(?s)\\A");
    for (int64_t i = 0; i < size; i++) {
        if (like[i] == '%') {
            text_put(out, is_open ? ")" : "");
            is_open = i < last_wildcard;
            text_put(out, is_open ? "(?>.*?" : ".*");
        } else if (like[i] == '_') {
            text_put(out, ".");
        } else if (like[i] != '\\' || ++i < size) {
            put_escaped(out, like[i]);
        }
    }
    text_put(out, "\\z");
}

/* The size of the set, such as \w, \p{Lu} or [:alpha:], that starts `source`; or 0. */
static int64_t named_set_size(const uint8_t *source, int64_t size)
{
    bool is_posix = size > 2 && memcmp(source, "[:", 2) == 0;
    uint8_t escaped = size > 2 && source[0] == '\\' ? source[1] | 0x20 : 0;
    if (escaped == 'd' || escaped == 's' || escaped == 'w')
        return 2;
    if (escaped == 'p' && source[2] != '{')
        return 3;
    if (escaped != 'p' && !is_posix)
        return 0;
    int64_t end = 3;
    while (end < size && (is_ascii_alphanumeric(source[end]) || strchr("^_:", source[end])))
        end++;
    return end < size && source[end] == (is_posix ? ']' : '}') ? end + 1 : 0;
}

/* Arrow reads the hyphen of [\w-.] as itself, where PCRE2 sees a faulty range, so it is escaped. */
static void put_regex(text *out, const uint8_t *source, int64_t size)
{
    bool is_in_brackets = false;
    for (int64_t i = 0, step; i < size; i += step) {
        int64_t set_size = is_in_brackets ? named_set_size(source + i, size - i) : 0;
        step = set_size ? set_size : min_int64(1 + (source[i] == '\\'), size - i);
        if (step == 2 && memcmp(source + i, "\\Q", 2) == 0) {
            const uint8_t *end = memmem(source + i, size - i, "\\E", 2);
            step = (end ? end - source : size) - i;
        }
        if (step == 1 && (source[i] == '[' || source[i] == ']'))
            is_in_brackets = source[i] == '[';
        text_append(out, source + i, step);
        if (set_size && i + step < size && source[i + step] == '-')
            text_put(out, "\\");
    }
}

/* Keeps the longest stretch of plain bytes that a pattern has shown. */
typedef struct stretches {
    pattern *best;
    uint8_t *current; /* after `best`'s own, in the same block */
    int64_t size;
    int64_t count;
} stretches;

static void end_stretch(stretches *found)
{
    if (found->size > found->best->size) {
        memcpy(found->best->literal, found->current, found->size);
        found->best->size = found->size;
    }
    found->count += found->size > 0;
    found->size = 0;
}

/* Returns the syntax that says the same of the literal alone, if there is one. */
static pattern_syntax read_like(stretches *found, const uint8_t *like, int64_t size)
{
    bool has_any_character = false;
    bool ends_open = false;
    for (int64_t i = 0; i < size; i++) {
        bool is_wildcard = like[i] == '%' || like[i] == '_';
        has_any_character |= like[i] == '_';
        if (is_wildcard)
            end_stretch(found);
        else if (like[i] != '\\' || ++i < size)
            found->current[found->size++] = like[i];
        else
            break;
        ends_open = is_wildcard;
    }
    end_stretch(found);
    if (has_any_character || found->count > 1)
        return SYNTAX_LIKE;
    if (size > 0 && like[0] == '%')
        return ends_open ? SYNTAX_PLAIN : SYNTAX_SUFFIX;
    return ends_open ? SYNTAX_PREFIX : SYNTAX_WHOLE;
}

/* Finds text that every match must hold: letters, digits and the like outside all brackets. It
 * reads only as far as the syntax is simple, and any alternative rules it out. */
static void read_regex(stretches *found, const uint8_t *source, int64_t size)
{
    int64_t depth = 0;
    if (memchr(source, '|', size) || memmem(source, size, "(*", 2) ||
        memmem(source, size, "\\Q", 2) || memmem(source, size, "\\E", 2) ||
        memmem(source, size, "(?#", 3))
        return;
    for (int64_t i = 0; i < size; i++) {
        uint8_t byte = source[i];
        uint8_t next = i + 1 < size ? source[i + 1] : 0;
        if (depth == 0 &&
            (is_ascii_alphanumeric(byte) || (byte && strchr(" _-:/@,=<>'\"", byte)))) {
            found->current[found->size++] = byte;
            continue;
        }
        found->size -= found->size > 0 && (byte == '?' || byte == '*' || byte == '{');
        end_stretch(found);
        bool is_known_escape =
            byte == '\\' && (!is_ascii_alphanumeric(next) || strchr("bBdDsSwWAz", next));
        if (byte == '[' || byte == '{' || (byte == '\\' && !is_known_escape) ||
            (byte == '(' && next == '?'))
            return;
        i += byte == '\\';
        depth += (byte == '(') - (byte == ')');
    }
    end_stretch(found);
}

static nock_status compile(nock_context *ctx, pattern *out, pattern_syntax syntax,
                           const search_options *options, nock_error *err)
{
    const uint8_t *given = (const uint8_t *)options->pattern.string;
    int64_t size = options->pattern.size;
    text source = text_growing(ctx);
    if (syntax == SYNTAX_REGEX) {
        put_regex(&source, given, size);
    } else if (syntax == SYNTAX_LIKE) {
        like_to_regex(&source, given, size);
    } else {
        text_put(&source, syntax == SYNTAX_PREFIX ? "\\A" : "");
        for (int64_t i = 0; i < size; i++)
            put_escaped(&source, given[i]);
        text_put(&source, syntax == SYNTAX_SUFFIX ? "\\z" : "");
    }
    nock_status status = text_status(&source, err);
    if (status == NOCK_OK)
        status = regex_compile(ctx, source.data, source.length, out->is_text, options->ignore_case,
                               &out->compiled, err);
    if (status == NOCK_OK) {
        sieve_source simple = {(const uint8_t *)source.data, source.length, out->is_text,
                               options->ignore_case, syntax == SYNTAX_LIKE};
        status = sieve_compile(ctx, simple, &out->sieve, err);
    }
    text_clear(&source);
    out->syntax = SYNTAX_REGEX;
    return status;
}

nock_status pattern_bind(nock_context *ctx, nock_binding *binding, pattern_syntax syntax,
                         nock_type **plain, nock_error *err)
{
    const search_options *options = search_options_of(binding);
    const uint8_t *given = (const uint8_t *)options->pattern.string;
    int64_t size = options->pattern.size;
    CHECK(bind_string_operand(ctx, binding, 0, ACCEPTS_STRINGS_AND_BINARY, plain, err));
    pattern *out = object_create(ctx, (int64_t)sizeof *out + 2 * size, clear_pattern, err);
    if (!out)
        return NOCK_ERROR_MEMORY;
    binding->state = out;
    out->syntax = syntax;
    out->is_text = (*plain)->family == NOCK_FAMILY_STRING;
    if (out->is_text && simd()->utf8_check(given, size) == UTF8_INVALID)
        return ERROR(NOCK_ERROR_ARGUMENT, "a pattern for strings must be valid UTF-8");

    stretches found = {out, out->literal + size};
    if (options->ignore_case)
        return compile(ctx, out, syntax, options, err);
    if (syntax == SYNTAX_LIKE) {
        out->syntax = read_like(&found, given, size);
    } else if (syntax == SYNTAX_REGEX) {
        read_regex(&found, given, size);
    } else {
        memcpy(out->literal, given, size);
        out->size = size;
    }
    return out->syntax >= SYNTAX_LIKE ? compile(ctx, out, syntax, options, err) : NOCK_OK;
}

nock_status pattern_scan_start(const kernel_run *run, pattern_scan *out, nock_error *err)
{
    const nock_span *rows = &run->operands[0];
    const pattern *sought = run->binding->state;
    *out = (pattern_scan){sought, NULL,          rows->extra, string_offset(rows, run->length),
                          -1,     run->first_row};
    return sought->compiled ? regex_search_create(run->ctx, sought->compiled, &out->search, err)
                            : NOCK_OK;
}

nock_status pattern_candidates(const kernel_run *run, uint8_t *storage, bits *out, nock_error *err)
{
    const pattern *sought = run->binding->state;
    *out = run->valid;
    if (sought->size > 1 || !sieve_suits(sought->sieve, &run->operands[0]))
        return NOCK_OK;
    CHECK(sieve_rows(sought->sieve, run, 0, storage, err));
    *out = (bits){storage, 0};
    simd()->bits_logic(LOGIC_AND, *out, run->valid, run->length, storage);
    return NOCK_OK;
}
