"""Writes CNTK's version 2 files. Shapes and axes are given as the file has them: fastest first."""

import struct
from collections import namedtuple

import numpy as np

from protobuf_writer import Float32, Packed, binary, entry, varint, zigzag

Axis = namedtuple("Axis", "index name", defaults=[""])
Int = namedtuple("Int", "value")

DYNAMIC = 2**31 - 1
BATCH = Axis(DYNAMIC, "defaultBatchAxis")
SEQUENCE = Axis(DYNAMIC, "defaultDynamicAxis")
ALL_STATIC, END, ALL = Axis(DYNAMIC - 1), Axis(DYNAMIC - 3), Axis(DYNAMIC - 4)
INFERRED, FREE, UNKNOWN = -1, -3, (-2,)
INPUT, PARAMETER, CONSTANT, PLACEHOLDER = 0, 2, 3, 4
DATA_TYPES = {"float32": 1, "float64": 2, "float16": 4, "int8": 5, "int16": 6}

OPS = """
Negate Sigmoid Tanh ReLU Exp Log Sqrt Floor Abs Reciprocal Softmax Hardmax TransposeAxes Where Slice
Dropout Reshape Pooling SumAll Plus Minus ElementTimes Equal NotEqual Less LessEqual Greater
GreaterEqual PackedIndex GatherPacked ScatterPacked Times TransposeTimes Convolution SquaredError
CrossEntropyWithSoftmax ClassificationError PastValue FutureValue ReduceElements BatchNormalization
Clip Select Splice Combine RandomSample RandomSampleInclusionFrequency ROIPooling Logistic
OptimizedRNNStack ReconcileDynamicAxis LogSoftmax LogPlus CosDistance Sin Cos Pass Block Unpooling
LambdaRank NDCG EditDistanceError NoOp LabelsToGraph StopGradient ELU ForwardBackward
CosDistanceWithNegativeSamples OneHotOp Pow ToSequenceOp ToSequenceLikeOp UnpackSequenceOp Assign
Gather StableSigmoid RandomDistribution Sinh Cosh UnpackBatchAxis ToBatchAxis Asin Acos Pad Crop
Atanh Asinh TopK Squeeze ConstantOp LatticeSequenceWithSoftmax Cast EyeLikeOp CustomProxyOp
StraightThrough Tan Atan ConvolutionSequenceShape""".split()


def shape_message(sizes):
    return [(1, "", Packed(list(sizes)))] if sizes else []


def elements(array, encode_int16):
    if array.dtype == np.int16:
        return b"".join(varint(encode_int16(int(value))) for value in array.flat)
    return (array.astype(np.float32) if array.dtype == np.float16 else array).tobytes()


def array_message(array, tail):
    """With a `tail`, the array goes there."""
    message = [(1, "", DATA_TYPES[array.dtype.name]), (3, "", shape_message(array.shape[::-1]))]
    if tail is not None:
        tail.append(array)
        return message
    number = {"float64": 5, "int8": 6, "int16": 7}.get(array.dtype.name, 4)
    return message + [(number, "", [(1, "", elements(array, zigzag))])]


def typed(value, tail):
    if isinstance(value, Int):
        return 2, value.value
    if isinstance(value, Axis):
        return 8, [(1, "", value.index), (2, "", value.name)]
    if isinstance(value, tuple):
        return 7, shape_message(value)
    if isinstance(value, list):
        return 9, [(1, "", value_message(item, tail)) for item in value]
    if isinstance(value, dict):
        return 10, dictionary_message(value, tail)
    if isinstance(value, np.ndarray):
        return 11, array_message(value, tail)
    if isinstance(value, bytes):  # a type that CNTK never had
        return 40, value
    return {bool: 1, int: 3, Float32: 4, float: 5, str: 6}[type(value)], value


def value_message(value, tail):
    kind, field = typed(value, tail)
    return [(1, "", 1), (2, "", kind), (kind + 2, "", field)]


def dictionary_message(items, tail):
    return [(1, "", 1)] + [
        entry(2, "", key, value_message(value, tail)) for key, value in items.items()
    ]


def split_header(message):
    return b"ktnc" + struct.pack("<I", len(message))


def dictionary(items, split=False):
    tail = [] if split else None
    message = binary(dictionary_message(items, tail))
    if not split:
        return message
    return split_header(message) + message + b"".join(elements(array, int) for array in tail)


def uid_of(output):
    return output.rpartition("_Output_")[0]


