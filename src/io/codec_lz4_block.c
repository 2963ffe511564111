/* LZ4 blocks: one alone, or several in Hadoop's framing. */
#include "io/codec_table.h"

#ifdef NOCK_WITH_LZ4

#include <lz4.h>
#include <lz4hc.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"

#define FRAME_MAGIC "\x04\x22\x4d\x18"

/* Hadoop's sizes are big-endian. */
#define SIZE_BYTES INT64_C(4)

static int64_t block_bound(int64_t size)
{
    return size > LZ4_MAX_INPUT_SIZE ? size : LZ4_compressBound((int)size);
}

static nock_status block_compress(codec_state *state, int level, const uint8_t *bytes, int64_t size,
                                  uint8_t *out, int64_t *out_size, nock_error *err)
{
    const char *from = (const char *)bytes;
    (void)state;
    if (size > LZ4_MAX_INPUT_SIZE)
        return ERROR(NOCK_ERROR_LIMIT, "lz4 cannot compress %" PRId64 " bytes at once", size);
    *out_size = level < LZ4HC_CLEVEL_MIN
                    ? LZ4_compress_default(from, (char *)out, (int)size, (int)*out_size)
                    : LZ4_compress_HC(from, (char *)out, (int)size, (int)*out_size, level);
    return *out_size > 0 ? NOCK_OK : ERROR(NOCK_ERROR_MEMORY, "lz4 cannot compress");
}

/* The bytes written, or a negative number. */
static int64_t block_expand(const uint8_t *bytes, int64_t size, uint8_t *out, int64_t room)
{
    if (size > INT32_MAX)
        return -1;
    return LZ4_decompress_safe((const char *)bytes, (char *)out, (int)size,
                               (int)min_int64(room, INT32_MAX));
}

static nock_status block_decompress(codec_state *state, const uint8_t *bytes, int64_t size,
                                    uint8_t *out, int64_t *out_size, bool is_prefix,
                                    nock_error *err)
{
    (void)state;
    (void)is_prefix;
    *out_size = block_expand(bytes, size, out, *out_size);
    if (*out_size < 0)
        return ERROR(NOCK_ERROR_INVALID, "the lz4 data is damaged, or longer than declared");
    return NOCK_OK;
}

static int64_t hadoop_bound(int64_t size)
{
    return block_bound(size) + 2 * SIZE_BYTES;
}

static nock_status hadoop_compress(codec_state *state, int level, const uint8_t *bytes,
                                   int64_t size, uint8_t *out, int64_t *out_size, nock_error *err)
{
    *out_size -= 2 * SIZE_BYTES;
    CHECK(block_compress(state, level, bytes, size, out + 2 * SIZE_BYTES, out_size, err));
    uint32_t sizes[] = {__builtin_bswap32((uint32_t)size), __builtin_bswap32((uint32_t)*out_size)};
    memcpy(out, sizes, sizeof sizes);
    *out_size += 2 * SIZE_BYTES;
    return NOCK_OK;
}

/* The next size, or INT64_MAX if the data ends first. */
static int64_t take_size(const uint8_t **at, const uint8_t *end)
{
    uint32_t size;
    if (end - *at < SIZE_BYTES)
        return INT64_MAX;
    memcpy(&size, *at, sizeof size);
    *at += SIZE_BYTES;
    return __builtin_bswap32(size);
}

/* Whether the data is in Hadoop's framing and fills `out`. Each piece gives its expanded size, then
 * one or more blocks after their own sizes. */
static bool hadoop_expand(const uint8_t *at, const uint8_t *end, uint8_t *out, int64_t room)
{
    while (at < end) {
        int64_t wanted = take_size(&at, end);
        if (wanted > room)
            return false;
        room -= wanted;
        while (wanted > 0 || (room == 0 && at < end)) {
            int64_t size = take_size(&at, end);
            int64_t written = size <= end - at ? block_expand(at, size, out, wanted) : -1;
            if (written < 0)
                return false;
            at += size;
            out += written;
            wanted -= written;
        }
    }
    return room == 0;
}

/* Writers have put all three forms under Parquet's one LZ4 codec. */
static nock_status hadoop_decompress(codec_state *state, const uint8_t *bytes, int64_t size,
                                     uint8_t *out, int64_t *out_size, bool is_prefix,
                                     nock_error *err)
{
    if (hadoop_expand(bytes, bytes + size, out, *out_size))
        return NOCK_OK;
    /* No block starts so: it would copy before it had any bytes to copy. */
    if (size >= SIZE_BYTES && memcmp(bytes, FRAME_MAGIC, SIZE_BYTES) == 0)
        return lz4_codec.decompress(state, bytes, size, out, out_size, false, err);
    return block_decompress(state, bytes, size, out, out_size, is_prefix, err);
}

static void hadoop_clear(codec_state *state)
{
    lz4_codec.clear(state);
}

const codec_table lz4_raw_codec = {
    .highest_level = LZ4HC_CLEVEL_MAX,
    .compressed_bound = block_bound,
    .compress = block_compress,
    .highest_ratio = LZ4_HIGHEST_RATIO,
    .decompress = block_decompress,
};

const codec_table lz4_hadoop_codec = {
    .highest_level = LZ4HC_CLEVEL_MAX,
    .compressed_bound = hadoop_bound,
    .compress = hadoop_compress,
    .highest_ratio = LZ4_HIGHEST_RATIO,
    .decompress = hadoop_decompress,
    .clear = hadoop_clear,
};

#else

const codec_table lz4_raw_codec = {0};
const codec_table lz4_hadoop_codec = {0};

#endif
