// Lists a model's tensors with their first values.
//     cc list_tensors.c $(pkg-config --cflags --libs nnlens) -o list_tensors
#include <inttypes.h>
#include <nnlens.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: list_tensors MODEL\n", stderr);
        return 2;
    }
    nnl_error error;
    const nnl_model *model = nnl_open(argv[1], &error);
    if (!model) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    printf("%s, %" PRIu64 " parameters\n", model->title, model->cost.parameters);
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        const nnl_tensor *tensor = &model->tensors[t];
        double first;
        if (nnl_decode(tensor, 0, 1, &first, &error)) {
            printf("%s: %s, starts with %g\n", tensor->name, tensor->dtype->name, first);
        }
    }
    nnl_close(model);
    return 0;
}
