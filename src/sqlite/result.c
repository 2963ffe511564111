/* The rows of a run: reading ahead, choosing each column's type, and making batches. */
#include "sqlite/result.h"

#include <nock/bridge.h>

#include "core/datum.h"
#include "sqlite/convert.h"

/* A batch ends at so many bytes, unless an option gives its rows; then only at the second. */
#define BATCH_BYTES (16 << 20)
#define MOST_BATCH_BYTES (1 << 30)

/* The types that a column tries, in order. It never goes back. */
typedef enum rank { RANK_DECLARED, RANK_INTEGER, RANK_REAL, RANK_STRING, RANK_BINARY } rank;

struct result_column {
    char *name;
    nock_type *declared;        /* or NULL */
    const nock_type *otherwise; /* for no value and no declared type; or NULL */
    bool is_asked_for;          /* `declared` comes from an option */
    unsigned seen;              /* the classes so far, but for null */
    bool had_long_integer;      /* that no real holds, in a block that is gone */
    bool is_required;
    rank rank;
};

static nock_status describe_columns(sqlite_result *self, nock_error *err)
{
    nock_context *ctx = self->run.connection->ctx;
    sqlite3_stmt *program = self->run.program;
    CHECK(ALLOCATE(self->columns, sqlite3_column_count(program)));
    self->width = sqlite3_column_count(program);

    for (int i = 0; i < self->width; i++) {
        result_column *column = &self->columns[i];
        const char *name = sqlite3_column_name(program, i);
        CHECK(sqlite_check(NULL, name ? SQLITE_OK : SQLITE_NOMEM, err));
        column->name = memory_copy_string(ctx, name, (int64_t)strlen(name), err);
        if (!column->name)
            return NOCK_ERROR_MEMORY;
        column->declared = nock_type_retain(sqlite_type_setting(self->options, name));
        column->is_asked_for = column->declared != NULL;
        if (!column->is_asked_for)
            CHECK(sqlite_declared_type(ctx, sqlite3_column_decltype(program, i), &column->declared,
                                       &column->otherwise, err));
    }
    return NOCK_OK;
}

/* Reading ahead */

/* The run stands on the next row, if it is active. So a result whose last row was read has also
 * given up its locks. */
static nock_status fill_block(sqlite_result *self, row_block *block, nock_error *err)
{
    const setting *rows = &self->options->settings[SETTING_BATCH_ROWS];
    int64_t most_rows = rows->number;
    int64_t most_bytes = rows->is_set ? MOST_BATCH_BYTES : BATCH_BYTES;
    sqlite_run *run = &self->run;
    while (run->is_active && block->length < most_rows && block->size < most_bytes) {
        if (UNLIKELY(run->parameters) && sqlite3_column_count(run->program) != self->width)
            return REFUSE(INVALID_STATE, "the statement's columns changed while it ran");
        CHECK(sqlite_block_add_row(block, run->program, err));
        CHECK(sqlite_run_step(run, err));
    }
    return sqlite_block_seal(block, err);
}

static nock_status add_block(sqlite_result *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    row_block *block = NULL;

    TRY(sqlite_check_cancelled(self->run.connection, err));
    TRY(sqlite_block_create(self->run.connection->ctx, self->width, self->last, &block, err));
    TRY(fill_block(self, block, err));
    for (int i = 0; i < self->width; i++)
        self->columns[i].seen |= block->columns[i].seen & ~CLASS_BIT(SQLITE_NULL);
    block->first_row = self->gathered;
    self->gathered += block->length;
    *(self->last ? &self->last->next : &self->first) = block;
    self->last = MOVE(block);
done:
    sqlite_block_free(block);
    return status;
}

static void gather(sqlite_result *self)
{
    self->failure.status = add_block(self, &self->failure);
    if (self->failure.status != NOCK_OK || !self->run.is_active)
        sqlite_run_stop(&self->run);
}

void sqlite_result_spool(sqlite_result *self)
{
    while (self->run.is_active)
        gather(self);
}

