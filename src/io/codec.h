/* Compressing and decompressing whole buffers. */
#ifndef NOCK_IO_CODEC_H
#define NOCK_IO_CODEC_H

#include <nock/buffer.h>

typedef enum codec {
    CODEC_NONE,
    CODEC_LZ4, /* the frame format */
    CODEC_ZSTD,
    CODEC_SNAPPY,
    CODEC_GZIP,
    CODEC_BROTLI,
    CODEC_LZ4_RAW,    /* one block */
    CODEC_LZ4_HADOOP, /* blocks after their sizes; also reads one plain block, or a frame */
} codec;

/* By codec, ending with NULL. */
extern const char *const codec_names[];

/* The compression libraries' own working memory, kept from one call to the next. Any number of
 * threads may use one cache. */
typedef struct codec_cache codec_cache;

NOCK_MUST_CHECK nock_status codec_cache_create(nock_context *ctx, codec_cache **out,
                                               nock_error *err);
void codec_cache_free(codec_cache *cache);

/* Fails if this build lacks the codec, or the codec lacks the level. Level 0 is a fast default. The
 * functions below take only a codec that passed, and never CODEC_NONE. */
NOCK_MUST_CHECK nock_status codec_check(codec kind, int64_t level, nock_error *err);

/* The room that codec_compress needs for `size` bytes. */
int64_t codec_compressed_bound(codec kind, int64_t size);

NOCK_MUST_CHECK nock_status codec_compress(codec_cache *cache, codec kind, int level,
                                           const uint8_t *bytes, int64_t size, uint8_t *out,
                                           int64_t *out_size, nock_error *err);

/* Some of a buffer, and what is known of it. */
typedef struct codec_part {
    const uint8_t *bytes;
    int64_t size;
    int64_t width; /* of each value, or 0; other bytes may come before the first */
    /* With CODEC_LZ4 and CODEC_ZSTD, parts of 4 MiB or more can be compressed apart and joined. */
    bool follows;
    bool is_followed;
} codec_part;

NOCK_MUST_CHECK nock_status codec_compress_part(codec_cache *cache, codec kind, int level,
                                                const codec_part *part, uint8_t *out,
                                                int64_t *out_size, nock_error *err);

/* The most that these compressed bytes can expand to, judged without decompressing them. */
int64_t codec_expanded_bound(codec kind, const uint8_t *bytes, int64_t size);

/* Fills `out`. The data must expand to exactly `out_size` bytes, unless `is_prefix`, which only
 * CODEC_LZ4 and CODEC_ZSTD honour. */
NOCK_MUST_CHECK nock_status codec_decompress(codec_cache *cache, codec kind, const uint8_t *bytes,
                                             int64_t size, uint8_t *out, int64_t out_size,
                                             bool is_prefix, nock_error *err);

#endif
