"""Running kernels. Arrays go to the program and come back as .npy files."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy
from numpy.typing import NDArray

from ._commands import failure
from ._program import Input, PathLike, Words, words
from ._results import Json, Mismatch, Run, Validation, read, read_diagnostics

Value = NDArray[Any] | numpy.generic | bool | int | float | str | None
Sides = int | Sequence[int]


def _spell(value: Value, file: Path) -> str:
    if isinstance(value, numpy.ndarray) and value.ndim:
        numpy.save(file, numpy.ascontiguousarray(value), allow_pickle=False)
        return f"@{file}"
    plain = value.item() if isinstance(value, numpy.ndarray | numpy.generic) else value
    return json.dumps(plain) if plain is None or isinstance(plain, bool) else str(plain)


def _read_run(given: Json, saved: Path, args: Mapping[str, Value]) -> Run:
    outputs = {file.stem: numpy.load(file) for file in sorted(saved.glob("*.npy"))}
    for name, array in outputs.items():
        if isinstance(original := args.get(name), numpy.ndarray) and original.size == array.size:
            outputs[name] = array.reshape(original.shape)
    return read(
        Run,
        given,
        findings=read_diagnostics(given["findings"]),
        mismatches=tuple(read(Mismatch, each) for each in given["mismatches"]),
        outputs=outputs,
    )


def validate(
    path: PathLike | None = None,
    *,
    source: str | None = None,
    arch: str | None = None,
    flags: Words = (),
    kernel: Words = (),
    instantiate: Words = (),
    grid: Sides | None = None,
    block: Sides | None = None,
    shared_bytes: int | None = None,
    args: Mapping[str, Value] | None = None,
    expect: Mapping[str, NDArray[Any]] | None = None,
    device: Literal["auto", "gpu", "cpu"] = "auto",
    rtol: float | None = None,
    atol: float | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    options: Words = (),
) -> Validation:
    """Runs kernels and compares them with a reference, and with `expect`.

    A value of `args` is an array, a number, None for a null pointer, or a string as for
    `--arg`. The arrays are not changed. `options` are further options of `cuda2ir validate`.
    A verdict is a result, and raises nothing.
    """
    given = Input.of(path, source, arch, flags, kernel, instantiate)
    numbers = {"grid": grid, "block": block, "shared-bytes": shared_bytes, "seed": seed}
    command = words(options)
    for name, value in {**numbers, "rtol": rtol, "atol": atol, "timeout": timeout}.items():
        if value is not None:
            command.append(f"--{name}={','.join(map(str, numpy.ravel(value)))}")
    with tempfile.TemporaryDirectory() as folder:
        for option, values in {"arg": args or {}, "expect": expect or {}}.items():
            for index, (name, each) in enumerate(values.items()):
                spelled = _spell(each, Path(folder, f"{option}{index}.npy"))
                command.append(f"--{option}={name}={spelled}")
        saved = Path(folder, "saved")
        done = given.run("validate", f"--device={device}", f"--save={saved}", *command)
        report = json.loads(done.stdout or "{}")
        if "runs" not in report:
            raise failure(given, done)
        runs = tuple(
            _read_run(each, saved / str(number) if len(report["runs"]) > 1 else saved, args or {})
            for number, each in enumerate(report["runs"], 1)
        )
    return Validation(not done.returncode, report["device"]["kind"], runs, report)
