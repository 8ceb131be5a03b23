#include "model/tree.h"
#include "scene_fixture.h"

static void put_items(Out *out, const Outline *outline, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; i = outline->items[i].end) {
        out_format(out, "%s%s", i > begin ? " " : "", outline->items[i].label);
        if (outline_folds(outline, i)) {
            out_char(out, '(');
            put_items(out, outline, i + 1, outline->items[i].end);
            out_char(out, ')');
        }
    }
}

static const char *sketch(Arena *arena, const Outline *outline) {
    Out out = out_to_memory(arena);
    put_items(&out, outline, 0, outline->item_count);
    return out_terminated(&out);
}

// The outline of a chain of nodes with these names.
static const char *chain(Arena *arena, const char *names) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *x = input(graph, "x");
    for (Str rest = str(names), name; str_split(&rest, ' ', &name);) {
        x = op(graph, text_copy(arena, name), x, nullptr);
    }
    return sketch(arena, outline_of(arena, builder));
}

static uint32_t count_shown(const Outline *outline, const bool *open) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < outline->item_count; i = open[i] ? i + 1 : outline->items[i].end) {
        count += !open[i];
    }
    return count;
}

TEST(scopes_come_from_slashes_and_dots) {
    assert_string_equal(chain(arena, "a/x a/y a/z b.x b.y b.z"), "a(x y z) b(x y z)");
    assert_string_equal(chain(arena, "/a/x /a/y /a/z end"), "a(x y z) end");
    assert_string_equal(chain(arena, "a/x a/y a end"), "a(x y a) end");
}

TEST(scopes_that_say_nothing_are_dropped) {
    assert_string_equal(chain(arena, "a/b/x a/b/y a/b/z end"), "a/b(x y z) end");
    assert_string_equal(chain(arena, "a/x a/y b/x"), "a/x a/y b/x");
    assert_string_equal(chain(arena, "a/x a/y a/z"), "a/x a/y a/z");
    assert_string_equal(chain(arena, "in.1 in.2 in.3 end"), "in.1 in.2 in.3 end");
    assert_string_equal(chain(arena, "tf.a p q tf.b r s tf.c"), "tf.a p q tf.b r s tf.c");
}

TEST(a_module_that_is_called_again_is_no_scope) {
    assert_string_equal(chain(arena, "n/a n/b s/a s/b s/c s/d s/e s/f n/c n/d"),
                        "n/a n/b s(a b c d e f) n/c n/d");
}

TEST(a_stray_between_members_joins_them) {
    assert_string_equal(chain(arena, "pad a/x a/y Reshape_7 a/z end"),
                        "pad a(x y Reshape_7 z) end");
    assert_string_equal(chain(arena, "a/x a/y aten/relu a/z end"), "a(x y aten/relu z) end");
}

TEST(caches_with_generated_names_join_their_layers) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *x = input(graph, "x");
    ValueDraft *batch = op(graph, "ShapeOf_1", x, nullptr);
    for (int i = 0; i < 100; i++) {
        ValueDraft *past =
            op(graph, "ReadValue_2", op(graph, "Broadcast_3", batch, nullptr), nullptr);
        x = op(graph, text_format(arena, "layers.%d/a", i), x, nullptr);
        x = op(graph, text_format(arena, "layers.%d/b", i), x, past);
        op(graph, "Assign_4", x, nullptr)->producer->partner = past->producer;
        x = op(graph, text_format(arena, "layers.%d/c", i), x, nullptr);
        x = op(graph, text_format(arena, "layers.%d/d", i), x, nullptr);
    }
    op(graph, "end", x, nullptr);
    const Outline *outline = outline_of(arena, builder);
    assert_int_equal(outline->items[item_at(arena, outline, "layers/50")].count, 7);
}

TEST(nodes_follow_the_flow_whatever_the_order_of_the_file) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *middle = new_value(graph, "");
    op(graph, "second", middle, nullptr);
    node_output(op(graph, "first", input(graph, "x"), nullptr)->producer, "z", middle);
    assert_string_equal(sketch(arena, outline_of(arena, builder)), "first second");
}

TEST(a_source_comes_just_before_its_first_user) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *noise = op(graph, "noise", nullptr, nullptr);
    op(graph, "c", op(graph, "b", op(graph, "a", input(graph, "x"), nullptr), nullptr), noise);
    assert_string_equal(sketch(arena, outline_of(arena, builder)), "a b noise c");
}

