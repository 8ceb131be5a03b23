// web/, as cmake/BundleWeb.cmake joins it.
#pragma once

#include "base/str.h"

extern const Str asset_script, asset_style;
// SHA-256
extern const Str asset_script_hash, asset_style_hash;
