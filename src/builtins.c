/* What this build puts in the registry. It stands above every folder, so that none of them has to
 * know those further down. */
#include "base/registry.h"
#include "compute/functions.h"
#include "csv/format.h"
#include "extension/canonical.h"
#include "flow/key_group.h"
#include "ipc/formats.h"
#include "parquet/format.h"
#include "json/format.h"

static const entry_table *const functions[] = {
#ifdef NOCK_WITH_COMPUTE
    &product_functions,
    &moment_functions,
    &first_last_functions,
    &index_functions,
    &value_list_functions,
    &distinct_functions,
    &estimate_functions,
    &pivot_functions,
    &arithmetic_functions,
    &bitwise_functions,
    &real_functions,
    &classify_functions,
    &round_functions,
    &element_wise_functions,
    &random_functions,
    &cumulative_functions,
    &pairwise_functions,
    &comparison_functions,
    &logic_functions,
    &null_functions,
    &string_case_functions,
    &string_character_functions,
    &string_join_functions,
    &string_length_functions,
    &string_normalize_functions,
    &string_pad_functions,
    &string_predicate_functions,
    &string_repeat_functions,
    &string_slice_functions,
    &string_trim_functions,
    &cast_functions,
    &list_functions,
    &list_position_functions,
    &list_search_functions,
    &struct_field_functions,
    &make_struct_functions,
    &time_component_functions,
    &time_difference_functions,
    &time_rounding_functions,
    &time_zone_functions,
    &strftime_functions,
    &strptime_functions,
    &count_functions,
    &sum_functions,
    &extreme_functions,
    &filter_functions,
    &take_functions,
    &sort_functions,
    &search_sorted_functions,
    &quantile_functions,
    &mode_functions,
    &find_functions,
    &place_functions,
    &match_list_functions,
    &replace_functions,
    &split_functions,
    &extract_functions,
    &scatter_functions,
    &unique_functions,
    &set_lookup_functions,
    &choice_functions,
    &fill_functions,
    &truth_functions,
#endif
#ifdef NOCK_WITH_FLOW
    &key_group_functions,
#endif
    NULL,
};

static const entry_table *const formats[] = {
    &ipc_formats,
#ifdef NOCK_WITH_PARQUET
    &parquet_formats,
#endif
#ifdef NOCK_WITH_CSV
    &csv_formats,
#endif
#ifdef NOCK_WITH_JSON
    &json_formats,
#endif
    NULL,
};

static const entry_table *const extensions[] = {
#ifdef NOCK_WITH_EXTENSIONS
    &tensor_extensions,
    &value_extensions,
    &opaque_extensions,
    &variant_extensions,
#endif
    NULL,
};

const entry_table *const *builtin_tables(nock_entry_kind kind)
{
    switch (kind) {
    case NOCK_ENTRY_FUNCTION:
        return functions;
    case NOCK_ENTRY_FORMAT:
        return formats;
    case NOCK_ENTRY_EXTENSION:
        return extensions;
    }
    return NULL;
}
