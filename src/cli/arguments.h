#pragma once

#include "cli/command.h"

// Fills in the call's operands and option values, or sets `wants_help`.
[[nodiscard]] bool arguments_read(Call *call, int count, char **arguments, bool *wants_help,
                                  Error *error);
