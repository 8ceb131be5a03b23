"""What people and libraries add to, and leave out of, the files that Keras writes."""

import json
import unittest

import h5py
import numpy as np
from keras_writer import functional, layer, legacy_h5, sequential, source
from protobuf_writer import binary
from support import CliTest

DENSE = functional(source("x", 3), layer("Dense", "fc", ["x"], units=2))
DENSE_WEIGHTS = {"fc": {"fc/kernel": (3, 2), "fc/bias": (2,)}}


def wrapper(kind, name, inputs, inner, **config):
    return layer(kind, name, inputs, layer=inner, **config)


def function(name, inputs, **arguments):
    return layer("TFOpLambda", name, [[inputs, 0, 0, arguments]], function=name)


class WildTest(CliTest):
    def open(self, config):
        return self.dump(self.write("model.json", json.dumps(config)))


class Hdf5(WildTest):
    def test_custom_layers_that_do_not_save_their_names(self):
        block = {"class_name": "Block", "config": {"width": 3}}
        config = sequential(source("x", 3), block, block, layer("Dense", "fc", units=2), block)
        dump = self.dump(legacy_h5(self.tmp / "m.h5", config, {
            "block": {}, "block_1": {"block_1/w": (3, 3)}, **DENSE_WEIGHTS,
            "block_2": {"block_2/w": (2, 2)}}))
        self.assertEqual([dump.weights(name)["w"]["head"][0] for name in ("block_1", "block_2")],
                         [1, 4])
        self.assertEqual((dump.weights("block"), dump["parameters"]), ({}, 9 + 8 + 4))

    def test_weight_with_an_absolute_name(self):
        path = legacy_h5(self.tmp / "m.h5", DENSE, DENSE_WEIGHTS)
        with h5py.File(path, "a") as file:
            group = file.create_group("optimizer_weights")
            group.attrs["weight_names"] = [b"/iterations"]
            group["/iterations"] = np.float32(7)
        dump = self.dump(path)
        self.assertEqual((dump["warnings"], len(dump["tensors"])), ([], 3))
        self.assertEqual(dump.tensor("/iterations")["head"], [7])

    def test_what_was_added_is_shown(self):
        path = legacy_h5(self.tmp / "m.h5", DENSE, DENSE_WEIGHTS)
        with h5py.File(path, "a") as file:
            file["info/scale"] = [0.5]
            file.attrs["labels"] = ["cat", "dog"]
        dump = self.dump(path)
        self.assertEqual((dump["warnings"], dump["parameters"]), ([], 8))
        self.assertEqual(dump.tensor("info/scale")["head"], [0.5])
        self.assertEqual(dump["metadata"]["labels"], ["cat", "dog"])


class Archive(WildTest):
    def test_unnamed_layers_have_distinct_tensors(self):
        block = {"module": "__main__", "class_name": "Block", "config": {}}
        self.write("m/config.json", json.dumps(sequential(source("x", 3), block, block)))
        with h5py.File(self.tmp / "m" / "model.weights.h5", "w") as file:
            file["layers/block/vars/0"] = file["layers/block_1/vars/0"] = np.ones(3, "float32")
        self.assertEqual([tensor["name"] for tensor in self.dump(self.tmp / "m")["tensors"]],
                         ["layers/block/vars/0", "layers/block_1/vars/0"])


class Json(WildTest):
    def test_results_of_unnamed_layers_have_names(self):
        branch = {"name": "Sequential",
                  "layers": [{"name": "Dense", "output_dim": 2, "input_shape": [3]}]}
        merge = {"name": "Merge", "mode": "sum", "layers": [branch, branch]}
        path = self.write("m.json", json.dumps({"name": "Sequential", "layers": [merge]}))
        self.assertRegex(self.nnlens("info", path).stdout,
                         r"(?s)Outputs +Merge#2 .*Dense#0, Dense#1")

    def test_model_inside_other_json(self):
        text = json.dumps(DENSE)
        for outer in (text, {"epochs": 3, "network": text}, {"epochs": 3, "network": DENSE}):
            with self.subTest(outer):
                self.assertEqual(self.open(outer).shape("fc"), [None, 2])

    def test_two_models_are_not_chosen_between(self):
        self.assert_refused(self.write("m.json", json.dumps({"a": DENSE, "b": DENSE})), "JSON")

    def test_macos_companion_file(self):
        self.assert_refused(self.write("._m.h5", b"\0\5\x16\7\0\2\0\0Mac OS X"), "macOS")

    def test_functions(self):
        dump = self.open(functional(
            source("x", 6, 4), function("size", "x"),
            function("slice", "x", begin=[0, 2, 1], size=[-1, -1, 2]),
            function("tensordot", "x", b=[[1.0] * 5] * 4, axes=1)))
        self.assertEqual([dump.shape(name) for name in ("size", "slice", "tensordot")],
                         [[], [None, 4, 2], [None, 6, 5]])
        self.assertEqual(dump["macs"], 6 * 4 * 5)


