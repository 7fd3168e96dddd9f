#!/usr/bin/env python3
"""Time the CPU emulator against a C++ loop and PoCL, on one core and on more.

It also shows what a large grid costs in memory. It fails if a target is missed;
docs/benchmarks.md has the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

BENCH = Path(__file__).resolve().parent
SAMPLES = BENCH.parent / "samples"
LOOP, POCL, UNCHECKED, CHECKED = "C++ loop", "PoCL", "--no-checks", "all checks"
TARGETS = {UNCHECKED: 4.0, CHECKED: 50.0}
TARGET_GROWTH = 1.1
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Launch:
    kernel: str
    source: Path
    grid: tuple[int, int]
    block: tuple[int, int]
    n: int
    lengths: dict[str, int]


def on_matrices(kernel: str, source: str, result: str, n: int) -> Launch:
    lengths = dict.fromkeys(("a", "b", result), n * n)
    return Launch(kernel, SAMPLES / source, (n // 16, n // 16), (16, 16), n, lengths)


ADD = on_matrices("matrixAdd", "matrix_add.cu", "sum", 1024)
PRODUCT = on_matrices("tiledMatmul", "tiled_matmul.cu", "product", 256)
SUM = Launch(
    "treeSum", BENCH / "tree_sum.cu", (4096, 1), (256, 1), 2**20, {"values": 2**20, "sums": 4096}
)


def run_on(cores: int, command: list[str]) -> tuple[bytes, float]:
    """The output and the peak megabytes of a command that may use so many cores."""
    command = ["taskset", "-c", ",".join(map(str, CORES[:cores])), *command]
    environment = os.environ | {"POCL_MAX_PTHREAD_COUNT": str(cores)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{output.decode()}")
    return output, usage.ru_maxrss * 1024 / 1e6


def emulate(cuda2ir: str, launch: Launch, checks: bool, cores: int = 1) -> tuple[float, float]:
    """The report's seconds and the peak megabytes."""
    command = [cuda2ir, "validate", str(launch.source), "--device=cpu", "--format=json"]
    command += ["--grid={},{}".format(*launch.grid), "--block={},{}".format(*launch.block)]
    command += [f"--arg={name}=[{length}]" for name, length in launch.lengths.items()]
    command += [f"--arg=n={launch.n}", *([] if checks else ["--no-checks"])]
    report, megabytes = run_on(cores, command)
    (run,) = json.loads(report)["runs"]
    return run["seconds"]["checks" if checks else "ours"], megabytes


def shortest(*command: object) -> float:
    """The least of the times that a program prints."""
    return min(map(float, run_on(1, list(map(str, command)))[0].split()))


def measure_time(cuda2ir: str, compiler: str, runs: int, folder: Path) -> bool:
    loop, opencl = folder / "loop", folder / "opencl"
    subprocess.run([compiler, "-O2", BENCH / "matrix_add_loop.cpp", "-o", loop], check=True)
    build = [compiler, "-O2", str(BENCH / "opencl_time.cpp"), "-lOpenCL", "-o", str(opencl)]
    has_opencl = not subprocess.run(build, capture_output=True, check=False).returncode
    if not has_opencl:
        print("PoCL is left out, since OpenCL is not installed.\n")

    def measure(launch: Launch) -> dict[str, float]:
        seconds = {LOOP: shortest(loop)} if launch == ADD else {}
        if has_opencl:
            sizes = (*launch.grid, *launch.block, launch.n, *launch.lengths.values())
            seconds[POCL] = shortest(opencl, BENCH / "emulator_kernels.cl", launch.kernel, *sizes)
        seconds[UNCHECKED] = emulate(cuda2ir, launch, checks=False)[0]
        seconds[CHECKED] = emulate(cuda2ir, launch, checks=True)[0]
        return seconds

    columns = (LOOP, POCL, UNCHECKED, CHECKED)
    print(f"| Milliseconds on one core | {' | '.join(columns)} |\n|---|---|---|---|---|")
    best: dict[str, dict[str, float]] = {}
    for launch in (ADD, PRODUCT, SUM):
        rounds = [measure(launch) for _ in range(runs)]
        own = best[launch.kernel] = {name: min(r[name] for r in rounds) for name in rounds[0]}
        cells = (f"{1e3 * own[name]:.2f}" if name in own else "" for name in columns)
        print(f"| {launch.kernel} | {' | '.join(cells)} |")
    print()
    ratios = {name: best[ADD.kernel][name] / best[ADD.kernel][LOOP] for name in TARGETS}
    for name, target in TARGETS.items():
        print(f"{ADD.kernel}, {name}: {ratios[name]:.1f} times the loop; target {target:.0f}")
    return all(ratios[name] <= target for name, target in TARGETS.items())


def measure_scaling(cuda2ir: str, runs: int) -> None:
    launch = on_matrices(PRODUCT.kernel, PRODUCT.source.name, "product", 512)
    counts = sorted({2**i for i in range(len(CORES).bit_length())} | {len(CORES)})
    seconds = [
        min(emulate(cuda2ir, launch, checks=False, cores=cores)[0] for _ in range(runs))
        for cores in counts
    ]
    print(f"\n| Cores | Milliseconds, {launch.kernel} of {launch.n} | Speed-up |\n|---|---|---|")
    for cores, taken in zip(counts, seconds, strict=True):
        print(f"| {cores} | {1e3 * taken:.1f} | {seconds[0] / taken:.1f} |")


def measure_memory(cuda2ir: str) -> bool:
    launch = on_matrices(ADD.kernel, ADD.source.name, "sum", 256)
    small, large = (
        emulate(cuda2ir, replace(launch, grid=(side, side)), checks=True)[1] for side in (16, 160)
    )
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
    with tempfile.TemporaryDirectory() as folder:
        met = [measure_time(args.cuda2ir, args.compiler, args.runs, Path(folder))]
    measure_scaling(args.cuda2ir, args.runs)
    met.append(measure_memory(args.cuda2ir))
    print("The targets are met." if all(met) else "A target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
