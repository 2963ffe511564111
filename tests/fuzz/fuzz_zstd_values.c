/* Our Zstandard encoder, whose frames libzstd and our own decoder must both read back. An input is
 * a list of stretches to make, since the faults worth finding need more bytes than it can hold. */
#include <stdlib.h>
#include <zstd.h>

#include "fuzz/harness.h"
#include "io/zstd/expand.h"
#include "io/zstd/format.h"
#include "io/zstd/values.h"
#include "simd/expansion.h"

#define USUAL_BYTES (2 << 10)
#define MOST_BYTES (3 * BLOCK_BYTES)
#define MOST_STRETCHES 8

/* One run in so many may make several blocks. The input has no say, or all would grow slow. */
#define LONG_RUNS 64

typedef struct stretch {
    uint8_t length[2];
    uint8_t scale;   /* the length's power of two */
    uint8_t lanes;   /* the most low bytes of a value that are drawn; the others repeat */
    uint8_t shape;   /* whether that number varies, and whether values are passed over */
    uint8_t symbols; /* how many different bytes are drawn, less one */
    uint8_t first;
    uint8_t skew;
} stretch;

static uint8_t made[MOST_BYTES];
static zstd_values *compressor; /* these keep their tables from one run to the next, as in use */
static zstd_expander *expander;
static ZSTD_DCtx *library;

static void start(void)
{
    compressor = zstd_values_create(NULL, NULL);
    expander = zstd_expander_create(NULL, NULL);
    library = ZSTD_createDCtx();
}

/* With a skew, each symbol is half as common as the one before, which makes the deepest trees. */
static uint8_t draw_byte(const stretch *recipe, uint64_t *seed)
{
    uint64_t word = random_next(seed);
    uint32_t rank = (uint8_t)word < recipe->skew ? __builtin_clzll(word | 1) : word >> 32;
    return (uint8_t)(recipe->first + rank % (recipe->symbols + 1));
}

static void fill(const stretch *recipe, int64_t at, int64_t end, int width, int distance)
{
    uint64_t seed = at + 1;
    for (; at < end; at += width) {
        int64_t lanes = recipe->lanes % (width + 1);
        if (recipe->shape & 1)
            lanes = random_below(&seed, lanes + 1);
        if (recipe->shape & 2 && random_below(&seed, 1 + recipe->shape) > 0)
            lanes = 0;
        for (int64_t i = at; i < min_int64(at + width, end); i++)
            made[i] =
                i - at < lanes || i < distance ? draw_byte(recipe, &seed) : made[i - distance];
    }
}

static int64_t make_values(const fuzz_run *run, int64_t most, int width, int distance)
{
    const stretch *recipes = (const stretch *)run->bytes;
    int64_t size = 0;
    for (int64_t i = 0; i < min_int64(run->size / (int64_t)sizeof *recipes, MOST_STRETCHES); i++) {
        int64_t length = recipes[i].length[0] | recipes[i].length[1] << 8;
        int64_t end = min_int64(size + (length << recipes[i].scale % 16 >> 12) * width, most);
        fill(&recipes[i], size, end, width, distance);
        size = end;
    }
    return size;
}

static void run_values(fuzz_run *run)
{
    int width = 4 << choose(run, 4);
    int distance = choose(run, 2) ? 1 : width;
    int64_t size =
        make_values(run, run->seed % LONG_RUNS ? USUAL_BYTES : MOST_BYTES, width, distance);
    int64_t skipped = choose(run, width);
    if (size <= skipped)
        return;

    /* Each block is of just the size that is promised, for the sanitizers to watch. */
    size -= skipped;
    uint8_t *plain = memcpy(malloc(size), made + skipped, size);
    uint8_t *found = malloc(size);
    uint8_t *packed = malloc(ZSTD_compressBound(size));
    int64_t length = zstd_values_compress(compressor, plain, size, width, distance, packed);

    size_t result = ZSTD_decompressDCtx(library, found, size, packed, length);
    if (ZSTD_isError(result))
        fault("libzstd refuses it: %s", ZSTD_getErrorName(result));
    REQUIRE(result == (size_t)size && memcmp(found, plain, size) == 0);
    memset(found, 0xee, size);
    REQUIRE(zstd_expand(expander, packed, length, found, size) ? memcmp(found, plain, size) == 0
                                                               : !expansion());
    free(packed);
    free(found);
    free(plain);
}

static void write_seeds(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        uint64_t recipes[MOST_STRETCHES];
        for (int k = 0; k < MOST_STRETCHES; k++)
            recipes[k] = random_next(&seed);
        add_seed(0, recipes, (1 + i % MOST_STRETCHES) * (int64_t)sizeof *recipes);
    }
}

const fuzz_target this_target = {run_values, write_seeds, .has_offsets = true, start};
