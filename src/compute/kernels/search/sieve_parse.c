/* Reading a regular expression into a sieve. PCRE2 has checked it, and keeps whatever is in doubt:
 * each function here returns false at anything that it does not know. */
#include "compute/kernels/search/sieve.h"

#define MOST_DEPTH 6

/* Each step is a pass over the bitmaps; with more than this many, PCRE2 is as fast. */
#define MOST_STEPS 128

/* The most characters beyond ASCII that one pair of brackets may list. */
#define MOST_LISTED 8

typedef struct parser {
    sieve_source source;
    const uint8_t *at;
    const uint8_t *end;
    bool dot_takes_newline;
    sieve *out;
} parser;

/* One character of a pattern: a set, or any of some listed characters. */
typedef struct choice {
    byte_set set;
    int32_t listed[MOST_LISTED + 2];
    int count;
} choice;

const byte_set sieve_word_bytes = {{0xA8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8,
                                    0xF0, 0x50, 0x50, 0x50, 0x50, 0x70}};

static bool skip(parser *in, const char *expected)
{
    size_t size = strlen(expected);
    if ((size_t)(in->end - in->at) < size || memcmp(in->at, expected, size) != 0)
        return false;
    in->at += size;
    return true;
}

static bool comes_next(const parser *in, const char *any_of)
{
    return in->at < in->end && *in->at && strchr(any_of, *in->at);
}

/* Hangs a new node on `*link`. */
static sieve_node *add_node(parser *in, sieve_kind kind, uint8_t *link)
{
    if (in->out->count == MOST_SIEVE_NODES)
        return NULL;
    *link = (uint8_t)in->out->count++;
    in->out->nodes[*link] = (sieve_node){(uint8_t)kind, .least = 1, .most = 1};
    return &in->out->nodes[*link];
}

static void add_range(byte_set *set, int first, int last)
{
    for (int byte = first; byte <= last; byte++)
        set->columns[byte % 16] |= (uint8_t)(1 << (byte / 16));
}

static void add_set(byte_set *set, byte_set more, bool is_inverted)
{
    for (int i = 0; i < 16; i++)
        set->columns[i] |= (uint8_t)(is_inverted ? ~more.columns[i] : more.columns[i]);
    set->has_wide |= more.has_wide != is_inverted;
}

/* \d, \s, \w and their opposites. */
static bool read_named_set(parser *in, byte_set *set)
{
    byte_set named = {0};
    if (in->end - in->at < 2 || in->at[0] != '\\')
        return false;
    switch (ascii_to_lower(in->at[1])) {
    case 'd':
        add_range(&named, '0', '9');
        break;
    case 's':
        add_range(&named, '\t', '\r');
        add_range(&named, ' ', ' ');
        break;
    case 'w':
        named = sieve_word_bytes;
        break;
    default:
        return false;
    }
    add_set(set, named, in->at[1] < 'a');
    in->at += 2;
    return true;
}

static bool read_character(parser *in, int32_t *code)
{
    bool is_escaped = skip(in, "\\");
    if (in->at == in->end)
        return false;
    *code = in->source.is_text ? utf8_decode(&in->at) : *in->at++;
    if (!is_escaped || *code >= 0x80 || *code == '_' ||
        !byte_set_has(&sieve_word_bytes, (uint8_t)*code))
        return true;
    *code = *code == 't' ? '\t' : *code == 'n' ? '\n' : *code == 'r' ? '\r' : -1;
    return *code >= 0;
}

static bool add_characters(const parser *in, choice *out, int32_t first, int32_t last)
{
    bool ignore_case = in->source.ignore_case;
    if (last >= 0x80) {
        if (ignore_case || first != last || out->count >= MOST_LISTED)
            return false;
        out->listed[out->count++] = first;
        return true;
    }
    add_range(&out->set, first, last);
    for (int32_t code = first; ignore_case && code <= last; code++) {
        add_range(&out->set, ascii_to_upper((uint8_t)code), ascii_to_upper((uint8_t)code));
        add_range(&out->set, ascii_to_lower((uint8_t)code), ascii_to_lower((uint8_t)code));
    }
    return true;
}

