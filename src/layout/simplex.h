// Network simplex with a cap on its work. It finds both ranks and coordinates.
#pragma once

#include "base/arena.h"

// value[head] - value[tail] is at least `length`, and each unit of it costs `weight`.
typedef struct {
    uint32_t tail, head;
    int32_t length, weight;
} Constraint;

typedef VEC(Constraint) Constraints;

// Values from 0 up that meet all constraints, which must form no cycle. Their cost is the least
// there is, unless finding that takes more than linear time.
int64_t *simplex_solve(Arena *arena, uint32_t variable_count, const Constraints *constraints);
