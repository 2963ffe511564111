/* Making and describing Zstandard's entropy codes. Each routine returns the end of what it wrote,
 * and may spoil 8 bytes after that. */
#ifndef NOCK_IO_ZSTD_CODES_H
#define NOCK_IO_ZSTD_CODES_H

#include "io/zstd/format.h"

/* What a frame's literals have in common from block to block. Start it as {0}. */
typedef struct literal_coder {
    huffman_code code;
    double ratio;     /* that the code reached in its own block; 0 if it is not to be used again */
    bool has_drifted; /* so each block gets its own code */
} literal_coder;

/* The room that a literals section may use before it proves too long and is stored plainly. */
#define LITERALS_ROOM (BLOCK_BYTES * HUFFMAN_LONGEST / 8 + 512)

uint8_t *zstd_put_literals(uint8_t *out, literal_coder *coder, const uint8_t *literals,
                           int64_t count);

/* Makes a code for symbols with these counts, and writes its table. With only one symbol the code's
 * `log` is 0 and the table is that symbol. */
uint8_t *zstd_put_table(uint8_t *out, const uint32_t *counts, int symbols, int log, fse_code *code);

#endif
