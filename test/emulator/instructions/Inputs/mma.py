"""mma, ldmatrix, stmatrix and movmatrix as inline PTX, with the PTX manual's layouts."""

import re

from case import BITS, Buffer, Case, flat, integers, matrix, pack, product, transposed

OPCODES = [
    "m16n8k8.row.col.f16.f16.f16.f16",
    "m16n8k8.row.col.f32.f16.f16.f32",
    "m16n8k16.row.col.f16.f16.f16.f16",
    "m16n8k16.row.col.f32.f16.f16.f32",
    "m16n8k8.row.col.f32.bf16.bf16.f32",
    "m16n8k16.row.col.f32.bf16.bf16.f32",
    "m16n8k4.row.col.f32.tf32.tf32.f32",
    "m16n8k8.row.col.f32.tf32.tf32.f32",
    "m8n8k4.row.col.f64.f64.f64.f64",
    "m16n8k4.row.col.f64.f64.f64.f64",
    "m16n8k16.row.col.f64.f64.f64.f64",
    "m8n8k16.row.col.s32.s8.s8.s32",
    "m16n8k16.row.col.s32.u8.s8.s32",
    "m16n8k32.row.col.s32.s8.u8.s32",
    "m16n8k32.row.col.satfinite.s32.s8.s8.s32",
    "m8n8k32.row.col.s32.s4.u4.s32",
    "m16n8k64.row.col.s32.u4.s4.s32",
    "m8n8k128.row.col.s32.b1.b1.s32.xor.popc",
    "m16n8k256.row.col.s32.b1.b1.s32.and.popc",
    "m16n8k32.row.col.f32.e4m3.e5m2.f32",
    "m8n8k4.row.col.f32.f16.f16.f32",
    "m8n8k4.col.row.f16.f16.f16.f16",
]


