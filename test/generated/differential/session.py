"""What compare.py and reduce.py share: their options, and the threads that judge modules."""

import argparse
import contextlib
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sides import INPUTS, Sides, module_source
from tree import Kernel
from verdicts import Result, judge_on_cpu, judge_on_gpu
from worker import DriverError


def make_parser(description: str) -> argparse.ArgumentParser:
    epilog = "Other options go to cuda2ir alone; write each as one word."
    parser = argparse.ArgumentParser(description=description, epilog=epilog, allow_abbrev=False)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="where failing kernels are saved")
    add("--device", choices=["gpu", "cpu"], required=True, help="cpu needs no GPU and no nvcc")
    add("--arch", default="sm_90", help="sm_80 or later; by default sm_90")
    add("--through", metavar="CONSUMER", help="let libnvvm or llvm-N make the PTX; for a GPU")
    add("--undefined", action="store_true", help="add undefined behaviour on which nvcc is steady")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    add("--time-limit", type=float, default=math.inf, metavar="SECONDS", help="stop, and report")
    return parser


@dataclass
class Session:
    args: argparse.Namespace
    sides: Sides
    pool: ThreadPoolExecutor

    def judge(self, kernels: list[Kernel]) -> list[Result]:
        judge = judge_on_gpu if self.args.device == "gpu" else judge_on_cpu
        return judge(self.sides, kernels)

    def save(self, kernel: Kernel, result: Result, suffix: str = ".cu") -> Path:
        """Writes the kernel as a file that compiles where it lies."""
        args = self.args
        args.folder.mkdir(parents=True, exist_ok=True)
        for header in ["prelude.h", "host.h"]:
            shutil.copyfile(INPUTS / header, args.folder / header)
        options = [f"--device={args.device}", f"--arch={args.arch}", f"--seeds={kernel.seed}"]
        options += ["--undefined"] * args.undefined + self.sides.options
        options += [f"--through={args.through}"] if args.through else []
        comment = f"// {result.verdict.value}: {result.detail}\n// Options: {' '.join(options)}\n"
        path = args.folder / f"k{kernel.seed}{suffix}"
        path.write_text(comment + module_source([kernel]))
        return path


def parse_seeds(text: str) -> list[int]:
    """From a list such as 0-99,512."""
    ranges = [part.partition("-") for part in text.split(",")]
    return [seed for low, _, high in ranges for seed in range(int(low), int(high or low) + 1)]


@contextlib.contextmanager
def open_session(args: argparse.Namespace, options: list[str]) -> Iterator[Session]:
    if args.through and args.device != "gpu":
        raise SystemExit("--through needs --device=gpu")
    for program in ["cuda2ir", "g++", *["nvcc"] * (args.device == "gpu")]:
        if not shutil.which(program):
            raise SystemExit(f"{program} is not on PATH")
    with tempfile.TemporaryDirectory() as scratch:
        deadline = time.monotonic() + args.time_limit
        sides = Sides(Path(scratch), args.arch, options, deadline, args.through)
        pool = ThreadPoolExecutor(args.jobs)
        try:
            if args.device == "gpu":
                sides.gpu.start()
            yield Session(args, sides, pool)
        except DriverError as error:
            raise SystemExit(str(error)) from None
        finally:
            sides.deadline = 0
            pool.shutdown(cancel_futures=True)
            sides.close()
