/* Names: of columns, of earlier results, and of the fields of structs. */
#include "base/scanner.h"
#include "base/suggest.h"
#include "expr/binder.h"

/* Start as {.wanted = name}. The counts are of exact matches, then of those in any letter case. */
typedef struct name_search {
    const char *wanted;
    int64_t counts[2];
    int64_t found[2];
} name_search;

static void consider(name_search *search, const char *name, int64_t value)
{
    if (!spells(search->wanted, (int64_t)strlen(search->wanted), name))
        return;
    int sort = strcmp(search->wanted, name) != 0;
    if (search->counts[sort] == 0 || search->found[sort] != value)
        search->counts[sort]++;
    search->found[sort] = value;
}

static int64_t conclude(const name_search *search, int64_t *value)
{
    int sort = search->counts[0] == 0;
    *value = search->found[sort];
    return search->counts[sort];
}

int64_t find_field(const nock_type *parent, const char *name, int64_t *index)
{
    name_search search = {name};
    for (int64_t i = 0; i < parent->field_count; i++)
        consider(&search, parent->fields[i]->name, i);
    return conclude(&search, index);
}

int64_t find_name(const vector *names, const char *name, int64_t *step)
{
    name_search search = {name};
    for (int64_t i = 0; names && i < names->count; i++) {
        named_step known = ((const named_step *)names->items)[i];
        consider(&search, known.name, known.step);
    }
    return conclude(&search, step);
}

/* The NOCK_ERROR_ARGUMENT for a name that has several matches. */
static nock_status ambiguous_name(const syntax *node, int64_t matches, nock_error *err)
{
    return MISTAKE(node->at, NOCK_ERROR_ARGUMENT,
                   "%" PRId64 " %s are named \"%.*s\", exactly or else in some letter case",
                   matches, node->kind == SYNTAX_FIELD ? "fields" : "columns", QUOTED_MAX,
                   node->text);
}

static suggestion nearest_field(const nock_type *parent, const char *name)
{
    suggestion search = {.wanted = name};
    for (int64_t i = 0; i < parent->field_count; i++)
        suggestion_consider(&search, parent->fields[i]->name);
    return search;
}

static bool is_word_character(char each)
{
    return is_digit(each) || each == '_' || (uint8_t)each >= 0x80 ||
           (ascii_lower(each) >= 'a' && ascii_lower(each) <= 'z');
}

static bool needs_quotes(const char *name)
{
    const char *end = name;
    while (is_word_character(*end) || *end == '.')
        end++;
    return *end && end > name;
}

/* The longest name of a column that needs quotes and stands at `at` without them, or NULL. */
static const char *bare_name_at(const nock_schema *schema, const char *at)
{
    const char *found = NULL;
    for (int64_t i = 0; i < schema->type->field_count; i++) {
        const char *name = schema->type->fields[i]->name;
        if (*name == *at && strncmp(at, name, strlen(name)) == 0 && needs_quotes(name) &&
            !is_word_character(at[strlen(name)]) && (!found || strlen(name) > strlen(found)))
            found = name;
    }
    return found;
}

static nock_status ask_for_quotes(const char *source, const char *at, const char *name,
                                  nock_status status, nock_error *err)
{
    place whole = {source, at - source, at - source + (int64_t)strlen(name)};
    return MISTAKE(whole, status, "the name of this column needs double quotes: \"%.*s\"",
                   QUOTED_MAX, name);
}

static nock_status unknown_column(const scope *in, const syntax *node, nock_error *err)
{
    const char *bare = bare_name_at(in->schema, place_text(node->at));
    if (bare)
        return ask_for_quotes(node->at.source, place_text(node->at), bare, NOCK_ERROR_NOT_FOUND,
                              err);

    suggestion search = nearest_field(in->schema->type, node->text);
    for (int64_t i = 0; in->names && i < in->names->count; i++)
        suggestion_consider(&search, ((const named_step *)in->names->items)[i].name);

    char hints[3 * QUOTED_MAX];
    text out = text_fixed(hints, sizeof hints);
    if (search.best)
        text_printf(&out, "; did you mean \"%.*s\"?", QUOTED_MAX, search.best);
    if (*place_text(node->at) == '"' || !search.best)
        text_printf(&out, "%s goes in single quotes: '%.*s'", search.best ? " Text" : "; text",
                    QUOTED_MAX, node->text);
    return MISTAKE(node->at, NOCK_ERROR_NOT_FOUND, "no column is named \"%.*s\"%s", QUOTED_MAX,
                   node->text, hints);
}