static bool has_unknown_type(const sqlite_result *self)
{
    for (int i = 0; i < self->width; i++) {
        if (!self->columns[i].declared && !self->columns[i].seen)
            return true;
    }
    return false;
}

static nock_status look_ahead(sqlite_result *self, bool whole, nock_error *err)
{
    const setting *settings = self->options->settings;
    int64_t held = 0;
    for (const row_block *block = self->first; block; block = block->next)
        held += block->size;

    whole |= settings[SETTING_WHOLE_RESULT].number;
    while (self->run.is_active &&
           (whole || self->gathered == self->position ||
            held < settings[SETTING_SAMPLE_BYTES].number ||
            (held < settings[SETTING_LOOKAHEAD_BYTES].number && has_unknown_type(self)))) {
        gather(self);
        held += self->last ? self->last->size : 0;
    }
    return error_repeat(&self->failure, err);
}

/* Choosing types */

static nock_status refuse_value(const result_column *column, const nock_type *type,
                                const row_block *block, int index, int64_t row, nock_error *err)
{
    char storage[400];
    text value = text_fixed(storage, sizeof storage);
    int class = block->columns[index].classes[row];
    sqlite_write_cell(&value, &block->columns[index], row);

    if (type->family == NOCK_FAMILY_STRING &&
        (class == SQLITE_TEXT || (class == SQLITE_BLOB && column->is_asked_for))) {
        nock_error_set(err, NOCK_ERROR_INVALID,
                       "%s is not valid UTF-8; set the option " OPTION_TYPE "%s to binary", storage,
                       column->name);
    } else if (column->is_asked_for) {
        nock_error_set(err, NOCK_ERROR_INVALID,
                       "%s does not fit %s, which the option " OPTION_TYPE "%s sets", storage,
                       TYPE_NAME(type), column->name);
    } else {
        nock_error_set(err, NOCK_ERROR_INVALID,
                       "%s does not fit %s, the column's type so far; set the option " OPTION_TYPE
                       "%s, or " OPTION_WHOLE_RESULT " to true",
                       storage, TYPE_NAME(type), column->name);
        sqlite_classify(err, ADBC_STATUS_INVALID_DATA, SQLITE_MISMATCH);
    }
    error_prefix(err, "column \"%s\", row %" PRId64 ": ", column->name, block->first_row + row);
    return NOCK_ERROR_INVALID;
}

/* NULL if the classes that the column has shown rule its rank out. */
static const nock_type *candidate(const result_column *column)
{
    bool has_blobs = column->seen & CLASS_BIT(SQLITE_BLOB);
    bool holds_nans = column->declared && column->declared->family == NOCK_FAMILY_FLOAT;
    switch (column->rank) {
    case RANK_DECLARED:
        return column->declared;
    case RANK_INTEGER:
        return column->seen == CLASS_BIT(SQLITE_INTEGER) && !holds_nans
                   ? nock_type_simple(NOCK_TYPE_INT64)
                   : NULL;
    case RANK_REAL:
        return (holds_nans || !(column->seen & ~NUMBER_BITS)) && !column->had_long_integer
                   ? nock_type_simple(NOCK_TYPE_FLOAT64)
                   : NULL;
    case RANK_STRING:
        return has_blobs ? NULL : nock_type_simple(NOCK_TYPE_STRING);
    case RANK_BINARY:
        break;
    }
    return nock_type_simple(NOCK_TYPE_BINARY);
}

