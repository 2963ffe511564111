/* What each compression library gives to codec.c. A library that is switched off leaves it zeroed.
 */
#ifndef NOCK_IO_CODEC_TABLE_H
#define NOCK_IO_CODEC_TABLE_H

#include "io/codec.h"

/* Each further byte of an LZ4 match's length stands for at most this many bytes. */
#define LZ4_HIGHEST_RATIO 255

/* One thread's contexts of one library, each made on first use. */
typedef struct codec_state {
    void *compressor;
    void *decompressor;
    nock_context *ctx;
    void *value_compressor;
    void *expander;
} codec_state;

typedef struct codec_table {
    int lowest_level;
    int highest_level;
    int64_t (*compressed_bound)(int64_t size);
    /* `*out_size` is the room on entry. */
    nock_status (*compress)(codec_state *state, int level, const uint8_t *bytes, int64_t size,
                            uint8_t *out, int64_t *out_size, nock_error *err);
    /* In place of `compress`, for a codec that makes use of what a part says. */
    nock_status (*compress_part)(codec_state *state, int level, const codec_part *part,
                                 uint8_t *out, int64_t *out_size, nock_error *err);
    int64_t highest_ratio;
    /* In place of `highest_ratio`, for a codec whose data declares its size. */
    int64_t (*expanded_bound)(const uint8_t *bytes, int64_t size);
    /* `*out_size` is the room on entry. Data that needs more is an error unless `is_prefix`. */
    nock_status (*decompress)(codec_state *state, const uint8_t *bytes, int64_t size, uint8_t *out,
                              int64_t *out_size, bool is_prefix, nock_error *err);
    /* The sizes of the first of several frames that expand apart, if it declares them. Optional. */
    bool (*measure_frame)(const uint8_t *bytes, int64_t size, int64_t *length, int64_t *expanded);
    void (*clear)(codec_state *state);
} codec_table;

extern const codec_table lz4_codec;
extern const codec_table lz4_raw_codec;
extern const codec_table lz4_hadoop_codec;
extern const codec_table zstd_codec;
extern const codec_table snappy_codec;
extern const codec_table gzip_codec;
extern const codec_table brotli_codec;

#endif
