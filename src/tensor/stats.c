#include "tensor/stats.h"

#include <math.h>

#include "base/number.h"
#include "tensor/element.h"
#include "tensor/moments.h"
#include "tensor/sweep.h"

// With this bit flipped, signed integers order as unsigned ones do.
#define SIGN_BIT ((uint64_t)1 << 63)

typedef struct {
    Moments moments;
    uint64_t below_top, highest; // UINT64_MAX - the lowest, so that zeroed is empty
} Partial;

typedef struct {
    const Sweep *sweep;
    Partial *partials; // for each piece
} Job;

static uint64_t order_flip(const Tensor *tensor) {
    return tensor->dtype == DTYPE(INT64) ? SIGN_BIT : 0;
}

SIMD_INLINE void extremes_loop(const uint8_t *bytes, size_t count, uint64_t flip, Partial *out) {
    uint64_t below_top = out->below_top, highest = out->highest;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        below_top = max_u64(below_top, ~(bits ^ flip));
        highest = max_u64(highest, bits ^ flip);
    }
    out->below_top = below_top;
    out->highest = highest;
}
SIMD_FUNCTION(add_extremes, extremes_loop,
              (const uint8_t *bytes, size_t count, uint64_t flip, Partial *out),
              (bytes, count, flip, out))

static bool add_run(Partial *partial, Decoder *decoder, const Tensor *tensor, uint64_t first,
                    size_t count, Error *error) {
    Moments run;
    if (decode_fits_float(tensor)) {
        const LooseFloat *values = decoder_floats(decoder, tensor, first, count, error);
        if (!values) {
            return false;
        }
        run = moments_of_floats(values, count, first);
    } else {
        const LooseDouble *values = decoder_doubles(decoder, tensor, first, count, error);
        if (!values) {
            return false;
        }
        run = moments_of_doubles(values, count, first);
    }
    moments_merge(&partial->moments, &run);
    if (decode_rounds_integers(tensor)) {
        const uint8_t *bytes = decoder_bytes(decoder, tensor, first, count, error);
        if (!bytes) {
            return false;
        }
        add_extremes(bytes, count, order_flip(tensor), partial);
    }
    return true;
}

static bool measure_piece(void *context, const Piece *piece, unsigned worker, Error *error) {
    const Job *job = context;
    Partial partial = {};
    for (uint64_t first = piece->first; first < piece->end; first += DECODE_RUN) {
        if (!add_run(&partial, job->sweep->decoders[worker], job->sweep->tensors[piece->item],
                     first, decode_run_length(first, piece->end), error)) {
            return false;
        }
    }
    job->partials[piece->index] = partial;
    return true;
}

static Stats stats_of(const Tensor *tensor, const Partial *total) {
    const Moments *m = &total->moments;
    return (Stats){.unknown = decode_obstacle(tensor),
                   .finite = m->finite,
                   .zeros = m->zeros,
                   .nan = m->nan,
                   .inf = m->inf,
                   .first_nan = m->first_nan,
                   .first_inf = m->first_inf,
                   .min = m->min,
                   .max = m->max,
                   .mean = (double)m->mean,
                   .std = m->finite ? (double)sqrtl(m->spread / m->finite) : 0,
                   .exact_min = ~total->below_top ^ order_flip(tensor),
                   .exact_max = total->highest ^ order_flip(tensor)};
}

Stats *stats_compute(Arena *arena, const Tensor *const *tensors, size_t count, Progress *progress,
                     Error *error) {
    Stats *stats = NEW_ARRAY(arena, Stats, count);
    Arena *scratch = arena_new(arena);
    Sweep sweep = sweep_plan(scratch, tensors, count);
    Job job = {&sweep, NEW_ARRAY(scratch, Partial, sweep.piece_count)};
    bool done = sweep_run(&sweep, measure_piece, &job, progress, error);
    for (size_t item = 0, next = 0; done && item < count; item++) {
        Partial total = {};
        for (; next < sweep.piece_count && sweep.pieces[next].item == item; next++) {
            moments_merge(&total.moments, &job.partials[next].moments);
            total.below_top = max_u64(total.below_top, job.partials[next].below_top);
            total.highest = max_u64(total.highest, job.partials[next].highest);
        }
        const char *failure = sweep.failures[item];
        stats[item] = failure
                          ? (Stats){.unknown = text_copy(arena, str(failure)), .is_damaged = true}
                          : stats_of(tensors[item], &total);
    }
    arena_free(scratch);
    return done ? stats : nullptr;
}

const Tensor **tensor_pointers(Arena *arena, const Tensor *tensors, size_t count) {
    const Tensor **pointers = NEW_ARRAY(arena, const Tensor *, count);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &tensors[i];
    }
    return pointers;
}

void stats_print_end(Out *out, const Tensor *tensor, const Stats *stats, StatsEnd end) {
    uint64_t bits = end == STATS_MIN ? stats->exact_min : stats->exact_max;
    if (!decode_rounds_integers(tensor)) {
        element_print_number(out, tensor, end == STATS_MIN ? stats->min : stats->max);
    } else if (tensor->dtype == DTYPE(INT64)) {
        out_int(out, (int64_t)bits);
    } else {
        out_uint(out, bits);
    }
}

static void write_end(JsonWriter *json, const char *key, const Tensor *tensor, const Stats *stats,
                      StatsEnd end) {
    if (decode_rounds_integers(tensor)) {
        jsonw_key(json, key);
        stats_print_end(json->out, tensor, stats, end);
    } else {
        jsonw_double(json, key, end == STATS_MIN ? stats->min : stats->max);
    }
}

void stats_write_json(JsonWriter *json, const Tensor *tensor, const Stats *stats) {
    if (stats->is_damaged) {
        jsonw_text(json, "unreadable", stats->unknown);
    }
    if (stats->unknown) {
        return;
    }
    if (stats->finite > 0) {
        write_end(json, "min", tensor, stats, STATS_MIN);
        write_end(json, "max", tensor, stats, STATS_MAX);
        jsonw_double(json, "mean", stats->mean);
        jsonw_double(json, "std", stats->std);
    } else {
        static const char *const keys[] = {"min", "max", "mean", "std"};
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            jsonw_null(json, keys[i]);
        }
    }
    jsonw_uint(json, "nan", stats->nan);
    jsonw_uint(json, "inf", stats->inf);
    jsonw_uint(json, "zeros", stats->zeros);
    if (stats->nan > 0) {
        jsonw_key(json, "first_nan");
        element_print_index(json->out, tensor, stats->first_nan);
    }
    if (stats->inf > 0) {
        jsonw_key(json, "first_inf");
        element_print_index(json->out, tensor, stats->first_inf);
    }
}
