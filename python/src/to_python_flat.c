/* Values of the types that are not nested, as Python objects. */
#include "values.h"

#include <nock/text.h>

/* Days from 1970 to the first and the last day that Python has. */
#define FIRST_DAY (-719162)
#define LAST_DAY 2932896
#define MOST_TIMEDELTA_DAYS 999999999

static PyObject *get_bool(source *self, int64_t row)
{
    return Py_NewRef(nock_span_bool(&self->span, row) ? Py_True : Py_False);
}

static PyObject *get_bool8(source *self, int64_t row)
{
    return PyBool_FromLong(nock_span_int8(&self->span, row));
}

static PyObject *get_int64(source *self, int64_t row)
{
    return PyLong_FromLongLong(nock_span_int64(&self->span, row));
}

static PyObject *get_uint64(source *self, int64_t row)
{
    return PyLong_FromUnsignedLongLong(nock_span_uint64(&self->span, row));
}

static PyObject *get_narrow(source *self, int64_t row)
{
    return PyLong_FromLongLong(nock_span_integer(&self->span, row));
}

static PyObject *get_float64(source *self, int64_t row)
{
    return PyFloat_FromDouble(nock_span_float64(&self->span, row));
}

static PyObject *get_float(source *self, int64_t row)
{
    return PyFloat_FromDouble(nock_span_float(&self->span, row));
}

static PyObject *get_bytes(source *self, int64_t row)
{
    int64_t size;
    const uint8_t *bytes = nock_span_bytes(&self->span, row, &size);
    return PyBytes_FromStringAndSize((const char *)bytes, size);
}

/* Calls a class with one new reference, and `second` unless it is NULL. */
static PyObject *construct(PyObject *class, PyObject *first, PyObject *second)
{
    SCOPED PyObject *owned = first;
    return owned ? PyObject_CallFunctionObjArgs(class, owned, second, NULL) : NULL;
}

static PyObject *get_uuid(source *self, int64_t row)
{
    SCOPED PyObject *bytes = get_bytes(self, row);
    return bytes ? PyObject_CallFunctionObjArgs(self->class, Py_None, bytes, NULL) : NULL;
}

static PyObject *get_decimal(source *self, int64_t row)
{
    char text[192];
    int64_t size = nock_span_format(&self->span, row, text, sizeof text);
    if (size >= (int64_t)sizeof text)
        return PyErr_Format(PyExc_OverflowError, "the decimal %.40s... is too long", text);
    return construct(self->class, PyUnicode_FromStringAndSize(text, size), NULL);
}

static PyObject *get_interval(source *self, int64_t row)
{
    int64_t size, parts[3] = {0};
    int32_t narrow[2] = {0};
    const uint8_t *bytes = nock_span_bytes(&self->span, row, &size);
    Py_ssize_t count = size == 16 ? 3 : size / 4;

    memcpy(narrow, bytes, size == 4 ? 4 : 8);
    parts[0] = narrow[0];
    parts[1] = narrow[1];
    if (size == 16)
        memcpy(&parts[2], bytes + 8, 8);

    SCOPED PyObject *interval = PyStructSequence_New((PyTypeObject *)self->class);
    for (Py_ssize_t i = 0; interval && i < count; i++) {
        PyObject *part = PyLong_FromLongLong(parts[i]);
        if (!part)
            return NULL;
        PyStructSequence_SetItem(interval, i, part);
    }
    return Py_XNewRef(interval);
}

/* --- Dates and times. The limited API has no constructors for them, and the quickest call is the
 * one that unpickling makes: the fields, packed big-endian into bytes. --- */

typedef struct moment {
    int64_t days;
    int64_t seconds;
    int64_t micros;
} moment;

static int64_t floor_divide(int64_t value, int64_t divisor, int64_t *rest)
{
    int64_t below = value % divisor < 0;
    *rest = value % divisor + below * divisor;
    return value / divisor - below;
}

static PyObject *unrepresentable(source *self, int64_t row, const char *why)
{
    return raise_new(call_helper(HELPERS_ERRORS, "unrepresentable", "(LNs)",
                                 (long long)nock_span_integer(&self->span, row),
                                 type_to_text(self->span.type), why));
}

