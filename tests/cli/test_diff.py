"""`nnlens diff`."""

import json
import os
import random
import shutil
import subprocess
import unittest

import h5py
import numpy as np
from ir_writer import Net, ramp
from keras_writer import functional, layer, source
from support import FIXTURES, NNLENS, CliTest

CNN = FIXTURES / "keras" / "cnn.h5"


def network(layers):
    """From rows of (name, type, input rows, attributes, weight). The first is the input."""
    net = Net()
    ports = [net.parameter(layers[0][0], [1, 4])]
    for name, kind, inputs, attributes, weight in layers[1:]:
        weights = [] if weight is None else [net.const(f"{name}/w", weight)]
        ports.append(net.layer(name, kind, [ports[i] for i in inputs] + weights, [[1, 4]],
                               attributes))
    net.result(ports[-1])
    return net


def dense_stack(names):
    return network([("x",)] + [(name, "MatMul", [i], None, ramp(4, 4) + i)
                               for i, name in enumerate(names)])


def random_layers(rng, count):
    layers = [("x",)]
    for i in range(1, count):
        kind = rng.choice(["MatMul", "MatMul", "Relu", "Add", "Elu"])
        inputs = [i - 1] + [rng.randrange(i)] * (kind == "Add")
        layers.append((kind, kind, inputs, {"alpha": rng.randrange(2)} if kind == "Elu" else None,
                       ramp(4, 4) + i if kind == "MatMul" else None))
    return layers


def numbered(layers, first):
    """Names as Keras gives them, in a program that has made `first` of each kind before."""
    counts = {}
    named = [layers[0]]
    for name, *rest in layers[1:]:
        number = counts[name] = counts.get(name, first - 1) + 1
        named.append((f"{name}_{number}" if number else name, *rest))
    return named