/* Converts the column in every block that is held, to the first type that suits them all. */
static nock_status choose_type(sqlite_result *self, int index, const nock_type **out,
                               nock_error *err)
{
    result_column *column = &self->columns[index];
    if (!column->seen && !column->declared) {
        bool may_have_values = self->run.is_active;
        *out = column->otherwise
                   ? column->otherwise
                   : nock_type_simple(may_have_values ? NOCK_TYPE_STRING : NOCK_TYPE_NULL);
        return NOCK_OK;
    }

    for (;; column->rank++) {
        conversion job = {candidate(column), column->is_asked_for, -1};
        row_block *block = self->first;
        if (!job.type)
            continue;
        for (; block; block = block->next) {
            CHECK(sqlite_check_cancelled(self->run.connection, err));
            CHECK(sqlite_convert(self->run.connection->ctx, &job, &block->columns[index],
                                 block->length, err));
            if (job.misfit >= 0)
                break;
        }
        *out = job.type;
        /* Text that is not UTF-8 is a fault of the rows, not of the schema. */
        if (!block || (self->is_described && column->rank == RANK_STRING))
            return NOCK_OK;
        if (column->is_asked_for || column->rank == RANK_STRING)
            return refuse_value(column, job.type, block, index, job.misfit, err);
    }
}

static nock_status make_schema(sqlite_result *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->run.connection->ctx;
    nock_field **fields = NULL;

    nock_schema_release(MOVE(self->schema));
    TRY(ALLOCATE(fields, self->width));
    for (int i = 0; i < self->width; i++) {
        const result_column *column = &self->columns[i];
        const nock_type *type;
        TRY(choose_type(self, i, &type, err));
        bool nullable = !column->is_required || type->family == NOCK_FAMILY_NULL;
        TRY(nock_field_create(ctx, column->name, type, nullable, NULL, &fields[i], err));
    }
    TRY(nock_schema_create(ctx, fields, self->width, NULL, &self->schema, err));
done:
    handles_free(fields, self->width);
    return status;
}

static nock_status reach_first_row(sqlite_result *self, nock_error *err)
{
    if (self->run.is_active)
        CHECK(sqlite_run_step(&self->run, err));
    CHECK(describe_columns(self, err));
    if (!self->run.is_active)
        sqlite_run_stop(&self->run);
    return NOCK_OK;
}

nock_status sqlite_result_publish(sqlite_result *self, bool whole, nock_error *err)
{
    if (!self->columns)
        CHECK(reach_first_row(self, err));
    CHECK(look_ahead(self, whole, err));
    return make_schema(self, err);
}

/* Batches */

static nock_status convert_published(sqlite_result *self, row_block *block, int index,
                                     nock_error *err)
{
    const result_column *column = &self->columns[index];
    block_column *values = &block->columns[index];
    conversion job = {type_child(self->schema->type, index), column->is_asked_for};

    /* A string column that was a guess does not spell out what turn out to be numbers. */
    if (job.type->family == NOCK_FAMILY_STRING && !column->declared &&
        column->rank == RANK_DECLARED && !(column->seen & CLASS_BIT(SQLITE_TEXT))) {
        conversion blank = {nock_type_simple(NOCK_TYPE_NULL)};
        CHECK(sqlite_convert(self->run.connection->ctx, &blank, values, block->length, err));
        if (blank.misfit >= 0)
            return refuse_value(column, job.type, block, index, blank.misfit, err);
    }
    CHECK(sqlite_convert(self->run.connection->ctx, &job, values, block->length, err));
    return job.misfit < 0 ? NOCK_OK : refuse_value(column, job.type, block, index, job.misfit, err);
}

static nock_status make_batch(sqlite_result *self, row_block *block, nock_batch **out,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->run.connection->ctx;
    nock_array **arrays = NULL;
    nock_batch *batch = NULL;

    TRY(ALLOCATE(arrays, self->width));
    for (int i = 0; i < self->width; i++) {
        TRY(convert_published(self, block, i, err));
        arrays[i] = block->columns[i].array;
    }
    TRY(nock_batch_create(ctx, self->schema, block->length, arrays, &batch, err));
    if (self->position == block->first_row)
        *out = MOVE(batch);
    else
        TRY(nock_batch_slice(ctx, batch, self->position - block->first_row, INT64_MAX, out, err));
    self->position = block->first_row + block->length;
done:
    nock_batch_release(batch);
    memory_free(arrays);
    return status;
}

