/* Marks for the bytes of text. The includer has included characters_template.h, and defines
 * `member_bits`, which marks the members of a set among 64 bytes from its `tables_of_set`. */

/* The places among 64 where a needle's first, middle and last bytes all match. */
ALWAYS_INLINE uint64_t candidate_bits(const uint8_t *bytes, const uint8_t wanted[3], int64_t last)
{
    uint64_t word = 0;
    UNROLL
    for (int done = 0; done < 64; done += VECTOR_BYTES) {
        const uint8_t *at = bytes + done;
        characters differences = load_characters(at) ^ wanted[0];
        if (last > 0)
            differences |= (load_characters(at + last / 2) ^ wanted[1]) |
                           (load_characters(at + last) ^ wanted[2]);
        word |= sign_bits((words)(differences == 0)) << done;
    }
    return word;
}

ALWAYS_INLINE void mark_candidates(const uint8_t *data, int64_t count, const uint8_t *needle,
                                   int64_t last, uint64_t *out)
{
    const uint8_t wanted[] = {needle[0], needle[last / 2], needle[last]};
    for (int64_t word = 0; word < count; word++) {
        __builtin_prefetch(data + 64 * word + CHARACTERS_AHEAD);
        out[word] = candidate_bits(data + 64 * word, wanted, last);
    }
}

static void mark_needle(const uint8_t *data, int64_t size, const uint8_t *needle,
                        int64_t needle_size, uint64_t *out)
{
    int64_t last = needle_size - 1;
    int64_t places = size > last ? size - last : 0;
    int64_t whole = places / 64;
    uint8_t rest[64 + LONGEST_VECTOR_NEEDLE] = {0};
    if (last == 0)
        mark_candidates(data, whole, needle, 0, out);
    else
        mark_candidates(data, whole, needle, last, out);
    memcpy(rest, data + 64 * whole, (size_t)(size - 64 * whole));
    memset(out + whole, 0, (size_t)(mark_words(size) - whole) * sizeof *out);
    const uint8_t wanted[] = {needle[0], needle[last / 2], needle[last]};
    out[whole] = candidate_bits(rest, wanted, last) & low_bits(places % 64);

    for (int64_t word = 0; needle_size > 3 && word <= whole; word++) {
        for (uint64_t left = out[word]; left; left &= left - 1) {
            int place = __builtin_ctzll(left);
            bool differs = memcmp(data + 64 * word + place, needle, (size_t)last) != 0;
            out[word] ^= (uint64_t)differs << place;
        }
    }
}

static void mark_members(const uint8_t *data, int64_t size, const byte_set *set, uint64_t *out)
{
    set_tables own = tables_of_set(set);
    int64_t whole = size / 64;
    uint8_t rest[64] = {0};
    for (int64_t word = 0; word < whole; word++) {
        __builtin_prefetch(data + 64 * word + CHARACTERS_AHEAD);
        out[word] = member_bits(own, data + 64 * word);
    }
    memcpy(rest, data + 64 * whole, (size_t)(size % 64));
    out[whole] = member_bits(own, rest) & low_bits(size % 64);
    out[whole + 1] = 0;
}

static bool mark_continuations(const uint8_t *data, int64_t size, uint64_t *out)
{
    static const byte_class continuing = {1, {{0x80, 0xBF}}};
    int64_t whole = size / 64;
    uint8_t rest[64] = {0};
    uint64_t any = 0;
    for (int64_t word = 0; word < whole; word++)
        any |= out[word] = classify_word(&continuing, 1, data + 64 * word);
    memcpy(rest, data + 64 * whole, (size_t)(size % 64));
    any |= out[whole] = classify_word(&continuing, 1, rest);
    out[whole + 1] = 0;
    return any != 0;
}

/* The word in hand stays in a register, so no row waits for the store of the one before. */
ALWAYS_INLINE void mark_row_ends(int width, const void *offsets, int64_t count, uint64_t *out)
{
    int64_t first = offset_at(offsets, width, 0);
    int64_t row = 1;
    uint64_t index = 0;
    uint64_t word = 0;
    memset(out, 0, (size_t)mark_words(offset_at(offsets, width, count) - first) * sizeof *out);
    while (row <= count && offset_at(offsets, width, row) == first)
        row++;
#pragma GCC unroll 4
    for (; row <= count; row++) {
        uint64_t place = (uint64_t)(offset_at(offsets, width, row) - first - 1);
        word = (word & -(uint64_t)(place / 64 == index)) | UINT64_C(1) << place % 64;
        index = place / 64;
        out[index] = word;
    }
}

/* One load from any bit on holds at least this many. */
#define LOADED_MARKS 56

ALWAYS_INLINE uint64_t marks_from(const uint64_t *marks, uint64_t place)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)marks + place / 8, sizeof word);
    return word >> place % 8;
}

