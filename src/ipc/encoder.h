/* What the stream and file writers share: turning arrays into messages. */
#ifndef NOCK_IPC_ENCODER_H
#define NOCK_IPC_ENCODER_H

#include "base/options.h"
#include "core/span.h"
#include "io/codec.h"
#include "io/output.h"
#include "ipc/tables.h"
#include "ipc/unifier.h"

/* The state of one dictionary-encoded field. Its place in the list is its id. */
typedef struct sink_dictionary {
    const nock_type *type;
    const char *name;
    int64_t nested;   /* how many of the next dictionaries lie within its values */
    nock_array *sent; /* in a stream: what the reader has now */
    unifier merged;   /* in a file */
    vector blocks;    /* of wire_block, for a file's footer */
} sink_dictionary;

typedef struct ipc_encoder {
    nock_context *ctx;
    nock_output *output;
    nock_schema *schema;
    bool is_file;
    int compression; /* a codec */
    int64_t compression_level;
    bool emit_dictionary_deltas;
    codec_cache *codecs;
    vector dictionaries; /* of sink_dictionary */
    text metadata;       /* of the message being written */
    int64_t position;    /* counts what is waiting too */
    vector packed;       /* the compressed parts of the message being written */
    vector waiting;      /* those of the one before, until they are written */
} ipc_encoder;

typedef struct body_piece {
    const uint8_t *data;
    int64_t size;
    int64_t width; /* of each value, where they have one */
} body_piece;

/* One message's buffers, which point into the arrays wherever those can be written as they are.
 * Start as {.encoder = encoder}; its lists serve many messages. */
typedef struct encoded_body {
    ipc_encoder *encoder;
    int64_t next_dictionary;
    vector nodes;       /* of wire_node */
    vector pieces;      /* of body_piece */
    vector view_counts; /* of int64_t */
    vector ranges;      /* of wire_buffer: where the pieces go */
    vector held;        /* handles that own rewritten pieces */
} encoded_body;

/* What a body is sent as. */
typedef struct body_role {
    int64_t length;
    bool is_dictionary;
    int64_t id;
    bool is_delta;
} body_role;

extern const nock_option ipc_write_options[];

/* body_encode.c */

/* Adds the rows, and first writes any dictionary that they need. */
NOCK_MUST_CHECK nock_status body_add(encoded_body *body, const nock_span *span, nock_error *err);

NOCK_MUST_CHECK nock_status body_add_piece(encoded_body *body, const void *data, int64_t size,
                                           nock_error *err);

/* Adds a piece of `size` bytes, all of which the caller fills. NULL on failure, with `err` set. */
void *body_add_new_piece(encoded_body *body, int64_t size, nock_error *err);

void encoded_body_reset(encoded_body *body);
void encoded_body_clear(encoded_body *body);

/* view_encode.c: the views, and only the data that they use. */
NOCK_MUST_CHECK nock_status body_add_views(encoded_body *body, const nock_span *span,
                                           nock_error *err);

/* dictionary_encode.c */

NOCK_MUST_CHECK nock_status encoder_list_dictionaries(ipc_encoder *encoder, nock_error *err);
void encoder_clear_dictionaries(ipc_encoder *encoder);

/* Writes what a reader lacks of the span's dictionary, and adds the indices. */
NOCK_MUST_CHECK nock_status body_add_indices(encoded_body *body, const nock_span *span,
                                             nock_error *err);

/* Writes the whole dictionaries of a file, and lists the footer's as wire_block. */
NOCK_MUST_CHECK nock_status encoder_finish_dictionaries(ipc_encoder *encoder, vector *blocks,
                                                        nock_error *err);

/* body_pack.c */

/* Compresses the pieces, and leaves their new sizes in them. */
NOCK_MUST_CHECK nock_status body_pack(encoded_body *body, nock_error *err);

/* Writes the `size` bytes that body_pack made, now or before anything else is written. */
NOCK_MUST_CHECK nock_status encoder_put_packed(ipc_encoder *encoder, int64_t size, nock_error *err);

NOCK_MUST_CHECK nock_status encoder_send_waiting(ipc_encoder *encoder, nock_error *err);
void encoder_clear_packed(ipc_encoder *encoder);

/* message_encode.c */

NOCK_MUST_CHECK nock_status encoder_write_start(ipc_encoder *encoder, nock_error *err);

/* Compresses and writes the body. In a file, its place is added to `blocks`. */
NOCK_MUST_CHECK nock_status encoder_write_body(encoded_body *body, body_role role, vector *blocks,
                                               nock_error *err);

/* The end marker, and for a file the footer. */
NOCK_MUST_CHECK nock_status encoder_write_end(ipc_encoder *encoder, const vector *dictionaries,
                                              const vector *batches, nock_error *err);

#endif
