// Functions that rearrange or multiply whole arrays.
#include "format/keras/rules.h"

// A single number: `fallback` if it is not given, and one that no axis has if it is not known.
static int64_t function_int(const NodeDraft *node, const char *names, size_t position,
                            int64_t fallback) {
    int64_t numbers[LIMIT_RANK];
    int count = function_ints(node, names, position, numbers);
    return count == NOT_GIVEN ? fallback : count == 1 ? numbers[0] : INT64_MIN;
}

// A shape in which some sizes may be tensors.
static Shape partial_shape(const NodeDraft *node, const char *name) {
    const Attr *list = setting(node, name);
    if (!attr_is(list, NNL_LIST) || list->count > LIMIT_RANK) {
        return SHAPE_UNKNOWN;
    }
    int64_t sizes[LIMIT_RANK];
    for (uint32_t i = 0; i < list->count; i++) {
        sizes[i] = attr_as_int(&list->items[i], NNL_UNKNOWN);
    }
    return shape_of_sizes(node_arena(node), sizes, list->count);
}

static void rule_reshape(NodeDraft *node) {
    int64_t target[LIMIT_RANK];
    int count = function_ints(node, "shape newshape", 1, target);
    output_set_shape(
        node, count >= 0
                  ? shape_reshape(node_arena(node), input_shape(node, 0), target, count, false)
                  : partial_shape(node, setting(node, "shape") ? "shape" : "newshape"));
}

static void rule_broadcast_to(NodeDraft *node) {
    output_set_shape(node, partial_shape(node, "shape"));
}

static void rule_transpose(NodeDraft *node) {
    int64_t order[LIMIT_RANK];
    int count = function_ints(node, "perm axes", 1, order);
    output_set_shape(node,
                     count == NOT_GIVEN
                         ? shape_reversed(node_arena(node), input_shape(node, 0))
                         : shape_transpose(node_arena(node), input_shape(node, 0), order, count));
}

static void rule_swap_axes(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t first = function_int(node, "axis1", 1, -1);
    int64_t second = function_int(node, "axis2", 2, -2);
    Shape half = shape_with_dim(node_arena(node), input, first, shape_dim(input, second));
    output_set_shape(node, shape_with_dim(node_arena(node), half, second, shape_dim(input, first)));
}

static void rule_move_axis(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int from = axis_index(function_int(node, "source", 1, 0), input.rank);
    int to = axis_index(function_int(node, "destination", 2, 0), input.rank);
    Dim moved = shape_dim(input, from);
    Shape rest = shape_splice(node_arena(node), input, from, from + 1, nullptr, 0);
    output_set_shape(node, shape_splice(node_arena(node), rest, to, to, &moved, 1));
}

static void rule_expand_dims(NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    int count = function_ints(node, "axis dim", 1, axes);
    output_set_shape(node, shape_unsqueeze(node_arena(node), input_shape(node, 0), axes, count));
}

static void rule_squeeze(NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    int count = function_ints(node, "axis squeeze_dims", 1, axes);
    output_set_shape(node, shape_squeeze(node_arena(node), input_shape(node, 0),
                                         count == NOT_GIVEN ? nullptr : axes,
                                         count == NOT_GIVEN ? 0 : count));
}

static void rule_concatenate(NodeDraft *node) {
    size_t count = listed_inputs(node);
    count -= count > 0 && strcmp(layer_of(node)->function, "ConcatV2") == 0; // its axis is last
    output_set_shape(node, shape_concat(node_arena(node), input_shapes(node, 0, count), count,
                                        function_int(node, "axis", count, 0)));
}

static void rule_stack(NodeDraft *node) {
    size_t count = listed_inputs(node);
    output_set_shape(node, shape_stack(node_arena(node), input_shapes(node, 0, count), count,
                                       function_int(node, "axis", count, 0)));
}

// All or none, so that one absurd count leaves room for the pieces of other layers.
static int64_t afford_pieces(const NodeDraft *node, int64_t count) {
    Reader *reader = layer_of(node)->reader;
    if (count < 0 || (uint64_t)count > reader->spare_outputs) {
        return 0;
    }
    reader->spare_outputs -= (size_t)count;
    return count;
}

