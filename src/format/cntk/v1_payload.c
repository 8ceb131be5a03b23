// The payload of every node type that has one, through all model versions. Attributes take the
// names that version 2 gives them.
#include "format/cntk/v1.h"
#include "rule/rule.h"

typedef enum {
    BOOL,
    I32,
    U32,
    U64,
    F32,
    F64,
    ELEMENT,
    STRING,
    BYTE_STRING,
    DIMS,
    IMAGE_DIMS,
    FLAGS,
    NUMBERS,
    AXIS
} FieldKind;

// A list of fields ends with a null name.
typedef struct {
    const char *name;
    FieldKind kind;
    unsigned since; // the model version that added it
} Field;

#define FIELDS(...) ((const Field[]){__VA_ARGS__, {}})

static Arena *arena_of(const V1Payload *payload) {
    return payload->in->builder->arena;
}

static void add(V1Payload *payload, const char *name, Attr value) {
    vec_push(arena_of(payload), &payload->attributes, attr_named(name, value));
}

// Axes count from 1, fastest first.
static Attr axis_of(int64_t axis) {
    static const char *const names[] = {AXIS_ALL_STATIC, AXIS_ALL, "sequence axis", "batch axis"};
    return axis <= 0 && axis >= -3 ? attr_text(names[-axis]) : attr_int(-axis);
}

static Attr read_value(V1Payload *payload, FieldKind kind);

static Attr read_list(V1Payload *payload, FieldKind kind, uint64_t count) {
    Attr *items = NEW_ARRAY(arena_of(payload), Attr, count);
    for (uint64_t i = 0; i < count; i++) {
        items[i] = read_value(payload, kind);
    }
    return (Attr){.kind = NNL_LIST, .count = (uint32_t)count, .items = items};
}

// Of something that there is one of for each axis.
static uint64_t axis_count(V1Stream *in, uint64_t count) {
    in->cursor.failed |= count > LIMIT_RANK;
    return in->cursor.failed ? 0 : count;
}

static Attr read_byte_string(V1Payload *payload) {
    Cursor *cursor = &payload->in->cursor;
    size_t size = strnlen(cursor->bytes.data + cursor->at, cursor_left(cursor));
    return attr_string(arena_of(payload), str_slice(cursor_take(cursor, size + 1), 0, size));
}

static Attr read_value(V1Payload *payload, FieldKind kind) {
    V1Stream *in = payload->in;
    switch (kind) {
    case BOOL:
        return attr_bool(cursor_u8(&in->cursor) != 0);
    case I32:
        return attr_int(cursor_i32(&in->cursor));
    case U32:
        return attr_int(cursor_u32(&in->cursor));
    case U64:
        return attr_uint(arena_of(payload), cursor_u64(&in->cursor));
    case F32:
        return attr_float32(cursor_f32(&in->cursor));
    case F64:
        return attr_float(cursor_f64(&in->cursor));
    case ELEMENT:
        return v1_element(in, payload->dtype);
    case STRING:
        return attr_string(arena_of(payload), v1_string(in));
    case BYTE_STRING:
        return read_byte_string(payload);
    case DIMS:
    case IMAGE_DIMS:
        return v1_shape(in, kind == IMAGE_DIMS);
    case FLAGS: {
        Attr flags = read_list(payload, BOOL, axis_count(in, cursor_u64(&in->cursor)));
        return cntk_reversed(arena_of(payload), &flags);
    }
    case NUMBERS:
        return read_list(payload, U64, v1_count(in, 8));
    default:
        return axis_of(cursor_i32(&in->cursor));
    }
}

static void read_fields(V1Payload *payload, const Field *fields) {
    for (const Field *field = fields; field->name; field++) {
        if (payload->in->version >= field->since) {
            Attr value = read_value(payload, field->kind);
            if (!payload->in->cursor.failed) {
                add(payload, field->name, value);
            }
        }
    }
}

