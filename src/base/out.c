#include "base/out.h"

#include <math.h>
#include <stdlib.h>

#define STREAM_BUFFER_SIZE ((size_t)64 << 10)

Out out_to_stream(Arena *arena, FILE *stream) {
    return (Out){arena, stream, arena_alloc(arena, STREAM_BUFFER_SIZE, 1), 0, STREAM_BUFFER_SIZE};
}

static void drain(Out *out) {
    fwrite(out->data, 1, out->size, out->stream);
    out->size = 0;
}

bool out_flush(Out *out) {
    if (!out->stream) {
        return true;
    }
    drain(out);
    return fflush(out->stream) == 0 && !ferror(out->stream);
}

// Room for `size` more bytes.
static char *reserve(Out *out, size_t size) {
    if (out->stream && size >= out->capacity - out->size) {
        drain(out);
    }
    while (size >= out->capacity - out->size) {
        out->data = arena_grow(out->arena, out->data, &out->capacity, 1);
    }
    return out->data + out->size;
}

const char *out_terminated(Out *out) {
    *reserve(out, 1) = '\0';
    return out->data;
}

void out_bytes(Out *out, Str bytes) {
    if (out->stream && bytes.size >= STREAM_BUFFER_SIZE) {
        drain(out);
        // NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): a Str has its size
        fwrite(bytes.data, 1, bytes.size, out->stream);
    } else if (bytes.size > 0) {
        memcpy(reserve(out, bytes.size), bytes.data, bytes.size);
        out->size += bytes.size;
    }
}

void out_char(Out *out, char character) {
    *reserve(out, 1) = character;
    out->size++;
}

void out_format(Out *out, const char *pattern, ...) {
    for (size_t wanted = 64;;) {
        char *room = reserve(out, wanted);
        va_list arguments;
        va_start(arguments, pattern);
        int size = vsnprintf(room, out->capacity - out->size, pattern, arguments);
        va_end(arguments);
        wanted = size > 0 ? (size_t)size : 0;
        if (wanted < out->capacity - out->size) {
            out->size += wanted;
            return;
        }
    }
}

static void write_digits(Out *out, uint64_t value, bool grouped) {
    char digits[32];
    size_t at = sizeof digits;
    int count = 0;
    do {
        if (grouped && count > 0 && count % 3 == 0) {
            digits[--at] = ',';
        }
        digits[--at] = (char)('0' + value % 10);
        count++;
    } while ((value /= 10) > 0);
    out_bytes(out, (Str){digits + at, sizeof digits - at});
}

void out_uint(Out *out, uint64_t value) {
    write_digits(out, value, false);
}

void out_grouped(Out *out, uint64_t value) {
    write_digits(out, value, true);
}

void out_int(Out *out, int64_t value) {
    if (value < 0) {
        out_char(out, '-');
    }
    out_uint(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void out_double(Out *out, double value) {
    if (!isfinite(value)) {
        out_text(out, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    } else if (fabs(value) < 1e15 && value == trunc(value) && (value != 0 || !signbit(value))) {
        out_int(out, (int64_t)value);
    } else {
        char text[32];
        int digits = 15;
        do {
            snprintf(text, sizeof text, "%.*g", digits, value);
        } while (++digits <= 17 && strtod(text, nullptr) != value);
        out_text(out, text);
    }
}

// Three significant digits and an SI prefix.
static void write_scaled(Out *out, uint64_t value, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    if (value < 1000) {
        out_uint(out, value);
        out_text(out, *unit ? " " : "");
        out_text(out, unit);
        return;
    }
    double scaled = (double)value;
    size_t step = 0;
    for (; scaled >= 999.5; step++) {
        scaled /= 1000;
    }
    int decimals = scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    out_format(out, "%.*f %s%s", decimals, scaled, prefixes[step], unit);
}

void out_rounded(Out *out, uint64_t value) {
    write_scaled(out, value, "");
}

void out_byte_size(Out *out, uint64_t bytes) {
    write_scaled(out, bytes, "B");
}
