"""safetensors files and shards."""

import json
import shutil
import struct
import unittest

from support import FIXTURES
from tree_support import TreeTest, counting, heads, node_names

SHARDS = FIXTURES / "safetensors"
FIRST = "model-00001-of-00002.safetensors"
SECOND = "model-00002-of-00002.safetensors"
INDEX = "model.safetensors.index.json"
VALUES = {"layers.10.weight": [0, 1, 2, 3], "layers.2.weight": [0, 1, 2, 3],
          "layers.2.mask": [False, False, False, True]}


def entry(kind, shape, begin, end):
    return {"dtype": kind, "shape": shape, "data_offsets": [begin, end]}


class SafetensorsTest(TreeTest):
    def file(self, header, content=b""):
        text = json.dumps(header).encode()
        return self.write("model.safetensors", struct.pack("<Q", len(text)) + text + content)

    def shards(self, *names):
        for name in names:
            shutil.copy(SHARDS / name, self.tmp / name)
        return self.tmp

    def test_types(self):
        cases = {"F8_E4M3": ("float8_e4m3fn", b"\x38\xc0", [1, -2]),
                 "F8_E5M2": ("float8_e5m2", b"\x3c\xc0", [1, -2]),
                 "F8_E4M3FNUZ": ("float8_e4m3fnuz", b"\x40\xc8", [1, -2]),
                 "F8_E5M2FNUZ": ("float8_e5m2fnuz", b"\x40\xc4", [1, -2]),
                 "F8_E8M0": ("float8_e8m0", b"\x7f\x81", [1, 4]),
                 "F4": ("float4_e2m1", b"\xc2", [1, -2]),
                 "U16": ("uint16", b"\1\0\xff\xff", [1, 65535]),
                 "C64": ("complex64", struct.pack("<4f", 1, 2, 3, 4), [[1, 2], [3, 4]])}
        for kind, (name, content, head) in cases.items():
            dump = self.dump(self.file({"w": entry(kind, [2], 0, len(content))}, content))
            self.assertEqual((dump.tensor("w")["dtype"], heads(dump)["w"]), (name, head))

    def test_no_tensors(self):
        dump = self.dump(self.file({"__metadata__": {"a": "b"}}))
        self.assertEqual((dump["format"], dump["metadata"]), ("safetensors", {"a": "b"}))

    def test_shards_open_as_one_model(self):
        for path in SHARDS, SHARDS / INDEX, SHARDS / SECOND, self.shards(FIRST, SECOND):
            dump = self.dump(path)
            self.assertEqual((heads(dump), dump["warnings"]), (VALUES, []))
            self.assertEqual(node_names(dump), ["layers", "layers.2", "layers.10"])
            self.assertEqual(dump["metadata"]["format"], "np")

    def test_a_missing_shard(self):
        dump = self.dump(self.shards(INDEX, SECOND))
        self.assertEqual(heads(dump), VALUES | {"layers.10.weight": None})
        self.assertEqual(dump["warnings"], [f"{FIRST} is missing"])

    def test_an_index_stays_in_its_folder_and_is_checked(self):
        self.shards(FIRST)
        index = {"weight_map": {"layers.10.weight": f"../{FIRST}"}}
        self.assert_warned(self.dump(self.write(f"inner/{INDEX}", json.dumps(index))), "refused")
        index = {"weight_map": {"other": FIRST}}
        self.assert_warned(self.dump(self.write(INDEX, json.dumps(index))), "'other': it is not in")

    def test_bad_entries_cost_only_themselves(self):
        bad = {"outside": (entry("I32", [2], 800, 808), "past the end"),
               "cut": (entry("I32", [4], 32, 48), "only 8 of its 16"),
               "left": (entry("I32", [2], 8, 16), "overlap those of 'right'"),
               "right": (entry("I32", [2], 12, 20), "overlap those of 'left'"),
               "overflow": (entry("I32", [2**62, 4], 0, 0), "overflows"),
               "negative": (entry("I32", [-1], 0, 4), "invalid"),
               "size": (entry("I32", [3], 20, 28), "needs 12 bytes, but it has 8"),
               "backwards": (entry("I32", [1], 4, 0), "no valid data_offsets"),
               "type": (entry("F3", [1], 28, 32), "'F3', is not known"),
               "nonsense": (5, "no valid data_offsets")}
        header = {"good": entry("I32", [2], 0, 8), "empty": entry("I32", [0], 4, 4)}
        header |= {name: case[0] for name, case in bad.items()}
        dump = self.dump(self.file(header, counting((10,)).tobytes()))
        self.assertEqual(heads(dump), {"good": [0, 1], "empty": []} | dict.fromkeys(bad))
        for name, (_, cause) in bad.items():
            self.assert_warned(dump, f"tensor '{name}': .*{cause}")

    def test_bad_headers(self):
        whole = (SHARDS / FIRST).read_bytes()
        self.assert_refused(self.write("a.safetensors", whole[:30]), "cut off within its header")
        self.assert_refused(self.write("a.safetensors", whole.replace(b"[2,3]", b"[2,3}")),
                            "header is broken")
        self.assert_refused(self.write("a.safetensors", struct.pack("<Q", 1 << 32) + whole[8:]),
                            "limit")

    def test_an_extracted_keras_model_has_equal_weights(self):
        model = FIXTURES / "keras" / "cnn.h5"
        self.nnlens("extract", model, "-o", self.tmp / "cnn.safetensors")
        self.assertEqual(heads(self.dump(self.tmp / "cnn.safetensors")), heads(self.dump(model)))


if __name__ == "__main__":
    unittest.main()
