"""Writes OpenVINO IR: layers in the order they are added, and their weights."""

from collections import namedtuple
from xml.sax.saxutils import quoteattr

import numpy as np

Port = namedtuple("Port", "layer id shape precision")

TYPES = {"float32": ("f32", "FP32"), "float16": ("f16", "FP16"), "int64": ("i64", "I64"),
         "int32": ("i32", "I32"), "uint8": ("u8", "U8"), "int8": ("i8", "I8"),
         "bool": ("boolean", "BOOL")}


def element(tag, content="", /, **attributes):
    """A trailing underscore in a name is dropped, and two in a row become a hyphen."""
    text = "".join(f" {name.rstrip('_').replace('__', '-')}={quoteattr(str(value))}"
                   for name, value in attributes.items() if value is not None)
    return f"<{tag}{text}>{content}</{tag}>" if content else f"<{tag}{text}/>"


def edge(from_layer, from_port, to_layer, to_port):
    return element("edge", from__layer=from_layer, from__port=from_port, to__layer=to_layer,
                   to__port=to_port)


class Net:
    def __init__(self, version=11, weights=None):
        self.version = version
        self.layers, self.edges = [], []
        self.weights = bytearray() if weights is None else weights

    def body(self):
        return Net(self.version, self.weights)

    def store(self, data):
        """The `offset` and `size` of new bytes in the .bin."""
        data = data.tobytes() if isinstance(data, np.ndarray) else data
        self.weights += data
        return {"offset": len(self.weights) - len(data), "size": len(data)}

    def port(self, number, shape, precision, names=None):
        dims = "".join(f"<dim>{size}</dim>" for size in shape)
        return element("port", dims, id=number, names=names,
                       precision=precision if self.version >= 7 else None)

    def layer(self, name, kind, inputs=(), outputs=(), data=None, inside="", precision="FP32",
              names=None, opset="opset1", **attributes):
        """Gives the output port, or a list if there is not just one. An input that is a shape
        in place of a port has no edge."""
        number = len(self.layers)
        ports = [Port(number, len(inputs) + i, shape, precision) for i, shape in enumerate(outputs)]
        content = element("data", **data) if data else ""
        if inputs:
            content += element("input", "".join(
                self.port(i, getattr(port, "shape", port), None) for i, port in enumerate(inputs)))
        if ports:
            content += element("output", "".join(
                self.port(port.id, port.shape, precision, names) for port in ports))
        self.layers.append(element(
            "layer", content + inside, id=number, name=name, type=kind, **attributes,
            version=opset if self.version >= 10 else None,
            precision=precision if self.version < 7 else None))
        self.edges += [edge(port.layer, port.id, number, i)
                       for i, port in enumerate(inputs) if isinstance(port, Port)]
        return ports[0] if len(ports) == 1 else ports

    def parameter(self, name, shape, text=None, **options):
        if self.version < 10:
            return self.layer(name, "Input", outputs=[shape], **options)
        text = ",".join(map(str, shape)) if text is None else text
        return self.layer(name, "Parameter", outputs=[shape], **options,
                          data={"shape": text, "element_type": "f32"})

    def raw(self, name, element_type, shape, place, precision=None):
        data = {"element_type": element_type, "shape": ", ".join(map(str, shape)), **place}
        return self.layer(name, "Const", outputs=[shape], data=data, precision=precision)

    def const(self, name, array):
        array = np.asarray(array)
        element_type, precision = TYPES[array.dtype.name]
        return self.raw(name, element_type, array.shape, self.store(array), precision)

    def result(self, port, name="result", **options):
        """Gives the layer's id."""
        self.layer(name, "Result", [port], **options)
        return len(self.layers) - 1

    def blobs(self, **arrays):
        return element("blobs", "".join(element(tag, **self.store(array))
                                        for tag, array in arrays.items()))

    def graph(self):
        return (element("layers", "\n" + "".join(f"{layer}\n" for layer in self.layers))
                + element("edges", "".join(f"{line}\n" for line in self.edges)))

    def xml(self, extra=""):
        root = element("net", self.graph() + extra, name="test", version=self.version)
        return f'<?xml version="1.0"?>\n{root}\n'

    def save(self, path, extra=""):
        path.write_text(self.xml(extra), encoding="utf-8")
        path.with_suffix(".bin").write_bytes(self.weights)
        return path


def ramp(*shape, dtype="float32"):
    return (np.arange(np.prod(shape, dtype=int)) % 101).reshape(shape).astype(dtype)


def small_network():
    """A compressed convolution and a quantized dense layer."""
    net = Net()
    image = net.parameter("image", [-1, 3, 8, 8], "1..4,3,8,8", names="image")
    kernel = net.layer("kernel", "Convert", [net.const("kernel16", ramp(4, 3, 3, 3, dtype="f2"))],
                       [[4, 3, 3, 3]], {"destination_type": "f32"},
                       '<rt_info><attribute name="decompression" version="0"/></rt_info>')
    x = net.layer("conv", "Convolution", [image, kernel], [[-1, 4, 3, 3]],
                  {"strides": "2, 2", "dilations": "1, 1", "auto_pad": "explicit"})
    x = net.layer("shift", "Add", [x, net.const("bias", ramp(1, 4, 1, 1))], [x.shape])
    x = net.layer("half", "Multiply", [x, net.const("factor", np.float32(0.5))], [x.shape])
    x = net.layer("flat", "Reshape", [x, net.const("target", np.int64([0, -1]))], [[-1, 36]],
                  {"special_zero": "true"})
    w = net.layer("widen", "Convert", [net.const("dense8", ramp(5, 36, dtype="u1"))], [[5, 36]])
    w = net.layer("centre", "Subtract", [w, net.const("zero_point", ramp(5, 1))], [[5, 36]])
    w = net.layer("scale", "Multiply", [net.const("scales", ramp(5, 1) + 1), w], [[5, 36]])
    x = net.layer("dense", "MatMul", [x, w], [[-1, 5]],
                  {"transpose_a": "false", "transpose_b": "true"}, names="logits")
    net.result(x, output_names="logits")
    return net


