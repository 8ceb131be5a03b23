"""`nnlens extract`: what it writes is read back with NumPy."""

import json
import os
import resource
import signal
import struct
import subprocess
import time
import unittest
import zipfile

import numpy as np

from support import NNLENS
from weights_support import PLAIN_TYPES, Stored, WeightsTest, sample

SAFETENSORS_TYPES = {"BOOL": "?", "BF16": "u2", "F8_E4M3": "u1", "C64": "c8"} | {
    f"{kind}{8 * size}": f"{kind.lower()}{size}" for kind in "IUF" for size in (1, 2, 4, 8)}


class Extract(WeightsTest):
    def read_safetensors(self, path):
        """By the format's rules: no gap, no overlap and nothing after the last tensor."""
        data = path.read_bytes()
        start = at = 8 + struct.unpack_from("<Q", data)[0]
        arrays = {}
        entries = json.loads(data[8:start]).items()
        for name, entry in sorted(entries, key=lambda item: item[1]["data_offsets"]):
            begin, end = (start + offset for offset in entry["data_offsets"])
            dtype = np.dtype(SAFETENSORS_TYPES[entry["dtype"]])
            self.assertEqual((begin, begin % dtype.itemsize), (at, 0))
            arrays[name] = np.frombuffer(data[begin:end], dtype).reshape(entry["shape"])
            at = end
        self.assertEqual(at, len(data))
        return arrays

    def extract(self, model, extension, *pattern, status=0):
        path = self.tmp / f"out{extension}"
        notes = self.nnlens("extract", model, *pattern, "-o", path, status=status).stderr
        if extension == ".safetensors":
            return self.read_safetensors(path), notes
        if extension == ".npy":
            return np.load(path), notes
        with np.load(path) as archive:
            return dict(archive), notes

    def assert_same(self, got, wanted):
        self.assertEqual((got.dtype, got.shape, got.tobytes()),
                         (wanted.dtype, wanted.shape, wanted.tobytes()))

    def test_bit_exact(self):
        tensors = {f"{kind}/{shape}": sample(kind, shape)
                   for kind in PLAIN_TYPES for shape in ((), (3,), (2, 0), (5, 1, 7))}
        tensors["signalling NaN"] = np.array([0x7F800001, 0xFFC12345, 1 << 31], "u4").view("f4")
        tensors["größe 层"] = sample("f4", (700, 1000))
        model = self.model(tensors)
        for extension in (".npz", ".safetensors"):
            arrays, notes = self.extract(model, extension)
            self.assertEqual((set(arrays), notes), (set(tensors), ""))
            for name, array in tensors.items():
                self.assert_same(arrays[name], array)
        self.assert_same(self.extract(model, ".npy", "grö*")[0], tensors["größe 层"])

    def test_widening_is_lossless_and_said(self):
        bits = np.arange(0x7F80, dtype="u2")
        model = self.model({"brain": Stored("bf16", bits.shape, bits.tobytes()),
                            "nibbles": Stored("i4", (3,), b"\x87\x0f"),
                            "eighth": Stored("f8e4m3", (2,), b"\x38\x7e")})
        arrays, notes = self.extract(model, ".npz")
        self.assert_same(arrays["brain"], (bits.astype("u4") << 16).view("f4"))
        self.assert_same(arrays["nibbles"], np.array([7, -8, -1], "i1"))
        self.assert_same(arrays["eighth"], np.array([1, 448], "f4"))
        self.assertRegex(notes, "bfloat16.*widened to float32")
        arrays, notes = self.extract(model, ".safetensors")
        self.assert_same(arrays["brain"], bits)
        self.assertRegex(notes, r"^[^\n]*int4.*widened to int8[^\n]*\n$")

    def test_strings(self):
        words = np.array([["cat", ""], ["😀é", "longest one"]])
        model = self.model({"words": words, "w": sample("f4", 2)})
        self.assert_same(self.extract(model, ".npy", "words")[0], words)
        arrays, notes = self.extract(model, ".safetensors", status=1)
        self.assertEqual(list(arrays), ["w"])
        self.assertIn("'words' is left out", notes)

    def test_complex_and_foreign_layouts(self):
        waves = (sample("f8", (3, 4)) + 1j).astype("c16")
        tensors = {"c8": waves.astype("c8"), "c16": waves,
                   "big": sample("f4", (9, 5)).astype(">f4"),
                   "columns": np.asfortranarray(sample("i2", (700, 900)))}
        np.savez(self.tmp / "in.npz", **tensors)
        arrays = self.extract(self.tmp / "in.npz", ".npz")[0]
        for name, array in tensors.items():
            self.assert_same(arrays[name], array.astype(array.dtype.newbyteorder("<")))
        arrays, notes = self.extract(self.tmp / "in.npz", ".safetensors")
        self.assert_same(arrays["c16"], np.stack([waves.real, waves.imag], -1))
        self.assertIn("has no complex128", notes)

    def test_scaled_integers_are_dequantized(self):
        quantization = {"dtype": "uint8", "scale": 0.1, "min": -3}
        weight = {"name": "w", "shape": [256], "dtype": "float32", "quantization": quantization}
        self.write("shard", bytes(range(256)))
        manifest = self.write("weights_manifest.json",
                              json.dumps([{"paths": ["shard"], "weights": [weight]}]))
        array, notes = self.extract(manifest, ".npy")
        self.assert_same(array, (np.arange(256) * 0.1 - 3).astype("f4"))
        self.assertIn("dequantized to float32", notes)

    def test_names_become_distinct_and_safe(self):
        names = ["w", "w", "", "", "__metadata__", "../../up", "__/__/up", "n" * 70000]
        model = self.model([(name, np.array([i], "i4")) for i, name in enumerate(names)])
        for extension, forbidden in ((".npz", "../../up"), (".safetensors", "__metadata__")):
            arrays, notes = self.extract(model, extension)
            self.assertEqual(sorted(array[0] for array in arrays.values()), list(range(len(names))))
            self.assertEqual(arrays["w#1"], 1)
            self.assertNotIn(forbidden, arrays)
            self.assertIn("'w' is named 'w#1'", notes)
        self.assertEqual(self.extract(model, ".npy", "w#1")[0], 1)

    def test_npz_past_4_gib(self):
        size = 2**32 + 5
        model = self.model({"vast": Stored("u8", (size,), size), "last": np.arange(3)})
        pipe, path = self.tmp / "pipe.npz", self.tmp / "sparse.npz"
        os.mkfifo(pipe)
        with subprocess.Popen([NNLENS, "extract", model, "-o", pipe]) as process:
            subprocess.run(["cp", "--sparse=always", "--copy-contents", pipe, path], check=True)
        self.assertEqual(process.returncode, 0)
        with np.load(path) as archive:
            self.assert_same(archive["last"], np.arange(3))
        with zipfile.ZipFile(path) as archive:
            self.assertEqual(archive.getinfo("vast.npy").file_size, size + 128)

    def test_cut_off_tensor_is_left_out(self):
        model = self.model({"whole": sample("f4", 4), "cut": sample("f4", 40)})
        os.truncate(model.with_suffix(".bin"), 30)
        arrays, notes = self.extract(model, ".npz", status=1)
        self.assertEqual(list(arrays), ["whole"])
        self.assertIn("'cut' is left out", notes)
        self.nnlens("extract", model, "cut", "-o", self.tmp / "cut.npy", status=2)
        self.assertFalse((self.tmp / "cut.npy").exists())

    def test_refusals_write_nothing(self):
        model = self.model({"a": sample("f4", 4), "b": sample("f8", 4)})
        (self.tmp / "side.npz").symlink_to(model.with_suffix(".bin"))
        os.link(model, self.tmp / "self.npz")
        before = {path: path.read_bytes() for path in self.tmp.iterdir()}
        for name, cause in (("side.npz", "is the input"), ("self.npz", "is the input"),
                            ("two.npy", "holds one tensor"), ("out.txt", r"ends in \.npy"),
                            ("none/out.npz", "cannot write")):
            self.assertRegex(self.nnlens("extract", model, "-o", self.tmp / name, status=2).stderr,
                             cause)
        self.nnlens("extract", model, "z", "-o", self.tmp / "z.npz", status=1)
        self.assertEqual({path: path.read_bytes() for path in self.tmp.iterdir()}, before)

    def assert_old_file_kept(self, old):
        self.assertEqual(old.read_text(), "old")
        self.assertEqual({path.name for path in self.tmp.iterdir()},
                         {"model.xml", "model.bin", old.name})

    def test_full_disk_keeps_the_old_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        model, old = self.model({"w": sample("f4", 900_000)}), self.write("old.npz", "old")
        run = self.nnlens("extract", model, "-o", old, status=2, preexec_fn=limit_file_size)
        self.assertRegex(run.stderr, "old.npz: cannot write: File too large")
        self.assert_old_file_kept(old)

    def test_interrupt_keeps_the_old_file(self):
        model = self.model({"vast": Stored("u1", (2**36,), 2**33)})
        old = self.write("old.npz", "old")
        with subprocess.Popen([NNLENS, "extract", model, "-o", old],
                              stderr=subprocess.DEVNULL) as process:
            while len(list(self.tmp.iterdir())) == 3 and process.poll() is None:
                time.sleep(0.005)
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assert_old_file_kept(old)


if __name__ == "__main__":
    unittest.main()
