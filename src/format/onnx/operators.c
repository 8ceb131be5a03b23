#include "format/onnx/rules.h"

void onnx_index_operators(Onnx *onnx) {
    onnx_add_layers(onnx->scratch, &onnx->standard);
    onnx_add_arrays(onnx->scratch, &onnx->standard);
    onnx_add_other_domains(onnx);
}

bool onnx_is_standard(Str domain) {
    return domain.size == 0 || str_is(domain, "ai.onnx");
}

const Operator *onnx_operator(const Onnx *onnx, Str domain, Str type) {
    const OperatorIndex *index = onnx_is_standard(domain)                     ? &onnx->standard
                                 : str_is(domain, "ai.onnx.ml")               ? &onnx->classical
                                 : str_is(domain, "ai.onnx.preview.training") ? &onnx->training
                                 : str_is(domain, "com.microsoft")            ? &onnx->runtime
                                                                              : nullptr;
    return index ? operators_find(index, type) : nullptr;
}
