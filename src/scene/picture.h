// A scene as a file, written to memory or to a stream.
#pragma once

#include "scene/scene.h"

void picture_svg(Out *out, const Scene *scene, bool dark);

// Sets `scale` to the image's pixels for each of the scene's: below 1 if the scene is too large.
[[nodiscard]] bool picture_png(Out *out, const Scene *scene, bool dark, double *scale,
                               Error *error);

// One page, or several where the scene is longer than a page can be.
[[nodiscard]] bool picture_pdf(Out *out, const Scene *scene, bool dark, Error *error);

// The boxes and whole edges as JSON. docs/pictures.md has the keys.
void picture_geometry(Out *out, const Scene *scene);
