/* CRC-32 in 512-bit vectors. */
#include <immintrin.h>

typedef __m512i vec;

#define MULTIPLY_LANES _mm512_clmulepi64_epi128
#define CRC32 simd_avx512_crc32
#define COPY_CRC32 simd_avx512_copy_crc32

#include "simd/vector/crc32_template.h"
