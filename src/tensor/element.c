#include "tensor/element.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "tensor/decode.h"

#define HEAD_LENGTH 4
#define TEXT_STEP 64

typedef struct {
    double real, imaginary;
    uint64_t bits; // of a 64-bit integer
} Element;

static bool is_complex(const Tensor *tensor) {
    return dtype_class(tensor->dtype) == CLASS_COMPLEX;
}

// At most TEXT_STEP of them.
static bool read_elements(const Tensor *tensor, uint64_t first, size_t count, Element *out) {
    union {
        double reals[2 * TEXT_STEP];
        float floats[2 * TEXT_STEP];
        uint64_t bits[TEXT_STEP];
    } raw;
    size_t width = tensor->dtype->block_bytes;
    bool as_stored = !tensor->absent && (is_complex(tensor) || decode_rounds_integers(tensor));
    if (!(as_stored ? blob_read(&tensor->storage->blob, first * width, count * width, &raw, nullptr)
                    : nnl_decode(tensor, first, count, raw.reals, nullptr))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (tensor->dtype == DTYPE(COMPLEX64)) {
            out[i] = (Element){raw.floats[2 * i], raw.floats[2 * i + 1]};
        } else if (tensor->dtype == DTYPE(COMPLEX128)) {
            out[i] = (Element){raw.reals[2 * i], raw.reals[2 * i + 1]};
        } else {
            out[i] = (Element){.real = raw.reals[i], .bits = raw.bits[i]};
        }
    }
    return true;
}

static void print_real(Out *out, double value, bool is_float) {
    if (!is_float || !isfinite(value) || (fabs(value) < 1e9 && value == trunc(value))) {
        out_double(out, value);
        return;
    }
    char text[32];
    int digits = 6;
    do {
        snprintf(text, sizeof text, "%.*g", digits, value);
    } while (++digits <= 9 && strtof(text, nullptr) != (float)value);
    out_text(out, text);
}

void element_print_number(Out *out, const Tensor *tensor, double value) {
    print_real(out, value, decode_fits_float(tensor));
}

static void print_element(Out *out, const Tensor *tensor, const Element *element) {
    if (is_complex(tensor)) {
        bool is_float = tensor->dtype == DTYPE(COMPLEX64);
        print_real(out, element->real, is_float);
        out_char(out, signbit(element->imaginary) && !isnan(element->imaginary) ? '-' : '+');
        print_real(out, fabs(element->imaginary), is_float);
        out_char(out, 'j');
    } else if (decode_rounds_integers(tensor) && tensor->dtype == DTYPE(INT64)) {
        out_int(out, (int64_t)element->bits);
    } else if (decode_rounds_integers(tensor)) {
        out_uint(out, element->bits);
    } else if (tensor->dtype == DTYPE(BOOL) && !tensor->scaled) {
        out_text(out, element->real != 0 ? "true" : "false");
    } else {
        element_print_number(out, tensor, element->real);
    }
}

void element_write_texts(JsonWriter *json, const Tensor *tensor, uint64_t first, size_t count) {
    for (size_t done = 0; done < count; done += TEXT_STEP) {
        size_t step = min_u64(count - done, TEXT_STEP);
        Element elements[TEXT_STEP];
        bool are_numbers = read_elements(tensor, first + done, step, elements);
        for (size_t i = 0; i < step; i++) {
            if (are_numbers) {
                jsonw_key(json, nullptr);
                out_char(json->out, '"');
                print_element(json->out, tensor, &elements[i]);
                out_char(json->out, '"');
            } else {
                jsonw_text(json, nullptr, nnl_string_at(tensor, first + done + i));
            }
        }
    }
}

void element_write_head(JsonWriter *json, const Tensor *tensor) {
    size_t count = tensor->count < HEAD_LENGTH ? tensor->count : HEAD_LENGTH;
    bool are_strings = !tensor->absent && tensor->dtype == DTYPE(STRING);
    Element elements[HEAD_LENGTH];
    if (!are_strings && !read_elements(tensor, 0, count, elements)) {
        return;
    }
    jsonw_array(json, "head");
    for (size_t i = 0; i < count; i++) {
        if (are_strings) {
            jsonw_text(json, nullptr, nnl_string_at(tensor, i));
        } else if (is_complex(tensor)) {
            jsonw_array(json, nullptr);
            jsonw_double(json, nullptr, elements[i].real);
            jsonw_double(json, nullptr, elements[i].imaginary);
            jsonw_array_end(json);
        } else if (decode_rounds_integers(tensor)) {
            jsonw_key(json, nullptr);
            print_element(json->out, tensor, &elements[i]);
        } else {
            jsonw_double(json, nullptr, elements[i].real);
        }
    }
    jsonw_array_end(json);
}

void element_print_index(Out *out, const Tensor *tensor, uint64_t position) {
    uint64_t stride = tensor->count;
    out_char(out, '[');
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        stride /= (uint64_t)tensor->shape.dims[axis].size;
        out_text(out, axis > 0 ? ", " : "");
        out_uint(out, position / stride);
        position %= stride;
    }
    out_char(out, ']');
}
