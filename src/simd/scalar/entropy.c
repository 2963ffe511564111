/* Zstandard's bit streams, on any processor. */
#include "simd/shared/entropy_template.h"

const simd_entropy simd_scalar_entropy = {ENTROPY_ROUTINES};
