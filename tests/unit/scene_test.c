#include <math.h>

#include "container/json.h"
#include "scene/text.h"
#include "scene/wire.h"
#include "scene_fixture.h"

static const Scene *scene_of(Arena *arena, const Outline *outline, SceneOptions options) {
    return scene_build(arena, outline, scene_opening(arena, outline, &options), &options);
}

// "from>to" for each edge, with "~" for a dashed one.
static const char *edges_of(Arena *arena, const Scene *scene) {
    Out out = out_to_memory(arena);
    for (const Edge *edge = scene->edges; edge < scene->edges + scene->edge_count; edge++) {
        out_format(&out, "%s%s%c%s", edge > scene->edges ? " " : "",
                   scene_box_name(arena, scene, &scene->boxes[edge->from]),
                   edge->pen == PEN_STATE ? '~' : '>',
                   scene_box_name(arena, scene, &scene->boxes[edge->to]));
    }
    return out_terminated(&out);
}

static const Face *face_at(Arena *arena, const Scene *scene, const char *path) {
    return &scene
                ->faces[scene->boxes[scene->item_boxes[item_at(arena, scene->outline, path)]].face];
}

static const char *words_of(Arena *arena, const Face *face) {
    Out out = out_to_memory(arena);
    for (const Mark *mark = face->marks; mark < face->marks + face->mark_count; mark++) {
        out_text(&out, mark->text && out.size ? "|" : "");
        out_text(&out, mark->text);
    }
    return out_terminated(&out);
}

TEST(a_branch_of_constants_folds_into_its_user) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *stored = weight(graph, 1, 8);
    stored->tensor->tensor.dtype = DTYPE(INT8);
    ValueDraft *scaled =
        op(graph, "scale", op(graph, "convert", stored, nullptr), weight(graph, 1, 1));
    ValueDraft *y = op(graph, "use", input(graph, "x"), scaled);
    node_part(y->producer, "relu", NNL_ACTIVATION);
    const Outline *outline = outline_of(arena, builder);

    const Scene *folded = scene_of(arena, outline, (SceneOptions){});
    assert_string_equal(edges_of(arena, folded), "x>use");
    assert_string_equal(words_of(arena, face_at(arena, folded, "convert")), "Op|b|1×8 int8|relu");
    const Scene *shown = scene_of(arena, outline, (SceneOptions){.constants = true, .names = true});
    assert_string_equal(edges_of(arena, shown), "x>use convert>scale scale>use");
    assert_string_equal(words_of(arena, face_at(arena, shown, "use")), "Op|use|relu");
}

TEST(a_folded_scope_has_its_totals_and_one_edge_to_each_neighbour) {
    Builder *builder = builder_new(arena);
    add_stack(arena, builder_graph(builder, STR("")), 2);
    const Outline *outline = outline_of(arena, builder);
    const Scene *scene =
        scene_build(arena, outline, NEW_ARRAY(arena, bool, outline->item_count), &(SceneOptions){});
    assert_string_equal(edges_of(arena, scene), "x>layers m>mask mask>layers layers>layers.1/c");
    assert_string_equal(words_of(arena, face_at(arena, scene, "layers")),
                        "layers|nodes|6|parameters|12");
}

TEST(an_unknown_cost_is_not_shown_as_none) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    add_stack(arena, graph, 2);
    graph->nodes.items[0]->macs = graph->nodes.items[1]->macs = NNL_UNKNOWN;
    const Outline *outline = outline_of(arena, builder);
    const Scene *scene = scene_build(arena, outline, NEW_ARRAY(arena, bool, outline->item_count),
                                     &(SceneOptions){.coloring = COLOR_BY_COST});
    assert_string_equal(words_of(arena, face_at(arena, scene, "mask")), "Op|MACs|unknown");
    assert_non_null(strstr(words_of(arena, face_at(arena, scene, "layers")), "MACs|≥ 50"));
}

static GraphDraft *small_body(Builder *builder) {
    GraphDraft *body = builder_graph(builder, STR("body"));
    ValueDraft *result = op(body, "step", input(body, "in"), nullptr);
    result->name = "out";
    graph_output(body, result);
    return body;
}

