"""The shapes and costs that are inferred for ONNX. scripts/check_onnx_shapes.py tries many more."""

import unittest

import numpy as np
from onnx_writer import INT64, graph, info, model, node, tensor
from protobuf_writer import binary
from support import CliTest

N = "n"
END = 2**63 - 1
IMAGE = (N, 4, 7, 7)

# Operator, inputs, attributes, shape of the first output, and perhaps its cost. A tuple is the
# shape of an input, a list or number is a constant, and None is omitted.
CASES = [
    ("Conv", [IMAGE, (6, 2, 3, 3)], {"group": 2, "dilations": [2, 1]}, [N, 6, 3, 5], 108 * 15),
    ("Conv", [IMAGE, (6, 4, 3, 3)], {"auto_pad": "SAME_UPPER", "strides": [2, 2]}, [N, 6, 4, 4]),
    ("Conv", [IMAGE, (6, 4, 3, 3)], {"strides": [2]}, None),
    ("ConvTranspose", [IMAGE, (4, 3, 2, 2)], {"group": 2, "strides": [2, 2]}, [N, 6, 14, 14],
     48 * 49),
    ("MaxPool", [IMAGE], {"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1}, [N, 4, 4, 4]),
    ("GlobalAveragePool", [IMAGE], {}, [N, 4, 1, 1]),
    ("Gemm", [(3, 2), (5, 3)], {"transA": 1, "transB": 1}, [2, 5], 30),
    ("Einsum", [(2, 3), (3, 5)], {"equation": "ab,bc->ca"}, [5, 2], 30),
    ("LSTM", [(9, N, 3), (2, 16, 3), (2, 16, 4)], {"direction": "bidirectional"}, [9, 2, N, 4]),
    ("GRU", [(N, 9, 3), (1, 12, 3), (1, 12, 4)], {"layout": 1}, [N, 9, 1, 4], 9 * 84),
    ("Attention", [(1, 4, 5, 8), (1, 2, 7, 8), (1, 2, 7, 6)], {}, [1, 4, 5, 6], 20 * 7 * 14),
    ("Add", [(N, 1, 3), (5, 1)], {}, [N, 5, 3]),
    ("Add", [IMAGE, (4,)], {"broadcast": 1, "axis": 1}, list(IMAGE)),
    ("Add", [(2,), (3,)], {}, None),
    ("ReduceSum", [IMAGE, [-1, 1]], {"keepdims": 0}, [N, 7]),
    ("ReduceMean", [IMAGE], {"axes": [0]}, [1, 4, 7, 7]),
    ("ReduceMax", [IMAGE], {"noop_with_empty_axes": 1}, list(IMAGE)),
    ("ReduceSum", [IMAGE, (1,)], {}, [None] * 4),
    ("TopK", [IMAGE, [2]], {"axis": 1}, [N, 2, 7, 7]),
    ("Reshape", [IMAGE, [0, -1]], {}, [N, 196]),
    ("Reshape", [IMAGE, [-1, 196]], {}, [N, 196]),
    ("Reshape", [IMAGE, [-1, 49]], {}, [None, 49]),
    ("Reshape", [(2, 3), [4, 2]], {}, None),
    ("Flatten", [IMAGE], {"axis": -3}, [N, 196]),
    ("Squeeze", [(N, 1, 3)], {}, None),
    ("Unsqueeze", [(N, 3), [-1, 0]], {}, [1, N, 3, 1]),
    ("Transpose", [IMAGE], {"perm": [0, 2, 3, 1]}, [N, 7, 7, 4]),
    ("Split", [(7, N)], {"split": [7]}, [7, N]),
    ("Slice", [IMAGE, [0, -1], [END, -END], [0, 2], [1, -2]], {}, [N, 4, 4, 7]),
    ("Slice", [IMAGE], {"starts": [1], "ends": [3], "axes": [1]}, [N, 2, 7, 7]),
    ("Slice", [IMAGE, (1,), [3], [1]], {}, [N, None, 7, 7]),
    ("Gather", [(9, 4), (N, 2)], {}, [N, 2, 4]),
    ("GatherND", [IMAGE, (5, 2)], {}, [5, 7, 7]),
    ("Pad", [IMAGE, [1, 2], None, [-1]], {}, [N, 4, 7, 10]),
    ("Expand", [(3, 1), [2, 1, 4]], {}, [2, 3, 4]),
    ("Tile", [(N, 3), [1, 2]], {}, [N, 6]),
    ("Resize", [IMAGE, None, np.float32([1, 1, 2, 0.5])], {}, [N, 4, 14, 3]),
    ("Resize", [IMAGE, None, None, [5, 6]], {"axes": [2, 3]}, [N, 4, 5, 6]),
    ("Resize", [(10,), np.float32([0.7])], {}, [None]),  # 7 in single precision, 6 in double
    ("Upsample", [IMAGE], {"scales": [1.0, 1.0, 2.0, 2.0]}, [N, 4, 14, 14]),
    ("DepthToSpace", [IMAGE], {"blocksize": 2}, [N, 1, 14, 14]),
    ("OneHot", [(N,), 5, [0, 1]], {}, [N, 5]),
    ("Range", [10, 3, -2], {}, [4]),
]


class Shapes(CliTest):
    def open(self, *arguments, **options):
        return self.dump(self.write("model.onnx", binary(model(graph(*arguments, **options)))))

    def test_operators(self):
        for kind, operands, attributes, shape, *macs in CASES:
            with self.subTest(kind=kind, operands=operands, attributes=attributes):
                named = {f"in{i}": item for i, item in enumerate(operands)}
                names = ",".join("" if item is None else name for name, item in named.items())
                dump = self.open(
                    [node(kind, names, "y", **attributes)],
                    [info(name, item) for name, item in named.items() if isinstance(item, tuple)],
                    weights=[tensor(name, item) for name, item in named.items()
                             if item is not None and not isinstance(item, tuple)])
                self.assertEqual(dump.shape("y"), shape)
                for count in macs:
                    self.assertEqual(dump["macs"], count)

    def test_sizes_are_followed_into_a_reshape(self):
        dump = self.open(
            [node("Shape", "x", "front", end=2), node("Shape", "x", "width", start=-1),
             node("Div", "width,heads", "each"), node("Concat", "front,rest,each", "to", axis=0),
             node("Reshape", "x,to", "y")],
            [info("x", ["batch", "steps", 64])], weights=[tensor("heads", 4), tensor("rest", [-1])])
        self.assertEqual(dump.shape("y"), ["batch", "steps", 4, 16])

    def test_expand_as_pytorch_writes_it(self):
        dump = self.open(
            [node("Shape", "x", "batch", end=1), node("Concat", "batch,keep,keep", "asked", axis=0),
             node("Shape", "asked", "rank"),
             node("ConstantOfShape", "rank", "one", value=tensor("", [1])),
             node("Mul", "one,keep", "minus"), node("Equal", "asked,minus", "kept"),
             node("Where", "kept,one,asked", "to"), node("Expand", "token,to", "y")],
            [info("x", [N, 9]), info("token", [1, 1, 8])], weights=[tensor("keep", [-1])])
        self.assertEqual((dump.shape("y"), dump["parameters"]), ([N, 1, 8], 0))

    def test_pad_as_pytorch_writes_it(self):
        dump = self.open(
            [node("Reshape", "pads,pairs", "a"), node("Slice", "a,last,before,zero,last", "b"),
             node("Transpose", "b", "c", perm=[1, 0]), node("Reshape", "c,last", "d"),
             node("Cast", "d", "e", to=INT64), node("Pad", "x,e", "y")],
            [info("x", [N, 10, 20])],
            weights=[tensor("pads", [1, 2, 3, 4, 0, 0]), tensor("pairs", [-1, 2]),
                     tensor("last", [-1]), tensor("before", [-END]), tensor("zero", [0])])
        self.assertEqual(dump.shape("y"), [N, 17, 23])
        self.assertEqual(dump.node("e")["attributes"], {"to": "int64"})


if __name__ == "__main__":
    unittest.main()
