"""The commands that run no kernel."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Literal

from ._errors import Error, UsageError, error_for
from ._program import Input, PathLike, Words, repeated
from ._results import (
    CheckReport,
    Inspection,
    Json,
    Kernel,
    Launch,
    Parameter,
    Resources,
    Translation,
    read,
    read_diagnostics,
)


def _translate(given: Input, *options: str) -> Translation:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        done = given.run(*options, "-o", str(output))
        said = read_diagnostics(json.loads(done.stdout)["diagnostics"]) if done.stdout else ()
        if done.returncode:
            raise error_for(done.returncode, done.stderr.decode(errors="replace"), said)
        return Translation(output.read_bytes(), said)


def failure(given: Input, done: "subprocess.CompletedProcess[bytes]") -> Error:
    """Only a translation gives its diagnostics as JSON, so an error repeats that."""
    try:
        if done.returncode == 1:
            _translate(given)
    except Error as error:
        if error.diagnostics:
            return error
    return error_for(done.returncode, done.stderr.decode(errors="replace"))


def translate(
    path: PathLike | None = None,
    *,
    source: str | None = None,
    arch: str | None = None,
    flags: Words = (),
    kernel: Words = (),
    instantiate: Words = (),
    emit: Literal["llvm", "bc", "ptx", "cubin"] = "llvm",
    consumer: str | None = None,
    library: bool = False,
    function: Words = (),
) -> Translation:
    """Translates CUDA or IR. `flags` are nvcc's, and `consumer` is the value of `--for`."""
    options = [f"--emit={emit}", *repeated("--for", consumer or ())]
    options += [*repeated("--function", function), *["--library"] * library]
    return _translate(Input.of(path, source, arch, flags, kernel, instantiate), *options)


def _read_kernel(given: Json) -> Kernel:
    launches = tuple(
        Launch(
            each["position"]["line"],
            tuple(each["grid"]["sides"]),
            tuple(each["block"]["sides"]),
            each["shared_bytes"]["value"],
        )
        for each in given["launches"]
    )
    sizes = given["occupancy"]["sizes"] if given["occupancy"] else []
    return read(
        Kernel,
        given,
        parameters=tuple(read(Parameter, each) for each in given["parameters"]),
        launches=launches,
        resources=read(Resources, given["resources"]) if given["resources"] else None,
        largest_block=given["largest_block"]["threads"],
        occupancy={each["threads"]: each["share"] for each in sizes},
    )


def inspect(
    path: PathLike | None = None,
    *,
    source: str | None = None,
    arch: str | None = None,
    flags: Words = (),
    kernel: Words = (),
    instantiate: Words = (),
) -> Inspection:
    """Gives each kernel's parameters, launches, resources and occupancy."""
    given = Input.of(path, source, arch, flags, kernel, instantiate)
    done = given.run("inspect")
    if done.returncode:
        raise failure(given, done)
    module, *others = json.loads(done.stdout)["modules"]
    if others:
        raise UsageError("inspect takes one architecture at a time")
    return Inspection(module["architecture"], tuple(map(_read_kernel, module["kernels"])), module)


def check(
    path: PathLike | None = None,
    *,
    source: str | None = None,
    arch: str | None = None,
    flags: Words = (),
    kernel: Words = (),
    instantiate: Words = (),
) -> CheckReport:
    """Checks each launch in the file. A finding is a result, and raises nothing."""
    done = Input.of(path, source, arch, flags, kernel, instantiate).run("check")
    report = json.loads(done.stdout or '{"files": []}')
    found = read_diagnostics([each for file in report["files"] for each in file["findings"]])
    does_not_compile = any(each.severity == "error" and not each.rule for each in found)
    if does_not_compile or done.returncode not in (0, 1) or not report["files"]:
        raise error_for(done.returncode, done.stderr.decode(errors="replace"), found)
    return CheckReport(not done.returncode, found, report)
