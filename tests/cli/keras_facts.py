#!/usr/bin/env python3
"""Compares nnlens with the facts that scripts/fixtures/keras_random.py saved in FOLDER."""

import json
import subprocess
import sys
from pathlib import Path

from support import NNLENS

# Where Keras's versions differ, nnlens keeps one name.
SAME_NAMES = {("depthwise_kernel", "kernel")}


def operands(graph, ports):
    return [(port["name"], graph["values"][v]) for port in ports for v in port["values"]]


def is_same_output(expected, actual, after_lambda):
    (dtype, shape), (our_dtype, our_shape) = expected, actual
    if shape and our_shape and shape[0] is None:  # some Keras 2 layers forget a fixed batch size
        our_shape = [None, *our_shape[1:]]
    return shape == our_shape and (dtype == our_dtype or (after_lambda and our_dtype == "unknown"))


def call_faults(facts, dump):
    """The first layer whose outputs differ; later ones mostly follow from it."""
    graph = dump["graphs"][0]
    calls = {}
    for node in graph["nodes"]:
        calls.setdefault(node["name"], []).append(
            [[value["dtype"], value["shape"]] for _, value in operands(graph, node["outputs"])])
    for name in [*calls, *facts["calls"].keys() - calls.keys()]:
        expected, actual = (sum(sorted(side.get(name, []), key=str), [])
                            for side in (facts["calls"], calls))
        if len(expected) != len(actual) or not all(
                is_same_output(*pair, "lambda" in calls) for pair in zip(expected, actual)):
            yield f"{name}: Keras gives {expected}, nnlens {actual}"
            return


def is_same_weight(expected, port, tensor, has_values):
    name = port.split("/")[-1]
    is_named = name == expected["name"] or (name, expected["name"]) in SAME_NAMES
    return (is_named and tensor["shape"] == expected["shape"]
            and (tensor["role"] == "trainable") == expected["trainable"]
            and (not has_values or tensor.get("head", [None])[0] == expected["first"]))


def weight_faults(facts, dump, has_values):
    for graph in dump["graphs"]:
        for node in graph["nodes"]:
            left = [(port, dump["tensors"][value["tensor"]])
                    for port, value in operands(graph, node["inputs"]) if "tensor" in value]
            left = [(port, tensor) for port, tensor in left if tensor["role"] != "constant"]
            for weight in facts["weights"].get(node["name"], []):
                same = [item for item in left if is_same_weight(weight, *item, has_values)]
                if not same:
                    yield f"{node['name']}: nothing like {weight}"
                    break
                left.remove(same[0])
            else:
                if left:
                    yield f"{node['name']}: Keras has no {left[0][0]}"


def file_faults(path, facts):
    run = subprocess.run([NNLENS, "dump", "--stats", path], capture_output=True, check=False)
    if run.returncode != 0:
        yield run.stderr.decode()
        return
    dump = json.loads(run.stdout)
    yield from call_faults(facts, dump)
    yield from weight_faults(facts, dump, has_values=path.name != "model.json")
    # Outside .keras, a layer that two models or wrappers share is saved as two layers.
    parameters = facts["parameters" if path.suffix == ".keras" else "parameters_unshared"]
    if dump["parameters"] != parameters:
        yield f"Keras counts {parameters} parameters, nnlens {dump['parameters']}"
    yield from (warning for warning in dump["warnings"] if "Python bytecode" not in warning)


def compare(folder):
    """The number of files, and their faults."""
    count, faults = 0, []
    for path in sorted(Path(folder).glob("*/facts.json")):
        facts = json.loads(path.read_text())
        for name in facts["files"]:
            count += 1
            faults += [f"{path.parent.name}/{name}: {fault}"
                       for fault in file_faults(path.parent / name, facts)]
    return count, faults


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    files, found = compare(sys.argv[1])
    print(*found, f"{files} files, {len(found)} faults", sep="\n")
    sys.exit(1 if found or not files else 0)
