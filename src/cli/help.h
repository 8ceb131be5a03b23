#pragma once

#include "cli/command.h"

// `commands` ends with NULL.
void help_overview(Out *out, const Command *const *commands);
void help_command(Out *out, const Command *command);
