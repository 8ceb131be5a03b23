// Text for pictures, measured without a font file so that a scene is the same on every machine.
#pragma once

#include "scene/style.h"
#include "tensor/shape.h"

#define MAX_LABEL_WIDTH 150 // on an edge

double text_width(Str text, FontId font);

// A copy that is at most `width` wide, with "…" for what is left out of its middle.
const char *text_fit(Arena *arena, Str text, FontId font, double width);

// A model's text: made printable, and cut far beyond what any box can show.
void text_put(Out *out, const char *text);
void text_put_shape(Out *out, Shape shape);
// "1 node", "1,200 nodes"
void text_put_count(Out *out, uint64_t count, const char *noun);
// A length or position, to a hundredth of a pixel.
void text_put_pixels(Out *out, double pixels);
