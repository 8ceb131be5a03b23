"""Writes ONNX models as messages for protobuf_writer."""

import numpy as np
from protobuf_writer import Enum, Float32

TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9, "float16": 10}
FLOAT, INT64, BOOL = 1, 7, 9


class Graph(list):
    pass


class Tensor(list):
    pass


class Reference(str):
    """Names an attribute of the function's caller."""


def header(name, data_type, shape):
    return Tensor([*((1, "dims", size) for size in shape), (2, "data_type", data_type),
                   (8, "name", name)])


def tensor(name, array):
    array = np.asarray(array)
    return Tensor(header(name, TYPES[array.dtype.name], array.shape)
                  + [(9, "raw_data", array.tobytes())])


def ones(name, *shape):
    return tensor(name, np.ones(shape, np.float32))


def external(name, shape, **place):
    return (header(name, FLOAT, shape) + [(14, "data_location", Enum("EXTERNAL", 1))]
            + [(13, "external_data", [(1, "key", key), (2, "value", str(value))])
               for key, value in place.items()])


def tensor_type(data_type, shape):
    dims = [(1, "dim", [(2, "dim_param", size)] if isinstance(size, str)
             else [(1, "dim_value", size)]) for size in shape or ()]
    return [(1, "tensor_type", [(1, "elem_type", data_type)]
             + ([] if shape is None else [(2, "shape", dims)]))]


def info(name, shape=None, data_type=FLOAT):
    return [(1, "name", name)] + ([] if shape is None else
                                  [(2, "type", tensor_type(data_type, shape))])


def attribute(name, value):
    for kind, number, field in ((Reference, 21, "ref_attr_name"), (Graph, 6, "g"), (Tensor, 5, "t"),
                                (int, 3, "i"), (float, 2, "f"), (str, 4, "s")):
        if isinstance(value, kind):
            return [(1, "name", name), (number, field, Float32(value) if kind is float else value)]
    return [(1, "name", name)] + [(7, "floats", Float32(item)) if isinstance(item, float)
                                  else (8, "ints", item) for item in value]


def node(kind, inputs, outputs, domain="", **attributes):
    """Is named after its first output. Commas separate the names of values."""
    return ([(1, "input", name) for name in inputs.split(",") if inputs]
            + [(2, "output", name) for name in outputs.split(",")]
            + [(3, "name", outputs.split(",")[0]), (4, "op_type", kind)]
            + [(5, "attribute", attribute(*item)) for item in attributes.items()]
            + [(7, "domain", domain)])


def graph(nodes, inputs=(), outputs=(), weights=(), extra=()):
    return Graph([(1, "node", item) for item in nodes] + [(2, "name", "test")]
                 + [(5, "initializer", item) for item in weights]
                 + [(11, "input", item) for item in inputs]
                 + [(12, "output", info(item) if isinstance(item, str) else item)
                    for item in outputs] + list(extra))


def function(name, inputs, outputs, nodes, **defaults):
    return ([(1, "name", name)] + [(4, "input", item) for item in inputs.split(",")]
            + [(5, "output", item) for item in outputs.split(",")]
            + [(7, "node", item) for item in nodes] + [(10, "domain", "local")]
            + [(11, "attribute_proto", attribute(*item)) for item in defaults.items()])


def model(main, functions=(), opset=18):
    return ([(1, "ir_version", 8), (7, "graph", main), (8, "opset_import", [(2, "version", opset)])]
            + [(25, "functions", item) for item in functions])
