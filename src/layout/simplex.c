// The basis is a forest of tight constraints. A pivot moves one subtree and touches only that and
// the cycle it closes, so small repairs stay cheap in a large graph. They are made first.
#include "layout/simplex.h"

#include "layout/sort.h"

#define WORK_PER_ELEMENT 24
#define FREE_WORK 1000000
#define SIZE_STEP 8

typedef struct {
    int64_t pull;  // what the subtree gains by each unit that it rises
    uint32_t size; // of the subtree: variables and constraint ends
    uint32_t parent;
    uint32_t support; // the constraint to the parent
    uint32_t visit;
    bool is_queued;
} Variable;

typedef struct {
    uint32_t count;
    const Constraint *constraints;
    // Ends are numbered 2 * constraint for a tail and one more for a head.
    Buckets ends;
    int64_t *values;
    Variable *variables;
    uint32_t *members; // of the subtree in hand
    uint32_t *pending;
    uint32_t pending_first, pending_count;
    uint32_t visit;
    int64_t work;
} Solver;

static bool is_tail(uint32_t end) {
    return end % 2 == 0;
}

static uint32_t opposite(const Solver *solver, uint32_t end) {
    const Constraint *constraint = &solver->constraints[end / 2];
    return is_tail(end) ? constraint->head : constraint->tail;
}

static int64_t slack(const Solver *solver, uint32_t end) {
    const Constraint *constraint = &solver->constraints[end / 2];
    return solver->values[constraint->head] - solver->values[constraint->tail] - constraint->length;
}

// Moves one variable up or down until a constraint stops it, if any does.
static void slide(Solver *solver, uint32_t variable, bool up) {
    int64_t room = INT64_MAX;
    for (uint32_t i = solver->ends.start[variable]; i < solver->ends.start[variable + 1]; i++) {
        uint32_t end = solver->ends.members[i];
        if (is_tail(end) == up && slack(solver, end) < room) {
            room = slack(solver, end);
        }
    }
    if (room != INT64_MAX) {
        solver->values[variable] += up ? room : -room;
    }
}

// Packs everything low, draws it up to the sinks, and lets back what gains nothing there. This
// leaves each source next to its first use, and often no pivot to make.
static void start_values(Solver *solver) {
    uint32_t *order = solver->members;
    uint32_t *waiting = solver->pending;
    uint32_t count = 0;
    for (uint32_t v = 0; v < solver->count; v++) {
        for (uint32_t i = solver->ends.start[v]; i < solver->ends.start[v + 1]; i++) {
            uint32_t end = solver->ends.members[i];
            int32_t weight = solver->constraints[end / 2].weight;
            solver->variables[v].pull += is_tail(end) ? weight : -weight;
            waiting[v] += !is_tail(end);
        }
        if (waiting[v] == 0) {
            order[count++] = v;
        }
    }
    for (uint32_t at = 0; at < count; at++) {
        uint32_t v = order[at];
        slide(solver, v, false);
        for (uint32_t i = solver->ends.start[v]; i < solver->ends.start[v + 1]; i++) {
            uint32_t end = solver->ends.members[i];
            if (is_tail(end) && --waiting[opposite(solver, end)] == 0) {
                order[count++] = opposite(solver, end);
            }
        }
    }
    for (uint32_t at = count; at-- > 0;) {
        slide(solver, order[at], true);
    }
    for (uint32_t at = 0; at < count; at++) {
        if (solver->variables[order[at]].pull <= 0) {
            slide(solver, order[at], false);
        }
    }
}

static void grow_tree(Solver *solver, uint32_t root) {
    Variable *variables = solver->variables;
    uint32_t count = 0;
    solver->members[count++] = root;
    variables[root].parent = variables[root].support = NNL_NONE;
    variables[root].size = 1;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t v = solver->members[at];
        variables[v].size += bucket_size(solver->ends, v);
        for (uint32_t i = solver->ends.start[v]; i < solver->ends.start[v + 1]; i++) {
            uint32_t end = solver->ends.members[i];
            uint32_t next = opposite(solver, end);
            if (variables[next].size == 0 && slack(solver, end) == 0) {
                variables[next].parent = v;
                variables[next].support = end / 2;
                variables[next].size = 1;
                solver->members[count++] = next;
            }
        }
    }
    while (--count > 0) {
        const Variable *child = &variables[solver->members[count]];
        variables[child->parent].pull += child->pull;
        variables[child->parent].size += child->size;
    }
}

// The busiest variable is a root, so that the subtrees which move are the light ones.
static void grow_forest(Solver *solver) {
    uint32_t busiest = 0;
    for (uint32_t v = 1; v < solver->count; v++) {
        if (bucket_size(solver->ends, v) > bucket_size(solver->ends, busiest)) {
            busiest = v;
        }
    }
    grow_tree(solver, busiest);
    for (uint32_t v = 0; v < solver->count; v++) {
        if (solver->variables[v].size == 0) {
            grow_tree(solver, v);
        }
    }
}

static bool wants_to_move(const Solver *solver, uint32_t v) {
    const Variable *variable = &solver->variables[v];
    if (variable->pull == 0 || variable->parent == NNL_NONE) {
        return variable->pull != 0;
    }
    return (solver->constraints[variable->support].head == v) == (variable->pull > 0);
}

static void enqueue(Solver *solver, uint32_t v) {
    if (!solver->variables[v].is_queued && wants_to_move(solver, v)) {
        solver->variables[v].is_queued = true;
        uint32_t at = solver->pending_first + solver->pending_count++;
        solver->pending[at < solver->count ? at : at - solver->count] = v;
    }
}

