"""Small files that ask for a great deal. Each is written into a folder, and its path returned."""

import gzip
import json
import pickle
import struct
import zlib

import h5py
import numpy as np

import ir_writer
import onnx_writer
import uff_writer
from protobuf_writer import binary, varint
from support import zipped

MEGABYTE = np.arange(1 << 18, dtype=np.float32).tobytes()
LONG = "n" * (1 << 20)


def put(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def repeated(head, piece, megabytes, tail=b""):
    """A gzip stream, made of members so that it is quick to write."""
    middle = gzip.compress(piece * ((1 << 20) // len(piece)))
    return gzip.compress(head) + middle * megabytes + gzip.compress(tail)


def ir(folder, layers):
    return put(folder, "net.xml", f'<net name="n" version="11"><layers>{layers}</layers></net>')


def keras(folder, layers):
    source = {"class_name": "InputLayer", "name": "x", "inbound_nodes": [],
              "config": {"name": "x", "batch_input_shape": [None, 4]}}
    config = {"name": "m", "layers": [source, *layers], "input_layers": [["x", 0, 0]],
              "output_layers": [["x", 0, 0]]}
    return put(folder, "model.json", json.dumps({"class_name": "Model", "config": config}))


def keras_layer(kind, calls, **config):
    return {"class_name": kind, "name": "a", "config": {"name": "a", **config},
            "inbound_nodes": [[["x", 0, 0]]] * calls}


# ---- The same bytes as many tensors, and tensors that are not stored ----

def openvino_overlaps(folder):
    net = ir_writer.Net()
    net.store(MEGABYTE * 2)
    for i in range(4000):
        net.raw(f"c{i}", "f32", [1 << 18], {"offset": 4 * i, "size": 1 << 20})
    return net.save(folder / "net.xml")


def onnx_twins(folder):
    put(folder, "w", MEGABYTE)
    weights = [onnx_writer.external(f"w{i}", [1 << 18], location="w") for i in range(10_000)]
    return put(folder, "m.onnx", binary(onnx_writer.model(onnx_writer.graph([], weights=weights))))


def tfjs_one_shard_again(folder):
    put(folder, "w", MEGABYTE)
    weights = [{"name": "w", "dtype": "float32", "shape": [50_000, 1 << 18]}]
    return put(folder, "m.json", json.dumps([{"paths": ["w"] * 50_000, "weights": weights}]))


def tfjs_strings_again(folder):
    put(folder, "w", struct.pack("<I", len(LONG)) + LONG.encode())
    weights = [{"name": "w", "dtype": "string", "shape": [50_000]}]
    return put(folder, "m.json", json.dumps([{"paths": ["w"] * 50_000, "weights": weights}]))


def uff_one_blob(folder):
    graph = uff_writer.Graph()
    graph.referenced["w"] = uff_writer.data(MEGABYTE)
    for i in range(5000):
        graph.node(f"c{i}", "Const", dtype=uff_writer.FLOAT32, shape=[1 << 18],
                   values=uff_writer.Ref("w"))
    return put(folder, "m.uff", binary(graph.message("c0")))


def pickle_one_buffer(folder):
    class Array:
        def __reduce__(self):
            return np.ones(1).__reduce__()[:2] + ((1, (1 << 18,), np.dtype("f4"), False, MEGABYTE),)
    return put(folder, "m.pkl", pickle.dumps([Array() for _ in range(10_000)], 4))


def hdf5_deflated_zeros(folder):
    chunk = zlib.compress(bytes(1 << 24))
    with h5py.File(folder / "m.h5", "w") as file:
        data = file.create_dataset("w", (300, 1 << 22), "f4", chunks=(1, 1 << 22), compression=1)
        for row in range(300):
            data.id.write_direct_chunk((row, 0), chunk)
    return folder / "m.h5"


# ---- The same text many times ----

def keras_long_setting(folder):
    return keras(folder, [keras_layer("Mine", 20_000, text=LONG)])


def keras_long_name(folder):
    return keras(folder, [{**keras_layer("Dense", 20_000), "name": LONG}])


def keras_shared_models(folder):
    layer = keras_layer("Dense", 3, units=4)
    for _ in range(40):
        inner = json.loads(keras(folder, [layer]).read_text())
        layer = {**keras_layer("Model", 3), "config": inner["config"]}
    return keras(folder, [layer])


def onnx_long_dimension(folder):
    nodes = [onnx_writer.node("Relu", "x", f"y{i}") for i in range(20_000)]
    main = onnx_writer.graph(nodes, [onnx_writer.info("x", [LONG])])
    return put(folder, "m.onnx", binary(onnx_writer.model(main)))


def onnx_doubling_functions(folder):
    functions = [onnx_writer.function(f"f{i}", "x", "z", [
        onnx_writer.node(f"f{i + 1}", "x", "y", "local"),
        onnx_writer.node("Concat", "y,x", "w", axis=0),
        onnx_writer.node(f"f{i + 1}", "w", "z", "local")]) for i in range(50)]
    main = onnx_writer.graph([onnx_writer.node("f0", "x", "y", "local")],
                             [onnx_writer.info("x", [1])], ["y"])
    return put(folder, "m.onnx", binary(onnx_writer.model(main, functions)))


def onnx_one_output_again(folder):
    main = onnx_writer.graph([], [onnx_writer.info("x", [LONG])], ["x"] * 50_000)
    return put(folder, "m.onnx", binary(onnx_writer.model(main)))


def onnx_long_name_in_a_function(folder):
    function = onnx_writer.function("f", "x", "z", [onnx_writer.node("Relu", "x", LONG),
                                                    onnx_writer.node("Relu", "x", "z")])
    calls = [onnx_writer.node("f", f"v{i}", f"v{i + 1}", "local") for i in range(2000)]
    main = onnx_writer.graph(calls, [onnx_writer.info("v0", [1])])
    return put(folder, "m.onnx", binary(onnx_writer.model(main, [function])))


def uff_long_reference(folder):
    graph = uff_writer.Graph()
    graph.referenced["t"] = uff_writer.data(list(range(300_000)))
    graph.referenced["s"] = uff_writer.data(LONG)
    for i in range(10_000):
        graph.node(f"c{i}", "Mine", text=uff_writer.Ref("t"), other=uff_writer.Ref("s"))
    return put(folder, "m.uff", binary(graph.message("c0")))


def pickle_long_path(folder):
    return put(folder, "m.pkl", pickle.dumps({"k" * 4000: [[[]]] + [None] * 1_000_000}, 2))


# ---- Counts ----

def onnx_nodes(folder):
    node = b"\x0a\x06\x22\x04Relu"
    return put(folder, "m.gz", repeated(b"\x08\x08\x3a" + varint(100 << 20), node, 100,
                                        b"\x42\x02\x10\x12"))


def openvino_layers(folder):
    return put(folder, "m.gz", repeated(b'<net name="n" version="11"><layers>', b"<layer/>", 200,
                                        b"</layers></net>"))


def xml_elements(folder):
    return put(folder, "m.gz", repeated(b'<net name="n" version="11"><layers/><rt_info>', b"<a/>",
                                        200, b"</rt_info></net>"))


def xml_names(folder):
    return ir(folder, "".join(f"<t{i:x}/>" for i in range(100_000)))


def xml_namespaces(folder):
    declared = "".join("<a " + " ".join(f'xmlns:p{i}="u{depth}"' for i in range(1000)) + ">"
                       for depth in range(100))
    return ir(folder, declared + "<b/>" * 200_000 + "</a>" * 100)


def xml_long_value(folder):
    return ir(folder, f'<layer name="{LONG * 11}"/>')


def json_objects(folder):
    head = b'{"class_name": "Model", "config": {"layers": ['
    return put(folder, "m.gz", repeated(head, b"{},", 5, b"{}]}}"))


def pickle_marks(folder):
    return put(folder, "m.gz", repeated(b"\x80\x02", b"(", 6, b"l."))


def npy_head(kind, count):
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': ({count},), }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def npy_strings(folder):
    return put(folder, "m.gz", repeated(npy_head("|S1", 200 << 20), b"a", 200))


def gguf_tensors(folder):
    entry = struct.pack("<Q8sIIQ", 8, b"weight.a", 0, 0, 0)
    return put(folder, "m.gz", repeated(b"GGUF" + struct.pack("<IQQ", 3, 4_900_000, 0), entry, 1))


def uff_nodes(folder):
    return put(folder, "m.gz", repeated(b"\x08\x01\x10\x01\x22" + varint((100 << 20) + 6)
                                        + b"\x0a\x04main", b"\x12\x06\x0a\x01a\x1a\x01b", 100))


def zip_unstated_size(folder):
    data = bytearray(zipped([("m.h5", bytes(300 << 20))]))
    for at in (22, data.rindex(b"PK\1\2") + 24):
        data[at:at + 4] = struct.pack("<I", 1000)
    return put(folder, "m.zip", bytes(data))


def zip_members(folder):
    data = zipped([("a", b"")])
    at = data.rindex(b"PK\5\6")
    end = b"PK\6\6" + struct.pack("<Q2H2I4Q", 44, 45, 45, 0, 0, 2_000_000, 2_000_000, 0, 0)
    return put(folder, "m.zip", data[:at] + end + data[at:])


def zip_hdf5_files(folder):
    with h5py.File(folder / "m.h5", "w") as file:
        file["a"] = [1]
    content = (folder / "m.h5").read_bytes()
    return put(folder, "m.zip", zipped((f"{i}.h5", content) for i in range(2000)))


def zip_damaged_members(folder):
    content = zlib.compress(b"some words", wbits=-15)
    data = zipped((f"{i}.npy", b"some words") for i in range(100))
    return put(folder, "m.npz", data.replace(content, b"\xff" * len(content)))


def zip_out_of_order(folder):
    count = 6000
    weights = [{"name": "w", "dtype": "uint8", "shape": [count]}]
    layers = {"class_name": "Sequential", "config": {"layers": []}}
    manifest = [{"paths": [f"w/{i}" for i in range(count)], "weights": weights}]
    return put(folder, "m.zip", zipped(
        [("model.json", json.dumps({"modelTopology": layers, "weightsManifest": manifest}))]
        + [(f"w/{i}", bytes([i % 251])) for i in reversed(range(count))]))
