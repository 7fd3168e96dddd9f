#!/usr/bin/env python3
"""Check that the CPU emulator and a GPU compute the same, on one machine or two.

`write DIR` needs cuda2ir and nvcc. It runs every sample and the generated kernels on
the CPU, and makes bundles that expect the buffers which that left.
`run DIR` needs only cuda2ir-run, and fails unless every run on the GPU matches both
those buffers and nvcc's, where nvcc is not known to be wrong.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bundles import SAMPLES, launch_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "generated"))
import generate  # noqa: E402

# Each launch loads its whole module, so small ones are quicker.
KERNELS_IN_A_FILE = 5
# These need to agree only with the CPU, because nvcc 13.0 unrolls them wrongly. In loops_98
# it moves c[oc + 1] to c[oc + 3]. In the others it loses the wrap of a signed char index.
WRONG_IN_NVCC = {f"loops_{seed}" for seed in (26, 62, 72, 78, 92, 98, 100, 194)}


def write(folder: Path, cuda2ir: str, arch: str, seeds: range) -> int:
    def validate(*options: object) -> None:
        command = [cuda2ir, "validate", f"-arch={arch}", *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")

    def emulate(saved: Path, *options: object) -> None:
        validate(*options, "--device=cpu", "--no-checks", "--save", saved)

    def write_sample(sample: Path) -> None:
        saved = scratch / sample.stem
        emulate(saved, sample, *launch_of(sample))
        expected = [f"--expect={file.stem}=@{file}" for file in sorted(saved.glob("*.npy"))]
        validate(sample, *launch_of(sample), *expected, "--bundle", folder / sample.stem)

    def write_generated(first: int) -> None:
        part = range(first, min(first + KERNELS_IN_A_FILE, seeds.stop))
        stem = scratch / f"generated_{first}"
        options = [f"{stem}.cu", "--launch", f"{stem}.toml"]
        generate.write(stem, part)
        emulate(stem, *options)
        generate.write(stem, part, saved=stem)
        validate(*options, "--bundle", folder / stem.name)

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        scratch = Path(name)
        list(pool.map(write_sample, sorted(SAMPLES.glob("*.cu"))))
        list(pool.map(write_generated, seeds[::KERNELS_IN_A_FILE]))
    return 0


def run(folder: Path, runner: str) -> int:
    def run_bundle(manifest: Path) -> list[dict]:
        command = [runner, "--format=json", manifest.parent]
        done = subprocess.run(command, capture_output=True, text=True)
        if not done.stdout:
            sys.exit(f"{manifest.parent}: {done.stderr.strip()}")
        (module,) = json.loads(manifest.read_text())["modules"]
        if not all("expected" in b for planned in module["runs"] for b in planned["buffers"]):
            sys.exit(f"{manifest.parent} has a buffer with no result from the CPU")
        runs = json.loads(done.stdout)["runs"]
        for one, planned in zip(runs, module["runs"], strict=True):
            said = one["message"].splitlines()
            one["agrees"] = all(f"'{b['name']}' is as expected" in said for b in planned["buffers"])
        return runs

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        reports = pool.map(run_bundle, sorted(folder.glob("*/bundle.json")))
        runs = [one for report in reports for one in report]
    failed = excused = 0
    for one in runs:
        if one["agrees"] and one["verdict"] == "match":
            continue
        if one["agrees"] and one["verdict"] != "fault" and one["kernel"] in WRONG_IN_NVCC:
            excused += 1
            continue
        failed += 1
        print(f"FAIL {one['kernel']} ({one['label']}): {one['verdict']}: {one['message']}")
    kernels = len({one["symbol"] for one in runs})
    print(f"{kernels} kernels, {len(runs)} runs: {failed} failed; nvcc is wrong in {excused}")
    return 1 if failed or not runs else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "run"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--seeds", type=generate.parse_seeds, default="0-199", metavar="FIRST-LAST")
    parser.add_argument("--cuda2ir", default="cuda2ir", metavar="PROGRAM")
    parser.add_argument("--runner", default="cuda2ir-run", metavar="PROGRAM")
    args = parser.parse_args()
    if args.step == "write":
        return write(args.folder, args.cuda2ir, args.arch, args.seeds)
    return run(args.folder, args.runner)


if __name__ == "__main__":
    sys.exit(main())
