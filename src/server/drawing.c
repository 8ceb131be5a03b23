#include "server/drawing.h"

#include "scene/picture.h"
#include "server/page.h"

DrawingKind drawing_kind(Str extension) {
    static const char *const extensions[DRAWING_NONE] = {"svg", "png", "pdf", "html", "json"};
    DrawingKind kind = 0;
    while (kind < DRAWING_NONE && !str_is_nocase(extension, extensions[kind])) {
        kind++;
    }
    return kind;
}

bool drawing_write(Out *out, DrawingKind kind, const Scene *scene, const bool *open,
                   const SceneOptions *options, double *scale, Error *error) {
    *scale = 1;
    switch (kind) {
    case DRAWING_PNG:
        return picture_png(out, scene, options->dark, scale, error);
    case DRAWING_PDF:
        return picture_pdf(out, scene, options->dark, error);
    case DRAWING_HTML:
        page_export(out, scene, open, options);
        return true;
    case DRAWING_JSON:
        picture_geometry(out, scene);
        return true;
    default:
        picture_svg(out, scene, options->dark);
        return true;
    }
}