ALWAYS_INLINE void find_marked_rows(int width, const uint64_t *marks, const void *offsets,
                                    int64_t count, int64_t margin, uint8_t *out)
{
    int64_t first = offset_at(offsets, width, 0);
    for (int64_t done = 0; done < count; done += WORD_ROWS) {
        int64_t rows = count - done < WORD_ROWS ? count - done : WORD_ROWS;
        uint64_t marked = 0;
#pragma GCC unroll 2
        for (int64_t row = done + rows - 1; row >= done; row--) {
            int64_t place = offset_at(offsets, width, row) - first;
            int64_t size = offset_at(offsets, width, row + 1) - first - margin - place;
            for (; UNLIKELY(size > LOADED_MARKS) && !marks_from(marks, place); size -= LOADED_MARKS)
                place += LOADED_MARKS;
            int nearest = __builtin_ctzll(marks_from(marks, place) | UINT64_C(1) << 63);
            marked = 2 * marked + (nearest < size);
        }
        simd_store_bits(out, done, count, marked);
    }
}

static int64_t tally_marks(const uint64_t *marks, int64_t word_count, int64_t *before)
{
    int64_t total = 0;
    for (int64_t word = 0; word < word_count; word++) {
        before[word] = total;
        total += __builtin_popcountll(marks[word]);
    }
    return total;
}

ALWAYS_INLINE void add_ranks(int width, const uint64_t *marks, const int64_t *before,
                             const void *offsets, int64_t count, int64_t weight, void *out)
{
    int64_t first = offset_at(offsets, width, 0);
#pragma GCC unroll 4
    for (int64_t row = 0; row <= count; row++) {
        uint64_t place = (uint64_t)(offset_at(offsets, width, row) - first);
        uint64_t lower = marks[place / 64] & ((UINT64_C(1) << place % 64) - 1);
        uint64_t rank = (uint64_t)before[place / 64] + __builtin_popcountll(lower);
        offset_put(out, width, row,
                   (int64_t)((uint64_t)offset_at(out, width, row) + rank * (uint64_t)weight));
    }
}

ALWAYS_INLINE words load_marks(const uint64_t *marks)
{
    return (words)load_characters((const uint8_t *)marks);
}

/* Goes backwards, so that the word before is still as it was. */
static bool advance_marks(const uint64_t *members, const uint64_t *ends, bool may_stay,
                          int64_t count, uint64_t *next, uint64_t *ended)
{
    enum { LANES = VECTOR_BYTES / 8 };
    uint64_t staying = -(uint64_t)may_stay;
    words any_lanes = {0};
    uint64_t any = 0;
    for (; count > LANES; count -= LANES) {
        int64_t i = count - LANES;
        words before =
            load_marks(next + i - 1) & load_marks(members + i - 1) & ~load_marks(ends + i - 1);
        words taken = load_marks(next + i) & load_marks(members + i);
        words last = load_marks(ends + i);
        words moved = (load_marks(next + i) & staying) | (taken & ~last) << 1 | before >> 63;
        words reached = (load_marks(ended + i) & staying) | (taken & last);
        memcpy(next + i, &moved, sizeof moved);
        memcpy(ended + i, &reached, sizeof reached);
        any_lanes |= moved | reached;
    }
    uint64_t carry = 0;
    NO_UNROLL
    for (int64_t i = 0; i < count; i++) {
        uint64_t taken = next[i] & members[i];
        any |= ended[i] = (ended[i] & staying) | (taken & ends[i]);
        any |= next[i] = (next[i] & staying) | (taken & ~ends[i]) << 1 | carry;
        carry = (taken & ~ends[i]) >> 63;
    }
    for (int lane = 0; lane < LANES; lane++)
        any |= any_lanes[lane];
    return any != 0;
}

static void row_ends_32(const void *offsets, int64_t count, uint64_t *out)
{
    mark_row_ends(4, offsets, count, out);
}

static void row_ends_64(const void *offsets, int64_t count, uint64_t *out)
{
    mark_row_ends(8, offsets, count, out);
}

static void rows_marked_32(const uint64_t *marks, const void *offsets, int64_t count,
                           int64_t margin, uint8_t *out)
{
    find_marked_rows(4, marks, offsets, count, margin, out);
}

static void rows_marked_64(const uint64_t *marks, const void *offsets, int64_t count,
                           int64_t margin, uint8_t *out)
{
    find_marked_rows(8, marks, offsets, count, margin, out);
}

static void add_ranks_32(const uint64_t *marks, const int64_t *before, const void *offsets,
                         int64_t count, int64_t weight, void *out)
{
    add_ranks(4, marks, before, offsets, count, weight, out);
}

static void add_ranks_64(const uint64_t *marks, const int64_t *before, const void *offsets,
                         int64_t count, int64_t weight, void *out)
{
    add_ranks(8, marks, before, offsets, count, weight, out);
}

static const simd_marks mark_routines = {
    .needle = mark_needle,
    .members = mark_members,
    .continuations = mark_continuations,
    .row_ends = {row_ends_32, row_ends_64},
    .rows_marked = {rows_marked_32, rows_marked_64},
    .tally = tally_marks,
    .add_ranks = {add_ranks_32, add_ranks_64},
    .advance = advance_marks,
};
