// Routes that lay a model out. The server keeps no view: a POST brings its options as arguments,
// and as its body one byte for each item of the outline, which is 1 if the item is open.
#include "scene/picture.h"
#include "scene/wire.h"
#include "server/opening.h"
#include "server/page.h"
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
    View view;
    if (!read_view(request, &view, error)) {
        return false;
    }
    const Scene *scene = scene_build(request->arena, view.outline, view.open, &view.options);
    Str format = str(request_text(request, "format"));
    // Never a type that a browser would show as a page of this origin.
    request->type = TYPE_BYTES;
    if (str_is(format, "svg")) {
        picture_svg(request->out, scene, view.options.dark);
        return true;
    }
    if (str_is(format, "png")) {
        double scale;
        return picture_png(request->out, scene, view.options.dark, &scale, error);
    }
    if (str_is(format, "pdf")) {
        return picture_pdf(request->out, scene, view.options.dark, error);
    }
    if (str_is(format, "html")) {
        page_export(request->out, scene, view.open, &view.options);
        return true;
    }
    return fail(error, "the format must be svg, png, pdf or html");
}

const Route scene_routes[] = {
    {"GET", "outline", ROUTE_MODEL, answer_first_outline},
    {"GET", "scene", ROUTE_MODEL, answer_first_scene},
    {"POST", "outline", ROUTE_MODEL, answer_outline},
    {"POST", "scene", ROUTE_MODEL, answer_scene},
    {"POST", "picture", ROUTE_MODEL, answer_picture},
    {0},
};
