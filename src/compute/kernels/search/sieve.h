/* Deciding which rows a simple regular expression matches, for all the bytes of a tile at once.
 *
 * A bitmap marks every place that the pattern so far can reach. Each further part of the pattern
 * moves all the marks with a few operations on words, so nothing backtracks and no row has a loop
 * of its own. It tells only whether a row matches, not where. */
#ifndef NOCK_COMPUTE_KERNELS_SEARCH_SIEVE_H
#define NOCK_COMPUTE_KERNELS_SEARCH_SIEVE_H

#include "compute/kernels/search/tile.h"

#define MOST_SIEVE_NODES 96
#define UNBOUNDED (-1)

typedef enum sieve_kind {
    SIEVE_BYTE,
    SIEVE_SET, /* one character */
    SIEVE_START,
    SIEVE_END,
    SIEVE_WORD_EDGE,
    SIEVE_GROUP, /* any one of its children, which are branches */
    SIEVE_BRANCH /* each of its children in turn */
} sieve_kind;

/* Links are indices into the nodes, and 0 for none. */
typedef struct sieve_node {
    uint8_t kind;
    uint8_t child;
    uint8_t next;
    uint8_t byte;
    int16_t least; /* repeats */
    int16_t most;  /* UNBOUNDED only for a byte or a set */
    bool is_lazy;
    byte_set set;
} sieve_node;

/* A counted object. Node 0 is the group of the whole pattern. */
typedef struct sieve {
    object object;
    bool is_text;
    int depth; /* of the deepest group */
    int count;
    int64_t steps; /* about how many passes over the bitmaps it takes */
    sieve_node nodes[MOST_SIEVE_NODES];
} sieve;

typedef struct sieve_source {
    const uint8_t *pattern; /* which PCRE2 has accepted */
    int64_t size;
    bool is_text;
    bool ignore_case;
    bool has_idle_atomic_groups; /* they save PCRE2 time, and change no answer */
} sieve_source;

/* `*out` is NULL if the pattern is too long, or has syntax that a sieve lacks. */
NOCK_MUST_CHECK nock_status sieve_compile(nock_context *ctx, sieve_source source, sieve **out,
                                          nock_error *err);

/* The letters, digits and underscore of \w and \b. */
extern const byte_set sieve_word_bytes;

/* Whether it is likely to be faster on these rows than a search of each. */
bool sieve_suits(const sieve *compiled, const nock_span *rows);

/* Sifting this many of the rows takes about as long as searching one. */
int64_t sieve_break_even(const sieve *compiled, const nock_span *rows);

/* Writes the bits of `out` from row `first`, a multiple of 8, on. A null row gets either value. */
NOCK_MUST_CHECK nock_status sieve_rows(const sieve *compiled, const kernel_run *run, int64_t first,
                                       uint8_t *out, nock_error *err);

/* The one node of a pattern that is a byte or a set, alone or under a greedy +; or else NULL. */
const sieve_node *sieve_lone_node(const sieve *compiled);

/* Marks the bytes that a node for a byte or a set takes. */
void sieve_mark_node(const sieve_node *node, const text_tile *tile, uint64_t *out);

#endif
