/* Linked into the command, to fail the system call that IO_FAULT numbers, or with "stutter" to
 * interrupt most. A last line of standard error gives the errno and whether data was lost. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/io_faults.h"

static void report_fault(void)
{
    io_fault met = io_restore();
    if (met.call)
        (void)fprintf(stderr, "fault: %s %d %d\n", met.call, met.code, met.loses_data);
}

__attribute__((constructor)) static void arm_fault(void)
{
    const char *point = getenv("IO_FAULT");
    if (!point || atexit(report_fault) != 0)
        abort();
    if (strcmp(point, "stutter") == 0)
        io_stutter();
    else
        io_fail_after(strtol(point, NULL, 10));
}
