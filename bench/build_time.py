#!/usr/bin/env python3
"""Compare the CPU time of a project's CUDA files under nvcc and under cuda2ir-nvcc.

Each nvcc command of a compile_commands.json runs once as it is and once behind cuda2ir-nvcc, which
starts with an empty header cache. The objects go to a temporary folder.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from nvcc_commands import from_arguments


def cpu_seconds(command: list[str], folder: str) -> float | None:
    """The time of the command and all that it starts, or None if it fails."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        print(f"failed: {shlex.join(command)}\n{done.stderr[:2000]}", file=sys.stderr)
        return None
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    commands = from_arguments(__doc__)
    theirs_total = ours_total = 0.0
    compared = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUDA2IR_CACHE_DIR"] = str(Path(scratch, "cache"))
        for entry in commands:
            command = entry.writing(Path(scratch, "out.o"))
            theirs = cpu_seconds(command, entry.folder)
            if theirs is None:
                continue
            ours = cpu_seconds(["cuda2ir-nvcc", *command], entry.folder)
            if ours is None:
                failed += 1
                continue
            compared += 1
            theirs_total += theirs
            ours_total += ours
            print(f"{theirs:7.1f} s {ours:7.1f} s {ours / theirs:5.2f} {entry.file}", flush=True)
    if compared:
        print(
            f"{compared} files: nvcc {theirs_total:.0f} s, cuda2ir-nvcc {ours_total:.0f} s, ",
            end="",
        )
        print(f"ratio {ours_total / theirs_total:.2f}")
    print(f"{failed} compile only with nvcc")
    return int(failed > 0 or not compared)


if __name__ == "__main__":
    sys.exit(main())
