#!/usr/bin/env python3
"""Times `nnlens info` on a 1.5 GB ONNX file, on the same graph with tiny weights, and beside
`onnx.load`, and prints a table.

The file is in the page cache. nnlens is timed as a whole process, and onnx without starting Python.
Each time is the best of several runs. Needs the onnx package, GNU time, and 5 GB of memory.
"""

import tempfile
from functools import partial
from pathlib import Path

import onnx
from onnx import TensorProto, helper
from timing import NNLENS, best, megabytes, seconds

BLOCKS = 30
WIDE, NARROW = 1024, 4


def write_transformer(path: Path, width: int) -> None:
    model = helper.make_model(helper.make_graph(
        [], "transformer", [helper.make_tensor_value_info("x", TensorProto.FLOAT, [128, width])],
        []))
    graph = model.graph

    def op(kind: str, *inputs: str) -> str:
        name = f"{kind}_{len(graph.node)}"
        graph.node.append(helper.make_node(kind, inputs, [name], name))
        return name

    def weight(rows: int, columns: int) -> str:
        name = f"weight_{len(graph.initializer)}"
        graph.initializer.add(name=name, data_type=TensorProto.FLOAT, dims=[rows, columns],
                              raw_data=b"\x3c" * (4 * rows * columns))
        return name

    def dense(x: str, rows: int, columns: int) -> str:
        return op("Add", op("MatMul", x, weight(rows, columns)), weight(1, columns))

    x = "x"
    for _ in range(BLOCKS):
        normal = op("LayerNormalization", x, weight(1, width), weight(1, width))
        query, key, value = (dense(normal, width, width) for _ in range(3))
        mixed = op("MatMul", op("Softmax", op("MatMul", query, op("Transpose", key))), value)
        x = op("Add", x, dense(mixed, width, width))
        x = op("Add", x, dense(op("Gelu", dense(x, width, 4 * width)), 4 * width, width))
    graph.output.add(name=x)
    onnx.save(model, path)


def main() -> None:
    print("| File | nnlens | Memory | onnx.load | Ratio |\n|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for width in (NARROW, WIDE):
            path = Path(folder) / f"{width}.onnx"
            write_transformer(path, width)
            info = [NNLENS, "info", str(path)]
            ours, theirs = seconds(info, 20), best(partial(onnx.load, path), 2)
            print(f"| {path.stat().st_size / 1e6:,.1f} MB | {ours * 1e3:.1f} ms "
                  f"| {megabytes(info):.0f} MB | {theirs * 1e3:,.1f} ms | {theirs / ours:.3g} |")


if __name__ == "__main__":
    main()
