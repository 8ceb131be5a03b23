// Routes that give the part of a tensor that is on screen. Each takes "tensor", and a Window as
// "first", "sizes" and "strides", the last two with commas between their numbers.
#include <stdckdint.h>

#include "server/request.h"
#include "tensor/window.h"

#define MOST_TEXTS 4096
#define MOST_NUMBERS (1 << 20)

static bool read_list(const Request *request, const char *name, uint64_t *numbers, unsigned *count,
                      Error *error) {
    *count = 0;
    for (Str rest = str(request_text(request, name)), item; str_split(&rest, ',', &item);) {
        if (*count == WINDOW_MAX_RANK || !str_to_uint(item, &numbers[*count])) {
            return fail(error, "'%s' must be at most %d whole numbers", name, WINDOW_MAX_RANK);
        }
        ++*count;
    }
    return true;
}

// Null unless the window has from 1 to `most` elements, all in a tensor that has values.
static const Tensor *read_window(const Request *request, uint64_t most, Window *window,
                                 Error *error) {
    uint32_t index;
    unsigned stride_count;
    if (!request_index(request, "tensor", request->model->tensor_count, &index, error) ||
        !request_number(request, "first", UINT64_MAX, &window->first, error) ||
        !read_list(request, "sizes", window->sizes, &window->rank, error) ||
        !read_list(request, "strides", window->strides, &stride_count, error)) {
        return nullptr;
    }
    const Tensor *tensor = &request->model->tensors[index];
    uint64_t count = stride_count == window->rank ? window_count(window, tensor) : 0;
    if (tensor->absent || count == 0 || count > most) {
        error_set(error, "%s",
                  tensor->absent ? tensor->absent
                  : count == 0   ? "the window is not within the tensor"
                                 : "the window is too large");
        return nullptr;
    }
    return tensor;
}

static double *reply_with_numbers(Request *request, size_t count) {
    double *numbers = NEW_ARRAY(request->arena, double, count);
    request->finished = (Str){(const char *)numbers, count * sizeof *numbers};
    request->type = TYPE_BYTES;
    return numbers;
}

// Exact values, as a JSON array of strings.
static bool answer_texts(Request *request, Error *error) {
    Window window;
    const Tensor *tensor = read_window(request, MOST_TEXTS, &window, error);
    if (!tensor) {
        return false;
    }
    jsonw_array(request->json, nullptr);
    window_write_texts(request->arena, request->json, tensor, &window);
    jsonw_array_end(request->json);
    return true;
}

// Doubles.
static bool answer_numbers(Request *request, Error *error) {
    Window window;
    const Tensor *tensor = read_window(request, MOST_NUMBERS, &window, error);
    return tensor &&
           window_decode(request->arena, tensor, &window,
                         reply_with_numbers(request, window_count(&window, tensor)), error);
}

// Doubles: the two sides of what is read of each block of "height" by "width", then the root mean
// square of each block.
static bool answer_blocks(Request *request, Error *error) {
    Window window;
    uint64_t height, width, count;
    const Tensor *tensor = read_window(request, UINT64_MAX, &window, error);
    if (!tensor || !request_number(request, "height", UINT64_MAX, &height, error) ||
        !request_number(request, "width", UINT64_MAX, &width, error)) {
        return false;
    }
    if (window.rank != 2 || height == 0 || width == 0) {
        return fail(error, "blocks need a window of two axes, a height and a width");
    }
    Blocks blocks = window_blocks(&window, height, width);
    if (ckd_mul(&count, blocks.counts[0], blocks.counts[1]) || count > MOST_NUMBERS) {
        return fail(error, "there are too many blocks");
    }
    double *numbers = reply_with_numbers(request, 2 + count);
    numbers[0] = (double)blocks.sample[0];
    numbers[1] = (double)blocks.sample[1];
    return window_reduce(request->arena, tensor, &window, &blocks, numbers + 2, error);
}

const Route window_routes[] = {
    {"GET", "texts", ROUTE_VALUES, answer_texts},
    {"GET", "numbers", ROUTE_VALUES, answer_numbers},
    {"GET", "blocks", ROUTE_VALUES, answer_blocks},
    {},
};
