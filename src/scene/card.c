#include "scene/card.h"

#include <math.h>

#include "scene/text.h"

#define MIN_WIDTH 64
#define MAX_WIDTH 260
#define MAX_TITLE_WIDTH 200 // that a frame grows for
#define PADDING 9
#define GAP 12 // between the two sides of a line
#define RADIUS 6
#define SIGN_WIDTH 14
#define LINES_MARGIN 4 // above and below a card's pairs

static const struct {
    double height;
    FontId font;
} line_styles[] = {[LINE_TITLE] = {24, FONT_TITLE},
                   [LINE_NAME] = {12, FONT_SMALL},
                   [LINE_PAIR] = {14, FONT_SMALL},
                   [LINE_FAINT] = {14, FONT_SMALL},
                   [LINE_PART] = {19, FONT_TEXT}};

Deck deck_new(Arena *arena, Arena *scratch) {
    return (Deck){arena, scratch, .text = out_to_memory(scratch)};
}

void card_begin(Deck *deck, Card card) {
    deck->card = card;
    deck->lines.count = 0;
    deck->text.size = 0;
}

Out *card_line(Deck *deck, LineStyle style, unsigned hue, uint32_t input) {
    vec_push(deck->scratch, &deck->lines,
             (CardLine){style, hue, input, (uint32_t)deck->text.size, NNL_NONE});
    return &deck->text;
}

Out *card_right(Deck *deck) {
    deck->lines.items[deck->lines.count - 1].right = (uint32_t)deck->text.size;
    return &deck->text;
}

typedef struct {
    Str left, right;
    double left_width, right_width;
    FontId font; // of the left side; the right one is small
} Sides;

static Sides line_sides(const Deck *deck, size_t index) {
    const CardLine *line = &deck->lines.items[index];
    size_t end = index + 1 < deck->lines.count ? line[1].left : deck->text.size;
    size_t middle = line->right == NNL_NONE ? end : line->right;
    Sides sides = {str_slice(out_str(&deck->text), line->left, middle),
                   str_slice(out_str(&deck->text), middle, end)};
    sides.font = line_styles[line->style].font;
    sides.left_width = text_width(sides.left, sides.font);
    sides.right_width = text_width(sides.right, FONT_SMALL);
    return sides;
}

static double sides_width(Sides sides) {
    return sides.left_width + sides.right_width + (sides.left.size && sides.right.size ? GAP : 0);
}

static double sign_width(const Deck *deck) {
    return deck->card.sign == SIGN_NONE ? 0 : SIGN_WIDTH;
}

// ---- Marks ----

static Mark *add_mark(Deck *deck, MarkKind kind, Rect rect, unsigned fill, unsigned stroke) {
    vec_push(deck->scratch, &deck->marks,
             (Mark){rect.x, rect.y, rect.width, rect.height, .input = NNL_NONE,
                    .kind = (uint8_t)kind, .fill = (uint8_t)fill, .stroke = (uint8_t)stroke});
    return &deck->marks.items[deck->marks.count - 1];
}

static void add_rect(Deck *deck, Rect rect, double top, double bottom, unsigned fill,
                     unsigned stroke) {
    Mark *mark = add_mark(deck, MARK_RECT, rect, fill, stroke);
    mark->top_radius = (float)top;
    mark->bottom_radius = (float)bottom;
}

