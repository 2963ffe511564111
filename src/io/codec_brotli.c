/* Brotli. */
#include "io/codec_table.h"

#ifdef NOCK_WITH_BROTLI

#include <brotli/decode.h>
#include <brotli/encode.h>

#include "base/error.h"

#define DEFAULT_LEVEL 8

/* A meta-block holds at most 16 MiB, and its header takes more than 4 bytes. */
#define HIGHEST_RATIO (1 << 22)

static int64_t compressed_bound(int64_t size)
{
    return (int64_t)BrotliEncoderMaxCompressedSize(size);
}

static nock_status compress(codec_state *state, int level, const uint8_t *bytes, int64_t size,
                            uint8_t *out, int64_t *out_size, nock_error *err)
{
    size_t written = *out_size;
    (void)state;
    if (!BrotliEncoderCompress(level ? level : DEFAULT_LEVEL, BROTLI_DEFAULT_WINDOW,
                               BROTLI_MODE_GENERIC, size, bytes, &written, out))
        return ERROR(NOCK_ERROR_MEMORY, "brotli cannot compress");
    *out_size = (int64_t)written;
    return NOCK_OK;
}

static nock_status decompress(codec_state *state, const uint8_t *bytes, int64_t size, uint8_t *out,
                              int64_t *out_size, bool is_prefix, nock_error *err)
{
    size_t written = *out_size;
    (void)state;
    (void)is_prefix;
    if (BrotliDecoderDecompress(size, bytes, &written, out) != BROTLI_DECODER_RESULT_SUCCESS)
        return ERROR(NOCK_ERROR_INVALID, "the brotli data is damaged, or longer than declared");
    *out_size = (int64_t)written;
    return NOCK_OK;
}

const codec_table brotli_codec = {
    .highest_level = BROTLI_MAX_QUALITY,
    .compressed_bound = compressed_bound,
    .compress = compress,
    .highest_ratio = HIGHEST_RATIO,
    .decompress = decompress,
};

#else

const codec_table brotli_codec = {0};

#endif
