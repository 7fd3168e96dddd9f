"""Random statements over a few variables, in blocks of whole warps.

Integers wrap in unsigned types. Floats stay between 0 and 1, under functions that
do not magnify an error, and never decide a branch or an integer.
"""

from kernel import INTEGERS, SIZES, Dice, Kernel, Run, braced, buffer

BLOCKS = [(32, "32"), (64, "64"), (96, "96"), (64, "16,4"), (64, "8,4,2")]
GRIDS = [(1, "1"), (2, "2"), (2, "1,2"), (2, "1,1,2")]
# X, Y and Z are operands; U and S the unsigned and signed type; M the width less one.
ARITHMETIC = [
    *(f"(U(X) {operator} U(Y))" for operator in "++--**&|^^"),
    "(U(X) << (Y & M))",
    "(U(X) >> (Y & M))",
    "(S(X) >> (Y & M))",
    "(U(X) / (U(Y) | 1))",
    "(U(X) % (U(Y) | 1))",
    "(S(X) / (S(u8(Y)) + 1))",
    "(S(X) % (-2 - S(u8(Y))))",
    "(S(X) / 7)",
    "(i16(X) * i8(Y) - u16(Z))",
    "min(S(X), S(Y))",
    "max(U(X), U(Y))",
    "(S(X) < S(Y) ? U(Z) : ~U(Z))",
]
BINARY = """umulhi mulhi umul24 mul24 uhadd rhadd vadd4 vsub2 vaddus4 vsubss2
vavgu4 vabsdiffu4 vabsdiffs2 vmaxs4 vminu2 vcmpgtu4 vcmples2 vsetne4 vsadu4"""
INTRINSICS = [
    *(f"{name}(u32(X))" for name in ["__popc", "__clz", "__ffs", "__brev", "__vabs4", "__vneg2"]),
    *(f"{name}(u64(X))" for name in ["__popcll", "__clzll", "__brevll"]),
    *(f"__{name}(u32(X), u32(Y))" for name in BINARY.split()),
    "__umul64hi(u64(X), u64(Y))",
    "__byte_perm(u32(X), u32(Y), u32(Z) & 0x7777)",
    "__funnelshift_l(u32(X), u32(Y), u32(Z))",
    "__usad(u32(X), u32(Y), u32(Z))",
    "__dp4a(u32(X), u32(Y), u32(Z))",
    "i32(float(i16(X)) * 0.375f)",
    "__float2int_rn(float(i16(X)) / 8)",
]
REALS = [
    "(0.5f * X + 0.25f * Y)",
    "(0.5f * X * Y + 0.25f)",
    "((X + 1) / (Y + 3))",
    "fma(X * 0.5f, +0.5f * X, +0.125f * X)",
    "sqrt(0.5f * X + 0.25f)",
    "exp(-X)",
    "log(1 + X)",
    "sin(X)",
    "cosf(X)",
    "tanhf(X)",
    "rsqrtf(X + 1)",
    "fminf(X, Y)",
    "(1 - X)",
]
# Each has a total of its own, so that the order of threads does not matter.
ATOMICS = [
    "atomicAdd(P, u32(X));",
    "atomicSub(P, u32(X));",
    "atomicMax(P, u32(X));",
    "atomicMin((i32 *)P, i32(X));",
    "atomicOr(P, u32(X) & 1u << t % 32);",
    "atomicXor(P, u32(X));",
    "atomicInc(P, 37u);",
    "atomicAdd((u64 *)P, u64(X));",
    "atomicMax((i64 *)P, i64(X));",
    "atomicAdd((float *)P, float(u8(X)));",
    "for (u32 add = X, old = 0, was; (was = atomicCAS(P, old, old + add)) != old;) old = was;",
    "for (u16 add = X, old = 0, was; (was = atomicCAS((u16 *)P + 1, old, u16(old ^ add))) != old;)"
    " old = was;",
]
COLLECTIVES = [
    "__shfl_sync(~0u, u32(X), Y & 31)",
    "__shfl_sync(~0u, u64(X), Y & 7, 8)",
    "__shfl_up_sync(~0u, i32(X), 3)",
    "__shfl_down_sync(~0u, u64(X), 5, 16)",
    "__shfl_xor_sync(~0u, u32(X), 9)",
    "__ballot_sync(~0u, X & 1)",
    "__any_sync(~0u, (X & 31) == 1)",
    "__all_sync(~0u, (X & 31) != 1)",
    "__match_any_sync(~0u, u32(X) & 3)",
    "__reduce_add_sync(~0u, u32(X))",
    "__reduce_min_sync(~0u, i32(X))",
    "__syncthreads_count(X & 1)",
    "__syncthreads_or((X & 63) == 1)",
]


