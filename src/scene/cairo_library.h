// cairo, loaded when a picture needs it: linked in, it and its twenty libraries would slow the
// start of every command.
#pragma once

#include <cairo-pdf.h>
#include <fontconfig/fontconfig.h>
#include <png.h>

#include "base/error.h"

// clang-format off
#define CAIRO_FUNCTIONS(X)                                                                         \
    X(arc) X(close_path) X(create) X(curve_to) X(destroy) X(fill) X(fill_preserve)                 \
    X(font_options_create) X(font_options_destroy) X(font_options_set_antialias)                   \
    X(font_options_set_hint_metrics) X(font_options_set_hint_style) X(image_surface_create)        \
    X(line_to) X(move_to) X(new_path) X(paint) X(pdf_surface_create_for_stream)                    \
    X(select_font_face) X(set_dash) X(set_font_options) X(set_font_size)   \
    X(set_line_cap) X(set_line_width) X(set_source_rgb) X(show_page) X(show_text) X(status)        \
    X(status_to_string) X(stroke) X(surface_destroy) X(surface_finish) X(surface_status)           \
    X(surface_flush) X(image_surface_get_data) X(image_surface_get_stride)
#define FONTCONFIG_FUNCTIONS(X)                                                                    \
    X(ConfigSubstitute) X(DefaultSubstitute) X(FontMatch) X(NameParse) X(PatternDestroy)           \
    X(PatternGetString)
// clang-format on

typedef struct {
#define X(name) typeof(cairo_##name) *(name);
    CAIRO_FUNCTIONS(X)
#undef X
#define X(name) typeof(Fc##name) *(name);
    FONTCONFIG_FUNCTIONS(X)
#undef X
    typeof(png_image_write_to_memory) *png_write;
} Cairo;

[[nodiscard]] bool cairo_library_load(Cairo *cairo, Error *error);

enum { FAMILY_SIZE = 64 };

// The name of an installed font that has the character; empty if there is no font at all.
void cairo_library_family(const Cairo *cairo, uint32_t character, char family[FAMILY_SIZE]);
