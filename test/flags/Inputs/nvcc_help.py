"""Compares each flag of `nvcc --help`, in both spellings, with what cuda2ir makes of it."""

import re
import subprocess
import sys
from pathlib import Path

# A value for each flag whose help names none that would do.
VALUES = {
    "--optimize": "2",
    "--x": "cu",
    "--std": "c++20",
    "--compiler-bindir": "gcc",
    "--compiler-options": "-fPIC",
    "--gpu-architecture": "sm_90a",
    "--gpu-code": "sm_90",
    "--generate-code": "arch=compute_90,code=sm_90",
    "--default-stream": "per-thread",
    "--relocatable-device-code": "true",
    "--options-file": "empty.h",
    "--pre-include": "empty.h",
    "--dependency-output": "k.d",
    "--define-macro": "GIVEN=1",
    "--undefine-macro": "__NVCC__",
}
# Those that choose another product leave no device code to compare.
PRODUCTS = {"--cubin", "--compile", "--device-c", "--device-w", "--help", "--version"}


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def flags():
    """Yields the long name, the short name, and a value if the flag takes one."""
    for block in re.split(r"^(?=--)", run("nvcc", "--help").stdout, flags=re.MULTILINE)[1:]:
        head = block.splitlines()[0].split()
        short = head[-1].strip("()")
        allowed = re.search(r"Allowed values for this option: +'?([\w+-]+)", block)
        listed = re.match(r"[{[](\w+)", head[1])
        named = allowed or listed
        value = named[1] if named else "1" if len(head) > 2 else None
        yield head[0], short, [word for word in [VALUES.get(head[0], value)] if word]


def preprocessor_command(words):
    """nvcc's command that preprocesses device code, or nothing if it has none."""
    for line in run("nvcc", "--dryrun", "-ptx", "k.cu", *words).stderr.splitlines():
        if " -E " in line and "__CUDA_ARCH__" in line:
            return line.removeprefix("#$ ").split(' -include "cuda_runtime.h"')[0]
    return None


def macros(command):
    """The macros whose value an `#if` can test."""
    text = run("sh", "-c", command + " -dM /dev/null").stdout
    return dict(re.findall(r"^#define (\w+) (\d+)L?$", text, flags=re.MULTILINE))


def differences(before, after):
    """A source that compiles only with the macros that changed as they did."""
    tests = [f"defined({name})" for name in before.keys() - after.keys()]
    tests += [f"{name} != {value}" for name, value in after.items() - before.items()]
    return "".join(f"#if {test}\n#error {test}\n#endif\n" for test in sorted(tests))


def main():
    Path("empty.h").touch()
    Path("k.cu").touch()
    plain = preprocessor_command([])
    before = macros(plain)
    wrong = []
    count = compared = 0
    for long, short, value in flags():
        count += 1
        refused = False
        for name in long, short:
            # A missing file ends the run once the flags are read.
            said = run("cuda2ir", name, *value, "absent.cu").stderr
            refused = f"'{name}': it is not supported" in said
            taken = "absent.cu" in said or "needs -o" in said or long in {"--help", "--version"}
            if not refused and not taken:
                wrong.append(f"{name}: {said}")
        if refused or long in PRODUCTS:
            continue
        command = preprocessor_command([long, *value])
        if command and command != plain and (source := differences(before, macros(command))):
            compared += 1
            Path("k.cu").write_text(source)
            ran = run("cuda2ir", long, *value, "k.cu", "-o", "k.ll", "--no-cache")
            if ran.returncode:
                wrong.append(f"{long}: {ran.stderr}")
    if count < 100 or compared < 10:
        wrong.append(f"only {count} flags were found and {compared} compared")
    sys.exit("\n".join(wrong) or 0)


main()
