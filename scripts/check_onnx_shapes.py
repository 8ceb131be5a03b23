"""Checks that no shape or element type that nnlens infers for an ONNX model is wrong.

usage: check_onnx_shapes.py NNLENS [FOLDER...]

Needs the onnx package. It takes the models that the package ships, or those in the folders, and
removes what they record about their outputs. Each is then tried as it is, with its test inputs as
constants, and with a symbolic first axis. What nnlens shows is held against the values that the
model's test data or onnx's reference runtime give, and elsewhere against onnx.shape_inference.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

SPELLINGS = {"object": "string", "float4_e2m1fn": "float4_e2m1", "float8_e8m0fnu": "float8_e8m0"}


class Fact(NamedTuple):
    dtype: str
    shape: list[Any] | None


def dtype_name(dtype: Any) -> str:
    return "string" if dtype.kind == "U" else SPELLINGS.get(dtype.name, dtype.name)


def test_tensors(path: Path, side: str, infos: Any) -> dict[str, Any]:
    files = ((info, path.parent / "test_data_set_0" / f"{side}_{i}.pb")
             for i, info in enumerate(infos))
    return {info.name: numpy_helper.to_array(onnx.load_tensor(str(file)))
            for info, file in files if file.exists() and info.type.HasField("tensor_type")}


def true_facts(path: Path, model: Any, inputs: dict[str, Any]) -> dict[str, Fact]:
    outputs = test_tensors(path, "output", model.graph.output)
    values = {}
    try:
        values = ReferenceEvaluator(model).run(None, inputs, intermediate=True) if inputs else {}
    except Exception:  # it lacks some operators, and takes no sequences from here
        pass
    # Only the test data vouch for element types: the reference runtime is loose about them.
    return {name: Fact(dtype_name(value.dtype) if name in outputs else "unknown", list(value.shape))
            for name, value in {**values, **outputs}.items() if isinstance(value, np.ndarray)}


def inferred_facts(model: Any) -> dict[str, Fact]:
    try:
        graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    except onnx.shape_inference.InferenceError:
        return {}
    facts = {}
    for info in [*graph.value_info, *graph.output]:
        tensor = info.type.tensor_type
        if tensor.elem_type:
            sizes = [dim.dim_value if dim.HasField("dim_value") else None
                     for dim in tensor.shape.dim]
            facts[info.name] = Fact(dtype_name(helper.tensor_dtype_to_np_dtype(tensor.elem_type)),
                                    sizes if tensor.HasField("shape") else None)
    return facts


def variants(model: Any, inputs: dict[str, Any]) -> Iterator[tuple[str, Any, dict[str, int]]]:
    """Gives each with the true sizes of its named dimensions."""
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.ClearField("type")
    yield "as it is", model, {}
    if not inputs:
        return
    constant = onnx.ModelProto.FromString(model.SerializeToString())
    constant.graph.initializer.extend(numpy_helper.from_array(value, name)
                                      for name, value in inputs.items())
    yield "with constant inputs", constant, {}
    symbolic = onnx.ModelProto.FromString(constant.SerializeToString())
    del symbolic.graph.initializer[len(model.graph.initializer)]
    first = next(info for info in symbolic.graph.input if info.name == next(iter(inputs)))
    if first.type.tensor_type.shape.dim:
        first.type.tensor_type.shape.dim[0].dim_param = "first"
        yield "with a symbolic axis", symbolic, {"first": inputs[first.name].shape[0]}


def shown_facts(nnlens: str, model: Any, path: Path) -> dict[str, Fact]:
    path.write_bytes(model.SerializeToString())
    dump = json.loads(subprocess.run([nnlens, "dump", path], capture_output=True,
                                     check=True).stdout)
    graph = dump["graphs"][0]
    made = (graph["values"][index] for node in graph["nodes"]
            for port in node["outputs"] for index in port["values"])
    return {value["name"]: Fact(value["dtype"], value["shape"]) for value in made}


def contradicts(shown: Fact, other: Fact, sizes: dict[str, int]) -> bool:
    if "unknown" not in (shown.dtype, other.dtype) and shown.dtype != other.dtype:
        return True
    if shown.shape is None or other.shape is None:
        return False
    return len(shown.shape) != len(other.shape) or any(
        isinstance(a, int) and b is not None and a != b
        for a, b in zip((sizes.get(dim, dim) for dim in shown.shape), other.shape))


def is_whole(fact: Fact) -> bool:
    return fact.shape is not None and all(isinstance(dim, int) for dim in fact.shape)


def check(nnlens: str, path: Path, scratch: Path, tally: Counter[str]) -> None:
    model = onnx.load(path, load_external_data=False)
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs = test_tensors(path, "input", [i for i in model.graph.input if i.name not in stored])
    truth = true_facts(path, model, inputs)
    for label, variant, sizes in variants(model, inputs):
        theirs = inferred_facts(variant)
        for name, shown in shown_facts(nnlens, variant, scratch).items():
            inferred = theirs.get(name, Fact("unknown", None))
            fact = truth.get(name, inferred)
            fact = Fact(inferred.dtype, fact.shape) if fact.dtype == "unknown" else fact
            tally["values"] += 1
            tally["fully known to nnlens"] += is_whole(shown)
            tally["fully known to onnx.shape_inference"] += is_whole(inferred)
            if contradicts(shown, fact, sizes):
                tally["wrong"] += 1
                print(f"{path.parent.name}/{path.name} {label}: {name} is {fact}, not {shown}")


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    folders = [Path(folder) for folder in sys.argv[2:]] or [Path(onnx.__file__).parent]
    tally = Counter({"models": 0, "wrong": 0})
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(path for folder in folders for path in folder.rglob("*.onnx")):
            tally["models"] += 1
            check(sys.argv[1], path, Path(scratch) / "model.onnx", tally)
    print("\n".join(f"{name}: {count}" for name, count in tally.items()))
    return 1 if tally["wrong"] or not tally["models"] else 0


if __name__ == "__main__":
    sys.exit(main())
