/* Zstandard. */
#include "io/codec_table.h"

#ifdef NOCK_WITH_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "io/zstd/expand.h"
#include "io/zstd/values.h"
#include "simd/expansion.h"

#define DEFAULT_LEVEL 1

/* The densest block is a 3-byte header and one byte to repeat. */
#define HIGHEST_RATIO (ZSTD_BLOCKSIZE_MAX / 4)

/* Fewer bytes do not repay the larger tables of our own expander. */
#define FEWEST_TO_TRY 4096

#define SAMPLE_BYTES (INT64_C(8) << 10)
#define SAMPLE_SPACING (INT64_C(1) << 20)

/* What our longer headers add to a sample, and is lost in a whole buffer. */
#define HEADER_ALLOWANCE 24

/* About what libzstd spends on a match from afar, and the fewest bytes that it searches for. */
#define MATCH_BITS 24
#define SEARCHED_BYTES 6

/* Values that need a longer stretch already cost next to nothing. */
#define LONGEST_STRETCH 256

static int64_t compressed_bound(int64_t size)
{
    return (int64_t)ZSTD_compressBound(size);
}

static nock_status compress(codec_state *state, int level, const uint8_t *bytes, int64_t size,
                            uint8_t *out, int64_t *out_size, nock_error *err)
{
    if (!state->compressor)
        state->compressor = ZSTD_createCCtx();
    if (!state->compressor)
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for a zstd context");

    size_t result = ZSTD_compressCCtx(state->compressor, out, *out_size, bytes, size,
                                      level ? level : DEFAULT_LEVEL);
    if (ZSTD_isError(result))
        return ERROR(NOCK_ERROR_MEMORY, "zstd cannot compress: %s", ZSTD_getErrorName(result));
    *out_size = (int64_t)result;
    return NOCK_OK;
}

/* Tries both ways on a few samples. Sets `*distance` to 0 if libzstd's search makes less. */
static nock_status try_as_values(codec_state *state, const codec_part *part, uint8_t *out,
                                 int64_t room, int *distance, nock_error *err)
{
    int width = (int)part->width;
    int64_t sample = part->size < 32 * SAMPLE_BYTES ? SAMPLE_BYTES / 2 : SAMPLE_BYTES;
    int64_t count = divide_up(part->size, SAMPLE_SPACING);
    const uint8_t *first = part->bytes + part->size % width;
    int64_t ours = 0;
    int64_t theirs = 0;

    for (int64_t i = 0; i < count; i++) {
        const uint8_t *bytes = first + size_align((2 * i + 1) * part->size / (2 * count), width);
        int64_t size = room;
        if (i == 0)
            *distance = zstd_values_distance(state->value_compressor, bytes, sample, width);
        ours += zstd_values_compress(state->value_compressor, bytes, sample, width, *distance, out);
        CHECK(compress(state, DEFAULT_LEVEL, bytes, sample, out, &size, err));
        theirs += size;
    }

    /* Samples do not show what repeats from afar: one costly value, or a series of cheap ones. */
    int64_t values = count * sample / width;
    int64_t stretch = 8 * ours > MATCH_BITS * values
                          ? SEARCHED_BYTES
                          : divide_up(3 * MATCH_BITS * values, max_int64(8 * ours, 1)) * width;
    if (ours > theirs + theirs / 128 + count * HEADER_ALLOWANCE ||
        (stretch <= LONGEST_STRETCH &&
         zstd_values_recur(first, part->size - width, width, stretch)))
        *distance = 0;
    return NOCK_OK;
}

