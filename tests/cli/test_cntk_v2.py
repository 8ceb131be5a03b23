"""CNTK's version 2 models and dictionaries."""

import os
import random
import unittest

import numpy as np

from cntk_v2_writer import (
    ALL,
    ALL_STATIC,
    BATCH,
    CONSTANT,
    END,
    FREE,
    INFERRED,
    OPS,
    PARAMETER,
    UNKNOWN,
    Axis,
    Int,
    Model,
    all_types,
    dictionary_message,
    recurrent,
    split_header,
    trainer_state,
    typed_arrays,
)
from protobuf_writer import binary
from support import CliTest


class V2Test(CliTest):
    def read(self, content):
        return self.dump(self.write("model", content))

    def ends(self, graph, side):
        return [(graph["values"][v]["name"], graph["values"][v]["shape"]) for v in graph[side]]


class Graphs(V2Test):
    def test_blocks_and_recurrence(self):
        for split in (False, True):
            dump = self.read(recurrent(split))
            main = dump["graphs"][0]
            self.assertEqual(dump["warnings"], [])
            self.assertEqual(
                sorted(node["type"] for node in main["nodes"]),
                ["Combine", "Dense", "ElementTimes", "LSTM", "PastValue"],
            )
            self.assertEqual(self.ends(main, "inputs"), [("words", [6])])
            self.assertEqual(self.ends(main, "outputs"), [("cell_Output_0", [3]), ("scaled", [1])])
            self.assertLessEqual(
                {("past", "cell"), ("cell", "past"), ("cell", "scaled")}, dump.links()
            )
            self.assertEqual(dump.shape("gate"), [3])
            self.assertEqual((dump["parameters"], dump["macs"]), (28 + 15, 24 + 12))
            self.assertEqual(dump.weights("embed")["W"]["shape"], [6, 4])
            self.assertEqual(dump.weights("embed")["b"]["head"], [0, 1, 2, 3])
            self.assertEqual(dump.values("scaled", "outputs")[0][1]["dtype"], "float32")
            self.assertEqual(len({tensor["name"] for tensor in dump["tensors"]}), 5)

    def test_arguments_are_in_the_order_of_the_body(self):
        dump = self.read(recurrent())
        self.assertEqual(
            [value["name"] for _, value in dump.values("cell", "inputs")],
            ["embed_Output_0", "past_Output_0"],
        )

    def test_every_op_code_has_its_name(self):
        model = Model()
        x = model.input("x", 2)
        plain = [op for op in OPS if op not in ("Block", "Combine")]
        dump = self.read(
            model.bytes(model.op("Combine", *(model.op(op, x, name=op) for op in plain)))
        )
        self.assertEqual(dump["warnings"], [])
        self.assertEqual([dump.node(op)["type"] for op in plain], plain)

    def test_user_functions(self):
        model = Model()
        state = {
            "module": "my.layers",
            "class": "Swish",
            "op_name": "Swish",
            "state": {"beta": 1.5},
        }
        model.function(
            "user",
            [model.input("x", 2)],
            type="UserDefinedFunction",
            native=False,
            user_defined_state=state,
        )
        dump = self.read(model.bytes(model.op("Abs", "user_Output_1", name="after")))
        self.assertEqual(
            (dump.node("user")["type"], dump.node("user")["attributes"]), ("Swish", state)
        )
        self.assertIn(("user", "after"), dump.links())
        self.assertIsNone(dump.shape("after"))
        self.assert_warned(dump, "Python module 'my.layers'")


