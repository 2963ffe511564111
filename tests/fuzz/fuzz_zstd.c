/* Our Zstandard decoder. It may leave any frame to libzstd, but must agree on those that it takes.
 * The other targets' buffers are too small to reach it. */
#include <stdlib.h>
#include <zstd.h>

#include "fuzz/harness.h"
#include "io/codec.h"
#include "io/zstd/expand.h"
#include "io/zstd/values.h"

#define LARGEST_OUTPUT (300 << 10)

static zstd_expander *expander; /* which keeps its tables from one run to the next, as in use */
static ZSTD_DCtx *library;

static void start(void)
{
    expander = zstd_expander_create(NULL, NULL);
    library = ZSTD_createDCtx();
}

static void run_zstd(fuzz_run *run)
{
    int64_t size =
        min_int64(codec_expanded_bound(CODEC_ZSTD, run->bytes, run->size), LARGEST_OUTPUT);
    uint8_t *found = malloc(size);

    (void)zstd_expander_gains(expander, run->bytes, run->size);
    if (zstd_expand(expander, run->bytes, run->size, found, size)) {
        uint8_t *expected = malloc(size);
        size_t result = ZSTD_decompressDCtx(library, expected, size, run->bytes, run->size);
        if (ZSTD_isError(result))
            fault("libzstd refuses it: %s", ZSTD_getErrorName(result));
        REQUIRE(result == (size_t)size && memcmp(found, expected, size) == 0);
        free(expected);
    }
    free(found);
}

/* Numbers that rise, repeat or scatter, compressed by libzstd and by us. */
static void write_seeds(void)
{
    static const int64_t counts[] = {20, 100, 300, 1000, 3000, 34000};
    static const int levels[] = {1, 3, 19, -5};
    static uint32_t numbers[34000];
    static uint8_t packed[ZSTD_COMPRESSBOUND(sizeof numbers)];
    void *compressor = zstd_values_create(NULL, NULL);
    uint64_t seed = 1;

    for (int i = 0; i < 120; i++) {
        int64_t count = counts[i % COUNT_OF(counts)];
        int64_t range = INT64_C(1) << random_below(&seed, 12);
        int64_t run_length = 1 + random_below(&seed, 2) * random_below(&seed, count / 10);
        int64_t step = random_below(&seed, 2);
        int64_t size = count * (int64_t)sizeof *numbers;

        for (int64_t k = 0; k < count; k++)
            numbers[k] =
                k % run_length ? numbers[k - 1] : (uint32_t)(k * step + random_below(&seed, range));
        add_seed(0, packed,
                 (int64_t)ZSTD_compress(packed, sizeof packed, numbers, size,
                                        levels[random_below(&seed, COUNT_OF(levels))]));
        if (count >= 1000)
            add_seed(0, packed,
                     zstd_values_compress(compressor, (const uint8_t *)numbers, size,
                                          sizeof *numbers, sizeof *numbers, packed));
    }
    memory_free(compressor);
}

const fuzz_target this_target = {run_zstd, write_seeds, .has_offsets = true, start};
