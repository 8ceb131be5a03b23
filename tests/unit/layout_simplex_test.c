// The solver against a search of every assignment.
#include "layout/simplex.h"
#include "test.h"

#define VARIABLES 6
#define VALUES 6 // enough for a chain of them all

// INT64_MAX if a constraint is broken.
static int64_t cost_of(const Constraints *constraints, const int64_t *values) {
    int64_t cost = 0;
    for (size_t i = 0; i < constraints->count; i++) {
        const Constraint *constraint = &constraints->items[i];
        int64_t length = values[constraint->head] - values[constraint->tail];
        if (length < constraint->length) {
            return INT64_MAX;
        }
        cost += length * constraint->weight;
    }
    return cost;
}

static int64_t least_cost(const Constraints *constraints) {
    int64_t values[VARIABLES] = {};
    int64_t least = INT64_MAX;
    for (int digit = 0; digit < VARIABLES;) {
        int64_t cost = cost_of(constraints, values);
        least = cost < least ? cost : least;
        for (digit = 0; digit < VARIABLES && ++values[digit] == VALUES; digit++) {
            values[digit] = 0;
        }
    }
    return least;
}

TEST(small_problems_are_solved_exactly) {
    uint64_t seed = 0;
    for (int round = 0; round < 400; round++) {
        Constraints constraints = {};
        for (uint32_t head = 1; head < VARIABLES; head++) {
            for (uint32_t tail = 0; tail < head; tail++) {
                uint64_t bits = test_random(&seed);
                if (bits % 2 == 0) {
                    vec_push(
                        arena, &constraints,
                        (Constraint){tail, head, (bits >> 8) % 4 > 0, (int32_t)((bits >> 16) % 9)});
                }
            }
        }
        const int64_t *values = simplex_solve(arena, VARIABLES, &constraints);
        assert_int_equal(cost_of(&constraints, values), least_cost(&constraints));
    }
}

RUN_TESTS(CASE(small_problems_are_solved_exactly))
