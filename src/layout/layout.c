// Draws each island and packs it into the group that it lies in, from the inside out.
#include "layout/drawing.h"
#include "layout/islands.h"

typedef struct {
    Arena *arena, *scratch;
    const LayoutInput *input;
    Layout result; // each part relative to its island, until the end
    Islands islands;
    Rect *island_rects; // within their pack
    Rect *packs;        // the islands of each group, which are one box to the island of that group
    uint32_t *local_box, *local_group; // numbers in their drawings
} Job;

// Between the caller's axes and a drawing's, either way.
static Rect turn(const Job *job, Rect rect) {
    return job->input->horizontal ? (Rect){rect.y, rect.x, rect.height, rect.width} : rect;
}

static void add_box(const Job *job, Drawing *drawing, Rect size, uint32_t group) {
    size = turn(job, size);
    drawing->items[drawing->box_count++] =
        (Item){.width = (float)size.width, .height = (float)size.height, .group = group};
}

static uint32_t local_group(const Job *job, uint32_t island, uint32_t group) {
    return group != NNL_NONE && job->islands.of_group[group] == island ? job->local_group[group]
                                                                       : 0;
}

// An empty group has an empty pack, so that every frame has a rank.
static bool has_pack(const Job *job, uint32_t island, uint32_t group) {
    return bucket_size(job->islands.homes, group + 1) > 0 ||
           bucket_size(job->islands.boxes, island) == 0;
}

static void add_boxes_and_groups(Job *job, uint32_t island, Drawing *drawing) {
    const uint32_t *groups = bucket_members(job->islands.groups, island);
    const uint32_t *boxes = bucket_members(job->islands.boxes, island);
    for (uint32_t i = 1; i < drawing->group_count; i++) {
        const LayoutGroup *group = &job->input->groups[groups[i - 1]];
        Rect least = turn(job, (Rect){.width = group->min_width});
        job->local_group[groups[i - 1]] = i;
        nest_add(drawing->nest, i, local_group(job, island, group->parent));
        drawing->frames[i] =
            (Frame){.min_width = (float)least.width, .min_height = (float)least.height};
    }
    for (uint32_t i = 0; i < bucket_size(job->islands.boxes, island); i++) {
        const LayoutBox *box = &job->input->boxes[boxes[i]];
        job->local_box[boxes[i]] = i;
        add_box(job, drawing, (Rect){0, 0, box->width, box->height},
                local_group(job, island, box->group));
        drawing->items[i].label_width = job->input->horizontal ? 0 : box->label_width;
    }
    for (uint32_t i = 1; i < drawing->group_count; i++) {
        if (has_pack(job, island, groups[i - 1])) {
            add_box(job, drawing, job->packs[groups[i - 1] + 1], i);
        }
    }
}

static void add_arcs(const Job *job, uint32_t island, Drawing *drawing) {
    const uint32_t *edges = bucket_members(job->islands.edges, island);
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        const LayoutEdge *edge = &job->input->edges[edges[i]];
        drawing->arcs[i] = (Arc){job->local_box[edge->from], job->local_box[edge->to]};
    }
    Arena *scratch = arena_new(drawing->arena);
    Buckets outputs =
        BUCKETS_BY(scratch, drawing->arcs, from, drawing->arc_count, drawing->box_count);
    Keyed *sorted = NEW_ARRAY(scratch, Keyed, drawing->arc_count);
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        const uint32_t *arcs = bucket_members(outputs, box);
        uint32_t count = bucket_size(outputs, box);
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = (Keyed){job->input->edges[edges[arcs[i]]].source, 0, arcs[i]};
        }
        keyed_sort(sorted, count);
        for (uint32_t i = 0; i < count; i++) {
            drawing->value_count += i == 0 || sorted[i].key != sorted[i - 1].key;
            drawing->arcs[sorted[i].index].value = drawing->value_count - 1;
        }
    }
    arena_free(scratch);
}

static Drawing read_island(Job *job, uint32_t island) {
    const LayoutInput *input = job->input;
    Arena *arena = arena_new(job->scratch);
    uint32_t group_count = bucket_size(job->islands.groups, island) + 1;
    uint32_t arc_count = bucket_size(job->islands.edges, island);
    size_t most_items =
        bucket_size(job->islands.boxes, island) + 3 * (size_t)group_count + 2 * (size_t)arc_count;
    float titled = input->group_padding + input->group_header;
    Drawing drawing = {
        .arena = arena,
        .spacing = {input->rank_gap, input->box_gap, input->edge_gap, input->label_height,
                    .left = input->horizontal ? titled : input->group_padding,
                    .top = input->horizontal ? input->group_padding : titled,
                    .padding = input->group_padding},
        .items = NEW_ARRAY(arena, Item, most_items),
        .nest = NEW_ARRAY(arena, Nest, group_count),
        .frames = NEW_ARRAY(arena, Frame, group_count),
        .arcs = NEW_ARRAY(arena, Arc, arc_count),
        .group_count = group_count,
        .arc_count = arc_count,
    };
    add_boxes_and_groups(job, island, &drawing);
    add_arcs(job, island, &drawing);
    return drawing;
}

static Rect box_rect(const Drawing *drawing, uint32_t box) {
    const Item *item = &drawing->items[box];
    return (Rect){item->x - item->width / 2.0, drawing->rank_top[item->first], item->width,
                  item->height};
}

