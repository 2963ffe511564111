/* Finding the verb, flag or format that a misspelt word was meant to be. */
#ifndef NOCK_CLI_NEAREST_H
#define NOCK_CLI_NEAREST_H

#include <stdint.h>

/* Start as {.typed = word}. */
typedef struct nearest {
    const char *typed;
    const char *best; /* NULL while no candidate is close */
    int64_t distance;
} nearest;

void nearest_consider(nearest *search, const char *candidate);

#endif
