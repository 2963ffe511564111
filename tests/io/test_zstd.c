/* nock's own Zstandard routines, against libzstd. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/codec.h"
#include "io/zstd/expand.h"
#include "io/zstd/values.h"
#include "simd/expansion.h"
#include "support/check.h"

#define MOST_BYTES (9 << 20)

static codec_cache *cache;
static uint8_t plain[MOST_BYTES], packed[MOST_BYTES + MOST_BYTES / 8], unpacked[MOST_BYTES];

static int set_up(void **state)
{
    (void)state;
    return codec_cache_create(NULL, &cache, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    codec_cache_free(cache);
    return 0;
}

/* Stretches of counters, runs, noise and small numbers of either sign, some of them skewed. */
static void fill_values(uint64_t *seed, int64_t size, int width)
{
    __int128 value = 0;
    for (int64_t at = size % width; at < size;) {
        int64_t end =
            min_int64(size, at + width * (1 + random_below(seed, 1 << random_below(seed, 18))));
        int64_t kind = random_below(seed, 7);
        int64_t range = INT64_C(1) << random_below(seed, 8 * min_int64(width, 7));
        for (; at < end; at += width) {
            int64_t number = random_below(seed, range);
            const __int128 values[] = {
                number,
                number - range / 2,
                value + number,
                random_below(seed, 300) ? value : number,
                (__int128)number * (int64_t)random_next(seed),
                range >> __builtin_ctzll(random_next(seed) | UINT64_C(1) << 63),
                random_below(seed, 9) ? range + number % 200 : 0,
            };
            value = values[kind];
            __int128 wide[2] = {value, value < 0 ? -1 : 0};
            memcpy(plain + at, wide, min_int64(width, size - at));
        }
    }
}

/* A prefix is always libzstd's work. */
static void assert_unpacks(codec kind, int64_t packed_size, int64_t size)
{
    assert_in_range(packed_size, 1, codec_compressed_bound(kind, size));
    assert_true(codec_expanded_bound(kind, packed, packed_size) >= size);
    for (int is_prefix = 0; is_prefix < 2; is_prefix++) {
        memset(unpacked, 0xee, size);
        OK(codec_decompress(cache, kind, packed, packed_size, unpacked, size, is_prefix,
                            &test_error));
        assert_true(memcmp(unpacked, plain, size) == 0);
    }
}

static int64_t pack(codec kind, int level, codec_part part, int64_t at)
{
    int64_t size;
    OK(codec_compress_part(cache, kind, level, &part, packed + at, &size, &test_error));
    return at + size;
}

static int trial_count(int usual)
{
    return getenv("NOCK_TEST_FULL") ? 50 * usual : usual;
}

TEST(libzstd_reads_frames_of_values)
{
    zstd_values *values = zstd_values_create(NULL, &test_error);
    for (int trial = 0; trial < trial_count(200); trial++) {
        uint64_t seed = trial + 1;
        int width = 4 << trial % 4;
        int64_t size = 1 + random_below(&seed, 1 << (5 + random_below(&seed, 15)));
        size = trial % 5 ? size_align(size, trial % 7 ? width : 1 << 17) : size;
        fill_values(&seed, size, width);
        assert_unpacks(CODEC_ZSTD, zstd_values_compress(values, plain, size, width, 1, packed),
                       size);
        assert_unpacks(CODEC_ZSTD, zstd_values_compress(values, plain, size, width, width, packed),
                       size);
    }
    memory_free(values);
}

TEST(every_simd_level_writes_the_same_frame)
{
    enum { SIZE = 1 << 19 };
    zstd_values *values = zstd_values_create(NULL, &test_error);
    simd_level best = simd_current_level();
    uint64_t seed = 7;
    for (int width = 4; width <= 32; width *= 2) {
        fill_values(&seed, SIZE, width);
        int64_t size = zstd_values_compress(values, plain, SIZE, width, width, packed);
        for (simd_level level = SIMD_SCALAR; level <= best; level++) {
            assert_true(simd_use_level(level));
            assert_int_equal(zstd_values_compress(values, plain, SIZE, width, width, unpacked),
                             size);
            assert_true(memcmp(packed, unpacked, size) == 0);
        }
    }
    memory_free(values);
}

