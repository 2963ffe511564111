/* The gzip format: one member when writing, any number when reading. */
#include "io/codec_table.h"

#ifdef NOCK_WITH_ZLIB

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

#define DEFAULT_LEVEL 6
#define MEMORY_LEVEL 8

/* Added to the window's bits: write gzip's wrapper; read either gzip's or zlib's. */
#define GZIP_WRAPPER 16
#define ANY_WRAPPER 32

/* gzip's header and trailer, less zlib's. */
#define WRAPPER_BYTES 12

/* The densest match copies 258 bytes and takes 2 bits. */
#define HIGHEST_RATIO 1032

static int64_t compressed_bound(int64_t size)
{
    return (int64_t)compressBound(size) + WRAPPER_BYTES;
}

static nock_status compress_member(codec_state *state, int level, const uint8_t *bytes,
                                   int64_t size, uint8_t *out, int64_t *out_size, nock_error *err)
{
    (void)state;
    if (*out_size > UINT32_MAX)
        return ERROR(NOCK_ERROR_LIMIT, "gzip cannot compress %" PRId64 " bytes at once", size);

    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size, .avail_out = (uInt)*out_size};
    stream.next_out = out;
    int result = deflateInit2(&stream, level ? level : DEFAULT_LEVEL, Z_DEFLATED,
                              MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (result == Z_OK)
        result = deflate(&stream, Z_FINISH);
    *out_size -= stream.avail_out;
    deflateEnd(&stream);
    if (result != Z_STREAM_END)
        return ERROR(NOCK_ERROR_MEMORY, "gzip cannot compress: %s", zError(result));
    return NOCK_OK;
}

static nock_status decompress(codec_state *state, const uint8_t *bytes, int64_t size, uint8_t *out,
                              int64_t *out_size, bool is_prefix, nock_error *err)
{
    uint8_t nowhere;
    (void)state;
    (void)is_prefix;
    if (size > UINT32_MAX || *out_size > UINT32_MAX)
        return ERROR(NOCK_ERROR_LIMIT, "gzip cannot expand 4 GiB or more at once");

    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size, .avail_out = (uInt)*out_size};
    stream.next_out = out ? out : &nowhere;
    int result = inflateInit2(&stream, MAX_WBITS + ANY_WRAPPER);
    while (result == Z_OK) {
        result = inflate(&stream, Z_FINISH);
        if (result == Z_STREAM_END && stream.avail_in > 0)
            result = inflateReset(&stream);
    }
    const char *reason = stream.msg ? stream.msg : zError(result);
    *out_size -= stream.avail_out;
    inflateEnd(&stream);

    if (result == Z_STREAM_END)
        return NOCK_OK;
    if (result == Z_MEM_ERROR)
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for a gzip window");
    if (result == Z_BUF_ERROR)
        return ERROR(NOCK_ERROR_INVALID, "the gzip data is cut short, or longer than declared");
    return ERROR(NOCK_ERROR_INVALID, "damaged gzip data: %s", reason);
}

const codec_table gzip_codec = {
    .highest_level = Z_BEST_COMPRESSION,
    .compressed_bound = compressed_bound,
    .compress = compress_member,
    .highest_ratio = HIGHEST_RATIO,
    .decompress = decompress,
};

#else

const codec_table gzip_codec = {0};

#endif
