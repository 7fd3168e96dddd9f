"""The launch and the arguments, which have the same shape for every kernel.

Inputs/prelude.h and Inputs/host.h state the same sizes and parameters in C++.
"""

import random
import struct

BLOCKS, THREADS = 2, 64
INPUT_WORDS = 1024
# `out` has this many words for each thread, and then words that all threads update atomically.
SLOTS, COUNTERS = 48, 16
# With the names of the scalars and their layout, as the struct module writes it.
SCALARS = [
    (["zero"], "Q"),
    (["p0"], "b"),
    (["p1"], "H"),
    (["p2"], "i"),
    (["ps.a", "ps.b", "ps.c[0]", "ps.c[1]", "ps.c[2]", "ps.d"], "Bh3Iq"),
]


def edge_float(dice: random.Random) -> float:
    """Often at the limit of an integer type or of float, or halfway between two integers."""
    limit = 2.0 ** dice.choice([0, 7, 8, 15, 16, 23, 24, 31, 32, 63, 64])
    return dice.choice([1, -1]) * dice.choice(
        [
            limit + dice.choice([0, 0, -1, 1, -0.5, 0.5]),
            limit * dice.random(),
            dice.randrange(40) / 4,
            dice.choice([0.0, 1e-40, 2.0**-126, 3e38, float("inf"), float("nan")]),
        ]
    )


def edge_word(dice: random.Random) -> int:
    """64 bits, often those of a small number, a type's limit, a wide shift count or a float."""
    match dice.randrange(10):
        case 0 | 1:
            value = dice.randrange(-8, 70)
        case 2 | 3:
            power = 2 ** dice.choice([7, 8, 15, 16, 24, 31, 32, 63, dice.randrange(64)])
            value = dice.choice([1, -1]) * power + dice.choice([-1, 0, 0, 1])
        case 4:
            value = (dice.randrange(1, 4) << dice.choice([8, 16, 32, 32])) + dice.randrange(66)
        case 5:
            (value,) = struct.unpack("Q", struct.pack("2f", edge_float(dice), edge_float(dice)))
        case 6:
            (value,) = struct.unpack("Q", struct.pack("d", edge_float(dice)))
        case _:
            value = dice.getrandbits(64)
    return value % 2**64


def edge_words(count: int, seed: int) -> bytes:
    dice = random.Random(seed)
    return struct.pack(f"{count}Q", *(edge_word(dice) for _ in range(count)))


INPUT = edge_words(INPUT_WORDS, seed=0)
# What `out` holds before a launch.
OUTPUT = random.Random(0).randbytes(8 * (BLOCKS * THREADS * SLOTS + COUNTERS))


def scalars(seed: int) -> list[bytes]:
    """The bytes of each parameter after the two buffers."""
    values = [edge_words(3, seed * len(SCALARS) + i) for i in range(len(SCALARS))]
    values[0] = bytes(8)
    return [v[: struct.calcsize(layout)] for v, (_, layout) in zip(values, SCALARS, strict=True)]


def named_scalars(seed: int) -> dict[str, int]:
    result = {}
    for data, (names, layout) in zip(scalars(seed), SCALARS, strict=True):
        result.update(zip(names, struct.unpack(layout, data), strict=True))
    return result


def describe_word(index: int) -> str:
    thread, slot = divmod(index, SLOTS)
    return f"counters[{slot}]" if thread == BLOCKS * THREADS else f"mine[{slot}] of thread {thread}"
