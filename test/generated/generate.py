#!/usr/bin/env python3
"""Write race-free kernels as STEM.cu, and launches for them as STEM.toml.

A kernel depends only on its seed, which ends its name, so `--seeds 16` writes
loops_16 alone.
"""

import argparse
from pathlib import Path

from kernel import PREAMBLE, Dice, Kernel, Run
from loops import loops
from memory import parameters, pointers, structs, vectors
from programs import programs

# Taken in turn.
FAMILIES = [loops, programs, loops, structs, loops, pointers, loops, parameters, loops, vectors]
FAMILIES += [loops, programs, loops, structs, loops, programs, loops, structs, loops, pointers]


def make_kernel(seed: int) -> Kernel:
    family = FAMILIES[seed % len(FAMILIES)]
    return family(f"{family.__name__}_{seed}", Dice(seed))


def format_run(kernel: Kernel, run: Run, seed: int, expected: dict[str, Path]) -> str:
    lines = ["[[run]]", f'kernel = "{kernel.name}"', f"seed = {seed}"]
    lines += [f'grid = "{run.grid}"', f'block = "{run.block}"']
    lines += [f"shared-bytes = {run.shared_bytes}"] * bool(run.shared_bytes)
    lines += ["rtol = 0", "atol = 0"] * run.exact
    lines += ["[run.expect]"] * bool(expected)
    lines += [f'"{name}" = "@{path}"' for name, path in expected.items()]
    lines += ["[run.args]", *(f'"{name}" = "{value}"' for name, value in run.args.items())]
    return "\n".join(lines) + "\n"


def write(stem: Path, seeds: range, saved: Path | None = None, launched: bool = False) -> int:
    """Returns the number of runs. They expect what `validate --save` put in saved, if given.

    With launched, host code makes each kernel's first run, so that it may get a fast path.
    """
    kernels = [make_kernel(seed) for seed in seeds]
    runs = [(k, run, seed) for k in kernels for seed, run in enumerate(k.runs)]
    entries = []
    for number, (kernel, run, seed) in enumerate(runs, 1):
        files = sorted((saved / str(number)).glob("*.npy")) if saved else []
        if saved and not files:
            raise SystemExit(f"{saved} has no buffers of run {number}, of {kernel.name}")
        entries.append(format_run(kernel, run, seed, {f.stem: f.resolve() for f in files}))
    stem.parent.mkdir(parents=True, exist_ok=True)
    sources = [k.source() + (k.launcher() if launched and k.runs else "") for k in kernels]
    Path(f"{stem}.cu").write_text("\n".join([PREAMBLE, *sources]))
    Path(f"{stem}.toml").write_text("\n".join([f"version = 1\nruns = {len(runs)}\n", *entries]))
    return len(runs)


def parse_seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stem", type=Path, metavar="STEM")
    parser.add_argument("--seeds", type=parse_seeds, default="0-39", metavar="FIRST[-LAST]")
    args = parser.parse_args()
    write(args.stem, args.seeds)
