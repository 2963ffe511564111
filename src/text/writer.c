/* Writing a text format in parallel. Each piece is compressed on its own, as a gzip member or a
 * zstd frame, and every reader of those formats takes a series of them. */
#include "text/writer.h"

#include <pthread.h>

#include "base/context.h"
#include "base/pool.h"
#include "core/datum.h"
#include "core/span.h"
#include "io/codec.h"
#include "io/format.h"
#include "io/output.h"

/* A piece is about this many cells, or bytes of values, whichever is less. */
#define PIECE_CELLS 16384
#define PIECE_VALUE_BYTES (320 << 10)
#define LEAST_PIECE_ROWS 64

#define PIECES_PER_WORKER 4
#define MOST_WORKERS 32

/* What pool_run is told about a cell: formatting one takes as long as scanning this many bytes. */
#define CELL_COST 32

const char *const text_compressions[] = {"auto", "none", "gzip", "zstd", NULL};

typedef struct piece {
    nock_batch *batch;
    int64_t row; /* the next to format */
    int64_t end;
    text lines;
    text packed;
} piece;

typedef struct bank {
    piece *pieces;
    int64_t count;
    int64_t cost; /* for pool_run */
} bank;

typedef struct text_writer {
    nock_context *ctx;
    nock_output *output;
    const text_formatter *formatter;
    void *state;
    codec compression;
    codec_cache *codecs;
    int64_t worker_count;
    void **scratches;
    int64_t bank_size;
    bank waiting;   /* to be formatted */
    bank formatted; /* to be sent */
    pthread_t caller;
    _Atomic int64_t next_piece;
} text_writer;

static nock_status pack(const text_writer *self, const text *lines, text *packed, nock_error *err)
{
    if (self->compression == CODEC_NONE)
        return NOCK_OK;
    packed->length = 0;
    char *room = text_reserve(packed, codec_compressed_bound(self->compression, lines->length));
    CHECK(text_status(packed, err));
    return codec_compress(self->codecs, self->compression, 0, (const uint8_t *)lines->data,
                          lines->length, (uint8_t *)room, &packed->length, err);
}

static nock_status send(const text_writer *self, const text *lines, const text *packed,
                        nock_error *err)
{
    const text *bytes = self->compression == CODEC_NONE ? lines : packed;
    return nock_output_write(self->output, bytes->data, bytes->length, err);
}

static nock_status format_piece(const text_writer *self, piece *target, int64_t worker,
                                nock_error *err)
{
    /* A copy, because neighbouring pieces share a cache line. */
    piece rows = *target;
    CHECK(context_check_cancelled(self->ctx, err));
    rows.lines.length = 0;
    nock_status status = self->formatter->write_rows(self->state, rows.batch, &rows.row, rows.end,
                                                     &self->scratches[worker], &rows.lines, err);
    *target = rows;
    CHECK(status);
    CHECK(text_status(&rows.lines, err));
    return pack(self, &target->lines, &target->packed, err);
}

static nock_status send_formatted(text_writer *self, int64_t worker, nock_error *err)
{
    int64_t count = self->formatted.count;
    self->formatted.count = 0;
    for (piece *rows = self->formatted.pieces; count > 0; count--, rows++) {
        CHECK(send(self, &rows->lines, &rows->packed, err));
        while (rows->row < rows->end) {
            CHECK(format_piece(self, rows, worker, err));
            CHECK(send(self, &rows->lines, &rows->packed, err));
        }
        nock_batch_release(MOVE(rows->batch));
    }
    return NOCK_OK;
}

static nock_status work(void *state, int64_t worker, nock_error *err)
{
    text_writer *self = state;
    if (pthread_equal(pthread_self(), self->caller))
        CHECK(send_formatted(self, worker, err));
    for (int64_t index; (index = self->next_piece++) < self->waiting.count;)
        CHECK(format_piece(self, &self->waiting.pieces[index], worker, err));
    return NOCK_OK;
}

static nock_status run_round(text_writer *self, nock_error *err)
{
    int64_t workers = min_int64(self->worker_count, self->waiting.count + 1);
    self->caller = pthread_self();
    self->next_piece = 0;
    CHECK(pool_run(self->ctx, workers, self->waiting.cost, work, self, err));
    CHECK(send_formatted(self, 0, err));

    piece *emptied = self->formatted.pieces;
    self->formatted = self->waiting;
    self->waiting = (bank){emptied};
    /* Alone, a thread does better to send the text while it is in the cache. */
    return self->worker_count == 1 ? send_formatted(self, 0, err) : NOCK_OK;
}

static nock_status drain(text_writer *self, nock_error *err)
{
    CHECK(run_round(self, err));
    return send_formatted(self, 0, err);
}

static int64_t bytes_in_a_row(const nock_batch *batch, int64_t columns)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < columns; i++) {
        nock_span column = nock_array_span(batch->columns[i]);
        /* Each piece may use only a little of a dictionary. */
        bytes = size_add(bytes, column.type->has_dictionary ? 0 : span_byte_size(&column));
    }
    return bytes / max_int64(batch->datum.length, 1) + 1;
}

