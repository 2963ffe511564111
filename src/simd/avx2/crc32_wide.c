/* CRC-32 in 256-bit vectors, for the AVX2 processors that have VPCLMULQDQ. */
#include <immintrin.h>

typedef __m256i vec;

#define MULTIPLY_LANES _mm256_clmulepi64_epi128
#define CRC32 simd_avx2_wide_crc32
#define COPY_CRC32 simd_avx2_wide_copy_crc32

#include "simd/vector/crc32_template.h"
