"""NumPy's files, and pickles."""

import collections
import io
import os
import pickle
import subprocess
import unittest
import zipfile

import numpy as np

from support import FIXTURES, NNLENS, SANITIZED, Pipe, zipped
from tree_support import TreeTest, counting, data, heads


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def npy_with_header(header, content=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + content


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


class Arrays(TreeTest):
    def test_types_orders_and_endianness(self):
        kinds = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
        expected = {f"{kind}_{name}_{order}": counting((2, 3, 4), endian + kind).copy(order)
                    for kind in kinds for name, endian in (("little", "<"), ("big", ">"))
                    for order in "CF"}
        expected |= {"scalar": np.array(1.5), "empty": np.zeros((0, 2), order="F")}
        for save in np.savez, np.savez_compressed:
            save(self.tmp / "all.npz", **expected)
            self.assert_arrays(self.tmp / "all.npz", expected)

    def test_header_versions(self):
        for version in (1, 0), (2, 0), (3, 0):
            dump = self.dump(self.write("a.npy", npy(counting((5,)), version)))
            self.assertEqual((dump["format"], dump["version"]), ("numpy", f"{version[0]}.0"))
            self.assertEqual(heads(dump), {"array": [0, 1, 2, 3]})

    def test_headers_of_other_writers(self):
        for header in ("{'descr': '<i4', 'fortran_order': False, 'shape': (2L, 1L), }",
                       '{"shape":(2,1),"fortran_order":False,"descr":"<i4"}\n'):
            path = self.write("a.npy", npy_with_header(header, counting((2,)).tobytes()))
            self.assert_arrays(path, {"array": counting((2, 1))})

    def test_strings_and_undecoded_types(self):
        np.savez(self.tmp / "a.npz", text=np.array([["a", "ñ"], ["😀", ""]], ">U2", order="F"),
                 raw=np.array([b"xy", b"z"]), date=np.zeros(2, "M8[ns]"),
                 record=np.zeros(3, [("a, 'b'", "i4"), ("c", "f4", (2,))]))
        dump = self.dump(self.tmp / "a.npz")
        self.assertEqual(heads(dump), {"text": ["a", "ñ", "😀", ""], "raw": ["xy", "z"],
                                       "date": None, "record": None})
        self.assertEqual(dump.tensor("record")["shape"], [3])
        self.assert_warned(dump, r"'date': its element type, <M8\[ns\], is not decoded")

    def test_names_make_the_tree(self):
        np.savez(self.tmp / "a.npz", **{"conv/W": np.ones(2), "conv/b": np.ones(1)})
        self.assertEqual(list(self.dump(self.tmp / "a.npz").weights("conv")), ["W", "b"])

    def test_keys_are_not_paths(self):
        for keys in [".params.w", ".step"], ["/enc/w", "enc/w", "a//b", "../c", "C:/d", "e/" * 40]:
            for save in np.savez, np.savez_compressed:
                save(self.tmp / "a.npz", **{key: counting((1,)) + i for i, key in enumerate(keys)})
                with zipfile.ZipFile(self.tmp / "a.npz", "a") as archive:
                    archive.writestr("__MACOSX/._w.npy", "litter")
                dump = self.dump(self.tmp / "a.npz")
                self.assertEqual(list(heads(dump).items()),
                                 [(key, [i]) for i, key in enumerate(keys)])
                self.assertEqual(dump["warnings"], [])

    def test_bad_arrays(self):
        whole = npy(counting((100,)))
        self.assert_refused(self.write("a.npy", whole[:40]), "header is cut off")
        self.assert_refused(self.write("a.npy", npy_with_header("{'descr': '<f4'}")), "'shape'")
        self.assert_refused(self.write("a.npy", b"\x93NUMPY\x09\0" + whole[8:]), "version 9")
        self.assert_warned(self.dump(self.write("a.npy", whole[:-4])), "only 396 of its 400 bytes")
        for kind, size, warning in ("<f4", 2**62, "overflows"), ("<U0", 2**15, "strings"):
            header = f"{{'descr': '{kind}', 'fortran_order': True, 'shape': ({size}, {size})}}"
            self.assert_warned(self.dump(self.write("a.npy", npy_with_header(header))), warning)

    def test_a_bad_member_costs_only_itself(self):
        with zipfile.ZipFile(self.tmp / "a.npz", "w") as archive:
            archive.writestr("bad.npy", b"nonsense")
            archive.writestr("good.npy", npy(counting((1,))))
            archive.writestr("notes.txt", "text")
        dump = self.dump(self.tmp / "a.npz")
        self.assertEqual(heads(dump), {"bad": None, "good": [0]})
        self.assert_warned(dump, "'bad': not a NumPy array")


class LargeCompressedMembers(TreeTest):
    def test_values_from_every_kind_of_writer(self):
        arrays = {"plain": counting((700, 3000)), "big": counting((90, 70), ">f8"),
                  "columns": counting((90, 70)).copy("F"), "last": counting((1 << 21,))}
        members = {f"{name}.npy": npy(array) for name, array in arrays.items()}
        for options in {}, {"stream": Pipe}, {"zip64": True}, {"stream": Pipe, "zip64": True}:
            self.assert_arrays(self.write("a.npz", zipped(members, **options)), arrays)

    def test_strings_and_objects(self):
        np.savez_compressed(self.tmp / "a.npz", text=np.array(["ab"] * 9000),
                            objects=np.array({"w": counting((9000,))}))
        self.assertEqual(heads(self.dump(self.tmp / "a.npz")),
                         {"text": ["ab"] * 4, "objects/w": [0, 1, 2, 3]})

    def test_a_wrong_checksum_gives_no_values(self):
        members = {f"{name}.npy": npy(counting((9000,))) for name in ("good", "bad")}
        for stream, mark, offset in (io.BytesIO, b"PK\3\4", 14), (Pipe, b"PK\7\10", 4):
            content = bytearray(zipped(members, stream=stream))
            content[content.rindex(mark) + offset] ^= 1
            path = self.write("a.npz", bytes(content))
            self.assertEqual(heads(self.dump(path)), {"good": [0, 1, 2, 3], "bad": None})
            self.assertRegex(self.nnlens("check", path, status=1).stdout, "bad.* is damaged")
            self.nnlens("extract", path, "-o", self.tmp / "out.npz", status=2)

    def test_a_cut_off_archive(self):
        whole = zipped({f"{name}.npy": npy(counting((9000,))) for name in ("good", "cut")})
        dump = self.dump(self.write("a.npz", whole[:len(whole) * 3 // 4]))
        self.assertEqual(heads(dump), {"good": [0, 1, 2, 3], "cut": None})

    @unittest.skipIf(SANITIZED, "sanitizers take memory of their own")
    def test_only_a_few_are_unpacked_at_a_time(self):
        path = self.write("a.npz", zipped({f"{i}.npy": npy(np.zeros(1 << 18)) for i in range(100)}))
        run = subprocess.run(["/usr/bin/time", "-f", "%M", NNLENS, "tensors", "--stats", path],
                             capture_output=True, check=True, text=True,
                             env={"NNLENS_THREADS": "2"})
        self.assertEqual(run.stdout.count("262,144"), 100)
        self.assertLess(int(run.stderr), 50_000)


class Pickles(TreeTest):
    def test_fixtures(self):
        for name in "state.npy", "state0.pkl", "state5.pkl", "state.joblib":
            dump = self.dump(FIXTURES / "numpy" / name)
            self.assertEqual(heads(dump), {
                "kernel": [0, 1, 2, 3], "columns": [0, 1, 2, 3], "half": [0, 1, 2, 3],
                "names": ["a", "ñu"], "ragged/0": [1], "ragged/1": [1, 1]}, name)
            self.assertEqual((data(dump), dump["warnings"]), ({"step": 7}, []))

    def test_every_protocol(self):
        shared = np.arange(250, 260, dtype=">i2")
        plain = {"none": None, "yes": True, "small": 200, "medium": 65535, "negative": -70000,
                 "long": -2**40, "real": -0.125, "text": "a\\ñ\n😀", "list": [1, "b"], "empty": []}
        value = plain | {"bytes": b"ab", "array": bytearray(b"cd"), "set": {3}, "tuple": (1, 2, 3),
                         "frozen": frozenset([4]), "huge": 2**80, "w": shared, "tied": shared,
                         "ordered": collections.OrderedDict([("z", 1), (2, 3)])}
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            dump = self.dump(self.write("a.pkl", pickle.dumps(value, protocol)))
            self.assertEqual(data(dump), plain | {
                "bytes": "ab", "array": "cd", "set": [3], "tuple": [1, 2, 3], "frozen": [4],
                "huge": "an integer of more than 64 bits", "ordered/z": 1, "ordered/2": 3})
            self.assertEqual(heads(dump), {"w": [250, 251, 252, 253]})
            self.assertEqual(dump.weights("tied"), dump.weights("w"))
            self.assertEqual(dump["warnings"], [])

    def test_python_2(self):
        stream = (b"(dp1\nS'w'\np2\ncnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\nt"
                  b"S'b'\ntR(I1\n(L3L\ntcnumpy\ndtype\n(S'u1'\nI0\nI1\ntR(I3\nS'|'\nNNNI-1\nI-1\n"
                  b"I0\ntbI00\nS'\\xff\\n\\\\'\ntbs.")
        for content in stream, stream.replace(b"\n", b"\r\n"):
            self.assertEqual(heads(self.dump(self.write("a.pkl", content))), {"w": [255, 10, 92]})

    def test_nothing_is_run(self):
        trace = self.tmp / "trace"
        objects = np.array([MakesFolder(trace), np.ones(2)], dtype=object)
        np.savez(self.tmp / "a.npz", objects=objects)
        for path in (self.write("a.npy", npy(objects)), self.tmp / "a.npz",
                     self.write("a.pkl", pickle.dumps(objects))):
            self.assert_code_findings(path, "posix.mkdir")
            self.assertEqual(list(heads(self.dump(path)).values()), [[1, 1]])
        self.assertFalse(trace.exists())

    def test_cycles_and_doubling(self):
        cycle = [np.ones(1)]
        cycle.append(cycle)
        doubled = [np.ones(1)]
        for _ in range(60):
            doubled = [doubled, doubled]
        dump = self.dump(self.write("a.pkl", pickle.dumps({"cycle": cycle, "doubled": doubled})))
        self.assertIn("holds itself", data(dump)["cycle/1"])
        self.assertEqual(dump["parameters"], 2)

    def test_cut_off(self):
        self.assert_refused(self.write("a.pkl", pickle.dumps(np.ones(50))[:-40]),
                            r"at byte \d+: it is cut off")


if __name__ == "__main__":
    unittest.main()
