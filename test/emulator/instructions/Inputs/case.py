"""What the groups of run.py have in common. A matrix is a list of rows."""

import random
import struct
from dataclasses import dataclass, field

RANDOM = random.Random(19)


@dataclass
class Buffer:
    dtype: str  # As a .npy file names it.
    values: list
    texture: str = ""


@dataclass
class Case:
    kernel: str
    inputs: dict  # Buffers.
    outputs: dict  # The lists that plain loops give.
    launch: dict = field(default_factory=lambda: {"grid": 1, "block": 32})
    source: str = ""  # If the group's header does not define the kernel.
    label: str = ""
    unspecified: dict = field(default_factory=dict)  # The sizes of buffers that only a GPU knows.


def integers(low, high, rows, columns):
    return [[RANDOM.randint(low, high) for _ in range(columns)] for _ in range(rows)]


def flat(rows):
    return [value for row in rows for value in row]


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "f64": 64, "e4m3": 8, "e5m2": 8}
BITS |= {"s32": 32, "u16": 16, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}


def matrix(kind, rows, columns):
    """Integers that the type holds, and whose sums of products it holds too."""
    ranges = {"b1": (0, 1), "u4": (0, 15), "s4": (-8, 7), "u8": (0, 255), "s8": (-128, 127)}
    return integers(*ranges.get(kind, (-4, 4)), rows, columns)


def encode(kind, value):
    def bits(code, number):
        return int.from_bytes(struct.pack("<" + code, number), "little")

    if kind == "e4m3":
        return bits("e", abs(value) / 256) >> 7 | (value < 0) << 7
    # These are the high bits of a format that Python knows.
    code = {"f16": "e", "e5m2": "e", "bf16": "f", "tf32": "f", "f32": "f", "f64": "d"}.get(kind)
    if code:
        return bits(code, value) >> 8 * struct.calcsize("<" + code) - BITS[kind]
    return value % (1 << BITS[kind])


def pack(kind, values):
    """The values in this type, as words of 32 bits."""
    whole = sum(encode(kind, value) << i * BITS[kind] for i, value in enumerate(values))
    count = len(values) * BITS[kind] // 32
    return list(struct.unpack(f"<{count}I", whole.to_bytes(4 * count, "little")))


def product(a, b, c, xor=False):
    def dot(row, column):
        return sum(x ^ y if xor else x * y for x, y in zip(row, column, strict=True))

    columns = transposed(b)
    return [[c[i][j] + dot(row, each) for j, each in enumerate(columns)] for i, row in enumerate(a)]
