// UFF's core operations, and the plug-ins and unconverted TensorFlow operations that are common.
#include "format/uff/rules.h"
#include "format/uff/uff.h"

#define WINDOW_DEFAULTS                                                                            \
    "number_groups=1;dilation=[1, 1];strides=[1, 1];padding=[0, 0];implicit_padding=null"
#define BATCH_NORM_INPUTS "input,gamma,beta,moving_mean,moving_variance"

// clang-format off
static const Operator operators[] = {
    {"Conv", NNL_CONVOLUTION, "input,weights", uff_convolution, "Slides learned kernels over the input.", WINDOW_DEFAULTS},
    {"ConvTranspose", NNL_CONVOLUTION, "input,weights,shape", uff_convolution_transposed, "Spreads each position over a larger output with learned kernels.", WINDOW_DEFAULTS},
    {"Pool", NNL_POOLING, "input", uff_pool, "The maximum or the mean of each window.", WINDOW_DEFAULTS},
    {"FullyConnected", NNL_DENSE, "input,weights", uff_fully_connected, "A matrix product."},
    {"BatchNorm", NNL_NORMALIZATION, BATCH_NORM_INPUTS, uff_batch_norm, "Normalizes by running statistics, then scales and shifts."},
    {"LRN", NNL_NORMALIZATION, "input", rule_same, "Divides by the energy of neighbouring channels."},
    {"Activation", NNL_ACTIVATION, "input", rule_same, "Applies an activation function to each element."},
    {"LeakyRelu", NNL_ACTIVATION, "input", rule_same, "Scales negative elements down by a fixed factor."},
    {"Softmax", NNL_ACTIVATION, "input", rule_same, "Turns scores into probabilities that sum to 1.", "axis=0"},
    {"Binary", NNL_MATH, "left,right", rule_broadcast, "Combines two operands element by element."},
    {"Unary", NNL_MATH, "input", rule_same, "Applies a function to each element."},
    {"Reduce", NNL_MATH, "input", uff_reduce, "Combines the elements along some axes into one."},
    {"ArgMax", NNL_MATH, "input", uff_arg_reduce, "The place of the largest element along an axis."},
    {"ArgMin", NNL_MATH, "input", uff_arg_reduce, "The place of the smallest element along an axis."},
    {"Identity", NNL_OTHER, "input", rule_same, "Passes its input on unchanged."},
    {"Shape", NNL_SHAPE, "input", uff_shape, "The sizes of the input's axes."},
    {"Reshape", NNL_SHAPE, "input,shape", uff_reshape, "Gives the same elements another shape."},
    {"Flatten", NNL_SHAPE, "input", uff_flatten, "Joins all axes but the batch into one."},
    {"Squeeze", NNL_SHAPE, "input", uff_squeeze, "Removes axes of size 1.", "axes=[]"},
    {"ExpandDims", NNL_SHAPE, "input", uff_expand_dims, "Adds an axis of size 1."},
    {"Transpose", NNL_SHAPE, "input", uff_transpose, "Reorders the axes."},
    {"Concat", NNL_SHAPE, "input...", uff_concat, "Joins its inputs along an axis."},
    {"Stack", NNL_SHAPE, "input...", uff_stack, "Joins its inputs along a new axis."},
    {"StridedSlice", NNL_SHAPE, "input,begin,end,strides", uff_strided_slice, "Takes a range along each axis.", "begin_mask=0;end_mask=0;shrink_axis_mask=0"},
    {"Pad", NNL_SHAPE, "input,padding", uff_pad, "Adds a border of zeros."},
    {"Gather", NNL_EMBEDDING, "data,indices", uff_gather, "Looks up rows of a table.", "validate_indices=true"},
    {"GatherV2", NNL_EMBEDDING, "data,indices", uff_gather, "Picks slices along an axis by index.", "axis=0"},

    {"_NMS_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: decodes SSD boxes and suppresses those that overlap a better one."},
    {"_BatchedNMS_TRT", NNL_CUSTOM, "boxes,scores", nullptr, "TensorRT plug-in: suppresses boxes that overlap a better one."},
    {"_GridAnchor_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: the anchor boxes of an SSD."},
    {"_GridAnchorRect_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: anchor boxes for feature maps that are not square."},
    {"_PriorBox_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: the prior boxes of one feature map."},
    {"_FlattenConcat_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: flattens its inputs and joins them."},
    {"_BatchTilePlugin_TRT", NNL_CUSTOM, "input...", nullptr, "TensorRT plug-in: repeats a constant for each item of the batch."},
    {"_ResizeNearest_TRT", NNL_CUSTOM, "input", nullptr, "TensorRT plug-in: enlarges an image by repeating pixels."},
    {"_CropAndResize", NNL_CUSTOM, "input...", nullptr, "Cuts boxes out of an image and brings them to one size."},
    {"_LReLU_TRT", NNL_ACTIVATION, "input", rule_same, "TensorRT plug-in: scales negative elements down by a fixed factor."},
    {"_Clip_TRT", NNL_ACTIVATION, "input", rule_same, "TensorRT plug-in: limits each element to a range."},

    {"_AddV2", NNL_MATH, "left,right", rule_broadcast, "Unconverted from TensorFlow: adds element by element."},
    {"_AddN", NNL_MATH, "input...", rule_broadcast, "Unconverted from TensorFlow: adds all its inputs."},
    {"_SquaredDifference", NNL_MATH, "left,right", rule_broadcast, "Unconverted from TensorFlow: the square of each difference."},
    {"_Erf", NNL_MATH, "input", rule_same, "Unconverted from TensorFlow: the error function of each element."},
    {"_Cast", NNL_MATH, "input", uff_cast, "Unconverted from TensorFlow: converts to another element type."},
    {"_LeakyRelu", NNL_ACTIVATION, "input", rule_same, "Unconverted from TensorFlow: scales negative elements down."},
    {"_BatchMatMul", NNL_DENSE, "left,right", uff_batch_matmul, "Unconverted from TensorFlow: a batch of matrix products.", "adj_x=false;adj_y=false"},
    {"_BatchMatMulV2", NNL_DENSE, "left,right", uff_batch_matmul, "Unconverted from TensorFlow: a batch of matrix products.", "adj_x=false;adj_y=false"},
    {"_FusedBatchNormV3", NNL_NORMALIZATION, BATCH_NORM_INPUTS, uff_batch_norm, "Unconverted from TensorFlow: batch normalization."},
    {"_MatrixBandPart", NNL_SHAPE, "input,lower,upper", rule_same, "Unconverted from TensorFlow: zeroes all but a band around the diagonal."},
    {"_MirrorPad", NNL_SHAPE, "input,padding", uff_pad, "Unconverted from TensorFlow: adds a mirrored border."},
    {"_ResizeNearestNeighbor", NNL_SHAPE, "input,size", uff_resize, "Unconverted from TensorFlow: resizes an image by repeating pixels."},
    {"_ResizeBilinear", NNL_SHAPE, "input,size", uff_resize, "Unconverted from TensorFlow: resizes an image by interpolation."},
};
// clang-format on

OperatorIndex uff_operators(Arena *arena) {
    OperatorIndex index = {};
    operators_add(arena, &index, operators, COUNT_OF(operators));
    return index;
}