static void drop_blocks_before(sqlite_result *self, int64_t row)
{
    while (self->first && self->first->first_row + self->first->length <= row) {
        row_block *block = self->first;
        self->first = block->next;
        sqlite_block_free(block);
    }
    if (!self->first)
        self->last = NULL;
}

nock_status sqlite_result_next(sqlite_result *self, nock_batch **out, nock_error *err)
{
    *out = NULL;
    if (self->position == self->gathered && self->run.is_active)
        gather(self);
    drop_blocks_before(self, self->position);
    return self->first ? make_batch(self, self->first, out, err)
                       : error_repeat(&self->failure, err);
}

nock_status sqlite_result_seek(sqlite_result *self, int64_t row, nock_error *err)
{
    int64_t earliest = self->first ? self->first->first_row : self->position;
    if (row < earliest || row > self->position)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "the result can resume at rows %" PRId64 " to %" PRId64 ", not at %" PRId64,
                     earliest, self->position, row);
    self->position = row;
    return NOCK_OK;
}

void sqlite_result_clear(sqlite_result *self)
{
    sqlite_run_stop(&self->run);
    drop_blocks_before(self, INT64_MAX);
    for (int i = 0; i < self->width; i++) {
        memory_free(self->columns[i].name);
        nock_type_release(self->columns[i].declared);
    }
    memory_free(self->columns);
    nock_schema_release(self->schema);
    *self = (sqlite_result){0};
}

/* Describing */

/* A view's columns have no constraints, and SQLite says so with an error. */
static nock_status find_required(sqlite_result *self, const sqlite_table *table, nock_error *err)
{
    sqlite3 *db = self->run.connection->db;
    for (int i = 0; table && i < self->width; i++) {
        int not_null = 0;
        int code =
            sqlite3_table_column_metadata(db, table->catalog, table->name, self->columns[i].name,
                                          NULL, NULL, &not_null, NULL, NULL);
        CHECK(sqlite_check(db, code == SQLITE_ERROR ? SQLITE_OK : code, err));
        self->columns[i].is_required = not_null;
    }
    return NOCK_OK;
}

static bool has_long_integer(const block_column *values, int64_t length)
{
    for (int64_t row = 0; (values->seen & CLASS_BIT(SQLITE_INTEGER)) && row < length; row++) {
        if (values->classes[row] == SQLITE_INTEGER &&
            !sqlite_real_holds(block_cell(values, row).integer))
            return true;
    }
    return false;
}

/* Widens the columns to suit all the rows, holding one block at a time. */
static nock_status survey(sqlite_result *self, nock_error *err)
{
    while (self->run.is_active) {
        gather(self);
        CHECK(error_repeat(&self->failure, err));
        for (int i = 0; i < self->width; i++) {
            const nock_type *type;
            self->columns[i].had_long_integer |=
                has_long_integer(&self->last->columns[i], self->last->length);
            CHECK(choose_type(self, i, &type, err));
        }
        drop_blocks_before(self, INT64_MAX);
    }
    return NOCK_OK;
}

nock_status sqlite_describe_result(sqlite_connection *connection, const sqlite_handle *options,
                                   sqlite3_stmt *program, const sqlite_table *table,
                                   struct ArrowSchema *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    bool whole = options->settings[SETTING_WHOLE_RESULT].number;
    sqlite_result result = {.run = {connection, program}, .options = options};

    TRY(describe_columns(&result, err));
    if ((whole || has_unknown_type(&result)) && result.width > 0 &&
        sqlite3_stmt_readonly(program) && sqlite3_bind_parameter_count(program) == 0) {
        sqlite_result_clear(&result);
        result.options = options;
        TRY(sqlite_run_start(&result.run, connection, program, NULL, false, err));
        TRY(reach_first_row(&result, err));
    }
    result.is_described = true;
    TRY(find_required(&result, table, err));
    TRY(whole ? survey(&result, err) : look_ahead(&result, false, err));
    TRY(make_schema(&result, err));
    TRY(nock_schema_export(connection->ctx, result.schema, out, err));
done:
    sqlite_result_clear(&result);
    return status;
}