class Program:
    def __init__(self, dice: Dice):
        self.dice = dice
        self.types = [dice.choice(INTEGERS) for _ in range(5)]
        self.threads, self.block = dice.choice(BLOCKS)
        self.totals = 0

    def fill(self, template: str, operand) -> str:
        bits = self.dice.pick(32, 32, 64)
        words = {"U": f"u{bits}", "S": f"i{bits}", "M": str(bits - 1)}
        words |= {letter: operand() for letter in "XYZ" if letter in template}
        # Capitals inside a name, as in atomicXor, follow a small letter.
        return "".join(
            letter if before.isalpha() else words.get(letter, letter)
            for before, letter in zip(" " + template, template, strict=False)
        )

    def variable(self) -> str:
        return f"v{self.dice.randrange(len(self.types))}"

    def integer(self, depth: int = 2) -> str:
        dice = self.dice
        if depth == 0:
            constant = f"{dice.pick(1, 3, 255, 2**31, 2**32 - 1, dice.getrandbits(32))}u"
            return dice.pick(*(self.variable() for _ in range(6)), "t", constant)
        template = dice.choice(dice.pick(ARITHMETIC, ARITHMETIC, INTRINSICS))
        return self.fill(template, lambda: self.integer(dice.randrange(depth)))

    def real(self, depth: int = 2) -> str:
        if depth == 0:
            return self.dice.pick("f", "f", "g", f"(u8({self.variable()}) / 256.0f)")
        return self.fill(self.dice.choice(REALS), lambda: self.real(self.dice.randrange(depth)))

    def mix(self, value: str) -> str:
        """Keeps the old value too, so that no statement is dead."""
        name = self.variable()
        return f"{name} = u64({name}) * 3 + u64({value});"

    def statements(self, count: int, depth: int, uniform: bool) -> list[str]:
        kinds = [self.assign, self.assign, self.assign_real, self.local_array, self.atomic]
        kinds += [self.branch, self.switch, self.loop] if depth else []
        kinds += [self.exchange, self.collective, self.collective, self.partial_warp] * uniform
        return [line for _ in range(count) for line in self.dice.choice(kinds)(depth - 1, uniform)]

    def assign(self, *_) -> list[str]:
        return [self.mix(self.integer(3))]

    def assign_real(self, *_) -> list[str]:
        name = self.dice.pick("f", "g")
        return [f"{name} = 0.5f * {name} + 0.5f * {self.real()};"]

    def branch(self, depth: int, uniform: bool) -> list[str]:
        uniform = uniform and self.dice.chance(0.3)
        test = "block % 2 == n % 2" if uniform else f"{self.integer(1)} & 2"
        return [
            *braced(f"if ({test})", self.statements(2, depth, uniform)),
            *braced("else", self.statements(1, depth, uniform)),
        ]

    def switch(self, *_) -> list[str]:
        cases = [
            f"{label}: {self.mix(self.integer(1))}{self.dice.pick(' break;', '')}"
            for label in ("case 0", "case 1", "case 2", "case 5", "default")
        ]
        return braced(f"switch ({self.variable()} & 7)", cases)

    def loop(self, depth: int, uniform: bool) -> list[str]:
        uniform = uniform and self.dice.chance(0.5)
        trips = self.dice.pick("n", "3") if uniform else f"{self.variable()} & 7"
        body = self.statements(2, depth, uniform)
        if not uniform and self.dice.chance(0.5):
            body.append(f"if ({self.variable()} % 5 == 1) break;")
        return braced(f"for (i32 left = {trips}; left > 0; --left)", body)

    def local_array(self, *_) -> list[str]:
        size = self.dice.pick(2, 3, 8, 17, 40)
        return braced(
            "",
            [
                f"{self.dice.choice(INTEGERS)} own[{size}] = {{{self.dice.pick('', '1, 2')}}};",
                f"for (u32 j = 0; j < {self.dice.randint(1, size)}; ++j) own[j] += j * t;",
                f"own[u32({self.variable()}) % {size}] = {self.integer(1)};",
                self.mix(f"own[u32({self.variable()}) % {size}]"),
            ],
        )

    def atomic(self, _, uniform: bool) -> list[str]:
        update = self.fill(self.dice.choice(ATOMICS), lambda: self.integer(1))
        if uniform and self.dice.chance(0.5):
            lines = [
                "__shared__ __align__(8) u32 total[2];",
                "if (t < 2) total[t] = 0;",
                "__syncthreads();",
                update.replace("P", "total"),
                "__syncthreads();",
                self.mix("total[0] + total[1]"),
                "__syncthreads();",
            ]
            return braced("", lines)
        self.totals += 1
        return [update.replace("P", f"(totals + {2 * self.totals})")]

    def exchange(self, *_) -> list[str]:
        element = self.dice.choice(INTEGERS)
        lines = [
            self.dice.pick(
                f"__shared__ {element} tile[{self.threads}];",
                f"{element} *tile = ({element} *)dynamic;",
            ),
            f"tile[{self.dice.pick('t', f'{self.threads - 1} - t', 't ^ 5')}] = {self.integer(1)};",
            "__syncthreads();",
            self.mix(f"tile[u32({self.variable()}) % {self.threads}]"),
            "__syncthreads();",
        ]
        return braced("", lines)

    def collective(self, *_) -> list[str]:
        return [self.mix(self.fill(self.dice.choice(COLLECTIVES), self.variable))]

    def partial_warp(self, *_) -> list[str]:
        value = f"u32({self.variable()})"
        call = self.dice.pick(
            f"__shfl_sync(mask, {value}, __ffs(mask) - 1)",
            f"__ballot_sync(mask, {value} & 4) & mask",
            f"__reduce_xor_sync(mask, {value})",
        )
        lines = [
            f"bool joins = {self.variable()} & 1;",
            "u32 mask = __ballot_sync(~0u, joins);",
            f"if (joins) {self.mix(call)}",
        ]
        return braced("", lines)