class Values(V2Test):
    def test_every_type_in_both_layouts(self):
        for split in (False, True):
            self.nnlens(
                "extract", self.write("model", all_types(split)), "-o", self.tmp / f"{split}.npz"
            )
            with np.load(self.tmp / f"{split}.npz") as arrays:
                for name, array in typed_arrays().items():
                    with self.subTest(name=name, split=split):
                        self.assertEqual(
                            (arrays[name].dtype, arrays[name].shape), (array.dtype, array.shape)
                        )
                        self.assertEqual(arrays[name].tobytes(), array.tobytes())

    def test_values_past_four_gigabytes(self):
        model = Model()
        huge = model.stored("huge", np.broadcast_to(np.float32(0), (2**15, 2**15 + 1)))
        last = model.stored("last", np.array([1, 2, 3], np.float32))
        arrays = []
        message = binary(dictionary_message(model.top(model.op("Combine", huge, last)), arrays))
        with (self.tmp / "large").open("wb") as file:
            file.write(split_header(message) + message)
            file.seek(arrays[0].nbytes, os.SEEK_CUR)  # a hole
            file.write(arrays[1].tobytes())
        self.nnlens("extract", self.tmp / "large", "last", "-o", self.tmp / "last.npy")
        self.assertEqual(np.load(self.tmp / "last.npy").tolist(), [1, 2, 3])

    def test_trainer_state(self):
        dump = self.read(trainer_state())
        self.assertEqual(dump["parameters"], 0)
        self.assertEqual(dump.tensor("Learners/0/smoothed_gradients/0")["shape"], [2, 3])
        self.assertEqual(
            dump.node("Learners/0")["attributes"],
            {"type": "Learner", "sample_count": 640, "rate": 0.1, "future": None},
        )

    def test_a_folder_opens_as_its_model(self):
        self.write("run/model.ckp", trainer_state())
        self.write("run/model", recurrent())
        self.assertEqual(self.dump(self.tmp / "run")["parameters"], 43)