class Model:
    """Each method gives the uid of the value that it makes."""

    def __init__(self):
        self.variables = []
        self.functions = []

    def variable(self, uid, kind, shape, dtype="float32", **more):
        self.variables.append(
            {
                "uid": uid,
                "kind": kind,
                "data_type": DATA_TYPES.get(dtype, 0),
                "shape": shape,
                "needs_gradient": kind == PARAMETER,
                **more,
            }
        )
        return uid

    def input(self, name, *shape, **more):
        return self.variable(
            f"Input{len(self.variables)}",
            INPUT,
            shape,
            name=name,
            dynamic_axis=[SEQUENCE, BATCH],
            **more,
        )

    def placeholder(self, shape=UNKNOWN, uid=None, dtype=None):
        return self.variable(uid or f"Placeholder{len(self.variables)}", PLACEHOLDER, shape, dtype)

    def stored(self, name, array, kind=PARAMETER):
        prefix = "Parameter" if kind == PARAMETER else "Constant"
        return self.variable(
            f"{prefix}{len(self.variables)}",
            kind,
            array.shape[::-1],
            array.dtype.name,
            name=name,
            value=array,
        )

    def weights(self, name, *shape):
        return self.stored(name, np.arange(np.prod(shape), dtype=np.float32).reshape(shape[::-1]))

    def function(self, uid, inputs, **fields):
        self.functions.append({"uid": uid, "inputs": list(inputs), **fields})
        return f"{uid}_Output_0"

    def op(self, op, *inputs, uid=None, name="", **attributes):
        return self.function(
            uid or f"{op}{len(self.functions)}",
            inputs,
            op=OPS.index(op),
            attributes=attributes,
            **({"name": name} if name else {}),
        )

    def block(self, uid, kind, result, arguments, weights=()):
        """`arguments` maps the body's placeholders to outer values."""
        return self.function(
            uid,
            [*weights, *reversed(dict.fromkeys(arguments.values()))],
            op=OPS.index("Block"),
            attributes={},
            block_function_op_name=kind,
            block_function_composite={"root": uid_of(result)},
            block_function_composite_arguments_map_keys=list(arguments),
            block_function_composite_arguments_map_values=list(arguments.values()),
        )

    def dense(self, uid, data, inputs, outputs):
        x, weights, bias = (
            self.placeholder(),
            self.weights("W", outputs, inputs),
            self.weights("b", outputs),
        )
        result = self.op("ReLU", self.op("Plus", self.op("Times", weights, x, outputRank=1), bias))
        return self.block(uid, "Dense", result, {x: data}, [weights, bias])

    def top(self, root):
        return {
            "version": 3,
            "type": "CompositeFunction",
            "uid": "CompositeFunction0",
            "root": uid_of(root),
            "primitive_functions": self.functions,
            "inputs": self.variables,
        }

    def bytes(self, root, split=False):
        return dictionary(self.top(root), split)


def recurrent(split=False):
    """Blocks within a block that has two outputs, in a loop."""
    model = Model()
    words = model.input("words", 6, is_sparse=True)
    embedded = model.dense("embed", words, 6, 4)
    x, h = model.placeholder(), model.placeholder()
    hidden = model.op("Tanh", model.op("Plus", model.dense("gate", x, 4, 3), h))
    both = model.op(
        "Combine", hidden, model.op("ReduceElements", hidden, axis=Axis(0), reductionOpName="Sum")
    )
    zero = model.stored("", np.zeros((), np.float64), CONSTANT)
    past = model.op(
        "PastValue", model.placeholder((3,), "cell_Output_0", "float32"), zero, uid="past", offset=1
    )
    state = model.block("cell", "LSTM", both, {x: embedded, h: past})
    scaled = model.op("ElementTimes", zero, "cell_Output_1", name="scaled")
    return model.bytes(model.op("Combine", state, scaled), split)


def typed_arrays():
    halves = np.array(
        [0, 1, 0x3FF, 0x400, 0x3C00, 0x7BFF, 0x7C00, 0x7E00, 0x8000, 0xC100], np.uint16
    )
    return {
        "i16": np.array([[-32768, -1, 0], [1, 300, 32767]], np.int16),
        "f16": halves.view(np.float16),
        "i8": np.array([-128, 5, 127], np.int8),
        "f64": np.array([[0.1], [-1e300]]),
        "f32": np.array(2.5, np.float32),
    }


def all_types(split):
    model = Model()
    values = [model.stored(name, array) for name, array in typed_arrays().items()]
    return model.bytes(model.op("Combine", *values), split)


def trainer_state():
    learner = {
        "type": "Learner",
        "sample_count": 640,
        "rate": Float32(0.1),
        "future": b"?",
        "smoothed_gradients": [np.ones((2, 3), np.float32), np.zeros(3, np.float32)],
    }
    return dictionary({"Version": 1, "Learners": [learner], "ExternalState": {}})