static int64_t rows_in_a_piece(int64_t row_bytes, int64_t columns)
{
    int64_t by_cells = max_int64(PIECE_CELLS / max_int64(columns, 1), LEAST_PIECE_ROWS);
    return min_int64(by_cells, divide_up(PIECE_VALUE_BYTES, row_bytes));
}

static nock_status writer_write(void *state, const nock_batch *batch, nock_error *err)
{
    text_writer *self = state;
    int64_t columns = nock_schema_field_count(batch->schema);
    int64_t length = batch->datum.length;
    int64_t row_bytes = bytes_in_a_row(batch, columns);
    int64_t step = rows_in_a_piece(row_bytes, columns);

    for (int64_t row = 0, end; row < length; row = end) {
        end = row + min_int64(step, length - row);
        piece *rows = &self->waiting.pieces[self->waiting.count++];
        rows->batch = nock_batch_retain(batch);
        rows->row = row;
        rows->end = end;
        self->waiting.cost = size_add(
            self->waiting.cost, size_multiply(end - row, size_add(columns * CELL_COST, row_bytes)));
        if (self->waiting.count == self->bank_size)
            CHECK(run_round(self, err));
    }
    /* Where nobody sees the text yet, small batches can share a round. */
    if (self->output->is_hidden)
        return NOCK_OK;
    CHECK(drain(self, err));
    return nock_output_flush(self->output, err);
}

static nock_status writer_finish(void *state, nock_error *err)
{
    text_writer *self = state;
    CHECK(drain(self, err));
    return nock_output_finish(self->output, err);
}

static void free_pieces(piece *pieces, int64_t count)
{
    for (int64_t i = 0; pieces && i < count; i++) {
        nock_batch_release(pieces[i].batch);
        text_clear(&pieces[i].lines);
        text_clear(&pieces[i].packed);
    }
    memory_free(pieces);
}

static void writer_release(void *state)
{
    text_writer *self = state;
    free_pieces(self->waiting.pieces, self->bank_size);
    free_pieces(self->formatted.pieces, self->bank_size);
    for (int64_t i = 0; self->scratches && i < self->worker_count; i++) {
        if (self->scratches[i])
            self->formatter->free_scratch(self->scratches[i]);
    }
    memory_free(self->scratches);
    codec_cache_free(self->codecs);
    self->formatter->release(self->state);
    nock_output_release(self->output);
    nock_context_release(self->ctx);
    memory_free(self);
}

static nock_status allocate_pieces(nock_context *ctx, int64_t count, piece **out, nock_error *err)
{
    CHECK(ALLOCATE(*out, count));
    for (int64_t i = 0; i < count; i++)
        (*out)[i] = (piece){.lines = text_growing(ctx), .packed = text_growing(ctx)};
    return NOCK_OK;
}

static codec choose_codec(int compression, const char *name)
{
    static const codec named[] = {CODEC_NONE, CODEC_NONE, CODEC_GZIP, CODEC_ZSTD};
    if (compression == 0 && path_ends_with(name, strlen(name), ".gz"))
        return CODEC_GZIP;
    if (compression == 0 && path_ends_with(name, strlen(name), ".zst"))
        return CODEC_ZSTD;
    return named[compression];
}

nock_status text_open_writer(nock_context *ctx, nock_output *output, const nock_schema *schema,
                             int compression, const text *header, const text_formatter *formatter,
                             void *state, nock_writer **out, nock_error *err)
{
    static const nock_writer_callbacks callbacks = {sizeof callbacks, writer_write, writer_finish,
                                                    writer_release};
    nock_status status = NOCK_OK;
    text_writer *self = NULL;
    text nothing = text_growing(ctx);
    int64_t workers = min_int64(nock_context_threads(ctx), MOST_WORKERS);
    *out = NULL;

    if (ALLOCATE(self, 1) != NOCK_OK) {
        formatter->release(state);
        return NOCK_ERROR_MEMORY;
    }
    *self = (text_writer){nock_context_retain(ctx),
                          nock_output_retain(output),
                          formatter,
                          state,
                          choose_codec(compression, output->name),
                          .worker_count = workers,
                          .bank_size = workers > 1 ? PIECES_PER_WORKER * workers : 1};
    TRY(codec_check(self->compression, 0, err));
    TRY(codec_cache_create(ctx, &self->codecs, err));
    TRY(ALLOCATE(self->scratches, workers));
    TRY(allocate_pieces(ctx, self->bank_size, &self->waiting.pieces, err));
    TRY(allocate_pieces(ctx, self->bank_size, &self->formatted.pieces, err));

    /* Even no text is packed, since an empty file is not valid gzip. */
    header = header ? header : &nothing;
    TRY(pack(self, header, &self->waiting.pieces->packed, err));
    TRY(send(self, header, &self->waiting.pieces->packed, err));
    TRY(nock_writer_create(ctx, schema, &callbacks, MOVE(self), out, err));
done:
    if (self)
        writer_release(self);
    return status;
}
