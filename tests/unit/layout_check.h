// Builds graphs for the layout tests, and holds a layout to all that layout.h promises.
#pragma once

#include <math.h>

#include "layout/layout.h"
#include "test.h"

#define SLACK 1e-3

typedef struct {
    Arena *arena;
    VEC(LayoutBox) boxes;
    VEC(LayoutGroup) groups;
    VEC(LayoutEdge) edges;
    bool horizontal;
} Sketch;

static inline uint32_t add_sized_box(Sketch *sketch, float width, float height, uint32_t group) {
    vec_push(sketch->arena, &sketch->boxes, (LayoutBox){width, height, group});
    return (uint32_t)sketch->boxes.count - 1;
}

static inline uint32_t add_box(Sketch *sketch, uint32_t group) {
    return add_sized_box(sketch, 100, 30, group);
}

static inline uint32_t add_group(Sketch *sketch, uint32_t parent, float min_width) {
    vec_push(sketch->arena, &sketch->groups, (LayoutGroup){parent, min_width});
    return (uint32_t)sketch->groups.count - 1;
}

static inline uint32_t add_edge(Sketch *sketch, uint32_t from, uint32_t to) {
    vec_push(sketch->arena, &sketch->edges, (LayoutEdge){from, to});
    return (uint32_t)sketch->edges.count - 1;
}

static inline uint32_t add_after(Sketch *sketch, uint32_t from, uint32_t group) {
    uint32_t box = add_box(sketch, group);
    add_edge(sketch, from, box);
    return box;
}

static inline LayoutInput sketch_input(const Sketch *sketch) {
    return (LayoutInput){
        .boxes = sketch->boxes.items,
        .groups = sketch->groups.items,
        .edges = sketch->edges.items,
        .box_count = (uint32_t)sketch->boxes.count,
        .group_count = (uint32_t)sketch->groups.count,
        .edge_count = (uint32_t)sketch->edges.count,
        .horizontal = sketch->horizontal,
        .rank_gap = 36,
        .box_gap = 24,
        .edge_gap = 12,
        .group_padding = 10,
        .group_header = 20,
        .label_height = 17,
    };
}

static inline bool rects_meet(Rect a, Rect b) {
    return a.x + SLACK < b.x + b.width && b.x + SLACK < a.x + a.width &&
           a.y + SLACK < b.y + b.height && b.y + SLACK < a.y + a.height;
}

static inline bool rect_holds(Rect outer, Rect inner) {
    return outer.x <= inner.x + SLACK && inner.x + inner.width <= outer.x + outer.width + SLACK &&
           outer.y <= inner.y + SLACK && inner.y + inner.height <= outer.y + outer.height + SLACK;
}

static inline Rect piece_of(const LayoutPath *path, uint32_t index) {
    Point a = path->points[index];
    Point b = path->points[index + 1];
    return (Rect){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}

static inline Rect room_in(const LayoutInput *input, const Layout *layout, uint32_t group) {
    if (group == NNL_NONE) {
        return (Rect){0, 0, layout->width, layout->height};
    }
    Rect frame = layout->groups[group];
    double padding = input->group_padding;
    return (Rect){frame.x + padding, frame.y + padding + input->group_header,
                  frame.width - 2 * padding, frame.height - 2 * padding - input->group_header};
}

static inline void check_path(const LayoutInput *input, const Layout *layout, uint32_t edge) {
    const LayoutPath *path = &layout->paths[edge];
    Rect from = layout->boxes[input->edges[edge].from];
    Rect to = layout->boxes[input->edges[edge].to];
    assert_true(path->point_count >= 2);
    Point first = path->points[0];
    Point last = path->points[path->point_count - 1];
    bool across = input->horizontal;
    Rect outlet = across ? (Rect){from.x + from.width, from.y, 0, from.height}
                         : (Rect){from.x, from.y + from.height, from.width, 0};
    Rect inlet = across ? (Rect){to.x, to.y, 0, to.height} : (Rect){to.x, to.y, to.width, 0};
    assert_true(rect_holds(outlet, (Rect){first.x, first.y}));
    assert_true(rect_holds(inlet, (Rect){last.x, last.y}));
    double advance = across ? last.x - first.x : last.y - first.y;
    assert_true(path->is_back || advance >= input->rank_gap - SLACK);
    for (uint32_t i = 0; i + 1 < path->point_count; i++) {
        Rect piece = piece_of(path, i);
        bool along = (i % 2 == 0) != across;
        assert_true(along ? piece.width == 0 && piece.height > 0
                          : piece.height == 0 && piece.width > 0);
        assert_true(rect_holds(room_in(input, layout, NNL_NONE), piece));
    }
}

// The checks that take linear time.
static inline void check_parts(const LayoutInput *input, const Layout *layout) {
    for (uint32_t i = 0; i < input->box_count; i++) {
        assert_true(layout->boxes[i].width == input->boxes[i].width);
        assert_true(layout->boxes[i].height == input->boxes[i].height);
        assert_true(rect_holds(room_in(input, layout, input->boxes[i].group), layout->boxes[i]));
    }
    for (uint32_t i = 0; i < input->group_count; i++) {
        assert_true(layout->groups[i].width >= input->groups[i].min_width - SLACK);
        assert_true(rect_holds(room_in(input, layout, input->groups[i].parent), layout->groups[i]));
    }
    for (uint32_t i = 0; i < input->edge_count; i++) {
        check_path(input, layout, i);
    }
}

// Everything lies within its frame, so only siblings need comparing.
static inline void check_pairs(const LayoutInput *input, const Layout *layout) {
    uint32_t boxes = input->box_count;
    for (uint32_t a = 0; a < boxes + input->group_count; a++) {
        uint32_t group = a < boxes ? input->boxes[a].group : input->groups[a - boxes].parent;
        Rect rect = a < boxes ? layout->boxes[a] : layout->groups[a - boxes];
        for (uint32_t b = 0; b < a; b++) {
            if (group == (b < boxes ? input->boxes[b].group : input->groups[b - boxes].parent)) {
                assert_false(
                    rects_meet(rect, b < boxes ? layout->boxes[b] : layout->groups[b - boxes]));
            }
        }
    }
    for (uint32_t edge = 0; edge < input->edge_count; edge++) {
        for (uint32_t i = 0; i + 1 < layout->paths[edge].point_count; i++) {
            Rect piece = piece_of(&layout->paths[edge], i);
            for (uint32_t box = 0; box < boxes; box++) {
                assert_false(rects_meet(piece, layout->boxes[box]));
            }
        }
    }
}

static inline Layout checked_layout(const Sketch *sketch) {
    LayoutInput input = sketch_input(sketch);
    Layout layout = layout_run(sketch->arena, &input);
    check_parts(&input, &layout);
    if (input.box_count + input.group_count <= 2000) {
        check_pairs(&input, &layout);
    }
    return layout;
}
