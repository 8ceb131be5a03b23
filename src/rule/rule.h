// Shape and cost arithmetic, once for all formats. An operator's Rule is either one of the plain
// rules here, or a few lines in its format that read the attributes and call the arithmetic.
//
// Unknown in gives unknown out, and so does any contradiction: a shape that is shown is right.
// Every function takes any numbers from a file. Negative axes count from the end.
#pragma once

#include "model/builder.h"

// Applies each node's rule, producers first. A node that takes part in a cycle is tried again
// once more of its inputs are known, so rules must bear repeating. Bodies are the rule's affair.
void infer_graph(GraphDraft *graph);

typedef VEC(NodeDraft *) NodeVec;
// Producers first, as far as cycles allow.
NodeVec graph_order(Arena *arena, const GraphDraft *graph);
// Renumbers the nodes in that order, for files whose own order says nothing.
void graph_sort(GraphDraft *graph);

// For formats that store weights and literals alike: makes a parameter of each NNL_CONSTANT tensor
// that is used as one, directly or through arithmetic on constants (parameters.c).
void graph_find_parameters(GraphDraft *graph, NodeVec order);

// ---- What rules work with ----

static inline Arena *node_arena(const NodeDraft *node) {
    return node->graph->builder->arena;
}

static inline const Attr *node_attr(const NodeDraft *node, const char *name) {
    return attr_get(&node->attributes, name);
}

static inline int64_t node_int(const NodeDraft *node, const char *name, int64_t fallback) {
    return attr_as_int(node_attr(node, name), fallback);
}

static inline bool node_flag(const NodeDraft *node, const char *name, bool fallback) {
    return attr_as_bool(node_attr(node, name), fallback);
}

// Empty if the attribute is absent, or no string.
static inline Str node_text(const NodeDraft *node, const char *name) {
    return str(attr_as_string(node_attr(node, name), ""));
}

// One number for each of `rank` axes; an absent or empty list leaves `out` as it is. False if the
// attribute is anything else.
bool node_per_axis(const NodeDraft *node, const char *name, int rank, int64_t *out);

// The position of the first input of this name; past the last input if there is none.
size_t input_index(const NodeDraft *node, const char *name);
// By position. Null, or unknown, if the operand is missing.
ValueDraft *input_value(const NodeDraft *node, size_t index);
ValueDraft *output_value(const NodeDraft *node, size_t index);
Shape input_shape(const NodeDraft *node, size_t index);
const DType *input_dtype(const NodeDraft *node, size_t index);
Shape output_shape(const NodeDraft *node, size_t index);
// The shapes of `count` inputs from `first` on, in the scratch arena.
Shape *input_shapes(const NodeDraft *node, size_t first, size_t count);
// All inputs broadcast together.
Shape inputs_broadcast(const NodeDraft *node);
// The elements of a small constant of whole numbers, or of a value whose `contents` are all known.
// Returns how many, or -1 if they are not known or more than `capacity`.
int input_ints(const NodeDraft *node, size_t index, int64_t *out, int capacity);
int value_ints(const ValueDraft *value, int64_t *out, int capacity);
// Known to be one number that is not zero.
bool value_is_true(const ValueDraft *value);

// An item of `contents` is a Dim, so that a size keeps its name on its way into another shape. A
// negative number is marked, to tell it from an unknown one.
extern const char negative_item[];

static inline Dim item_of(int64_t number) {
    return (Dim){number, number < 0 ? negative_item : nullptr};
}

static inline bool item_is_known(Dim item) {
    return item.size >= 0 || item.name == negative_item;
}

// Fills in what is unknown about an output, if there is one. What the file records stays.
void output_set(NodeDraft *node, size_t index, const DType *dtype, Shape shape);
// The same for the first output, with the first input's type.
void output_set_shape(NodeDraft *node, Shape shape);

// ---- Plain rules ----

void rule_same(NodeDraft *node);      // every output is like the first input
void rule_broadcast(NodeDraft *node); // element-wise over all inputs, as NumPy broadcasts
void rule_compare(NodeDraft *node);   // the same, giving bool
void rule_select(NodeDraft *node);    // the same for (condition, a, b), giving a's type
void rule_matmul(NodeDraft *node);    // NumPy's matmul of the first two inputs, with its cost
void rule_unknown_cost(NodeDraft *node);

// ---- Windows: convolution and pooling (window.c) ----

#define MAX_SPATIAL 8

typedef enum { PAD_EXPLICIT, PAD_SAME } Padding;

// A zero stride or dilation means 1, so a zeroed Window needs only its rank and kernel.
typedef struct {
    int rank; // spatial axes
    bool channels_last;
    bool no_batch; // the shapes have no leading batch axis
    Padding padding;
    bool round_up; // a last, partial window counts if it starts in the input or its front padding
    int64_t kernel[MAX_SPATIAL], strides[MAX_SPATIAL], dilations[MAX_SPATIAL];
    int64_t pads_begin[MAX_SPATIAL], pads_end[MAX_SPATIAL];
    int64_t output_padding[MAX_SPATIAL]; // when transposed
} Window;

