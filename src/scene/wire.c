#include "scene/wire.h"

#include <endian.h>
#include <math.h>

#include "base/jsonw.h"
#include "base/map.h"

#define FINEST_UNIT 16

typedef enum { U8, I32, U32, F64 } ArrayType;

static const struct {
    const char *name;
    size_t size;
} array_types[] = {[U8] = {"u8", 1}, [I32] = {"i32", 4}, [U32] = {"u32", 4}, [F64] = {"f64", 8}};

typedef struct {
    const char *name;
    ArrayType type;
    void *data;
    size_t length;
} Array;

typedef struct {
    Arena *arena;
    Out header;
    JsonWriter json;
    VEC(Array) arrays;
    double unit;
    Map strings; // to their indexes
    IndexVec string_starts;
    Out string_bytes;
} Message;

static Message *message_begin(Arena *parent) {
    Arena *arena = arena_new(parent);
    Message *message = NEW(arena, Message);
    *message = (Message){
        arena, out_to_memory(arena), {&message->header}, .string_bytes = out_to_memory(arena)};
    jsonw_object(&message->json, nullptr);
    return message;
}

static void add_array(Message *message, Array array) {
    vec_push(message->arena, &message->arrays, array);
}

static void *new_array(Message *message, const char *name, ArrayType type, size_t length) {
    void *data = arena_alloc(message->arena, length, array_types[type].size);
    add_array(message, (Array){name, type, data, length});
    return data;
}

static uint32_t string_index(Message *message, const char *text) {
    if (!text) {
        return NNL_NONE;
    }
    Str bytes = str(text);
    void **slot = map_slot(message->arena, &message->strings, bytes);
    if (!*slot) {
        if (message->string_bytes.size + bytes.size > UINT32_MAX) {
            bail("the names are too long to show");
        }
        vec_push(message->arena, &message->string_starts, (uint32_t)message->string_bytes.size);
        out_bytes(&message->string_bytes, bytes);
        *slot = index_copy(message->arena, message->string_starts.count - 1);
    }
    return *(const uint32_t *)*slot;
}

static size_t padding_after(size_t size) {
    return (8 - size % 8) % 8;
}

static void write_array(Out *out, const Array *array) {
    size_t size = array->length * array_types[array->type].size;
    for (size_t i = 0; BYTE_ORDER != LITTLE_ENDIAN && array->type != U8 && i < array->length; i++) {
        if (array->type == F64) {
            ((uint64_t *)array->data)[i] = htole64(((uint64_t *)array->data)[i]);
        } else {
            ((uint32_t *)array->data)[i] = htole32(((uint32_t *)array->data)[i]);
        }
    }
    out_bytes(out, (Str){array->data, size});
    out_bytes(out, (Str){"\0\0\0\0\0\0\0", padding_after(size)});
}

static void message_end(Message *message, Out *out) {
    Out *bytes = &message->string_bytes;
    vec_push(message->arena, &message->string_starts, (uint32_t)bytes->size);
    add_array(message, (Array){"stringStart", U32, message->string_starts.items,
                               message->string_starts.count});
    add_array(message, (Array){"stringBytes", U8, bytes->data, bytes->size});

    JsonWriter *json = &message->json;
    jsonw_object(json, "arrays");
    for (size_t i = 0, offset = 0; i < message->arrays.count; i++) {
        const Array *array = &message->arrays.items[i];
        jsonw_array(json, array->name);
        jsonw_text(json, nullptr, array_types[array->type].name);
        jsonw_uint(json, nullptr, offset);
        jsonw_uint(json, nullptr, array->length);
        jsonw_array_end(json);
        offset += array->length * array_types[array->type].size;
        offset += padding_after(offset);
    }
    jsonw_object_end(json);
    jsonw_object_end(json);
    out_bytes(json->out, (Str){"       ", padding_after(sizeof(uint32_t) + json->out->size)});

    uint32_t header_size = htole32((uint32_t)json->out->size);
    out_bytes(out, (Str){(const char *)&header_size, sizeof header_size});
    out_bytes(out, out_str(json->out));
    for (size_t i = 0; i < message->arrays.count; i++) {
        write_array(out, &message->arrays.items[i]);
    }
    arena_free(message->arena);
}

