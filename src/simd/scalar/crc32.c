/* CRC-32 by tables, eight bytes a step. */
#include <pthread.h>

#include "simd/decoding.h"

#define POLYNOMIAL 0xEDB88320U

/* tables[k][b] is the remainder of the byte b followed by k zeros. */
static uint32_t tables[8][256];

static void fill_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 64; bit++) {
            rest = (rest >> 1) ^ (rest & 1 ? POLYNOMIAL : 0);
            if (bit % 8 == 7)
                tables[bit / 8][byte] = rest;
        }
    }
}

uint32_t simd_scalar_crc32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);

    crc = ~crc;
    for (; size >= 8; size -= 8, bytes += 8) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        word ^= crc;
        crc = 0;
        for (int i = 0; i < 8; i++)
            crc ^= tables[7 - i][(uint8_t)(word >> 8 * i)];
    }
    for (; size > 0; size--)
        crc = (crc >> 8) ^ tables[0][(uint8_t)(crc ^ *bytes++)];
    return ~crc;
}

uint32_t simd_scalar_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    return simd_scalar_crc32(crc, memcpy(out, bytes, size), size);
}
