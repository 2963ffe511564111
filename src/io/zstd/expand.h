/* A first try at expanding the Zstandard frames that columns of numbers make: mostly literals, or
 * short matches at few offsets. */
#ifndef NOCK_IO_ZSTD_EXPAND_H
#define NOCK_IO_ZSTD_EXPAND_H

#include <nock/context.h>

/* One thread's working memory. Free it with memory_free. */
typedef struct zstd_expander zstd_expander;

zstd_expander *zstd_expander_create(nock_context *ctx, nock_error *err);

/* Whether, by their headers, zstd_expand would be quicker than libzstd on these frames. */
bool zstd_expander_gains(zstd_expander *self, const uint8_t *bytes, int64_t size);

/* Whether the frames fill just `out`. As in libzstd, an offset may pass the window. It also gives
 * false for a checksum, a dictionary or a skippable frame, and at a SIMD level without the loops.
 * libzstd then has the last word. */
bool zstd_expand(zstd_expander *self, const uint8_t *bytes, int64_t size, uint8_t *out,
                 int64_t out_size);

#endif
