/* An input of a text format as blocks of whole records, which threads take in order and work on at
 * once. The text is valid UTF-8, with no byte-order mark. Messages leave out the input's name. */
#ifndef NOCK_TEXT_SOURCE_H
#define NOCK_TEXT_SOURCE_H

#include "io/input.h"

/* This many bytes on either side of a block, or of a sample, may be read. */
#define TEXT_PADDING 64

#define TEXT_USUAL_BLOCK (1 << 20)
#define TEXT_LARGEST_BLOCK (64 << 20)

typedef struct text_source text_source;

/* Block `index` holds the records that end in the index'th stretch of `block_size` bytes, so it is
 * the same on every pass and for any number of threads. It is under 2 GiB. */
typedef struct text_block {
    const uint8_t *bytes;
    int64_t size;
    int64_t index;
    int64_t first_line; /* from 1 */
    int64_t newlines;
    uint8_t newline;
    bool is_last; /* it has all that was left, whole or not, and a newline if that had none */
    int64_t carried_newlines; /* of `newlines`, those of earlier stretches, which end no record */
} text_block;

/* What a cutter remembers from one stretch to the next. It starts as zeros. */
typedef struct text_cut {
    int64_t words[4];
} text_cut;

typedef struct text_layout {
    int64_t start; /* of the first record, in the sample */
    int64_t block_size;
    uint8_t newline;
    /* Sees each stretch but the last once, in order. Returns where its last record ends, or 0 if
     * none ends in it. Only one runs at a time, so it must be quick. */
    int64_t (*cut)(const void *state, text_cut *memory, const uint8_t *bytes, int64_t size);
    const void *state;
    bool has_closing; /* the text must end with a mark, so the last block is never left out */
    const char *long_record_hint; /* ends the error for a record past the limit; may be NULL */
} text_layout;

/* `encoding` may be NULL. Until text_source_forget, all that is read from a pipe is kept. */
NOCK_MUST_CHECK nock_status text_source_open(nock_context *ctx, nock_input *input,
                                             const char *encoding, text_source **out,
                                             nock_error *err);
void text_source_free(text_source *source);

/* The input that was opened, for its name and its notices. */
nock_input *text_source_input(const text_source *source);

/* Whether it can start again without keeping what it read. */
bool text_source_can_go_back(const text_source *source);
void text_source_forget(text_source *source);

/* The first `size` bytes, or all that there are, unchecked. They last until text_source_start. */
NOCK_MUST_CHECK nock_status text_source_sample(text_source *source, int64_t size, text_block *out,
                                               nock_error *err);

/* Call it once, after the last sample. It checks the text before `layout->start`. */
NOCK_MUST_CHECK nock_status text_source_start(text_source *source, const text_layout *layout,
                                              nock_error *err);
void text_source_rewind(text_source *source);

/* No two tasks that run at once have the same `worker`, which is below text_source_workers. */
typedef nock_status (*text_task)(void *state, const text_block *block, int64_t worker,
                                 nock_error *err);
int64_t text_source_workers(const text_source *source);

/* Runs `task` on each of the next `count` blocks that is not empty. The error is the first block's
 * that fails, and all before that one are done. */
NOCK_MUST_CHECK nock_status text_source_run(text_source *source, int64_t count, text_task task,
                                            void *state, nock_error *err);

/* The index of the next block, or of the one that failed. */
int64_t text_source_position(const text_source *source);
bool text_source_is_ended(const text_source *source);
int64_t text_source_block_size(const text_source *source);

/* The line of the byte at `offset`. It counts from the block's start, so it is for errors. */
int64_t text_block_line(const text_block *block, int64_t offset);

/* The source refuses a record only while it is still open after max_record_bytes. A format that
 * finds a whole one of more than that calls this. */
NOCK_MUST_CHECK nock_status text_refuse_long_record(const nock_context *ctx, int64_t line,
                                                    const char *hint, nock_error *err);

/* A NOCK_ERROR_INVALID with the line, unless the first `size` bytes of `block` are UTF-8. */
NOCK_MUST_CHECK nock_status text_source_check(const text_source *source, const text_block *block,
                                              int64_t size, nock_error *err);

#endif
