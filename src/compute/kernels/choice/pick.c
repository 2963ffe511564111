/* Picking booleans, fixed-width values and strings. Sources are laid over each other from the last
 * to the first, so that the first to claim a row has the last word. */
#include "compute/kernels/choice/pick.h"

#include "base/pool.h"
#include "compute/bytes_writer.h"
#include "compute/kernels/logic/operand.h"

/* Strings up to this size are copied by one load and one store of just this size. */
#define SHORT_COPY 32

static void blend_bits(const uint8_t *mask, bits chosen, int64_t count, uint8_t *out)
{
    int64_t whole = chosen.offset % 8 == 0 ? count / 64 * 64 : 0;
    const uint8_t *source = chosen.data ? chosen.data + chosen.offset / 8 : mask;
    for (int64_t i = 0; i < whole / 8; i++)
        out[i] ^= (out[i] ^ source[i]) & mask[i];
    for (int64_t row = whole; row < count; row += 64) {
        uint64_t picks = bits_load((bits){mask, 0}, row, count - row);
        uint64_t others = bits_load((bits){out, 0}, row, count - row);
        uint64_t word = (bits_load(chosen, row, count - row) & picks) | (others & ~picks);
        bits_store(out, row, count - row, word);
    }
}

static void blend_values(const uint8_t *mask, int64_t width, blend_source chosen,
                         blend_source other, int64_t count, uint8_t *out)
{
    if (width <= 16 && __builtin_popcountll(width) == 1) {
        simd()->blend[__builtin_ctzll(width)]((bits){mask, 0}, chosen, other, count, out);
        return;
    }
    for (int64_t row = 0; width > 0 && row < count; row++) {
        blend_source from = bits_get((bits){mask, 0}, row) ? chosen : other;
        memmove(out + row * width,
                (const uint8_t *)from.values + (from.is_scalar ? 0 : row * width), width);
    }
}

static blend_source source_of(const kernel_run *run, int64_t operand)
{
    return (blend_source){run->operands[operand].values, run->is_scalar[operand]};
}

static nock_status pick_fixed(const kernel_run *run, nock_error *err)
{
    const picker *rule = picker_of(run->binding);
    const nock_type *type = run->binding->type;
    int64_t last = run->binding->arity - 1;
    uint8_t claimed[TASK_ROWS / 8];
    if (rule->check)
        CHECK(rule->check(run, err));

    /* A row that no source claims keeps the last one's value, under a null. */
    bool streams =
        run->streams && last == rule->first_source + 1 && (type->width == 4 || type->width == 8);
    blend_source below = source_of(run, last);
    memset(run->validity, 0, bits_byte_count(run->length));
    if (type->layout == NOCK_LAYOUT_BITS)
        memset(run->values, 0, bits_byte_count(run->length));
    for (int64_t operand = last; operand >= rule->first_source; operand--) {
        CHECK(rule->claim(run, operand, claimed, err));
        blend_bits(claimed, operand_validity(run, operand), run->length, run->validity);
        if (type->layout == NOCK_LAYOUT_BITS) {
            blend_bits(claimed, operand_bits(run, operand), run->length, run->values);
        } else if (streams && operand < last) {
            simd()->blend_streaming[type->width == 8]((bits){claimed, 0}, source_of(run, operand),
                                                      below, run->length, run->values);
        } else if (operand < last || operand == rule->first_source) {
            blend_values(claimed, type->width, source_of(run, operand), below, run->length,
                         run->values);
            below = (blend_source){run->values};
        }
    }
    return NOCK_OK;
}

/* Where the first valid value wins, a first column with no nulls is the result. */
static nock_status keep_full_column(const kernel_run *run, nock_array **out, nock_error *err)
{
    const nock_span *first = &run->operands[0];
    if (picker_of(run->binding)->first_source > 0 || run->is_scalar[0] ||
        first->type != run->binding->type || span_null_count(first) > 0)
        return NOCK_OK;
    return array_from_span(run->ctx, first, out, err);
}

const elementwise_kernel pick_fixed_kernel = {pick_fixed, NULLS_BY_KERNEL_AND_MORE,
                                              .shortcut = keep_full_column};

nock_status pick_sources(const kernel_run *run, uint16_t *sources, uint8_t *validity,
                         nock_error *err)
{
    const picker *rule = picker_of(run->binding);
    uint8_t claimed[TASK_ROWS / 8];
    if (rule->check)
        CHECK(rule->check(run, err));

    memset(sources, 0, run->length * sizeof *sources);
    if (validity)
        memset(validity, 0, bits_byte_count(run->length));
    for (int64_t operand = run->binding->arity - 1; operand >= rule->first_source; operand--) {
        uint16_t number = (uint16_t)(operand - rule->first_source + 1);
        CHECK(rule->claim(run, operand, claimed, err));
        if (validity)
            blend_bits(claimed, operand_validity(run, operand), run->length, validity);
        blend_values(claimed, 2, (blend_source){&number, true}, (blend_source){sources},
                     run->length, (uint8_t *)sources);
    }
    return NOCK_OK;
}

