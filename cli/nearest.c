/* Finding the verb, flag or format that a misspelt word was meant to be. */
#include "nearest.h"

#include <string.h>
#include <strings.h>

#include <nock/text.h>

void nearest_consider(nearest *search, const char *candidate)
{
    const char *typed = search->typed + strspn(search->typed, "-");
    const char *known = candidate + strspn(candidate, "-");
    size_t shorter = strnlen(typed, strlen(known));
    int64_t distance = nock_name_distance(typed, known);

    /* Failing a slip, one word may start the other, as in "--col" and "--aggregate". */
    if (distance < 0 && shorter >= 3 && strncasecmp(typed, known, shorter) == 0)
        distance = INT64_MAX;
    if (distance >= 0 && (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}
