// What a person expects of the layout of familiar shapes, and shapes that must not blow up.
#include "layout_check.h"

static double middle(const Layout *layout, uint32_t box) {
    return layout->boxes[box].x + layout->boxes[box].width / 2;
}

static bool paths_cross(const LayoutPath *a, const LayoutPath *b) {
    for (uint32_t i = 0; i + 1 < a->point_count; i++) {
        for (uint32_t j = 0; j + 1 < b->point_count; j++) {
            if (rects_meet(piece_of(a, i), piece_of(b, j))) {
                return true;
            }
        }
    }
    return false;
}

// Pairs of edges from different boxes that cross.
static uint32_t crossings(const Sketch *sketch, const Layout *layout) {
    uint32_t count = 0;
    for (size_t a = 0; a < sketch->edges.count; a++) {
        for (size_t b = 0; b < a; b++) {
            count += sketch->edges.items[a].from != sketch->edges.items[b].from &&
                     paths_cross(&layout->paths[a], &layout->paths[b]);
        }
    }
    return count;
}

static uint32_t add_chain(Sketch *sketch, uint32_t from, uint32_t length, uint32_t group) {
    for (uint32_t i = 0; i < length; i++) {
        from = add_after(sketch, from, group);
    }
    return from;
}

static uint32_t add_join(Sketch *sketch, uint32_t a, uint32_t b, uint32_t group) {
    uint32_t join = add_after(sketch, a, group);
    add_edge(sketch, b, join);
    return join;
}

TEST(nothing_to_draw) {
    Sketch sketch = {arena};
    Layout layout = checked_layout(&sketch);
    assert_true(layout.width == 0 && layout.height == 0);
}

TEST(a_residual_network_has_a_straight_main_path) {
    Sketch sketch = {arena};
    IndexVec main = {};
    uint32_t x = add_box(&sketch, NNL_NONE);
    for (uint32_t block = 0; block < 16; block++) {
        uint32_t shortcut = add_chain(&sketch, x, block % 4 == 0 ? 2 : 0, NNL_NONE);
        for (uint32_t i = 0; i < 8; i++) {
            x = add_after(&sketch, x, NNL_NONE);
            sketch.boxes.items[x].width = 80 + 17 * (float)(i % 3);
            vec_push(arena, &main, x);
        }
        x = add_join(&sketch, shortcut, x, NNL_NONE);
    }
    Layout layout = checked_layout(&sketch);
    for (size_t i = 0; i < main.count; i++) {
        assert_true(middle(&layout, main.items[i]) == middle(&layout, x));
    }
    assert_int_equal(crossings(&sketch, &layout), 0);
}

TEST(equal_branches_do_not_drift_sideways) {
    Sketch sketch = {arena};
    uint32_t x = add_box(&sketch, NNL_NONE);
    for (uint32_t block = 0; block < 30; block++) {
        uint32_t left = add_chain(&sketch, x, 2, NNL_NONE);
        x = add_join(&sketch, add_chain(&sketch, x, 2, NNL_NONE), left, NNL_NONE);
    }
    Layout layout = checked_layout(&sketch);
    assert_true(middle(&layout, 0) == middle(&layout, x));
}

static Sketch decoder(Arena *arena, uint32_t blocks, bool grouped) {
    Sketch sketch = {arena};
    uint32_t mask = add_box(&sketch, NNL_NONE);
    uint32_t angles = add_box(&sketch, NNL_NONE);
    uint32_t x = add_box(&sketch, NNL_NONE);
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t layer = grouped ? add_group(&sketch, NNL_NONE, 100) : NNL_NONE;
        uint32_t attention = grouped ? add_group(&sketch, layer, 100) : NNL_NONE;
        uint32_t y = add_after(&sketch, x, layer);
        uint32_t q = add_join(&sketch, add_after(&sketch, y, attention), angles, attention);
        uint32_t k = add_join(&sketch, add_after(&sketch, y, attention), angles, attention);
        uint32_t scores = add_join(&sketch, add_join(&sketch, q, k, attention),
                                   add_chain(&sketch, mask, 2, attention), attention);
        y = add_join(&sketch, scores, add_after(&sketch, y, attention), attention);
        x = add_join(&sketch, x, y, layer);
    }
    return sketch;
}

