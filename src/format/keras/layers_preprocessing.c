// Layers that prepare images, sound, text and categories.
#include "format/keras/rules.h"

static void rule_resize(NodeDraft *node) {
    int64_t sizes[] = {setting_size(node, "height"), setting_size(node, "width")};
    computes(node, 0, with_spatial(node, input_shape(node, 0), sizes, 2));
}

static void rule_random_size(NodeDraft *node) {
    int64_t axis = strcmp(node->type, "RandomHeight") == 0 ? -3 : -2;
    computes(node, 0,
             shape_with_dim(node_arena(node), input_shape(node, 0), axis, dim_of(NNL_UNKNOWN)));
}

// The mode "int" gives indexes of `index_dtype`; other modes give vectors of `depth` numbers.
static void encodes(NodeDraft *node, int64_t depth, const DType *index_dtype) {
    Shape input = input_shape(node, 0);
    Str mode = setting_text(node, "output_mode");
    if (mode.size == 0 || str_is(mode, "int")) {
        output_set(node, 0, index_dtype, input);
        return;
    }
    bool appends = input.rank == 0 || (str_is(mode, "one_hot") && shape_dim(input, -1).size != 1);
    computes(
        node, 0,
        shape_splice(node_arena(node), input, input.rank - !appends, input.rank, &(Dim){depth}, 1));
}

static void rule_category_encoding(NodeDraft *node) {
    encodes(node, setting_size(node, "num_tokens"), input_dtype(node, 0));
}

static void rule_discretization(NodeDraft *node) {
    const Attr *boundaries = setting(node, "bin_boundaries");
    encodes(node, boundaries ? (int64_t)attr_count(boundaries) + 1 : setting_size(node, "num_bins"),
            layer_of(node)->reader->is_keras3 ? DTYPE(INT32) : DTYPE(INT64));
}

static void rule_hashing(NodeDraft *node) {
    encodes(node, setting_size(node, "num_bins"), DTYPE(INT64));
}

static int64_t vocabulary_size(const NodeDraft *node) {
    return setting_size(node, setting_flag(node, "pad_to_max_tokens", false) ? "max_tokens"
                                                                             : "vocabulary_size");
}

static void rule_lookup(NodeDraft *node) {
    if (setting_flag(node, "invert", false)) {
        bool gives_text = strcmp(node->type, "StringLookup") == 0;
        output_set(node, 0, gives_text ? DTYPE(STRING) : DTYPE(INT64), input_shape(node, 0));
    } else {
        encodes(node, vocabulary_size(node), DTYPE(INT64));
    }
}

static void rule_text_vectorization(NodeDraft *node) {
    bool gives_indexes = str_is(setting_text(node, "output_mode"), "int");
    int64_t size =
        gives_indexes ? setting_size(node, "output_sequence_length") : vocabulary_size(node);
    if (setting(node, "split") || !gives_indexes) {
        output_set(node, 0, gives_indexes ? DTYPE(INT64) : DTYPE(FLOAT32),
                   SHAPE(node_arena(node), shape_dim(input_shape(node, 0), 0).size, size));
    }
}

static void rule_mel_spectrogram(NodeDraft *node) {
    Shape input = input_shape(node, 0);
    int64_t samples = size_add(shape_dim(input, -1).size, 1);
    int64_t stride = setting_size(node, "sequence_stride");
    Dim dims[] = {dim_of(setting_size(node, "num_mel_bins")),
                  dim_of(samples >= 0 && stride > 0 ? size_add(samples / stride, 1) : NNL_UNKNOWN)};
    computes(node, 0, shape_splice(node_arena(node), input, input.rank - 1, input.rank, dims, 2));
}

// It convolves each channel with the real and the imaginary parts of Fourier's basis.
static void rule_stft_spectrogram(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Window window = window_of(node, 1, "frame_length");
    int64_t frame = setting_size(node, "frame_length");
    window.strides[0] = attr_as_int(setting(node, "frame_step"), frame / 2);
    int64_t length = 1; // the next power of two, unless it is given
    while (length >= 0 && length < frame) {
        length = size_multiply(length, 2);
    }
    length = setting(node, "fft_length") ? setting_size(node, "fft_length") : length;
    int64_t bins = length < 0 ? NNL_UNKNOWN : length / 2 + 1;
    Shape kernel = kernel_shape(arena, &window, 1, bins);
    Str mode = setting_text(node, "mode");
    if (!str_is(mode, "imag")) {
        has_weight(node, nullptr, "real_kernel", kernel);
    }
    if (!str_is(mode, "real")) {
        has_weight(node, nullptr, "imag_kernel", kernel);
    }
    Shape input = input_shape(node, 0);
    Dim channels = window_channels(&window, input);
    Shape frames = shape_window(arena, &window, input, channels);
    node->macs = macs_per_element(
        frames, size_multiply(shape_count(kernel), (int64_t)layer_of(node)->weights.count));
    int at = window.channels_last ? 2 : 3;
    computes(node, 0,
             setting_flag(node, "expand_dims", false)
                 ? shape_splice(arena, frames, at, at, &(Dim){bins}, 1)
                 : shape_with_dim(arena, frames, window.channels_last ? -1 : 1,
                                  dim_of(size_multiply(channels.size, bins))));
}

#define IMAGE_DEFAULTS                                                                             \
    "value_range=[0, 255];interpolation=bilinear;fill_value=0;bounding_box_format=null"
