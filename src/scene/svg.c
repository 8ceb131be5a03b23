// Plain SVG without styles or scripts, which editors read as well as browsers do.
#include "scene/paint.h"
#include "scene/picture.h"
#include "scene/text.h"

typedef struct {
    Out *out;
    const Scene *scene;
    char colors[COLOR_COUNT][8];
} Svg;

static void put_number(Svg *svg, const char *before, double value) {
    out_text(svg->out, before);
    text_put_pixels(svg->out, value);
}

static void put_point(Svg *svg, const char *command, double x, double y) {
    put_number(svg, command, x);
    put_number(svg, " ", y);
}

// Ends the attribute before it, and leaves its own open.
static void put_color(Svg *svg, const char *attribute, unsigned color) {
    out_text(svg->out, attribute);
    out_text(svg->out, svg->colors[color]);
}

static void put_corner(Svg *svg, double radius, double x_sign, double y_sign) {
    if (radius > 0) {
        put_point(svg, "a", radius, radius);
        put_point(svg, " 0 0 1 ", x_sign * radius, y_sign * radius);
    }
}

static void put_rect(Svg *svg, const Mark *mark) {
    double top = mark->top_radius;
    double bottom = mark->bottom_radius;
    if (top == bottom) {
        put_number(svg, "<rect x=\"", mark->x);
        put_number(svg, "\" y=\"", mark->y);
        put_number(svg, "\" width=\"", mark->width);
        put_number(svg, "\" height=\"", mark->height);
        put_number(svg, "\" rx=\"", top);
    } else {
        put_point(svg, "<path d=\"M", mark->x, mark->y + top);
        put_corner(svg, top, 1, -1);
        put_number(svg, "h", mark->width - 2 * top);
        put_corner(svg, top, 1, 1);
        put_number(svg, "v", mark->height - top - bottom);
        put_corner(svg, bottom, -1, 1);
        put_number(svg, "h", 2 * bottom - mark->width);
        put_corner(svg, bottom, -1, -1);
        out_char(svg->out, 'z');
    }
    put_color(svg, "\" fill=\"", mark->fill);
    if (mark->stroke != COLOR_NONE) {
        put_color(svg, "\" stroke=\"", mark->stroke);
    }
    out_text(svg->out, "\"/>");
}

static void put_line(Svg *svg, const Mark *mark) {
    put_point(svg, "<path d=\"M", mark->x, mark->y);
    put_point(svg, "l", mark->width, mark->height);
    put_color(svg, "\" stroke-width=\"1.5\" stroke-linecap=\"round\" stroke=\"", mark->stroke);
    out_text(svg->out, "\"/>");
}

static void put_text(Svg *svg, const Mark *mark) {
    put_number(svg, "<text x=\"", mark->x);
    put_number(svg, "\" y=\"", mark->y);
    if (mark->font != FONT_SMALL) {
        put_number(svg, "\" font-size=\"", style_fonts[mark->font].size);
    }
    put_color(svg, "\" fill=\"", mark->fill);
    out_text(svg->out, style_fonts[mark->font].bold ? "\" font-weight=\"bold\">" : "\">");
    out_markup(svg->out, str(mark->text));
    out_text(svg->out, "</text>");
}

static void paint_box(void *context, const Box *box, const Mark *marks, uint32_t count) {
    static void (*const put[])(Svg *, const Mark *) = {
        [MARK_RECT] = put_rect, [MARK_LINE] = put_line, [MARK_TEXT] = put_text};
    Svg *svg = context;
    put_point(svg, "<g transform=\"translate(", box->rect.x, box->rect.y);
    out_text(svg->out, ")\"><title>");
    out_markup(svg->out, str(scene_box_name(svg->out->arena, svg->scene, box)));
    out_text(svg->out, "</title>");
    for (uint32_t m = 0; m < count; m++) {
        put[marks[m].kind](svg, &marks[m]);
    }
    out_text(svg->out, "</g>\n");
}

static void paint_edge(void *context, const Pen *pen, const uint8_t *steps, const Point *points,
                       uint32_t count) {
    static const char *const commands[] = {
        [STEP_MOVE] = "M", [STEP_LINE] = "L", [STEP_CURVE] = "Q"};
    Svg *svg = context;
    uint32_t i = 0;
    out_text(svg->out, "<path d=\"");
    for (; i < count && steps[i] != STEP_ARROW; i++) {
        bool ends_curve = i > 0 && steps[i - 1] == STEP_CURVE;
        put_point(svg, ends_curve ? " " : commands[steps[i]], points[i].x, points[i].y);
    }
    put_color(svg, "\" stroke=\"", pen->color);
    put_number(svg, "\" stroke-width=\"", pen->width);
    if (pen->dash > 0) {
        put_number(svg, "\" stroke-dasharray=\"", pen->dash);
    }
    if (i < count) {
        for (const char *command = "\"/><path d=\"M"; i < count; i++, command = "L") {
            put_point(svg, command, points[i].x, points[i].y);
        }
        put_color(svg, "z\" fill=\"", pen->color);
    }
    out_text(svg->out, "\"/>\n");
}

static void paint_label(void *context, const Mark *text) {
    put_text(context, text);
    out_char(((Svg *)context)->out, '\n');
}

void picture_svg(Out *out, const Scene *scene, bool dark) {
    Svg svg = {out, scene, {"none"}};
    for (unsigned color = COLOR_NONE + 1; color < COLOR_COUNT; color++) {
        snprintf(svg.colors[color], sizeof *svg.colors, "#%06x",
                 style_color(color, dark) & 0xFFFFFF);
    }
    out_format(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
               "viewBox=\"0 0 %.0f %.0f\" font-family=\"" FONT_FAMILY "\" font-size=\"%g\" "
               "text-rendering=\"geometricPrecision\" fill=\"none\" xml:space=\"preserve\">\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"%s\"/>\n",
               scene->width, scene->height, scene->width, scene->height,
               style_fonts[FONT_SMALL].size, svg.colors[COLOR_BACKGROUND]);
    scene_paint(scene, (Rect){0, 0, scene->width, scene->height},
                &(Painter){&svg, paint_box, paint_edge, paint_label});
    out_text(out, "</svg>\n");
}
