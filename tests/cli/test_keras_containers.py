"""One model in each of Keras's containers, whole and damaged."""

import json
import os
import pickle
import shutil
import unittest
import zipfile

import h5py
import numpy as np
from keras_writer import functional, layer, legacy_h5, source
from support import FIXTURES, CliTest

KERAS = FIXTURES / "keras"
# What scripts/fixtures/keras_containers.py puts first in each weight.
FIRST_VALUES = {
    "shared": {"kernel": 1, "bias": 2},
    "frozen": {"kernel": 3, "bias": 4},
    "norm": {"gamma": 5, "beta": 6, "moving_mean": 7, "moving_variance": 8},
    "inner": {"kernel": 9, "bias": 10},
    "scores": {"kernel": 11, "bias": 12},
}
DENSE = functional(source("x", 3), layer("Dense", "fc", ["x"], units=2))


def first_values(dump, name):
    return {port: tensor["head"][0] for port, tensor in dump.weights(name).items()}


class Containers(CliTest):
    def assert_graph(self, dump):
        self.assertEqual(dump["format"], "keras")
        self.assertEqual(dump["warnings"], [])
        self.assertEqual([node["name"] for node in dump["graphs"][0]["nodes"]],
                         ["shared", "shared", "tower", "scores"])
        self.assertEqual(dump.links(), {("shared", "shared"), ("shared", "tower"),
                                        ("tower", "scores"), ("frozen", "norm"), ("norm", "inner")})
        self.assertEqual(dump.shape("tower"), [None, 2])
        self.assertEqual((dump["parameters"], dump["trainable"], dump["macs"]), (37, 25, 30))

    def assert_whole(self, path):
        dump = self.dump(path)
        self.assert_graph(dump)
        self.assertEqual({name: first_values(dump, name) for name in FIRST_VALUES}, FIRST_VALUES)
        return dump

    def unpacked(self):
        with zipfile.ZipFile(KERAS / "k3.keras") as archive:
            archive.extractall(self.tmp / "model")
        return self.tmp / "model"

    def test_whole_models(self):
        for name in ("k2.h5 k2.keras k2.pkl k3.h5 k3.keras k3-npz.keras k3.joblib").split():
            with self.subTest(name):
                self.assert_whole(KERAS / name)

    def test_folder(self):
        self.assertEqual(self.assert_whole(self.unpacked())["version"][0], "3")

    def test_configurations_count_parameters_without_weights(self):
        for name in ("k3.json", "keras_metadata.pb"):
            with self.subTest(name):
                dump = self.dump(KERAS / name)
                self.assert_graph(dump)
                self.assertEqual(dump.weights("frozen")["kernel"]["shape"], [3, 2])
                self.assertNotIn("head", dump.weights("frozen")["kernel"])

    def test_optimizer_state_is_kept_apart(self):
        for name in ("k2.h5", "k3.keras"):
            roles = [tensor["role"] for tensor in self.dump(KERAS / name)["tensors"]]
            self.assertGreater(roles.count("optimizer"), 16)
            self.assertEqual(len(roles) - roles.count("optimizer"), 12)

    def test_weights_alone_are_a_tree(self):
        for name in ("k2-weights.h5", "k3.weights.h5", "shards/model.weights.json", "shards"):
            with self.subTest(name):
                dump = self.dump(KERAS / name)
                self.assertTrue(dump["graphs"][0]["tree"])
                self.assertEqual(sorted(t["head"][0] for t in dump["tensors"]), [*range(1, 13)])

    def test_containers_do_not_differ(self):
        self.nnlens("diff", KERAS / "k2.h5", KERAS / "k2.keras")
        self.nnlens("diff", KERAS / "k3.h5", KERAS / "k3.keras")

    def test_subclassed_model_says_why_it_has_no_graph(self):
        dump = self.dump(KERAS / "k3-subclassed.keras")
        self.assertEqual(dump["parameters"], 8)
        self.assert_warned(dump, "no graph: 'Subclassed' is a subclassed model")

    def test_int8(self):
        dump = self.dump(KERAS / "k3-int8.keras")
        self.assertEqual(dump["warnings"], [])
        self.assertEqual({port: t["dtype"] for port, t in dump.weights("scores").items()},
                         {"kernel": "int8", "bias": "float32", "kernel_scale": "float32"})

    def test_a_custom_cell_keeps_its_weights(self):
        rnn = layer("RNN", "rnn", ["x"], cell={"class_name": "Own", "config": {}})
        dump = self.dump(legacy_h5(self.tmp / "m.h5", functional(source("x", 4, 3), rnn),
                                   {"rnn": {"rnn/own/k:0": (3, 2)}}))
        self.assertEqual((first_values(dump, "rnn"), dump["warnings"]), ({"own/k": 1}, []))

    def test_custom_layers_keep_their_weights(self):
        self.assertEqual(first_values(self.dump(KERAS / "k2-custom.h5"), "gate"), {"gain": 1})
        dump = self.dump(KERAS / "k3-custom.keras")
        self.assertEqual(first_values(dump, "gate"), {"0": 1})
        self.assertEqual(first_values(dump, "last"), {"kernel": 2, "bias": 3})

    def test_sharded_model(self):
        folder = self.unpacked()
        (folder / "model.weights.h5").unlink()
        shutil.copytree(KERAS / "shards", folder, dirs_exist_ok=True)
        self.assert_whole(folder)
        (folder / "model_00001.weights.h5").unlink()
        dump = self.dump(folder)
        self.assertEqual(dump["warnings"], ["model_00001.weights.h5 is missing"])
        self.assertEqual(first_values(dump, "shared"), FIRST_VALUES["shared"])
        self.assertNotIn("head", dump.weights("scores")["kernel"])
        self.assertEqual(dump["parameters"], 37)

    def test_lost_weights_leave_the_graph(self):
        weights = self.unpacked() / "model.weights.h5"
        weights.write_bytes(b"not HDF5")
        self.assert_warned(self.dump(weights.parent), "^model.weights.h5: ")
        weights.unlink()
        dump = self.dump(weights.parent)
        self.assertEqual(dump["warnings"], ["model.weights.h5 is missing"])
        self.assertEqual(dump["parameters"], 37)

    def test_paths_with_backslashes(self):
        weights = self.unpacked() / "model.weights.h5"
        with h5py.File(weights, "r+") as file:
            for name in list(file["layers"]):
                file.move(f"layers/{name}", f"layers\\{name}")
        self.assert_whole(weights.parent)

    def test_model_inside_another_programs_file(self):
        path = legacy_h5(self.tmp / "m.h5", DENSE, {"fc": {"fc/kernel:0": (3, 2), "fc/bias:0": 2}},
                         under="model/kerasmodel")
        self.assertEqual(first_values(self.dump(path), "fc"), {"kernel": 1, "bias": 2})

    def test_split_name_attributes(self):
        path = legacy_h5(self.tmp / "m.h5", DENSE, {"fc": {"k": (3, 2), "b": 2}})
        with h5py.File(path, "r+") as file:
            attributes = file["model_weights/fc"].attrs
            del attributes["weight_names"]
            attributes.update(weight_names0=[b"k"], weight_names1=[b"b"])
        self.assertEqual(first_values(self.dump(path), "fc"), {"kernel": 1, "bias": 2})

    def test_earliest_weights(self):
        with h5py.File(self.tmp / "m.h5", "w") as file:
            file.attrs["nb_layers"] = 11
            for number in range(11):
                file[f"layer_{number}/param_0"] = np.float32([number])
        self.assertEqual([t["head"][0] for t in self.dump(self.tmp / "m.h5")["tensors"]],
                         [*range(11)])

    def test_broken_configuration_leaves_the_weights(self):
        dump = self.dump(legacy_h5(self.tmp / "m.h5", '{"class_name": ', {"fc": {"k": (3, 2)}}))
        self.assert_warned(dump, "model_config cannot be read")
        self.assertEqual(dump["parameters"], 6)

    def keras22_state(self):
        weights = {"weight_names": [b"fc/kernel:0", b"fc/bias:0"],
                   "fc/kernel:0": pickle.dumps(np.ones((3, 2))),
                   "fc/bias:0": pickle.dumps(np.full(2, 2.0))}
        return {"model_config": json.dumps(DENSE).encode(), "keras_version": b"2.2.4",
                "model_weights": {"layer_names": [b"fc"], "fc": weights}}

    def test_keras22_pickle(self):
        dump = self.dump(self.write("m.pkl", pickle.dumps({"best": self.keras22_state()})))
        self.assertEqual((dump["version"], dump["warnings"]), ("2.2.4", []))
        self.assertEqual(first_values(dump, "fc"), {"kernel": 1, "bias": 2})

    def test_foreign_globals_in_pickles(self):
        class Fetches:
            def __reduce__(self):
                return getattr, ("text", "upper")

        outer, inner = self.keras22_state(), self.keras22_state()
        inner["model_weights"]["fc"]["fc/bias:0"] = pickle.dumps(os.getcwd)
        for value, name in (([outer, os.getcwd], "getcwd"), (inner, "getcwd"),
                            ([outer, Fetches()], "getattr")):
            run = self.nnlens("check", self.write("m.pkl", pickle.dumps(value)), status=1)
            self.assertRegex(run.stdout, name + r"' \[runs-code\]")

    def test_files_that_are_named_for_what_they_are(self):
        tokenizer = {"class_name": "Tokenizer", "config": {"word_index": "{}"}}
        graph = {"format": "graph-model", "modelTopology": {"node": []}, "weightsManifest": []}
        yaml = "backend: tensorflow\nclass_name: Sequential\nconfig:\n  layers: []\n"
        self.assert_refused(self.write("t.json", json.dumps(tokenizer)), "Keras tokenizer")
        self.assert_refused(self.write("g.json", json.dumps(graph)), "TensorFlow.js graph model")
        self.assert_refused(self.write("m.yaml", yaml), "Keras model in YAML")
        self.assert_refused(self.write("cut.json", json.dumps(DENSE)[:60]), "line 1")


if __name__ == "__main__":
    unittest.main()