def programs(name: str, dice: Dice) -> Kernel:
    program = Program(dice)
    blocks, grid = dice.choice(GRIDS)
    count, width = blocks * program.threads, len(program.types)
    kernel = Kernel(name)
    kernel.parameters = ["const u64 *in", "u64 *out", "float *reals", "u32 *totals", "i32 n"]
    kernel.body = [
        "extern __shared__ u64 dynamic[];",
        "u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
        "u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;",
        f"u32 id = block * {program.threads} + t;",
        *(
            f"{element} v{i} = in[id * {width} + {i}] * 0x9e3779b97f4a7c15ull >> {i};"
            for i, element in enumerate(program.types)
        ),
        "float f = reals[2 * id];",
        f"{dice.pick('float', 'double')} g = reals[2 * id + 1];",
        *program.statements(dice.randint(4, 7), 2, True),
        *(f"out[id * {width} + {i}] = v{i};" for i in range(width)),
        "reals[2 * id] = f, reals[2 * id + 1] = g;",
    ]
    args = {
        "in": buffer(count * width, "u64"),
        "out": dice.pick(f"[{count * width}]:zeros", "&in"),
        "reals": f"[{2 * count}]:random(0,1)",
        "totals": f"[{2 * program.totals + 2}]:zeros",
        "n": dice.randint(0, 5),
    }
    kernel.runs = [Run(grid, program.block, args, SIZES["u64"] * program.threads, exact=False)]
    return kernel
