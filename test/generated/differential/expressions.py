"""Random expressions with no side effect, over the variables of one function.

In the tables, X, Y and Z are integer operands, A, B and C floating-point ones, and K a constant.
U and S are the unsigned and signed type of W bits, 32 or 64, and M is W - 1. T and V are any
integer types, F is a floating-point type, and N is a constant below W.
"""

import random
import re
from dataclasses import dataclass, field

from datatypes import FLOATS, INTEGERS, Member, Type, literal, width
from tree import FIXED, FLOAT, INTEGER, Node, node

ARITHMETIC = [
    *(f"(U(X) {operator} U(Y))" for operator in "++--**"),
    *(f"(X {operator} Y)" for operator in "&|^^"),
    *(f"(U(X) {operator} U(K))" for operator in "+*&|^"),
    *["bool(X & Y)", "char(X)", "long(X)"],
    *["T(X)", "V(T(X))", "(~T(X))", "(-U(X))", "(-i16(X))", "(i16(X) * i8(Y) - u16(Z))"],
    *["(i64(i32(X)) * i32(Y))", "(u64(u32(X)) * u32(Y))", "(i64(i32(X)) * i32(K))"],
    *["((S(X) >> 1) + (S(Y) >> 1))", "((S(X) >> 1) - (S(Y) >> 1))", "((u8(X) + u8(Y) + 1) >> 1)"],
    *(f"(U(X) {operator} (U({divisor}) | 1))" for operator in "/%" for divisor in "KK"),
    *(f"(T(X) {operator} (N + 1))" for operator in "/%"),
    *["(U(X) / (U(Y) | 1))", "(S(X) % (-2 - S(u8(Y))))", "(u16(Y) ? T(X) / u16(Y) : 0)"],
    *["min(S(X), S(Y))", "max(U(X), U(Y))", "max(S(X), S(K))", "min(U(X), U(K))"],
    *["abs(i32(X) | 1)", "llabs(i64(X) | 1)", "clampTo<i8>(i8(X) + i8(Y))"],
    *["clampTo<u8>(u8(X) - u8(Y))", "clampTo<i16>(i16(X) - i16(Y))", "clampTo<u16>(i32(X))"],
    *["clampTo<i32>(i64(i32(X)) + i32(Y))", "addSaturating(T(X), T(Y))"],
]
SHIFTS = [
    *["(U(X) << (Y & M))", "(U(X) >> (Y & M))", "(S(X) >> (Y & M))", "(T(X) >> (Y & 31))"],
    *["(U(X) << N)", "(U(X) >> N)", "(S(X) >> N)", "(u8(X) << (Y & 15))", "(S(U(X) << N) >> N)"],
    *["i64(i32(u32(X) << (N & 31)))", "i64(i32(u32(-(X & 1)) << 31))", "u64(u32(X) << (N & 31))"],
    *["((U(X) >> N) & ((U(1) << (Y & M)) - 1))", "((S(X) >> N) & 0xff)", "rotate(U(X), u32(Y))"],
    # The guard sees all of the count, of which the instruction sees 32 bits.
    *(
        f"({count}(Y) < W ? U(X) {op} {count}(Y) : 0)"
        for count in ["u64", "U"]
        for op in ["<<", ">>"]
    ),
    *["(u64(Y) > M ? 0 : U(X) >> u64(Y))", "(u8(Y) >= W ? 0 : U(X) << u8(Y))"],
    "(S(X) >> (u64(Y) < W ? u64(Y) : M))",
]
# A 128-bit result is folded or cut to 64 bits.
WIDE = [
    *(f"halves(join(X, Y) {operator} i128(T(Z)))" for operator in "+-*"),
    *(f"halves({wide}(join(X, Y)) >> (Z & 127))" for wide in ["u128", "i128"]),
    *["halves(join(X, Y) << (Z & 127))", "halves(i128(i64(X)) * i64(Y))", "T(join(X, Y) >> N)"],
    *["(i128(join(X, Y)) < i128(T(Z)))", "halves(join(X, Y) / (N + 1))"],
]
CONDITIONS = [
    *(f"(T(X) {operator} T(Y))" for operator in ["<", "<=", "==", "!="]),
    *["(X < Y)", "(X >= K)", "(T(X) < 0)", "(X & 1)", "(!(U(X) & (U(1) << N)))", "(u8(X) > 99)"],
    *["((X & 1) && (Y < Z))", "((X < Y) || (Z & 2))", "(F(A) < F(B))", "(!(F(A) >= F(B)))"],
]
SELECTIONS = ["(X & 1 ? Y : Z)", "(T(X) < T(Y) ? T(X) : T(Y))", "(S(X) < 0 ? -U(X) : U(X))"]
INTRINSICS = [
    *(f"__{name}(u32(X))" for name in ["popc", "clz", "ffs", "brev"]),
    *(f"__{name}ll(u64(X))" for name in ["popc", "clz", "ffs", "brev"]),
    *(f"__{name}(u32(X), u32(Y))" for name in ["umulhi", "mulhi", "umul24", "mul24"]),
    *(f"__{name}(u64(X), u64(Y))" for name in ["umul64hi", "mul64hi"]),
    *(f"__funnelshift_{name}(u32(X), u32(Y), u32(Z))" for name in ["l", "r", "lc", "rc"]),
    *(f"__byte_perm(u32(X), u32(Y), u32({selector}) & 0x7777)" for selector in "ZK"),
]
# A plain product or quotient never reaches a sum, with which it could be fused.
FROM_FLOATS = [
    *["bitsOf(F(A))", "bitsOf(F(A))", "(bitsOf(F(A) * F(B)) ^ 1)", "(bitsOf(F(A) / F(B)) ^ 1)"],
    *["convertIfFits<T>(F(A))", "convertIfFits<T>(F(A) * F(B))", "(F(A) != F(B))"],
    *(f"__float2{to}(f32(A))" for to in ["int_rn", "uint_rz", "ll_rd", "ull_ru"]),
    *(f"__double2{to}(f64(A))" for to in ["int_rz", "uint_rn", "ll_ru", "ull_rd"]),
    "__float_as_uint(X & 1 ? __uint_as_float(u32(Y)) : __uint_as_float(u32(Z)))",
]
FLOATING = [
    *["F(T(X))", "F(T(X))", "F(A)", "(F(A) + F(B))", "(F(A) - F(B))", "(-F(A))", "fabs(F(A))"],
    *["__uint_as_float(u32(X))", "__longlong_as_double(i64(X))", "(X & 1 ? F(A) : F(B))"],
    *(f"__uint_as_float(bitsOf(f32(A)) {op})" for op in ["^ 0x80000000u", "& 0x7fffffffu"]),
    *["__fmul_rn(f32(A), f32(B))", "__dmul_rn(f64(A), f64(B))", "fma(F(A), F(B), F(C))"],
    *(f"{name}(F(A))" for name in ["floor", "ceil", "trunc", "rint"]),
    *["sqrtf(f32(A))", "(F(A) < F(B) ? F(A) : F(B))", "copysign(F(A), F(i8(X)))"],
    # Adding zero hides which of two zeros was chosen.
    *(f"({name}(F(A), F(B)) + F(0))" for name in ["fmin", "fmax"]),
]
# C++ leaves these undefined. `zero` is a parameter, so they are left to the hardware.
UNDEFINED = [
    *(f"SHIFT_LEFT(U(X ^ zero), {count})" for count in ["T(Y ^ zero)", "U(u8(Y) % 80 ^ zero)"]),
    *(f"SHIFT_RIGHT({value}(X ^ zero), T(Y ^ zero))" for value in "US"),
    *(f"SHIFT_RIGHT({value}(X ^ zero), U(u8(Y) % 80 ^ zero))" for value in "US"),
    *(f"CONVERT({to}, __uint_as_float(u32(bitsOf(f32(A)) ^ zero)))" for to in "TS"),
    *(f"CONVERT({to}, __longlong_as_double(bitsOf(f64(A)) ^ zero))" for to in "TU"),
    *(f"CONVERT({to}, F(V(X ^ zero)))" for to in "US"),
    "loadIf(in[(u64(X) >> 24) ^ zero], ((u64(X) >> 24) ^ zero) < InputWords)",
]
GROUPS = [ARITHMETIC, ARITHMETIC, SHIFTS, CONDITIONS, SELECTIONS, INTRINSICS + WIDE, FROM_FLOATS]


