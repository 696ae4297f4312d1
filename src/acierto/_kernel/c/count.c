/* Counting pairs of small whole numbers, and splitting values by those pairs. */
#include "kernel.h"

#include <float.h>

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define PREFETCH(address) __builtin_prefetch((const void *)(address))
#else
#define INLINE static inline
#define PREFETCH(address) ((void)0)
#endif

enum {
    BLOCK = 240,       /* rows decoded at a time: they stay in L1, and their sum fits a byte */
    LANES = 4,         /* copies of a small histogram, so that equal neighbours do not stall */
    LANE_CELLS = 1024, /* the largest histogram that is copied */
    CACHE_LINE = 64,
    READ_AHEAD = 4096,
};

/* A column whose values should all be whole and lie in [low, low + 2^bits). */
typedef struct {
    Py_buffer view;
    int kind; /* NumPy's letter: b, i, u or f */
    long long low;
    int bits;
} Axis;

typedef struct {
    Axis first, second;
    Py_buffer weights, rows, sums, squares;
} Job;

/* Runs BODY on each value. The contiguous loop stands apart so that it is vectorised. */
#define EACH(type, BODY)                                      \
    if (stride == (Py_ssize_t)sizeof(type))                   \
        for (int i = 0; i < size; i++) {                      \
            type value;                                       \
            LOAD(value, data + i * (Py_ssize_t)sizeof(type)); \
            BODY                                              \
        }                                                     \
    else                                                      \
        for (int i = 0; i < size; i++) {                      \
            type value;                                       \
            LOAD(value, data + i * stride);                   \
            BODY                                              \
        }

#define NARROW { codes[i] = (uint32_t)value - (uint32_t)low; narrow_seen |= codes[i]; }
#define WIDE { value -= low; seen |= value; codes[i] = (uint32_t)value; }
/* Adding 1.5 * 2^52 leaves a whole number in the low bits, with no conversion to overflow. */
#define REAL {                                                \
        double shifted = (double)value + shift;               \
        uint64_t bits;                                        \
        LOAD(bits, &shifted);                                 \
        bits -= UINT64_C(0x4338000000000000);                 \
        seen |= bits | (shifted - shift != (double)value ? UINT64_MAX : 0); \
        codes[i] = (uint32_t)bits;                            \
    }

/* Writes each value's place in the axis. Returns whether all of them had one. */
INLINE int decode(const Axis *axis, Py_ssize_t start, int size, uint32_t *restrict codes) {
    const Py_ssize_t stride = axis->view.strides[0], width = axis->view.itemsize;
    const char *data = (const char *)axis->view.buf + start * stride;
    const uint64_t low = (uint64_t)axis->low;
    const double shift = 6755399441055744.0 - (double)axis->low;
    const int is_signed = axis->kind == 'i';
    uint64_t seen = 0;
    uint32_t narrow_seen = 0;
    if (stride == width)
        for (Py_ssize_t byte = 0; byte < size * width; byte += CACHE_LINE)
            PREFETCH((uintptr_t)data + (uintptr_t)(byte + READ_AHEAD));
    if (axis->kind == 'b') { EACH(uint8_t, value = value != 0; NARROW) }
    else if (axis->kind == 'f' && width == 8) { EACH(double, REAL) }
    else if (axis->kind == 'f') { EACH(float, REAL) }
    else if (width == 8) { EACH(uint64_t, WIDE) }
    else if (width == 4) { EACH(uint32_t, NARROW) }
    else if (width == 2 && is_signed) { EACH(int16_t, NARROW) }
    else if (width == 2) { EACH(uint16_t, NARROW) }
    else if (is_signed) { EACH(int8_t, NARROW) }
    else { EACH(uint8_t, NARROW) }
    return (seen | narrow_seen) >> axis->bits == 0;
}

INLINE int decode_cells(const Job *job, Py_ssize_t start, int size, uint32_t *restrict cells) {
    uint32_t second[BLOCK];
    if (!decode(&job->first, start, size, cells)) return 0;
    if (!job->second.view.obj) return 1;
    if (!decode(&job->second, start, size, second)) return 0;
    for (int i = 0; i < size; i++) cells[i] = cells[i] << job->second.bits | second[i];
    return 1;
}