TEST(shared_and_computed_weights_count_once) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *shared = op(graph, "convert", weight(graph, 10, 10), nullptr);
    ValueDraft *x = op(graph, "s/a", input(graph, "x"), shared);
    x = op(graph, "s/c", op(graph, "s/b", x, shared), weight(graph, 1, 5));
    op(graph, "end", x, shared);
    const Outline *outline = outline_of(arena, builder);
    assert_string_equal(sketch(arena, outline), "s(convert a b c) end");
    assert_int_equal(outline->items[0].parameters, 105);
    assert_int_equal(outline->items[0].macs, 40);
    assert_int_equal(outline->items[0].count, 4);
    assert_int_equal(outline->items[item_at(arena, outline, "s/b")].parameters, 100);
    assert_int_equal(outline->items[item_at(arena, outline, "end")].parameters, 100);
}

TEST(a_warning_shows_on_what_hides_its_node) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *constant = op(graph, "convert", weight(graph, 2, 2), nullptr);
    node_warn(constant->producer, NNL_MISMATCH, "odd");
    ValueDraft *x = op(graph, "s/a", input(graph, "x"), constant);
    op(graph, "end", op(graph, "s/c", op(graph, "s/b", x, nullptr), nullptr), nullptr);
    const Outline *outline = outline_of(arena, builder);
    assert_true(outline->items[item_at(arena, outline, "s")].warned);
    assert_true(outline->items[item_at(arena, outline, "s/a")].warned);
    assert_false(outline->items[item_at(arena, outline, "s/b")].warned);
    assert_false(outline->items[item_at(arena, outline, "end")].warned);
}

TEST(a_small_model_is_flat_and_a_large_one_readable) {
    const struct {
        int layers;
        uint32_t least, most;
    } cases[] = {{20, 61, 61}, {200, 10, 100}, {30000, 10, 100}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        Builder *builder = builder_new(arena);
        add_stack(arena, builder_graph(builder, STR("")), cases[c].layers);
        const Outline *outline = outline_of(arena, builder);
        assert_in_range(count_shown(outline, outline_overview(arena, outline)), cases[c].least,
                        cases[c].most);
    }
}

TEST(paths_and_globs_pass_over_ranges) {
    Builder *builder = builder_new(arena);
    add_stack(arena, builder_graph(builder, STR("")), 400);
    const Outline *outline = outline_of(arena, builder);
    uint32_t layer = item_at(arena, outline, "layers.123");
    assert_int_equal(outline->items[outline->items[layer].parent].kind, ITEM_RANGE);
    const bool *open = scene_opening(arena, outline, &(SceneOptions){.open_glob = "layers.123"});
    assert_true(open[layer] && open[outline->items[layer].parent]);
    assert_false(open[item_at(arena, outline, "layers.124")]);
    assert_int_equal(outline_find(outline, 0, 1 + 3 * 123), layer + 1);
}

TEST(bodies_that_share_bodies_stop_multiplying) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    for (int depth = 0; depth < 40; depth++) {
        GraphDraft *body = builder_graph(builder, STR(""));
        graph_output(graph, call(graph, "b", body, call(graph, "a", body, input(graph, "x"))));
        graph = body;
    }
    op(graph, "leaf", input(graph, "x"), weight(graph, 3, 3));
    const Outline *outline = outline_of(arena, builder);
    assert_in_range(outline->item_count, 81, 500000);
    assert_int_equal(outline_find(outline, 40, 0), 40);
    assert_int_equal(outline->items[outline_find(outline, 0, 1)].parameters, 9);
}

TEST(a_tree_joins_each_group_with_its_only_member) {
    Builder *builder = builder_new(arena);
    GraphDraft *tree = builder_tree(builder, STR(""));
    const char *names[] = {"a.b.w", "a.b.v", "top", "c.d.w"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        tree_add(tree, builder_tensor(builder, str(names[i]), DTYPE(INT8), SHAPE(arena, 4)), '.');
    }
    const Outline *outline = outline_of(arena, builder);
    assert_string_equal(sketch(arena, outline), "a.b(w v) top c.d.w");
    assert_int_equal(outline->items[0].parameters, 8);
    assert_int_equal(outline->items[0].count, 2);
    assert_int_equal(outline_find(outline, 0, 1), 0);
    assert_int_equal(outline->items[outline_find(outline, 0, 3)].tensor, 3);
}

RUN_TESTS(CASE(scopes_come_from_slashes_and_dots), CASE(scopes_that_say_nothing_are_dropped),
          CASE(a_module_that_is_called_again_is_no_scope), CASE(a_stray_between_members_joins_them),
          CASE(caches_with_generated_names_join_their_layers),
          CASE(nodes_follow_the_flow_whatever_the_order_of_the_file),
          CASE(a_source_comes_just_before_its_first_user),
          CASE(shared_and_computed_weights_count_once),
          CASE(a_warning_shows_on_what_hides_its_node),
          CASE(a_small_model_is_flat_and_a_large_one_readable),
          CASE(paths_and_globs_pass_over_ranges), CASE(bodies_that_share_bodies_stop_multiplying),
          CASE(a_tree_joins_each_group_with_its_only_member))
