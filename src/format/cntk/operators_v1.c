// The node types of version 1 that differ from the primitives of version 2, and their rules.
#include "format/cntk/rules.h"

// The stored matrix is the node's result, and so has the shape of its input.
static void precomputed(NodeDraft *node) {
    ValueDraft *stored = input_value(node, 1);
    Shape shape = input_shape(node, 0);
    if (stored && stored->tensor && shape_count(shape) == shape_count(stored->shape)) {
        stored->shape = stored->tensor->tensor.shape = shape;
    }
    cntk_result(node, shape);
}

static void row_repeat(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t rows =
        size_multiply(shape_dim(input, 0).size, node_int(node, "numRepeats", NNL_UNKNOWN));
    cntk_result(node, shape_with_dim(node_arena(node), input, 0, dim_of(rows)));
}

static void legacy_reshape(NodeDraft *node) {
    Shape image = cntk_shape(node_arena(node), node_attr(node, "imageShape"));
    int64_t rows = node_int(node, "numRows", NNL_UNKNOWN);
    const ValueDraft *input = input_value(node, 0);
    if (image.rank > 0 && shape_count(image) > 0) {
        cntk_result(node, image);
    } else if (input && input->tensor) {
        cntk_result(node,
                    shape_reshape(node_arena(node), input->shape, (int64_t[]){-1, rows}, 2, false));
    } else {
        cntk_result(node, SHAPE(node_arena(node), rows));
    }
}

static void lookup_table(NodeDraft *node) {
    Shape table = input_shape(node, 0);
    int64_t vocabulary = table.rank == 2 ? table.dims[0].size : NNL_UNKNOWN;
    int64_t size = shape_count(input_shape(node, 1));
    int64_t words = vocabulary > 0 && size >= 0 ? size / vocabulary : NNL_UNKNOWN;
    cntk_result(node, SHAPE(node_arena(node), size_multiply(shape_dim(table, 1).size, words)));
    node->macs = size_multiply(shape_count(table), words);
}

static void outer_product(NodeDraft *node) {
    int64_t size =
        size_multiply(shape_count(input_shape(node, 0)), shape_count(input_shape(node, 1)));
    cntk_result(node, SHAPE(node_arena(node), size));
}

// How much of its weights it multiplies depends on the data.
static void sampled_loss(NodeDraft *node) {
    cntk_single(node);
    node->macs = NNL_UNKNOWN;
}

#define LOSS(type, inputs, summary) {type, NNL_LOSS, inputs, cntk_scalar, summary}

// clang-format off
static const Operator own_types[] = {
    {"DynamicAxis", NNL_DATA, nullptr, nullptr, "Declares a sequence axis that inputs can name."},
    {"EnvironmentInput", NNL_DATA, nullptr, cntk_scalar, "A property of the run, such as whether it trains."},
    {"Mean", NNL_DATA, "input,value", precomputed, "The input's mean over the training data, computed beforehand.", "hasComputed=true"},
    {"InvStdDev", NNL_DATA, "input,value", precomputed, "One over the input's deviation in the training data, computed beforehand.", "hasComputed=true"},
    {"PerDimMeanVarNormalization", NNL_NORMALIZATION, "input,mean,inverseDeviation", cntk_like_first, "Subtracts a mean and divides by a deviation."},
    {"PerDimMeanVarDeNormalization", NNL_NORMALIZATION, "input,mean,inverseDeviation", cntk_like_first, "Multiplies by a deviation and adds a mean."},
    {"MaxPooling", NNL_POOLING, "input", cntk_pooling, "The maximum of each window.", "imageLayout=CHW", "imageLayout=HWC|CHW"},
    {"AveragePooling", NNL_POOLING, "input", cntk_pooling, "The mean of each window.", "imageLayout=CHW", "imageLayout=HWC|CHW"},
    {"QuantizedTimes", NNL_DENSE, "weights,input", cntk_times, "A matrix product in 16-bit integers.", "outputRank=1;inferInputRankToMap=-1"},
    {"DiagTimes", NNL_MATH, "diagonal,input", cntk_like_second, "Multiplies by a diagonal matrix that is given as a vector."},
    {"KhatriRaoProduct", NNL_MATH, "left,right", outer_product, "The flattened outer product of two samples."},
    {"LookupTable", NNL_EMBEDDING, "table,input", lookup_table, "Embeds each of the one-hot words in a sample."},
    {"SumColumnElements", NNL_MATH, "input", cntk_scalar, "Adds up the elements of each sample."},
    {"Diagonal", NNL_SHAPE, "input", nullptr, "The diagonal of a matrix."},
    {"RowRepeat", NNL_SHAPE, "input", row_repeat, "Repeats the input along its first axis."},
    {"LegacyReshape", NNL_SHAPE, "input", legacy_reshape, "Regroups elements into samples of another size."},
    {"Shift", NNL_RECURRENT, "input,boundary", cntk_like_first, "Moves the input along an axis."},
    {"PairNetwork", NNL_CONTROL, "input", cntk_like_first, "Takes a value from another network."},
    {"Trace", NNL_OTHER, "input", cntk_like_first, "Logs its input and passes it on."},
    {"EpochAccumulator", NNL_DATA, "input", cntk_like_first, "The input's mean over the epoch so far."},
    {"OutputMultiplexer", NNL_OTHER, "input", nullptr, "One of the outputs of a user's function."},
    {"UserDefinedV2Function", NNL_CUSTOM, "input...", nullptr, "A function that the user's program supplies."},
    {"GMMLogLikelihood", NNL_MATH, "prior,mean,logDeviation,input", cntk_scalar, "The log-likelihood under a mixture of Gaussians."},
    {"Clip", NNL_MATH, "min,max,input", cntk_elementwise, "Limits each element to a range."},
    {"GatherPacked", NNL_SHAPE, "indices,source", cntk_gather_packed, "Picks steps of a sequence by packed position."},
    {"ScatterPacked", NNL_SHAPE, "layout,indices,source", cntk_scatter_packed, "Spreads steps over a longer sequence, with zeros between them."},
    LOSS("SquareError", "target,prediction", "The sum of squared differences."),
    LOSS("CrossEntropy", "target,prediction", "The cross entropy between two distributions."),
    LOSS("CrossEntropyWithSoftmax", "target,prediction", "The cross entropy between the target and the softmax of the prediction."),
    LOSS("ClassificationError", "target,prediction,topN", "Counts the samples whose target is not among the best scores."),
    LOSS("Logistic", "target,prediction,weights", "Binary cross entropy, with optional weights."),
    LOSS("LambdaRank", "gain,prediction,group", "A ranking loss over the items of each query."),
    LOSS("NDCG1Eval", "gain,prediction,group", "Normalized discounted cumulative gain of the best-ranked item."),
    {"ClassBasedCrossEntropyWithSoftmax", NNL_LOSS, "target,input,weights,classScores", sampled_loss, "Cross entropy over a class and then a word within it."},
    {"NCEBasedCrossEntropyWithSoftmax", NNL_LOSS, "target,input,weights,bias", sampled_loss, "Cross entropy by noise-contrastive estimation.", nullptr, "evalMode=softmax|unnormalized|none"},
    LOSS("SequenceWithSoftmax", "labels,prediction,logLikelihood", "A sequence-training loss for speech."),
    LOSS("CRF", "labels,positionScores,transitionScores", "The loss of a linear-chain conditional random field."),
    LOSS("SequenceDecoderNode", "labels,positionScores,transitionScores", "The best label sequence of a conditional random field."),
    LOSS("DummyCriterion", "objective,derivative,prediction", "A loss whose value and gradient are computed elsewhere."),
    LOSS("MatrixL1Reg", "input", "The sum of magnitudes, as a penalty."),
    LOSS("MatrixL2Reg", "input", "The Frobenius norm, as a penalty."),
};