static Shape read_shape(V1Payload *payload, bool or_image) {
    Attr sizes = v1_shape(payload->in, or_image);
    return payload->in->cursor.failed ? SHAPE_UNKNOWN : shape_of_attr(arena_of(payload), &sizes);
}

// ---- Inputs and stored values ----

static void read_input(V1Payload *payload) {
    V1Stream *in = payload->in;
    int64_t rows = cursor_i64(&in->cursor);
    cursor_u64(&in->cursor);
    payload->shape = read_shape(payload, true);
    if (rows != 0 && rows != shape_count(payload->shape)) {
        payload->shape = SHAPE(arena_of(payload), rows);
    }
    if (in->version >= 8 && cursor_u32(&in->cursor) == 1) {
        read_fields(payload, FIELDS({"dynamicAxis", STRING}));
    }
    read_fields(payload, FIELDS({"learningRateMultiplier", F32, 10}));
}

static void read_matrix(V1Payload *payload) {
    payload->has_matrix = true;
    payload->matrix = v1_matrix(payload->in);
}

static void read_parameter(V1Payload *payload) {
    Cursor *cursor = &payload->in->cursor;
    if (payload->in->version >= 3) {
        read_fields(payload, FIELDS({"learningRateMultiplier", F32}));
        payload->shape = read_shape(payload, false);
    } else {
        add(payload, "learningRateMultiplier", attr_float(cursor_u8(cursor) != 0));
        int64_t rows = cursor_i64(cursor);
        Dim columns = dim_of(cursor_i64(cursor));
        Shape column = rows != 0 ? SHAPE(arena_of(payload), rows) : read_shape(payload, true);
        payload->shape =
            shape_splice(arena_of(payload), column, 0, 0, &columns, rows != 0 || columns.size > 1);
    }
    read_matrix(payload);
}

static void read_precomputed(V1Payload *payload) {
    read_fields(payload, FIELDS({"hasComputed", BOOL}));
    read_matrix(payload);
}

// ---- Windows ----

// clang-format off
static const Field window_fields[] = {
    {"kernelShape", DIMS, 5}, {"mapCount", DIMS, 5}, {"strides", DIMS, 5}, {"sharing", FLAGS, 5},
    {"autoPadding", FLAGS, 5}, {"lowerPad", DIMS, 5}, {"upperPad", DIMS, 5}, {"poolKind", I32, 5},
    {"imageLayout", I32, 5}, {"maxTempMemSizeInSamples", U64, 5}, {"transpose", BOOL, 9},
    {"outputShape", DIMS, 20}, {"ceilOutDim", BOOL, 21}, {"includePad", BOOL, 23}, {}};
// clang-format on

// The rest of a width that has been read, and of its height.
static void add_area(V1Payload *payload, const char *name, int64_t width) {
    int64_t sizes[] = {cursor_i64(&payload->in->cursor), width};
    add(payload, name, attr_ints(arena_of(payload), sizes, 2));
}

static void read_convolution(V1Payload *payload) {
    Cursor *cursor = &payload->in->cursor;
    if (payload->in->version >= 5) {
        read_fields(payload, window_fields);
        read_fields(payload, FIELDS({"convolution2D", BOOL}, {"dilation", DIMS, 18}));
        return;
    }
    add_area(payload, "kernelShape", cursor_i64(cursor));
    add_area(payload, "strides", cursor_i64(cursor));
    add(payload, "mapCount", read_list(payload, U32, 1));
    read_fields(payload, FIELDS({"imageLayout", U32}));
    add(payload, "autoPadding", read_list(payload, BOOL, 1));
    read_fields(payload, FIELDS({"maxTempMemSizeInSamples", U64}));
    add(payload, "convolution2D", attr_bool(true));
}

static void read_old_pooling(V1Payload *payload) {
    int64_t width = cursor_u32(&payload->in->cursor);
    read_fields(payload, FIELDS({"imageLayout", U32}));
    add_area(payload, "kernelShape", width);
    add_area(payload, "strides", cursor_i64(&payload->in->cursor));
}

// ---- Axes ----

