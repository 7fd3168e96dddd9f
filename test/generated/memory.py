"""Kernels that move data: structs, by-value parameters, vectors and stored pointers."""

from kernel import INTEGERS, SIZES, Dice, Kernel, Run, braced, buffer

THREADS = 8
INDEX = "u32 t = blockIdx.x * blockDim.x + threadIdx.x;"


def run_of(args: dict[str, object]) -> Run:
    return Run("2", str(THREADS // 2), args)


def structs(name: str, dice: Dice) -> Kernel:
    element = dice.pick("u8", "u8", "u16", "u32", "u64", "float")
    length = dice.pick(1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 31, 32, 33, 64, 65, 100, 129)
    size = length * SIZES[element]
    alignment = max(SIZES[element], dice.pick(1, 1, 2, 4, 8, 16, 32))
    struct, tail = f"{name}_s", dice.pick("", "", "", " u8 tail;")
    # Bytes within v, so that no padding is ever read as a value.
    count = dice.randint(1, length)
    to, start = (dice.randint(0, length - count) for _ in range(2))
    part = f"{count} * sizeof(*to->v)"
    ways = [
        ["to[t] = from[t];"],
        ["if (pick[t] & 1) to[t] = from[t]; else to[t] = S{};"],
        ["to[t] = pick[t] & 2 ? from[t] : spare[t];"],
        ["spare[t] = S{};", f"spare[t].v[pick[t] % {length}] = 7;"],
        ["S own = from[t];", f"own.v[pick[t] % {length}] = 5;", "to[t] = own;"],
        ["S own = {};", f"own.v[pick[t] % {length}] = from[t].v[0];", "spare[t] = own;"],
        ["S own = to[t];", "to[t] = spare[t];", "spare[t] = own;"],
        ["S own = from[t];", "to[t] = S{};", "spare[t] = own;"],
        [f"to[t] = {name}_pass(from[t], pick[t]);"],
        [
            f"__shared__ S tile[{THREADS // 2}];",
            "tile[threadIdx.x] = from[t];",
            "__syncthreads();",
            "spare[t] = tile[threadIdx.x ^ 1];",
        ],
        [f"memcpy(spare[t].v + {to}, from[t].v + {start}, {part});"],
        [f"memset(spare[t].v + {to}, {dice.pick('0', '0x3c', 'pick[t] & 63')}, {part});"],
        [f"memcpy(spare[t].v, from[t].v, pick[t] % {length + 1} * sizeof(*to->v));"],
    ]
    if element != "float":
        ways += [[f"memcpy((u8 *)spare[t].v + {size // 3}, from[t].v, {size - size // 3});"]]
    kernel = Kernel(name)
    kernel.declarations = [
        f"struct alignas({alignment}) {struct} {{ {element} v[{length}];{tail} }};",
        f"__device__ __noinline__ {struct} {name}_pass({struct} s, u32 i) "
        f"{{ s.v[i % {length}] += 1; return s; }}",
    ]
    kernel.parameters = [
        f"const {struct} *from",
        *(f"{struct} *{pointer}" for pointer in ("to", "spare")),
        "u32 *pick",
    ]
    kernel.body = [f"typedef {struct} S;", INDEX]
    for way in dice.sample(ways, dice.randint(1, 3)):
        kernel.body += braced("", way)
    kernel.body.append("pick[t] += 1;")
    for target in (f"[{THREADS}]", "&from"):
        args = {name: f"[{THREADS}]" for name in ("from", "spare", "pick")}
        kernel.runs.append(run_of(args | {"to": target}))
    return kernel


def parameters(name: str, dice: Dice) -> Kernel:
    element, length, struct = dice.choice(INTEGERS), dice.pick(2, 3, 8, 13, 32), f"{name}_s"
    place = f"s.table[pick[t] % {length}]"
    ways = [
        f"sum += {place};",
        f"for (u32 j = 0; j < pick[t] % {length}; ++j) sum = sum * 3 + s.table[j];",
        "sum += s.rows[pick[t] & 1][t];",
        "s.rows[pick[t] >> 1 & 1][t] += sum;",
        f"sum += {name}_read(s, t);",
        f"sum += *(pick[t] & 4 ? &{place} : &other);",
        f"{{ {struct} copy = s; copy.table[t % {length}] = 9; sum += copy.table[1]; }}",
        # Each thread has its own copy, which these must not share or lose.
        dice.pick(f"{place} += t;", f"{name}_write(&{place});", "s.tag = t;"),
    ]
    kernel = Kernel(name)
    inlining = dice.pick("__noinline__", "inline")
    kernel.declarations = [
        f"struct {struct} {{ u8 tag; {element} table[{length}]; u32 *rows[2]; }};",
        f"__device__ {inlining} u64 {name}_read(const {struct} &s, u32 i) "
        f"{{ return s.table[i % {length}]; }}",
        f"__device__ {inlining} void {name}_write({element} *p) {{ *p ^= 85; }}",
    ]
    kernel.parameters = ["u8 first", f"{struct} s", "const u32 *pick", "u64 *out"]
    kernel.body = [
        INDEX,
        f"{element} other = t;",
        "u64 sum = first;",
        *dice.sample(ways, dice.randint(2, 5)),
        f"out[t] = sum * 3 + {place} + s.tag;",
    ]
    args: dict[str, object] = {f"s.table[{i}]": dice.randint(0, 100) for i in range(length)}
    args |= {"first": 200, "s.tag": 3, "pick": f"[{THREADS}]", "out": f"[{THREADS}]:zeros"}
    for second in (f"[{THREADS}]", "&s.rows[0][0]"):
        kernel.runs.append(run_of(args | {"s.rows[0]": f"[{THREADS}]", "s.rows[1]": second}))
    return kernel


def vectors(name: str, dice: Dice) -> Kernel:
    stem, scalar = dice.pick(
        ("uchar", "u8"),
        ("ushort", "u16"),
        ("uint", "u32"),
        ("float", "float"),
        ("ulonglong", "u64"),
        ("double", "double"),
    )
    width = dice.pick(2, 3) if SIZES[scalar] == 8 else dice.pick(2, 3, 4, 4)
    vector, lanes = f"{stem}{width}", "xyzw"[:width]
    shuffled = ", ".join(f"v.{dice.choice(lanes)} + w.{lane}" for lane in lanes)
    ways = [
        ["to[t] = from[t];"],
        ["V v = from[t], w = to[t];", f"to[t] = make_{vector}({shuffled});"],
        ["V v = from[t];", f"v.{dice.choice(lanes)} += 1;", "to[t] = v;"],
        [f"to[t].{a} = from[t].{dice.choice(lanes)};" for a in lanes],
        ["((V *)flat)[t] = from[t];"],
        [f"flat[t * {width} + {i}] += from[t].{lane};" for i, lane in enumerate(lanes)],
        ["V v = from[t];", f"flat[t * {width}] = (({scalar} *)&v)[t % {width}];"],
        [
            f"__shared__ V tile[{THREADS // 2}];",
            "tile[threadIdx.x] = from[t];",
            "__syncthreads();",
            "to[t] = tile[threadIdx.x ^ 3];",
        ],
    ]
    kernel = Kernel(name)
    kernel.parameters = [f"const {vector} *from", f"{vector} *to", f"{scalar} *flat"]
    kernel.body = [f"typedef {vector} V;", INDEX]
    for way in dice.sample(ways, dice.randint(1, 3)):
        kernel.body += braced("", way)
    kernel.body.append(f"flat[t * {width} + 1] += 1;")
    own = buffer(THREADS * width, scalar)
    for to, flat in ((f"[{THREADS}]", own), ("&from", own), (f"[{THREADS}]", "&from")):
        kernel.runs.append(run_of({"from": buffer(THREADS, scalar), "to": to, "flat": flat}))
    return kernel


def pointers(name: str, dice: Dice) -> Kernel:
    """Pointers that come out of memory, to any of the three spaces."""
    spaces = ["a + t", "b + t", *dice.pick([], ["&own"], ["&tile[x]"], ["&own", "&tile[x]"])]
    home = dice.pick("local", "shared", "global", "variable")
    count = len(spaces)
    table = {
        "local": [f"u32 *table[{count}];"],
        "shared": [f"__shared__ u32 *all[{THREADS}][{count}];", "u32 **table = all[x];"],
        "global": [f"u32 **table = (u32 **)scratch + t * {count};"],
        "variable": [f"u32 **table = {name}_table[t];"],
    }[home]
    chosen = f"table[(pick[t] >> S) % {count}]"
    uses = [
        "*P += 3;",
        "sum = sum * 5 + *P;",
        "*P = sum;",
        f"{name}_bump(&P);",
        "*(u32 *)((u64)P ^ zero) += 11;",
        "for (u32 k = 0; k < 40 + zero; ++k) *P += b[t] + own + tile[x];",
    ]
    kernel = Kernel(name)
    kernel.declarations = [
        f"__device__ __noinline__ void {name}_bump(u32 **p) {{ **p = **p * 7 + 1; }}",
        *[f"__device__ u32 *{name}_table[{THREADS}][{count}];"] * (home == "variable"),
    ]
    kernel.parameters = ["u32 *a", "u32 *b", "const u32 *pick", "u64 *scratch", "u32 zero"]
    kernel.body = [
        INDEX,
        f"__shared__ u32 tile[{THREADS}];",
        "u32 x = threadIdx.x, own = t, sum = 1;",
        "tile[x] = 2 * t;",
        *table,
        *(f"table[{i}] = {space};" for i, space in enumerate(dice.sample(spaces, count))),
        "__syncthreads();",
        *(
            use.replace("P", chosen.replace("S", str(shift)))
            for shift, use in enumerate(dice.sample(uses, dice.randint(2, 4)))
        ),
        "a[t] += sum + own * 3 + tile[x] * 5;",
        # Addresses differ from one device to the next.
        f"for (u32 j = 0; j < {count}; ++j) table[j] = nullptr;",
    ]
    args = {"a": f"[{THREADS}]", "pick": f"[{THREADS}]", "zero": 0}
    args["scratch"] = f"[{THREADS * count}]:zeros"
    kernel.runs = [run_of(args | {"b": b}) for b in (f"[{THREADS}]", "&a")]
    return kernel