class Shapes(V2Test):
    def check(self, cases):
        """Each is an op, its inputs' shapes, its attributes, its row-major shape and its cost."""
        model = Model()
        results = [
            model.op(
                op, *(model.input("x", *shape) for shape in shapes), uid=f"case{i}", **attributes
            )
            for i, (op, shapes, attributes, *_) in enumerate(cases)
        ]
        dump = self.read(model.bytes(model.op("Combine", *results)))
        for i, (op, _, _, shape, *macs) in enumerate(cases):
            with self.subTest(op=op, case=i):
                self.assertEqual(dump.shape(f"case{i}"), shape)
                self.assertEqual(dump.node(f"case{i}").get("macs", 0), sum(macs))
        return dump

    def test_windows(self):
        image, kernels = (9, 8, 4), (3, 3, 4, 6)
        same = {"strides": (2, 2, 4), "autoPadding": [True, True, False]}
        dump = self.check(
            [
                ("Convolution", [kernels, image], same, [6, 4, 5], 120 * 36),
                (
                    "Convolution",
                    [kernels, image],
                    {
                        "strides": (1, 1, 4),
                        "lowerPad": (1, 0, 0),
                        "upperPad": (2, 0, 0),
                        "dilation": (1, 2, 1),
                    },
                    [6, 4, 10],
                    240 * 36,
                ),
                ("Convolution", [(3, 3, 2, 6), image], {**same, "groups": 2}, [6, 4, 5], 120 * 18),
                ("Convolution", [kernels, (FREE, FREE, 4)], same, [6, None, None]),
                (
                    "Convolution",
                    [(3, 3, 5, 4), image],
                    {**same, "transpose": True, "outputShape": (0,)},
                    [5, 15, 17],
                    288 * 45,
                ),
                (
                    "Convolution",
                    [(3, 3, 5, 4), image],
                    {**same, "transpose": True, "outputShape": (18, 16, 5)},
                    [5, 16, 18],
                    288 * 45,
                ),
                (
                    "Pooling",
                    [image],
                    {"poolingWindowShape": (2, 3), "strides": (2,), "poolingType": 1},
                    [4, 3, 4],
                ),
                (
                    "Pooling",
                    [image],
                    {"poolingWindowShape": (2, 3), "strides": (2,), "ceilOutDim": True},
                    [4, 4, 5],
                ),
                ("Pooling", [image], {"poolingWindowShape": UNKNOWN}, [4, 1, 1]),
            ]
        )
        self.assertEqual(
            dump.node("case0")["attributes"],
            {"strides": [4, 2, 2], "autoPadding": [False, True, True]},
        )
        self.assertEqual(dump.node("case6")["attributes"]["poolingType"], "average")

    def test_products_and_reductions(self):
        self.check(
            [
                ("Times", [(2, 3, 4, 5), (4, 5, 7)], {"outputRank": 2}, [7, 3, 2], 840),
                ("Times", [(2, 3), (4,)], {"outputRank": 1}, None),
                ("TransposeTimes", [(4,), (4,)], {"outputRank": 1}, [1], 4),
                (
                    "OptimizedRNNStack",
                    [(5,), (9, 10)],
                    {"hiddenSize": 3, "numLayers": 1, "recurrentOp": "gru"},
                    [3],
                    72,
                ),
                ("Plus", [(4, 1), (1, 3, 2)], {}, [2, 3, 4]),
                ("Less", [(4,), (3,)], {}, None),
                ("ReduceElements", [(4, 3)], {"axis": Axis(0)}, [3, 1]),
                (
                    "ReduceElements",
                    [(4, 3, 2)],
                    {"axisVec": [Axis(-1), BATCH], "reductionKeepDimensions": False},
                    [3, 4],
                ),
                ("ReduceElements", [(4, 3)], {"axis": ALL_STATIC}, [1, 1]),
                ("ReduceElements", [(4, 3)], {"axis": ALL, "reductionKeepDimensions": False}, []),
                ("TopK", [(9, 2)], {"numItems": 3}, [2, 3]),
                ("RandomDistribution", [], {"newShape": (2, 3), "newDataType": Int(2)}, [3, 2]),
            ]
        )

    def test_rearranging(self):
        cube = (4, 3, 2)
        dump = self.check(
            [
                (
                    "Reshape",
                    [cube],
                    {"newShape": (INFERRED, 2), "beginAxis": Axis(0), "endAxis": END},
                    [2, 12],
                ),
                (
                    "Reshape",
                    [cube],
                    {"newShape": (2, 2), "beginAxis": Axis(0), "endAxis": Axis(1)},
                    [2, 3, 2, 2],
                ),
                (
                    "Reshape",
                    [cube],
                    {"newShape": (1,), "beginAxis": END, "endAxis": END},
                    [1, 2, 3, 4],
                ),
                (
                    "Reshape",
                    [cube],
                    {"newShape": (1,), "beginAxis": Axis(0), "endAxis": Axis(0)},
                    [2, 3, 4, 1],
                ),
                (
                    "Reshape",
                    [cube],
                    {"newShape": (6,), "beginAxis": Axis(-2), "endAxis": END},
                    [6, 4],
                ),
                ("TransposeAxes", [cube], {"axisVec": [Axis(2), Axis(0), Axis(1)]}, [3, 4, 2]),
                ("TransposeAxes", [(4,)], {"axis1": Axis(0), "axis2": Axis(1)}, [4, 1]),
                (
                    "Slice",
                    [cube],
                    {
                        "axis": Axis(0),
                        "beginIndex": Int(-3),
                        "endIndex": Int(0),
                        "sliceStrides": Int(-2),
                    },
                    [2, 3, 2],
                ),
                ("Splice", [(4, 3), (2,)], {"axis": Axis(0)}, [3, 6]),
                ("Splice", [(4,), (4,)], {"axis": END}, [2, 4]),
                ("Splice", [(4, 3), (4, 1)], {"axis": Axis(-1)}, [4, 4]),
                ("Squeeze", [(1, 3, 1)], {"axisVec": [Axis(0)]}, [1, 3]),
                (
                    "Pad",
                    [(4, 3)],
                    {"paddingHead": [1, 0], "paddingFoot": [2, 0], "paddingMode": 1},
                    [3, 7],
                ),
                ("OneHotOp", [(4,)], {"numClass": 9, "onehotAxis": Axis(0)}, [4, 9]),
                ("Gather", [(5,), (4, 9)], {}, [5, 4]),
                ("ToBatchAxis", [cube], {}, [3, 4]),
                ("UnpackSequenceOp", [(4,)], {}, [None, 4]),
            ]
        )
        self.assertEqual(
            dump.node("case1")["attributes"],
            {"newShape": [2, 2], "beginAxis": -1, "endAxis": "end"},
        )
        self.assertEqual([port for port, _ in dump.values("case16", "outputs")], ["output", "mask"])


