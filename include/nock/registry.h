/* The functions and file formats of this build, and the options that each takes.
 * Entries and their strings live as long as the process. */
#ifndef NOCK_REGISTRY_H
#define NOCK_REGISTRY_H

#include <nock/status.h>

NOCK_BEGIN_DECLS

typedef struct nock_entry nock_entry;
typedef struct nock_option nock_option;

typedef enum nock_entry_kind {
    NOCK_ENTRY_FUNCTION = 0,
    NOCK_ENTRY_FORMAT = 1,
    NOCK_ENTRY_EXTENSION = 2
} nock_entry_kind;

typedef enum nock_option_type {
    NOCK_OPTION_BOOL = 0,
    NOCK_OPTION_INT64 = 1,
    NOCK_OPTION_FLOAT64 = 2,
    NOCK_OPTION_STRING = 3,
    NOCK_OPTION_CHOICE = 4, /* a string from a fixed list */
    NOCK_OPTION_BYTES = 5,  /* a string that may hold any bytes */
    NOCK_OPTION_TYPE = 6,   /* a type, or its spelling */
    NOCK_OPTION_DATUM = 7   /* one value, set in any way, or a list of values set as a datum */
} nock_option_type;

/* Entries in the order of their registration; NULL past the last. */
NOCK_API const nock_entry *nock_registry_entry(nock_entry_kind kind, int64_t index);

/* Fails with NOCK_ERROR_NOT_FOUND, naming the nearest entry if one is close. */
NOCK_FALLIBLE nock_status nock_registry_find(nock_entry_kind kind, const char *name,
                                             const nock_entry **out, nock_error *err);

NOCK_API const char *nock_entry_name(const nock_entry *entry);
NOCK_API const char *nock_entry_doc(const nock_entry *entry);

/* A function's options, or those for reading a format; NULL past the last. */
NOCK_API const nock_option *nock_entry_option(const nock_entry *entry, int64_t index);

/* The options for writing a format; NULL past the last. */
NOCK_API const nock_option *nock_entry_write_option(const nock_entry *entry, int64_t index);

NOCK_API const char *nock_option_name(const nock_option *option);
NOCK_API const char *nock_option_doc(const nock_option *option);
NOCK_API nock_option_type nock_option_get_type(const nock_option *option);

/* The default, as text that nock_options_set_string accepts; NULL if it has no fixed one. */
NOCK_API const char *nock_option_default(const nock_option *option);

/* Whether a call fails without it. */
NOCK_API bool nock_option_is_required(const nock_option *option);

/* The values of a NOCK_OPTION_CHOICE; NULL past the last. */
NOCK_API const char *nock_option_choice(const nock_option *option, int64_t index);

NOCK_END_DECLS

#endif
