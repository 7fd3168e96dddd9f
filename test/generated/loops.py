"""Loops through memory, run on buffers that do and do not overlap.

Each thread owns a slice of one pool, so overlap is never a race. Indices are
written so that Python can evaluate them too. That gives the elements that a run
touches, and so lets pointers be placed to share exactly one, or just none.
"""

from dataclasses import dataclass

from kernel import SIZES, Dice, Kernel, Run, braced, buffer

CASTS = {
    "u8": lambda x: x % 256,
    "i8": lambda x: (x + 128) % 256 - 128,
    "u32": lambda x: x % 2**32,
    "i32": lambda x: (x + 2**31) % 2**32 - 2**31,
}
# The head of a loop, its first line, and the values that k takes.
HEADS = [
    *[("for (I k = 0; k < n; ++k)", "", "range(n)")] * 6,
    ("for (I k = 0; k != n; ++k)", "", "range(n)"),
    ("for (I k = 1; k < n; ++k)", "", "range(1, n)"),
    ("for (I k = 1; k <= n; ++k)", "", "range(1, n + 1)"),
    ("for (I k = i; k < n; ++k)", "", "range(i, n)"),
    ("for (I k = 0; k < n; k += 2)", "", "range(0, n, 2)"),
    ("for (I k = 0; k < n; k += step)", "", "range(0, n, step)"),
    ("for (I k = n; k-- > 0;)", "", "range(n - 1, -1, -1)"),
    ("for (I k = 0; k < 48; ++k)", "", "range(48)"),
    ("for (u32 w = wrap; w != wrap + u32(n); ++w)", "I k = w - wrap;", "range(n)"),
]
# P stands for the pointer's name: oP is its offset, sP its stride and rP its row.
PLAIN = ["k", "k", "k", "i * n + k", "k * m + i", "2 * k + 1", "n + 48 - k"]
STRIDED = ["oP + k * sP", "oP + i * rP + k", "oP + k * sP + i * rP"]
WRAPPING = ["u8(wrap + u32(k))", "i8(wrap + u32(k))", "i32(wrap + u32(k))", "(wrap + u32(k)) & 31"]
FIXED = ["i", "i", "0", "oP", "oP + i * rP"]
PLACEMENTS = ["apart", "same", "partial", "shifted", "first", "last", "before", "after"]
TRIPS = [0, 1, 2, 3, 5, 8, 15, 16, 17, 31, 33, 64, 100, 129, 257, 300]


@dataclass
class Access:
    pointer: str
    index: str
    in_loop: bool


