"""Clusters, their shared memory, and cooperative launches."""

from pathlib import Path

from case import Buffer, Case, flat, integers


def plus_reversed(first, factor, second):
    return [x + factor * y for x, y in zip(first, reversed(second), strict=True)]


def cases():
    values = integers(0, 95, 8, 48)
    given, launch = {"in": Buffer("i4", flat(values))}, {"grid": 8, "block": 48}
    registers = [
        [y % 3 * 2 + x % 2, 6, x % 2, y % 3, x // 2, y // 3, 3, 2, 2, 3, 1]
        for y in range(6)
        for x in range(6)
    ]
    ring = whole = values
    for _ in range(3):
        ring = [plus_reversed(ring[b], 1, ring[b // 4 * 4 + (b + 1) % 4]) for b in range(8)]
        whole = [plus_reversed(whole[b], 8 - b, whole[7 - b]) for b in range(8)]
    messages = [plus_reversed(values[b & ~1], 100, values[b ^ 1]) for b in range(8)]
    bins = [flat(values).count(value) for value in range(96)]
    return Path(__file__).with_suffix(".cu").read_text(), [
        Case("registers", {}, {"out": flat(registers)}, {"grid": [6, 6], "block": 48}),
        Case("ring", given, {"out": flat(ring)}, launch),
        Case("histogram", given, {"out": bins}, launch | {"shared-bytes": 192}),
        Case("messages", given, {"out": flat(messages)}, launch),
        Case("wholeGrid", given, {"out": flat(whole)}, launch),
        Case("chain", {}, {"out": list(range(8, 0, -1))}, launch),
    ]
