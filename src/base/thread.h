/* Threads of nock's own. */
#ifndef NOCK_BASE_THREAD_H
#define NOCK_BASE_THREAD_H

#include <stdbool.h>

/* Starts a thread that nobody joins, or returns false. It takes no signals, which belong to the
 * host program. */
bool thread_start_detached(void *(*run)(void *), void *argument);

#endif
