#include "scene/style.h"

#include <math.h>

#include "scene/options.h"

const Font style_fonts[FONT_COUNT] = {
    [FONT_TITLE] = {12, true}, [FONT_TEXT] = {11, false}, [FONT_SMALL] = {10, false}};

const Pen style_pens[PEN_COUNT] = {[PEN_FLOW] = {COLOR_EDGE, 1.25F, 0},
                                   [PEN_BACK] = {COLOR_BACK_EDGE, 1.25F, 0},
                                   [PEN_STATE] = {COLOR_EDGE, 1.25F, 3},
                                   [PEN_TREE] = {COLOR_BORDER, 1, 0}};

// Light, then dark.
static const uint32_t plain_colors[COLOR_HUES][2] = {
    [COLOR_BACKGROUND] = {0xFBFCFD, 0x14171C},  [COLOR_CARD] = {0xFFFFFF, 0x1E232B},
    [COLOR_BORDER] = {0xCDD3DC, 0x39414E},      [COLOR_TEXT] = {0x1F2630, 0xE2E7EE},
    [COLOR_MUTED] = {0x626C7A, 0x98A2B1},       [COLOR_EDGE] = {0x8892A1, 0x737E8F},
    [COLOR_BACK_EDGE] = {0xD9662B, 0xE8925C},   [COLOR_FRAME] = {0xF1F4F8, 0x191D24},
    [COLOR_INNER_FRAME] = {0xF9FAFC, 0x15181E}, [COLOR_WARNING] = {0xC76A00, 0xF5B041}};

// In OKLCH, where equal steps look equal, so that all hues have the same contrast.
typedef struct {
    float angle;    // degrees
    float strength; // 0 is grey, 1 the usual
    float depth;    // how far the fill is from the background; 0 is the usual
} Hue;

static const Hue hues[HUE_COUNT] = {[NNL_OTHER] = {260, 0.25F},
                                    [NNL_CONVOLUTION] = {255, 1.15F, 0.25F},
                                    [NNL_DENSE] = {292, 1.15F, 0.25F},
                                    [NNL_RECURRENT] = {330, 1.1F, 0.25F},
                                    [NNL_ATTENTION] = {0, 1.1F, 0.25F},
                                    [NNL_EMBEDDING] = {215, 1.1F, 0.25F},
                                    [NNL_ACTIVATION] = {52, 1},
                                    [NNL_NORMALIZATION] = {155, 1},
                                    [NNL_POOLING] = {195, 1},
                                    [NNL_DROPOUT] = {310, 0.45F},
                                    [NNL_MATH] = {255, 0.3F},
                                    [NNL_SHAPE] = {90, 0.75F},
                                    [NNL_QUANTIZATION] = {120, 1},
                                    [NNL_DATA] = {175, 0.5F},
                                    [NNL_LOSS] = {22, 1.2F, 0.25F},
                                    [NNL_CONTROL] = {275, 0.75F},
                                    [NNL_CUSTOM] = {60, 0.25F, 0.25F},
                                    [HUE_HEAT] = {260, 0.1F, -0.25F},
                                    {98, 0.6F, -0.2F},
                                    {90, 1.2F, 0},
                                    {76, 1.7F, 0.35F},
                                    {58, 2, 0.7F},
                                    {40, 2.3F, 1.1F},
                                    {22, 2.7F, 1.5F},
                                    [HUE_TINT + TINT_PLAIN] = {260, 0.1F, -0.25F},
                                    [HUE_TINT + TINT_ADDED] = {148, 1.7F, 0.35F},
                                    [HUE_TINT + TINT_REMOVED] = {22, 1.5F, 0.5F},
                                    [HUE_TINT + TINT_CHANGED] = {85, 1.9F, 0.25F}};

// Lightness, its change with depth, and chroma. Light, then dark.
static const float shades[SHADE_COUNT][2][3] = {
    [SHADE_FILL] = {{0.93F, -0.12F, 0.048F}, {0.34F, 0.11F, 0.058F}},
    [SHADE_LINE] = {{0.76F, -0.14F, 0.085F}, {0.52F, 0.12F, 0.085F}},
    [SHADE_INK] = {{0.37F, -0.09F, 0.075F}, {0.92F, 0.04F, 0.04F}}};

static uint32_t srgb_channel(double linear) {
    linear = fmin(fmax(linear, 0), 1);
    double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint32_t)lround(255 * encoded);
}

static uint32_t from_oklch(double lightness, double chroma, double degrees) {
    double a = chroma * cos(degrees * M_PI / 180);
    double b = chroma * sin(degrees * M_PI / 180);
    double l = pow(lightness + 0.3963378 * a + 0.2158038 * b, 3);
    double m = pow(lightness - 0.1055613 * a - 0.0638542 * b, 3);
    double s = pow(lightness - 0.0894842 * a - 1.2914855 * b, 3);
    return srgb_channel(4.0767417 * l - 3.3077116 * m + 0.2309699 * s) << 16 |
           srgb_channel(-1.2684380 * l + 2.6097574 * m - 0.3413194 * s) << 8 |
           srgb_channel(-0.0041961 * l - 0.7034186 * m + 1.7076147 * s);
}

uint32_t style_color(unsigned color, bool dark) {
    if (color < COLOR_HUES) {
        return plain_colors[color][dark];
    }
    Hue hue = hues[(color - COLOR_HUES) / SHADE_COUNT];
    const float *shade = shades[(color - COLOR_HUES) % SHADE_COUNT][dark];
    return from_oklch(shade[0] + shade[1] * hue.depth, shade[2] * hue.strength, hue.angle);
}
