"""A whole kernel from its seed: types, tables, functions, variables in each memory space, a body.

A thread writes only its own variables and its own words of `out`, and at the end it stores
a sample of its variables there.
"""

import itertools
import random
from functools import partial

from datatypes import FLOATS, INTEGERS, WORD, Member, Type, literal, scalar_type, struct_type
from expressions import GROUPS, UNDEFINED, Variable
from launch import SLOTS
from statements import Function, Statements
from tree import DECLARATION, FIXED, STATEMENT, Kernel, Node, lines, node

PARAMETER_MEMBERS = [(".a", "u8"), (".b", "i16"), (".c[u32($0) % 3]", "u32"), (".d", "i64")]
PARAMETER = Type("Parameter", tuple(Member(*member) for member in PARAMETER_MEMBERS))
TABLE_SPACES = ["__constant__", "static __constant__", "__constant__ const", "__device__"]
TABLE_SPACES += ["__device__ const", "static __device__", "__device__ constexpr"]
# The bits of a float product's NaN, with an integer operation on the sign.
NAN_SIGN = (
    "mine[D].f[0] = __uint_as_float("
    "PRODUCT_BITS(input<f32>(in, t + N), input<f32>(in, t + 999)) E);"
)


class Generator:
    def __init__(self, seed: int, undefined: bool):
        self.dice = dice = random.Random(seed)
        self.undefined = undefined
        self.numbers = itertools.count()
        # Each kernel favours a few kinds of expression and a few types, so that they meet often.
        groups = GROUPS + [UNDEFINED] * undefined
        self.groups = groups + dice.choices(groups[1:3] + groups, k=5)
        self.integers = [dice.choice(INTEGERS), dice.choice(INTEGERS[4:])]
        self.scalars = [*self.integers, *self.integers, dice.choice(FLOATS)]
        self.globals: list[Node] = []
        self.records = [WORD]
        self.tables: list[Variable] = []
        self.functions: list[Function] = []

    def define(self, name: str, template: str, *children: Node) -> None:
        self.globals.append(node(DECLARATION, template, *children, name=name))

    def any_type(self) -> Type:
        if self.dice.random() < 0.7:
            return self.dice.choice(self.records + self.records[1:])
        return scalar_type(self.dice, self.dice.choice(self.scalars))

    def scope(self) -> Statements:
        return Statements(self.dice, self.groups, [*self.tables], self.numbers, [*self.functions])

    def add_struct(self) -> None:
        type = struct_type(self.dice, f"Struct{next(self.numbers)}", self.scalars, self.records)
        self.define(type.name, type.definition)
        self.records.append(type)

    def add_table(self) -> None:
        dice, name, type = self.dice, f"table{next(self.numbers)}", self.any_type()
        space = dice.choice(TABLE_SPACES)
        if type in self.records:
            self.define(name, f"{space} {type.name} {name} = {type.value};")
        else:
            values = ", ".join(literal(dice, type.name) for _ in range(dice.randint(3, 5)))
            self.define(name, f"{space} {type.name} {name}[5] = {{{values}}};")
            type = Type("", (Member("[u32($0) % 5]", type.name), Member("[1]", type.name)))
        self.tables.append(Variable(name, type, writable=False))

    def add_function(self) -> None:
        dice, scope = self.dice, self.scope()
        name, scalar = scope.fresh("function"), dice.choice(self.integers)
        passed = self.any_type()
        returned = dice.choice([passed, scalar_type(dice, dice.choice(INTEGERS))])
        scope.variables += [Variable(n, scalar_type(dice, scalar)) for n in ["a", "(*b)"]]
        scope.variables.append(Variable("c", passed))
        early = scope.statement("if (I) return D;", D=scope.value(returned))
        body = lines([scope.block(1, 1), *[early] * dice.randrange(2), scope.block(1, 0)])
        inlining = dice.choice(["", "static ", "__noinline__ ", "static __noinline__ "])
        parameters = f"const u64 *in, u32 t, u64 zero, {scalar} &a, {scalar} *b, {passed.name} c"
        head = f"{inlining}__device__ {returned.name} {name}({parameters})"
        parts = [lines(scope.declarations), body, scope.value(returned)]
        self.define(name, head + " {\n$0\n$1\nreturn $2;\n}", *parts)
        self.functions.append(Function(name, scalar, passed, returned))

    def add_variable(self, scope: Statements, type: Type, space: str) -> None:
        name, array, value = scope.fresh("v"), scope.fresh("array"), scope.value(type)
        if type.name in INTEGERS and self.dice.random() < 0.7:
            value = node(FIXED, f"in[t + {self.dice.randrange(800)}]")
        if space == "local":
            scope.declare(name, f"{type.name} {name} = D;", D=value)
            scope.variables.append(Variable(name, type))
            return
        if space == "shared":
            self.define(array, f"__shared__ {type.name} {array}[Threads];")
        elif space == "global":
            self.define(array, f"__device__ {type.name} {array}[Blocks][Threads];")
            array += "[blockIdx.x]"
        else:
            array = "dynamicShared"
        scope.declare(name, f"{type.name} &{name} = {array}[threadIdx.x] = D;", D=value)
        scope.variables.append(Variable(name, type, per_thread=True))

    def results(self, scope: Statements, variables: list[Variable]) -> list[Node]:
        stores = []
        for variable in variables:
            members = variable.type.members
            sample = self.dice.sample(members, min(len(members), 6))
            for member in members[:1] if variable.type == WORD else sample:
                value = "bitsOf($0)" if member.scalar in FLOATS else "$0"
                store = f"mine[{len(stores)}].q = {value};"
                stores.append(node(STATEMENT, store, scope.access(variable, member)))
        return stores

    def kernel(self) -> Node:
        dice = self.dice
        for add in [self.add_struct, self.add_table, self.add_function]:
            for _ in range(dice.randint(0, 2)):
                add()
        scope = self.scope()
        scope.in_kernel = True
        # The words below these are for the results.
        scope.slots = list(range(24, SLOTS))
        parameter = dice.choice([("p0", "i8"), ("p1", "u16"), ("p2", "i32")])
        scope.variables.append(Variable(parameter[0], scalar_type(dice, parameter[1]), False))
        if dice.random() < 0.4:
            scope.variables.append(Variable("ps", PARAMETER, writable=dice.random() < 0.5))
        first = len(scope.variables)
        types = [scalar_type(dice, scalar) for scalar in self.integers]
        for type in types + [self.any_type() for _ in range(dice.randint(1, 3))]:
            self.add_variable(scope, type, dice.choice(["local"] * 4 + ["shared", "global"]))
        if dice.random() < 0.15:
            self.add_variable(scope, scalar_type(dice, "u64"), "dynamic")
        variables = scope.variables[first:]
        if dice.random() < 0.3:
            scope.variables.append(Variable(f"mine[{scope.slots.pop()}]", WORD))
        body = []
        if self.undefined and dice.random() < 0.1:
            operation = dice.choice(["^ 0x80000000u", "| 0x80000000u", "& 0x7fffffffu"])
            body.append(scope.statement(NAN_SIGN, D=str(scope.slots.pop()), E=operation))
        steps = [lambda: scope.block(1, 2, converged=True)] * dice.randint(4, 8)
        steps += [partial(scope.call, function) for function in self.functions]
        dice.shuffle(steps)
        body += filter(None, (make() for step in steps for make in [step, scope.snapshot]))
        if dice.random() < 0.15:
            body += [scope.statement("if (I) return;"), scope.block(1, 1)]
        body += self.results(scope, variables)
        restrict = dice.choice(["", "__restrict__ "])
        head = f"const u64 *{restrict}in, u64 *{restrict}out, SCALARS"
        template = f'$0\nextern "C" __global__ void KERNEL({head}) {{\nBEGIN;\n$1\n$2\n}}'
        return node(FIXED, template, lines(self.globals), lines(scope.declarations), lines(body))


def generate(seed: int, undefined: bool) -> Kernel:
    """With `undefined`, it also does what C++ leaves undefined and nvcc leaves to the hardware."""
    return Kernel(f"k{seed}", seed, Generator(seed, undefined).kernel())
