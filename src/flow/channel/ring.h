/* Memory that the two ends of a Unix socket share. Large payloads are copied into it and out again,
 * which costs about half of what the socket does. Neither end trusts or keeps what lies there.
 *
 * A ring only ever saves time, so where one cannot be had the channel goes without. */
#ifndef NOCK_FLOW_CHANNEL_RING_H
#define NOCK_FLOW_CHANNEL_RING_H

#include <stdbool.h>
#include <stdint.h>

#define RING_BYTES (2 << 20)

/* Start as {0}. */
typedef struct ring {
    uint8_t *bytes; /* NULL for none */
    int64_t next;   /* where the next bytes go */
    int64_t busy;   /* the bytes before that which the receiver has not yet declared free */
    bool is_backed;
} ring;

/* For the receiver. Gives the descriptor to pass over `socket` and then close, or -1. */
int ring_create(ring *out, int socket);

/* For the sender. Closes the descriptor, which may be anything. */
void ring_adopt(ring *out, int descriptor);

/* For the sender, before it writes: takes the pages, and sets `is_backed` if it could. */
void ring_back(ring *self);

/* Gives the place of the next bytes, which must not pass the ring's end, and moves on. */
uint8_t *ring_advance(ring *self, int64_t size);

void ring_clear(ring *self);

#endif
