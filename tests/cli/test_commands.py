"""Arguments and help, `info` and `find`."""

import json
import re
import subprocess
import unittest

from ir_writer import Net
from support import FIXTURES, NNLENS, CliTest

SMALL = FIXTURES / "openvino" / "small.xml"
COMMANDS = ["view", "info", "dump", "find", "tensors", "extract", "render", "diff", "check"]


class ArgumentsTest(CliTest):
    def test_every_command_has_help_with_examples(self):
        overview = self.nnlens("--help").stdout
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            self.assertRegex(self.nnlens(command, "--help").stdout, r"Examples:\n +nnlens ")
        self.assertRegex(self.nnlens("--version").stdout, r"^nnlens \d+\.\d+\.\d+\n$")

    def test_mistakes_get_one_line(self):
        for arguments, message in [(["info"], "needs FILE"),
                                   (["info", SMALL, SMALL], "too many"),
                                   (["info", SMALL, "--color"], "no option --color"),
                                   (["info", "-x", SMALL], "no option -x"),
                                   (["render", SMALL, "-o"], "-o needs a value")]:
            self.assertRegex(self.nnlens(*arguments, status=2).stderr, f"^nnlens: .*{message}.*\n$")

    def test_options_may_come_first_and_two_dashes_end_them(self):
        self.write("--json", SMALL.read_bytes())
        self.assertIn("Format", self.nnlens("info", "--brief", "--", "--json", cwd=self.tmp).stdout)

    def test_a_full_disk_is_trouble(self):
        with open("/dev/full", "wb") as full:
            run = subprocess.run([NNLENS, "dump", SMALL], stdout=full, stderr=subprocess.PIPE,
                                 check=False)
        self.assertEqual(run.returncode, 2)
        self.assertIn(b"No space left", run.stderr)


class InfoTest(CliTest):
    def test_totals_and_rows(self):
        text = self.nnlens("info", SMALL).stdout
        self.assertRegex(text, r"Inputs +image +float32 1..4×3×8×8")
        self.assertRegex(text, r"\nconv +Convolution +\S+×4×3×3 +972 +image, kernel\n")
        summary = json.loads(self.nnlens("info", SMALL, "--json").stdout)
        self.assertEqual(summary["macs"], 972 + 180)
        self.assertEqual(summary["macs"], sum(layer["macs"] for layer in summary["layers"]))

    def test_names_stay_text_and_columns_stay_aligned(self):
        net = Net()
        port = net.parameter("x", [1])
        for name in ["卷积", "abcd", "a\x9b2J\u202e"]:
            port = net.layer(name, "Relu", [port], [[1]])
        text = self.nnlens("info", net.save(self.tmp / "net.xml")).stdout
        self.assertNotRegex(text, "[\x9b\u202e]")
        self.assertEqual(*(re.search(f"\n{name}( +)Relu", text)[1] for name in ["卷积", "abcd"]))


class FindTest(CliTest):
    def test_queries(self):
        for query, names in [("CONVOL", "conv"),
                             ("type:Conv strides=2", "conv"),
                             ("type=Conv", ""),
                             ("type=Conv* name!=conv", "kernel widen"),
                             ("strides=2x2", "conv"),
                             ("strides=[2, 2]", "conv"),
                             ("strides=2,1", ""),
                             ("strides>1 dilations<=1", "conv"),
                             ("strides!=2", ""),
                             ("transpose_b=True", "dense"),
                             ("attr:special", "flat"),
                             ("dtype:uint8", "widen"),
                             ("dtype:int8", ""),
                             ("shape=4x3x3x3", "kernel"),
                             ("shape:?x36", "flat"),
                             ("shape=*x5", "dense"),
                             ("tensor:zero_", "centre"),
                             ("macs>0.9k", "conv"),
                             ("category:math !type:Multiply", "shift centre"),
                             ("/^(half|flat)$/", "half flat"),
                             (r"name:/^s\w{4}$/", "shift scale"),
                             ('"no such"', "")]:
            with self.subTest(query):
                run = self.nnlens("find", SMALL, query, "--json", status=0 if names else 1)
                self.assertEqual([hit["name"] for hit in json.loads(run.stdout)], names.split())

    def test_a_bad_query_says_why(self):
        self.assertIn("closing parenthesis", self.nnlens("find", SMALL, "/(/", status=2).stderr)
        self.assertIn("needs a number", self.nnlens("find", SMALL, "params>many", status=2).stderr)

    def test_a_runaway_expression_is_stopped(self):
        net = Net()
        net.layer("a" * 60 + "!", "Relu", [net.parameter("x", [1])], [[1]])
        run = self.nnlens("find", net.save(self.tmp / "net.xml"), "/^(a|aa)+$/", status=2)
        self.assertIn("too long", run.stderr)


if __name__ == "__main__":
    unittest.main()
