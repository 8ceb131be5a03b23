"""Configurations of every generation: their graphs, shapes, costs and faults."""

import json
import tarfile
import unittest

import keras_facts
from keras_writer import functional, layer, legacy_h5, sequential, source
from support import FIXTURES, CliTest


def tensor3(name, call=0, shape=(None, 4)):
    return {"class_name": "__keras_tensor__",
            "config": {"shape": shape, "dtype": "float32", "keras_history": [name, call, 0]}}


def layer3(kind, name, *arguments, **config):
    return {**layer(kind, name, trainable=True, **config),
            "inbound_nodes": [{"args": [argument], "kwargs": {}} for argument in arguments]}


class KerasTest(CliTest):
    def open(self, config):
        return self.dump(self.write("model.json", json.dumps(config)))

    def findings(self, path, status=1):
        return self.nnlens("check", path, status=status).stdout


class RandomModels(CliTest):
    def test_every_built_in_layer_agrees_with_keras(self):
        with tarfile.open(FIXTURES / "keras" / "random.tar.xz") as archive:
            archive.extractall(self.tmp)
        count, faults = keras_facts.compare(self.tmp)
        self.assertGreater(count, 100)
        self.assertEqual(faults, [])


class Generations(KerasTest):
    def test_keras0_sequential(self):
        dump = self.open({"name": "Sequential", "layers": [
            {"name": "ZeroPadding2D", "custom_name": "pad", "padding": [1, 2],
             "input_shape": [3, 8, 8]},
            {"name": "Convolution2D", "custom_name": "conv", "nb_filter": 4, "nb_row": 3,
             "nb_col": 3, "border_mode": "full", "subsample": [1, 2]},
            {"name": "Flatten"}, {"name": "Dense", "custom_name": "fc", "output_dim": 2}]})
        self.assertEqual(dump.shape("conv"), [None, 4, 12, 7])
        self.assertEqual(dump["parameters"], 4 * 27 + 4 + 336 * 2 + 2)

    def test_keras0_graph(self):
        dump = self.open({
            "name": "Graph", "input_config": [{"name": "x", "input_shape": [5], "dtype": "float"}],
            "nodes": {name: {"name": "Dense", "output_dim": size}
                      for name, size in (("c", 1), ("a", 2), ("b", 3))},
            "node_config": [{"name": "a", "input": "x"}, {"name": "b", "input": "x", "inputs": []},
                            {"name": "c", "inputs": ["a", "b"], "merge_mode": "concat"}],
            "output_config": [{"name": "y", "input": "c"}]})
        self.assertEqual(dump.links(), {("a", "c_merge"), ("b", "c_merge"), ("c_merge", "c")})
        self.assertEqual(dump.weights("c")["kernel"]["shape"], [5, 1])

    def test_keras1_merge_of_models(self):
        left = [layer("Dense", "left", output_dim=4, batch_input_shape=[None, 6])]
        right = [layer("GRU", "gru", output_dim=2, inner_init="orthogonal", consume_less="cpu",
                       batch_input_shape=[None, 5, 3])]
        branches = [{"class_name": "Sequential", "config": side} for side in (left, right)]
        gates = {f"gru_{kind}_{gate}": shape for gate in "zrh"
                 for kind, shape in (("W", (3, 2)), ("U", (2, 2)), ("b", 2))}
        dump = self.dump(legacy_h5(
            self.tmp / "m.h5",
            {"class_name": "Sequential",
             "config": [layer("Merge", "join", mode="concat", concat_axis=-1, layers=branches)]},
            {"left": {"left_W": (6, 4), "left_b": 4}, "gru": gates}))
        self.assertEqual((dump.shape("join"), dump["warnings"]), ([None, 6], []))
        self.assertEqual(dump.weights("gru")["U_r"]["head"][0], 7)

    def test_keras1_layers_that_do_not_state_their_channel_order(self):
        dump = self.open(sequential(
            source("x", 3, 4, 4), layer("UpSampling2D", "up", size=[2, 2]),
            layer("MaxPooling2D", "pool", pool_size=[1, 1], dim_ordering="th")))
        self.assertEqual(dump.shape("up"), [None, 3, 8, 8])

    def test_bare_configuration(self):
        config = sequential(source("x", 3), layer("Dense", "fc", units=2))["config"]
        self.assertEqual(self.open(config)["parameters"], 8)

    def test_tensorflow_op_layers(self):
        def op(name, kind, inputs, constants, **attributes):
            return layer("TensorFlowOpLayer", name, inputs, constants=constants,
                         node_def={"op": kind, "attr": attributes})

        dump = self.open(functional(
            source("x", 4, 6), op("sub", "Sub", ["x"], {"0": 0}),
            op("cat", "ConcatV2", ["sub", "x"], {"2": 1}),
            op("cut", "StridedSlice", ["cat"], {"1": [0, 2], "2": [0, 7], "3": [1, 1]},
               begin_mask={"i": "1"}, end_mask={"i": "1"}),
            op("mean", "Mean", ["cut"], {"1": -1}, keep_dims={"b": True})))
        self.assertEqual(dump.shape("mean"), [None, 5, 1])
        self.assertEqual(dump.node("sub")["caption"], "Sub")
        self.assertEqual(dump.weights("sub")["x"]["head"], [0])
        self.assertEqual(dump["parameters"], 0)

    def test_a_constant_of_three_items_is_no_reference(self):
        add = layer("TFOpLambda", "add", function="__operators__.add")
        add["inbound_nodes"] = [["x", 0, 0, {"y": [1, 0, 0]}]]
        dump = self.open(functional(source("x", 1), add))
        self.assertEqual((dump.shape("add"), dump.weights("add")["y"]["head"]),
                         ([None, 3], [1, 0, 0]))
        self.assertEqual(dump.node("add")["caption"], "add")

    def test_early_keras3_counts_calls_outside_the_model(self):
        dump = self.open(functional(
            source("x", 4), layer3("Dense", "twice", tensor3("x"), tensor3("relu"), units=4),
            layer3("ReLU", "relu", tensor3("twice", call=1)), outputs=[["twice", 1, 0]]))
        graph = dump["graphs"][0]
        first, second, relu = graph["nodes"]
        self.assertEqual(relu["inputs"][0]["values"], first["outputs"][0]["values"])
        self.assertEqual(graph["outputs"], second["outputs"][0]["values"])

    def test_a_model_called_on_two_shapes_has_one_set_of_weights(self):
        inner = functional(source("i", None, 2), layer("Dense", "fc", ["i"], units=3), name="inner")
        inner.update(name="inner", inbound_nodes=[[["a", 0, 0]], [["b", 0, 0]]])
        dump = self.open(functional(source("a", 4, 2), source("b", 5, 2), inner,
                                    layer("Concatenate", "cat", [["inner", 1, 0], ["inner", 2, 0]],
                                          axis=1)))
        self.assertEqual(dump.shape("cat"), [None, 9, 3])
        self.assertEqual((dump["parameters"], dump["macs"]), (9, 9 * 6))


