"""Finding the compilers, and timing one run of one of them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median


@dataclass
class Run:
    cpu: float
    wall: float
    megabytes: float
    failure: str
    ptx: bytes = b""


def run(command: list[str], cache: Path, directory: Path | None = None) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=directory,
        env={**os.environ, "CUDA2IR_CACHE_DIR": str(cache)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stderr
        messages = process.stderr.read().decode(errors="replace")
        # This counts the programs that the compiler waited for, as nvcc does for cicc.
        _, status, usage = os.wait4(process.pid, 0)
    errors = [line for line in messages.splitlines() if "error" in line]
    return Run(
        usage.ru_utime + usage.ru_stime,
        time.perf_counter() - start,
        usage.ru_maxrss * 1024 / 1e6,
        [*errors, "failed"][0] if status else "",
    )


def to_ptx(command: list[str], cache: Path | None = None, directory: Path | None = None) -> Run:
    """Adds `-o`. Without a cache, the run gets an empty one."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.ptx")
        done = run([*command, "-o", str(output)], cache or Path(scratch, "cache"), directory)
        if output.exists():
            done.ptx = output.read_bytes()
        elif not done.failure:
            done.failure = "no PTX"
    return done


@dataclass
class Samples:
    runs: list[Run] = field(default_factory=list)

    @property
    def cpu(self) -> float:
        return median(each.cpu for each in self.runs)

    @property
    def megabytes(self) -> float:
        return max(each.megabytes for each in self.runs)

    @property
    def failure(self) -> str:
        return max(each.failure for each in self.runs)


@dataclass
class Row:
    """A line of the last table."""

    work: str
    measured: str
    target: str
    met: bool | None  # None if it could not be measured here.


class Compilers:
    """Commands that make PTX, all with the toolkit that cuda2ir finds."""

    def __init__(self, cuda2ir: str, clang: str) -> None:
        report = subprocess.run([cuda2ir, "doctor", "--format=json"], capture_output=True).stdout
        found = {c["name"]: c["detail"] for c in json.loads(report)["components"] if c["found"]}
        if "nvcc" not in found or not shutil.which(clang):
            sys.exit(f"this needs nvcc and {clang}; see 'cuda2ir doctor' and --clang")
        self.versions = f"LLVM {found['LLVM']}, {found['CUDA Toolkit']}"
        self.toolkit = Path(found["nvcc"]).parents[1]
        # A database's commands run in other folders.
        self.cuda2ir = [os.path.abspath(shutil.which(cuda2ir) or cuda2ir), "-ptx"]
        self.nvcc = [found["nvcc"], "-ptx"]
        self.cxx = os.path.abspath(shutil.which(clang) or clang)
        self.clang = [self.cxx, "-x", "cuda", "--cuda-device-only", "-O3", "-S"]
        self.clang.append(f"--cuda-path={self.toolkit}")
        if "CCCL" in found:
            self.clang += ["-isystem", found["CCCL"]]

    def build_nvrtc(self, folder: Path) -> Path | None:
        program = folder / "nvrtc"
        libraries = [path.parent for path in self.toolkit.glob("lib*/libnvrtc.so")]
        command = [self.cxx, "-O2", str(Path(__file__).with_name("translation_nvrtc.cpp"))]
        command += [f"-I{self.toolkit / 'include'}", "-lnvrtc", "-o", str(program)]
        for library in libraries:
            # NVRTC opens its library of built-ins itself, and only an RPATH serves for that.
            command += [f"-L{library}", f"-Wl,--disable-new-dtags,-rpath,{library}"]
        return None if subprocess.run(command, capture_output=True).returncode else program