class LoopKernel:
    """c and d are written, and a and b are only read."""

    def __init__(self, name: str, dice: Dice):
        self.dice = dice
        self.kernel = Kernel(name)
        self.element = dice.pick("u32", "u32", "u32", "u64", "u8", "float", "float", "double")
        self.index = dice.pick("i32", "i32", "u32", "u32", "i64", "u64")
        self.is_float = self.element in ("float", "double")
        # Whether the compiler may fuse a * b + c, and so change its rounding.
        self.may_fuse = self.is_float and dice.chance(0.6)
        self.b_is_bytes = not self.is_float and dice.chance(0.15)
        self.head, self.first_line, self.counter = dice.choice(HEADS)
        self.is_nest = dice.chance(0.4)
        self.stops = False
        self.accesses: list[Access] = []
        self.before: list[str] = []
        self.after: list[str] = []

    def at(self, pointer: str, index: str, in_loop: bool = True) -> str:
        index = index.replace("P", pointer)
        self.accesses.append(Access(pointer, index, in_loop))
        return f"{pointer}[{index}]"

    def moving(self) -> str:
        return self.dice.choice(self.dice.pick(PLAIN, PLAIN, PLAIN, STRIDED, STRIDED, WRAPPING))

    def read(self, pointer: str) -> str:
        return self.at(pointer, self.dice.choice(FIXED) if self.dice.chance(0.1) else self.moving())

    def add_product(self, target: str, x: str, y: str, sign: str = "+") -> str:
        if self.is_float and not self.may_fuse:
            return f"{target} = fma({sign.strip('+')}{x}, {y}, {target});"
        return f"{target} {sign}= {x} * {y};"

    def accumulate(self) -> list[str]:
        pointer = self.dice.pick("c", "c", "d")
        index = self.dice.choice(FIXED) + self.dice.pick("", "", " + 1", " + 2")
        target = self.at(pointer, index)
        for lines in (self.before, self.after):
            if self.dice.chance(0.25):
                start = self.dice.pick("*= beta", "= 0") if lines is self.before else "*= beta"
                lines.append(f"{self.at(pointer, index, False)} {start};")
        return [self.add_product(target, self.read("a"), self.read("b"))]

    def recur(self) -> list[str]:
        pointer = self.dice.pick("c", "d")
        index = self.moving()
        earlier = self.at(pointer, f"({index}) + {self.dice.pick(4, 3, 3, 2, 0, 5)}")
        return [self.add_product(self.at(pointer, f"({index}) + 4"), earlier, self.read("a"), "-")]

    def stream(self) -> list[str]:
        target = self.at(self.dice.pick("c", "d"), self.moving())
        if self.dice.chance(0.5):
            return [self.add_product(target, "beta", self.read("a"))]
        return [f"{target} = {self.read('a')} + {self.read('b')};"]

    def observe(self) -> list[str]:
        return [self.add_product("seen", "beta", self.read(self.dice.choice("abcd")))]

    def data_test(self, rarity: int) -> str:
        value = self.read(self.dice.pick("a", "b"))
        if self.is_float:
            return f"{value} < {1 / 128 + 3 / 128 / rarity}f"
        return f"{value} % {rarity} == 0"

    def conditional(self) -> list[str]:
        test = self.data_test(2) if self.dice.chance(0.6) else self.dice.pick("k & 1", "k > stop")
        return braced(f"if ({test})", self.dice.pick(self.accumulate, self.stream)())

    def obstacle(self) -> list[str]:
        """Something that accesses must not be moved across."""
        written = [x for x in self.accesses if x.pointer in "cd" and x.in_loop]
        place = self.dice.choice(written) if written else Access("c", "i", True)
        target = self.at(place.pointer, place.index)
        kind = self.dice.pick("volatile", "atomic", "barrier", "barrier", "exit", "exit", "call")
        if kind == "barrier":
            barrier = self.dice.pick("__syncthreads();", "__syncwarp(3u << (threadIdx.x & 30));")
            theirs = f"({place.pointer} + neighbour)[{place.index}]"
            return [barrier, self.add_product("seen", "beta", theirs), barrier]
        if kind == "exit":
            leave = self.dice.pick("break", "break", "continue", "return")
            return [f"if ({self.data_test(self.dice.pick(8, 64))}) {leave};"]
        if kind == "call":
            helper = f"{self.kernel.name}_bump"
            self.kernel.declarations.append(
                f"__device__ __noinline__ void {helper}({self.element} *p, {self.element} x) "
                "{ *p += x; }"
            )
            return [f"{helper}(&{target}, {self.small()});"]
        if kind == "atomic" and self.element != "u8":
            return [
                f"atomicAdd(&{target}, {self.small()});",
                self.dice.pick("", "__threadfence();"),
            ]
        return [f"*(volatile T *)&{target} = *(volatile T *)&{target} + {self.small()};"]

    def small(self) -> str:
        return "T(0.000244140625)" if self.is_float else "T(3)"

    def write_source(self) -> None:
        dice = self.dice
        shapes = [*[self.accumulate] * 4, *[self.recur, self.stream] * 2, self.conditional]
        groups = [dice.choice(shapes)() for _ in range(dice.pick(1, 1, 1, 2, 2, 3, 4))]
        for extra, probability in ((self.observe, 0.15), (self.obstacle, 0.3)):
            if dice.chance(probability):
                groups.insert(dice.randint(0, len(groups)), extra())
        self.stops = dice.chance(0.1)
        first = [self.first_line, "if (k == stop) break;" if self.stops else ""]
        inner = braced(self.head, [line for group in [first, *groups] for line in group if line])
        nest = [*self.before, *inner, *self.after]
        element, index = self.element, self.index
        self.kernel.parameters = [
            *(f"{element} *{name}" for name in ("pool", "out", "c", "d")),
            f"const {element} *a",
            f"const {'u8' if self.b_is_bytes else element} *b",
            f"{element} beta",
            "i32 slice",
            "u32 wrap",
            *(f"{index} {name}" for name in ("n", "m", "step", "stop")),
            *(f"{index} {kind}{pointer}" for pointer in "abcd" for kind in "osr"),
        ]
        self.kernel.body = [
            f"typedef {element} T;",
            f"typedef {index} I;",
            "i32 t = blockIdx.x * blockDim.x + threadIdx.x, neighbour = t % 2 ? -slice : slice;",
            "a += t * slice, c += t * slice, d += t * slice;",
            f"b += t * slice * {self.per_element('b')};",
            "T seen = 1;",
            "out[t] = 1;",
            *(braced("for (I i = 0; i < m; ++i)", nest) if self.is_nest else ["I i = 0;", *nest]),
            "out[t] += seen;",
        ]

    def per_element(self, pointer: str) -> int:
        return SIZES[self.element] if pointer == "b" and self.b_is_bytes else 1

    def trace(self, pointer: str, values: dict[str, int], only: str = "") -> list[int]:
        """The elements that it may touch, counted from the pointer."""
        touched = []
        for access in self.accesses:
            if access.pointer != pointer or only not in access.index:
                continue
            index = eval(f"lambda i, k: {access.index}", CASTS | values)
            for i in range(values["m"] if self.is_nest else 1):
                for k in eval(self.counter, values | {"i": i}) if access.in_loop else [0]:
                    if access.in_loop and self.stops and k == values["stop"]:
                        break
                    touched.append(index(i, k) // self.per_element(pointer))
        return touched

    def choose_values(self, n: int) -> dict[str, int]:
        dice = self.dice
        values = {
            "n": n,
            "m": dice.randint(1, max(1, min(5, 400 // max(n, 48)))),
            "step": dice.pick(1, 2, 3),
            "stop": dice.pick(0, n // 2, max(n - 1, 0), n + 99),
            "wrap": 2**32 - dice.pick(1, 2, n // 2 + 1, n + 1, 130),
        }
        for pointer in "abcd":
            values[f"s{pointer}"] = dice.pick(1, 1, 2, 3, 0, -1, -1, -2)
            values[f"r{pointer}"] = dice.pick(1, 2, 0, -1, n, -n)
            values[f"o{pointer}"] = 0
            # An unsigned index may wrap on its way, but must come out small.
            if self.index[0] == "u" or dice.chance(0.5):
                lowest = min(self.trace(pointer, values, f"o{pointer}"), default=0)
                values[f"o{pointer}"] = max(0, 4 - lowest) * self.per_element(pointer)
        return values

    def place(self, touched: dict[str, list[int]], placement: str) -> dict[str, int]:
        """Where each pointer starts. One that is read is set against one that is written."""
        dice = self.dice
        low = {p: min(touched[p], default=0) for p in touched}
        high = {p: max(touched[p], default=0) for p in touched}
        used = [p for p in "cdab" if touched[p]] or ["c"]
        anchor = dice.choice([p for p in used if p in "cd"] or used)
        others = [p for p in used if p != anchor]
        near = dice.sample(others, dice.pick(1, 1, len(others))) if others else []
        starts = {anchor: 0}
        for p in near if placement != "apart" else []:
            starts[p] = {
                "same": 0,
                "partial": dice.choice(touched[anchor]) - dice.choice(touched[p]),
                "shifted": dice.pick(-4, -2, -1, 1, 2, 3),
                "first": high[anchor] - low[p],
                "before": high[anchor] - low[p] + 1,
                "last": low[anchor] - high[p],
                "after": low[anchor] - high[p] - 1,
            }[placement]
        for p in "abcd":
            if p not in starts:
                starts[p] = max(starts[q] + high[q] for q in starts) + 8 - low[p]
        return starts

    def make_run(self, placement: str, n: int) -> Run | None:
        values = self.choose_values(n)
        touched = {p: self.trace(p, values) for p in "abcd"}
        starts = self.place(touched, placement)
        cells = {p: [starts[p] + x for x in touched[p]] for p in touched}
        # Results that are fed back again and again would magnify their rounding.
        written = {*cells["c"], *cells["d"]}
        if self.may_fuse and sum(x in written for x in cells["a"] + cells["b"]) > 8:
            return None
        everything = [*starts.values(), *(x for p in cells for x in cells[p])]
        lowest, size = min(everything), max(everything) - min(everything) + 1
        grid, block = self.dice.pick((1, 2), (1, 4), (2, 2))
        count = grid * block * size
        args: dict[str, object] = {
            "pool": buffer(count, self.element) + ":random(0.0078125,0.03125)" * self.is_float,
            "out": f"[{grid * block}]:zeros",
            "beta": 0.5 if self.is_float else 3,
            "slice": size,
        }
        args |= {p: f"&pool[{starts[p] - lowest}]" for p in "abcd"}
        # A loop that does not run must not touch memory either.
        if not any(touched.values()):
            args |= dict.fromkeys("abcd", "null") | {"slice": 0}
        for name, value in values.items():
            args[name] = value % 2 ** int(self.index[1:]) if self.index[0] == "u" else value
        return Run(str(grid), str(block), args, exact=not self.may_fuse)


def loops(name: str, dice: Dice) -> Kernel:
    made = LoopKernel(name, dice)
    made.write_source()
    # Long loops for the most part, since short ones are not worth a guard.
    plans = [(placement, TRIPS[-7:]) for placement in PLACEMENTS]
    plans += [("apart", [0]), *((dice.choice(PLACEMENTS), TRIPS[1:9]) for _ in range(2))]
    for placement, trips in plans:
        if run := made.make_run(placement, dice.choice(trips)):
            made.kernel.runs.append(run)
    return made.kernel