// One item by its own name, or a list by that of version 2.
static void add_per_axis(V1Payload *payload, const char *name, const Attr *items, size_t count) {
    if (count == 1) {
        add(payload, name, items[0]);
    } else {
        add(payload, text_format(arena_of(payload), "%sVec", name),
            attr_list(arena_of(payload), items, count));
    }
}

static void read_transpose(V1Payload *payload) {
    V1Stream *in = payload->in;
    int32_t first = in->version >= 3 ? cursor_i32(&in->cursor) : 1;
    int32_t second = in->version >= 3 ? cursor_i32(&in->cursor) : 2;
    if (in->version < 25 || first != 0 || second != 0) {
        add(payload, "axis1", axis_of(first));
        add(payload, "axis2", axis_of(second));
        return;
    }
    int64_t order[LIMIT_RANK];
    uint64_t count = axis_count(in, cursor_u64(&in->cursor));
    for (uint64_t i = count; i-- > 0;) {
        order[i] = ~cursor_i64(&in->cursor); // these count from 0
    }
    add(payload, "axisVec", attr_ints(arena_of(payload), order, count));
}

static void read_reshape(V1Payload *payload) {
    int64_t begin = cursor_i32(&payload->in->cursor), end = cursor_i32(&payload->in->cursor);
    Attr shape = v1_shape(payload->in, false);
    int64_t sizes[LIMIT_RANK];
    for (uint32_t i = 0; i < shape.count; i++) {
        sizes[i] = shape.items[i].integer == 0 ? -1 : shape.items[i].integer;
    }
    add(payload, "newShape", attr_ints(arena_of(payload), sizes, shape.count));
    add(payload, "beginAxis", end > 0 ? cntk_bound(end - 1) : attr_int(0));
    add(payload, "endAxis", cntk_bound(begin > 0 ? begin - 1 : 0));
}

static void read_slice(V1Payload *payload) {
    V1Stream *in = payload->in;
    Attr axes[LIMIT_RANK], begins[LIMIT_RANK], ends[LIMIT_RANK], steps[LIMIT_RANK];
    uint64_t count = axis_count(in, in->version >= 22 ? cursor_u32(&in->cursor) : 1);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t begin = cursor_u64(&in->cursor), length = cursor_u64(&in->cursor);
        begins[i] = attr_int((int32_t)begin);
        ends[i] = attr_int((int32_t)(begin + length));
        axes[i] = in->version >= 3 ? read_value(payload, AXIS) : axis_of(1);
        steps[i] = in->version >= 27 ? read_value(payload, I32) : attr_int(1);
    }
    add_per_axis(payload, "axis", axes, count);
    add_per_axis(payload, "beginIndex", begins, count);
    add_per_axis(payload, "endIndex", ends, count);
    add_per_axis(payload, "sliceStrides", steps, count);
}

static void read_row_stack(V1Payload *payload) {
    add(payload, "axis", payload->in->version >= 3 ? read_value(payload, AXIS) : axis_of(1));
}

static void read_reduce(V1Payload *payload) {
    V1Stream *in = payload->in;
    Attr axes =
        read_list(payload, AXIS, axis_count(in, in->version >= 27 ? cursor_u32(&in->cursor) : 1));
    bool all = false;
    attr_each(axis, &axes) {
        all |= attr_string_is(axis, AXIS_ALL) || attr_string_is(axis, AXIS_ALL_STATIC);
    }
    add_per_axis(payload, "axis", axes.items, axes.count);
    read_fields(payload, FIELDS({"reductionOpName", STRING}));
    bool keep = in->version >= 24 ? cursor_u8(&in->cursor) != 0 : !all;
    add(payload, "reductionKeepDimensions", attr_bool(keep));
    if (all && !keep) {
        payload->shape = SHAPE(arena_of(payload), 1);
    }
}

// ---- Recurrence, normalization, chance and losses ----

