/* Running a sieve. */
#include "compute/kernels/search/sieve.h"

/* A search that is tied to a row's start reads little of rows longer than this; a sieve reads all.
 */
#define LONG_ROW 256

/* Of a block. They could all be in one tile, whose bitmaps take a few times as much. */
#define MOST_BYTES (INT64_C(64) << 20)

/* The bitmaps of a tile. Those of the places, and of each group's copies, come after them. */
enum { ROW_ENDS, CONTINUATIONS, MEMBERS, FIRST_PLACES };

/* Places are two bitmaps, one after the other, since the end of a row is also the start of the
 * next: the bytes that come next, then the last bytes of the rows whose end has been reached. */
#define PLACE_BITMAPS 2

/* A group keeps the places that it started from, those of its branches, and those of its repeats.
 */
#define GROUP_BITMAPS (3 * PLACE_BITMAPS)

typedef struct sifting {
    const sieve *compiled;
    const text_tile *tile;
    int64_t words;
    const uint64_t *ends;
    uint64_t *members;
    uint64_t *places;
    enum { UNSEEN, NARROW, WIDE } characters; /* of the tile */
    bool has_places;                          /* false only if there are none */
} sifting;

void sieve_mark_node(const sieve_node *node, const text_tile *tile, uint64_t *out)
{
    if (node->kind == SIEVE_BYTE)
        simd()->marks->needle(tile->data, tile->size, &node->byte, 1, out);
    else
        simd()->marks->members(tile->data, tile->size, &node->set, out);
}

/* Moves each place past any number of members: an addition carries it along their run. */
static void take_any(const sifting *job, const uint64_t *restrict members)
{
    int64_t words = job->words;
    const uint64_t *restrict ends = job->ends;
    uint64_t *restrict next = job->places;
    uint64_t *restrict ended = job->places + words;
    uint64_t carry = 0;
    for (int64_t i = 0; i < words; i++) {
        uint64_t runs = members[i] & ~ends[i];
        uint64_t sum;
        bool overflows = __builtin_add_overflow(next[i] & runs, runs, &sum);
        next[i] |= (sum + carry) ^ runs;
        carry = overflows | (carry & (sum == UINT64_MAX));
        ended[i] |= next[i] & members[i] & ends[i];
    }
}

/* Moves each place that is inside a character to the end of it. */
static void finish_characters(sifting *job)
{
    uint64_t *continuations = text_tile_bitmap(job->tile, CONTINUATIONS);
    if (job->characters == UNSEEN)
        job->characters =
            simd()->marks->continuations(job->tile->data, job->tile->size, continuations) ? WIDE
                                                                                          : NARROW;
    if (job->characters == NARROW)
        return;
    take_any(job, continuations);
    for (int64_t i = 0, words = job->words; i < words; i++)
        job->places[i] &= ~continuations[i];
}

static void sift_characters(sifting *job, const sieve_node *node, int most)
{
    bool is_wide = job->compiled->is_text && node->kind == SIEVE_SET && node->set.has_wide;
    sieve_mark_node(node, job->tile, job->members);
    for (int count = 0; count < (most == UNBOUNDED ? node->least + 1 : most); count++) {
        if (most == UNBOUNDED && count == node->least)
            take_any(job, job->members);
        else
            job->has_places =
                simd()->marks->advance(job->members, job->ends, count >= node->least, job->words,
                                       job->places, job->places + job->words);
        if (is_wide)
            finish_characters(job);
    }
}

static void keep_row_starts(const sifting *job)
{
    uint64_t *restrict next = job->places;
    next[0] &= job->ends[0] << 1 | 1;
    for (int64_t i = 1, words = job->words; i < words; i++)
        next[i] &= job->ends[i] << 1 | job->ends[i - 1] >> 63;
    memset(next + job->words, 0, job->words * sizeof *next);
}

static void keep_word_edges(const sifting *job)
{
    uint64_t carry = 0;
    simd()->marks->members(job->tile->data, job->tile->size, &sieve_word_bytes, job->members);
    for (int64_t i = 0, words = job->words; i < words; i++) {
        uint64_t followed = job->members[i] & ~job->ends[i];
        job->places[i] &= job->members[i] ^ (followed << 1 | carry);
        job->places[words + i] &= job->members[i];
        carry = followed >> 63;
    }
}

static void unite(uint64_t *restrict into, const uint64_t *restrict more, int64_t words)
{
    for (int64_t i = 0; i < words; i++)
        into[i] |= more[i];
}

static void sift(sifting *job, const sieve_node *node, int most, uint64_t *spare);

static void sift_branches(sifting *job, const sieve_node *group, uint64_t *spare)
{
    const sieve_node *nodes = job->compiled->nodes;
    int64_t words = PLACE_BITMAPS * job->words;
    size_t size = words * sizeof *spare;
    uint64_t *start = spare;
    uint64_t *reached = spare + words;
    bool has_several = nodes[group->child].next;
    if (has_several) {
        memcpy(start, job->places, size);
        memset(reached, 0, size);
    }
    for (int branch = group->child; branch; branch = nodes[branch].next) {
        job->has_places = true;
        for (int i = nodes[branch].child; i && job->has_places; i = nodes[i].next) {
            /* At either end of the pattern, more repeats than it needs make no other row match. */
            bool is_outermost = group == nodes && (i == nodes[branch].child || !nodes[i].next);
            sift(job, &nodes[i], is_outermost ? nodes[i].least : nodes[i].most, spare + 2 * words);
        }
        if (nodes[branch].next) {
            unite(reached, job->places, words);
            memcpy(job->places, start, size);
        }
    }
    if (has_several)
        unite(job->places, reached, words);
    job->has_places = true;
}

