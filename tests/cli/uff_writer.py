"""Writes UFF graphs, for protobuf_writer to encode."""

import numpy as np

from protobuf_writer import Enum, Packed, entry

FLOAT32, INT32 = Enum("DT_FLOAT32", 0x20020), Enum("DT_INT32", 0x10020)
DTYPES = {
    "float32": FLOAT32,
    "int32": INT32,
    "float16": Enum("DT_FLOAT16", 0x20010),
    "int8": Enum("DT_INT8", 0x10008),
    "int16": Enum("DT_INT16", 0x10010),
    "int64": Enum("DT_INT64", 0x10040),
}
REST = 2**31 - 1
LAYOUTS = {
    "NC+": [0, 1, 2, REST],
    "N+C": [0, 2, REST, 1],
    "+CK": [2, REST, 1, 0],
    "+KC": [2, REST, 0, 1],
    "KC+": [0, 1, 2, REST],
    "NC": [0, 1],
    "CK": [1, 0],
    "KC": [0, 1],
}
FIELDS = {str: (1, "s"), float: (3, "d"), bool: (5, "b"), int: (7, "i"), Enum: (101, "dtype")}


class Ref(str):
    pass


def data(value):
    if value is None:
        return []
    if isinstance(value, Ref):
        return [(100, "ref", str(value))]
    if isinstance(value, bytes):
        return [(9, "blob", value)]
    if isinstance(value, list):
        number, name = FIELDS[type(value[0]) if value else int]
        items = [(1, "val", item) for item in value] if name == "s" else [(1, "val", Packed(value))]
        return [(number + 1, name + "_list", items)]
    return [(*FIELDS[type(value)], value)]


def extra_fields(fields):
    return [entry(100, "extra_fields", key, data(value)) for key, value in (fields or {}).items()]


class Graph:
    """With `skip_long`, blobs are left out as they are in a text dump."""

    def __init__(self, skip_long=False):
        self.skip_long = skip_long
        self.nodes = []
        self.referenced = {}

    def node(self, name, operation, *inputs, orders=(), extra=None, **fields):
        if orders:
            key = fields["inputs_orders"] = Ref("_".join(["orders", *orders]))
            self.referenced[key] = [
                (
                    104,
                    "dim_orders_list",
                    [
                        (1, "val", [entry(1, "orders", -1, [(1, "val", Packed(LAYOUTS[layout]))])])
                        for layout in orders
                    ],
                )
            ]
        self.nodes.append(
            [
                (1, "id", name),
                *((2, "inputs", source) for source in inputs),
                (3, "operation", operation),
                *(entry(4, "fields", key, data(value)) for key, value in fields.items()),
                *extra_fields(extra),
            ]
        )
        return name

    def input(self, name, *shape):
        return self.node(name, "Input", dtype=FLOAT32, shape=list(shape))

    def const(self, name, values, dtype=np.int32):
        array = np.asarray(values, dtype)
        blob = array.tobytes()
        if self.skip_long and len(blob) > 32:
            blob = b"(...%d bytes skipped...)" % len(blob)
        self.referenced["weights_" + name] = data(blob)
        return self.node(
            name,
            "Const",
            dtype=DTYPES[array.dtype.name],
            shape=list(array.shape),
            values=Ref("weights_" + name),
        )

    def weights(self, name, *shape):
        return self.const(name, np.arange(np.prod(shape)).reshape(shape) / 8 - 1, np.float32)

    def message(self, *outputs, extra=None):
        """Consumers come first, as the converter writes them."""
        marks = [
            [(1, "id", f"MarkOutput_{i}"), (2, "inputs", output), (3, "operation", "MarkOutput")]
            for i, output in enumerate(outputs)
        ]
        nodes = [(2, "nodes", node) for node in self.nodes[::-1] + marks]
        return [
            (1, "version", 1),
            (2, "descriptor_core_version", 1),
            (3, "descriptors", [(1, "id", "tensorflow_extension"), (2, "version", 1)]),
            (4, "graphs", [(1, "id", "main"), *nodes, *extra_fields(extra)]),
            *(
                entry(5, "referenced_data", str(key), value)
                for key, value in self.referenced.items()
            ),
            *extra_fields(extra),
        ]


def convnet(skip_long=False):
    graph = Graph(skip_long)
    x = graph.node(
        "conv",
        "Conv",
        graph.input("image", -1, 9, 8, 3),
        graph.weights("kernel", 3, 3, 3, 4),
        orders=["N+C", "+CK"],
        strides=[2, 2],
        implicit_padding="same",
    )
    x = graph.node(
        "norm",
        "BatchNorm",
        x,
        *(graph.weights(name, 4) for name in ("gamma", "beta", "mean", "var")),
        orders=["N+C"],
        epsilon=float(np.float32(0.001)),
    )
    x = graph.node("relu", "Activation", x, func="relu6")
    x = graph.node("pool", "Pool", x, orders=["N+C"], func="max", kernel=[2, 2], strides=[2, 2])
    batch = graph.node(
        "batch",
        "StridedSlice",
        graph.node("shape", "Shape", x),
        graph.const("begin", [0]),
        graph.const("end", [1]),
        graph.const("step", [1]),
        shrink_axis_mask=1,
    )
    x = graph.node(
        "flat", "Reshape", x, graph.node("target", "Stack", batch, graph.const("width", 16), axis=0)
    )
    x = graph.node("dense", "FullyConnected", x, graph.weights("W", 16, 2), orders=["NC", "CK"])
    x = graph.node("scores", "Binary", x, graph.weights("bias", 2), func="add")
    graph.node("plugin", "_Mine_TRT", x, sizes_u_flist=[0.5, 2.0], extra={"note": "by hand"})
    return graph.message("scores", "plugin")
