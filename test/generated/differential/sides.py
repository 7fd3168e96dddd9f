"""The ways to compile and run a list of kernels as one module.

Each gives one outcome for each kernel: the bytes of `out`, a Fault or a Refusal.
"""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import launch
from tree import Kernel
from worker import Worker

INPUTS = Path(__file__).resolve().parent / "Inputs"
THROUGH = INPUTS.parents[2] / "export" / "Inputs" / "through.py"
COMPILE_SECONDS = 120
# The referee traps on undefined behaviour, so it cannot take sides on a kernel that has any.
HOST_COMPILER = ["g++", "-x", "c++", "-std=c++17", "-w", "-shared", "-fPIC", "-ffp-contract=off"]
HOST_COMPILER += ["-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,bounds"]
HOST_COMPILER += ["-fsanitize=float-cast-overflow", "-fsanitize-undefined-trap-on-error"]


class Fault(str):
    """Why a kernel did not run to its end."""


class Refusal(str):
    """Why a kernel was not compiled."""


class OutOfTime(Exception):
    pass


Outcome = bytes | Fault | Refusal


def module_source(kernels: list[Kernel]) -> str:
    return "\n".join(['#include "prelude.h"\n', *(kernel.source() for kernel in kernels)])


def write_npy(path: Path, words: bytes) -> None:
    header = f"{{'descr': '<u8', 'fortran_order': False, 'shape': ({len(words) // 8},), }}"
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + f"{header:117}\n".encode() + words)


def launch_entry(kernel: Kernel) -> str:
    lines = ["[[run]]", f'kernel = "{kernel.name}"', f"grid = {launch.BLOCKS}"]
    lines += [f"block = {launch.THREADS}", f"shared-bytes = {8 * launch.THREADS}", "[run.args]"]
    values = {"in": "@../in.npy", "out": "@../out.npy"} | launch.named_scalars(kernel.seed)
    return "\n".join([*lines, *(f'"{name}" = "{value}"' for name, value in values.items()), ""])


@dataclass
class Sides:
    scratch: Path
    architecture: str
    # Further options for cuda2ir.
    options: list[str]
    # On the clock of time.monotonic.
    deadline: float
    # The consumer of our IR that makes the PTX, if our own back end does not.
    through: str | None = None

    def __post_init__(self):
        self.numbers = itertools.count()
        self.gpu, self.host = Worker("gpu"), Worker("host")
        self.flags = [f"-arch={self.architecture}", f"-I{INPUTS}", "-w"]
        write_npy(self.scratch / "in.npy", launch.INPUT)
        write_npy(self.scratch / "out.npy", launch.OUTPUT)

    def close(self) -> None:
        self.gpu.stop()
        self.host.stop()

    def check_time(self) -> None:
        if time.monotonic() >= self.deadline:
            raise OutOfTime

    def execute(self, command: list) -> tuple[int, str, str]:
        """The exit status, the output and the errors."""
        self.check_time()
        limit = time.monotonic() + COMPILE_SECONDS
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
        with subprocess.Popen(command, start_new_session=True, **pipes) as process:
            while time.monotonic() < min(limit, self.deadline):
                try:
                    output, errors = process.communicate(timeout=0.5)
                    return process.returncode, output, errors
                except subprocess.TimeoutExpired:
                    pass
            os.killpg(process.pid, signal.SIGKILL)
        self.check_time()
        return -signal.SIGKILL, "", f"not finished after {COMPILE_SECONDS} seconds"

    def write(self, kernels: list[Kernel]) -> Path:
        source = self.scratch / str(next(self.numbers)) / "module.cu"
        source.parent.mkdir()
        source.write_text(module_source(kernels))
        return source

    def halve(self, side, kernels: list[Kernel], status: int, errors: str) -> list[Outcome]:
        """Finds the kernels for which a module was refused, and runs the others."""
        if len(kernels) == 1:
            lines = errors.splitlines()
            reason = next((line for line in lines if "error" in line.lower()), errors[:200])
            return [Refusal(f"status {status}: {' '.join(reason.split())}")]
        return side(kernels[: len(kernels) // 2]) + side(kernels[len(kernels) // 2 :])

    def compile_and_run(self, compiler: list[str], worker: Worker, kernels: list[Kernel]):
        source = self.write(kernels)
        module = source.with_suffix(".cubin" if worker is self.gpu else ".so")
        status, _, errors = self.execute([*compiler, source, "-o", module])
        if status:
            again = partial(self.compile_and_run, compiler, worker)
            return self.halve(again, kernels, status, errors)
        results = worker.run(module, [(k.name, k.seed) for k in kernels], self.check_time)
        shutil.rmtree(source.parent)
        return [Fault(result) if isinstance(result, str) else result for result in results]

    def ours(self, kernels: list[Kernel]) -> list[Outcome]:
        compiler = [THROUGH, self.through] if self.through else ["cuda2ir", "-cubin"]
        return self.compile_and_run([*compiler, *self.flags, *self.options], self.gpu, kernels)

    def nvcc(self, kernels: list[Kernel]) -> list[Outcome]:
        return self.compile_and_run(["nvcc", "-cubin", *self.flags], self.gpu, kernels)

    def referee(self, kernels: list[Kernel]) -> list[Outcome]:
        return self.compile_and_run([*HOST_COMPILER, f"-I{INPUTS}"], self.host, kernels)

    def emulator(self, kernels: list[Kernel]) -> list[Outcome]:
        """Our optimised IR on the CPU. A finding of the checks, such as a race, is a fault."""
        source = self.write(kernels)
        launches, saved = source.with_suffix(".toml"), source.parent / "saved"
        launches.write_text("\n".join(["version = 1\n", *map(launch_entry, kernels)]))
        command = ["cuda2ir", "validate", source, "--launch", launches, "--save", saved]
        command += ["--device=cpu", "--format=json", *self.flags, *self.options]
        status, output, errors = self.execute(command)
        runs = json.loads(output).get("runs", []) if output and status in [0, 1, 3] else []
        if len(runs) != len(kernels):
            return self.halve(self.emulator, kernels, status, errors or output)
        outcomes = {}
        for number, run in enumerate(runs, 1):
            file = saved / (str(number) if len(runs) > 1 else "") / "out.npy"
            if run["findings"]:
                outcomes[run["symbol"]] = Fault(run["findings"][0]["message"])
            elif run["verdict"] == "fault" or not file.exists():
                outcomes[run["symbol"]] = Fault(run["message"])
            else:
                outcomes[run["symbol"]] = file.read_bytes()[-len(launch.OUTPUT) :]
        shutil.rmtree(source.parent)
        return [outcomes[kernel.name] for kernel in kernels]