Dim window_channels(const Window *window, Shape shape);
// The result of sliding over `input`, with `channels` channels.
Shape shape_window(Arena *arena, const Window *window, Shape input, Dim channels);
Shape shape_window_transposed(Arena *arena, const Window *window, Shape input, Dim channels);
Shape shape_global_pool(Arena *arena, Shape input, bool channels_last, bool keep_dims);

// ---- Cost (cost.c). Each gives NNL_UNKNOWN if a size that it needs is unknown ----

// An unknown first axis is taken as a batch of 1.
//
// Every one of `weights` is used once at each position of `shape` apart from `feature_axis`. That
// is a dense layer or a convolution by its output, a transposed convolution by its input, and a
// recurrent layer by its input sequence.
int64_t macs_per_position(Shape shape, int64_t feature_axis, int64_t weights);
// Every element of `output` is a sum of `terms` products.
int64_t macs_per_element(Shape output, int64_t terms);
// Scores and their weighted sum, for operands that end in (sequence, features).
int64_t macs_attention(Shape query, Shape key, Shape value);

// ---- Products (product.c) ----

typedef struct {
    Shape shape;
    int64_t macs;
} Product;

Product product_matmul(Arena *arena, Shape a, Shape b, bool transpose_a, bool transpose_b);
// NumPy's einsum, with "..." and an implicit output. The cost is that of two operands.
Product product_einsum(Arena *arena, Str equation, const Shape *operands, size_t count);
// Sets the first output and the cost.
void output_set_product(NodeDraft *node, const DType *dtype, Product product);

// ---- Rearranging (rearrange.c) ----

// An axis from 0 to rank - 1, or -1 if it is out of range.
int axis_index(int64_t axis, int rank);

// With every size unknown.
Shape shape_of_rank(Arena *arena, int64_t rank);
// What two descriptions of one shape say together; `a` wins where both know.
Shape shape_merge(Arena *arena, Shape a, Shape b);
// What holds of a value that has one shape or the other.
Shape shape_either(Arena *arena, Shape a, Shape b);
// Known to be equal, by size or by name.
bool dim_same(Dim a, Dim b);
// False if the two cannot be broadcast together.
[[nodiscard]] bool dim_broadcast(Dim a, Dim b, Dim *out);
Shape shape_broadcast(Arena *arena, Shape a, Shape b);
// With the axes [begin, end) replaced by `count` others.
Shape shape_splice(Arena *arena, Shape shape, int begin, int end, const Dim *dims, int count);
Shape shape_with_dim(Arena *arena, Shape shape, int64_t axis, Dim dim);
// With one more axis, which is at `axis` of the result.
Shape shape_insert(Arena *arena, Shape shape, int64_t axis, Dim dim);
// With the axes [begin, end) multiplied into one.
Shape shape_flatten(Arena *arena, Shape shape, int begin, int end);
// One -1 in `target` takes what is left. With `zero_copies`, a 0 keeps the input's size there.
Shape shape_reshape(Arena *arena, Shape input, const int64_t *target, int count, bool zero_copies);
Shape shape_transpose(Arena *arena, Shape input, const int64_t *permutation, int count);
Shape shape_concat(Arena *arena, const Shape *inputs, size_t count, int64_t axis);
Shape shape_stack(Arena *arena, const Shape *inputs, size_t count, int64_t axis);
// In these, a negative count means that the axes are unknown, and null axes means all of them
// (for squeeze, all of size 1).
Shape shape_reduce(Arena *arena, Shape input, const int64_t *axes, int count, bool keep_dims);
Shape shape_squeeze(Arena *arena, Shape input, const int64_t *axes, int count);
Shape shape_unsqueeze(Arena *arena, Shape input, const int64_t *axes, int count);
// One number for each axis. Negative padding crops.
Shape shape_pad(Arena *arena, Shape input, const int64_t *before, const int64_t *after, int count);
Shape shape_tile(Arena *arena, Shape input, const int64_t *repeats, int count);
Shape shape_gather(Arena *arena, Shape input, Shape indices, int64_t axis, int batch_dims);

// ---- Slicing (slice.c) ----

// One item of a NumPy index.
typedef struct {
    enum { INDEX_RANGE, INDEX_SINGLE, INDEX_NEW_AXIS, INDEX_ELLIPSIS, INDEX_UNKNOWN_RANGE } kind;
    bool has_begin, has_end;
    int64_t begin, end, step; // a zero step means 1
} IndexItem;

Dim dim_slice(Dim dim, IndexItem range);
Shape shape_index(Arena *arena, Shape input, const IndexItem *items, int count);

// TensorFlow's StridedSlice; bit i of each mask is about item i.
typedef struct {
    int count;
    int64_t begin[LIMIT_RANK], end[LIMIT_RANK], strides[LIMIT_RANK];
    uint64_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
} StridedSlice;

Shape shape_strided_slice(Arena *arena, Shape input, const StridedSlice *slice);