TEST(edges_pass_into_a_body_only_where_the_operands_are_plainly_its_own) {
    for (int is_loop = 0; is_loop < 3; is_loop++) {
        Builder *builder = builder_new(arena);
        GraphDraft *graph = builder_graph(builder, STR(""));
        ValueDraft *x = input(graph, "x");
        ValueDraft *result = call(graph, "n", small_body(builder), x);
        x->shape = is_loop == 1 ? SHAPE(arena, 5, 1, 8) : x->shape;
        result->producer->body_runs = is_loop == 2 ? NNL_UNKNOWN : 1;
        op(graph, "end", result, nullptr);
        assert_string_equal(
            edges_of(arena, scene_of(arena, outline_of(arena, builder), (SceneOptions){})),
            is_loop ? "x>n n>end in>step step>out n~in out~n" : "x>in out>end in>step step>out");
    }
}

TEST(partners_are_tied_once_and_cycles_have_a_back_edge) {
    Builder *builder = builder_new(arena);
    GraphDraft *graph = builder_graph(builder, STR(""));
    ValueDraft *read = op(graph, "read", weight(graph, 1, 8), nullptr);
    ValueDraft *sum = op(graph, "add", read, nullptr);
    ValueDraft *write = op(graph, "write", sum, nullptr);
    node_input(sum->producer, "c", write);
    read->producer->partner = write->producer;
    write->producer->partner = read->producer;
    const Scene *scene = scene_of(arena, outline_of(arena, builder), (SceneOptions){});
    int pens[PEN_COUNT] = {};
    for (uint32_t e = 0; e < scene->edge_count; e++) {
        pens[scene->edges[e].pen]++;
    }
    assert_memory_equal(pens, ((int[PEN_COUNT]){[PEN_FLOW] = 2, [PEN_BACK] = 1, [PEN_STATE] = 1}),
                        sizeof pens);
}

TEST(a_trunk_is_painted_once_and_like_boxes_share_a_face) {
    Builder *builder = builder_new(arena);
    add_stack(arena, builder_graph(builder, STR("")), 1000);
    const Scene *scene =
        scene_of(arena, outline_of(arena, builder), (SceneOptions){.expand = true});
    double painted = 0;
    for (uint32_t s = 1; s < scene->step_count; s++) {
        painted +=
            scene->steps[s] == STEP_LINE ? fabs(scene->points[s].y - scene->points[s - 1].y) : 0;
    }
    assert_true(painted > scene->height && painted < 3 * scene->height);
    assert_true(scene->face_count <= scene->frame_count + 8);
}

static Tint tint_second_layer(void *context, uint32_t graph, uint32_t node) {
    (void)context;
    return graph == 0 && node >= 4 && node <= 6 ? TINT_ADDED : TINT_PLAIN;
}

TEST(colours_follow_amounts_and_tints) {
    Builder *builder = builder_new(arena);
    add_stack(arena, builder_graph(builder, STR("")), 2);
    const Outline *outline = outline_of(arena, builder);
    const Scene *scene = scene_of(arena, outline, (SceneOptions){.coloring = COLOR_BY_PARAMETERS});
    assert_int_equal(face_at(arena, scene, "layers/0/a")->color,
                     hue_color(HUE_HEAT + HEAT_STEPS - 1, SHADE_LINE));
    assert_int_equal(face_at(arena, scene, "layers/0/b")->color, hue_color(HUE_HEAT, SHADE_LINE));

    bool *open = NEW_ARRAY(arena, bool, outline->item_count);
    SceneOptions tinted = {.tint = tint_second_layer};
    assert_int_equal(face_at(arena, scene_build(arena, outline, open, &tinted), "layers")->color,
                     hue_color(HUE_TINT + TINT_CHANGED, SHADE_LINE));
    open[item_at(arena, outline, "layers")] = true;
    assert_int_equal(face_at(arena, scene_build(arena, outline, open, &tinted), "layers/1")->color,
                     hue_color(HUE_TINT + TINT_ADDED, SHADE_LINE));
}