static void gives_piece(NodeDraft *node, int64_t index, Shape shape) {
    ensure_output(node, (size_t)index);
    output_set(node, (size_t)index, input_dtype(node, 0), shape);
}

static void rule_unstack(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t axis = function_int(node, "axis", 1, 0);
    Shape piece = shape_reduce(node_arena(node), input, &axis, 1, false);
    int64_t count = afford_pieces(node, shape_dim(input, axis).size);
    for (int64_t i = 0; i < count; i++) {
        gives_piece(node, i, piece);
    }
}

// TensorFlow lists the sizes of the pieces, and Keras the places between them.
static int64_t piece_size(const Attr *list, bool has_places, int64_t index, int64_t total) {
    if (has_places) {
        IndexItem range = {.has_begin = index > 0, .has_end = index < list->count};
        range.begin = attr_as_int(attr_at(list, (size_t)index - 1), 0);
        range.end = attr_as_int(attr_at(list, (size_t)index), 0);
        return dim_slice(dim_of(total), range).size;
    }
    int64_t size = attr_as_int(attr_at(list, (size_t)index), -2);
    if (size != -1 || list->count > LIMIT_RANK) {
        return size;
    }
    int64_t others = 0;
    attr_each(item, list) {
        others = item == &list->items[index] ? others : size_add(others, attr_as_int(item, -1));
    }
    return total >= 0 && others >= 0 ? total - others : NNL_UNKNOWN;
}

static void rule_split(NodeDraft *node) {
    bool has_places = setting(node, "indices_or_sections");
    const Attr *pieces = setting(node, has_places ? "indices_or_sections" : "num_or_size_splits");
    int64_t axis = function_int(node, "axis", SIZE_MAX, 0);
    Shape input = input_shape(node, 0);
    int64_t total = shape_dim(input, axis).size;
    bool is_list = attr_is(pieces, NNL_LIST);
    int64_t count =
        afford_pieces(node, is_list ? (int64_t)pieces->count + has_places : attr_as_int(pieces, 0));
    for (int64_t i = 0; i < count; i++) {
        int64_t size = is_list              ? piece_size(pieces, has_places, i, total)
                       : total % count == 0 ? total / count
                                            : NNL_UNKNOWN;
        gives_piece(node, i, shape_with_dim(node_arena(node), input, axis, dim_of(size)));
    }
}

static bool read_index_item(const Attr *item, IndexItem *out) {
    *out = (IndexItem){.kind = item->kind == NNL_INT         ? INDEX_SINGLE
                               : item->kind == NNL_NULL      ? INDEX_NEW_AXIS
                               : attr_string_is(item, "...") ? INDEX_ELLIPSIS
                                                             : INDEX_RANGE};
    if (item->kind != NNL_MAP) {
        return out->kind != INDEX_RANGE;
    }
    attr_each(bound, item) {
        if (bound->kind != NNL_INT && bound->kind != NNL_NULL &&
            strcmp(bound->name, "class_name") != 0) {
            out->kind = INDEX_UNKNOWN_RANGE;
        }
    }
    out->has_begin = attr_is(attr_get(item, "start"), NNL_INT);
    out->has_end = attr_is(attr_get(item, "stop"), NNL_INT);
    out->begin = attr_as_int(attr_get(item, "start"), 0);
    out->end = attr_as_int(attr_get(item, "stop"), 0);
    out->step = attr_as_int(attr_get(item, "step"), 1);
    return true;
}

static void rule_get_item(NodeDraft *node) {
    const Attr *key =
        node_attr(node, "key") ? node_attr(node, "key") : node_attr(node, "slice_spec");
    uint32_t count = attr_is(key, NNL_LIST) ? key->count : 1;
    IndexItem items[LIMIT_RANK];
    bool is_plain = key && count <= LIMIT_RANK;
    for (uint32_t i = 0; is_plain && i < count; i++) {
        is_plain = read_index_item(attr_is(key, NNL_LIST) ? &key->items[i] : key, &items[i]);
    }
    output_set_shape(
        node, is_plain ? shape_index(node_arena(node), input_shape(node, 0), items, (int)count)
                       : SHAPE_UNKNOWN);
}