def loop_network(condition=True):
    """A Loop of 7 rounds whose body multiplies by a matrix in one branch of an If."""
    net = Net()
    body, then, otherwise = net.body(), net.body(), net.body()
    a = then.parameter("a", [1, 4])
    then_end = then.result(then.layer("turn", "MatMul", [a, then.const("w", ramp(4, 4))], [[1, 4]]))
    else_end = otherwise.result(otherwise.layer("negate", "Negative",
                                                [otherwise.parameter("b", [1, 4])], [[1, 4]]))
    state = body.parameter("state", [1, 4])
    go_on = body.const("go_on", condition)
    x = body.layer("mix", "MatMul", [state, body.const("u", ramp(4, 4) + 1)], [[1, 4]])
    maps = [element(f"{side}_port_map", element("input", external_port_id=1, internal_layer_id=0)
                    + element("output", external_port_id=0, internal_layer_id=end))
            for side, end in (("then", then_end), ("else", else_end))]
    x = body.layer("branch", "If", [go_on, x], [[1, 4]], opset="opset8", inside="".join(maps)
                   + element("then_body", then.graph()) + element("else_body", otherwise.graph()))
    last, check = body.result(x), body.result(go_on)
    port_map = (element("input", external_port_id=2, internal_layer_id=0)
                + element("output", external_port_id=4, internal_layer_id=last, axis=0)
                + element("output", external_port_id=3, internal_layer_id=last)
                + element("output", external_port_id=-1, internal_layer_id=check,
                          purpose="execution_condition"))
    inputs = [net.const("trips", np.int64(7)), net.const("start", True), net.parameter("x", [1, 4])]
    outputs = net.layer("loop", "Loop", inputs, [[1, 4], [7, 4]], opset="opset5", inside=(
        element("port_map", port_map) + element("back_edges", edge(last, None, 0, None))
        + element("body", body.graph())))
    for output in outputs:
        net.result(output)
    return net


def legacy_network(version=6):
    """A grouped convolution, and a GRU that a TensorIterator runs backwards."""
    net = Net(version)
    size = {"kernel": "3,1"} if version > 2 else {"kernel__y": 3, "kernel__x": 1}
    x = net.layer("conv", "Convolution", [net.parameter("data", [1, 4, 7, 1])], [[1, 6, 5, 1]],
                  {"output": 6, "group": 2, **size},
                  net.blobs(weights=ramp(6, 2, 3, 1), biases=ramp(6)))
    x = net.layer("act", "Activation", [x], [x.shape], {"type": "tanh"})
    x = net.layer("steps", "Reshape", [x], [[6, 5]])
    state = net.layer("state", "Const", outputs=[[1, 2]], inside=net.blobs(custom=ramp(1, 2)))
    body = net.body()
    body.layer("gru", "GRUCell", [[1, 5], [1, 2]], [[1, 2]],
               {"hidden_size": 2, "linear_before_reset": 1},
               body.blobs(weights=ramp(6, 7), biases=ramp(8)))
    port_map = (element("input", external_port_id=0, internal_layer_id=0, internal_port_id=0,
                        axis=0, start=-1, end=0, stride=-1)
                + element("input", external_port_id=1, internal_layer_id=0, internal_port_id=1)
                + element("output", external_port_id=2, internal_layer_id=0, internal_port_id=2))
    x = net.layer("rnn", "TensorIterator", [x, state], [[1, 2]], inside=(
        element("port_map", port_map) + element("back_edges", edge(0, 2, 0, 1))
        + element("body", body.graph())))
    net.layer("fc", "FullyConnected", [x], [[1, 3]], {"out__size": 3},
              net.blobs(weights=ramp(3, 2), biases=ramp(3)))
    return net


def packed_network():
    """Constants of the types that take less than a byte, and of strings."""
    net = Net()
    for kind, count, data in (("u1", 4, b"\xd0"), ("u2", 4, b"\x1b"), ("u4", 3, b"\x21\x03"),
                              ("i4", 2, b"\x7f"), ("nf4", 2, b"\xf0"), ("f4e2m1", 2, b"\x9f"),
                              ("u3", 4, b"\x1b\x00\x50"), ("u6", 4, b"\x12\x34\x1b"),
                              ("f8e4m3", 1, b"\x7e"), ("f8e5m2", 1, b"\xc0"),
                              ("f8e8m0", 1, b"\x80"), ("bf16", 1, b"\xc0\x3f"),
                              ("string", 3, np.int32([3, 0, 1, 1, 4]).tobytes() + "aéz".encode())):
        net.result(net.raw(kind, kind, [count], net.store(data)))
    return net