static double luminance(uint32_t rgb) {
    const double weights[] = {0.0722, 0.7152, 0.2126};
    double sum = 0;
    for (int c = 0; c < 3; c++) {
        double value = (rgb >> 8 * c & 0xFF) / 255.0;
        sum += weights[c] * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    return sum;
}

static void assert_readable(unsigned ink, unsigned ground) {
    for (int dark = 0; dark < 2; dark++) {
        double a = luminance(style_color(ink, dark)) + 0.05;
        double b = luminance(style_color(ground, dark)) + 0.05;
        assert_in_range(100 * fmax(a / b, b / a), 450, 2100);
    }
}

TEST(all_text_has_the_contrast_that_wcag_asks) {
    for (unsigned hue = 0; hue < HUE_COUNT; hue++) {
        assert_readable(hue_color(hue, SHADE_INK), hue_color(hue, SHADE_FILL));
    }
    assert_readable(COLOR_MUTED, COLOR_CARD);
    assert_readable(COLOR_MUTED, COLOR_FRAME);
}

TEST(long_text_loses_its_middle) {
    assert_string_equal(text_fit(arena, STR("short"), FONT_SMALL, 100), "short");
    assert_string_equal(text_fit(arena, STR("0123456789"), FONT_SMALL, 33), "01…89");
    assert_string_equal(text_fit(arena, STR("一二三四五六"), FONT_SMALL, 50), "一二…五六");
}

// ---- Random models ----

static GraphDraft *random_graph(Arena *arena, Builder *builder, uint64_t *seed, int depth) {
    GraphDraft *graph = builder_graph(builder, STR(""));
    size_t count = test_random(seed) % (depth == 0 ? 60 : 6);
    for (uint64_t i = test_random(seed) % 3; i < 3; i++) {
        input(graph, "in");
    }
    weight(graph, 4, 4);
    for (size_t n = 0; n < count; n++) {
        uint64_t dice = test_random(seed);
        ValueDraft **values = graph->values.items;
        ValueDraft *near = values[graph->values.count - 1 - dice % 2];
        ValueDraft *far = dice / 2 % 3 ? nullptr : values[test_random(seed) % graph->values.count];
        const char *name = text_format(arena, "s%zu.t%zu/n", n / 16, dice / 8 % 9 ? n / 4 : 0);
        NodeDraft *node = op(graph, dice / 128 % 8 ? name : "", near, far)->producer;
        NodeDraft *other = graph->nodes.items[test_random(seed) % graph->nodes.count];
        if (dice / 1024 % 16 == 0) {
            node_input(other, "back", node->outputs.items[0].value);
        } else if (dice / 1024 % 16 == 1) {
            node->partner = other;
        }
        for (uint64_t b = test_random(seed) % 16; b < 2 && depth < 3; b++) {
            node_body(node, random_graph(arena, builder, seed, depth + 1));
        }
    }
    for (uint64_t i = test_random(seed) % 3; i > 0; i--) {
        graph_output(graph, graph->values.items[test_random(seed) % graph->values.count]);
    }
    return graph;
}

static bool overlap(Rect a, Rect b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static Rect label_rect(const Link *link) {
    return (Rect){link->label_at.x, link->label_at.y - 8, text_width(str(link->label), FONT_SMALL),
                  8};
}

static void check_boxes(const Scene *scene) {
    for (uint32_t i = 0; i < scene->outline->item_count; i++) {
        assert_true(scene->item_boxes[i] < scene->box_count);
    }
    for (uint32_t b = 0; b < scene->box_count; b++) {
        const Box *box = &scene->boxes[b];
        const Face *face = &scene->faces[box->face];
        assert_true((box->kind == BOX_FRAME) == (b < scene->frame_count));
        assert_true(face->width == box->rect.width && face->height == box->rect.height);
        assert_true(box->frame == NNL_NONE || overlap(box->rect, scene->boxes[box->frame].rect));
        for (const Mark *mark = face->marks; mark < face->marks + face->mark_count; mark++) {
            assert_true(mark->x >= 0 && mark->x + mark->width <= face->width + 8);
        }
    }
}

static void check_labels(const Scene *scene) {
    for (uint32_t l = 0; l < scene->link_count; l++) {
        if (!scene->links[l].label) {
            continue;
        }
        Rect rect = label_rect(&scene->links[l]);
        assert_true(rect.x >= 0 && rect.x + rect.width <= scene->width);
        for (uint32_t b = scene->frame_count; b < scene->box_count; b++) {
            assert_false(overlap(rect, scene->boxes[b].rect));
        }
        for (uint32_t other = 0; other < l; other++) {
            assert_false(scene->links[other].label &&
                         overlap(rect, label_rect(&scene->links[other])));
        }
    }
}

static void check_edges(const Scene *scene) {
    for (uint32_t e = 0; e < scene->edge_count; e++) {
        const Edge *edge = &scene->edges[e];
        const Link *link = &scene->links[edge->link];
        assert_in_range(edge->from, scene->frame_count, scene->box_count - 1);
        assert_in_range(edge->to, scene->frame_count, scene->box_count - 1);
        assert_in_range(e, link->first_edge, link->first_edge + link->edge_count - 1);
        assert_int_equal(scene->steps[edge->first_step], STEP_MOVE);
        Point end = edge->path.points[edge->path.point_count - 1];
        Point tip =
            scene->points[edge->first_step + edge->step_count - (edge->pen == PEN_STATE ? 1 : 3)];
        assert_true(hypot(tip.x - end.x, tip.y - end.y) < 0.01);
    }
}

TEST(random_models_give_sound_scenes_however_they_are_folded) {
    for (uint64_t round = 0; round < 300; round++) {
        Arena *own = arena_new(arena);
        uint64_t seed = round;
        Builder *builder = builder_new(own);
        random_graph(own, builder, &seed, 0);
        const Outline *outline = outline_of(own, builder);
        bool *open = NEW_ARRAY(own, bool, outline->item_count);
        for (uint32_t i = 0; i < outline->item_count; i++) {
            open[i] = test_random(&seed) % 4 > 0;
        }
        SceneOptions options = {
            .constants = round & 1, .horizontal = round & 2, .names = round & 4};
        const Scene *scene = scene_build(own, outline, open, &options);
        check_boxes(scene);
        check_edges(scene);
        check_labels(scene);
        arena_free(own);
    }
}

TEST(the_wire_holds_the_scene) {
    Builder *builder = builder_new(arena);
    add_stack(arena, builder_graph(builder, STR("")), 3);
    const Scene *scene = scene_of(arena, outline_of(arena, builder), (SceneOptions){});
    Out out = out_to_memory(arena);
    wire_scene(&out, scene);
    uint32_t size;
    memcpy(&size, out.data, sizeof size);
    assert_int_equal((4 + size) % 8, 0);
    Error error;
    const Attr *header = json_parse(arena, (Str){out.data + 4, size}, &error);
    const Attr *arrays = attr_get(header, "arrays");
    int64_t end = 0;
    attr_each(array, arrays) {
        int64_t width = attr_string_is(attr_at(array, 0), "u8") ? 1 : 4;
        assert_int_equal(attr_as_int(attr_at(array, 1), -1), end);
        end += (attr_as_int(attr_at(array, 2), 0) * width + 7) / 8 * 8;
    }
    assert_int_equal(out.size, 4 + size + end);
    const int32_t *rects =
        (const int32_t *)(out.data + 4 + size +
                          attr_as_int(attr_at(attr_get(arrays, "boxRect"), 1), -1));
    for (size_t b = 0; b < scene->box_count; b++) {
        assert_float_equal(rects[4 * b + 1] / attr_as_float(attr_get(header, "unit"), 0),
                           scene->boxes[b].rect.y, 0.1);
    }
}

RUN_TESTS(CASE(a_branch_of_constants_folds_into_its_user),
          CASE(a_folded_scope_has_its_totals_and_one_edge_to_each_neighbour),
          CASE(an_unknown_cost_is_not_shown_as_none),
          CASE(edges_pass_into_a_body_only_where_the_operands_are_plainly_its_own),
          CASE(partners_are_tied_once_and_cycles_have_a_back_edge),
          CASE(a_trunk_is_painted_once_and_like_boxes_share_a_face),
          CASE(colours_follow_amounts_and_tints), CASE(all_text_has_the_contrast_that_wcag_asks),
          CASE(long_text_loses_its_middle),
          CASE(random_models_give_sound_scenes_however_they_are_folded),
          CASE(the_wire_holds_the_scene))
