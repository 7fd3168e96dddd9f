"""What every family of generated kernels shares."""

import random
import re
from dataclasses import dataclass, field

PREAMBLE = """\
#include <string.h>
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
#if __CUDA_ARCH__ < 800
#define __reduce_add_sync(mask, x) (x)
#define __reduce_min_sync(mask, x) (x)
#define __reduce_xor_sync(mask, x) (x)
#endif
"""
INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
SIZES = {name: int(name[1:]) // 8 for name in INTEGERS} | {"float": 4, "double": 8}


class Dice(random.Random):
    def pick(self, *options):
        return self.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random() < probability


@dataclass
class Run:
    grid: str
    block: str
    args: dict[str, object]
    shared_bytes: int = 0
    # No rounding is left to the compiler, so even floats must keep their bits.
    exact: bool = True


@dataclass
class Kernel:
    name: str
    declarations: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)

    def source(self) -> str:
        head = f"__global__ void {self.name}({', '.join(self.parameters)})"
        return "\n".join([*self.declarations, *braced(head, self.body)]) + "\n"

    def launcher(self) -> str:
        """Host code that launches it with the integers and the geometry of its first run."""
        run, names = self.runs[0], (re.findall(r"\w+", each)[-1] for each in self.parameters)
        values = (run.args.get(name) for name in names)
        args = ", ".join(f"{x % 2**64}ULL" if isinstance(x, int) else "{}" for x in values)
        launch = f"{self.name}<<<dim3({run.grid}), dim3({run.block})>>>({args});"
        return "\n".join(braced(f"void launch_{self.name}()", [launch])) + "\n"


def braced(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), "}"]


def buffer(count: int, element: str) -> str:
    """Random values that use the high bits too."""
    if element not in INTEGERS:
        return f"[{count}]"
    values = 2 ** min(8 * SIZES[element], 52)
    low = -values // 2 if element[0] == "i" else 0
    return f"[{count}]:random({low},{low + values - 1})"