#define IMAGE(type, summary) LAYER(type, DATA, nullptr, rule_computes, summary, IMAGE_DEFAULTS)
#define LOOKUP_DEFAULTS                                                                            \
    "max_tokens=null;num_oov_indices=1;mask_token=null;invert=false;output_mode=int;sparse=false;" \
    "pad_to_max_tokens=false;idf_weights=null;vocabulary=null;encoding=utf-8;salt=null"

static const Operator layers[] = {
    LAYER("Rescaling", DATA, nullptr, rule_computes, "Multiplies by a constant and adds another.",
          "offset=0"),
    LAYER("Resizing", DATA, nullptr, rule_resize, "Scales images to a set size.",
          IMAGE_DEFAULTS ";crop_to_aspect_ratio=false;pad_to_aspect_ratio=false;"
                         "fill_mode=constant;antialias=false"),
    LAYER("CenterCrop", DATA, nullptr, rule_resize, "Keeps the middle of each image.", nullptr),
    LAYER("RandomCrop", DATA, nullptr, rule_resize, "Keeps a random part of each image.", nullptr),
    LAYER("RandomHeight RandomWidth", DATA, nullptr, rule_random_size,
          "Stretches images along one axis in training.", IMAGE_DEFAULTS),
    IMAGE("AugMix", "Blends chains of random changes to an image in training."),
    IMAGE("AutoContrast", "Stretches each image's values over the whole range."),
    IMAGE("ContrastLimitedAdaptiveHistogramEqualization",
          "Evens out brightness tile by tile, with a limit on contrast."),
    IMAGE("CutMix", "Pastes a patch of one image into another in training."),
    IMAGE("Equalization", "Evens out each channel's histogram."),
    IMAGE("MixUp", "Blends pairs of images in training."),
    IMAGE("RandAugment", "Applies a few randomly chosen changes in training."),
    IMAGE("RandomBrightness", "Shifts brightness at random in training."),
    IMAGE("RandomColorDegeneration", "Fades colours towards grey at random in training."),
    IMAGE("RandomColorJitter", "Varies brightness, contrast, saturation and hue in training."),
    IMAGE("RandomContrast", "Varies contrast at random in training."),
    IMAGE("RandomElasticTransform", "Warps images by a smooth random field in training."),
    IMAGE("RandomErasing", "Blanks a random patch in training."),
    IMAGE("RandomFlip", "Mirrors images at random in training."),
    IMAGE("RandomGaussianBlur", "Blurs images at random in training."),
    IMAGE("RandomGrayscale", "Turns some images grey in training."),
    IMAGE("RandomHue", "Shifts hue at random in training."),
    IMAGE("RandomInvert", "Inverts some images in training."),
    IMAGE("RandomPerspective", "Tilts images at random in training."),
    IMAGE("RandomPosterization", "Drops the low bits of colours in training."),
    IMAGE("RandomRotation", "Turns images at random in training."),
    IMAGE("RandomSaturation", "Varies saturation at random in training."),
    IMAGE("RandomSharpness", "Sharpens or softens images at random in training."),
    IMAGE("RandomShear", "Slants images at random in training."),
    IMAGE("RandomTranslation", "Moves images at random in training."),
    IMAGE("RandomZoom", "Zooms in or out at random in training."),
    IMAGE("Solarization", "Inverts the values above a threshold."),
    LAYER("MaxNumBoundingBoxes", DATA, nullptr, rule_computes,
          "Pads or cuts each image's list of boxes to a set length.", "fill_value=-1"),

    LAYER("MelSpectrogram", DATA, nullptr, rule_mel_spectrogram,
          "The energy of sound in bands of pitch, over time.",
          "fft_length=2048;sequence_stride=512;window=hann;sampling_rate=16000;num_mel_bins=128;"
          "min_freq=20;power_to_db=true;top_db=80;mag_exp=2;min_power=1e-10;ref_power=1"),
    LAYER("STFTSpectrogram", DATA, nullptr, rule_stft_spectrogram,
          "The short-time Fourier transform, as a convolution.",
          "mode=log;frame_length=256;window=hann;periodic=false;scaling=density;padding=valid;"
          "expand_dims=false"),

    LAYER("CategoryEncoding", DATA, nullptr, rule_category_encoding,
          "Turns indexes into one-hot, multi-hot or count vectors.",
          "output_mode=multi_hot;sparse=false"),
    LAYER("Discretization", DATA, nullptr, rule_discretization, "Sorts numbers into ranges.",
          "num_bins=null;epsilon=0.01;output_mode=int;sparse=false"),
    LAYER("Hashing", DATA, nullptr, rule_hashing, "Sorts values into bins by their hash.",
          "mask_value=null;salt=null;output_mode=int;sparse=false"),
    LAYER("HashedCrossing", DATA, nullptr, rule_hashing,
          "Sorts pairs of values into bins by their hash.", "output_mode=int;sparse=false"),
    LAYER("IntegerLookup", DATA, nullptr, rule_lookup, "Finds integers in a vocabulary.",
          LOOKUP_DEFAULTS ";oov_token=-1;vocabulary_dtype=int64;oov_method=floormod"),
    LAYER("StringLookup", DATA, nullptr, rule_lookup, "Finds strings in a vocabulary.",
          LOOKUP_DEFAULTS ";oov_token=[UNK]"),
    LAYER("TextVectorization", DATA, nullptr, rule_text_vectorization,
          "Cleans text, splits it into tokens and finds them in a vocabulary.",
          LOOKUP_DEFAULTS ";standardize=lower_and_strip_punctuation;split=whitespace;ngrams=null;"
                          "output_sequence_length=null;ragged=false"),
};
OPERATOR_TABLE(keras_preprocessing_layers, layers);
