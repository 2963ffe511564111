/* What the fuzz targets share. An input is CHOICE_BYTES bytes that choose options, then the bytes
 * that the parser gets. Zeros choose the defaults.
 *
 * A run may fail with any error. It is a fault if it crashes, leaks, takes outsized time or memory,
 * or accepts something that is not sound. */
#ifndef NOCK_TESTS_FUZZ_HARNESS_H
#define NOCK_TESTS_FUZZ_HARNESS_H

#include <nock/nock.h>

#include "base/text.h"
#include "base/vector.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

#define CHOICE_BYTES 12

typedef struct fuzz_run {
    nock_context *ctx; /* of one thread, with low limits and capped memory */
    uint8_t *bytes;    /* a copy, in a block of exactly its size */
    int64_t size;
    const uint8_t *choices;
    int64_t chosen;
    int mode;      /* the first choice, for a target whose bytes can mean several things */
    uint64_t seed; /* from the whole input */
    vector held;
} fuzz_run;

typedef struct fuzz_target {
    void (*run)(fuzz_run *run);
    void (*write_seeds)(void);
    bool has_offsets;    /* so most mutations should leave the other bytes where they are */
    void (*start)(void); /* optional; it runs once, before either of the others */
} fuzz_target;

/* Each program defines it. */
extern const fuzz_target this_target;

/* harness.c */

_Noreturn void fault(const char *format, ...) NOCK_PRINTF(1, 2);

#define REQUIRE(condition) ((condition) ? (void)0 : fault("line %d: %s", __LINE__, #condition))

/* Whether a call that was given `&test_error` succeeded. A failure must have a message. */
bool succeeds(nock_status status);

/* The same for a call that only a limit or the cap on memory may stop. */
bool fits(nock_status status);

/* The next choice, from 0 up to `limit`. */
int choose(fuzz_run *run, int64_t limit);
void choose_simd_level(fuzz_run *run);

/* Options of `count` choices among `settings`, each "name=value"; the list ends with NULL. */
nock_options *choose_options(fuzz_run *run, const char *const *settings, int count);
void apply_setting(nock_options *options, const char *setting);

/* Releases a handle, which may be NULL, at the end of the run. */
void *own(fuzz_run *run, void *handle);

/* A fault if the run has so far needed much more memory than its input could account for. */
void require_modest_memory(const fuzz_run *run);

/* reading.c. What these return belongs to the run. */

typedef enum input_kind { FROM_MEMORY, FROM_PIPE, FROM_RANGES, INPUT_KIND_COUNT } input_kind;
nock_input *input_of(fuzz_run *run, input_kind kind);

/* The first batches of a reader, as far as they can be read. `*is_whole` is optional. */
nock_table *read_some(fuzz_run *run, nock_reader *reader, bool *is_whole);

/* Reads a text format in two ways, which must agree, and uses the table. */
void read_text(fuzz_run *run, const char *format, const nock_options *options);

/* uses.c */

/* Whether few bytes unfold into so many values that visiting them all is rightly slow. */
bool is_heavy(const nock_table *table);

/* The table must be valid, and survive one of many uses. */
void use_table(fuzz_run *run, const nock_table *table);
void use_batch(fuzz_run *run, const nock_batch *batch);
void require_same_values(const nock_table *found, const nock_table *expected);

/* seeds.c */

void seeds_start(const char *folder);

/* Its other choices are drawn. */
void add_seed(int mode, const void *bytes, int64_t size);

/* For libFuzzer's dictionary. The second takes words with spaces between. */
void add_word(const char *word);
void add_words(const char *words);

/* Calls `add` with `count` small generated tables, of every type and form. */
void for_seed_tables(int64_t count, void (*add)(const nock_table *table, uint64_t *seed));

/* The table as written with `count` of `settings`, or NULL if they do not suit it. It is kept. */
nock_buffer *written(const nock_table *table, const char *format, const char *const *settings,
                     int count, uint64_t *seed);
void add_written(const nock_table *table, const char *format, const char *const *settings,
                 int count, uint64_t *seed);

nock_status write_table(nock_context *ctx, const nock_table *table, const char *format,
                        const nock_options *options, nock_buffer **out, nock_error *err);

static inline int64_t count_settings(const char *const *settings)
{
    int64_t count = 0;
    while (settings[count])
        count++;
    return count;
}

#endif
