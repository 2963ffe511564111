/* Zstandard's literals and sequences. */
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

ALWAYS_INLINE void copy_literals(uint8_t *out, const uint8_t *literals, int64_t length)
{
    store_step(out, load_step(literals));
    for (int64_t at = STEP; UNLIKELY(at < length); at += STEP)
        store_step(out + at, load_step(literals + at));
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

        copy_literals(out, literals, length);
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

#define CYCLE(n)                                                                                   \
    {                                                                                              \
        0, 1 % (n), 2 % (n), 3 % (n), 4 % (n), 5 % (n), 6 % (n), 7 % (n), 8 % (n), 9 % (n),        \
            10 % (n), 11 % (n), 12 % (n), 13 % (n), 14 % (n), 15 % (n)                             \
    }

/* Spoils less than a step after the match. */
ALWAYS_INLINE void copy_match(uint8_t *out, uint64_t offset, uint64_t length)
{
    /* By offset, the order that repeats so many bytes, and the whole repeats that a step holds. */
    static const uint8_t cycles[STEP + 1][STEP] = {
        CYCLE(1),  CYCLE(1),  CYCLE(2),  CYCLE(3),  CYCLE(4),  CYCLE(5),
        CYCLE(6),  CYCLE(7),  CYCLE(8),  CYCLE(9),  CYCLE(10), CYCLE(11),
        CYCLE(12), CYCLE(13), CYCLE(14), CYCLE(15), CYCLE(16)};
    static const uint8_t strides[STEP + 1] = {16, 16, 16, 15, 16, 15, 12, 14, 16,
                                              9,  10, 11, 12, 13, 14, 15, 16};
    __m128i start =
        _mm_shuffle_epi8(load_step(out - offset), load_step(cycles[offset < STEP ? offset : STEP]));

    store_step(out, start);
    if (LIKELY(length <= STEP))
        return;
    if (offset > STEP) {
        for (uint64_t at = STEP; at < length; at += STEP)
            store_step(out + at, load_step(out + at - offset));
    } else {
        for (uint64_t stride = strides[offset], at = stride; at < length; at += stride)
            store_step(out + at, start);
    }
}

/* The three latest offsets after a sequence. The compiler would make branches of these choices. */
ALWAYS_INLINE void choose_offset(const uint64_t before[3], uint64_t number, uint64_t literals,
                                 uint64_t after[3])
{
    uint64_t offset = number - 3;
    uint64_t repeated = before[0] - 1;
    uint64_t second = before[1];
    uint64_t third = before[2];
    __asm__("cmp $3, %[rank]\n\t"
            "cmove %[third], %[repeated]\n\t"
            "cmovb %[second], %[repeated]\n\t"
            "cmovae %[second], %[third]\n\t"
            "cmp $1, %[rank]\n\t"
            "cmove %[first], %[repeated]\n\t"
            "cmovne %[first], %[second]\n\t"
            "cmp $3, %[number]\n\t"
            "cmovbe %[repeated], %[offset]"
            : [repeated] "+&r"(repeated), [second] "+&r"(second), [third] "+&r"(third),
              [offset] "+&r"(offset)
            : [rank] "r"(number + (literals == 0)), [first] "r"(before[0]), [number] "r"(number)
            : "cc");
    after[0] = offset;
    after[1] = second;
    after[2] = third;
}

/* A cell as one word takes one register. */
ALWAYS_INLINE uint64_t cell_word(const sequence_run *run, int kind, uint64_t state)
{
    return word_at((const uint8_t *)&run->tables[kind][state]);
}

ALWAYS_INLINE uint64_t next_state(uint64_t cell, uint64_t *word)
{
    return (uint16_t)(cell >> 32) + take_low(word, cell >> 48 & 0xFF);
}

ALWAYS_INLINE uint64_t cell_value(uint64_t cell, uint64_t *word)
{
    return (uint32_t)cell + take_low(word, cell >> 56);
}

/* Sequences of any offsets, with no branch on whether one is new, repeated, near or far. */
static __attribute__((noinline)) int64_t run_mixed(sequence_run *run, int64_t count)
{
    uint64_t literal_cell = cell_word(run, LITERAL_LENGTHS, run->states[LITERAL_LENGTHS]);
    uint64_t offset_cell = cell_word(run, OFFSETS, run->states[OFFSETS]);
    uint64_t match_cell = cell_word(run, MATCH_LENGTHS, run->states[MATCH_LENGTHS]);
    int64_t bits_left = run->stream.left;
    const uint8_t *literals = run->literals;
    uint8_t *out = run->out;
    volatile int64_t left = count; /* in memory, for want of registers */

    for (; left > 0; left--) {
        uint64_t sum = literal_cell + offset_cell + match_cell;
        int64_t total = (int64_t)((sum + (sum << 8)) >> 56);
        if (UNLIKELY(total > 56 || total > bits_left))
            break;
        uint64_t word =
            backward_peek((backward_stream){run->stream.start, bits_left}) >> (-total & 63);
        uint64_t offset_state = next_state(offset_cell, &word);
        uint64_t match_state = next_state(match_cell, &word);
        uint64_t literal_state = next_state(literal_cell, &word);
        uint64_t length = cell_value(literal_cell, &word);
        uint64_t match = cell_value(match_cell, &word);
        uint64_t offsets[3];
        choose_offset(run->offsets, cell_value(offset_cell, &word), length, offsets);
        if (UNLIKELY(length + match + STEP > (uint64_t)(run->out_end - out) ||
                     length > (uint64_t)(run->literals_end - literals) ||
                     offsets[0] - 1 >= (uint64_t)(out + length - run->frame)))
            break;

        bits_left -= total;
        run->offsets[0] = offsets[0];
        run->offsets[1] = offsets[1];
        run->offsets[2] = offsets[2];
        literal_cell =
            cell_word(run, LITERAL_LENGTHS, run->states[LITERAL_LENGTHS] = literal_state);
        offset_cell = cell_word(run, OFFSETS, run->states[OFFSETS] = offset_state);
        match_cell = cell_word(run, MATCH_LENGTHS, run->states[MATCH_LENGTHS] = match_state);
        copy_literals(out, literals, (int64_t)length);
        copy_match(out + length, offsets[0], match);
        literals += length;
        out += length + match;
    }
    run->stream.left = bits_left;
    run->literals = literals;
    run->out = out;
    return count - left;
}

static int64_t run_sequences(sequence_run *run, int64_t count)
{
    /* With one code for all offsets, a short one may soon come, and stay. */
    enum { BETWEEN_LOOKS = 256 };
    uint64_t offset = run->offsets[0];
    if (run->logs[OFFSETS] > 0 || run->tables[OFFSETS]->base != 1)
        return run_mixed(run, count);

    int64_t done = 0;
    if (offset <= STEP && (offset & (offset - 1)) == 0 &&
        (int64_t)offset <= run->out - run->frame && run->out_end - run->out >= STEP) {
        done = run_uniform(run, count);
        done = done > 0 ? done : run_varied(run, count);
    }
    return done > 0 ? done : run_mixed(run, least(count, BETWEEN_LOOKS));
}

const simd_expansion simd_avx2_expansion = {take_literals, run_sequences};
