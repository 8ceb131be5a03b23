"""Hickle: files from version 5 itself, and the layouts of versions 1 to 4 written with h5py."""

import os
import pickle
import unittest

import h5py
import numpy as np

from support import FIXTURES
from tree_support import TreeTest, counting, data, heads, node_names

HICKLE = FIXTURES / "hickle"
STATE = {"w": counting((2, 3)), "epoch": 3, "name": "net", "nothing": None, "sizes": [4, 5],
         "parts": [counting((number + 1,)) for number in range(11)]}


def write_old(group, name, value, version):
    """Versions 2 to 4, which wrap each entry of a dictionary in a group."""
    def mark(node, kind):
        if version == 4:
            node.attrs.update(base_type=kind, type=np.array(pickle.dumps(type(value), 2)))
        else:
            node.attrs["type"] = np.array([kind.encode()])

    def spelled(kind):
        return {2: f"<type '{kind}'>", 3: f"<class '{kind}'>", 4: kind}[version]

    if isinstance(value, dict):
        node = group.create_group(name)
        mark(node, spelled("dict") if version > 2 else "dict")
        for index, (key, item) in enumerate(value.items()):
            entry = node.create_group(repr(key) if version > 2 else key)
            mark(entry, "dict_item")
            if version == 3:
                entry.attrs["key_type"] = np.array([spelled("str").encode()])
            if version == 4:
                entry.attrs.update(key_base_type="str", key_idx=index)
            write_old(entry, "data" if version == 4 else "data_0", item, version)
    elif isinstance(value, list) and isinstance(value[0], np.ndarray):
        mark(group.create_group(name), spelled("list"))
        for index, item in enumerate(value):
            write_old(group[name], f"data_{index}", item, version)
    else:
        kind, stored = {
            np.ndarray: ("ndarray", value), list: (spelled("list"), value),
            int: ("int" if version == 4 else "python_dtype", value),
            str: ("str", value) if version == 4 else ("string", [value]),
            type(None): ("None", b"None") if version == 4 else ("none", [0])}[type(value)]
        mark(group.create_dataset(name, data=stored), kind)
        if kind == "python_dtype":
            group[name].attrs["python_subdtype"] = spelled("int")


class Runs:
    def __reduce__(self):
        return os.getpid, ()


class Version5(TreeTest):
    def test_a_state_in_its_saved_order(self):
        dump = self.dump(HICKLE / "state.hkl")
        self.assertEqual((dump["format"], dump["version"][:2]), ("hickle", "5."))
        self.assertEqual(node_names(dump)[:6],
                         ["zeta", "a/b", "block", "block/bias", "again", "epoch"])
        self.assertEqual(data(dump), {
            "again": "same as block", "epoch": 12, "huge": str(2**70), "rate": 0.01, "done": True,
            "name": "ñet", "nothing": None, "empty": [], "sizes": [4, 3, 2], "phase": "1-2j",
            "loss": 0.25, "7/0": "x", "7/1": 1.5, "[1, 2]": "pair"})
        self.assertEqual(heads(dump), {"zeta": [0, 1, 2, 3], "block/bias": [1, 1, 1]})
        self.assertEqual(dump.weights("a/b"), dump.weights("zeta"))
        self.assertEqual(dump["parameters"], 9)
        self.assert_code_findings(HICKLE / "state.hkl")

    def test_a_compressed_list(self):
        self.assertEqual(list(heads(self.dump(HICKLE / "list.hkl")).items()),
                         [(str(i), [i, i]) for i in range(11)])

    def test_objects(self):
        dump = self.dump(HICKLE / "objects.hkl")
        self.assertEqual([t["name"] for t in dump["tensors"] if t["role"] == "trainable"],
                         ["masked/data", "sparse/data", "options/mean"])
        self.assertEqual(dump.node("options")["type"], "argparse.Namespace")
        self.assertEqual(data(dump)["options/depth"], 2)
        self.assert_code_findings(HICKLE / "objects.hkl", "argparse.Namespace")

    def test_several_objects_under_paths(self):
        dump = self.dump(HICKLE / "paths.hkl")
        self.assertEqual(dump["format"], "hickle")
        self.assertEqual(list(heads(dump)), ["runs/first", "runs/second/bias"])

    def test_a_reference_to_what_holds_it(self):
        path = self.write("cycle.hkl", (HICKLE / "state.hkl").read_bytes())
        with h5py.File(path, "r+") as file:
            file["data/top"] = file["data"].ref
            file['data/"block"/self'] = file['data/"block"'].ref
        values = data(self.dump(path))
        self.assertEqual((values["top"], values["block/self"]),
                         ("same as the whole file", "same as block"))


class OldVersions(TreeTest):
    def write_state(self, version):
        path = self.tmp / f"{version}.hkl"
        with h5py.File(path, "w") as file:
            file.attrs.update({2: {"CLASS": "hickle", "VERSION": 3},
                               3: {"CLASS": "hickle", "VERSION": "3.4.7"},
                               4: {"HICKLE_VERSION": "4.0.4"}}[version])
            write_old(file, "data" if version == 4 else "data_0", STATE, version)
        return path

    def test_versions_2_to_4(self):
        for version in 2, 3, 4:
            path = self.write_state(version)
            dump = self.dump(path)
            self.assertEqual((dump["format"], dump["version"][0]), ("hickle", str(version)))
            self.assertEqual(data(dump),
                             {"epoch": 3, "name": "net", "nothing": None, "sizes": [4, 5]})
            self.assertEqual([name for name in node_names(dump) if "/" not in name],
                             list(STATE) if version == 4 else sorted(STATE))
            self.assertEqual([t["shape"] for t in dump["tensors"] if "parts/" in t["name"]],
                             [[size] for size in range(1, 12)])
            self.assertEqual(heads(dump)["w"], [0, 1, 2, 3])
            self.assert_code_findings(path)

    def test_version_1(self):
        path = self.tmp / "1.hkl"
        with h5py.File(path, "w") as file:
            file["type"] = [b"dict"]
            for key, kind, value in (("w", "ndarray", [1.5]), ("age", "int", [3]),
                                     ("inner/name", "str", [b"x"]), ("nothing", "none", [0])):
                file[f"data/{key}"] = value
                folder, _, name = key.rpartition("/")
                file[f"data/{folder}/_{name}"] = [kind.encode()]
        dump = self.dump(path)
        self.assertEqual((dump["format"], dump["version"]), ("hickle", "1"))
        self.assertEqual(data(dump), {"age": 3, "inner/name": "x", "nothing": None})
        self.assertEqual(heads(dump), {"w": [1.5]})

    def test_code_in_a_pickled_class_or_value(self):
        for place in "class", "value", "broken":
            path = self.write_state(4)
            code = pickle.dumps(Runs(), 2)
            with h5py.File(path, "r+") as file:
                if place == "class":
                    file["data/'epoch'/data"].attrs["type"] = np.array(code)
                else:
                    stored = np.array(code if place == "value" else code[:-1] + b"\xff")
                    file.create_dataset("data/extra", data=stored).attrs["base_type"] = "pickle"
            self.assert_code_findings(path, "cannot be checked" if place == "broken" else "getpid")


if __name__ == "__main__":
    unittest.main()
