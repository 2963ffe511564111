/* Scalars, arrays and chunked arrays, and what every datum has. */
#include "module.h"

#include <nock/buffer.h>

FUNCTION(datum_type)
{
    nock_datum *datum;
    return unpack(args, count, "D", &datum) ? share(KIND_TYPE, nock_datum_type(datum)) : NULL;
}

FUNCTION(datum_length)
{
    nock_datum *datum;
    return unpack(args, count, "D", &datum) ? PyLong_FromLongLong(nock_datum_length(datum)) : NULL;
}

FUNCTION(datum_byte_size)
{
    nock_datum *datum;
    if (!unpack(args, count, "D", &datum))
        return NULL;
    return PyLong_FromLongLong(nock_datum_byte_size(datum));
}

PyObject *slice_of_rows(const nock_datum *datum, int64_t offset, int64_t length)
{
    nock_error err;
    nock_status status;
    if (nock_datum_array(datum)) {
        nock_array *out;
        status = nock_array_slice(NULL, nock_datum_array(datum), offset, length, &out, &err);
        return give(KIND_ARRAY, status, out, &err);
    }
    if (nock_datum_chunked(datum)) {
        nock_chunked *out;
        status = nock_chunked_slice(NULL, nock_datum_chunked(datum), offset, length, &out, &err);
        return give(KIND_CHUNKED, status, out, &err);
    }
    if (nock_datum_batch(datum)) {
        nock_batch *out;
        status = nock_batch_slice(NULL, nock_datum_batch(datum), offset, length, &out, &err);
        return give(KIND_BATCH, status, out, &err);
    }
    if (nock_datum_table(datum)) {
        nock_table *out;
        status = nock_table_slice(NULL, nock_datum_table(datum), offset, length, &out, &err);
        return give(KIND_TABLE, status, out, &err);
    }
    return PyErr_Format(PyExc_TypeError, "a scalar cannot be sliced");
}

FUNCTION(datum_slice)
{
    nock_datum *datum;
    int64_t offset, length;
    if (!unpack(args, count, "Dii", &datum, &offset, &length))
        return NULL;
    return slice_of_rows(datum, offset, length);
}

PyObject *scalar_of_row(const nock_datum *column, int64_t row)
{
    int64_t chunk = 0;
    nock_scalar *out;
    nock_error err;
    int64_t length = nock_datum_length(column);
    if (row < -length || row >= length)
        return PyErr_Format(PyExc_IndexError, "index %lld is out of bounds for %lld rows",
                            (long long)row, (long long)length);
    row += row < 0 ? length : 0;

    if (nock_datum_chunked(column))
        row = nock_chunked_resolve(nock_datum_chunked(column), row, &chunk);
    nock_status status = nock_scalar_from_array(NULL, column_chunk(column, chunk), row, &out, &err);
    return give(KIND_SCALAR, status, out, &err);
}

FUNCTION(scalar_at)
{
    nock_datum *column;
    int64_t row;
    return unpack(args, count, "Ki", &column, &row) ? scalar_of_row(column, row) : NULL;
}

nock_scalar *scalar_of_plain(PyObject *value)
{
    nock_scalar *out = NULL;
    nock_status status = NOCK_OK;
    if (PyLong_CheckExact(value)) {
        int overflow;
        int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
        status = overflow ? NOCK_OK : nock_scalar_from_int64(NULL, number, &out, NULL);
    } else if (PyFloat_CheckExact(value)) {
        status = nock_scalar_from_float64(NULL, PyFloat_AsDouble(value), &out, NULL);
    } else if (PyBool_Check(value)) {
        status = nock_scalar_from_bool(NULL, value == Py_True, &out, NULL);
    } else if (PyUnicode_CheckExact(value)) {
        Py_ssize_t size;
        const char *text = PyUnicode_AsUTF8AndSize(value, &size);
        nock_type *type = nock_type_simple(NOCK_TYPE_STRING);
        if (text)
            status = nock_scalar_from_bytes(NULL, type, text, size, &out, NULL);
        else
            PyErr_Clear();
    }
    return status == NOCK_OK ? out : NULL;
}

