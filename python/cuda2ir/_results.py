"""The results. They follow the JSON reports, which docs/formats.md describes."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

Json = dict[str, Any]
T = TypeVar("T")


def read(kind: type[T], given: Json, **converted: object) -> T:
    """A data class from the keys of the same names, except those that are converted."""
    names = [each.name for each in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: converted[name] if name in converted else given[name] for name in names})


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    """0 if it is unknown, as for `column`."""
    column: int
    severity: str
    rule: str
    """Empty for an error of the compiler's."""
    message: str
    notes: tuple["Diagnostic", ...]

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}" if self.line else self.file or "cuda2ir"
        rule = f" [{self.rule}]" if self.rule else ""
        return "\n".join([f"{place}: {self.severity}: {self.message}{rule}", *map(str, self.notes)])


def read_diagnostics(given: list[Json]) -> tuple[Diagnostic, ...]:
    return tuple(
        read(Diagnostic, each, notes=read_diagnostics(each.get("notes", []))) for each in given
    )


@dataclass(frozen=True)
class Translation:
    data: bytes = field(repr=False)
    diagnostics: tuple[Diagnostic, ...]

    @property
    def text(self) -> str:
        """The IR or the PTX. Bitcode and cubins have only `data`."""
        return self.data.decode()


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    offset: int
    size: int


@dataclass(frozen=True)
class Resources:
    registers: int
    shared_bytes: int
    constant_bytes: int
    local_bytes: int
    spill_store_bytes: int
    spill_load_bytes: int


@dataclass(frozen=True)
class Launch:
    """A launch in the host code. What is not a constant there is None."""

    line: int
    grid: tuple[int | None, ...]
    block: tuple[int | None, ...]
    shared_bytes: int | None


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    parameters: tuple[Parameter, ...]
    launches: tuple[Launch, ...]
    resources: Resources | None
    """None without ptxas."""
    largest_block: int
    occupancy: dict[int, float]
    """The share of a multiprocessor's warps that can be active, by the block's size."""


@dataclass(frozen=True)
class Inspection:
    architecture: str
    kernels: tuple[Kernel, ...]
    report: Json = field(repr=False)
    """All that the JSON report says of the module."""


@dataclass(frozen=True)
class CheckReport:
    ok: bool
    """Whether no finding is an error."""
    findings: tuple[Diagnostic, ...]
    report: Json = field(repr=False)


@dataclass(frozen=True)
class Mismatch:
    """The first value of a buffer that differs, and how many do."""

    buffer: str
    index: int
    member: str
    ours: str
    reference: str
    count: int
    total: int


@dataclass(frozen=True)
class Run:
    kernel: str
    verdict: Literal["match", "mismatch", "fault", "inconclusive"]
    message: str
    findings: tuple[Diagnostic, ...]
    mismatches: tuple[Mismatch, ...]
    printed: str
    outputs: dict[str, NDArray[Any]] = field(repr=False)
    """Each buffer after the run, in the shape in which it was given."""


@dataclass(frozen=True)
class Validation:
    ok: bool
    """Whether some run is a match, and none has failed."""
    device: str
    """`gpu` or `cpu`."""
    runs: tuple[Run, ...]
    report: Json = field(repr=False)
