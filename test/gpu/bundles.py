#!/usr/bin/env python3
"""Check the samples on a GPU, in two steps that may be on different machines.

`write DIR` needs cuda2ir and nvcc. It makes a bundle of each sample, and of the
vector add with bugs planted in its IR, as DIR/VERDICT/NAME.
With --through, a consumer of our IR makes the samples' PTX.
`run DIR` needs only cuda2ir-run, and fails unless each bundle gets its VERDICT.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
THROUGH = Path(__file__).resolve().parents[1] / "export" / "Inputs" / "through.py"
EXIT_STATUS = {"match": 0, "mismatch": 1, "fault": 1, "inconclusive": 3}
STORE = r"(?m)^  store float (\S+), ptr (\S+),.*$"
# Each is a verdict, a name, and a substitution in the vector add's IR.
PLANTS = [
    ("mismatch", "wrong_instruction", r"= fadd ", "= fsub "),
    # Every sum is right, so only the guard zone can tell.
    (
        "fault",
        "stray_write",
        STORE,
        r"\g<0>\n  %stray = getelementptr float, ptr %sum, i64 1000\n  store float \1, ptr %stray",
    ),
]


def launch_of(sample: Path) -> list[str]:
    line = re.search(r"^// validate: (.*)", sample.read_text(), re.M)
    if not line:
        sys.exit(f"{sample} has no '// validate:' line")
    return shlex.split(line[1])


def write(folder: Path, cuda2ir: str, arch: str, through: str | None) -> int:
    def bundle(verdict: str, name: str, sample: Path, *options: str) -> None:
        (folder / verdict).mkdir(parents=True, exist_ok=True)
        command = [cuda2ir, "validate", str(sample), f"-arch={arch}", *launch_of(sample), *options]
        subprocess.run([*command, "--bundle", str(folder / verdict / name)], check=True)

    for sample in sorted(SAMPLES.glob("*.cu")):
        bundle("match", sample.stem, sample)
        if through:
            ours = folder / "match" / sample.stem / "0.ours.ptx"
            target = re.search(r"(?m)^\.target (\w+)", ours.read_text())[1]
            subprocess.run([THROUGH, through, sample, f"-arch={target}", "-o", ours], check=True)
    sample = SAMPLES / "vector_add.cu"
    ir = subprocess.check_output([cuda2ir, str(sample), f"-arch={arch}"], text=True)
    for verdict, name, pattern, replacement in PLANTS:
        planted, count = re.subn(pattern, replacement, ir)
        if count != 1:
            sys.exit(f"cannot plant {name}: {pattern!r} is in the IR {count} times")
        with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
            file.write(planted)
            file.flush()
            bundle(verdict, name, sample, "--ir", file.name)
    return 0


def run(folder: Path, runner: str) -> int:
    bundles = sorted(manifest.parent for manifest in folder.glob("*/*/bundle.json"))
    failed = 0
    for bundle in bundles:
        wanted = bundle.parent.name
        done = subprocess.run([runner, "--format=json", bundle], capture_output=True, text=True)
        runs = json.loads(done.stdout)["runs"] if done.stdout else []
        right = {r["verdict"] for r in runs} == {wanted} and done.returncode == EXIT_STATUS[wanted]
        failed += not right
        said = "; ".join(f"{r['verdict']}: {r['message']}" for r in runs) or done.stderr.strip()
        print(f"{'ok  ' if right else 'FAIL'} {wanted}/{bundle.name}: {said}")
    print(f"{len(bundles) - failed} passed, {failed} failed")
    return 1 if failed or not bundles else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "run"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--through", metavar="CONSUMER", help="libnvvm or llvm-N")
    parser.add_argument("--cuda2ir", default="cuda2ir", metavar="PROGRAM")
    parser.add_argument("--runner", default="cuda2ir-run", metavar="PROGRAM")
    args = parser.parse_args()
    if args.step == "write":
        return write(args.folder, args.cuda2ir, args.arch, args.through)
    return run(args.folder, args.runner)


if __name__ == "__main__":
    sys.exit(main())
