"""UFF, binary and text."""

import random
import unittest

import numpy as np

from protobuf_writer import Enum, binary, text
from support import CliTest
from uff_writer import DTYPES, FLOAT32, INT32, LAYOUTS, Graph, Ref, convnet, data


class UffTest(CliTest):
    def read(self, message, encode=binary):
        return self.dump(self.write("model", encode(message)))


class Models(UffTest):
    def test_a_convnet(self):
        dump = self.read(convnet())
        graph = dump["graphs"][0]
        self.assertEqual(
            [node["name"] for node in graph["nodes"]][:4], ["conv", "norm", "relu", "pool"]
        )
        self.assertEqual(
            [graph["values"][v]["name"] for v in graph["inputs"] + graph["outputs"]],
            ["image", "scores", "plugin"],
        )
        self.assertEqual(
            [dump.shape(name) for name in ("conv", "pool", "flat", "scores", "plugin")],
            [[None, 5, 4, 4], [None, 2, 2, 4], [None, 16], [None, 2], None],
        )
        self.assertEqual(
            (dump["parameters"], dump["trainable"], dump["macs"]), (158, 150, 20 * 108 + 32)
        )
        self.assertEqual(dump.node("conv")["attributes"]["inputs_orders"], ["N+C", "+CK"])
        self.assertEqual(dump.node("norm")["attributes"]["epsilon"], 0.001)
        self.assertEqual(
            dump.node("plugin")["attributes"], {"sizes_u_flist": [0.5, 2], "note": "by hand"}
        )
        self.assertEqual(
            (dump.node("relu")["type"], dump.node("relu")["caption"]), ("Activation", "relu6")
        )
        self.assertEqual(dump.weights("conv")["weights"]["head"], [-1, -0.875, -0.75, -0.625])
        self.assertEqual(
            dump["metadata"]["descriptors"], [{"id": "tensorflow_extension", "version": 1}]
        )

    def test_text_reads_as_binary_does(self):
        expected = self.read(convnet())
        for encode in (
            text,
            lambda message: "\ufeff# dump\n" + text(message).replace("\n", "\r\n"),
        ):
            dump = self.read(convnet(), encode)
            for key in ("graphs", "tensors", "metadata", "warnings"):
                self.assertEqual(dump[key], expected[key])

    def test_skipped_blobs_are_no_values(self):
        dump = self.read(convnet(skip_long=True), text)
        self.assertEqual(
            (dump.tensor("kernel")["absent"], dump["parameters"]), ("values not in the file", 158)
        )
        self.assertEqual(dump.tensor("bias")["head"], [-1, -0.875])
        self.assertEqual(len(dump["warnings"]), 1)  # about the plug-in

    def test_every_kind_of_field_and_constant(self):
        graph = Graph()
        fields = {
            "s": "é",
            "ss": ["a", "b"],
            "d": 0.1,
            "b": False,
            "bs": [True, False],
            "i": -5,
            "empty": None,
        }
        graph.referenced.update(first=data(Ref("second")), second=data([1, 2]), words=data("hello"))
        graph.node(
            "all", "_Mine", **fields, types=[FLOAT32, INT32], chained=Ref("first"), blob=b"abc"
        )
        graph.node("string", "Const", dtype=Enum("7", 7), shape=[], values=Ref("words"))
        for dtype in DTYPES:
            graph.const(dtype, [[-2, 3]], dtype)
        for encode in (binary, text):
            dump = self.read(graph.message("all", extra={"by": "me"}), encode)
            self.assertEqual(
                dump.node("all")["attributes"],
                {**fields, "types": ["float32", "int32"], "chained": [1, 2], "blob": "(3 bytes)"},
            )
            self.assertEqual(
                (dump["metadata"]["by"], dump["graphs"][0]["attributes"]), ("me", {"by": "me"})
            )
            self.assertEqual(
                (dump.tensor("string")["dtype"], dump.tensor("string")["head"]),
                ("string", ["hello"]),
            )
            for dtype in DTYPES:
                self.assertEqual(
                    (dump.tensor(dtype)["dtype"], dump.tensor(dtype)["head"]), (dtype, [-2, 3])
                )

    def test_tensorflow_references(self):
        graph = Graph()
        graph.node("split", "_Split", graph.input("x:0", 2))
        graph.node("joined", "Concat", "x:0", "x:0", "^split", axis=0)
        dump = self.read(graph.message(graph.node("second", "Identity", "split:1")))
        self.assertEqual(dump.values("second", "inputs")[0][1]["name"], "split:1")
        self.assertEqual(dump.links(), {("split", "second"), ("split", "joined")})
        self.assertEqual(dump.shape("joined"), [4])