class Presentation(KerasTest):
    def test_multiply_accumulates(self):
        lstm = {"class_name": "LSTM", "config": {"units": 2}}
        dense = {"class_name": "Dense", "config": {"units": 2}}
        cases = [
            ((8, 8, 4), "Conv2D", dict(filters=6, kernel_size=[3, 3], groups=2), 36 * 9 * 2 * 6),
            ((4, 4, 3), "Conv2DTranspose", dict(filters=2, kernel_size=3, strides=2), 16 * 9 * 6),
            ((8, 3), "SeparableConv1D", dict(filters=5, kernel_size=3), 6 * (9 + 15)),
            ((5, 3), "GRU", dict(units=2), 5 * 3 * (6 + 4)),
            ((5, 3), "Bidirectional", dict(layer=lstm), 2 * 5 * 4 * (6 + 4)),
            ((5, 3), "TimeDistributed", dict(layer=dense), 5 * 6),
            ((5, 4), "MultiHeadAttention", dict(num_heads=2, key_dim=3), 4 * 5 * 24 + 2 * 25 * 6),
        ]
        for shape, kind, config, macs in cases:
            inputs = ["x", "x"] if "Attention" in kind else ["x"]
            dump = self.open(functional(source("x", *shape), layer(kind, "it", inputs, **config)))
            self.assertEqual((kind, dump["macs"]), (kind, macs))

    def test_attributes_parts_and_defaults(self):
        node = self.dump(FIXTURES / "keras" / "cnn.h5").node("conv")
        self.assertEqual(node["parts"], ["relu"])
        self.assertEqual({name: value for name, value in node["attributes"].items()
                          if name not in node["defaults"]},
                         {"filters": 4, "kernel_size": [3, 3], "activation": "relu"})

    def test_shapes_after_custom_code(self):
        older = self.dump(FIXTURES / "keras" / "k2-custom.h5")
        self.assertIsNone(older.shape("gate"))
        self.assert_warned(older, "'double': the shape of its output is unknown")
        self.assertEqual(self.dump(FIXTURES / "keras" / "k3-custom.keras").shape("gate"), [None, 4])

    def test_a_users_class_with_a_built_in_name_is_not_guessed_at(self):
        dump = self.open(sequential(source("x", 5, 3), layer("Attention", "own", step_dim=5)))
        self.assertIsNone(dump.shape("own"))
        self.assertTrue(dump["parameters_partial"])


