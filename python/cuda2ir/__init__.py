"""Translate, inspect, check and validate CUDA kernels.

Each function takes a file's path, or the code itself as `source`. It runs the
`cuda2ir` program as a child process, so our LLVM never meets another in this one.

    print(cuda2ir.translate("kernel.cu", arch="sm_90").text)
"""

from ._commands import check, inspect, translate
from ._errors import CompileError, Error, UnavailableError, UsageError
from ._results import (
    CheckReport,
    Diagnostic,
    Inspection,
    Kernel,
    Launch,
    Mismatch,
    Parameter,
    Resources,
    Run,
    Translation,
    Validation,
)
from ._validate import validate

__all__ = [
    "CheckReport",
    "CompileError",
    "Diagnostic",
    "Error",
    "Inspection",
    "Kernel",
    "Launch",
    "Mismatch",
    "Parameter",
    "Resources",
    "Run",
    "Translation",
    "UnavailableError",
    "UsageError",
    "Validation",
    "check",
    "inspect",
    "translate",
    "validate",
]
