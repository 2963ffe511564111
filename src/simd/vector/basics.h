/* The vector helpers that read the same at every level. A level's primitives.h includes this once
 * it has defined `vec`, VECTOR_BYTES and V(). */

#define CACHE_LINE 64

#define EVEN_BITS UINT64_C(0x5555555555555555)

typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t int32_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t uint32_lanes __attribute__((vector_size(VECTOR_BYTES)));

/* An unaligned vector that may alias anything. */
typedef long long loose_vec __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(1)));

ALWAYS_INLINE vec load(const void *bytes)
{
    return *(const loose_vec *)bytes;
}

ALWAYS_INLINE void store(void *bytes, vec value)
{
    *(loose_vec *)bytes = value;
}

/* To an aligned place. C has no such store for NEON. */
ALWAYS_INLINE void store_past_caches(void *bytes, vec value)
{
#if VECTOR_BYTES == 64
    _mm512_stream_si512(bytes, value);
#elif VECTOR_BYTES == 32
    _mm256_stream_si256(bytes, value);
#else
    store(bytes, value);
#endif
}

ALWAYS_INLINE vec broadcast(int width, uint64_t value)
{
    switch (width) {
    case 1:
        return V(set1_epi8)((char)value);
    case 2:
        return V(set1_epi16)((short)value);
    case 4:
        return V(set1_epi32)((int)value);
    default:
        return (vec)((words){0} + value);
    }
}

/* For a width of 4 or 8. */
ALWAYS_INLINE vec subtract(int width, vec a, vec b)
{
    return width == 8 ? V(sub_epi64)(a, b) : V(sub_epi32)(a, b);
}

ALWAYS_INLINE uint64_t add_up_words(vec value)
{
    uint64_t total = 0;
    for (int lane = 0; lane < VECTOR_BYTES / 8; lane++)
        total += ((words)value)[lane];
    return total;
}

/* Asks for the `size` bytes that a loop at `bytes` will soon reach. A prefetch cannot fault. */
ALWAYS_INLINE void prefetch_ahead(const uint8_t *bytes, int size)
{
    UNROLL
    for (int line = 0; line < size; line += CACHE_LINE)
        __builtin_prefetch(bytes + PREFETCH_BYTES + line);
}

/* The rows after the last whole word go to the portable routine, where that gives the same bits. */
ALWAYS_INLINE const simd_table *portable(void)
{
    return &simd_tables[SIMD_SCALAR];
}

ALWAYS_INLINE int64_t whole_words(int64_t count)
{
    return count & -WORD_ROWS;
}
