/* Merging the sorted scores of positives and negatives into counts at each distinct score. */
#include "kernel.h"

typedef struct {
    double *thresholds, *positives, *negatives;
} Steps;

static inline double at(const Py_buffer *run, Py_ssize_t index) {
    double value;
    LOAD(value, (const char *)run->buf + 8 * index);
    return value;
}

static Py_ssize_t merge(Py_buffer first, Py_buffer second, Steps out) {
    const Py_ssize_t first_size = length_of(&first), second_size = length_of(&second);
    Py_ssize_t i = first_size, j = second_size, steps = 0;
    double previous = 0;
    while (i || j) {
        /* Which run comes next is unpredictable, so it is computed rather than branched on. */
        int from_first = i > 0;
        double value;
        if (i && j) {
            const double a = at(&first, i - 1), b = at(&second, j - 1);
            from_first = a > b;
            value = a > b ? a : b;
        } else {
            value = i ? at(&first, i - 1) : at(&second, j - 1);
        }
        i -= from_first;
        j -= 1 - from_first;
        steps += (steps == 0) | (value != previous); /* a tie overwrites its step */
        out.thresholds[steps - 1] = previous = value;
        out.positives[steps - 1] = (double)(first_size - i);
        out.negatives[steps - 1] = (double)(second_size - j);
    }
    return steps;
}

PyObject *merge_runs(PyObject *Py_UNUSED(module), PyObject *args) {
    enum { RUNS = 2, BUFFERS = 5 };
    Py_buffer views[BUFFERS];
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&", as_column, &views[0], as_column, &views[1],
                          as_output, &views[2], as_output, &views[3], as_output, &views[4]))
        return NULL;
    const Py_ssize_t total = length_of(&views[0]) + length_of(&views[1]);
    int sound = 1;
    for (int i = 0; i < BUFFERS; i++)
        sound &= views[i].itemsize == 8 && (i < RUNS ? PyBuffer_IsContiguous(&views[i], 'C')
                                                     : length_of(&views[i]) >= total);
    PyObject *result = NULL;
    if (require(sound)) {
        const Steps out = {views[2].buf, views[3].buf, views[4].buf};
        PyThreadState *state = PyEval_SaveThread();
        const Py_ssize_t steps = merge(views[0], views[1], out);
        PyEval_RestoreThread(state);
        result = PyLong_FromSsize_t(steps);
    }
    for (int i = 0; i < BUFFERS; i++) PyBuffer_Release(&views[i]);
    return result;
}