TEST(a_decoder_does_not_widen_with_depth) {
    for (int grouped = 0; grouped < 2; grouped++) {
        for (uint32_t blocks = 2; blocks <= 2000; blocks *= 10) {
            Sketch sketch = decoder(arena, blocks, grouped);
            Layout layout = checked_layout(&sketch);
            assert_in_range((uint64_t)layout.width, 400, 1100);
            // What a block makes of the mask lies in that block.
            for (size_t i = 0; i < sketch.edges.count; i++) {
                const LayoutEdge *edge = &sketch.edges.items[i];
                assert_true(edge->from < 2 ||
                            layout.boxes[edge->to].y - layout.boxes[edge->from].y < 1000);
            }
        }
    }
}

TEST(overlapping_skips_form_no_staircase) {
    for (uint32_t boxes_on_skip = 0; boxes_on_skip <= 12; boxes_on_skip += 6) {
        Sketch sketch = {arena};
        add_chain(&sketch, add_box(&sketch, NNL_NONE), 4000, NNL_NONE);
        for (uint32_t i = 21; i < 4000; i += 4) {
            add_edge(&sketch, add_chain(&sketch, i - 21, boxes_on_skip, NNL_NONE), i);
        }
        assert_in_range((uint64_t)checked_layout(&sketch).width, 100, 1500);
    }
}

TEST(overlapping_back_edges_form_no_staircase) {
    Sketch sketch = {arena};
    add_chain(&sketch, add_box(&sketch, NNL_NONE), 4000, NNL_NONE);
    for (uint32_t i = 21; i < 4000; i += 4) {
        add_edge(&sketch, i, i - 21);
    }
    assert_in_range((uint64_t)checked_layout(&sketch).width, 100, 1000);
}

TEST(labels_and_titles_have_room) {
    Sketch sketch = {arena};
    uint32_t group = add_group(&sketch, NNL_NONE, 130);
    uint32_t first = add_after(&sketch, add_box(&sketch, NNL_NONE), group);
    uint32_t labelled = add_after(&sketch, first, group);
    uint32_t last = add_join(&sketch, labelled, first, group);
    sketch.boxes.items[labelled].label_width = sketch.boxes.items[last].label_width = 150;
    Layout layout = checked_layout(&sketch);
    Rect frame = layout.groups[group];
    assert_true(layout.paths[0].points[1].x >= frame.x + 130);
    for (uint32_t box = labelled; box <= last; box++) {
        Rect label = {middle(&layout, box), layout.boxes[box].y + 30, 150,
                      sketch_input(&sketch).label_height};
        assert_true(rect_holds(frame, label));
        for (size_t edge = 0; edge < sketch.edges.count; edge++) {
            for (uint32_t i = 0; i + 1 < layout.paths[edge].point_count; i++) {
                assert_false(rects_meet(label, piece_of(&layout.paths[edge], i)));
            }
        }
    }
}

TEST(a_source_sits_next_to_its_first_use) {
    Sketch sketch = {arena};
    uint32_t before = add_chain(&sketch, add_box(&sketch, NNL_NONE), 20, NNL_NONE);
    uint32_t source = add_box(&sketch, NNL_NONE);
    uint32_t first_use = add_join(&sketch, before, source, NNL_NONE);
    add_join(&sketch, add_chain(&sketch, first_use, 5, NNL_NONE), source, NNL_NONE);
    Layout layout = checked_layout(&sketch);
    assert_true(layout.boxes[source].y == layout.boxes[before].y);
}

TEST(edges_of_one_value_share_a_port_and_others_do_not) {
    Sketch sketch = {arena};
    add_after(&sketch, add_box(&sketch, NNL_NONE), NNL_NONE);
    add_edge(&sketch, 0, 1);
    add_edge(&sketch, 0, 1);
    sketch.edges.items[2].source = 1;
    const LayoutPath *paths = checked_layout(&sketch).paths;
    assert_true(paths[0].points[0].x == paths[1].points[0].x);
    assert_true(paths[0].points[0].x != paths[2].points[0].x);
    for (int i = 0; i < 3; i++) {
        const LayoutPath *next = &paths[(i + 1) % 3];
        assert_true(paths[i].points[paths[i].point_count - 1].x !=
                    next->points[next->point_count - 1].x);
    }
}

TEST(a_recurrence_is_cut_where_its_result_feeds_back) {
    Sketch sketch = {arena};
    uint32_t past = add_box(&sketch, NNL_NONE);
    uint32_t input = add_box(&sketch, NNL_NONE);
    uint32_t gate = add_join(&sketch, input, add_after(&sketch, past, NNL_NONE), NNL_NONE);
    uint32_t state = add_join(&sketch, gate, past, NNL_NONE);
    uint32_t feedback = add_edge(&sketch, state, past);
    uint32_t loop = add_edge(&sketch, gate, gate);
    add_after(&sketch, gate, NNL_NONE); // a dead end, which must not decide the cut
    add_chain(&sketch, state, 2, NNL_NONE);
    Layout layout = checked_layout(&sketch);
    for (uint32_t i = 0; i < sketch.edges.count; i++) {
        assert_int_equal(layout.paths[i].is_back, i == feedback || i == loop);
    }
}

