"""A file that is cut or replaced while a command reads it."""

import json
import os
import struct
import subprocess
import time
import unittest
from pathlib import Path

import h5py
import numpy as np

import ir_writer
from support import NNLENS, CliTest

VAST = 1 << 33  # bytes of a hole, which no command gets through before the test has cut it


def cut(path):
    os.truncate(path, 100)


def overwrite(path):
    with open(path, "r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"\x7f" * 4096)
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1))  # the clock may not have ticked


def replace(path):
    other = path.with_name("other")
    other.write_bytes(path.read_bytes())
    other.replace(path)


class ChangeTest(CliTest):
    def start(self, *arguments):
        process = subprocess.Popen([NNLENS, *map(str, arguments)], stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, bufsize=0,
                                   env={**os.environ, "NNLENS_THREADS": "2"})
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def assert_noticed(self, process):
        """Gives what it still printed."""
        printed, errors = process.communicate(timeout=60)
        self.assertEqual(process.returncode, 2, errors)
        self.assertRegex(errors, rb"\Annlens: \S+: the file changed while it was being read\n\Z")
        return printed

    def vast_files(self):
        header = json.dumps(
            {"w": {"dtype": "F32", "shape": [VAST // 4], "data_offsets": [0, VAST]}})
        # Column-major, so that one row touches more pages than a process may have mappings.
        array = b"{'descr': '<f4', 'fortran_order': True, 'shape': (16384, %d)}\n" % (VAST >> 16)
        for name, head in [("m.safetensors", struct.pack("<Q", len(header)) + header.encode()),
                           ("m.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(array)) + array)]:
            yield name, head

    def test_a_cut_stops_every_reader_of_values(self):
        for name, head in self.vast_files():
            path = self.tmp / name
            for command in (["dump", "--stats"], ["tensors", "--histogram"], ["check"],
                            ["diff", path], ["extract", "-o", self.tmp / "out.npz"]):
                with self.subTest(name=name, command=command[0]):
                    os.truncate(self.write(name, head), len(head) + VAST)
                    process = self.start(*command, path)
                    # It has a second thread, or an output file, once it is at the values.
                    tasks = Path(f"/proc/{process.pid}/task")
                    while (len(list(tasks.iterdir())) < 2 and len(list(self.tmp.iterdir())) < 2
                           and process.poll() is None):
                        time.sleep(0.001)
                    cut(path)
                    self.assertEqual(self.assert_noticed(process), b"")
                    self.assertEqual(list(self.tmp.iterdir()), [path])
            path.unlink()

    def weights(self):
        """Models, each with the file that has its values."""
        values = np.random.default_rng(1).random(1 << 20, np.float32)
        net = ir_writer.Net()
        for i in range(500):
            net.const(f"{i:1000}", values[:10] if i else values)
        yield net.save(self.tmp / "net.xml"), self.tmp / "net.bin"
        with h5py.File(self.tmp / "m.h5", "w") as file:
            file.attrs["text"] = "long " * 100_000
            file.create_dataset("packed", data=values, compression=1, chunks=(1 << 16,))
            file["plain"] = values
        yield self.tmp / "m.h5", self.tmp / "m.h5"

    def test_no_value_is_printed_after_a_change(self):
        for change in cut, overwrite, replace:
            for model, values in self.weights():
                with self.subTest(change=change.__name__, model=model.name):
                    process = self.start("dump", "--stats", model)
                    process.stdout.read(1)  # it now waits, in the graph, for us to read on
                    change(values)
                    self.assertNotIn(b'"head"', self.assert_noticed(process))

    def test_a_change_while_writing_is_not_taken_for_a_fault_of_the_output(self):
        os.mkfifo(self.tmp / "out.safetensors")
        for change in cut, overwrite, replace:
            for model, values in self.weights():
                with self.subTest(change=change.__name__, model=model.name):
                    process = self.start("extract", model, "-o", self.tmp / "out.safetensors")
                    with open(self.tmp / "out.safetensors", "rb") as output:
                        output.read(1)
                        change(values)
                        output.read()
                    self.assert_noticed(process)


if __name__ == "__main__":
    unittest.main()