static LayoutPath trace_arc(const Job *job, const Drawing *drawing, const Arc *arc) {
    const Hop *hop = &drawing->hops[arc->hops[0]];
    Rect from = box_rect(drawing, arc->from);
    Point points[2 + 2 * MAX_ARC_HOPS] = {{hop->from_x, from.y + from.height}};
    uint32_t count = 1;
    for (int i = 0; i < MAX_ARC_HOPS && arc->hops[i] != NNL_NONE; i++) {
        hop = &drawing->hops[arc->hops[i]];
        double x = points[count - 1].x;
        if (hop->from_x != hop->to_x) {
            points[count++] = (Point){x, hop->y};
            points[count++] = (Point){x == hop->from_x ? hop->to_x : hop->from_x, hop->y};
        }
    }
    points[count++] = (Point){hop->to_x, box_rect(drawing, arc->to).y};
    for (uint32_t i = 0; job->input->horizontal && i < count; i++) {
        points[i] = (Point){points[i].y, points[i].x};
    }
    return (LayoutPath){arena_copy(job->arena, points, count, sizeof *points), count,
                        hop->zone != ZONE_FLOW};
}

static void write_island(Job *job, uint32_t island, const Drawing *drawing) {
    uint32_t box = 0;
    for (; box < bucket_size(job->islands.boxes, island); box++) {
        job->result.boxes[bucket_members(job->islands.boxes, island)[box]] =
            turn(job, box_rect(drawing, box));
    }
    for (uint32_t i = 1; i < drawing->group_count; i++) {
        uint32_t group = bucket_members(job->islands.groups, island)[i - 1];
        const Item *walls = &drawing->items[left_wall(drawing, i)];
        const Frame *frame = &drawing->frames[i];
        job->result.groups[group] =
            turn(job, (Rect){walls[0].x, frame->top, walls[1].x - walls[0].x,
                             frame->bottom - frame->top});
        if (has_pack(job, island, group)) {
            job->packs[group + 1] = turn(job, box_rect(drawing, box++));
        }
    }
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        job->result.paths[bucket_members(job->islands.edges, island)[i]] =
            trace_arc(job, drawing, &drawing->arcs[i]);
    }
    job->island_rects[island] = turn(job, (Rect){0, 0, drawing->width, drawing->height});
}

static void draw_island(Job *job, uint32_t island) {
    if (bucket_size(job->islands.groups, island) + bucket_size(job->islands.edges, island) == 0) {
        uint32_t box = *bucket_members(job->islands.boxes, island);
        job->result.boxes[box] =
            (Rect){0, 0, job->input->boxes[box].width, job->input->boxes[box].height};
        job->island_rects[island] = job->result.boxes[box];
        return;
    }
    Drawing drawing = read_island(job, island);
    drawing_rank(&drawing);
    drawing_add_lanes(&drawing);
    drawing_order(&drawing);
    drawing_align(&drawing);
    drawing_place(&drawing);
    drawing_set_ports(&drawing);
    drawing_stack(&drawing);
    write_island(job, island, &drawing);
    arena_free(drawing.arena);
}

static void shift(Rect *rect, const Rect *origin) {
    rect->x += origin->x;
    rect->y += origin->y;
}

// From the outside in, each island learns where it lies in the whole picture.
static void assemble(Job *job) {
    const LayoutInput *input = job->input;
    const Islands *islands = &job->islands;
    for (uint32_t group = 0; group <= input->group_count; group++) {
        if (group > 0) {
            shift(&job->result.groups[group - 1], &job->island_rects[islands->of_group[group - 1]]);
            shift(&job->packs[group], &job->island_rects[islands->of_group[group - 1]]);
        }
        for (uint32_t i = islands->homes.start[group]; i < islands->homes.start[group + 1]; i++) {
            shift(&job->island_rects[islands->homes.members[i]], &job->packs[group]);
        }
    }
    for (uint32_t box = 0; box < input->box_count; box++) {
        shift(&job->result.boxes[box], &job->island_rects[islands->of_box[box]]);
    }
    for (uint32_t edge = 0; edge < input->edge_count; edge++) {
        const Rect *origin = &job->island_rects[islands->of_box[input->edges[edge].from]];
        Point *points = (Point *)job->result.paths[edge].points;
        for (uint32_t i = 0; i < job->result.paths[edge].point_count; i++) {
            points[i] = (Point){points[i].x + origin->x, points[i].y + origin->y};
        }
    }
}

Layout layout_run(Arena *arena, const LayoutInput *input) {
    Arena *scratch = arena_new(arena);
    Job job = {
        .arena = arena,
        .scratch = scratch,
        .input = input,
        .result = {.boxes = NEW_ARRAY(arena, Rect, input->box_count),
                   .groups = NEW_ARRAY(arena, Rect, input->group_count),
                   .paths = NEW_ARRAY(arena, LayoutPath, input->edge_count)},
        .islands = islands_find(scratch, input),
        .packs = NEW_ARRAY(scratch, Rect, input->group_count + 1),
        .local_box = NEW_ARRAY(scratch, uint32_t, input->box_count),
        .local_group = NEW_ARRAY(scratch, uint32_t, input->group_count),
    };
    job.island_rects = NEW_ARRAY(scratch, Rect, job.islands.count);
    for (uint32_t group = input->group_count + 1; group-- > 0;) {
        const uint32_t *members = bucket_members(job.islands.homes, group);
        uint32_t count = bucket_size(job.islands.homes, group);
        for (uint32_t i = 0; i < count; i++) {
            draw_island(&job, members[i]);
        }
        job.packs[group] = islands_pack(job.island_rects, members, count, input->rank_gap);
    }
    assemble(&job);
    job.result.width = job.packs[0].width;
    job.result.height = job.packs[0].height;
    arena_free(scratch);
    return job.result;
}
