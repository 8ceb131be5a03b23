"""A large model of each format: a residual network of many small layers, or as many tensors."""

import json
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from containers import write_gguf
from timing import NNLENS, ROOT, run

sys.path.append(str(ROOT / "tests" / "cli"))
import cntk_v2_writer  # noqa: E402
import ir_writer  # noqa: E402
import protobuf_writer  # noqa: E402
import uff_writer  # noqa: E402

WIDTH = 16
KERNEL = np.random.default_rng(0).standard_normal((WIDTH, WIDTH), np.float32)


def write_keras(path: Path, blocks: int) -> None:
    def layer(kind: str, name: str, inputs: list[str], **config: object) -> dict[str, Any]:
        return {"class_name": kind, "name": name, "config": {"name": name, **config},
                "inbound_nodes": [[[source, 0, 0, {}] for source in inputs]] if inputs else []}

    layers = [layer("InputLayer", "add0", [], batch_input_shape=[None, WIDTH], dtype="float32")]
    with h5py.File(path, "w", libver="latest") as file:
        for i in range(1, blocks + 1):
            layers += [layer("Dense", f"dense{i}", [f"add{i - 1}"], units=WIDTH, use_bias=False),
                       layer("Activation", f"relu{i}", [f"dense{i}"], activation="relu"),
                       layer("Add", f"add{i}", [f"add{i - 1}", f"relu{i}"])]
            group = file.create_group(f"model_weights/dense{i}")
            group.attrs["weight_names"] = [f"dense{i}/kernel:0"]
            group[f"dense{i}/kernel:0"] = KERNEL
        file["model_weights"].attrs["layer_names"] = [f"dense{i + 1}" for i in range(blocks)]
        for holder in file, file["model_weights"]:
            holder.attrs.update({"keras_version": "2.15.0", "backend": "tensorflow"})
        file.attrs["model_config"] = json.dumps({"class_name": "Functional", "config": {
            "name": "residual", "layers": layers, "input_layers": [["add0", 0, 0]],
            "output_layers": [[f"add{blocks}", 0, 0]]}})


def write_hickle(path: Path, blocks: int) -> None:
    with h5py.File(path, "w") as file:
        file.attrs["HICKLE_VERSION"] = "4.0.4"
        file.create_group("data").attrs["base_type"] = "dict"
        for i in range(blocks):
            item = file.create_group(f"data/'dense{i}'")
            item.attrs.update({"base_type": "dict_item", "key_base_type": "str", "key_idx": i})
            item.create_dataset("data", data=KERNEL).attrs["base_type"] = "ndarray"


def write_cntk(path: Path, blocks: int) -> None:
    model = cntk_v2_writer.Model()
    x = model.input("x", WIDTH)
    for i in range(blocks):
        product = model.op("Times", model.weights(f"w{i}", WIDTH, WIDTH), x, outputRank=1)
        x = model.op("Plus", x, model.op("ReLU", product))
    path.write_bytes(model.bytes(x))


def write_uff(path: Path, blocks: int) -> None:
    graph = uff_writer.Graph()
    x = graph.input("x", 1, WIDTH)
    for i in range(blocks):
        product = graph.node(f"dense{i}", "FullyConnected", x, graph.weights(f"w{i}", WIDTH, WIDTH),
                             orders=["NC", "CK"])
        x = graph.node(f"add{i}", "Binary", x,
                       graph.node(f"relu{i}", "Activation", product, func="relu"), func="add")
    path.write_bytes(protobuf_writer.binary(graph.message(x)))


def write_onnx(path: Path, blocks: int) -> None:
    def node(kind: str, output: str, *inputs: str) -> tuple[int, str, object]:
        return 1, "node", [*((1, "input", name) for name in inputs), (2, "output", output),
                           (3, "name", output), (4, "op_type", kind)]

    def value(name: str) -> list[object]:
        shape = [(1, "dim", [(1, "dim_value", size)]) for size in (1, WIDTH)]
        return [(1, "name", name),
                (2, "type", [(1, "tensor_type", [(1, "elem_type", 1), (2, "shape", shape)])])]

    graph = []
    for i in range(1, blocks + 1):
        graph += [node("MatMul", f"dense{i}", f"add{i - 1}", f"w{i}"),
                  node("Relu", f"relu{i}", f"dense{i}"),
                  node("Add", f"add{i}", f"add{i - 1}", f"relu{i}"),
                  (5, "initializer", [(1, "dims", WIDTH), (1, "dims", WIDTH), (2, "data_type", 1),
                                      (8, "name", f"w{i}"), (9, "raw_data", KERNEL.tobytes())])]
    graph += [(11, "input", value("add0")), (12, "output", value(f"add{blocks}"))]
    path.write_bytes(protobuf_writer.binary(
        [(1, "ir_version", 8), (7, "graph", graph), (8, "opset_import", [(2, "version", 17)])]))


def write_openvino(path: Path, blocks: int) -> None:
    net = ir_writer.Net()
    x = net.parameter("x", [1, WIDTH])
    for i in range(blocks):
        product = net.layer(f"dense{i}", "MatMul", [x, net.const(f"w{i}", KERNEL)], [x.shape])
        x = net.layer(f"add{i}", "Add", [x, net.layer(f"relu{i}", "Relu", [product], [x.shape])],
                      [x.shape])
    net.result(x)
    net.save(path)


def write_all(folder: Path, blocks: int) -> dict[str, Path]:
    """By format. A block is three layers and one tensor."""
    paths = {}
    for name, extension, write in [("keras", "h5", write_keras), ("hickle", "hkl", write_hickle),
                                   ("cntk", "model", write_cntk), ("uff", "uff", write_uff),
                                   ("onnx", "onnx", write_onnx),
                                   ("openvino", "xml", write_openvino)]:
        paths[name] = folder / f"{name}.{extension}"
        write(paths[name], blocks)
    for name, extension in [("safetensors", "safetensors"), ("numpy", "npz")]:
        paths[name] = folder / f"{name}.{extension}"
        run([NNLENS, "extract", paths["onnx"], "-o", paths[name]])
    paths["gguf"] = folder / "gguf.gguf"
    write_gguf(paths["gguf"], {f"blk.{i}.weight": KERNEL.shape for i in range(blocks)})
    return paths
