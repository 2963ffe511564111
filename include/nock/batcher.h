/* C structs as the rows of batches, and back.
 *
 * The first column of a batcher's schema is `event_time`, a timestamp[ms, tz=UTC]. A batcher
 * belongs to one thread at a time. */
#ifndef NOCK_BATCHER_H
#define NOCK_BATCHER_H

#ifdef __cplusplus
#include <type_traits>
#endif

#include <nock/batch.h>

NOCK_BEGIN_DECLS

typedef struct nock_batcher nock_batcher;

/* How a struct holds a value. */
typedef enum nock_member_form {
    NOCK_FORM_VALUE = 0,    /* a bool, or the bytes of a fixed-width type */
    NOCK_FORM_OPTIONAL = 1, /* the same, with a bool that is false for a null */
    NOCK_FORM_STRING = 2,   /* a `const char *` that ends with a NUL; NULL is a null */
    NOCK_FORM_CHARS = 3,    /* an array of char, which ends with a NUL unless it is full */
    NOCK_FORM_BYTES = 4     /* a pointer, with an int64_t size; NULL is a null */
} nock_member_form;

/* One member of a struct, and so one column. The macros below fill it. In an array of them, the
 * first one's `size` is the distance to the next. */
typedef struct nock_member {
    size_t size; /* sizeof(nock_member) */
    const char *name;
    const char *type; /* as nock_type_parse reads it */
    nock_member_form form;
    size_t offset;
    size_t width;        /* sizeof the member */
    size_t other_offset; /* of the bool or the size that goes with it */
} nock_member;

#define NOCK_MEMBER_OF(record, member, type, form, other_offset)                                   \
    {                                                                                              \
        sizeof(nock_member), #member, type, form, offsetof(record, member),                        \
            sizeof(((record *)0)->member), other_offset                                            \
    }
/* It does not compile unless the member is as wide as `type`. */
#define NOCK_OFFSET_OF(record, member, type)                                                       \
    (offsetof(record, member) *                                                                    \
     sizeof(char[sizeof(((record *)0)->member) == sizeof(type) ? 1 : -1]))
#define NOCK_MEMBER_VALUE(record, member, type)                                                    \
    NOCK_MEMBER_OF(record, member, type, NOCK_FORM_VALUE, 0)
#define NOCK_MEMBER_OPTIONAL(record, member, type, is_valid)                                       \
    NOCK_MEMBER_OF(record, member, type, NOCK_FORM_OPTIONAL, NOCK_OFFSET_OF(record, is_valid, bool))
#ifdef __cplusplus
#define NOCK_IS_POINTER(record, member) std::is_pointer<decltype(((record *)0)->member)>::value
#else
#define NOCK_IS_POINTER(record, member)                                                            \
    _Generic(&((record *)0)->member, char ** : 1, const char ** : 1, char *const * : 1,            \
             const char *const * : 1, default : 0)
#endif
/* The first does not compile for an array, nor the second for a pointer. */
#define NOCK_MEMBER_STRING(record, member)                                                         \
    NOCK_MEMBER_OF(record, member, "string", NOCK_FORM_STRING,                                     \
                   0 * sizeof(char[NOCK_IS_POINTER(record, member) ? 1 : -1]))
#define NOCK_MEMBER_CHARS(record, member)                                                          \
    NOCK_MEMBER_OF(record, member, "string", NOCK_FORM_CHARS,                                      \
                   0 * sizeof(char[NOCK_IS_POINTER(record, member) ? -1 : 1]))
#define NOCK_MEMBER_BYTES(record, member, type, size)                                              \
    NOCK_MEMBER_OF(record, member, type, NOCK_FORM_BYTES, NOCK_OFFSET_OF(record, size, int64_t))

/* A column for each of `members`, which are copied, of a struct of `record_size` bytes. */
NOCK_FALLIBLE nock_status nock_batcher_create(nock_context *ctx, const nock_member *members,
                                              int64_t count, size_t record_size, nock_batcher **out,
                                              nock_error *err);

typedef struct nock_record_callbacks {
    size_t size; /* sizeof(nock_record_callbacks) */
    /* Sets `*size` to the bytes that the record needs, and stores them if they fit in `capacity`.
     * If they do not, it is called again with room for them. */
    nock_status (*encode)(void *state, const void *record, void *bytes, int64_t capacity,
                          int64_t *size, nock_error *err);
    /* `bytes` come from outside, and must be checked. The record may point into them. */
    nock_status (*decode)(void *state, const void *bytes, int64_t size, void *record,
                          nock_error *err);
    /* Optional. */
    void (*release)(void *state);
} nock_record_callbacks;

/* For a type that no table of members describes: each record rides in the binary column
 * `value_bytes`. The batcher takes over `state`, and releases it even if this call fails. */
NOCK_FALLIBLE nock_status nock_batcher_create_opaque(nock_context *ctx, size_t record_size,
                                                     const nock_record_callbacks *callbacks,
                                                     void *state, nock_batcher **out,
                                                     nock_error *err);

NOCK_API nock_batcher *nock_batcher_retain(const nock_batcher *batcher);
NOCK_API void nock_batcher_release(nock_batcher *batcher);

NOCK_API nock_schema *nock_batcher_schema(const nock_batcher *batcher);

/* The rows appended since the last finish. */
NOCK_API int64_t nock_batcher_length(const nock_batcher *batcher);

/* Appends an array of `count` records and their times. A call that fails appends nothing. Text that
 * is not UTF-8 is a NOCK_ERROR_INVALID, and 2 GiB in one column a NOCK_ERROR_OVERFLOW. */
NOCK_FALLIBLE nock_status nock_batcher_append(nock_batcher *batcher, const void *records,
                                              const int64_t *event_times, int64_t count,
                                              nock_error *err);

/* Hands over the rows, and leaves the batcher empty and ready for more. */
NOCK_FALLIBLE nock_status nock_batcher_finish(nock_batcher *batcher, nock_batch **out,
                                              nock_error *err);

/* Fills an array with a record for each row. Columns are found by name, may have any layout, and
 * are cast if no value changes. A value that its member cannot hold, a null included, is an error
 * that names the column and row. `event_times` may be NULL, and the batch then need not have them.
 * What the records point to lives until the next read. */
NOCK_FALLIBLE nock_status nock_batcher_read(nock_batcher *batcher, const nock_batch *batch,
                                            void *records, int64_t *event_times, nock_error *err);

/* How many rows this process has ever turned into records. */
NOCK_API int64_t nock_batcher_rows_read(void);

NOCK_END_DECLS

#endif
