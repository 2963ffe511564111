/* Zstandard's literals, and its sequences where they all have one short offset. */
#include "simd/expansion.h"

#include <immintrin.h>

#define STEP INT64_C(16)

/* A round takes five codes from each stream, which is less than seven bytes. */
#define ROUND_CODES 5
#define ROUND_BYTES 7

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

ALWAYS_INLINE uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Each word has a set bit below its codes, whose place tells how many bits were taken. */
ALWAYS_INLINE void take_rounds(int count, literal_lanes *lanes, int64_t rounds)
{
    const uint8_t *volatile places[8]; /* in memory, to leave the registers to the words */
    uint64_t words[8];

#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        backward_stream stream = lanes[i / 4].streams[i % 4];
        places[i] = stream.start + ((stream.left + 7) >> 3) - 8;
        words[i] = (word_at(places[i]) | 1) << (-stream.left & 7);
    }
    uint8_t *out = lanes->out[0] + lanes->done;
    for (const uint8_t *end = out + rounds * ROUND_CODES; out < end; out += ROUND_CODES) {
#pragma GCC unroll 40
        for (int step = 0; step < ROUND_CODES * count; step++) {
            int i = step % count;
            uint64_t index = words[i] >> (64 - HUFFMAN_LONGEST);
            words[i] <<= lanes[i / 4].table.lengths[index];
            out[i / 4 * sizeof *lanes + (size_t)(i % 4) * LANE_BYTES + step / count] =
                lanes[i / 4].table.bytes[index];
        }
#pragma GCC unroll 8
        for (int i = 0; i < count; i++) {
            uint64_t taken = _tzcnt_u64(words[i]);
            const uint8_t *place = places[i] - (taken >> 3);
            places[i] = place;
            words[i] = (word_at(place) | 1) << (taken & 7);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        backward_stream *stream = &lanes[i / 4].streams[i % 4];
        stream->left = 8 * (places[i] + 8 - stream->start) - (int64_t)_tzcnt_u64(words[i]);
    }
}

static void take_literals(literal_lanes *lanes, int count)
{
    for (;;) {
        int64_t rounds = INT64_MAX;
        for (int i = 0; i < 4 * count; i++) {
            rounds = least(rounds, (lanes[i / 4].counts[3] - lanes->done) / ROUND_CODES);
            rounds = least(rounds, lanes[i / 4].streams[i % 4].left / 8 / ROUND_BYTES);
        }
        if (rounds <= 0)
            return;
        if (count == 2)
            take_rounds(8, lanes, rounds);
        else
            take_rounds(4, lanes, rounds);
        lanes[count - 1].done = lanes->done += rounds * ROUND_CODES;
    }
}

ALWAYS_INLINE __m128i load_step(const uint8_t *bytes)
{
    return _mm_loadu_si128((const __m128i *)bytes);
}

ALWAYS_INLINE void store_step(uint8_t *out, __m128i bytes)
{
    _mm_storeu_si128((__m128i *)out, bytes);
}

ALWAYS_INLINE uint64_t take_low(uint64_t *word, uint64_t count)
{
    uint64_t value = _bzhi_u64(*word, count);
    *word >>= count;
    return value;
}

/* What a match would copy is kept in a register, since loading bytes that were just stored by
 * several instructions makes the processor wait. */
