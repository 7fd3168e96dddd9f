"""cp.async and mbarrier, through each of the toolkit's headers for them."""

from pathlib import Path

from case import Buffer, Case, flat, integers, transposed

KERNELS = "primitives inlinePtx group barrierSmall barrierBulk pipeline testWait bulkBothWays"


def cases():
    tiles = integers(-999, 999, 5, 64)
    inputs = {"in": Buffer("i4", flat(tiles))}
    outputs = {"out": [sum(column) for column in transposed(tiles)][::-1]}
    launch = {"grid": 1, "block": 64}
    source = Path(__file__).with_suffix(".cu").read_text()
    return source, [Case(name, inputs, outputs, launch) for name in KERNELS.split()]