class Faults(KerasTest):
    def dense_with(self, groups):
        return legacy_h5(self.tmp / "m.h5",
                         sequential(source("x", 3), layer("Dense", "fc", units=2)), groups)

    def test_weights_that_contradict_the_configuration(self):
        good = {"fc/kernel:0": (3, 2), "fc/bias:0": 2}
        for groups, message in (
                ({"fc": {**good, "fc/kernel:0": (4, 2)}}, "'kernel' is stored as 4×2.*needs 3×2"),
                ({"fc": {"fc/kernel:0": (3, 2)}}, "no weights for its 'bias'"),
                ({"fc": {**good, "fc/more:0": 7}}, "no place for the stored 'more'"),
                ({"fc": good, "gone": {"gone/w:0": 1}}, "'gone/w:0': it belongs to no layer")):
            self.assertRegex(self.findings(self.dense_with(groups)), message + r".*\[mismatch\]")

    def test_renamed_layers_get_their_weights_by_position(self):
        dump = self.dump(self.dense_with({"old": {"old/kernel:0": (3, 2), "old/bias:0": 2}}))
        self.assertEqual((dump.weights("fc")["bias"]["head"], dump["warnings"]), ([2, 2], []))

    def test_references_that_lead_nowhere(self):
        for reference in (["gone", 0, 0], ["x", 3, 0], ["relu", 0, 2**40], ["relu", -1, 0]):
            dump = self.open(functional(source("x", 3), layer("ReLU", "relu", ["x"]),
                                        layer("Add", "sum", ["x", reference])))
            self.assert_warned(dump, "node 'sum': it refers to .* does not exist")

    def test_a_cycle_opens(self):
        dump = self.open(functional(source("x", 3), layer("Add", "a", ["x", "b"]),
                                    layer("ReLU", "b", ["a"])))
        self.assertEqual(dump.links(), {("a", "b"), ("b", "a")})

    def test_nesting_that_would_double_at_each_level_is_refused(self):
        inner = {"class_name": "LSTM", "config": {"units": 1}}
        for _ in range(50):
            inner = {"class_name": "Bidirectional", "config": {"layer": inner}}
        path = self.write("m.json", json.dumps(sequential(inner)))
        self.assert_refused(path, "deeper than the limit")

    def test_code_that_keras_would_run(self):
        def function(module, name):
            return {"module": module, "class_name": "function", "config": name}

        for item, message in (
                (layer("Lambda", "it", function=["4w==", None, None], function_type="lambda"),
                 "Python bytecode"),
                (layer("Lambda", "it", function="system", function_type="function", module="os"),
                 "imports 'os' and calls its 'system'"),
                (layer("Dense", "it", units=1, activation=function("builtins", "eval")), "'eval'"),
                (layer("Lambda", "it", function=function("keras.utils", "get_file")), "'get_file'"),
                ({**layer("Dense", "it"), "module": "kerasx.layers"}, "imports 'kerasx.layers'"),
                (layer("TorchModuleWrapper", "it"), "pickled PyTorch"),
                (layer("TFOpLambda", "it", function="io.write_file"), "outside the model")):
            path = self.write("m.json", json.dumps(sequential(source("x", 3), item)))
            self.assertRegex(self.findings(path), f"node 'it'.*{message}" + r".*\[runs-code\]")

    def test_registered_functions_are_no_findings(self):
        own = {"module": "builtins", "class_name": "function", "config": "mish"}
        model = sequential(source("x", 3), layer("Dense", "it", units=1, activation=own))
        self.findings(self.write("m.json", json.dumps(model)), status=0)


if __name__ == "__main__":
    unittest.main()
