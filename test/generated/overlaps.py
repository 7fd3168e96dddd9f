"""Seeded loops of random affine accesses, for the passes that test for overlap.

One thread runs each, on pointers into one buffer that are far apart, near or equal. All
arithmetic is unsigned, so any order of accesses but the right one shows.
"""

import random
from pathlib import Path

MIDDLE = 40000
POINTERS = ["a", "b", "c"]


def index(rng: random.Random, counters: list[str], moving: float) -> str:
    terms = [rng.choice(["0", "1", "2", "-1", "p", "p + 1", "q", "s", "-s"])]
    for counter in counters:
        if rng.random() < moving:
            terms.append(
                rng.choice(["{}", "{}", "{}", "-{}", "2 * {}", "{} * s", "{} * s"]).format(counter)
            )
    total = " + ".join(terms)
    narrowed = ["(unsigned char)({})", "(signed char)({} + 120)", "(unsigned)({} + 5000)"]
    return rng.choice([*narrowed, *["(int)({})"] * 12, "(long)(int)({})"]).format(total)


def statement(rng: random.Random, counters: list[str], sums: bool) -> str:
    def load() -> str:
        pointer, at = rng.choice(POINTERS), index(rng, counters, 0.85)
        forms = ["{0}[{1}]"] * 12 + ["{0}[a[{1}] % 8]", "((unsigned short *){0})[{1}]"]
        return rng.choice(forms).format(pointer, at)

    pointer, at = rng.choice(POINTERS), index(rng, counters, 0.1 if sums else 0.9)
    shift = rng.choice(["0", "0", "0", "1", "-1", "-2", "s", "-s"])
    text = (
        f"{pointer}[{at}] = {pointer}[{at} + {shift}] * 3 + {load()} * {rng.choice(['5', load()])};"
    )
    condition = rng.choice([""] * 8 + [f"if ({load()} % 3) ", "if (q) "])
    return condition + text


def loop(rng: random.Random, counter: str, bound: str) -> str:
    kind, step = rng.choice(["int", "int", "unsigned", "long"]), rng.choice([1, 2, 3])
    return rng.choice(
        [
            f"for ({kind} {counter} = 0; {counter} < {bound}; ++{counter})",
            f"for ({kind} {counter} = 1; {counter} <= {bound}; {counter} += {step})",
            f"for (int {counter} = {bound} - 1; {counter} >= 0; --{counter})",
        ]
    )


def kernel(rng: random.Random, name: str) -> str:
    counters, heads = ["i"], [loop(rng, "i", rng.choice(["n", "n", "n", "count[0]"]))]
    if rng.random() < 0.25:
        counters.append("j")
        heads.append(loop(rng, "j", rng.choice(["n / 2", "(int)i"])))
    sums = rng.random() < 0.5
    body = [statement(rng, counters, sums) for _ in range(rng.choice([1, 1, 2, 3]))]
    body.append(rng.choice([""] * 6 + ["if (c[q] % 16 == 0) break;", "last += b[i];"]))
    lines = "\n    ".join(body)
    return (
        f"__global__ void {name}(unsigned *all, unsigned *a, unsigned *b, unsigned *c,\n"
        "    const int *count, int n, int s, int p, int q) {\n  unsigned last = 1;\n"
        f"  {' '.join(heads)} {{\n    {lines}\n  }}\n  *all = last << 8;\n}}\n"
    )


def launch(rng: random.Random, name: str, seed: int) -> str:
    n = rng.choice([0, 1, 3, 4, 8, 16, 17, 32, 37])
    near = [0, 1, -1, 2, n - 1, n, n + 1, -n, 1 - n, 2 * n, 5000]
    values = {"all": f'"[{2 * MIDDLE}]"', "count": f'"[1]:random({n},{n})"', "n": n}
    values |= {
        "s": rng.choice([0, 1, -1, 2, 3, -5, 40]),
        "p": rng.randrange(4),
        "q": rng.randrange(3),
    }
    for far, pointer in zip([-20000, 0, 20000], POINTERS, strict=True):
        values[pointer] = f'"&all[{MIDDLE + rng.choice([far, far, rng.choice(near)])}]"'
    settings = f'kernel = "{name}"\ngrid = 1\nblock = 1\nseed = {seed}\n'
    return f"[[run]]\n{settings}[run.args]\n" + "".join(f"{k} = {v}\n" for k, v in values.items())


def write(stem: Path, seeds: range) -> int:
    """Writes STEM.cu and STEM.toml, and returns the number of runs."""
    kernels, runs = [], []
    for seed in seeds:
        rng = random.Random(seed)
        kernels.append(kernel(rng, f"overlap_{seed}"))
        runs += [launch(rng, f"overlap_{seed}", run) for run in range(12)]
    Path(f"{stem}.cu").write_text("\n".join(kernels))
    Path(f"{stem}.toml").write_text("version = 1\n" + "".join(runs))
    return len(runs)
