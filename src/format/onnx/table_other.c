// Operators outside the standard domain.
#include "format/onnx/rules.h"

// ai.onnx.ml
static const Operator classical[] = {
    {"ArrayFeatureExtractor", NNL_DATA, "X,Y", nullptr, "Picks features by index."},
    {"Binarizer", NNL_DATA, "X", onnx_like_first, "1 above a threshold, 0 elsewhere.",
     "threshold=0"},
    {"CastMap", NNL_DATA, "X", nullptr, "Turns a map into a tensor.",
     "cast_to=TO_FLOAT;map_form=DENSE;max_map=1"},
    {"CategoryMapper", NNL_DATA, "X", nullptr, "Maps strings to integers, or back.",
     "default_int64=-1;default_string=_Unused"},
    {"DictVectorizer", NNL_DATA, "X", nullptr, "Turns a map into a row, by a vocabulary."},
    {"FeatureVectorizer", NNL_DATA, nullptr, nullptr, "Joins features into one row."},
    {"Imputer", NNL_DATA, "X", onnx_like_first, "Replaces missing values.",
     "replaced_value_float=0;replaced_value_int64=0"},
    {"LabelEncoder", NNL_DATA, "X", nullptr, "Maps each element through a table.",
     "default_int64=-1;default_string=_Unused"},
    {"OneHotEncoder", NNL_DATA, "X", nullptr, "Marks the category of each element.", "zeros=1"},
    {"ZipMap", NNL_DATA, "X", nullptr, "Pairs scores with their class labels."},
    {"Normalizer", NNL_NORMALIZATION, "X", nullptr, "Divides each row by its maximum or norm.",
     "norm=MAX"},
    {"Scaler", NNL_NORMALIZATION, "X", nullptr, "Shifts and scales each feature."},
    {"LinearClassifier", NNL_DENSE, "X", onnx_classical_model,
     "Scores classes by linear functions.", "multi_class=0;post_transform=NONE", .outputs = "Y,Z"},
    {"LinearRegressor", NNL_DENSE, "X", onnx_classical_model, "Predicts by linear functions.",
     "post_transform=NONE;targets=1"},
    {"SVMClassifier", NNL_OTHER, "X", onnx_classical_model,
     "Classifies with a support vector machine.", "kernel_type=LINEAR;post_transform=NONE",
     .outputs = "Y,Z"},
    {"SVMRegressor", NNL_OTHER, "X", onnx_classical_model,
     "Predicts with a support vector machine.",
     "kernel_type=LINEAR;n_supports=0;one_class=0;post_transform=NONE"},
    {"TreeEnsemble", NNL_OTHER, "X", onnx_classical_model,
     "Combines the leaves that decision trees reach.", "aggregate_function=1;post_transform=0"},
    {"TreeEnsembleClassifier", NNL_OTHER, "X", onnx_classical_model,
     "Classifies with decision trees.", "post_transform=NONE", .outputs = "Y,Z"},
    {"TreeEnsembleRegressor", NNL_OTHER, "X", onnx_classical_model, "Predicts with decision trees.",
     "aggregate_function=SUM;post_transform=NONE"},
};

// ai.onnx.preview.training
static const Operator training[] = {
    {"Adagrad", NNL_OTHER, "R,T,inputs...", nullptr, "One step of the Adagrad optimizer.",
     "decay_factor=0;epsilon=1e-06;norm_coefficient=0"},
    {"Adam", NNL_OTHER, "R,T,inputs...", nullptr, "One step of the Adam optimizer.",
     "alpha=0.9;beta=0.999;epsilon=1e-06;norm_coefficient=0;norm_coefficient_post=0"},
    {"Gradient", NNL_OTHER, nullptr, rule_unknown_cost, "The derivative of one value by others."},
    {"Momentum", NNL_OTHER, "R,T,inputs...", nullptr,
     "One step of gradient descent with momentum."},
};

// com.microsoft: the fused operators that ONNX Runtime's optimizer writes most
static const Operator runtime[] = {
    {"MatMulNBits", NNL_DENSE, "A,packed,scales,zero_points,g_idx,bias", onnx_matmul_packed,
     "Matrix product with weights quantized in blocks.", "accuracy_level=0"},
    {"FusedConv", NNL_CONVOLUTION, "X,W,B,Z", onnx_conv, "Convolution followed by an activation."},
    {"FusedGemm", NNL_DENSE, "A,B,C", onnx_gemm, "Gemm followed by an activation.",
     "alpha=1;beta=1;transA=0;transB=0"},
    {"GroupQueryAttention", NNL_ATTENTION,
     "query,key,value,past_key,past_value,seqlens_k,total_sequence_length,cos_cache,sin_cache,"
     "input...",
     rule_unknown_cost, "Attention in which heads share keys and values.",
     .outputs = "output,present_key,present_value"},
    {"MultiHeadAttention", NNL_ATTENTION,
     "query,key,value,bias,key_padding_mask,attention_bias,past_key,past_value,input...",
     rule_unknown_cost, "Attention with several heads.",
     .outputs = "output,present_key,present_value"},
    {"RotaryEmbedding", NNL_ATTENTION, "input,position_ids,cos_cache,sin_cache", onnx_like_first,
     "Rotates pairs of features by angles that depend on position.", "interleaved=0"},
    {"SkipLayerNormalization", NNL_NORMALIZATION, "input,skip,gamma,beta,bias", onnx_like_first,
     "Adds a residual and normalizes.", .outputs = "output,mean,inv_std_var,input_skip_bias_sum"},
    {"SkipSimplifiedLayerNormalization", NNL_NORMALIZATION, "input,skip,gamma,bias",
     onnx_like_first, "Adds a residual and divides by the root mean square.",
     .outputs = "output,mean,inv_std_var,input_skip_bias_sum"},
    {"BiasGelu", NNL_ACTIVATION, "A,bias", onnx_like_first, "Adds a bias and applies GELU."},
    {"FastGelu", NNL_ACTIVATION, "X,bias", onnx_like_first,
     "Adds a bias and approximates GELU with tanh."},
    {"Gelu", NNL_ACTIVATION, "X", onnx_like_first,
     "Scales values by the normal distribution function."},
    {"QuickGelu", NNL_ACTIVATION, "X", onnx_like_first, "x times sigmoid(alpha x).", "alpha=1.702"},
    {"DequantizeLinear", NNL_QUANTIZATION, "x,x_scale,x_zero_point", onnx_dequantize,
     "(x - zero point) times a scale."},
    {"QuantizeLinear", NNL_QUANTIZATION, "x,y_scale,y_zero_point", onnx_quantize,
     "Rounds x / scale and adds a zero point."},
};

void onnx_add_other_domains(Onnx *onnx) {
    operators_add(onnx->scratch, &onnx->classical, classical, COUNT_OF(classical));
    operators_add(onnx->scratch, &onnx->training, training, COUNT_OF(training));
    operators_add(onnx->scratch, &onnx->runtime, runtime, COUNT_OF(runtime));
}
