#include "tensor/compare.h"

#include <math.h>

#include "base/number.h"
#include "tensor/sweep.h"

#define BYTES_AT_ONCE 65536

typedef struct {
    long double a_squares, b_squares, products, gap_squares, largest;
    uint64_t differing, non_finite;
} Sums;

static void sums_add(Sums *sums, const Sums *more) {
    sums->a_squares += more->a_squares;
    sums->b_squares += more->b_squares;
    sums->products += more->products;
    sums->gap_squares += more->gap_squares;
    sums->largest = more->largest > sums->largest ? more->largest : sums->largest;
    sums->differing += more->differing;
    sums->non_finite += more->non_finite;
}

// ---- One run ----

#define ADD_TO_LANE(at, lane)                                                                      \
    do {                                                                                           \
        double x = a[at], y = b[at], gap = fabs(x - y);                                            \
        a_squares[lane] += x * x;                                                                  \
        b_squares[lane] += y * y;                                                                  \
        products[lane] += x * y;                                                                   \
        gap_squares[lane] += gap * gap;                                                            \
        largest[lane] = largest[lane] > gap ? largest[lane] : gap;                                 \
        differing[lane] += a[at] != b[at];                                                         \
    } while (0)

#define DEFINE_SUMS(name, Loose)                                                                   \
    SIMD_INLINE void name##_loop(const Loose *a, const Loose *b, size_t count, Sums *out) {        \
        double a_squares[SIMD_LANES] = {}, b_squares[SIMD_LANES] = {};                             \
        double products[SIMD_LANES] = {}, gap_squares[SIMD_LANES] = {};                            \
        double largest[SIMD_LANES] = {};                                                           \
        uint32_t differing[SIMD_LANES] = {};                                                       \
        size_t i = 0;                                                                              \
        for (; i + SIMD_LANES <= count; i += SIMD_LANES) {                                         \
            SIMD_FOR_LANES(lane) {                                                                 \
                ADD_TO_LANE(i + lane, lane);                                                       \
            }                                                                                      \
        }                                                                                          \
        for (size_t lane = 0; lane < count - i; lane++) {                                          \
            ADD_TO_LANE(i + lane, lane);                                                           \
        }                                                                                          \
        for (size_t lane = 1; lane < SIMD_LANES; lane++) {                                         \
            a_squares[0] += a_squares[lane];                                                       \
            b_squares[0] += b_squares[lane];                                                       \
            products[0] += products[lane];                                                         \
            gap_squares[0] += gap_squares[lane];                                                   \
            largest[0] = largest[0] > largest[lane] ? largest[0] : largest[lane];                  \
            differing[0] += differing[lane];                                                       \
        }                                                                                          \
        *out = (Sums){a_squares[0],   b_squares[0], products[0],                                   \
                      gap_squares[0], largest[0],   differing[0]};                                 \
    }                                                                                              \
    SIMD_FUNCTION(name, name##_loop, (const Loose *a, const Loose *b, size_t count, Sums *out),    \
                  (a, b, count, out))

DEFINE_SUMS(sum_floats, LooseFloat)
DEFINE_SUMS(sum_doubles, LooseDouble)

// Whether every value was finite, and no square that matters overflowed or vanished.
static bool sums_hold(const Sums *sums) {
    return sums->a_squares + sums->b_squares < 1e290 &&
           (sums->differing == 0 || sums->gap_squares > 1e-290);
}

typedef struct {
    const Tensor *tensor;
    Decoder *decoder;
    const LooseDouble *values;
    const uint8_t *integers; // 64-bit ones, which doubles round; else null
} Source;

static bool read_exactly(Source *source, uint64_t first, size_t count, Error *error) {
    if (decode_rounds_integers(source->tensor)) {
        source->integers = decoder_bytes(source->decoder, source->tensor, first, count, error);
        return source->integers != nullptr;
    }
    source->values = decoder_doubles(source->decoder, source->tensor, first, count, error);
    return source->values != nullptr;
}

static long double exact_value(const Source *source, size_t at) {
    if (!source->integers) {
        return source->values[at];
    }
    uint64_t bits;
    memcpy(&bits, source->integers + at * sizeof bits, sizeof bits);
    return source->tensor->dtype == DTYPE(INT64) ? (long double)(int64_t)bits : (long double)bits;
}

static Sums sum_carefully(const Source *a, const Source *b, size_t count) {
    Sums sums = {};
    for (size_t i = 0; i < count; i++) {
        long double x = exact_value(a, i), y = exact_value(b, i);
        if (isfinite(x) && isfinite(y)) {
            sums_add(&sums, &(Sums){x * x, y * y, x * y, (x - y) * (x - y), fabsl(x - y), x != y});
        } else if (isnan(x) || isnan(y) ? isnan(x) != isnan(y) : x != y) {
            sums.differing++;
            sums.non_finite++;
        }
    }
    return sums;
}

static bool sum_run(Source a, Source b, uint64_t first, size_t count, Sums *sums, Error *error) {
    if (decode_fits_float(a.tensor) && decode_fits_float(b.tensor)) {
        const LooseFloat *x = decoder_floats(a.decoder, a.tensor, first, count, error);
        const LooseFloat *y =
            x ? decoder_floats(b.decoder, b.tensor, first, count, error) : nullptr;
        if (!y) {
            return false;
        }
        sum_floats(x, y, count, sums);
        if (sums_hold(sums)) {
            return true;
        }
    }
    if (!read_exactly(&a, first, count, error) || !read_exactly(&b, first, count, error)) {
        return false;
    }
    if (!a.integers && !b.integers) {
        sum_doubles(a.values, b.values, count, sums);
    }
    if (a.integers || b.integers || !sums_hold(sums)) {
        *sums = sum_carefully(&a, &b, count);
    }
    return true;
}

