/* Our Snappy decoder, which must agree with libsnappy's. */
#include <snappy-c.h>
#include <stdlib.h>

#include "fuzz/harness.h"
#include "io/codec.h"

static void run_snappy(fuzz_run *run)
{
    int64_t size = codec_expanded_bound(CODEC_SNAPPY, run->bytes, run->size);
    size_t expected_size = size;
    uint8_t *found = malloc(size);
    char *expected = malloc(size);
    codec_cache *cache;

    OK(codec_cache_create(run->ctx, &cache, &test_error));
    if (succeeds(codec_decompress(cache, CODEC_SNAPPY, run->bytes, run->size, found, size, false,
                                  &test_error))) {
        REQUIRE(snappy_uncompress((char *)run->bytes, run->size, expected, &expected_size) ==
                SNAPPY_OK);
        REQUIRE(memcmp(found, expected, size) == 0);
    } else {
        REQUIRE(snappy_validate_compressed_buffer((char *)run->bytes, run->size) != SNAPPY_OK);
    }
    codec_cache_free(cache);
    free(found);
    free(expected);
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    nock_buffer *bytes = ipc_bytes(table, AS_STREAM);
    size_t size = snappy_max_compressed_length(nock_buffer_size(bytes));
    char *packed = malloc(size);
    (void)seed;

    REQUIRE(snappy_compress((const char *)nock_buffer_data(bytes), nock_buffer_size(bytes), packed,
                            &size) == SNAPPY_OK);
    add_seed(0, packed, (int64_t)size);
    free(packed);
}

static void write_seeds(void)
{
    for_seed_tables(catalogue_count(), add_table);
}

const fuzz_target this_target = {run_snappy, write_seeds, .has_offsets = true};
