"""What the command-line tests share. $NNLENS names the program."""

import io
import json
import os
import resource
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
NNLENS = os.path.abspath(os.environ.get("NNLENS", ROOT / "build" / "nnlens"))
SANITIZED = bool(os.environ.get("NNLENS_SANITIZE"))


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class Pipe(io.BytesIO):
    """Makes zipfile put each member's size after its data, as macOS and streaming writers do."""

    def seek(self, *_):
        raise OSError


def zipped(members, method=zipfile.ZIP_DEFLATED, stream=io.BytesIO, system=3, zip64=False,
           comment=b""):
    data = stream()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.comment = comment
        for name, content in dict(members).items():
            info = zipfile.ZipInfo(name)
            info.compress_type, info.create_system = method, system
            info.external_attr = 0x21 if system == 0 else info.external_attr  # read-only
            with archive.open(info, "w", force_zip64=zip64) as member:
                member.write(content.encode() if isinstance(content, str) else content)
    return data.getvalue()


def reject_constant(name):
    raise ValueError(f"{name} is not strict JSON")


class Dump:
    """The output of `dump --stats`, with look-ups by name."""

    def __init__(self, text):
        self.json = json.loads(text, parse_constant=reject_constant)

    def __getitem__(self, key):
        return self.json[key]

    def find(self, name):
        """The first node with this name, and its graph."""
        for graph in self["graphs"]:
            for node in graph["nodes"]:
                if node["name"] == name:
                    return graph, node
        raise KeyError(name)

    def node(self, name):
        return self.find(name)[1]

    def values(self, name, side):
        graph, node = self.find(name)
        return [(port["name"], graph["values"][v]) for port in node[side] for v in port["values"]]

    def shape(self, name):
        return self.values(name, "outputs")[0][1]["shape"]

    def weights(self, name):
        """The node's tensors, by input name."""
        return {port: self["tensors"][value["tensor"]]
                for port, value in self.values(name, "inputs") if "tensor" in value}

    def tensor(self, name):
        return next(tensor for tensor in self["tensors"] if tensor["name"] == name)

    def links(self):
        """Every (producer, consumer) pair of node names."""
        links = set()
        for graph in self["graphs"]:
            producers = {v: node["name"] for node in graph["nodes"]
                         for port in node["outputs"] for v in port["values"]}
            links |= {(producers[v], node["name"]) for node in graph["nodes"]
                      for port in node["inputs"] for v in port["values"] if v in producers}
        return links


class CliTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name)

    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def nnlens(self, *arguments, status=0, **options):
        run = subprocess.run([NNLENS, *map(str, arguments)], capture_output=True,
                             encoding="utf-8", timeout=120, check=False, **options)
        self.assertIn(run.returncode, (0, 1, 2) if status is None else (status,), run.stderr)
        return run

    def dump(self, path):
        return Dump(self.nnlens("dump", "--stats", path).stdout)

    def assert_refused(self, path, cause):
        """One line that names the file and the cause, and exit status 2."""
        run = self.nnlens("info", path, status=2)
        self.assertEqual(run.stdout, "")
        self.assertEqual(len(run.stderr.splitlines()), 1, run.stderr)
        self.assertIn(Path(path).name, run.stderr)
        self.assertRegex(run.stderr, cause)

    def assert_warned(self, dump, pattern):
        self.assertRegex("\n".join(dump["warnings"]), pattern)
