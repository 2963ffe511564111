/* The grouper. Each column numbers its own values. With several columns those numbers, the codes,
 * are packed into as few bits as they need, and the packed words are numbered in turn. */
#include "compute/grouper.h"

#include "base/context.h"
#include "compute/gather.h"
#include "compute/grouper_column.h"

/* Codes of up to this many bits in all stay tightly packed, which may allow a direct table. Wider
 * ones share out the spare bits, so that they need not be packed again as often. */
#define TIGHT_BITS 22

/* Where a column's code lies in a packed key. */
typedef struct code_field {
    int32_t word;
    int32_t shift;
    int32_t bits;
} code_field;

typedef struct packing {
    code_field *fields;
    key_table table;
} packing;

struct grouper {
    object object;
    int64_t count;
    packing packed;
    key_column columns[];
};

static void packing_clear(packing *packed)
{
    memory_free(packed->fields);
    key_table_clear(&packed->table);
}

static void clear_grouper(void *state)
{
    grouper *self = state;
    for (int64_t i = 0; i < self->count; i++)
        key_column_clear(&self->columns[i]);
    packing_clear(&self->packed);
}

nock_status grouper_create(nock_context *ctx, const nock_type *const *types, int64_t count,
                           grouper **out, nock_error *err)
{
    int64_t size = size_add(sizeof(grouper), size_multiply(count, sizeof(key_column)));
    *out = object_create(ctx, size, clear_grouper, err);
    if (!*out)
        return NOCK_ERROR_MEMORY;
    (*out)->count = count;
    for (int64_t i = 0; i < count; i++)
        key_column_start(&(*out)->columns[i], types[i]);
    return NOCK_OK;
}

int64_t grouper_count(const grouper *self)
{
    return self->count == 1 ? key_column_count(self->columns) : self->packed.table.keys.count;
}

static int32_t code_bits(const key_column *column)
{
    int64_t count = key_column_count(column);
    return count <= 2 ? 1 : 64 - __builtin_clzll((uint64_t)count - 1);
}

/* Gives each code `spare` bits more than it needs, and returns the number of words. */
static int64_t lay_out_fields(const grouper *self, int64_t spare, code_field *fields)
{
    code_field next = {0};
    for (int64_t i = 0; i < self->count; i++) {
        next.bits = (int32_t)min_int64(code_bits(&self->columns[i]) + spare, 32);
        if (next.shift + next.bits > 64)
            next = (code_field){next.word + 1, 0, next.bits};
        fields[i] = next;
        next.shift += next.bits;
    }
    return next.word + 1;
}

static nock_status packing_start(nock_context *ctx, const grouper *self, packing *out,
                                 nock_error *err)
{
    int64_t total = 0;
    int64_t spare = 0;
    CHECK(ALLOCATE(out->fields, self->count));
    for (int64_t i = 0; i < self->count; i++)
        total += code_bits(&self->columns[i]);
    int64_t words = lay_out_fields(self, 0, out->fields);
    while (total > TIGHT_BITS && spare < 32 &&
           lay_out_fields(self, spare + 1, out->fields) == words)
        spare++;
    lay_out_fields(self, spare, out->fields);
    out->table = (key_table){.words = words, .null_id = NO_GROUP};
    return NOCK_OK;
}

/* Packs a block of codes, of which each column has KEY_BLOCK. A missing one gives a wrong key. */
static void pack_codes(const packing *packed, int64_t columns, const uint32_t *restrict codes,
                       int64_t count, uint64_t *restrict keys)
{
    int64_t words = packed->table.words;
    memset(keys, 0, count * words * sizeof *keys);
    for (int64_t i = 0; i < columns; i++, codes += KEY_BLOCK) {
        code_field field = packed->fields[i];
        for (int64_t row = 0; words == 1 && row < count; row++)
            keys[row] |= (uint64_t)codes[row] << field.shift;
        for (int64_t row = 0; words > 1 && row < count; row++)
            keys[row * words + field.word] |= (uint64_t)codes[row] << field.shift;
    }
}

