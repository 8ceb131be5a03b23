#include "scene/paint.h"

#include "scene/text.h"

#define OVERHANG 8

static bool reaches(Rect view, Rect rect) {
    return rect.x - OVERHANG < view.x + view.width && rect.x + rect.width + OVERHANG > view.x &&
           rect.y - OVERHANG < view.y + view.height && rect.y + rect.height + OVERHANG > view.y;
}

static void paint_boxes(const Scene *scene, Rect view, const Painter *painter, bool grounds) {
    for (uint32_t b = 0; b < (grounds ? scene->frame_count : scene->box_count); b++) {
        const Box *box = &scene->boxes[b];
        if (reaches(view, box->rect)) {
            const Face *face = &scene->faces[box->face];
            uint32_t first = !grounds && box->kind == BOX_FRAME;
            painter->box(painter->context, box, face->marks + first,
                         grounds ? 1 : face->mark_count - first);
        }
    }
}

static Rect bounds(const Point *points, uint32_t count) {
    Point low = points[0];
    Point high = points[0];
    for (const Point *point = points + 1; point < points + count; point++) {
        low = (Point){point->x < low.x ? point->x : low.x, point->y < low.y ? point->y : low.y};
        high =
            (Point){point->x > high.x ? point->x : high.x, point->y > high.y ? point->y : high.y};
    }
    return (Rect){low.x, low.y, high.x - low.x, high.y - low.y};
}

void scene_paint(const Scene *scene, Rect view, const Painter *painter) {
    paint_boxes(scene, view, painter, true);
    for (uint32_t e = 0; e < scene->edge_count; e++) {
        const Edge *edge = &scene->edges[e];
        const Point *points = scene->points + edge->first_step;
        if (reaches(view, bounds(points, edge->step_count))) {
            painter->edge(painter->context, &style_pens[edge->pen], scene->steps + edge->first_step,
                          points, edge->step_count);
        }
    }
    for (uint32_t l = 0; l < scene->link_count; l++) {
        const Link *link = &scene->links[l];
        Point at = link->label_at;
        if (link->label && reaches(view, (Rect){at.x, at.y, MAX_LABEL_WIDTH, 0})) {
            Mark text = {at.x,
                         at.y,
                         text_width(str(link->label), FONT_SMALL),
                         .text = link->label,
                         .kind = MARK_TEXT,
                         .font = FONT_SMALL,
                         .fill = COLOR_MUTED};
            painter->label(painter->context, &text);
        }
    }
    paint_boxes(scene, view, painter, false);
}
