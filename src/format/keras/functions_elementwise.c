// Functions that work element by element, and reductions.
#include "format/keras/rules.h"

int function_ints(const NodeDraft *node, const char *names, size_t position,
                  int64_t out[LIMIT_RANK]) {
    const Attr *definition = attr_get(node_attr(node, "node_def"), "attr");
    attr_each(item, &node->attributes) {
        if (str_is_one_of(str(item->name), names)) {
            return item->kind == NNL_NULL ? NOT_GIVEN : attr_as_ints(item, out, LIMIT_RANK);
        }
    }
    attr_each(item, definition) { // as protobuf's JSON has it: {"axis": {"i": "1"}}
        if (str_is_one_of(str(item->name), names)) {
            Str number = str(attr_as_string(attr_get(item, "i"), ""));
            return str_to_int(number, out) ? 1 : -1;
        }
    }
    return input_value(node, position) ? input_ints(node, position, out, LIMIT_RANK) : NOT_GIVEN;
}

const DType *function_dtype(const NodeDraft *node, const DType *fallback) {
    const Attr *dtype = setting(node, "dtype");
    return dtype ? policy_of(dtype).compute : fallback;
}

// Literals take the type of the tensors that they meet, and those agree or the type is not known.
static const DType *operands_dtype(const NodeDraft *node, size_t first) {
    const DType *dtype = nullptr;
    bool has_fraction = false;
    for (size_t i = first; i < node->inputs.count; i++) {
        const ValueDraft *value = input_value(node, i);
        if (value->tensor) {
            has_fraction |= dtype_class(value->dtype) == CLASS_FLOAT;
        } else {
            dtype = !dtype || dtype == value->dtype ? value->dtype : DTYPE(UNKNOWN);
        }
    }
    return dtype && has_fraction && dtype_class(dtype) != CLASS_FLOAT ? nullptr : dtype;
}

static void rule_arithmetic(NodeDraft *node) {
    output_set(node, 0, operands_dtype(node, 0), inputs_broadcast(node));
}

// Integers become floating-point numbers of a width that depends on the backend.
static const DType *real_dtype(const DType *dtype) {
    return dtype && dtype_class(dtype) == CLASS_FLOAT ? dtype : nullptr;
}

static void rule_real(NodeDraft *node) {
    output_set(node, 0, real_dtype(operands_dtype(node, 0)), inputs_broadcast(node));
}

static void rule_where(NodeDraft *node) {
    if (node->inputs.count == 3) {
        output_set(node, 0, operands_dtype(node, 1), inputs_broadcast(node));
    }
}

static void rule_cast(NodeDraft *node) {
    output_set(node, 0, function_dtype(node, nullptr), input_shape(node, 0));
}

static void rule_like(NodeDraft *node) {
    output_set(node, 0, function_dtype(node, input_dtype(node, 0)), input_shape(node, 0));
}

static void rule_cumulative(NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    Shape input = input_shape(node, 0);
    bool flattens = node_attr(node, "axis") && function_ints(node, "axis", 1, axes) == NOT_GIVEN;
    output_set(node, 0, real_dtype(input_dtype(node, 0)),
               flattens ? shape_flatten(node_arena(node), input, 0, input.rank) : input);
}

static Shape reduced(const NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    int count = function_ints(node, "axis axes reduction_indices", 1, axes);
    const Attr *defined = attr_get(attr_get(node_attr(node, "node_def"), "attr"), "keep_dims");
    bool keeps = setting_flag(node, "keepdims", false) || setting_flag(node, "keep_dims", false) ||
                 attr_as_bool(attr_get(defined, "b"), false);
    return shape_reduce(node_arena(node), input_shape(node, 0), count == NOT_GIVEN ? nullptr : axes,
                        count == NOT_GIVEN ? 0 : count, keeps);
}

static void rule_reduce(NodeDraft *node) {
    output_set(node, 0, function_dtype(node, real_dtype(input_dtype(node, 0))), reduced(node));
}

static void rule_reduce_logical(NodeDraft *node) {
    output_set(node, 0, DTYPE(BOOL), reduced(node));
}

static void rule_moments(NodeDraft *node) {
    for (size_t i = 0; i < 2; i++) {
        ensure_output(node, i);
        output_set(node, i, input_dtype(node, 0), reduced(node));
    }
}

// Without an axis, TensorFlow takes the first and Keras takes all.
static void rule_position(NodeDraft *node) {
    int64_t axes[LIMIT_RANK];
    bool is_tensorflow = strcmp(node->type, layer_of(node)->function) != 0;
    bool takes_first = is_tensorflow && function_ints(node, "axis", 1, axes) == NOT_GIVEN;
    const Attr *asked = setting(node, "output_type");
    output_set(node, 0,
               asked           ? policy_of(asked).compute
               : is_tensorflow ? DTYPE(INT64)
                               : DTYPE(INT32),
               takes_first ? shape_splice(node_arena(node), input_shape(node, 0), 0, 1, nullptr, 0)
                           : reduced(node));
}

#define SAME(type, category, summary) FUNCTION(type, category, "x", rule_same, summary)
#define REAL(type, summary) FUNCTION(type, MATH, "x,y", rule_real, summary)
#define ARITHMETIC(type, summary) FUNCTION(type, MATH, "x,y", rule_arithmetic, summary)
#define TEST(type, summary) FUNCTION(type, MATH, "x,y", rule_compare, summary)
#define REDUCE(type, summary) FUNCTION(type, MATH, "x,axis", rule_reduce, summary)

