/* Choosing the table of routines for this machine. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "simd/levels.h"

#ifdef __aarch64__
static const char *const level_names[SIMD_LEVEL_COUNT] = {"scalar", "neon"};
#else
static const char *const level_names[SIMD_LEVEL_COUNT] = {"scalar", "avx2", "avx512"};
#endif

simd_table simd_tables[SIMD_LEVEL_COUNT];
static simd_level best_level;
static const simd_table *_Atomic in_use;

static void fill_scalar(simd_table *table)
{
    simd_scalar_aggregates(table);
    simd_scalar_bitmaps(table);
    simd_scalar_blends(table);
    simd_scalar_checks(table);
    simd_scalar_comparisons(table);
    simd_scalar_filters(table);
#ifndef SIMD_CORE_ONLY
    table->arithmetic = &simd_scalar_arithmetic;
    table->calendar = &simd_scalar_calendar;
    table->records = &simd_scalar_records;
    simd_scalar_search(table);
    simd_scalar_characters(table);
    simd_scalar_digits(table);
#endif
}

static inline void add_level(simd_level level, void (*install)(simd_table *table))
{
    simd_tables[level] = simd_tables[best_level];
    install(&simd_tables[level]);
    best_level = level;
}

#ifdef __x86_64__
/* The compiler's test also asks whether the operating system saves the registers. */
#define HAS(feature) __builtin_cpu_supports(feature)

static bool has_lzcnt(void)
{
    unsigned a, b, c, d;
    return __get_cpuid(0x80000001, &a, &b, &c, &d) && (c & bit_LZCNT);
}

/* Each level needs every flag that src/CMakeLists.txt compiles it with. */
static void add_vector_levels(void)
{
    __builtin_cpu_init();
    if (!(HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt") && HAS("pclmul") &&
          has_lzcnt()))
        return;
    add_level(SIMD_AVX2, simd_avx2_routines);
    if (HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") &&
        HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("avx512vpopcntdq") && HAS("vpclmulqdq"))
        add_level(SIMD_AVX512, simd_avx512_routines);
}
#elif defined(__aarch64__)
/* The calling convention of 64-bit Arm needs NEON, so it is always there. */
static void add_vector_levels(void)
{
    add_level(SIMD_NEON, simd_neon_routines);
}
#else
static void add_vector_levels(void)
{
}
#endif

/* A name that is no level's sets no cap. */
static simd_level capped(simd_level best)
{
    const char *cap = getenv("NOCK_SIMD");
    for (simd_level level = SIMD_SCALAR; cap && level < SIMD_LEVEL_COUNT; level++) {
        if (strcasecmp(cap, level_names[level]) == 0)
            return level < best ? level : best;
    }
    return best;
}

static void fill_tables(void)
{
    fill_scalar(&simd_tables[SIMD_SCALAR]);
    add_vector_levels();
    atomic_store_explicit(&in_use, &simd_tables[capped(best_level)], memory_order_release);
}

NEVER_INLINE const simd_table *first_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return atomic_load_explicit(&in_use, memory_order_acquire);
}

const simd_table *simd(void)
{
    const simd_table *table = atomic_load_explicit(&in_use, memory_order_acquire);
    return LIKELY(table) ? table : first_use();
}

simd_level simd_current_level(void)
{
    return (simd_level)(simd() - simd_tables);
}

const char *simd_level_name(simd_level level)
{
    return level_names[level];
}

const simd_table *simd_table_of(simd_level level)
{
    first_use();
    return level <= best_level ? &simd_tables[level] : NULL;
}

bool simd_use_level(simd_level level)
{
    const simd_table *table = simd_table_of(level);
    if (table)
        atomic_store_explicit(&in_use, table, memory_order_release);
    return table != NULL;
}
