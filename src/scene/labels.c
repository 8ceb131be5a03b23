// The shapes on edges.
#include "scene/stage.h"
#include "scene/text.h"

void stage_write_labels(Stage *stage) {
    Out text = out_to_memory(stage->scratch);
    Map known = {0};
    for (size_t i = 0; i < stage->links.count; i++) {
        Link *link = &stage->links.items[i];
        bool is_wanted = !link->label && link->value != NNL_NONE && !stage->options->no_shapes;
        link->label = NULL;
        if (!is_wanted) {
            continue;
        }
        Shape shape = stage->outline->model->graphs[link->graph].values[link->value].shape;
        if (shape.rank < 0) {
            continue;
        }
        text.size = 0;
        text_put_shape(&text, shape);
        link->label = map_get(&known, out_str(&text));
        if (!link->label) {
            link->label = text_fit(stage->arena, out_str(&text), FONT_SMALL, MAX_LABEL_WIDTH);
            map_put(stage->scratch, &known, str(text_copy(stage->scratch, out_str(&text))),
                    link->label);
        }
    }
}

void stage_place_labels(Stage *stage) {
    for (size_t i = 0; i < stage->links.count; i++) {
        Link *link = &stage->links.items[i];
        Point start = stage->edges.items[link->first_edge].path.points[0];
        link->label_at = stage->options->horizontal ? (Point){start.x + 6, start.y - 5}
                                                    : (Point){start.x + 5, start.y + 14};
    }
}