/* Both sides are blocks of just the right size, for the sanitizers to watch. Whatever the expander
 * accepts, libzstd must accept too at the scalar level, with the same result. */
static bool expands(zstd_expander *expander, int64_t packed_size, int64_t size)
{
    uint8_t *in = memcpy(malloc(packed_size), packed, packed_size);
    uint8_t *out = malloc(size);
    (void)zstd_expander_gains(expander, in, packed_size);
    bool is_taken = zstd_expand(expander, in, packed_size, out, size);
    if (is_taken) {
        simd_level level = simd_current_level();
        simd_use_level(SIMD_SCALAR);
        OK(codec_decompress(cache, CODEC_ZSTD, in, packed_size, unpacked, size, false,
                            &test_error));
        simd_use_level(level);
        assert_true(memcmp(out, unpacked, size) == 0);
    }
    free(out);
    free(in);
    return is_taken;
}

TEST(the_expander_agrees_with_libzstd_on_sound_and_damaged_frames)
{
    static const int levels[] = {-3, 1, 3, 9};
    if (!expansion())
        skip();
    zstd_values *values = zstd_values_create(NULL, &test_error);
    zstd_expander *expander = zstd_expander_create(NULL, &test_error);
    for (int trial = 0; trial < trial_count(150); trial++) {
        uint64_t seed = trial + 1;
        int width = 4 << trial % 3;
        int64_t size = 1 + random_below(&seed, 1 << (5 + random_below(&seed, 15)));
        bool is_ours = trial % 2;
        fill_values(&seed, size, width);
        int64_t length =
            is_ours
                ? zstd_values_compress(values, plain, size, width, trial % 5 ? width : 1, packed)
                : pack(CODEC_ZSTD, levels[trial / 2 % 4], (codec_part){plain, size}, 0);

        assert_true(expands(expander, length, size));
        assert_false(expands(expander, length, size + 1));
        assert_false(expands(expander, length - 1, size));
        for (int i = 0; i < 8; i++) {
            int64_t at = random_below(&seed, i % 2 ? length : min_int64(length, 200));
            uint8_t change = (uint8_t)(1 << random_below(&seed, 8));
            packed[at] ^= change;
            expands(expander, length, size);
            packed[at] ^= change;
        }
    }
    memory_free(expander);
    memory_free(values);
}

/* The format wants six literals or more for four streams. */
TEST(too_few_literals_for_four_streams_are_refused)
{
    if (!expansion())
        skip();
    zstd_expander *expander = zstd_expander_create(NULL, &test_error);
    for (uint8_t count = 4; count <= 8; count += 4) {
        uint8_t stream = (uint8_t)(1 << count / 4);
        const uint8_t headers[] = {0x28, 0xB5, 0x2F, 0xFD, 0, 0, 16 << 3 | 5, 0, 0};
        const uint8_t literals[] = {(uint8_t)(count << 4 | 6), 0, 12 >> 2, 0x80, 0x10};
        const uint8_t streams[] = {1, 0, 1, 0, 1, 0, stream, stream, stream, stream, 0};
        uint8_t *end = mempcpy(packed, headers, sizeof headers);
        end = mempcpy(mempcpy(end, literals, sizeof literals), streams, sizeof streams);
        assert_int_equal(expands(expander, end - packed, count), count == 8);
    }
    memory_free(expander);
}

/* One short block sets the offset, so the next has about `count` sequences. Their literals are the
 * low byte of each value: even with a `rarity` of 0, skewed with 1, and of two symbols with 64. */
static void assert_sequences_unpack(zstd_values *values, int64_t count, int rarity)
{
    uint64_t seed = count;
    memset(plain, 0, 4 * (count + 2));
    for (int64_t i = 0; i < count + 2; i++) {
        uint64_t word = random_next(&seed) | 1;
        int symbol = rarity ? __builtin_clzll(word) / rarity : (int)(word >> 57);
        plain[4 * i] = (uint8_t)(i % 2 + 2 * (int64_t)symbol);
    }
    for (int distance = 1; distance <= 4; distance += 3) {
        int64_t size = 4 * (count + 2);
        assert_unpacks(CODEC_ZSTD, zstd_values_compress(values, plain, size, 4, distance, packed),
                       size);
    }
}