@dataclass(frozen=True)
class Variable:
    """An object that only this thread writes."""

    name: str
    type: Type
    writable: bool = True
    # It is this thread's element of an array for the block, in shared or global memory.
    per_thread: bool = False


@dataclass
class Expressions:
    dice: random.Random
    groups: list[list[str]]
    variables: list[Variable] = field(default_factory=list)

    def fill(self, kind: str, template: str, depth: int, **given) -> Node:
        """Gives each letter a meaning. A given one is text, a node, or a maker of either."""
        dice, children = self.dice, []
        bits = dice.choice([32, 32, 64])
        meanings = {"U": f"u{bits}", "S": f"i{bits}", "W": str(bits), "M": str(bits - 1)}

        def choose(letter: str) -> str | Node:
            if letter in given:
                return given[letter]() if callable(given[letter]) else given[letter]
            if letter in "XYZABC":
                operand = self.integer if letter in "XYZ" else self.floating
                # An operand that is written twice is kept small.
                repeated = len(re.findall(rf"\b{letter}\b", template)) > 1
                return operand(min(depth - 1, 1) if repeated else depth - 1)
            if letter == "K":
                return literal(dice, dice.choice(INTEGERS))
            if letter == "N":
                return str(dice.choice([1, 8, 16, bits - 1, *dice.sample(range(bits), 3)]))
            return dice.choice({"T": INTEGERS, "V": INTEGERS, "F": FLOATS}[letter])

        def substitute(found: re.Match) -> str:
            if found[0] not in meanings:
                meaning = choose(found[0])
                if isinstance(meaning, Node):
                    children.append(meaning)
                    meaning = f"${len(children) - 1}"
                meanings[found[0]] = meaning
            return meanings[found[0]]

        return node(kind, re.sub(r"\b[A-Z]\b", substitute, template), *children)

    def integer(self, depth: int) -> Node:
        dice = self.dice
        if depth > 0 and dice.random() < 0.85:
            return self.fill(INTEGER, dice.choice(dice.choice(self.groups)), depth)
        chosen = self.choose(lambda _, member: member.scalar in INTEGERS)
        if not chosen or dice.random() < 0.35:
            loaded = f"T(in[(t + {dice.randrange(1024)}) % InputWords])"
            return self.fill(INTEGER, dice.choice(["K", "N", "t", f"U{loaded[1:]}", loaded]), 0)
        member = chosen[1]
        # Compilers differ on the type to which a bit-field of a 64-bit type is promoted.
        promoted = f"{member.scalar}($0)" if width(member.scalar) == 64 else "(+$0)"
        return node(INTEGER, promoted if member.bit_field else "$0", self.access(*chosen))

    def floating(self, depth: int) -> Node:
        dice = self.dice
        if depth > 0:
            return self.fill(FLOAT, dice.choice(FLOATING), depth)
        chosen = self.choose(lambda _, member: member.scalar in FLOATS)
        if chosen and dice.random() < 0.5:
            return node(FLOAT, "$0", self.access(*chosen))
        loaded = f"input<F>(in, t + {dice.randrange(1024)})"
        return self.fill(FLOAT, dice.choice([literal(dice, "f32"), "F(T(X))", loaded, loaded]), 0)

    def condition(self) -> Node:
        return self.fill(INTEGER, self.dice.choice(CONDITIONS), self.dice.randint(1, 2))

    def choose(self, suits) -> tuple[Variable, Member] | None:
        """A random variable and one of its members for which suits(variable, member) holds."""
        for variable in self.dice.sample(self.variables, len(self.variables)):
            if members := [m for m in variable.type.members if suits(variable, m)]:
                return variable, self.dice.choice(members)
        return None

    def access(self, variable: Variable, member: Member) -> Node:
        text = variable.name + member.path
        return node(FIXED, text, *([self.integer(0)] if "$0" in text else []))
