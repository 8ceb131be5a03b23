#include "tensor/moments.h"

#include <math.h>

#include "tensor/unpack.h"

// Of distances from the first value. That one is within the run's spread, so few digits cancel.
typedef struct {
    double sum, squares, min, max;
    uint32_t zeros;
} Sums;

#define ADD_TO_LANE(value, lane)                                                                   \
    do {                                                                                           \
        Number x = (value);                                                                        \
        double distance = (double)x - (double)origin;                                              \
        sum[lane] += distance;                                                                     \
        squares[lane] += distance * distance;                                                      \
        min[lane] = min[lane] < x ? min[lane] : x;                                                 \
        max[lane] = max[lane] > x ? max[lane] : x;                                                 \
        zeros[lane] += x == 0;                                                                     \
    } while (0)

#define DEFINE_SUMS(name, Loose, Plain)                                                            \
    SIMD_INLINE void name##_loop(const Loose *values, size_t count, Sums *out) {                   \
        typedef Plain Number;                                                                      \
        Number origin = values[0], min[SIMD_LANES], max[SIMD_LANES];                               \
        double sum[SIMD_LANES] = {}, squares[SIMD_LANES] = {};                                     \
        uint32_t zeros[SIMD_LANES] = {};                                                           \
        for (size_t lane = 0; lane < SIMD_LANES; lane++) {                                         \
            min[lane] = max[lane] = origin;                                                        \
        }                                                                                          \
        size_t i = 0;                                                                              \
        for (; i + SIMD_LANES <= count; i += SIMD_LANES) {                                         \
            SIMD_FOR_LANES(lane) {                                                                 \
                ADD_TO_LANE(values[i + lane], lane);                                               \
            }                                                                                      \
        }                                                                                          \
        for (size_t lane = 0; lane < count - i; lane++) {                                          \
            ADD_TO_LANE(values[i + lane], lane);                                                   \
        }                                                                                          \
        Sums all = {.min = origin, .max = origin};                                                 \
        for (size_t lane = 0; lane < SIMD_LANES; lane++) {                                         \
            all.sum += sum[lane];                                                                  \
            all.squares += squares[lane];                                                          \
            all.min = all.min < min[lane] ? all.min : min[lane];                                   \
            all.max = all.max > max[lane] ? all.max : max[lane];                                   \
            all.zeros += zeros[lane];                                                              \
        }                                                                                          \
        *out = all;                                                                                \
    }                                                                                              \
    SIMD_FUNCTION(name, name##_loop, (const Loose *values, size_t count, Sums *out),               \
                  (values, count, out))

DEFINE_SUMS(sum_floats, LooseFloat, float)
DEFINE_SUMS(sum_doubles, LooseDouble, double)

static Moments moments_of_sums(const Sums *sums, double origin, size_t count) {
    double shift = sums->sum / (double)count;
    double spread = sums->squares - sums->sum * shift;
    return (Moments){.mean = (long double)origin + shift,
                     .spread = spread > 0 ? spread : 0,
                     .min = sums->min,
                     .max = sums->max,
                     .finite = count,
                     .zeros = sums->zeros};
}

// Whether every value was finite, and no square that matters overflowed or vanished.
static bool sums_hold(const Sums *sums) {
    return sums->squares < 1e290 && (sums->squares > 1e-290 || sums->min == sums->max);
}

static Moments moments_of_finite(const double *values, size_t count) {
    Sums sums;
    sum_doubles(values, count, &sums);
    Moments moments = moments_of_sums(&sums, values[0], count);
    if (!sums_hold(&sums)) {
        long double sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += values[i];
        }
        moments.mean = sum / count;
        moments.spread = 0;
        for (size_t i = 0; i < count; i++) {
            moments.spread += (values[i] - moments.mean) * (values[i] - moments.mean);
        }
    }
    return moments;
}

// For the rare run that has NaN, infinities or extreme values.
static Moments moments_with_care(const LooseDouble *values, size_t count, uint64_t position) {
    double finite[DECODE_RUN];
    size_t finite_count = 0;
    Moments others = {};
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            finite[finite_count++] = values[i];
        } else if (isnan(values[i])) {
            others.first_nan = others.nan++ ? others.first_nan : position + i;
        } else {
            others.first_inf = others.inf++ ? others.first_inf : position + i;
        }
    }
    if (finite_count > 0) {
        Moments moments = moments_of_finite(finite, finite_count);
        moments_merge(&others, &moments);
    }
    return others;
}

Moments moments_of_floats(const LooseFloat *values, size_t count, uint64_t position) {
    Sums sums;
    sum_floats(values, count, &sums);
    if (sums_hold(&sums)) {
        return moments_of_sums(&sums, values[0], count);
    }
    double widened[DECODE_RUN];
    unpack_widen(values, count, widened);
    return moments_with_care(widened, count, position);
}

Moments moments_of_doubles(const LooseDouble *values, size_t count, uint64_t position) {
    Sums sums;
    sum_doubles(values, count, &sums);
    return sums_hold(&sums) ? moments_of_sums(&sums, values[0], count)
                            : moments_with_care(values, count, position);
}

void moments_merge(Moments *total, const Moments *later) {
    total->first_nan = total->nan ? total->first_nan : later->first_nan;
    total->first_inf = total->inf ? total->first_inf : later->first_inf;
    total->nan += later->nan;
    total->inf += later->inf;
    total->zeros += later->zeros;
    if (later->finite == 0) {
        return;
    }
    bool is_first = total->finite == 0;
    total->min = is_first || later->min < total->min ? later->min : total->min;
    total->max = is_first || later->max > total->max ? later->max : total->max;
    long double gap = later->mean - total->mean;
    long double share = (long double)later->finite / (total->finite + later->finite);
    total->mean += gap * share;
    total->spread += later->spread + gap * gap * share * total->finite;
    total->finite += later->finite;
}
