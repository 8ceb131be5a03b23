// Blocks: the layers and composite operations of CNTK's libraries, each a graph of primitives.
#include "format/cntk/rules.h"

// The last inputs of a block are the arguments of its body.
static void block(NodeDraft *node) {
    GraphDraft *body = node->bodies.items[0];
    bool learned = node->context == nullptr;
    for (size_t i = 0; i < body->inputs.count; i++) {
        ValueDraft *inner = body->inputs.items[i];
        const ValueDraft *outer = input_value(node, node->inputs.count - body->inputs.count + i);
        if (outer) {
            Shape shape = shape_merge(node_arena(node), inner->shape, outer->shape);
            const DType *dtype = inner->dtype == DTYPE(UNKNOWN) ? outer->dtype : inner->dtype;
            learned |= dtype != inner->dtype || !shape_equal(shape, inner->shape);
            inner->shape = shape;
            inner->dtype = dtype;
        }
    }
    // Otherwise recurrences inside recurrences would multiply the work.
    if (learned) {
        node->context = body;
        infer_graph(body);
    }
    for (size_t i = 0; i < body->outputs.count; i++) {
        const ValueDraft *result = body->outputs.items[i];
        if (result) {
            output_set(node, i, result->dtype, result->shape);
        }
    }
}

#define BLOCK(type, category, summary) {type, category, nullptr, block, summary}

