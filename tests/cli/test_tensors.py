"""`nnlens tensors`: its statistics against NumPy's, its selection and its table."""

import os
import pty
import signal
import subprocess
import unittest

import numpy as np

from support import NNLENS
from weights_support import PLAIN_TYPES, Stored, WeightsTest, sample


class Statistics(WeightsTest):
    def assert_like_numpy(self, tensors):
        listed = self.listed(self.model(tensors), "--stats")
        for name, array in tensors.items():
            with self.subTest(name):
                got, finite = listed[name], array[np.isfinite(array)]
                self.assertEqual((got["min"], got["max"]),
                                 (finite.min().item(), finite.max().item()))
                np.testing.assert_allclose([got["mean"], got["std"]],
                                           [finite.astype("f8").mean(), finite.astype("f8").std()],
                                           rtol=1e-7)
                self.assertEqual((got["zeros"], got["nan"], got["inf"]),
                                 ((array == 0).sum(), np.isnan(array).sum(), np.isinf(array).sum()))
        return listed

    def test_every_plain_type_and_awkward_length(self):
        tensors = {f"{kind} {count}": sample(kind, count, count)
                   for kind in PLAIN_TYPES for count in (1, 15, 17, 4097, 70001)}
        for name, got in self.assert_like_numpy(tensors).items():
            self.assertEqual(got["head"], tensors[name][:4].tolist())

    def test_every_half(self):
        halves = np.arange(65536, dtype="u2").view("f2")
        self.assert_like_numpy({"positive": halves[:32768], "negative": halves[32768:]})

    def test_large_offset_and_tiny_spread(self):
        noise = sample("f8", 1_200_000)
        self.assert_like_numpy({"f4": (1e4 + noise * 1e-2).astype("f4"), "f8": 1e9 + noise * 1e-3})

    def test_first_nan_and_inf(self):
        array = sample("f4", (3, 500, 1000))
        array[2, 7, 9] = array[2, 400, 0] = np.nan
        array[0, 1, 2] = -np.inf
        got = self.assert_like_numpy({"w": array})["w"]
        self.assertEqual((got["first_nan"], got["first_inf"]), ([2, 7, 9], [0, 1, 2]))

    def test_nothing_finite_gives_no_figures(self):
        listed = self.listed(self.model({"bad": np.array([np.nan, np.inf], "f4"),
                                         "empty": np.zeros((0, 3), "f4"),
                                         "words": np.array(["a", "é"])}), "--histogram")
        for name in ("bad", "empty"):
            self.assertEqual([listed[name][key] for key in ("min", "max", "mean", "std")],
                             [None] * 4)
            self.assertNotIn("histogram", listed[name])
        self.assertEqual(listed["bad"]["head"], ["nan", "inf"])
        self.assertEqual(listed["words"]["head"], ["a", "é"])

    def test_histogram(self):
        array = sample("f4", 1_100_000)
        got = self.listed(self.model({"w": array}), "--histogram")["w"]["histogram"]
        counts, edges = np.histogram(array.astype("f8"), 64)
        self.assertEqual((got["low"], got["high"], got["counts"]),
                         (edges[0], edges[-1], counts.tolist()))

    def test_same_for_any_threads_and_vectors(self):
        noise = sample("u1", 1_100_000).tobytes()
        tensors = {kind: sample(kind, 2_200_003) for kind in ("f2", "f4", "f8", "i8")}
        tensors |= {kind: Stored(kind, (1_100_000,), noise[:size]) for kind, size in
                    (("f8e4m3", None), ("f8e5m2", None), ("i4", 550_000), ("nf4", 550_000))}
        path = self.model(tensors)
        results = [self.listed(path, "--histogram",
                               env=os.environ | {"NNLENS_THREADS": threads, "NNLENS_SIMD": vectors})
                   for threads, vectors in (("1", ""), ("7", ""), ("2", "avx2"), ("3", "baseline"))]
        for result in results[1:]:
            self.assertEqual(result, results[0])


class Listing(WeightsTest):
    def test_selection(self):
        names = ["a/kernel", "a/bias", "b/c/kernel", "x[0]", "x0", "twin", "twin", "twin#6"]
        path = self.model([(name, sample("f4", 2, i)) for i, name in enumerate(names)])
        self.assertEqual(list(self.listed(path, "*kernel")), ["a/kernel", "b/c/kernel"])
        self.assertEqual(list(self.listed(path, "x[0]")), ["x[0]"])
        self.assertEqual(list(self.listed(path, "twin")), ["twin", "twin#1#6"])
        self.assertIn("no tensor matches 'z*'", self.nnlens("tensors", path, "z*", status=1).stderr)

    def test_table(self):
        path = self.model({"w\u202e": np.array([[0, 1, 1], [np.nan, 1, 4]], "f4"),
                           "ends": np.array([2**63 - 1], "i8")})
        lines = [" ".join(line.split())
                 for line in self.nnlens("tensors", path, "--histogram").stdout.splitlines()]
        self.assertEqual(lines[0], "Name Type Shape Size Min Max Mean Std Zeros NaN Inf "
                                   "Histogram Note")
        self.assertRegex(lines[1], r"^w\\\S+ float32 2×3 24 B 0 4 1.4 1.356 1 1 0 ▃ █ ▃ "
                                   r"first NaN at \[1, 0\]$")
        self.assertIn("9223372036854775807", lines[2])

    def test_missing_data_is_never_zeros(self):
        path = self.model({"w": sample("f4", 8)})
        path.with_suffix(".bin").unlink()
        self.assertRegex(self.nnlens("tensors", path, "--stats").stdout, "no data: .*missing")
        self.assertEqual({"min", "zeros", "head"} & set(self.listed(path, "--stats")["w"]), set())

    def test_closed_pipe_ends_it_quietly(self):
        path = self.model({f"tensor {i}": sample("f4", 2, i) for i in range(4000)})
        with subprocess.Popen([NNLENS, "tensors", path, "--stats"], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
        self.assertIn(process.returncode, (0, -signal.SIGPIPE))

    def test_bar_on_a_terminal_and_interrupt(self):
        path = self.model({"vast": Stored("u1", (2**40,), 2**37)})
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, device)
        with subprocess.Popen([NNLENS, "tensors", path, "--stats"], stdout=subprocess.PIPE,
                              stderr=device) as process:
            shown = os.read(terminal, 4096)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.stdout.read(), b"")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertRegex(shown.decode(), r"^\rReading values .* \d+% of 137.4 GB")
        self.assertTrue(os.read(terminal, 4096).endswith(b"\r\x1b[K"))


if __name__ == "__main__":
    unittest.main()
