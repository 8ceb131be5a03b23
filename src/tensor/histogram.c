#include "tensor/histogram.h"

#include <float.h>
#include <math.h>

#include "tensor/sweep.h"

// Neighbours are counted in separate tallies, so that a run of like values does not wait on one.
#define TALLIES 4

// A value's bin is (value * zoom - origin) * scale. `zoom` keeps extreme ranges within a double.
typedef struct {
    double zoom, origin, scale;
    int32_t last;
} Binning;

typedef struct {
    const Sweep *sweep;
    Histogram *histograms;
} Job;

// What is not finite goes to the bin after the last.
#define DEFINE_FIND_BINS(name, Loose)                                                              \
    SIMD_INLINE void name##_loop(const Loose *restrict values, size_t count, Binning binning,      \
                                 int32_t *restrict bins) {                                         \
        for (size_t i = 0; i < count; i++) {                                                       \
            double at = (values[i] * binning.zoom - binning.origin) * binning.scale;               \
            at = at < binning.last ? at : binning.last;                                            \
            at = at > 0 ? at : 0;                                                                  \
            bins[i] = (int32_t)(fabs((double)values[i]) <= DBL_MAX ? at : binning.last + 1);       \
        }                                                                                          \
    }                                                                                              \
    SIMD_FUNCTION(                                                                                 \
        name, name##_loop,                                                                         \
        (const Loose *restrict values, size_t count, Binning binning, int32_t *restrict bins),     \
        (values, count, binning, bins))

DEFINE_FIND_BINS(bins_of_floats, LooseFloat)
DEFINE_FIND_BINS(bins_of_doubles, LooseDouble)

static Binning binning_of(const Histogram *histogram) {
    double width = histogram->high - histogram->low;
    double zoom = isinf(width) ? 0.5 : width > 0 && width < 1e-200 ? 0x1p300 : 1;
    width = histogram->high * zoom - histogram->low * zoom;
    return (Binning){zoom, histogram->low * zoom, width > 0 ? histogram->bin_count / width : 0,
                     (int32_t)histogram->bin_count - 1};
}

static bool find_bins(Decoder *decoder, const Tensor *tensor, uint64_t first, size_t count,
                      Binning binning, int32_t *bins, Error *error) {
    if (decode_fits_float(tensor)) {
        const LooseFloat *values = decoder_floats(decoder, tensor, first, count, error);
        if (values) {
            bins_of_floats(values, count, binning, bins);
        }
        return values;
    }
    const LooseDouble *values = decoder_doubles(decoder, tensor, first, count, error);
    if (values) {
        bins_of_doubles(values, count, binning, bins);
    }
    return values;
}

static bool count_piece(void *context, const Piece *piece, unsigned worker, Error *error) {
    const Job *job = context;
    const Histogram *histogram = &job->histograms[piece->item];
    Binning binning = binning_of(histogram);
    uint64_t tallies[HISTOGRAM_MAX_BINS + 1][TALLIES];
    memset(tallies, 0, (histogram->bin_count + 1) * sizeof tallies[0]);
    for (uint64_t first = piece->first; first < piece->end; first += DECODE_RUN) {
        alignas(64) int32_t bins[DECODE_RUN + TALLIES];
        size_t count = decode_run_length(first, piece->end);
        if (!find_bins(job->sweep->decoders[worker], job->sweep->tensors[piece->item], first, count,
                       binning, bins, error)) {
            return false;
        }
        for (size_t k = 0; k < TALLIES; k++) {
            bins[count + k] = binning.last + 1;
        }
        for (size_t i = 0; i < count; i += TALLIES) {
            for (size_t k = 0; k < TALLIES; k++) {
                tallies[bins[i + k]][k]++;
            }
        }
    }
    for (size_t bin = 0; bin < histogram->bin_count; bin++) {
        uint64_t sum = 0;
        for (size_t k = 0; k < TALLIES; k++) {
            sum += tallies[bin][k];
        }
        histogram->counts[bin] += sum;
    }
    return true;
}

static Histogram choose_bins(const Tensor *tensor, const Stats *stats, uint32_t bins) {
    DTypeClass kind = dtype_class(tensor->dtype);
    double unit = tensor->scaled ? fabs(tensor->scale) : 1;
    bool has_levels = (kind == CLASS_BOOL || kind == CLASS_INT || kind == CLASS_UINT) &&
                      fmax(-stats->min, stats->max) < unit * 0x1p48 && unit < 1e200;
    if (!has_levels) {
        return (Histogram){stats->min, stats->max, stats->min < stats->max ? bins : 1};
    }
    double levels = round((stats->max - stats->min) / unit) + 1;
    double per_bin = ceil(levels / bins);
    double used = ceil(levels / per_bin);
    double low = stats->min - unit / 2;
    return (Histogram){low, low + used * per_bin * unit, (uint32_t)used};
}

Histogram *histogram_compute(Arena *arena, const Tensor *const *tensors, const Stats *stats,
                             size_t count, uint32_t bins, Progress *progress, Error *error) {
    Histogram *histograms = NEW_ARRAY(arena, Histogram, count);
    Arena *scratch = arena_new(arena);
    const Tensor **counted = NEW_ARRAY(scratch, const Tensor *, count);
    for (size_t i = 0; i < count; i++) {
        if (stats[i].finite > 0) {
            counted[i] = tensors[i];
            histograms[i] = choose_bins(tensors[i], &stats[i], bins);
            histograms[i].counts = NEW_ARRAY(arena, _Atomic uint64_t, histograms[i].bin_count);
        }
    }
    Sweep sweep = sweep_plan(scratch, counted, count);
    bool done = sweep_run(&sweep, count_piece, &(Job){&sweep, histograms}, progress, error);
    for (size_t i = 0; i < count; i++) {
        histograms[i].bin_count = sweep.failures[i] ? 0 : histograms[i].bin_count;
    }
    arena_free(scratch);
    return done ? histograms : nullptr;
}

void histogram_write_json(JsonWriter *json, const Histogram *histogram) {
    if (histogram->bin_count == 0) {
        return;
    }
    jsonw_object(json, "histogram");
    jsonw_double(json, "low", histogram->low);
    jsonw_double(json, "high", histogram->high);
    jsonw_array(json, "counts");
    for (size_t bin = 0; bin < histogram->bin_count; bin++) {
        jsonw_uint(json, nullptr, histogram->counts[bin]);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}