/* Two ASCII letters have a third case: the Kelvin sign, and the long s. */
static void add_third_cases(const parser *in, choice *out)
{
    if (!in->source.ignore_case || !in->source.is_text)
        return;
    if (byte_set_has(&out->set, 'k'))
        out->listed[out->count++] = 0x212A;
    if (byte_set_has(&out->set, 's'))
        out->listed[out->count++] = 0x17F;
}

static bool read_brackets(parser *in, choice *out)
{
    bool is_inverted = skip(in, "^");
    byte_set named = {0};
    if (comes_next(in, "]:.="))
        return false;
    while (!skip(in, "]")) {
        int32_t first;
        if (read_named_set(in, &named))
            continue;
        if (comes_next(in, "[") || !read_character(in, &first))
            return false;
        int32_t last = first;
        if (in->end - in->at > 1 && in->at[1] != ']' && skip(in, "-") &&
            (comes_next(in, "[") || !read_character(in, &last)))
            return false;
        if (!add_characters(in, out, first, last))
            return false;
    }
    add_third_cases(in, out);
    add_set(&out->set, named, false);
    if (!is_inverted)
        return true;
    byte_set excluded = out->set;
    out->set = (byte_set){0};
    add_set(&out->set, excluded, true);
    return out->count == 0;
}

static bool read_choice(parser *in, choice *out)
{
    int32_t code;
    if (skip(in, "["))
        return read_brackets(in, out);
    if (skip(in, ".")) {
        byte_set newline = {0};
        if (!in->dot_takes_newline)
            add_range(&newline, '\n', '\n');
        add_set(&out->set, newline, true);
        return true;
    }
    if (read_named_set(in, &out->set))
        return true;
    if (comes_next(in, "*+?{") || !read_character(in, &code) ||
        !add_characters(in, out, code, code))
        return false;
    add_third_cases(in, out);
    return true;
}

/* Makes `node` a set, or a byte if it has just one. Returns whether it has any. */
static bool become_set(sieve_node *node, byte_set set)
{
    int members = set.has_wide ? 128 : 0;
    for (int i = 0; i < 16; i++) {
        members += __builtin_popcount(set.columns[i]);
        if (set.columns[i])
            node->byte = (uint8_t)(i + 16 * __builtin_ctz(set.columns[i]));
    }
    node->kind = members == 1 ? SIEVE_BYTE : SIEVE_SET;
    node->set = set;
    return members > 0;
}

static bool add_bytes_of(parser *in, int32_t code, uint8_t *link)
{
    uint8_t bytes[4] = {(uint8_t)code};
    const uint8_t *end = in->source.is_text ? utf8_encode(bytes, code) : bytes + 1;
    for (const uint8_t *byte = bytes; byte < end; byte++) {
        sieve_node *node = add_node(in, SIEVE_BYTE, link);
        if (!node)
            return false;
        node->byte = *byte;
        link = &node->next;
    }
    return true;
}

/* With listed characters, `node` becomes a group that has a branch for each. */
static bool become_choice(parser *in, sieve_node *node, const choice *read)
{
    sieve_node set = {.least = 1, .most = 1};
    bool has_set = become_set(read->count ? &set : node, read->set);
    uint8_t *link = &node->child;
    for (int i = 0; read->count && i < read->count + has_set; i++) {
        sieve_node *branch = add_node(in, SIEVE_BRANCH, link);
        if (!branch || (i < read->count ? !add_bytes_of(in, read->listed[i], &branch->child)
                                        : !add_node(in, SIEVE_SET, &branch->child)))
            return false;
        if (i == read->count)
            in->out->nodes[branch->child] = set;
        link = &branch->next;
    }
    return true;
}

