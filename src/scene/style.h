// Colours, fonts and pens. A scene refers to them by index.
#pragma once

#include "base/error.h"

#define FONT_FAMILY "Arial, 'Liberation Sans', Helvetica, sans-serif"

typedef enum { FONT_TITLE, FONT_TEXT, FONT_SMALL, FONT_COUNT } FontId;

typedef struct {
    float size; // in pixels
    bool bold;
} Font;

extern const Font style_fonts[FONT_COUNT];

// A family of three colours. The first NNL_CATEGORY_COUNT hues are the categories'.
enum {
    HEAT_STEPS = 7,
    HUE_HEAT = NNL_CATEGORY_COUNT,    // from nothing to the most
    HUE_TINT = HUE_HEAT + HEAT_STEPS, // plus a Tint
    HUE_COUNT = HUE_TINT + 4
};

typedef enum { SHADE_FILL, SHADE_LINE, SHADE_INK, SHADE_COUNT } Shade;

typedef enum {
    COLOR_NONE, // paint nothing
    COLOR_BACKGROUND,
    COLOR_CARD,
    COLOR_BORDER,
    COLOR_TEXT,
    COLOR_MUTED,
    COLOR_EDGE,
    COLOR_BACK_EDGE,
    COLOR_FRAME,
    COLOR_INNER_FRAME,
    COLOR_WARNING,
    COLOR_HUES,
    COLOR_COUNT = COLOR_HUES + HUE_COUNT * SHADE_COUNT
} ColorId;

static inline uint8_t hue_color(unsigned hue, Shade shade) {
    return (uint8_t)(COLOR_HUES + hue * SHADE_COUNT + shade);
}

// 0xRRGGBB
uint32_t style_color(unsigned color, bool dark);

typedef enum { PEN_FLOW, PEN_BACK, PEN_STATE, PEN_TREE, PEN_COUNT } PenId;

typedef struct {
    uint8_t color;
    float width;
    float dash; // the length of dashes and of gaps; 0 is solid
} Pen;

extern const Pen style_pens[PEN_COUNT];