/* False if nanoseconds are left over. */
static bool split_ticks(source *self, int64_t row, moment *out)
{
    int64_t ticks;
    int64_t seconds = floor_divide(nock_span_integer(&self->span, row), self->per_second, &ticks);
    int64_t nanos = ticks * (NANOS_PER_SECOND / self->per_second);
    out->days = floor_divide(seconds, SECONDS_PER_DAY, &out->seconds);
    out->micros = nanos / 1000;
    return nanos % 1000 == 0;
}

static PyObject *with_nanoseconds(source *self, int64_t row)
{
    return call_helper(HELPERS_TIMES, "with_nanoseconds", "(LOO)",
                       (long long)nock_span_integer(&self->span, row), self->class,
                       self->zone ? self->zone : Py_None);
}

/* Counts from 1 March of the year 0, so that a leap day is the last of its year. */
static void pack_date(int64_t days, uint8_t packed[4])
{
    uint32_t quarters = 4 * (uint32_t)(days + 719468) + 3;
    uint32_t century = quarters / 146097;
    uint32_t century_quarters = (quarters % 146097) | 3;
    uint32_t day_of_year = century_quarters % 1461 / 4;
    uint32_t month = (5 * day_of_year + 2) / 153;
    uint32_t year = 100 * century + century_quarters / 1461 + (month >= 10);

    packed[0] = (uint8_t)(year >> 8);
    packed[1] = (uint8_t)year;
    packed[2] = (uint8_t)(month < 10 ? month + 3 : month - 9);
    packed[3] = (uint8_t)(day_of_year - (153 * month + 2) / 5 + 1);
}

static void pack_time(const moment *time, uint8_t packed[6])
{
    packed[0] = (uint8_t)(time->seconds / 3600);
    packed[1] = (uint8_t)(time->seconds / 60 % 60);
    packed[2] = (uint8_t)(time->seconds % 60);
    packed[3] = (uint8_t)(time->micros >> 16);
    packed[4] = (uint8_t)(time->micros >> 8);
    packed[5] = (uint8_t)time->micros;
}

static PyObject *unpickle(source *self, const uint8_t *packed, Py_ssize_t size)
{
    return construct(self->class, PyBytes_FromStringAndSize((const char *)packed, size),
                     self->zone);
}

static PyObject *get_date(source *self, int64_t row)
{
    uint8_t packed[4];
    int64_t rest, days = nock_span_integer(&self->span, row);
    if (self->span.width == 8)
        days = floor_divide(days, SECONDS_PER_DAY * 1000, &rest);
    if (days < FIRST_DAY || days > LAST_DAY)
        return unrepresentable(self, row, "is outside the years 1 to 9999");
    pack_date(days, packed);
    return unpickle(self, packed, sizeof packed);
}

static PyObject *get_time(source *self, int64_t row)
{
    uint8_t packed[6];
    moment time;
    if (!split_ticks(self, row, &time))
        return with_nanoseconds(self, row);
    if (time.days != 0)
        return unrepresentable(self, row, "is not a time of day");
    pack_time(&time, packed);
    return unpickle(self, packed, sizeof packed);
}

static PyObject *get_timestamp(source *self, int64_t row)
{
    uint8_t packed[10];
    moment time;
    if (!split_ticks(self, row, &time))
        return with_nanoseconds(self, row);
    if (time.days < FIRST_DAY || time.days > LAST_DAY)
        return unrepresentable(self, row, "is outside the years 1 to 9999");
    pack_date(time.days, packed);
    pack_time(&time, packed + 4);
    PyObject *utc = unpickle(self, packed, sizeof packed);
    return self->parameter ? construct(self->parameter, utc, NULL) : utc;
}

static PyObject *get_duration(source *self, int64_t row)
{
    moment time;
    if (!split_ticks(self, row, &time))
        return with_nanoseconds(self, row);
    if (time.days < -MOST_TIMEDELTA_DAYS || time.days > MOST_TIMEDELTA_DAYS)
        return unrepresentable(self, row, "is longer than a timedelta can be");

    /* A multiple of one tick takes half the time of the constructor. */
    int64_t ticks = nock_span_integer(&self->span, row);
    SCOPED PyObject *count =
        PyLong_FromLongLong(self->per_second == NANOS_PER_SECOND ? ticks / 1000 : ticks);
    return count ? PyNumber_Multiply(self->cache, count) : NULL;
}

/* As in pyarrow, a column of nanoseconds is then of pandas' classes in every row. */
static bool is_for_pandas(const source *self)
{
    if (self->per_second != NANOS_PER_SECOND)
        return false;
    PyObject *pandas = PyDict_GetItemString(PyImport_GetModuleDict(), "pandas");
    return pandas && pandas != Py_None;
}

