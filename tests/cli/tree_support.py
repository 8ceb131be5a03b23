"""What the tests of formats that open as trees share."""

import numpy as np

from support import CliTest


class TreeTest(CliTest):
    def arrays(self, path, pattern="*"):
        """The values of the file's tensors, by name."""
        out = self.tmp / "extracted.npz"
        out.unlink(missing_ok=True)
        self.nnlens("extract", path, pattern, "-o", out)
        with np.load(out) as arrays:
            return dict(arrays)

    def assert_arrays(self, path, expected):
        actual = self.arrays(path)
        self.assertEqual(sorted(actual), sorted(expected))
        for name, array in expected.items():
            with self.subTest(name):
                self.assertEqual(actual[name].dtype, array.dtype.newbyteorder("="))
                self.assertEqual(actual[name].shape, array.shape)
                np.testing.assert_array_equal(actual[name], array)

    def assert_code_findings(self, path, *patterns):
        """`check` fails with these findings and no others about code, or passes without any."""
        run = self.nnlens("check", path, status=1 if patterns else 0)
        found = [line for line in run.stdout.splitlines() if "would run" in line]
        self.assertEqual(len(found), len(patterns), run.stdout)
        for line, pattern in zip(found, patterns):
            self.assertRegex(line, pattern)


def node_names(dump):
    return [node["name"] for node in dump["graphs"][0]["nodes"]]


def data(dump):
    """The plain data in the tree, by name."""
    return {node["name"]: node["attributes"]["value"] for node in dump["graphs"][0]["nodes"]
            if "value" in node["attributes"]}


def heads(dump):
    """The first values of each tensor; None for one that has no values."""
    return {tensor["name"]: tensor.get("head") for tensor in dump["tensors"]}


def counting(shape, dtype="<i4"):
    return np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
