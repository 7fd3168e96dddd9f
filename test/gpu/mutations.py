#!/usr/bin/env python3
"""Test the validator itself: plant seeded bugs in IR, and count those that it catches.

`write DIR [FILE...]` needs cuda2ir and nvcc. It makes a bundle of each file, the samples by
default, with no arguments given, and copies of it that each hold one mutation.
`run DIR` needs only cuda2ir-run. It fails if too many mutations survive, or if an unchanged
file raises an alarm.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
WANTED_SHARE = 0.95
CLEAN_REPEATS = 20
ALARMS = {"mismatch", "fault"}
FLAGS = r"(?: nuw| nsw| exact| disjoint)*"
SWAPS = {"add": "sub", "sub": "add", "mul": "add", "shl": "lshr", "lshr": "shl", "and": "or"}
SWAPS |= {"fadd": "fsub", "fsub": "fadd", "fmul": "fadd", "fdiv": "fmul"}


class Mutation(NamedTuple):
    source: str
    symbol: str
    line: int
    before: str
    after: str


def variants(line: str) -> Iterator[str]:
    """A swapped operator, a wrong index register, a changed constant, a dropped store."""
    if found := re.search(rf"= ({'|'.join(SWAPS)}){FLAGS} ", line):
        yield line.replace(found[0], f"= {SWAPS[found[1]]} ")
    if found := re.search(r"sreg\.(tid|ctaid)\.", line):
        other = "ctaid" if found[1] == "tid" else "tid"
        yield re.sub(r" range\(.*?\)", "", line.replace(found[0], f"sreg.{other}."))
    if found := re.search(r"= (?:add|mul|shl|lshr|and) .*, (-?\d+)(?=$|, !)", line):
        yield re.sub(FLAGS, "", line[: found.start(1)]) + str(int(found[1]) + 1)
    if line.startswith("  store "):
        yield ""


def mutations(source: str, ir: list[str]) -> Iterator[Mutation]:
    symbol = ""
    for number, line in enumerate(ir):
        if line.startswith("define "):
            found = re.search(r"ptx_kernel .*?@(\w+)", line)
            symbol = found[1] if found else ""
        elif symbol and line.startswith("  "):
            yield from (Mutation(source, symbol, number, line, new) for new in variants(line))


def write(folder: Path, files: list[Path], count: int, flags: list[str]) -> int:
    irs: dict[str, list[str]] = {}
    for file in files:
        clean = folder / "clean" / file.stem
        subprocess.run(["cuda2ir", "validate", file, *flags, "--bundle", clean], check=True)
        irs[file.stem] = subprocess.check_output(["cuda2ir", file, *flags], text=True).split("\n")
    possible = [each for source, ir in irs.items() for each in mutations(source, ir)]
    chosen = random.Random(1).sample(possible, min(count, len(possible)))
    for index, mutation in enumerate(chosen):
        bundle = folder / "mutated" / str(index)
        shutil.copytree(folder / "clean" / mutation.source, bundle)
        ir = irs[mutation.source].copy()
        ir[mutation.line] = mutation.after
        command = ["cuda2ir", "-", "-O0", *flags, "-o", str(bundle / "0.ours.ptx")]
        subprocess.run(command, input="\n".join(ir), text=True, check=True)
        (bundle / "mutation.json").write_text(json.dumps(mutation))
    print(f"{len(chosen)} of {len(possible)} possible mutations")
    return 0


def verdicts(bundle: Path, *options: str) -> set[str]:
    command = ["cuda2ir-run", "--format=json", "--timeout=3", str(bundle), *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return {run["verdict"] for run in json.loads(done.stdout)["runs"]}


def is_caught(bundle: Path) -> bool:
    mutation = Mutation(*json.loads((bundle / "mutation.json").read_text()))
    found = verdicts(bundle, "--kernel", mutation.symbol)
    if not found & ALARMS:
        print(f"survived as {', '.join(found)}: {bundle.name}: {mutation}", flush=True)
    return bool(found & ALARMS)


def run(folder: Path) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        caught = list(pool.map(is_caught, sorted(folder.glob("mutated/*"))))
        print(f"caught {sum(caught)} of {len(caught)} mutations", flush=True)
        clean = list(pool.map(verdicts, sorted(folder.glob("clean/*")) * CLEAN_REPEATS))
    alarms = sum(bool(found & ALARMS) for found in clean)
    print(f"{alarms} false alarms in {len(clean)} runs of unchanged files")
    return int(not caught or alarms > 0 or sum(caught) < WANTED_SHARE * len(caught))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "run"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE")
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--flags", default="-arch=sm_90", help="for the compilers")
    args = parser.parse_args()
    if args.step == "run":
        return run(args.folder)
    files = args.files or sorted(SAMPLES.glob("*.cu"))
    return write(args.folder, files, args.count, args.flags.split())


if __name__ == "__main__":
    sys.exit(main())