class Damage(V2Test):
    def test_each_fault_costs_only_its_item(self):
        model = Model()
        x = model.input("x", 2)
        results = [
            model.function("future", [x], op=123),
            model.op("Plus", "Gone_Output_0", x, uid="sum"),
            model.block("hollow", "Dense", "Lost_Output_0", {}),
            model.block("snake", "Mine", "snake_Output_0", {}),
            model.variable("empty", PARAMETER, (2, 3)),
            model.dense("whole", x, 2, 3),
            model.stored("frozen", np.ones(4, np.float32), CONSTANT),
        ]
        dump = self.read(model.bytes(model.op("Combine", *results)))
        for warning in (
            "op 123 is not an operator",
            "'sum': its input 'Gone_Output_0'",
            "'hollow': its body 'Lost'",
            "'snake': .* contains itself",
            "tensor 'empty': its values are not in the file",
        ):
            self.assert_warned(dump, warning)
        self.assertEqual((dump.shape("whole"), dump["parameters"]), ([3], 6 + 9 + 4))

    def test_any_operands_and_attributes(self):
        pick = random.Random(1).choice
        numbers = [0, 1, 1, 2, 3, 64, -1, -3, 2**31 - 1, -(2**31)]

        def sizes():
            rank = pick([0, 1, 2, 3, 3, 4, 9, 64])
            return tuple(pick(numbers + [2**62, -2, -(2**63)] + [2] * 20) for _ in range(rank))

        kinds = {
            "newShape outputShape strides dilation lowerPad upperPad poolingWindowShape mapCount "
            "kernelShape roiOutputShape": sizes,
            "axis axis1 axis2 beginAxis endAxis onehotAxis": lambda: Axis(pick(numbers)),
            "axisVec": lambda: [Axis(pick(numbers)) for _ in sizes()],
            "autoPadding paddingHead paddingFoot beginIndexVec endIndexVec": lambda: list(sizes()),
            "outputRank groups beginIndex endIndex sliceStrides hiddenSize numLayers numClass "
            "numItems imageLayout": lambda: pick([Int(pick(numbers)), 2**63 - 1, 1]),
            "transpose ceilOutDim convolution2D": lambda: pick([False, True]),
        }
        shared = "Convolution Pooling Reshape Slice Splice Times TransposeAxes".split() * 20
        model = Model()
        inputs = [model.input("x", *pick([sizes(), sizes(), UNKNOWN])) for _ in range(200)]
        results = []
        for _ in range(2000):
            attributes = {
                name: make()
                for names, make in kinds.items()
                for name in names.split()
                if pick([False, True])
            }
            operands = [pick(inputs) for _ in range(pick([0, 1, 2, 2, 2, 4]))]
            results.append(model.op(pick(OPS[:44] + OPS[45:] + shared), *operands, **attributes))
        dump = self.read(model.bytes(model.op("Combine", *results)))
        self.assertEqual(len(dump["graphs"][0]["nodes"]), 2001)

    def test_a_lost_root_leaves_blocks_whole(self):
        dump = self.read(recurrent().replace(b"root", b"toor", 1))
        self.assert_warned(dump, "root is not in the file")
        self.assertEqual(len(dump["graphs"][0]["nodes"]), 5)

    def test_cuts(self):
        dump = self.read(recurrent(split=True)[:-30])
        self.assert_warned(dump, r"tensor '\w+/W': only \d+ of its 48 bytes")
        self.assertEqual(dump.weights("embed")["W"]["max"], 23)
        dump = self.read(recurrent()[:-300])
        self.assert_warned(dump, r"at byte \d+: the data is cut off")
        self.assertEqual(dump.weights("embed")["W"]["max"], 23)
        self.assert_refused(self.write("cut.model", recurrent()[:60]), "the data is cut off")

    def nested(self, depth, calls):
        model = Model()
        result = model.op("Abs", model.weights("w", 1))
        for level in range(depth):
            blocks = [model.block(f"b{level}.{i}", "Mine", result, {}) for i in range(calls)]
            result = model.op("Splice", *blocks, axis=Axis(0))
        return self.write("nested.model", model.bytes(result))

    def test_limits(self):
        self.assertEqual(len(self.dump(self.nested(60, 1))["graphs"]), 61)
        self.assert_refused(self.nested(3000, 1), "nested deeper than the limit")
        self.assert_refused(self.nested(40, 2), "repeat their functions more than the limit")

    def test_a_saved_model_is_not_taken_for_one(self):
        graph = [
            (1, "", [(1, "", "v1"), (4, "", "serve")]),
            (2, "", [(1, "", [(1, "", "x"), (2, "", "Const")])]),
        ]
        self.assert_refused(
            self.write("saved_model.pb", binary([(1, "", 1), (2, "", graph)])), "not"
        )


if __name__ == "__main__":
    unittest.main()
