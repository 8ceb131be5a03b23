// Which items of an outline are open.
#include <fnmatch.h>

#include "scene/options.h"
#include "scene/outline_detail.h"

#define OVERVIEW_MOST 100 // boxes
#define OVERVIEW_LEAST 10 // with fewer, another level opens
#define TREE_OVERVIEW_MOST 200

typedef struct {
    const Outline *outline;
    bool *open;
    uint32_t shown; // boxes or rows
} Overview;

static uint32_t count_members(const Outline *outline, uint32_t begin, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i = outline->items[i].end) {
        count += !outline_is_constant(outline, i);
    }
    return count;
}

static bool opens_by_itself(const Outline *outline, uint32_t index) {
    return outline_folds(outline, index) && !outline_is_layer(&outline->items[index]);
}

// Opens all folded items in sight that hold more than `least` nodes, if the result has at most
// `most` boxes. Neighbours open together or not at all.
static bool open_level(Overview *overview, uint32_t least, uint32_t most) {
    const Outline *outline = overview->outline;
    uint32_t shown = overview->shown;
    for (int commits = 0; commits < 2; commits++) {
        for (uint32_t i = 0; i < outline->item_count;) {
            const Item *item = &outline->items[i];
            if (overview->open[i]) {
                i++;
                continue;
            }
            if (opens_by_itself(outline, i) && (least == 0 || item->count > least)) {
                shown += commits ? 0 : count_members(outline, i + 1, item->end);
                overview->open[i] = commits;
            }
            i = item->end;
        }
        if (shown == overview->shown || shown > most) {
            return false;
        }
    }
    overview->shown = shown;
    return true;
}

static void open_graph(Overview *overview) {
    const Outline *outline = overview->outline;
    uint32_t nodes = 0;
    uint32_t boxes = 0;
    for (uint32_t i = 0; i < outline->item_count;) {
        const Item *item = &outline->items[i];
        nodes += item->parent == NNL_NONE ? item->count + 1 : 0;
        boxes += item->kind == ITEM_NODE && !outline_is_constant(outline, i);
        i = opens_by_itself(outline, i) ? i + 1 : item->end;
    }
    if (boxes <= FLAT_LIMIT) {
        while (open_level(overview, 0, UINT32_MAX)) {
        }
        return;
    }
    // What holds much of the model opens first: the wrappers around a stack of layers.
    while (open_level(overview, nodes / 4, OVERVIEW_MOST) ||
           (overview->shown < OVERVIEW_LEAST && open_level(overview, 0, OVERVIEW_MOST))) {
    }
}

bool *outline_overview(Arena *arena, const Outline *outline) {
    Overview overview = {outline, NEW_ARRAY(arena, bool, outline->item_count)};
    if (!outline->detail->rows) {
        overview.shown = count_members(outline, 0, outline->item_count);
        open_graph(&overview);
        return overview.open;
    }
    uint32_t at_depth[TREE_OVERVIEW_MOST + 1] = {};
    const TreeRow *rows = outline->detail->rows;
    for (uint32_t i = 0; i < outline->item_count; i++) {
        at_depth[rows[i].depth < TREE_OVERVIEW_MOST ? rows[i].depth : TREE_OVERVIEW_MOST]++;
    }
    uint32_t deepest = 0;
    for (uint32_t shown = at_depth[0];
         deepest < TREE_OVERVIEW_MOST &&
         (shown + at_depth[deepest + 1] <= TREE_OVERVIEW_MOST || shown < OVERVIEW_LEAST);) {
        shown += at_depth[++deepest];
    }
    for (uint32_t i = 0; i < outline->item_count; i++) {
        overview.open[i] = rows[i].depth < deepest && outline_folds(outline, i);
    }
    return overview.open;
}

// A path's separators need not be those of the names, so dots and slashes match each other.
static void put_with_slashes(Out *out, const char *text) {
    for (; *text && out->size < LIMIT_PATH; text++) {
        out_char(out, *text == '.' ? '/' : *text);
    }
}

static void open_matches(Arena *arena, const Outline *outline, const char *glob, bool *open) {
    Arena *scratch = arena_new(arena);
    Out pattern = out_to_memory(scratch);
    Out path = out_to_memory(scratch);
    put_with_slashes(&pattern, glob);
    size_t *inner_start = NEW_ARRAY(scratch, size_t, outline->item_count);
    bool *wanted = NEW_ARRAY(scratch, bool, outline->item_count);
    for (uint32_t i = 0; i < outline->item_count; i++) {
        const Item *item = &outline->items[i];
        if (outline_folds(outline, i)) {
            size_t start = path.size = item->parent == NNL_NONE ? 0 : inner_start[item->parent];
            put_with_slashes(&path, item->label);
            wanted[i] = fnmatch(out_terminated(&pattern), out_terminated(&path), 0) == 0;
            put_with_slashes(&path, "/");
            inner_start[i] = item->kind == ITEM_RANGE ? start : path.size;
        }
    }
    for (uint32_t i = outline->item_count; i-- > 0;) {
        open[i] |= wanted[i];
        if (wanted[i] && outline->items[i].parent != NNL_NONE) {
            wanted[outline->items[i].parent] = true;
        }
    }
    arena_free(scratch);
}

bool scene_glob_matches(Arena *arena, const Outline *outline, const char *glob) {
    bool *open = NEW_ARRAY(arena, bool, outline->item_count);
    open_matches(arena, outline, glob, open);
    return memchr(open, true, outline->item_count);
}

bool *scene_opening(Arena *arena, const Outline *outline, const SceneOptions *options) {
    if (options->expand) {
        bool *open = NEW_ARRAY(arena, bool, outline->item_count);
        for (uint32_t i = 0; i < outline->item_count; i++) {
            open[i] = outline_folds(outline, i);
        }
        return open;
    }
    bool *open = outline_overview(arena, outline);
    if (options->open_glob) {
        open_matches(arena, outline, options->open_glob, open);
    }
    return open;
}
