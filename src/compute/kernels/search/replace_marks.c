/* Replacing all the matches of a tile at once. Its text is copied as one, from match to match, and
 * each offset then moves by what the matches before it gained or lost. */
#include "compute/kernels/search/replace_marks.h"

#include "compute/kernels/search/copy.h"

enum { STARTS, STARTS_BEFORE, COVERED, COVERED_BEFORE, BITMAP_COUNT };

typedef struct marked_text {
    text_tile tile;
    const pattern *sought;
    const sieve_node *node; /* NULL for a plain pattern, whose matches have one size */
    short_text replacement;
    bytes_writer writer;
} marked_text;

bool replace_marks_suits(const pattern *sought, option_value replacement)
{
    if (!sought->compiled)
        return sought->size > 0 && sought->size <= LONGEST_VECTOR_NEEDLE;
    return sieve_lone_node(sought->sieve) &&
           (replacement.size == 0 || !memchr(replacement.string, '\\', replacement.size));
}

/* Marks the bytes of all the matches of a node, and the first of each. */
static void mark_node_matches(const marked_text *job, uint64_t *restrict starts,
                              uint64_t *restrict covered)
{
    const text_tile *tile = &job->tile;
    int64_t words = tile->words;
    sieve_mark_node(job->node, tile, covered);
    if (job->node->most == UNBOUNDED) {
        uint64_t carry = 0;
        simd()->marks->row_ends[tile->rows.width == 8](tile->rows.values, tile->rows.length,
                                                       starts);
        for (int64_t i = 0; i < words; i++) {
            uint64_t followed = covered[i] & ~starts[i];
            starts[i] = covered[i] & ~(followed << 1 | carry);
            carry = followed >> 63;
        }
    } else if (job->sought->is_text && job->node->set.has_wide) {
        /* Under a null a continuation may follow anything. No match takes it then. */
        uint64_t carry = 0;
        simd()->marks->continuations(tile->data, tile->size, starts);
        for (int64_t i = 0; i < words; i++) {
            uint64_t rests = starts[i];
            starts[i] = covered[i] & ~rests;
            uint64_t reached = ((starts[i] << 1 | carry) & rests) + rests;
            covered[i] = starts[i] | (rests & ~reached);
            carry = covered[i] >> 63;
        }
    } else {
        memcpy(starts, covered, words * sizeof *starts);
    }
}

/* The first place after `place` that is outside every match, or starts another. */
ALWAYS_INLINE int64_t match_end(const uint64_t *starts, const uint64_t *covered, uint64_t place)
{
    uint64_t word = place / 64;
    uint64_t stops = (starts[word] | ~covered[word]) & (~UINT64_C(1) << place % 64);
    while (UNLIKELY(!stops)) {
        word++;
        stops = starts[word] | ~covered[word];
    }
    return (int64_t)(64 * word) + __builtin_ctzll(stops);
}

ALWAYS_INLINE void copy_around_matches(marked_text *job, const uint64_t *starts,
                                       const uint64_t *covered)
{
    const short_text replacement = job->replacement;
    const uint8_t *data = job->tile.data;
    int64_t end = job->tile.size;
    int64_t size = job->sought->size;
    int64_t copied = 0;
    bytes_writer out = job->writer;
    for (int64_t word = 0, words = job->tile.words; word < words; word++) {
        for (uint64_t left = starts[word]; left; left &= left - 1) {
            int64_t place = 64 * word + __builtin_ctzll(left);
            if (LIKELY(place - copied <= BYTES_SLACK && copied + BYTES_SLACK <= end))
                memcpy(out.next, data + copied, BYTES_SLACK);
            else
                memcpy(out.next, data + copied, place - copied);
            out.next += place - copied;
            short_text_put(&replacement, out.next);
            out.next += replacement.size;
            copied = covered ? match_end(starts, covered, place) : place + size;
        }
    }
    copy_stretch(&out, data, end, copied, end);
    job->writer.next = out.next;
}

static nock_status replace_in_tile(marked_text *job, nock_error *err)
{
    const simd_marks *routines = simd()->marks;
    const text_tile *tile = &job->tile;
    const nock_span *rows = &tile->rows;
    uint64_t *starts = text_tile_bitmap(tile, STARTS);
    uint64_t *covered = text_tile_bitmap(tile, COVERED);
    int64_t *starts_before = (int64_t *)text_tile_bitmap(tile, STARTS_BEFORE);
    int64_t *covered_before = (int64_t *)text_tile_bitmap(tile, COVERED_BEFORE);
    int64_t gain = job->replacement.size;
    int64_t matches;
    int64_t removed;

    if (job->node) {
        mark_node_matches(job, starts, covered);
        matches = routines->tally(starts, tile->words, starts_before);
        removed = routines->tally(covered, tile->words, covered_before);
    } else {
        int64_t size = job->sought->size;
        matches = text_tile_matches(tile, job->sought->literal, size, starts, starts_before);
        removed = matches * size;
        gain -= size;
    }
    int64_t bytes = size_add(tile->size - removed, size_multiply(matches, job->replacement.size));
    int64_t written = job->writer.next - job->writer.start;
    CHECK(check_offset_fits(job->writer.array->datum.type, size_add(written, bytes), err));
    CHECK(bytes_writer_reserve(&job->writer, bytes, err));

    void *offsets = (uint8_t *)job->writer.offsets + tile->first * rows->width;
    shift_offsets(rows, 0, rows->length + 1, written - string_offset(rows, 0), offsets);
    if (matches > 0 && gain != 0)
        routines->add_ranks[rows->width == 8](starts, starts_before, rows->values, rows->length,
                                              gain, offsets);
    if (matches > 0 && job->node) {
        routines->add_ranks[rows->width == 8](covered, covered_before, rows->values, rows->length,
                                              -1, offsets);
        copy_around_matches(job, starts, covered);
    } else {
        copy_around_matches(job, starts, NULL);
    }
    return NOCK_OK;
}

nock_status replace_marks(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    option_value replacement = search_options_of(run->binding)->replacement;
    int64_t bytes = string_bytes(&run->operands[0]);
    marked_text job;
    job.sought = run->binding->state;
    job.node = sieve_lone_node(job.sought->sieve);
    job.replacement = short_text_of(replacement.string, replacement.size);
    text_tile_start(&job.tile, run, 0, BITMAP_COUNT);

    bytes += replacement.size > max_int64(job.sought->size, 1) ? bytes / 4 : 0;
    TRY(bytes_writer_start(run->ctx, run->binding->type, run->length, bytes, &job.writer, err));
    while (text_tile_has_next(&job.tile)) {
        TRY(text_tile_next(&job.tile, err));
        TRY(replace_in_tile(&job, err));
    }
    TRY(bytes_writer_finish(&job.writer, out, err));
done:
    bytes_writer_clear(&job.writer);
    text_tile_clear(&job.tile);
    return status;
}