static int64_t run_varied(sequence_run *run, int64_t count)
{
    static const uint8_t ramp[2 * STEP] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
                                           0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int64_t offset = (int64_t)run->offsets[0];
    const __m128i cycle = load_step(ramp) & _mm_set1_epi8((char)(offset - 1));
    const __m128i period = _mm_set1_epi8((char)offset);
    __m128i history = _mm_shuffle_epi8(load_step(run->out - offset), cycle);
    uint64_t literal_state = run->states[LITERAL_LENGTHS];
    uint64_t match_state = run->states[MATCH_LENGTHS];
    backward_stream stream = run->stream;
    const uint8_t *literals = run->literals;
    uint8_t *out = run->out;
    int64_t left = count;

    for (; left > 0; left--) {
        const fse_cell *first = &run->tables[LITERAL_LENGTHS][literal_state];
        const fse_cell *second = &run->tables[MATCH_LENGTHS][match_state];
        int64_t total =
            first->state_bits + first->extra_bits + second->state_bits + second->extra_bits;
        uint64_t word = backward_peek(stream) >> (-total & 63);
        uint64_t next_match = second->next + take_low(&word, second->state_bits);
        uint64_t next_literal = first->next + take_low(&word, first->state_bits);
        int64_t length = first->base + (int64_t)take_low(&word, first->extra_bits);
        int64_t match = second->base + (int64_t)take_low(&word, second->extra_bits);
        if (UNLIKELY(total > stream.left || length == 0 || length > run->literals_end - literals ||
                     length + match + 2 * STEP > run->out_end - out))
            break;
        stream.left -= total;
        literal_state = next_literal;
        match_state = next_match;

        store_step(out, load_step(literals));
        for (int64_t at = STEP; UNLIKELY(at < length); at += STEP)
            store_step(out + at, load_step(literals + at));
        /* An index below zero is that of a byte from before the literals. */
        int64_t fresh = least(length, offset);
        __m128i indices = _mm_add_epi8(cycle, _mm_set1_epi8((char)(fresh - offset)));
        __m128i repeats =
            _mm_blendv_epi8(_mm_shuffle_epi8(load_step(literals + length - fresh), indices),
                            _mm_shuffle_epi8(history, _mm_add_epi8(indices, period)), indices);
        literals += length;
        out += length;
        store_step(out, repeats);
        store_step(out + STEP, repeats);
        for (int64_t at = 2 * STEP; UNLIKELY(at < match); at += STEP)
            store_step(out + at, repeats);
        out += match;
        history = _mm_shuffle_epi8(repeats, load_step(ramp + (match & (STEP - 1))));
    }
    run->states[LITERAL_LENGTHS] = literal_state;
    run->states[MATCH_LENGTHS] = match_state;
    run->stream = stream;
    run->literals = literals;
    run->out = out;
    return count - left;
}

/* Sequences that are all alike and each make one value: a shuffle spreads the literals of a step's
 * values. */
static int64_t run_uniform(sequence_run *run, int64_t count)
{
    int64_t lanes = run->tables[LITERAL_LENGTHS]->base;
    int64_t width = lanes + run->tables[MATCH_LENGTHS]->base;
    int64_t offset = (int64_t)run->offsets[0];
    uint8_t order[STEP];
    uint8_t kept[STEP] = {0};

    if (run->logs[LITERAL_LENGTHS] + run->logs[MATCH_LENGTHS] > 0 || lanes == 0 ||
        STEP % width != 0 || (offset != 1 && offset != width))
        return 0;
    for (int64_t i = 0; i < STEP; i++) {
        bool is_kept = i % width >= lanes && offset == width;
        order[i] = (uint8_t)(is_kept ? 0x80 : i / width * lanes + least(i % width, lanes - 1));
        kept[i] = is_kept ? run->out[i % width - width] : 0;
    }

    int64_t values = STEP / width;
    int64_t steps = least(least(count / values, (run->out_end - run->out) / STEP),
                          (run->literals_end - run->literals) / (values * lanes));
    const uint8_t *literals = run->literals;
    uint8_t *out = run->out;
    for (int64_t i = 0; i < steps; i++, literals += values * lanes, out += STEP)
        store_step(out, _mm_shuffle_epi8(load_step(literals), load_step(order)) | load_step(kept));
    run->literals = literals;
    run->out = out;
    return steps * values;
}

static int64_t run_repeats(sequence_run *run, int64_t count)
{
    uint64_t offset = run->offsets[0];
    if (run->logs[OFFSETS] > 0 || run->tables[OFFSETS]->base != 1 || offset > STEP ||
        (offset & (offset - 1)) != 0 || (int64_t)offset > run->out - run->frame ||
        run->out_end - run->out < STEP)
        return 0;
    int64_t done = run_uniform(run, count);
    return done > 0 ? done : run_varied(run, count);
}

const simd_expansion simd_avx2_expansion = {take_literals, run_repeats};
