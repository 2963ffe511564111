/* Entering Python from callbacks, which run on any thread and possibly after Python has ended. */
#include "module.h"

#include <sched.h>
#include <stdatomic.h>

/* A thread that waits for the GIL while the interpreter ends is killed where it stands, inside
 * another library's code. So once exit begins, only the thread that runs it may enter. */
static atomic_bool exiting;
static pthread_t exiting_thread;
static atomic_int waiting;

bool is_shut_out(void)
{
    return atomic_load(&exiting) && !pthread_equal(exiting_thread, pthread_self());
}

/* Takes the GIL on any thread. Returns false if the interpreter is ending. */
static bool enter_python(PyGILState_STATE *state)
{
    atomic_fetch_add(&waiting, 1);
    bool allowed = Py_IsInitialized() && !is_shut_out();
    if (allowed)
        *state = PyGILState_Ensure();
    atomic_fetch_sub(&waiting, 1);
    return allowed;
}

static void leave_python(PyGILState_STATE state)
{
    PyGILState_Release(state);
}

void release_object(void *object)
{
    PyGILState_STATE state;
    if (!enter_python(&state))
        return;
    Py_DECREF((PyObject *)object);
    leave_python(state);
}

nock_status with_gil(bool (*call)(void *state), void *state, nock_error *err)
{
    PyGILState_STATE gil;
    if (!enter_python(&gil))
        return nock_error_set(err, NOCK_ERROR_CANCELLED, "the Python interpreter is ending");
    nock_status status = call(state) ? NOCK_OK : catch_exception(err);
    leave_python(gil);
    return status;
}

static void let_waiting_threads_in(void)
{
    while (atomic_load(&waiting) > 0)
        sched_yield();
}

FUNCTION(before_exit)
{
    if (!unpack(args, count, ""))
        return NULL;
    exiting_thread = pthread_self();
    atomic_store(&exiting, true);
    WITHOUT_GIL(let_waiting_threads_in());
    Py_RETURN_NONE;
}

/* The threads that were waiting do not exist in the child. */
FUNCTION(after_fork)
{
    atomic_store(&waiting, 0);
    become_main_thread();
    return unpack(args, count, "") ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef gil_functions[] = {ENTRY(before_exit), ENTRY(after_fork), {0}};