/* None for a value that needs the general conversion. */
FUNCTION(plain_scalar)
{
    PyObject *value;
    if (!unpack(args, count, "o", &value))
        return NULL;
    return give(KIND_SCALAR, NOCK_OK, scalar_of_plain(value), NULL);
}

FUNCTION(scalar_array)
{
    nock_scalar *scalar;
    return unpack(args, count, "V", &scalar) ? share(KIND_ARRAY, nock_scalar_array(scalar)) : NULL;
}

FUNCTION(array_create)
{
    nock_type *type;
    int64_t offset, length, level, buffer_count, child_count;
    PyObject *buffer_tuple, *child_tuple;
    nock_array *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "Tiiooi", &type, &offset, &length, &buffer_tuple, &child_tuple,
                &level))
        return NULL;
    SCOPED PyObject *buffers = pointers_of(buffer_tuple, KIND_BUFFER, &buffer_count);
    SCOPED PyObject *children = buffers ? pointers_of(child_tuple, KIND_ARRAY, &child_count) : NULL;
    if (!children)
        return NULL;

    nock_buffer **buffer_list = POINTERS(buffers);
    nock_array **child_list = POINTERS(children);
    WITHOUT_GIL_FOR(level == NOCK_VALIDATE_STRUCTURE ? 0 : length,
                    status = nock_array_create(thread_context(), type, offset, length, buffer_list,
                                               buffer_count, child_list, child_count,
                                               (nock_validation)level, &out, &err));
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(array_nulls)
{
    nock_type *type;
    int64_t length;
    nock_array *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "Ti", &type, &length))
        return NULL;
    WITHOUT_GIL_FOR(length, status = nock_array_nulls(thread_context(), type, length, &out, &err));
    return give(KIND_ARRAY, status, out, &err);
}

/* `length` evenly spaced int64 numbers. Unsigned sums cannot overflow on the way. */
FUNCTION(array_of_range)
{
    int64_t first, last, length;
    uint8_t *data;
    nock_buffer *buffers[2] = {NULL};
    nock_array *out;
    nock_error err;
    if (!unpack(args, count, "iii", &first, &last, &length))
        return NULL;
    if (length < 0 || length > INT64_MAX / 16)
        return PyErr_NoMemory();
    if (nock_buffer_allocate(NULL, length * 8, &data, &buffers[1], &err) != NOCK_OK)
        return raise_error(&err);
    uint64_t step = (uint64_t)(((__int128)last - first) / Py_MAX(length - 1, 1));
    for (int64_t i = 0; i < length; i++)
        ((uint64_t *)data)[i] = (uint64_t)first + (uint64_t)i * step;
    nock_status status =
        nock_array_create(NULL, nock_type_simple(NOCK_TYPE_INT64), 0, length, buffers, 2, NULL, 0,
                          NOCK_VALIDATE_STRUCTURE, &out, &err);
    nock_buffer_release(buffers[1]);
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(array_with_type)
{
    nock_array *array, *out;
    nock_type *type;
    nock_error err;
    if (!unpack(args, count, "AT", &array, &type))
        return NULL;
    nock_status status = nock_array_with_type(NULL, array, type, &out, &err);
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(array_concatenate)
{
    PyObject *tuple;
    int64_t size;
    nock_array *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "o", &tuple))
        return NULL;
    SCOPED PyObject *arrays = pointers_of(tuple, KIND_ARRAY, &size);
    if (!arrays)
        return NULL;
    nock_array **list = POINTERS(arrays);
    WITHOUT_GIL(status = nock_array_concatenate(thread_context(), list, size, &out, &err));
    return give(KIND_ARRAY, status, out, &err);
}

FUNCTION(array_offset)
{
    nock_array *array;
    return unpack(args, count, "A", &array) ? PyLong_FromLongLong(nock_array_offset(array)) : NULL;
}

FUNCTION(array_child)
{
    nock_array *array;
    int64_t index;
    if (!unpack(args, count, "Ai", &array, &index))
        return NULL;
    return share(KIND_ARRAY, nock_array_child(array, index));
}

