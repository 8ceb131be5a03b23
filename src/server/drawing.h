// A scene as a file of any kind, for `render` and for the viewer's Export.
#pragma once

#include "scene/scene.h"

typedef enum {
    DRAWING_SVG,
    DRAWING_PNG,
    DRAWING_PDF,
    DRAWING_HTML,
    DRAWING_JSON,
    DRAWING_NONE
} DrawingKind;

// By its extension, such as "svg", in either case.
DrawingKind drawing_kind(Str extension);

// The scene was built from `open` and `options`. Sets `scale` below 1 if it had to be made smaller.
[[nodiscard]] bool drawing_write(Out *out, DrawingKind kind, const Scene *scene, const bool *open,
                                 const SceneOptions *options, double *scale, Error *error);
