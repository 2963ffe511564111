/* Writing many floats at once. */
#ifndef NOCK_TEXT_FLOATS_H
#define NOCK_TEXT_FLOATS_H

#include "simd/cells.h"

/* Writes up to 64 floats of `width` 4 or 8 as format_float64 and its twin do, but with ".0" after
 * plain whole numbers, each in a slot of FLOAT_SLOT_BYTES. It may spoil one more slot. Returns a
 * bit for each that it leaves to those routines: ties, powers of two, and any that is not normal.
 */
uint64_t text_write_floats(const void *values, int width, int64_t count, char *slots,
                           uint32_t *sizes);

#endif
