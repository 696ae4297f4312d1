/* Walking down the scores once: each entry's step of the curve, and the mass flagged at each. */
#include "kernel.h"

enum { FALLING, ORDER, IS_POSITIVE, MASS, SLOTS, TP, FP, BUFFERS };

static inline const char *item(const Py_buffer *column, Py_ssize_t index) {
    return (const char *)column->buf + column->strides[0] * index;
}

/* Returns the number of steps, or -1 if the order names an entry that there is not. */
static Py_ssize_t walk(const Py_buffer *views, Py_ssize_t entries) {
    const Py_buffer falling = views[FALLING], order = views[ORDER];
    const Py_buffer is_positive = views[IS_POSITIVE], masses = views[MASS];
    int64_t *slots = views[SLOTS].buf;
    double *tp = views[TP].buf, *fp = views[FP].buf;
    double previous = 0, positives = 0, negatives = 0;
    Py_ssize_t step = -1;
    for (Py_ssize_t i = 0; i < entries; i++) {
        double score, mass = 1;
        int64_t entry;
        LOAD(score, item(&falling, i));
        LOAD(entry, item(&order, i));
        if (entry < 0 || entry >= entries) return -1;
        if (masses.obj) LOAD(mass, item(&masses, entry));
        const int side = *item(&is_positive, entry) != 0;
        step += (i == 0) | (score != previous); /* a tie overwrites its step */
        previous = score;
        /* The class is unpredictable, so it is multiplied by rather than branched on. */
        tp[step] = positives += mass * side;
        fp[step] = negatives += mass - mass * side;
        slots[entry] = 2 * step + side;
    }
    return step + 1;
}

PyObject *rank_entries(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer views[BUFFERS];
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&O&O&", as_column, &views[FALLING], as_column,
                          &views[ORDER], as_column, &views[IS_POSITIVE], as_column, &views[MASS],
                          as_output, &views[SLOTS], as_output, &views[TP], as_output, &views[FP]))
        return NULL;
    const Py_ssize_t entries = length_of(&views[FALLING]);
    int sound = 1;
    for (int i = 0; i < BUFFERS; i++)
        if (i != MASS || views[i].obj)
            sound &= views[i].itemsize == (i == IS_POSITIVE ? 1 : 8) &&
                     length_of(&views[i]) == entries;
    PyObject *result = NULL;
    if (require(sound)) {
        PyThreadState *state = PyEval_SaveThread();
        const Py_ssize_t steps = walk(views, entries);
        PyEval_RestoreThread(state);
        if (require(steps >= 0)) result = PyLong_FromSsize_t(steps);
    }
    for (int i = 0; i < BUFFERS; i++) PyBuffer_Release(&views[i]);
    return result;
}
