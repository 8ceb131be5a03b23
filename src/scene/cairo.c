// PNG and PDF.
#include <math.h>
#include <stdlib.h>

#include "scene/cairo_library.h"
#include "scene/paint.h"
#include "scene/picture.h"

#define CAIRO_FONT "Arial"      // fontconfig knows the fonts with its measures
#define CAIRO_REACH 1e6         // its fixed-point coordinates overflow not far beyond this
#define PNG_MAX_SIDE 32767      // cairo's limit
#define PNG_MAX_PIXELS 64e6     // 256 MB in memory
#define PNG_DOUBLED_PIXELS 12e6 // up to here it has two pixels for each of the scene's
#define PDF_MAX_SIDE 14400      // points; readers refuse more
#define PDF_POINTS_PER_PIXEL 0.75
#define MIN_TEXT_SIZE 2 // smaller text is left out

#define BLOCK_CHARACTERS 128 // these share a font
#define FALLBACK_COUNT 512

typedef struct {
    uint32_t block;
    char family[FAMILY_SIZE];
} Fallback;

typedef struct {
    Cairo cairo;
    cairo_surface_t *surface;
    cairo_t *context;
    uint32_t colors[COLOR_COUNT];
    Point origin; // of the page, in the scene
    double scale;
    FontId font; // if it is selected in CAIRO_FONT; else FONT_COUNT
    Fallback fallbacks[FALLBACK_COUNT];
} Canvas;

// ---- Painting ----

static Point on_page(const Canvas *canvas, double x, double y) {
    return (Point){fmin(fmax((x - canvas->origin.x) * canvas->scale, -CAIRO_REACH), CAIRO_REACH),
                   fmin(fmax((y - canvas->origin.y) * canvas->scale, -CAIRO_REACH), CAIRO_REACH)};
}

static void set_color(const Canvas *canvas, unsigned color) {
    uint32_t rgb = canvas->colors[color];
    canvas->cairo.set_source_rgb(canvas->context, (rgb >> 16) / 255.0, (rgb >> 8 & 0xFF) / 255.0,
                                 (rgb & 0xFF) / 255.0);
}

static void stroke(const Canvas *canvas, Pen pen, cairo_line_cap_t cap) {
    double dash = pen.dash * canvas->scale;
    set_color(canvas, pen.color);
    canvas->cairo.set_line_width(canvas->context, pen.width * canvas->scale);
    canvas->cairo.set_line_cap(canvas->context, cap);
    canvas->cairo.set_dash(canvas->context, &dash, dash >= 1, 0);
    canvas->cairo.stroke(canvas->context);
}

static void paint_rect(const Canvas *canvas, const Mark *mark, Point low, Point high) {
    const Cairo *cairo = &canvas->cairo;
    double top = mark->top_radius * canvas->scale;
    double bottom = mark->bottom_radius * canvas->scale;
    cairo->arc(canvas->context, low.x + top, low.y + top, top, -M_PI, -M_PI_2);
    cairo->arc(canvas->context, high.x - top, low.y + top, top, -M_PI_2, 0);
    cairo->arc(canvas->context, high.x - bottom, high.y - bottom, bottom, 0, M_PI_2);
    cairo->arc(canvas->context, low.x + bottom, high.y - bottom, bottom, M_PI_2, M_PI);
    cairo->close_path(canvas->context);
    if (mark->fill != COLOR_NONE) {
        set_color(canvas, mark->fill);
        cairo->fill_preserve(canvas->context);
    }
    if (mark->stroke != COLOR_NONE) {
        stroke(canvas, (Pen){mark->stroke, 1}, CAIRO_LINE_CAP_BUTT);
    }
}

// 0 for what CAIRO_FONT has: Latin, Greek, Cyrillic and punctuation.
static uint32_t font_block(uint32_t character) {
    return character < 0x500 || (character >= 0x2000 && character < 0x2040)
               ? 0
               : character / BLOCK_CHARACTERS;
}

