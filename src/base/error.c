/* Filling in errors. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *nock_status_name(nock_status status)
{
    switch (status) {
    case NOCK_OK:
        return "success";
    case NOCK_ERROR_INVALID:
        return "invalid data";
    case NOCK_ERROR_ARGUMENT:
        return "bad argument";
    case NOCK_ERROR_TYPE:
        return "wrong type";
    case NOCK_ERROR_NOT_FOUND:
        return "not found";
    case NOCK_ERROR_INDEX:
        return "index out of range";
    case NOCK_ERROR_OVERFLOW:
        return "overflow";
    case NOCK_ERROR_LIMIT:
        return "past a limit";
    case NOCK_ERROR_MEMORY:
        return "out of memory";
    case NOCK_ERROR_IO:
        return "input or output failed";
    case NOCK_ERROR_UNSUPPORTED:
        return "not supported";
    case NOCK_ERROR_CANCELLED:
        return "cancelled";
    }
    return "unknown status";
}

/* The arguments may point into `err`, so the message is put together elsewhere first. */
NOCK_PRINTF(2, 0)
static void set_message(nock_error *err, const char *format, va_list arguments, const char *joint,
                        const char *ending)
{
    char message[sizeof err->message];
    size_t ending_size = strlen(joint) + strlen(ending);
    size_t room = sizeof message - (ending_size < sizeof message / 2 ? ending_size : 0);

    /* A long beginning is cut, not the reason at the end. */
    vsnprintf(message, ending_size && room == sizeof message ? room / 2 : room, format, arguments);
    size_t used = strlen(message);
    snprintf(message + used, sizeof message - used, "%s%s", joint, ending);
    memcpy(err->message, message, strlen(message) + 1);
}

nock_status nock_error_set(nock_error *err, nock_status status, const char *format, ...)
{
    va_list arguments;
    if (!err)
        return status;
    va_start(arguments, format);
    set_message(err, format, arguments, "", "");
    va_end(arguments);
    err->status = status;
    err->system_code = 0;
    return status;
}

void error_prefix(nock_error *err, const char *format, ...)
{
    va_list arguments;
    if (!err)
        return;
    va_start(arguments, format);
    set_message(err, format, arguments, "", err->message);
    va_end(arguments);
}

nock_status error_from_errno(nock_error *err, int system_code, const char *format, ...)
{
    va_list arguments;
    if (!err)
        return NOCK_ERROR_IO;
    va_start(arguments, format);
    set_message(err, format, arguments, ": ", strerror(system_code));
    va_end(arguments);
    err->status = NOCK_ERROR_IO;
    err->system_code = system_code;
    return NOCK_ERROR_IO;
}

nock_status error_repeat(const nock_error *kept, nock_error *err)
{
    if (err && kept->status != NOCK_OK)
        *err = *kept;
    return kept->status;
}

nock_status check_index(const char *noun, int64_t index, int64_t count, nock_error *err)
{
    if (index >= 0 && index < count)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_INDEX, "%s %" PRId64 " is out of range: there are %" PRId64, noun,
                 index, count);
}