// ---- All pairs ----

typedef struct {
    Sweep sweep; // over the first of each pair
    const Tensor **others;
    Decoder **other_decoders;
    Sums *partials; // for each piece
} Job;

static bool compare_piece(void *context, const Piece *piece, unsigned worker, Error *error) {
    const Job *job = context;
    Source a = {job->sweep.tensors[piece->item], job->sweep.decoders[worker]};
    Source b = {job->others[piece->item], job->other_decoders[worker]};
    for (uint64_t first = piece->first; first < piece->end; first += DECODE_RUN) {
        Sums run;
        if (!sum_run(a, b, first, decode_run_length(first, piece->end), &run, error)) {
            return false;
        }
        sums_add(&job->partials[piece->index], &run);
    }
    return true;
}

static Comparison comparison_of(const Sums *sums) {
    long double norms = sqrtl(sums->a_squares) * sqrtl(sums->b_squares);
    long double relative = sums->gap_squares == 0 ? 0 : sqrtl(sums->gap_squares / sums->a_squares);
    return (Comparison){.differing = sums->differing,
                        .non_finite = sums->non_finite,
                        .largest = (double)sums->largest,
                        .relative_l2 = (double)relative,
                        .cosine =
                            norms > 0 ? fmax(-1, fmin(1, (double)(sums->products / norms))) : NAN};
}

static bool is_complex(const Tensor *tensor) {
    return dtype_class(tensor->dtype) == CLASS_COMPLEX;
}

// Decoding gives a complex number's magnitude, which would hide a change of phase.
static const Tensor *as_real(Arena *arena, const Tensor *tensor) {
    if (!is_complex(tensor)) {
        return tensor;
    }
    Tensor *parts = arena_copy(arena, tensor, 1, sizeof *tensor);
    parts->dtype = dtype_sized(CLASS_FLOAT, tensor->dtype->block_bytes / 2);
    parts->count *= 2;
    return parts;
}

static Comparison compare_strings(const Tensor *a, const Tensor *b) {
    Comparison result = {.largest = NAN, .relative_l2 = NAN, .cosine = NAN};
    for (uint64_t i = 0; i < a->count; i++) {
        result.differing += strcmp(nnl_string_at(a, i), nnl_string_at(b, i)) != 0;
    }
    return result;
}

static bool same_bytes(const Blob *a, const Blob *b, char *scratch) {
    for (uint64_t at = 0; at < a->size; at += BYTES_AT_ONCE) {
        size_t size = min_u64(a->size - at, BYTES_AT_ONCE);
        Error error;
        const void *x = blob_view(a, at, size, scratch, &error);
        const void *y = blob_view(b, at, size, scratch + BYTES_AT_ONCE, &error);
        if (!x || !y || memcmp(x, y, size) != 0) {
            return false;
        }
    }
    return true;
}

static Comparison compare_without_numbers(const Tensor *a, const Tensor *b, char *scratch) {
    if (a->absent || b->absent) {
        return (Comparison){.unknown = a->absent ? a->absent : b->absent};
    }
    if (a->dtype != b->dtype) {
        return (Comparison){.unknown = "their element types have no common values"};
    }
    if (a->dtype == DTYPE(STRING)) {
        return compare_strings(a, b);
    }
    return same_bytes(&a->storage->blob, &b->storage->blob, scratch)
               ? (Comparison){.cosine = NAN}
               : (Comparison){.unknown = "the bytes differ, in a type that cannot be decoded"};
}

Comparison *compare_tensors(Arena *arena, const Tensor *const *a, const Tensor *const *b,
                            size_t count, Progress *progress, Error *error) {
    Comparison *results = NEW_ARRAY(arena, Comparison, count);
    Arena *scratch = arena_new(arena);
    const Tensor **firsts = NEW_ARRAY(scratch, const Tensor *, count);
    Job job = {.others = NEW_ARRAY(scratch, const Tensor *, count)};
    char *bytes = arena_alloc(scratch, 2, BYTES_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        if (!a[i] || !b[i]) {
            continue;
        }
        if (decode_obstacle(a[i]) || decode_obstacle(b[i]) ||
            is_complex(a[i]) != is_complex(b[i])) {
            results[i] = compare_without_numbers(a[i], b[i], bytes);
        } else {
            firsts[i] = as_real(scratch, a[i]);
            job.others[i] = as_real(scratch, b[i]);
        }
    }
    job.sweep = sweep_plan(scratch, firsts, count);
    job.partials = NEW_ARRAY(scratch, Sums, job.sweep.piece_count);
    job.other_decoders = NEW_ARRAY(scratch, Decoder *, job.sweep.worker_count);
    for (unsigned worker = 0; worker < job.sweep.worker_count; worker++) {
        job.other_decoders[worker] = decoder_new(scratch);
    }
    bool done = sweep_run(&job.sweep, compare_piece, &job, progress, error);
    for (size_t item = 0, next = 0; done && item < count; item++) {
        Sums total = {};
        for (; next < job.sweep.piece_count && job.sweep.pieces[next].item == item; next++) {
            sums_add(&total, &job.partials[next]);
        }
        if (job.sweep.failures[item]) {
            results[item].unknown = text_copy(arena, str(job.sweep.failures[item]));
        } else if (firsts[item]) {
            results[item] = comparison_of(&total);
        }
    }
    arena_free(scratch);
    return done ? results : nullptr;
}
