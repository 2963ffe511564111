/* Times calls on 100 rows from C, bound once and by name, with the release of each result. Prints a
 * line of JSON for each: bench_small_calls [TEXT], for the rows whose names hold TEXT. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/small_calls.h"

#define CALLS 500
#define TURNS 25

static double now(void)
{
    struct timespec moment;
    clock_gettime(CLOCK_MONOTONIC, &moment);
    return (double)moment.tv_sec + 1e-9 * (double)moment.tv_nsec;
}

static double best_time(const small_call *call, bool is_bound)
{
    double best = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        double start = now();
        for (int i = 0; i < CALLS; i++)
            small_call_run(call, is_bound);
        double seconds = (now() - start) / CALLS;
        best = seconds < best ? seconds : best;
    }
    return best;
}

int main(int count, char **arguments)
{
    for (const small_row *row = small_rows; row->name; row++) {
        if (count > 1 && !strstr(row->name, arguments[1]))
            continue;
        small_call call = small_call_of(NULL, row);
        printf("{\"row\": \"%s\", \"bound\": %.3g, \"by name\": %.3g}\n", row->name,
               best_time(&call, true), best_time(&call, false));
        small_call_clear(&call);
    }
    return 0;
}
