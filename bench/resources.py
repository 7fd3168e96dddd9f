#!/usr/bin/env python3
"""List the kernels that need far more registers or local memory with cuda2ir than with nvcc.

This needs no GPU. Each nvcc command of a compile_commands.json runs as it is and behind
cuda2ir-nvcc, and ptxas reports on both. A listed kernel is a suspect: only timing it shows
whether it is slower.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from nvcc_commands import from_arguments

REPORT = re.compile(
    r"entry function '([^']+)' for '(\w+)'"
    r".*?(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers",
    re.DOTALL,
)


class Usage(NamedTuple):
    stack: int
    spills: int
    registers: int

    def far_exceeds(self, other: "Usage") -> bool:
        # With up to 64 registers, a block of any size can be launched.
        return (
            self.registers > max(64, 1.5 * other.registers)
            or self.spills > 1.5 * other.spills + 16
            or self.stack > 1.5 * other.stack + 64
        )


def usage_of(command: list[str], folder: str) -> dict[str, Usage] | None:
    """What each kernel uses on each architecture, or None if the command fails."""
    done = subprocess.run(
        [*command, "-Xptxas", "-v"], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        print(f"failed: {shlex.join(command)}\n{done.stderr[:2000]}", file=sys.stderr)
        return None
    return {
        f"{symbol} ({architecture})": Usage(*map(int, numbers))
        for symbol, architecture, *numbers in REPORT.findall(done.stderr)
    }


def main() -> int:
    ratios = []
    suspects = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for entry in from_arguments(__doc__):
            command = entry.writing(Path(scratch, "out.o"))
            theirs = usage_of(command, entry.folder)
            if not theirs:
                continue
            ours = usage_of(["cuda2ir-nvcc", *command], entry.folder)
            if ours is None:
                failed += 1
                continue
            for kernel in sorted(ours.keys() & theirs.keys()):
                mine, other = ours[kernel], theirs[kernel]
                ratios.append(mine.registers / other.registers)
                if mine.far_exceeds(other):
                    suspects += 1
                    pairs = zip(Usage._fields, mine, other, strict=True)
                    figures = ", ".join(f"{name} {a} against {b}" for name, a, b in pairs)
                    print(f"{entry.file}: {kernel}: {figures}", flush=True)
    if ratios:
        print(f"{suspects} suspects among {len(ratios)} kernels")
        print(f"registers: {geometric_mean(ratios):.3f} of nvcc's")
    print(f"{failed} compile only with nvcc")
    return int(failed > 0 or suspects > 0 or not ratios)


if __name__ == "__main__":
    sys.exit(main())