// An array of `length` elements, each the value of an expression of `i`.
#define COLUMN(message, name, type, Element, length, expression)                                   \
    do {                                                                                           \
        Element *column_ = new_array(message, name, type, length);                                 \
        for (size_t i = 0; i < (length); i++) {                                                    \
            column_[i] = (Element)(expression);                                                    \
        }                                                                                          \
    } while (0)
#define BYTES(message, name, length, expression)                                                   \
    COLUMN(message, name, U8, uint8_t, length, expression)
#define INDEXES(message, name, length, expression)                                                 \
    COLUMN(message, name, U32, uint32_t, length, expression)
#define NUMBERS(message, name, length, expression)                                                 \
    COLUMN(message, name, F64, double, length, expression)

static int32_t *put_pair(const Message *message, int32_t *to, double first, double second) {
    to[0] = (int32_t)lrint(first * message->unit);
    to[1] = (int32_t)lrint(second * message->unit);
    return to + 2;
}

// ---- A scene ----

static void write_palette(JsonWriter *json, const char *key, bool dark) {
    jsonw_array(json, key);
    for (unsigned color = 0; color < COLOR_COUNT; color++) {
        jsonw_key(json, nullptr);
        out_format(json->out, "\"#%06x\"", style_color(color, dark));
    }
    jsonw_array_end(json);
}

