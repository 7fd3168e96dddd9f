"""The exceptions, one for each exit status of the program."""

from ._results import Diagnostic


class Error(Exception):
    """The program failed. This class itself stands for a bug in cuda2ir."""

    def __init__(self, message: str, diagnostics: tuple[Diagnostic, ...] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


class CompileError(Error):
    """The input has an error, which `diagnostics` describes."""


class UsageError(Error):
    """A flag, an architecture, a kernel's name or an argument is wrong."""


class UnavailableError(Error):
    """The machine lacks something, such as a CUDA Toolkit or a GPU."""


def error_for(status: int, printed: str, diagnostics: tuple[Diagnostic, ...] = ()) -> Error:
    kind = {1: CompileError, 2: UsageError, 3: UnavailableError}.get(status, Error)
    message = "\n".join([*map(str, diagnostics), printed]).strip()
    return kind(message or f"cuda2ir ended with status {status}", diagnostics)
