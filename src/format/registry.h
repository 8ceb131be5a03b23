#pragma once

#include "format/format.h"

// Ends with NULL.
extern const Format *const format_registry[];