static bool spells_column(const scope *in, const syntax *node)
{
    int64_t index = 0;
    return node->kind == SYNTAX_STRING && find_field(in->schema->type, node->text, &index) > 0;
}

nock_status refuse_quoted_column(const scope *in, const syntax *node, nock_error *err)
{
    if (node->has_alias || !spells_column(in, node))
        return NOCK_OK;
    return MISTAKE(node->at, NOCK_ERROR_ARGUMENT,
                   "this is text, the same for every row; the column is \"%.*s\", in double quotes",
                   QUOTED_MAX, node->text);
}

nock_status refuse_quoted_subject(const scope *in, const syntax *test, nock_error *err)
{
    bool is_null_test = test->kind == SYNTAX_CALL && test->operands &&
                        (!strcmp(test->text, "is_null") || !strcmp(test->text, "is_valid"));
    if (!is_null_test && (test->kind < SYNTAX_COMPARISON || test->kind > SYNTAX_IN))
        return NOCK_OK;
    /* A program may write `'name' = 'name'` to choose among columns. */
    for (const syntax *other = test->operands->next; other; other = other->next) {
        if (!syntax_is_literal(other) || spells_column(in, other))
            return NOCK_OK;
    }
    return refuse_quoted_column(in, test->operands, err);
}

nock_status blame_missing_quotes(const nock_schema *schema, const char *source, nock_status status,
                                 nock_error *err)
{
    char quote = 0;
    for (const char *at = source; *at; at++) {
        if (quote ? *at == quote : strchr("\"`'", *at) != NULL)
            quote = quote ? '\0' : *at;
        bool starts_word = !quote && (at == source || !is_word_character(at[-1]));
        const char *name = starts_word ? bare_name_at(schema, at) : NULL;
        if (name && strchr(name, ' '))
            return ask_for_quotes(source, at, name, status, err);
    }
    return status;
}

static nock_status bind_input(const scope *in, place at, int64_t index, int64_t *step,
                              nock_error *err)
{
    if (in->groups)
        return MISTAKE(at, NOCK_ERROR_ARGUMENT,
                       "a column must be %sinside an aggregate here, such as max(%.*s)",
                       in->groups->key_count > 0 ? "a key of the groups or " : "",
                       place_quoted_size(at), place_text(at));
    return program_add_input(in->ctx, in->target, index, type_child(in->schema->type, index), step,
                             err);
}

nock_status bind_column(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    int64_t index = 0;
    int64_t columns = find_field(in->schema->type, node->text, &index);
    int64_t names = columns == 0 || in->groups ? find_name(in->names, node->text, step) : 0;
    int64_t matches = names > 0 ? names : columns;

    if (matches == 0)
        return unknown_column(in, node, err);
    if (matches > 1)
        return ambiguous_name(node, matches, err);
    return names > 0 ? NOCK_OK : bind_input(in, node->at, index, step, err);
}

/* a.b is the column "a.b", if there is one and there is no column a. */
static bool is_dotted_column(const scope *in, const syntax *node, int64_t *index)
{
    const syntax *root = node;
    char name[4 * QUOTED_MAX];
    text whole = text_fixed(name, sizeof name);

    while (root->kind == SYNTAX_FIELD)
        root = root->operands;
    text_append(&whole, place_text(node->whole), node->whole.end - node->whole.start);
    return root->kind == SYNTAX_COLUMN && whole.length < whole.capacity &&
           find_field(in->schema->type, root->text, index) == 0 &&
           find_field(in->schema->type, name, index) == 1;
}

nock_status bind_field(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    nock_options *options = NULL;
    int64_t index = 0;
    if (is_dotted_column(in, node, &index))
        return bind_input(in, node->whole, index, step, err);
    CHECK(bind_node(in, node->operands, step, err));

    const nock_type *parent = value_type(in, *step);
    if (parent->family != NOCK_FAMILY_STRUCT && parent->family != NOCK_FAMILY_UNION)
        return MISTAKE(node->at, NOCK_ERROR_TYPE, "only a struct has fields, and this is %s",
                       TYPE_NAME(parent));
    int64_t matches = find_field(parent, node->text, &index);
    if (matches > 1)
        return ambiguous_name(node, matches, err);
    if (matches == 0) {
        suggestion search = nearest_field(parent, node->text);
        return point_at(node->at, suggestion_error(&search, "field", err), err);
    }
    CHECK(held_options(in, &options, err));
    CHECK(nock_options_set_int64(options, "indices", index, err));
    return add_call(in, node->whole, "struct_field", step, 1, options, step, err);
}
