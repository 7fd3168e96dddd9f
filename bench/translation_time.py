#!/usr/bin/env python3
"""Time cuda2ir, nvcc and Clang from CUDA to PTX; docs/benchmarks.md has the method.

With no FILE it measures the matrix add, with -p every target, and fails if one is missed.
"""

import argparse
import re
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import median

from translation_large import measure_generated, measure_pytorch
from translation_project import Project, read_database
from translation_runs import Compilers, Row, Samples, to_ptx
from translation_scaling import measure_memory, measure_scaling

ROOT = Path(__file__).resolve().parents[1]
TARGET_SPEEDUP = 20.0
TARGET_MEGABYTES = 150.0
WARM, EMPTY = "cuda2ir, warm cache", "cuda2ir, empty cache"
NVCC, CLANG, NVRTC = "nvcc", "clang++", "NVRTC, the kernel alone"
PARTS = ["matrix", "project", "single", "scaling", "generated", "pytorch", "memory"]


def commands_for(source: Path, tools: Compilers, args: argparse.Namespace) -> dict[str, list[str]]:
    common = ["-std=c++17", *shlex.split(args.flags), str(source)]
    ours = [*tools.cuda2ir, f"-arch={args.arch}", *common]
    return {
        WARM: ours,
        EMPTY: ours,
        NVCC: [*tools.nvcc, f"-arch={args.arch}", *common],
        CLANG: [*tools.clang, f"--cuda-gpu-arch={args.arch}", *common],
    }


def measure(commands: dict[str, list[str]], runs: int) -> dict[str, Samples]:
    results = {name: Samples() for name in commands}
    with tempfile.TemporaryDirectory() as cache:
        # The compilers take turns, so that a busy spell falls on all of them.
        for turn in range(runs + 1):
            for name, command in commands.items():
                done = to_ptx(command, Path(cache) if name == WARM else None)
                # The first turn only fills our cache and the operating system's.
                if turn:
                    results[name].runs.append(done)
    return results


def print_table(source: Path, results: dict[str, Samples]) -> None:
    print(f"\n| {source.name} | CPU s (range) | Wall s | Peak MB | Speed, nvcc = 1 |")
    print("|---|---|---|---|---|")
    for name, s in results.items():
        if s.failure:
            print(f"| {name} | failed: {s.failure} | | | |")
            continue
        speed = "" if results[NVCC].failure else f"{results[NVCC].cpu / s.cpu:.2f}"
        times = [run.cpu for run in s.runs]
        print(
            f"| {name} | {s.cpu:.3f} ({min(times):.3f} to {max(times):.3f}) "
            f"| {median(run.wall for run in s.runs):.3f} | {s.megabytes:.0f} | {speed} |"
        )


def measure_matrix_add(tools: Compilers, args: argparse.Namespace, folder: Path) -> list[Row]:
    source = ROOT / "samples" / "matrix_add.cu"
    commands = commands_for(source, tools, args)
    if nvrtc := tools.build_nvrtc(folder):
        # NVRTC takes no host code.
        kernel = folder / "kernel.cu"
        kernel.write_text("".join(re.findall(r"(?ms)^__global__.*?^}\n", source.read_text())))
        commands[NVRTC] = [str(nvrtc), args.arch.replace("sm_", "compute_"), str(kernel)]
    results = measure(commands, args.runs)
    print_table(source, results)

    work, warm = "The matrix add, warm cache", results[WARM]

    def against(name: str, short: str, target: float) -> Row:
        if name not in results:
            return Row(work, f"the toolkit has no {short}", f"{target:g}", None)
        failure, speed = warm.failure or results[name].failure, results[name].cpu / warm.cpu
        measured = failure or f"{speed:.2f} times {short}'s speed"
        return Row(work, measured, f"{target:g}", not failure and speed >= target)

    small = warm.megabytes < TARGET_MEGABYTES
    return [
        against(NVCC, "nvcc", TARGET_SPEEDUP),
        against(NVRTC, "NVRTC", 1),
        Row(work, f"{warm.megabytes:.0f} MB", f"under {TARGET_MEGABYTES:g}", small),
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE")
    parser.add_argument("-p", dest="database", type=Path, help="a compile_commands.json for nvcc")
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each N-th entry")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="entries at once")
    parser.add_argument("--runs", type=int, default=9, help="for the matrix add and each FILE")
    parser.add_argument(
        "--total", type=float, default=3, metavar="X", help="the project's target for total time"
    )
    parser.add_argument("--torch", type=Path, metavar="DIR", help="an installed PyTorch's folder")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--flags", default="", help="for all compilers, as in --flags='-Iinc -DX'")
    parser.add_argument("--cuda2ir", default=str(ROOT / "build" / "bin" / "cuda2ir"))
    parser.add_argument("--clang", default="clang++-22")
    args = parser.parse_args()
    if min(args.runs, args.every, args.jobs) < 1:
        parser.error("--runs, --every and --jobs must be 1 or more")
    args.only = set(args.only or (PARTS if args.database else [] if args.files else ["matrix"]))
    if args.only & {"project", "single"} and not args.database:
        parser.error("--only project and --only single need -p")
    return args


def main() -> int:
    args = parse_arguments()
    tools = Compilers(args.cuda2ir, args.clang)
    print(f"{tools.versions}, {args.arch}, {args.runs} runs")
    passed = True
    for source in args.files:
        results = measure(commands_for(source, tools, args), args.runs)
        print_table(source, results)
        passed = passed and not results[WARM].failure

    rows: list[Row] = []
    flags = [f"-arch={args.arch}", "-std=c++17"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "matrix" in args.only:
            rows += measure_matrix_add(tools, args, folder)
        if args.only & {"project", "single"}:
            entries = read_database(args.database, args.every, folder / "tree")
            project = Project(tools, entries, args.jobs, folder / "shared")
            rows += project.measure(args.total, alone="single" in args.only)
        if "scaling" in args.only:
            rows += measure_scaling(tools, flags, folder)
        if "generated" in args.only:
            rows += measure_generated(tools, flags, folder)
        if "pytorch" in args.only:
            rows += measure_pytorch(tools, args.arch, args.torch, folder)
        if "memory" in args.only:
            rows.append(measure_memory(tools, flags, folder))
    if rows:
        print("\n| Work | Measured | Target | |\n|---|---|---|---|")
    for row in rows:
        verdict = {True: "met", False: "MISSED", None: "not measured"}[row.met]
        print(f"| {row.work} | {row.measured} | {row.target} | {verdict} |")
    return 0 if passed and all(row.met is not False for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
