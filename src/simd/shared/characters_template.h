/* Changing the case of ASCII letters, and counting the bytes of a class in each row. The includer
 * defines VECTOR_BYTES, and `sign_bits`, which gathers the top bit of each byte of `words`. */

typedef uint8_t characters __attribute__((vector_size(VECTOR_BYTES)));
typedef int8_t signed_characters __attribute__((vector_size(VECTOR_BYTES)));

/* Bytes are classified this many words at a time, which stay in the first cache. */
#define CLASSIFIED_WORDS 256
#define CHARACTERS_AHEAD 2048

/* Where at most one byte in this many differs from the rest, rows are tested in groups. */
#define RARE_BYTES 64
#define GROUP_ROWS 4

ALWAYS_INLINE characters load_characters(const uint8_t *bytes)
{
    characters loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* Moves the range to the bottom of the signed bytes, since not every level compares unsigned. */
ALWAYS_INLINE characters characters_between(characters text, uint8_t first, uint8_t last)
{
    signed_characters moved = (signed_characters)(text + (uint8_t)(0x80 - first));
    return (characters)(moved < (int8_t)(last - first - 127));
}

ALWAYS_INLINE characters change_letters(letter_case wanted, characters text, characters before)
{
    characters case_bit = characters_between(text | 0x20, 'a', 'z') & 0x20;
    switch (wanted) {
    case CASE_UPPER:
        return text & ~case_bit;
    case CASE_LOWER:
        return text | case_bit;
    case CASE_SWAPPED:
        return text ^ case_bit;
    case CASE_TITLE:
        break;
    }
    return (text & ~case_bit) | (case_bit & characters_between(before | 0x20, 'a', 'z'));
}

/* Changes 64 bytes, and marks those that may lead a wide character with a case. */
ALWAYS_INLINE uint64_t change_word(letter_case wanted, const uint8_t *bytes, uint8_t *out)
{
    uint64_t leads = 0;
    UNROLL
    for (int done = 0; done < 64; done += VECTOR_BYTES) {
        characters text = load_characters(bytes + done);
        characters before = wanted == CASE_TITLE ? load_characters(bytes + done - 1) : text;
        characters changed = change_letters(wanted, text, before);
        memcpy(out + done, &changed, sizeof changed);
        characters caseless =
            characters_between(text, 0xD7, 0xE0) | characters_between(text, 0xE3, 0xE9);
        leads |= sign_bits((words)(text & (text + text) & ~caseless)) << done;
    }
    return leads;
}

/* Goes through copies, for fewer bytes than a word or those with nothing before them. */
NEVER_INLINE uint64_t change_word_at_edge(letter_case wanted, const uint8_t *bytes, int64_t start,
                                          int64_t end, uint8_t *out)
{
    size_t size = (size_t)(end - start < 64 ? end - start : 64);
    uint8_t copy[1 + 64] = {start ? bytes[start - 1] : 0};
    uint8_t changed[64];
    memcpy(copy + 1, bytes + start, size);
    uint64_t leads = change_word(wanted, copy + 1, changed);
    memcpy(out, changed, size);
    return leads;
}

ALWAYS_INLINE int64_t change_case_to(letter_case wanted, const uint8_t *bytes, int64_t start,
                                     int64_t end, uint64_t *leads, uint8_t *out)
{
    uint64_t stopping = -(uint64_t)(leads != NULL);
    for (; start < end; start += 64, out += 64) {
        bool is_inner = end - start >= 64 && (wanted != CASE_TITLE || start > 0);
        uint64_t found = LIKELY(is_inner) ? change_word(wanted, bytes + start, out)
                                          : change_word_at_edge(wanted, bytes, start, end, out);
        __builtin_prefetch(bytes + start + CHARACTERS_AHEAD);
        if (found & stopping) {
            *leads = found;
            return start;
        }
    }
    if (leads)
        *leads = 0;
    return end;
}

static int64_t change_case(letter_case wanted, const uint8_t *bytes, int64_t start, int64_t end,
                           uint64_t *leads, uint8_t *out)
{
    switch (wanted) {
    case CASE_UPPER:
        return change_case_to(CASE_UPPER, bytes, start, end, leads, out);
    case CASE_LOWER:
        return change_case_to(CASE_LOWER, bytes, start, end, leads, out);
    case CASE_SWAPPED:
        return change_case_to(CASE_SWAPPED, bytes, start, end, leads, out);
    case CASE_TITLE:
        break;
    }
    return change_case_to(CASE_TITLE, bytes, start, end, leads, out);
}

/* A bit for each of 64 bytes that lies in one of the first `ranges` ranges. */
ALWAYS_INLINE uint64_t classify_word(const byte_class *set, int ranges, const uint8_t *bytes)
{
    uint64_t word = 0;
    UNROLL
    for (int done = 0; done < 64; done += VECTOR_BYTES) {
        characters text = load_characters(bytes + done);
        characters found = {0};
        UNROLL
        for (int i = 0; i < ranges; i++)
            found |= characters_between(text, set->ranges[i].first, set->ranges[i].last);
        word |= sign_bits((words)found) << done;
    }
    return word;
}

/* The members of a class among some bytes, and how many come before each word. */
typedef struct classified_bytes {
    uint64_t members[CLASSIFIED_WORDS + 1];
    int64_t before[CLASSIFIED_WORDS + 1];
} classified_bytes;

ALWAYS_INLINE void classify_by_ranges(byte_class set, int ranges, const uint8_t *bytes,
                                      int64_t size, int64_t before, classified_bytes *out)
{
    uint64_t flip = -(uint64_t)set.is_inverted;
    uint8_t last[64] = {0};
    int64_t whole = size / 64;
    for (int64_t word = 0; word < whole; word++) {
        uint64_t members = classify_word(&set, ranges, bytes + 64 * word) ^ flip;
        __builtin_prefetch(bytes + 64 * word + CHARACTERS_AHEAD);
        out->members[word] = members;
        out->before[word] = before;
        before += __builtin_popcountll(members);
    }
    memcpy(last, bytes + 64 * whole, (size_t)(size % 64));
    out->members[whole] = classify_word(&set, ranges, last) ^ flip;
    out->before[whole] = before;
}

NEVER_INLINE void classify_bytes(byte_class set, const uint8_t *bytes, int64_t size, int64_t before,
                                 classified_bytes *out)
{
    for (int i = set.count; i < MOST_BYTE_RANGES; i++)
        set.ranges[i] = set.ranges[0];
    if (set.count == 1)
        classify_by_ranges(set, 1, bytes, size, before, out);
    else
        classify_by_ranges(set, MOST_BYTE_RANGES, bytes, size, before, out);
}

ALWAYS_INLINE int64_t members_before(const classified_bytes *window, uint64_t place)
{
    uint64_t lower = window->members[place / 64] & ((UINT64_C(1) << place % 64) - 1);
    return window->before[place / 64] + __builtin_popcountll(lower);
}

/* The first row from `row` on that ends past `limit`, or `count`. */
ALWAYS_INLINE int64_t first_row_past(int width, const void *offsets, int64_t row, int64_t count,
                                     int64_t limit)
{
    /* Strides keep to offsets that are about to be read anyway. */
    for (int64_t stride = 64; stride > 0; stride /= 8) {
        while (stride <= count - row && offset_at(offsets, width, row + stride) <= limit)
            row += stride;
    }
    return row;
}

ALWAYS_INLINE void put_sizes(int width, const void *restrict offsets, int64_t row, int64_t last,
                             int64_t mask, void *restrict out)
{
    for (; row < last; row++) {
        int64_t size = offset_at(offsets, width, row + 1) - offset_at(offsets, width, row);
        offset_put(out, width, row, size & mask);
    }
}

/* A row's count is the difference of two running counts, so no row has a loop of its own. Takes the
 * count before `row`, and returns the one before `last`. The window begins at the offset `start`.
 */
ALWAYS_INLINE int64_t count_each_row(int width, const classified_bytes *window, int64_t start,
                                     const void *offsets, int64_t row, int64_t last, int64_t before,
                                     void *out)
{
#pragma GCC unroll 4
    for (; row < last; row++) {
        int64_t next = members_before(window, offset_at(offsets, width, row + 1) - start);
        offset_put(out, width, row, next - before);
        before = next;
    }
    return before;
}

/* Of rows that have their sizes under `mask` as counts, counts the groups where that is wrong. */
ALWAYS_INLINE void mend_groups(int width, const classified_bytes *window, int64_t start,
                               const void *offsets, int64_t row, int64_t last, int64_t mask,
                               void *out)
{
    while (row < last) {
        int64_t end = last - row < 64 * GROUP_ROWS ? last : row + 64 * GROUP_ROWS;
        int64_t place = offset_at(offsets, width, row) - start;
        int64_t error = members_before(window, place) - (place & mask);
        uint64_t wrong = 0;
#pragma GCC unroll 4
        for (int64_t next = row + GROUP_ROWS; next <= end; next += GROUP_ROWS) {
            int64_t before = error;
            place = offset_at(offsets, width, next) - start;
            error = members_before(window, place) - (place & mask);
            wrong += wrong + (error != before);
        }
        for (; wrong; wrong &= wrong - 1) {
            int64_t first = end - GROUP_ROWS * (1 + __builtin_ctzll(wrong));
            int64_t before = members_before(window, offset_at(offsets, width, first) - start);
            count_each_row(width, window, start, offsets, first, first + GROUP_ROWS, before, out);
        }
        row = end;
    }
}

ALWAYS_INLINE void count_class_in_rows(int width, const byte_class *set, const void *offsets,
                                       const uint8_t *data, int64_t count, void *out)
{
    classified_bytes window;
    int64_t start = offset_at(offsets, width, 0);
    int64_t end = offset_at(offsets, width, count);
    int64_t before_window = 0;
    int64_t before_row = 0;
    if (start == end) {
        memset(out, 0, (size_t)(count * width));
        return;
    }
    for (int64_t row = 0; row < count;) {
        int64_t size = end - start < 64 * CLASSIFIED_WORDS ? end - start : 64 * CLASSIFIED_WORDS;
        int64_t last = first_row_past(width, offsets, row, count, start + size);
        classify_bytes(*set, data + start, size, before_window, &window);
        int64_t before_end = members_before(&window, (uint64_t)size);
        int64_t members = before_end - before_window;

        /* Where nearly all bytes or none are members, as in most text, sizes tell the counts. The
         * first row may have begun before the window, so it is in no group. */
        int64_t mask = members > size / 2 ? -1 : 0;
        int64_t rare = mask ? size - members : members;
        bool has_groups = rare <= size / RARE_BYTES && row < last;
        int64_t grouped = has_groups ? row + 1 + (last - row - 1) % GROUP_ROWS : last;
        before_row = count_each_row(width, &window, start, offsets, row, grouped, before_row, out);
        if (grouped < last) {
            put_sizes(width, offsets, grouped, last, mask, out);
            if (rare > 0 && mask)
                mend_groups(width, &window, start, offsets, grouped, last, -1, out);
            else if (rare > 0)
                mend_groups(width, &window, start, offsets, grouped, last, 0, out);
            before_row = members_before(&window, offset_at(offsets, width, last) - start);
        }
        row = last;
        before_window = before_end;
        start += size;
    }
}

static void count_class_32(const byte_class *set, const void *offsets, const uint8_t *data,
                           int64_t count, void *out)
{
    count_class_in_rows(4, set, offsets, data, count, out);
}

static void count_class_64(const byte_class *set, const void *offsets, const uint8_t *data,
                           int64_t count, void *out)
{
    count_class_in_rows(8, set, offsets, data, count, out);
}

static void install_characters(simd_table *table)
{
    table->change_case = change_case;
    table->count_class[0] = count_class_32;
    table->count_class[1] = count_class_64;
}
