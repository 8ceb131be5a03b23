// A host program whose locale has a decimal comma.
#include "test.h"

#include <locale.h>
#include <stdlib.h>

#include "base/attr.h"

// The sum of the model's float attributes and of each tensor's first value.
static double sum_of_numbers(const char *path) {
    nnl_error error;
    const nnl_model *model = nnl_open(path, &error);
    assert_non_null(model);
    double sum = model->warning_count, first;
    for (const nnl_graph *graph = model->graphs; graph < model->graphs + model->graph_count;
         graph++) {
        for (uint32_t n = 0; n < graph->node_count; n++) {
            attr_each(attribute, &graph->nodes[n].attributes) {
                sum += attribute->kind == NNL_FLOAT ? attribute->real : 0;
            }
        }
    }
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        sum += nnl_decode(&model->tensors[t], 0, 1, &first, &error) ? first : 0;
    }
    nnl_close(model);
    return sum;
}

TEST(numbers_in_text_are_read_the_same) {
    static const char *const paths[] = {
        "tests/fixtures/keras/k3.json", "tests/fixtures/uff/convnet.pbtxt",
        "tests/fixtures/onnx/cnn.textproto", "tests/fixtures/openvino/legacy.xml",
        "tests/fixtures/numpy/state0.pkl"};
    char folder[] = "/tmp/nnlens-locale-XXXXXX";
    assert_non_null(mkdtemp(folder));
    // NOLINTBEGIN(cert-env33-c,bugprone-command-processor): the commands are fixed
    assert_int_equal(system(text_format(arena, "localedef -i de_DE -f ISO-8859-1 %s/de", folder)),
                     0);
    setenv("LOCPATH", folder, true);
    assert_non_null(setlocale(LC_NUMERIC, "de"));
    unsetenv("LOCPATH");
    assert_int_equal(system(text_format(arena, "rm -r %s", folder)), 0);
    // NOLINTEND(cert-env33-c,bugprone-command-processor)
    assert_true(strtod("0,5", nullptr) == 0.5);
    double sums[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        sums[i] = sum_of_numbers(paths[i]);
    }
    assert_true(strtod("0,5", nullptr) == 0.5);
    setlocale(LC_NUMERIC, "C");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_true(sums[i] == sum_of_numbers(paths[i]));
    }
}

RUN_TESTS(CASE(numbers_in_text_are_read_the_same))