/* A source as the copying loop reads it: a scalar has the same offsets for every row. */
typedef struct bytes_source {
    const uint8_t *offsets;
    int64_t row_mask;
    const uint8_t *data;
    int64_t last_short; /* the last offset from which SHORT_COPY bytes can be read */
    int64_t own_offsets[2];
    uint8_t own_data[SHORT_COPY];
} bytes_source;

static void hold_short_value(bytes_source *source, int32_t width, const uint8_t *data, int64_t size)
{
    *source = (bytes_source){(const uint8_t *)source->own_offsets, 0, source->own_data};
    store_integer(source->own_offsets, width, 1, size);
    if (size > 0)
        memcpy(source->own_data, data, size);
}

/* Returns a bound on the bytes that the source gives. */
static int64_t prepare_source(const kernel_run *run, int64_t operand, const uint16_t *picks,
                              uint16_t number, bytes_source *source)
{
    const nock_span *span = &run->operands[operand];
    int64_t start = nock_span_integer(span, 0);
    int64_t size = nock_span_integer(span, span->length) - start;
    bool is_scalar = run->is_scalar[operand];
    int64_t uses = 0;

    if (size == 0 || (is_scalar && !nock_span_is_valid(span, 0))) {
        hold_short_value(source, span->width, NULL, 0);
        return 0;
    }
    if (is_scalar && size <= SHORT_COPY) {
        hold_short_value(source, span->width, (const uint8_t *)span->extra + start, size);
        return size * run->length;
    }
    *source =
        (bytes_source){span->values, is_scalar ? 0 : -1, span->extra, start + size - SHORT_COPY};
    for (int64_t row = 0; is_scalar && row < run->length; row++)
        uses += picks[row] == number;
    return is_scalar ? size_multiply(size, uses) : size;
}

ALWAYS_INLINE void copy_picked(const bytes_source *sources, const uint16_t *picks, int64_t count,
                               int32_t width, bytes_writer *writer)
{
    uint8_t *data = writer->start;
    void *offsets = writer->offsets;
    int64_t end = 0;
    for (int64_t row = 0; row < count; row++) {
        const bytes_source *source = &sources[picks[row]];
        nock_span ends = {.values = source->offsets, .width = width};
        int64_t start = nock_span_integer(&ends, row & source->row_mask);
        int64_t size = nock_span_integer(&ends, (row & source->row_mask) + 1) - start;
        if (LIKELY(size <= SHORT_COPY && start <= source->last_short))
            memcpy(data + end, source->data + start, SHORT_COPY);
        else
            memcpy(data + end, source->data + start, size);
        end += size;
        store_integer(offsets, width, row + 1, end);
    }
    writer->next += end;
}

static nock_status pick_bytes(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = run->ctx;
    const nock_type *type = run->binding->type;
    int64_t first = picker_of(run->binding)->first_source;
    int64_t count = run->binding->arity - first;
    bytes_source *sources = NULL;
    uint16_t *picks = NULL;
    nock_buffer *validity = NULL;
    bytes_writer writer = {0};
    int64_t bound = 0;

    TRY(ALLOCATE(sources, count + 1));
    TRY(ALLOCATE(picks, run->length));
    TRY(buffer_allocate(ctx, bits_byte_count(run->length), &validity, err));
    TRY(pick_sources(run, picks, validity->data, err));
    hold_short_value(&sources[0], type->width, NULL, 0);
    for (int64_t i = 1; i <= count; i++)
        bound =
            size_add(bound, prepare_source(run, first + i - 1, picks, (uint16_t)i, &sources[i]));

    TRY(bytes_writer_start(ctx, type, run->length, bound, &writer, err));
    if (type->width == 4)
        copy_picked(sources, picks, run->length, 4, &writer);
    else
        copy_picked(sources, picks, run->length, 8, &writer);
    TRY(bytes_writer_finish(&writer, out, err));
    array_adopt_buffer(*out, BUFFER_VALIDITY, MOVE(validity));
done:
    bytes_writer_clear(&writer);
    nock_buffer_release(validity);
    memory_free(picks);
    memory_free(sources);
    return status;
}

const elementwise_kernel pick_bytes_kernel = {
    .nulls = NULLS_BY_KERNEL, .make = pick_bytes, .shortcut = keep_full_column};
