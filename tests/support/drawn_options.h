/* Options drawn at random from what the registry lists, so that a new one is tried unasked. */
#ifndef NOCK_TESTS_DRAWN_OPTIONS_H
#define NOCK_TESTS_DRAWN_OPTIONS_H

#include <nock/options.h>
#include <nock/registry.h>

#include "support/check.h"

/* A name may come several times, for one of its values to be drawn. A list ends with a NULL name.
 */
typedef struct listed_value {
    const char *name;
    const char *value;
} listed_value;

typedef const nock_option *(*option_list)(const nock_entry *entry, int64_t index);

/* Sets the options that `entry` requires, and a third of its others. Booleans and choices need no
 * `values`; any other option without one is left unset. The result is owned. `shown` gets the
 * settings as text. */
nock_options *draw_options(uint64_t *seed, const nock_entry *entry, option_list list,
                           const listed_value *values, char shown[256]);

#endif
