/* The routines of "simd/entropy.h", for each level to compile with its own flags. */
#include "simd/entropy.h"

#define LITERALS_IN_A_WORD 5

static uint8_t *put_literals(uint8_t *out, const huffman_code *code, const uint8_t *literals,
                             int64_t count)
{
    bit_writer writer = {out};
    for (; count >= LITERALS_IN_A_WORD; count -= LITERALS_IN_A_WORD) {
        uint64_t word = 0;
        uint64_t length = 0;
#pragma GCC unroll 5
        for (int64_t i = -LITERALS_IN_A_WORD; i < 0; i++) {
            uint8_t literal = literals[count + i];
            word = word << code->lengths[literal] | code->words[literal];
            length += code->lengths[literal];
        }
        bit_writer_add(&writer, word, length);
        bit_writer_flush(&writer);
    }
    while (count-- > 0)
        bit_writer_add(&writer, code->words[literals[count]], code->lengths[literals[count]]);
    return bit_writer_close(&writer);
}

ALWAYS_INLINE void put_extra(bit_writer *writer, const fse_code *literals, const fse_code *matches,
                             coded_sequence sequence)
{
    bit_writer_add(writer, sequence.extra,
                   literals->symbols[sequence.literals].extra_bits +
                       matches->symbols[sequence.match].extra_bits);
    bit_writer_flush(writer);
}

static uint8_t *put_sequences(uint8_t *out, const fse_code *literals, const fse_code *matches,
                              const coded_sequence *sequences, int64_t count)
{
    bit_writer writer = {out};
    coded_sequence sequence = sequences[--count];
    uint64_t literal_state = literals->symbols[sequence.literals].start;
    uint64_t match_state = matches->symbols[sequence.match].start;

    put_extra(&writer, literals, matches, sequence);
    while (count > 0) {
        sequence = sequences[--count];
        match_state = fse_put(&writer, matches, match_state, sequence.match);
        literal_state = fse_put(&writer, literals, literal_state, sequence.literals);
        put_extra(&writer, literals, matches, sequence);
    }
    bit_writer_add(&writer, match_state & low_bits(matches->log), matches->log);
    bit_writer_add(&writer, literal_state & low_bits(literals->log), literals->log);
    return bit_writer_close(&writer);
}

#define ENTROPY_ROUTINES .put_literals = put_literals, .put_sequences = put_sequences
