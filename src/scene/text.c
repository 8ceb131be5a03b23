#include "scene/text.h"

#include <math.h>

#define MAX_TEXT_BYTES 400

// The advances of printable ASCII in FONT_FAMILY, whose members agree, in 1/1000 of the size.
static const uint16_t advances[2][95] = {
    {278,  278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
     556,  556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
     1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
     667,  778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
     333,  556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
     556,  556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584},
    {278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278,
     556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611,
     975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833, 722, 778,
     667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556,
     333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556, 278, 889, 611, 611,
     611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584}};

// Other scripts get an estimate that errs on the wide side.
static unsigned advance(uint32_t character, bool bold) {
    if (character >= ' ' && character <= '~') {
        return advances[bold][character - ' '];
    }
    if (character == 0xD7 || character == 0x2013 || character == 0x2265) { // ×, – and ≥
        return character == 0xD7 ? 584 : 556;
    }
    if (character >= 0x300 && character < 0x370) { // accents
        return 0;
    }
    return character < 0x1100 ? 720 : character < 0x1F000 ? 1000 : 1300;
}

double text_width(Str text, FontId font) {
    uint64_t sum = 0;
    while (text.size > 0) {
        sum += advance(utf8_next(&text), style_fonts[font].bold);
    }
    return (double)sum * style_fonts[font].size / 1000;
}

const char *text_fit(Arena *arena, Str text, FontId font, double width) {
    double whole = text_width(text, font);
    if (whole <= width) {
        return text_copy(arena, text);
    }
    double room = width - text_width(STR("…"), font);
    size_t head = 0;
    double head_width = 0;
    double passed = 0;
    Str rest = text;
    while (rest.size > 0 && head_width + whole - passed > room) {
        unsigned step = advance(utf8_next(&rest), style_fonts[font].bold);
        passed += step * (double)style_fonts[font].size / 1000;
        if (passed <= room / 2) {
            head = text.size - rest.size;
            head_width = passed;
        }
    }
    return text_format(arena, "%.*s…%.*s", (int)head, text.data, (int)rest.size, rest.data);
}

void text_put(Out *out, const char *text) {
    size_t size = strnlen(text, MAX_TEXT_BYTES);
    while (size > 0 && (text[size] & 0xC0) == 0x80) {
        size--;
    }
    out_printable(out, (Str){text, size});
    out_text(out, text[size] ? "…" : "");
}

void text_put_shape(Out *out, Shape shape) {
    if (shape.rank <= 0) {
        shape_print(out, shape);
    }
    for (int i = 0; i < shape.rank; i++) {
        out_text(out, i > 0 ? "×" : "");
        if (shape.dims[i].size >= 0) {
            out_int(out, shape.dims[i].size);
        } else {
            text_put(out, shape.dims[i].name ? shape.dims[i].name : "?");
        }
    }
}

void text_put_count(Out *out, uint64_t count, const char *noun) {
    out_grouped(out, count);
    out_char(out, ' ');
    out_text(out, noun);
    out_text(out, count == 1 ? "" : "s");
}

void text_put_pixels(Out *out, double pixels) {
    uint64_t hundredths = (uint64_t)llrint(fabs(pixels) * 100);
    if (pixels < 0 && hundredths > 0) {
        out_char(out, '-');
    }
    out_uint(out, hundredths / 100);
    char fraction[] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10)};
    out_bytes(out, (Str){fraction, hundredths % 10 ? 3 : hundredths % 100 ? 2 : 0});
}
