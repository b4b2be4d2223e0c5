/* Gives dead results back when they die, since the program may never make another call.
 *
 * Only Python can tell whether a framework is capturing a graph, so the work is done by a Python
 * function of the device. A consumer may also drop a result in one of the driver's callbacks, where
 * calls to the driver are forbidden. A thread that has made a call of ours is not such a thread,
 * and any other leaves the work to the main one. */
#include "python/native/native.h"

static _Thread_local bool may_call_driver;

void reclaim_on_this_thread(void) {
    may_call_driver = true;
}

static int call_reclaimer(void *reclaimer) {
    PyObject *pending[3];
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    PyObject *done = PyObject_CallNoArgs(reclaimer);
    if (!done) {
        PyErr_WriteUnraisable(reclaimer);
    }
    Py_XDECREF(done);
    PyErr_Restore(pending[0], pending[1], pending[2]);
    return 0;
}

void reclaim(void *reclaimer) {
    if (!Py_IsInitialized()) {
        return;
    }
    if (may_call_driver) {
        const PyGILState_STATE state = PyGILState_Ensure();
        call_reclaimer(reclaimer);
        PyGILState_Release(state);
    } else {
        /* If the queue is full, the next call or the next dead result does the work. */
        (void)Py_AddPendingCall(call_reclaimer, reclaimer);
    }
}
