#pragma once

#include "format/format.h"

// Ends with null.
extern const Format *const format_registry[];
