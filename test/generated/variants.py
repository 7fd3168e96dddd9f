#!/usr/bin/env python3
"""Compile generated kernels as random variants, and compare them with -O0 on the CPU.

Each kernel gets cases from some of its runs, so others take the general code.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

import generate
import tomllib

SETTINGS = [
    ["unroll = 1", "unroll = 2", "unroll = 8", 'unroll = "full"', ""],
    ["inline-all = true", ""],
    ["loop-passes = false", ""],
]


def sides(shape) -> list[int]:
    given = shape if isinstance(shape, list) else str(shape).split(",")
    return ([int(side) for side in given] + [1, 1])[:3]


def case_of(run: dict, dice: random.Random) -> str:
    given = run["args"].items()
    numbers = [f'"{name}" = {value}' for name, value in given if re.fullmatch(r"-?\d{1,18}", value)]
    numbers += [f'"{name}" = {value}' for name, value in given if re.fullmatch(r"\d\.\d+", value)]
    pointers = [name for name, value in given if value[0] in "[&" and name.isidentifier()]
    facts = [
        f"block = {sides(run['block'])}",
        f"grid = {sides(run['grid'])}",
        "arguments = { " + ", ".join(numbers) + " }",
        f"aligned = {pointers}",
    ]
    return "\n".join(["[[kernel.case]]", *(fact for fact in facts if dice.random() < 0.8)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stem", type=Path, metavar="STEM", help="keeps STEM.cu and its profile")
    parser.add_argument("--seeds", type=generate.parse_seeds, required=True, metavar="FIRST[-LAST]")
    args = parser.parse_args()
    generate.write(args.stem, args.seeds)
    runs = tomllib.loads(Path(f"{args.stem}.toml").read_text())["run"]
    command = ["cuda2ir", f"{args.stem}.cu", "-arch=sm_90", "-O0"]
    ir = subprocess.run(command, capture_output=True, text=True).stdout
    text = "version = 1\n"
    for kernel in sorted({run["kernel"] for run in runs}):
        dice = random.Random(kernel)
        symbol = re.findall(rf"@(_Z{len(kernel)}{kernel}\w*)", ir)[0]
        text += f'[[kernel]]\nname = "{kernel}"\nsymbol = "{symbol}"\ncode = "<{kernel}>"\n'
        text += 'architecture = "sm_90"\ngpu = "any"\n'
        own = [run for run in runs if run["kernel"] == kernel]
        lines = [dice.choice(values) for values in SETTINGS]
        lines += [case_of(run, dice) for run in dice.choices(own, k=dice.randrange(3))]
        text += "\n".join(lines) + "\n"
    profile = Path(f"{args.stem}.profile")
    profile.write_text(text)
    common = [f"{args.stem}.cu", "-arch=sm_90", f"--profile={profile}"]
    said = subprocess.run(["cuda2ir", *common], capture_output=True, text=True).stderr
    for kernel, code in re.findall(r"entry for '(\w+)'.* is now (\w+)", said):
        text = text.replace(f"<{kernel}>", code)
    assert "<" not in text, "every kernel has its hash"
    profile.write_text(text)
    command = ["cuda2ir", "validate", *common, "--launch", f"{args.stem}.toml", "--device=cpu"]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    clean = done.stdout.count(": match:") == len(runs) and "-Wprofile" not in done.stderr
    return done.returncode or not clean


if __name__ == "__main__":
    sys.exit(main())