static nock_status compress_part(codec_state *state, int level, const codec_part *part,
                                 uint8_t *out, int64_t *out_size, nock_error *err)
{
    int64_t width = part->width;
    int distance = 0;
    if ((level == 0 || level == DEFAULT_LEVEL) && part->size >= 4 * SAMPLE_BYTES &&
        part->size <= INT32_MAX && (width == 4 || width == 8 || width == 16 || width == 32)) {
        if (!state->value_compressor)
            state->value_compressor = zstd_values_create(state->ctx, err);
        if (!state->value_compressor)
            return NOCK_ERROR_MEMORY;
        CHECK(try_as_values(state, part, out, *out_size, &distance, err));
    }
    if (distance == 0)
        return compress(state, level, part->bytes, part->size, out, out_size, err);
    *out_size = zstd_values_compress(state->value_compressor, part->bytes, part->size, (int)width,
                                     distance, out);
    return NOCK_OK;
}

static int64_t expanded_bound(const uint8_t *bytes, int64_t size)
{
    int64_t bound = 0;
    while (size > 0) {
        size_t frame_size = ZSTD_findFrameCompressedSize(bytes, size);
        if (ZSTD_isError(frame_size))
            break;
        /* The values for "unknown" and "error" are above every other. */
        unsigned long long declared = ZSTD_getFrameContentSize(bytes, size);
        int64_t most = size_multiply((int64_t)frame_size, HIGHEST_RATIO);
        bound = size_add(bound, declared < (unsigned long long)most ? (int64_t)declared : most);
        bytes += frame_size;
        size -= (int64_t)frame_size;
    }
    return bound;
}

static bool measure_frame(const uint8_t *bytes, int64_t size, int64_t *length, int64_t *expanded)
{
    size_t frame_size = ZSTD_findFrameCompressedSize(bytes, size);
    unsigned long long declared = ZSTD_getFrameContentSize(bytes, size);
    *length = (int64_t)frame_size;
    *expanded = (int64_t)declared;
    return !ZSTD_isError(frame_size) && declared <= INT64_MAX;
}

/* Returns the bytes written, or an error code. */
static size_t decompress_prefix(ZSTD_DCtx *context, ZSTD_inBuffer in, ZSTD_outBuffer out)
{
    size_t result = ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
    while (!ZSTD_isError(result) && in.pos < in.size && out.pos < out.size)
        result = ZSTD_decompressStream(context, &out, &in);
    return ZSTD_isError(result) ? result : out.pos;
}

static nock_status decompress(codec_state *state, const uint8_t *bytes, int64_t size, uint8_t *out,
                              int64_t *out_size, bool is_prefix, nock_error *err)
{
    if (!is_prefix && *out_size >= FEWEST_TO_TRY && expansion()) {
        if (!state->expander)
            state->expander = zstd_expander_create(state->ctx, err);
        if (!state->expander)
            return NOCK_ERROR_MEMORY;
        if (zstd_expander_gains(state->expander, bytes, size) &&
            zstd_expand(state->expander, bytes, size, out, *out_size))
            return NOCK_OK;
    }
    if (!state->decompressor)
        state->decompressor = ZSTD_createDCtx();
    if (!state->decompressor)
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for a zstd context");

    size_t result = is_prefix
                        ? decompress_prefix(state->decompressor, (ZSTD_inBuffer){bytes, size, 0},
                                            (ZSTD_outBuffer){out, *out_size, 0})
                        : ZSTD_decompressDCtx(state->decompressor, out, *out_size, bytes, size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for a zstd window");
    if (ZSTD_isError(result))
        return ERROR(NOCK_ERROR_INVALID, "damaged zstd data: %s", ZSTD_getErrorName(result));
    *out_size = (int64_t)result;
    return NOCK_OK;
}

static void clear(codec_state *state)
{
    memory_free(state->value_compressor);
    memory_free(state->expander);
    ZSTD_freeCCtx(state->compressor);
    ZSTD_freeDCtx(state->decompressor);
}

const codec_table zstd_codec = {
    .lowest_level = -ZSTD_BLOCKSIZE_MAX,
    .highest_level = 22,
    .compressed_bound = compressed_bound,
    .compress = compress,
    .compress_part = compress_part,
    .expanded_bound = expanded_bound,
    .decompress = decompress,
    .measure_frame = measure_frame,
    .clear = clear,
};

#else

const codec_table zstd_codec = {0};

#endif
