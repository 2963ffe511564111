/* The registry. Entries are only ever added, so look-ups take no lock. */
#include "base/registry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/suggest.h"

#define KIND_COUNT (NOCK_ENTRY_EXTENSION + 1)
#define MOST_ENTRIES 2048
#define SLOT_COUNT (2 * MOST_ENTRIES)

typedef struct shelf {
    const nock_entry *entries[MOST_ENTRIES];
    _Atomic int64_t count;
    _Atomic uint16_t slots[SLOT_COUNT]; /* 1 + an index into `entries`, by hash of the name */
} shelf;

static const char *const kind_names[KIND_COUNT] = {"function", "format", "extension type"};
static shelf shelves[KIND_COUNT];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* The slot that holds `name`, or the empty one where it belongs. */
static _Atomic uint16_t *find_slot(shelf *list, const char *name, const nock_entry **found)
{
    uint32_t hash = 0;
    for (const char *next = name; *next; next++)
        hash = hash * 31 + (uint8_t)*next;
    for (;; hash++) {
        _Atomic uint16_t *slot = &list->slots[hash % SLOT_COUNT];
        uint16_t number = atomic_load_explicit(slot, memory_order_acquire);
        *found = number ? list->entries[number - 1] : NULL;
        if (!*found || strcmp((*found)->name, name) == 0)
            return slot;
    }
}

static nock_status add_entry(nock_entry_kind kind, const nock_entry *entry, nock_error *err)
{
    shelf *list = &shelves[kind];
    const nock_entry *taken;
    _Atomic uint16_t *slot = find_slot(list, entry->name, &taken);
    if (taken)
        return ERROR(NOCK_ERROR_ARGUMENT, "the %s \"%s\" is already registered", kind_names[kind],
                     entry->name);
    if (list->count == MOST_ENTRIES)
        return ERROR(NOCK_ERROR_LIMIT, "the registry holds at most %d of each kind", MOST_ENTRIES);
    list->entries[list->count] = entry;
    *slot = (uint16_t)++list->count;
    return NOCK_OK;
}

static void add_builtins(void)
{
    for (nock_entry_kind kind = 0; kind < KIND_COUNT; kind++) {
        for (const entry_table *const *table = builtin_tables(kind); *table; table++) {
            for (int64_t i = 0; i < (*table)->count; i++) {
                const void *entry = (const char *)(*table)->definitions + i * (*table)->stride;
                add_entry(kind, entry, NULL);
            }
        }
    }
}

static shelf *shelf_of(nock_entry_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_builtins);
    return (unsigned)kind < KIND_COUNT ? &shelves[kind] : NULL;
}

nock_status registry_add(nock_entry_kind kind, const nock_entry *entry, nock_error *err)
{
    shelf_of(kind);
    pthread_mutex_lock(&adding);
    nock_status status = add_entry(kind, entry, err);
    pthread_mutex_unlock(&adding);
    return status;
}

const nock_entry *registry_lookup(nock_entry_kind kind, const char *name)
{
    const nock_entry *found;
    find_slot(shelf_of(kind), name, &found);
    return found;
}

const nock_entry *nock_registry_entry(nock_entry_kind kind, int64_t index)
{
    const shelf *list = shelf_of(kind);
    return list && index >= 0 && index < list->count ? list->entries[index] : NULL;
}

nock_status nock_registry_find(nock_entry_kind kind, const char *name, const nock_entry **out,
                               nock_error *err)
{
    *out = NULL;
    if (!name || (unsigned)kind >= KIND_COUNT)
        return ERROR(NOCK_ERROR_ARGUMENT, "a look-up needs a kind of entry and a name");
    *out = registry_lookup(kind, name);
    if (*out)
        return NOCK_OK;

    suggestion nearest = {.wanted = name};
    for (int64_t i = 0; i < shelves[kind].count; i++)
        suggestion_consider(&nearest, shelves[kind].entries[i]->name);
    return suggestion_error(&nearest, kind_names[kind], err);
}

const char *nock_entry_name(const nock_entry *entry)
{
    return entry->name;
}

const char *nock_entry_doc(const nock_entry *entry)
{
    return entry->doc;
}

static const nock_option *option_at(const nock_option *options, int64_t index)
{
    for (; options && options->name; options++) {
        if (index-- == 0)
            return options;
    }
    return NULL;
}

const nock_option *nock_entry_option(const nock_entry *entry, int64_t index)
{
    return option_at(entry->options, index);
}

const nock_option *nock_entry_write_option(const nock_entry *entry, int64_t index)
{
    return option_at(entry->write_options, index);
}

const char *nock_option_name(const nock_option *option)
{
    return option->name;
}

const char *nock_option_doc(const nock_option *option)
{
    return option->doc;
}

nock_option_type nock_option_get_type(const nock_option *option)
{
    return option->type;
}

const char *nock_option_default(const nock_option *option)
{
    return option->default_text;
}

bool nock_option_is_required(const nock_option *option)
{
    return option->required;
}

const char *nock_option_choice(const nock_option *option, int64_t index)
{
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        if (index-- == 0)
            return *choice;
    }
    return NULL;
}
