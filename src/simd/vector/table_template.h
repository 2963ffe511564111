/* Every routine that the vector levels share. Include a level's primitives.h first. */
#include "simd/vector/aggregate_template.h"
#include "simd/vector/bitmaps_template.h"
#include "simd/vector/blend_template.h"
#include "simd/vector/characters_template.h"
#include "simd/vector/check_template.h"
#include "simd/vector/compare_template.h"
#include "simd/vector/filter_template.h"
#include "simd/vector/search_template.h"
#include "simd/vector/stream_template.h"
#include "simd/vector/utf8_template.h"

/* Builds on the filter of fixed-width values. */
#include "simd/vector/filter_binary_template.h"

#include "simd/shared/digits_template.h"

static void install_vector_routines(simd_table *table)
{
    install_bitmaps(table);
    install_checks(table);
    install_utf8(table);
#ifdef SIMD_CORE_ONLY
    return; /* validation needs no more */
#endif
    install_aggregates(table);
    install_binary_filters(table);
    install_blends(table);
    install_characters(table);
    install_comparisons(table);
    install_digits(table);
    install_filters(table);
    install_search(table);
    table->stream = stream;
    table->marks = &mark_routines;
}