static void read_delay(V1Payload *payload) {
    Cursor *cursor = &payload->in->cursor;
    read_fields(payload, FIELDS({"offset", I32}));
    if (payload->in->version >= 4) {
        payload->shape = read_shape(payload, false);
    } else {
        payload->shape = SHAPE(arena_of(payload), cursor_i64(cursor));
        cursor_u64(cursor);
    }
    if (shape_count(payload->shape) == 0) {
        payload->shape = SHAPE_UNKNOWN;
    }
    read_fields(payload, FIELDS({"initialState", ELEMENT, 2}));
}

static void read_rnn_stack(V1Payload *payload) {
    V1Stream *in = payload->in;
    add(payload, "bidirectional", attr_bool(cursor_u64(&in->cursor) != 0));
    read_fields(payload, FIELDS({"numLayers", U64}, {"hiddenSize", U64}, {"recurrentOp", STRING}));
    int32_t axis = in->version >= 14 ? cursor_i32(&in->cursor) : -1;
    add(payload, "recurrentAxis", axis_of(axis == -1 ? -2 : axis));
}

static void read_normalization(V1Payload *payload) {
    V1Stream *in = payload->in;
    const char *counter = in->version >= 13 ? "samplesSeen" : "minibatchesSeen";
    uint32_t written = 0x10004; // before version 6 the node had a version of its own
    if (in->version < 6) {
        written = cursor_u32(&in->cursor);
        cursor_take(&in->cursor, 5);
    }
    read_fields(payload,
                FIELDS({"spatial", BOOL},
                       {written >= 0x10004 ? "normalizationTimeConstant" : "expAvgFactor", F64},
                       {"blendTimeConstant", F64, 6}));
    if (written >= 0x10002) {
        read_fields(payload, FIELDS({"imageLayout", I32}));
        read_fields(payload,
                    in->version == 19 ? FIELDS({"runCountIsZero", BOOL}) : FIELDS({counter, U64}));
    }
    if (written >= 0x10003) {
        read_fields(payload, FIELDS({"epsilon", F64}, {"useCntkEngine", BOOL}));
    }
}

static void read_generator(V1Payload *payload) {
    // In version 16 the seed is an unsigned long, which is short on Windows.
    bool is_short = payload->in->version == 16 && v1_record_ahead(payload->in, 12);
    read_fields(payload, FIELDS({"rngSeed", is_short ? U32 : U64, 16}, {"rngOffset", U64, 16}));
}

static void read_random_sample(V1Payload *payload) {
    read_fields(payload, FIELDS({"allowDuplicates", BOOL}, {"numSamples", U64}));
    read_generator(payload);
}

// Early files lack the mode, and no version tells them apart.
static void read_noise_contrastive(V1Payload *payload) {
    if (!v1_record_ahead(payload->in, 0)) {
        read_fields(payload, FIELDS({"evalMode", I32}));
    }
}

// The same holds for the fifth path.
static void read_lattice(V1Payload *payload) {
    read_fields(payload, FIELDS({"SymListPath", STRING}, {"PhonePath", STRING},
                                {"StateListPath", STRING}, {"TransProbPath", STRING}));
    if (!v1_record_ahead(payload->in, 6 * sizeof(double) + 2)) {
        read_fields(payload, FIELDS({"LatticeConfigPath", STRING}));
    }
    read_fields(payload, FIELDS({"FrameDropThresh", F64}, {"HSmoothingWeight", F64},
                                {"SeqGammarAMF", F64}, {"SeqGammarLMF", F64},
                                {"SeqGammarWordPen", F64}, {"SeqGammarBMMIFactor", F64},
                                {"SeqGammarUsesMBR", BOOL}, {"DoReferenceAlign", BOOL}));
}

// ---- The table ----

#define TIMES_FIELDS {"outputRank", U64, 3}, {"inferInputRankToMap", I32, 12}

