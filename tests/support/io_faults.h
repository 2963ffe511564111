/* Faults in the system calls that the library makes. The linker puts io_faults.c in their place, in
 * the programs that link the CMake target `io_faults`. */
#ifndef NOCK_TESTS_IO_FAULTS_H
#define NOCK_TESTS_IO_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct io_fault {
    const char *call; /* NULL if there were too few calls to reach it */
    int code;         /* the errno: ENOSPC where data or a name is stored, and otherwise EIO */
    bool loses_data;  /* so there is no right way but to report it */
} io_fault;

/* Fails one call, on any thread, after `calls` that go through. */
void io_fail_after(int64_t calls);

/* Makes every transfer short, and has calls that can wait give EINTR or EAGAIN, most of the time.
 */
void io_stutter(void);

/* Ends either, and gives the fault that was met. */
io_fault io_restore(void);

#endif