def place(role, kind, rows, lane, i):
    group, own = divmod(lane, 4)
    if role == "c":
        return group + 8 * (i // 2), 2 * own + i % 2
    run = max(32 // BITS[kind], 1)
    register, within = divmod(i, run)
    if role == "b":
        return (4 * register + own) * run + within, group
    step, lower = divmod(register, rows // 8)
    return group + 8 * lower, (4 * step + own) * run + within


def place_in_quad_pair(role, kind, layout, lane, i):
    upper, own = 4 * (lane >= 16), lane % 4
    if role == "a":
        return (upper + own, i) if layout == "row" else (upper + i, own)
    if role == "b":
        return (own, upper + i) if layout == "row" else (i, upper + own)
    if kind == "f16":
        return upper + own, i
    return upper + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)


def kernel(name, opcode, counts, wide=False):
    """Counts has the registers of the result and of each source."""
    kind, letter = ("double", "d") if wide else ("unsigned", "r")
    lists, operands = [], []
    for buffer, count in zip("dabc", counts, strict=False):
        lists.append("{" + ",".join(f"%{len(operands) + i}" for i in range(count)) + "}")
        mode = "=" * (buffer == "d") + letter
        operands += [
            f'"{mode}"((({kind} *){buffer})[threadIdx.x * {count} + {i}])' for i in range(count)
        ]
    return f"""__global__ void {name}(unsigned *a, unsigned *b, unsigned *c, unsigned *d) {{
  asm("{opcode} {",".join(lists)};"
      : {",".join(operands[: counts[0]])} : {",".join(operands[counts[0] :])});
}}
"""


def multiply(opcode):
    words = opcode.split(".")
    m, n, k = map(int, re.findall(r"\d+", words[0]))
    d_kind, a_kind, b_kind, c_kind = (word for word in words if word in BITS)
    products = 4 if (k, a_kind) == (4, "f16") else 1
    a = [matrix(a_kind, m, k) for _ in range(products)]
    b = [matrix(b_kind, k, n) for _ in range(products)]
    c = [matrix(c_kind, m, n) for _ in range(products)]
    if "satfinite" in words:
        c = [[[value * (2**29 - 1) for value in row] for row in c[0]]]
    d = [product(*each, "xor" in words) for each in zip(a, b, c, strict=True)]

    def spread(role, kind, matrices):
        def at(lane, i):
            row, column = place(role, kind, m, lane, i)
            if products > 1:
                row, column = place_in_quad_pair(role, kind, words[1 + (role == "b")], lane, i)
            return min(max(matrices[lane // 4 % products][row][column], -(2**31)), 2**31 - 1)

        count = len(flat(flat(matrices))) // 32
        return pack(kind, [at(lane, i) for lane in range(32) for i in range(count)])

    sources = {
        "a": spread("a", a_kind, a),
        "b": spread("b", b_kind, b),
        "c": spread("c", c_kind, c),
    }
    inputs = {name: Buffer("u4", values) for name, values in sources.items()}
    result, wide = spread("c", d_kind, d), a_kind == "f64"
    counts = [len(each) // (32 << wide) for each in [result, *sources.values()]]
    name = "mma_" + "_".join(words)
    source = kernel(name, "mma.sync.aligned." + opcode, counts, wide)
    return Case(name, inputs, {"d": result}, source=source)


def registers_of(tiles, transposes):
    halves = [flat(transposed(tile) if transposes else tile) for tile in tiles]
    return pack("u16", flat(each[2 * lane : 2 * lane + 2] for lane in range(32) for each in halves))


def transfer(verb, count, transposes):
    """The lanes give the rows' addresses in reverse, and the lanes beyond give none."""
    name = f"{verb}matrix_x{count}" + "_trans" * transposes
    opcode = f"{verb}matrix.sync.aligned.m8n8.x{count}{'.trans' * transposes}.shared.b16"
    listed = "{" + ",".join(f"%{i}" for i in range(count)) + "}"
    mode = "=r" if verb == "ld" else "r"
    buffer = "d" if verb == "ld" else "a"
    registers = ",".join(f'"{mode}"({buffer}[lane * {count} + {i}])' for i in range(count))
    if verb == "ld":
        body = f"""for (int i = lane; i < {32 * count}; i += 32) tile[i] = a[i];
  __syncwarp();
  asm volatile("{opcode} {listed}, [%{count}];" : {registers} : "r"(row) : "memory");"""
    else:
        body = f"""asm volatile("{opcode} [%{count}], {listed};"
               :: {registers}, "r"(row) : "memory");
  __syncwarp();
  for (int i = lane; i < {32 * count}; i += 32) d[i] = tile[i];"""
    source = f"""__global__ void {name}(unsigned *a, unsigned *d) {{
  __shared__ __align__(16) unsigned tile[{32 * count}];
  unsigned lane = threadIdx.x;
  unsigned row = __cvta_generic_to_shared(tile);
  row += (lane < {8 * count} ? {8 * count} - 1 - lane : 0) * 16;
  {body}
}}
"""
    tiles = [integers(0, 65535, 8, 8) for _ in range(count)]
    both = [pack("u16", flat(flat(tiles)[::-1])), registers_of(tiles, transposes)]
    given, result = both if verb == "ld" else both[::-1]
    return Case(name, {"a": Buffer("u4", given)}, {"d": result}, source=source)


def transpose():
    source = """__global__ void movmatrix(unsigned *a, unsigned *d) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(d[threadIdx.x]) : "r"(a[threadIdx.x]));
}
"""
    tile = [integers(0, 65535, 8, 8)]
    given, result = registers_of(tile, False), registers_of(tile, True)
    return Case("movmatrix", {"a": Buffer("u4", given)}, {"d": result}, source=source)


def cases():
    forms = [("ld", 1, False), ("ld", 2, False), ("ld", 4, False), ("ld", 4, True)]
    forms += [("st", 2, True), ("st", 4, False)]
    return "", [*map(multiply, OPCODES), *(transfer(*form) for form in forms), transpose()]
