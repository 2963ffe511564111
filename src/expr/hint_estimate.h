/* What is known of a step's value in each zone, as a hint runs. */
#ifndef NOCK_EXPR_HINT_ESTIMATE_H
#define NOCK_EXPR_HINT_ESTIMATE_H

#include <math.h>

#include "expr/hint_steps.h"

enum { IS_VALUE = IS_FALSE | IS_TRUE };

/* A step's value in each zone. A scalar among the datums stands for every zone. */
typedef struct estimate {
    nock_datum *exact; /* the one value of each zone, of the step's type; or NULL */
    uint8_t *holds;    /* NULL until an exact value meets one that is not */
    nock_datum *low;
    nock_datum *high;
    const hint_column *column; /* if the value is just that, for a probe */
} estimate;

typedef struct trial {
    nock_context *ctx;
    const row_hint *hint;
    const zone_source *zones;
    estimate *steps;
    estimate *columns; /* each as the source describes it, once it is needed */
    nock_datum **arguments;
} trial;

static inline nock_status forgive(nock_status status)
{
    return status == NOCK_ERROR_MEMORY || status == NOCK_ERROR_CANCELLED ? status : NOCK_OK;
}

/* Where a zone's value stands. Returns false if it is unknown. */
static inline bool find_bound(const nock_datum *bounds, int64_t zone, nock_span *span, int64_t *row)
{
    if (!bounds)
        return false;
    *span = nock_array_span(datum_chunk(bounds, 0));
    *row = bounds->kind == NOCK_DATUM_SCALAR ? 0 : zone;
    return nock_span_resolve(span, row);
}

static inline int sort_at(const nock_datum *plain, int64_t zone)
{
    nock_span span;
    int64_t row;
    if (!find_bound(plain, zone, &span, &row))
        return IS_NULL;
    if (span.layout == NOCK_LAYOUT_BITS)
        return nock_span_bool(&span, row) ? IS_TRUE : IS_FALSE;
    return span.family == NOCK_FAMILY_FLOAT && isnan(nock_span_float(&span, row)) ? IS_NAN
                                                                                  : IS_TRUE;
}

/* Narrows `out`, which starts as any value, by the rule of `step`. `a` and `b` are the arguments of
 * `call`, with their sorts; `b` is NULL if there is only one. */
NOCK_MUST_CHECK nock_status hint_apply_rule(const trial *run, const hint_step *step,
                                            const nock_binding *call, const estimate *a,
                                            const estimate *b, estimate *out, nock_error *err);

#endif