static const Operator normalization_before_13 =
    {"BatchNormalization", NNL_NORMALIZATION, "input,scale,bias,mean,inverseDeviation", cntk_like_first, "Normalizes by running statistics, then scales and shifts.",
     "blendTimeConstant=0;epsilon=1e-05;useCntkEngine=true;imageLayout=CHW", "imageLayout=HWC|CHW"};

static const Operator rnn_stack_since_14 =
    {"OptimizedRNNStack", NNL_RECURRENT, "weights,input", cntk_rnn_stack, "Recurrent layers run by cuDNN, with all their weights in one tensor.",
     "bidirectional=false;recurrentAxis=sequence axis"};

static const struct {
    const char *name, *current;
} other_names[] = {
    {"RectifiedLinear", "ReLU"}, {"ExponentialLinearUnit", "ELU"}, {"Cosine", "Cos"}, {"If", "Select"},
    {"RowStack", "Splice"}, {"RowSlice", "Slice"}, {"Padding", "Pad"}, {"OneHot", "OneHotOp"},
    {"TransposeDimensions", "TransposeAxes"}, {"Transpose", "TransposeAxes"},
    {"MaxUnpooling", "Unpooling"}, {"SumElements", "SumAll"}, {"Delay", "PastValue"},
    {"RNN", "OptimizedRNNStack"}, {"ErrorPrediction", "ClassificationError"},
    {"Scale", "ElementTimes"}, {"RowElementTimes", "ElementTimes"}, {"ColumnElementTimes", "ElementTimes"},
    {"ReconcileMBLayout", "ReconcileDynamicAxis"}, {"ToBatchAxisNode", "ToBatchAxis"},
    {"ToSequence", "ToSequenceOp"}, {"ToSequenceLike", "ToSequenceLikeOp"},
    {"UnpackSequence", "UnpackSequenceOp"}, {"CustomProxyOpNode", "CustomProxyOp"},
    {"PerDimMeanVarNormalizationNode", "PerDimMeanVarNormalization"},
    {"PerDimMeanVarDeNormalizationNode", "PerDimMeanVarDeNormalization"},
};
// clang-format on

OperatorIndex cntk_v1_operators(Arena *arena, uint64_t version) {
    OperatorIndex index = {};
    operators_add(arena, &index, &normalization_before_13, version < 13);
    operators_add(arena, &index, &rnn_stack_since_14, version >= 14);
    operators_add(arena, &index, own_types, COUNT_OF(own_types));
    cntk_add_primitives(arena, &index);
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        map_put(arena, &index.by_type, str(other_names[i].name),
                operators_find(&index, str(other_names[i].current)));
    }
    return index;
}
