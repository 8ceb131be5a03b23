"""`nnlens check`: what is an error, what is a remark, and how it is told."""

import json
import os
import pickle
import re
import unittest

import h5py
import numpy as np

from support import FIXTURES
from weights_support import WeightsTest, sample


def spoiled(value):
    array = sample("f4", (40, 50))
    array[3, 7] = value
    return array


class Check(WeightsTest):
    def findings(self, path, *options, status):
        result, = json.loads(self.nnlens("check", "--json", path, *options, status=status).stdout)
        return [(finding["severity"], finding["kind"]) for finding in result["findings"]]

    def test_healthy(self):
        path = self.model({"w": sample("f4", (4, 5)), "b": np.zeros((1, 5), "f4"),
                           "query/bias": np.zeros((2, 5), "f4")}, as_weights=True)
        self.assertEqual(self.nnlens("check", path).stdout, f"{path}: ok\n")

    def test_nan_and_inf_in_weights(self):
        path = self.model({"a": spoiled(np.nan), "b": spoiled(-np.inf)}, as_weights=True)
        self.assertEqual(self.nnlens("check", path, status=1).stdout.splitlines(), [
            f"{path}: error: tensor 'a': 1 of 2,000 values is NaN, at [3, 7] [nan]",
            f"{path}: error: tensor 'b': 1 of 2,000 values is infinite, at [3, 7] [inf]",
            f"{path}: 2 errors"])
        self.assertEqual(self.findings(path, "--ignore", "nan,inf", status=0), [])
        self.assertIn("no kind", self.nnlens("check", path, "--ignore", "nans", status=2).stderr)

    def test_masks_and_fill_values_are_remarks(self):
        path = self.model({"mask": np.triu(np.full((4, 4), -np.inf, "f4"), 1),
                           "fill": np.array(np.nan, "f4")})
        self.assertEqual(self.findings(path, status=0), [("remark", "inf"), ("remark", "nan")])

    def test_zero_matrix_fails_only_when_strict(self):
        path = self.model({"w": np.zeros((4, 5), "f4")}, as_weights=True)
        self.assertEqual(self.findings(path, status=0), [("remark", "all-zero")])
        self.assertEqual(self.findings(path, "--strict", status=1), [("error", "all-zero")])

    def test_cut_off_data_is_not_zeros(self):
        path = self.model({"w": np.zeros((4, 5), "f4")}, as_weights=True)
        os.truncate(path.with_suffix(".bin"), 10)
        self.assertEqual(self.findings(path, status=1),
                         [("error", "missing-data"), ("remark", "note")])

    def test_dangling_edge(self):
        path = self.model({"w": sample("f4", (4, 5))}, as_weights=True)
        path.write_text(path.read_text().replace('from-layer="0"', 'from-layer="99"'))
        self.assertIn(("error", "dangling"), self.findings(path, status=1))

    def test_weights_that_contradict_the_configuration(self):
        model = (FIXTURES / "keras" / "cnn.h5").read_bytes()
        changed = self.write("cnn.h5", re.sub(rb'("units": \d*)\d', rb"\g<1>7", model))
        self.assertEqual(self.findings(FIXTURES / "keras" / "cnn.h5", status=0), [])
        self.assertIn(("error", "mismatch"), self.findings(changed, status=1))

    def test_code_in_a_pickle(self):
        path = self.write("model.pkl", pickle.dumps({"w": sample("f4", 3), "hook": os.getcwd}))
        self.assertEqual(self.findings(path, status=1), [("error", "runs-code")])
        self.findings(path, "--ignore", "runs-code", status=0)

    def test_damaged_chunk(self):
        path = self.tmp / "weights.h5"
        with h5py.File(path, "w") as file:
            dataset = file.create_dataset("w", data=sample("f4", 4000), compression="gzip")
            middle = dataset.id.get_chunk_info(0).byte_offset + 100
        with open(path, "r+b") as file:
            file.seek(middle)
            file.write(bytes(100))
        self.assertIn(("error", "missing-data"), self.findings(path, status=1))
        self.assertIn("unreadable", self.listed(path, "--stats")["w"])
        self.nnlens("extract", path, "-o", self.tmp / "out.npz", status=2)
        self.assertFalse((self.tmp / "out.npz").exists())

    def test_every_file_is_checked_and_the_worst_counts(self):
        paths = [self.tmp / "gone.xml", self.model({"w": spoiled(np.nan)}, "bad"),
                 self.model({"w": spoiled(0)}, "good")]
        run = self.nnlens("check", "--json", *paths, status=2)
        self.assertEqual([(file["checked"], file.get("errors")) for file in json.loads(run.stdout)],
                         [(False, None), (True, 1), (True, 0)])
        self.assertIn("gone.xml", run.stderr)
        self.nnlens("check", *paths[1:], status=1)


if __name__ == "__main__":
    unittest.main()