static void rule_strided_slice(NodeDraft *node) {
    StridedSlice slice = {};
    slice.count = function_ints(node, "begin", 1, slice.begin);
    if (slice.count < 0 || function_ints(node, "end", 2, slice.end) != slice.count ||
        function_ints(node, "strides", 3, slice.strides) == -1) {
        return;
    }
    slice.begin_mask = (uint64_t)function_int(node, "begin_mask", SIZE_MAX, 0);
    slice.end_mask = (uint64_t)function_int(node, "end_mask", SIZE_MAX, 0);
    slice.ellipsis_mask = (uint64_t)function_int(node, "ellipsis_mask", SIZE_MAX, 0);
    slice.new_axis_mask = (uint64_t)function_int(node, "new_axis_mask", SIZE_MAX, 0);
    slice.shrink_axis_mask = (uint64_t)function_int(node, "shrink_axis_mask", SIZE_MAX, 0);
    output_set_shape(node, shape_strided_slice(node_arena(node), input_shape(node, 0), &slice));
}

static void rule_tile(NodeDraft *node) {
    int64_t repeats[LIMIT_RANK];
    int count = function_ints(node, "multiples repeats", 1, repeats);
    output_set_shape(node, shape_tile(node_arena(node), input_shape(node, 0), repeats, count));
}

static void rule_repeat(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    input = setting(node, "axis") ? input : shape_flatten(node_arena(node), input, 0, input.rank);
    int64_t axis = function_int(node, "axis", SIZE_MAX, 0);
    int64_t times = dim_of(function_int(node, "repeats", 1, NNL_UNKNOWN)).size;
    output_set_shape(node,
                     shape_with_dim(node_arena(node), input, axis,
                                    dim_of(size_multiply(shape_dim(input, axis).size, times))));
}

static void rule_pad(NodeDraft *node) {
    const Attr *pairs = setting(node, setting(node, "paddings") ? "paddings" : "pad_width");
    Shape input = input_shape(node, 0);
    int64_t flat[LIMIT_RANK], before[LIMIT_RANK], after[LIMIT_RANK];
    bool is_operand = !pairs && input_ints(node, 1, flat, LIMIT_RANK) == 2 * input.rank;
    for (int axis = 0; axis < input.rank; axis++) {
        int64_t pair[2];
        const Attr *given = attr_at(pairs, attr_count(pairs) == 1 ? 0 : (size_t)axis);
        if (!is_operand && attr_as_ints(given, pair, 2) != 2) {
            output_set_shape(node, shape_of_rank(node_arena(node), input.rank));
            return;
        }
        before[axis] = is_operand ? flat[2 * axis] : pair[0];
        after[axis] = is_operand ? flat[2 * axis + 1] : pair[1];
    }
    output_set_shape(node, shape_pad(node_arena(node), input, before, after, input.rank));
}

static void rule_gather(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    bool flattens = strcmp(node->type, "Take") == 0 && !setting(node, "axis");
    int64_t batch = function_int(node, "batch_dims", SIZE_MAX, 0);
    if (batch >= 0 && batch <= LIMIT_RANK) {
        output_set_shape(
            node,
            shape_gather(node_arena(node),
                         flattens ? shape_flatten(node_arena(node), input, 0, input.rank) : input,
                         input_shape(node, 1), function_int(node, "axis", 2, batch), (int)batch));
    }
}

static void rule_one_hot(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t axis = function_int(node, "axis", SIZE_MAX, -1);
    Dim depth = dim_of(function_int(node, "depth num_classes", 1, NNL_UNKNOWN));
    output_set(node, 0, function_dtype(node, setting(node, "on_value") ? nullptr : DTYPE(FLOAT32)),
               shape_insert(node_arena(node), input, axis, depth));
}

static void rule_top_k(NodeDraft *node) {
    Shape shape = shape_with_dim(node_arena(node), input_shape(node, 0), -1,
                                 dim_of(function_int(node, "k", 1, 1)));
    output_set_shape(node, shape);
    ensure_output(node, 1);
    output_set(node, 1, DTYPE(INT32), shape);
}

static void rule_shape(NodeDraft *node) {
    const Attr *asked = setting(node, "out_type");
    output_set(node, 0, asked ? policy_of(asked).compute : DTYPE(INT32),
               SHAPE(node_arena(node), input_shape(node, 0).rank));
}

