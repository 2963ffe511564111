/* The grammar of JSON, as in RFC 8259, and also the numbers NaN, Infinity and -Infinity. Places are
 * offsets into a block, after whose end come zeros. */
#ifndef NOCK_JSON_SYNTAX_H
#define NOCK_JSON_SYNTAX_H

#include "base/vector.h"
#include "simd/json.h"
#include "text/moments.h"
#include "text/source.h"

/* What values are like, besides the MOMENT_ traits of strings. The union of a column's traits
 * decides its type, whatever the order of the rows. */
enum {
    JSON_BOOL = 1 << 16,
    JSON_NUMBER = 1 << 17,
    JSON_STRING = 1 << 18,
    JSON_ARRAY = 1 << 19,
    JSON_OBJECT = 1 << 20,
    JSON_SORTS = JSON_BOOL | JSON_NUMBER | JSON_STRING | JSON_ARRAY | JSON_OBJECT,

    JSON_PROSE = 1 << 21,    /* a string that is no date or time */
    JSON_FRACTION = 1 << 22, /* a number that is not spelt as an integer */
    JSON_INEXACT = 1 << 23,  /* an int64 that no double holds */
    JSON_HUGE = 1 << 24,     /* an integer past int64, or another number past a double's range */
    JSON_MALFORMED = 1 << 25
};

typedef struct json_text {
    const char *bytes;
    int64_t size;
    json_marks marks;
    bool has_backslash;
} json_text;

/* `storage` holds the marks, and serves block after block. */
NOCK_MUST_CHECK nock_status json_text_mark(nock_context *ctx, const text_block *block,
                                           vector *storage, json_text *out, nock_error *err);

ALWAYS_INLINE bool json_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

ALWAYS_INLINE int64_t json_skip_space(const char *bytes, int64_t at)
{
    while (json_is_space(bytes[at]))
        at++;
    return at;
}

/* The sort of the value that starts so, which is not null. */
static inline uint32_t json_sort_of(char first)
{
    return first == '"'                   ? JSON_STRING
           : first == '{'                 ? JSON_OBJECT
           : first == '['                 ? JSON_ARRAY
           : first == 't' || first == 'f' ? JSON_BOOL
                                          : JSON_NUMBER;
}

/* The traits of a number. Each result is set if they allow its type. */
uint32_t json_read_number(const char *chars, int64_t size, int64_t *integer, double *real);

/* json_unescape writes up to this many bytes more than the string has. */
#define JSON_COPY_SLACK 32

/* Writes the string between the places of two quotes, and returns its end, or NULL at a bad escape.
 */
char *json_unescape(const json_text *source, int64_t open, int64_t close, char *out);

#define JSON_PATH_SIZE 200

typedef struct json_fault {
    int64_t at;
    const char *why;
    bool shows_text; /* what is at that place helps */
    bool is_too_deep;
    char path[JSON_PATH_SIZE];
} json_fault;

/* Checks the value at `at`, in which `levels` containers may nest, and returns its end. At a fault
 * it returns -1, and fills `fault` unless that is NULL. */
int64_t json_check_value(const json_text *source, int64_t at, int64_t levels, json_fault *fault);

/* The error for a fault, with its line and column. */
NOCK_MUST_CHECK nock_status json_report(const nock_context *ctx, const text_block *block,
                                        const json_fault *fault, nock_error *err);

/* The start of `size` bytes, safe to print in a message. */
#define JSON_SHOWN_SIZE 160
#define JSON_SHOWN(bytes, size) json_shown(bytes, size, (char[JSON_SHOWN_SIZE]){0})
const char *json_shown(const char *bytes, int64_t size, char storage[JSON_SHOWN_SIZE]);

#endif
