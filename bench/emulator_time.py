#!/usr/bin/env python3
"""Time the CPU emulator against a plain C++ loop, and see what a large grid costs in memory.

It fails if a target is missed; docs/benchmarks.md has the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

BENCH = Path(__file__).resolve().parent
SAMPLE = BENCH.parent / "samples" / "matrix_add.cu"
LOOP, UNCHECKED, CHECKED = "C++ loop", "--no-checks", "all checks"
TARGETS = {UNCHECKED: 10.0, CHECKED: 150.0}
TARGET_GROWTH = 1.1


def emulate(cuda2ir: str, n: int, blocks: int, *options: str) -> tuple[dict[str, float], float]:
    """The report's seconds and the peak megabytes, for a grid of blocks x blocks."""
    command = [cuda2ir, "validate", str(SAMPLE), "--device=cpu", "--format=json", *options]
    command += [f"--grid={blocks},{blocks}", "--block=16,16", f"--arg=n={n}"]
    command += [f"--arg={name}=[{n * n}]" for name in ("a", "b", "sum")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{report.decode()}")
    (run,) = json.loads(report)["runs"]
    return run["seconds"], usage.ru_maxrss * 1024 / 1e6


def measure_time(cuda2ir: str, compiler: str, runs: int) -> bool:
    seconds: dict[str, list[float]] = {LOOP: [], UNCHECKED: [], CHECKED: []}
    with tempfile.TemporaryDirectory() as folder:
        loop = Path(folder, "loop")
        subprocess.run([compiler, "-O2", BENCH / "matrix_add_loop.cpp", "-o", loop], check=True)
        for _ in range(runs):
            seconds[LOOP].append(median(map(float, subprocess.check_output([loop]).split())))
            seconds[UNCHECKED].append(emulate(cuda2ir, 1024, 64, "--no-checks")[0]["ours"])
            seconds[CHECKED].append(emulate(cuda2ir, 1024, 64)[0]["checks"])
    ratios = {name: median(times) / median(seconds[LOOP]) for name, times in seconds.items()}
    print("| Run | Milliseconds (range) | Time, loop = 1 | Target |\n|---|---|---|---|")
    for name, times in seconds.items():
        spread = f"{1e3 * median(times):.2f} ({1e3 * min(times):.2f} to {1e3 * max(times):.2f})"
        target = f"under {TARGETS[name]:.0f}" if name in TARGETS else ""
        print(f"| {name} | {spread} | {ratios[name]:.1f} | {target} |")
    return all(ratios[name] < target for name, target in TARGETS.items())


def measure_memory(cuda2ir: str) -> bool:
    small, large = (emulate(cuda2ir, 256, blocks)[1] for blocks in (16, 160))
    print(f"\nPeak memory, same buffers: {small:.0f} MB for 256 blocks, {large:.0f} MB for 25600")
    return large < TARGET_GROWTH * small


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda2ir", default="cuda2ir", metavar="PROGRAM")
    parser.add_argument("--compiler", default="c++", metavar="PROGRAM")
    parser.add_argument("--runs", type=int, default=9, metavar="N")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    met = [measure_time(args.cuda2ir, args.compiler, args.runs), measure_memory(args.cuda2ir)]
    print("The targets are met." if all(met) else "A target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