ALWAYS_INLINE uint32_t code_of(const packing *packed, int64_t column, int64_t id)
{
    code_field field = packed->fields[column];
    uint64_t word = key_table_key(&packed->table, id)[field.word];
    return (uint32_t)((word >> field.shift) & low_bits(field.bits));
}

/* Room for a block of packed keys, then for a block of codes of each column. */
typedef struct scratch {
    uint64_t *keys;
    uint32_t *codes;
} scratch;

static nock_status scratch_start(const grouper *self, scratch *out, nock_error *err)
{
    int64_t key_words = KEY_BLOCK * divide_up(self->count, 2);
    out->keys = memory_allocate(memory_context(self), 2 * key_words * 8, err);
    out->codes = out->keys ? (uint32_t *)(out->keys + key_words) : NULL;
    return out->keys ? NOCK_OK : NOCK_ERROR_MEMORY;
}

/* Adds the keys of `from` to `to`. `maps`, unless NULL, translates the codes of each column; `ids`
 * may be NULL. */
static nock_status transfer(const grouper *self, const packing *from, uint32_t *const *maps,
                            packing *to, uint32_t *ids, nock_error *err)
{
    nock_status status = NOCK_OK;
    uint32_t unwanted[KEY_BLOCK];
    scratch room;

    TRY(scratch_start(self, &room, err));
    for (int64_t start = 0; start < from->table.keys.count; start += KEY_BLOCK) {
        int64_t count = min_int64(from->table.keys.count - start, KEY_BLOCK);
        for (int64_t i = 0; i < self->count; i++) {
            uint32_t *codes = room.codes + i * KEY_BLOCK;
            for (int64_t row = 0; row < count; row++) {
                uint32_t code = code_of(from, i, start + row);
                codes[row] = maps ? maps[i][code] : code;
            }
        }
        pack_codes(to, self->count, room.codes, count, room.keys);
        TRY(key_table_add(memory_context(self), &to->table, room.keys, ALL_BITS, count,
                          ids ? ids + start : unwanted, err));
    }
done:
    memory_free(room.keys);
    return status;
}

/* Packs all keys again if the codes of a column have outgrown their field. */
static nock_status make_codes_fit(grouper *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    packing wider = {0};
    bool all_fit = self->packed.fields != NULL;
    for (int64_t i = 0; all_fit && i < self->count; i++)
        all_fit = code_bits(&self->columns[i]) <= self->packed.fields[i].bits;
    if (all_fit)
        return NOCK_OK;

    TRY(packing_start(memory_context(self), self, &wider, err));
    wider.table.rows_seen = self->packed.table.rows_seen;
    if (self->packed.fields)
        TRY(transfer(self, &self->packed, NULL, &wider, NULL, err));
    packing_clear(&self->packed);
    self->packed = wider;
    return NOCK_OK;
done:
    packing_clear(&wider);
    return status;
}

static void find_packed(const grouper *self, scratch room, int64_t count, uint32_t *ids)
{
    pack_codes(&self->packed, self->count, room.codes, count, room.keys);
    key_table_find(&self->packed.table, room.keys, ALL_BITS, count, ids);
    for (int64_t i = 0; i < self->count; i++) {
        for (int64_t row = 0; row < count; row++)
            ids[row] |= room.codes[i * KEY_BLOCK + row] == NO_GROUP ? NO_GROUP : 0;
    }
}