class Shapes(UffTest):
    def test_each_rule(self):
        graph = Graph()
        const, weights = graph.const, graph.weights
        image = graph.node("image", "Identity", graph.input("x", -1, 8, 6, 4))
        planes = graph.input("planes", 1, 3, 10, 12)
        rows = graph.node("rows", "Reshape", image, const("folded", [-1, 4]))
        nhwc = {"orders": ["N+C", "+CK"]}
        cases = [
            (
                "Conv",
                [image, weights("depthwise", 3, 3, 4, 2)],
                {**nhwc, "number_groups": 4},
                [None, 6, 4, 8],
                24 * 72,
            ),
            (
                "Conv",
                [image, weights("grouped", 1, 1, 2, 6)],
                {**nhwc, "number_groups": 2},
                [None, 8, 6, 6],
                48 * 12,
            ),
            (
                "Conv",
                [image, weights("dilated", 3, 1, 4, 1)],
                {**nhwc, "dilation": [2, 1], "padding": [1, 1]},
                [None, 6, 8, 1],
                48 * 12,
            ),
            (
                "Conv",
                [planes, weights("first", 5, 3, 3, 1)],
                {"orders": ["NC+", "KC+"]},
                [1, 5, 8, 12],
                96 * 45,
            ),
            ("Conv", [planes, weights("declared", 1, 1, 3, 2)], nhwc, [1, 10, 12, 2], 120 * 6),
            ("Conv", [image, weights("misfit", 1, 1, 3, 2)], nhwc, None),
            (
                "ConvTranspose",
                [image, weights("up", 2, 2, 5, 4), const("size", [-1, 15, 12, 5])],
                {"orders": ["N+C", "+KC"], "strides": [2, 2], "implicit_padding": "same"},
                [None, 15, 12, 5],
                48 * 80,
            ),
            (
                "FullyConnected",
                [rows, weights("matrix", 7, 4)],
                {"orders": ["NC", "KC"]},
                [None, 7],
                48 * 28,
            ),
            ("_BatchMatMulV2", [image, image], {"adj_y": True}, [None, 8, 6, 6], 288 * 4),
            ("Reduce", [image], {"func": "mean", "axes": [1, 2], "keepdims": False}, [None, 4]),
            ("Reduce", [image], {"func": "mean", "axes": [1, 2]}, [None, 1, 1, 4]),
            ("ArgMax", [image], {"axis": -1}, [None, 8, 6]),
            ("Flatten", [image], {}, [None, 192]),
            ("Squeeze", [planes], {"axes": []}, [3, 10, 12]),
            ("ExpandDims", [rows], {"axis": -1}, [None, 4, 1]),
            ("Transpose", [image], {"permutation": [0, 3, 1, 2]}, [None, 4, 8, 6]),
            ("Concat", [image, image], {"axis": 3}, [None, 8, 6, 8]),
            (
                "Pad",
                [image, const("border", [[0, 0], [1, 2], [0, 3], [0, 0]])],
                {},
                [None, 11, 9, 4],
            ),
            (
                "GatherV2",
                [planes, const("picks", np.zeros((2, 2)))],
                {"axis": 1},
                [1, 2, 2, 10, 12],
            ),
            ("Reshape", [image, graph.node("sizes", "Shape", image)], {}, [None, 8, 6, 4]),
            ("_ResizeBilinear", [image, const("area", [16, 12])], {}, [None, 16, 12, 4]),
        ]
        dump = self.read(
            graph.message(
                *(
                    graph.node(f"case{i}", operation, *inputs, **fields)
                    for i, (operation, inputs, fields, *_) in enumerate(cases)
                )
            )
        )
        for i, (operation, _, _, shape, *macs) in enumerate(cases):
            with self.subTest(operation=operation, case=i):
                self.assertEqual(dump.shape(f"case{i}"), shape)
                self.assertEqual(dump.node(f"case{i}").get("macs", 0), sum(macs))


