"""Random statements: assignments, control flow, calls, warp operations, barriers and atomics.

The letters are those of expressions.py. Besides, L is an integer to assign to, I a condition,
P and Q are blocks, and H is a name that nothing else has. A statement has at most one side
effect between two semicolons, so the order of evaluation does not matter.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from datatypes import FLOATS, INTEGERS, Member, Type, scalar_type
from expressions import Expressions, Variable
from tree import DECLARATION, FIXED, STATEMENT, Node, lines, node

ASSIGNMENTS = ["L = X;", "L ^= X;", "L ^= X;", "L += u64(X);", "L -= u64(X);", "L |= X & Y;"]
ASSIGNMENTS += ["L *= u64(X) | 1;", "L >>= X & 3;", "L = I ? X : Y;"]
BRANCHES = [
    "if (I) {\nP\n}",
    "if (I) {\nP\n} else {\nQ\n}",
    "switch (u32(X) % 6) {\ncase 0:\nP\ncase 1:\nL ^= Y;\nbreak;\ncase 3:\ncase 4:\nQ\n}",
    "switch (T(X) & 7) {\ncase 0: L = K; break;\ncase 1: L = N; break;\ncase 2: L = 77; break;\n"
    "case 5: L = -3; break;\ndefault:\nP\n}",
    "if (I) goto H;\nP\nH:;",
    "[&] {\nif (I) return;\nP\n}();",
]
# J is the counter, of any integer type, which the blocks only read.
LOOPS = [
    "for (J = 0; J < u8(X) % 11; ++J) {\nP\n}",
    "for (J = 0; J < 3; ++J) {\nP\n}",
    "for (J = u8(X) % 13; J > 1; J -= 2) {\nif (I) continue;\nP\n}",
    "for (J = 0; J < 9; ++J) {\nP\nif (I) break;\nQ\n}",
    "J = u8(X);\nwhile (J > 0) {\nP\nJ >>= 2;\n}",
    "J = X;\nfor (u32 H = u8(Y) % 9; H; --H, J += u64(K)) {\nP\n}",
    # A loop with two entries.
    "J = 0;\nif (I) goto H;\ndo {\nP\nH:;\nQ\n} while (++J < 3);",
]
WARP_OPERATIONS = [
    "L = __shfl_sync(Warp, U(X), Y & 31);",
    "L = __shfl_sync(Warp, S(X), Y & 31, 8);",
    "L = __shfl_up_sync(Warp, S(X), N & 15, 16);",
    "L = __shfl_down_sync(Warp, U(X), N & 31);",
    "L = __shfl_xor_sync(Warp, U(X), N & 31);",
    "L = bitsOf(__shfl_xor_sync(Warp, F(A), N & 31));",
    "L = __ballot_sync(Warp, I);",
    "L ^= __any_sync(Warp, u8(X) == N) != 0;",
    "L ^= __all_sync(Warp, u8(X) != N) != 0;",
    "L = __match_any_sync(Warp, U(X & 7));",
    "L = __reduce_add_sync(Warp, u32(X));",
    "L = __reduce_min_sync(Warp, i32(X));",
    "{\nu32 H = __ballot_sync(Warp, I);\nif (H >> t % 32 & 1) {\n"
    "u32 r = __shfl_sync(H, u32(X), __ffs(H) - 1);\nL = r;\n}\n__syncwarp();\n}",
]
BARRIERS = ["L = __syncthreads_count(I);", "L ^= __syncthreads_or(u8(X) == N) != 0;"]
# Updates whose order does not matter. Each has its own counter.
COMMUTING = [("Add", "u32", "X"), ("Add", "u64", "X"), ("Sub", "i32", "X"), ("Xor", "u64", "X")]
COMMUTING += [("Min", "i32", "X"), ("Max", "u32", "X"), ("Min", "u64", "X"), ("Max", "i64", "X")]
COMMUTING += [("Or", "u32", "1u << (X & 31)"), ("And", "u64", "~(1ull << (X & 63))")]
COMMUTING += [("Inc", "u32", "1000"), ("Dec", "u32", "77")]
COMMUTING += [("AddByCas", "u16", "X"), ("AddByCas", "u64", "X")]
ATOMICS = ["Add", "Exch", "Min", "Max", "And", "Or", "Xor"]


@dataclass(frozen=True)
class Function:
    """Takes a reference and a pointer to `scalar`, and a `passed`; returns a `returned`."""

    name: str
    scalar: str
    passed: Type
    returned: Type


@dataclass
class Statements(Expressions):
    numbers: Iterator[int] = field(default_factory=itertools.count)
    functions: list[Function] = field(default_factory=list)
    # These stand at the top of the function.
    declarations: list[Node] = field(default_factory=list)
    # Words of `mine` that are still unused. Only a kernel has any.
    slots: list[int] = field(default_factory=list)
    in_kernel: bool = False

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def declare(self, name: str, template: str, **given) -> None:
        filled = self.fill(DECLARATION, template, 1, **given)
        self.declarations.append(node(DECLARATION, filled.template, *filled.children, name=name))

    def statement(self, template: str, **given) -> Node:
        given = {"L": self.target, "I": self.condition, "H": lambda: self.fresh("h")} | given
        return self.fill(STATEMENT, template, self.dice.choice([2, 2, 2, 3, 3, 4]), **given)

    def target(self) -> Node:
        return self.access(*self.choose(lambda v, m: v.writable and m.scalar in INTEGERS))

    def address(self, scalar: str) -> Node | None:
        """Something of that type which a reference can bind, in any memory space."""
        chosen = self.choose(lambda v, m: v.writable and m.addressable and m.scalar == scalar)
        return chosen and self.access(*chosen)

    def whole(self, type: Type, writable: bool = False) -> Variable | None:
        found = [v for v in self.variables if v.type.name == type.name and v.writable >= writable]
        return self.dice.choice(found) if found else None

    def value(self, type: Type) -> Node:
        if type.name in INTEGERS:
            return self.fill(FIXED, f"{type.name}(X)", 2)
        if (variable := self.whole(type)) and self.dice.random() < 0.7:
            return self.access(variable, Member("", type.name))
        return self.fill(FIXED, f"input<{type.name}>(in, t + N)", 0)

    def block(self, count: int, depth: int, converged: bool = False) -> Node:
        """With `converged`, all threads of the block get here together."""
        makers = [self.assignment] * 5 + [self.record] * 3
        makers += [self.float_assignment, self.copy, self.reference, self.call]
        makers += [self.atomic] * self.in_kernel
        makers += [lambda: self.branch(depth), lambda: self.loop(depth)] * min(depth, 2)
        if converged:
            makers += [self.warp_operation, self.warp_operation, self.exchange, self.block_total]
            makers += [lambda: self.uniform(depth)] * (depth > 0)
        return lines([self.dice.choice(makers)() or self.assignment() for _ in range(count)])

    def snapshot(self) -> Node | None:
        """Stores a shallow expression, since a deep one often hides its operands' values."""
        if not self.slots:
            return None
        value = self.integer(self.dice.choice([1, 2]))
        return node(STATEMENT, f"mine[{self.slots.pop()}].q = $0;", value)

    def assignment(self) -> Node:
        return self.statement(self.dice.choice(ASSIGNMENTS))

    def record(self) -> Node | None:
        if not self.slots:
            return None
        stores = [".q = X;"] * 4 + [".q += X;", ".w[1] = X;", ".h[2] = X;", ".b[3] = X;"]
        return self.statement(f"mine[{self.slots.pop()}]{self.dice.choice(stores)}")

    def float_assignment(self) -> Node | None:
        chosen = self.choose(lambda v, m: v.writable and m.scalar in FLOATS)
        template = "L = withoutNan(F(A));" if chosen and chosen[1].punned else "L = A;"
        return chosen and self.statement(template, L=self.access(*chosen))

    def copy(self) -> Node | None:
        chosen = self.choose(lambda v, m: v.writable and m.path)
        if not chosen:
            return None
        value = partial(self.value, chosen[0].type)
        template = self.dice.choice(["L = D;", "L = I ? D : E;"])
        return self.statement(template, L=chosen[0].name, D=value, E=value)

    def reference(self) -> Node:
        scalar = self.choose(lambda v, m: v.writable and m.addressable and m.scalar in INTEGERS)
        address = partial(self.address, scalar[1].scalar)
        templates = [
            "{\nT &r = I ? D : E;\nr += u64(X);\nL ^= r;\n}",
            "{\nT *p = &D, *q = &E;\nif (I) p = q;\n*q = X;\nL ^= *p;\n}",
            "{\nvolatile T *p = &D;\n*p = *p ^ X;\n}",
            "((u8 *)&D)[u32(X) % sizeof(T)] = Y;",
        ]
        return self.statement(self.dice.choice(templates), T=scalar[1].scalar, D=address, E=address)

    def call(self, function: Function | None = None) -> Node | None:
        if not self.functions:
            return None
        function = function or self.dice.choice(self.functions)
        first, second = self.address(function.scalar), self.address(function.scalar)
        result = self.whole(function.returned, writable=True)
        if not first or not (result or function.returned.name in INTEGERS):
            return None
        use = "L ^= r;" if function.returned.name in INTEGERS else f"{result.name} = r;"
        direct = f"auto r = {function.name}"
        indirect = f"auto *volatile f = {function.name};\nauto r = f"
        call = self.dice.choice([direct] * 5 + [indirect])
        template = f"{{\n{call}(in, t, zero, D, &E, G);\n{use}\n}}"
        return self.statement(template, D=first, E=second, G=self.value(function.passed))

    def nested(self, template: str, depth: int, converged: bool = False, **given) -> Node:
        def block() -> Node:
            return self.block(self.dice.randint(1, 2), depth - 1, converged)

        return self.statement(template, P=block, Q=block, **given)

    def branch(self, depth: int) -> Node:
        return self.nested(self.dice.choice(BRANCHES), depth)

    def loop(self, depth: int) -> Node:
        name, scalar = self.fresh("j"), self.dice.choice([*INTEGERS, "i32", "i32"])
        self.declare(name, f"{scalar} {name} = 0;")
        self.variables.append(Variable(name, scalar_type(self.dice, scalar), writable=False))
        return self.nested(self.dice.choice(LOOPS), depth, J=name)

    def uniform(self, depth: int) -> Node:
        heads = ["for (u32 H = 0; H < p1 % 3u + 1; ++H)", "if ((p2 ^ blockIdx.x) & 1)"]
        return self.nested(self.dice.choice(heads) + " {\nP\n}", depth, converged=True)

    def warp_operation(self) -> Node:
        return self.statement(self.dice.choice(WARP_OPERATIONS + BARRIERS))

    def exchange(self) -> Node | None:
        """Reads another thread's variable, between barriers."""
        chosen = self.choose(lambda v, m: v.per_thread and m.scalar in INTEGERS)
        if not chosen:
            return None
        other, barrier = self.dice.choice(
            [
                ("u32(Y) % Threads", "__syncthreads();"),
                ("(threadIdx.x ^ (Y & 31))", "__syncwarp();"),
            ]
        )
        read = f"(&{chosen[0].name} - threadIdx.x)[{other}]" + chosen[1].path.replace("$0", "X")
        return self.statement(f"{{\n{barrier}\nu64 r = {read};\n{barrier}\nL = r;\n}}")

    def block_total(self) -> Node:
        operation, scalar, operand = self.dice.choice([*COMMUTING, ("Add", "f32", "i8(X)")])
        template = (
            "{\n__shared__ T H;\n__syncthreads();\nif (threadIdx.x == 0) H = T(u8(Y));\n"
            f"__syncthreads();\nif (I) atomic{operation}(&H, T({operand}));\n"
            "__syncthreads();\nL = i64(H);\n}"
        )
        return self.statement(template, T=scalar)

    def atomic(self) -> Node:
        dice = self.dice
        own = self.choose(
            lambda v, m: v.per_thread and m.addressable and m.scalar in ["i32", "u32", "u64"]
        )
        if own and dice.random() < 0.7:
            calls = [f"atomic{name}(&D, T(X))" for name in ATOMICS]
            call = dice.choice([*calls, "atomicCAS(&D, T(D ^ (X & 1)), T(Y))"])
            template = f"{{\nT r = {call};\nL ^= r;\n}}"
            return self.statement(template, T=own[1].scalar, D=self.access(*own))
        counter = dice.randrange(len(COMMUTING))
        operation, scalar, operand = COMMUTING[counter]
        return self.statement(
            f"atomic{operation}((T *)&counters[{counter}], T({operand}));", T=scalar
        )
