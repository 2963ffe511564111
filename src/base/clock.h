/* The steady clock, for timing waits. It starts at no set time. */
#ifndef NOCK_BASE_CLOCK_H
#define NOCK_BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
