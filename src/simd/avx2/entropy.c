/* Zstandard's bit streams, with BMI2. The AVX-512 level uses these too. */
#include "simd/shared/entropy_template.h"

const simd_entropy simd_avx2_entropy = {ENTROPY_ROUTINES};
