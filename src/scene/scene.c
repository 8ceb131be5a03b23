#include <math.h>

#include "layout/sort.h"
#include "scene/stage.h"
#include "scene/text.h"

#define RANK_GAP 34
#define LABEL_ROOM 17 // under a box
#define LABEL_MARGIN 8
#define BOX_GAP 20
#define EDGE_GAP 12

// Labels lie between the ranks, and from left to right they need their width there.
static double rank_gap(const Stage *stage) {
    double gap = RANK_GAP;
    for (size_t i = 0; stage->options->horizontal && i < stage->links.count; i++) {
        double width = text_width(str(stage->links.items[i].label), FONT_SMALL);
        gap = fmax(gap, ceil(width) + RANK_GAP - style_fonts[FONT_SMALL].size);
    }
    return gap;
}

static LayoutInput layout_input(Stage *stage) {
    uint32_t frames = stage->frame_count;
    uint32_t leaves = (uint32_t)stage->boxes.count - frames;
    LayoutGroup *groups = NEW_ARRAY(stage->scratch, LayoutGroup, frames);
    LayoutBox *boxes = NEW_ARRAY(stage->scratch, LayoutBox, leaves);
    LayoutEdge *edges = NEW_ARRAY(stage->scratch, LayoutEdge, stage->edges.count);
    for (uint32_t b = 0; b < frames; b++) {
        const Box *box = &stage->boxes.items[b];
        begin_frame_card(stage, box->item, (Card){});
        groups[b] = (LayoutGroup){box->frame, (float)card_frame_width(&stage->deck)};
    }
    for (uint32_t b = 0; b < leaves; b++) {
        const Box *box = &stage->boxes.items[frames + b];
        const Face *face = &stage->deck.faces.items[box->face];
        boxes[b] = (LayoutBox){
            .width = (float)face->width, .height = (float)face->height, .group = box->frame};
    }
    for (size_t e = 0; e < stage->edges.count; e++) {
        const Edge *edge = &stage->edges.items[e];
        edges[e] = (LayoutEdge){edge->from - frames, edge->to - frames, edge->link};
    }
    for (size_t l = 0; l < stage->links.count; l++) {
        const Link *link = &stage->links.items[l];
        LayoutBox *box = &boxes[edges[link->first_edge].from];
        if (link->label) {
            box->label_width =
                fmaxf(box->label_width,
                      (float)ceil(text_width(str(link->label), FONT_SMALL)) + LABEL_MARGIN);
        }
    }
    return (LayoutInput){.boxes = boxes,
                         .groups = groups,
                         .edges = edges,
                         .box_count = leaves,
                         .group_count = frames,
                         .edge_count = (uint32_t)stage->edges.count,
                         .horizontal = stage->options->horizontal,
                         .rank_gap = (float)rank_gap(stage),
                         .label_height = stage->options->no_shapes ? 0 : LABEL_ROOM,
                         .box_gap = BOX_GAP,
                         .edge_gap = EDGE_GAP,
                         .group_padding = FRAME_PADDING,
                         .group_header = FRAME_HEADER};
}

static void place_boxes(Stage *stage, const Layout *layout) {
    bool *is_inner = NEW_ARRAY(stage->scratch, bool, stage->frame_count);
    for (uint32_t b = 0; b < stage->boxes.count; b++) {
        Box *box = &stage->boxes.items[b];
        bool is_frame = b < stage->frame_count;
        box->rect = is_frame ? layout->groups[b] : layout->boxes[b - stage->frame_count];
        box->rect.x += SCENE_MARGIN;
        box->rect.y += SCENE_MARGIN;
        if (is_frame) {
            is_inner[b] = box->frame != NNL_NONE && !is_inner[box->frame];
            box->rect.width = round(box->rect.width);
            box->rect.height = round(box->rect.height);
            begin_frame_card(stage, box->item,
                             (Card){.is_inner = is_inner[b],
                                    .width = (uint32_t)box->rect.width,
                                    .height = (uint32_t)box->rect.height});
            box->face = card_end(&stage->deck);
        }
    }
}

static void place_edges(Stage *stage, const Layout *layout) {
    for (size_t e = 0; e < stage->edges.count; e++) {
        Edge *edge = &stage->edges.items[e];
        edge->path = layout->paths[e];
        Point *points = NEW_ARRAY(stage->arena, Point, edge->path.point_count);
        for (uint32_t p = 0; p < edge->path.point_count; p++) {
            points[p] = (Point){edge->path.points[p].x + SCENE_MARGIN,
                                edge->path.points[p].y + SCENE_MARGIN};
        }
        edge->path.points = points;
        edge->pen = edge->path.is_back && edge->pen == PEN_FLOW ? PEN_BACK : edge->pen;
    }
}

static void lay_out(Stage *stage) {
    LayoutInput input = layout_input(stage);
    Arena *arena = arena_new(stage->scratch);
    Layout layout = layout_run(arena, &input);
    place_boxes(stage, &layout);
    place_edges(stage, &layout);
    stage->width = layout.width + 2 * SCENE_MARGIN;
    stage->height = layout.height + 2 * SCENE_MARGIN;
    arena_free(arena);
}

const Scene *scene_build(Arena *arena, const Outline *outline, const bool *open,
                         const SceneOptions *options) {
    Arena *scratch = arena_new(arena);
    Stage stage = {arena, scratch, outline, open, options, deck_new(arena, scratch)};
    stage.item_boxes = indexes_unset(arena, outline->item_count);
    stage_choose_hues(&stage);
    if (outline->model->graphs[outline->graph].is_tree) {
        stage_add_rows(&stage);
    } else {
        stage_add_boxes(&stage);
        stage_add_links(&stage);
        stage_write_labels(&stage);
        lay_out(&stage);
        stage_place_labels(&stage);
    }
    stage_add_steps(&stage);
    Scene *scene = NEW(arena, Scene);
    *scene = (Scene){.outline = outline,
                     .width = ceil(stage.width),
                     .height = ceil(stage.height),
                     .box_count = (uint32_t)stage.boxes.count,
                     .face_count = (uint32_t)stage.deck.faces.count,
                     .edge_count = (uint32_t)stage.edges.count,
                     .link_count = (uint32_t)stage.links.count,
                     .step_count = (uint32_t)stage.steps.count,
                     .frame_count = stage.frame_count,
                     .boxes = stage.boxes.items,
                     .faces = stage.deck.faces.items,
                     .edges = stage.edges.items,
                     .links = stage.links.items,
                     .steps = stage.steps.items,
                     .points = stage.points.items,
                     .item_boxes = stage.item_boxes};
    arena_free(scratch);
    return scene;
}

const char *scene_box_name(Arena *arena, const Scene *scene, const Box *box) {
    const Model *model = scene->outline->model;
    const Graph *graph = &model->graphs[box->graph];
    if (box->item == NNL_NONE) {
        return graph->values[box->value].name;
    }
    const Item *item = &scene->outline->items[box->item];
    if (item->tensor != NNL_NONE) {
        return model->tensors[item->tensor].name;
    }
    if (item->kind == ITEM_NODE) {
        return graph->nodes[item->node].name;
    }
    if (item->kind != ITEM_ROW) {
        return outline_path(arena, scene->outline, box->item);
    }
    const char *name = graph->nodes[item->node].name;
    return outline_is_part_of_group(scene->outline, box->item)
               ? text_format(arena, "%s%s%s", name, *name ? "/" : "", item->label)
               : name;
}
