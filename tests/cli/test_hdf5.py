"""Plain HDF5 files, and through them the container."""

import ctypes
import gzip
import random
import subprocess
import unittest
import zipfile

import h5py
import numpy as np

from support import FIXTURES, NNLENS, SANITIZED
from tree_support import TreeTest, counting, data, heads, node_names

OLDEST = FIXTURES / "hdf5" / "oldest.h5"
NEWEST = FIXTURES / "hdf5" / "newest.h5"


class Hdf5Test(TreeTest):
    def create(self, name="weights.h5", **options):
        self.path = self.tmp / name
        return h5py.File(self.path, "w", **options)

    def create_with(self, file, name, values, configure, kind=None):
        """A dataset whose creation properties h5py has no keyword for."""
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        configure(properties)
        h5py.h5d.create(file.id, name.encode(), kind or h5py.h5t.py_create(values.dtype),
                        h5py.h5s.create_simple(values.shape), properties)
        file[name][...] = values


class Values(Hdf5Test):
    def test_fixtures(self):
        for path, count in (OLDEST, 11), (NEWEST, 9):
            arrays = self.arrays(path)
            self.assertEqual(len(arrays), count)
            for name, array in arrays.items():
                np.testing.assert_array_equal(array, counting(array.shape), name)
            self.assertEqual(self.dump(path)["warnings"], [])

    def test_attributes_of_a_dataset_in_the_newest_layout(self):
        (_, value), = self.dump(NEWEST).values("single", "inputs")
        self.assertEqual(value["attributes"], {"note": "kept"})

    def test_the_newest_versions_of_types(self):
        dump = self.dump(FIXTURES / "hdf5" / "newest_types.h5")
        self.assertEqual(heads(dump), {"whole": ["0", "1", "2", "3"], "parts": None,
                                       "mask": [True, False], "wave": [[1, 2]]})
        self.assertEqual(dump["metadata"], {"trained": True, "phase": None, "epoch": 3})
        self.assertEqual(dump.values("mask", "inputs")[0][1]["attributes"], {"on": False})
        self.assertLessEqual({(f"a{i}", i) for i in range(12)},
                             dump.node("many")["attributes"].items())
        self.assert_warned(dump, "'parts': .* newest layout")

    def test_element_types(self):
        kinds = "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
        expected = {f"{name}_{kind}_{copy}": counting((2, 3), order + kind) for kind in kinds
                    for name, order in (("little", "<"), ("big", ">")) for copy in (1, 2)}
        expected |= {"bool": np.array([True, False]), "scalar": np.array(2.5),
                     "empty": np.zeros((0, 3)), "complex": np.array([1 + 2j], ">c8")}
        for libver in "earliest", "latest":
            with self.create(libver=libver) as file:
                for name, values in expected.items():
                    file[name] = values
            self.assert_arrays(self.path, expected)

    def test_strings_bfloat16_and_records(self):
        with self.create() as file:
            file["fixed"] = np.array([b"ab", b"c"])
            file["variable"] = ["ñu", ""]
            file.create_dataset("lzf", data=np.array([b"a" * 900]), compression="lzf")
            file["half"] = np.frombuffer(b"\x80\x3f\x00\xc0", "V2")
            file["half"].attrs["dtype"] = "bfloat16"
            file["record"] = np.zeros(2, [("a", "i4"), ("b", "f4")])
            file["null"] = h5py.Empty("f4")
            file["a_type"] = np.dtype("f4")
        dump = self.dump(self.path)
        self.assertEqual(heads(dump), {"fixed": ["ab", "c"], "variable": ["ñu", ""],
                                       "lzf": ["a" * 900], "half": [1, -2], "record": None})
        self.assertEqual(data(dump), {"null": None})
        self.assertEqual(dump["parameters"], 2)
        self.nnlens("check", self.path)

    def test_random_chunkings(self):
        choose = random.Random(1)
        for libver in "earliest", "latest":
            expected = {}
            with self.create(libver=libver) as file:
                for number in range(80):
                    shape = [choose.randint(1, 12) for _ in range(choose.randint(1, 4))]
                    values = counting(shape, choose.choice(["<f4", ">f8", "<i2", "u1"]))
                    file.create_dataset(
                        str(number), data=values, shuffle=choose.random() < 0.5,
                        chunks=tuple(choose.randint(1, size) for size in shape),
                        maxshape=[choose.choice([size, size + 5, None]) for size in shape],
                        compression=choose.choice([None, "gzip", "lzf"]),
                        fletcher32=choose.random() < 0.3)
                    expected[str(number)] = values
            self.assert_arrays(self.path, expected)

    def test_large_chunk_indexes(self):
        """Arrays in pages, with some left unwritten, and trees of three levels."""
        cases = {"fixed": ((5000,), (5000,)), "growing": ((140000,), (None,)),
                 "tree": ((90, 90), (None, None))}
        for libver in "earliest", "latest":
            expected = {}
            with self.create(libver=libver) as file:
                for name, (shape, most) in cases.items():
                    dataset = file.create_dataset(name, shape, "i4", maxshape=most, fillvalue=-1,
                                                  chunks=(1,) * len(shape))
                    expected[name] = np.full(shape, -1, "i4")
                    for part in slice(0, 1100), slice(-1500, None):
                        dataset[part] = expected[name][part] = counting(shape)[part]
            self.assert_arrays(self.path, expected)

    def test_rare_layouts_and_filters(self):
        values = counting((40, 33))

        def implicit(properties):
            properties.set_chunk((7, 8))
            properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)

        def packed(properties):
            properties.set_chunk((7, 8))
            properties.set_filter(h5py.h5z.FILTER_NBIT)

        narrow = h5py.h5t.STD_I32BE.copy()
        narrow.set_precision(13)
        narrow.set_offset(3)
        with self.create(libver="latest") as file:
            self.create_with(file, "implicit", values, implicit)
            self.create_with(file, "compact", values, lambda p: p.set_layout(h5py.h5d.COMPACT))
            self.create_with(file, "nbit", values, packed, narrow)
            self.create_with(file, "narrow", values, lambda p: None, narrow)
            file.create_dataset("szip", data=values.astype(">i4"), compression="szip")
            file.create_dataset("mixed", data=values, scaleoffset=0, compression="lzf")
            file.create_dataset("shrunk", data=counting((50, 33)), chunks=(7, 8)).resize(40, 0)
            file.create_dataset("unwritten", (3, 2), "f4", fillvalue=1.5)
        expected = dict.fromkeys("implicit compact nbit narrow szip mixed shrunk".split(), values)
        self.assert_arrays(self.path, expected | {"unwritten": np.full((3, 2), 1.5, "f4")})

    def test_structure_that_is_stale_outside_a_cache_image(self):
        access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
        access.set_libver_bounds(h5py.h5f.LIBVER_LATEST, h5py.h5f.LIBVER_LATEST)
        make_an_image = (ctypes.c_int * 3)(1, True, -1)  # h5py has no method for this
        self.assertEqual(ctypes.CDLL(h5py.h5p.__file__).H5Pset_mdc_image_config(
            ctypes.c_int64(access.id), make_an_image), 0)
        path, values = self.tmp / "cached.h5", counting((40, 33))
        with h5py.File(h5py.h5f.create(bytes(path), fapl=access)) as file:
            file.create_dataset("packed", data=values * 0, chunks=(7, 8), compression="gzip")
            file["first"] = file["second"] = values
            file.flush()
            file["packed"][...] = values
            file["second"].attrs["late"] = 1
        self.assert_arrays(path, dict.fromkeys(["first", "packed", "second"], values))
        (_, value), = self.dump(path).values("second", "inputs")
        self.assertEqual(value["attributes"], {"late": 1})

    def test_a_fill_value_that_is_never_used(self):
        with self.create() as file:
            for name in "plain", "chunked", "half":
                properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
                properties.set_fill_value(np.array(7, "i4"))
                properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
                if name != "plain":
                    properties.set_chunk((2,))
                h5py.h5d.create(file.id, name.encode(), h5py.h5t.STD_I32LE,
                                h5py.h5s.create_simple((4,)), properties)
            file["half"][:2] = [1, 2]
        dump = self.dump(self.path)
        self.assertEqual(heads(dump), {"plain": None, "chunked": None, "half": [1, 2, 0, 0]})
        self.assert_warned(dump, "'chunked': it was never written")

    def test_the_checksum_of_the_oldest_versions(self):
        with self.create() as file:
            dataset = file.create_dataset("w", data=counting((500,)), fletcher32=True)
            stored = dataset.id.read_direct_chunk((0,))[1]
            swapped = np.frombuffer(stored[-4:], "u2").byteswap().tobytes()
            self.assertNotEqual(swapped, stored[-4:])
            dataset.id.write_direct_chunk((0,), stored[:-4] + swapped)
        self.assert_arrays(self.path, {"w": counting((500,))})

    def test_one_part_of_a_family(self):
        with self.create("part%d.h5", driver="family") as file:
            file["w"] = [1]
        self.assertIn("only one part", self.nnlens("info", self.tmp / "part0.h5", status=2).stderr)

    def test_a_large_dataset_on_many_threads(self):
        values = counting((700, 3000))
        with self.create() as file:
            file.create_dataset("w", data=values, chunks=(300, 70), compression="lzf", shuffle=True)
        dump = self.nnlens("dump", "--stats", self.path, env={"NNLENS_THREADS": "8"}).stdout
        self.assertIn(f"{values.mean()}", dump)
        self.assert_arrays(self.path, {"w": values})

    def test_in_archives(self):
        paths = [self.write("weights.h5.gz", gzip.compress(NEWEST.read_bytes()))]
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            paths.append(self.tmp / f"{method}.zip")
            with zipfile.ZipFile(paths[-1], "w", method) as archive:
                archive.write(NEWEST, "weights.h5")
        for path in paths:
            self.assertEqual(self.dump(path)["tensors"], self.dump(NEWEST)["tensors"])

    @unittest.skipIf(SANITIZED, "sanitizers add memory of their own")
    def test_opening_leaves_the_weights_on_disk(self):
        with self.create() as file:
            for number in range(1000):
                file.create_dataset(f"layer_{number}/kernel", (1 << 18,), "f4")[-1] = 1
        # A small process in between, as a child's peak starts at its parent's size.
        run = subprocess.run(["/usr/bin/time", "-f", "%M", NNLENS, "info", self.path],
                             capture_output=True, check=True, text=True)
        self.assertLess(int(run.stderr), 30_000)


