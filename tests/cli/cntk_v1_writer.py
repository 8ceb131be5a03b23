"""Writes CNTK's version 1 files. Shapes are given as the file has them: fastest first."""

import struct

import numpy as np

PRECISIONS = {"float": np.float32, "double": np.float64, "half": np.float16}


def pack(codes, *values):
    return struct.pack("<" + codes, *values)


def text(*strings):
    return b"".join(string.encode("utf-16-le") + b"\0\0" for string in strings)


def names(strings):
    return pack("Q", len(strings)) + text(*strings)


def shape(*sizes):
    return pack(f"{len(sizes) + 1}I", len(sizes), *sizes)


def flags(*values):
    return pack(f"Q{len(values)}?", len(values), *values)


def elements(array):
    """A half goes into a 32-bit integer."""
    return (array.view(np.int16).astype("<i4") if array.dtype == np.float16 else array).tobytes()


def matrix_head(kind, array, layout):
    return kind + text("BMAT") + pack("Q", array.itemsize) + text("unnamed") + pack("i", layout)


def dense(array):
    """`array` is row-major, so its last axis is the matrix's rows."""
    rows = array.shape[-1]
    return (
        matrix_head(b"d", array, 0)
        + pack("QQ", rows, array.size // rows)
        + elements(array)
        + text("EMAT")
    )


def sparse(array, by_row):
    lines = array.T if by_row else array
    line, index = np.nonzero(lines)
    offsets = np.searchsorted(line, np.arange(len(lines) + 1))
    body = elements(lines[line, index]) + np.concatenate([index, offsets]).astype("<u8").tobytes()
    return (
        matrix_head(b"s", array, 7 if by_row else 6)
        + pack("QQQ", len(line), *array.shape)
        + (body if len(line) else b"")
        + text("EMAT")
    )


class Network:
    def __init__(self, version=31, precision="float"):
        self.version = version
        self.precision = precision
        self.nodes = {}

    def since(self, version, payload):
        return payload if self.version >= version else b""

    def node(self, name, kind, inputs=(), payload=b"", precision=None):
        head = self.since(7, text(precision or self.precision)) + text(kind, name)
        self.nodes[name] = (head + payload, list(inputs))
        return name

    def input(self, name, *sizes, kind="InputValue"):
        rows = int(np.prod(sizes))
        if self.version < 3 and len(sizes) == 3:
            layout = pack("QQQ", sizes[1], sizes[2], sizes[0])
        else:
            layout = shape(*sizes)
        return self.node(
            name,
            kind,
            [],
            pack("QQ", rows, 0)
            + layout
            + self.since(8, pack("I", 1) + text("*"))
            + self.since(10, pack("f", 0)),
        )

    def parameter(self, name, *sizes, rate=1, values=None, matrix=dense):
        if values is None:
            values = np.arange(int(np.prod(sizes))) / 4 - 1
        array = np.asarray(values, PRECISIONS[self.precision]).reshape(sizes[::-1])
        if self.version >= 3:
            head = pack("f", rate) + shape(*sizes)
        else:
            head = pack("?QQ", rate != 0, sizes[0], array.size // sizes[0])
        return self.node(name, "LearnableParameter", [], head + matrix(array))

    def times(self, name, weights, data, output_rank=1, kind="Times"):
        return self.node(
            name,
            kind,
            [weights, data],
            self.since(3, pack("Q", output_rank)) + self.since(12, pack("i", -1)),
        )

    def window(
        self,
        kernel,
        maps=(1,),
        strides=(1,),
        auto=(False,),
        lower=(0,),
        upper=(0,),
        kind=0,
        layout=1,
        transpose=False,
        output=(0,),
        ceil=False,
    ):
        return (
            shape(*kernel)
            + shape(*maps)
            + shape(*strides)
            + flags(True)
            + flags(*auto)
            + shape(*lower)
            + shape(*upper)
            + pack("iiQ", kind, layout, 0)
            + self.since(9, pack("?", transpose))
            + self.since(20, shape(*output))
            + self.since(21, pack("?", ceil))
            + self.since(23, pack("?", False))
        )

    def convolution(self, name, weights, data, kernel, maps, strides, pad, layout=1):
        """The two-dimensional form, which every version has."""
        if self.version < 5:
            payload = pack("QQQQII?Q", *kernel, *strides, maps, layout, pad, 0)
        else:
            payload = (
                self.window(kernel, (maps,), strides, (pad,), layout=layout)
                + pack("?", True)
                + self.since(18, shape(1))
            )
        return self.node(name, "Convolution", [weights, data], payload)

    def batch_norm(self, name, data, size):
        inputs = [data] + [
            self.parameter(f"{name}.{part}", size, 1, rate=rate)
            for part, rate in (("scale", 1), ("bias", 1), ("mean", 0), ("var", 0))
        ]
        if self.version >= 19:
            inputs.append(self.parameter(f"{name}.count", 1, rate=0))
        if self.version < 6:
            head = pack("ii??diQ", 0x10003, 0x10003, False, True, 0.5, 1, 7)
        else:
            head = pack("?ddi" + ("?" if self.version == 19 else "Q"), True, 5000, 0, 1, 7)
        return self.node(name, "BatchNormalization", inputs, head + pack("d?", 0.001, True))

    def delay(self, name, data, size, kind="PastValue"):
        state = elements(np.array([0.5], PRECISIONS[self.precision]))
        layout = shape(size) if self.version >= 4 else pack("QQ", size, 0)
        return self.node(name, kind, [data], pack("i", 1) + layout + self.since(2, state))

    def slice(self, name, data, begin, end, kind="Slice"):
        return self.node(
            name,
            kind,
            [data],
            self.since(22, pack("i", 1))
            + pack("qq", begin, end - begin)
            + self.since(3, pack("i", 1))
            + self.since(27, pack("i", 1)),
        )

    def bytes(self, **groups):
        nodes = sorted(self.nodes.items())
        return b"".join(
            [
                text("BCN"),
                self.since(2, text("BVersion") + pack("Q", self.version) + text("EVersion")),
                pack("Q", len(nodes)),
                text("BNodeList"),
                *(record for _, (record, _) in nodes),
                text("ENodeList", "BRelation"),
                *(text(name) + names(inputs) for name, (_, inputs) in nodes),
                text("ERelation", "BRootNodes"),
                *(
                    text("B" + group) + names(members) + text("E" + group)
                    for group, members in groups.items()
                ),
                text("ERootNodes", "ECN"),
            ]
        )


def convnet(version=31, precision="float"):
    """An image classifier with a small recurrence, in node types that every version has."""
    net = Network(version, precision)
    image = net.input("image", 8, 6, 3)
    x = net.convolution("conv", net.parameter("kernel", 4, 27), image, (3, 3), 4, (1, 1), True)
    x = net.node("relu", "RectifiedLinear", [net.batch_norm("norm", x, 4)])
    x = net.node("pool", "MaxPooling", [x], pack("IIQQQ", 2, 1, 3, 2, 3))
    x = net.node("drop", "Dropout", [x], net.since(16, pack("QQ", 42, 0)))
    x = net.times("dense", net.parameter("W", 5, 32), x)
    x = net.node("state", "Plus", [x, net.delay("past", "state", 5)])
    x = net.slice("scores", x, 1, 4)
    net.node("loss", "CrossEntropyWithSoftmax", [net.input("labels", 3), x])
    return net.bytes(
        FeatureNodes=["image"],
        LabelNodes=["labels"],
        CriterionNodes=["loss"],
        OutputNodes=["scores"],
    )


SPARSE_VALUES = [[0, 1, 0, 0], [0, 0, 0, 0], [2, 0, 0, -3]]


def sparse_network(precision="float"):
    net = Network(precision=precision)
    net.parameter(
        "by_column", 4, 3, values=SPARSE_VALUES, matrix=lambda array: sparse(array, False)
    )
    net.parameter("by_row", 4, 3, values=SPARSE_VALUES, matrix=lambda array: sparse(array, True))
    net.parameter("empty", 4, 3, values=[0] * 12, matrix=lambda array: sparse(array, False))
    net.times("product", "by_row", net.input("words", 3, kind="SparseInputValue"))
    return net.bytes()


def checkpoint():
    gradients = dense(np.ones((3, 2), np.float32)) + dense(np.full((1, 2), 2, np.float32))
    return (
        text("BVersion")
        + pack("Q", 2)
        + text("EVersion", "BCKP", "BLearnRate")
        + pack("Qdd", 3000, 0.25, 1.5)
        + text("ELearnRate", "BMinibatchSize")
        + pack("Q", 25)
        + text("EMinibatchSize", "BGradient")
        + gradients
        + text("EGradient", "BCount")
        + pack("dd", 1, 2)
        + text("ECount", "BCriteria")
        + pack("idi", 1, 0.5, 3)
        + text("ECriteria", "ECKP")
    )