static uint32_t collect_subtree(Solver *solver, uint32_t top) {
    uint32_t count = 0;
    solver->members[count++] = top;
    solver->visit++;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t v = solver->members[at];
        solver->variables[v].visit = solver->visit;
        for (uint32_t i = solver->ends.start[v]; i < solver->ends.start[v + 1]; i++) {
            uint32_t end = solver->ends.members[i];
            if (solver->variables[opposite(solver, end)].support == end / 2) {
                solver->members[count++] = opposite(solver, end);
            }
        }
    }
    return count;
}

// Moves a subtree the way it pulls, and returns its end of the constraint that stops it.
static uint32_t move_subtree(Solver *solver, uint32_t top) {
    bool up = solver->variables[top].pull > 0;
    uint32_t count = collect_subtree(solver, top);
    uint32_t stop = 0;
    int64_t room = INT64_MAX;
    for (uint32_t at = 0; at < count && room > 0; at++) {
        uint32_t v = solver->members[at];
        for (uint32_t i = solver->ends.start[v]; i < solver->ends.start[v + 1]; i++) {
            uint32_t end = solver->ends.members[i];
            if (is_tail(end) == up && slack(solver, end) < room &&
                solver->variables[opposite(solver, end)].visit != solver->visit) {
                room = slack(solver, end);
                stop = end;
            }
        }
    }
    for (uint32_t at = 0; at < count && room > 0; at++) {
        solver->values[solver->members[at]] += up ? room : -room;
    }
    return stop;
}

// Takes a subtree's sums from one line of ancestors and gives them to another, until they meet.
static void transfer_sums(Solver *solver, Variable moved, uint32_t from, uint32_t to) {
    Variable *variables = solver->variables;
    while (from != to) {
        bool takes =
            to == NNL_NONE || (from != NNL_NONE && variables[from].size < variables[to].size);
        uint32_t *v = takes ? &from : &to;
        variables[*v].pull += takes ? -moved.pull : moved.pull;
        variables[*v].size += takes ? -moved.size : moved.size;
        enqueue(solver, *v);
        *v = variables[*v].parent;
        solver->work--;
    }
}

static void pivot(Solver *solver, uint32_t top) {
    Variable *variables = solver->variables;
    const Variable whole = variables[top];
    uint32_t stop = move_subtree(solver, top);
    Variable below = {.support = stop / 2};
    uint32_t parent = opposite(solver, stop);
    transfer_sums(solver, whole, whole.parent, parent);
    // The subtree now hangs from its other end, so the path from there to its top turns round.
    for (uint32_t v = opposite(solver, stop ^ 1); parent != top;) {
        Variable old = variables[v];
        variables[v].parent = parent;
        variables[v].support = below.support;
        variables[v].pull = whole.pull - below.pull;
        variables[v].size = whole.size - below.size;
        enqueue(solver, v);
        below = old;
        parent = v;
        v = old.parent;
    }
    solver->work -= whole.size;
}

// Pivots subtrees up to a size, with half the work that is left. True if larger ones wait.
static bool improve(Solver *solver, uint64_t size_limit) {
    int64_t reserve = solver->work / 2;
    bool larger_wait = false;
    for (uint32_t v = 0; v < solver->count; v++) {
        enqueue(solver, v);
    }
    while (solver->pending_count > 0 && solver->work > reserve) {
        uint32_t v = solver->pending[solver->pending_first];
        solver->pending_first =
            solver->pending_first + 1 < solver->count ? solver->pending_first + 1 : 0;
        solver->pending_count--;
        solver->variables[v].is_queued = false;
        if (!wants_to_move(solver, v)) {
            continue;
        }
        if (solver->variables[v].size > size_limit) {
            larger_wait = true;
        } else {
            pivot(solver, v);
        }
    }
    return larger_wait || solver->pending_count > 0;
}

int64_t *simplex_solve(Arena *arena, uint32_t variable_count, const Constraints *constraints) {
    Arena *scratch = arena_new(arena);
    uint32_t end_count = 2 * (uint32_t)constraints->count;
    uint32_t *owners = NEW_ARRAY(scratch, uint32_t, end_count);
    for (uint32_t end = 0; end < end_count; end += 2) {
        owners[end] = constraints->items[end / 2].tail;
        owners[end + 1] = constraints->items[end / 2].head;
    }
    int64_t elements = (int64_t)variable_count + end_count;
    Solver solver = {
        .count = variable_count,
        .constraints = constraints->items,
        .ends = buckets_make(scratch, owners, sizeof *owners, end_count, variable_count),
        .values = NEW_ARRAY(arena, int64_t, variable_count),
        .variables = NEW_ARRAY(scratch, Variable, variable_count),
        .members = NEW_ARRAY(scratch, uint32_t, variable_count),
        .pending = NEW_ARRAY(scratch, uint32_t, variable_count),
        .work =
            WORK_PER_ELEMENT * elements + (elements < FREE_WORK / 200 ? 200 * elements : FREE_WORK),
    };
    start_values(&solver);
    grow_forest(&solver);
    uint64_t size_limit = SIZE_STEP * SIZE_STEP;
    while (improve(&solver, size_limit) && size_limit < UINT32_MAX) {
        size_limit *= SIZE_STEP;
    }
    int64_t least = INT64_MAX;
    for (uint32_t v = 0; v < variable_count; v++) {
        least = solver.values[v] < least ? solver.values[v] : least;
    }
    for (uint32_t v = 0; v < variable_count; v++) {
        solver.values[v] -= least;
    }
    arena_free(scratch);
    return solver.values;
}
