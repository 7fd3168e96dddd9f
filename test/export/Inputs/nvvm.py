"""usage: nvvm.py LIBNVVM FILE OPTION...: verifies and compiles FILE, and prints the result."""

import ctypes
import sys
from pathlib import Path

library, file, *options = sys.argv[1:]
nvvm = ctypes.CDLL(library)
text = Path(file).read_bytes()
program = ctypes.c_void_p()
nvvm.nvvmCreateProgram(ctypes.byref(program))
nvvm.nvvmAddModuleToProgram(program, text, ctypes.c_size_t(len(text)), file.encode())
words = (ctypes.c_char_p * len(options))(*map(str.encode, options))


def fetch(what):
    size = ctypes.c_size_t()
    getattr(nvvm, f"nvvmGet{what}Size")(program, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    getattr(nvvm, f"nvvmGet{what}")(program, buffer)
    return buffer.raw


for step in (nvvm.nvvmVerifyProgram, nvvm.nvvmCompileProgram):
    if step(program, len(options), words):
        sys.exit(fetch("ProgramLog").decode())
result = fetch("CompiledResult")
sys.stdout.buffer.write(result if "-gen-lto" in options else result.rstrip(b"\0"))
