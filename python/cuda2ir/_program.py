"""Finding and running the program."""

import functools
import importlib.metadata
import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ._errors import UnavailableError

PathLike = str | os.PathLike[str]
Words = str | Iterable[str]


@functools.cache
def program() -> str:
    """The one that was installed with this module, or else the one on PATH."""
    site = Path(__file__).parents[1]
    # `pip install --target` puts it beside the module, and not where its record says.
    candidates = [site / "bin" / "cuda2ir"]
    for package in importlib.metadata.distributions(name="cuda2ir", path=[str(site)]):
        candidates += [Path(f.locate()) for f in package.files or [] if f.match("bin/cuda2ir")]
    found = next((str(each) for each in candidates if each.is_file()), shutil.which("cuda2ir"))
    if not found:
        raise UnavailableError("the cuda2ir program is neither beside this module nor on PATH")
    return found


def words(given: Words) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def repeated(option: str, values: Words) -> list[str]:
    return [f"{option}={value}" for value in words(values)]


@dataclass(frozen=True)
class Input:
    """A file or a string, with the flags that say how to compile it."""

    arguments: list[str]
    text: bytes

    @staticmethod
    def of(
        path: PathLike | None,
        source: str | None,
        arch: str | None,
        flags: Words,
        kernel: Words,
        instantiate: Words,
    ) -> "Input":
        if (path is None) == (source is None):
            raise TypeError("give either a path or source=")
        name = "-" if path is None else os.fspath(path)
        if path is not None and "\n" in name:
            raise TypeError("this path has several lines; give code as source=")
        # A bare name could be taken for a flag or a subcommand.
        if path is not None and (name.startswith("-") or name.isalpha()):
            name = os.path.join(os.curdir, name)
        arguments = [name, *repeated("-arch", arch or ()), *repeated("--kernel", kernel)]
        arguments += [*repeated("--instantiate", instantiate), *words(flags)]
        return Input(arguments, (source or "").encode())

    def run(self, *first: str) -> "subprocess.CompletedProcess[bytes]":
        command = [program(), *first, "--format=json", *self.arguments]
        return subprocess.run(command, input=self.text, capture_output=True, check=False)