static const Operator functions[] = {
    ARITHMETIC("add addv2 addn", "The sum."),
    ARITHMETIC("subtract sub", "The difference."),
    ARITHMETIC("multiply mul multiplynonan scalarmul", "The element-wise product."),
    ARITHMETIC("floordivide floordiv", "The quotient, rounded down."),
    ARITHMETIC("mod floormod fmod", "The remainder."),
    ARITHMETIC("power pow", "Raises to a power."),
    ARITHMETIC("maximum fmax", "The larger of each pair."),
    ARITHMETIC("minimum fmin", "The smaller of each pair."),
    ARITHMETIC("squareddifference", "The square of the difference."),
    ARITHMETIC("bitwiseand bitwiseor bitwisexor bitwisenot bitwiseinvert invert leftshift "
               "rightshift bitwiseleftshift bitwiserightshift",
               "An operation on the bits of integers."),
    FUNCTION("biasadd", MATH, "x,bias", rule_same, "Adds one value to each channel."),
    REAL("divide truedivide truediv realdiv dividenonan divnonan", "The quotient."),
    REAL("sqrt", "The square root."),
    REAL("rsqrt", "One over the square root."),
    REAL("reciprocal", "One over each value."),
    REAL("exp exp2 expm1", "An exponential."),
    REAL("log log2 log10 log1p logaddexp", "A logarithm."),
    REAL("sin cos tan sinh cosh", "A circular or hyperbolic function."),
    REAL("arcsin arccos arctan arctan2 arcsinh arccosh arctanh asin acos atan atan2 asinh acosh "
         "atanh",
         "The inverse of a circular or hyperbolic function."),
    REAL("erf erfc erfinv", "Gauss's error function, its complement or its inverse."),
    REAL("floor ceil round rint trunc", "Rounds."),
    ARITHMETIC("abs absolute fabs", "The magnitude."),
    ARITHMETIC("negative neg", "Changes the sign."),
    ARITHMETIC("sign", "-1, 0 or 1, by the sign."),
    ARITHMETIC("square", "The square."),
    SAME("clip clipbyvalue", MATH, "Holds values within bounds."),
    SAME("nantonum", MATH, "Replaces values that are not finite."),
    SAME("normalize l2normalize", NORMALIZATION, "Scales vectors to length 1."),
    SAME("batchnorm batchnormalization layernorm rmsnorm lrn localresponsenormalization",
         NORMALIZATION, "Normalizes with the operands given."),
    SAME("identity copy ensureshape checknumerics", OTHER, "Passes its input on."),
    SAME("stopgradient", OTHER, "Passes its input on, but no gradient back."),
    SAME("dropout", DROPOUT, "Zeroes random values."),
    SAME("flip fliplr flipud reverse reversev2 roll", SHAPE, "Reverses or rotates along axes."),
    SAME("tril triu bandpart", SHAPE, "Keeps one band of each matrix."),
    SAME("relu relu6 leakyrelu elu selu celu gelu silu swish hardsilu softplus softsign squareplus "
         "sigmoid hardsigmoid logsigmoid sparsesigmoid sparseplus tanh hardtanh tanhshrink "
         "softshrink hardshrink threshold",
         ACTIVATION, "An activation function."),
    SAME("softmax logsoftmax sparsemax", ACTIVATION,
         "Turns scores into probabilities along an axis."),
    TEST("equal eq notequal ne greater greaterequal less lessequal isclose", "Compares each pair."),
    TEST("logicaland logicalor logicalxor logicalnot", "An operation on truth values."),
    TEST("isnan isinf isfinite", "Tests each value."),
    FUNCTION("where select selectv2", MATH, "condition,x,y", rule_where,
             "Takes each value from one of two inputs, as a condition says."),
    FUNCTION("cast saturatecast", QUANTIZATION, "x", rule_cast, "Converts to another type."),
    FUNCTION("converttotensor array", OTHER, "x", rule_like, "Makes a tensor of its input."),
    FUNCTION("zeroslike oneslike fulllike", DATA, "x,value", rule_like,
             "One value, in the shape of the input."),
    FUNCTION("cumsum cumprod", MATH, "x,axis", rule_cumulative, "A running sum or product."),

    REDUCE("sum reducesum", "The sum along axes."),
    REDUCE("mean reducemean", "The mean along axes."),
    REDUCE("max amax reducemax", "The largest value along axes."),
    REDUCE("min amin reducemin", "The smallest value along axes."),
    REDUCE("prod reduceprod", "The product along axes."),
    REDUCE("std reducestd", "The standard deviation along axes."),
    REDUCE("var reducevariance", "The variance along axes."),
    REDUCE("median", "The median along axes."),
    REDUCE("norm reduceeuclideannorm", "The length of vectors along axes."),
    REDUCE("logsumexp reducelogsumexp", "The logarithm of a sum of exponentials."),
    FUNCTION("any all reduceany reduceall", MATH, "x,axis", rule_reduce_logical,
             "Whether any, or all, are true along axes."),
    FUNCTION("moments", MATH, "x", rule_moments, "The mean and the variance along axes."),
    FUNCTION("argmax argmin", MATH, "x,axis", rule_position,
             "Where the largest or smallest value is along an axis."),
};
OPERATOR_TABLE(keras_elementwise_functions, functions);
