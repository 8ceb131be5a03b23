"""Well-formed files whose operators get random inputs and settings, and numbers at their extremes.

Changed bytes seldom reach a shape rule with operands that pass its first checks; these do.
`test_absurd_graphs.py FOLDER FIRST COUNT` writes the files of more seeds, for a fuzzer's corpus.
"""

import functools
import json
import random
import re
import sys
import unittest
from pathlib import Path

import cntk_v2_writer as cntk
import keras_writer as keras
import numpy as np
import onnx_writer as onnx
import uff_writer as uff
from protobuf_writer import binary
from support import ROOT, CliTest

NODES = 150
EDGES = [0, -1, -2, -3, 63, 64, 65, 2**31 - 1, 2**31, -2**31, 2**32, 2**62, 2**63 - 1, -2**63]
SYNTAX = ["ab,bc->ac", "...a,ab->...b", "a...->", "aa", "float32", "int64", "channels_first"]


@functools.cache
def literals(sources, pattern):
    text = "".join(path.read_text() for path in sorted(ROOT.glob(f"src/format/{sources}")))
    return sorted({word for found in re.findall(pattern, text) for word in found.split()})


class Dice(random.Random):
    """Knows the operators and the settings that a reader's sources name."""

    def __init__(self, seed, tables, rules):
        super().__init__(seed)
        self.operators = list(literals(tables, r'[{(]"([\w ]+)",'))
        self.names = literals(rules, r'\(\w+, "([\w ]+)"')
        self.words = literals(rules, r'"([\w+]+)"') + SYNTAX * 5
        self.rank = self.choice((1, 2, 2, 3, 3, 4, 4, 5))
        self.wildness = self.choice((0.02, 0.1, 0.4))

    def wild(self):
        return self.random() < self.wildness

    def number(self):
        return self.choice(EDGES if self.wild() else (-1, 0, 1, 1, 1, 2, 2, 3))

    def length(self):
        return self.choice((0, 1, 2, 3, 9, 63, 64, 65) if self.wild() else
                           (1, 2, self.rank, self.rank, max(self.rank - 2, 1), 2 * self.rank))

    def numbers(self):
        return [self.number() for _ in range(self.length())]

    def shape(self):
        return [self.choice(EDGES if self.wild() else (1, 2, 2, 2, 4, 6))
                for _ in range(self.length() if self.randrange(4) == 0 else self.rank)]

    def constant(self):
        values = np.array(self.numbers(), np.int64)
        pairs = values[:values.size // 2 * 2].reshape(-1, 2)
        return self.choice((values, values, pairs, np.array(self.number(), np.int64)))

    def value(self):
        return self.choice((self.number, self.number, self.numbers, self.numbers,
                            lambda: self.choice(self.words)))()

    def settings(self, value=None):
        chosen = self.sample(self.names, min(len(self.names) * 2 // 3, 60))
        return {name: (value or self.value)() for name in chosen}

    def nodes(self, inputs, constants):
        """Names, operators and operands, of which a few form cycles."""
        made = list(inputs)
        for name in (f"n{i}" for i in range(NODES)):
            pools = [self.choice((inputs, made, constants)) for _ in range(self.randint(1, 5))]
            pools[0] = self.choice((pools[0], inputs))
            operands = [self.choice(pool) for pool in pools]
            if self.randrange(200) == 0:
                operands[0] = f"n{self.randrange(NODES)}"
            yield name, self.choice(self.operators), operands
            made.append(name)


INPUTS = [f"x{i}" for i in range(12)]
CONSTANTS = [f"c{i}" for i in range(24)]


def onnx_file(seed):
    dice = Dice(seed, "onnx/table_*.c", "onnx/[ri]*.c")

    def body(outer):
        nodes = [onnx.node(dice.choice(dice.operators), f"a,{dice.choice(outer)}", "r")]
        ends = dice.choices(["a", "b", "r", *outer], k=dice.randrange(4))
        return onnx.graph(nodes, [onnx.info(name) for name in "abc"[:dice.randrange(4)]], ends)

    nodes = []
    for name, operator, operands in dice.nodes(INPUTS, CONSTANTS):
        settings = dice.settings()
        if dice.randrange(3) == 0:  # these compute with the items of shapes
            operator = dice.choice("Shape Gather Concat Slice Reshape Transpose Mul Div Sub Range "
                                   "Expand Cast Unsqueeze Where If Loop Scan".split())
            settings = dice.choice((settings, {"axis": 0}))
        if operator in ("If", "Loop", "Scan", "SequenceMap"):
            settings |= {key: body(operands) for key in ("body", "then_branch", "else_branch")}
        outputs = ",".join([name, f"{name}b", f"{name}c"][:dice.randint(1, 3)])
        nodes.append(onnx.node(operator, ",".join(operands), outputs, **settings))
    stated = [(13, "value_info", onnx.info(f"n{dice.randrange(NODES)}", dice.shape(), onnx.INT64))
              for _ in range(10)]
    return binary(onnx.model(
        onnx.graph(nodes, [onnx.info(name, dice.shape()) for name in INPUTS], ["n0"],
                   [onnx.tensor(name, dice.constant()) for name in CONSTANTS], stated),
        opset=dice.choice((1, 9, 13, 21))))


def keras_file(seed):
    sources = "keras/functions_*.c" if seed % 2 else "keras/layers_*.c"
    dice = Dice(seed, sources, sources)
    for rank in "" if seed % 2 else "123":
        dice.operators += [f"{kind}{rank}D" for kind in literals(sources, r'\("(\w+)" N')]
        dice.operators.append(f"Conv{rank}DTranspose")

    def value():
        cut = {"start": dice.number(), "stop": dice.number(), "step": dice.number()}
        pairs = [[dice.number(), dice.number()] for _ in range(dice.length())]
        return dice.choice((dice.value(), dice.value(), dice.value(), pairs, [cut], None, True))

    def inner():
        kind = dice.choice(["LSTM", "GRUCell", "Dense", dice.choice(dice.operators)])
        return keras.layer(kind, "inner", **dice.settings(value))

    layers = [keras.source(name, *dice.shape()[1:]) for name in INPUTS]
    for name, operator, operands in dice.nodes(INPUTS, INPUTS):
        settings = dice.settings(value)
        settings.pop("name", None)
        if seed % 2:
            call = [[operand, 0, 0, settings] for operand in operands[:dice.randint(1, 3)]]
            layers.append(keras.layer("TFOpLambda", name, call, function=operator))
        else:
            if operator in ("RNN", "Bidirectional", "TimeDistributed"):
                settings |= {"layer": inner(), "cell": inner()}
            layers.append(keras.layer(operator, name, operands[:dice.randint(1, 3)], **settings))
    return json.dumps(keras.functional(*layers)).encode()


def uff_file(seed):
    dice = Dice(seed, "uff/operators.c", "uff/rules.c")
    graph = uff.Graph()
    for name in INPUTS:
        graph.input(name, *dice.shape())
    for name in CONSTANTS:
        graph.const(name, dice.constant(), np.int64)
    for name, operator, operands in dice.nodes(INPUTS, CONSTANTS):
        orders = dice.choices(list(uff.LAYOUTS), k=dice.randrange(3))
        graph.node(name, operator, *operands, orders=orders, **dice.settings())
    return binary(graph.message())


def cntk_file(seed):
    dice = Dice(seed, "cntk/operators.c", "cntk/rules*.c")
    dice.operators = [name for name in cntk.OPS if name != "Block"]

    def value():
        axes = [cntk.Axis(dice.choice((-1, 0, 1, 2, 64, cntk.DYNAMIC - dice.randrange(6))))
                for _ in range(dice.length() + 1)]
        return dice.choice((dice.number(), dice.numbers(), tuple(dice.shape()), tuple(dice.shape()),
                            axes, axes[0], dice.wild(), [dice.wild() for _ in axes]))

    model = cntk.Model()
    uids = {name: model.input(name, *dice.shape()) for name in INPUTS}
    for name, operator, operands in dice.nodes(INPUTS, INPUTS):
        model.op(operator, *(uids.get(operand, f"{operand}_Output_0") for operand in operands),
                 uid=name, **dice.settings(value))
    return model.bytes(model.op("Combine", *(f"n{i}_Output_0" for i in range(NODES))))


WRITERS = {"onnx": onnx_file, "keras": keras_file, "uff": uff_file, "cntk": cntk_file}


class AbsurdGraphsTest(CliTest):
    def test_they_open_and_some_shapes_are_found(self):
        for name, writer in WRITERS.items():
            for seed in range(4):
                with self.subTest(format=name, seed=seed):
                    path = self.write("model", writer(seed))
                    dump = self.dump(path)
                    self.assertEqual(dump["format"], name)
                    self.assertTrue(any(dump.shape(f"n{i}") for i in range(NODES)))
                    self.nnlens("render", path, "--expand", "-o", self.tmp / "model.svg")

    def test_an_absurd_count_of_pieces_costs_only_its_own_layer(self):
        dump = self.dump(self.write("model.json", json.dumps(keras.functional(
            keras.source("long", 2**40), keras.source("short", 3),
            *(keras.layer("TFOpLambda", f"{name}_pieces", [[name, 0, 0, {"axis": 1}]],
                          function="unstack") for name in ("long", "short"))))))
        self.assertEqual(len(dump.values("long_pieces", "outputs")), 1)
        self.assertEqual([value["shape"] for _, value in dump.values("short_pieces", "outputs")],
                         [[None]] * 3)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        first, count = map(int, sys.argv[2:])
        for number in range(first, first + count):
            for kind, write in WRITERS.items():
                Path(sys.argv[1], f"{kind}-{number}").write_bytes(write(number))
    else:
        unittest.main()
