/* Schemas that come through the C Data interface. The bytes describe a tree of structs:
 *
 *     node: format NUL name NUL flags shape child-count pair-count (size bytes)... node...
 *
 * The interface has no sizes, so every pointer is sound, and leads to a block of the exact size. */
#include <stdlib.h>

#include "fuzz/harness.h"

#define MOST_NODES 200

enum {
    HAS_DICTIONARY = 1,
    /* Faults, which the upper bits of a shape choose. */
    NO_FORMAT = 1,
    NO_NAME,
    NO_CHILD_LIST,
    NEGATIVE_CHILD_COUNT,
    NEGATIVE_PAIR_COUNT,
    RELEASED,
    ABSENT,
    SHARED
};

typedef struct tree {
    fuzz_run *run;
    int64_t position;
    struct ArrowSchema *nodes[MOST_NODES];
    int count;
    int releases;
} tree;

static void release_node(struct ArrowSchema *node)
{
    ((tree *)node->private_data)->releases++;
    node->release = NULL;
}

static void *new_block(tree *self, const void *bytes, int64_t size, int64_t zeros)
{
    nock_buffer *owner;
    void *block = calloc(max_int64(size + zeros, 1), 1);
    OK(nock_buffer_wrap(NULL, NULL, 0, free, block, &owner, &test_error));
    own(self->run, owner);
    return size > 0 ? memcpy(block, bytes, size) : block;
}

static int next_byte(tree *self)
{
    return self->position < self->run->size ? self->run->bytes[self->position++] : 0;
}

static char *next_string(tree *self)
{
    int64_t start = self->position;
    int64_t size = 0;
    while (next_byte(self))
        size++;
    return new_block(self, self->run->bytes + start, size, 1);
}

static char *next_metadata(tree *self, bool is_negative)
{
    int32_t pairs = next_byte(self) % 8;
    text bytes = text_growing(NULL);

    if (pairs == 0)
        return NULL;
    text_append(&bytes, &(int32_t){is_negative ? -pairs : pairs}, sizeof pairs);
    for (int i = 0; i < 2 * pairs; i++) {
        int32_t size = next_byte(self);
        text_append(&bytes, &(int32_t){size == UINT8_MAX ? -1 : size}, sizeof size);
        while (size-- > 0)
            text_repeat(&bytes, (char)next_byte(self), 1);
    }
    char *metadata = new_block(self, bytes.data, bytes.length, 0);
    text_clear(&bytes);
    return metadata;
}

static struct ArrowSchema *next_node(tree *self)
{
    if (self->count == MOST_NODES)
        return NULL;
    struct ArrowSchema *node = new_block(self, NULL, 0, sizeof *node);
    self->nodes[self->count++] = node;

    node->format = next_string(self);
    node->name = next_string(self);
    int flags = next_byte(self);
    int shape = next_byte(self);
    int flaw = self->count > 1 || shape >> 1 < RELEASED ? shape >> 1 : 0;
    if (flaw == ABSENT || flaw == SHARED)
        return flaw == ABSENT ? NULL : self->nodes[flags % (self->count - 1)];

    node->flags = flags;
    node->n_children = next_byte(self);
    node->metadata = next_metadata(self, flaw == NEGATIVE_PAIR_COUNT);
    node->children = new_block(self, NULL, 0, node->n_children * (int64_t)sizeof node);
    for (int64_t i = 0; i < node->n_children; i++)
        node->children[i] = next_node(self);
    node->dictionary = shape & HAS_DICTIONARY ? next_node(self) : NULL;
    node->private_data = self;

    node->release = flaw == RELEASED ? NULL : release_node;
    node->format = flaw == NO_FORMAT ? NULL : node->format;
    node->name = flaw == NO_NAME ? NULL : node->name;
    node->children = flaw == NO_CHILD_LIST ? NULL : node->children;
    node->n_children = flaw == NEGATIVE_CHILD_COUNT ? -1 : node->n_children;
    return node;
}

static void use_schema(fuzz_run *run, const nock_schema *schema)
{
    struct ArrowSchema exported;
    nock_schema *back;
    nock_array *columns[UINT8_MAX];
    nock_batch *batch;
    int64_t length = choose(run, 3);

    if (fits(nock_schema_export(run->ctx, schema, &exported, &test_error)) &&
        fits(nock_schema_import(run->ctx, &exported, &back, &test_error)))
        REQUIRE(nock_schema_equals(own(run, back), schema, true));

    for (int64_t i = 0; i < nock_schema_field_count(schema); i++) {
        const nock_type *type = nock_field_type(nock_schema_field(schema, i));
        if (!succeeds(nock_array_nulls(run->ctx, type, length, &columns[i], &test_error)))
            return;
        own(run, columns[i]);
    }
    OK(nock_batch_create(NULL, schema, length, columns, &batch, &test_error));
    use_batch(run, own(run, batch));
}

static void run_schema(fuzz_run *run)
{
    tree self = {run};
    struct ArrowSchema *root = next_node(&self);
    nock_schema *schema = NULL;
    nock_field *field;

    if (choose(run, 2) == 0)
        succeeds(nock_schema_import(run->ctx, root, &schema, &test_error));
    else if (succeeds(nock_field_import(run->ctx, root, &field, &test_error)) && own(run, field))
        succeeds(nock_schema_create(run->ctx, &field, 1, NULL, &schema, &test_error));
    REQUIRE(self.releases == 1 && !root->release);
    require_modest_memory(run);
    if (schema)
        use_schema(run, own(run, schema));
}

static int32_t take_int32(const char **next)
{
    int32_t number;
    memcpy(&number, *next, sizeof number);
    *next += sizeof number;
    return number;
}

static void describe_node(const struct ArrowSchema *node, text *out)
{
    const char *next = node->metadata;
    int32_t pairs = next ? take_int32(&next) : 0;

    text_printf(out, "%s%c%s%c%c%c%c%c", node->format, 0, node->name ? node->name : "", 0,
                (int)node->flags, node->dictionary ? HAS_DICTIONARY : 0, (int)node->n_children,
                pairs);
    for (int i = 0; i < 2 * pairs; i++) {
        int32_t size = take_int32(&next);
        text_repeat(out, (char)size, 1);
        text_append(out, next, size);
        next += size;
    }
    for (int64_t i = 0; i < node->n_children; i++)
        describe_node(node->children[i], out);
    if (node->dictionary)
        describe_node(node->dictionary, out);
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    struct ArrowSchema exported;
    text bytes = text_growing(NULL);
    (void)seed;

    OK(nock_schema_export(NULL, nock_table_schema(table), &exported, &test_error));
    describe_node(&exported, &bytes);
    add_seed(0, bytes.data, bytes.length);
    text_clear(&bytes);
    exported.release(&exported);
}

static void write_seeds(void)
{
    for_seed_tables(3 * catalogue_count(), add_table);
    for (int64_t i = 0; nock_registry_entry(NOCK_ENTRY_EXTENSION, i); i++)
        add_word(nock_entry_name(nock_registry_entry(NOCK_ENTRY_EXTENSION, i)));
    add_words(
        "+s +l +L +vl +vL +w:0 +m +r +us: +ud:0,127 w:0 w:2147483647 d:38,-128,256 tsn:+01:00 "
        "\"shape\":[ \"permutation\":[ \"dim_names\":[ \"uniform_shape\":[");
}

const fuzz_target this_target = {run_schema, write_seeds};
