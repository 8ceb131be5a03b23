// The man page and shell completions, from the same tables as the help. `commands` ends with null.
#pragma once

#include "cli/command.h"

void manual_man(Out *out, const Command *const *commands);
void manual_bash(Out *out, const Command *const *commands);
void manual_zsh(Out *out, const Command *const *commands);