// clang-format off
static const Operator blocks[] = {
    BLOCK("Dense", NNL_DENSE, "A fully connected layer, with its bias and activation."),
    BLOCK("Embedding", NNL_EMBEDDING, "Maps one-hot words to vectors."),
    BLOCK("Convolution", NNL_CONVOLUTION, "A convolution layer, with its bias and activation."),
    BLOCK("SequentialConvolution", NNL_CONVOLUTION, "A convolution that also slides along the sequence."),
    BLOCK("ConvolutionTranspose", NNL_CONVOLUTION, "A transposed convolution layer, with its bias and activation."),
    BLOCK("MaxPooling", NNL_POOLING, "The maximum of each window."),
    BLOCK("AveragePooling", NNL_POOLING, "The mean of each window."),
    BLOCK("GlobalMaxPooling", NNL_POOLING, "The maximum of each channel."),
    BLOCK("GlobalAveragePooling", NNL_POOLING, "The mean of each channel."),
    BLOCK("MaxUnpooling", NNL_POOLING, "Puts pooled maxima back where they came from."),
    BLOCK("Dropout", NNL_DROPOUT, "Zeroes random elements during training."),
    BLOCK("BatchNormalization", NNL_NORMALIZATION, "Normalizes by running statistics, then scales and shifts."),
    BLOCK("LayerNormalization", NNL_NORMALIZATION, "Normalizes each sample, then scales and shifts."),
    BLOCK("LocalResponseNormalization", NNL_NORMALIZATION, "Divides by the energy of neighbouring channels."),
    BLOCK("MeanVarianceNormalization", NNL_NORMALIZATION, "Gives each sample or channel zero mean and unit variance."),
    BLOCK("PerDimMeanVarianceNormalize", NNL_NORMALIZATION, "Subtracts a given mean and divides by a given deviation."),
    BLOCK("Stabilizer", NNL_NORMALIZATION, "Multiplies by one learned positive factor."),
    BLOCK("LSTM", NNL_RECURRENT, "One step of a long short-term memory cell."),
    BLOCK("GRU", NNL_RECURRENT, "One step of a gated recurrent unit."),
    BLOCK("RNNStep", NNL_RECURRENT, "One step of a plain recurrent cell."),
    BLOCK("RNNUnit", NNL_RECURRENT, "One step of a plain recurrent cell."),
    BLOCK("Recurrence", NNL_RECURRENT, "Runs a step function along a sequence."),
    BLOCK("RecurrenceFrom", NNL_RECURRENT, "Runs a step function along a sequence, from a given state."),
    BLOCK("Fold", NNL_RECURRENT, "Runs a step function along a sequence and keeps the last state."),
    BLOCK("UnfoldFrom", NNL_RECURRENT, "Generates a sequence from a state."),
    BLOCK("Delay", NNL_RECURRENT, "Moves a sequence by some steps."),
    BLOCK("AttentionModel", NNL_ATTENTION, "Weighs an encoder's states by their match with a decoder's."),
    BLOCK("Activation", NNL_ACTIVATION, "An activation function as a layer."),
    BLOCK("Softmax", NNL_ACTIVATION, "Turns scores along an axis into probabilities."),
    BLOCK("LogSoftmax", NNL_ACTIVATION, "The logarithm of the softmax along an axis."),
    BLOCK("LeakyReLU", NNL_ACTIVATION, "Scales negative elements down by a fixed factor."),
    BLOCK("PReLU", NNL_ACTIVATION, "Scales negative elements by a learned factor."),
    BLOCK("ELU", NNL_ACTIVATION, "Keeps positive elements, and lets the others level off."),
    BLOCK("SELU", NNL_ACTIVATION, "The scaled, self-normalizing form of ELU."),
    BLOCK("Softplus", NNL_ACTIVATION, "log(1 + exp(x)) of each element."),
    BLOCK("Softsign", NNL_ACTIVATION, "x / (1 + |x|) of each element."),
    BLOCK("HardSigmoid", NNL_ACTIVATION, "A straight line, clipped to [0, 1]."),
    BLOCK("CrossEntropyWithSoftmax", NNL_LOSS, "The cross entropy between the target and the softmax of the prediction."),
    BLOCK("BinaryCrossEntropy", NNL_LOSS, "The cross entropy of independent yes-or-no predictions."),
    BLOCK("WeightedBinaryCrossEntropy", NNL_LOSS, "Binary cross entropy with a weight for each sample."),
    BLOCK("ClassificationError", NNL_LOSS, "1 for a sample whose target is not among the best scores."),
    BLOCK("SquaredError", NNL_LOSS, "The sum of squared differences."),
    BLOCK("NCELoss", NNL_LOSS, "Cross entropy by noise-contrastive estimation."),
    BLOCK("ElementDivide", NNL_MATH, "Divides element by element."),
    BLOCK("ElementMax", NNL_MATH, "The larger of two elements."),
    BLOCK("ElementMin", NNL_MATH, "The smaller of two elements."),
    BLOCK("Sum", NNL_MATH, "Adds its inputs element by element."),
    BLOCK("Mean", NNL_MATH, "Averages its inputs element by element."),
    BLOCK("Square", NNL_MATH, "Squares each element."),
    BLOCK("Round", NNL_MATH, "Rounds each element to the nearest whole number."),
    BLOCK("Ceil", NNL_MATH, "Rounds each element up."),
    BLOCK("Flatten", NNL_SHAPE, "Reshapes to a matrix."),
    BLOCK("Unsqueeze", NNL_SHAPE, "Adds axes of size 1."),
    BLOCK("DepthToSpace", NNL_SHAPE, "Moves channels into blocks of pixels."),
    BLOCK("SpaceToDepth", NNL_SHAPE, "Moves blocks of pixels into channels."),
    BLOCK("Sequence::Slice", NNL_SHAPE, "Takes a range of steps, such as the first or the last."),
    BLOCK("Sequence::Gather", NNL_SHAPE, "Keeps the steps at which a condition holds."),
    BLOCK("Sequence::Scatter", NNL_SHAPE, "Spreads steps to where a condition holds."),
    BLOCK("Sequence::BroadcastAs", NNL_SHAPE, "Repeats a value for every step of a sequence."),
    BLOCK("Sequence::IsFirst", NNL_SHAPE, "1 at the first step of a sequence."),
    BLOCK("Sequence::IsLast", NNL_SHAPE, "1 at the last step of a sequence."),
    BLOCK("Sequence::ReduceElements", NNL_MATH, "Combines the steps of a sequence into one."),
    BLOCK("Sequence::Softmax", NNL_ACTIVATION, "Turns scores along a sequence into probabilities."),
};
// clang-format on

const Operator *cntk_block(Str name) {
    static const Operator other =
        BLOCK("Block", NNL_CONTROL, "A graph that is used as one operation.");
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (str_is_nocase(name, blocks[i].type)) {
            return &blocks[i];
        }
    }
    return &other;
}
