#include "scene/picture.h"
#include "scene/text.h"

static void write_pixels(JsonWriter *json, const char *key, double pixels) {
    jsonw_key(json, key);
    text_put_pixels(json->out, pixels);
}

static void write_boxes(JsonWriter *json, const char *key, const Scene *scene, uint32_t begin,
                        uint32_t end) {
    static const char *const kinds[] = {[BOX_FRAME] = "frame",   [BOX_FOLDED] = "folded",
                                        [BOX_NODE] = "node",     [BOX_INPUT] = "input",
                                        [BOX_OUTPUT] = "output", [BOX_ROW] = "row"};
    jsonw_array(json, key);
    for (uint32_t b = begin; b < end; b++) {
        const Box *box = &scene->boxes[b];
        jsonw_object(json, nullptr);
        jsonw_text(json, "name", scene_box_name(json->out->arena, scene, box));
        jsonw_text(json, "kind", kinds[box->kind]);
        write_pixels(json, "x", box->rect.x);
        write_pixels(json, "y", box->rect.y);
        write_pixels(json, "width", box->rect.width);
        write_pixels(json, "height", box->rect.height);
        jsonw_index(json, "frame", box->frame);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

static void write_edge(JsonWriter *json, const Scene *scene, const Edge *edge) {
    static const char *const kinds[] = {
        [PEN_FLOW] = "flow", [PEN_BACK] = "back", [PEN_STATE] = "tie", [PEN_TREE] = "tree"};
    jsonw_object(json, nullptr);
    jsonw_uint(json, "from", edge->from - scene->frame_count);
    jsonw_uint(json, "to", edge->to - scene->frame_count);
    jsonw_text(json, "kind", kinds[edge->pen]);
    jsonw_array(json, "points");
    for (uint32_t p = 0; p < edge->path.point_count; p++) {
        jsonw_array(json, nullptr);
        write_pixels(json, nullptr, edge->path.points[p].x);
        write_pixels(json, nullptr, edge->path.points[p].y);
        jsonw_array_end(json);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}

void picture_geometry(Out *out, const Scene *scene) {
    JsonWriter json = {out};
    jsonw_object(&json, nullptr);
    write_pixels(&json, "width", scene->width);
    write_pixels(&json, "height", scene->height);
    write_boxes(&json, "nodes", scene, scene->frame_count, scene->box_count);
    write_boxes(&json, "frames", scene, 0, scene->frame_count);
    jsonw_array(&json, "edges");
    for (uint32_t e = 0; e < scene->edge_count; e++) {
        write_edge(&json, scene, &scene->edges[e]);
    }
    jsonw_array_end(&json);
    jsonw_object_end(&json);
    out_char(out, '\n');
}