TEST(counts_at_the_edges_of_their_headers_are_read_back)
{
    static const int64_t edges[] = {4, 32, 64, 128, 256, 1024, 0x7F00, 0x8000};
    zstd_values *values = zstd_values_create(NULL, &test_error);
    for (int64_t i = 0; i < COUNT_OF(edges); i++) {
        for (int64_t count = edges[i] - 3; count <= edges[i] + 1; count++) {
            assert_sequences_unpack(values, count, 0);
            assert_sequences_unpack(values, count, 1);
            assert_sequences_unpack(values, count, 64);
        }
    }
    memory_free(values);
}

/* The size with the width given, over that without. */
static double gain_for(int64_t distinct, int bit_count)
{
    enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(uint64_t) };
    uint64_t seed = 1;
    for (int64_t i = 0; i < COUNT; i++) {
        uint64_t choice = 1 + random_below(&seed, distinct);
        memcpy(plain + i * 8, &(uint64_t){random_next(&choice) >> (64 - bit_count)}, 8);
    }
    int64_t searched = pack(CODEC_ZSTD, 0, (codec_part){plain, SIZE}, 0);
    int64_t size = pack(CODEC_ZSTD, 0, (codec_part){plain, SIZE, 8}, 0);
    assert_unpacks(CODEC_ZSTD, size, SIZE);
    return (double)size / (double)searched;
}

TEST(a_width_shrinks_small_numbers_and_leaves_repeats_to_the_search)
{
    assert_true(gain_for(INT32_MAX, 4) < 0.9);
    assert_true(gain_for(INT32_MAX, 20) < 0.9);
    assert_true(gain_for(10, 64) == 1);
    assert_true(gain_for(5000, 64) == 1);
}

TEST(parts_join_into_one_buffer)
{
    enum { FIRST = 4 << 20 };
    uint64_t seed = 1;
    fill_values(&seed, MOST_BYTES, 8);
    for (codec kind = CODEC_LZ4; kind <= CODEC_ZSTD; kind++) {
        int64_t size = pack(kind, 0, (codec_part){plain, FIRST, 8, false, true}, 0);
        size = pack(kind, 0, (codec_part){plain + FIRST, MOST_BYTES - FIRST, 8, true, false}, size);
        assert_unpacks(kind, size, MOST_BYTES);
    }
}

static nock_status go_there_and_back(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const codec_part *part = state;
    codec_cache *own;
    int64_t size;
    CHECK(codec_cache_create(ctx, &own, err));
    TRY(codec_compress_part(own, CODEC_ZSTD, 0, part, packed, &size, err));
    TRY(codec_decompress(own, CODEC_ZSTD, packed, size, unpacked, part->size, false, err));
    assert_true(memcmp(unpacked, plain, part->size) == 0);
done:
    codec_cache_free(own);
    return status;
}

TEST(working_memory_may_be_refused)
{
    uint64_t seed = 3;
    codec_part part = {plain, 1 << 16, 8};
    fill_values(&seed, part.size, 8);
    assert_true(sweep_allocations(go_there_and_back, &part) >= 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libzstd_reads_frames_of_values),
        cmocka_unit_test(every_simd_level_writes_the_same_frame),
        cmocka_unit_test(the_expander_agrees_with_libzstd_on_sound_and_damaged_frames),
        cmocka_unit_test(too_few_literals_for_four_streams_are_refused),
        cmocka_unit_test(counts_at_the_edges_of_their_headers_are_read_back),
        cmocka_unit_test(a_width_shrinks_small_numbers_and_leaves_repeats_to_the_search),
        cmocka_unit_test(parts_join_into_one_buffer),
        cmocka_unit_test(working_memory_may_be_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