static void sift(sifting *job, const sieve_node *node, int most, uint64_t *spare)
{
    int64_t words = PLACE_BITMAPS * job->words;
    if (node->kind <= SIEVE_SET)
        sift_characters(job, node, most);
    else if (node->kind == SIEVE_START)
        keep_row_starts(job);
    else if (node->kind == SIEVE_END)
        memset(job->places, 0, job->words * sizeof *spare);
    else if (node->kind == SIEVE_WORD_EDGE)
        keep_word_edges(job);
    for (int count = 0; node->kind == SIEVE_GROUP && count < most; count++) {
        if (count >= node->least)
            memcpy(spare, job->places, words * sizeof *spare);
        sift_branches(job, node, spare + words);
        if (count >= node->least)
            unite(job->places, spare, words);
    }
}

static bool matches_empty(const sieve *compiled, const sieve_node *node)
{
    bool needs_all = node->kind == SIEVE_BRANCH;
    if (node->least == 0 || node->kind == SIEVE_START || node->kind == SIEVE_END)
        return true;
    for (int i = node->child; i; i = compiled->nodes[i].next) {
        if (matches_empty(compiled, &compiled->nodes[i]) != needs_all)
            return !needs_all;
    }
    return needs_all;
}

static void add_empty_rows(const nock_span *rows, uint8_t *out)
{
    uint8_t empty[MOST_TILE_ROWS / 8];
    simd()->compare[rows->width == 8 ? NUMBER_INT64 : NUMBER_INT32](
        COMPARE_EQUAL, rows->values, (const uint8_t *)rows->values + rows->width, false,
        rows->length, empty);
    simd()->bits_logic(LOGIC_OR, (bits){out, 0}, (bits){empty, 0}, rows->length, out);
}

static void sift_tile(const sieve *compiled, const text_tile *tile, uint8_t *out)
{
    const nock_span *rows = &tile->rows;
    int64_t words = tile->words;
    uint64_t *ends = text_tile_bitmap(tile, ROW_ENDS);
    uint64_t *places = text_tile_bitmap(tile, FIRST_PLACES);
    sifting job = {compiled, tile, words, ends, text_tile_bitmap(tile, MEMBERS), places};
    simd()->marks->row_ends[rows->width == 8](rows->values, rows->length, ends);
    memset(places, 0xff, words * sizeof *places);
    memcpy(places + words, ends, words * sizeof *places);
    /* A match that starts inside a character could take its rest for a whole one. */
    for (int i = 0; compiled->is_text && job.characters == UNSEEN && i < compiled->count; i++) {
        if (compiled->nodes[i].set.has_wide)
            finish_characters(&job);
    }
    sift(&job, compiled->nodes, 1, places + PLACE_BITMAPS * words);
    unite(places, places + words, words);
    simd()->marks->rows_marked[rows->width == 8](places, rows->values, rows->length, 0, out);
    if (matches_empty(compiled, compiled->nodes))
        add_empty_rows(rows, out);
}

nock_status sieve_rows(const sieve *compiled, const kernel_run *run, int64_t first, uint8_t *out,
                       nock_error *err)
{
    nock_status status = NOCK_OK;
    text_tile tile;
    /* A character may be a group of its own, one deeper than any that was written. */
    text_tile_start(&tile, run, first,
                    FIRST_PLACES + PLACE_BITMAPS + GROUP_BITMAPS * (compiled->depth + 1));
    while (text_tile_has_next(&tile)) {
        TRY(text_tile_next(&tile, err));
        sift_tile(compiled, &tile, out + tile.first / 8);
    }
done:
    text_tile_clear(&tile);
    return status;
}

/* The first node of a pattern that has no other branch, or NULL. */
static const sieve_node *first_node(const sieve *compiled)
{
    const sieve_node *branch = &compiled->nodes[compiled->nodes->child];
    return branch->next || !branch->child ? NULL : &compiled->nodes[branch->child];
}

bool sieve_suits(const sieve *compiled, const nock_span *rows)
{
    if (!compiled || simd_current_level() == SIMD_SCALAR)
        return false;
    const sieve_node *first = first_node(compiled);
    if (first && first->kind == SIEVE_START && string_bytes(rows) > LONG_ROW * rows->length)
        return false;
    return string_bytes(rows) <= MOST_BYTES;
}

int64_t sieve_break_even(const sieve *compiled, const nock_span *rows)
{
    /* In about a nanosecond each. */
    int64_t row_size = string_bytes(rows) / rows->length;
    int64_t search = 50 + row_size / 2;
    int64_t sifted = 2 + compiled->steps * row_size / 64;
    return max_int64(search / sifted, 2);
}

const sieve_node *sieve_lone_node(const sieve *compiled)
{
    const sieve_node *node = compiled ? first_node(compiled) : NULL;
    if (!node || node->next || node->kind > SIEVE_SET || node->is_lazy || node->least != 1)
        return NULL;
    return node->most == 1 || node->most == UNBOUNDED ? node : NULL;
}
