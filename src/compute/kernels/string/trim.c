/* Taking whitespace, or chosen characters, off the ends of strings. */
#include "base/bitmap.h"
#include "compute/block.h"
#include "compute/functions.h"
#include "compute/kernels/string/rewrite.h"

/* A variant is the sides, and the whitespace if that is what goes. */
enum { LEFT = 1, RIGHT = 2, BOTH = 3, ASCII_SPACE = 4, UNICODE_SPACE = 8 };

typedef struct trim_options {
    option_value characters;
} trim_options;

static const nock_option chosen_options[] = {
    {"characters", NOCK_OPTION_BYTES, offsetof(trim_options, characters), NULL,
     "The characters to take off, in any order", .required = true},
    {0},
};

enum { KEEPS, TRIMS, MAY_TRIM };

typedef struct trim_set {
    object object;
    /* By the outermost byte. One of a wide character does not settle it. */
    uint8_t trims_left[256];
    uint8_t trims_right[256];
    int32_t highest;
    uint8_t members[]; /* a bit for each character up to the highest */
} trim_set;

static void add_member(trim_set *set, int32_t code)
{
    uint8_t bytes[4];
    const uint8_t *end = utf8_encode(bytes, code);
    set->trims_left[bytes[0]] = set->trims_right[end[-1]] = code < 0x80 ? TRIMS : MAY_TRIM;
    bitmap_set(set->members, code, true);
}

ALWAYS_INLINE bool is_member(const trim_set *set, int32_t code)
{
    return code <= set->highest && (set->members[code >> 3] >> (code & 7) & 1);
}

/* Both return the bound of what is left. */
static const uint8_t *skip_members(const trim_set *set, const uint8_t *start, const uint8_t *end)
{
    for (const uint8_t *next = start; start < end && is_member(set, utf8_decode(&next));)
        start = next;
    return start;
}

static const uint8_t *skip_members_back(const trim_set *set, const uint8_t *start,
                                        const uint8_t *end)
{
    for (const uint8_t *next = end; start < end && is_member(set, utf8_decode_back(&next));)
        end = next;
    return end;
}

ALWAYS_INLINE int64_t trim_value(const void *state, string_value value, uint8_t *out)
{
    const trim_set *set = state;
    const uint8_t *start = value.bytes;
    const uint8_t *end = start + value.size;
    if (UNLIKELY(start == end))
        return 0;
    /* One ASCII character is the usual thing to trim, and goes with no branch. */
    start += set->trims_left[start[0]] == TRIMS;
    end -= (set->trims_right[end[-1]] == TRIMS) & (start < end);
    if (UNLIKELY(start == end))
        return 0;
    if (UNLIKELY(set->trims_right[end[-1]]))
        end = skip_members_back(set, start, end);
    if (UNLIKELY(set->trims_left[start[0]]))
        start = skip_members(set, start, end);
    copy_with_slack(out, start, end - start, value.readable_end);
    return end - start;
}

static nock_status make_trimmed(const kernel_run *run, nock_array **out, nock_error *err)
{
    return rewrite_rows(run, (rewrite_plan){0}, trim_value, run->binding->state, out, err);
}

/* One thread has no use for blocks that must then be joined. */
static nock_status trim_whole_chunk(const kernel_run *run, nock_array **out, nock_error *err)
{
    if (nock_context_threads(run->ctx) > 1)
        return NOCK_OK;
    return block_make_whole(run, make_trimmed, out, err);
}

/* Goes through the characters of the function's set, and returns the highest. `set` may be NULL. */
static int32_t list_members(const nock_binding *binding, trim_set *set)
{
    static const char ascii_spaces[] = " \t\n\v\f\r";
    static const char unicode_spaces[] =
        " \t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\x85\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006"
        "\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";
    option_value listed = ((const trim_options *)binding->options)->characters;
    int variant = binding->function->variant;
    int32_t highest = 0;
    if (variant & (ASCII_SPACE | UNICODE_SPACE)) {
        listed.string = variant & ASCII_SPACE ? ascii_spaces : unicode_spaces;
        listed.size = (int64_t)strlen(listed.string);
    }
    const uint8_t *at = (const uint8_t *)listed.string;
    for (const uint8_t *end = at + listed.size; at < end;) {
        int32_t code = utf8_decode(&at);
        highest = code > highest ? code : highest;
        if (set)
            add_member(set, code);
    }
    return highest;
}

static nock_status bind_trim(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel kernel = {.make = make_trimmed, .shortcut = trim_whole_chunk};
    const trim_options *options = (const trim_options *)binding->options;
    int variant = binding->function->variant;
    CHECK(bind_string_operand(ctx, binding, 0, ACCEPTS_STRINGS, &binding->type, err));
    if (options->characters.string)
        CHECK(expect_utf8_option(binding, "characters", options->characters, err));

    int32_t highest = list_members(binding, NULL);
    trim_set *set = object_create(ctx, (int64_t)sizeof *set + highest / 8 + 1, NULL, err);
    if (!set)
        return NOCK_ERROR_MEMORY;
    set->highest = highest;
    list_members(binding, set);
    if (!(variant & LEFT))
        memset(set->trims_left, KEEPS, sizeof set->trims_left);
    if (!(variant & RIGHT))
        memset(set->trims_right, KEEPS, sizeof set->trims_right);
    binding->state = set;
    binding->elementwise = &kernel;
    return NOCK_OK;
}

#define TRIM(name, sides, doc) STRING_FUNCTION(name, doc, chosen_options, bind_trim, sides)
#define TRIM_SPACE(name, variant, doc) STRING_FUNCTION(name, doc, NULL, bind_trim, variant)

/* The ASCII functions take off whole characters too, since a result has to be UTF-8. */
static const function_definition functions[] = {
    TRIM("ascii_trim", BOTH, "The same as utf8_trim"),
    TRIM("ascii_ltrim", LEFT, "The same as utf8_ltrim"),
    TRIM("ascii_rtrim", RIGHT, "The same as utf8_rtrim"),
    TRIM("utf8_trim", BOTH, "Each string without the given characters at either end"),
    TRIM("utf8_ltrim", LEFT, "Each string without the given characters at its start"),
    TRIM("utf8_rtrim", RIGHT, "Each string without the given characters at its end"),
    TRIM_SPACE("ascii_trim_whitespace", BOTH | ASCII_SPACE,
               "Each string without ASCII whitespace at either end"),
    TRIM_SPACE("ascii_ltrim_whitespace", LEFT | ASCII_SPACE,
               "Each string without ASCII whitespace at its start"),
    TRIM_SPACE("ascii_rtrim_whitespace", RIGHT | ASCII_SPACE,
               "Each string without ASCII whitespace at its end"),
    TRIM_SPACE("utf8_trim_whitespace", BOTH | UNICODE_SPACE,
               "Each string without whitespace at either end"),
    TRIM_SPACE("utf8_ltrim_whitespace", LEFT | UNICODE_SPACE,
               "Each string without whitespace at its start"),
    TRIM_SPACE("utf8_rtrim_whitespace", RIGHT | UNICODE_SPACE,
               "Each string without whitespace at its end"),
};

const entry_table string_trim_functions = ENTRY_TABLE(functions);