class SavedModelMetadata(WildTest):
    @staticmethod
    def record(path, identifier, description):
        return binary([(1, "nodes", [(3, "node_path", path), (4, "identifier", identifier),
                                     (5, "metadata", json.dumps(description).encode())])])

    def test_shapes_after_custom_layers(self):
        config = functional(source("x", 3), layer("Mine", "mine", ["x"]),
                            layer("Dense", "fc", ["mine"], units=2))
        root = self.record(b"root", b"_tf_keras_network", config)
        dense = self.record(b"root.layer-2", b"_tf_keras_layer", {
            "name": "fc", "build_input_shape": {"class_name": "TensorShape", "items": [None, 7]}})
        dump = self.dump(self.write("keras_metadata.pb", root + dense))
        self.assertEqual((dump.shape("mine"), dump.shape("fc")), ([None, 7], [None, 2]))
        dump = self.dump(self.write("keras_metadata.pb", root + dense + dense))
        self.assertIsNone(dump.shape("mine"))


class Libraries(WildTest):
    def test_qkeras(self):
        dump = self.open(sequential(
            source("x", 8, 8, 1),
            layer("QConv2D", "conv", filters=4, kernel_size=[3, 3], kernel_quantizer=None),
            layer("QActivation", "act", activation="quantized_relu(6)"), layer("Flatten", "flat"),
            layer("QDense", "fc", units=2, kernel_quantizer="ternary")))
        self.assertEqual((dump["warnings"], dump.shape("fc")), ([], [None, 2]))
        self.assertEqual(dump["parameters"], 40 + 144 * 2 + 2)

    def test_namesakes_stay_unknown(self):
        mine = {**layer("QDense", "fc", units=2, kernel_quantizer=None), "module": "mine"}
        for other in (layer("QDense", "fc", units=2), mine):
            self.assertIsNone(self.open(sequential(source("x", 3), other)).shape("fc"))

    def test_addons(self):
        dump = self.open(sequential(source("x", 8, 8, 3), layer(
            "Addons>InstanceNormalization", "norm", groups=3, axis=-1)))
        self.assertEqual((dump.shape("norm"), dump["parameters"]), ([None, 8, 8, 3], 6))

    def test_model_optimization(self):
        config = functional(
            source("x", 3), layer("QuantizeLayer", "q", ["x"], quantizer={}),
            wrapper("PruneLowMagnitude", "prune", ["q"], layer("Dense", "fc", units=2),
                    pruning_schedule={}),
            wrapper("QuantizeWrapperV2", "join", ["q", "prune"], layer("Concatenate", "cat"),
                    quantize_config={}))
        dump = self.dump(legacy_h5(self.tmp / "m.h5", config, {
            "q": {"q/q_min:0": ()},
            "prune": {"fc/kernel:0": (3, 2), "fc/bias:0": (2,), "prune/mask:0": (3, 2)},
            "join": {"join/output_max:0": ()}}))
        self.assertEqual((dump["warnings"], dump.shape("join")), ([], [None, 5]))
        firsts = {port: tensor["head"][0] for port, tensor in dump.weights("prune").items()}
        self.assertEqual(firsts, {"kernel": 2, "bias": 3, "mask": 4})
        self.assertEqual((dump["parameters"], dump["trainable"], dump["macs"]), (16, 8, 6))


if __name__ == "__main__":
    unittest.main()