class DiffTest(CliTest):
    def diff(self, before, after, *options, status):
        paths = [side.save(self.tmp / f"{name}.xml") if isinstance(side, Net) else side
                 for name, side in (("before", before), ("after", after))]
        result = json.loads(self.nnlens("diff", *paths, "--json", *options, status=status).stdout)
        self.assertEqual(result["same"], status == 0)
        return result

    def changes(self, before, after):
        return [(c["change"], c["name"], c.get("before"), c.get("after"))
                for c in self.diff(before, after, status=1)["changes"]]

    def h5(self, name, **arrays):
        with h5py.File(self.tmp / name, "w") as file:
            for key, array in arrays.items():
                file[key] = array
        return self.tmp / name

    def pair(self, before, after, *options, status=1):
        return self.diff(self.h5("a.h5", t=before), self.h5("b.h5", t=after), *options,
                         status=status)["tensors"][0]

    def test_an_axis_may_count_from_either_end(self):
        def normalizing(name, axis):
            return self.write(name, json.dumps(functional(
                source("x", 4, 4), layer("BatchNormalization", "n", ["x"], axis=axis))))

        self.diff(normalizing("a.json", [2]), normalizing("b.json", -1), status=0)
        self.assertEqual(self.changes(normalizing("a.json", [1]), normalizing("b.json", -1)),
                         [("attribute", "n", [1], -1)])

    def test_each_kind_of_change(self):
        before = [("x",), ("a", "Relu", [0], None, None), ("b", "Elu", [1], {"alpha": 1}, None),
                  ("c", "Tanh", [2], None, None), ("d", "Add", [3, 1], None, None)]

        def changed(row, *layer):
            return self.changes(network(before), network(before[:row] + [layer] + before[row + 1:]))

        self.assertEqual(changed(2, "b", "Elu", [1], {"alpha": 2}, None),
                         [("attribute", "b", 1, 2)])
        self.assertEqual(changed(3, "z", "Tanh", [2], None, None), [("renamed", "z", "c", "z")])
        self.assertEqual(changed(3, "c", "Sin", [2], None, None),
                         [("operator", "c", "Tanh", "Sin")])
        self.assertEqual(changed(4, "d", "Add", [3, 2], None, None), [("rewired", "d", "a", "b")])
        shorter = before[:3] + [("d", "Add", [2, 1], None, None)]
        self.assertEqual(self.changes(network(before), network(shorter)),
                         [("removed", "c", None, None), ("rewired", "d", "c", "b")])
        self.assertEqual(self.changes(network(shorter), network(before)),
                         [("added", "c", None, None), ("rewired", "d", "b", "c")])

    def test_renumbering_is_no_change_even_where_names_overlap(self):
        result = self.diff(dense_stack(["dense", "dense_1", "dense_2"]),
                           dense_stack(["dense_2", "dense_3", "dense_4"]), status=0)
        self.assertEqual(result["renumbered"], 3)
        self.assertEqual([(t["before"]["name"], t["after"]["name"]) for t in result["tensors"]][0],
                         ("dense/w", "dense_2/w"))

    def test_random_renumbered_graphs_show_only_the_edit(self):
        for seed in range(25):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                layers = random_layers(rng, rng.randrange(3, 60))
                before = network(numbered(layers, 0))
                self.diff(before, network(numbered(layers, rng.randrange(1, 9))), status=0)
                at = rng.randrange(1, len(layers))
                layers[at:] = [("Sin", "Sin", [at - 1], None, None)] + [
                    (name, kind, [i + (i >= at or (k == 0 and i == at - 1))
                                  for k, i in enumerate(inputs)], *rest)
                    for name, kind, inputs, *rest in layers[at:]]
                result = self.diff(before, network(numbered(layers, rng.randrange(9))), status=1)
                self.assertEqual([c["change"] for c in result["changes"]], ["added", "rewired"])
                self.assertLessEqual({t["result"] for t in result["tensors"]}, {"identical"})

    def test_distances_agree_with_numpy_for_any_thread_count(self):
        a = np.random.default_rng(1).normal(size=2_500_001).astype("f4")
        b = a.astype("f2")
        pair = self.pair(a, b)
        x, y = a.astype("f8"), b.astype("f8")
        self.assertEqual((pair["result"], pair["differing"]), ("different", np.sum(x != y)))
        self.assertEqual(pair["max_difference"], np.abs(x - y).max())
        self.assertAlmostEqual(pair["relative_l2"], np.linalg.norm(x - y) / np.linalg.norm(x), 12)
        self.assertAlmostEqual(pair["cosine"], x @ y / np.linalg.norm(x) / np.linalg.norm(y), 12)
        outputs = {self.nnlens("diff", self.tmp / "a.h5", self.tmp / "b.h5", "--json", status=1,
                               env={**os.environ, "NNLENS_THREADS": n}).stdout for n in "137"}
        self.assertEqual(len(outputs), 1)
        self.assertEqual(self.pair(a, b, "--tolerance", "1e-3", status=0)["result"], "close")
        self.assertEqual(self.pair(a, b, "--tolerance", "1e-5")["result"], "different")

    def test_differences_that_doubles_would_hide(self):
        for before, after in [(np.int64([2**62]), np.int64([2**62 + 1])),
                              (np.complex64([1j]), np.complex64([1])),
                              (np.float64([1e-200]), np.float64([2e-200])),
                              (np.float64([1e200]), np.float64([2e200])),
                              (np.array([b"a", b"b"]), np.array([b"a", b"c"]))]:
            with self.subTest(before=before):
                self.assertEqual(self.pair(before, after)["result"], "different")
        self.assertEqual(self.pair(np.float64([1e200]), np.float64([2e200]))["relative_l2"], 1)

    def test_nan_equals_only_nan(self):
        odd = np.float32([1, np.nan, np.inf])
        self.assertEqual(self.pair(odd, odd, status=0)["result"], "identical")
        pair = self.pair(odd, np.float32([1, 0, -np.inf]), "--tolerance", "1")
        self.assertEqual((pair["result"], pair["non_finite"]), ("different", 2))

    def test_shapes_types_and_names_of_tensors(self):
        before = self.h5("a.h5", same=ramp(3), wide=ramp(4), turned=ramp(2, 3), old=ramp(5) + 1,
                         moved=ramp(7))
        after = self.h5("b.h5", same=ramp(3), wide=ramp(4, dtype="f8"), turned=ramp(3, 2),
                        new=ramp(5), there=ramp(7))
        found = {(t["after"] or t["before"])["name"]: (t["result"], t.get("renamed", False))
                 for t in self.diff(before, after, status=1)["tensors"]}
        self.assertEqual(found, {"same": ("identical", False), "wide": ("retyped", False),
                                 "turned": ("reshaped", False), "old": ("removed", False),
                                 "new": ("added", False), "there": ("identical", True)})

    def test_missing_data_is_never_equal(self):
        path = dense_stack(["a"]).save(self.tmp / "model.xml")
        path.with_suffix(".bin").unlink()
        self.assertEqual(self.diff(path, path, status=1)["tensors"][0]["result"], "not compared")
        self.assertIn("1 not compared (model.bin is missing)",
                      self.nnlens("diff", path, path, status=1).stdout)
        self.diff(path, path, "--no-weights", status=0)

    def test_element_types_differ_without_reading_values(self):
        paths = [self.h5(f"{kind}.h5", kernel=ramp(4).astype(kind), bias=ramp(2))
                 for kind in ("f4", "f2")]
        pair, = self.diff(*paths, "--no-weights", status=1)["tensors"]
        self.assertEqual((pair["before"]["dtype"], pair["after"]["dtype"]), ("float32", "float16"))
        self.assertIn("float32 → float16",
                      self.nnlens("diff", *paths, "--no-weights", status=1).stdout)

    def test_the_help_lists_each_option_once(self):
        self.assertEqual(self.nnlens("diff", "--help").stdout.count("--no-weights"), 1)

    def test_a_model_equals_what_extract_made_from_it(self):
        for name in ["weights.safetensors", "weights.npz"]:
            self.nnlens("extract", CNN, "-o", self.tmp / name)
            result = self.diff(CNN, self.tmp / name, status=0)
            self.assertFalse(result["graphs_compared"])
            self.assertEqual([t["result"] for t in result["tensors"]],
                             ["identical"] * len(self.dump(CNN)["tensors"]))

    def test_as_a_git_driver(self):
        def git(*arguments):
            return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org",
                                   *arguments], cwd=self.tmp, check=True, capture_output=True,
                                  encoding="utf-8").stdout

        if not shutil.which("git"):
            self.skipTest("git is not installed")
        git("init")
        git("config", "diff.nnlens.command", f"'{NNLENS}' diff --git --")
        self.write(".gitattributes", "*.h5 diff=nnlens\n")
        self.h5("model.h5", kernel=ramp(4))
        git("add", ".")
        self.assertIn("The file is new", git("diff", "--cached"))
        git("commit", "-m", "first")
        self.h5("model.h5", kernel=ramp(4) * 2)
        self.assertRegex(git("diff"), r"different +kernel +float32 +4 +3 +1 +1\n")


if __name__ == "__main__":
    unittest.main()
