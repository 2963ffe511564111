/* ASCII case and classes of bytes, in portable C. */
#include "simd/levels.h"
#include "simd/marks.h"

#define VECTOR_BYTES 16
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));

/* The product moves the top bit of each byte of a word into its top byte. */
ALWAYS_INLINE uint64_t sign_bits(words value)
{
    words signs = value & UINT64_C(0x8080808080808080);
    uint64_t spread = UINT64_C(0x0002040810204081);
    return (signs[0] * spread >> 56) | (signs[1] * spread >> 56 << 8);
}

typedef const byte_set *set_tables;

ALWAYS_INLINE set_tables tables_of_set(const byte_set *set)
{
    return set;
}

ALWAYS_INLINE uint64_t member_bits(set_tables set, const uint8_t *bytes)
{
    uint64_t word = 0;
    for (int i = 63; i >= 0; i--)
        word = 2 * word + byte_set_has(set, bytes[i]);
    return word;
}

#include "simd/shared/characters_template.h"

#include "simd/shared/marks_template.h"

void simd_scalar_characters(simd_table *table)
{
    install_characters(table);
    table->marks = &mark_routines;
}
