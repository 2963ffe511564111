/* The AVX2 level. It keeps the portable utf8_rows_whole, as its gathers beat no plain loads. */
#include "simd/avx2/primitives.h"

#include "simd/vector/table_template.h"

void simd_avx2_routines(simd_table *table)
{
    fill_lookup();
    install_vector_routines(table);
#ifndef SIMD_CORE_ONLY
    table->arithmetic = &simd_avx2_arithmetic;
    table->calendar = &simd_avx2_calendar;
    table->records = &simd_avx2_records;
#endif
}