static void write_style(JsonWriter *json) {
    jsonw_text(json, "fontFamily", FONT_FAMILY);
    jsonw_array(json, "fonts");
    for (const Font *font = style_fonts; font < style_fonts + FONT_COUNT; font++) {
        jsonw_object(json, nullptr);
        jsonw_double(json, "size", font->size);
        jsonw_bool(json, "bold", font->bold);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    jsonw_array(json, "pens");
    for (const Pen *pen = style_pens; pen < style_pens + PEN_COUNT; pen++) {
        jsonw_object(json, nullptr);
        jsonw_uint(json, "color", pen->color);
        jsonw_double(json, "width", pen->width);
        jsonw_double(json, "dash", pen->dash);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    write_palette(json, "light", false);
    write_palette(json, "dark", true);
    jsonw_uint(json, "background", COLOR_BACKGROUND);
    jsonw_uint(json, "labelColor", COLOR_MUTED);
    jsonw_uint(json, "labelFont", FONT_SMALL);
    jsonw_array(json, "categoryColors");
    for (unsigned category = 0; category < NNL_CATEGORY_COUNT; category++) {
        jsonw_uint(json, nullptr, hue_color(category, SHADE_LINE));
    }
    jsonw_array_end(json);
}

static void add_boxes(Message *message, const Scene *scene) {
    const Box *boxes = scene->boxes;
    size_t count = scene->box_count;
    int32_t *rects = new_array(message, "boxRect", I32, 4 * count);
    for (size_t i = 0; i < count; i++) {
        rects = put_pair(message, rects, boxes[i].rect.x, boxes[i].rect.y);
        rects = put_pair(message, rects, boxes[i].rect.width, boxes[i].rect.height);
    }
    BYTES(message, "boxKind", count, boxes[i].kind);
    INDEXES(message, "boxFace", count, boxes[i].face);
    INDEXES(message, "boxFrame", count, boxes[i].frame);
    INDEXES(message, "boxItem", count, boxes[i].item);
    INDEXES(message, "boxGraph", count, boxes[i].graph);
    INDEXES(message, "boxValue", count, boxes[i].value);
    INDEXES(message, "itemBox", scene->outline->item_count, scene->item_boxes[i]);
}

static void add_faces(Message *message, const Scene *scene) {
    VEC(const Mark *) all = {};
    uint32_t *firsts = new_array(message, "faceMarks", U32, scene->face_count + 1);
    for (size_t f = 0; f < scene->face_count; f++) {
        for (size_t m = 0; m < scene->faces[f].mark_count; m++) {
            vec_push(message->arena, &all, &scene->faces[f].marks[m]);
        }
        firsts[f + 1] = (uint32_t)all.count;
    }
    BYTES(message, "faceColor", scene->face_count, scene->faces[i].color);
    const Mark **marks = all.items;
    int32_t *rects = new_array(message, "markRect", I32, 4 * all.count);
    int32_t *radii = new_array(message, "markRadius", I32, 2 * all.count);
    for (size_t i = 0; i < all.count; i++) {
        rects = put_pair(message, rects, marks[i]->x, marks[i]->y);
        rects = put_pair(message, rects, marks[i]->width, marks[i]->height);
        radii = put_pair(message, radii, marks[i]->top_radius, marks[i]->bottom_radius);
    }
    BYTES(message, "markKind", all.count, marks[i]->kind);
    BYTES(message, "markFill", all.count, marks[i]->fill);
    BYTES(message, "markStroke", all.count, marks[i]->stroke);
    BYTES(message, "markFont", all.count, marks[i]->font);
    INDEXES(message, "markText", all.count, string_index(message, marks[i]->text));
    INDEXES(message, "markInput", all.count, marks[i]->input);
}

static void add_edges(Message *message, const Scene *scene) {
    const Edge *edges = scene->edges;
    size_t count = scene->edge_count;
    INDEXES(message, "edgeFrom", count, edges[i].from);
    INDEXES(message, "edgeTo", count, edges[i].to);
    INDEXES(message, "edgeLink", count, edges[i].link);
    BYTES(message, "edgePen", count, edges[i].pen);
    INDEXES(message, "edgeSteps", count + 1, i < count ? edges[i].first_step : scene->step_count);
    BYTES(message, "stepKind", scene->step_count, scene->steps[i]);
    int32_t *points = new_array(message, "stepPoint", I32, 2 * (size_t)scene->step_count);
    for (size_t i = 0; i < scene->step_count; i++) {
        points = put_pair(message, points, scene->points[i].x, scene->points[i].y);
    }
}

static void add_links(Message *message, const Scene *scene) {
    const Link *links = scene->links;
    size_t count = scene->link_count;
    INDEXES(message, "linkGraph", count, links[i].graph);
    INDEXES(message, "linkValue", count, links[i].value);
    INDEXES(message, "linkEdges", count + 1, i < count ? links[i].first_edge : scene->edge_count);
    INDEXES(message, "linkLabel", count, string_index(message, links[i].label));
    int32_t *points = new_array(message, "linkLabelAt", I32, 2 * count);
    for (size_t i = 0; i < count; i++) {
        points = put_pair(message, points, links[i].label_at.x, links[i].label_at.y);
    }
}

void wire_scene(Out *out, const Scene *scene) {
    Message *message = message_begin(out->arena);
    message->unit = FINEST_UNIT;
    while (fmax(scene->width, scene->height) * message->unit > INT32_MAX) {
        message->unit /= 2;
    }
    JsonWriter *json = &message->json;
    jsonw_double(json, "width", scene->width);
    jsonw_double(json, "height", scene->height);
    jsonw_uint(json, "graph", scene->outline->graph);
    jsonw_uint(json, "frameCount", scene->frame_count);
    jsonw_double(json, "unit", message->unit);
    write_style(json);
    add_boxes(message, scene);
    add_faces(message, scene);
    add_edges(message, scene);
    add_links(message, scene);
    message_end(message, out);
}

// ---- An outline ----

void wire_outline(Out *out, const Outline *outline, const bool *open) {
    Message *message = message_begin(out->arena);
    const Item *items = outline->items;
    size_t count = outline->item_count;
    jsonw_uint(&message->json, "graph", outline->graph);
    BYTES(message, "itemKind", count, items[i].kind);
    BYTES(message, "itemCategory", count, items[i].category);
    BYTES(message, "itemWarned", count, items[i].warned);
    BYTES(message, "itemPartial", count, items[i].parameters_partial | items[i].macs_partial << 1);
    BYTES(message, "itemOpen", count, open[i]);
    INDEXES(message, "itemLabel", count, string_index(message, items[i].label));
    INDEXES(message, "itemParent", count, items[i].parent);
    INDEXES(message, "itemEnd", count, items[i].end);
    INDEXES(message, "itemGraph", count, items[i].graph);
    INDEXES(message, "itemNode", count, items[i].node);
    INDEXES(message, "itemTensor", count, items[i].tensor);
    INDEXES(message, "nodeItem", outline->model->graphs[outline->graph].node_count,
            outline_find(outline, outline->graph, (uint32_t)i));
    INDEXES(message, "itemCount", count, items[i].count);
    NUMBERS(message, "itemParameters", count, items[i].parameters);
    NUMBERS(message, "itemMacs", count, items[i].macs);
    message_end(message, out);
}
