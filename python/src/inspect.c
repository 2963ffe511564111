/* Looking at data: validation, equality, differences, text and statistics. */
#include "module.h"

#include <nock/compare.h>
#include <nock/statistics.h>
#include <nock/text.h>

static PyObject *give_text(nock_status status, nock_buffer *buffer, const nock_error *err)
{
    if (status != NOCK_OK)
        return raise_error(err);
    PyObject *text = PyUnicode_DecodeUTF8((const char *)nock_buffer_data(buffer),
                                          nock_buffer_size(buffer), "backslashreplace");
    nock_buffer_release(buffer);
    return text;
}

FUNCTION(validate)
{
    nock_datum *datum;
    int64_t level;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "Di", &datum, &level))
        return NULL;
    WITHOUT_GIL_FOR(nock_datum_length(datum),
                    status =
                        nock_datum_validate(thread_context(), datum, (nock_validation)level, &err));
    return none_or_raise(status, &err);
}

FUNCTION(equals)
{
    nock_datum *a, *b;
    SCOPED_OPTIONS nock_options *options = NULL;
    bool equal;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "DDp", &a, &b, &options))
        return NULL;
    WITHOUT_GIL_FOR(nock_datum_length(a),
                    status = nock_datum_equals(thread_context(), a, b, options, &equal, &err));
    return status == NOCK_OK ? PyBool_FromLong(equal) : raise_error(&err);
}

FUNCTION(diff)
{
    nock_datum *a, *b;
    SCOPED_OPTIONS nock_options *options = NULL;
    nock_buffer *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "DDp", &a, &b, &options))
        return NULL;
    WITHOUT_GIL(status = nock_datum_diff_to_string(thread_context(), a, b, options, &out, &err));
    return give_text(status, out, &err);
}

FUNCTION(datum_text)
{
    nock_datum *datum;
    SCOPED_OPTIONS nock_options *options = NULL;
    nock_buffer *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "Dp", &datum, &options))
        return NULL;
    WITHOUT_GIL(status = nock_datum_to_string(thread_context(), datum, options, &out, &err));
    return give_text(status, out, &err);
}

FUNCTION(schema_text)
{
    nock_schema *schema;
    SCOPED_OPTIONS nock_options *options = NULL;
    nock_buffer *out;
    nock_error err;
    if (!unpack(args, count, "Sp", &schema, &options))
        return NULL;
    nock_status status = nock_schema_to_string(NULL, schema, options, &out, &err);
    return give_text(status, out, &err);
}

FUNCTION(statistics_create)
{
    PyObject *column_bytes, *name_tuple, *value_tuple;
    int64_t size;
    nock_statistics *out;
    nock_error err;
    if (!unpack(args, count, "ooo", &column_bytes, &name_tuple, &value_tuple))
        return NULL;
    SCOPED PyObject *values = pointers_of(value_tuple, KIND_SCALAR, &size);
    SCOPED PyObject *names = values ? PyBytes_FromStringAndSize(NULL, Py_SIZE(values)) : NULL;
    if (!names)
        return NULL;
    if (PyBytes_Size(column_bytes) != size * (int64_t)sizeof(int64_t))
        return PyErr_Format(PyExc_ValueError, "each statistic needs a column");

    const char **texts = POINTERS(names);
    for (int64_t i = 0; i < size; i++) {
        PyObject *name = PyTuple_GetItem(name_tuple, i);
        texts[i] = name ? text_of(name) : NULL;
        if (!texts[i])
            return NULL;
    }
    nock_status status = nock_statistics_create(NULL, POINTERS(column_bytes), texts,
                                                POINTERS(values), size, &out, &err);
    return give(KIND_STATISTICS, status, out, &err);
}

FUNCTION(statistics_compute)
{
    nock_datum *datum;
    SCOPED_OPTIONS nock_options *options = NULL;
    nock_statistics *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "Dp", &datum, &options))
        return NULL;
    WITHOUT_GIL(status = nock_statistics_compute(thread_context(), datum, options, &out, &err));
    return give(KIND_STATISTICS, status, out, &err);
}

/* [(column, name, scalar)] */
FUNCTION(statistics_entries)
{
    nock_statistics *statistics;
    if (!unpack(args, count, "X", &statistics))
        return NULL;
    SCOPED PyObject *entries = PyList_New(0);
    for (int64_t i = 0; entries && i < nock_statistics_count(statistics); i++) {
        PyObject *entry = Py_BuildValue("(LsN)", (long long)nock_statistics_column(statistics, i),
                                        nock_statistics_name(statistics, i),
                                        share(KIND_SCALAR, nock_statistics_value(statistics, i)));
        if (!append_new(entries, entry))
            return NULL;
    }
    return Py_XNewRef(entries);
}

FUNCTION(statistics_to_array)
{
    nock_statistics *statistics;
    nock_array *out;
    nock_error err;
    if (!unpack(args, count, "X", &statistics))
        return NULL;
    nock_status status = nock_statistics_to_array(NULL, statistics, &out, &err);
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(statistics_from_array)
{
    nock_array *array;
    nock_statistics *out;
    nock_error err;
    if (!unpack(args, count, "A", &array))
        return NULL;
    nock_status status = nock_statistics_from_array(NULL, array, &out, &err);
    return give(KIND_STATISTICS, status, out, &err);
}

FUNCTION(array_statistics)
{
    nock_array *array;
    if (!unpack(args, count, "A", &array))
        return NULL;
    return share(KIND_STATISTICS, nock_array_statistics(array));
}

FUNCTION(array_with_statistics)
{
    nock_array *array, *out;
    nock_statistics *statistics;
    nock_error err;
    if (!unpack(args, count, "AX", &array, &statistics))
        return NULL;
    nock_status status = nock_array_with_statistics(NULL, array, statistics, &out, &err);
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(batch_statistics)
{
    nock_batch *batch;
    nock_statistics *out;
    nock_error err;
    if (!unpack(args, count, "B", &batch))
        return NULL;
    nock_status status = nock_batch_collect_statistics(NULL, batch, &out, &err);
    return give(KIND_STATISTICS, status, out, &err);
}

FUNCTION(batch_with_statistics)
{
    nock_batch *batch, *out;
    nock_statistics *statistics;
    nock_error err;
    if (!unpack(args, count, "BX", &batch, &statistics))
        return NULL;
    nock_status status = nock_batch_with_statistics(NULL, batch, statistics, &out, &err);
    return give(KIND_BATCH, status, out, &err);
}

PyMethodDef inspect_functions[] = {
    ENTRY(validate),
    ENTRY(equals),
    ENTRY(diff),
    ENTRY(datum_text),
    ENTRY(schema_text),
    ENTRY(statistics_create),
    ENTRY(statistics_compute),
    ENTRY(statistics_entries),
    ENTRY(statistics_to_array),
    ENTRY(statistics_from_array),
    ENTRY(array_statistics),
    ENTRY(array_with_statistics),
    ENTRY(batch_statistics),
    ENTRY(batch_with_statistics),
    {0},
};