class Damage(UffTest):
    def test_each_fault_costs_only_its_item(self):
        graph = Graph()
        graph.referenced.update(
            loop=data(Ref("loop")), short=data(b"1234"), long=data(b"(...99 bytes skipped...)")
        )
        for name in ("loop", "short", "long", "lost"):
            graph.node(name, "Const", dtype=FLOAT32, shape=[2], values=Ref(name))
        graph.node("bool", "Const", dtype=Enum("7", 7), shape=[4], values=Ref("short"))
        graph.node(
            "sum",
            "Binary",
            "gone",
            graph.weights("whole", 2),
            func="add",
            inputs_orders=Ref("nothing"),
        )
        dump = self.read(graph.message("sum", "absent"))
        for warning in (
            "tensor 'loop'",
            "'short': only 4 of its 8 bytes",
            "'long': it has 99 bytes",
            "tensor 'lost'",
            "'bool': its element type",
            "'sum': its input 'gone'",
            "'sum': its inputs_orders refers to 'nothing'",
            "its input 'absent'",
        ):
            self.assert_warned(dump, warning)
        self.assertEqual(
            [tensor["name"] for tensor in dump["tensors"] if "head" in tensor], ["whole"]
        )

    def test_any_operands_and_fields(self):
        pick = random.Random(1).choice
        numbers = [0, 1, 1, 1, 2, 2, 2, 3, 64, -1, 2**63 - 1, -(2**63)]

        def sizes():
            return [pick(numbers) for _ in range(pick([0, 1, 1, 2, 2, 3, 4, 4, 11, 64]))]

        graph = Graph()
        values = ["gone"]
        for i in range(100):
            values += [graph.input(f"x{i}", *sizes()), graph.const(f"c{i}", sizes(), np.int64)]
        operations = """Conv ConvTranspose Pool FullyConnected BatchNorm Binary Reduce ArgMax Shape
            Reshape Flatten Squeeze ExpandDims Transpose Concat Stack StridedSlice Pad GatherV2
            _BatchMatMul _ResizeBilinear""".split()
        results = []
        for i in range(4000):
            lists = "kernel strides dilation padding axes permutation".split()
            fields = {name: sizes() for name in lists if pick([False, False, True])}
            for name in ("axis", "number_groups", "begin_mask", "shrink_axis_mask"):
                fields[name] = pick(numbers)
            operands = [pick(pick([values, values, results or values])) for _ in range(i % 6)]
            orders = [pick(["N+C", "NC+", "NC"]), pick(list(LAYOUTS))]
            results.append(
                graph.node(f"n{i}", pick(operations), *operands, orders=orders, **fields)
            )
        self.assertEqual(len(self.read(graph.message())["graphs"][0]["nodes"]), 4000)

    def test_cuts_and_broken_text(self):
        content = binary(convnet())
        dump = self.dump(self.write("cut.uff", content[:-30]))
        self.assert_warned(dump, r"at byte \d+: the data is cut off")
        self.assertEqual((dump.tensor("kernel")["min"], dump.shape("conv")), (-1, [None, 5, 4, 4]))
        self.assert_refused(self.write("cut.uff", content[:45]), "the data is cut off")
        self.assert_refused(
            self.write("bad.pbtxt", text(convnet()).replace("graphs {", "graphs ?")),
            "line 7, column 8",
        )


if __name__ == "__main__":
    unittest.main()
