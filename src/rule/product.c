#include "rule/rule.h"

#define UNKNOWN_PRODUCT ((Product){SHAPE_UNKNOWN, NNL_UNKNOWN})

// All but the last two axes.
static Shape matrix_batch(Shape shape) {
    return (Shape){shape.rank > 2 ? shape.rank - 2 : 0, shape.dims};
}

Product product_matmul(Arena *arena, Shape a, Shape b, bool transpose_a, bool transpose_b) {
    if (a.rank < 1 || b.rank < 1) {
        return UNKNOWN_PRODUCT;
    }
    int64_t terms_a = shape_dim(a, a.rank > 1 && transpose_a ? -2 : -1).size;
    int64_t terms_b = shape_dim(b, b.rank > 1 && !transpose_b ? -2 : -1).size;
    if (terms_a >= 0 && terms_b >= 0 && terms_a != terms_b) {
        return UNKNOWN_PRODUCT;
    }
    Dim matrix[2];
    int count = 0;
    if (a.rank > 1) {
        matrix[count++] = shape_dim(a, transpose_a ? -1 : -2);
    }
    if (b.rank > 1) {
        matrix[count++] = shape_dim(b, transpose_b ? -2 : -1);
    }
    Shape batch = shape_broadcast(arena, matrix_batch(a), matrix_batch(b));
    Shape shape = shape_splice(arena, batch, batch.rank, batch.rank, matrix, count);
    return (Product){shape, macs_per_element(shape, terms_a >= 0 ? terms_a : terms_b)};
}

// ---- Einsum ----

typedef struct {
    Dim dims[128]; // by letter
    unsigned uses[128];
    Shape ellipsis;
} Subscripts;

static bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static bool ellipsis_at(Str term, size_t at) {
    return str_starts(str_slice(term, at, term.size), STR("..."));
}

static bool bind_term(Arena *arena, Subscripts *subscripts, Str term, Shape shape) {
    int64_t unnamed = shape.rank;
    for (size_t at = 0; at < term.size; at++) {
        unnamed -= is_letter(term.data[at]);
    }
    int axis = 0;
    for (size_t at = 0; unnamed >= 0 && at < term.size; at++) {
        if (is_letter(term.data[at])) {
            int letter = (uint8_t)term.data[at];
            Dim dim = shape.dims[axis++];
            if (subscripts->uses[letter]++ > 0 &&
                !dim_broadcast(subscripts->dims[letter], dim, &dim)) {
                return false;
            }
            subscripts->dims[letter] = dim;
        } else if (ellipsis_at(term, at)) {
            Shape covered = {(int32_t)unnamed, unnamed > 0 ? shape.dims + axis : nullptr};
            subscripts->ellipsis = shape_broadcast(arena, subscripts->ellipsis, covered);
            axis += covered.rank;
            unnamed = 0;
            at += 2;
        } else if (term.data[at] != ' ') {
            return false;
        }
    }
    return unnamed == 0 && subscripts->ellipsis.rank >= 0;
}

// Without "->", the output is the ellipsis and the letters that are used once, in order.
static Str implicit_output(const Subscripts *subscripts, char term[128]) {
    size_t size = 3;
    memset(term, '.', size);
    for (int letter = 'A'; letter <= 'z'; letter++) {
        if (subscripts->uses[letter] == 1) {
            term[size++] = (char)letter;
        }
    }
    return (Str){term, size};
}

// Clears the uses of the letters that it keeps, which leaves those that are summed over.
static Shape take_output(Arena *arena, Subscripts *subscripts, Str term) {
    Shape shape = SHAPE_SCALAR;
    for (size_t at = 0; at < term.size && shape.rank >= 0; at++) {
        int letter = (uint8_t)term.data[at];
        if (is_letter(term.data[at]) && subscripts->uses[letter] > 0) {
            shape =
                shape_splice(arena, shape, shape.rank, shape.rank, &subscripts->dims[letter], 1);
            subscripts->uses[letter] = 0;
        } else if (ellipsis_at(term, at)) {
            shape = shape_splice(arena, shape, shape.rank, shape.rank, subscripts->ellipsis.dims,
                                 subscripts->ellipsis.rank);
            subscripts->ellipsis = SHAPE_SCALAR;
            at += 2;
        } else if (letter != ' ') {
            return SHAPE_UNKNOWN;
        }
    }
    return shape;
}

Product product_einsum(Arena *arena, Str equation, const Shape *operands, size_t count) {
    Subscripts subscripts = {.ellipsis = SHAPE_SCALAR};
    Str output = str_after_last(equation, '>');
    bool is_explicit = output.size < equation.size;
    Str inputs = str_slice(equation, 0, equation.size - (is_explicit ? output.size : 0));
    if (is_explicit && !str_ends(inputs, STR("->"))) {
        return UNKNOWN_PRODUCT;
    }
    inputs = str_slice(inputs, 0, inputs.size - (is_explicit ? 2 : 0));
    for (size_t i = 0; i < count; i++) {
        Str term = STR("");
        str_split(&inputs, ',', &term);
        if (!bind_term(arena, &subscripts, term, operands[i])) {
            return UNKNOWN_PRODUCT;
        }
    }
    char room[128];
    output = is_explicit ? output : implicit_output(&subscripts, room);
    Shape shape = inputs.size == 0 ? take_output(arena, &subscripts, output) : SHAPE_UNKNOWN;
    int64_t terms = shape_count(subscripts.ellipsis);
    for (size_t letter = 0; letter < COUNT_OF(subscripts.uses); letter++) {
        terms =
            subscripts.uses[letter] ? size_multiply(terms, subscripts.dims[letter].size) : terms;
    }
    return (Product){shape, count < 2    ? 0
                            : count == 2 ? macs_per_element(shape, terms)
                                         : NNL_UNKNOWN};
}

void output_set_product(NodeDraft *node, const DType *dtype, Product product) {
    output_set(node, 0, dtype, product.shape);
    node->macs = product.macs;
}
