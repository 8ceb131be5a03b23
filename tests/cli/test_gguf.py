"""GGUF files."""

import os
import shutil
import struct
import unittest

import numpy as np

from support import FIXTURES
from tree_support import TreeTest, counting, heads

GGUF = FIXTURES / "gguf"
PARTS = ["split-00001-of-00002.gguf", "split-00002-of-00002.gguf"]
SCALARS = dict(zip("BbHhIif?", range(8))) | dict(zip("Qqd", range(10, 13)))
STRING, ARRAY = 8, 9
F32, Q4_0, I32 = 0, 2, 26


class Writer:
    def __init__(self, version=3, order="<"):
        self.version, self.order = version, order
        self.size = "I" if version == 1 else "Q"

    def pack(self, codes, *values):
        return struct.pack(self.order + codes, *values)

    def text(self, text):
        return self.pack(self.size, len(text.encode())) + text.encode()

    def value(self, value):
        """Its type and bytes, from a string, a list, or a pair of struct code and number."""
        if isinstance(value, str):
            return STRING, self.text(value)
        if isinstance(value, list):
            items = [self.value(item) for item in value]
            return ARRAY, (self.pack("I" + self.size, items[0][0] if items else 0, len(items))
                           + b"".join(item[1] for item in items))
        return SCALARS[value[0]], self.pack(*value)

    def file(self, metadata, tensors=(), content=b"", alignment=32):
        header = b"GGUF" + self.pack("I" + 2 * self.size, self.version, len(tensors), len(metadata))
        for key, value in metadata.items():
            kind, encoded = self.value(value)
            header += self.text(key) + self.pack("I", kind) + encoded
        for name, kind, shape, offset in tensors:
            header += self.text(name) + self.pack(f"I{len(shape)}{self.size}IQ", len(shape),
                                                  *reversed(shape), kind, offset)
        return header + bytes(-len(header) % alignment) + content


class GgufTest(TreeTest):
    def test_blocks_equal_the_gguf_package(self):
        with np.load(GGUF / "blocks_values.npz") as expected:
            for level in "", "avx2", "baseline":
                out = self.tmp / f"values{level}.npz"
                self.nnlens("extract", GGUF / "blocks.gguf", "[qfb]*", "-o", out,
                            env=os.environ | {"NNLENS_SIMD": level})
                with np.load(out) as actual:
                    self.assertEqual(sorted(actual), sorted(expected))
                    for name in expected:
                        np.testing.assert_array_equal(actual[name], expected[name], name)

    def test_other_blocks_are_listed(self):
        dump = self.dump(GGUF / "blocks.gguf")
        tensor = dump.tensor("iq4_nl")
        self.assertEqual((tensor["dtype"], tensor["shape"], tensor["bytes"], tensor.get("head")),
                         ("iq4_nl", [2, 64], 72, None))
        self.assert_warned(dump, "values of iq4_nl tensors are not decoded")

    def test_versions_and_byte_orders(self):
        metadata = {"general.alignment": ("I", 256), "text": "ñ", "i8": ("b", -3), "flag": ("?", 1),
                    "i16": ("h", -300), "u64": ("Q", 2**64 - 1), "f32": ("f", 0.1), "none": [],
                    "f64": ("d", 0.1), "nested": [[("H", 1), ("H", 2)], ["a"]]}
        for version, order in (1, "<"), (2, "<"), (3, "<"), (3, ">"):
            content = counting((2, 3), order + "i4").tobytes()
            path = self.write("a.gguf", Writer(version, order).file(
                metadata, [("w", I32, (2, 3), 0)], content, 256))
            dump = self.dump(path)
            self.assertEqual((dump["format"], dump["version"]), ("gguf", str(version)))
            self.assertEqual(dump["metadata"], {
                "general.alignment": 256, "text": "ñ", "i8": -3, "flag": True, "i16": -300,
                "u64": str(2**64 - 1), "f32": 0.1, "none": [], "f64": 0.1,
                "nested": [[1, 2], ["a"]]})
            self.assert_arrays(path, {"w": counting((2, 3))})

    def test_huge_arrays(self):
        tokens = [f"token{number}" for number in range(100_000)]
        count = 5_000_000
        empty = Writer().file({"tokens": tokens, "bytes": [], "after": "x"}, alignment=1)
        content = empty.replace(b"bytes" + struct.pack("<IIQ", ARRAY, 0, 0),
                                b"bytes" + struct.pack("<IIQ", ARRAY, 0, count) + b"\7" * count)
        dump = self.dump(self.write("a.gguf", content))
        self.assertEqual(dump["metadata"], {"tokens": tokens, "after": "x",
                                            "bytes": {"count": count, "first": [7] * 16}})
        self.assert_warned(dump, "shortened")

    def test_split_files(self):
        for name in PARTS:
            shutil.copy(GGUF / name, self.tmp)
        for path in self.tmp, self.tmp / PARTS[0], self.tmp / PARTS[1]:
            dump = self.dump(path)
            self.assertEqual(heads(dump), {"blk.0.weight": [0] * 4, "blk.1.weight": [1] * 4})
            self.assertEqual((dump["graphs"][0]["name"], dump["warnings"]), ("tiny", []))
        (self.tmp / PARTS[1]).rename(self.tmp / "renamed.gguf")
        self.assert_warned(self.dump(self.tmp / PARTS[0]), f"{PARTS[1]} is missing")
        self.assert_warned(self.dump(self.tmp / "renamed.gguf"), "one of 2 files")

    def test_bad_tensors_cost_only_themselves(self):
        bad = {"outside": (F32, (1,), 2**63, "past the end"),
               "cut": (F32, (100,), 96, "only 32 of its 400"),
               "left": (F32, (9,), 32, "overlap those of 'right'"),
               "right": (F32, (1,), 64, "overlap those of 'left'"),
               "overflow": (F32, (2**40, 2**40), 0, "overflows"),
               "ragged": (Q4_0, (32, 5), 0, "no whole number of q4_0 blocks"),
               "type": (999, (1,), 0, "number 999, is not known")}
        tensors = [("good", I32, (2,), 0)] + [(name, *case[:3]) for name, case in bad.items()]
        content = Writer().file({}, tensors, counting((32,)).tobytes())
        dump = self.dump(self.write("a.gguf", content))
        self.assertEqual(heads(dump), {"good": [0, 1]} | dict.fromkeys(bad))
        for name, case in bad.items():
            self.assert_warned(dump, f"tensor '{name}': .*{case[3]}")

    def test_bad_headers(self):
        whole = Writer().file({"first": "a", "next": ["b" * 100]}, [("w", F32, (1,), 0)], bytes(4))
        dump = self.dump(self.write("a.gguf", whole[:120]))
        self.assertEqual(dump["metadata"], {"first": "a"})
        self.assert_warned(dump, "header is cut off")
        self.assert_refused(self.write("a.gguf", whole[:10]), "header is cut off")
        self.assert_refused(self.write("a.gguf", Writer(4).file({})), "version 4")
        self.assert_refused(self.write("a.gguf", whole[:8] + b"\xff" * 8 + whole[16:]), "limit")
        deep = []
        for _ in range(200):
            deep = [deep]
        self.assert_refused(self.write("a.gguf", Writer().file({"deep": deep})),
                            "deeper than the limit")
        dump = self.dump(self.write("a.gguf", Writer().file({"general.alignment": ("I", 0)})))
        self.assert_warned(dump, "alignment is invalid")


if __name__ == "__main__":
    unittest.main()
