/* Times calls on 100 rows from C, bound once and by name, with the release of each result. Prints a
 * line of JSON for each: bench_small_calls [TEXT], for the rows whose names hold TEXT. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/small_calls.h"

#define CALLS 500
#define TURNS 100
#define ROW_ROOM (sizeof small_rows / sizeof *small_rows)

static double now(void)
{
    struct timespec moment;
    clock_gettime(CLOCK_MONOTONIC, &moment);
    return (double)moment.tv_sec + 1e-9 * (double)moment.tv_nsec;
}

static double time_of_call(const small_call *call, bool is_bound)
{
    double start = now();
    for (int i = 0; i < CALLS; i++)
        small_call_run(call, is_bound);
    return (now() - start) / CALLS;
}

int main(int argument_count, char **arguments)
{
    struct {
        small_call call;
        double bound;
        double by_name;
    } rows[ROW_ROOM];
    int count = 0;
    for (const small_row *row = small_rows; row->name; row++) {
        if (argument_count < 2 || strstr(row->name, arguments[1]))
            rows[count++].call = small_call_of(NULL, row);
    }

    /* The rows take turns, so that a busy moment spoils none of them whole. */
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < count; i++) {
            rows[i].bound =
                fmin(turn ? rows[i].bound : INFINITY, time_of_call(&rows[i].call, true));
            rows[i].by_name =
                fmin(turn ? rows[i].by_name : INFINITY, time_of_call(&rows[i].call, false));
        }
    }
    for (int i = 0; i < count; i++) {
        printf("{\"row\": \"%s\", \"bound\": %.3g, \"by name\": %.3g}\n", rows[i].call.row->name,
               rows[i].bound, rows[i].by_name);
        small_call_clear(&rows[i].call);
    }
    return 0;
}