static bool read_count(parser *in, int16_t *count)
{
    const uint8_t *start = in->at;
    for (*count = 0; comes_next(in, "0123456789") && *count <= MOST_STEPS; in->at++)
        *count = (int16_t)(*count * 10 + *in->at - '0');
    return in->at > start;
}

static bool read_repeat(parser *in, sieve_node *node)
{
    if (comes_next(in, "*+?")) {
        node->least = (int16_t)(*in->at == '+');
        node->most = *in->at++ == '?' ? 1 : UNBOUNDED;
    } else if (skip(in, "{")) {
        if (!read_count(in, &node->least))
            return false;
        node->most = node->least;
        if (skip(in, ",") && !read_count(in, &node->most))
            node->most = UNBOUNDED;
        if (!skip(in, "}"))
            return false;
    } else {
        return true;
    }
    node->is_lazy = skip(in, "?");
    return node->kind <= SIEVE_SET || (node->kind == SIEVE_GROUP && node->most != UNBOUNDED);
}

static bool read_branches(parser *in, sieve_node *group, int depth);

static bool read_group(parser *in, sieve_node *group, int depth)
{
    if (skip(in, "?P<")) {
        while (in->at < in->end && byte_set_has(&sieve_word_bytes, *in->at))
            in->at++;
        if (!skip(in, ">"))
            return false;
    } else if (!skip(in, "?:") && in->source.has_idle_atomic_groups) {
        skip(in, "?>");
    }
    return depth < MOST_DEPTH && read_branches(in, group, depth + 1) && skip(in, ")");
}

static bool read_atom(parser *in, sieve_node *node, int depth)
{
    choice read = {0};
    if (skip(in, "("))
        return read_group(in, node, depth);
    if (skip(in, "^") || skip(in, "\\A"))
        node->kind = SIEVE_START;
    else if (skip(in, "$") || skip(in, "\\z"))
        node->kind = SIEVE_END;
    else if (skip(in, "\\b"))
        node->kind = SIEVE_WORD_EDGE;
    else
        return read_choice(in, &read) && become_choice(in, node, &read);
    return true;
}

static bool read_branches(parser *in, sieve_node *group, int depth)
{
    uint8_t *branch_link = &group->child;
    in->out->depth = (int)max_int64(in->out->depth, depth);
    do {
        sieve_node *branch = add_node(in, SIEVE_BRANCH, branch_link);
        if (!branch)
            return false;
        for (uint8_t *link = &branch->child; in->at < in->end && !comes_next(in, "|)");) {
            sieve_node *node = add_node(in, SIEVE_GROUP, link);
            if (!node || !read_atom(in, node, depth) || !read_repeat(in, node))
                return false;
            link = &node->next;
        }
        branch_link = &branch->next;
    } while (skip(in, "|"));
    return true;
}

static int64_t steps_of(const sieve *compiled, const sieve_node *node)
{
    int64_t steps = node->kind != SIEVE_BRANCH;
    for (int i = node->child; i; i = compiled->nodes[i].next)
        steps += steps_of(compiled, &compiled->nodes[i]);
    int64_t repeats = node->most == UNBOUNDED ? node->least + 1 : node->most;
    return min_int64(steps * repeats, MOST_STEPS + 1);
}

nock_status sieve_compile(nock_context *ctx, sieve_source source, sieve **out, nock_error *err)
{
    parser in = {source, source.pattern, source.pattern + source.size};
    uint8_t root;
    *out = NULL;
    in.out = object_create(ctx, sizeof *in.out, NULL, err);
    if (!in.out)
        return NOCK_ERROR_MEMORY;
    in.out->is_text = source.is_text;
    in.source.ignore_case |= skip(&in, "(?i)");
    in.dot_takes_newline = skip(&in, "(?s)");
    if (read_branches(&in, add_node(&in, SIEVE_GROUP, &root), 1) && in.at == in.end)
        in.out->steps = steps_of(in.out, in.out->nodes);
    if (in.out->steps > 0 && in.out->steps <= MOST_STEPS)
        *out = MOVE(in.out);
    object_release(in.out);
    return NOCK_OK;
}