/* `grown` is `self` if new keys are added, and otherwise NULL. */
static nock_status number_rows(const grouper *self, grouper *grown, const nock_span *keys,
                               uint32_t *ids, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(self);
    scratch room;
    CHECK(context_check_cancelled(ctx, err));
    if (self->count == 1)
        return key_column_number((column_pass){ctx, self->columns, grown ? grown->columns : NULL},
                                 keys, ids, err);

    TRY(scratch_start(self, &room, err));
    for (int64_t start = 0; start < keys->length; start += KEY_BLOCK) {
        int64_t count = min_int64(keys->length - start, KEY_BLOCK);
        for (int64_t i = 0; i < self->count; i++) {
            column_pass pass = {ctx, &self->columns[i], grown ? &grown->columns[i] : NULL};
            nock_span block = nock_span_slice(&keys[i], start, count);
            TRY(key_column_number(pass, &block, room.codes + i * KEY_BLOCK, err));
        }
        if (!grown) {
            find_packed(self, room, count, ids + start);
            continue;
        }
        TRY(make_codes_fit(grown, err));
        pack_codes(&self->packed, self->count, room.codes, count, room.keys);
        TRY(key_table_add(ctx, &grown->packed.table, room.keys, ALL_BITS, count, ids + start, err));
    }
done:
    memory_free(room.keys);
    return status;
}

nock_status grouper_add(grouper *self, const nock_span *keys, uint32_t *ids, nock_error *err)
{
    return number_rows(self, self, keys, ids, err);
}

nock_status grouper_find(const grouper *self, const nock_span *keys, uint32_t *ids, nock_error *err)
{
    if (grouper_count(self) > 0)
        return number_rows(self, NULL, keys, ids, err);
    for (int64_t row = 0; row < keys->length; row++)
        ids[row] = NO_GROUP;
    return NOCK_OK;
}

static nock_status merge_column(nock_context *ctx, key_column *column, const key_column *other,
                                uint32_t *ids, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_chunked *values = NULL;

    TRY(key_column_values(ctx, other, &values, err));
    for (int64_t i = 0; i < values->count; i++) {
        nock_span rows = nock_array_span(values->chunks[i]);
        TRY(key_column_number((column_pass){ctx, column, column}, &rows, ids + values->starts[i],
                              err));
    }
done:
    nock_chunked_release(values);
    return status;
}

nock_status grouper_merge(grouper *self, const grouper *other, uint32_t *ids, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(self);
    uint32_t **maps = NULL;
    if (grouper_count(other) == 0)
        return NOCK_OK;
    if (self->count == 1)
        return merge_column(ctx, self->columns, other->columns, ids, err);

    TRY(ALLOCATE(maps, self->count));
    for (int64_t i = 0; i < self->count; i++) {
        TRY(ALLOCATE(maps[i], key_column_count(&other->columns[i])));
        TRY(merge_column(ctx, &self->columns[i], &other->columns[i], maps[i], err));
    }
    TRY(make_codes_fit(self, err));
    TRY(transfer(self, &other->packed, maps, &self->packed, ids, err));
done:
    for (int64_t i = 0; maps && i < self->count; i++)
        memory_free(maps[i]);
    memory_free((void *)maps);
    return status;
}

nock_status grouper_keys(const grouper *self, int64_t column, nock_chunked **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(self);
    int64_t count = grouper_count(self);
    nock_chunked *values = NULL;
    int64_t *codes = NULL;
    *out = NULL;
    if (self->count == 1 || count == 0)
        return key_column_values(ctx, &self->columns[column], out, err);

    TRY(key_column_values(ctx, &self->columns[column], &values, err));
    TRY(ALLOCATE(codes, count));
    for (int64_t id = 0; id < count; id++)
        codes[id] = code_of(&self->packed, column, id);
    TRY(gather_column(ctx, &values->datum, (row_list){codes, count}, out, err));
done:
    memory_free(codes);
    nock_chunked_release(values);
    return status;
}

nock_status grouper_key_entries(const grouper *self, int64_t column, const nock_array *dictionary,
                                int64_t **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(self);
    int64_t *by_code;
    *out = NULL;
    CHECK(key_column_entries(ctx, &self->columns[column], dictionary, &by_code, err));
    if (!by_code || self->count == 1) {
        *out = by_code;
        return NOCK_OK;
    }
    TRY(ALLOCATE(*out, grouper_count(self)));
    for (int64_t id = 0; id < grouper_count(self); id++)
        (*out)[id] = by_code[code_of(&self->packed, column, id)];
done:
    memory_free(by_code);
    return status;
}