INLINE int block_size(Py_ssize_t start, Py_ssize_t length) {
    return length - start < BLOCK ? (int)(length - start) : BLOCK;
}

/* Four cells need no histogram: each has a byte of one word, and the words are summed. */
INLINE void add_few(const uint32_t *cells, int size, int64_t *rows, Py_ssize_t cell_count) {
    uint32_t packed = 0;
    for (int i = 0; i < size; i++) packed += UINT32_C(1) << 8 * cells[i];
    for (int cell = 0; cell < cell_count; cell++) rows[cell] += packed >> 8 * cell & 0xFF;
}

INLINE int add_weighted(const Job *job, Py_ssize_t start, const uint32_t *cells, int size) {
    int64_t *rows = job->rows.buf;
    double *sums = job->sums.buf, *squares = job->squares.buf;
    const Py_ssize_t stride = job->weights.strides[0];
    const char *data = (const char *)job->weights.buf + start * stride;
    int valid = 1;
    for (int i = 0; i < size; i++) {
        double weight;
        LOAD(weight, data + i * stride);
        valid &= (weight >= 0) & (weight <= DBL_MAX);
        rows[cells[i]]++;
        sums[cells[i]] += weight;
        squares[cells[i]] += weight * weight;
    }
    return valid;
}

INLINE int count(const Job *job) {
    const Py_ssize_t length = length_of(&job->first.view), cell_count = length_of(&job->rows);
    const int use_lanes = cell_count <= LANE_CELLS && length > LANES * cell_count;
    int64_t *rows = job->rows.buf, lanes[LANE_CELLS][LANES];
    uint32_t cells[BLOCK];
    if (use_lanes) memset(lanes, 0, (size_t)cell_count * sizeof lanes[0]);
    for (Py_ssize_t start = 0; start < length; start += BLOCK) {
        const int size = block_size(start, length);
        if (!decode_cells(job, start, size, cells)) return 0;
        if (job->weights.obj) {
            if (!add_weighted(job, start, cells, size)) return 0;
        } else if (cell_count <= 4) {
            add_few(cells, size, rows, cell_count);
        } else if (use_lanes && size == BLOCK) {
            for (int i = 0; i < BLOCK; i += LANES)
                for (int lane = 0; lane < LANES; lane++) lanes[cells[i + lane]][lane]++;
        } else {
            for (int i = 0; i < size; i++) rows[cells[i]]++;
        }
    }
    for (Py_ssize_t cell = 0; use_lanes && cell < cell_count; cell++)
        for (int lane = 0; lane < LANES; lane++) rows[cell] += lanes[cell][lane];
    return 1;
}

/* The same loop is compiled for each instruction set, and the processor picks at run time. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
__attribute__((target("avx2"))) static int count_avx2(const Job *job) { return count(job); }
__attribute__((target("avx512f,avx512bw"))) static int count_avx512(const Job *job) {
    return count(job);
}

static int count_fastest(const Job *job) {
    if (__builtin_cpu_supports("avx512bw")) return count_avx512(job);
    return __builtin_cpu_supports("avx2") ? count_avx2(job) : count(job);
}
#else
static int count_fastest(const Job *job) { return count(job); }
#endif

/* Two cursors can stay in registers, where those in memory would wait on each other. */
static int split_in_two(const uint32_t *cells, int size, const char *data, Py_ssize_t stride,
                        int64_t *cursors, char *out, uint64_t room) {
    uint64_t first = (uint64_t)cursors[0], second = (uint64_t)cursors[1];
    for (int i = 0; i < size; i++) {
        const uint64_t is_second = cells[i], place = first + ((second - first) & (0 - is_second));
        if (place >= room) return 0;
        memcpy(out + 8 * place, data + i * stride, 8);
        second += is_second;
        first += 1 - is_second;
    }
    cursors[0] = (int64_t)first;
    cursors[1] = (int64_t)second;
    return 1;
}

