"""CNTK's version 1 models and trainer states."""

import unittest

import numpy as np

from cntk_v1_writer import (
    PRECISIONS,
    SPARSE_VALUES,
    Network,
    checkpoint,
    convnet,
    dense,
    pack,
    shape,
    sparse_network,
    text,
)
from support import CliTest


class V1Test(CliTest):
    def read(self, content):
        return self.dump(self.write("model", content))

    def extract(self, content):
        self.nnlens("extract", self.write("model", content), "-o", self.tmp / "out.npz")
        with np.load(self.tmp / "out.npz") as arrays:
            return dict(arrays)

    def ends(self, dump, side):
        graph = dump["graphs"][0]
        return [graph["values"][v]["name"] for v in graph[side]]


class Versions(V1Test):
    def test_every_version_gives_the_same_model(self):
        for version in range(1, 32):
            precision = ("float", "double")[version % 2]
            with self.subTest(version=version):
                dump = self.read(convnet(version, precision))
                self.assertEqual((dump["warnings"], dump["version"]), ([], str(version)))
                self.assertEqual(
                    [dump.shape(name) for name in ("conv", "pool", "state", "scores", "loss")],
                    [[4, 6, 8], [4, 2, 4], [5], [3], [1]],
                )
                self.assertEqual(dump["parameters"], 108 + 16 + 160)
                self.assertEqual(dump["macs"], 48 * 108 + 160)
                self.assertEqual(
                    dump.values("loss", "outputs")[0][1]["dtype"],
                    np.dtype(PRECISIONS[precision]).name,
                )
                self.assertEqual(dump.node("norm")["attributes"]["epsilon"], 0.001)
                self.assertEqual(
                    dump.node("past")["attributes"].get("initialState"),
                    0.5 if version > 1 else None,
                )
                self.assertIn(
                    "variance" if version >= 13 else "inverseDeviation", dump.weights("norm")
                )
                self.assertLessEqual({("past", "state"), ("state", "past")}, dump.links())

    def test_roots_and_order(self):
        dump = self.read(convnet())
        self.assertEqual(self.ends(dump, "inputs"), ["image", "labels"])
        self.assertEqual(self.ends(dump, "outputs"), ["loss", "scores"])
        self.assertEqual(
            [node["name"] for node in dump["graphs"][0]["nodes"]][:4],
            ["conv", "norm", "relu", "pool"],
        )
        self.assertEqual(
            dump.node("pool")["attributes"],
            {"imageLayout": "CHW", "kernelShape": [3, 2], "strides": [3, 2]},
        )
        self.assertEqual(self.ends(self.read(sparse_network()), "outputs"), ["product"])

    def test_values_in_every_precision(self):
        for precision, dtype in PRECISIONS.items():
            with self.subTest(precision):
                weights = self.extract(convnet(31, precision))["W"]
                self.assertEqual(weights.dtype, dtype)
                np.testing.assert_array_equal(weights, np.arange(160).reshape(32, 5) / 4 - 1)
                self.assertEqual(
                    self.read(convnet(31, precision)).node("past")["attributes"]["initialState"],
                    0.5,
                )
                arrays = self.extract(sparse_network(precision))
                np.testing.assert_array_equal(arrays["by_column"], SPARSE_VALUES)
                np.testing.assert_array_equal(arrays["by_row"], SPARSE_VALUES)
                np.testing.assert_array_equal(arrays["empty"], np.zeros((3, 4)))

    def test_trainer_state(self):
        dump = self.read(checkpoint())
        self.assertEqual(dump["parameters"], 0)
        self.assertEqual(dump.tensor("smoothedGradients/1")["head"], [2, 2])
        self.assertEqual(
            dump.node("trainer")["attributes"],
            {
                "samplesSeen": 3000,
                "learningRatePerSample": 0.25,
                "lastCriterion": 1.5,
                "minibatchSize": 25,
                "smoothedCounts": [1, 2],
                "bestEpochs": [{"value": 0.5, "epoch": 3}],
            },
        )


