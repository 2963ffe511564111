/* The LZ4 frame format. */
#include "io/codec_table.h"

#ifdef NOCK_WITH_LZ4

#include <lz4frame.h>
#include <lz4hc.h>
#include <string.h>

#include "base/error.h"

#define END_MARK_BYTES 4

/* As Arrow C++ writes them. Blocks that stand alone come out up to 3% larger. */
static LZ4F_preferences_t preferences_for(int level)
{
    return (LZ4F_preferences_t){
        .frameInfo = {.blockSizeID = LZ4F_max64KB, .blockMode = LZ4F_blockLinked},
        .compressionLevel = level,
    };
}

static int64_t compressed_bound(int64_t size)
{
    LZ4F_preferences_t preferences = preferences_for(0);
    return (int64_t)LZ4F_compressFrameBound(size, &preferences);
}

static nock_status compress(codec_state *state, int level, const uint8_t *bytes, int64_t size,
                            uint8_t *out, int64_t *out_size, nock_error *err)
{
    LZ4F_preferences_t preferences = preferences_for(level);
    (void)state;
    size_t result = LZ4F_compressFrame(out, *out_size, bytes, size, &preferences);
    if (LZ4F_isError(result))
        return ERROR(NOCK_ERROR_MEMORY, "lz4 cannot compress: %s", LZ4F_getErrorName(result));
    *out_size = (int64_t)result;
    return NOCK_OK;
}

/* Parts make one frame, since that is all that IPC allows. */
static nock_status compress_part(codec_state *state, int level, const codec_part *part,
                                 uint8_t *out, int64_t *out_size, nock_error *err)
{
    CHECK(compress(state, level, part->bytes, part->size, out, out_size, err));
    *out_size -= part->is_followed ? END_MARK_BYTES : 0;
    if (part->follows) {
        *out_size -= LZ4F_HEADER_SIZE_MIN;
        memmove(out, out + LZ4F_HEADER_SIZE_MIN, *out_size);
    }
    return NOCK_OK;
}

static nock_status decompress(codec_state *state, const uint8_t *bytes, int64_t size, uint8_t *out,
                              int64_t *out_size, bool is_prefix, nock_error *err)
{
    LZ4F_dctx *context = state->decompressor;
    if (!context && LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return ERROR(NOCK_ERROR_MEMORY, "out of memory for an lz4 context");
    state->decompressor = context;

    size_t written = *out_size;
    size_t consumed = size;
    size_t wanted = LZ4F_decompress(context, out, &written, bytes, &consumed,
                                    &(LZ4F_decompressOptions_t){.stableDst = 1});
    bool is_full = (int64_t)written == *out_size;
    *out_size = (int64_t)written;
    if (wanted == 0)
        return NOCK_OK;

    /* In some versions a reset keeps the size that an unfinished frame declared. */
    LZ4F_freeDecompressionContext(context);
    state->decompressor = NULL;
    if (LZ4F_isError(wanted))
        return ERROR(NOCK_ERROR_INVALID, "damaged lz4 data: %s", LZ4F_getErrorName(wanted));
    if (is_full && is_prefix)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_INVALID, "the lz4 frame is cut short, or longer than declared");
}

static void clear(codec_state *state)
{
    LZ4F_freeDecompressionContext(state->decompressor);
}

const codec_table lz4_codec = {
    .lowest_level = 0,
    .highest_level = LZ4HC_CLEVEL_MAX,
    .compressed_bound = compressed_bound,
    .compress = compress,
    .compress_part = compress_part,
    .highest_ratio = LZ4_HIGHEST_RATIO,
    .decompress = decompress,
    .clear = clear,
};

#else

const codec_table lz4_codec = {0};

#endif