static int split(const Job *job, const Py_buffer *values, int64_t *cursors, Py_buffer *out) {
    const Py_ssize_t length = length_of(values), stride = values->strides[0];
    const uint64_t room = (uint64_t)length_of(out);
    uint32_t cells[BLOCK];
    for (Py_ssize_t start = 0; start < length; start += BLOCK) {
        const int size = block_size(start, length);
        const char *data = (const char *)values->buf + start * stride;
        if (!decode_cells(job, start, size, cells)) return 0;
        if (job->first.bits + job->second.bits == 1) {
            if (!split_in_two(cells, size, data, stride, cursors, out->buf, room)) return 0;
            continue;
        }
        for (int i = 0; i < size; i++) {
            /* Another thread may have changed the labels since they were counted. */
            const uint64_t place = (uint64_t)cursors[cells[i]]++;
            if (place >= room) return 0;
            memcpy((char *)out->buf + 8 * place, data + i * stride, 8);
        }
    }
    return 1;
}

static int holds(const Py_buffer *view, Py_ssize_t length) {
    return view->obj && view->itemsize == 8 && length_of(view) == length;
}

static int is_axis(const Axis *axis, Py_ssize_t length) {
    const Py_ssize_t width = axis->view.itemsize;
    const int known = width == 4 || width == 8 || (axis->kind != 'f' && width <= 2);
    return axis->view.obj && known && length_of(&axis->view) == length && axis->bits >= 0 &&
           axis->bits <= 30;
}

/* Whether the axes are sound and `per_cell` has one slot for each of their cells. */
static int fits(const Job *job, const Py_buffer *per_cell) {
    const Py_ssize_t length = length_of(&job->first.view);
    if (!is_axis(&job->first, length)) return 0;
    if (job->second.view.obj ? !is_axis(&job->second, length) : job->second.bits) return 0;
    const int bits = job->first.bits + job->second.bits;
    return bits <= 30 && holds(per_cell, (Py_ssize_t)1 << bits);
}

static void release(Job *job) {
    Py_buffer *views[] = {&job->first.view, &job->second.view, &job->weights,
                          &job->rows,       &job->sums,        &job->squares};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) PyBuffer_Release(views[i]);
}

#define AXIS(axis) as_column, &(axis).view, &(axis).kind, &(axis).low, &(axis).bits

PyObject *count_pairs(PyObject *Py_UNUSED(module), PyObject *args) {
    Job job = {0};
    if (!PyArg_ParseTuple(args, "(O&CLi)(O&CLi)O&O&O&O&", AXIS(job.first), AXIS(job.second),
                          as_column, &job.weights, as_output, &job.rows, as_output, &job.sums,
                          as_output, &job.squares))
        return NULL;
    const int weights_fit = !job.weights.obj || (holds(&job.weights, length_of(&job.first.view)) &&
                                                 fits(&job, &job.sums) && fits(&job, &job.squares));
    PyObject *result = NULL;
    if (require(fits(&job, &job.rows) && weights_fit)) {
        PyThreadState *state = PyEval_SaveThread();
        const int counted = count_fastest(&job);
        PyEval_RestoreThread(state);
        result = PyBool_FromLong(counted);
    }
    release(&job);
    return result;
}

PyObject *split_values(PyObject *Py_UNUSED(module), PyObject *args) {
    Job job = {0};
    Py_buffer values, cursors, out;
    if (!PyArg_ParseTuple(args, "(O&CLi)(O&CLi)O&O&O&", AXIS(job.first), AXIS(job.second),
                          as_column, &values, as_output, &cursors, as_output, &out))
        return NULL;
    PyObject *result = NULL;
    if (require(fits(&job, &cursors) && holds(&values, length_of(&job.first.view)) &&
                out.itemsize == 8)) {
        PyThreadState *state = PyEval_SaveThread();
        const int done = split(&job, &values, cursors.buf, &out);
        PyEval_RestoreThread(state);
        result = PyBool_FromLong(done);
    }
    release(&job);
    PyBuffer_Release(&values);
    PyBuffer_Release(&cursors);
    PyBuffer_Release(&out);
    return result;
}
