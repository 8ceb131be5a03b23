#include <math.h>

#include "scene/stage.h"

// Each step of heat is this many times the one before.
#define HEAT_RATIO 2

static void tint_items(Stage *stage) {
    const Outline *outline = stage->outline;
    const SceneOptions *options = stage->options;
    enum { UNSET = 0 };
    for (uint32_t i = outline->item_count; i-- > 0;) {
        const Item *item = &outline->items[i];
        uint8_t *hue = &stage->hues[i];
        if (item->node != NNL_NONE) {
            unsigned own = HUE_TINT + options->tint(options->tint_context, item->graph, item->node);
            // A change to a group of a tree need not be one to each of its tensors.
            if (own == HUE_TINT + TINT_CHANGED && outline_is_part_of_group(outline, i)) {
                own = HUE_TINT + TINT_PLAIN;
            }
            bool inside_differs = own == HUE_TINT + TINT_PLAIN && *hue != UNSET && *hue != own;
            *hue = (uint8_t)(inside_differs ? HUE_TINT + TINT_CHANGED : own);
        } else if (*hue == UNSET) {
            *hue = HUE_TINT + TINT_PLAIN;
        }
        if (item->parent != NNL_NONE) {
            uint8_t *around = &stage->hues[item->parent];
            *around = *around == UNSET || *around == *hue ? *hue : HUE_TINT + TINT_CHANGED;
        }
    }
}

static double heat_amount(const Stage *stage, uint32_t index) {
    const Item *item = &stage->outline->items[index];
    return (double)(stage->options->coloring == COLOR_BY_COST ? item->macs : item->parameters);
}

// Against the largest box in sight, so that every view uses the whole scale.
static void heat_items(Stage *stage) {
    uint32_t count = stage->outline->item_count;
    double most = 1;
    for (uint32_t i = 0; i < count; i = stage_next(stage, i)) {
        most = stage_is_open(stage, i) ? most : fmax(most, heat_amount(stage, i));
    }
    for (uint32_t i = 0; i < count; i = stage_next(stage, i)) {
        double amount = stage_is_open(stage, i) ? 0 : heat_amount(stage, i);
        double below = amount > 0 ? round(log(most / amount) / log(HEAT_RATIO)) : 0;
        stage->hues[i] = (uint8_t)(HUE_HEAT + (amount > 0 ? fmax(HEAT_STEPS - 1 - below, 1) : 0));
    }
}

void stage_choose_hues(Stage *stage) {
    const Outline *outline = stage->outline;
    stage->hues = NEW_ARRAY(stage->scratch, uint8_t, outline->item_count);
    if (stage->options->tint) {
        tint_items(stage);
    } else if (stage->options->coloring != COLOR_BY_CATEGORY) {
        heat_items(stage);
    } else {
        for (uint32_t i = 0; i < outline->item_count; i++) {
            stage->hues[i] = outline->items[i].category;
        }
    }
}
