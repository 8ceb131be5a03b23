#include <math.h>

#include "cli/command.h"
#include "server/drawing.h"

static bool write_picture(Out *out, DrawingKind kind, const Model *model,
                          const SceneOptions *options, Error *error) {
    const Outline *outline = outline_build(out->arena, model, options->graph);
    const bool *open = scene_opening(out->arena, outline, options);
    const Scene *scene = scene_build(out->arena, outline, open, options);
    if (scene->box_count == 0) {
        report_note("%s: there are no nodes or tensors to draw", model->path);
    }
    if (options->open_glob && !scene_glob_matches(out->arena, outline, options->open_glob)) {
        report_note("%s: no scope matches '%s'", model->path, options->open_glob);
    }
    double scale;
    if (!drawing_write(out, kind, scene, open, options, &scale, error)) {
        return false;
    }
    if (scale < 1) {
        report_note(
            "the picture is %.0f×%.0f px, too large for PNG, so it is scaled down to %.2g%%; "
            "SVG and PDF keep all detail",
            scene->width, scene->height, fmin(scale * 100, 99));
    }
    return true;
}

static int run(Call *call) {
    const char *path = call_option(call, "output");
    DrawingKind kind =
        path && strchr(path, '.') ? drawing_kind(str_after_last(str(path), '.')) : DRAWING_NONE;
    if (kind == DRAWING_NONE) {
        return report_trouble(
            "render needs -o and a name that ends in .svg, .png, .pdf, .html or .json");
    }
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    SceneOptions options = {};
    Error error;
    if (!scene_options_read(&options, model, call_lookup, call, &error)) {
        return report_trouble("%s", error.message);
    }
    Save *save = call_save(call, path);
    if (!save) {
        return EXIT_TROUBLE;
    }
    if (!write_picture(save_out(save), kind, model, &options, &error)) {
        return report_trouble("%s: %s", path, error.message);
    }
    return call_save_finish(call, save) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command render_command = {
    .name = "render",
    .operands = "FILE -o OUT",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "draw the graph to SVG, PNG, PDF, HTML or JSON",
    .description =
        "Draws what the viewer shows, without a browser. A small model is drawn whole, and a\n"
        "large one folded to an overview. The ending of OUT chooses the kind of file: .svg,\n"
        ".png, .pdf, .html (one page to pan, zoom and search) or .json (boxes and edges).",
    .examples = "nnlens render model.h5 -o model.svg\n"
                "nnlens render model.xml -o block.png --open 'model.layers.0*' --theme dark\n"
                "nnlens render model.xml -o cost.pdf --expand --color cost",
    .options = (const Option[]){{"output", 'o', "OUT", "the file to write"}, SCENE_OPTION_ROWS, {}},
    .run = run};
