#pragma once

#include "cli/command.h"

#define HELP_ABOUT                                                                                 \
    "nnlens shows what is inside a neural-network model file: Keras, TensorFlow.js,\n"             \
    "HDF5, Hickle, OpenVINO IR, CNTK, UFF, ONNX, safetensors, GGUF or NumPy. FILE may\n"           \
    "also be a folder or an archive. With no command, it opens the viewer.\n"
#define HELP_EXIT_STATUS "0 done; 1 differences, findings or no match; 2 trouble."

// "-o, --output FILE"
const char *help_option_usage(Arena *arena, const Option *option);
// `commands` ends with null.
void help_overview(Out *out, const Command *const *commands);
void help_command(Out *out, const Command *command);
