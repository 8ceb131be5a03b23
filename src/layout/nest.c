#include "layout/nest.h"

void nest_add(Nest *nest, uint32_t group, uint32_t parent) {
    const Nest *above = &nest[parent];
    const Nest *far = &nest[above->jump];
    bool doubles = above->depth - far->depth == far->depth - nest[far->jump].depth;
    nest[group] = (Nest){parent, above->depth + 1, doubles ? far->jump : parent};
}

uint32_t nest_climb(const Nest *nest, uint32_t group, uint32_t depth) {
    while (nest[group].depth > depth) {
        group = nest[nest[group].jump].depth >= depth ? nest[group].jump : nest[group].parent;
    }
    return group;
}

uint32_t nest_common(const Nest *nest, uint32_t a, uint32_t b) {
    a = nest_climb(nest, a, nest[b].depth);
    b = nest_climb(nest, b, nest[a].depth);
    while (a != b) {
        bool apart = nest[a].jump != nest[b].jump;
        a = apart ? nest[a].jump : nest[a].parent;
        b = apart ? nest[b].jump : nest[b].parent;
    }
    return a;
}
