// The design of boxes. A card says what a box holds; its face is drawn once for all that are alike.
#pragma once

#include "scene/scene.h"

#define FRAME_HEADER 20
#define ROW_HEIGHT 24

typedef enum {
    CARD_NODE,  // a title band over its lines
    CARD_STACK, // the same, on top of others: something folded
    CARD_PILL,  // an input or output
    CARD_FRAME,
    CARD_ROW // of a tree: a title, then one line for each column
} CardStyle;

typedef enum {
    LINE_TITLE, // the first; on the right, an optional remark
    LINE_NAME,  // under the title
    LINE_PAIR,  // a name and its value
    LINE_FAINT, // the same, of less weight
    LINE_PART   // a band of its own
} LineStyle;

typedef enum { SIGN_NONE, SIGN_PLUS, SIGN_MINUS } Sign;

enum { ROW_COLUMNS = 3 };

// All members are as wide, so that its bytes can be a key.
typedef struct {
    uint32_t style, hue, sign, warned;
    uint32_t is_inner;      // a frame that must differ from the one around it
    uint32_t width, height; // of a frame or row; others take what they need
    uint32_t column_ends[ROW_COLUMNS];
} Card;

typedef struct {
    uint32_t style, hue, input;
    uint32_t left, right; // where its texts start; each ends where the next starts
} CardLine;

typedef struct {
    Arena *arena, *scratch; // for faces, and for the rest
    VEC(Face) faces;
    Map known;
    Card card; // the one in the making
    VEC(CardLine) lines;
    Out text;
    VEC(Mark) marks;
} Deck;

Deck deck_new(Arena *arena, Arena *scratch);

void card_begin(Deck *deck, Card card);
// Each returns where to write printable text: a new line's left side, then its right side.
Out *card_line(Deck *deck, LineStyle style, unsigned hue, uint32_t input);
Out *card_right(Deck *deck);
// Returns the index of its face.
uint32_t card_end(Deck *deck);

// For a frame that has been begun, the width that its title asks for.
double card_frame_width(const Deck *deck);
