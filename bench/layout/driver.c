// Runs the layout alone, for bench/layout.mjs. It reads numbers from standard input:
//     runs rank_gap box_gap edge_gap groups boxes edges
//     parent (each group), width height group (each box), from to source (each edge)
// with -1 for no group, and prints the time, the memory and the drawing as JSON.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "layout/layout.h"

static double read_number(void) {
    char word[32];
    if (scanf("%31s", word) != 1) {
        bail("the input ends early");
    }
    return strtod(word, nullptr);
}

static uint32_t read_index(void) {
    return (uint32_t)(int64_t)read_number();
}

static LayoutInput read_input(Arena *arena) {
    LayoutInput input = {.group_padding = 10, .group_header = 20};
    input.rank_gap = (float)read_number();
    input.box_gap = (float)read_number();
    input.edge_gap = (float)read_number();
    LayoutGroup *groups = NEW_ARRAY(arena, LayoutGroup, input.group_count = read_index());
    LayoutBox *boxes = NEW_ARRAY(arena, LayoutBox, input.box_count = read_index());
    LayoutEdge *edges = NEW_ARRAY(arena, LayoutEdge, input.edge_count = read_index());
    for (uint32_t i = 0; i < input.group_count; i++) {
        groups[i].parent = read_index();
    }
    for (uint32_t i = 0; i < input.box_count; i++) {
        boxes[i].width = (float)read_number();
        boxes[i].height = (float)read_number();
        boxes[i].group = read_index();
    }
    for (uint32_t i = 0; i < input.edge_count; i++) {
        edges[i].from = read_index();
        edges[i].to = read_index();
        edges[i].source = read_index();
    }
    input.groups = groups;
    input.boxes = boxes;
    input.edges = edges;
    return input;
}

static void print_drawing(const LayoutInput *input, const Layout *layout) {
    printf("\"width\":%.2f,\"height\":%.2f,\"nodes\":[", layout->width, layout->height);
    for (uint32_t i = 0; i < input->box_count; i++) {
        const Rect *box = &layout->boxes[i];
        printf("%s{\"x\":%.2f,\"y\":%.2f,\"width\":%g,\"height\":%g}", i ? "," : "", box->x, box->y,
               box->width, box->height);
    }
    printf("],\"edges\":[");
    for (uint32_t i = 0; i < input->edge_count; i++) {
        const LayoutPath *path = &layout->paths[i];
        printf("%s{\"from\":%u,\"to\":%u,\"points\":[", i ? "," : "", input->edges[i].from,
               input->edges[i].to);
        for (uint32_t at = 0; at < path->point_count; at++) {
            printf("%s[%.2f,%.2f]", at ? "," : "", path->points[at].x, path->points[at].y);
        }
        printf("]}");
    }
    printf("]");
}

// getrusage would count the memory of the parent, from before the exec.
static long peak_kilobytes(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) {
        bail("cannot read /proc/self/status");
    }
    long peak = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        peak = strncmp(line, "VmHWM:", 6) == 0 ? strtol(line + 6, nullptr, 10) : peak;
    }
    fclose(status);
    return peak;
}

static bool run(void *arena, Error *error) {
    (void)error;
    uint32_t runs = read_index();
    LayoutInput input = read_input(arena);
    double fastest = INFINITY;
    for (uint32_t i = 0; i < runs; i++) {
        Arena *result = arena_new(arena);
        clock_t start = clock();
        Layout layout = layout_run(result, &input);
        fastest = fmin(fastest, (double)(clock() - start) / CLOCKS_PER_SEC);
        if (i + 1 == runs) {
            printf("{\"seconds\":%g,\"megabytes\":%ld,", fastest, peak_kilobytes() / 1024);
            print_drawing(&input, &layout);
            printf("}\n");
        }
        arena_free(result);
    }
    return true;
}

int main(void) {
    Error error = {"out of memory"};
    Arena *arena = arena_new(nullptr);
    bool done = arena && guard_run(run, arena, &error);
    if (!done) {
        fprintf(stderr, "layout_driver: %s\n", error.message);
    }
    arena_free(arena);
    return done ? 0 : 2;
}
