/* A block's sequences. */
#ifndef NOCK_IO_ZSTD_SEQUENCES_H
#define NOCK_IO_ZSTD_SEQUENCES_H

#include "io/zstd/tables.h"

/* Reads the tables, and writes all of the block. False if it is not sound. */
bool zstd_run_sequences(sequence_run *run, zstd_bytes in, int64_t count);

#endif
