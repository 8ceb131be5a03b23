"""Models that are little more than their tensors, for the tests of the commands on weights."""

import json
import struct
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np

from support import CliTest


class Stored(NamedTuple):
    """Bytes of one of OpenVINO's element types. A number in their place is that many zeros."""
    kind: str
    shape: tuple
    data: object


def stored(array):
    if isinstance(array, Stored):
        return array
    if array.dtype.kind == "U":
        texts = [text.encode() for text in array.ravel()]
        ends = np.cumsum([0] + [len(text) for text in texts], dtype="<i4")
        return Stored("string", array.shape,
                      struct.pack("<i", len(texts)) + ends.tobytes() + b"".join(texts))
    kind = "boolean" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
    return Stored(kind, array.shape, array.tobytes())


def port(number, shape):
    return f'<port id="{number}">{"".join(f"<dim>{size}</dim>" for size in shape)}</port>'


class WeightsTest(CliTest):
    def model(self, tensors, name="model", as_weights=False):
        """An OpenVINO IR of constants, from a dictionary or from pairs of name and array."""
        layers = ['<layer id="0" name="x" type="Parameter" version="opset1">'
                  f'<data shape="" element_type="f32"/><output>{port(0, ())}</output></layer>']
        edges = []
        with open(self.tmp / f"{name}.bin", "wb") as weights:
            for title, array in tensors.items() if isinstance(tensors, dict) else tensors:
                kind, shape, data = stored(array)
                start = weights.tell()
                if isinstance(data, int):
                    weights.truncate(weights.seek(start + data))
                else:
                    weights.write(data)
                number = len(layers)
                layers.append(
                    f'<layer id="{number}" name={quoteattr(title)} type="Const" version="opset1">'
                    f'<data element_type="{kind}" shape="{",".join(map(str, shape))}" '
                    f'offset="{start}" size="{weights.tell() - start}"/>'
                    f"<output>{port(0, shape)}</output></layer>")
                if as_weights:
                    layers.append(
                        f'<layer id="{number + 1}" name="use{number}" type="MatMul" '
                        f'version="opset1"><input>{port(0, ())}{port(1, shape)}</input>'
                        f"<output>{port(2, ())}</output></layer>")
                    edges += [f'<edge from-layer="{source}" from-port="0" to-layer="{number + 1}" '
                              f'to-port="{to}"/>' for to, source in enumerate((0, number))]
        return self.write(f"{name}.xml", f'<net name="n" version="11"><layers>{"".join(layers)}'
                                         f'</layers><edges>{"".join(edges)}</edges></net>')

    def listed(self, *arguments, **options):
        """The result of `tensors --json`, by key."""
        output = self.nnlens("tensors", "--json", *arguments, **options).stdout
        return {tensor["key"]: tensor for tensor in json.loads(output)}


PLAIN_TYPES = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")


def sample(kind, shape, seed=0):
    generator = np.random.default_rng(seed)
    dtype = np.dtype(kind)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values = np.asarray(generator.standard_normal(shape))
    return np.asarray(values > 0) if dtype == bool else values.astype(dtype)
