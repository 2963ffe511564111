/* The NEON level. It keeps the portable utf8_rows_whole, as it has no gathers, and the portable
 * arithmetic and calendar, which the compiler already builds with NEON. */
#include "simd/neon/primitives.h"

#include "simd/vector/table_template.h"

void simd_neon_routines(simd_table *table)
{
    fill_chosen_bytes();
    install_vector_routines(table);
#ifndef SIMD_CORE_ONLY
    table->records = &simd_neon_records;
#endif
}