class Payloads(V1Test):
    def test_each_type(self):
        net = Network()
        image, vector = net.input("image", 7, 5, 2), net.input("vector", 6)
        table, regions = net.parameter("table", 4, 3), net.input("regions", 4, 9)
        lattice_numbers = pack("6d??", 1, 2, 3, 4, 5, 6, True, False)
        # type, inputs, payload, shape, one attribute
        cases = [
            (
                "Pooling",
                [image],
                net.window((2, 2), strides=(2, 2), kind=2, ceil=True),
                [2, 3, 4],
                ("poolKind", "average"),
            ),
            (
                "MaxUnpooling",
                [vector, image],
                net.window((2, 2), kind=1),
                [2, 5, 7],
                ("poolKind", "max"),
            ),
            (
                "Convolution",
                [table, image],
                net.window((3, 1, 2), (8,), (1, 1, 2)) + b"\0" + shape(2, 1, 1),
                [8, 5, 3],
                ("dilation", [1, 1, 2]),
            ),
            (
                "Convolution",
                [table, image],
                net.window((3, 3, 4), (2,), (2, 2, 4), transpose=True) + b"\0" + shape(1),
                [4, 11, 15],
                ("transpose", True),
            ),
            (
                "AveragePooling",
                [image],
                pack("IIQQQ", 2, 0, 2, 1, 1),
                [1, 4, 7],
                ("imageLayout", "HWC"),
            ),
            (
                "ROIPooling",
                [image, regions],
                shape(3, 2) + pack("id", 1, 0.5),
                [9, 2, 2, 3],
                ("spatialScale", 0.5),
            ),
            (
                "TransposeTimes",
                [table, net.input("four", 4)],
                pack("Qi", 1, -1),
                [3],
                ("outputRank", 1),
            ),
            (
                "QuantizedTimes",
                [net.parameter("wide", 2, 6), vector],
                pack("QiQQ", 1, -1, 1, 2),
                [2],
                ("bitShiftB", 2),
            ),
            ("Transpose", [image], pack("ii", 1, 3), [7, 5, 2], ("axis2", -3)),
            (
                "TransposeDimensions",
                [image],
                pack("iiQQQQ", 0, 0, 3, 2, 0, 1),
                [5, 7, 2],
                ("axisVec", [-2, -1, -3]),
            ),
            ("Reshape", [image], pack("ii", 2, 0) + shape(0, 1), [1, 10, 7], ("endAxis", -1)),
            ("LegacyReshape", [vector], pack("Q", 6) + shape(1, 3, 2), [2, 3, 1], ("numRows", 6)),
            (
                "RowSlice",
                [image],
                pack("iqqiiqqii", 2, -3, 3, 1, 2, 1, 2, 2, 1),
                [2, 2, 2],
                ("endIndexVec", [0, 3]),
            ),
            ("RowStack", [vector, vector], pack("i", 2), [2, 6], ("axis", -2)),
            ("RowRepeat", [vector], pack("Q", 3), [18], ("numRepeats", 3)),
            (
                "ReduceElements",
                [image],
                pack("iii", 2, 1, 2) + text("Max") + b"\0",
                [2],
                ("axisVec", [-1, -2]),
            ),
            (
                "ReduceElements",
                [image],
                pack("ii", 1, 0) + text("Sum") + b"\0",
                [1],
                ("axis", "all static axes"),
            ),
            (
                "Crop",
                [image, net.input("small", 3, 2, 9)],
                pack("dd", 1, 2),
                [2, 2, 3],
                ("yOffset", 2),
            ),
            ("Where", [vector], text("axis"), [1], ("dynamicAxis", "axis")),
            ("ToSequence", [image], text("steps"), [5, 7], ("dynamicAxis", "steps")),
            (
                "UnpackSequence",
                [vector],
                pack("f?", -1, True),
                [None, 6],
                ("sequenceUnpackPaddingValue", -1),
            ),
            (
                "Delay",
                [vector],
                pack("i", 2) + shape(6) + pack("f", 0.1),
                [6],
                ("initialState", 0.1),
            ),
            (
                "RNN",
                [net.parameter("packed", 264), vector],
                pack("QQQ", 1, 1, 3) + text("lstm") + pack("i", -1),
                [6],
                ("recurrentOp", "lstm"),
            ),
            ("RandomSample", [vector], pack("?QQQ", True, 4, 9, 0), [4, 6], ("rngSeed", 9)),
            (
                "Mean",
                [image],
                b"\1" + dense(np.ones((10, 7), np.float32)),
                [2, 5, 7],
                ("hasComputed", True),
            ),
            ("EnvironmentInput", [], text("isTraining"), [1], ("property", "isTraining")),
            ("EyeLikeOp", [table], b"\1", [3, 4], ("OutputSparse", True)),
            (
                "EditDistanceError",
                [vector, vector],
                pack("fff?QQQ", 1, 2, 3, True, 2, 8, 9),
                [1],
                ("TokensToIgnore", [8, 9]),
            ),
            ("ForwardBackward", [vector, vector], pack("iQ", -1, 5), [1], ("BlankTokenId", 5)),
            (
                "NCEBasedCrossEntropyWithSoftmax",
                [vector],
                pack("i", 1),
                [1],
                ("evalMode", "unnormalized"),
            ),
            ("NCEBasedCrossEntropyWithSoftmax", [vector], b"", [1], ("evalMode", None)),
            (
                "LatticeSequenceWithSoftmax",
                [vector],
                text(*"abcde") + lattice_numbers,
                [1],
                ("LatticeConfigPath", "e"),
            ),
            (
                "LatticeSequenceWithSoftmax",
                [vector],
                text(*"abcd") + lattice_numbers,
                [1],
                ("SeqGammarLMF", 4),
            ),
            (
                "Trace",
                [vector],
                text("é😀")
                + pack("QQ??", 1, 2, False, False)
                + text("")
                + b"\0\1"
                + b"x\0" * 8
                + pack("QQ", 3, 4),
                [6],
                ("message", "é😀"),
            ),
            ("Shift", [vector], pack("iii", -1, 0, 2), [6], ("shiftDim", 2)),
            ("LookupTable", [table, vector], b"", [8], ("none", None)),
            ("KhatriRaoProduct", [vector, "four"], b"", [24], ("none", None)),
            ("GatherPacked", [net.input("index", 1), image], b"", [2, 5, 7], ("none", None)),
        ]
        for i, (kind, inputs, payload, _, _) in enumerate(cases):
            net.node(f"{kind}{i}", kind, inputs, payload)
        net.node("cast", "Cast", [vector], precision="half,float")
        dump = self.read(net.bytes())
        self.assertEqual(dump["warnings"], [])
        for i, (kind, _, _, expected, (key, value)) in enumerate(cases):
            with self.subTest(kind=kind, case=i):
                self.assertEqual(dump.node(f"{kind}{i}")["type"], kind)
                self.assertEqual(dump.shape(f"{kind}{i}"), expected)
                self.assertEqual(dump.node(f"{kind}{i}")["attributes"].get(key), value)
        self.assertEqual(dump.values("cast", "outputs")[0][1]["dtype"], "float16")
        self.assertEqual(dump.weights("Mean24")["value"]["shape"], [2, 5, 7])
        self.assertTrue(dump.node("NCEBasedCrossEntropyWithSoftmax29")["macs_partial"])
        self.assertEqual(dump.node("RNN22")["macs"], 2 * 4 * 3 * (6 + 3))

    def test_old_forms(self):
        net = Network(13)
        net.node(
            "rnn",
            "RNN",
            [net.input("x", 6), net.parameter("w", 33)],
            pack("QQQ", 0, 1, 3) + text("rnnTanh"),
        )
        self.assertEqual(self.read(net.bytes()).shape("rnn"), [3])
        net = Network(16)
        net.node("windows", "Dropout", [net.input("x", 2)], pack("IQ", 7, 8))
        self.assertEqual(
            self.read(net.bytes()).node("windows")["attributes"], {"rngSeed": 7, "rngOffset": 8}
        )
        net = Network(1)
        net.convolution(
            "conv",
            net.parameter("w", 4, 18),
            net.input("x", 3, 8, 6),
            (3, 2),
            4,
            (2, 1),
            False,
            layout=0,
        )
        self.assertEqual(self.read(net.bytes()).shape("conv"), [5, 3, 4])


