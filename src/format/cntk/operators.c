// The primitive operations of version 2, by op code. Version 1 shares most of them.
#include "format/cntk/rules.h"

#define UNARY(type, category, summary) {type, category, "input", cntk_like_first, summary}
#define BINARY(type, summary) {type, NNL_MATH, "left,right", cntk_elementwise, summary}
#define LOSS(type, inputs, summary) {type, NNL_LOSS, inputs, cntk_scalar, summary}

#define WINDOW_DEFAULTS                                                                            \
    "transpose=false;maxTempMemSizeInSamples=0;ceilOutDim=false;includePad=false;groups=1;"        \
    "sequential=false;convolution2D=false;imageLayout=CHW;poolKind=none"
#define WINDOW_ENUMS "poolingType=max|average;poolKind=none|max|average;imageLayout=HWC|CHW"
#define TIMES_DEFAULTS "outputRank=1;inferInputRankToMap=-1"
#define DATA_TYPES "newDataType=unknown|float32|float64|uint8|float16|int8|int16"

// clang-format off
static const Operator primitives[] = {
    [0] = UNARY("Negate", NNL_MATH, "Flips the sign of each element."),
    UNARY("Sigmoid", NNL_ACTIVATION, "Squashes each element into (0, 1)."),
    UNARY("Tanh", NNL_ACTIVATION, "Squashes each element into (-1, 1)."),
    UNARY("ReLU", NNL_ACTIVATION, "Replaces negative elements by zero."),
    UNARY("Exp", NNL_MATH, "Raises e to each element."),
    UNARY("Log", NNL_MATH, "The natural logarithm of each element."),
    UNARY("Sqrt", NNL_MATH, "The square root of each element."),
    UNARY("Floor", NNL_MATH, "Rounds each element down."),
    UNARY("Abs", NNL_MATH, "The magnitude of each element."),
    UNARY("Reciprocal", NNL_MATH, "One divided by each element."),
    [10] = UNARY("Softmax", NNL_ACTIVATION, "Turns a sample's scores into probabilities that sum to 1."),
    UNARY("Hardmax", NNL_ACTIVATION, "1 at a sample's largest element, and 0 elsewhere."),
    [OP_TRANSPOSE_AXES] = {"TransposeAxes", NNL_SHAPE, "input", cntk_transpose, "Swaps two axes, or reorders all of them."},
    {"Where", NNL_SHAPE, "condition", cntk_scalar, "The steps of a sequence at which a condition holds, as a new sequence."},
    {"Slice", NNL_SHAPE, "input", cntk_slice, "Takes a range along some axes; an end of 0 is the axis's end.", "sliceStrides=1"},
    {"Dropout", NNL_DROPOUT, "input", cntk_like_first, "Zeroes random elements during training.", "rngOffset=0"},
    [OP_RESHAPE] = {"Reshape", NNL_SHAPE, "input", cntk_reshape, "Gives a range of axes a new shape.", "beginAxis=0;endAxis=end"},
    {"Pooling", NNL_POOLING, "input", cntk_pooling, "The maximum or the mean of each window.", WINDOW_DEFAULTS, WINDOW_ENUMS},
    {"SumAll", NNL_MATH, "input", cntk_scalar, "Adds up all elements of the minibatch."},
    BINARY("Plus", "Adds element by element."),
    [20] = BINARY("Minus", "Subtracts element by element."),
    BINARY("ElementTimes", "Multiplies element by element."),
    BINARY("Equal", "1 where the operands are equal, and 0 elsewhere."),
    BINARY("NotEqual", "1 where the operands differ, and 0 elsewhere."),
    BINARY("Less", "1 where left is below right, and 0 elsewhere."),
    BINARY("LessEqual", "1 where left is at most right, and 0 elsewhere."),
    BINARY("Greater", "1 where left is above right, and 0 elsewhere."),
    BINARY("GreaterEqual", "1 where left is at least right, and 0 elsewhere."),
    {"PackedIndex", NNL_SHAPE, "source,indices", cntk_like_second, "Turns steps of sequences into positions in the packed minibatch."},
    {"GatherPacked", NNL_SHAPE, "source,indices", cntk_gather_packed, "Picks steps of a sequence by packed position."},
    [30] = {"ScatterPacked", NNL_SHAPE, "source,indices,layout", cntk_scatter_packed, "Spreads steps over a longer sequence, with zeros between them."},
    {"Times", NNL_DENSE, "weights,input", cntk_times, "Sums the input's last axes against the first axes of the weights.", TIMES_DEFAULTS},
    {"TransposeTimes", NNL_DENSE, "weights,input", cntk_transpose_times, "A matrix product with the weights transposed.", TIMES_DEFAULTS},
    {"Convolution", NNL_CONVOLUTION, "weights,input", cntk_convolution, "Slides learned kernels over the input, or does the transpose of that.", WINDOW_DEFAULTS, WINDOW_ENUMS},
    LOSS("SquaredError", "prediction,target", "The sum of squared differences."),
    LOSS("CrossEntropyWithSoftmax", "prediction,target", "The cross entropy between the target and the softmax of the prediction."),
    LOSS("ClassificationError", "prediction,target,topN", "Counts the samples whose target is not among the best scores."),
    {"PastValue", NNL_RECURRENT, "input,initialState", cntk_elementwise, "The input as it was some steps earlier; closes a recurrence.", "offset=1"},
    {"FutureValue", NNL_RECURRENT, "input,initialState", cntk_elementwise, "The input as it is some steps later; closes a backward recurrence.", "offset=1"},
    {"ReduceElements", NNL_MATH, "input", cntk_reduce, "Combines the elements along some axes into one.", "reductionKeepDimensions=true"},
    [40] = {"BatchNormalization", NNL_NORMALIZATION, "input,scale,bias,mean,variance,count", cntk_like_first, "Normalizes by running statistics, then scales and shifts.",
            "blendTimeConstant=0;epsilon=1e-05;useCuDNNEngine=false;useCntkEngine=true;disableRegularization=false;imageLayout=CHW", WINDOW_ENUMS},
    {"Clip", NNL_MATH, "input,min,max", cntk_elementwise, "Limits each element to a range."},
    {"Select", NNL_MATH, "condition,then,else", cntk_elementwise, "Chooses each element from one of two operands."},
    {"Splice", NNL_SHAPE, "input...", cntk_splice, "Joins its inputs along an axis."},
    [OP_COMBINE] = {"Combine", NNL_OTHER, "input...", nullptr, "Gathers several values as the outputs of one function."},
    {"RandomSample", NNL_DATA, "weights", cntk_random_sample, "Draws classes by weight, as one-hot rows."},
    {"RandomSampleInclusionFrequency", NNL_DATA, "weights", cntk_like_first, "How often each class is expected among such draws."},
    {"ROIPooling", NNL_POOLING, "input,regions", cntk_roi_pooling, "Pools each region of interest to a fixed size.", nullptr, WINDOW_ENUMS},
    LOSS("Logistic", "prediction,target,weights", "Binary cross entropy, with optional weights."),
    {"OptimizedRNNStack", NNL_RECURRENT, "input,weights", cntk_rnn_stack, "Recurrent layers run by cuDNN, with all their weights in one tensor.", "bidirectional=false;recurrentAxis=sequence axis"},
    [50] = {"ReconcileDynamicAxis", NNL_SHAPE, "input,layout", cntk_like_first, "Gives the input the batch and sequence axes of another value."},
    UNARY("LogSoftmax", NNL_ACTIVATION, "The logarithm of the softmax."),
    BINARY("LogPlus", "Adds numbers that are held as logarithms."),
    {"CosDistance", NNL_MATH, "left,right", cntk_scalar, "The cosine of the angle between two samples."},
    UNARY("Sin", NNL_MATH, "The sine of each element."),
    UNARY("Cos", NNL_MATH, "The cosine of each element."),
    UNARY("Pass", NNL_OTHER, "Passes its input on unchanged."),
    [OP_BLOCK] = {"Block", NNL_CONTROL, nullptr, nullptr, "A graph that is used as one operation."},
    {"Unpooling", NNL_POOLING, "input,poolingInput", cntk_like_second, "Puts pooled maxima back where they came from.", WINDOW_DEFAULTS, WINDOW_ENUMS},
    LOSS("LambdaRank", "prediction,gain,group", "A ranking loss over the items of each query."),
    [60] = LOSS("NDCG", "prediction,gain,group", "Normalized discounted cumulative gain of the best-ranked item."),
    LOSS("EditDistanceError", "prediction,target", "The edit distance between two label sequences."),
    UNARY("NoOp", NNL_OTHER, "Gives its input another name."),
    UNARY("LabelsToGraph", NNL_DATA, "Prepares a label sequence for CTC training."),
    UNARY("StopGradient", NNL_OTHER, "Passes values on, and no gradient back."),
    UNARY("ELU", NNL_ACTIVATION, "Keeps positive elements, and maps the others to exp(x) - 1."),
    LOSS("ForwardBackward", "labels,features", "The connectionist temporal classification (CTC) loss."),
    {"CosDistanceWithNegativeSamples", NNL_MATH, "left,right,shift,count", cntk_negative_samples, "The cosine to the matching sample and to some others of the minibatch."},
    {"OneHotOp", NNL_SHAPE, "input", cntk_one_hot, "Turns class numbers into one-hot vectors.", "oneHotOutputSparse=false"},
    {"Pow", NNL_MATH, "base,exponent", cntk_elementwise, "Raises to a power element by element."},
    [70] = {"ToSequenceOp", NNL_SHAPE, "input,lengths", cntk_to_dynamic_axis, "Makes the first axis a sequence axis."},
    {"ToSequenceLikeOp", NNL_SHAPE, "input,layout", cntk_to_dynamic_axis, "Makes the first axis the sequence axis of another value."},
    {"UnpackSequenceOp", NNL_SHAPE, "input", cntk_from_dynamic_axis, "Makes the sequence axis a padded first axis.", .outputs = "output,mask"},
    {"Assign", NNL_DATA, "target,value", cntk_like_second, "Stores a value in a parameter or constant."},
    {"Gather", NNL_EMBEDDING, "indices,table", cntk_gather, "Looks up rows of a table."},
    UNARY("StableSigmoid", NNL_ACTIVATION, "The sigmoid, computed without overflow."),
    {"RandomDistribution", NNL_DATA, "like", cntk_typed, "Draws random numbers.", "rngOffset=0", DATA_TYPES},
    UNARY("Sinh", NNL_MATH, "The hyperbolic sine of each element."),
    UNARY("Cosh", NNL_MATH, "The hyperbolic cosine of each element."),
    {"UnpackBatchAxis", NNL_SHAPE, "input", cntk_from_dynamic_axis, "Makes the batch axis an ordinary first axis."},
    [80] = {"ToBatchAxis", NNL_SHAPE, "input", cntk_to_dynamic_axis, "Makes the first axis the batch axis."},
    UNARY("Asin", NNL_MATH, "The inverse sine of each element."),
    UNARY("Acos", NNL_MATH, "The inverse cosine of each element."),
    {"Pad", NNL_SHAPE, "input", cntk_pad, "Adds a border.", "paddingConstantValue=0", "paddingMode=constant|reflect|symmetric"},
    {"Crop", NNL_SHAPE, "input,reference,ancestor...", cntk_crop, "Cuts an image to the height and width of another."},
    UNARY("Atanh", NNL_MATH, "The inverse hyperbolic tangent of each element."),
    UNARY("Asinh", NNL_MATH, "The inverse hyperbolic sine of each element."),
    {"TopK", NNL_MATH, "input", cntk_top_k, "The largest elements along the last axis, and their places.", .outputs = "values,indices"},
    {"Squeeze", NNL_SHAPE, "input", cntk_squeeze, "Removes axes of size 1."},
    {"ConstantOp", NNL_DATA, "like", cntk_like_first, "One number, repeated in the shape of the input."},
    [90] = LOSS("LatticeSequenceWithSoftmax", "labels,prediction,logLikelihood,lattice", "A sequence-training loss over speech lattices."),
    {"Cast", NNL_MATH, "input", cntk_typed, "Converts to another element type.", nullptr, DATA_TYPES},
    {"EyeLikeOp", NNL_DATA, "like", cntk_like_first, "An identity matrix in the shape of the input."},
    {"CustomProxyOp", NNL_CUSTOM, "input...", cntk_typed, "Stands for an operation that only another runtime has.", nullptr, DATA_TYPES},
    UNARY("StraightThrough", NNL_QUANTIZATION, "The sign of each element, with the gradient of the identity."),
    UNARY("Tan", NNL_MATH, "The tangent of each element."),
    UNARY("Atan", NNL_MATH, "The inverse tangent of each element."),
    {"ConvolutionSequenceShape", NNL_SHAPE, "weights,input", cntk_single, "The lengths of sequences after a convolution along them.", WINDOW_DEFAULTS, WINDOW_ENUMS},
};
// clang-format on

const Operator *cntk_primitive(int64_t code) {
    return (uint64_t)code < COUNT_OF(primitives) ? &primitives[code] : nullptr;
}

void cntk_add_primitives(Arena *arena, OperatorIndex *index) {
    operators_add(arena, index, primitives, COUNT_OF(primitives));
}
