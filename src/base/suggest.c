/* Finding the nearest name by edit distance, in which letter case is free and a swap of two
 * neighbours is one edit. */
#include "base/suggest.h"

#include <string.h>

#include <nock/text.h>

#include "base/error.h"
#include "base/integer.h"

#define LONGEST_NAME 63

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

static int64_t edit_distance(const char *a, int64_t a_size, const char *b, int64_t b_size)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (int64_t i = 0; i <= a_size; i++) {
        for (int64_t j = 0; j <= b_size; j++) {
            int64_t best = i + j;
            if (i && j) {
                best = min_int64(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = min_int64(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = min_int64(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

int64_t nock_name_distance(const char *typed, const char *name)
{
    int64_t typed_size = (int64_t)strnlen(typed, LONGEST_NAME + 1);
    int64_t name_size = (int64_t)strnlen(name, LONGEST_NAME + 1);
    if (typed_size > LONGEST_NAME || name_size > LONGEST_NAME)
        return -1;

    int64_t distance = edit_distance(typed, typed_size, name, name_size);
    return distance <= (typed_size + 1) / 3 ? distance : -1;
}

void suggestion_consider(suggestion *search, const char *candidate)
{
    int64_t distance = nock_name_distance(search->wanted, candidate);
    if (distance >= 0 && (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}

nock_status suggestion_error(const suggestion *search, const char *noun, nock_error *err)
{
    if (search->best)
        return ERROR(NOCK_ERROR_NOT_FOUND, "no %s is named \"%s\"; did you mean \"%s\"?", noun,
                     search->wanted, search->best);
    return ERROR(NOCK_ERROR_NOT_FOUND, "no %s is named \"%s\"", noun, search->wanted);
}
