#!/usr/bin/env python3
"""Compare the sectors and bank conflicts that `inspect --run` counts with Nsight Compute's.

FILE is a program that launches each of its kernels once, with constant sizes. Other options
go to the compilers. This needs a GPU and ncu, and fails if a count is off by more than a tenth.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

TOLERANCE = 0.1
SECTORS = [f"l1tex__t_sectors_pipe_lsu_mem_global_op_{kind}.sum" for kind in ("ld", "st")]
PASSES, IDEAL_PASSES = "memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal"


class Counts(NamedTuple):
    sectors: int
    passes: int
    conflicts: int


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def measured(source: Path, flags: list[str], folder: Path) -> dict[str, Counts]:
    program, log = folder / "program", folder / "log.csv"
    output_of("cuda2ir-nvcc", source, *flags, "-o", program)
    options = ["--csv", "--page=raw", "--print-units=base", "--print-kernel-base=mangled"]
    options += ["--clock-control=none", f"--metrics={','.join([*SECTORS, PASSES, IDEAL_PASSES])}"]
    output_of("ncu", *options, "--log-file", log, program)
    table = (line for line in log.read_text().splitlines() if line.startswith('"'))
    counts = {}
    for row in csv.DictReader(table):
        if symbol := row["Kernel Name"]:
            *sectors, passes, ideal = (
                int(row[name].replace(",", "").split()[0])
                for name in (*SECTORS, PASSES, IDEAL_PASSES)
            )
            counts[symbol] = Counts(sum(sectors), passes, passes - ideal)
    return counts


def emulated(source: Path, flags: list[str]) -> dict[str, tuple[str, Counts]]:
    options = ["--run", "--blocks=1000000", "--timeout=100", "--format=json"]
    (module,) = json.loads(output_of("cuda2ir", "inspect", source, *flags, *options))["modules"]
    counts = {}
    for kernel in module["kernels"]:
        lines = kernel["lines"]
        memory = [line[f"global_{kind}"] for line in lines for kind in ("loads", "stores")]
        shared = [line[f"shared_{kind}"] for line in lines for kind in ("loads", "stores")]
        counts[kernel["symbol"]] = (
            kernel["name"],
            Counts(
                sum(traffic["sectors"] for traffic in memory if traffic),
                sum(traffic["passes"] for traffic in shared if traffic),
                sum(traffic["conflicts"] for traffic in shared if traffic),
            ),
        )
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path, metavar="FILE")
    args, flags = parser.parse_known_args()
    flags = ["-arch=native", *flags]
    with tempfile.TemporaryDirectory() as folder:
        theirs = measured(args.source, flags, Path(folder))
    ours = emulated(args.source, flags)
    print("| Ours, and Nsight Compute's | Sectors | Passes | Conflicts |\n|---|---|---|---|")
    close = 0
    for symbol, counts in theirs.items():
        name, own = ours[symbol]
        pairs = list(zip(own, counts, strict=True))
        print(f"| {name} | {' | '.join(f'{a} and {b}' for a, b in pairs)} |")
        close += all(abs(a - b) <= TOLERANCE * b for a, b in pairs)
    print(f"\n{close} of {len(theirs)} kernels are within {TOLERANCE:.0%}")
    return 0 if theirs and close == len(theirs) else 1


if __name__ == "__main__":
    sys.exit(main())
