"""Writes protocol buffers without a schema, in the binary and the text encoding.

A message is a list of fields, and a field is (number, name, value). The value's type says how it
is written: int, bool, float (a double), Float32, str, bytes, Enum, Packed, or a list (a message).
"""

import struct
from collections import namedtuple

Enum = namedtuple("Enum", "name value")
Packed = namedtuple("Packed", "items")


class Float32(float):
    pass


def varint(value):
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def zigzag(value):
    return value << 1 ^ value >> 63


def entry(number, name, key, value):
    """One entry of a map."""
    return (number, name, [(1, "key", key), (2, "value", value)])


def wire_form(value):
    if isinstance(value, Enum):
        return 0, varint(value.value)
    if isinstance(value, int):
        return 0, varint(value)
    if isinstance(value, Float32):
        return 5, struct.pack("<f", value)
    if isinstance(value, float):
        return 1, struct.pack("<d", value)
    if isinstance(value, Packed):
        value = b"".join(wire_form(item)[1] for item in value.items)
    elif isinstance(value, list):
        value = binary(value)
    elif isinstance(value, str):
        value = value.encode()
    return 2, varint(len(value)) + value


def binary(message):
    parts = []
    for number, _, value in message:
        wire, payload = wire_form(value)
        parts += [varint(number << 3 | wire), payload]
    return b"".join(parts)


def literal(value):
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, float)):
        return repr(value)
    data = value.encode() if isinstance(value, str) else value
    return '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b"\"'\\"
                         else f"\\{byte:03o}" for byte in data) + '"'


def text(message, indent=""):
    lines = []
    for _, name, value in message:
        if isinstance(value, list):
            lines.append(f"{indent}{name} {{\n{text(value, indent + '  ')}{indent}}}\n")
        else:
            items = value.items if isinstance(value, Packed) else [value]
            lines += [f"{indent}{name}: {literal(item)}\n" for item in items]
    return "".join(lines)