class Damage(V1Test):
    def test_an_unknown_type_costs_only_itself(self):
        for version in (3, 31):
            net = Network(version)
            net.node(
                "a", "Mine", [net.input("x", 2)], pack("Q?", 5, True) + text("Setting", "s")[1:]
            )
            net.node("d", "Plain", ["a"])
            net.times("c", net.parameter("w", 3, 2), "x")
            dump = self.read(net.bytes())
            self.assertEqual((dump.shape("d"), dump.shape("c")), (None, [3]))
            self.assertIn(("a", "d"), dump.links())
            self.assert_warned(dump, "node 'a': its settings, at byte")
            self.assert_warned(dump, "Plain is not an operator")

    def test_a_wrong_matrix_size_costs_only_that_matrix(self):
        for rows in (4, 9, 2**62):
            dump = self.read(convnet().replace(pack("QQ", 5, 32), pack("QQ", rows, 32)))
            self.assertEqual(len(dump["warnings"]), 1)
            self.assert_warned(dump, "tensor 'W'")
            self.assertNotIn("min", dump.tensor("W"))
            self.assertEqual((dump.tensor("kernel")["min"], dump.shape("scores")), (-1, [3]))

    def test_bad_sparse_matrices(self):
        self.assert_warned(
            self.read(sparse_network().replace(pack("QQQ", 1, 0, 3), pack("QQQ", 1, 0, 4))),
            "'by_column': its matrix is damaged",
        )
        self.assert_warned(
            self.read(
                sparse_network().replace(pack("QQQ", 0, 3, 4), pack("QQQ", 0, 2**25, 2**25))
            ),
            "'empty': .* pass the limit",
        )

    def test_a_dangling_edge(self):
        net = Network()
        net.node("sum", "Plus", ["gone", net.input("x", 2)])
        dump = self.read(net.bytes())
        self.assert_warned(dump, "'sum' refers to 'gone'")
        self.assertEqual([port for port, _ in dump.values("sum", "inputs")], ["right"])

    def test_a_cut_keeps_earlier_weights(self):
        content = convnet()
        dump = self.read(content[: content.index(text("kernel")) + 200])
        self.assertEqual((dump.tensor("W")["min"], dump.tensor("kernel")["shape"]), (-1, [27, 4]))
        self.assert_warned(dump, "tensor 'kernel': its values run past the end")
        self.assert_warned(dump, "edges are missing")
        self.assert_refused(self.write("cut.dnn", content[:60]), r"at byte \d+: .* cut off")
        self.assert_refused(self.write("cut.ckp", checkpoint()[:80]), r"at byte \d+: .* cut off")


if __name__ == "__main__":
    unittest.main()
