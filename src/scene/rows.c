// A weights-only file as an indented table: name, element type, shape and size.
#include <math.h>

#include "scene/stage.h"
#include "scene/text.h"

#define INDENT 20
#define MAX_INDENTS 40
#define ROW_GAP 4
#define COLUMN_GAP 24
#define MAX_COLUMN_WIDTH 360
#define MAX_DATA_BYTES 80
#define NAME_LEAD 24 // the padding and the sign

enum { COLUMN_NAME, COLUMN_TYPE, COLUMN_SHAPE, COLUMN_SIZE, COLUMN_COUNT };

static const TreeRow *row_of(const Stage *stage, uint32_t item) {
    return &stage->outline->detail->rows[item];
}

static double row_indent(const TreeRow *row) {
    return INDENT * fmin(row->depth, MAX_INDENTS);
}

static void put_cell(Out *out, const Model *model, const TreeRow *row, int column) {
    const Tensor *tensor = row->tensor == NNL_NONE ? nullptr : &model->tensors[row->tensor];
    if (column == COLUMN_NAME) {
        text_put(out, *row->label || !tensor ? row->label : tensor->name);
    } else if (column == COLUMN_TYPE && tensor) {
        out_text(out, tensor->dtype->name);
    } else if (column == COLUMN_TYPE && row->tensor_count > 0) {
        text_put_count(out, row->tensor_count, "tensor");
    } else if (column == COLUMN_SHAPE && tensor) {
        text_put_shape(out, tensor->shape);
    } else if (column == COLUMN_SHAPE && row->elements > 0) {
        out_rounded(out, row->elements);
        out_text(out, row->elements == 1 ? " value" : " values");
    } else if (column == COLUMN_SIZE && row->bytes > 0) {
        out_byte_size(out, row->bytes);
    }
}

// Where each column ends, from the left of an unindented row.
static void measure_columns(const Stage *stage, double ends[COLUMN_COUNT]) {
    Out text = out_to_memory(stage->scratch);
    double widths[COLUMN_COUNT] = {};
    for (uint32_t i = 0; i < stage->outline->item_count; i = stage_next(stage, i)) {
        const TreeRow *row = row_of(stage, i);
        for (int c = 0; c < COLUMN_COUNT; c++) {
            text.size = 0;
            put_cell(&text, stage->outline->model, row, c);
            double width = text_width(out_str(&text), c == COLUMN_NAME ? FONT_TITLE : FONT_TEXT);
            width = fmin(width, MAX_COLUMN_WIDTH);
            widths[c] =
                fmax(widths[c], width + (c == COLUMN_NAME ? row_indent(row) + NAME_LEAD : 0));
        }
        widths[COLUMN_SHAPE] = fmax(widths[COLUMN_SHAPE], row->data ? MAX_COLUMN_WIDTH / 2 : 0);
    }
    for (int c = 0; c < COLUMN_COUNT; c++) {
        ends[c] = (c > 0 ? ends[c - 1] : 0) + ceil(widths[c]) + COLUMN_GAP;
    }
}

static uint32_t row_face(Stage *stage, uint32_t item, const double ends[COLUMN_COUNT]) {
    const TreeRow *row = row_of(stage, item);
    bool folds = outline_folds(stage->outline, item);
    bool is_open = stage_is_open(stage, item);
    Card card = {.style = CARD_ROW,
                 .hue = stage->hues[item],
                 .sign = is_open ? SIGN_MINUS
                         : folds ? SIGN_PLUS
                                 : SIGN_NONE,
                 .warned = stage->outline->items[item].warned,
                 .width = (uint32_t)(ends[COLUMN_SIZE] - row_indent(row))};
    for (int c = 0; c < ROW_COLUMNS; c++) {
        card.column_ends[c] = (uint32_t)(ends[c] - row_indent(row));
    }
    card_begin(&stage->deck, card);
    const LineStyle styles[] = {folds ? LINE_TITLE : LINE_PAIR, LINE_FAINT, LINE_PAIR, LINE_FAINT};
    for (int c = 0; c < (row->data ? 1 : COLUMN_COUNT); c++) {
        put_cell(card_line(&stage->deck, styles[c], 0, NNL_NONE), stage->outline->model, row, c);
    }
    if (row->data) {
        Out data = out_to_memory(stage->scratch);
        attr_print(&data, row->data, MAX_DATA_BYTES);
        text_put(card_line(&stage->deck, LINE_FAINT, 0, NNL_NONE), out_terminated(&data));
    }
    return card_end(&stage->deck);
}

static void link_members(Stage *stage, uint32_t from) {
    const Item *items = stage->outline->items;
    const Box *box = &stage->boxes.items[from];
    Link link = {box->graph, NNL_NONE, (uint32_t)stage->edges.count};
    for (uint32_t i = box->item + 1; i < items[box->item].end; i = items[i].end) {
        Rect to = stage->boxes.items[stage->item_boxes[i]].rect;
        double x = box->rect.x + INDENT / 2.0;
        double y = to.y + to.height / 2;
        const Point points[] = {{x, box->rect.y + box->rect.height}, {x, y}, {to.x, y}};
        LayoutPath path = {arena_copy(stage->arena, points, COUNT_OF(points), sizeof(Point)),
                           COUNT_OF(points)};
        vec_push(stage->arena, &stage->edges,
                 (Edge){from, stage->item_boxes[i], (uint32_t)stage->links.count, .pen = PEN_TREE,
                        .path = path});
        link.edge_count++;
    }
    vec_push(stage->arena, &stage->links, link);
}

void stage_add_rows(Stage *stage) {
    const Outline *outline = stage->outline;
    double ends[COLUMN_COUNT];
    measure_columns(stage, ends);
    double y = SCENE_MARGIN;
    for (uint32_t i = 0; i < outline->item_count; i = stage_next(stage, i)) {
        for (uint32_t inside = i; inside < stage_next(stage, i); inside++) {
            stage->item_boxes[inside] = (uint32_t)stage->boxes.count;
        }
        double indent = row_indent(row_of(stage, i));
        Rect rect = {SCENE_MARGIN + indent, y, ends[COLUMN_SIZE] - indent, ROW_HEIGHT};
        vec_push(
            stage->arena, &stage->boxes,
            (Box){rect, row_face(stage, i, ends), NNL_NONE, i, outline->graph, NNL_NONE, BOX_ROW});
        y += ROW_HEIGHT + ROW_GAP;
    }
    for (uint32_t b = 0; b < stage->boxes.count; b++) {
        uint32_t item = stage->boxes.items[b].item;
        if (stage_is_open(stage, item) && row_of(stage, item)->depth < MAX_INDENTS) {
            link_members(stage, b);
        }
    }
    stage->width = ends[COLUMN_SIZE] + 2 * SCENE_MARGIN;
    stage->height = y - ROW_GAP + SCENE_MARGIN;
}
