// The layout's invariants, on seeded random graphs.
#include "layout_check.h"

typedef struct {
    uint32_t boxes, groups, edges;
    bool cycles;
} Recipe;

static uint32_t below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)(test_random(seed) % limit);
}

static Sketch random_sketch(Arena *arena, uint64_t seed, Recipe most) {
    Sketch sketch = {arena, .horizontal = below(&seed, 2)};
    uint32_t groups = below(&seed, most.groups + 1);
    uint32_t boxes = 1 + below(&seed, most.boxes);
    uint32_t reach = 1 + below(&seed, boxes);
    for (uint32_t i = 0; i < groups; i++) {
        add_group(&sketch, below(&seed, i + 1) - 1, (float)below(&seed, 300));
    }
    bool scattered = below(&seed, 2);
    for (uint32_t i = 0; i < boxes; i++) {
        uint32_t group = scattered ? below(&seed, groups + 1) : i * (groups + 1) / boxes;
        add_sized_box(&sketch, 20 + (float)below(&seed, 600) / 4, 16 + (float)below(&seed, 300) / 4,
                      group - 1);
        sketch.boxes.items[i].label_width = (float)(i % 3 * 45);
    }
    for (uint32_t i = below(&seed, most.edges + 1); i > 0; i--) {
        uint32_t from = below(&seed, boxes);
        uint32_t to = from + 1 + below(&seed, reach);
        if (most.cycles || to < boxes) {
            vec_push(arena, &sketch.edges, (LayoutEdge){from, to % boxes, below(&seed, 4) / 3});
        }
    }
    return sketch;
}

static bool run_together(const LayoutPath *a, const LayoutPath *b) {
    for (uint32_t i = 0; i + 1 < a->point_count; i++) {
        Rect piece = piece_of(a, i);
        Rect stroke = {piece.x - 0.5, piece.y - 0.5, piece.width + 1, piece.height + 1};
        for (uint32_t j = i % 2; j + 1 < b->point_count; j += 2) {
            if (rects_meet(stroke, piece_of(b, j))) {
                return true;
            }
        }
    }
    return false;
}

// Lines that run on top of each other carry the same value, but for the limits in docs/layout.md.
static void check_values_apart(const Sketch *sketch, const Layout *layout) {
    const LayoutEdge *edges = sketch->edges.items;
    for (size_t a = 0; a < sketch->edges.count; a++) {
        for (size_t b = 0; b < a; b++) {
            if (edges[a].from != edges[b].from || edges[a].source != edges[b].source) {
                assert_false(run_together(&layout->paths[a], &layout->paths[b]));
            }
        }
    }
}

static void check_many(Arena *arena, uint32_t count, Recipe most) {
    for (uint32_t seed = 0; seed < count; seed++) {
        Arena *scratch = arena_new(arena);
        Sketch sketch = random_sketch(scratch, seed, most);
        Layout layout = checked_layout(&sketch);
        for (size_t i = 0; i < sketch.edges.count && !most.cycles; i++) {
            assert_false(layout.paths[i].is_back);
        }
        if (sketch.edges.count < 200) {
            check_values_apart(&sketch, &layout);
        }
        arena_free(scratch);
    }
}

TEST(tiny_graphs) {
    check_many(arena, 1500, (Recipe){5, 3, 8, true});
}

TEST(acyclic_graphs_have_no_back_edge) {
    check_many(arena, 100, (Recipe){60, 0, 120, false});
}

TEST(cyclic_graphs) {
    check_many(arena, 100, (Recipe){40, 0, 80, true});
}

TEST(grouped_graphs) {
    check_many(arena, 100, (Recipe){60, 16, 90, false});
    check_many(arena, 100, (Recipe){40, 12, 60, true});
}

TEST(graphs_that_use_up_the_allowance_of_work) {
    check_many(arena, 20, (Recipe){400, 30, 600, true});
    check_many(arena, 4, (Recipe){1200, 100, 2500, true});
}

TEST(the_result_is_the_same_on_every_run) {
    for (uint32_t seed = 0; seed < 20; seed++) {
        Sketch sketch = random_sketch(arena, seed, (Recipe){60, 8, 100, true});
        Layout a = checked_layout(&sketch);
        Layout b = checked_layout(&sketch);
        assert_memory_equal(a.boxes, b.boxes, sketch.boxes.count * sizeof(Rect));
        assert_memory_equal(a.groups, b.groups, sketch.groups.count * sizeof(Rect));
        for (size_t i = 0; i < sketch.edges.count; i++) {
            assert_int_equal(a.paths[i].point_count, b.paths[i].point_count);
            assert_memory_equal(a.paths[i].points, b.paths[i].points,
                                a.paths[i].point_count * sizeof(Point));
        }
    }
}

RUN_TESTS(CASE(tiny_graphs), CASE(acyclic_graphs_have_no_back_edge), CASE(cyclic_graphs),
          CASE(grouped_graphs), CASE(graphs_that_use_up_the_allowance_of_work),
          CASE(the_result_is_the_same_on_every_run))