static bool init_temporal(source *self)
{
    const datetime_objects *python = import_datetime();
    const char *zone = nock_type_timezone(self->span.type);
    if (!python)
        return false;
    self->per_second = ticks_per_second(nock_type_unit(self->span.type));

    if (self->span.family == NOCK_FAMILY_DATE) {
        self->get = get_date;
        self->class = Py_NewRef(python->date);
    } else if (self->span.family == NOCK_FAMILY_TIME) {
        self->get = get_time;
        self->class = Py_NewRef(python->time);
    } else if (self->span.family == NOCK_FAMILY_DURATION) {
        self->get = is_for_pandas(self) ? with_nanoseconds : get_duration;
        self->class = Py_NewRef(python->timedelta);
        long long micros = Py_MAX(1000000 / self->per_second, 1);
        self->cache = PyObject_CallFunction(self->class, "iiL", 0, 0, micros);
        return self->cache != NULL;
    } else {
        self->get = is_for_pandas(self) ? with_nanoseconds : get_timestamp;
        self->class = Py_NewRef(python->datetime);
    }
    if (!zone || !*zone)
        return true;
    self->zone = call_helper(HELPERS_TIMES, "zone_from_name", "(s)", zone);
    self->parameter = self->zone ? PyObject_GetAttrString(self->zone, "fromutc") : NULL;
    return self->parameter != NULL;
}

/* The commonest types get a loop of their own, with the routine inlined. */
#define DEFINE_FILL(name)                                                                          \
    static bool fill_##name(source *self, int64_t row, int64_t length, destination to)             \
    {                                                                                              \
        return fill_with(get_##name, self, row, length, to);                                       \
    }
DEFINE_FILL(bool)
DEFINE_FILL(int64)
DEFINE_FILL(narrow)
DEFINE_FILL(float64)
DEFINE_FILL(bytes)

static bool choose(source *self, PyObject *(*get)(source *, int64_t),
                   bool (*fill)(source *, int64_t, int64_t, destination))
{
    self->get = get;
    if (fill)
        self->fill = fill;
    return true;
}

static bool choose_class(source *self, PyObject *(*get)(source *, int64_t), PyObject *class)
{
    self->get = get;
    self->class = Py_XNewRef(class);
    return class != NULL;
}

bool source_init_flat(source *self)
{
    const nock_span *span = &self->span;
    switch ((nock_family)span->family) {
    case NOCK_FAMILY_BOOL:
        return choose(self, get_bool, fill_bool);
    case NOCK_FAMILY_SIGNED:
        if (span->width == 1 && is_extension(span->type, "arrow.bool8"))
            return choose(self, get_bool8, NULL);
        return span->width == 8 ? choose(self, get_int64, fill_int64)
                                : choose(self, get_narrow, fill_narrow);
    case NOCK_FAMILY_UNSIGNED:
        return span->width == 8 ? choose(self, get_uint64, NULL)
                                : choose(self, get_narrow, fill_narrow);
    case NOCK_FAMILY_FLOAT:
        return span->width == 8 ? choose(self, get_float64, fill_float64)
                                : choose(self, get_float, NULL);
    case NOCK_FAMILY_DECIMAL:
        return choose_class(self, get_decimal, import_decimal());
    case NOCK_FAMILY_DATE:
    case NOCK_FAMILY_TIME:
    case NOCK_FAMILY_TIMESTAMP:
    case NOCK_FAMILY_DURATION:
        return init_temporal(self);
    case NOCK_FAMILY_INTERVAL:
        return choose_class(self, get_interval, interval_class((nock_type_id)span->storage_id));
    case NOCK_FAMILY_BINARY:
        if (is_extension(span->type, "arrow.uuid"))
            return choose_class(self, get_uuid, import_uuid());
        return choose(self, get_bytes, fill_bytes);
    case NOCK_FAMILY_STRING:
        return choose(self, string_at, fill_strings);
    case NOCK_FAMILY_NULL: /* has no valid row */
    case NOCK_FAMILY_LIST:
    case NOCK_FAMILY_STRUCT:
    case NOCK_FAMILY_MAP:
    case NOCK_FAMILY_UNION:
    case NOCK_FAMILY_ENCODED:
        break;
    }
    return true;
}
