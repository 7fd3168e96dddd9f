#!/usr/bin/env python3
"""Translate generated projects with the header cache and without it, after each of some edits.

Output, messages and status must agree. A project that fails is left in FOLDER, as it was then.
"""

import argparse
import difflib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from projects import Command, Project


def translate(command: Command, cache: Path, *more: str) -> list[str]:
    done = subprocess.run(
        ["cuda2ir", "-arch=sm_90", *command.words, *more],
        cwd=command.folder,
        env={**os.environ, **command.environment, "CUDA2IR_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
    )
    return [f"status {done.returncode}", *done.stderr.splitlines(), *done.stdout.splitlines()]


def disagreement(command: Command, cache: Path) -> str:
    """What is wrong, or nothing."""
    plain = translate(command, cache, "--no-cache")
    # A file with an error is parsed again without its layers, and so would test nothing.
    if plain[0] != "status 0":
        return "\n".join(plain[:20])
    for state in ["cold", "warm"]:
        cached = translate(command, cache)
        if cached != plain:
            lines = difflib.unified_diff(plain, cached, "--no-cache", state, n=0, lineterm="")
            return "\n".join(list(lines)[:20])
    return ""


def check(seed: int, edits: int, folder: Path) -> bool:
    root = folder / str(seed)
    shutil.rmtree(root, ignore_errors=True)
    project = Project(root, seed)
    done: list[str] = []
    for count in range(edits + 1):
        done += [project.edit()] if count else []
        command = project.command
        if wrong := disagreement(command, folder / "cache"):
            settings = [f"{name}={value}" for name, value in command.environment.items()]
            line = shlex.join([*settings, "cuda2ir", "-arch=sm_90", *command.words])
            print(f"seed {seed}, after {done}:\n  cd {command.folder} && {line}\n{wrong}")
            return False
    shutil.rmtree(root)
    return True


def parse_seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=parse_seeds, required=True, metavar="FIRST[-LAST]")
    parser.add_argument("--edits", type=int, default=4, help="to each project (default: 4)")
    args = parser.parse_args()
    agreed = sum(check(seed, args.edits, args.folder.resolve()) for seed in args.seeds)
    print(f"{agreed} of {len(args.seeds)} projects agree")
    return int(agreed != len(args.seeds))


if __name__ == "__main__":
    sys.exit(main())