static void rule_size(NodeDraft *node) {
    const Attr *asked = setting(node, "out_type");
    output_set(node, 0, asked ? policy_of(asked).compute : DTYPE(INT32), SHAPE_SCALAR);
}

// A size of -1 takes the rest of its axis.
static void rule_slice(NodeDraft *node) {
    int64_t begin[LIMIT_RANK], sizes[LIMIT_RANK];
    Shape input = input_shape(node, 0);
    int count = function_ints(node, "size shape", 2, sizes);
    bool has_begin = function_ints(node, "begin start_indices", 1, begin) == count;
    for (int i = 0; i < count; i++) {
        int64_t total = shape_dim(input, i).size;
        if (sizes[i] < 0 && has_begin && begin[i] >= 0 && begin[i] <= total) {
            sizes[i] = total - begin[i];
        }
    }
    output_set_shape(node, count >= 0 ? shape_of_sizes(node_arena(node), sizes, count)
                                      : shape_of_rank(node_arena(node), input.rank));
}

// Only for a number of axes, the last of one operand and the first of the other.
static void rule_tensor_product(NodeDraft *node) {
    Shape a = input_shape(node, 0);
    Shape b = input_shape(node, 1);
    const Attr *axes = setting(node, "axes");
    int64_t count = attr_is(axes, NNL_INT) ? axes->integer : -1;
    node->macs = NNL_UNKNOWN;
    if (count >= 0 && count <= a.rank && count <= b.rank) {
        int summed = (int)count;
        Shape shape = shape_splice(node_arena(node), a, a.rank - summed, a.rank,
                                   summed < b.rank ? b.dims + summed : nullptr, b.rank - summed);
        output_set_shape(node, shape);
        node->macs = macs_per_element(shape, shape_count((Shape){summed, b.dims}));
    }
}

static void rule_resize(NodeDraft *node) {
    int64_t sizes[LIMIT_RANK];
    if (function_ints(node, "size", 1, sizes) != 2) {
        sizes[0] = sizes[1] = NNL_UNKNOWN;
    }
    bool may_shrink = setting_flag(node, "preserve_aspect_ratio", false);
    output_set(node, 0, input_dtype(node, 0) == DTYPE(FLOAT32) ? DTYPE(FLOAT32) : nullptr,
               may_shrink ? SHAPE_UNKNOWN : with_spatial(node, input_shape(node, 0), sizes, 2));
}

static void rule_blocks(NodeDraft *node) {
    int64_t block = dim_of(function_int(node, "block_size", SIZE_MAX, NNL_UNKNOWN)).size;
    int64_t area = size_multiply(block, block);
    bool spreads = (*str_after_last(str(layer_of(node)->function), '.').data | ' ') == 'd';
    Shape shape = input_shape(node, 0);
    for (int axis = 1; axis < 4 && area > 0; axis++) {
        bool is_channels = axis == (channels_last(node) ? 3 : 1);
        int64_t size = shape_dim(shape, axis).size;
        int64_t factor = is_channels ? area : block;
        size = spreads != is_channels ? size_multiply(size, factor)
               : size % factor == 0   ? size / factor
                                      : NNL_UNKNOWN;
        shape = shape_with_dim(node_arena(node), shape, axis, dim_of(size));
    }
    output_set_shape(node, area > 0 ? shape : SHAPE_UNKNOWN);
}

static void multiplies(NodeDraft *node, Product product) {
    const ValueDraft *first = input_value(node, 0);
    output_set_product(node, input_dtype(node, first && first->tensor), product);
}

static bool is_transposed(const NodeDraft *node, const char *names) {
    bool is_set = false;
    attr_each(item, &node->attributes) {
        is_set |= str_is_one_of(str(item->name), names) && attr_as_bool(item, false);
    }
    attr_each(item, attr_get(node_attr(node, "node_def"), "attr")) {
        is_set |= str_is_one_of(str(item->name), names) && attr_as_bool(attr_get(item, "b"), false);
    }
    return is_set;
}

static void rule_matrix_product(NodeDraft *node) {
    multiplies(node, product_matmul(node_arena(node), input_shape(node, 0), input_shape(node, 1),
                                    is_transposed(node, "transpose_a adjoint_a adj_x"),
                                    is_transposed(node, "transpose_b adjoint_b adj_y")));
}

