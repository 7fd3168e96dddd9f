"""The types of generated variables: scalars, random structs with bit-fields, and a union."""

import math
import random
import struct
from dataclasses import dataclass, replace

from launch import edge_float, edge_word

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
FLOATS = ["f32", "f64"]


def width(scalar: str) -> int:
    return int(scalar[1:])


def literal(dice: random.Random, scalar: str) -> str:
    if scalar in INTEGERS:
        return f"{scalar}({edge_word(dice) % 2 ** width(scalar):#x}u)"
    value = edge_float(dice)
    if scalar == "f32":
        (value,) = struct.unpack("f", struct.pack("f", value))
    return f"{scalar}({value if math.isfinite(value) else 0.1!r})"


@dataclass(frozen=True)
class Member:
    """A scalar, or an array of them, within a type."""

    # What follows the variable's name. $0 stands for a subscript.
    path: str
    scalar: str
    addressable: bool = True
    bit_field: bool = False
    # Its bytes can be read as another type.
    punned: bool = False


@dataclass(frozen=True)
class Type:
    name: str
    members: tuple[Member, ...]
    definition: str = ""
    # A constant of the type.
    value: str = ""


def subscript(dice: random.Random, count: int) -> str:
    return dice.choice([f"[u32($0) % {count}]", f"[u8($0) % {count}]", f"[u64($0) % {count}]"])


def scalar_type(dice: random.Random, scalar: str) -> Type:
    return Type(scalar, (Member("", scalar),), value=literal(dice, scalar))


WORD_ARRAYS = [("w", "u32", 2), ("h", "i16", 4), ("b", "u8", 8), ("f", "f32", 2)]
WORD_MEMBERS = [(".q", "u64"), (".d", "f64")]
WORD_MEMBERS += [(f".{name}[u32($0) % {n}]", scalar) for name, scalar, n in WORD_ARRAYS]
WORD_MEMBERS += [(f".{name}[{n - 1}]", scalar) for name, scalar, n in WORD_ARRAYS]
# The union in Inputs/prelude.h.
WORD = Type(
    "Word",
    tuple(Member(path, scalar, addressable=False, punned=True) for path, scalar in WORD_MEMBERS),
    value="{0x8000ff7f3fc00001u}",
)


def struct_type(dice: random.Random, name: str, scalars: list[str], inner: list[Type]) -> Type:
    """Its members are of those scalars and inner types, or are bit-fields."""
    packed = dice.random() < 0.1
    bit_fields = 0 if packed else dice.choice([0, 0.5, 0.9])
    fields, members, values = [], [], []
    for number in range(dice.randint(2, 5)):
        field, scalar = f"m{number}", dice.choice(scalars)
        if dice.random() < bit_fields:
            scalar = dice.choice(INTEGERS)
            bits = dice.choice([1, dice.randint(1, 8), dice.randint(1, width(scalar))])
            fields.append(f"{scalar} {field} : {bits};")
            members.append(Member(f".{field}", scalar, addressable=False, bit_field=True))
            values.append(literal(dice, scalar))
        elif dice.random() < 0.3:
            count = dice.randint(2, 5)
            fields.append(f"{scalar} {field}[{count}];")
            for index in [subscript(dice, count), f"[{dice.randrange(count)}]"]:
                members.append(Member(f".{field}{index}", scalar, addressable=not packed))
            values.append("{" + ", ".join(literal(dice, scalar) for _ in range(count)) + "}")
        elif not packed and dice.random() < 0.2:
            nested = dice.choice(inner)
            fields.append(f"{nested.name} {field};")
            members += [replace(m, path=f".{field}{m.path}") for m in nested.members]
            values.append(nested.value)
        else:
            fields.append(f"{scalar} {field};")
            members.append(Member(f".{field}", scalar, addressable=not packed))
            values.append(literal(dice, scalar))
    attribute = "__attribute__((packed)) " if packed else dice.choice(["", "", "alignas(16) "])
    definition = f"struct {attribute}{name} {{ {' '.join(fields)} }};"
    return Type(name, tuple(members), definition, "{" + ", ".join(values) + "}")