TEST(frames_with_branches_of_constants_follow_one_another) {
    Sketch sketch = {arena};
    uint32_t x = add_box(&sketch, NNL_NONE);
    for (uint32_t i = 0; i < 5; i++) {
        uint32_t group = add_group(&sketch, NNL_NONE, 0);
        x = add_join(&sketch, x, add_chain(&sketch, add_box(&sketch, group), 3, group), group);
    }
    Layout layout = checked_layout(&sketch);
    for (uint32_t i = 1; i < 5; i++) {
        assert_true(layout.groups[i].y > layout.groups[i - 1].y + layout.groups[i - 1].height);
    }
}

TEST(a_tree_has_no_crossings) {
    uint64_t seed = 1;
    Sketch sketch = {arena};
    add_box(&sketch, NNL_NONE);
    for (uint32_t i = 1; i < 300; i++) {
        add_edge(&sketch, add_box(&sketch, NNL_NONE), (uint32_t)(test_random(&seed) % i));
    }
    Layout layout = checked_layout(&sketch);
    assert_int_equal(crossings(&sketch, &layout), 0);
}

TEST(loose_boxes_fill_a_screen_in_order) {
    for (int grouped = 0; grouped < 2; grouped++) {
        Sketch sketch = {arena};
        uint32_t group = grouped ? add_group(&sketch, NNL_NONE, 0) : NNL_NONE;
        for (uint32_t i = 0; i < 500; i++) {
            add_box(&sketch, group);
        }
        add_after(&sketch, 499, NNL_NONE);
        Layout layout = checked_layout(&sketch);
        assert_true(layout.width > layout.height && layout.width < 2 * layout.height);
        for (uint32_t i = 1; i < 499; i++) {
            const Rect *box = &layout.boxes[i];
            assert_true(box->y > box[-1].y || (box->y == box[-1].y && box->x > box[-1].x));
        }
    }
}

TEST(a_long_chain) {
    Sketch sketch = {arena};
    add_chain(&sketch, add_box(&sketch, NNL_NONE), 100000, NNL_NONE);
    assert_true(checked_layout(&sketch).width == 100);
}

TEST(a_wide_fan) {
    Sketch sketch = {arena};
    uint32_t source = add_box(&sketch, NNL_NONE);
    uint32_t sink = add_box(&sketch, NNL_NONE);
    for (uint32_t i = 0; i < 10000; i++) {
        add_edge(&sketch, add_after(&sketch, source, NNL_NONE), sink);
    }
    Layout layout = checked_layout(&sketch);
    assert_true(fabs(middle(&layout, source) - layout.width / 2) < 200);
}

TEST(long_random_skips) {
    uint64_t seed = 2;
    Sketch sketch = {arena};
    add_chain(&sketch, add_box(&sketch, NNL_NONE), 20000, NNL_NONE);
    for (uint32_t i = 1; i < 20000; i++) {
        add_edge(&sketch, (uint32_t)(test_random(&seed) % i), i);
    }
    checked_layout(&sketch);
}

TEST(deep_nesting) {
    Sketch sketch = {arena};
    uint32_t group = NNL_NONE;
    uint32_t x = add_box(&sketch, group);
    for (uint32_t i = 0; i < 20000; i++) {
        group = add_group(&sketch, group, 50);
        x = add_join(&sketch, x, 0, group);
    }
    checked_layout(&sketch);
}

RUN_TESTS(CASE(nothing_to_draw), CASE(a_residual_network_has_a_straight_main_path),
          CASE(equal_branches_do_not_drift_sideways), CASE(a_decoder_does_not_widen_with_depth),
          CASE(a_source_sits_next_to_its_first_use),
          CASE(edges_of_one_value_share_a_port_and_others_do_not),
          CASE(a_recurrence_is_cut_where_its_result_feeds_back), CASE(a_tree_has_no_crossings),
          CASE(loose_boxes_fill_a_screen_in_order), CASE(overlapping_skips_form_no_staircase),
          CASE(overlapping_back_edges_form_no_staircase), CASE(labels_and_titles_have_room),
          CASE(frames_with_branches_of_constants_follow_one_another), CASE(a_long_chain),
          CASE(a_wide_fan), CASE(long_random_skips), CASE(deep_nesting))