typedef enum { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Align;

// Returns the width of what it added.
static double add_text(Deck *deck, Str text, Rect room, Align align, FontId font, unsigned color,
                       uint32_t input) {
    if (text.size == 0) {
        return 0;
    }
    const char *fitted = text_fit(deck->arena, text, font, room.width + 0.01);
    double width = text_width(str(fitted), font);
    double size = style_fonts[font].size;
    Rect at = {room.x + (room.width - width) * align / 2,
               round(room.y + room.height / 2 + size * 0.34), width, size};
    Mark *mark = add_mark(deck, MARK_TEXT, at, color, COLOR_NONE);
    mark->text = fitted;
    mark->font = (uint8_t)font;
    mark->input = input;
    return width;
}

// When both do not fit, the shorter side keeps up to half of the room.
static void add_sides(Deck *deck, Sides sides, Rect room, unsigned left_color, unsigned right_color,
                      uint32_t input) {
    Rect left = room;
    if (sides.right.size > 0) {
        left.width = fmax(room.width - GAP - sides.right_width, (room.width - GAP) / 2);
    }
    double used = add_text(deck, sides.left, left, ALIGN_LEFT, sides.font, left_color, input);
    used += used > 0 ? GAP : 0;
    add_text(deck, sides.right, (Rect){room.x + used, room.y, room.width - used, room.height},
             ALIGN_RIGHT, FONT_SMALL, right_color, input);
}

static void add_sign(Deck *deck, double x, double y, unsigned color) {
    if (deck->card.sign != SIGN_NONE) {
        add_mark(deck, MARK_LINE, (Rect){x, y, 7, 0}, COLOR_NONE, color);
    }
    if (deck->card.sign == SIGN_PLUS) {
        add_mark(deck, MARK_LINE, (Rect){x + 3.5, y - 3.5, 0, 7}, COLOR_NONE, color);
    }
}

static void add_warning(Deck *deck, double x, double y) {
    Rect badge = {x - 7, y - 7, 14, 14};
    add_rect(deck, badge, 7, 7, COLOR_WARNING, COLOR_BACKGROUND);
    add_text(deck, STR("!"), badge, ALIGN_CENTER, FONT_TITLE, COLOR_BACKGROUND, NNL_NONE);
}

// ---- Faces ----

// Neighbouring lines on one ground: the title and name, the pairs, or one part.
typedef struct {
    size_t first, end;
    double margin, height;
} Band;

static bool is_pair(const CardLine *line) {
    return line->style == LINE_PAIR || line->style == LINE_FAINT;
}

static Band band_at(const Deck *deck, size_t first) {
    const CardLine *lines = deck->lines.items;
    Band band = {first, first, is_pair(&lines[first]) ? LINES_MARGIN : 0};
    band.height = 2 * band.margin;
    do {
        band.height += line_styles[lines[band.end++].style].height;
    } while (
        band.end < deck->lines.count &&
        (is_pair(&lines[first]) ? is_pair(&lines[band.end]) : lines[band.end].style == LINE_NAME));
    return band;
}

static void draw_line(Deck *deck, size_t index, Rect room) {
    const CardLine *line = &deck->lines.items[index];
    Sides sides = line_sides(deck, index);
    unsigned ink = hue_color(line->hue, SHADE_INK);
    if (is_pair(line)) {
        add_sides(deck, sides, room, COLOR_MUTED,
                  line->style == LINE_PAIR ? COLOR_TEXT : COLOR_MUTED, line->input);
        return;
    }
    if (line->style == LINE_TITLE) {
        add_sign(deck, room.x, room.y + room.height / 2, ink);
        room.x += sign_width(deck);
        room.width -= sign_width(deck);
    }
    room.y -= line->style == LINE_NAME ? 4 : 0;
    Align align = deck->card.sign == SIGN_NONE ? ALIGN_CENTER : ALIGN_LEFT;
    add_text(deck, sides.left, room, align, sides.font, ink, NNL_NONE);
}

// Even, so that the middle is on a whole pixel.
static double card_width(double content) {
    return fmin(fmax(2 * ceil(content / 2), MIN_WIDTH), MAX_WIDTH);
}

static Face draw_node(Deck *deck) {
    double width = 0;
    double height = 0;
    for (size_t i = 0; i < deck->lines.count; i++) {
        width = fmax(width, sides_width(line_sides(deck, i)) + (i == 0 ? sign_width(deck) : 0));
    }
    for (size_t i = 0; i < deck->lines.count; i = band_at(deck, i).end) {
        height += band_at(deck, i).height;
    }
    width = card_width(width + 2 * PADDING);
    unsigned border = hue_color(deck->card.hue, SHADE_LINE);
    if (deck->card.style == CARD_STACK) {
        add_rect(deck, (Rect){3, 3, width, height}, RADIUS, RADIUS, COLOR_CARD, border);
    }
    bool is_plain = band_at(deck, 0).end == deck->lines.count;
    double y = 0;
    for (size_t i = 0; i < deck->lines.count;) {
        Band band = band_at(deck, i);
        const CardLine *line = &deck->lines.items[i];
        add_rect(deck, (Rect){0, y, width, band.height}, i == 0 ? RADIUS : 0,
                 band.end == deck->lines.count ? RADIUS : 0,
                 is_pair(line) ? COLOR_CARD : hue_color(line->hue, SHADE_FILL),
                 is_plain ? border : COLOR_NONE);
        for (y += band.margin; i < band.end; i++) {
            double line_height = line_styles[deck->lines.items[i].style].height;
            draw_line(deck, i, (Rect){PADDING, y, width - 2 * PADDING, line_height});
            y += line_height;
        }
        y += band.margin;
    }
    if (!is_plain) {
        add_rect(deck, (Rect){0, 0, width, height}, RADIUS, RADIUS, COLOR_NONE, border);
    }
    return (Face){width, height, .color = (uint8_t)border};
}

static Face draw_pill(Deck *deck) {
    Sides sides = line_sides(deck, 0);
    double height = line_styles[deck->lines.items[0].style].height;
    double width = card_width(sides_width(sides) + height);
    add_rect(deck, (Rect){0, 0, width, height}, height / 2, height / 2, COLOR_CARD, COLOR_EDGE);
    Rect room = {height / 2, 0, width - height, height};
    if (sides.right.size > 0) {
        add_sides(deck, sides, room, COLOR_TEXT, COLOR_MUTED, NNL_NONE);
    } else {
        add_text(deck, sides.left, room, ALIGN_CENTER, sides.font,
                 sides.font == FONT_TITLE ? COLOR_TEXT : COLOR_MUTED, NNL_NONE);
    }
    return (Face){width, height, .color = COLOR_EDGE};
}

double card_frame_width(const Deck *deck) {
    return fmin(card_width(line_sides(deck, 0).left_width + SIGN_WIDTH + 2 * PADDING),
                MAX_TITLE_WIDTH);
}

static Face draw_frame(Deck *deck) {
    Rect whole = {0, 0, deck->card.width, deck->card.height};
    uint8_t fill = deck->card.is_inner ? COLOR_INNER_FRAME : COLOR_FRAME;
    add_rect(deck, whole, RADIUS + 2, RADIUS + 2, fill, COLOR_BORDER);
    Rect room = {PADDING + SIGN_WIDTH, 2, whole.width - SIGN_WIDTH - 2 * PADDING, FRAME_HEADER};
    Sides sides = line_sides(deck, 0);
    // Edges pass behind the title.
    Rect ground = {PADDING - 2, room.y + 3, SIGN_WIDTH + fmin(sides.left_width, room.width) + 4,
                   room.height - 6};
    add_rect(deck, ground, 0, 0, fill, COLOR_NONE);
    add_sign(deck, PADDING, room.y + room.height / 2, COLOR_MUTED);
    // The remark is left out before the title is cut.
    sides.right.size = sides_width(sides) <= room.width ? sides.right.size : 0;
    add_sides(deck, sides, room, COLOR_MUTED, COLOR_MUTED, NNL_NONE);
    return (Face){whole.width, whole.height, .color = fill};
}

static Face draw_row(Deck *deck) {
    const Card *card = &deck->card;
    bool is_filled = deck->lines.items[0].style == LINE_TITLE || card->hue != NNL_OTHER;
    uint8_t border = is_filled ? hue_color(card->hue, SHADE_LINE) : COLOR_BORDER;
    add_rect(deck, (Rect){0, 0, card->width, ROW_HEIGHT}, RADIUS - 1, RADIUS - 1,
             is_filled ? hue_color(card->hue, SHADE_FILL) : COLOR_CARD, border);
    add_sign(deck, PADDING, ROW_HEIGHT / 2.0, COLOR_MUTED);
    double x = PADDING + sign_width(deck);
    for (size_t i = 0; i < deck->lines.count; i++) {
        bool is_last = i + 1 == deck->lines.count;
        double end = is_last ? card->width - PADDING : card->column_ends[i];
        Sides sides = line_sides(deck, i);
        bool is_faint = deck->lines.items[i].style == LINE_FAINT && !is_filled;
        add_text(deck, sides.left, (Rect){x, 0, end - x, ROW_HEIGHT},
                 i == ROW_COLUMNS ? ALIGN_RIGHT : ALIGN_LEFT,
                 sides.font == FONT_TITLE ? FONT_TITLE : FONT_TEXT,
                 is_faint ? COLOR_MUTED : COLOR_TEXT, NNL_NONE);
        x = end + GAP;
    }
    return (Face){card->width, ROW_HEIGHT, .color = border};
}

uint32_t card_end(Deck *deck) {
    static Face (*const draw[])(Deck *) = {[CARD_NODE] = draw_node,
                                           [CARD_STACK] = draw_node,
                                           [CARD_PILL] = draw_pill,
                                           [CARD_FRAME] = draw_frame,
                                           [CARD_ROW] = draw_row};
    size_t text_size = deck->text.size;
    out_bytes(&deck->text,
              (Str){(const char *)deck->lines.items, deck->lines.count * sizeof(CardLine)});
    out_bytes(&deck->text, (Str){(const char *)&deck->card, sizeof(Card)});
    Str key = out_str(&deck->text);
    deck->text.size = text_size;
    const uint32_t *index = map_get(&deck->known, key);
    if (!index) {
        deck->marks.count = 0;
        Face face = draw[deck->card.style](deck);
        if (deck->card.warned) {
            add_warning(deck, face.width - 1, deck->card.style == CARD_ROW ? ROW_HEIGHT / 2 : 1);
        }
        face.mark_count = (uint32_t)deck->marks.count;
        face.marks = arena_copy(deck->arena, deck->marks.items, deck->marks.count, sizeof(Mark));
        index = index_copy(deck->scratch, deck->faces.count);
        vec_push(deck->arena, &deck->faces, face);
        key.data = arena_copy(deck->scratch, key.data, key.size, 1);
        map_put(deck->scratch, &deck->known, key, index);
    }
    return *index;
}
