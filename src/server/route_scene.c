// Routes that lay a model out. The server keeps no view: a POST brings its options as arguments,
// and as its body one byte for each item of the outline, which is 1 if the item is open.
#include "scene/wire.h"
#include "server/drawing.h"
#include "server/opening.h"
#include "server/request.h"

typedef struct {
    SceneOptions options;
    const Outline *outline;
    bool *open;
} View;

static const char *lookup_argument(const void *request, const char *name) {
    return request_text(request, name);
}

static bool read_view(Request *request, View *view, Error *error) {
    view->options = opening_of(request->snapshot, request->options)->options;
    if (!scene_options_read(&view->options, request->model, lookup_argument, request, error)) {
        return false;
    }
    view->outline = outline_of(request->snapshot, view->options.graph);
    if (request->body.size == 0) {
        view->open = scene_opening(request->arena, view->outline, &view->options);
        return true;
    }
    if (request->body.size != view->outline->item_count) {
        return fail(error, "the outline has %u items", view->outline->item_count);
    }
    view->open = NEW_ARRAY(request->arena, bool, request->body.size);
    for (size_t i = 0; i < request->body.size; i++) {
        view->open[i] = request->body.data[i] != 0;
    }
    return true;
}

static bool send_kept(Request *request, Str bytes) {
    request->finished = bytes;
    request->type = TYPE_BYTES;
    return true;
}

static bool answer_first_outline(Request *request, Error *error) {
    (void)error;
    return send_kept(request, opening_of(request->snapshot, request->options)->outline);
}

static bool answer_first_scene(Request *request, Error *error) {
    (void)error;
    return send_kept(request, opening_of(request->snapshot, request->options)->scene);
}

static bool answer_outline(Request *request, Error *error) {
    View view;
    if (!read_view(request, &view, error)) {
        return false;
    }
    request->type = TYPE_BYTES;
    wire_outline(request->out, view.outline, view.open);
    return true;
}

static bool answer_scene(Request *request, Error *error) {
    View view;
    if (!read_view(request, &view, error)) {
        return false;
    }
    request->type = TYPE_BYTES;
    wire_scene(request->out, scene_build(request->arena, view.outline, view.open, &view.options));
    return true;
}

static bool answer_picture(Request *request, Error *error) {
    DrawingKind kind = drawing_kind(str(request_text(request, "format")));
    if (kind == DRAWING_NONE) {
        return fail(error, "the format must be svg, png, pdf, html or json");
    }
    View view;
    if (!read_view(request, &view, error)) {
        return false;
    }
    const Scene *scene = scene_build(request->arena, view.outline, view.open, &view.options);
    // Never a type that a browser would show as a page of this origin.
    request->type = TYPE_BYTES;
    double scale;
    return drawing_write(request->out, kind, scene, view.open, &view.options, &scale, error);
}

const Route scene_routes[] = {
    {"GET", "outline", ROUTE_MODEL, answer_first_outline},
    {"GET", "scene", ROUTE_MODEL, answer_first_scene},
    {"POST", "outline", ROUTE_MODEL, answer_outline},
    {"POST", "scene", ROUTE_MODEL, answer_scene},
    {"POST", "picture", ROUTE_MODEL, answer_picture},
    {},
};
