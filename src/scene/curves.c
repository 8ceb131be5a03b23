// Paths as steps to paint: corners rounded, arrows added, and each stretch of a trunk only once.
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "scene/stage.h"

#define CORNER_RADIUS 8
#define ARROW_LENGTH 6.5
#define ARROW_HALF_WIDTH 3.25
#define TOLERANCE 1e-6

typedef struct {
    Point start, direction;
    double length;
} Segment;

static Segment segment_at(const LayoutPath *path, uint32_t index) {
    Point start = path->points[index];
    double dx = path->points[index + 1].x - start.x;
    double dy = path->points[index + 1].y - start.y;
    double length = sqrt(dx * dx + dy * dy);
    return (Segment){start, length > 0 ? (Point){dx / length, dy / length} : (Point){0, 1}, length};
}

static Point along(Segment segment, double distance) {
    return (Point){segment.start.x + segment.direction.x * distance,
                   segment.start.y + segment.direction.y * distance};
}

static int compare_numbers(double a, double b) {
    return (a > b + TOLERANCE) - (a < b - TOLERANCE);
}

static int compare_points(Point a, Point b) {
    int order = compare_numbers(a.x, b.x);
    return order ? order : compare_numbers(a.y, b.y);
}

// Orders paths like words whose letters are segments, and measures how far they run together.
static int compare_paths(const LayoutPath *a, const LayoutPath *b, double *shared) {
    int order = compare_points(a->points[0], b->points[0]);
    *shared = 0;
    for (uint32_t i = 0; order == 0 && i + 1 < a->point_count && i + 1 < b->point_count; i++) {
        Segment first = segment_at(a, i);
        Segment second = segment_at(b, i);
        order = compare_points(first.direction, second.direction);
        if (order == 0) {
            *shared += fmin(first.length, second.length);
            order = compare_numbers(first.length, second.length);
        }
    }
    return order;
}

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left;
    const Edge *b = right;
    double shared;
    int order = compare_paths(&a->path, &b->path, &shared);
    return order ? order : ORDER(a->to, b->to);
}

static void add_step(Stage *stage, Step step, Point point) {
    vec_push(stage->arena, &stage->steps, (uint8_t)step);
    vec_push(stage->arena, &stage->points, point);
}

static void add_arrow(Stage *stage, Segment last) {
    Point base = along(last, last.length - ARROW_LENGTH);
    Point side = {-last.direction.y * ARROW_HALF_WIDTH, last.direction.x * ARROW_HALF_WIDTH};
    add_step(stage, STEP_ARROW, along(last, last.length));
    add_step(stage, STEP_ARROW, (Point){base.x + side.x, base.y + side.y});
    add_step(stage, STEP_ARROW, (Point){base.x - side.x, base.y - side.y});
}

// Leaves out about the first `skip` pixels.
static void add_path(Stage *stage, const LayoutPath *path, double skip, bool has_arrow) {
    uint32_t last = path->point_count - 2;
    double arrow_room = has_arrow ? ARROW_LENGTH - 1 : 0;
    bool has_begun = false;
    double lead = 0; // what the last corner took of this segment
    Segment segment = segment_at(path, 0);
    for (uint32_t i = 0;; i++) {
        Segment next = i < last ? segment_at(path, i + 1) : segment;
        double radius = 0;
        if (i < last) {
            double before = i == 0 ? segment.length : segment.length / 2;
            double after = i + 1 == last ? fmax(next.length - arrow_room, 0) : next.length / 2;
            radius = fmin(CORNER_RADIUS, fmin(before, after));
        }
        double end = fmax(segment.length - (i < last ? radius : arrow_room), lead);
        if (!has_begun && (i == last || skip < segment.length + radius)) {
            lead = fmin(fmax(skip, lead), end);
            add_step(stage, STEP_MOVE, along(segment, lead));
            has_begun = true;
        }
        if (has_begun && (end > lead || i == last)) {
            add_step(stage, STEP_LINE, along(segment, end));
        }
        if (i == last) {
            break;
        }
        if (has_begun) {
            add_step(stage, STEP_CURVE, next.start);
            add_step(stage, STEP_LINE, along(next, radius));
        }
        skip -= segment.length;
        lead = radius;
        segment = next;
    }
    if (has_arrow) {
        add_arrow(stage, segment);
    }
}

void stage_add_steps(Stage *stage) {
    for (size_t l = 0; l < stage->links.count; l++) {
        const Link *link = &stage->links.items[l];
        Edge *edges = stage->edges.items + link->first_edge;
        if (link->edge_count > 1) {
            qsort(edges, link->edge_count, sizeof *edges, compare_edges);
        }
        for (Edge *edge = edges; edge < edges + link->edge_count; edge++) {
            double shared = 0;
            if (edge > edges) {
                compare_paths(&edge[-1].path, &edge->path, &shared);
            }
            edge->first_step = (uint32_t)stage->steps.count;
            add_path(stage, &edge->path, shared - CORNER_RADIUS,
                     edge->pen == PEN_FLOW || edge->pen == PEN_BACK);
            edge->step_count = (uint32_t)stage->steps.count - edge->first_step;
        }
    }
}
