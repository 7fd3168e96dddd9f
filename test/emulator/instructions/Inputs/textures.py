"""Texture fetches, by the formulas of the CUDA Programming Guide.

Sides are powers of two, and coordinates are quarters of a texel, so every weight is exact.
"""

import itertools
import math
import struct

from case import RANDOM, Buffer, Case, flat, integers

# Each kernel's result type, its fetch, and the channels that it gives.
KERNELS = {
    "fetch": ("int2", "tex1Dfetch<int2>(t, int(x))", 2),
    "line": ("float", "tex1D<float>(t, x)", 1),
    "plane": ("float", "tex2D<float>(t, x, y)", 1),
    "colours": ("float4", "tex2D<float4>(t, x, y)", 4),
    "shorts": ("short2", "tex2D<short2>(t, x, y)", 2),
    "level": ("float", "tex2DLod<float>(t, x, y, 0)", 1),
    "volume": ("float", "tex3D<float>(t, x, y, z)", 1),
    "layers": ("float", "tex2DLayered<float>(t, x, y, int(z))", 1),
    "gather": ("float4", "tex2Dgather<float4>(t, x, y, 1)", 4),
}
FORMS = [
    "fetch:int2,16,buffer",
    "line:float,16",
    "line:float,16,linear,border",
    "plane:float,8x4,border",
    "plane:float,8x4,linear",
    "plane:float,8x4,wrap",
    "plane:float,8x4,normalized,wrap",
    "plane:float,8x4,normalized,mirror",
    "plane:float,8x4,linear,normalized,wrap",
    "plane:float,8x4,linear,normalized,mirror",
    "plane:half,8x4",
    "colours:float4,8x4,linear,normalized,border",
    "colours:uchar4,8x4,as-float",
    "shorts:short2,8x4",
    "level:float,8x4,linear",
    "volume:float,8x4x2,linear",
    "layers:float,8x4,linear,layers=3",
    "gather:float2,8x4",
]
DTYPES = {"float": "f4", "half": "f2", "int": "i4", "short": "i2", "uchar": "u1"}


def confine(index, side, words):
    if "border" in words:
        return index if 0 <= index < side else None
    if "normalized" in words and "wrap" in words:
        return index % side
    if "normalized" in words and "mirror" in words:
        return min(index % (2 * side), -(index + 1) % (2 * side))
    return min(max(index, 0), side - 1)


def sample(kernel, texels, sides, point, words):
    """Point is in texels."""

    def at(indices):
        found = [confine(i, side, words) for i, side in zip(indices, sides, strict=True)]
        if None in found:
            return [0] * len(texels[0])
        return texels[sum(i * math.prod(sides[:axis]) for axis, i in enumerate(found))]

    if kernel == "fetch":
        return texels[int(point[0])] if 0 <= int(point[0]) < len(texels) else [0, 0]
    first = [math.floor(x - 0.5) for x in point]
    if kernel == "gather":
        return [at([first[0] + i, first[1] + j])[1] for i, j in [(0, 1), (1, 1), (1, 0), (0, 0)]]
    if "linear" not in words:
        return at([math.floor(x) for x in point])
    if len(point) == 1:  # A line is an image of one row.
        return sample(kernel, texels, [*sides, 1], [*point, 0], words)
    total = [0] * len(texels[0])
    for indices in itertools.product(*[(i, i + 1) for i in first]):
        weight = math.prod(1 - abs(x - 0.5 - i) for x, i in zip(point, indices, strict=True))
        total = [old + weight * new for old, new in zip(total, at(indices), strict=True)]
    return total


def case(form):
    kernel, texture = form.split(":")
    result, call, count = KERNELS[kernel]
    source = f"""__global__ void {kernel}(cudaTextureObject_t t, const float *at, float *out) {{
  [[maybe_unused]] float x = at[3 * threadIdx.x], y = at[3 * threadIdx.x + 1],
                         z = at[3 * threadIdx.x + 2];
  {result} texel = {call};
  for (int i = 0; i < {count}; ++i)
    out[{count} * threadIdx.x + i] = (({result.rstrip("24")} *)&texel)[i];
}}
"""
    kind, size, *words = texture.split(",")
    sides = [int(side) for side in size.split("x")]
    channels = int(kind[-1]) if kind[-1].isdigit() else 1
    layers, area = 3 if kernel == "layers" else 1, math.prod(sides)
    texels = integers(0 if kind.startswith("u") else -99, 99, layers * area, channels)
    data = Buffer(DTYPES[kind.rstrip("24")], flat(texels), f"texture({texture})")
    if "as-float" in words:
        texels = [struct.unpack("4f", struct.pack("4f", *(x / 255 for x in t))) for t in texels]
    points, expected = [], []
    for _ in range(64):
        # Without a filter, a point on the edge of a texel may belong to either side.
        shift = 0 if "linear" in words else 0.125
        point = [RANDOM.randint(-3 * side, 7 * side) / 4 + shift for side in sides]
        layer = RANDOM.randrange(layers)
        expected += sample(kernel, texels[layer * area :][:area], sides, point, words)
        if "normalized" in words:
            point = [x / side for x, side in zip(point, sides, strict=True)]
        points += [*point, layer, 0][:3]
    inputs, outputs = {"t": data, "at": Buffer("f4", points)}, {"out": expected}
    return Case(kernel, inputs, outputs, {"grid": 1, "block": 64}, source, texture)


def cases():
    return "", [case(form) for form in FORMS]