FUNCTION(array_buffers)
{
    nock_array *array;
    if (!unpack(args, count, "A", &array))
        return NULL;
    SCOPED PyObject *buffers = PyList_New(0);
    for (int64_t i = 0; buffers && i < nock_array_buffer_count(array); i++) {
        nock_buffer *buffer;
        nock_error err;
        nock_status status = nock_array_buffer(NULL, array, i, &buffer, &err);
        if (!append_new(buffers, give(KIND_BUFFER, status, buffer, &err)))
            return NULL;
    }
    return Py_XNewRef(buffers);
}

/* The child rows of a list's or map's valid rows, as (start, length) with neighbours joined. */
FUNCTION(array_list_ranges)
{
    nock_array *array;
    int64_t start = 0, length = 0;
    if (!unpack(args, count, "A", &array))
        return NULL;
    nock_span span = nock_array_span(array);
    if (span.family != NOCK_FAMILY_LIST && span.family != NOCK_FAMILY_MAP)
        return PyErr_Format(PyExc_TypeError, "expected an array of lists");

    int64_t base = span.layout == NOCK_LAYOUT_FIXED_LIST ? span.offset * span.width : 0;
    SCOPED PyObject *ranges = PyList_New(0);
    for (int64_t row = 0; ranges && row < span.length; row++) {
        int64_t size = 0;
        int64_t first = nock_span_is_valid(&span, row) ? nock_span_list(&span, row, &size) : 0;
        if (size > 0 && base + first != start + length) {
            if (length > 0 && !append_new(ranges, Py_BuildValue("(LL)", start, length)))
                return NULL;
            start = base + first;
            length = 0;
        }
        length += size;
    }
    if (!ranges || !append_new(ranges, Py_BuildValue("(LL)", start, length)))
        return NULL;
    return Py_NewRef(ranges);
}

FUNCTION(chunked_create)
{
    nock_type *type;
    PyObject *tuple;
    int64_t size;
    nock_chunked *out;
    nock_error err;
    if (!unpack(args, count, "To", &type, &tuple))
        return NULL;
    SCOPED PyObject *chunks = pointers_of(tuple, KIND_ARRAY, &size);
    if (!chunks)
        return NULL;
    nock_status status = nock_chunked_create(NULL, type, POINTERS(chunks), size, &out, &err);
    return give(KIND_CHUNKED, status, out, &err);
}

FUNCTION(chunked_unify_dictionaries)
{
    nock_chunked *chunked, *out;
    nock_error err;
    nock_status status;
    if (!unpack(args, count, "C", &chunked))
        return NULL;
    WITHOUT_GIL(status = nock_chunked_unify_dictionaries(thread_context(), chunked, &out, &err));
    return give(KIND_CHUNKED, status, out, &err);
}

FUNCTION(chunked_chunk_count)
{
    nock_chunked *chunked;
    if (!unpack(args, count, "C", &chunked))
        return NULL;
    return PyLong_FromLongLong(nock_chunked_chunk_count(chunked));
}

FUNCTION(chunked_chunk)
{
    nock_chunked *chunked;
    int64_t index;
    if (!unpack(args, count, "Ci", &chunked, &index))
        return NULL;
    return share(KIND_ARRAY, nock_chunked_chunk(chunked, index));
}

PyMethodDef array_functions[] = {
    ENTRY(datum_type),
    ENTRY(datum_length),
    ENTRY(datum_byte_size),
    ENTRY(datum_slice),
    ENTRY(scalar_at),
    ENTRY(plain_scalar),
    ENTRY(scalar_array),
    ENTRY(array_create),
    ENTRY(array_nulls),
    ENTRY(array_of_range),
    ENTRY(array_with_type),
    ENTRY(array_concatenate),
    ENTRY(array_offset),
    ENTRY(array_child),
    ENTRY(array_buffers),
    ENTRY(array_list_ranges),
    ENTRY(chunked_create),

    ENTRY(chunked_unify_dictionaries),
    ENTRY(chunked_chunk_count),
    ENTRY(chunked_chunk),
    {0},
};
