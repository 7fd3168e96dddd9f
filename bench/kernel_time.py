#!/usr/bin/env python3
"""Time our kernels beside nvcc's, in two steps that may be on different machines.

`write DIR` needs cuda2ir. It puts the programs of bench/kernels and their bundles there.
`run DIR` needs nvcc, cuda2ir-run and a GPU. It fails if a kernel is wrong or too slow;
docs/benchmarks.md has the method.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

KERNELS = Path(__file__).resolve().parent / "kernels"
SHORTEST_US, WORST_RATIO = 10.0, 1.10


@dataclass
class Kernel:
    program: str
    name: str
    verdict: str
    ours_us: float
    nvcc_us: float
    share_of_copy: float | None

    def ratio(self) -> float:
        return self.ours_us / self.nvcc_us

    def counts(self) -> bool:
        return self.verdict == "match" and self.nvcc_us > SHORTEST_US


def write(folder: Path, cuda2ir: str, arch: str) -> int:
    shutil.copytree(KERNELS, folder, dirs_exist_ok=True)
    flags = [f"-arch={arch}", "-std=c++17"]
    (folder / "flags").write_text(shlex.join(flags))
    for source in sorted(folder.glob("*.cu")):
        bundle = ["--program", "--bundle", str(source.with_suffix(".job"))]
        subprocess.run([cuda2ir, "validate", str(source), *flags, *bundle], check=True)
    return 0


def build(source: Path) -> Path:
    flags = shlex.split((source.parent / "flags").read_text())
    subprocess.run(["nvcc", "-O2", *flags, source, "-o", source.with_suffix("")], check=True)
    return source.with_suffix("")


def measure(program: Path, runner: str) -> list[Kernel]:
    command = [runner, str(program.with_suffix(".job")), "--program", shlex.quote(str(program))]
    done = subprocess.run(
        [*command, "--launches=1", "--format=json"], capture_output=True, text=True
    )
    report = json.loads(done.stdout or "{}")
    if report.get("program", {}).get("exit_status") != 0:
        sys.exit(f"{program.name} failed:\n{done.stderr}{done.stdout}")
    # The program's own output comes on standard error.
    traffic = dict(re.findall(r"^bytes (\w+) (\d+)$", done.stderr, re.M))
    bandwidth = re.search(r"^bandwidth (\d+)$", done.stderr, re.M)
    if bandwidth:
        print(f"{report['device']['name']}: cudaMemcpy moves {int(bandwidth[1]) / 1e9:.0f} GB/s\n")
    kernels = []
    for each in report["runs"]:
        name, time = each["kernel"], each.get("time", {"ours_us": 0, "reference_us": 0})
        share = None
        if bandwidth and name in traffic and time["ours_us"]:
            share = int(traffic[name]) / (time["ours_us"] * 1e-6) / int(bandwidth[1])
        kernels.append(
            Kernel(
                program.name, name, each["verdict"], time["ours_us"], time["reference_us"], share
            )
        )
    return kernels


def summarize(kernels: list[Kernel]) -> bool:
    print("| Program | Kernel | Ours, us | nvcc, us | Ratio | Of the copy bandwidth |")
    print("|---|---|---|---|---|---|")
    for each in kernels:
        excuse = "too short" if each.verdict == "match" else each.verdict
        ratio = f"{each.ratio():.2f}" if each.counts() else excuse
        share = f"{each.share_of_copy:.0%}" if each.share_of_copy else ""
        times = f"{each.ours_us:.1f} | {each.nvcc_us:.1f}"
        print(f"| {each.program} | {each.name} | {times} | {ratio} | {share} |")
    counted = [each for each in kernels if each.counts()]
    if not counted:
        sys.exit("no kernel could be timed")
    print()
    for program in sorted({each.program for each in counted}):
        ratios = [each.ratio() for each in counted if each.program == program]
        print(f"{program}: {geometric_mean(ratios):.2f} over {len(ratios)} kernels")
    worst = max(counted, key=Kernel.ratio)
    mean = geometric_mean(map(Kernel.ratio, counted))
    print(f"Geometric mean {mean:.2f}; the worst is {worst.name}, at {worst.ratio():.2f}")
    wrong = any(each.verdict in ("mismatch", "fault") for each in kernels)
    return not wrong and worst.ratio() <= WORST_RATIO


def run(folder: Path, runner: str) -> int:
    with ThreadPoolExecutor() as pool:
        programs = list(pool.map(build, sorted(folder.resolve().glob("*.cu"))))
    met = summarize([kernel for program in programs for kernel in measure(program, runner)])
    print("The target is met." if met else "The target is missed.")
    return 0 if met else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "run"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--cuda2ir", default="cuda2ir", metavar="PROGRAM")
    parser.add_argument("--runner", default="cuda2ir-run", metavar="PROGRAM")
    parser.add_argument("--arch", default="sm_90", metavar="sm_XX")
    args = parser.parse_args()
    if args.step == "write":
        return write(args.folder, args.cuda2ir, args.arch)
    return run(args.folder, args.runner)


if __name__ == "__main__":
    sys.exit(main())
