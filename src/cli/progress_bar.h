// Long work on the command line: a bar on a terminal, and a clean stop on Ctrl+C.
#pragma once

#include "cli/command.h"
#include "tensor/stats.h"

// Until `arena` is freed, a signal to end the program stops the work instead. Freeing it erases the
// bar and then, if there was such a signal, ends the program by it. So whatever must be undone,
// such as a Save, goes into `arena` afterwards. One bar at a time.
Progress *progress_bar_open(const Call *call, Arena *arena, const char *label);
// Erases the bar. True if the work is `done`, no signal came and the call's files held still.
// Reports any failure but a signal.
[[nodiscard]] bool progress_bar_end(Progress *progress, bool done, const Error *error);

// stats_compute under a bar. Null after reporting trouble.
const Stats *progress_bar_stats(Call *call, const Tensor *const *tensors, size_t count);