class Structure(Hdf5Test):
    def test_order(self):
        for track_order, expected in (False, ["a", "b2", "b10"]), (True, ["b10", "a", "b2"]):
            with self.create(track_order=track_order) as file:
                for name in "b10", "a", "b2":
                    file.create_group(name)
            self.assertEqual(node_names(self.dump(self.path)), expected)

    def test_attributes(self):
        with self.create() as file:
            file.create_group("g").attrs.update(
                rate=np.float32(0.1), most=np.uint64(2**64 - 1), flag=True, text="ñ",
                fixed=np.array([b"a", b"bc"]), grid=counting((2, 2), ">i2"), none=np.zeros(0),
                other=file.ref)
        self.assertEqual(self.dump(self.path).node("g")["attributes"], {
            "rate": 0.1, "most": str(2**64 - 1), "flag": True, "text": "ñ", "fixed": ["a", "bc"],
            "grid": [0, 1, 2, 3], "none": [], "other": {"reference": ""}})

    def test_links_add_names_but_no_weights(self):
        with self.create() as file:
            file["a/w"] = counting((2, 3))
            file["b/hard"] = file["a/w"]
            file["b/soft"] = h5py.SoftLink("through/w")
            file["b/through"] = h5py.SoftLink("/a")
            file["b/cycle"] = file["b"]
            file["loop"] = h5py.SoftLink("/loop")
        dump = self.dump(self.path)
        self.assertEqual(dump["parameters"], 6)
        self.assertEqual({name: tensor["name"] for name, tensor in dump.weights("b").items()},
                         {"hard": "a/w", "soft": "a/w"})
        self.assertEqual(data(dump), {"b/cycle": "same as /b", "b/through": "same as /a"})
        self.assert_warned(dump, "'loop': it is a link that leads nowhere")

    def test_other_files_are_never_read(self):
        with self.create("other.h5") as file:
            file["w"] = counting((4,))
        raw = self.write("raw.bin", counting((4,)).tobytes())
        layout = h5py.VirtualLayout((4,), "i4")
        layout[:] = h5py.VirtualSource(self.path, "w", (4,))
        with self.create() as file:
            file["link"] = h5py.ExternalLink(self.tmp / "other.h5", "/w")
            file.create_dataset("storage", (4,), "i4", external=[(raw, 0, 16)])
            file.create_dataset("text", (4,), "S4", external=[(raw, 0, 16)])
            file.create_virtual_dataset("virtual", layout)
            file["own"] = [5]
        dump = self.dump(self.path)
        self.assertEqual(heads(dump), {"link": None, "storage": None, "text": None,
                                       "virtual": None, "own": [5]})
        self.assertEqual(sum("not followed" in warning for warning in dump["warnings"]), 4)

    def test_nnabla_order_and_frozen_parameters(self):
        with self.create() as file:
            for index, name in enumerate(["z/W", "a/mean"]):
                file.create_dataset(name, data=[1.0]).attrs.update(index=index, need_grad=not index)
        dump = self.dump(self.path)
        self.assertEqual([(t["name"], t["role"]) for t in dump["tensors"]],
                         [("z/W", "trainable"), ("a/mean", "frozen")])

    def test_caffe_gradients_are_no_parameters(self):
        with self.create() as file:
            file["data/conv/0"] = file["diff/conv/0"] = np.ones(4)
        self.assertEqual(self.dump(self.path)["parameters"], 4)

    def test_deep_nesting(self):
        with self.create() as file:
            file["g/" * 400 + "w"] = file["top"] = [1]
        dump = self.dump(self.path)
        self.assertEqual(heads(dump), {"top": [1]})
        self.assert_warned(dump, "deeper than the limit")