// clang-format off
static const struct {
    const char *type;
    void (*read)(V1Payload *payload); // or else
    const Field *fields;
} payloads[] = {
    {"LearnableParameter", read_parameter},
    {"InputValue", read_input},
    {"SparseInputValue", read_input},
    {"Mean", read_precomputed},
    {"InvStdDev", read_precomputed},
    {"Times", nullptr, FIELDS(TIMES_FIELDS)},
    {"TransposeTimes", nullptr, FIELDS(TIMES_FIELDS)},
    {"QuantizedTimes", nullptr, FIELDS(TIMES_FIELDS, {"bitShiftA", U64}, {"bitShiftB", U64})},
    {"Convolution", read_convolution},
    {"ConvolutionSequenceShape", read_convolution},
    {"Pooling", nullptr, window_fields},
    {"Unpooling", nullptr, window_fields},
    {"MaxPooling", read_old_pooling},
    {"AveragePooling", read_old_pooling},
    {"ROIPooling", nullptr, FIELDS({"roiOutputShape", DIMS}, {"poolKind", I32, 26}, {"spatialScale", F64, 26})},
    {"BatchNormalization", read_normalization},
    {"Dropout", read_generator},
    {"RandomSample", read_random_sample},
    {"RandomSampleInclusionFrequency", read_random_sample},
    {"PastValue", read_delay},
    {"FutureValue", read_delay},
    {"Shift", nullptr, FIELDS({"fromOffset", I32}, {"boundaryMode", I32}, {"shiftDim", I32})},
    {"OptimizedRNNStack", read_rnn_stack},
    {"TransposeAxes", read_transpose},
    {"Reshape", read_reshape},
    {"LegacyReshape", nullptr, FIELDS({"numRows", U64}, {"imageShape", IMAGE_DIMS})},
    {"Slice", read_slice},
    {"Splice", read_row_stack},
    {"RowRepeat", nullptr, FIELDS({"numRepeats", U64})},
    {"ReduceElements", read_reduce},
    {"Crop", nullptr, FIELDS({"xOffset", F64}, {"yOffset", F64})},
    {"Where", nullptr, FIELDS({"dynamicAxis", STRING, 11})},
    {"ToSequenceOp", nullptr, FIELDS({"dynamicAxis", STRING})},
    {"UnpackSequenceOp", nullptr, FIELDS({"sequenceUnpackPaddingValue", ELEMENT}, {"sequenceUnpackSuppressMaskOutput", BOOL})},
    {"EnvironmentInput", nullptr, FIELDS({"property", STRING})},
    {"EyeLikeOp", nullptr, FIELDS({"OutputSparse", BOOL})},
    {"EditDistanceError", nullptr, FIELDS({"SubstitutionPenalty", F32}, {"DeletionPenalty", F32}, {"InsertionPenalty", F32},
                                       {"SquashInputs", BOOL}, {"TokensToIgnore", NUMBERS})},
    {"ForwardBackward", nullptr, FIELDS({"DelayConstraint", I32}, {"BlankTokenId", U64})},
    {"NCEBasedCrossEntropyWithSoftmax", read_noise_contrastive},
    {"LatticeSequenceWithSoftmax", read_lattice},
    {"Trace", nullptr, FIELDS({"message", STRING}, {"logFirst", U64}, {"logFrequency", U64}, {"logGradientToo", BOOL},
                           {"isCategoryLabel", BOOL}, {"labelMappingFile", STRING}, {"isSparse", BOOL}, {"transpose", BOOL},
                           {"prologue", BYTE_STRING}, {"epilogue", BYTE_STRING}, {"sequenceSeparator", BYTE_STRING},
                           {"sequencePrologue", BYTE_STRING}, {"sequenceEpilogue", BYTE_STRING}, {"elementSeparator", BYTE_STRING},
                           {"sampleSeparator", BYTE_STRING}, {"precisionFormat", BYTE_STRING}, {"onlyUpToRow", U64}, {"onlyUpToT", U64})},
};
// clang-format on

void v1_read_payload(V1Payload *payload, Str type) {
    for (size_t i = 0; i < COUNT_OF(payloads); i++) {
        if (!str_is(type, payloads[i].type)) {
            continue;
        }
        if (payloads[i].read) {
            payloads[i].read(payload);
        } else {
            read_fields(payload, payloads[i].fields);
        }
        return;
    }
}
