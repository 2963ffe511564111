/* Writing JSON Lines: an object for each row, with every column's key and no spaces. */
#include "json/writer.h"

#include "base/context.h"
#include "core/datum.h"
#include "text/json_spell.h"
#include "text/writer.h"
#include "json/names.h"
#include "json/syntax.h"

/* A tile with more text than this is taken one row at a time. */
#define TILE_BYTES (16 << 20)
#define ROW_BYTES INT32_MAX

typedef struct json_options {
    int non_finite;
    int compression;
} json_options;

static const char *const spellings[] = {"word", "string", "null", NULL};

const nock_option json_write_options[] = {
    {"non_finite", NOCK_OPTION_CHOICE, offsetof(json_options, non_finite), "word",
     "NaN, Infinity and -Infinity as those words, which strict JSON lacks, in quotes, or as null",
     spellings},
    TEXT_COMPRESSION_OPTION(json_options, compression),
    {0}};

typedef struct json_writer {
    nock_context *ctx;
    nock_type *type;
    json_non_finite non_finite;
} json_writer;

static nock_status write_rows(const void *state, const nock_batch *batch, int64_t *row, int64_t end,
                              void **scratch, text *out, nock_error *err)
{
    const json_writer *self = state;
    if (!*scratch)
        CHECK(json_speller_create(self->ctx, self->type, self->non_finite, (json_speller **)scratch,
                                  err));
    for (int64_t step = CELL_ROWS; *row < end && out->length <= TEXT_PIECE_BYTES;) {
        int64_t count = min_int64(step, end - *row);
        nock_status status = json_spell_lines(*scratch, batch, *row, count,
                                              count > 1 ? TILE_BYTES : ROW_BYTES, out, err);
        if (status == NOCK_OK)
            *row += count;
        else if (status == NOCK_ERROR_LIMIT && count > 1)
            step = 1;
        else
            return status;
    }
    return NOCK_OK;
}

static void free_scratch(void *scratch)
{
    json_speller_free(scratch);
}

static void writer_release(void *state)
{
    json_writer *self = state;
    nock_type_release(self->type);
    nock_context_release(self->ctx);
    memory_free(self);
}

/* Refuses a struct, at any depth, that has one name twice. */
static nock_status check_keys(nock_context *ctx, const nock_type *type, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *parent = type->family == NOCK_FAMILY_MAP ? type_child(type, 0) : type;
    json_names seen = {0};
    json_name *keys = NULL;

    for (int64_t i = 0; i < parent->field_count; i++)
        CHECK(check_keys(ctx, type_child(parent, i), err));
    if (type->family != NOCK_FAMILY_STRUCT)
        return NOCK_OK;
    TRY(ALLOCATE(keys, type->field_count));
    for (int64_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i]->name;
        keys[i] = (json_name){name, (int64_t)strlen(name)};
        if (json_names_find(&seen, keys[i]))
            FAIL(NOCK_ERROR_INVALID,
                 "jsonl: two columns are named \"%s\", and an object has each key once",
                 JSON_SHOWN(name, keys[i].size));
        TRY(json_names_reserve(ctx, &seen, err));
        json_names_add(&seen, &keys[i]);
    }
done:
    json_names_clear(&seen);
    memory_free(keys);
    return status;
}

nock_status json_open_writer(nock_context *ctx, nock_output *output, const nock_schema *schema,
                             const nock_options *options, nock_writer **out, nock_error *err)
{
    static const text_formatter formatter = {write_rows, free_scratch, writer_release};
    json_options given = {0};
    json_writer *self;
    *out = NULL;

    CHECK(options_read(options, json_write_options, "jsonl", &given, err));
    CHECK(check_keys(ctx, schema->type, err));
    CHECK(ALLOCATE(self, 1));
    *self = (json_writer){nock_context_retain(ctx), nock_type_retain(schema->type),
                          (json_non_finite)given.non_finite};
    return text_open_writer(ctx, output, schema, given.compression, NULL, &formatter, self, out,
                            err);
}
