// A scene in the making, and the steps that make it.
#pragma once

#include "scene/card.h"
#include "scene/outline_detail.h"

// Where the edges of an instance's values end, apart from its nodes.
typedef struct {
    uint32_t *value_boxes; // the input box of each value, or NNL_NONE; null if it is out of sight
    uint32_t first_output; // its output boxes are neighbours
} Ports;

// How edges reach the inside of an open node.
typedef struct {
    uint32_t instance; // of its first body
    // Its own box, and the one that closes it. If its inputs and outputs are plainly those of its
    // one body, edges lead there instead and these are NNL_NONE.
    uint32_t head, tail;
} Doorway;

typedef struct {
    Arena *arena, *scratch;
    const Outline *outline;
    const bool *open;
    const SceneOptions *options;
    Deck deck;
    uint8_t *hues; // of each item
    VEC(Box) boxes;
    uint32_t frame_count;
    uint32_t *item_boxes;
    Ports *ports; // of each instance
    Map doorways; // by item
    VEC(Edge) edges;
    VEC(Link) links;
    VEC(uint8_t) steps;
    VEC(Point) points;
    double width, height;
} Stage;

#define SCENE_MARGIN 24
#define FRAME_PADDING 10

static inline bool stage_is_open(const Stage *stage, uint32_t item) {
    return stage->open[item] && outline_folds(stage->outline, item);
}

// The next item in sight, or the number of items.
static inline uint32_t stage_next(const Stage *stage, uint32_t item) {
    return stage_is_open(stage, item) ? item + 1 : stage->outline->items[item].end;
}

// hues.c
void stage_choose_hues(Stage *stage);

// faces.c. Each returns a face.
uint32_t face_of_item(Stage *stage, uint32_t index, bool is_folded);
uint32_t face_of_tail(Stage *stage, uint32_t item);
uint32_t face_of_port(Stage *stage, const Value *value, BoxKind kind, bool is_inner);
// Begins the card only.
void begin_frame_card(Stage *stage, uint32_t index, Card card);

// boxes.c: all but their places and the frames' faces.
void stage_add_boxes(Stage *stage);
// links.c: all but their paths and labels.
void stage_add_links(Stage *stage);
// labels.c
void stage_write_labels(Stage *stage);
void stage_place_labels(Stage *stage);
// curves.c
void stage_add_steps(Stage *stage);
// rows.c: a whole weights-only tree, but its steps.
void stage_add_rows(Stage *stage);
