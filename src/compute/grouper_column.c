/* Numbering one column of any layout: each entry of a dictionary and each run is looked up once. */
#include "compute/grouper_column.h"

#include "compute/gather.h"

/* A dictionary gets a list of its entries' ids once there is a row for every so many entries. */
#define ENTRIES_PER_ROW 16

#define UNKNOWN_ENTRY (NO_GROUP - 1)

void key_column_start(key_column *column, const nock_type *type)
{
    type = type_decoded(type);
    *column = (key_column){nock_type_retain(type), {type_key_words(type), .null_id = NO_GROUP}};
    if (column->table.words == 0 && type_is_bytes(type)) {
        column->table.words = 1;
        column->table.holds_strings = true;
    }
}

static void forget_entries(entry_ids *entries)
{
    nock_array_release(entries->dictionary);
    memory_free(entries->ids);
    *entries = (entry_ids){0};
}

void key_column_clear(key_column *column)
{
    nock_type_release(column->type);
    key_table_clear(&column->table);
    hash_table_clear(&column->nested.hashed);
    handles_clear(&column->nested.chunks);
    vector_clear(&column->nested.places);
    forget_entries(&column->entries);
}

/* Numbers chosen rows of `values`: in halves, if together they outgrow their offsets. */
static nock_status number_chosen(column_pass pass, const nock_span *values, row_list list,
                                 uint32_t *ids, nock_error *err)
{
    nock_array *chosen;
    nock_status status = gather(pass.ctx, values, list, &chosen, err);
    if (status == NOCK_ERROR_OVERFLOW && list.count > 1) {
        int64_t half = list.count / 2;
        row_list rest = {list.rows + half, list.count - half, list.has_nulls};
        CHECK(number_chosen(pass, values, (row_list){list.rows, half, list.has_nulls}, ids, err));
        return number_chosen(pass, values, rest, ids + half, err);
    }
    CHECK(status);
    nock_span rows = nock_array_span(chosen);
    /* The list of entry ids is in use, so a dictionary within the dictionary gets its own. */
    entry_ids outer = {0};
    if (pass.grown) {
        outer = pass.grown->entries;
        pass.grown->entries = (entry_ids){0};
    }
    status = key_column_number(pass, &rows, ids, err);
    if (pass.grown) {
        forget_entries(&pass.grown->entries);
        pass.grown->entries = outer;
    }
    nock_array_release(chosen);
    return status;
}

/* `known` is indexed by entry, NULL_ROW included. Returns whether all were known. */
static bool look_up_entries(const uint32_t *known, const int64_t *rows, int64_t count,
                            uint32_t *ids)
{
    uint32_t any_unknown = 0;
    for (int64_t i = 0; i < count; i++)
        ids[i] = known[rows[i]] - 2;
    for (int64_t i = 0; i < count; i++)
        any_unknown |= ids[i] == UNKNOWN_ENTRY;
    return !any_unknown;
}

static nock_status learn_entries(column_pass pass, const nock_span *values, uint32_t *known,
                                 const int64_t *rows, int64_t count, uint32_t *scratch,
                                 nock_error *err)
{
    int64_t fresh[KEY_BLOCK];
    row_list list = {fresh};
    for (int64_t i = 0; i < count; i++) {
        if (known[rows[i]] == 0) {
            known[rows[i]] = 1;
            fresh[list.count++] = rows[i];
            list.has_nulls |= rows[i] == NULL_ROW;
        }
    }
    CHECK(number_chosen(pass, values, list, scratch, err));
    for (int64_t i = 0; i < list.count; i++)
        known[fresh[i]] = scratch[i] + 2;
    return NOCK_OK;
}

static nock_status number_dictionary(column_pass pass, entry_ids *entries, const nock_span *indices,
                                     uint32_t *ids, nock_error *err)
{
    nock_context *ctx = pass.ctx;
    nock_span values = nock_span_child(indices, 0);
    int64_t rows[KEY_BLOCK];

    if (entries->dictionary != values.array) {
        forget_entries(entries);
        entries->dictionary = nock_array_retain(values.array);
    }
    entries->rows += indices->length;
    if (!entries->ids && entries->rows >= values.length / ENTRIES_PER_ROW)
        CHECK(ALLOCATE(entries->ids, values.length + 1));

    for (int64_t start = 0; start < indices->length; start += KEY_BLOCK) {
        int64_t count = min_int64(indices->length - start, KEY_BLOCK);
        nock_span block = nock_span_slice(indices, start, count);
        span_to_rows(&block, rows);
        if (!entries->ids) {
            row_list list = {rows, count, block.validity != NULL};
            CHECK(number_chosen(pass, &values, list, ids + start, err));
        } else if (!look_up_entries(entries->ids + 1, rows, count, ids + start)) {
            CHECK(learn_entries(pass, &values, entries->ids + 1, rows, count, ids + start, err));
            look_up_entries(entries->ids + 1, rows, count, ids + start);
        }
    }
    return NOCK_OK;
}

