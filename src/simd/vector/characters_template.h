/* ASCII case and classes of bytes, for the vector levels. */
#include "simd/marks.h"

ALWAYS_INLINE uint64_t sign_bits(words value)
{
    return less_lanes(1, false, (vec)value, (vec){0});
}

#include "simd/shared/characters_template.h"

typedef struct set_tables {
    words columns;
    words bit_of_row;
    uint64_t wide;
} set_tables;

NEVER_INLINE set_tables tables_of_set(const byte_set *set)
{
    set_tables tables = {.wide = -(uint64_t)set->has_wide};
    for (int lane = 0; lane < VECTOR_BYTES / 8; lane += 2) {
        memcpy((uint64_t *)&tables.columns + lane, set->columns, sizeof set->columns);
        tables.bit_of_row[lane] = UINT64_C(0x8040201008040201);
    }
    return tables;
}

/* A byte's low half chooses a column of the set, and its high half a bit of that. */
ALWAYS_INLINE uint64_t member_bits(set_tables set, const uint8_t *bytes)
{
    uint64_t others = 0;
    uint64_t wide = 0;
    UNROLL
    for (int done = 0; done < 64; done += VECTOR_BYTES) {
        vec text = load(bytes + done);
        vec found = look_up_nibbles((vec)set.columns, text) &
                    look_up_nibbles((vec)set.bit_of_row, (vec)((words)text >> 4));
        others |= equal_lanes(1, found, (vec){0}) << done;
        wide |= sign_bits((words)text) << done;
    }
    return ~others | (wide & set.wide);
}

#include "simd/shared/marks_template.h"