static void select_font(Canvas *canvas, FontId id, uint32_t character) {
    uint32_t block = font_block(character);
    if (block == 0 && canvas->font == id) {
        return;
    }
    Fallback *fallback = &canvas->fallbacks[block % FALLBACK_COUNT];
    if (block != 0 && fallback->block != block) {
        fallback->block = block;
        cairo_library_family(&canvas->cairo, character, fallback->family);
    }
    canvas->font = block == 0 ? id : FONT_COUNT;
    canvas->cairo.select_font_face(
        canvas->context, block == 0 ? CAIRO_FONT : fallback->family, CAIRO_FONT_SLANT_NORMAL,
        style_fonts[id].bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    canvas->cairo.set_font_size(canvas->context, style_fonts[id].size * canvas->scale);
}

// cairo gives up the whole picture at one of Unicode's noncharacters.
static uint32_t next_drawable(Str *rest) {
    uint32_t character = utf8_next(rest);
    return (character & 0xFFFE) == 0xFFFE || (character >= 0xFDD0 && character <= 0xFDEF)
               ? '?'
               : character;
}

// cairo uses one font at a time, so the text goes in runs.
static void paint_text(Canvas *canvas, const Mark *mark, Point at) {
    if (style_fonts[mark->font].size * canvas->scale < MIN_TEXT_SIZE) {
        return;
    }
    set_color(canvas, mark->fill);
    canvas->cairo.move_to(canvas->context, at.x, at.y);
    for (Str rest = str(mark->text); rest.size > 0;) {
        char run[256];
        size_t size = 0;
        Str ahead = rest;
        uint32_t first = next_drawable(&ahead);
        for (uint32_t next = first;
             rest.size > 0 && font_block(next) == font_block(first) && size + 4 < sizeof run;) {
            size += utf8_encode(next, run + size);
            rest = ahead;
            next = ahead.size > 0 ? next_drawable(&ahead) : 0;
        }
        run[size] = '\0';
        select_font(canvas, mark->font, first);
        canvas->cairo.show_text(canvas->context, run);
    }
}

static void paint_mark(Canvas *canvas, const Mark *mark, double x, double y) {
    Point start = on_page(canvas, x + mark->x, y + mark->y);
    Point end = on_page(canvas, x + mark->x + mark->width, y + mark->y + mark->height);
    if (mark->kind == MARK_RECT) {
        paint_rect(canvas, mark, start, end);
    } else if (mark->kind == MARK_TEXT) {
        paint_text(canvas, mark, start);
    } else {
        canvas->cairo.move_to(canvas->context, start.x, start.y);
        canvas->cairo.line_to(canvas->context, end.x, end.y);
        stroke(canvas, (Pen){mark->stroke, 1.5F}, CAIRO_LINE_CAP_ROUND);
    }
    canvas->cairo.new_path(canvas->context);
}

static void paint_box(void *context, const Box *box, const Mark *marks, uint32_t count) {
    for (uint32_t m = 0; m < count; m++) {
        paint_mark(context, &marks[m], box->rect.x, box->rect.y);
    }
}

static void paint_label(void *context, const Mark *text) {
    paint_mark(context, text, 0, 0);
}

static void paint_edge(void *context, const Pen *pen, const uint8_t *steps, const Point *points,
                       uint32_t count) {
    const Canvas *canvas = context;
    const Cairo *cairo = &canvas->cairo;
    uint32_t i = 0;
    for (Point from = {}; i < count && steps[i] != STEP_ARROW; i++) {
        Point to = on_page(canvas, points[i].x, points[i].y);
        if (steps[i] == STEP_CURVE) {
            Point by = to;
            i++;
            to = on_page(canvas, points[i].x, points[i].y);
            cairo->curve_to(canvas->context, (from.x + 2 * by.x) / 3, (from.y + 2 * by.y) / 3,
                            (to.x + 2 * by.x) / 3, (to.y + 2 * by.y) / 3, to.x, to.y);
        } else {
            cairo->line_to(canvas->context, to.x, to.y); // the first of a path only moves
        }
        from = to;
    }
    stroke(canvas, *pen, CAIRO_LINE_CAP_BUTT);
    for (; i < count; i++) {
        Point corner = on_page(canvas, points[i].x, points[i].y);
        cairo->line_to(canvas->context, corner.x, corner.y);
    }
    cairo->fill(canvas->context);
}

static void paint_page(Canvas *canvas, const Scene *scene, Rect view) {
    canvas->origin = (Point){view.x, view.y};
    set_color(canvas, COLOR_BACKGROUND);
    canvas->cairo.paint(canvas->context);
    scene_paint(scene, view, &(Painter){canvas, paint_box, paint_edge, paint_label});
}

// ---- Files ----

typedef struct {
    Out *out;
    Str bytes;
} Chunk;

static bool write_chunk(void *context, Error *error) {
    (void)error;
    const Chunk *chunk = context;
    out_bytes(chunk->out, chunk->bytes);
    return true;
}

// Under a guard of its own, because a bail must not leave through cairo.
static cairo_status_t write_bytes(void *out, const unsigned char *data, unsigned size) {
    Error ignored;
    return guard_run(write_chunk, &(Chunk){out, {(const char *)data, size}}, &ignored)
               ? CAIRO_STATUS_SUCCESS
               : CAIRO_STATUS_NO_MEMORY;
}

static void canvas_begin(Canvas *canvas, cairo_surface_t *surface, bool dark) {
    const Cairo *cairo = &canvas->cairo;
    canvas->surface = surface;
    canvas->context = cairo->create(surface);
    canvas->font = FONT_COUNT;
    for (unsigned color = 0; color < COLOR_COUNT; color++) {
        canvas->colors[color] = style_color(color, dark);
    }
    cairo_font_options_t *options = cairo->font_options_create();
    cairo->font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo->font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo->font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo->set_font_options(canvas->context, options);
    cairo->font_options_destroy(options);
}

static bool canvas_end(Canvas *canvas, cairo_status_t status, Error *error) {
    const Cairo *cairo = &canvas->cairo;
    status = status ? status : cairo->status(canvas->context);
    cairo->destroy(canvas->context);
    cairo->surface_finish(canvas->surface);
    status = status ? status : cairo->surface_status(canvas->surface);
    cairo->surface_destroy(canvas->surface);
    return status == CAIRO_STATUS_SUCCESS ||
           fail(error, "cannot draw the picture: %s", cairo->status_to_string(status));
}

// cairo's own writer tries every filter on every row, which takes most of the time.
static cairo_status_t write_png(const Canvas *canvas, Out *out, int width, int height) {
    const Cairo *cairo = &canvas->cairo;
    cairo->surface_flush(canvas->surface);
    uint8_t *pixels = cairo->image_surface_get_data(canvas->surface);
    int stride = cairo->image_surface_get_stride(canvas->surface);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    unsigned char *png = pixels ? malloc(size) : nullptr;
    if (!png) {
        return CAIRO_STATUS_NO_MEMORY;
    }
    for (uint8_t *row = pixels; row < pixels + (size_t)height * stride; row += stride) {
        for (int x = 0; x < width; x++) {
            uint8_t rgb[] = {row[4 * x + 2], row[4 * x + 1], row[4 * x]};
            memcpy(row + 3 * x, rgb, sizeof rgb);
        }
    }
    cairo_status_t status = cairo->png_write(&image, png, &size, 0, pixels, stride, nullptr)
                                ? write_bytes(out, png, (unsigned)size)
                                : CAIRO_STATUS_NO_MEMORY;
    free(png);
    return status;
}

bool picture_png(Out *out, const Scene *scene, bool dark, double *scale, Error *error) {
    double area = scene->width * scene->height;
    double most =
        fmin(PNG_MAX_SIDE / fmax(scene->width, scene->height), sqrt(PNG_MAX_PIXELS / area));
    *scale = most >= 2 && 4 * area <= PNG_DOUBLED_PIXELS ? 2 : fmin(most, 1);
    Canvas canvas = {.scale = *scale};
    if (!cairo_library_load(&canvas.cairo, error)) {
        return false;
    }
    int width = (int)fmax(round(scene->width * *scale), 1);
    int height = (int)fmax(round(scene->height * *scale), 1);
    canvas_begin(&canvas, canvas.cairo.image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                 dark);
    paint_page(&canvas, scene, (Rect){0, 0, scene->width, scene->height});
    return canvas_end(&canvas, write_png(&canvas, out, width, height), error);
}

// The shorter side shrinks to fit a page if it must, and the longer one is cut into equal pages.
bool picture_pdf(Out *out, const Scene *scene, bool dark, Error *error) {
    double scale = fmin(PDF_POINTS_PER_PIXEL, PDF_MAX_SIDE / fmin(scene->width, scene->height));
    bool is_tall = scene->height >= scene->width;
    size_t pages = (size_t)ceil(fmax(scene->width, scene->height) * scale / PDF_MAX_SIDE);
    double width = scene->width / (is_tall ? 1 : (double)pages);
    double height = scene->height / (is_tall ? (double)pages : 1);
    Canvas canvas = {.scale = scale};
    if (!cairo_library_load(&canvas.cairo, error)) {
        return false;
    }
    canvas_begin(
        &canvas,
        canvas.cairo.pdf_surface_create_for_stream(write_bytes, out, width * scale, height * scale),
        dark);
    for (size_t page = 0; page < pages; page++) {
        paint_page(&canvas, scene,
                   (Rect){is_tall ? 0 : (double)page * width, is_tall ? (double)page * height : 0,
                          width, height});
        canvas.cairo.show_page(canvas.context);
    }
    return canvas_end(&canvas, CAIRO_STATUS_SUCCESS, error);
}
