// The shapes on edges.
#include <math.h>

#include "scene/stage.h"
#include "scene/text.h"
#include "scene/walls.h"

#define LABEL_HEIGHT 8 // of its digits
#define SIDE_GAP 5     // between a label and its edge
#define END_GAP 6      // between a label and the end of the stretch that it is beside
#define CLEARANCE 1
#define SLIDES 5 // steps along the edge, to get past the borders of frames

void stage_write_labels(Stage *stage) {
    Out text = out_to_memory(stage->scratch);
    Map known = {};
    for (size_t i = 0; i < stage->links.count; i++) {
        Link *link = &stage->links.items[i];
        bool is_wanted = !link->label && link->value != NNL_NONE && !stage->options->no_shapes;
        link->label = nullptr;
        if (!is_wanted) {
            continue;
        }
        Shape shape = stage->outline->model->graphs[link->graph].values[link->value].shape;
        if (shape.rank < 0) {
            continue;
        }
        text.size = 0;
        text_put_shape(&text, shape);
        link->label = map_get(&known, out_str(&text));
        if (!link->label) {
            link->label = text_fit(stage->arena, out_str(&text), FONT_SMALL, MAX_LABEL_WIDTH);
            map_put(stage->scratch, &known, str(text_copy(stage->scratch, out_str(&text))),
                    link->label);
        }
    }
}

// ---- Placing. Here y runs with the flow, and x across it. ----

typedef struct {
    Stage *stage;
    Walls along, across; // edges and borders, by how they lie to the flow
    Walls labels;        // the sides of those that are placed
} Placer;

static Point turned(const Stage *stage, Point point) {
    return stage->options->horizontal ? (Point){point.y, point.x} : point;
}

static Rect turned_rect(const Stage *stage, Rect rect) {
    return stage->options->horizontal ? (Rect){rect.y, rect.x, rect.height, rect.width} : rect;
}

static void add_sides(Placer *placer, Walls *walls, Rect rect) {
    walls_add(placer->stage->scratch, walls, rect.x, rect.y, rect.y + rect.height);
    walls_add(placer->stage->scratch, walls, rect.x + rect.width, rect.y, rect.y + rect.height);
}

static Rect flipped(Rect rect) {
    return (Rect){rect.y, rect.x, rect.height, rect.width};
}

// A label may reach over the side of a frame, which is faint, but not lie along a border or title.
static void build_walls(Placer *placer) {
    Stage *stage = placer->stage;
    for (uint32_t b = 0; b < stage->boxes.count; b++) {
        Rect rect = stage->boxes.items[b].rect;
        if (b >= stage->frame_count) {
            add_sides(placer, &placer->along, turned_rect(stage, rect));
            continue;
        }
        add_sides(placer, &placer->across, flipped(turned_rect(stage, rect)));
        if (!stage->options->horizontal) {
            walls_add(stage->scratch, &placer->across, rect.y + FRAME_HEADER / 2.0, rect.x,
                      rect.x + rect.width);
        }
    }
    for (size_t e = 0; e < stage->edges.count; e++) {
        const LayoutPath *path = &stage->edges.items[e].path;
        for (uint32_t p = 0; p + 1 < path->point_count; p++) {
            Point from = turned(stage, path->points[p]);
            Point to = turned(stage, path->points[p + 1]);
            if (fabs(from.x - to.x) < fabs(from.y - to.y)) {
                walls_add(stage->scratch, &placer->along, from.x, from.y, to.y);
            } else {
                walls_add(stage->scratch, &placer->across, from.y, from.x, to.x);
            }
        }
    }
    walls_seal(&placer->along);
    walls_seal(&placer->across);
}

static bool is_free(const Placer *placer, Rect rect) {
    Rect area = {rect.x - CLEARANCE, rect.y - CLEARANCE, rect.width + 2 * CLEARANCE,
                 rect.height + 2 * CLEARANCE};
    return area.x > 0 && !walls_touch(&placer->along, area) &&
           !walls_touch(&placer->across, flipped(area)) && !walls_touch(&placer->labels, area);
}

static bool find_room(const Placer *placer, const LayoutPath *path, bool is_before, Rect *rect) {
    for (uint32_t p = 0; p + 1 < path->point_count; p++) {
        Point from = turned(placer->stage, path->points[p]);
        Point to = turned(placer->stage, path->points[p + 1]);
        rect->x = is_before ? from.x - SIDE_GAP - rect->width : from.x + SIDE_GAP;
        for (int slide = 0; slide < SLIDES; slide++) {
            rect->y = from.y + END_GAP + slide * FRAME_PADDING;
            if (rect->y + rect->height + CLEARANCE > to.y) {
                break;
            }
            if (is_free(placer, *rect)) {
                return true;
            }
        }
    }
    return false;
}

static const LayoutPath *main_path(const Stage *stage, const Link *link) {
    const Edge *edge = &stage->edges.items[link->first_edge];
    for (uint32_t left = link->edge_count; left > 1 && edge->path.is_back; left--) {
        edge++;
    }
    return &edge->path;
}

// Beside the first stretch that has room.
static bool place_label(const Placer *placer, Link *link, bool is_before, Rect *rect) {
    Stage *stage = placer->stage;
    double width = text_width(str(link->label), FONT_SMALL);
    *rect = turned_rect(stage, (Rect){0, 0, width, LABEL_HEIGHT});
    if (!find_room(placer, main_path(stage, link), is_before, rect)) {
        return false;
    }
    link->label_at = turned(stage, (Point){rect->x, rect->y});
    link->label_at.y += LABEL_HEIGHT;
    stage->width = fmax(stage->width, link->label_at.x + width + SIDE_GAP);
    return true;
}

// Two labels on the same side of their edges cannot meet, as one would cross the other's edge. So
// all try the usual side first, and the rest then try the other. A label with no room is left out.
void stage_place_labels(Stage *stage) {
    if (stage->options->no_shapes) {
        return;
    }
    Placer placer = {stage};
    build_walls(&placer);
    bool usual_side = stage->options->horizontal;
    Walls placed = {};
    IndexVec rest = {};
    Rect rect;
    for (uint32_t l = 0; l < stage->links.count; l++) {
        Link *link = &stage->links.items[l];
        if (link->label && place_label(&placer, link, usual_side, &rect)) {
            add_sides(&placer, &placed, rect);
        } else if (link->label) {
            vec_push(stage->scratch, &rest, l);
        }
    }
    if (rest.count > 0) {
        placer.labels = placed;
        walls_seal(&placer.labels);
    }
    for (size_t i = 0; i < rest.count; i++) {
        Link *link = &stage->links.items[rest.items[i]];
        link->label = place_label(&placer, link, !usual_side, &rect) ? link->label : nullptr;
    }
}
