"""TensorFlow.js layers models and weight manifests."""

import json
import struct
import unittest

import numpy as np
from keras_writer import layer, sequential, source
from support import FIXTURES, CliTest

TOPOLOGY = sequential(source("x", 2), layer("Dense", "a/fc", units=2), layer("Dense", "b", units=2))
SHAPES = {"b/bias": [2], "a/fc/kernel": [2, 2], "a/fc/bias": [2], "b/kernel": [2, 2]}


class TensorFlowJs(CliTest):
    def write_model(self, shard_size=14):
        """Twelve values from 0, in shards that split values."""
        data = np.arange(12, dtype="<f4").tobytes()
        paths = []
        for start in range(0, len(data), shard_size):
            paths.append(f"shard{len(paths) + 1}")
            self.write(paths[-1], data[start:start + shard_size])
        weights = [{"name": name, "shape": shape, "dtype": "float32"}
                   for name, shape in SHAPES.items()]
        return self.write("model.json", json.dumps({
            "modelTopology": {"model_config": TOPOLOGY},
            "weightsManifest": [{"paths": paths, "weights": weights}]}))

    def heads(self, path):
        dump = self.dump(path)
        return [dump.tensor(name).get("head") for name in SHAPES], dump["warnings"]

    def test_weights_find_their_layers_in_any_order(self):
        dump = self.dump(self.write_model())
        self.assertEqual(dump["warnings"], [])
        self.assertEqual(dump.weights("a/fc")["kernel"]["head"], [2, 3, 4, 5])
        self.assertEqual(dump.weights("b")["bias"]["head"], [0, 1])

    def test_a_missing_shard_costs_only_its_tensors(self):
        path = self.write_model()
        (self.tmp / "shard1").unlink()
        self.assertEqual(self.heads(path),
                         ([None, None, [6, 7], [8, 9, 10, 11]], ["shard1 is missing"]))

    def test_a_short_shard_does_not_shift_later_values(self):
        path = self.write_model()
        self.write("shard1", bytes(4))
        self.assertEqual(self.heads(path),
                         ([None, None, [6, 7], [8, 9, 10, 11]], ["shard1 is cut off"]))

    def test_a_short_first_shard_of_two(self):
        path = self.write_model(shard_size=32)
        self.write("shard1", bytes(10))
        self.assertEqual(self.heads(path)[0], [[0, 0], None, None, None])

    def test_a_short_last_shard(self):
        path = self.write_model(shard_size=32)
        self.write("shard2", bytes(4))
        heads, warnings = self.heads(path)
        self.assertEqual(heads, [[0, 1], [2, 3, 4, 5], [6, 7], None])
        self.assertRegex("".join(warnings), "shard2|b/kernel")

    def test_shards_stay_in_the_folder(self):
        path = self.write_model(shard_size=48)
        moved = self.write("inner/model.json", path.read_text().replace("shard1", "../shard1"))
        self.assertEqual(self.heads(moved)[0], [None] * 4)

    def test_teachable_machine(self):
        self.write_model()
        metadata = self.write("metadata.json", '{"tfjsVersion": "1.3.1", "labels": ["cat", "dog"]}')
        for path in (metadata, self.tmp):
            dump = self.dump(path)
            self.assertEqual((dump["parameters"], dump["metadata"]["labels"]), (12, ["cat", "dog"]))
        (self.tmp / "model.json").unlink()
        self.assert_refused(metadata, "Teachable Machine.*model.json is missing")

    def test_bare_manifest_with_every_kind_of_storage(self):
        self.write("data", bytes([0, 255]) + struct.pack("<HeI2si", 10, 1.5, 2, b"hi", -7))
        entries = [
            {"name": "n/u8", "shape": [2],
             "quantization": {"dtype": "uint8", "scale": 2, "min": -1}},
            {"name": "n/u16", "shape": [],
             "quantization": {"dtype": "uint16", "scale": 0.5, "min": 1}},
            {"name": "half", "shape": [1], "quantization": {"dtype": "float16"}},
            {"name": "text", "shape": [1], "dtype": "string"},
            {"name": "int", "shape": [1], "dtype": "int32"}]
        path = self.write("m.json", json.dumps([{"paths": ["data"], "weights": entries}]))
        self.assertEqual([tensor["head"] for tensor in self.dump(path)["tensors"]],
                         [[-1, 509], [6], [1.5], ["hi"], [-7]])

    def test_same_weights_as_the_keras_file(self):
        self.nnlens("diff", FIXTURES / "keras" / "k2.h5", FIXTURES / "keras" / "tfjs")


if __name__ == "__main__":
    unittest.main()
