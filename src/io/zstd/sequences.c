/* Any sequence, one at a time, between those that the SIMD level takes. */
#include "io/zstd/sequences.h"

/* A number over 3 is a new offset, and the others choose among the three latest. */
static uint64_t choose_offset(uint64_t offsets[3], uint64_t number, bool has_literals)
{
    uint64_t rank = number > 3 ? 3 : number - has_literals;
    uint64_t offset = number > 3 ? number - 3 : rank == 3 ? offsets[0] - 1 : offsets[rank];
    if (rank >= 2)
        offsets[2] = offsets[1];
    if (rank >= 1)
        offsets[1] = offsets[0];
    return offsets[0] = offset;
}

static int64_t take_value(sequence_run *run, int kind)
{
    fse_cell cell = run->tables[kind][run->states[kind]];
    return (int64_t)(cell.base + backward_take(&run->stream, cell.extra_bits));
}

static void move_state(sequence_run *run, int kind)
{
    fse_cell cell = run->tables[kind][run->states[kind]];
    run->states[kind] = cell.next + backward_take(&run->stream, cell.state_bits);
}

static bool put_literals(sequence_run *run, int64_t count)
{
    if (count > run->literals_end - run->literals || count > run->out_end - run->out)
        return false;
    run->out = mempcpy(run->out, run->literals, count);
    run->literals += count;
    return true;
}

static bool run_one(sequence_run *run, bool is_last)
{
    int64_t number = take_value(run, OFFSETS);
    int64_t match = take_value(run, MATCH_LENGTHS);
    int64_t literals = take_value(run, LITERAL_LENGTHS);
    uint64_t offset = choose_offset(run->offsets, number, literals > 0);
    if (!is_last) {
        move_state(run, LITERAL_LENGTHS);
        move_state(run, MATCH_LENGTHS);
        move_state(run, OFFSETS);
    }
    if (!put_literals(run, literals) || match > run->out_end - run->out || offset == 0 ||
        offset > (uint64_t)(run->out - run->frame))
        return false;

    const uint8_t *source = run->out - offset;
    for (const uint8_t *end = run->out + match; run->out < end;)
        run->out = mempcpy(run->out, source, min_int64(run->out - source, end - run->out));
    return true;
}

bool zstd_run_sequences(sequence_run *run, zstd_bytes in, int64_t count)
{
    const simd_expansion *loops = expansion();
    int64_t modes;

    if (!zstd_number(&in, 1, &modes) || (modes & 3) != 0)
        return false;
    for (int kind = 0; kind < 3; kind++) {
        if (!zstd_read_table(&in, (int)(modes >> (6 - 2 * kind) & 3), kind, run))
            return false;
    }
    if (!zstd_open_stream(in, &run->stream))
        return false;
    for (int kind = 0; kind < 3; kind++)
        run->states[kind] = backward_take(&run->stream, run->logs[kind]);

    for (; count > 0; count--) {
        if (run->stream.left < 0)
            return false;
        count -= loops->run_sequences(run, count - 1);
        if (!run_one(run, count == 1))
            return false;
    }
    return run->stream.left == 0 && put_literals(run, run->literals_end - run->literals);
}