static void rule_einsum(NodeDraft *node) {
    Str equation = setting_text(node, "subscripts");
    size_t count = node->inputs.count;
    node->macs = NNL_UNKNOWN;
    if (equation.size > 0) {
        multiplies(node,
                   product_einsum(node_arena(node), equation, input_shapes(node, 0, count), count));
    }
}

static void rule_attention(NodeDraft *node) {
    Shape query = input_shape(node, 0); // batch, sequence, heads, features
    output_set_shape(node, query);
    node->macs = macs_per_element(query, size_multiply(2, shape_dim(input_shape(node, 1), 1).size));
}

static const Operator functions[] = {
    FUNCTION("reshape", SHAPE, "x,shape", rule_reshape, "Gives the values another shape."),
    FUNCTION("broadcastto", SHAPE, "x,shape", rule_broadcast_to, "Repeats values to fill a shape."),
    FUNCTION("transpose", SHAPE, "x,perm", rule_transpose, "Reorders the axes."),
    FUNCTION("swapaxes matrixtranspose", SHAPE, "x", rule_swap_axes, "Exchanges two axes."),
    FUNCTION("moveaxis", SHAPE, "x", rule_move_axis, "Moves an axis to another place."),
    FUNCTION("expanddims", SHAPE, "x,axis", rule_expand_dims, "Adds an axis of size 1."),
    FUNCTION("squeeze", SHAPE, "x,axis", rule_squeeze, "Drops axes of size 1."),
    FUNCTION("concatenate concat concatv2", SHAPE, nullptr, rule_concatenate,
             "Joins its inputs along an axis."),
    FUNCTION("stack pack", SHAPE, nullptr, rule_stack, "Joins its inputs along a new axis."),
    FUNCTION("unstack unpack", SHAPE, "x", rule_unstack, "Takes an axis apart."),
    FUNCTION("split", SHAPE, "x", rule_split, "Cuts into pieces along an axis."),
    FUNCTION("getitem", SHAPE, "x,key", rule_get_item, "Takes what an index or a slice selects."),
    FUNCTION("stridedslice", SHAPE, "x,begin,end,strides", rule_strided_slice,
             "Takes what an index or a slice selects."),
    FUNCTION("tile", SHAPE, "x,multiples", rule_tile, "Repeats the whole along each axis."),
    FUNCTION("repeat", SHAPE, "x,repeats", rule_repeat, "Repeats each value along an axis."),
    FUNCTION("pad padv2 mirrorpad", SHAPE, "x,paddings,value", rule_pad,
             "Adds values around the edges."),
    FUNCTION("take gather gatherv2", SHAPE, "x,indices,axis", rule_gather,
             "Takes the entries at some indexes along an axis."),
    FUNCTION("onehot", DATA, "x,depth", rule_one_hot,
             "Turns each index into a vector with a single 1."),
    FUNCTION("topk topkv2", MATH, "x,k", rule_top_k, "The largest values and their indexes."),
    FUNCTION("shape", SHAPE, "x", rule_shape, "The sizes of its input's axes."),
    FUNCTION("size", SHAPE, "x", rule_size, "How many elements its input has."),
    FUNCTION("rank ndim", SHAPE, "x", rule_size, "How many axes its input has."),
    FUNCTION("slice", SHAPE, "x,begin,size", rule_slice, "Takes a block of a given size."),
    FUNCTION("tensordot", DENSE, "x,y", rule_tensor_product, "Sums products over some axes."),
    FUNCTION("resize resizebilinear resizenearestneighbor resizebicubic", DATA, "x,size",
             rule_resize, "Scales images to a set size."),
    FUNCTION("depthtospace spacetodepth", SHAPE, "x", rule_blocks,
             "Trades channels for blocks of pixels, or the reverse."),
    FUNCTION("matmul batchmatmul batchmatmulv2", DENSE, "x,y", rule_matrix_product,
             "The matrix product."),
    FUNCTION("einsum", DENSE, nullptr, rule_einsum, "Sums products as an equation says."),
    FUNCTION("dotproductattention", ATTENTION, "query,keys,value", rule_attention,
             "Mixes values by how keys match queries."),
};
OPERATOR_TABLE(keras_array_functions, functions);