class Damage(Hdf5Test):
    def test_cut_off(self):
        with self.create() as file:
            file["first"] = counting((4,))
            file["second"] = counting((100000,))
            file.create_dataset("third", data=counting((1000,)), compression="gzip")
        whole = self.path.read_bytes()
        dump = self.dump(self.write("cut.h5", whole[:200000]))
        self.assertEqual(heads(dump), {"first": [0, 1, 2, 3], "second": None, "third": None})
        self.assert_warned(dump, f"cut off after 200000 of {len(whole)} bytes")
        self.assert_warned(dump, "'second': only")
        self.assert_refused(self.write("short.h5", whole[:60]), "cut off after 60 of")

    def test_a_file_that_is_still_being_written(self):
        with self.create(libver="latest") as file:
            file["w"] = [1, 2]
            file.flush()
            copy = self.write("copy.h5", self.path.read_bytes())
        self.assertEqual(heads(self.dump(copy)), {"w": [1, 2]})

    def test_a_damaged_object_costs_only_itself(self):
        with self.create() as file:
            file["a"] = file["b"] = file["c"] = [1]
            address = h5py.h5o.get_info(file["b"].id).addr
        content = bytearray(self.path.read_bytes())
        content[address] = 9
        dump = self.dump(self.write("damaged.h5", content))
        self.assertEqual(heads(dump), {"a": [1], "b": None, "c": [1]})
        self.assert_warned(dump, "'b': it cannot be read")

    def test_a_heap_that_hangs_the_library_costs_only_its_attribute(self):
        with self.create() as file:
            file["w"] = [1]
            file.attrs.update(text="x", number=3)
        content = bytearray(self.path.read_bytes())
        first_object = content.index(b"GCOL") + 16
        content[first_object:first_object + 16] = bytes(16)
        dump = self.dump(self.write("damaged.h5", content))
        self.assertEqual((heads(dump), dump["metadata"]), ({"w": [1]}, {"number": 3}))
        self.assert_warned(dump, "attribute 'text' cannot be read")

    def test_a_damaged_chunk_is_never_shown_as_values(self):
        for options in {"compression": "gzip"}, {"fletcher32": True}:
            with self.create() as file:
                dataset = file.create_dataset("w", data=counting((500,)), **options)
                place = dataset.id.get_chunk_info(0)
            content = bytearray(self.path.read_bytes())
            content[place.byte_offset + 100] ^= 1
            run = self.nnlens("extract", self.write("damaged.h5", content), "-o",
                              self.tmp / "out.npz", status=2)
            self.assertRegex(run.stderr, "a chunk (cannot be unpacked|fails its checksum)")

    def test_declared_sizes_and_plugins(self):
        with self.create() as file:
            file.create_dataset("huge", (1 << 40,), "f4")
            file.create_dataset("sparse", (1 << 40,), "f4", chunks=(4,))[0] = 1
            file.create_dataset("text", (1 << 40,), "S8")
            file.create_dataset("zstd", (4,), "f4", compression=32015, allow_unknown_filter=True)
        dump = self.dump(self.path)
        self.assertEqual(set(heads(dump).values()), {None})
        self.assert_warned(dump, "'sparse': .* never written passes the limit")
        self.assert_warned(dump, "'zstd': it needs the HDF5 plugin for filter 32015")

    def test_seeded_byte_changes(self):
        choose = random.Random(2)
        for number in range(40):
            content = bytearray((OLDEST, NEWEST)[number % 2].read_bytes())
            for _ in range(12):
                content[choose.randrange(8, len(content))] = choose.randrange(256)
            run = subprocess.run([NNLENS, "dump", "--stats", self.write("changed.h5", content)],
                                 capture_output=True, timeout=60, check=False)
            self.assertIn(run.returncode, (0, 2), run.stderr)
            self.assertNotIn(b"Sanitizer", run.stderr)


if __name__ == "__main__":
    unittest.main()
