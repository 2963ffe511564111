/* Zstandard frames of values that all have one width. Neighbouring values mostly differ in their
 * low bytes alone, so one comparison with the bytes before finds the matches, and nothing is
 * searched.
 */
#ifndef NOCK_IO_ZSTD_VALUES_H
#define NOCK_IO_ZSTD_VALUES_H

#include <nock/context.h>

/* One thread's working memory. Free it with memory_free. */
typedef struct zstd_values zstd_values;

zstd_values *zstd_values_create(nock_context *ctx, nock_error *err);

/* Where the matches of these values lie: a value back, or a byte. `width` is 4, 8, 16 or 32, and
 * the size is at most 128 KiB. */
int zstd_values_distance(zstd_values *self, const uint8_t *bytes, int64_t size, int width);

/* Writes a frame of less than 4 GiB, and returns its size, which is within ZSTD_compressBound. The
 * last value ends with the bytes. */
int64_t zstd_values_compress(zstd_values *self, const uint8_t *bytes, int64_t size, int width,
                             int distance, uint8_t *out);

/* Whether stretches of `length` bytes come back often enough that a search would find them. */
bool zstd_values_recur(const uint8_t *bytes, int64_t size, int width, int64_t length);

#endif
