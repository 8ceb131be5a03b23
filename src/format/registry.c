// Every format. The order decides nothing: probes give scores.
#include "format/registry.h"

// clang-format off
#define FORMATS(X) \
    X(keras) \
    X(openvino) \
    X(cntk) \
    X(uff) \
    X(hdf5) \
    X(hickle) \
    X(numpy) \
    X(safetensors) \
    X(gguf) \
    X(onnx) \
    /* X(name) for `const Format name_format` */
// clang-format on

#define DECLARE(name) extern const Format name##_format;
FORMATS(DECLARE)

#define LIST(name) &name##_format,
const Format *const format_registry[] = {FORMATS(LIST) nullptr};