/* The column's own list of entry ids may be read, but not added to. */
static nock_status find_in_dictionary(column_pass pass, const nock_span *indices, uint32_t *ids,
                                      nock_error *err)
{
    const entry_ids *shared = &pass.column->entries;
    nock_span values = nock_span_child(indices, 0);
    int64_t rows[KEY_BLOCK];
    uint32_t found[KEY_BLOCK];
    if (!shared->ids || shared->dictionary != values.array) {
        entry_ids own = {0};
        nock_status status = number_dictionary(pass, &own, indices, ids, err);
        forget_entries(&own);
        return status;
    }

    for (int64_t start = 0; start < indices->length; start += KEY_BLOCK, ids += KEY_BLOCK) {
        int64_t count = min_int64(indices->length - start, KEY_BLOCK);
        nock_span block = nock_span_slice(indices, start, count);
        row_list unknown = {rows, 0, block.validity != NULL};
        span_to_rows(&block, rows);
        if (look_up_entries(shared->ids + 1, rows, count, ids))
            continue;
        for (int64_t i = 0; i < count; i++) {
            rows[unknown.count] = rows[i];
            unknown.count += ids[i] == UNKNOWN_ENTRY;
        }
        CHECK(number_chosen(pass, &values, unknown, found, err));
        for (int64_t i = 0, next = 0; i < count; i++) {
            if (ids[i] == UNKNOWN_ENTRY)
                ids[i] = found[next++];
        }
    }
    return NOCK_OK;
}

static nock_status number_runs(column_pass pass, const nock_span *runs, uint32_t *ids,
                               nock_error *err)
{
    uint32_t run_ids[KEY_BLOCK];
    nock_span values = nock_span_child(runs, 1);
    row_range used = span_child_range(runs, 1);

    for (run_walk run = run_walk_start(runs); run_walk_next(&run);) {
        int64_t done = run.index - used.start;
        if (done % KEY_BLOCK == 0) {
            nock_span block =
                nock_span_slice(&values, run.index, min_int64(used.length - done, KEY_BLOCK));
            CHECK(key_column_number(pass, &block, run_ids, err));
        }
        uint32_t id = run_ids[done % KEY_BLOCK];
        for (int64_t row = run.start, end = run.start + run.length; row < end; row++)
            ids[row] = id;
    }
    return NOCK_OK;
}

nock_status key_column_number(column_pass pass, const nock_span *rows, uint32_t *ids,
                              nock_error *err)
{
    if (rows->layout == NOCK_LAYOUT_RUN_END)
        return number_runs(pass, rows, ids, err);
    if (rows->layout == NOCK_LAYOUT_DICTIONARY && pass.grown)
        return number_dictionary(pass, &pass.grown->entries, rows, ids, err);
    if (rows->layout == NOCK_LAYOUT_DICTIONARY)
        return find_in_dictionary(pass, rows, ids, err);
    for (int64_t start = 0; start < rows->length; start += KEY_BLOCK) {
        nock_span block = nock_span_slice(rows, start, min_int64(rows->length - start, KEY_BLOCK));
        if (key_column_is_nested(pass.column))
            CHECK(number_nested_block(pass, &block, ids + start, err));
        else
            CHECK(number_flat_block(pass, &block, ids + start, err));
    }
    return NOCK_OK;
}

nock_status key_column_entries(nock_context *ctx, const key_column *column,
                               const nock_array *dictionary, int64_t **out, nock_error *err)
{
    const uint32_t *known = column->entries.ids;
    int64_t count = key_column_count(column);
    int64_t *rows;
    *out = NULL;
    if (!known || column->entries.dictionary != dictionary || key_column_is_nested(column))
        return NOCK_OK;

    CHECK(ALLOCATE(rows, count));
    for (int64_t id = 0; id < count; id++)
        rows[id] = INT64_MAX;
    for (int64_t entry = dictionary->datum.length - 1; entry >= 0; entry--) {
        if (known[entry + 1] >= 2)
            rows[known[entry + 1] - 2] = entry;
    }
    if (column->table.null_id != NO_GROUP)
        rows[column->table.null_id] = NULL_ROW;
    bool are_all_found = true;
    for (int64_t id = 0; id < count; id++)
        are_all_found &= rows[id] != INT64_MAX;
    if (are_all_found)
        *out = MOVE(rows);
    memory_free(rows);
    return NOCK_OK;
}
